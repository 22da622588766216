//! Making one table, from its lock through solving to its name; or checking one that is there.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use chomptb_engine::{Context, Monitor, Plan, Sink, Team};
use rayon::ThreadPool;

use super::half::HalfStore;
use super::request::Target;
use super::store::TableStore;
use super::{Notice, Progress, Stage, TableReport, check, grow, journal};
use crate::error::Result;

/// Makes a table with the rest of the team. Only the leader gets a report.
pub(super) fn make(
    mut target: Target,
    plan: &Plan,
    team: &dyn Team,
    pool: &ThreadPool,
) -> Result<Option<TableReport>> {
    let start = Instant::now();
    let options = target.options;
    let lock = team.agree(team.leads().then(|| target.journal.lock()).transpose())?;
    if lock.as_ref().is_some_and(|lock| !lock.is_held) {
        options.notify(Notice::NoLock { dir: options.dir.clone() });
    }
    // Another run may have worked here since the journal was first read.
    team.agree(target.adopt_journal())?;
    team.follow(|| target.journal.prepare(&target.header))?;

    let job = target.job();
    let total = job.ranker.count();
    // The diagrams that an earlier run solved.
    let resumed = AtomicU64::new(0);
    let report = |stage, done: u64| {
        if let Some(callback) = &options.progress {
            let resumed = resumed.load(Relaxed);
            callback(&Progress { kind: job.kind, stage, done: done.min(total), resumed, total });
        }
    };
    let solving = |done, _| report(Stage::Solving, done);
    let monitor = Monitor::new(options.stop.as_deref(), &solving);
    monitor.start(total);
    let cx = Context { team, pool, monitor: &monitor };

    let dir = &target.journal.dir;
    let plan_crc = journal::plan_crc(&target.header);
    let mut store = TableStore::open(dir, target.header.clone(), plan_crc, &cx)?;
    if store.found_damage {
        options.notify(Notice::DamagedJournal { journal: dir.clone() });
    }
    // A kill may have left pieces whose turn has come.
    store.write(&[], &cx)?;
    let held = store.held(total);
    let grown_from = if options.force { None } else { grow::grow(&target, plan, &mut store, &cx)? };
    if target.is_half() {
        let mut half = HalfStore::open(&mut store, dir, plan_crc, &cx)?;
        resumed.store(if grown_from.is_some() { 0 } else { half.held(total) }, Relaxed);
        chomptb_engine::solve(&job, plan, &mut half, &cx)?;
        half.mend(&cx)?;
    } else {
        resumed.store(held, Relaxed);
        chomptb_engine::solve(&job, plan, &mut store, &cx)?;
    }

    report(Stage::Writing, total);
    store.check_all(&cx)?;
    let info = team.agree(team.leads().then(|| store.finish(&target.file, options)).transpose())?;
    let Some((info, lock)) = info.zip(lock) else { return Ok(None) };
    target.journal.remove(lock);
    let resumed = resumed.load(Relaxed);
    let elapsed = start.elapsed();
    Ok(Some(TableReport { file: target.file, info, kept: false, resumed, grown_from, elapsed }))
}

/// Checks a table that is kept, on the current pool.
pub(super) fn check_kept(target: &Target) -> Result<TableReport> {
    let start = Instant::now();
    let table = target.open_kept()?;
    let monitor = Monitor::new(target.options.stop.as_deref(), &|_, _| ());
    check::checksums(&table, |_| monitor.check())?;
    target.journal.remove_if_spent();
    let file = target.file.clone();
    let info = table.info().clone();
    if let Some(asked) = target.asked_codec().filter(|&asked| asked != info.codec) {
        target.options.notify(Notice::OtherCodec { file: file.clone(), found: info.codec, asked });
    }
    let elapsed = start.elapsed();
    Ok(TableReport { file, info, kept: true, resumed: 0, grown_from: None, elapsed })
}
