//! `probe`: the values of one position, or of a batch.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::Resettable;

use super::batch::BatchCommand;
use super::output::Format;
use super::printer::{Extras, print_all};
use super::solve::SolveFlag;
use super::source::RulesFlag;
use super::{Advise, Dir, arguments};
use crate::answer::records::RecordOptions;

/// Look up a position's values and winning bites
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb probe 5,3,2
  chomptb probe 5,4 3,2
  chomptb probe 3x4 --moves
  chomptb probe 3x4 --line
  chomptb probe --batch positions.csv --format csv
  chomptb probe --batch positions.csv --kinds grundy --no-bites
  chomptb probe --batch results.csv --columns a,b,c
  chomptb probe 30,2,1^20 --solve")]
#[command(mut_arg("kinds", |kinds| {
    kinds.requires(Resettable::Reset).help("Give only these values, and with --solve solve only these")
}))]
pub(super) struct Probe {
    /// Row lengths, longest first: 5,3,2 or 5 3 2 or 5,2^2,1 or 3x4 or cols:3,3,2,1,1
    #[arg(
        required_unless_present = "batch",
        conflicts_with = "batch",
        allow_negative_numbers = true
    )]
    position: Vec<String>,
    /// Read positions from a file, or from stdin if it is -: one a line, CSV, JSON Lines or a list
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    /// The batch's columns that hold the rows, or the one that holds the position, by name or number
    #[arg(long, value_name = "NAMES", value_delimiter = ',', conflicts_with = "position")]
    columns: Vec<String>,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Probe {
    pub fn run(&self, dir: &Dir, advise: Advise) -> Result<()> {
        let format = self.format;
        let kinds = self.solve.kinds.clone();
        let options = &RecordOptions { kinds, ..self.extras.options(format)? };
        let solver = &self.solve.solver(self.rules.open(dir)?)?;
        options.kinds.iter().try_for_each(|&kind| solver.tables().rules().check_kind(kind))?;
        match &self.batch {
            Some(file) => {
                BatchCommand { file, columns: &self.columns, solver, options, format, advise }.run()
            }
            None => {
                let positions = arguments::positions(&self.position)?;
                print_all(solver, positions, options, format)
            }
        }
    }
}
