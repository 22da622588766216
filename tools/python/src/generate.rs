//! Generating.

use std::sync::{Arc, mpsc};

use chomptb::internal::fields;
use chomptb::reader::{Domain, Rules, Table};
use chomptb::research::info::Info;
use chomptb::{Notice, Options};
use pyo3::prelude::*;

use crate::error::Result;
use crate::interrupt::interruptible;
use crate::{item, json, parse_all};

/// Gives a JSON list of what the tables hold, and the notes that deserve a warning.
#[pyfunction]
pub(crate) fn generate(domain: &str, request: &Bound<PyAny>) -> Result<(String, Vec<String>)> {
    let domain: Domain = domain.parse()?;
    let domain = if item(request, "half")? { domain.halved()? } else { domain };
    let mut options = Options::default();
    options.dir = item(request, "dir")?;
    options.other_dirs = item(request, "other_dirs")?;
    options.kinds = parse_all(&item::<Vec<_>>(request, "kinds")?)?;
    options.rules = Rules::load(&item::<String>(request, "rules")?)?;
    options.codec = item::<Option<String>>(request, "codec")?.map(|it| it.parse()).transpose()?;
    options.threads = item(request, "threads")?;
    options.memory = item(request, "memory")?;
    options.force = item(request, "force")?;
    let (sender, notes) = mpsc::channel();
    options.notices = Some(Arc::new(move |notice| {
        if !matches!(notice, Notice::Growing { .. }) {
            sender.send(notice.to_string()).ok();
        }
    }));
    let report = interruptible(request.py(), |stop| {
        options.stop = Some(stop);
        Ok(chomptb::generate_domain(&domain, &options)?)
    })?;

    let mut tables = Vec::new();
    for made in report.tables {
        let mut record = fields(&Info::new(&Table::from_file(made.file)?));
        record.insert("kept".into(), made.kept.into());
        tables.push(record);
    }
    Ok((json(tables), notes.try_iter().collect()))
}
