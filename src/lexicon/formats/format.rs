//! What the reader of each format provides.

use std::borrow::Cow;

use super::lines::NumberedLine;
use super::tagset::Conversion;

/// An entry as a file gives it.
pub(crate) struct RawEntry<'a> {
    pub(crate) form: Cow<'a, str>,
    /// Empty or `_` if the file gives no lemma.
    pub(crate) lemma: Cow<'a, str>,
    /// The text that [`Format::convert`] takes.
    pub(crate) tags: Cow<'a, str>,
}

/// Why a line gives no entry.
pub(crate) enum Omission {
    /// The line is valid, but describes no single word. The text names such lines, in the plural.
    Skipped(&'static str),
    /// The line is faulty, for this reason.
    Faulty(String),
}

/// How messages name the lines that a tag set marks with `skip`.
pub(crate) const NOT_WORDS: &str = "affixes and placeholders";

pub(crate) trait Format {
    /// The name in messages.
    fn name(&self) -> &'static str;

    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission>;

    /// Converts the tags of an entry. It is called once for each distinct text.
    fn convert(&self, tags: &str) -> Conversion;

    /// Whether a faulty line is an error. Published lexicons have a few, which users cannot mend.
    fn is_strict(&self) -> bool {
        false
    }

    /// Whether the file itself says which column has the forms and which the lemmas.
    fn names_its_columns(&self) -> bool {
        false
    }
}

/// Whether `test` holds for more than half of `items`.
pub(super) fn most<T>(items: &[T], test: impl Fn(&T) -> bool) -> bool {
    2 * items.iter().filter(|item| test(item)).count() > items.len()
}
