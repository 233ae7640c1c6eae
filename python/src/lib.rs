//! `dyparse._native`: the library's types as Python objects. The package's own modules give them
//! their public form.

#![deny(unsafe_code)]

mod error;
mod model;
mod observer;
mod sentence;
mod table;
mod train;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        error::Error,
        model::{Annotator, Model},
        sentence::{Sentence, Word, evaluate, read_conllu, render},
        table::columns,
        train::{Config, train},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn prepare_for_fork() {
        dyparse::prepare_for_fork();
    }

    /// Writes a file that is no model. An earlier file is replaced only on success.
    #[pyfunction]
    fn write_file(py: Python<'_>, path: PathBuf, data: &[u8]) -> PyResult<()> {
        let write = || {
            let mut file = dyparse::io::OutputFile::create(&path, dyparse::io::Content::Text)?;
            let name = path.display().to_string();
            file.write_all(data).map_err(|cause| dyparse::Error::Io { file: name, cause })?;
            file.commit()
        };
        py.detach(write).map_err(crate::error::raise)
    }

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| dyparse::run_command(arguments))
    }
}
