//! The research commands.

use chomptb::answer::Solver;
use chomptb::reader::{self, Domain, Outcome, Position};
use chomptb::research::census::Census;
use chomptb::research::export::{Export, ExportOptions, Format};
use chomptb::research::family::{Family, Question};
use chomptb::research::list::List;
use chomptb::research::verify::Depth;
use chomptb::research::{self, Query};
use chomptb::{Error, Monitor};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::error::exceptions::NoRoomError;
use crate::error::{Failure, Result};
use crate::tables::Tables;
use crate::{item, json};

/// [`Tables::run`] on a pool of its own. Rayon's global threads would be missing in a process that
/// `multiprocessing` forks later, and its jobs would hang.
pub(crate) fn run_in_pool<T: Send>(
    py: Python<'_>,
    tables: &Tables,
    work: impl FnOnce(&Solver, &Monitor) -> Result<T> + Send,
) -> Result<T> {
    let pool = chomptb::internal::thread_pool(tables.resources().thread_count()?)?;
    tables.run(py, |solver, monitor| pool.install(|| work(solver, monitor)))
}

/// The name and text of each filter, as [`Query::set`] takes them.
type Filters = Vec<(String, String)>;

fn query(filters: &Filters) -> reader::Result<Query> {
    let mut query = Query::default();
    filters.iter().try_for_each(|(name, text)| query.set(name, text))?;
    Ok(query)
}

fn no_room(what: String, memory: u64, remedy: &str) -> Failure {
    let message = format!("{what}, and {} MB is allowed; {remedy}", memory / 1_000_000);
    NoRoomError::new_err(message).into()
}

/// The names in a record; the rows, and how many each position has; and the other columns' values.
type Listed<'py> = (Vec<String>, Bound<'py, PyArray1<u32>>, u32, Bound<'py, PyArray1<i64>>);

#[pyfunction]
pub(crate) fn positions<'py>(
    py: Python<'py>,
    tables: &Tables,
    region: &str,
    filters: Filters,
) -> Result<Listed<'py>> {
    let region: Domain = region.parse()?;
    let query = query(&filters)?;
    let memory = tables.resources().memory;
    let mut all_rows = Vec::new();
    let mut all_values = Vec::new();
    let columns = run_in_pool(py, tables, |solver, monitor| {
        let list = List::new(solver, region.clone(), &query, monitor)?;
        list.for_each(monitor, |rows, values| {
            // The lists grow by doubling.
            if 2 * (size_of_val(&all_rows[..]) + size_of_val(&all_values[..])) as u64 > memory {
                let what = format!("the positions of {region} need more memory");
                return Err(no_room(what, memory, "add a filter, or count them with `census`"));
            }
            all_rows.extend_from_slice(rows);
            all_values.extend_from_slice(values);
            Ok(())
        })?;
        Ok(list.columns())
    })?;
    Ok((columns, all_rows.into_pyarray(py), region.extent().0, all_values.into_pyarray(py)))
}

#[pyfunction]
pub(crate) fn census(
    py: Python<'_>,
    tables: &Tables,
    region: &str,
    by: &str,
    filters: Filters,
) -> Result<String> {
    run_in_pool(py, tables, |solver, monitor| {
        Ok(json(Census::new(solver, region.parse()?, by, &query(&filters)?)?.records(monitor)?))
    })
}

#[pyfunction]
pub(crate) fn openings(
    py: Python<'_>,
    tables: &Tables,
    size: &str,
    multiple: bool,
) -> Result<String> {
    run_in_pool(py, tables, |solver, monitor| {
        let mut records = Vec::new();
        for board in research::openings(solver, size.parse()?, monitor)? {
            let board = board?;
            if board.moves.len() > usize::from(multiple) {
                records.extend(board.records());
            }
        }
        Ok(json(records))
    })
}

