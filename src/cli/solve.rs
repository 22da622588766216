//! `solve`, and the `--solve` of other commands.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use chomptb_reader::{Kind, Tablebase};
use indicatif::HumanCount;

use super::output::{self, Format, Sheet};
use super::printer::{Extras, print_all};
use super::source::RulesFlag;
use super::{Dir, arguments, note, watch};
use crate::answer::{Cost, SolveOptions, Solver, duration};
use crate::error::bytes;

/// Work that takes less than this is done without a word.
const NOTICEABLE: Duration = Duration::from_millis(500);

/// Find a position's values and winning bites, with or without a table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  chomptb solve 30,2,1^20
  chomptb solve 30,25,10,4,4,2,1^6 --kinds outcome --dry-run

It uses tables where they cover the position, solves the rest in memory, and keeps nothing.")]
pub(super) struct Solve {
    /// Row lengths, longest first: 5,3,2 or 5 3 2 or 5,2^2,1 or 3x4 or cols:3,3,2,1,1
    #[arg(required = true, allow_negative_numbers = true)]
    position: Vec<String>,
    /// The values to solve, of outcome, grundy and length [default: the outcome, and the others
    /// if they take a few seconds]
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<Kind>,
    #[command(flatten)]
    extras: Extras,
    /// Print what solving would take, and solve nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    rules: RulesFlag,
    #[command(flatten)]
    limits: Limits,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Solve {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let options = self.extras.options(self.format)?;
        let positions = arguments::positions(&self.position)?;
        let solver = self.limits.solver(self.rules.open(dir)?, &self.kinds)?;
        if !self.dry_run {
            return print_all(&solver, positions, &options, self.format);
        }
        positions.iter().try_for_each(|position| self.print_costs(&solver.cost(position, &[])?))
    }

    fn print_costs(&self, costs: &[Cost]) -> Result<()> {
        if self.format == Format::Text {
            let mut out = output::stdout();
            for cost in costs {
                writeln!(out, "{}", describe(std::slice::from_ref(cost)))?;
            }
            match costs.len() {
                0 => writeln!(out, "tables cover it, so there is nothing to solve")?,
                1 => {}
                _ => writeln!(out, "in all: {}", total(costs))?,
            }
            return Ok(out.flush()?);
        }
        let columns = ["kind", "domain", "diagrams", "memory_bytes", "seconds"];
        let mut sheet = Sheet::new(self.format, &columns)?;
        for cost in costs {
            let kind = cost.kind.to_string().into();
            let domain = cost.domain.to_string().into();
            let seconds = ((cost.seconds * 1e3).ceil() / 1e3).into();
            sheet.row([kind, domain, cost.diagrams.into(), cost.memory_bytes.into(), seconds])?;
        }
        sheet.finish()
    }
}

fn total(costs: &[Cost]) -> String {
    let (seconds, memory) = Cost::total(costs);
    format!("{} and {} of memory", duration(seconds), bytes(memory))
}

fn describe(costs: &[Cost]) -> String {
    let kinds: Vec<String> = costs.iter().map(|cost| cost.kind.to_string()).collect();
    let diagrams = HumanCount(costs.iter().map(|cost| cost.diagrams).max().unwrap_or(0));
    format!("{} of {diagrams} diagrams: {}", kinds.join(" and "), total(costs))
}

/// What solving may use.
#[derive(clap::Args)]
pub(super) struct Limits {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// The most heap for solving, such as 512MB or 2GiB [default: 3/4 of the machine or its cgroup]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
}

impl Limits {
    pub fn options(&self) -> SolveOptions {
        let asked = |memory| SolveOptions { memory, ..SolveOptions::default() };
        let options = self.memory.map_or_else(SolveOptions::for_this_machine, asked);
        SolveOptions { threads: self.threads, ..options }
    }

    /// A solver that gives the cost of long work first, and then shows its progress.
    fn solver(&self, tables: Tablebase, kinds: &[Kind]) -> Result<Solver> {
        watch::exit_on_signals()?;
        let started = Arc::new(Mutex::new(Instant::now()));
        let start = started.clone();
        let show = watch::progress();
        let mut options = self.options();
        options.kinds = kinds.into();
        options.starting = Some(Arc::new(move |costs: &[Cost]| {
            *start.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
            if Cost::total(costs).0 >= NOTICEABLE.as_secs_f64() {
                note(format_args!("solving {}", describe(costs)));
            }
        }));
        options.progress = Some(Arc::new(move |progress| {
            if started.lock().unwrap_or_else(PoisonError::into_inner).elapsed() >= NOTICEABLE {
                show(progress);
            }
        }));
        Ok(Solver::new(tables, options))
    }
}

/// Whether a command may solve.
#[derive(clap::Args)]
pub(super) struct SolveFlag {
    /// Solve in memory what no table covers, and keep nothing
    #[arg(long)]
    solve: bool,
    /// The values to solve, of outcome, grundy and length [default: those that the command needs,
    /// and others only if they take a few seconds]
    #[arg(long, value_delimiter = ',', requires = "solve")]
    pub kinds: Vec<Kind>,
    #[command(flatten)]
    pub limits: Limits,
}

impl SolveFlag {
    pub fn solver(&self, tables: Tablebase) -> Result<Solver> {
        match self.solve {
            true => self.limits.solver(tables, &self.kinds),
            false => Ok(Solver::without_solving(tables)),
        }
    }
}
