//! The Lefff, Sagot's lexicon of French.
//!
//! Its morphological edition (`.mlex`) has the columns form, category, lemma and code. Its
//! extensional edition (`.lex`) has form, weight, category, syntactic features, lemma, class and
//! code, and then more.

use std::borrow::Cow;
use std::iter::repeat;

use super::format::{Format, NOT_WORDS, Omission, RawEntry, most};
use super::lines::NumberedLine;
use super::tagset::{Conversion, LEFFF, Tag, TagMapping};

/// The letters of a code, by what they tell: tense and mood, person, gender, and number.
const DIMENSIONS: [&str; 4] = ["PFIJCYSTKGW", "123", "mf", "sp"];

pub(super) struct Lefff {
    tagset: TagMapping,
    separator: char,
    /// The columns of the category, the lemma and the code.
    columns: [usize; 3],
}

/// A word without the suffix that tells homonyms apart, as in `le__det` and `voler_____2`.
fn without_suffix(word: Cow<'_, str>) -> Cow<'_, str> {
    match word.split_once("__") {
        Some((bare, _)) => bare.to_owned().into(),
        None => word,
    }
}

/// Whether a word stands for a class of tokens, such as `_NUMBER`, or is an affix, such as
/// `anti-_`.
fn is_placeholder(word: &str) -> bool {
    word.len() > 1 && (word.starts_with('_') || word.ends_with('_') || word.contains(" _"))
}

impl Lefff {
    pub(super) fn detect(rows: &[Vec<Cow<str>>], separator: char) -> Option<Self> {
        let tagset = TagMapping::new(LEFFF);
        let is_mlex = most(rows, |row| (3..=4).contains(&row.len()) && tagset.is_category(&row[1]));
        let is_lex = |row: &Vec<Cow<str>>| {
            row.len() > 4 && tagset.is_category(&row[2]) && row[3].starts_with('[')
        };
        let columns = if is_mlex { [1, 2, 3] } else { most(rows, is_lex).then_some([2, 4, 6])? };
        Some(Self { tagset, separator, columns })
    }
}

impl Format for Lefff {
    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission> {
        let (cells, [category, lemma, code]) = (line.cells(self.separator), self.columns);
        let Some(lemma) = cells.get(lemma) else {
            return Err(Omission::Faulty("expected a form, a category and a lemma".into()));
        };
        let (form, category) = (without_suffix(cells[0].clone()), &cells[category]);
        if is_placeholder(&form) {
            return Err(Omission::Skipped(NOT_WORDS));
        }
        let mut lemma = without_suffix(lemma.clone());
        // Clitics have the name of their category in place of a lemma.
        let is_name = (lemma == *category && lemma != form && category.starts_with("cl"))
            || matches!(&*lemma, "ilimp" | "çaimp");
        if is_name || is_placeholder(&lemma) {
            lemma = "".into();
        } else if category == "pri" {
            lemma = lemma.trim_end_matches('?').to_owned().into();
        }
        let tags = format!("{category}\t{}", cells.get(code).map_or("", |code| code));
        Ok(RawEntry { form, lemma, tags: tags.into() })
    }

    fn convert(&self, tags: &str) -> Conversion {
        let (category, code) = tags.split_once('\t').unwrap_or((tags, ""));
        let (code, possessor) = code.split_once('_').unwrap_or((code, ""));
        // A code with a letter of another kind, such as `e`, is one tag.
        let has_dimensions = code.chars().all(|letter| DIMENSIONS.concat().contains(letter));
        let (code, other) = if has_dimensions { (code, "") } else { ("", code) };
        let shared = [category, other, possessor].into_iter();
        let mut analyses: Vec<Vec<Tag>> =
            vec![shared.filter(|name| !name.is_empty()).map(Tag::from).collect()];
        // Letters of one kind are alternatives, so that `PS13s` stands for four analyses.
        for dimension in DIMENSIONS {
            let choices: Vec<_> = dimension.matches(|letter| code.contains(letter)).collect();
            if !choices.is_empty() {
                let pairs = analyses.iter().flat_map(|tags| repeat(tags).zip(&choices));
                analyses = pairs.map(|(tags, &name)| [tags, &[name.into()][..]].concat()).collect();
            }
        }
        self.tagset.convert(&analyses)
    }
}
