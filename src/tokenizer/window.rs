//! A sliding window of pre-tokens, each with its attributes and the label of the boundary after it.

use compact_str::CompactString;
use hashbrown::HashMap;

use super::lexicon::{TokenInfo, TokenLexicon};
use super::pre_token::{Boundary, History, LinePosition, PreToken};
use super::pretokenize::{
    Appearance, Bond, Class, PreTokenSpan, Sign, ends_paragraph, line_breaks,
};
use crate::corpus::{Folding, Sentence};
use crate::template::{ABSENT, Attribute, Columns};

/// How many pre-tokens of context a template or the GRU may read on either side of a boundary.
pub(super) const REACH: usize = 8;
/// How many pre-tokens the conventions of writing may read on either side, which is at least [`REACH`].
pub(super) const CONTEXT: usize = 40;
/// A paragraph is labelled in chunks of this many pre-tokens. The GRU reads a chunk at a time, so
/// its results do not depend on how the input is divided into blocks.
const CHUNK: usize = 64;
/// Joining stops before a token would exceed this many pre-tokens, or this many bytes.
const MAX_JOINED: usize = 256;
const MAX_JOINED_BYTES: usize = 4096;
/// The cache of spellings is emptied at this many entries. It holds none longer than 24 bytes.
const MAX_CACHED: usize = 1 << 16;

/// What all pre-tokens of one spelling share.
#[derive(Clone, Copy)]
struct Spelling {
    form: u32,
    class: Class,
    info: TokenInfo,
    appearance: Appearance,
    /// Where its attributes start in [`Window::rows`].
    row: u32,
}

pub(super) struct Window<'a> {
    pub(super) pre_tokens: Vec<PreToken>,
    /// A row of attribute values for each pre-token.
    values: Vec<u32>,
    attributes: &'a [Attribute],
    pub(super) folding: &'a Folding,
    /// Whether each line is a paragraph.
    by_line: bool,
    paragraph: u32,
    /// The position of the next pre-token in its chunk.
    position: usize,
    /// The position of the next pre-token in its line, whose `column` is where that starts.
    line: LinePosition,
    /// The spellings met lately.
    cache: HashMap<CompactString, Spelling>,
    rows: Vec<u32>,
    scratch: (Sentence, Columns),
}

impl<'a> Window<'a> {
    pub(super) fn new(attributes: &'a [Attribute], folding: &'a Folding, by_line: bool) -> Self {
        Self {
            pre_tokens: Vec::new(),
            values: Vec::new(),
            attributes,
            folding,
            by_line,
            paragraph: 0,
            position: 0,
            line: LinePosition { is_first: true, ..LinePosition::default() },
            cache: HashMap::new(),
            rows: Vec::new(),
            scratch: (Sentence::from_forms([""]), Columns::default()),
        }
    }

    /// Empties the window for another text, and keeps what it knows of spellings.
    pub(super) fn clear(&mut self) {
        self.pre_tokens.clear();
        self.values.clear();
        (self.position, self.line) =
            (0, LinePosition { is_first: true, ..LinePosition::default() });
    }

    /// Adds a pre-token. `lexicon` is the same in each call.
    pub(super) fn push(&mut self, text: &str, span: PreTokenSpan, lexicon: &TokenLexicon) {
        let spelling = span.stand_in.unwrap_or(span.text(text));
        let cached = self.cache.get(spelling).copied();
        let Spelling { form, class, info, appearance, row } =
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
            dotted: None,
            appearance,
            line: self.advance_line(text, span, appearance, is_last),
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
        if pre_token.line.is_first && pre_token.is_letters() {
            self.mend_broken_word(text, lexicon);
        }
        if pre_token.is_letters() && pre_token.touches_next() {
            self.look_up_dotted(self.pre_tokens.len() - 1, lexicon);
        }
    }

    /// Sets [`PreToken::dotted`] for the pre-token `last`.
    pub(super) fn look_up_dotted(&mut self, last: usize, lexicon: &TokenLexicon) {
        let is_link = |pair: &&[PreToken]| {
            pair[0].is_letters()
                && matches!(pair[1].sign(), Sign::Period | Sign::Hyphen)
                && pair.iter().all(PreToken::touches_next)
        };
        let links =
            self.pre_tokens[..last].rchunks_exact(2).take(REACH / 2).take_while(is_link).count();
        let parts = &self.pre_tokens[last - 2 * links..=last];
        let key =
            parts.iter().map(|part| part.form).reduce(TokenLexicon::extend).filter(|_| links > 0);
        self.pre_tokens[last].dotted =
            key.and_then(|key| lexicon.get(key).usage.abbreviation(parts[0].class == Class::Upper));
    }

