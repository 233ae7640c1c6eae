//! Turns a treebank back into raw text, and labels the pre-tokens of that text.

use std::ops::Range;

use hashbrown::HashMap;

use super::detokenize::Detokenizer;
use crate::corpus::{Sentence, normalize};
use crate::neural::{self, Passage};
use crate::tokenizer::features::TokenizerTemplates;
use crate::tokenizer::gru::spell;
use crate::tokenizer::lexicon::{TokenInfo, TokenLexicon};
use crate::tokenizer::multiword::{Expansion, ExpansionCounts, lower};
use crate::tokenizer::pretokenize::scan_all;
use crate::tokenizer::window::{Boundary, REACH, Window};

/// A run of pre-tokens that makes a token, or several tokens that meet inside a pre-token.
pub(super) struct GoldToken {
    /// The index of its last pre-token.
    pub(super) last: usize,
    pub(super) info: TokenInfo,
    pub(super) expansion: Option<Expansion>,
}

pub(super) struct GoldText<'a> {
    pub(super) text: String,
    pub(super) window: Window<'a>,
    pub(super) boundaries: Vec<Boundary>,
    pub(super) tokens: Vec<GoldToken>,
}

/// Whether a space follows each token: by `# text` if that spells the tokens, or else by MISC.
fn spacing(sentence: &Sentence) -> Vec<bool> {
    let by_misc: Vec<_> = sentence.tokens().map(|token| token.space_after()).collect();
    let by_text = sentence.comment("text").map(normalize).and_then(|text| {
        let mut rest = &*text;
        let spaces = sentence.tokens().zip(&by_misc).map(|(token, &marked)| {
            rest = rest.trim_start().strip_prefix(&*normalize(token.form()))?;
            Some(if rest.is_empty() { marked } else { rest.starts_with(' ') })
        });
        spaces.collect()
    });
    by_text.unwrap_or(by_misc)
}

/// Whether any token is known to touch the next one.
pub(super) fn records_spacing(sentences: &[Sentence]) -> bool {
    sentences.iter().any(|sentence| spacing(sentence).contains(&false))
}

struct WrittenToken {
    start: usize,
    end: usize,
    ends_sentence: bool,
    info: TokenInfo,
    expansion: Option<Expansion>,
}

fn write(sentences: &[Sentence], detokenizer: Option<&Detokenizer>) -> (String, Vec<WrittenToken>) {
    let (mut text, mut tokens) = (String::new(), Vec::<WrittenToken>::new());
    for sentence in sentences {
        if sentence.starts_paragraph() {
            text.push_str("\n\n");
        }
        let mut spaces = spacing(sentence);
        if let Some(detokenizer) = detokenizer.filter(|_| !spaces.contains(&false)) {
            spaces = detokenizer.spacing(sentence);
        }
        for (token, space) in sentence.tokens().zip(spaces) {
            let (start, words) = (text.len(), &sentence.words[token.words.clone()]);
            text.push_str(normalize(token.form()).trim());
            if text.len() > start {
                let expansion = (words.len() > 1).then(|| Expansion {
                    words: words.iter().map(|word| lower(&word.form).into()).collect(),
                    as_tokens: false,
                });
                let (end, info) = (text.len(), TokenInfo::of(&words[0]));
                tokens.push(WrittenToken { start, end, ends_sentence: false, info, expansion });
            }
            text.extend(space.then_some(' '));
        }
        if let Some(last) = tokens.last_mut() {
            last.ends_sentence = true;
        }
    }
    (text, tokens)
}

