//! `generate`, which the cluster program shares.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use chomptb_reader::{BoxSize, Codec, Domain, Kind, Table, Tablebase};
use indicatif::{HumanCount, HumanDuration};
use serde::Serialize;
use serde_json::json;

use super::output::{self, Format, Sheet};
use super::source::RulesFlag;
use super::{Dir, bad_argument, note, watch};
use crate::answer::advice::quoted;
use crate::error::bytes;
use crate::generate::{Estimate, estimate, generate_in_team};
use crate::research::info::Info;
use crate::{Journal, Options, Report, TableReport};
use chomptb_engine::{Method, SizeOverrides, Team};

/// Solve every position in a box, and write a table of each kind
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb generate 12x12
  chomptb generate 20x20 --kinds outcome --half --dry-run
  chomptb generate cells:60

After an interruption, the same command resumes. If the directory has a table of the same rows and
fewer columns, or of fewer cells, the run starts from that.")]
pub struct Generate {
    /// The box, as ROWSxCOLS; or cells:N, for every diagram of at most N cells
    #[arg(value_name = "BOX", allow_hyphen_values = true)]
    size: String,
    /// The tables to make, of outcome, grundy and length [default: outcome,grundy]
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<Kind>,
    #[command(flatten)]
    rules: RulesFlag,
    /// Keep one of each conjugate pair: for a square, half the size and the same answers
    #[arg(long)]
    half: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// How numbers are stored: packed is quicker to read, and zstd is smaller [default: that of an
    /// unfinished run, else packed for Grundy values and zstd for the rest]
    #[arg(long)]
    codec: Option<Codec>,
    /// The most heap to use, such as 512MB or 2GiB [default: 3/4 of the machine or its cgroup]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
    /// Print what the run would take, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace tables that are there and journals that cannot be resumed, and do not start from
    /// a smaller table
    #[arg(long)]
    force: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// For tests: blocks of this many diagrams, or streaming if 0
    #[arg(long, hide = true)]
    block_limit: Option<u64>,
    /// For tests: sections of this many diagrams, and no cache
    #[arg(long, hide = true)]
    section_limit: Option<u64>,
}

impl Generate {
    /// Runs this process's share of the command. Only the team's leader prints.
    pub fn run(&self, dir: &Dir, team: &dyn Team) -> Result<()> {
        self.generate(dir, team).map_err(with_ways_on)
    }

    fn generate(&self, dir: &Dir, team: &dyn Team) -> Result<()> {
        let parsed = self.domain().and_then(|domain| Ok((domain, self.rules.load()?)));
        let (domain, rules) = team.agree(parsed.map_err(crate::Error::from))?;
        let mut options = Options {
            dir: dir.path(),
            other_dirs: dir.paths().split_off(1),
            rules,
            kinds: self.kinds.clone(),
            codec: self.codec,
            threads: self.threads,
            memory: self.memory,
            force: self.force,
            method: self.block_limit.map(|limit| match limit {
                0 => Method::Stream,
                _ => Method::Blocks(limit),
            }),
            overrides: self.section_limit.map(|section| SizeOverrides { section, cache_bytes: 0 }),
            ..Options::default()
        };
        if team.leads() {
            note_journals(&options.dir);
            if let Domain::Half(size) = domain {
                note_small_saving(size, &options);
            }
        }
        if self.dry_run {
            let printed =
                team.leads().then(|| self.print_estimates(&domain, &options, team.size()));
            return printed.unwrap_or(Ok(()));
        }

        options.stop = Some(watch::stop_on_signals()?);
        if team.leads() {
            options.progress = Some(watch::progress());
            options.notices = Some(Arc::new(|notice| note(notice)));
        }
        let report = generate_in_team(&domain, &options, team);
        drop(options);
        if team.leads() { self.print_report(&domain, &report?) } else { Ok(report.map(drop)?) }
    }

    fn domain(&self) -> chomptb_reader::Result<Domain> {
        let domain: Domain = self.size.parse()?;
        if self.half { domain.halved() } else { Ok(domain) }
    }

    fn print_records(&self, mut records: impl Iterator<Item: Serialize>) -> Result<()> {
        let mut sheet = Sheet::on(output::stdout_of_check(), self.format, &[])?;
        records.try_for_each(|record| sheet.print(&record))?;
        sheet.finish()
    }

