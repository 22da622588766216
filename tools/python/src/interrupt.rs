//! Long work, in a thread of its own, so that Python's main thread can see Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use pyo3::prelude::*;

use crate::error::Result;

/// Runs `work` with a flag that a signal sets. The signal's exception takes the result's place.
pub(crate) fn interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(Arc<AtomicBool>) -> Result<T> + Send,
) -> Result<T> {
    let stop = Arc::new(AtomicBool::new(false));
    let done = AtomicBool::new(false);
    let waiter = std::thread::current();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| {
            let result = work(stop.clone());
            done.store(true, Relaxed);
            waiter.unpark();
            result
        });
        let mut signalled = Ok(());
        while signalled.is_ok() && !done.load(Relaxed) && !run.is_finished() {
            py.detach(|| std::thread::park_timeout(Duration::from_millis(50)));
            signalled = py.check_signals();
        }
        stop.store(signalled.is_err(), Relaxed);
        let result =
            py.detach(|| run.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        signalled?;
        result
    })
}
