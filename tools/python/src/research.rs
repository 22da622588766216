//! The research commands. Records cross as JSON text, so that they are the command line's own.

use chomptb::Monitor;
use chomptb::reader::{self, Domain, Position};
use chomptb::research::census::{By, Census};
use chomptb::research::export::{Export, ExportOptions, Format};
use chomptb::research::list::List;
use chomptb::research::verify::Depth;
use chomptb::research::{self, Field, Query};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::tables::Tables;
use crate::{Failure, Result, json};

/// Runs a job without the GIL, on threads of its own. Rayon's global ones would be missing in a
/// process that `multiprocessing` forks later, and its jobs would hang.
fn on_all_threads<T: Send>(py: Python<'_>, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| pyo3::exceptions::PyOSError::new_err(error.to_string()))?;
    py.detach(|| pool.install(job))
}

/// Part of a [`Query`], as the dictionary that the wrapper passes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Shape {
    cells: Option<u64>,
    tail: Option<String>,
    self_conjugate: bool,
    equal: Vec<u32>,
}

impl Shape {
    fn query(self) -> reader::Result<Query> {
        let mut query = Query::default();
        query.tail = self.tail.map(|tail| tail.parse()).transpose()?;
        self.cells.iter().try_for_each(|cells| query.set("cells", &cells.to_string()))?;
        query.self_conjugate = self.self_conjugate;
        query.equal = self.equal;
        Ok(query)
    }
}

/// The padded rows of the listed positions, end to end, and how many each has.
#[pyfunction]
pub(crate) fn positions<'py>(
    py: Python<'py>,
    tables: &Tables,
    region: &str,
    grundy: Option<u32>,
    shape: Shape,
) -> Result<(Bound<'py, PyArray1<u32>>, u32)> {
    let (region, mut all) = (region.parse::<Domain>()?, Vec::new());
    let height = region.extent().0;
    let mut query = shape.query()?;
    grundy.iter().try_for_each(|grundy| query.set("grundy", &grundy.to_string()))?;
    on_all_threads(py, || {
        let monitor = Monitor::default();
        List::new(&tables.solver, region, &query, &monitor)?.for_each(&monitor, |rows, _| {
            all.extend_from_slice(rows);
            Ok(())
        })
    })
    .map_err(|failure| tables.advised(failure, true))?;
    Ok((all.into_pyarray(py), height))
}

/// `kept` names a kind or `winning_moves`, with the least and greatest values of it to keep.
#[pyfunction]
pub(crate) fn census(
    py: Python<'_>,
    tables: &Tables,
    region: &str,
    by: Vec<String>,
    shape: Shape,
    kept: Option<(String, i64, i64)>,
) -> Result<String> {
    let mut query = shape.query()?;
    if let Some((name, least, most)) = kept {
        query.ranges.insert(name.parse::<Field>()?, least..=most);
    }
    let by: Vec<By> = by.iter().map(|by| by.parse()).collect::<reader::Result<_>>()?;
    on_all_threads(py, || {
        let monitor = Monitor::default();
        Ok(json(
            Census::new(&tables.solver, region.parse()?, &by, &query, &monitor)?
                .records(&monitor)?,
        ))
    })
    .map_err(|failure| tables.advised(failure, true))
}

#[pyfunction]
pub(crate) fn periods(
    py: Python<'_>,
    tables: &Tables,
    size: &str,
    tail: Option<&str>,
) -> Result<String> {
    let (size, tail) = (size.parse()?, tail.map(str::parse::<Position>).transpose()?);
    tables.answer(py, false, |solver| {
        let monitor = Monitor::default();
        let mut tails = Vec::new();
        match tail {
            Some(tail) => tails.push(research::periods::of_tail(solver, size, &tail, &monitor)?),
            None => {
                research::periods::for_each::<chomptb::Error>(solver, size, &monitor, |tail| {
                    tails.push(tail);
                    Ok(())
                })?
            }
        }
        Ok(json(tails))
    })
}

#[pyfunction]
pub(crate) fn verify(
    py: Python<'_>,
    tables: &Tables,
    deep: bool,
    sample: Option<u64>,
    seed: u64,
) -> Result<String> {
    let mut files: Vec<_> = tables.stored().added_tables().collect();
    files.sort_by_key(|table| table.file());
    let (depth, mut records) = (Depth::new(deep, sample, seed), Vec::new());
    for table in files {
        records.push(on_all_threads(py, || {
            Ok(research::verify::check(table, depth, &Monitor::default())?)
        })?);
        py.check_signals()?;
    }
    Ok(json(records))
}

/// The bytes of a NumPy file. `sample` is a count, whether it is balanced, and a seed.
#[pyfunction]
pub(crate) fn export(
    py: Python<'_>,
    tables: &Tables,
    region: &str,
    sample: Option<(u64, bool, u64)>,
) -> Result<Vec<u8>> {
    let region = region.parse()?;
    on_all_threads(py, || {
        let mut options = ExportOptions::default();
        if let Some((count, balanced, seed)) = sample {
            (options.sample, options.balanced, options.seed) = (Some(count), balanced, seed);
        }
        let monitor = Monitor::default();
        let export = Export::new(&tables.solver, region, &Query::default(), &options, &monitor)?;
        let mut bytes = Vec::new();
        export.write(Format::Npy, &monitor, |piece| {
            bytes.extend(piece);
            Ok::<_, Failure>(())
        })?;
        Ok(bytes)
    })
    .map_err(|failure| tables.advised(failure, false))
}
