//! An HTTP server with UDPipe's routes and a page that draws trees: a thin layer over the public
//! API.

mod catalogue;
mod form;
mod job;
mod listen;
mod origin;
mod output;
mod routes;
mod service;
mod socket;

use std::fmt::Display;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

pub(crate) use catalogue::Catalogue;
pub(crate) use listen::serve;
pub(crate) use origin::Origin;
pub(crate) use service::{Limits, Service};

/// Why a request gets no result.
struct Refusal(StatusCode, String);

impl Refusal {
    fn bad(reason: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, reason.to_string())
    }
}

impl From<crate::error::Error> for Refusal {
    fn from(error: crate::error::Error) -> Self {
        match error {
            crate::error::Error::Language(reason) => Self(StatusCode::UNPROCESSABLE_ENTITY, reason),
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
