//! What the training data says about each form and each lemma.

use std::cmp::Reverse;

use super::guesser::Guesser;
use super::index::Index;
use super::rules::{RuleId, Rules, Spelling};
use super::tags::TagId;
use crate::hash;

/// The most entries of a form, and the most tags of a lemma, that are kept.
const MAX_ENTRIES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Analysis {
    pub(super) tag: TagId,
    pub(super) rule: Option<RuleId>,
}

impl Analysis {
    pub(super) fn is_within(self, tags: usize, rules: usize) -> bool {
        usize::from(self.tag) < tags && self.rule.is_none_or(|rule| (rule as usize) < rules)
    }
}

/// How a form was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Style {
    Plain,
    Capital,
    Typographic,
}

impl Style {
    pub(super) fn of(form: &Spelling) -> Self {
        match (form.has_capital(), form.is_typographic()) {
            (true, _) => Self::Capital,
            (_, true) => Self::Typographic,
            _ => Self::Plain,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) analysis: Analysis,
    pub(super) style: Style,
    pub(super) count: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Dictionary {
    /// A line for each list of `entries`. Only resumed training reads them. A model file has an
    /// empty line in place of an e-mail address or a phone number.
    pub(super) forms: String,
    pub(super) entries: Index<Entry>,
    pub(super) lemmas: Index<TagId>,
    pub(super) guesser: Guesser,
}

impl Dictionary {
    /// `records` are sorted by their forms, which are in lower case.
    pub(super) fn new(records: &[(&str, Entry)], rules: &Rules) -> Self {
        let (mut forms, mut entries, mut pairs) = (String::new(), Index::new(), Vec::new());
        for group in records.chunk_by(|one, other| one.0 == other.0) {
            let form = Spelling::new(group[0].0);
            let mut list: Vec<_> = group.iter().map(|&(_, entry)| entry).collect();
            list.sort_by_key(|entry| Reverse(entry.count));
            list.truncate(MAX_ENTRIES);
            pairs.extend(list.iter().filter_map(|entry| {
                let lemma = rules.get(entry.analysis.rule?).apply(&form)?;
                Some((hash::symbol(&lemma.to_lowercase()), entry.analysis.tag))
            }));
            forms.extend([group[0].0, "\n"]);
            entries.push(hash::symbol(group[0].0), list);
        }
        pairs.sort_unstable();
        pairs.dedup();
        let mut lemmas = Index::new();
        for group in pairs.chunk_by(|one, other| one.0 == other.0) {
            lemmas.push(group[0].0, group.iter().map(|&(_, tag)| tag).take(MAX_ENTRIES));
        }
        Self { forms, entries, lemmas, guesser: Guesser::new(records, rules) }
    }

    /// The entries of a form in lower case, commonest first.
    pub(super) fn entries(&self, lower: &str) -> &[Entry] {
        self.entries.get(hash::symbol(lower))
    }

    /// The tags of the forms of a lemma in lower case.
    pub(super) fn paradigm(&self, lemma: &str) -> &[TagId] {
        self.lemmas.get(hash::symbol(lemma))
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (&str, Entry)> {
        let lists = self.forms.split('\n').zip(self.entries.lists());
        let lists = lists.filter(|(form, _)| !form.is_empty());
        lists.flat_map(|(form, list)| list.iter().map(move |&entry| (form, entry)))
    }

    pub(super) fn is_sound(&self, tags: usize, rules: usize) -> bool {
        let entries = |list: &[Entry]| {
            list.len() <= MAX_ENTRIES && list.iter().all(|e| e.analysis.is_within(tags, rules))
        };
        let paradigm = |list: &[TagId]| {
            list.len() <= MAX_ENTRIES && list.iter().all(|&tag| usize::from(tag) < tags)
        };
        self.entries.lists().all(entries)
            && self.lemmas.lists().all(paradigm)
            && self.guesser.is_sound(tags, rules)
    }
}
