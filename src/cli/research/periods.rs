//! `periods`: which tails have finitely many P-positions, and the periods of the rest.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::{BoxSize, Position, Rules};

use super::moving;
use crate::cli::output::{self, Format, Records, SequenceFormat};
use crate::cli::{Dir, bad_argument};
use crate::research::periods::{self, Tail, Verdict};

/// Prove, for each tail, that its P-positions are finite or eventually periodic
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb periods 3x10 --tail 3
  chomptb generate 3x1000 --kinds outcome && chomptb periods 3x1000 --format csv

A tail is the rows below the first two. A b-file, for three rows, has the tails with a period
above 1, as far as the first that is undecided.")]
pub(in crate::cli) struct Periods {
    /// The box, as ROWSxCOLS, with three rows or more
    #[arg(value_name = "BOX")]
    size: BoxSize,
    /// Give only this tail; 0 for the one with no rows
    #[arg(long, value_name = "ROWS")]
    tail: Option<Position>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl Periods {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let tables = &dir.open(Rules::Standard)?;
        let advance = &moving(output::bar_beside_output("proving", 1));
        let Some(format) = self.format.records() else {
            if self.tail.is_some() {
                return Err(bad_argument("a b-file is a sequence of tails; leave out --tail"));
            }
            let terms = periods::above_one(tables, self.size, advance)?;
            return output::bfile(1, terms.into_iter().map(u64::from));
        };
        let (mut records, mut text) = (Records::new(format, output::stdout), output::stdout());
        let mut print = |tail: Tail| match format {
            Format::Text => Ok(writeln!(text, "{}", told(&tail))?),
            _ => records.print(&tail),
        };
        match &self.tail {
            Some(tail) => print(periods::of_tail(tables, self.size, tail, advance)?)?,
            None => periods::for_each(tables, self.size, advance, print)?,
        }
        text.flush()?;
        records.finish()
    }
}

fn told(tail: &Tail) -> String {
    let joined = |numbers: &[u32]| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let listed: String = tail.positions.iter().map(|rows| format!(" {}", joined(rows))).collect();
    let verdict = match (tail.kind, tail.starts_at) {
        (Verdict::Finite, _) if tail.partial => {
            format!("finite:{listed}, and more that are too wide for the box")
        }
        (Verdict::Finite, _) if listed.is_empty() => "finite: none".into(),
        (Verdict::Finite, _) => format!("finite:{listed}"),
        (_, Some(starts_at)) => {
            let before = if listed.is_empty() { listed } else { format!(", after{listed}") };
            let (period, differences) = (tail.differences.len(), joined(&tail.differences));
            format!(
                "period {period} from second row {starts_at}, with differences {differences}{before}"
            )
        }
        (_, None) => format!("undecided; checked to second row {}", tail.checked_to),
    };
    format!("tail {}: {verdict}", joined(&tail.tail))
}
