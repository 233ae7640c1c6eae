//! The answer to a request that fails.

use std::fmt::Display;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::error::Error;

/// An HTTP status, and the reason that is sent with it as plain text.
pub(super) struct Refusal(pub(super) StatusCode, pub(super) String);

impl Refusal {
    pub(super) fn bad(reason: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, reason.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Language(reason) => Self(StatusCode::UNPROCESSABLE_ENTITY, reason),
            _ => Self::bad(error),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        // The rest of a refused request may be unread, so the connection cannot serve another.
        (self.0, [(header::CONNECTION, "close")], self.1 + "\n").into_response()
    }
}
