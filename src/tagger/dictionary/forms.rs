//! What the training data says about each form and each lemma.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::entry::DictionaryEntry;
use super::guesser::Guesser;
use super::list_map::ListMap;
use crate::corpus::lower_case;
use crate::hash;
use crate::tagger::inventory::{EditRules, RuleId, Spelling, TagId};

/// The most entries of a form, and the most tags of a lemma, that are kept.
const MAX_ENTRIES: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Dictionary {
    /// The form of each list of `entries`, one to a line, so that training can be resumed. A model file
    /// has an empty line in place of an e-mail address or a phone number.
    pub(crate) forms: String,
    pub(crate) entries: ListMap<DictionaryEntry>,
    /// The tags that each lemma had in training.
    pub(crate) lemmas: ListMap<TagId>,
    pub(crate) guesser: Guesser,
    /// What [`count_rules`] finds in `entries`.
    pub(crate) support: HashMap<RuleId, u32>,
}

/// The number of forms that have each edit rule.
pub(crate) fn count_rules(entries: &ListMap<DictionaryEntry>) -> HashMap<RuleId, u32> {
    let mut counts = HashMap::new();
    for list in entries.lists() {
        let rules = || list.iter().filter_map(|entry| entry.analysis.rule);
        let distinct = rules().enumerate().filter(|&(n, rule)| !rules().take(n).any(|r| r == rule));
        distinct.for_each(|(_, rule)| *counts.entry(rule).or_default() += 1);
    }
    counts
}

impl Dictionary {
    /// `records` are sorted by their forms, which are in lower case.
    pub(crate) fn new(records: &[(&str, DictionaryEntry)], rules: &EditRules) -> Self {
        let (mut forms, mut entries, mut pairs) = (String::new(), ListMap::new(), Vec::new());
        for group in records.chunk_by(|a, b| a.0 == b.0) {
            let form = Spelling::new(group[0].0);
            let mut list: Vec<_> = group.iter().map(|&(_, entry)| entry).collect();
            list.sort_by_key(|entry| Reverse(entry.count));
            list.truncate(MAX_ENTRIES);
            pairs.extend(list.iter().filter_map(|entry| {
                let lemma = rules.get(entry.analysis.rule?).apply(&form)?;
                Some((hash::symbol(&lower_case(&lemma)), entry.analysis.tag))
            }));
            forms.extend([group[0].0, "\n"]);
            entries.push(hash::symbol(group[0].0), list);
        }
        pairs.sort_unstable();
        pairs.dedup();
        let mut lemmas = ListMap::new();
        for group in pairs.chunk_by(|a, b| a.0 == b.0) {
            lemmas.push(group[0].0, group.iter().map(|&(_, tag)| tag).take(MAX_ENTRIES));
        }
        Self {
            forms,
            support: count_rules(&entries),
            entries,
            lemmas,
            guesser: Guesser::new(records, rules),
        }
    }

    /// The entries of a form in lower case, commonest first.
    pub(crate) fn entries(&self, lower: &str) -> &[DictionaryEntry] {
        self.entries.get(hash::symbol(lower))
    }

    /// The tags of the forms of a lemma in lower case.
    pub(crate) fn paradigm(&self, lemma: &str) -> &[TagId] {
        self.lemmas.get(hash::symbol(lemma))
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = (&str, DictionaryEntry)> {
        let lists = self.forms.split('\n').zip(self.entries.lists());
        let lists = lists.filter(|(form, _)| !form.is_empty());
        lists.flat_map(|(form, list)| list.iter().map(move |&entry| (form, entry)))
    }

    pub(crate) fn is_sound(&self, tags: usize, rules: usize) -> bool {
        let entries = |list: &[DictionaryEntry]| {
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
