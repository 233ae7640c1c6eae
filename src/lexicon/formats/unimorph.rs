//! UniMorph's inflection tables, with the columns lemma, form and features: `dog dogs N;PL`.
//!
//! Version 3 has flat features, such as `PSS1S`. Version 4 nests them, as in `NOM(SG;PSS(1,SG))`,
//! and its files of segmentations have `|` between features and a fourth column.

use std::borrow::Cow;

use super::format::{Format, NOT_WORDS, Omission, RawEntry, most};
use super::lines::NumberedLine;
use super::table::Sample;
use super::tagset::{Conversion, Tag, TagMapping, UNIMORPH};

/// The arguments that a word can agree with, each as its names in versions 3 and 4 and its UD layer.
const ARGUMENTS: [(&str, &str, &str); 7] = [
    ("PSS", "PSS", "[psor]"),
    ("NO", "NOM", ""),
    ("AC", "ACC", "[obj]"),
    ("AB", "ABS", "[abs]"),
    ("ER", "ERG", "[erg]"),
    ("DA", "DAT", "[dat]"),
    ("BE", "BEN", "[io]"),
];

/// How version 3 shortens the features of an argument. A longer spelling precedes its prefixes.
#[rustfmt::skip]
const ABBREVIATIONS: [(&str, &str); 16] = [
    ("INFM", "INFM"), ("FORM", "FORM"), ("HUM", "HUM"),
    ("0", "0"), ("1", "1"), ("2", "2"), ("3", "3"), ("4", "4"), ("5", "5"),
    ("S", "SG"), ("D", "DU"), ("P", "PL"),
    ("M", "MASC"), ("F", "FEM"),
    ("I", "INCL"), ("E", "EXCL"),
];

const SEPARATORS: [char; 5] = [';', '|', ',', '(', ')'];

pub(super) struct UniMorph {
    tagset: TagMapping,
    separator: char,
    /// The columns of the lemma, the form and the features.
    columns: [usize; 3],
}

/// The features of an argument of version 3, such as `PSS1S` or `ARGAC3P`.
fn flat_argument(name: &str) -> Option<Vec<Tag<'static>>> {
    let name = name.strip_prefix("ARG").unwrap_or(name);
    let (mut rest, layer) =
        ARGUMENTS.iter().find_map(|&(start, _, layer)| Some((name.strip_prefix(start)?, layer)))?;
    let mut tags = Vec::new();
    while !rest.is_empty() {
        let &(short, name) = ABBREVIATIONS.iter().find(|(short, _)| rest.starts_with(short))?;
        tags.push(Tag { name, layer });
        rest = &rest[short.len()..];
    }
    Some(tags).filter(|tags| !tags.is_empty())
}

/// Whether a column of `rows` holds UniMorph's features.
fn holds_features(tagset: &TagMapping, rows: &[Vec<Cow<str>>], column: usize) -> bool {
    let has_category =
        |cell: &Cow<str>| cell.to_uppercase().split(SEPARATORS).any(|tag| tagset.is_category(tag));
    // Lone tags such as `N` and `ADJ` may belong to any tag set.
    let mut cells = rows.iter().filter_map(|row| row.get(column));
    cells.any(|cell| cell.contains([';', '|', '.']) && has_category(cell))
        && most(rows, |row| row.get(column).is_some_and(has_category))
}

impl UniMorph {
    /// Whether `rows` start with the features, which leaves the order of lemma and form open.
    pub(super) fn has_features_first(rows: &[Vec<Cow<str>>]) -> bool {
        holds_features(&TagMapping::new(UNIMORPH), rows, 0)
    }

    pub(super) fn detect(&Sample { rows, separator, header, .. }: &Sample) -> Option<Self> {
        let tagset = TagMapping::new(UNIMORPH);
        let has_features = |&[_, _, column]: &[usize; 3]| holds_features(&tagset, rows, column);
        let columns = match header {
            Some(header) => [header.lemma?, header.form, header.upos.or(header.feats)?],
            // The shared tasks of SIGMORPHON have the features in the middle.
            None => [[0, 1, 2], [0, 2, 1]].into_iter().find(has_features)?,
        };
        has_features(&columns).then_some(Self { tagset, separator, columns })
    }

    /// Adds the tags that one feature stands for.
    fn push<'a>(&self, name: &'a str, layer: &'static str, tags: &mut Vec<Tag<'a>>) {
        if name.starts_with("LGSPEC") {
            tags.push(Tag { name: "LGSPEC", layer });
        } else if self.tagset.has(name) {
            tags.push(Tag { name, layer });
        } else if let Some(argument) = flat_argument(name) {
            tags.extend(argument);
        } else if name.contains(['+', '/']) {
            let parts = name.trim_matches(['{', '}']).split(['+', '/']);
            parts.for_each(|part| self.push(part, layer, tags));
        } else if !name.is_empty() {
            tags.push(Tag { name, layer });
        }
    }
}

impl Format for UniMorph {
    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission> {
        let cells = line.cells(self.separator);
        let [Some(lemma), Some(form), Some(tags)] = self.columns.map(|at| cells.get(at).cloned())
        else {
            return Err(Omission::Faulty("expected a lemma, a form and features".into()));
        };
        // A dash fills a gap in a paradigm.
        if lemma.contains(char::is_alphanumeric) && !form.contains(char::is_alphanumeric) {
            return Err(Omission::Skipped(NOT_WORDS));
        }
        Ok(RawEntry { form, lemma, tags })
    }

    fn convert(&self, features: &str) -> Conversion {
        let features = features.to_uppercase();
        let is_verb = features.split([';', '|', '.']).any(|name| matches!(name, "V" | "AUX"));
        let (mut tags, mut layers, mut start) = (Vec::new(), Vec::new(), 0);
        for (end, separator) in features.match_indices(SEPARATORS).chain([(features.len(), "")]) {
            let (name, layer) = (features[start..end].trim(), layers.last().copied().unwrap_or(""));
            start = end + separator.len();
            // `ACC(3,SG)` is the object of a verb, but `ACC(SG)` is the case of a noun or
            // participle.
            let mut inside =
                features[start..].split(['(', ')']).take(1).flat_map(|s| s.split(SEPARATORS));
            let is_argument = separator == "("
                && (name == "PSS"
                    || (is_verb && inside.any(|name| name.starts_with(char::is_numeric))));
            let argument = ARGUMENTS.iter().find(|argument| is_argument && argument.1 == name);
            if argument.is_none() {
                self.push(name, layer, &mut tags);
            }
            match separator {
                "(" => layers.push(argument.map_or(layer, |argument| argument.2)),
                ")" => drop(layers.pop()),
                _ => {}
            }
        }
        self.tagset.convert(&[tags])
    }
}