    /// The position of the next pre-token in its line.
    #[inline]
    fn advance_line(
        &mut self,
        text: &str,
        span: PreTokenSpan,
        appearance: Appearance,
        ends_paragraph: bool,
    ) -> LinePosition {
        let length = span.stand_in.map_or(appearance.length.into(), |_| span.end - span.start);
        let column = self.line.column.saturating_add(length as u16);
        let is_last = ends_paragraph || line_breaks(span.gap(text)) > 0;
        let position = LinePosition { column, is_last, ..self.line };
        self.line = if is_last {
            let previous = if ends_paragraph { 0 } else { column };
            LinePosition { previous, is_first: true, ..LinePosition::default() }
        } else {
            let column = column.saturating_add(span.spaced.into());
            LinePosition { column, is_first: false, ..position }
        };
        position
    }

    /// Removes the space from a line break after a hyphen, if the newest pre-token continues the word.
    /// The hyphen belongs to the word if it is a soft one, or if the two parts spell a known word.
    fn mend_broken_word(&mut self, text: &str, lexicon: &TokenLexicon) {
        // In `mother-in-law`, the hyphen at the end of the line is one of the compound's own.
        let is_compound = matches!(&self.pre_tokens[..], [.., link, _, _, _] if link.sign() == Sign::Hyphen && link.touches_next());
        match &mut self.pre_tokens[..] {
            [.., start, _] if start.is_last => {}
            [.., start, _] if start.is_letters() && start.span.text(text).ends_with('\u{ad}') => {
                (start.span.spaced, start.span.bond) = (false, Bond::Sure);
            }
            [.., start, hyphen, rest]
                if start.class.is_word()
                    && start.touches_next()
                    && hyphen.sign() == Sign::Hyphen =>
            {
                let word = [start.span.text(text), rest.span.text(text)].concat();
                let word =
                    lexicon.get(TokenLexicon::key(&self.folding.apply(&word).to_lowercase()));
                if word.usage.is_known_word() && start.is_letters() && !is_compound {
                    (start.span.bond, hyphen.span.bond) = (Bond::Sure, Bond::Sure);
                }
                // In "pre- and post-war", the hyphen is followed by a real space.
                hyphen.span.spaced &=
                    hyphen.span.bond != Bond::Sure && rest.info.has_tag(&["CCONJ"]);
            }
            _ => {}
        }
    }

    /// The end index of the last chunk that can be labelled, as its right context is in the window.
    pub(super) fn ready_end(&self) -> usize {
        let open = self.pre_tokens.iter().rev().take(CONTEXT).take_while(|p| !p.is_last).count();
        let starts = |&end: &usize| self.pre_tokens.get(end).is_none_or(|p| p.starts_chunk);
        (0..=self.pre_tokens.len() - open).rfind(starts).unwrap_or(0)
    }

    fn describe(&mut self, spelling: &str, lexicon: &TokenLexicon) -> Spelling {
        if self.rows.len().max(self.cache.len() * 8) >= MAX_CACHED * 8 {
            self.cache.clear();
            self.rows.clear();
        }
        let folded = self.folding.apply(spelling);
        let (sentence, columns) = &mut self.scratch;
        sentence.words[0].set_form(&folded);
        columns.fill(self.attributes, sentence);
        let row = self.rows.len() as u32;
        // Row 1 of `columns` is the scratch sentence's only word, and column 0 is always the form.
        self.rows.extend((0..self.attributes.len()).map(|column| columns.get(1, column)));
        let form = columns.get(1, 0);
        let class = Class::of(&folded);
        let appearance = Appearance::of(spelling, &folded, class);
        let shared = Spelling { form, class, info: lexicon.get(form), appearance, row };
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

    /// Whether the token that ends at the pre-token `last` has a capital inside its sentence.
    pub(super) fn is_name(&self, last: usize) -> bool {
        let first = &self.pre_tokens[self.token_start(last)];
        let follows_word =
            |before: &PreToken| before.class.is_word() || before.class == Class::Pause;
        first.class == Class::Upper
            && !first.appearance.is_all_caps
            && first.history.position > 0
            && self.near(self.token_start(last), -1).is_some_and(follows_word)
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
