//! Which columns a CoNLL-U file has, and in what order.
//!
//! A file has the ten standard columns unless it says otherwise: in the `global.columns` comment of
//! [CoNLL-U Plus](https://universaldependencies.org/ext-format.html), in a header row, or by having
//! only the first six or eight, as CoNLL-X files do. Sentences are always written with the ten
//! standard columns, followed by any extra ones.

use std::borrow::Cow;
use std::sync::Arc;

use super::spreadsheet::unquote;
use crate::corpus::files::without_bom;
use crate::corpus::ud::COLUMNS;

/// The names that CoNLL-X and UD 1 give to standard columns.
const ALIASES: [(&str, usize); 6] =
    [("CPOSTAG", 3), ("UPOSTAG", 3), ("POSTAG", 4), ("XPOSTAG", 4), ("PHEAD", 8), ("PDEPREL", 9)];
/// The numbers of columns in CoNLL-X without a tree, and in CoNLL-X without PHEAD and PDEPREL.
const SHORT_WIDTHS: [usize; 2] = [6, 8];

#[derive(Debug)]
pub(super) struct ColumnLayout {
    /// For each column of the file, its index among the standard ones; `None` for an extra one.
    indices: Vec<Option<usize>>,
    /// The names of the extra columns, with spaces between them.
    pub(super) extra_names: Option<Arc<str>>,
    /// Whether the file has the ten standard columns in their order, and no others.
    pub(super) is_standard: bool,
}

impl ColumnLayout {
    fn new(indices: Vec<Option<usize>>, extra_names: Option<Arc<str>>) -> Self {
        Self { is_standard: indices.iter().copied().eq((0..10).map(Some)), indices, extra_names }
    }

    /// The first `width` standard columns.
    fn standard(width: usize) -> Self {
        Self::new((0..width).map(Some).collect(), None)
    }

    /// The layout of a file that names no columns, guessed from the lines of its first sentence.
    pub(super) fn of_first_sentence(bytes: &[u8]) -> Self {
        let lines = bytes.split(|&byte| byte == b'\n');
        let is_word = |line: &&[u8]| {
            without_bom(line)
                .iter()
                .find(|&&byte| !b" \"".contains(&byte))
                .is_some_and(u8::is_ascii_digit)
        };
        let width = |line: &[u8]| line.split(|&byte| byte == b'\t').count();
        let has_width = |wanted: &usize| {
            let fits = |line| width(line) < 10 && width(line.trim_ascii_end()) == *wanted;
            let mut words = lines.clone().filter(is_word).peekable();
            words.peek().is_some() && words.all(fits)
        };
        Self::standard(SHORT_WIDTHS.into_iter().find(has_width).unwrap_or(10))
    }

    /// The layout that a `global.columns` comment or a header row declares, if `line` is one.
    pub(super) fn declared_by(line: &str) -> Option<Result<Self, String>> {
        let unquoted = || Vec::from_iter(line.trim_end().split('\t').map(unquote)).join(" ");
        if line.contains("global.columns")
            && let Some(names) = declared_names(&unquoted())
        {
            return Some(Self::listed(names));
        }
        is_header(line).then(|| {
            let name = |cell| unquote(cell).split_whitespace().collect::<Vec<_>>().join("_");
            let layout = Self::named(line.trim_end().split('\t').map(name).collect())?;
            // People who type a header over the ten columns have their own names for some.
            let mut columns = layout.indices.iter().zip(0..);
            let is_in_order = columns.all(|(column, at)| column.is_none_or(|column| column == at));
            Ok(if layout.width() == 10 && is_in_order { Self::standard(10) } else { layout })
        })
    }

    /// The layout of `names` that are separated by spaces.
    fn listed(names: &str) -> Result<Self, String> {
        Self::named(names.split_whitespace().map(str::to_owned).collect())
    }

    fn named(names: Vec<String>) -> Result<Self, String> {
        let index = |name: &String| {
            let mut known = COLUMNS.into_iter().zip(0..).chain(ALIASES);
            known.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, index)| index)
        };
        let indices: Vec<_> = names.iter().map(index).collect();
        for (index, name) in COLUMNS.iter().enumerate() {
            match indices.iter().filter(|&&found| found == Some(index)).count() {
                0 if index < 2 => return Err(format!("the columns must include {name}")),
                2.. => return Err(format!("the column {name} is named twice")),
                _ => {}
            }
        }
        if names.iter().any(String::is_empty) {
            return Err("a column of the header row has no name".to_owned());
        }
        let extra = names.iter().zip(&indices).filter(|(_, index)| index.is_none());
        let extra: Vec<_> = extra.map(|(name, _)| name.as_str()).collect();
        Ok(Self::new(indices, (!extra.is_empty()).then(|| extra.join(" ").into())))
    }

    /// What a sentence in this layout keeps of a `comment`. Output has the standard columns, so a declaration of
    /// others is replaced by the standard one. If there are extra columns it is dropped, as the writer declares those.
    pub(super) fn comment_to_keep(&self, comment: String) -> Option<String> {
        let fits_output =
            |names| self.is_standard && Self::listed(names).is_ok_and(|it| it.is_standard);
        if declared_names(&comment).is_none_or(fits_output) {
            return Some(comment);
        }
        self.extra_names.is_none().then(|| declaration(None))
    }

    pub(super) fn width(&self) -> usize {
        self.indices.len()
    }

    /// Sorts the cells of a line into the ten standard columns, and the extra ones joined by tabs.
    pub(super) fn arrange<'a>(&self, cells: &'a [Cow<str>]) -> ([&'a str; 10], Option<Box<str>>) {
        let (mut standard, mut extra) = (["_"; 10], Vec::new());
        for (cell, index) in cells.iter().zip(&self.indices) {
            match *index {
                Some(index) => standard[index] = cell,
                None => extra.push(if cell.trim().is_empty() { "_" } else { cell.trim() }),
            }
        }
        (standard, (!extra.is_empty()).then(|| extra.join("\t").into()))
    }
}

/// Whether a line is a row of column names.
pub(super) fn is_header(line: &str) -> bool {
    let has = |name| line.split('\t').any(|cell| unquote(cell.trim()).eq_ignore_ascii_case(name));
    !line.starts_with(|c: char| c.is_ascii_digit() || c == '#') && has("ID") && has("FORM")
}

/// The value of a `global.columns` comment.
pub(crate) fn declared_names(comment: &str) -> Option<&str> {
    let rest = comment.strip_prefix('#')?.trim_start().strip_prefix("global.columns")?;
    rest.trim_start().strip_prefix('=')
}

/// The comment that declares the standard columns, and then the extra ones if there are any.
pub(super) fn declaration(extra_names: Option<&str>) -> String {
    let names: Vec<_> = COLUMNS.into_iter().chain(extra_names).collect();
    format!("# global.columns = {}", names.join(" "))
}
