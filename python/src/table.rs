//! The table of words, for pandas.

use dyparse::io::{Cell, WordTable};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::error::raise;
use crate::sentence::Sentence;

/// The name of a column, whether it holds numbers, and its values.
type Column = (String, bool, Vec<Py<PyAny>>);

#[pyfunction]
pub fn columns(py: Python<'_>, sentences: Vec<Py<Sentence>>) -> PyResult<Vec<Column>> {
    let (mut table, mut cells) = (WordTable::default(), Vec::new());
    for sentence in &sentences {
        let convert = |cell: &Cell| match *cell {
            Cell::Empty => Ok(py.None()),
            Cell::Number(number) => number.into_py_any(py),
            Cell::Text(text) => text.into_py_any(py),
        };
        table.add(&sentence.get().0, |row| cells.extend(row.iter().map(convert))).map_err(raise)?;
    }
    let column = |(name, is_number)| (name, is_number, Vec::new());
    let mut columns: Vec<Column> = table.columns().into_iter().map(column).collect();
    for (cell, index) in cells.into_iter().zip((0..columns.len()).cycle()) {
        columns[index].2.push(cell?);
    }
    Ok(columns)
}
