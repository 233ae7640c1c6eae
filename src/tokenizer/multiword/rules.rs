//! The rules that split tokens, and the tables that hold them.

use hashbrown::HashMap;

/// The most words in a token.
const MAX_WORDS: usize = 16;
/// The most bytes in a prefix or an ending.
pub(super) const MAX_AFFIX: usize = 16;
/// The most rules for one prefix or ending.
pub(super) const MAX_ALTERNATIVES: usize = 6;

/// The part of a token that a rule replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tokenizer) enum Place {
    Token,
    Ending,
    Prefix,
}

/// The letters of a stem that touch `affix`: the first one after a prefix, the last two before an ending,
/// and the last one before a mere sign, such as the apostrophe of `parents'`.
pub(super) fn edge<'a>(stem: &'a str, affix: &str, place: Place) -> &'a str {
    let more = usize::from(affix.contains(char::is_alphabetic));
    match place {
        Place::Prefix => &stem[..stem.chars().next().map_or(0, char::len_utf8)],
        _ => &stem[stem.char_indices().nth_back(more).map_or(0, |(start, _)| start)..],
    }
}

/// What a token, a prefix or an ending becomes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::tokenizer) struct Expansion {
    /// In lower case. The first word of an ending and the last word of a prefix are parts of the stem, and
    /// are empty unless its spelling changes.
    pub(in crate::tokenizer) words: Vec<String>,
    /// Whether the words are tokens of their own. They then spell the token exactly.
    pub(in crate::tokenizer) as_tokens: bool,
}

/// What training showed of a rule.
#[derive(Clone, Debug, Default)]
pub(in crate::tokenizer) struct Evidence {
    /// Whether the rule was right for most tokens that it fits and whose stem is unknown. It is the
    /// classifier's guess.
    pub(in crate::tokenizer) is_usual: bool,
    /// The same for the tokens whose stem is a known word.
    pub(in crate::tokenizer) is_usual_if_known: bool,
    /// Whether the rule was put together from others, and so applies only if the stem is known.
    pub(in crate::tokenizer) is_composed: bool,
    /// Whether it applies to a word that has a capital inside a sentence.
    pub(in crate::tokenizer) splits_names: bool,
    /// The [`edge`]s of the stems that it was seen with. If there are none, any stem may take it.
    pub(in crate::tokenizer) neighbours: Vec<String>,
    /// An unknown stem needs this many letters.
    pub(in crate::tokenizer) shortest_stem: u8,
    /// How often the rule was right, and in what share of its tokens, in a few classes.
    pub(in crate::tokenizer) support: u8,
}

#[derive(Clone, Debug)]
pub(in crate::tokenizer) struct SplitRule {
    /// The token or affix, folded and in lower case.
    pub(in crate::tokenizer) text: String,
    pub(in crate::tokenizer) place: Place,
    pub(in crate::tokenizer) expansion: Expansion,
    pub(in crate::tokenizer) evidence: Evidence,
}

impl SplitRule {
    /// The part of the stem that the rule restores, and the words that it splits off.
    pub(super) fn parts(&self) -> (&str, &[String]) {
        let words = &self.expansion.words[..];
        match (self.place, words) {
            (Place::Prefix, [words @ .., stem]) | (Place::Ending, [stem, words @ ..]) => {
                (stem, words)
            }
            _ => ("", words),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let fits = |word: &String| {
            word.len() <= 256 && !word.contains(|c: char| c.is_whitespace() || c.is_control())
        };
        (2..=MAX_WORDS).contains(&self.expansion.words.len())
            && self.expansion.words.iter().all(fits)
            && self.parts().1.iter().all(|word| !word.is_empty())
            && (self.place == Place::Token || (1..=MAX_AFFIX).contains(&self.text.len()))
    }
}

/// The rules for one [`Place`], by their text.
#[derive(Clone, Debug, Default)]
pub(super) struct RuleTable {
    rules: HashMap<String, Vec<SplitRule>>,
    /// Bit `n` is set if an affix has `n` bytes.
    lengths: u32,
}

impl RuleTable {
    #[inline]
    pub(super) fn get(&self, text: &str) -> &[SplitRule] {
        self.rules.get(text).map_or(&[], Vec::as_slice)
    }

    /// The rules for the affixes of `token` that leave a stem, longest first. `cut` takes so many bytes of it.
    pub(super) fn fitting<'a>(
        &'a self,
        token: &str,
        cut: impl Fn(&str, usize) -> Option<&str>,
    ) -> impl Iterator<Item = &'a SplitRule> {
        let lengths = (1..token.len().min(MAX_AFFIX + 1)).rev();
        let lengths = lengths.filter(|length| self.lengths >> length & 1 == 1);
        lengths.filter_map(move |length| cut(token, length)).flat_map(|affix| self.get(affix))
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::tokenizer) struct SplitRules {
    /// Indexed by [`Place`].
    tables: [RuleTable; 3],
    /// The accents that a stem takes before an ending, and loses when it stands alone.
    pub(in crate::tokenizer) stem_accents: String,
}

impl SplitRules {
    pub(super) fn table(&self, place: Place) -> &RuleTable {
        &self.tables[place as usize]
    }

    pub(in crate::tokenizer) fn is_empty(&self) -> bool {
        self.tables.iter().all(|table| table.rules.is_empty())
    }

    /// Adds a rule, and says whether it is sound. It replaces an earlier rule for the same token, or for
    /// the same affix and words.
    pub(in crate::tokenizer) fn insert(&mut self, rule: SplitRule) -> bool {
        if !rule.is_sound() {
            return false;
        }
        let table = &mut self.tables[rule.place as usize];
        table.lengths |= 1 << rule.text.len().min(MAX_AFFIX + 1);
        let rules = table.rules.entry(rule.text.clone()).or_default();
        rules.retain(|old| rule.place != Place::Token && old.expansion != rule.expansion);
        if rules.len() < MAX_ALTERNATIVES {
            rules.push(rule);
        }
        true
    }

    pub(in crate::tokenizer) fn sorted(&self) -> Vec<&SplitRule> {
        let tables = self.tables.iter();
        let mut rules: Vec<_> = tables.flat_map(|table| table.rules.values().flatten()).collect();
        rules.sort_by_key(|&rule| (rule.place, &rule.text));
        rules
    }
}
