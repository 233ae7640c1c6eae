//! Models, and annotation with them.

use std::path::PathBuf;

use dyparse::{Observer, ParseOptions};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyDict, PyString};

use crate::error::{Error, raise};
use crate::observer::{run_long, run_short};
use crate::sentence::Sentence;

/// Less text than this is annotated on the calling thread alone.
const SHORT_TEXT_BYTES: usize = 2048;

#[pyclass(frozen, module = "dyparse._native")]
pub struct Model(pub dyparse::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(py: Python<'_>, data: &[u8], back_off: Option<&str>) -> PyResult<Self> {
        let model = py.detach(|| dyparse::Model::from_bytes(data)).map_err(raise)?;
        Ok(Self(model.with_back_off(back_off)))
    }

    #[staticmethod]
    fn open(py: Python<'_>, name: PathBuf) -> PyResult<Self> {
        py.detach(|| dyparse::Model::open(name)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn select(
        py: Python<'_>,
        folder: PathBuf,
        lang: &str,
        back_off: Vec<String>,
    ) -> PyResult<Self> {
        py.detach(|| dyparse::Model::select(folder, lang, &back_off)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn installed(py: Python<'_>, lang: &str, back_off: Vec<String>) -> PyResult<Self> {
        py.detach(|| dyparse::Model::installed(lang, &back_off)).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn english(py: Python<'_>) -> PyResult<Self> {
        py.detach(dyparse::Model::english).map(Self).map_err(raise)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.to_bytes()).map_err(raise)
    }

    fn steps(&self) -> Vec<String> {
        self.0.steps().iter().map(ToString::to_string).collect()
    }

    fn language(&self) -> Option<&str> {
        self.0.language()
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>, Option<&str>)> {
        Ok((self.to_bytes(py)?, self.0.back_off()))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

#[pyclass(frozen, module = "dyparse._native")]
pub struct Annotator(dyparse::Annotator);

#[pymethods]
impl Annotator {
    #[new]
    fn new(
        py: Python<'_>,
        models: Vec<Bound<'_, Model>>,
        options: &Bound<'_, PyDict>,
        check_language: bool,
        encoders: Vec<PathBuf>,
    ) -> PyResult<Self> {
        let models: Vec<_> = models.iter().map(|model| model.get().0.clone()).collect();
        if models.iter().any(|model| !model.encoders().is_empty()) {
            let load = |observer: &dyn Observer| {
                dyparse::Model::load_encoders(&models, &encoders, observer)
            };
            run_long(py, load)?.map_err(raise)?;
        }
        let mut options = parse_options(options)?;
        options.check_language = check_language;
        dyparse::Annotator::blend(&models, options).map(Self).map_err(raise)
    }

    /// Annotates texts, each in its format, until one fails. Returns the sentences of the texts
    /// before that one, and its exception.
    fn run(
        &self,
        py: Python<'_>,
        given: Vec<(Bound<'_, PyString>, PyBackedStr)>,
    ) -> PyResult<(Vec<Vec<Sentence>>, Option<PyErr>)> {
        let (mut texts, mut fault) = (Vec::with_capacity(given.len()), None);
        for (text, format) in &given {
            // A string with a lone surrogate has no UTF-8.
            match text.to_str() {
                Ok(text) => texts.push((text, format.parse().map_err(raise)?)),
                Err(error) => {
                    fault = Some(error);
                    break;
                }
            }
        }
        let work = |observer: &dyn Observer| self.0.parse_batch(&texts, observer);
        let is_short = texts.iter().map(|(text, _)| text.len()).sum::<usize>() < SHORT_TEXT_BYTES;
        let results = if is_short { run_short(py, work) } else { run_long(py, work) }?;
        let mut documents = Vec::with_capacity(results.len());
        for result in results {
            match result {
                Ok(sentences) => documents.push(sentences.into_iter().map(Sentence).collect()),
                Err(error) => return Ok((documents, Some(raise(error)))),
            }
        }
        Ok((documents, fault))
    }

    /// Fails if the first of `sentences` are not in the language of a model that was not named.
    fn check_opening(&self, sentences: Vec<Bound<'_, Sentence>>) -> PyResult<()> {
        self.0.check_opening(sentences.iter().map(|sentence| &sentence.get().0)).map_err(raise)
    }
}

fn parse_options(given: &Bound<'_, PyDict>) -> PyResult<ParseOptions> {
    let mut options = ParseOptions::default();
    for (name, value) in given {
        let name: String = name.extract()?;
        macro_rules! set {
            ($($field:ident)*) => {
                match name.as_str() {
                    "only" => options.only = steps(option(&name, &value)?)?,
                    "text_field" => options.fields.text = option(&name, &value)?,
                    "id_field" => options.fields.id = option(&name, &value)?,
                    "keep_fields" => options.fields.keep = option(&name, &value)?,
                    $(stringify!($field) => options.$field = option(&name, &value)?,)*
                    _ => {
                        let known = concat!("only, text_field, id_field, keep_fields" $(, ", ", stringify!($field))*);
                        let message = format!("unknown option `{name}`; choose from {known}");
                        return Err(PyTypeError::new_err(message));
                    }
                }
            };
        }
        set!(
            retag keep_arcs fill beam threshold no_merge no_joint no_constraints confidence k_best ranges
            normalized_spaces drop_enhanced keep_enhanced skip_errors threads
        );
    }
    Ok(options)
}

/// The value of an option, or an exception that names it.
fn option<'py, T: FromPyObjectOwned<'py>>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<T> {
    value.extract::<T>().map_err(|cause| {
        let (cause, message): (PyErr, _) = (cause.into(), format!("`{name}` cannot be {value:?}"));
        let out_of_range = cause.is_instance_of::<PyOverflowError>(value.py());
        let error =
            if out_of_range { Error::new_err(message) } else { PyTypeError::new_err(message) };
        error.set_cause(value.py(), Some(cause));
        error
    })
}

fn steps(names: Option<Vec<String>>) -> PyResult<Option<Vec<dyparse::Step>>> {
    names.map(|names| names.iter().map(|name| name.parse().map_err(raise)).collect()).transpose()
}
