//! Sentences and their words, which become Python objects only when they are asked for.

use std::path::PathBuf;

use dyparse::OutputFormat;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyIterator, PyList, PySlice};

use crate::error::{Error, raise};
use crate::observer::run_long;

type Spans = Vec<Option<(usize, usize)>>;

/// A sequence of words. It cannot be changed.
#[pyclass(frozen, sequence, eq, module = "dyparse")]
pub struct Sentence(pub dyparse::Sentence);

impl PartialEq for Sentence {
    fn eq(&self, other: &Self) -> bool {
        self.__getnewargs__() == other.__getnewargs__()
    }
}

#[pymethods]
impl Sentence {
    #[new]
    #[pyo3(signature = (conllu, spans = None))]
    fn new(conllu: &str, spans: Option<Spans>) -> PyResult<Self> {
        let sentences = dyparse::parse_conllu(conllu).map_err(raise)?;
        let Ok([mut sentence]) = <[_; 1]>::try_from(sentences) else {
            return Err(Error::new_err("expected the CoNLL-U of exactly one sentence"));
        };
        if spans.as_ref().is_some_and(|spans| spans.len() != sentence.words().len()) {
            return Err(Error::new_err("expected one span for each word"));
        }
        for (word, span) in sentence.words_mut().iter_mut().zip(spans.unwrap_or_default()) {
            word.set_span(span.map(|(start, end)| start..end));
        }
        Ok(Self(sentence))
    }

    fn __getnewargs__(&self) -> (String, Spans) {
        let span = |word: &dyparse::Word| word.span().map(|span| (span.start, span.end));
        (self.to_conllu(), self.0.words().iter().map(span).collect())
    }

    /// The syntactic words.
    #[getter]
    fn words(slf: &Bound<'_, Self>) -> Vec<Word> {
        (0..slf.get().__len__()).map(|index| Word::new(slf, index)).collect()
    }

    /// The ID of the first and last word, and the form, of each multiword token.
    #[getter]
    fn multiwords(&self) -> Vec<(usize, usize, &str)> {
        let tokens = self.0.multiwords().iter();
        tokens.map(|token| (token.words().start + 1, token.words().end, token.form())).collect()
    }

    /// The tokens, with one space wherever the text had any.
    #[getter]
    fn text(&self) -> String {
        self.0.text()
    }

    /// The comment lines, each with its `#`.
    #[getter]
    fn comments(&self) -> &[String] {
        self.0.comments()
    }

    /// The sentence in CoNLL-U, with the blank line that ends it.
    fn to_conllu(&self) -> String {
        self.0.to_string()
    }

    /// An arc diagram.
    fn to_svg(&self) -> String {
        self.0.to_svg()
    }

    fn _repr_svg_(&self) -> String {
        self.to_svg()
    }

    fn __len__(&self) -> usize {
        self.0.words().len()
    }

    fn __getitem__<'py>(
        slf: &Bound<'py, Self>,
        index: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if index.is_instance_of::<PySlice>() {
            return PyList::new(slf.py(), Self::words(slf))?.as_any().get_item(index);
        }
        let (index, len): (isize, _) = (index.extract()?, slf.get().__len__());
        match (if index < 0 { len } else { 0 }).checked_add_signed(index) {
            Some(index) if index < len => {
                Ok(Bound::new(slf.py(), Word::new(slf, index))?.into_any())
            }
            _ => Err(PyIndexError::new_err("word index out of range")),
        }
    }

    fn __iter__<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(slf.py(), Self::words(slf))?.try_iter()
    }

    fn __repr__(&self) -> String {
        format!("<Sentence {}>", self.text())
    }
}

/// A syntactic word. A column that is `_` in CoNLL-U is `None`.
#[pyclass(frozen, eq, hash, module = "dyparse")]
pub struct Word {
    /// The sentence that the word belongs to.
    #[pyo3(get)]
    sentence: Py<Sentence>,
    index: usize,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.sentence.is(&other.sentence) && self.index == other.index
    }
}

impl std::hash::Hash for Word {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.sentence.as_ptr(), self.index).hash(state);
    }
}

impl Word {
    fn new(sentence: &Bound<'_, Sentence>, index: usize) -> Self {
        Self { sentence: sentence.clone().unbind(), index }
    }

    fn get(&self) -> &dyparse::Word {
        &self.sentence.get().0.words()[self.index]
    }
}

/// The value of a column, unless it is `_`.
fn given(column: &str) -> Option<&str> {
    (column != "_").then_some(column)
}

