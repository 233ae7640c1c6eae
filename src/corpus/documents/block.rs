//! A stretch of a document's text, and the way back from its tokens to the source.

use std::ops::Range;

use compact_str::format_compact;

use crate::corpus::misc::escape_spaces;
use crate::corpus::{Sentence, Word};
use crate::error::Result;

/// A reader of documents. After an [`Error::Input`](crate::Error::Input) it goes on with the next block, if it
/// can. Any other error is its last item.
pub(crate) trait BlockReader: Iterator<Item = Result<TextBlock>> + Send {
    /// Whether the next block needs input that may not have arrived yet. Only a reader whose
    /// blocks are answered at once has to know.
    fn would_wait(&mut self) -> bool {
        false
    }

    /// Whether the error that it has just given has made the rest of the input unreadable.
    fn is_broken(&self) -> bool {
        false
    }
}

/// A place in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Position {
    pub(super) bytes: usize,
    pub(super) chars: usize,
    /// The number of line feeds before it.
    pub(super) line_feeds: usize,
}

impl Position {
    /// The place after `text`, which starts here.
    pub(super) fn after(self, text: &str) -> Self {
        Self {
            bytes: self.bytes + text.len(),
            chars: self.chars + text.chars().count(),
            line_feeds: self.line_feeds + text.bytes().filter(|&byte| byte == b'\n').count(),
        }
    }

    pub(super) fn line(self) -> usize {
        self.line_feeds + 1
    }
}

/// Where a part of a block's text stands in the source. The part lasts until the next one starts.
#[derive(Debug)]
pub(super) struct Anchor {
    pub(super) in_block: Position,
    pub(super) in_source: Range<Position>,
    /// Whether the source has the same characters. If not, it has a reference such as `&amp;`.
    pub(super) is_verbatim: bool,
}

/// Text that no sentence continues into or out of: a record's field, or a block of markup.
#[derive(Debug, Default)]
pub(crate) struct TextBlock {
    pub(crate) text: String,
    /// The line of the source on which it starts.
    pub(crate) line: usize,
    /// If it starts a document, the comments that do so.
    pub(crate) document: Vec<String>,
    /// The comments that start its first paragraph.
    pub(crate) paragraph: Vec<String>,
    /// The comments of each later paragraph, if its text has blank lines.
    pub(crate) later_paragraphs: Vec<String>,
    /// Empty for a record, whose offsets count within its field.
    pub(super) anchors: Vec<Anchor>,
    /// The IDs of inline elements, each with the byte of `text` at which its element starts.
    pub(super) inline_ids: Vec<(usize, String)>,
}

impl TextBlock {
    /// Gives the tokens of a sentence of this block their offsets in the source and the IDs of their
    /// elements. With `ranges`, the offsets are written to MISC too.
    pub(crate) fn locate(&self, sentence: &mut Sentence, ranges: bool) {
        let first = sentence.words.first().and_then(|word| self.anchor(word.byte_span()?.start));
        sentence.line = first.map_or(self.line, |anchor| anchor.in_source.start.line());
        let mut multiwords = sentence.multiwords.iter_mut().peekable();
        let mut index = 0;
        while index < sentence.words.len() {
            let Some(multiword) = multiwords.next_if(|token| token.words.start == index) else {
                self.locate_token(&mut sentence.words[index], ranges);
                index += 1;
                continue;
            };
            self.locate_token(&mut multiword.token, ranges);
            for word in &mut sentence.words[multiword.words.clone()] {
                (word.span, word.byte_span) = (multiword.token.span(), multiword.token.byte_span());
            }
            index = multiword.words.end;
        }
    }

    fn locate_token(&self, token: &mut Word, ranges: bool) {
        let Some((chars, bytes)) = token.span().zip(token.byte_span()) else { return };
        let count_before = |end| self.inline_ids.partition_point(|&(at, _)| at < end);
        let ids = &self.inline_ids[count_before(bytes.start)..count_before(bytes.end)];
        if !ids.is_empty() {
            let ids: Vec<_> = ids.iter().map(|(_, id)| escape_spaces(id)).collect();
            token.set_misc_field("ElementId", Some(&ids.join(",")));
        }
        if let Some((first, last)) = self.anchor(bytes.start).zip(self.anchor(bytes.end - 1)) {
            let (start_char, start_byte) =
                first.map(chars.start, bytes.start, first.in_source.start);
            let (end_char, end_byte) = last.map(chars.end, bytes.end, last.in_source.end);
            (token.span, token.byte_span) =
                (Some(start_char..end_char), Some(start_byte..end_byte));
        }
        if let Some(Range { start, end }) = token.span().filter(|_| ranges) {
            token.set_misc_field("TokenRange", Some(&format_compact!("{start}:{end}")));
        }
    }

    /// The anchor of the part that holds this byte of the text.
    fn anchor(&self, byte: usize) -> Option<&Anchor> {
        self.anchors[..self.anchors.partition_point(|anchor| anchor.in_block.bytes <= byte)].last()
    }
}

impl Anchor {
    /// The code point and the byte in the source for a place in this part. A place inside a
    /// reference has none of its own, and gets `edge`.
    fn map(&self, chars: usize, bytes: usize, edge: Position) -> (usize, usize) {
        let (from, to) = (self.in_block, self.in_source.start);
        if self.is_verbatim {
            (to.chars + chars - from.chars, to.bytes + bytes - from.bytes)
        } else {
            (edge.chars, edge.bytes)
        }
    }
}
