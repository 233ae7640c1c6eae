//! A stretch of pre-tokens, with what models read of each and what is decided about it.

use compact_str::CompactString;
use hashbrown::HashMap;

use super::lexicon::{Entry, Lexicon};
use super::scan::{Cut, Kind, ends_paragraph, kind, line_breaks};
use crate::corpus::{Sentence, normalize};
use crate::hash;
use crate::template::{ABSENT, Attribute, Columns};

/// How many pre-tokens a decision may read on either side of its boundary.
pub(super) const REACH: usize = 8;
/// A paragraph is decided in chunks of this many pre-tokens, however its bytes arrive.
const CHUNK: usize = 64;
/// No pre-token is joined to a token of this many pre-tokens, or beyond this many bytes.
const MAX_JOINED: (usize, usize) = (256, 4096);
/// The cache of spellings is emptied at this size, and holds none that is longer than 24 bytes.
const MAX_CACHED: usize = 1 << 16;

/// What follows a pre-token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Boundary {
    Join,
    Token,
    Sentence,
}

/// A coarse kind of pre-token. Models store these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Lower,
    Upper,
    Caseless,
    Number,
    Unspaced,
    /// Punctuation that can end a sentence.
    Stop,
    /// Punctuation that parts clauses.
    Pause,
    Opening,
    Closing,
    Quote,
    Symbol,
    /// An address or an emoji, which is never joined to anything.
    Whole,
}

impl Class {
    pub(super) const COUNT: usize = Self::Whole as usize + 1;

    pub(super) fn of(normalized: &str) -> Self {
        let first = normalized.chars().next().unwrap_or(' ');
        match (kind(first), first) {
            (Kind::Letter, _) if first.is_lowercase() => Self::Lower,
            (Kind::Letter, _) if first.is_uppercase() => Self::Upper,
            (Kind::Letter, _) => Self::Caseless,
            (Kind::Digit, _) => Self::Number,
            (Kind::Unspaced, _) => Self::Unspaced,
            (Kind::Emoji | Kind::Regional | Kind::Mark, _) => Self::Whole,
            (_, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '؟' | '۔' | '।' | '॥' | '։' | '።') => {
                Self::Stop
            }
            (_, ',' | ';' | ':' | '，' | '、' | '；' | '：' | '،' | '؛') => Self::Pause,
            (_, '(' | '[' | '{' | '（' | '「' | '『' | '《' | '¿' | '¡') => Self::Opening,
            (_, ')' | ']' | '}' | '）' | '」' | '』' | '》') => Self::Closing,
            (_, '"' | '\'') => Self::Quote,
            _ => Self::Symbol,
        }
    }

    pub(super) fn is_word(self) -> bool {
        matches!(self, Self::Lower | Self::Upper | Self::Caseless | Self::Number)
    }
}

/// What the decisions so far say about the token and the sentence that reach up to a pre-token.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    /// The token's key in the lexicon.
    pub(super) token: u32,
    /// The pre-tokens in the token.
    pub(super) pieces: u16,
    /// The tokens in the sentence.
    pub(super) length: u16,
    pub(super) verbs: u8,
    pub(super) brackets: u8,
    pub(super) quoted: bool,
    /// The form of the sentence's first pre-token.
    pub(super) first: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) cut: Cut,
    /// The normalized form in lower case.
    pub(super) form: u32,
    pub(super) class: Class,
    pub(super) entry: Entry,
    /// No decision reads across a change in this number.
    paragraph: u32,
    pub(super) starts_chunk: bool,
    pub(super) is_last: bool,
    pub(super) boundary: Boundary,
    /// The log-odds that a sentence ends here.
    pub(super) margin: f32,
    pub(super) history: History,
}

impl Piece {
    /// The history of this pre-token after `before`, or at the start of a sentence.
    fn follow(&mut self, before: Option<&Piece>) {
        let (token, first) = (self.form, self.form);
        let fresh = History { token, pieces: 1, length: 1, first, ..History::default() };
        let mut history = match before.map(|piece| (piece.boundary, piece.history)) {
            None | Some((Boundary::Sentence, _)) => fresh,
            Some((Boundary::Token, past)) => {
                History { token, pieces: 1, length: past.length.saturating_add(1), ..past }
            }
            Some((Boundary::Join, past)) => History {
                token: Lexicon::extend(past.token, self.form),
                pieces: past.pieces + 1,
                ..past
            },
        };
        history.verbs = history.verbs.saturating_add(self.entry.is_finite().into());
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
    entry: Entry,
    /// Where its attributes start in [`Window::rows`].
    row: u32,
}

pub(super) struct Window<'a> {
    pub(super) pieces: Vec<Piece>,
    /// A row of attribute values for each piece.
    values: Vec<u32>,
    attributes: &'a [Attribute],
    /// Whether each line is a paragraph.
    by_line: bool,
    paragraph: u32,
    /// The place of the next piece in its chunk.
    place: usize,
    /// The spellings met lately.
    cache: HashMap<CompactString, Spelling>,
    rows: Vec<u32>,
    scratch: (Sentence, Columns),
}

impl<'a> Window<'a> {
    pub(super) fn new(attributes: &'a [Attribute], by_line: bool) -> Self {
        Self {
            pieces: Vec::new(),
            values: Vec::new(),
            attributes,
            by_line,
            paragraph: 0,
            place: 0,
            cache: HashMap::new(),
            rows: Vec::new(),
            scratch: (Sentence::from_forms([""]), Columns::default()),
        }
    }

