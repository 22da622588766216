//! `sum`: several games side by side.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::sum::{Convention, Part};
use serde_json::Value;

use super::Dir;
use super::output::{self, Format, Out, Sheet, json_line};
use super::solve::SolveFlag;
use super::source::RulesFlag;
use crate::answer::records::SumRecord;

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
        let record = SumRecord::new(&solved);
        let mut out = output::stdout();
        match self.format {
            Format::Text => write_text(&mut out, &record, &parts)?,
            Format::Json => json_line(&mut out, &record)?,
            Format::Csv => return write_csv(out, &record),
        }
        Ok(out.flush()?)
    }
}

fn write_text(out: &mut Out, record: &SumRecord, parts: &[Part]) -> Result<()> {
    let grundy = record.grundy.map(|grundy| format!(", grundy {grundy}")).unwrap_or_default();
    let fate = if record.outcome == "P" { "loses" } else { "wins" };
    writeln!(out, "{}{grundy}: the player to move {fate}", record.outcome)?;
    for winning in record.winning_moves() {
        write!(out, "  in part {} ({}): ", winning.part, parts[winning.part - 1])?;
        writeln!(out, "{}, which leaves {}", winning.r#move, winning.leaves.join(" + "))?;
    }
    Ok(())
}

/// Writes a row for each winning move, or one with only the values if there is none.
fn write_csv(out: Out, record: &SumRecord) -> Result<()> {
    let mut sheet = Sheet::on(out, Format::Csv, &["outcome", "grundy", "part", "move", "leaves"])?;
    let values = [Value::from(record.outcome.as_str()), record.grundy.into()];
    let moves = record.winning_moves().map(|winning| -> [Value; 3] {
        let leaves = winning.leaves.join(" + ").replace(',', " ");
        [winning.part.into(), winning.r#move.into(), leaves.into()]
    });
    let mut moves = moves.peekable();
    let none = moves.peek().is_none().then(Default::default);
    for cells in moves.chain(none) {
        sheet.row(values.iter().cloned().chain(cells))?;
    }
    sheet.finish()
}
