//! Labels the pre-tokens of a treebank's text with the treebank's boundaries.

use std::ops::Range;

use compact_str::CompactString;

use super::written::{WrittenText, WrittenToken, gold_split};
use crate::neural::{self, Passage};
use crate::tokenizer::conventions::label;
use crate::tokenizer::features::TokenizerTemplates;
use crate::tokenizer::gru::spell;
use crate::tokenizer::lexicon::{TokenInfo, TokenLexicon};
use crate::tokenizer::multiword::{GoldSplit, Split, TokenCounts, lower};
use crate::tokenizer::pre_token::Boundary;
use crate::tokenizer::pretokenize::scan_all;
use crate::tokenizer::window::{CONTEXT, Window};

/// A run of pre-tokens that makes a token, or several tokens that meet inside a pre-token.
pub(super) struct GoldToken {
    /// The index of its last pre-token.
    pub(super) last: usize,
    /// Its text, folded and in lower case.
    pub(super) lower: CompactString,
    /// What the lexicon records of each of its words.
    pub(super) infos: Vec<TokenInfo>,
    pub(super) split: Option<GoldSplit>,
    /// Whether it is misspelt, and so shows little of how that spelling is used elsewhere.
    pub(super) is_typo: bool,
}

impl GoldToken {
    pub(super) fn is_split_as(&self, split: &Split) -> bool {
        self.split.as_ref().is_some_and(|gold| {
            gold.expansion.as_tokens == split.as_tokens()
                && gold.expansion.words == split.lower_words()
        })
    }
}

pub(super) struct GoldText<'a> {
    pub(super) text: String,
    pub(super) window: Window<'a>,
    pub(super) boundaries: Vec<Boundary>,
    pub(super) tokens: Vec<GoldToken>,
}

impl<'a> GoldText<'a> {
    /// The window starts with the gold labels.
    pub(super) fn new(written: WrittenText<'a>, templates: &'a TokenizerTemplates) -> Self {
        let WrittenText { text, tokens: written, folding, .. } = written;
        let mut window = Window::new(&templates.attributes, folding, false);
        let none = TokenLexicon::default();
        scan_all(&text, |span| window.push(&text, span, &none));
        let (mut boundaries, mut tokens, mut rest) = (Vec::new(), Vec::new(), &written[..]);
        for (last, pre_token) in window.pre_tokens.iter().enumerate() {
            let count =
                rest.iter().take_while(|token| token.span.end <= pre_token.span.end).count();
            let (inside, after) = rest.split_at(count);
            let Some(token) = inside.last().filter(|token| token.span.end == pre_token.span.end)
            else {
                boundaries.push(Boundary::Join);
                continue;
            };
            let (infos, split) = match inside {
                [_] => (token.infos.clone(), token.split.clone()),
                _ => {
                    let infos: Vec<_> = inside.iter().map(|token| token.infos[0]).collect();
                    let form =
                        |token: &WrittenToken| lower(&text[token.span.clone()], folding).into();
                    // A space that one writer left out is no reason to split that spelling elsewhere.
                    let is_whole = pre_token.span.stand_in.is_some() || inside[0].lacks_space;
                    let split = gold_split(inside.iter().map(form).collect(), &infos, true);
                    (infos, (!is_whole).then_some(split))
                }
            };
            boundaries.push(if token.ends_sentence { Boundary::Sentence } else { Boundary::Token });
            let lower = lower(&text[inside[0].span.start..token.span.end], folding).into();
            tokens.push(GoldToken { last, lower, infos, split, is_typo: token.is_typo });
            rest = after;
        }
        let mut gold = Self { text, window, boundaries, tokens };
        gold.restore();
        gold
    }

    /// Puts the gold labels back into the window.
    pub(super) fn restore(&mut self) {
        for (index, &boundary) in self.boundaries.iter().enumerate() {
            label(&mut self.window, index, boundary, 0.0);
        }
    }

    /// Gives the pre-tokens in and around `range` their entries in `lexicon`.
    pub(super) fn look_up(&mut self, lexicon: &TokenLexicon, range: &Range<usize>) {
        let around =
            range.start.saturating_sub(CONTEXT)..self.boundaries.len().min(range.end + CONTEXT);
        for index in around {
            let pre_token = &mut self.window.pre_tokens[index];
            pre_token.info = lexicon.get(pre_token.form);
            self.window.look_up_dotted(index, lexicon);
        }
        self.restore();
    }

    /// Counts how the tokens are split, except those whose last pre-token is in `left_out`.
    pub(super) fn token_counts(&self, left_out: &Range<usize>) -> TokenCounts<'_> {
        let mut counts = TokenCounts::default();
        if self.tokens.iter().any(|token| token.split.is_some()) {
            for token in self.tokens.iter().filter(|token| !left_out.contains(&token.last)) {
                match &token.split {
                    Some(split) => counts.add_split(
                        &token.lower,
                        split,
                        token.is_typo,
                        self.window.is_name(token.last),
                    ),
                    None if token.is_typo => {}
                    None => counts.add_whole(&token.lower),
                }
            }
        }
        counts
    }

    /// The paragraphs, as examples for the GRU. Their ends get no label, as for the classifiers.
    pub(super) fn passages(&self) -> Vec<Passage> {
        let (mut passages, mut characters, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        for (pre_token, boundary) in self.window.pre_tokens.iter().zip(&self.boundaries) {
            let last = spell(&self.text, self.window.folding, pre_token, &mut characters);
            labels.resize(characters.len(), None);
            if pre_token.is_last {
                passages.push(characters.drain(..).zip(labels.drain(..)).collect());
            } else {
                labels[last] = Some(match boundary {
                    Boundary::Join => neural::BoundaryClass::None,
                    Boundary::Token => neural::BoundaryClass::Token,
                    Boundary::Sentence => neural::BoundaryClass::Sentence,
                });
            }
        }
        passages
    }

    /// The F1, in percent, of the tokens or sentences that the window's present labels give.
    pub(super) fn f1(&self, level: Boundary) -> f64 {
        let (mut right, mut total, mut aligned) = (0, 0, true);
        for (pre_token, &gold) in self.window.pre_tokens.iter().zip(&self.boundaries) {
            let [found, wanted] = [pre_token.boundary, gold].map(|at| at as u8 >= level as u8);
            if found || wanted {
                total += usize::from(found) + usize::from(wanted);
                right += usize::from(aligned && found && wanted);
                aligned = found && wanted;
            }
        }
        200.0 * right as f64 / total.max(1) as f64
    }
}
