//! `openings`: the atlas of winning first bites.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::BoxSize;

use crate::answer::records::move_fields;
use crate::cli::Dir;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::source::RulesFlag;
use crate::research::{Opening, openings};

/// The winning first bites of every rectangle in a box
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb openings 10x10
  chomptb openings 10x10 --multiple --format csv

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
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl Openings {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let tables = self.rules.open(dir)?;
        let grid = self.format == SequenceFormat::Text && !self.multiple;
        let bar = if grid {
            output::bar("openings", self.size.cells())
        } else {
            output::bar_beside_output("openings", self.size.cells())
        };
        let boards = openings(&tables, self.size)?.inspect(|_| bar.inc(1));
        let boards = boards.filter(|board| {
            !self.multiple || !board.as_ref().is_ok_and(|board| board.moves.len() < 2)
        });
        let Some(format) = self.format.records() else {
            let mut out = output::stdout();
            for board in boards {
                if let Some(board) = Some(board?).filter(|board| board.rows == self.size.rows()) {
                    writeln!(out, "{} {}", board.cols, board.moves.len())?;
                }
            }
            return Ok(out.flush()?);
        };
        if grid {
            let mut cells =
                vec![vec![String::new(); self.size.cols() as usize]; self.size.rows() as usize];
            for board in boards {
                let Opening { rows, cols, moves } = board?;
                let bites = moves.iter().filter_map(|(action, _)| action.as_bite());
                let bites: Vec<String> =
                    bites.map(|bite| format!("{},{}", bite.row, bite.col)).collect();
                cells[rows as usize - 1][cols as usize - 1] =
                    if bites.is_empty() { "-".into() } else { bites.join("/") };
            }
            drop(bar);
            return print_grid(cells);
        }
        let mut sheet = Sheet::new(format, &["rows", "cols", "row", "col", "leaves"])?;
        for board in boards {
            let Opening { rows, cols, moves } = board?;
            for (action, leaves) in moves {
                let (_, row, col) = move_fields(action);
                let leaves = if format == Format::Text {
                    crate::cli::board::brief(&leaves).into()
                } else {
                    leaves.rows().into()
                };
                sheet.row([rows.into(), cols.into(), row.into(), col.into(), leaves])?;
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