/// The family and the question in the dictionary that the wrapper passes.
pub(crate) fn family_request(request: &Bound<PyAny>) -> Result<(Family, Question)> {
    let variables: Vec<String> = item(request, "variables")?;
    let family = Family::new(&item::<String>(request, "pattern")?, &variables)?;
    let mut question = Question::default();
    question.value = item::<Option<String>>(request, "value")?.map(|it| it.parse()).transpose()?;
    question.repeats = item(request, "repeats")?;
    question.first = match item::<Option<String>>(request, "first")?.as_deref() {
        None => None,
        Some("P" | "p") => Some(Outcome::P),
        Some("N" | "n") => Some(Outcome::N),
        Some(_) => return Err(reader::Error::argument("first is \"P\" or \"N\"").into()),
    };
    Ok((family, question))
}

/// The records, and how many choices of the variables gave no position.
#[pyfunction]
pub(crate) fn family(tables: &Tables, request: &Bound<PyAny>) -> Result<(String, u64)> {
    let (family, question) = family_request(request)?;
    tables.run(request.py(), |solver, monitor| {
        let study = family.study(solver, question, monitor)?;
        let mut records = Vec::new();
        study.run(monitor, |finding| {
            records.extend(study.record(&finding));
            Ok::<_, Error>(())
        })?;
        Ok((json(records), study.passed_over()))
    })
}

#[pyfunction]
pub(crate) fn periods(
    py: Python<'_>,
    tables: &Tables,
    size: &str,
    tail: Option<&str>,
) -> Result<String> {
    let size = size.parse()?;
    let tail: Option<Position> = tail.map(str::parse).transpose()?;
    run_in_pool(py, tables, |solver, monitor| {
        if let Some(tail) = tail {
            return Ok(json([research::periods::of_tail(solver, size, &tail, monitor)?]));
        }
        let mut tails = Vec::new();
        research::periods::for_each(solver, size, monitor, |tail| {
            tails.push(tail);
            Ok::<_, Error>(())
        })?;
        Ok(json(tails))
    })
}

#[pyfunction]
pub(crate) fn third_rows(py: Python<'_>, tables: &Tables, last: u32) -> Result<String> {
    if *tables.stored().rules() != reader::Rules::Standard {
        return Err(reader::Error::argument("`tails` is for standard Chomp; give a box").into());
    }
    let options = tables.resources();
    tables.run(py, |_, monitor| {
        let rows = research::periods::third_rows(last, &options, monitor)?;
        Ok(json(rows.collect::<std::result::Result<Vec<_>, _>>()?))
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
    let depth = Depth::new(deep, sample, seed);
    run_in_pool(py, tables, |_, monitor| {
        let check = |table| Ok(research::verify::check(table, depth, monitor)?);
        Ok(json(files.into_iter().map(check).collect::<Result<Vec<_>>>()?))
    })
}

/// The bytes of a NumPy file.
#[pyfunction]
pub(crate) fn export<'py>(
    tables: &Tables,
    region: &str,
    request: &Bound<'py, PyAny>,
    filters: Filters,
) -> Result<Bound<'py, PyArray1<u8>>> {
    let mut options = ExportOptions::default();
    options.sample = item(request, "sample")?;
    options.balanced = item(request, "balanced")?;
    options.shuffle = item(request, "shuffle")?;
    options.split = item(request, "split")?;
    options.best = item(request, "best")?;
    options.seed = item(request, "seed")?;
    let memory = tables.resources().memory;
    let file = run_in_pool(request.py(), tables, |solver, monitor| {
        let export = Export::new(solver, region.parse()?, &query(&filters)?, &options, monitor)?;
        let bytes = export.least_bytes(Format::Npy);
        let mut file = Vec::new();
        // With room for the header too, the list never has to grow.
        if bytes > memory || file.try_reserve_exact(bytes as usize + (1 << 12)).is_err() {
            let what = format!("the export of {region} needs {} MB", bytes.div_ceil(1_000_000));
            return Err(no_room(what, memory, "add a filter, or take a smaller `sample`"));
        }
        export.write(Format::Npy, monitor, |piece| {
            file.extend_from_slice(piece);
            Ok::<_, Error>(())
        })?;
        Ok(file)
    })?;
    Ok(file.into_pyarray(request.py()))
}
