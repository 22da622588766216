//! `periods`: which tails have finitely many P-positions, and the periods of the rest.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::raw::View;
use chomptb_reader::{BoxSize, Kind, Rules};
use serde_json::Value;

use super::moving;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::{Dir, bad_argument};
use crate::research::Advance;
use crate::research::periods::{self, Tail, Verdict};

/// Prove, for each tail, that its P-positions are finite or eventually periodic
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  chomptb generate 3x1000 --kinds outcome && chomptb periods 3x1000 --format csv

A tail is the rows below the first two. A b-file, for three rows, has the tails with a period
above 1, as far as the first that is undecided.")]
pub(in crate::cli) struct Periods {
    /// The box, as ROWSxCOLS, with three rows or more
    #[arg(value_name = "BOX")]
    size: BoxSize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl Periods {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        if self.size.rows() < 3 {
            return Err(bad_argument("periods need a box of three rows or more"));
        }
        if self.format == SequenceFormat::Bfile && self.size.rows() != 3 {
            return Err(bad_argument("tails are one sequence only in a box of three rows"));
        }
        let tables = dir.open(Rules::Standard)?;
        let view = &View::upright(&tables, self.size, Kind::Outcome)?;
        let advance = moving(output::bar_beside_output("proving", 1));
        match self.format.records() {
            None => bfile(view, &advance),
            Some(Format::Text) => {
                let mut out = output::stdout();
                periods::for_each::<anyhow::Error>(view, &advance, |tail| {
                    Ok(writeln!(out, "{}", told(&tail))?)
                })?;
                Ok(out.flush()?)
            }
            Some(format) => {
                let columns = [
                    "tail",
                    "kind",
                    "period",
                    "starts_at",
                    "checked_to",
                    "differences",
                    "positions",
                ];
                let mut sheet = Sheet::new(format, &columns)?;
                periods::for_each::<anyhow::Error>(view, &advance, |tail| {
                    Ok(sheet.row(cells(&tail))?)
                })?;
                sheet.finish()
            }
        }
    }
}

fn bfile(view: &View, advance: Advance) -> Result<()> {
    let (mut terms, mut decided) = (Vec::new(), true);
    periods::for_each::<anyhow::Error>(view, advance, |tail| {
        match tail.verdict {
            Verdict::Undecided => decided = false,
            Verdict::Periodic { differences, .. } if decided && differences.len() > 1 => {
                terms.push(tail.rows[0].into())
            }
            _ => {}
        }
        Ok(())
    })?;
    output::bfile(1, terms)
}

/// Rows without the zeros at their end, but at least one.
fn trimmed(rows: &[u32]) -> Vec<u32> {
    rows[..rows.partition_point(|&len| len > 0).max(1)].to_vec()
}

fn positions(tail: &Tail) -> Vec<Vec<u32>> {
    tail.positions.iter().map(|&(p, q)| trimmed(&[&[p, q], tail.rows].concat())).collect()
}

fn cells(tail: &Tail) -> [Value; 7] {
    let (kind, starts_at, differences) = match &tail.verdict {
        Verdict::Finite => ("finite", None, &[][..]),
        Verdict::Periodic { starts_at, differences } => {
            ("periodic", Some(*starts_at), &differences[..])
        }
        Verdict::Undecided => ("undecided", None, &[][..]),
    };
    let period = starts_at.map(|_| differences.len());
    let (rows, checked_to) = (trimmed(tail.rows).into(), tail.checked_to.into());
    [
        rows,
        kind.into(),
        period.into(),
        starts_at.into(),
        checked_to,
        differences.into(),
        positions(tail).into(),
    ]
}

fn told(tail: &Tail) -> String {
    let joined = |numbers: &[u32]| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    let listed: String = positions(tail).iter().map(|rows| format!(" {}", joined(rows))).collect();
    let verdict = match &tail.verdict {
        Verdict::Finite if tail.partial => {
            format!("finite:{listed}, and more that are too wide for the box")
        }
        Verdict::Finite if listed.is_empty() => "finite: none".into(),
        Verdict::Finite => format!("finite:{listed}"),
        Verdict::Periodic { starts_at, differences } => {
            let before = if listed.is_empty() { listed } else { format!(", after{listed}") };
            let (period, differences) = (differences.len(), joined(differences));
            format!(
                "period {period} from second row {starts_at}, with differences {differences}{before}"
            )
        }
        Verdict::Undecided => format!("undecided; checked to second row {}", tail.checked_to),
    };
    format!("tail {}: {verdict}", joined(&trimmed(tail.rows)))
}
