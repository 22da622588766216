//! Watching a long run: its progress on stderr, and the signals that end it.

use std::io::IsTerminal;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use chomptb_reader::Kind;
use indicatif::{HumanDuration, ProgressBar};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::{note, output};
use crate::{Progress, Stage};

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

/// Shows progress as a bar on a terminal, and elsewhere as a plain line now and then.
pub(super) fn progress() -> Arc<dyn Fn(&Progress) + Send + Sync> {
    let shown: Mutex<Option<Shown>> = Mutex::default();
    Arc::new(move |progress| {
        let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
        shown.take_if(|shown| shown.kind != progress.kind || progress.stage != Stage::Solving);
        if progress.stage == Stage::Solving {
            shown.get_or_insert_with(|| Shown::new(progress)).update(progress);
        }
    })
}

/// The progress of one table.
struct Shown {
    kind: Kind,
    bar: ProgressBar,
    start: Instant,
    /// The diagrams that were done at the start.
    first: u64,
    /// The time from the start at which the next plain line is due, if there is no terminal.
    next_line: Option<Duration>,
}

impl Shown {
    fn new(&Progress { kind, done, resumed, total, .. }: &Progress) -> Self {
        if resumed > 0 {
            note(format_args!("resuming {kind} at {:.1}%", 100.0 * resumed as f64 / total as f64));
        }
        let bar = output::bar(format!("solving {kind}"), total).with_position(done);
        bar.reset_eta();
        let next_line = (!std::io::stderr().is_terminal()).then_some(Duration::from_secs(5));
        Self { kind, bar, start: Instant::now(), first: done, next_line }
    }

    fn update(&mut self, &Progress { kind, done, total, .. }: &Progress) {
        self.bar.set_position(done);
        let elapsed = self.start.elapsed();
        if self.next_line.is_some_and(|due| elapsed >= due) && done > self.first {
            // Lines come further apart as a run goes on, up to five minutes.
            let gap = (elapsed / 2).clamp(Duration::from_secs(10), Duration::from_secs(300));
            self.next_line = Some(elapsed + gap);
            let left = elapsed.as_secs_f64() * (total - done) as f64 / (done - self.first) as f64;
            note(format_args!(
                "solving {kind}: {:.1}% after {}, about {} left",
                100.0 * done as f64 / total as f64,
                HumanDuration(elapsed),
                HumanDuration(Duration::from_secs_f64(left.min(1e15)))
            ));
        }
    }
}
