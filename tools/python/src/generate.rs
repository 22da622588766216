//! Generating.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use chomptb::reader::{Domain, Rules, Table};
use chomptb::research::info::Info;
use chomptb::{Notice, Options};
use pyo3::prelude::*;
use serde::Serialize;

use crate::error::Result;
use crate::interrupt::interruptible;
use crate::{json, parse_all};

/// The options, as the dictionary that the wrapper passes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Request {
    dir: PathBuf,
    other_dirs: Vec<PathBuf>,
    kinds: Vec<String>,
    rules: String,
    codec: Option<String>,
    threads: Option<usize>,
    memory: Option<u64>,
    force: bool,
    half: bool,
}

#[derive(Serialize)]
struct Made {
    #[serde(flatten)]
    info: Info,
    kept: bool,
}

/// Gives a JSON list of what the tables hold, and the notes that deserve a warning.
#[pyfunction]
pub(crate) fn generate(
    py: Python<'_>,
    domain: &str,
    request: Request,
) -> Result<(String, Vec<String>)> {
    let domain: Domain = domain.parse()?;
    let domain = if request.half { domain.halved()? } else { domain };
    let mut options = Options::default();
    options.dir = request.dir;
    options.other_dirs = request.other_dirs;
    options.kinds = parse_all(&request.kinds)?;
    options.rules = Rules::load(&request.rules)?;
    options.codec = request.codec.map(|codec| codec.parse()).transpose()?;
    options.threads = request.threads;
    options.memory = request.memory;
    options.force = request.force;
    let (sender, notes) = mpsc::channel();
    options.notices = Some(Arc::new(move |notice| {
        if !matches!(notice, Notice::Growing { .. }) {
            sender.send(notice.to_string()).ok();
        }
    }));
    let report = interruptible(py, |stop| {
        options.stop = Some(stop);
        Ok(chomptb::generate_domain(&domain, &options)?)
    })?;

    let mut tables = Vec::new();
    for made in report.tables {
        tables.push(Made { info: Info::new(&Table::from_file(made.file)?), kept: made.kept });
    }
    Ok((json(tables), notes.try_iter().collect()))
}
