//! `family`: values along a family of positions.

use std::io::Write;

use anyhow::Result;
use chomptb_reader::{Kind, Position, Rules, Tablebase, Values};
use serde_json::Value;

use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::{Dir, Reported, bad_argument, board, note};
use crate::research::family::{self, Repeat, Variable};

/// The values along a family of positions, and how they repeat
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb family \"n+2,n,2\" --for n=2..8 --expect P
  chomptb family \"n,1^(m-1)\" --for n=1..5 --for m=1..5
  chomptb family \"m,n,n\" --for n=0..4 --for m=1..10 --first P --format bfile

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
    fn of(values: Values) -> Self {
        if values.outcome.is_some_and(|outcome| outcome.is_p()) { Self::P } else { Self::N }
    }
}

/// A run of the command.
struct Walk<'a> {
    flags: &'a Family,
    family: family::Family,
    tables: Tablebase,
    kind: Kind,
    sheet: Sheet,
    /// The counterexample with fewest cells, and its variables in words.
    smallest: Option<(Position, String)>,
}

impl Family {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let family = family::Family::new(&self.pattern, self.variables.clone())?;
        let one_sequence =
            !self.repeats && self.variables.len() == 1 + usize::from(self.first.is_some());
        if self.format == SequenceFormat::Bfile && !one_sequence {
            return Err(bad_argument(
                "a b-file needs one variable, or two with --first, and no --repeats",
            ));
        }
        let tables = dir.open(Rules::Standard)?;
        let (skipped, all_grundy) = family.survey(&tables, self.value.unwrap_or(Kind::Outcome))?;
        if skipped > 0 {
            note(format_args!("note: {skipped} members are no positions, and are passed over"));
        }
        let kind = self.value.unwrap_or(if all_grundy { Kind::Grundy } else { Kind::Outcome });

        let names: Vec<String> =
            self.variables.iter().map(|variable| variable.name.into()).collect();
        let mut columns: Vec<&str> = names.iter().map(String::as_str).collect();
        if self.repeats {
            columns.pop();
            columns.extend(["kind", "period", "starts_at", "step"]);
        } else {
            columns.extend(["position", "outcome", "grundy", "length"]);
        }
        let sheet = Sheet::new(self.format.records().unwrap_or(Format::Json), &columns)?;
        let mut walk = Walk { flags: self, family, tables, kind, sheet, smallest: None };
        let series = walk.family.series();
        let bar = output::bar_beside_output("family", series.len() as u64);
        series.into_iter().inspect(|_| bar.inc(1)).try_for_each(|series| walk.series(series))?;

        match (self.expect, walk.smallest.take()) {
            (Some(expected), Some((position, at))) => {
                walk.remark(&format!(
                    "counterexample: {} at {at} is not {expected:?}",
                    board::brief(&position)
                ))?;
                walk.sheet.finish()?;
                return Err(Reported(1).into());
            }
            (Some(expected), None) => walk.remark(&format!("every member is {expected:?}"))?,
            _ => {}
        }
        walk.sheet.finish()
    }
}

impl Walk<'_> {
    /// Says something in words: with text, or else on stderr, so that records stay alike.
    fn remark(&mut self, text: &str) -> std::io::Result<()> {
        if self.flags.format == SequenceFormat::Text {
            return writeln!(self.sheet.out, "{text}");
        }
        note(text);
        Ok(())
    }

    fn series(&mut self, series: Option<i64>) -> Result<()> {
        // The numbers of the last unbroken run of members, and the variable just past it.
        let (flags, mut numbers, mut next) = (self.flags, Vec::new(), None);
        for member in self.family.members(series) {
            let (at, position) = member?;
            let values = self.tables.values(&position)?;
            let variables = || series.into_iter().chain([at]);
            if flags.expect.is_some_and(|expected| expected != Wanted::of(values))
                && self
                    .smallest
                    .as_ref()
                    .is_none_or(|(smallest, _)| position.cells() < smallest.cells())
            {
                let named = flags
                    .variables
                    .iter()
                    .zip(variables())
                    .map(|(v, value)| format!("{}={value}", v.name));
                self.smallest = Some((position.clone(), named.collect::<Vec<_>>().join(", ")));
            }
            let (grundy, length) =
                (values.grundy.map(|grundy| grundy.0), values.length.map(|length| length.0));
            let number = match self.kind {
                Kind::Grundy => grundy.unwrap_or(0),
                Kind::Length => length.unwrap_or(0),
                _ => (Wanted::of(values) == Wanted::N).into(),
            };
            if next.replace(at + 1) != Some(at) {
                numbers.clear();
            }
            numbers.push(i64::from(number));
            if flags.repeats || flags.first.is_some_and(|wanted| wanted != Wanted::of(values)) {
                continue;
            }
            if flags.format == SequenceFormat::Bfile {
                let (index, term) = series.map_or((at, number.into()), |outer| (outer, at));
                writeln!(self.sheet.out, "{index} {term}")?;
            } else {
                let outcome = format!("{:?}", Wanted::of(values));
                let cells = [position.rows().into(), outcome.into(), grundy.into(), length.into()];
                self.sheet.row(variables().map(Value::from).chain(cells))?;
            }
            if flags.first.is_some() {
                break;
            }
        }
        match next.filter(|_| flags.first.is_none()) {
            Some(next) => {
                Ok(self.report(series, next - numbers.len() as i64, family::repeat(&numbers))?)
            }
            None => Ok(()),
        }
    }

    /// Says how a series repeats, whose numbers start at the value `first` of the last variable.
    fn report(
        &mut self,
        series: Option<i64>,
        first: i64,
        repeat: Option<Repeat>,
    ) -> std::io::Result<()> {
        let (kind, variables) = (self.kind, &self.flags.variables);
        if self.flags.repeats {
            let numbers =
                repeat.map(|r| [r.period as i64, first + r.start as i64, r.step].map(Value::from));
            let cells = series.map(Value::from).into_iter().chain([kind.to_string().into()]);
            return self.sheet.row(cells.chain(numbers.unwrap_or_default()));
        }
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
        self.remark(&format!("{outer}{kind}: {seen}"))
    }
}
