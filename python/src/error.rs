//! The library's errors as exceptions.

use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

pyo3::create_exception!(
    dyparse,
    Error,
    PyValueError,
    "The input, a model, a grammar, a template or a setting is at fault."
);

pub fn raise(error: dyparse::Error) -> PyErr {
    let message = error.to_string();
    match error {
        // The kind chooses the subclass of `OSError`.
        dyparse::Error::Io { cause, .. } => std::io::Error::new(cause.kind(), message).into(),
        _ => Error::new_err(message),
    }
}
