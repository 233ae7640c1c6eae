//! Joins the pieces of a marked-up document into blocks of text, with spaces as a browser would show them.

use std::collections::VecDeque;
use std::ops::Range;

use super::block::{Anchor, Position, TextBlock};
use crate::corpus::comments;
use crate::error::{Error, Result};

/// The most IDs that are kept of the elements around a paragraph, and of the inline elements before a word.
const MAX_IDS: usize = 16;

/// What is left of the markup once the roles of its elements are known.
pub(super) enum Piece {
    Text(Text),
    Space,
    /// A space, if a word would otherwise run into the next.
    WordEdge,
    /// A line break. Two in a row end a paragraph.
    LineBreak,
    /// A line break, unless the line is empty.
    NewLine,
    /// Removes the spaces around it.
    Join,
    /// The edge of an element that may be a block.
    Boundary {
        is_break: bool,
    },
    Document(Option<String>),
    StartId {
        id: String,
        is_inline: bool,
    },
    EndId,
    /// Makes its block a faulty one.
    Fault(Error),
}

pub(super) struct Text {
    pub(super) text: String,
    pub(super) source: Range<Position>,
    pub(super) is_verbatim: bool,
    /// Whether a blank line in it ends a paragraph, as in XML that only wraps plain text.
    pub(super) keeps_paragraphs: bool,
}

/// What stands between the text so far and the next word.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Gap {
    None,
    WordEdge,
    Space,
    Line,
    Paragraph,
    Joined,
}

/// The ID of an open element that is not inline.
struct OpenId {
    id: String,
    /// Whether a block has started inside the element.
    has_block: bool,
}

pub(super) struct Layout {
    pub(super) ready: VecDeque<Result<TextBlock>>,
    name: Option<String>,
    block: TextBlock,
    /// The end of the block's text.
    end: Position,
    gap: Gap,
    fault: Option<Error>,
    /// The comment that starts a document, until a block has taken it.
    document: Option<String>,
    /// One entry for each open element with an ID. That of an inline element is `None`.
    open_ids: Vec<Option<OpenId>>,
    /// The IDs of inline elements that have started since the last word.
    inline_ids: Vec<String>,
}

impl Layout {
    pub(super) fn new(name: Option<&str>) -> Self {
        Self {
            ready: VecDeque::new(),
            name: name.map(str::to_owned),
            block: TextBlock::default(),
            end: Position::default(),
            gap: Gap::None,
            fault: None,
            document: Some(comments::new_document_of_file(name)),
            open_ids: Vec::new(),
            inline_ids: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, piece: Piece) {
        match piece {
            Piece::Text(text) => self.add_text(&text),
            Piece::Space => self.widen(Gap::Space),
            Piece::WordEdge => self.widen(Gap::WordEdge),
            Piece::LineBreak if self.gap == Gap::Line => self.widen(Gap::Paragraph),
            Piece::LineBreak | Piece::NewLine => self.widen(Gap::Line),
            Piece::Join => self.widen(Gap::Joined),
            Piece::Boundary { is_break: true } => self.end_block(),
            Piece::Boundary { is_break: false } => {}
            Piece::Document(None) => {
                self.document = Some(comments::new_document_of_file(self.name.as_deref()))
            }
            Piece::Document(id) => self.document = Some(comments::new_document(id.as_deref())),
            Piece::StartId { id, is_inline: false } => {
                self.open_ids.push(Some(OpenId { id, has_block: false }))
            }
            Piece::StartId { id, is_inline: true } => {
                self.open_ids.push(None);
                self.inline_ids.extend((self.inline_ids.len() < MAX_IDS).then_some(id));
            }
            Piece::EndId => _ = self.open_ids.pop(),
            Piece::Fault(error) => _ = self.fault.get_or_insert(error),
        }
    }

    pub(super) fn end_block(&mut self) {
        let mut block = std::mem::take(&mut self.block);
        (self.end, self.gap) = (Position::default(), Gap::None);
        if let Some(fault) = self.fault.take() {
            self.ready.push_back(Err(fault));
        } else if !block.text.is_empty() {
            block.document.extend(self.document.take());
            self.ready.push_back(Ok(block));
        }
    }

    fn widen(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn add_text(&mut self, Text { text, source, is_verbatim, keeps_paragraphs }: &Text) {
        let (mut rest, mut at) = (text.as_str(), source.start);
        loop {
            let spaces;
            (spaces, rest) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
            let start = at.after(spaces);
            if *keeps_paragraphs && start.line_feeds > at.line_feeds + 1 {
                self.widen(Gap::Paragraph);
            } else if !spaces.is_empty() {
                self.widen(Gap::Space);
            }
            if rest.is_empty() {
                return;
            }
            let words;
            (words, rest) = rest.split_at(length_of_words(rest.as_bytes()));
            at = start.after(words);
            self.add_words(
                words,
                if *is_verbatim { start..at } else { source.clone() },
                *is_verbatim,
            );
        }
    }

    fn add_words(&mut self, words: &str, in_source: Range<Position>, is_verbatim: bool) {
        let gap = match std::mem::replace(&mut self.gap, Gap::None) {
            _ if self.block.text.is_empty() => {
                self.start_block(in_source.start.line());
                ""
            }
            Gap::WordEdge if would_run_together(&self.block.text, words) => " ",
            Gap::None | Gap::WordEdge | Gap::Joined => "",
            Gap::Space => " ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        };
        let in_block = self.end.after(gap);
        self.end = in_block.after(words);
        self.block.text.extend([gap, words]);
        self.block.inline_ids.extend(self.inline_ids.drain(..).map(|id| (in_block.bytes, id)));
        self.block.anchors.push(Anchor { in_block, in_source, is_verbatim });
    }

    /// The block gets the ID of the innermost element that has one, if it is the first block there. The other
    /// IDs around it go into a comment of their own.
    fn start_block(&mut self, line: usize) {
        let mut open: Vec<_> = self.open_ids.iter_mut().flatten().rev().take(MAX_IDS).collect();
        open.reverse();
        let has_own_id = open.last().is_some_and(|innermost| !innermost.has_block);
        open.iter_mut().for_each(|open| open.has_block = true);
        let ids: Vec<_> = open.iter().map(|open| open.id.as_str()).collect();
        let start = |own: &[&str], around: &[&str]| {
            let start = comments::new_paragraph(own.first().copied());
            std::iter::once(start).chain(comments::within(around)).collect()
        };
        let (around, own) = ids.split_at(ids.len() - usize::from(has_own_id));
        self.block.paragraph = start(own, around);
        self.block.later_paragraphs = start(&[], &ids);
        self.block.line = line;
    }
}

/// Whether `after` starts with a word that needs a space after `before`.
fn would_run_together(before: &str, after: &str) -> bool {
    before.ends_with(|c: char| c.is_alphanumeric() || ".,;:!?".contains(c))
        && after.starts_with(char::is_alphanumeric)
}

/// The length of the words at the start of `text` that have only single spaces between them.
fn length_of_words(text: &[u8]) -> usize {
    let is_visible = |at: usize| text.get(at).is_some_and(|byte| !byte.is_ascii_whitespace());
    let ends = |&at: &usize| !(is_visible(at) || text[at] == b' ' && is_visible(at + 1));
    (0..text.len()).find(ends).unwrap_or(text.len())
}
