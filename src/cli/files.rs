//! `info` and `verify`: commands about table files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::{Catalog, Error, Table};
use indicatif::HumanCount;
use serde::Serialize;

use super::output::{self, Format, Out, Records};
use super::research::with_bar;
use super::source::RulesFlag;
use super::{Dir, Reported, exit_code, note};
use crate::Monitor;
use crate::error::bytes;
use crate::research::info;
use crate::research::verify::{self, Depth};

/// Show what table files hold
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomptb info\n  chomptb info tables/12x12.grundy.chomp --format json"
)]
pub(super) struct Info {
    /// Tables, or directories of them [default: the directory of tables]
    files: Vec<PathBuf>,
    /// Add each file's SHA-256; as text, print only what `sha256sum` would
    #[arg(long)]
    sha256: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Info {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let mut found = Vec::new();
        let visited = for_each_table(&self.files, dir, |table, out| {
            let info = table.info();
            let record = match self.sha256 {
                true => info::Info::with_sha256(table, &Monitor::default())?,
                false => info::Info::new(table),
            };
            if self.format != Format::Text {
                found.push(record);
                return Ok(());
            }
            if let Some(digest) = &record.sha256 {
                return Ok(writeln!(out, "{}", sha256sum_line(digest, &record.file))?);
            }
            let (positions, p_positions) =
                (HumanCount(info.positions), HumanCount(info.p_positions));
            writeln!(
                out,
                "{}: {} {}, {} rules",
                table.file().display(),
                info.domain,
                info.kind,
                info.rules
            )?;
            writeln!(
                out,
                "  {positions} positions, {p_positions} P, values from {} to {}",
                info.min_value, info.max_value
            )?;
            Ok(writeln!(
                out,
                "  {}, {}, format {}",
                bytes(info.bytes),
                info.codec,
                info.format_version
            )?)
        });
        print_records(self.format, found)?;
        let places = if self.files.is_empty() { dir.to_read() } else { self.files.clone() };
        places.iter().for_each(|dir| super::generate::note_journals(dir));
        visited
    }
}

/// A line that `sha256sum --check` reads. A backslash at its start says that the name has escapes.
fn sha256sum_line(digest: &str, file: &str) -> String {
    let name = file.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    format!("{}{digest}  {name}", if name == file { "" } else { "\\" })
}

/// Check tables against their checksums, or against the definition of the game
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb verify
  chomptb verify tables/20x20.outcome.chomp --deep --sample 100000")]
pub(super) struct Verify {
    /// Tables, or directories of them [default: the directory of tables]
    files: Vec<PathBuf>,
    /// Also check that each value follows from the values of its position's followers
    #[arg(long)]
    deep: bool,
    /// Check N positions deeply, not all; half are stored P-positions
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    sample: Option<u64>,
    /// The seed of the sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rules: RulesFlag,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Verify {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let rules = self.rules.given()?;
        let mut sound = Vec::new();
        let visited = for_each_table(&self.files, dir, |table, out| {
            if let Some(rules) = rules.as_ref().filter(|&rules| *rules != table.info().rules) {
                let named = self.files.iter().any(|file| file == table.file());
                let other = format!("{} is not for {rules} rules", table.file().display());
                return if named { Err(Error::argument(other).into()) } else { Ok(()) };
            }
            let depth = Depth::new(self.deep, self.sample, self.seed);
            let bar = output::bar(format!("checking {}", table.file().display()), 1);
            let verified = with_bar(bar, |monitor| verify::check(table, depth, monitor))?;
            if self.format == Format::Text {
                let count = HumanCount(verified.values_checked);
                let deep = match depth {
                    Depth::Checksums => String::new(),
                    _ => format!(", and {count} values follow from their followers"),
                };
                writeln!(out, "{}: ok; its checksums hold{deep}", verified.file)?;
            }
            sound.push(verified);
            Ok(())
        });
        if visited.is_ok() && sound.is_empty() {
            let which = rules.map(|rules| format!(" for {rules} rules")).unwrap_or_default();
            note(format_args!(
                "error: there is no table{which} to verify; name a file or a directory"
            ));
            return Err(Reported(3).into());
        }
        print_records(self.format, sound)?;
        visited
    }
}

/// Prints records that all have the same fields, unless the format is text.
pub(super) fn print_records(
    format: Format,
    records: impl IntoIterator<Item: Serialize>,
) -> Result<()> {
    let mut out = Records::new(format, output::stdout_of_check);
    if format != Format::Text {
        records.into_iter().try_for_each(|record| out.print(&record))?;
    }
    out.finish()
}

/// Visits each table. A bad one is reported and the rest go on; the first gives the exit code.
fn for_each_table(
    named: &[PathBuf],
    dir: &Dir,
    mut visit: impl FnMut(&Table, &mut Out) -> Result<()>,
) -> Result<()> {
    let mut files = Vec::new();
    for dir in dir.to_read().iter().filter(|_| named.is_empty()) {
        files.extend(Catalog::files(dir)?);
    }
    for path in named {
        files.extend(if path.is_dir() { Catalog::files(path)? } else { vec![path.clone()] });
    }
    if files.is_empty() {
        note(
            "there are no table files; the built-in tables cover 10x10, and `generate` makes more",
        );
    }
    let mut out = output::stdout_of_check();
    let mut failure = None;
    for file in files {
        let table = Table::from_file(file);
        if let Err(error) = table.map_err(Into::into).and_then(|table| visit(&table, &mut out)) {
            let error: Error = match error.downcast::<crate::Error>() {
                Ok(crate::Error::Table(fault)) => fault,
                Ok(other) => return Err(other.into()),
                Err(error) => error.downcast()?,
            };
            note(format_args!("error: {error}"));
            failure.get_or_insert(exit_code(&error));
        }
        out.flush()?;
    }
    failure.map_or(Ok(()), |code| Err(Reported(code).into()))
}
