//! `generate`, which the cluster program shares.

use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use chomptb_reader::{BoxSize, Codec, Kind, Table, Tablebase};
use indicatif::{HumanCount, HumanDuration, ProgressBar};

use super::output::{self, Format, Sheet};
use super::source::RulesFlag;
use super::{Dir, board, note};
use crate::engine::Method;
use crate::generate::{Estimate, bytes, estimate, generate_in_team};
use crate::team::Team;
use crate::{Options, Progress, Report, Stage, records};

/// Solve every position in a box, and write a table of each kind
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb generate 12x12
  chomptb generate 20x20 --kinds outcome --dry-run

After an interruption, the same command resumes.")]
pub struct Generate {
    /// The box, as ROWSxCOLS
    #[arg(value_name = "BOX", allow_hyphen_values = true)]
    size: String,
    /// The tables to make, of outcome, grundy and length [default: outcome,grundy]
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<Kind>,
    #[command(flatten)]
    rules: RulesFlag,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// For Grundy values and lengths: zstd is smaller, packed is quicker to read
    #[arg(long, default_value = "zstd")]
    codec: Codec,
    /// The most heap to use, such as 512MB or 2GiB [default: 3/4 of the machine or its cgroup]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
    /// Print what the run would take, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace tables that are there
    #[arg(long)]
    force: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// For tests: blocks of this many diagrams, or streaming if 0
    #[arg(long, hide = true)]
    block_limit: Option<u64>,
}

impl Generate {
    /// Runs this process's share of the command. Only the team's leader prints.
    pub fn run(&self, dir: &Dir, team: &dyn Team) -> Result<()> {
        let parsed = self.size.parse().and_then(|size: BoxSize| Ok((size, self.rules.load()?)));
        let (size, rules) = team.agree(parsed.map_err(Into::into))?;
        let mut options = Options {
            dir: dir.path(),
            rules,
            kinds: self.kinds.clone(),
            codec: self.codec,
            threads: self.threads,
            memory: self.memory,
            force: self.force,
            method: self.block_limit.map(Method::decode),
            ..Options::default()
        };
        if self.dry_run {
            return if team.leads() {
                self.print_estimates(size, &options, team.size())
            } else {
                Ok(())
            };
        }

        let stop = Arc::new(AtomicBool::new(false));
        options.stop = Some(stop.clone());
        ctrlc::set_handler(move || {
            // A second signal does not wait for the threads; the journal is safe either way.
            if stop.swap(true, Relaxed) {
                std::process::exit(130);
            }
        })?;
        if team.leads() {
            let display = Mutex::new(Display::default());
            options.progress = Some(Arc::new(move |progress| {
                display.lock().unwrap_or_else(PoisonError::into_inner).show(progress);
            }));
        }
        let report = generate_in_team(size, &options, team);
        drop(options);
        if team.leads() { self.print_report(size, &report?) } else { Ok(report.map(drop)?) }
    }

    fn print_estimates(&self, size: BoxSize, options: &Options, processes: usize) -> Result<()> {
        let (estimates, room) = estimate(size, options, processes)?;
        let peak = Estimate::peak_bytes(&estimates);
        if self.format != Format::Text {
            let columns = [
                "file",
                "kind",
                "kept",
                "positions",
                "bytes",
                "peak_bytes",
                "memory_bytes",
                "seconds",
            ];
            let mut sheet = Sheet::new(self.format, &columns)?;
            for e in &estimates {
                let (file, kind) = (e.file.to_string_lossy().into(), e.kind.to_string().into());
                let peak = e.table_bytes.saturating_add(e.journal_bytes);
                let numbers =
                    [e.positions, e.table_bytes, peak, e.memory_bytes, e.seconds.ceil() as u64];
                sheet
                    .row([file, kind, e.kept.into()].into_iter().chain(numbers.map(Into::into)))?;
            }
            sheet.finish()?;
            return Ok(room?);
        }
        let (mut out, to_make) = (output::stdout(), || estimates.iter().filter(|e| !e.kept));
        for e in &estimates {
            let fate = if e.kept {
                "already there".into()
            } else {
                format!("about {}", bytes(e.table_bytes))
            };
            writeln!(out, "{}: {fate}", e.file.display())?;
        }
        let seconds = to_make().map(|e| e.seconds).sum::<f64>().clamp(1.0, 1e15);
        let last = to_make().fold(0u64, |total, e| total.saturating_add(e.table_bytes));
        writeln!(out, "positions  {}", HumanCount(estimates[0].positions))?;
        writeln!(out, "disk       {} at the peak, {} at the end", bytes(peak), bytes(last))?;
        writeln!(
            out,
            "memory     {}",
            bytes(to_make().map(|e| e.memory_bytes).max().unwrap_or(0))
        )?;
        writeln!(out, "time       roughly {}", HumanDuration(Duration::from_secs_f64(seconds)))?;
        out.flush()?;
        Ok(room?)
    }

    fn print_report(&self, size: BoxSize, report: &Report) -> Result<()> {
        let mut tables = Tablebase::new(report.tables[0].info.rules.clone());
        let mut out = output::stdout();
        for made in &report.tables {
            let (file, info) = (made.file.display(), &made.info);
            if made.kept {
                note(format_args!("{file} is already there, and is kept; --force replaces it"));
            }
            // SAFETY: tables are replaced by renaming, and never changed in place.
            tables.add(unsafe { Table::open(&made.file) }?)?;
            if self.format == Format::Text {
                let found = match info.kind {
                    Kind::Outcome => format!("{} P-positions", HumanCount(info.p_positions)),
                    _ => format!("values from {} to {}", info.min_value, info.max_value),
                };
                let (positions, time) = (HumanCount(info.positions), made.elapsed.as_secs_f64());
                writeln!(
                    out,
                    "{file}: {positions} positions, {found}, {}, {time:.2} s",
                    bytes(info.bytes)
                )?;
            }
        }
        if self.format != Format::Text {
            drop(out);
            return super::files::print_records(self.format, tables.tables().map(records::info));
        }
        let openings = tables.winning_moves(&size.rectangle())?;
        let best = if tables.rules().kinds() == [Kind::Score] { "Best" } else { "Winning" };
        writeln!(
            out,
            "{best} openings of {size}:{}",
            if openings.is_empty() { " none" } else { "" }
        )?;
        for (action, leaves) in openings {
            writeln!(out, "  {action} leaves {}", board::brief(&leaves))?;
        }
        Ok(out.flush()?)
    }
}

/// The bar of the stage that is running.
#[derive(Default)]
struct Display(Option<(Kind, Stage, ProgressBar)>);

impl Display {
    fn show(&mut self, progress: &Progress) {
        let Progress { kind, stage, done, resumed, total } = *progress;
        self.0.take_if(|shown| (shown.0, shown.1) != (kind, stage));
        let (.., bar) = self.0.get_or_insert_with(|| {
            if resumed > 0 {
                note(format_args!(
                    "resuming {kind} at {:.1}%",
                    100.0 * resumed as f64 / total as f64
                ));
            }
            let doing = if stage == Stage::Solving { "solving" } else { "writing" };
            let bar = output::bar(format!("{doing} {kind}"), total).with_position(resumed);
            bar.reset_eta();
            (kind, stage, bar)
        });
        bar.set_position(done.max(bar.position()));
    }
}
