//! A sliding window of pre-tokens, each with its attributes and the label of the boundary after it.

use compact_str::CompactString;
use hashbrown::HashMap;

use super::lexicon::{TokenInfo, TokenLexicon};
use super::pretokenize::{Class, PreTokenSpan, ends_paragraph, line_breaks};
use crate::corpus::{Sentence, normalize};
use crate::hash;
use crate::template::{ABSENT, Attribute, Columns};

/// How many pre-tokens of context a template or the GRU may read on either side of a boundary.
pub(super) const REACH: usize = 8;
/// A paragraph is labelled in chunks of this many pre-tokens. The GRU reads a chunk at a time, so
/// its results do not depend on how the input is divided into blocks.
const CHUNK: usize = 64;
/// Joining stops before a token would exceed this many pre-tokens, or this many bytes.
const MAX_JOINED: usize = 256;
const MAX_JOINED_BYTES: usize = 4096;
/// The cache of spellings is emptied at this many entries. It holds none longer than 24 bytes.
const MAX_CACHED: usize = 1 << 16;

/// What follows a pre-token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Boundary {
    Join,
    Token,
    Sentence,
}

/// The token and the sentence up to a pre-token, according to the labels so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    /// The token's key in the lexicon.
    pub(super) token: u32,
    /// The number of pre-tokens in the token so far.
    pub(super) pieces: u16,
    /// The number of tokens in the sentence so far.
    pub(super) length: u16,
    pub(super) verbs: u8,
    pub(super) brackets: u8,
    pub(super) quoted: bool,
    /// The form of the sentence's first pre-token.
    pub(super) first: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PreToken {
    pub(super) span: PreTokenSpan,
    /// The hash of the normalized form in lower case.
    pub(super) form: u32,
    pub(super) class: Class,
    pub(super) info: TokenInfo,
    /// The number of its paragraph. No template reads beyond the paragraph.
    paragraph: u32,
    pub(super) starts_chunk: bool,
    /// Whether it ends its paragraph.
    pub(super) is_last: bool,
    pub(super) boundary: Boundary,
    /// The log-odds that a sentence ends here, less the segmenter's threshold.
    pub(super) end_log_odds: f32,
    pub(super) history: History,
}

impl PreToken {
    /// Sets the history of this pre-token, which follows `before` or else starts a sentence.
    fn set_history(&mut self, before: Option<&PreToken>) {
        let (token, first) = (self.form, self.form);
        let fresh = History { token, pieces: 1, length: 1, first, ..History::default() };
        let mut history = match before.map(|pre_token| (pre_token.boundary, pre_token.history)) {
            None | Some((Boundary::Sentence, _)) => fresh,
            Some((Boundary::Token, past)) => {
                History { token, pieces: 1, length: past.length.saturating_add(1), ..past }
            }
            Some((Boundary::Join, past)) => {
                let token = TokenLexicon::extend(past.token, self.form);
                History { token, pieces: past.pieces + 1, ..past }
            }
        };
        history.verbs = history.verbs.saturating_add(self.info.is_finite().into());
        match self.class {
            Class::Opening => history.brackets = history.brackets.saturating_add(1),
            Class::Closing => history.brackets = history.brackets.saturating_sub(1),
            Class::Quote if self.form == hash::symbol("\"") => history.quoted ^= true,
            _ => {}
        }
        self.history = history;
    }
}

/// What all pre-tokens of one spelling share.
#[derive(Clone, Copy)]
struct Spelling {
    form: u32,
    class: Class,
    info: TokenInfo,
    /// Where its attributes start in [`Window::rows`].
    row: u32,
}

#[derive(Default)]
pub(super) struct Window<'a> {
    pub(super) pre_tokens: Vec<PreToken>,
    /// A row of attribute values for each pre-token.
    values: Vec<u32>,
    attributes: &'a [Attribute],
    /// Whether each line is a paragraph.
    by_line: bool,
    paragraph: u32,
    /// The position of the next pre-token in its chunk.
    position: usize,
    /// The spellings met lately.
    cache: HashMap<CompactString, Spelling>,
    rows: Vec<u32>,
    scratch: (Sentence, Columns),
}

impl<'a> Window<'a> {
    pub(super) fn new(attributes: &'a [Attribute], by_line: bool) -> Self {
        let scratch = (Sentence::from_forms([""]), Columns::default());
        Self { attributes, by_line, scratch, ..Self::default() }
    }

