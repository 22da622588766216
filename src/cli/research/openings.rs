//! `openings`: the atlas of winning first bites.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::BoxSize;

use super::moving;
use crate::Monitor;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::solve::SolveFlag;
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, bad_argument, note};
use crate::research::openings;

/// The winning first bites of every rectangle in a box
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb openings 10x10
  chomptb openings 10x10 --multiple --format csv
  chomptb openings 4x200 --multiple --solve

A b-file has the number of winning bites of the boards with all the box's rows, by columns.")]
pub(in crate::cli) struct Openings {
    /// The box, as ROWSxCOLS
    #[arg(value_name = "BOX")]
    size: BoxSize,
    /// Keep only the boards that have more than one
    #[arg(long)]
    multiple: bool,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    /// For a b-file: the index of its first term [default: the number of columns]
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "multiple")]
    offset: Option<i32>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl Openings {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        if self.offset.is_some() && self.format != SequenceFormat::Bfile {
            return Err(bad_argument("--offset numbers a b-file; add --format bfile"));
        }
        let solver = self.solve.solver(self.rules.open(dir)?)?;
        let grid = self.format == SequenceFormat::Text && !self.multiple;
        let bar = if grid {
            output::bar("openings", 1)
        } else {
            output::bar_beside_output("openings", 1)
        };
        let report = moving(bar.clone());
        let monitor = Monitor::new(None, &report);
        let boards = openings(&solver, self.size, &monitor)?;
        let boards = boards.filter(|board| {
            !self.multiple || !board.as_ref().is_ok_and(|board| board.moves.len() < 2)
        });
        let Some(format) = self.format.records() else {
            if self.multiple {
                note("note: --multiple leaves the other boards' indexes out of this b-file");
            }
            let mut out = output::stdout();
            let tallest = boards
                .filter(|board| !board.as_ref().is_ok_and(|board| board.rows < self.size.rows()));
            for (index, board) in (i64::from(self.offset.unwrap_or(0))..).zip(tallest) {
                let board = board?;
                let index = if self.offset.is_some() { index } else { board.cols.into() };
                writeln!(out, "{index} {}", board.moves.len())?;
            }
            return Ok(out.flush()?);
        };
        if grid {
            let mut cells =
                vec![vec![String::new(); self.size.cols() as usize]; self.size.rows() as usize];
            for board in boards {
                let board = board?;
                let bites = board.bites();
                cells[board.rows as usize - 1][board.cols as usize - 1] =
                    if bites.is_empty() { "-".into() } else { bites.join("/") };
            }
            bar.finish_and_clear();
            return print_grid(cells);
        }
        let mut sheet = Sheet::new(format, &["rows", "cols", "row", "col", "leaves"])?;
        for board in boards {
            let board = board?;
            for (mut record, (_, leaves)) in board.records().zip(&board.moves) {
                if format == Format::Text {
                    record["leaves"] = format!("{leaves:#}").into();
                }
                sheet.row(record.into_values())?;
            }
        }
        sheet.finish()
    }
}

/// Prints a line for each number of rows, or of columns if those are too many to read across.
fn print_grid(mut cells: Vec<Vec<String>>) -> Result<()> {
    let mut corner = "rows\\cols";
    if cells[0].len() > cells.len().max(24) {
        corner = "cols\\rows";
        cells = (0..cells[0].len())
            .map(|col| cells.iter().map(|row| row[col].clone()).collect())
            .collect();
    }
    let header: Vec<String> = (1..=cells[0].len()).map(|number| number.to_string()).collect();
    let width =
        |at: usize| cells.iter().map(|line| line[at].len()).fold(header[at].len(), usize::max);
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let mut out = output::stdout();
    writeln!(out, "Winning first bites, as row,col")?;
    let numbered = (1u32..).map(|number| number.to_string()).zip(&cells);
    for (name, line) in [(corner.to_string(), &header)].into_iter().chain(numbered) {
        let line: String =
            line.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:>width$}")).collect();
        writeln!(out, "{name:>9}{line}")?;
    }
    Ok(out.flush()?)
}
