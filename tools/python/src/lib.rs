//! The compiled half of the Python package. `python/chomptb` wraps it, and has the docstrings.

mod batch;
mod generate;
mod interrupt;
mod research;
mod solve;
mod tables;

use chomptb::answer::Excess;
use chomptb::reader::{self, Bite, BoxSize, ErrorKind, Position, Rank};
use pyo3::prelude::*;

mod errors {
    #![allow(missing_docs, reason = "they are Python classes")]
    pyo3::import_exception!(chomptb._errors, ChompError);
    pyo3::import_exception!(chomptb._errors, BadInputError);
    pyo3::import_exception!(chomptb._errors, NotCoveredError);
    pyo3::import_exception!(chomptb._errors, DamagedTableError);
    pyo3::import_exception!(chomptb._errors, NewerFormatError);
    pyo3::import_exception!(chomptb._errors, FileError);
    pyo3::import_exception!(chomptb._errors, LockedError);
    pyo3::import_exception!(chomptb._errors, NoRoomError);
}

/// An error on its way to becoming the exception for its cause.
struct Failure {
    error: PyErr,
    /// If a table is missing: the start of the message, and the cause. Advice is made from them.
    uncovered: Option<Box<(String, reader::Error)>>,
}

type Result<T> = std::result::Result<T, Failure>;

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self { error, uncovered: None }
    }
}

impl From<reader::Error> for Failure {
    fn from(error: reader::Error) -> Self {
        Self::new(String::new(), error.into())
    }
}

impl From<chomptb::Error> for Failure {
    fn from(error: chomptb::Error) -> Self {
        Self::new(String::new(), error)
    }
}

impl Failure {
    /// The failure of one position of a batch.
    fn at(index: usize, error: chomptb::Error) -> Self {
        Self::new(format!("at index {index}: "), error)
    }

    fn new(place: String, cause: chomptb::Error) -> Self {
        use chomptb::Error::{Io, Locked, NoRoom, Table, Unsolvable};
        let message = format!("{place}{cause}");
        let error = match &cause {
            Table(error) => match error.kind() {
                ErrorKind::BadInput => errors::BadInputError::new_err(message),
                ErrorKind::NotCovered => errors::NotCoveredError::new_err(message),
                ErrorKind::Damaged => errors::DamagedTableError::new_err(message),
                ErrorKind::NewerFormat => errors::NewerFormatError::new_err(message),
                _ => errors::FileError::new_err(message),
            },
            Io { .. } => errors::FileError::new_err(message),
            Locked { .. } => errors::LockedError::new_err(message),
            NoRoom { .. } | Unsolvable { excess: Excess::Memory { .. }, .. } => {
                errors::NoRoomError::new_err(message)
            }
            Unsolvable { .. } => errors::BadInputError::new_err(message),
            _ => errors::ChompError::new_err(message),
        };
        let uncovered = match cause {
            Table(cause) if cause.kind() == ErrorKind::NotCovered => Some((place, cause).into()),
            _ => None,
        };
        Self { error, uncovered }
    }
}

fn json(records: impl serde::Serialize) -> String {
    serde_json::to_string(&records).expect("records are plain values")
}

/// Runs the `chomptb` command, and gives its exit code.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| {
        let code = chomptb::cli::run(arguments);
        // Only a Rust program does this by itself as it ends.
        std::io::Write::flush(&mut std::io::stdout()).ok();
        code
    })
}

#[pyfunction]
fn bite(rows: Vec<u32>, row: u32, col: u32) -> Result<Vec<u32>> {
    Ok(Position::new(rows)?.bite(Bite::new(row, col))?.rows().to_vec())
}

#[pyfunction]
fn conjugate(rows: Vec<u32>) -> Result<Vec<u32>> {
    Ok(Position::new(rows)?.conjugate().rows().to_vec())
}

#[pyfunction]
fn parse(position: &str) -> Result<Vec<u32>> {
    Ok(position.parse::<Position>()?.rows().to_vec())
}

#[pyfunction]
fn sides(size: &str) -> Result<(u32, u32, u64)> {
    let size: BoxSize = size.parse()?;
    Ok((size.rows(), size.cols(), size.count()))
}

#[pyfunction]
fn rank(size: &str, position: &str) -> Result<u64> {
    Ok(size.parse::<BoxSize>()?.rank(&position.parse()?)?.0)
}

#[pyfunction]
fn unrank(size: &str, rank: u64) -> Result<Vec<u32>> {
    Ok(size.parse::<BoxSize>()?.unrank(Rank(rank))?.rows().to_vec())
}

#[pymodule]
mod _chomptb {
    #[pymodule_export]
    use super::batch::{fill_rows, ranks};
    #[pymodule_export]
    use super::research::{census, export, periods, positions, verify};
    #[pymodule_export]
    use super::solve::{family, openings};
    #[pymodule_export]
    use super::{bite, command, conjugate};
    #[pymodule_export]
    use super::{
        generate::generate, parse, rank, sides, tables::PPositions, tables::Tables, unrank,
    };
}
