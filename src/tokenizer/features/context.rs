//! Computes the values that the tokenizer's templates read.

use super::matches::Matches;
use super::vocabulary::{Atom, Property, StemProperty};
use crate::hash;
use crate::linear::{Decision, Lead};
use crate::template::{ABSENT, Valuation};
use crate::tokenizer::classifier::{Classifier, lead};
use crate::tokenizer::lexicon::{TokenInfo, TokenLexicon};
use crate::tokenizer::multiword::{Split, SplitRule, bare};
use crate::tokenizer::pre_token::{Boundary, PreToken};
use crate::tokenizer::pretokenize::Class;
use crate::tokenizer::usage::Usage;
use crate::tokenizer::window::Window;

/// The boundary that a question is about, as the templates read it.
pub(super) struct QuestionContext<'a> {
    pub(super) window: &'a Window<'a>,
    pub(super) index: usize,
    pub(super) lexicon: &'a TokenLexicon,
    pub(super) matches: Matches,
    pub(super) guess: u32,
    /// The split that is asked about, if any.
    pub(super) split: Option<&'a Split<'a>>,
}

#[inline(always)]
fn property(pre_token: &PreToken, property: Property) -> u32 {
    match property {
        // The gap after a paragraph says nothing, and a file may or may not end in one.
        Property::Space if pre_token.is_last => ABSENT,
        Property::Space => pre_token.span.spaced.into(),
        Property::Class => pre_token.class as u32,
        Property::Joined => (pre_token.boundary == Boundary::Join).into(),
        Property::Tag => pre_token.info.tag.into(),
        Property::Inflection => pre_token.info.inflection.into(),
        Property::Casing => pre_token.info.casing().into(),
        Property::Known => pre_token.info.status().into(),
        Property::Case => pre_token.info.case() as u32,
        Property::Attested => attested(pre_token.info),
        Property::Abbreviation => {
            let kind = pre_token.info.usage.abbreviation(pre_token.class == Class::Upper);
            kind.map_or(0, |kind| kind as u32)
        }
    }
}

/// 2 for a word of the treebank, 1 for one that only plain text has, and 0 for any other.
fn attested(info: TokenInfo) -> u32 {
    if info.usage.has(Usage::WORD) { 2 } else { info.usage.has(Usage::ATTESTED).into() }
}

fn stem_property(split: &Split, property: StemProperty, lexicon: &TokenLexicon) -> u32 {
    let stem = bare(&split.stem);
    let prefix =
        |length: usize| stem.char_indices().nth(length).map_or(stem, |(end, _)| &stem[..end]);
    match property {
        _ if stem.is_empty() => ABSENT,
        StemProperty::Form => hash::symbol(stem),
        StemProperty::Known => attested(split.info),
        StemProperty::Tag => split.info.tag.into(),
        StemProperty::Length => stem.chars().count() as u32,
        StemProperty::Start => {
            let starts_word = |&length: &usize| {
                lexicon.get(hash::symbol(prefix(length))).usage.has(Usage::WORD | Usage::WORD_START)
            };
            Usage::WORD_START_LENGTHS.take_while(starts_word).last().unwrap_or(0) as u32
        }
        StemProperty::Prefix(length) => hash::symbol(prefix(length)),
        StemProperty::Suffix(length) => hash::symbol(
            stem.char_indices().nth_back(length - 1).map_or(stem, |(start, _)| &stem[start..]),
        ),
    }
}

/// A hash of the words of a rule.
fn words(rule: Option<&SplitRule>) -> u32 {
    let words = rule.iter().flat_map(|rule| &rule.expansion.words);
    words.fold(0, |key, word| TokenLexicon::extend(key, hash::symbol(word)))
}

/// Puts a small value of each of the rules of a split into one.
fn of_rules(split: &Split, value: fn(&SplitRule) -> u32) -> u32 {
    split.rules().fold(0, |values, rule| values << 8 | value(rule))
}

impl Valuation<Atom> for QuestionContext<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        let Self { window, index, lexicon, matches, guess, split } = *self;
        let pre_token = &window.pre_tokens[index];
        let history = &pre_token.history;
        match *atom {
            Atom::Column(offset, column) => window.value(index, offset, column),
            Atom::PreToken(offset, name) => {
                window.near(index, offset).map_or(ABSENT, |pre_token| property(pre_token, name))
            }
            Atom::TokenTag => lexicon.get(history.token).tag.into(),
            Atom::TokenKnown => lexicon.get(history.token).status().into(),
            Atom::TokenForm => history.token,
            Atom::TokenPieces => history.pieces.into(),
            Atom::TokenExtended => window.near(index, 1).map_or(ABSENT, |next| {
                lexicon.get(TokenLexicon::extend(history.token, next.form)).status().into()
            }),
            Atom::Before => matches.before.into(),
            Atom::After => matches.after.into(),
            Atom::Across => matches.across.into(),
            Atom::Length => history.length.into(),
            Atom::Verbs => history.verbs.into(),
            Atom::Brackets => history.brackets.into(),
            Atom::Quoted => history.quoted.into(),
            Atom::First => history.first,
            Atom::Stem(name) => split.map_or(ABSENT, |split| stem_property(split, name, lexicon)),
            Atom::RulePrefix => split.map_or(ABSENT, |split| words(split.prefix)),
            Atom::RuleEnding => split.map_or(ABSENT, |split| words(split.ending)),
            Atom::RuleKind => split.map_or(ABSENT, |split| {
                of_rules(split, |rule| {
                    1 + 2 * rule.place as u32 + u32::from(rule.evidence.is_composed)
                })
            }),
            Atom::RuleSupport => {
                split.map_or(ABSENT, |split| of_rules(split, |rule| rule.evidence.support.into()))
            }
            Atom::Guess => guess,
        }
    }

    fn values(&self, _: &Atom, _: impl FnMut(u32)) {}
}

/// A question whose later templates are skipped if its answer is clear.
pub(super) struct YesOrNo<'a> {
    pub(super) context: QuestionContext<'a>,
    pub(super) classifier: &'a Classifier,
}

impl Valuation<Atom> for YesOrNo<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        self.context.value(atom)
    }

    fn values(&self, _: &Atom, _: impl FnMut(u32)) {}
}

impl Decision<Atom> for YesOrNo<'_> {
    fn may_skip(&self) -> bool {
        true
    }

    #[inline]
    fn lead(&self, scores: &[i32]) -> Lead {
        lead(self.classifier, scores[0], self.context.guess == 1)
    }
}