    fn print_estimates(&self, domain: &Domain, options: &Options, processes: usize) -> Result<()> {
        let (estimates, room) = estimate(domain, options, processes)?;
        if self.format != Format::Text {
            let records = estimates.iter().map(|e| {
                json!({
                    "file": e.file.to_string_lossy(),
                    "kind": e.kind.to_string(),
                    "kept": e.kept,
                    "positions": e.positions,
                    "bytes": e.table_bytes,
                    "peak_bytes": e.peak_bytes,
                    "memory_bytes": e.memory_bytes,
                    "seconds": e.seconds.ceil() as u64,
                })
            });
            self.print_records(records)?;
            return Ok(room?);
        }
        let mut out = output::stdout_of_check();
        for e in &estimates {
            let size = format!("about {}", bytes(e.table_bytes));
            writeln!(
                out,
                "{}: {}",
                e.file.display(),
                if e.kept { "already there" } else { &size }
            )?;
        }
        let to_make = || estimates.iter().filter(|e| !e.kept);
        let peak = Estimate::peak_of_all(&estimates);
        let last = to_make().fold(0u64, |total, e| total.saturating_add(e.table_bytes));
        let memory = to_make().map(|e| e.memory_bytes).max().unwrap_or(0);
        let seconds = to_make().map(|e| e.seconds).sum::<f64>().clamp(1.0, 1e15);
        writeln!(out, "positions  {}", HumanCount(estimates[0].positions))?;
        writeln!(out, "disk       {} at the peak, {} at the end", bytes(peak), bytes(last))?;
        writeln!(out, "memory     {}", bytes(memory))?;
        writeln!(out, "time       roughly {}", HumanDuration(Duration::from_secs_f64(seconds)))?;
        out.flush()?;
        Ok(room?)
    }

    fn print_report(&self, domain: &Domain, report: &Report) -> Result<()> {
        let mut tables = Tablebase::new(report.tables[0].info.rules.clone());
        for TableReport { file, kept, .. } in &report.tables {
            if *kept {
                let file = file.display();
                note(format_args!("{file} is already there, and is kept; --force replaces it"));
            }
            tables.add(Table::from_file(file)?)?;
        }
        if self.format != Format::Text {
            return self.print_records(tables.tables().map(Info::new));
        }
        let mut out = output::stdout();
        for TableReport { file, info, elapsed, .. } in &report.tables {
            let found = match info.kind == Kind::Outcome {
                true => format!("{} P-positions", HumanCount(info.p_positions)),
                false => format!("values from {} to {}", info.min_value, info.max_value),
            };
            let positions = HumanCount(info.positions);
            let cost = format!("{}, {:.2} s", bytes(info.bytes), elapsed.as_secs_f64());
            writeln!(out, "{}: {positions} positions, {found}, {cost}", file.display())?;
        }
        let Some(size) = domain.box_size() else { return Ok(out.flush()?) };
        let openings = tables.winning_moves(&size.rectangle())?;
        let best = if tables.rules().kinds() == [Kind::Score] { "Best" } else { "Winning" };
        let none = if openings.is_empty() { " none" } else { "" };
        writeln!(out, "{best} openings of {size}:{none}")?;
        for (action, leaves) in openings {
            writeln!(out, "  {action} leaves {leaves:#}")?;
        }
        Ok(out.flush()?)
    }
}

/// Names the journals in a directory, which take room and may have been forgotten.
pub(super) fn note_journals(dir: &Path) {
    for journal in Journal::all_in(dir) {
        let size = bytes(journal.bytes());
        note(format_args!("note: {} holds {size} of an unfinished table", journal.dir.display()));
    }
}

/// If a journal is in the way, adds the command that resumes it and the one that starts over.
fn with_ways_on(error: anyhow::Error) -> anyhow::Error {
    let Some(crate::Error::OtherJournal { codec, .. }) = error.downcast_ref() else { return error };
    let words = std::env::args_os().map(|word| quoted(&word.to_string_lossy()));
    let mut words: Vec<String> = words.collect();
    let command = words.join(" ");
    let resume = if codec.is_some() {
        if let Some(flag) = words.iter().position(|word| word == "--codec") {
            words.drain(flag..flag + 2);
        }
        words.retain(|word| !word.starts_with("--codec="));
        format!("run `{}`", words.join(" "))
    } else {
        "run the command that began it, with the chomptb that began it".into()
    };
    bad_argument(format!(
        "{error}\nTo resume it, {resume}\nTo delete it and start over, run `{command} --force`"
    ))
}

/// Says so if half of a box is most of it, as when the box is far from square.
fn note_small_saving(size: BoxSize, options: &Options) {
    let options = Options { force: true, ..options.clone() };
    let bytes = |domain| Some(estimate(&domain, &options, 1).ok()?.0.last()?.table_bytes as f64);
    if let Some((half, whole)) = bytes(Domain::Half(size)).zip(bytes(Domain::Box(size)))
        && size.rows() != size.cols()
        && half > 0.7 * whole
    {
        let saved = (100.0 * (1.0 - half / whole)).max(0.0);
        note(format_args!(
            "--half saves about {saved:.0}% of the size and no time, as {size} is not a square"
        ));
    }
}
