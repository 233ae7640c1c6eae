//! The settings of a training, and the training itself.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dyparse::Trainer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::raise;
use crate::model::Model;
use crate::observer::run_long;
use crate::sentence::{Sentence, copies};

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

/// The settings of a training.
#[pyclass(frozen, module = "dyparse._native")]
pub struct Config(dyparse::Config);

#[pymethods]
impl Config {
    /// Without a file, the defaults are those that suit the model to start from.
    #[new]
    fn new(
        file: Option<PathBuf>,
        settings: Vec<(String, Bound<'_, PyAny>)>,
        start_from: Option<Bound<'_, Model>>,
    ) -> PyResult<Self> {
        let continuing = || start_from.map(|model| dyparse::Config::continuing(&model.get().0));
        let start = file.map(dyparse::Config::read).or_else(continuing);
        let mut config = start.transpose().map_err(raise)?.unwrap_or_default();
        for (key, value) in settings {
            let refuse = |_| PyTypeError::new_err(format!("`{key}` cannot be {value:?}"));
            config.set(&key, value.extract::<Setting>().map_err(refuse)?).map_err(raise)?;
        }
        Ok(Self(config))
    }

    /// The setting `encoder`.
    fn encoder(&self) -> Option<String> {
        Some(serde_json::to_value(&self.0).ok()?["encoder"].as_str()?.to_owned())
    }

    /// The setting `skip_invalid`, which also decides how the treebank's files are read.
    fn skips_invalid(&self) -> bool {
        serde_json::to_value(&self.0).is_ok_and(|settings| settings["skip_invalid"] == true)
    }
}

#[pyfunction]
pub fn train(
    py: Python<'_>,
    treebank: Vec<Bound<'_, Sentence>>,
    dev: Option<Vec<Bound<'_, Sentence>>>,
    config: &Config,
    start_from: Option<Bound<'_, Model>>,
    threads: Option<usize>,
) -> PyResult<Model> {
    let mut trainer = Trainer::new(config.0.clone(), copies(&treebank));
    if let Some(dev) = dev {
        trainer = trainer.dev(copies(&dev));
    }
    if let Some(model) = start_from {
        trainer = trainer.start_from(model.get().0.clone());
    }
    if let Some(threads) = threads {
        trainer = trainer.threads(threads);
    }
    run_long(py, |observer| trainer.train(observer))?.map(Model).map_err(raise)
}
