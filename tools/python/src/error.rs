//! The library's errors, as the exceptions of `chomptb._errors`.

use chomptb::Error;
use chomptb::answer::Excess;
use chomptb::reader::{self, ErrorKind};
use pyo3::prelude::*;

pub(crate) mod exceptions {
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
use exceptions::*;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// An error on its way to becoming an exception.
pub(crate) enum Failure {
    /// The library's error, and the index in a batch that caused it.
    Library(Box<Error>, Option<usize>),
    Python(PyErr),
}

impl Failure {
    /// The failure of one position of a batch.
    pub fn at(index: usize, error: impl Into<Error>) -> Self {
        Self::Library(Box::new(error.into()), Some(index))
    }

    /// If it is for lack of a table, has `explain` write its message.
    pub fn with_advice(self, explain: impl FnOnce(&reader::Error) -> String) -> Self {
        if let Self::Library(error, index) = &self
            && let Error::Table(error) = &**error
            && error.kind() == ErrorKind::NotCovered
        {
            return NotCoveredError::new_err(placed(explain(error), *index)).into();
        }
        self
    }
}

fn placed(message: String, index: Option<usize>) -> String {
    match index {
        Some(index) => format!("at index {index}: {message}"),
        None => message,
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<reader::Error> for Failure {
    fn from(error: reader::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(Box::new(error), None)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let (error, index) = match failure {
            Failure::Library(error, index) => (*error, index),
            Failure::Python(error) => return error,
        };
        let message = placed(error.to_string(), index);
        match error {
            Error::Table(error) => table_exception(&error, message),
            Error::Io { error, .. } => file_exception(&error, message),
            Error::Locked { .. } => LockedError::new_err(message),
            Error::OtherJournal { codec, .. } => {
                let resume = match codec {
                    Some(_) => "leave out `codec`",
                    None => "use the chomptb that began it",
                };
                BadInputError::new_err(format!(
                    "{message}; {resume} to resume it, or pass `force=True` to start over"
                ))
            }
            Error::NoRoom { .. } | Error::Unsolvable { excess: Excess::Memory { .. }, .. } => {
                NoRoomError::new_err(message)
            }
            Error::Unsolvable { .. } => BadInputError::new_err(message),
            _ => ChompError::new_err(message),
        }
    }
}

pub(crate) fn table_exception(error: &reader::Error, message: String) -> PyErr {
    match (error, error.kind()) {
        (reader::Error::Io { error, .. }, _) => file_exception(error, message),
        (_, ErrorKind::BadInput) => BadInputError::new_err(message),
        (_, ErrorKind::NotCovered) => NotCoveredError::new_err(message),
        (_, ErrorKind::Damaged) => DamagedTableError::new_err(message),
        (_, ErrorKind::NewerFormat) => NewerFormatError::new_err(message),
        _ => ChompError::new_err(message),
    }
}

fn file_exception(error: &std::io::Error, message: String) -> PyErr {
    match error.raw_os_error() {
        // Python works out `errno` from a code of Windows, which it takes as a fourth argument.
        Some(code) if cfg!(windows) => FileError::new_err((0, message, None::<u8>, code)),
        Some(errno) => FileError::new_err((errno, message)),
        None => FileError::new_err(message),
    }
}
