//! Finds the words that enhanced UD adds to a label: the `in` of `obl:in` and the `and` of `conj:and`.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::edges::Edge;
use crate::corpus::indexed_tree::IndexedTree;
use crate::corpus::ud::label_type;
use crate::corpus::{Sentence, Word, lower_case};

/// A word has at most this many markers, and a longer word is none.
const MAX_MARKERS: usize = 3;
const MAX_MARKER_BYTES: usize = 40;

/// The markers of one arc, and the case of its dependent. All are in lower case.
#[derive(Default)]
pub(super) struct Markers {
    pub(super) words: Vec<String>,
    pub(super) case: Option<String>,
}

/// The number of ways in which markers can make the end of a label.
pub(super) const PATTERNS: u8 = 8;

impl Markers {
    /// The end of a label, such as `:in:loc`. The `pattern` takes no marker, the first, the last or all, and each with the case or without.
    pub(super) fn suffix(&self, pattern: u8) -> String {
        let words = match pattern / 2 {
            0 => None,
            1 => self.words.first().cloned(),
            2 => self.words.last().cloned(),
            _ => Some(self.words.join("_")),
        };
        let case = self
            .case
            .clone()
            .filter(|case| pattern % 2 == 1 && case.bytes().all(|it| it.is_ascii_lowercase()));
        let parts =
            words.filter(|words| words.split('_').all(is_fit_for_label)).into_iter().chain(case);
        parts.filter(|part| !part.is_empty()).flat_map(|part| [":".to_owned(), part]).collect()
    }
}

/// Whether UD allows a word in a label: it has small letters, letters without case, and marks.
fn is_fit_for_label(word: &str) -> bool {
    use GeneralCategory::{LowercaseLetter, ModifierLetter, OtherLetter};
    let is_fit = |c: char| {
        matches!(c.general_category(), LowercaseLetter | ModifierLetter | OtherLetter)
            || c.general_category_group() == GeneralCategoryGroup::Mark
    };
    !word.is_empty() && word.chars().all(is_fit)
}

/// A sentence with its basic tree and the arcs of its graph.
pub(super) struct MarkerFinder<'a> {
    words: &'a [Word],
    tree: IndexedTree,
    /// The antecedent and the pronoun of each `ref` arc.
    references: Vec<(u32, u32)>,
}

impl<'a> MarkerFinder<'a> {
    pub(super) fn new(sentence: &'a Sentence, edges: &[Edge]) -> Self {
        let references =
            edges.iter().filter(|edge| edge.label == "ref").map(|edge| (edge.head, edge.dependent));
        Self {
            words: &sentence.words,
            tree: IndexedTree::unlabelled(sentence),
            references: references.collect(),
        }
    }

    fn word(&self, position: u32) -> &'a Word {
        &self.words[position as usize - 1]
    }

    fn has_relation(&self, position: u32, relations: &[&str]) -> bool {
        relations.contains(&label_type(&self.word(position).deprel))
    }

    fn dependents(&self, head: u32, relations: &[&str]) -> impl DoubleEndedIterator<Item = u32> {
        self.tree
            .dependents(head)
            .iter()
            .copied()
            .filter(move |&it| self.has_relation(it, relations))
    }

    /// The lemmas of the dependents with these relations, each with those of its `fixed` parts.
    fn lemmas(&self, head: u32, relations: &[&str]) -> Vec<String> {
        let lemma = |position| {
            let Word { lemma, form, .. } = self.word(position);
            lower_case(if lemma == "_" { form } else { lemma })
        };
        let whole = |first| {
            Vec::from_iter([first].into_iter().chain(self.dependents(first, &["fixed"])).map(lemma))
                .join("_")
        };
        let is_marker = |it: &String| {
            it.len() <= MAX_MARKER_BYTES && !it.contains(|c: char| c == '@' || c.is_numeric())
        };
        self.dependents(head, relations).map(whole).filter(is_marker).take(MAX_MARKERS).collect()
    }

    /// The markers of an arc whose label starts with `stem`.
    pub(super) fn of(&self, head: u32, stem: &str, dependent: u32) -> Markers {
        // The antecedent in "the house in which" has the marker of its pronoun.
        let pronouns = self.references.iter().filter(|&&(antecedent, pronoun)| {
            antecedent == dependent && self.tree.head(pronoun) == head
        });
        let bearer = pronouns.map(|&(_, pronoun)| pronoun).next().unwrap_or(dependent);
        let first = Some(self.tree.head(bearer))
            .filter(|&first| first > 0 && self.has_relation(bearer, &["conj"]));
        let is_conjunct = stem.starts_with("conj");
        let relations: &[&str] = if is_conjunct { &["cc"] } else { &["case", "mark"] };
        // A conjunct without a marker has that of the first, or the conjunction of a later one.
        let later = first
            .into_iter()
            .flat_map(|first| self.dependents(first, &["conj"]))
            .filter(|&it| is_conjunct && it > bearer);
        let mut bearers = [bearer].into_iter().chain(later).chain(first.filter(|_| !is_conjunct));
        let words = bearers
            .find_map(|it| Some(self.lemmas(it, relations)).filter(|words| !words.is_empty()));
        Markers {
            words: words.unwrap_or_default(),
            case: self.word(bearer).feature("Case").map(lower_case),
        }
    }
}
