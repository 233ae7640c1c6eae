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
    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission>;

    /// Converts the tags of an entry. It is called once for each distinct text.
    ///
    /// By default the tags are UD's: a UPOS and FEATS with a tab between them. Features that lack a
    /// value are unmapped.
    fn convert(&self, tags: &str) -> Conversion {
        let (upos, feats) = tags.split_once('\t').unwrap_or((tags, ""));
        let features = feats.split('|').filter(|feature| !matches!(*feature, "" | "_"));
        let (valid, unmapped): (Vec<_>, Vec<_>) = features.partition(|feature| is_feats(feature));
        let category = (!matches!(upos, "" | "_")).then(|| [upos.to_owned(), valid.join("|")]);
        let unmapped = unmapped.into_iter().map(str::to_owned).collect();
        Conversion { categories: Vec::from_iter(category), unmapped, is_skipped: false }
    }
}

pub(super) fn is_feats(cell: &str) -> bool {
    let is_feature = |feature: &str| {
        feature.split_once('=').is_some_and(|(name, value)| !name.is_empty() && !value.is_empty())
    };
    cell.split('|').all(is_feature)
}

/// Whether `test` holds for more than half of `items`.
pub(super) fn most<T>(items: &[T], test: impl Fn(&T) -> bool) -> bool {
    2 * items.iter().filter(|item| test(item)).count() > items.len()
}
