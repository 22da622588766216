//! Why a request gets no answer, as a status and a message.

use std::fmt::Display;

use chomptb_reader::{Error, ErrorKind};
use serde_json::json;

use super::Response;

pub(in crate::serve) enum Problem {
    /// An error of the reader, which has its status by its kind.
    Table(Box<Error>),
    /// Solving this position would pass the budget. Others of its batch may still fit.
    Unsolvable(Box<crate::Error>),
    /// A failure of the whole request.
    Other { status: u16, message: String },
    /// This attempt may not do that much, or the server is full. If no lane takes it, it is a 503.
    PastAllowance,
}

impl Problem {
    pub fn new(status: u16, message: impl ToString) -> Self {
        Self::Other { status, message: message.to_string() }
    }

    pub fn too_large(what: &str, limit: impl Display) -> Self {
        Self::new(413, format!("{what} is past the limit of {limit}"))
    }

    pub fn wrong_method() -> Self {
        Self::new(405, "this route does not take that method")
    }

    pub fn is_pending(&self) -> bool {
        matches!(self, Self::Table(error) if error.is_pending())
    }

    pub fn status(&self) -> u16 {
        match self {
            Self::Table(error) => match error.kind() {
                ErrorKind::BadInput => 400,
                ErrorKind::NotCovered => 404,
                _ => 500,
            },
            Self::Unsolvable(_) => 413,
            Self::Other { status, .. } => *status,
            Self::PastAllowance => 503,
        }
    }

    pub fn message(&self) -> String {
        match self {
            Self::Table(error) => error.to_string(),
            Self::Unsolvable(error) => error.to_string(),
            Self::Other { message, .. } => message.clone(),
            Self::PastAllowance => "the server is busy; try again in a second".into(),
        }
    }
}

impl From<Error> for Problem {
    fn from(mut error: Error) -> Self {
        // Do not reveal the server's paths.
        if let Error::WrongRules { file, .. }
        | Error::Damaged { file, .. }
        | Error::NewerFormat { file, .. }
        | Error::MissingFeature { file, .. }
        | Error::Io { file, .. } = &mut error
        {
            *file = file.file_name().unwrap_or_default().into();
        }
        Self::Table(error.into())
    }
}

impl From<crate::Error> for Problem {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Table(error) => error.into(),
            crate::Error::Unsolvable { .. } => Self::Unsolvable(error.into()),
            crate::Error::Interrupted => Self::new(
                503,
                "it took too long, perhaps behind other requests; try again later, or ask for less",
            ),
            _ => Self::new(500, error),
        }
    }
}

impl From<Problem> for Response {
    fn from(problem: Problem) -> Self {
        let json = json!({ "error": problem.message() }).to_string().into();
        Self { status: problem.status(), json, is_pending: problem.is_pending() }
    }
}
