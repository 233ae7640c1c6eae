//! Builds the lexicon of the tokens, words and abbreviations of a treebank.

use std::ops::Range;

use hashbrown::HashMap;

use super::gold::{GoldText, GoldToken};
use crate::hash;
use crate::tokenizer::lexicon::TokenLexicon;
use crate::tokenizer::multiword::bare;
use crate::tokenizer::pre_token::Boundary;
use crate::tokenizer::pretokenize::{Class, Sign};
use crate::tokenizer::usage::{Abbreviation, Usage};
use crate::tokenizer::window::REACH;

/// How often a word had a period or lacked one, and what followed if the sentence went on.
#[derive(Default)]
struct PeriodCounts {
    total: u32,
    /// The periods that belong to the token, or after which the sentence goes on.
    abbreviating: u32,
    before_capital: u32,
    before_number: u32,
}

impl GoldText<'_> {
    /// A copy of `known` with this text's tokens, except those whose last pre-token is in `left_out`.
    pub(super) fn lexicon(&self, known: &TokenLexicon, left_out: &Range<usize>) -> TokenLexicon {
        let (mut lexicon, mut counts) = (known.clone(), HashMap::new());
        let kept = || self.tokens.iter().filter(|token| !left_out.contains(&token.last));
        for token in kept() {
            let pre_tokens =
                &self.window.pre_tokens[self.window.token_start(token.last)..=token.last];
            if pre_tokens.len() > REACH {
                continue;
            }
            for (more, pre_token) in (0..).zip(pre_tokens.iter().rev()) {
                lexicon.add_prefix(pre_token.history.token, more);
            }
            let key = self.window.pre_tokens[token.last].history.token;
            lexicon.add_casing(key, pre_tokens[0].class, pre_tokens[0].history.length <= 1);
            if let [apostrophe, word] = pre_tokens
                && apostrophe.sign() == Sign::SingleQuote
            {
                lexicon.usage_mut(word.form).add(Usage::ELIDED);
            }
            *counts.entry((key, token.infos[0])).or_insert(0u32) += 1;
        }
        // The commonest tags of a token are set last, and so overwrite the others.
        let mut counts: Vec<_> =
            counts.into_iter().map(|((key, info), n)| (key, n, info)).collect();
        counts.sort_unstable();
        counts.into_iter().for_each(|(key, _, info)| lexicon.set_tags(key, info));
        kept().for_each(|token| self.add_words(token, &mut lexicon));
        self.add_abbreviations(left_out, &mut lexicon);
        lexicon
    }

    fn add_words(&self, token: &GoldToken, lexicon: &mut TokenLexicon) {
        let history = &self.window.pre_tokens[token.last].history;
        let Some(split) = &token.split else {
            if usize::from(history.pieces) <= REACH && !token.is_typo {
                add_word(&token.lower, history.token, lexicon);
            }
            return;
        };
        for (word, &info) in split.expansion.words.iter().zip(&token.infos) {
            let key = TokenLexicon::key(bare(word));
            add_word(bare(word), key, lexicon);
            lexicon.add_tags(key, info);
        }
    }

    /// Records the words that are mostly followed by a period that ends no sentence.
    fn add_abbreviations(&self, left_out: &Range<usize>, lexicon: &mut TokenLexicon) {
        let mut counts = HashMap::<_, PeriodCounts>::new();
        for (index, near) in self.window.pre_tokens.windows(3).enumerate() {
            let [word, period, next] = near else { continue };
            if left_out.contains(&index) || !word.is_letters() || word.history.pieces > 1 {
                continue;
            }
            let seen = counts.entry((word.form, word.class == Class::Upper)).or_default();
            seen.total += 1;
            let goes_on = self.boundaries[index + 1] == Boundary::Token;
            let is_followed =
                next.class.is_word() || matches!(next.class, Class::Pause | Class::Opening);
            if period.sign() == Sign::Period && word.touches_next() && is_followed && goes_on {
                seen.abbreviating += 1;
                seen.before_capital += u32::from(next.class == Class::Upper);
                seen.before_number += u32::from(next.class == Class::Number);
            }
        }
        for ((key, is_capitalized), seen) in counts {
            let usage = lexicon.get(key).usage;
            if let Some(kind) = seen.kind().filter(|_| usage.abbreviation(is_capitalized).is_none())
            {
                lexicon.usage_mut(key).set_abbreviation(is_capitalized, kind);
            }
        }
    }
}

impl PeriodCounts {
    fn kind(&self) -> Option<Abbreviation> {
        if 2 * self.abbreviating <= self.total {
            return (self.before_number >= 2).then_some(Abbreviation::BeforeNumber);
        }
        let is_title = 5 * self.before_capital >= 4 * self.total;
        Some(if is_title { Abbreviation::Title } else { Abbreviation::Plain })
    }
}

fn add_word(word: &str, key: u32, lexicon: &mut TokenLexicon) {
    let usage = lexicon.usage_mut(key);
    if usage.has(Usage::WORD) {
        return;
    }
    usage.add(Usage::WORD);
    let starts = word.char_indices().take_while(|(_, c)| c.is_alphabetic());
    for (end, _) in starts.take(Usage::WORD_START_LENGTHS.end).skip(Usage::WORD_START_LENGTHS.start)
    {
        lexicon.usage_mut(hash::symbol(&word[..end])).add(Usage::WORD_START);
    }
}
