//! An annotated sentence with its columns hashed, as features read it.

use crate::corpus::indexed_tree::{IndexedTree, NO_WORD};
use crate::corpus::{Sentence, Word, lower_case, normalize};
use crate::hash;

/// The hash of a column, in any Unicode normal form.
pub(super) fn code(text: &str) -> u64 {
    hash::text(&normalize(text))
}

/// The hashes of a word's columns. They are all 0 for the root and beyond the sentence.
#[derive(Clone, Default)]
pub(super) struct Codes {
    /// The form in lower case.
    pub(super) form: u64,
    pub(super) lemma: u64,
    pub(super) upos: u64,
    pub(super) xpos: u64,
    pub(super) label: u64,
    /// The name of each feature, and its name with its value.
    pub(super) features: Vec<(u64, u64)>,
    /// The last one to four characters of the form.
    pub(super) suffixes: [u64; 4],
    /// Whether the form starts with a capital, has a digit and has a letter.
    pub(super) shape: u64,
}

impl Codes {
    fn of(word: &Word) -> Self {
        let form = lower_case(&normalize(&word.form)).to_string();
        let suffix = |length| form.char_indices().rev().nth(length).map_or(0, |(at, _)| at);
        let shape = [
            word.form.starts_with(char::is_uppercase),
            form.contains(char::is_numeric),
            form.contains(char::is_alphabetic),
        ];
        let feature = |(name, value)| (code(name), hash::combine(code(name), code(value)));
        Self {
            form: hash::text(&form),
            lemma: if word.lemma == "_" { hash::text(&form) } else { code(&word.lemma) },
            upos: code(&word.upos),
            xpos: code(&word.xpos),
            label: code(&word.deprel),
            features: word.features().map(feature).collect(),
            suffixes: [0, 1, 2, 3].map(|length| hash::text(&form[suffix(length)..])),
            shape: shape.into_iter().fold(1, |shape, flag| 2 * shape + u64::from(flag)),
        }
    }

    /// The feature `name` with its value, or 0.
    pub(super) fn feature(&self, name: u64) -> u64 {
        self.features.iter().find(|it| it.0 == name).map_or(0, |it| it.1)
    }

    /// One hash of all features other than `name`.
    pub(super) fn features_but(&self, name: u64) -> u64 {
        self.features.iter().filter(|it| it.0 != name).fold(0, |sum, it| sum.wrapping_add(it.1))
    }
}

pub(super) struct CodedTree {
    /// Indexed by position, with the root first.
    words: Vec<Codes>,
    pub(super) arcs: IndexedTree,
    pub(super) has_features: bool,
    /// For each position, the first and the last word of its subtree.
    spans: Vec<(u32, u32)>,
}

impl CodedTree {
    /// The heads of `sentence` must be part of a tree.
    pub(super) fn of(sentence: &Sentence) -> Self {
        let words = [Codes::default()].into_iter().chain(sentence.words.iter().map(Codes::of));
        let arcs = IndexedTree::unlabelled(sentence);
        let mut spans = Vec::from_iter((0..=arcs.words()).map(|word| (word, word)));
        for &word in arcs.subtree(0)[1..].iter().rev() {
            let ((first, last), above) = (spans[word as usize], arcs.head(word) as usize);
            spans[above] = (spans[above].0.min(first), spans[above].1.max(last));
        }
        Self { words: words.collect(), arcs, has_features: sentence.has_features(), spans }
    }

    /// The word at a position, or the root's codes if there is none.
    pub(super) fn at(&self, position: u32) -> &Codes {
        self.words.get(position as usize).unwrap_or(&self.words[0])
    }

    /// The word `offset` places after `position`.
    pub(super) fn beside(&self, position: u32, offset: i32) -> &Codes {
        self.at(position.checked_add_signed(offset).unwrap_or(NO_WORD))
    }

    pub(super) fn span(&self, word: u32) -> (u32, u32) {
        self.spans[word as usize]
    }

    /// Up to a dozen dependents of `head`, which are those nearest to `near`.
    pub(super) fn dependents(&self, head: u32, near: u32) -> impl Iterator<Item = u32> {
        let all = if head == NO_WORD { &[] } else { self.arcs.dependents(head) };
        let start = all.partition_point(|&word| word < near).saturating_sub(6);
        all[start..].iter().copied().take(12)
    }
}
