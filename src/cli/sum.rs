//! `sum`: several games side by side.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::sum::{self, Convention, Part};
use serde_json::Value;

use super::Dir;
use super::output::{self, Format, Sheet, json_line};
use super::solve::SolveFlag;
use super::source::RulesFlag;
use crate::answer::records;

/// Solve several games played side by side, where a turn is one move in one of them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb sum 3x4 nim:7
  chomptb sum 5,3,2 nimble:1,3,3 --convention misere")]
pub(super) struct Sum {
    /// A board, nim:HEAP, nimble:COINS, subtract:MOST:HEAP or kayles:PINS
    #[arg(required = true, value_name = "PART", allow_negative_numbers = true)]
    parts: Vec<String>,
    /// poison (none may be eaten), edible (the last bite wins) or misere (the last move loses)
    #[arg(long, default_value = "poison")]
    convention: Convention,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Sum {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let parts = self.parts.iter().map(|part| part.parse()).collect::<Result<Vec<Part>, _>>()?;
        let solver = self.solve.solver(self.rules.open(dir)?)?;
        let solved = solver.sum(&parts, self.convention)?;
        let (outcome, grundy) = (solved.outcome(), solved.grundy());
        let moves = solved.winning_moves().map(|winning| {
            let leaves: Vec<String> = winning.leaves.iter().map(Part::to_string).collect();
            (winning.part, winning.action, leaves.join(" + "))
        });
        if self.format == Format::Csv {
            let mut sheet =
                Sheet::new(Format::Csv, &["outcome", "grundy", "part", "move", "leaves"])?;
            let told = |(part, action, leaves): (usize, sum::PartMove, String)| {
                [Value::from(part + 1), action.to_string().into(), leaves.replace(',', " ").into()]
            };
            let values = [Value::from(outcome.to_string()), grundy.map(|grundy| grundy.0).into()];
            let mut moves = moves.map(told).peekable();
            let none = moves.peek().is_none().then(Default::default);
            for cells in moves.chain(none) {
                sheet.row(values.iter().cloned().chain(cells))?;
            }
            return sheet.finish();
        }
        let mut out = output::stdout();
        if self.format == Format::Json {
            json_line(&mut out, &records::sum(&solved))?;
        } else {
            let grundy = grundy.map(|grundy| format!(", grundy {grundy}")).unwrap_or_default();
            let fate = if outcome.is_p() { "loses" } else { "wins" };
            writeln!(out, "{outcome}{grundy}: the player to move {fate}")?;
            for (part, action, leaves) in moves {
                writeln!(
                    out,
                    "  in part {} ({}): {action}, which leaves {leaves}",
                    part + 1,
                    parts[part]
                )?;
            }
        }
        Ok(out.flush()?)
    }
}
