//! `family`: values along a family of positions.

use std::io::Write;

use anyhow::{Result, bail};
use chomptb_reader::{Kind, Outcome};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::with_bar;
use crate::cli::output::{self, Format, SequenceFormat, Sheet};
use crate::cli::solve::SolveFlag;
use crate::cli::source::RulesFlag;
use crate::cli::{Dir, Reported, bad_argument, note};
use crate::research::family::{self, Finding, Member, Question, Study};

/// The arguments that `family` and `plot family` share.
#[derive(clap::Args)]
pub(super) struct FamilyFlags {
    /// Rows and repeats that are linear in the variables, such as 2n+1,n^3,1^(m-1) or 3xn
    #[arg(allow_hyphen_values = true)]
    pub pattern: String,
    /// A variable and its range, both ends included; give up to four. A bound may use earlier ones
    #[arg(long = "for", value_name = "n=A..B", required = true, value_delimiter = ',')]
    variables: Vec<String>,
    /// The value to find repeats in, to draw, or for a b-file [default: grundy if known, else outcome]
    #[arg(long, value_name = "KIND")]
    value: Option<Kind>,
    /// Keep only the first member with this outcome along the last variable
    #[arg(long, value_parser = outcome(), ignore_case = true)]
    first: Option<Outcome>,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    solve: SolveFlag,
}

fn outcome() -> impl TypedValueParser<Value = Outcome> {
    let named = |name: String| if name.eq_ignore_ascii_case("P") { Outcome::P } else { Outcome::N };
    PossibleValuesParser::new(["P", "N"]).map(named)
}

impl FamilyFlags {
    /// Makes sure of the tables, and lends the study. `question` has what these flags do not.
    pub fn with_study<T>(
        &self,
        dir: &Dir,
        question: Question,
        work: impl FnOnce(&Study) -> Result<T>,
    ) -> Result<T> {
        let family = family::Family::new(&self.pattern, &self.variables)?;
        let solver = self.solve.solver(self.rules.open(dir)?)?;
        let question = Question { value: self.value, first: self.first, ..question };
        let study = with_bar(output::bar("checking", 1), |monitor| {
            family.study(&solver, question, monitor)
        })?;
        if let count @ 1.. = study.passed_over() {
            note(format_args!("note: {count} members are no positions, and are passed over"));
        }
        work(&study)
    }
}

/// The values along a family of positions, and how they repeat
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb family \"n+2,n,2\" --for n=2..8 --expect P
  chomptb family \"n,1^(m-1)\" --for n=1..5 --for m=1..5
  chomptb family \"m,n,n\" --for n=0..4 --for m=1..10 --first P --format bfile
  chomptb family \"a,3,3,1^k\" --for k=0..80 --for a=3..120 --first P --repeats --solve
  chomptb family \"n,2,1^20\" --for n=2..100 --solve

Values that give no position, such as rows out of order, are passed over.")]
pub(in crate::cli) struct Family {
    #[command(flatten)]
    flags: FamilyFlags,
    /// Fail with the smallest member that has the other outcome; as text, print only that verdict
    #[arg(long, value_parser = outcome(), ignore_case = true)]
    expect: Option<Outcome>,
    /// Print how the values repeat, in place of the members; with --first, the law of those members
    #[arg(long)]
    repeats: bool,
    /// For a b-file: the index of its first term [default: the variable's value]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    offset: Option<i32>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: SequenceFormat,
}

impl Family {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let is_bfile = self.format == SequenceFormat::Bfile;
        let is_sequence = self.flags.variables.len() == 1 + usize::from(self.flags.first.is_some());
        if is_bfile && (self.repeats || !is_sequence) {
            return Err(bad_argument(
                "a b-file needs one variable, or two with --first, and no --repeats",
            ));
        }
        if self.offset.is_some() && !is_bfile {
            return Err(bad_argument("--offset numbers a b-file; add --format bfile"));
        }
        let question =
            Question { expect: self.expect, repeats: self.repeats, ..Question::default() };
        self.flags.with_study(dir, question, |study| self.print(study))
    }

    fn print(&self, study: &Study) -> Result<()> {
        let is_text = self.format == SequenceFormat::Text;
        let is_bfile = self.format == SequenceFormat::Bfile;
        let is_law = study.question.is_law();
        let is_verdict = self.expect.is_some() && !self.repeats;
        let has_records = !(is_bfile || is_text && (is_law || is_verdict));

        // Text has a note for what is passed over, in place of the last column.
        let columns = study.columns();
        let columns = &columns[..columns.len() - usize::from(is_text)];
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        let out = if self.expect.is_some() { output::stdout_of_check() } else { output::stdout() };
        // A sheet of JSON prints no header.
        let format = self.format.records().filter(|_| has_records).unwrap_or(Format::Json);
        let mut sheet = Sheet::on(out, format, &columns)?;

        // In a b-file: the first variable at the first term, and at the next.
        let mut terms = None;
        let print = |finding: Finding| -> Result<()> {
            match (&finding, study.record(&finding)) {
                _ if is_text && is_verdict => {}
                (Finding::Member(member), _) if is_bfile => {
                    let at = member.variables[0];
                    let (start, next) = terms.get_or_insert((at, at));
                    if at != *next {
                        return self.gap(study, *next);
                    }
                    *next += 1;
                    let index = self.offset.map_or(at, |offset| at - *start + i64::from(offset));
                    let term = member.variables.get(1).unwrap_or(&member.number);
                    writeln!(sheet.out, "{index} {term}")?;
                }
                (Finding::Missing(fixed), _) if is_bfile && !fixed.is_empty() => {
                    return self.gap(study, fixed[0]);
                }
                (_, Some(mut record)) if has_records => {
                    if is_text && !self.repeats {
                        record["position"] = match &finding {
                            Finding::Member(member) => format!("{:#}", member.position).into(),
                            _ => "none in range".into(),
                        };
                    }
                    sheet.row(record.into_values())?;
                }
                (Finding::Repetition(repetition), _) => {
                    self.remark(&mut sheet, &study.describe(repetition))?
                }
                _ => {}
            }
            Ok(())
        };
        let bar = match is_text && (is_verdict || is_law) {
            true => output::bar("family", 1),
            false => output::bar_beside_output("family", 1),
        };
        let counterexample = with_bar(bar, |monitor| study.run(monitor, print))?;

        if let Some(expected) = self.expect {
            let verdict = match &counterexample {
                Some(Member { variables, position, .. }) => {
                    let at = study.family.label(variables);
                    format!("counterexample: {position:#} at {at} is not {expected}")
                }
                None => format!("every member is {expected}"),
            };
            self.remark(&mut sheet, &verdict)?;
        }
        sheet.finish()?;
        counterexample.map_or(Ok(()), |_| Err(Reported(1).into()))
    }

    /// Ends a b-file at a value of the first variable that gives no term.
    fn gap(&self, study: &Study, at: i64) -> Result<()> {
        let why = match self.flags.first {
            Some(wanted) => format!("no member with {} is {wanted}", self.flags.variables[1]),
            None => "it is no position".into(),
        };
        let at = study.family.label(&[at]);
        bail!("a b-file cannot leave out an index, so it stops before {at}: {why}")
    }

    /// Says something in words: with text, or else on stderr, so that records stay alike.
    fn remark(&self, sheet: &mut Sheet, text: &str) -> std::io::Result<()> {
        if self.format == SequenceFormat::Text {
            return writeln!(sheet.out, "{text}");
        }
        note(text);
        Ok(())
    }
}