/// The pairs in `A=1|B=2`. A field without `=` has an empty value.
fn fields<'py>(py: Python<'py>, column: &str) -> PyResult<Bound<'py, PyDict>> {
    let fields = given(column).into_iter().flat_map(|column| column.split('|'));
    fields.map(|field| field.split_once('=').unwrap_or((field, ""))).into_py_dict(py)
}

#[pymethods]
impl Word {
    /// Its position in the sentence, counted from 1.
    #[getter]
    fn id(&self) -> usize {
        self.index + 1
    }

    #[getter]
    fn form(&self) -> &str {
        self.get().form()
    }

    #[getter]
    fn lemma(&self) -> Option<&str> {
        let word = self.get();
        if word.form() == "_" { Some(word.lemma()) } else { given(word.lemma()) }
    }

    #[getter]
    fn upos(&self) -> Option<&str> {
        given(self.get().upos())
    }

    #[getter]
    fn xpos(&self) -> Option<&str> {
        given(self.get().xpos())
    }

    #[getter]
    fn feats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        fields(py, self.get().feats())
    }

    /// The ID of its head, or 0 for the root.
    #[getter]
    fn head(&self) -> Option<usize> {
        self.get().head()
    }

    #[getter]
    fn deprel(&self) -> Option<&str> {
        given(self.get().deprel())
    }

    #[getter]
    fn deps(&self) -> Option<&str> {
        given(self.get().deps())
    }

    /// The head and the label of each of its arcs in DEPS. The head is an ID, which is a string for an empty node.
    #[getter]
    fn enhanced(&self, py: Python<'_>) -> PyResult<Vec<(Py<PyAny>, &str)>> {
        let head = |id: &str| {
            id.parse::<usize>().map_or_else(|_| id.into_py_any(py), |id| id.into_py_any(py))
        };
        self.get().enhanced_arcs().map(|(id, label)| Ok((head(id)?, label))).collect()
    }

    #[getter]
    fn misc<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        fields(py, self.get().misc())
    }

    /// Where its token starts in the raw text.
    #[getter]
    fn start(&self) -> Option<usize> {
        self.get().span().map(|span| span.start)
    }

    /// Where its token ends in the raw text.
    #[getter]
    fn end(&self) -> Option<usize> {
        self.get().span().map(|span| span.end)
    }

    /// The confidence in its arc, from 0 to 1, with the option `confidence`.
    #[getter]
    fn confidence(&self) -> Option<f64> {
        // The f32 is converted through its decimal digits, so that 0.93 does not become 0.9300000071525574.
        self.get().confidence()?.to_string().parse().ok()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<impl IntoPyObject<'py> + use<'py>> {
        Ok((py.import("operator")?.getattr("getitem")?, (self.sentence.clone_ref(py), self.index)))
    }

    fn __repr__(&self) -> String {
        let word = self.get();
        let head = word.head().map_or("_".to_owned(), |head| head.to_string());
        format!("<Word {} {} {} {head} {}>", self.id(), word.form(), word.upos(), word.deprel())
    }
}

pub fn copies(sentences: &[Bound<'_, Sentence>]) -> Vec<dyparse::Sentence> {
    sentences.iter().map(|sentence| sentence.get().0.clone()).collect()
}

#[pyfunction]
pub fn render(py: Python<'_>, sentences: Vec<Py<Sentence>>, format: &str) -> PyResult<String> {
    let format: OutputFormat = format.parse().map_err(raise)?;
    py.detach(|| format.document(sentences.iter().map(|it| &it.get().0))).map_err(raise)
}

#[pyfunction]
pub fn read_conllu(
    py: Python<'_>,
    path: PathBuf,
    encoding: Option<&str>,
    skip_errors: bool,
    multiple_roots_okay: bool,
) -> PyResult<Vec<Sentence>> {
    let mut options = dyparse::io::ReadOptions::default();
    options.encoding = encoding.map(str::parse).transpose().map_err(raise)?;
    options.skip_errors = skip_errors;
    options.multiple_roots_okay = multiple_roots_okay;
    let sentences = run_long(py, |observer| options.read(path, observer))?.map_err(raise)?;
    Ok(sentences.into_iter().map(Sentence).collect())
}

/// The scores, as JSON.
#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    gold: Vec<Bound<'_, Sentence>>,
    system: Vec<Bound<'_, Sentence>>,
) -> PyResult<String> {
    let (gold, system) = (copies(&gold), copies(&system));
    let scores = py.detach(|| dyparse::evaluate(&gold, &system)).map_err(raise)?;
    serde_json::to_string(&scores).map_err(|fault| Error::new_err(fault.to_string()))
}
