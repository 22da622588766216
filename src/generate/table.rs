//! Making one table: from its lock, through solving, to its name.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use chomptb_reader::Table;
use rayon::ThreadPool;

use super::half::HalfStore;
use super::request::{Solved, Target};
use super::store::TableStore;
use super::{Notice, Options, Progress, Stage, TableReport, check, grow, journal};
use crate::engine::{self, Job, Monitor, Plan, Store, Team, Workers, cells};
use crate::error::{Error, Result};

/// Makes a table with the rest of the team. Only the leader gets a report.
pub(super) fn make(
    mut target: Target,
    plan: &Plan,
    options: &Options,
    team: &dyn Team,
    pool: &ThreadPool,
) -> Result<Option<TableReport>> {
    let start = Instant::now();
    let lock = team.agree(team.leads().then(|| target.journal.lock()).transpose())?;
    if lock.as_ref().is_some_and(|lock| !lock.is_held) {
        options.notify(Notice::NoLock { dir: options.dir.clone() });
    }
    // Another run may have worked here since the journal was first read.
    team.agree(target.adopt_journal(options.force))?;

    let (kind, total, resumed) = (target.header.info.kind, target.diagrams(), AtomicU64::new(0));
    let report = |stage, done: u64| {
        if let Some(callback) = &options.progress {
            let (done, resumed) = (done.min(total), resumed.load(Relaxed));
            callback(&Progress { kind, stage, done, resumed, total });
        }
    };
    let solving = |done, _| report(Stage::Solving, done);
    let watch = Monitor::new(options.stop.as_deref(), &solving);
    let workers = Workers { team, pool, watch: &watch };
    let mut run = TableRun { plan, options, workers, resumed: &resumed, grown_from: None };
    let store = loop {
        team.follow(|| target.journal.prepare(&target.header))?;
        let plan_crc = journal::plan_crc(&target.header);
        let mut store =
            TableStore::open(&target.journal.dir, target.header.clone(), plan_crc, &workers)?;
        if store.found_damage {
            options.notify(Notice::DamagedJournal { journal: target.journal.dir.clone() });
        }
        match (run.fill(&target, &mut store), store.outgrown) {
            (_, Some(wider)) => target.header.value_bytes = wider,
            (filled, None) => break filled.map(|()| store)?,
        }
    };

    report(Stage::Writing, total);
    store.check_all(&workers)?;
    let info = team.agree(team.leads().then(|| store.finish(&target.file, options)).transpose())?;
    Ok(info.zip(lock).map(|(info, lock)| {
        target.journal.remove(lock);
        let (resumed, grown_from) = (resumed.load(Relaxed), run.grown_from);
        TableReport {
            file: target.file,
            info,
            kept: false,
            resumed,
            grown_from,
            elapsed: start.elapsed(),
        }
    }))
}

/// A path in a message to other processes. Only an `OsString` need not be UTF-8, and serde has
/// none for WebAssembly.
#[cfg(not(target_family = "wasm"))]
type SentPath = std::ffi::OsString;
#[cfg(target_family = "wasm")]
type SentPath = PathBuf;

struct TableRun<'a> {
    plan: &'a Plan,
    options: &'a Options,
    workers: Workers<'a>,
    /// The diagrams that an earlier run solved.
    resumed: &'a AtomicU64,
    grown_from: Option<PathBuf>,
}

impl TableRun<'_> {
    /// Gives the store all that it lacks.
    fn fill(&mut self, target: &Target, store: &mut TableStore) -> Result<()> {
        let (rules, kind, workers) =
            (&target.header.info.rules, target.header.info.kind, self.workers);
        let count = target.diagrams();
        // A kill may have left pieces whose turn has come.
        store.write(&[], &workers)?;
        if !target.is_half() {
            self.resumed.store(store.held(count), Relaxed);
        }
        if !self.options.force {
            self.grow(target, store)?;
        }
        let job = match &target.solved {
            Solved::Box(ranker) => Job { rules, kind, ranker },
            Solved::Cells(ranker) => {
                return Ok(cells::solve(
                    &cells::Job { rules, kind, ranker },
                    self.plan,
                    store,
                    &workers,
                )?);
            }
        };
        if !target.is_half() {
            return Ok(engine::solve(&job, self.plan, store, &workers)?);
        }
        let mut half = HalfStore::open(store, job.ranker, &target.journal.dir, &workers)?;
        if self.grown_from.is_none() {
            self.resumed.store(half.held(count), Relaxed);
        }
        engine::solve(&job, self.plan, &mut half, &workers)?;
        half.mend(&workers)
    }

    /// Copies in the largest sound table that starts this one.
    fn grow(&mut self, target: &Target, store: &mut TableStore) -> Result<()> {
        let Workers { team, pool, watch } = self.workers;
        let mut smaller = None;
        let file = team.follow(|| -> Result<_> {
            let mut tables = grow::candidates(target, self.options);
            tables.retain(|table| !store.missing(0..grow::places(table)).is_empty());
            for table in tables {
                let file = table.file().to_owned();
                match pool.install(|| check::checksums(&table, |_| Ok::<_, Error>(watch.check()?)))
                {
                    Ok(()) => {
                        // It has been said once already if the run has started again, wider.
                        if self.grown_from.is_none() {
                            self.options.notify(Notice::Growing { from: file.clone() });
                        }
                        smaller = Some(table);
                        return Ok(Some(SentPath::from(file.as_os_str())));
                    }
                    Err(Error::Interrupted) => return Err(Error::Interrupted),
                    Err(error) => {
                        self.options.notify(Notice::PassedOver { reason: error.to_string() })
                    }
                }
            }
            Ok(None)
        })?;
        let Some(file) = file.map(PathBuf::from) else { return Ok(()) };
        let opened = smaller.map_or_else(|| Table::from_file(&file), Ok);
        let smaller = team.agree(opened.map_err(Error::from))?;
        self.grown_from = Some(file);
        grow::copy(&smaller, store, &self.workers)
    }
}
