//! The research commands.

mod census;
mod export;
mod family;
mod list;
mod openings;
mod periods;
mod plot;
mod query;

use std::io::IsTerminal;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

pub(super) use census::Census;
pub(super) use export::Export;
pub(super) use family::Family;
use indicatif::ProgressBar;
pub(super) use list::List;
pub(super) use openings::Openings;
pub(super) use periods::Periods;
pub(super) use plot::Plot;

use super::note;
use crate::Monitor;

/// Moves a bar as a job reports how much is done, and of how much. Where there is no terminal to
/// show the bar, it prints a line now and then.
pub(super) fn moving(bar: ProgressBar) -> impl Fn(u64, u64) + Sync {
    let start = Instant::now();
    let has_terminal = std::io::stderr().is_terminal();
    // The second of the next line. They come further apart as the job goes on.
    let due = AtomicU64::new(if has_terminal { u64::MAX } else { 5 });
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
        let seconds = start.elapsed().as_secs();
        let later = |due: u64| (seconds >= due).then_some(seconds + (seconds / 2).clamp(10, 300));
        if due.fetch_update(Relaxed, Relaxed, later).is_ok() {
            let what = Some(bar.message()).filter(|what| !what.is_empty());
            let percent = 100.0 * done as f64 / total.max(1) as f64;
            note(format_args!(
                "{}: {percent:.1}% after {seconds} s",
                what.as_deref().unwrap_or("working")
            ));
        }
    }
}

/// Does a job under a bar, which is gone when the job returns.
pub(super) fn with_bar<T>(bar: ProgressBar, job: impl FnOnce(&Monitor) -> T) -> T {
    job(&Monitor::new(None, &moving(bar)))
}
