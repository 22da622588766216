//! `info` and `verify`: commands about table files.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use chomptb_reader::{Catalog, Error, Table, TableInfo};
use indicatif::HumanCount;

use super::output::{self, Format, Out, Sheet};
use super::source::RulesFlag;
use super::watch::with_bar;
use super::{Dir, Reported, exit_code, note, table_error};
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
        let visited = for_each_table(&self.files, dir, self.format, &mut |table, sheet| {
            let record = match self.sha256 {
                true => info::Info::with_sha256(table, &Monitor::default())?,
                false => info::Info::new(table),
            };
            match (self.format, &record.sha256) {
                (Format::Json | Format::Csv, _) => sheet.print(&record),
                (Format::Text, Some(digest)) => write_digest(&mut sheet.out, digest, &record.file),
                (Format::Text, None) => write_info(&mut sheet.out, table),
            }
        });
        let places = if self.files.is_empty() { dir.to_read() } else { self.files.clone() };
        places.iter().for_each(|dir| super::generate::note_journals(dir));
        visited
    }
}

fn write_info(out: &mut Out, table: &Table) -> Result<()> {
    let info = table.info();
    let TableInfo { domain, kind, rules, min_value, max_value, codec, .. } = info;
    writeln!(out, "{}: {domain} {kind}, {rules} rules", table.file().display())?;
    write!(out, "  {} positions, {} P", HumanCount(info.positions), HumanCount(info.p_positions))?;
    writeln!(out, ", values from {min_value} to {max_value}")?;
    Ok(writeln!(out, "  {}, {codec}, format {}", bytes(info.bytes), info.format_version)?)
}

/// Writes a line that `sha256sum --check` reads. It starts with a backslash if the name has escapes.
fn write_digest(out: &mut Out, digest: &str, file: &str) -> Result<()> {
    let name = file.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    Ok(writeln!(out, "{}{digest}  {name}", if name == file { "" } else { "\\" })?)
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
        let mut has_verified = false;
        for_each_table(&self.files, dir, self.format, &mut |table, sheet| {
            if let Some(rules) = rules.as_ref().filter(|&rules| *rules != table.info().rules) {
                let named = self.files.iter().any(|file| file == table.file());
                let other = format!("{} is not for {rules} rules", table.file().display());
                return if named { Err(Error::argument(other).into()) } else { Ok(()) };
            }
            let depth = Depth::new(self.deep, self.sample, self.seed);
            let bar = output::bar(format!("checking {}", table.file().display()), 1);
            let verified = with_bar(bar, |monitor| verify::check(table, depth, monitor))?;
            has_verified = true;
            if self.format != Format::Text {
                return sheet.print(&verified);
            }
            write!(sheet.out, "{}: ok; its checksums hold", verified.file)?;
            if !matches!(depth, Depth::Checksums) {
                let count = HumanCount(verified.values_checked);
                write!(sheet.out, ", and {count} values follow from their followers")?;
            }
            Ok(writeln!(sheet.out)?)
        })?;
        if !has_verified {
            let which = rules.map(|rules| format!(" for {rules} rules")).unwrap_or_default();
            note(format_args!(
                "error: there is no table{which} to verify; name a file or a directory"
            ));
            return Err(Reported(3).into());
        }
        Ok(())
    }
}

/// Visits each table. A bad one is reported and the rest go on; the first gives the exit code.
fn for_each_table(
    named: &[PathBuf],
    dir: &Dir,
    format: Format,
    visit: &mut dyn FnMut(&Table, &mut Sheet) -> Result<()>,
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
    let mut sheet = Sheet::on(output::stdout_of_check(), format, &[])?;
    let mut failure = None;
    for file in files {
        let table = Table::from_file(file);
        if let Err(error) = table.map_err(Into::into).and_then(|table| visit(&table, &mut sheet)) {
            let Some(fault) = table_error(&error) else { return Err(error) };
            note(format_args!("error: {fault}"));
            failure.get_or_insert(exit_code(&error));
        }
        sheet.out.flush()?;
    }
    failure.map_or(Ok(()), |code| Err(Reported(code).into()))
}
