//! What the dictionary and the guesser record about a form.

use crate::tagger::inventory::{RuleId, Spelling, TagId};

/// A morphological analysis: a tag, and the edit rule that gives the lemma if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TagAndRule {
    pub(crate) tag: TagId,
    pub(crate) rule: Option<RuleId>,
}

impl TagAndRule {
    pub(crate) fn is_within(self, tags: usize, rules: usize) -> bool {
        usize::from(self.tag) < tags && self.rule.is_none_or(|rule| (rule as usize) < rules)
    }
}

/// How a form was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Style {
    Plain,
    Capital,
    Typographic,
}

impl Style {
    pub(crate) fn of(form: &Spelling) -> Self {
        match (form.has_capital(), form.is_typographic()) {
            (true, _) => Self::Capital,
            (_, true) => Self::Typographic,
            _ => Self::Plain,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct DictionaryEntry {
    pub(crate) analysis: TagAndRule,
    pub(crate) style: Style,
    pub(crate) count: u32,
}
