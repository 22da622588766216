//! `plot`: pictures.

use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::{BoxSize, Position, Rules};

use super::family::FamilyFlags;
use super::with_bar;
use crate::Monitor;
use crate::answer::Solver;
use crate::cli::{Dir, bad_argument, output, save};
use crate::research::family::Question;
use crate::research::plot::{self, Picture};

/// Draw a picture, as SVG or PNG
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomptb plot openings 10x10 --output atlas.svg")]
pub(in crate::cli) struct Plot {
    #[command(subcommand)]
    subject: Subject,
    /// The file, ending in .svg or .png
    #[arg(long, short, value_name = "FILE", global = true)]
    output: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Subject {
    /// The P-positions that share a tail, or the length of one row
    #[command(
        after_help = "Examples:\n  chomptb plot sheet 3x400 --tail 120 -o tail.png\n  chomptb plot sheet 3x400 --row 1=300 -o row.png"
    )]
    Sheet {
        /// The box, as ROWSxCOLS
        #[arg(value_name = "BOX")]
        size: BoxSize,
        /// The rows below the first two
        #[arg(long, value_name = "ROWS", required_unless_present = "row", conflicts_with = "row")]
        tail: Option<Position>,
        /// A row's number and its length
        #[arg(long, value_name = "ROW=LENGTH", value_parser = row_and_length)]
        row: Option<(u32, u32)>,
    },
    /// Friedman and Landsberg's picture of three rows
    #[command(after_help = "Example:\n  chomptb plot three-rows 3x1000 --third 350 -o sheet.png")]
    ThreeRows {
        /// The box, as 3xCOLS
        #[arg(value_name = "BOX")]
        size: BoxSize,
        /// The length of the third row [default: a third of the columns]
        #[arg(long, value_name = "LENGTH")]
        third: Option<u32>,
    },
    /// The winning first bites of every rectangle
    #[command(after_help = "Example:\n  chomptb plot openings 10x10 -o atlas.svg")]
    Openings(Boxed),
    /// The density of P-positions against the size of the box
    #[command(after_help = "Example:\n  chomptb plot density 10x10 -o density.svg")]
    Density(Boxed),
    /// A heat map of the rectangles' Grundy values
    #[command(after_help = "Example:\n  chomptb plot grundy 10x10 -o grundy.svg")]
    Grundy(Boxed),
    /// A family's values, or its first members
    #[command(after_help = "\
Examples:
  chomptb plot family 2xn --for n=1..10 -o values.svg
  chomptb plot family \"a,3,3,1^k\" --for k=0..40 --for a=3..60 --first P --solve -o first.png")]
    Family(FamilyFlags),
    /// One position, with its bites coloured
    #[command(after_help = "Example:\n  chomptb plot position 8x10 -o bites.svg")]
    Position {
        /// Row lengths, longest first
        position: Position,
    },
}

#[derive(clap::Args)]
struct Boxed {
    /// The box, as ROWSxCOLS
    #[arg(value_name = "BOX")]
    size: BoxSize,
}

fn row_and_length(text: &str) -> Result<(u32, u32), &'static str> {
    let number = |text: &str| text.trim().parse().ok();
    let parsed = text.split_once('=').and_then(|(row, len)| number(row).zip(number(len)));
    parsed.ok_or("write a row's number and its length, such as 1=300")
}

impl Plot {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let ending = self.output.as_ref().and_then(|file| file.extension());
        let is = |wanted: &str| ending.is_some_and(|ending| ending.eq_ignore_ascii_case(wanted));
        let Some(file) = self.output.as_ref().filter(|_| is("svg") || is("png")) else {
            return Err(bad_argument("give --output FILE, ending in .svg or .png"));
        };
        let picture = with_bar(output::bar("plotting", 1), |monitor| self.draw(dir, monitor))?;
        let bytes = if is("png") { picture.png() } else { picture.svg().into() };
        save::write_file(file, |out, _| out(&bytes))
    }

    fn draw(&self, dir: &Dir, monitor: &Monitor) -> Result<Picture> {
        let open = || dir.open(Rules::Standard).map(Solver::without_solving);
        Ok(match self.subject {
            Subject::Sheet { size, row: Some(row), .. } => {
                plot::fixed_row(&open()?, size, row, monitor)
            }
            Subject::Sheet { size, ref tail, .. } => {
                plot::fixed_tail(&open()?, size, tail.clone().unwrap_or_default(), monitor)
            }
            Subject::ThreeRows { size, third } => plot::three_rows(&open()?, size, third, monitor),
            Subject::Openings(Boxed { size }) => plot::openings(&open()?, size, monitor),
            Subject::Density(Boxed { size }) => plot::density(&open()?, size, monitor),
            Subject::Grundy(Boxed { size }) => plot::grundy(&open()?, size),
            Subject::Position { ref position } => plot::position(&open()?, position),
            Subject::Family(ref flags) => flags.with_study(dir, Question::default(), |study| {
                Ok(plot::family(study, &flags.pattern, monitor))
            })?,
        }?)
    }
}
