//! `openings`: the atlas of winning first bites.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::BoxSize;

use super::with_bar;
use crate::answer::Solver;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::solve::SolveFlag;
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, bad_argument, note};
use crate::research::{Opening, openings};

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
        if self.format == SequenceFormat::Text && !self.multiple {
            return self.print_grid(&solver);
        }
        if self.format == SequenceFormat::Bfile && self.multiple {
            note("note: --multiple leaves the other boards' indexes out of this b-file");
        }
        with_bar(output::bar_beside_output("openings", 1), |monitor| {
            let boards = openings(&solver, self.size, monitor)?;
            let format = self.format.records();
            let columns = format.map_or(&[][..], |_| &["rows", "cols", "row", "col", "leaves"]);
            let mut sheet = Sheet::new(format.unwrap_or_default(), columns)?;
            let mut indexes = self.offset.map(|first| i64::from(first)..);
            for board in boards {
                let board = board?;
                if self.multiple && board.moves.len() < 2 {
                    continue;
                }
                if format.is_some() {
                    for (mut record, (_, leaves)) in board.records().zip(&board.moves) {
                        if format == Some(Format::Text) {
                            record["leaves"] = format!("{leaves:#}").into();
                        }
                        sheet.row(record.into_values())?;
                    }
                } else if board.rows == self.size.rows() {
                    let index = indexes.as_mut().and_then(Iterator::next);
                    let index = index.unwrap_or(board.cols.into());
                    writeln!(sheet.out, "{index} {}", board.moves.len())?;
                }
            }
            sheet.finish()
        })
    }

    /// Prints a line for each number of rows, or of columns if those are too many to read across.
    fn print_grid(&self, solver: &Solver) -> Result<()> {
        let is_turned = self.size.cols() > self.size.rows().max(24);
        let shown = if is_turned { self.size.transposed() } else { self.size };
        let mut lines = vec![vec![String::new(); shown.cols() as usize]; shown.rows() as usize + 1];
        lines[0] = (1..=shown.cols()).map(|number| number.to_string()).collect();
        with_bar(output::bar("openings", 1), |monitor| {
            for board in openings(solver, self.size, monitor)? {
                let board @ Opening { rows, cols, .. } = board?;
                let (line, column) = if is_turned { (cols, rows) } else { (rows, cols) };
                let bites = Some(board.bites().join("/")).filter(|bites| !bites.is_empty());
                lines[line as usize][column as usize - 1] = bites.unwrap_or("-".into());
            }
            anyhow::Ok(())
        })?;
        let width = |column: usize| lines.iter().map(|line| line[column].len()).fold(0, usize::max);
        let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
        let mut out = output::stdout();
        writeln!(out, "Winning first bites, as row,col")?;
        let corner = if is_turned { "cols\\rows" } else { "rows\\cols" };
        for (number, line) in lines.iter().enumerate() {
            let name = if number == 0 { corner.into() } else { number.to_string() };
            let cells = line.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:>width$}"));
            writeln!(out, "{name:>9}{}", String::from_iter(cells))?;
        }
        Ok(out.flush()?)
    }
}
