//! Edit rules, which turn a form into its lemma (Straka and Straková 2017). The rule learned from
//! *cities* and *city* replaces the suffix *ies* by *y*, and so also lemmatizes *parties*.

use std::borrow::Cow;

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::corpus::{Sentence, Word, common_substring, lower_case, normalize};
use crate::hash;

pub(crate) type RuleId = u32;

/// A form in the spellings that rules start from.
pub(crate) struct Spelling<'a> {
    given: &'a str,
    /// The normalized form, in its original case.
    pub(crate) cased: Cow<'a, str>,
    pub(crate) lower: String,
}

impl<'a> Spelling<'a> {
    pub(crate) fn new(given: &'a str) -> Self {
        let cased = normalize(given);
        Self { given, lower: lower_case(&cased), cased }
    }

    pub(crate) fn has_capital(&self) -> bool {
        self.cased != self.lower
    }

    /// Whether it is a typographic mark, such as `«`, that models see as a plain one.
    pub(crate) fn is_typographic(&self) -> bool {
        self.cased != self.given && self.given.chars().count() == 1 && self.cased.is_ascii()
    }

    fn in_case(&self, casing: Casing) -> Cow<'_, str> {
        match casing {
            Casing::Lower => Cow::Borrowed(&self.lower),
            Casing::Kept => Cow::Borrowed(&self.cased),
            Casing::Title => {
                let mut rest = self.lower.chars();
                rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
            }
        }
    }

    /// The lemma of a word to which no rule applies.
    pub(crate) fn unchanged(&self) -> String {
        let rules = [EditRule::copy(Casing::Kept), EditRule::Verbatim];
        rules.iter().find_map(|rule| rule.apply(self)).unwrap_or_else(|| "_".into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Casing {
    Lower,
    Kept,
    Title,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum EditRule {
    /// Applies `casing`, then replaces the prefix and the suffix. Each pair is `[old, new]`.
    Edit { casing: Casing, prefix: [String; 2], suffix: [String; 2] },
    /// A lemma that has nothing in common with its form.
    Absolute(String),
    /// The form as it was written, not normalized.
    Verbatim,
}

impl EditRule {
    pub(crate) fn copy(casing: Casing) -> Self {
        Self::Edit { casing, prefix: Default::default(), suffix: Default::default() }
    }

    /// The rule that turns `form` into `lemma`, and keeps their longest common substring.
    pub(crate) fn between(form: &Spelling, lemma: &str) -> Self {
        if form.is_typographic() && lemma == form.given {
            return Self::Verbatim;
        }
        let lemma: String = lemma.trim().nfc().collect();
        let plain = normalize(&lemma);
        let (mut best, mut longest) = (None, 0);
        for casing in [Casing::Lower, Casing::Kept, Casing::Title] {
            let form = form.in_case(casing);
            if form == plain {
                return Self::copy(casing);
            }
            let (in_form, in_lemma, length) = common_substring(&form, &plain);
            if length > longest {
                let prefix = [&form[..in_form], &plain[..in_lemma]].map(str::to_owned);
                let suffix =
                    [&form[in_form + length..], &plain[in_lemma + length..]].map(str::to_owned);
                (best, longest) = (Some(Self::Edit { casing, prefix, suffix }), length);
            }
        }
        best.unwrap_or_else(|| Self::Absolute(lemma.clone()))
    }

    /// The lemma, if the rule fits `form`. It is in NFC, not empty, and not edged with spaces.
    pub(crate) fn apply(&self, form: &Spelling) -> Option<String> {
        let lemma = match self {
            Self::Edit { casing, .. } => self.edit(&form.in_case(*casing))?.concat(),
            Self::Absolute(lemma) => lemma.clone(),
            Self::Verbatim => form.given.to_owned(),
        };
        match lemma.trim() {
            "" => None,
            trimmed if trimmed.len() == lemma.len() && lemma.is_ascii() => Some(lemma),
            trimmed => Some(trimmed.nfc().collect()),
        }
    }

    /// The new prefix, the stem and the new suffix that an `Edit` makes of `form`, without recasing it.
    #[inline]
    pub(crate) fn edit<'a>(&'a self, form: &'a str) -> Option<[&'a str; 3]> {
        let Self::Edit { prefix, suffix, .. } = self else { return None };
        // Most affixes are empty, and `memcmp` is very slow on an empty string's dangling pointer.
        let (start, end) = (prefix[0].len(), form.len().checked_sub(suffix[0].len())?);
        let fits = start < end
            && suffix[0].bytes().eq(form.as_bytes()[end..].iter().copied())
            && prefix[0].bytes().eq(form.bytes().take(start));
        fits.then(|| [&prefix[1], &form[start..end], &suffix[1]])
    }

    /// The values of `lemma.casing` and `lemma.edit`, which do not depend on the rule's number.
    pub(crate) fn hashes(&self) -> (u32, u32) {
        match self {
            Self::Edit { casing, prefix, suffix } => {
                let texts = prefix.iter().chain(suffix).map(|text| hash::text(text));
                (*casing as u32, texts.fold(0, hash::combine) as u32)
            }
            Self::Absolute(lemma) => (3, hash::symbol(lemma)),
            Self::Verbatim => (4, 0),
        }
    }
}

/// The rules seen in training. A rule keeps its number when more are learned.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditRules(pub(crate) Vec<EditRule>);

impl EditRules {
    /// Adds the rules of `train`. Returns each word's rule, or `None` for a word without a lemma.
    pub(crate) fn learn<'a>(&mut self, train: &'a [Sentence]) -> Vec<Option<RuleId>> {
        let mut ids: HashMap<EditRule, RuleId> = self.0.iter().cloned().zip(0..).collect();
        let mut pairs = HashMap::new();
        let learn = |word: &'a Word| {
            let lemma = Some(word.lemma().trim()).filter(|lemma| !matches!(*lemma, "" | "_"))?;
            Some(*pairs.entry((word.form(), lemma)).or_insert_with(|| {
                let rule = EditRule::between(&Spelling::new(&word.form), lemma);
                *ids.entry(rule).or_insert_with_key(|rule| {
                    self.0.push(rule.clone());
                    self.0.len() as RuleId - 1
                })
            }))
        };
        train.iter().flat_map(Sentence::words).map(learn).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn get(&self, id: RuleId) -> &EditRule {
        &self.0[id as usize]
    }

    /// Whether rules read from a file give lemmas that can be written as CoNLL-U.
    pub(crate) fn is_sound(&self) -> bool {
        let clean = |text: &String| !text.contains(['\t', '\n', '\r']);
        self.0.iter().all(|rule| match rule {
            EditRule::Edit { prefix, suffix, .. } => prefix.iter().chain(suffix).all(clean),
            EditRule::Absolute(lemma) => clean(lemma),
            EditRule::Verbatim => true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{EditRule, Spelling};
    use crate::random::Random;

    fn by_analogy(form: &str, lemma: &str, other: &str) -> Option<String> {
        EditRule::between(&Spelling::new(form), lemma).apply(&Spelling::new(other))
    }

    #[test]
    fn a_rule_rebuilds_the_lemma_that_it_came_from() {
        let letters = ['a', 'b', 'B', 'é', 'É', 'ß', 'İ', 'Σ', 'ς', '가', '-', '\''];
        let mut random = Random::new(1);
        let mut text = || -> String {
            (0..=random.below(7)).map(|_| letters[random.below(letters.len())]).collect()
        };
        for _ in 0..5000 {
            let (form, lemma) = (text(), text());
            assert_eq!(by_analogy(&form, &lemma, &form), Some(lemma), "{form}");
        }
    }

    #[test]
    fn rules_carry_over_to_other_words() {
        assert_eq!(by_analogy("Cities", "city", "PARTIES").unwrap(), "party");
        assert_eq!(by_analogy("gemacht", "machen", "gesagt").unwrap(), "sagen");
        assert_eq!(by_analogy("PARIS", "Paris", "rome").unwrap(), "Rome");
        assert_eq!(by_analogy("was", "be", "is").unwrap(), "be");
        assert_eq!(by_analogy("«", "«", "»").unwrap(), "»");
        assert_eq!(by_analogy("cities", "city", "dogs"), None);
    }

    #[test]
    fn a_lemma_is_never_empty_or_edged_with_spaces() {
        assert_eq!(by_analogy("dogs", "dog", "s"), None);
        assert_eq!(by_analogy("dogs", "dog", "a s").unwrap(), "a");
        assert_eq!(Spelling::new("\u{200b}").unchanged(), "\u{200b}");
    }
}
