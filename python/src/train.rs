//! Training.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dyparse::{Config, Trainer};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::raise;
use crate::model::Model;
use crate::sentence::{Sentence, copies};
use crate::watch;

/// A value of the config file.
#[derive(FromPyObject, serde::Serialize)]
#[serde(untagged)]
enum Setting {
    Flag(bool),
    Integer(i64),
    Real(f64),
    Text(PathBuf),
    Texts(Vec<PathBuf>),
    Integers(Vec<i64>),
    Table(BTreeMap<String, String>),
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    treebank: Vec<Bound<'_, Sentence>>,
    dev: Option<Vec<Bound<'_, Sentence>>>,
    config: Option<PathBuf>,
    settings: Vec<(String, Bound<'_, PyAny>)>,
    start_from: Option<Bound<'_, Model>>,
    threads: Option<usize>,
) -> PyResult<Model> {
    let mut config = config.map(Config::read).transpose().map_err(raise)?.unwrap_or_default();
    for (key, value) in settings {
        let refuse = |_| PyTypeError::new_err(format!("`{key}` cannot be {value:?}"));
        config.set(&key, value.extract::<Setting>().map_err(refuse)?).map_err(raise)?;
    }
    let mut trainer = Trainer::new(config, copies(&treebank));
    if let Some(dev) = dev {
        trainer = trainer.dev(copies(&dev));
    }
    if let Some(model) = start_from {
        trainer = trainer.start_from(model.get().0.clone());
    }
    if let Some(threads) = threads {
        trainer = trainer.threads(threads);
    }
    watch::long(py, |observer| trainer.train(observer))?.map(Model).map_err(raise)
}
