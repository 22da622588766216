//! Errors as JSON responses.

use axum::Json;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use chomptb_reader::{Error, ErrorKind};
use serde_json::json;

pub(super) struct Problem {
    pub status: StatusCode,
    pub message: String,
    /// The cause, if it is the lack of a table, so that advice can be added.
    pub uncovered: Option<Box<Error>>,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), uncovered: None }
    }

    pub fn too_large(what: &str, limit: impl std::fmt::Display) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, format!("{what} is past the limit of {limit}"))
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::BadInput => StatusCode::BAD_REQUEST,
            ErrorKind::NotCovered => StatusCode::NOT_FOUND,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let problem = Self::new(status, &error);
        Self { uncovered: (status == StatusCode::NOT_FOUND).then(|| error.into()), ..problem }
    }
}

impl From<crate::Error> for Problem {
    fn from(error: crate::Error) -> Self {
        match error {
            crate::Error::Table(error) => error.into(),
            crate::Error::Unsolvable { .. } => Self::new(StatusCode::PAYLOAD_TOO_LARGE, error),
            crate::Error::Interrupted => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "solving took too long, perhaps behind other requests; try again later",
            ),
            _ => Self::new(StatusCode::INTERNAL_SERVER_ERROR, error),
        }
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl From<BytesRejection> for Problem {
    fn from(rejection: BytesRejection) -> Self {
        match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => Self::too_large("the body", "1 MiB"),
            status => Self::new(status, rejection.body_text()),
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message }))).into_response()
    }
}