    /// Adds a pre-token. `lexicon` is the same in each call.
    pub(super) fn push(&mut self, text: &str, span: PreTokenSpan, lexicon: &TokenLexicon) {
        let spelling = span.stand_in.unwrap_or(span.text(text));
        let cached = self.cache.get(spelling).copied();
        let Spelling { form, class, info, row } =
            cached.unwrap_or_else(|| self.describe(spelling, lexicon));
        self.values.extend_from_slice(&self.rows[row as usize..][..self.attributes.len()]);
        let gap = span.gap(text);
        let is_last = span.next == text.len()
            || if self.by_line { line_breaks(gap) > 0 } else { ends_paragraph(gap) };
        let mut pre_token = PreToken {
            span,
            form,
            class: if span.stand_in.is_some() { Class::Whole } else { class },
            info,
            paragraph: self.paragraph,
            starts_chunk: self.position == 0,
            is_last,
            boundary: Boundary::Token,
            end_log_odds: 0.0,
            history: History::default(),
        };
        // Inside a paragraph, the history is filled in when the pre-token before is labelled.
        if self.pre_tokens.last().is_none_or(|before| before.is_last) {
            pre_token.set_history(None);
        }
        self.pre_tokens.push(pre_token);
        self.paragraph = self.paragraph.wrapping_add(is_last.into());
        self.position = if is_last { 0 } else { (self.position + 1) % CHUNK };
    }

    /// The end index of the last chunk that can be labelled, as its right context is in the window.
    pub(super) fn ready_end(&self) -> usize {
        let open = self.pre_tokens.iter().rev().take(REACH).take_while(|p| !p.is_last).count();
        let starts = |&end: &usize| self.pre_tokens.get(end).is_none_or(|p| p.starts_chunk);
        (0..=self.pre_tokens.len() - open).rfind(starts).unwrap_or(0)
    }

    fn describe(&mut self, spelling: &str, lexicon: &TokenLexicon) -> Spelling {
        if self.rows.len().max(self.cache.len() * 8) >= MAX_CACHED * 8 {
            self.cache.clear();
            self.rows.clear();
        }
        let normalized = normalize(spelling);
        let (sentence, columns) = &mut self.scratch;
        sentence.words[0].set_form(&normalized);
        columns.fill(self.attributes, sentence);
        let row = self.rows.len() as u32;
        // Row 1 of `columns` is the scratch sentence's only word, and column 0 is always the form.
        self.rows.extend((0..self.attributes.len()).map(|column| columns.get(1, column)));
        let form = columns.get(1, 0);
        let shared = Spelling { form, class: Class::of(&normalized), info: lexicon.get(form), row };
        if spelling.len() <= 24 {
            self.cache.insert(spelling.into(), shared);
        }
        shared
    }

    /// Drops the first `count` pre-tokens, after `bytes` were dropped from the start of the text.
    pub(super) fn forget(&mut self, count: usize, bytes: usize) {
        self.pre_tokens.drain(..count);
        self.values.drain(..count * self.attributes.len());
        for PreToken { span, .. } in &mut self.pre_tokens {
            span.start -= bytes;
            (span.end, span.next) = (span.end - bytes, span.next - bytes);
        }
    }

    /// The pre-token `offset` places from the one at `index`, if it is in the same paragraph.
    #[inline(always)]
    pub(super) fn near(&self, index: usize, offset: isize) -> Option<&PreToken> {
        let pre_token = self.pre_tokens.get(index.wrapping_add_signed(offset))?;
        (pre_token.paragraph == self.pre_tokens[index].paragraph).then_some(pre_token)
    }

    #[inline(always)]
    pub(super) fn value(&self, index: usize, offset: isize, column: usize) -> u32 {
        let row = index.wrapping_add_signed(offset);
        self.near(index, offset)
            .map_or(ABSENT, |_| self.values[row * self.attributes.len() + column])
    }

    /// The index of the first pre-token of the token that contains the pre-token `index`.
    pub(super) fn token_start(&self, index: usize) -> usize {
        index + 1 - usize::from(self.pre_tokens[index].history.pieces)
    }

    /// Whether the pre-token after `index` may belong to the same token.
    #[inline]
    pub(super) fn may_join(&self, index: usize) -> bool {
        let (pre_token, start) = (&self.pre_tokens[index], self.token_start(index));
        self.near(index, 1).is_some_and(|next| {
            pre_token.class != Class::Whole
                && next.class != Class::Whole
                && index - start + 1 < MAX_JOINED
                && next.span.end - self.pre_tokens[start].span.start <= MAX_JOINED_BYTES
        })
    }

    /// Labels the boundary after `index`; boundaries are labelled in order. The end of a paragraph
    /// always ends a sentence, and a join that is not allowed becomes the end of a token.
    #[inline]
    pub(super) fn label(&mut self, index: usize, boundary: Boundary, end_log_odds: f32) {
        let (boundary, end_log_odds) = match boundary {
            _ if self.pre_tokens[index].is_last => (Boundary::Sentence, f32::INFINITY),
            Boundary::Join if !self.may_join(index) => (Boundary::Token, end_log_odds),
            _ => (boundary, end_log_odds),
        };
        let (labelled, rest) = self.pre_tokens.split_at_mut(index + 1);
        let pre_token = &mut labelled[index];
        (pre_token.boundary, pre_token.end_log_odds) = (boundary, end_log_odds);
        if let Some(next) = rest.first_mut() {
            next.set_history(Some(pre_token));
        }
    }
}
