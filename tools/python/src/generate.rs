//! Generating, in a thread of its own, so that Python's main thread can see Ctrl-C.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use chomptb::Options;
use chomptb::reader::{Domain, Rules, Table};
use chomptb::research::info::Info;
use pyo3::prelude::*;

use crate::Result;

/// The options, as the dictionary that the wrapper passes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Request {
    dir: PathBuf,
    kinds: Vec<String>,
    rules: String,
    codec: String,
    threads: Option<usize>,
    memory: Option<u64>,
    force: bool,
    half: bool,
}

/// Gives a JSON list of what the tables hold.
#[pyfunction]
pub(crate) fn generate(py: Python<'_>, size: &str, request: Request) -> Result<String> {
    let (size, stop, mut options) =
        (size.parse()?, Arc::new(AtomicBool::new(false)), Options::default());
    let domain = if request.half { Domain::halved(size)? } else { size };
    options.dir = request.dir;
    options.kinds =
        request.kinds.iter().map(|kind| kind.parse()).collect::<std::result::Result<_, _>>()?;
    options.rules = Rules::load(&request.rules)?;
    options.codec = request.codec.parse()?;
    (options.threads, options.memory, options.force) =
        (request.threads, request.memory, request.force);
    options.stop = Some(stop.clone());

    let waiter = std::thread::current();
    let done = Arc::new(AtomicBool::new(false));
    let finished = done.clone();
    let run = std::thread::spawn(move || {
        let report = chomptb::generate_domain(&domain, &options);
        finished.store(true, Relaxed);
        waiter.unpark();
        report
    });
    let mut signalled = Ok(());
    while signalled.is_ok() && !done.load(Relaxed) && !run.is_finished() {
        py.detach(|| std::thread::park_timeout(Duration::from_millis(50)));
        signalled = py.check_signals();
    }
    stop.store(signalled.is_err(), Relaxed);
    let report = py.detach(|| run.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    signalled?;

    let mut tables = Vec::new();
    for made in report?.tables {
        // SAFETY: tables are replaced by renaming, and never changed in place.
        let mut info = serde_json::json!(Info::new(&unsafe { Table::open(made.file) }?));
        info["kept"] = made.kept.into();
        tables.push(info);
    }
    Ok(serde_json::Value::from(tables).to_string())
}
