//! The compiled half of the Python package. `python/chomptb` wraps it, and has the docstrings.

mod generate;
mod tables;

use chomptb::reader::{self, BoxSize, ErrorKind, Position, Rank};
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
struct Failure(PyErr);

type Result<T> = std::result::Result<T, Failure>;

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<reader::Error> for Failure {
    fn from(error: reader::Error) -> Self {
        let message = error.to_string();
        Self(match error.kind() {
            ErrorKind::BadInput => errors::BadInputError::new_err(message),
            ErrorKind::NotCovered => errors::NotCoveredError::new_err(message),
            ErrorKind::Damaged => errors::DamagedTableError::new_err(message),
            ErrorKind::NewerFormat => errors::NewerFormatError::new_err(message),
            _ => errors::FileError::new_err(message),
        })
    }
}

impl From<chomptb::Error> for Failure {
    fn from(error: chomptb::Error) -> Self {
        let message = error.to_string();
        Self(match error {
            chomptb::Error::Table(error) => return error.into(),
            chomptb::Error::Io { .. } => errors::FileError::new_err(message),
            chomptb::Error::Locked { .. } => errors::LockedError::new_err(message),
            chomptb::Error::NoRoom { .. } => errors::NoRoomError::new_err(message),
            _ => errors::ChompError::new_err(message),
        })
    }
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
    use super::{
        generate::generate, parse, rank, sides, tables::PPositions, tables::Tables, unrank,
    };
}
