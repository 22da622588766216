//! `family`: values along a family of positions.

use std::io::Write;

use anyhow::{Result, bail};
use chomptb_reader::{Kind, Outcome};

use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::solve::SolveFlag;
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, Reported, bad_argument, note};
use crate::research::family::{self, Found, Member, Query, Repeat, Variable};

/// The values along a family of positions, and how they repeat
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb family \"n+2,n,2\" --for n=2..8 --expect P
  chomptb family \"n,1^(m-1)\" --for n=1..5 --for m=1..5
  chomptb family \"m,n,n\" --for n=0..4 --for m=1..10 --first P --format bfile
  chomptb family \"n,2,1^20\" --for n=2..100 --solve

Values that give no position, such as rows out of order, are passed over.")]
pub(in crate::cli) struct Family {
    /// Rows and repeats that are linear in the variables, such as 2n+1,n^3,1^(m-1) or 3xn
    #[arg(allow_hyphen_values = true)]
    pattern: String,
    /// A variable and its range, both ends included; give one or two
    #[arg(long = "for", value_name = "n=A..B", required = true, value_delimiter = ',')]
    variables: Vec<Variable>,
    /// The value to find repeats in, and for a b-file [default: grundy if known, else outcome]
    #[arg(long, value_name = "KIND")]
    value: Option<Kind>,
    /// Fail with the smallest member that has the other outcome
    #[arg(long, value_enum, ignore_case = true)]
    expect: Option<Wanted>,
    /// Keep only the first member with this outcome along the last variable
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "repeats")]
    first: Option<Wanted>,
    /// Print how the values repeat as records, in place of the members
    #[arg(long)]
    repeats: bool,
    /// For a b-file: the index of its first term [default: the variable's value]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    offset: Option<i32>,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "upper")]
enum Wanted {
    P,
    N,
}

impl Wanted {
    fn outcome(self) -> Outcome {
        if self == Self::P { Outcome::P } else { Outcome::N }
    }
}

impl Family {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let family = family::Family::new(&self.pattern, self.variables.clone())?;
        let is_bfile = self.format == SequenceFormat::Bfile;
        if is_bfile
            && (self.repeats || self.variables.len() != 1 + usize::from(self.first.is_some()))
        {
            return Err(bad_argument(
                "a b-file needs one variable, or two with --first, and no --repeats",
            ));
        }
        if self.offset.is_some() && !is_bfile {
            return Err(bad_argument("--offset numbers a b-file; add --format bfile"));
        }
        let solver = self.solve.solver(self.rules.open(dir)?)?;
        let [expect, first] = [self.expect, self.first].map(|wanted| wanted.map(Wanted::outcome));
        let study = family.study(&solver, Query { value: self.value, expect, first })?;
        if let skipped @ 1.. = study.skipped() {
            note(format_args!("note: {skipped} members are no positions, and are passed over"));
        }

        let columns = study.columns(self.repeats);
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        let out = if expect.is_some() { output::stdout_of_check() } else { output::stdout() };
        let mut sheet = Sheet::on(out, self.format.records().unwrap_or(Format::Json), &columns)?;
        let series =
            if let [outer, _] = &self.variables[..] { outer.values.clone().count() } else { 1 };
        let (bar, mut last) = (output::bar_beside_output("family", series as u64), None);
        let smallest = study.run(|found| -> Result<()> {
            if first.is_some() || matches!(found, Found::End { .. }) {
                bar.inc(1);
            }
            match found {
                Found::Member(_) if self.repeats => {}
                Found::Member(member) if is_bfile => self.term(&mut sheet, &member, &mut last)?,
                Found::End { series, first, repeat } if !self.repeats => {
                    self.remark(&mut sheet, &self.seen(study.kind(), series, first, repeat))?;
                }
                Found::Nothing { series: Some(series) } if is_bfile => return self.gap(series),
                _ => {
                    study.record(&found).map_or(Ok(()), |record| sheet.row(record.into_values()))?
                }
            }
            Ok(())
        })?;

        match (expect, &smallest) {
            (Some(expected), Some(Member { series, at, position, .. })) => {
                let named = self.variables.iter().zip(series.iter().chain([at]));
                let named: Vec<_> = named.map(|(v, value)| format!("{}={value}", v.name)).collect();
                let at = named.join(", ");
                self.remark(
                    &mut sheet,
                    &format!("counterexample: {position:#} at {at} is not {expected}"),
                )?;
            }
            (Some(expected), None) => {
                self.remark(&mut sheet, &format!("every member is {expected}"))?
            }
            _ => {}
        }
        sheet.finish()?;
        smallest.map_or(Ok(()), |_| Err(Reported(1).into()))
    }

    /// Prints a line of a b-file. `last` has the variable and the index of the line before.
    fn term(
        &self,
        sheet: &mut Sheet,
        member: &Member,
        last: &mut Option<(i64, i64)>,
    ) -> Result<()> {
        let (at, term) =
            member.series.map_or((member.at, member.number), |outer| (outer, member.at));
        let index = match *last {
            None => self.offset.map_or(at, i64::from),
            Some((before, index)) if before + 1 == at => index + 1,
            Some((before, _)) => return self.gap(before + 1),
        };
        *last = Some((at, index));
        Ok(writeln!(sheet.out, "{index} {term}")?)
    }

    /// Ends a b-file at a value of the first variable that gives no term.
    fn gap(&self, at: i64) -> Result<()> {
        let (name, Variable { name: inner, values }) =
            (self.variables[0].name, &self.variables[self.variables.len() - 1]);
        let why = self.first.map_or("it is no position".into(), |wanted| {
            format!("no member with {inner} in {}..{} is {wanted:?}", values.start(), values.end())
        });
        bail!("a b-file cannot leave out an index, so it stops before {name}={at}: {why}")
    }

    /// Says something in words: with text, or else on stderr, so that records stay alike.
    fn remark(&self, sheet: &mut Sheet, text: &str) -> std::io::Result<()> {
        if self.format == SequenceFormat::Text {
            return writeln!(sheet.out, "{text}");
        }
        note(text);
        Ok(())
    }

    /// How a series repeats, whose numbers start at the value `first` of the last variable.
    fn seen(&self, kind: Kind, series: Option<i64>, first: i64, repeat: Option<Repeat>) -> String {
        let variables = &self.variables;
        let outer =
            series.map(|value| format!("{}={value}: ", variables[0].name)).unwrap_or_default();
        let seen = repeat.map_or("no period seen".into(), |Repeat { period, start, step }| {
            let (name, start) = (variables[variables.len() - 1].name, first + start as i64);
            let what = if step == 0 {
                "the values".into()
            } else {
                format!("the differences, which add up to {step},")
            };
            format!("{what} have period {period} from {name}={start} (observed, not proved)")
        });
        format!("{outer}{kind}: {seen}")
    }
}
