//! Generating.

use std::path::PathBuf;

use chomptb::Options;
use chomptb::reader::{Domain, Rules, Table};
use chomptb::research::info::Info;
use pyo3::prelude::*;

use crate::Result;
use crate::interrupt::interruptible;

/// The options, as the dictionary that the wrapper passes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Request {
    dir: PathBuf,
    kinds: Vec<String>,
    rules: String,
    codec: Option<String>,
    threads: Option<usize>,
    memory: Option<u64>,
    force: bool,
    half: bool,
}

/// Gives a JSON list of what the tables hold.
#[pyfunction]
pub(crate) fn generate(py: Python<'_>, size: &str, request: Request) -> Result<String> {
    let (size, mut options) = (size.parse()?, Options::default());
    let domain = if request.half { Domain::halved(size)? } else { size };
    options.dir = request.dir;
    options.kinds =
        request.kinds.iter().map(|kind| kind.parse()).collect::<std::result::Result<_, _>>()?;
    options.rules = Rules::load(&request.rules)?;
    options.codec = request.codec.map(|codec| codec.parse()).transpose()?;
    (options.threads, options.memory, options.force) =
        (request.threads, request.memory, request.force);
    let report = interruptible(py, |stop| {
        options.stop = Some(stop);
        Ok(chomptb::generate_domain(&domain, &options)?)
    })?;

    let mut tables = Vec::new();
    for made in report.tables {
        // SAFETY: tables are replaced by renaming, and never changed in place.
        let mut info = serde_json::json!(Info::new(&unsafe { Table::open(made.file) }?));
        info["kept"] = made.kept.into();
        tables.push(info);
    }
    Ok(serde_json::Value::from(tables).to_string())
}