    /// Adds a pre-token. `lexicon` is the same in each call.
    pub(super) fn push(&mut self, text: &str, cut: Cut, lexicon: &Lexicon) {
        let spelling = cut.stand_in.unwrap_or(&text[cut.start..cut.end]);
        let Spelling { form, class, entry, row } = match self.cache.get(spelling) {
            Some(&known) => known,
            None => self.describe(spelling, lexicon),
        };
        self.values.extend_from_slice(&self.rows[row as usize..][..self.attributes.len()]);
        let gap = &text[cut.end..cut.next];
        let is_last = cut.next == text.len()
            || if self.by_line { line_breaks(gap) > 0 } else { ends_paragraph(gap) };
        let mut piece = Piece {
            cut,
            form,
            class: if cut.stand_in.is_some() { Class::Whole } else { class },
            entry,
            paragraph: self.paragraph,
            starts_chunk: self.place == 0,
            is_last,
            boundary: Boundary::Token,
            margin: 0.0,
            history: History::default(),
        };
        // Inside a paragraph, the history is filled in when the piece before is settled.
        if self.pieces.last().is_none_or(|before| before.is_last) {
            piece.follow(None);
        }
        self.pieces.push(piece);
        self.paragraph = self.paragraph.wrapping_add(is_last.into());
        self.place = if is_last { 0 } else { (self.place + 1) % CHUNK };
    }

    /// The end of the last chunk that has all the pieces that its decisions may read.
    pub(super) fn decidable(&self) -> usize {
        let open = self.pieces.iter().rev().take(REACH).take_while(|piece| !piece.is_last).count();
        let starts = |&end: &usize| self.pieces.get(end).is_none_or(|piece| piece.starts_chunk);
        (0..=self.pieces.len() - open).rfind(starts).unwrap_or(0)
    }

    fn describe(&mut self, spelling: &str, lexicon: &Lexicon) -> Spelling {
        if self.rows.len().max(self.cache.len() * 8) >= MAX_CACHED * 8 {
            self.cache.clear();
            self.rows.clear();
        }
        let normalized = normalize(spelling);
        let (sentence, columns) = &mut self.scratch;
        sentence.words[0].set_form(&normalized);
        columns.fill(self.attributes, sentence);
        let row = self.rows.len() as u32;
        self.rows.extend((0..self.attributes.len()).map(|column| columns.get(1, column)));
        // Column 0 is always the form.
        let form = columns.get(1, 0);
        let described =
            Spelling { form, class: Class::of(&normalized), entry: lexicon.get(form), row };
        if spelling.len() <= 24 {
            self.cache.insert(spelling.into(), described);
        }
        described
    }

    /// Forgets the first `count` pieces, and moves the others `bytes` towards the start.
    pub(super) fn forget(&mut self, count: usize, bytes: usize) {
        self.pieces.drain(..count);
        self.values.drain(..count * self.attributes.len());
        for Piece { cut, .. } in &mut self.pieces {
            (cut.start, cut.end, cut.next) = (cut.start - bytes, cut.end - bytes, cut.next - bytes);
        }
    }

    /// The piece `offset` places from the one at `index`, if it is in the same paragraph.
    #[inline(always)]
    pub(super) fn near(&self, index: usize, offset: isize) -> Option<&Piece> {
        let piece = self.pieces.get(index.wrapping_add_signed(offset))?;
        (piece.paragraph == self.pieces[index].paragraph).then_some(piece)
    }

    #[inline(always)]
    pub(super) fn value(&self, index: usize, offset: isize, column: usize) -> u32 {
        let row = index.wrapping_add_signed(offset);
        self.near(index, offset)
            .map_or(ABSENT, |_| self.values[row * self.attributes.len() + column])
    }

    /// The index of the first piece of the token that reaches up to `index`.
    pub(super) fn token_start(&self, index: usize) -> usize {
        index + 1 - usize::from(self.pieces[index].history.pieces)
    }

    /// Whether the piece after `index` may belong to the same token.
    #[inline]
    pub(super) fn may_join(&self, index: usize) -> bool {
        let (piece, start) = (&self.pieces[index], self.token_start(index));
        self.near(index, 1).is_some_and(|next| {
            piece.class != Class::Whole
                && next.class != Class::Whole
                && index - start + 1 < MAX_JOINED.0
                && next.cut.end - self.pieces[start].cut.start <= MAX_JOINED.1
        })
    }

    /// Records a decision, or the nearest one that is allowed. Pieces are settled in order.
    #[inline]
    pub(super) fn settle(&mut self, index: usize, boundary: Boundary, margin: f32) {
        let (boundary, margin) = match boundary {
            _ if self.pieces[index].is_last => (Boundary::Sentence, f32::INFINITY),
            Boundary::Join if !self.may_join(index) => (Boundary::Token, margin),
            _ => (boundary, margin),
        };
        let (settled, rest) = self.pieces.split_at_mut(index + 1);
        let piece = &mut settled[index];
        (piece.boundary, piece.margin) = (boundary, margin);
        if let Some(next) = rest.first_mut() {
            next.follow(Some(piece));
        }
    }
}
