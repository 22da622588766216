//! Watching a long run: its progress on stderr, and the signals that end it.

use std::io::IsTerminal;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::{note, output};
use crate::{Monitor, Progress, Stage};

/// Whether a signal ends the program at once, which it must not while there is work to tidy.
static EXITS_AT_ONCE: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A flag that Ctrl-C and SIGTERM set. A second signal ends the program at once.
///
/// A hang-up is left as the program found it, so that `nohup` works.
pub(super) fn stop_on_signals() -> std::io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, 130, stop.clone())?;
        signal_hook::flag::register(signal, stop.clone())?;
    }
    EXITS_AT_ONCE.store(false, Relaxed);
    Ok(stop)
}

/// Has a hang-up set the flag too, unless it is being ignored, as it is under `nohup`.
#[cfg(unix)]
pub(super) fn stop_on_hang_up(stop: &Arc<AtomicBool>) -> std::io::Result<()> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    let current = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current);
        current
    };
    if current.sa_sigaction != libc::SIG_IGN {
        signal_hook::flag::register(libc::SIGHUP, stop.clone())?;
    }
    Ok(())
}

/// Has Ctrl-C and SIGTERM end the program at once, with the code for an interruption. It is for
/// work that has nothing to save.
pub(super) fn exit_on_signals() -> std::io::Result<()> {
    EXITS_AT_ONCE.store(true, Relaxed);
    [SIGINT, SIGTERM].into_iter().try_for_each(|signal| {
        signal_hook::flag::register_conditional_shutdown(signal, 130, EXITS_AT_ONCE.clone())
            .map(drop)
    })
}

/// Shows the progress of solving each kind in turn.
pub(super) fn progress() -> Arc<dyn Fn(&Progress) + Send + Sync> {
    let shown = Mutex::new(None);
    Arc::new(move |&Progress { kind, stage, done, resumed, total, .. }| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        shown.take_if(|(shown_kind, _)| *shown_kind != kind || stage != Stage::Solving);
        if stage != Stage::Solving {
            return;
        }
        let (_, show) = shown.get_or_insert_with(|| {
            if resumed > 0 {
                note(format_args!("resuming {kind} at {:.1}%", percent(resumed, total)));
            }
            (kind, moving(output::bar(format!("solving {kind}"), total).with_position(done)))
        });
        show(done, total);
    })
}

/// Does a job under a bar, which is gone when the job returns.
pub(super) fn with_bar<T>(bar: ProgressBar, job: impl FnOnce(&Monitor) -> T) -> T {
    job(&Monitor::new(None, &moving(bar)))
}

/// Moves a bar as a job reports how much is done, and of how much. Where there is no terminal to
/// show the bar, it prints a line now and then.
pub(super) fn moving(bar: ProgressBar) -> impl Fn(u64, u64) + Send + Sync {
    bar.reset_eta();
    let start = Instant::now();
    let done_before = bar.position();
    // The second of the next line. They come further apart as the job goes on.
    let due = AtomicU64::new(if std::io::stderr().is_terminal() { u64::MAX } else { 5 });
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
        let elapsed = start.elapsed();
        let seconds = elapsed.as_secs();
        let later = |due: u64| (seconds >= due).then_some(seconds + (seconds / 2).clamp(10, 300));
        if due.fetch_update(Relaxed, Relaxed, later).is_err() {
            return;
        }
        let what = Some(bar.message()).filter(|what| !what.is_empty()).unwrap_or("working".into());
        let share_left =
            total.saturating_sub(done) as f64 / done.saturating_sub(done_before) as f64;
        // With nothing done yet, this is no finite time.
        let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * share_left).ok();
        let left = left.map(|left| format!(", about {} left", HumanDuration(left)));
        let percent = percent(done, total);
        let elapsed = HumanDuration(elapsed);
        note(format_args!("{what}: {percent:.1}% after {elapsed}{}", left.unwrap_or_default()));
    }
}

fn percent(done: u64, total: u64) -> f64 {
    100.0 * done as f64 / total.max(1) as f64
}