impl<'a> GoldText<'a> {
    /// The window starts with the gold labels.
    pub(super) fn new(
        sentences: &[Sentence],
        templates: &'a TokenizerTemplates,
        detokenizer: Option<&Detokenizer>,
    ) -> Self {
        let (text, written) = write(sentences, detokenizer);
        let mut window = Window::new(&templates.attributes, false);
        let none = TokenLexicon::default();
        scan_all(&text, |span| window.push(&text, span, &none));
        let (mut boundaries, mut tokens, mut rest) = (Vec::new(), Vec::new(), &written[..]);
        for (last, pre_token) in window.pre_tokens.iter().enumerate() {
            let count = rest.iter().take_while(|token| token.end <= pre_token.span.end).count();
            let (inside, after) = rest.split_at(count);
            let Some(token) = inside.last().filter(|token| token.end == pre_token.span.end) else {
                boundaries.push(Boundary::Join);
                continue;
            };
            let expansion = if inside.len() > 1 && pre_token.span.stand_in.is_none() {
                let words = inside.iter().map(|token| lower(&text[token.start..token.end]).into());
                Some(Expansion { words: words.collect(), as_tokens: true })
            } else {
                token.expansion.clone()
            };
            boundaries.push(if token.ends_sentence { Boundary::Sentence } else { Boundary::Token });
            tokens.push(GoldToken { last, info: inside[0].info, expansion });
            rest = after;
        }
        let mut gold = Self { text, window, boundaries, tokens };
        gold.restore();
        gold
    }

    /// Puts the gold labels back into the window.
    pub(super) fn restore(&mut self) {
        for (index, &boundary) in self.boundaries.iter().enumerate() {
            self.window.label(index, boundary, 0.0);
        }
    }

    /// The text of the token that ends at the pre-token `last`.
    pub(super) fn token(&self, last: usize) -> &str {
        let pre_tokens = &self.window.pre_tokens;
        &self.text[pre_tokens[self.window.token_start(last)].span.start..pre_tokens[last].span.end]
    }

    /// A copy of `known` with this text's tokens, except those whose last pre-token is in `left_out`.
    pub(super) fn lexicon(&self, known: &TokenLexicon, left_out: &Range<usize>) -> TokenLexicon {
        let (mut lexicon, mut counts) = (known.clone(), HashMap::new());
        let kept = self.tokens.iter().filter(|token| !left_out.contains(&token.last));
        for &GoldToken { last, info, .. } in kept {
            let pre_tokens = &self.window.pre_tokens[self.window.token_start(last)..=last];
            if pre_tokens.len() > REACH {
                continue;
            }
            for (more, pre_token) in (0..).zip(pre_tokens.iter().rev()) {
                lexicon.add_prefix(pre_token.history.token, more);
            }
            let key = self.window.pre_tokens[last].history.token;
            lexicon.add_casing(key, pre_tokens[0].class, pre_tokens[0].history.length <= 1);
            *counts.entry((key, info)).or_insert(0u32) += 1;
        }
        // The commonest tags of a token are set last, and so overwrite the others.
        let mut counts: Vec<_> = counts.into_iter().map(|((key, e), n)| (key, n, e)).collect();
        counts.sort_unstable();
        counts.into_iter().for_each(|(key, _, info)| lexicon.set_tags(key, info));
        lexicon
    }

    /// Gives the pre-tokens in and around `range` their entries in `lexicon`.
    pub(super) fn look_up(&mut self, lexicon: &TokenLexicon, range: &Range<usize>) {
        let around =
            range.start.saturating_sub(REACH)..self.boundaries.len().min(range.end + REACH);
        for pre_token in &mut self.window.pre_tokens[around] {
            pre_token.info = lexicon.get(pre_token.form);
        }
        self.restore();
    }

    pub(super) fn expansion_counts(&self) -> ExpansionCounts<'_> {
        let mut counts = ExpansionCounts::new();
        if self.tokens.iter().any(|token| token.expansion.is_some()) {
            for token in &self.tokens {
                let seen = counts.entry(lower(self.token(token.last)).into()).or_default();
                *seen.entry(token.expansion.as_ref()).or_default() += 1;
            }
        }
        counts
    }

    /// The paragraphs, as examples for the GRU. Their ends get no label, as for the classifiers.
    pub(super) fn passages(&self) -> Vec<Passage> {
        let (mut passages, mut characters, mut labels) = (Vec::new(), Vec::new(), Vec::new());
        for (pre_token, boundary) in self.window.pre_tokens.iter().zip(&self.boundaries) {
            let last = spell(&self.text, pre_token, &mut characters);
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
