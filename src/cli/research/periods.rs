//! `periods`: which tails have finitely many P-positions, and the periods of the rest.

use std::io::{BufWriter, Write};

use anyhow::Result;
use chomptb_reader::{BoxSize, Position, Rules};

use super::with_bar;
use crate::Monitor;
use crate::answer::duration;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::solve::SolveFlag;
use crate::cli::{Dir, bad_argument, note, watch};
use crate::research::periods::{self, Tail, ThirdRow, Verdict};

/// Prove, for each tail, that its P-positions are finite or eventually periodic
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb periods 3x10 --tail 3
  chomptb periods 4x100 --solve --format csv
  chomptb periods --tails 50000 --format bfile

A tail is the rows below the first two. A b-file, for three rows, has the tails with a period
above 1, as far as the first that is undecided.")]
pub(in crate::cli) struct Periods {
    /// The box, as ROWSxCOLS, with three rows or more
    #[arg(value_name = "BOX", required_unless_present = "tails")]
    size: Option<BoxSize>,
    /// Give only this tail; 0 for the one with no rows
    #[arg(long, value_name = "ROWS")]
    tail: Option<Position>,
    /// Decide every third row from 0 to R, with no box and no table; R is at most 4000000
    #[arg(long, value_name = "R", conflicts_with_all = ["size", "tail"])]
    tails: Option<u32>,
    #[command(flatten)]
    solve: SolveFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl Periods {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        with_bar(output::bar_beside_output("proving", 1), |monitor| match self.size {
            Some(size) => self.print_box(dir, size, monitor),
            None => self.print_third_rows(self.tails.expect("clap requires one of them"), monitor),
        })
    }

    fn print_box(&self, dir: &Dir, size: BoxSize, monitor: &Monitor) -> Result<()> {
        let solver = &self.solve.solver(dir.open(Rules::Standard)?)?;
        let Some(format) = self.format.records() else {
            if self.tail.is_some() {
                return Err(bad_argument("a b-file is a sequence of tails; leave out --tail"));
            }
            let terms = periods::above_one(solver, size, monitor)?;
            return output::bfile(1, terms.into_iter().map(u64::from));
        };
        let mut sheet = Sheet::new(format, &[])?;
        let mut print = |tail: Tail| match format {
            Format::Text => Ok(writeln!(sheet.out, "{}", describe_tail(&tail))?),
            _ => sheet.print(&tail),
        };
        match &self.tail {
            Some(tail) => print(periods::of_tail(solver, size, tail, monitor)?)?,
            None => periods::for_each(solver, size, monitor, print)?,
        }
        sheet.finish()
    }

    fn print_third_rows(&self, last: u32, monitor: &Monitor) -> Result<()> {
        watch::exit_on_signals()?;
        let options = self.solve.limits.options();
        let rows = periods::third_rows(last, &options, monitor)?;
        let seconds = periods::third_rows_seconds(last);
        if seconds >= 1.0 {
            note(format_args!("proving third rows to {last}: {} on one core", duration(seconds)));
        }
        // With no buffer but that of one line, a run that is cut short has printed all that it proved.
        let out = BufWriter::with_capacity(0, output::stdout().into_parts().0);
        let mut sheet = Sheet::on(out, self.format.records().unwrap_or_default(), &[])?;
        let mut terms = 0;
        for row in rows {
            let row = row?;
            match self.format {
                SequenceFormat::Text => writeln!(sheet.out, "{}", describe_third_row(&row))?,
                SequenceFormat::Bfile if row.proved.period > Some(1) => {
                    terms += 1;
                    writeln!(sheet.out, "{terms} {}", row.proved.tail[0])?;
                }
                SequenceFormat::Bfile => {}
                _ => sheet.print(&row)?,
            }
        }
        sheet.finish()
    }
}

fn joined(numbers: &[u32]) -> String {
    numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

fn describe_period(starts_at: u32, differences: &[u32]) -> String {
    let period = differences.len();
    format!("period {period} from second row {starts_at}, with differences {}", joined(differences))
}

fn describe_tail(tail: &Tail) -> String {
    let listed: String =
        tail.positions.iter().flatten().map(|rows| format!(" {}", joined(rows))).collect();
    let verdict = match (tail.kind, tail.starts_at) {
        (Verdict::Finite, _) if !tail.complete => {
            format!("finite:{listed}, and more that are too wide for the box")
        }
        (Verdict::Finite, _) if listed.is_empty() => "finite: none".into(),
        (Verdict::Finite, _) => format!("finite:{listed}"),
        (_, Some(starts_at)) => {
            let before = if listed.is_empty() { listed } else { format!(", after{listed}") };
            describe_period(starts_at, &tail.differences) + &before
        }
        (_, None) => format!("undecided; checked to second row {}", tail.checked_to),
    };
    format!("tail {}: {verdict}", joined(&tail.tail))
}

fn describe_third_row(row: &ThirdRow) -> String {
    let Tail { tail, starts_at, differences, checked_to, .. } = &row.proved;
    let r = tail[0];
    let verdict = match *starts_at {
        Some(starts_at) => describe_period(starts_at, differences),
        None => format!("finite, ending at {checked_to},{checked_to},{r}"),
    };
    format!("tail {r}: {verdict}; diagonal {},{r},{r}", row.diagonal)
}
