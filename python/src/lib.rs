//! `dyparse._native`: the library's types as Python objects. The package's own modules give them
//! their public form.

#![deny(unsafe_code)]

mod error;
mod model;
mod sentence;
mod train;
mod watch;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        error::Error,
        model::{Annotator, Model},
        sentence::{Sentence, Word, evaluate, read_conllu, render},
        train::train,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| dyparse::run_command(arguments))
    }
}
