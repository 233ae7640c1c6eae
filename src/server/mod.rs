//! An HTTP server with the REST routes of UDPipe, and a page that draws trees.
//!
//! `listen` accepts connections, and `routes` dispatches their requests. `service` admits a request
//! to `/process` within the limits, `form` decodes its parameters, and `process` carries them out.

mod catalogue;
mod form;
mod listen;
mod origin;
mod output;
mod process;
mod refusal;
mod routes;
mod service;
mod socket;

pub(crate) use catalogue::Catalogue;
pub(crate) use listen::serve;
pub(crate) use origin::Origin;
pub(crate) use service::{Limits, Service};
