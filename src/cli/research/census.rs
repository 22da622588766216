//! `census`: counts of positions.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::{BoxSize, Kind};

use super::moving;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, note};
use crate::research::census;

/// Count the P-positions of every box inside a box, or the positions by cells or value
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb census 10x10
  chomptb census 10x10 --by cells --format bfile

A b-file by box has the P-positions of the boxes with all the rows, by columns from 0.")]
pub(in crate::cli) struct Census {
    /// The box, as ROWSxCOLS
    #[arg(value_name = "BOX")]
    size: BoxSize,
    /// What to count by
    #[arg(long, value_enum, default_value_t = By::Box)]
    by: By,
    #[command(flatten)]
    rules: RulesFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum By {
    Box,
    Cells,
    Grundy,
    Length,
    Score,
}

impl Census {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let (tables, advance) = (self.rules.open(dir)?, || moving(output::bar("counting", 1)));
        let by = if tables.rules().kinds() == [Kind::Score] && matches!(self.by, By::Box) {
            By::Score
        } else {
            self.by
        };
        let kind = match by {
            By::Box => {
                let counts = census::by_box(&tables, self.size, &advance())?;
                return self.print_boxes(&counts);
            }
            By::Cells => {
                let counts = census::by_cells(&tables, self.size, &advance())?;
                return self.print_cells(&counts);
            }
            By::Grundy => Kind::Grundy,
            By::Length => Kind::Length,
            By::Score => Kind::Score,
        };
        let counts = census::by_value(&tables, self.size, kind, &advance())?;
        note(format_args!(
            "note: every count is of {} alone; larger boxes may add to it",
            self.size
        ));
        let Some(format) = self.format.records() else {
            let mut out = output::stdout();
            counts.iter().try_for_each(|(value, count)| writeln!(out, "{value} {count}"))?;
            return Ok(out.flush()?);
        };
        let mut sheet = Sheet::new(format, &[&kind.to_string(), "positions"])?;
        counts
            .into_iter()
            .try_for_each(|(value, count)| sheet.row([value.into(), count.into()]))?;
        sheet.finish()
    }

    fn print_boxes(&self, counts: &[census::BoxCount]) -> Result<()> {
        let Some(format) = self.format.records() else {
            let tallest = counts.iter().filter(|count| count.size.rows() == self.size.rows());
            return output::bfile(0, [0].into_iter().chain(tallest.map(|count| count.p_positions)));
        };
        let columns = ["rows", "cols", "positions", "p_positions", "density"];
        let mut sheet = Sheet::new(format, &columns[..if format == Format::Csv { 4 } else { 5 }])?;
        for count in counts {
            let numbers = [
                count.size.rows().into(),
                count.size.cols().into(),
                count.positions,
                count.p_positions,
            ];
            let density = if format == Format::Text {
                format!("{:.6}", count.density()).into()
            } else {
                count.density().into()
            };
            sheet.row(numbers.map(Into::into).into_iter().chain([density]))?;
        }
        sheet.finish()
    }

    fn print_cells(&self, counts: &[(u64, u64)]) -> Result<()> {
        let complete = self.size.rows().min(self.size.cols()) as usize;
        note(format_args!(
            "note: only counts up to {complete} cells are complete; {} cuts the rest short",
            self.size
        ));
        let Some(format) = self.format.records() else {
            return output::bfile(
                0,
                counts[..=complete].iter().map(|&(_, p_positions)| p_positions),
            );
        };
        let mut sheet = Sheet::new(format, &["cells", "positions", "p_positions", "complete"])?;
        for (cells, &(positions, p_positions)) in counts.iter().enumerate().skip(1) {
            sheet.row([
                cells.into(),
                positions.into(),
                p_positions.into(),
                (cells <= complete).into(),
            ])?;
        }
        sheet.finish()
    }
}
