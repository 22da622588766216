//! `info` and `verify`: commands about table files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::internal::table_files;
use chomptb_reader::{Error, Table};
use indicatif::HumanCount;

use super::output::{self, Format, Sheet};
use super::source::RulesFlag;
use super::{Dir, Reported, exit_code, note};
use crate::answer::records::{self, Record, record};
use crate::generate::bytes;
use crate::generate::check::checksums;
use crate::verify;

/// Show what table files hold
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomptb info\n  chomptb info tables/12x12.grundy.chomp --format json"
)]
pub(super) struct Info {
    /// Tables, or directories of them [default: the directory of tables]
    files: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Info {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let (mut out, mut found) = (std::io::stdout(), Vec::new());
        let visited = for_each_table(&self.files, dir, |table| {
            let info = table.info();
            if self.format != Format::Text {
                found.push(records::info(table));
                return Ok(());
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
        visited
    }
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
        let (rules, mut sound) = (self.rules.given()?, Vec::new());
        let visited = for_each_table(&self.files, dir, |table| {
            if let Some(rules) = rules.as_ref().filter(|&rules| *rules != table.info().rules) {
                let named = self.files.iter().any(|file| file == table.file());
                let other = format!("{} is not for {rules} rules", table.file().display());
                return if named { Err(Error::argument(other).into()) } else { Ok(()) };
            }
            let (file, checked) = (table.file().to_string_lossy(), self.check(table)?);
            if self.format == Format::Text {
                let deep = checked.map(|count| {
                    format!(", and {} values follow from their followers", HumanCount(count))
                });
                writeln!(
                    std::io::stdout(),
                    "{file}: ok; its checksums hold{}",
                    deep.unwrap_or_default()
                )?;
            }
            sound.push(record([
                ("file", file.into()),
                ("ok", true.into()),
                ("values_checked", checked.unwrap_or(0).into()),
            ]));
            Ok(())
        });
        if let (Some(rules), Ok(()), true) = (rules, &visited, sound.is_empty()) {
            note(format_args!("no table is for {rules} rules"));
        }
        print_records(self.format, sound)?;
        visited
    }

    /// Gives the number of values checked, if any.
    fn check(&self, table: &Table) -> Result<Option<u64>> {
        let (info, name) = (table.info(), table.file().display());
        let bar = output::bar(format!("checksums of {name}"), table.index().places());
        checksums(table, |places| {
            bar.inc(places);
            Ok::<(), Error>(())
        })?;
        drop(bar);
        if !self.deep && self.sample.is_none() {
            return Ok(None);
        }
        let sample = self.sample.filter(|&count| count < info.positions);
        let bar =
            output::bar(format!("values of {name}"), sample.unwrap_or(table.index().places()));
        match sample {
            Some(count) => verify::sample(table, count, self.seed, &|done| bar.inc(done))?,
            None => verify::all(table, &|done| bar.inc(done))?,
        }
        Ok(Some(sample.unwrap_or(info.positions)))
    }
}

/// Prints records that all have the same fields, unless the format is text.
pub(super) fn print_records(
    format: Format,
    records: impl IntoIterator<Item = Record>,
) -> Result<()> {
    let mut records = records.into_iter().peekable();
    let Some(first) = records.peek().filter(|_| format != Format::Text) else { return Ok(()) };
    let mut sheet = Sheet::new(format, &first.keys().map(String::as_str).collect::<Vec<_>>())?;
    records.try_for_each(|record| sheet.row(record.into_values()))?;
    sheet.finish()
}

/// Visits each table. A bad one is reported and the rest go on; the first gives the exit code.
fn for_each_table(
    named: &[PathBuf],
    dir: &Dir,
    mut visit: impl FnMut(&Table) -> Result<()>,
) -> Result<()> {
    let mut files = Vec::new();
    if let Some(dir) = dir.to_read().filter(|_| named.is_empty()) {
        files = table_files(&dir)?;
    }
    for path in named {
        files.extend(if path.is_dir() { table_files(path)? } else { vec![path.clone()] });
    }
    if files.is_empty() {
        note(
            "there are no table files; the built-in tables cover 10x10, and `generate` makes more",
        );
    }
    let mut failure = None;
    for file in files {
        // SAFETY: tables are replaced by renaming, and never changed in place.
        let table = unsafe { Table::open(file) };
        if let Err(error) = table.map_err(Into::into).and_then(|table| visit(&table)) {
            let error: Error = error.downcast()?;
            note(format_args!("error: {error}"));
            failure.get_or_insert(exit_code(&error));
        }
    }
    failure.map_or(Ok(()), |code| Err(Reported(code).into()))
}
