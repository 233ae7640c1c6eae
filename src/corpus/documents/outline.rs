//! Follows the nesting of a marked-up document, and decides which text is read and where blocks end.

use std::ops::Range;

use super::block::{BlockReader, Position, TextBlock};
use super::elements::Role;
use super::layout::{Layout, Piece, Text};
use crate::corpus::files::ANONYMOUS;
use crate::corpus::limits::{MAX_ELEMENT_DEPTH, MAX_RECORD_BYTES, MAX_TOKEN_BYTES};
use crate::error::{Error, Result};

/// An unknown element is a block if its parent shows no text of its own within this many bytes.
const LOOK_AHEAD_BYTES: usize = 16 << 10;

/// A parser of markup.
pub(super) trait Markup: Send {
    /// Passes some more of the document to `outline`. Returns `false` at its end.
    fn advance(&mut self, outline: &mut Outline) -> Result<bool>;
}

struct Element {
    name: String,
    role: Role,
    has_id: bool,
    /// The depth of the nearest element that is not inline, which may be this one.
    container: usize,
    /// Whether it is known to hold running text.
    has_text: bool,
    /// How many pieces came before its content.
    first_piece: usize,
}

pub(super) struct Outline {
    name: String,
    open: Vec<Element>,
    /// The depths of the outermost elements that are hidden, and that are notes.
    hidden_from: Option<usize>,
    note_from: Option<usize>,
    /// The pieces since the last certain end of a block, and those of the notes among them.
    pieces: Vec<Piece>,
    notes: Vec<Piece>,
    /// The memory that those two take.
    pending_bytes: usize,
    has_pending_text: bool,
    /// How many pieces have been passed to `layout`.
    laid_out: usize,
    layout: Layout,
    /// The line that the parser has reached.
    pub(super) line: usize,
}

impl Outline {
    fn new(name: Option<&str>) -> Self {
        Self {
            name: name.unwrap_or(ANONYMOUS).to_owned(),
            open: Vec::new(),
            hidden_from: None,
            note_from: None,
            pieces: Vec::new(),
            notes: Vec::new(),
            pending_bytes: 0,
            has_pending_text: false,
            laid_out: 0,
            layout: Layout::new(name),
            line: 1,
        }
    }

    /// The names and roles of the open elements, from the outermost.
    pub(super) fn elements(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&str, Role)> + ExactSizeIterator {
        self.open.iter().map(|element| (element.name.as_str(), element.role))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.name, self.line, message)
    }

    pub(super) fn open(&mut self, name: &str, mut role: Role, id: Option<&str>) -> Result<()> {
        let depth = self.open.len();
        let id = id.map(str::trim).filter(|id| !id.is_empty());
        if depth == MAX_ELEMENT_DEPTH {
            return Err(self.error(format!("elements are nested deeper than the limit of {depth}")));
        } else if id.is_some_and(|id| id.len() > MAX_TOKEN_BYTES) {
            return Err(
                self.error(format!("an ID is longer than the limit of {MAX_TOKEN_BYTES} bytes"))
            );
        }
        let outer = self.open.last().map(|parent| parent.container);
        let is_in_text = outer.is_some_and(|outer| self.open[outer].has_text);
        if role == Role::Unknown && (is_in_text || self.note_from.is_some()) {
            role = Role::Inline;
        } else if role == Role::Document && self.note_from.is_some() {
            role = Role::Division;
        }
        if role == Role::Note {
            self.note_from.get_or_insert(depth);
        }
        self.part(role)?;
        let is_container = role.is_block() || matches!(role, Role::Unknown | Role::Note);
        let has_id =
            id.is_some() && !matches!(role, Role::Document | Role::Hidden | Role::HiddenBlock);
        match role {
            Role::Document => self.push(Piece::Document(id.map(str::to_owned)))?,
            Role::Hidden | Role::HiddenBlock => _ = self.hidden_from.get_or_insert(depth),
            Role::Space => self.push(Piece::Space)?,
            Role::LineBreak => self.push(Piece::LineBreak)?,
            Role::Join => self.push(Piece::Join)?,
            _ => {}
        }
        if let Some(id) = id.filter(|_| has_id) {
            self.push(Piece::StartId { id: id.to_owned(), is_inline: !is_container })?;
        }
        self.open.push(Element {
            name: name.to_owned(),
            role,
            has_id,
            container: outer.filter(|_| !is_container).unwrap_or(depth),
            has_text: matches!(role, Role::Paragraph | Role::Note),
            first_piece: self.laid_out + self.pieces.len(),
        });
        Ok(())
    }

    /// Closes the innermost element.
    pub(super) fn close(&mut self) -> Result<()> {
        let Some(Element { role, has_id, .. }) = self.open.pop() else { return Ok(()) };
        let depth = self.open.len();
        self.hidden_from.take_if(|from| *from == depth);
        self.part(role)?;
        if has_id {
            self.push(Piece::EndId)?;
        }
        if self.note_from.take_if(|from| *from == depth).is_some() && !self.has_pending_text {
            self.end_block();
        }
        Ok(())
    }

    /// Closes elements until only `depth` are open.
    pub(super) fn close_to(&mut self, depth: usize) -> Result<()> {
        (depth..self.open.len()).try_for_each(|_| self.close())
    }

    /// Adds text that stands at `source`, either verbatim or as a reference.
    pub(super) fn text(
        &mut self,
        text: &str,
        source: Range<Position>,
        is_verbatim: bool,
    ) -> Result<()> {
        if self.hidden_from.is_some() || text.is_empty() {
            return Ok(());
        }
        let is_blank = text.trim_ascii().is_empty();
        // These elements of TEI hold only alternatives, so the spaces between those are layout.
        let parent = self.open.last().map(|parent| (parent.name.as_str(), parent.role));
        if is_blank && matches!(parent, Some(("choice" | "subst" | "app", Role::Inline))) {
            return Ok(());
        }
        let container = self.open.last().map(|parent| parent.container);
        if !is_blank && self.note_from.is_none() {
            self.has_pending_text = true;
            container.into_iter().for_each(|container| self.found_text_in(container));
        }
        let keeps_paragraphs = container.is_some_and(|container| {
            let Element { role, name, .. } = &self.open[container];
            matches!(role, Role::Document | Role::Unknown) || name.eq_ignore_ascii_case("text")
        });
        self.pending_bytes += text.len();
        self.push(Piece::Text(Text {
            text: text.to_owned(),
            source,
            is_verbatim,
            keeps_paragraphs,
        }))
    }

    /// Makes the block in which the parser stands a faulty one.
    pub(super) fn fault(&mut self, message: String) -> Result<()> {
        self.pending_bytes += message.len();
        self.push(Piece::Fault(self.error(message)))
    }

    /// Makes the unknown elements inside the one at `depth` inline, as it has text beside them.
    fn found_text_in(&mut self, depth: usize) {
        let element = &mut self.open[depth];
        if std::mem::replace(&mut element.has_text, true) {
            return;
        }
        let first = element.first_piece.saturating_sub(self.laid_out);
        for piece in &mut self.pieces[first..] {
            match piece {
                Piece::Boundary { is_break } => *is_break = false,
                Piece::StartId { is_inline, .. } => *is_inline = true,
                _ => {}
            }
        }
    }

    /// Parts the text at the start or the end of an element.
    pub(super) fn part(&mut self, role: Role) -> Result<()> {
        let is_long = self.pending_bytes > LOOK_AHEAD_BYTES;
        match role {
            _ if self.hidden_from.is_some() => {}
            Role::Verse => self.push(Piece::NewLine)?,
            _ if !role.is_block() && !matches!(role, Role::Unknown | Role::Note) => {}
            _ if self.note_from.is_some() => self.push(Piece::Boundary { is_break: true })?,
            Role::Unknown if !is_long => self.push(Piece::Boundary { is_break: true })?,
            _ => self.end_block(),
        }
        Ok(())
    }

    fn push(&mut self, piece: Piece) -> Result<()> {
        if self.hidden_from.is_some() {
            return Ok(());
        }
        self.pending_bytes += size_of::<Piece>();
        if let Piece::StartId { id, .. } = &piece {
            self.pending_bytes += id.len();
        }
        if self.pending_bytes > MAX_RECORD_BYTES {
            return Err(
                self.error(format!("a block is larger than the limit of {MAX_RECORD_BYTES} bytes"))
            );
        }
        if self.note_from.is_some() { &mut self.notes } else { &mut self.pieces }.push(piece);
        Ok(())
    }

    fn end_block(&mut self) {
        self.laid_out += self.pieces.len();
        self.pieces.drain(..).chain(self.notes.drain(..)).for_each(|piece| self.layout.add(piece));
        self.layout.end_block();
        (self.pending_bytes, self.has_pending_text) = (0, false);
    }
}

/// The blocks of a marked-up document.
pub(super) struct Blocks<M> {
    /// `None` once the document has ended, or cannot be read further.
    markup: Option<M>,
    outline: Outline,
    has_failed: bool,
}

impl<M: Markup> Blocks<M> {
    pub(super) fn new(markup: M, name: Option<&str>) -> Self {
        Self { markup: Some(markup), outline: Outline::new(name), has_failed: false }
    }
}

impl<M: Markup> Iterator for Blocks<M> {
    type Item = Result<TextBlock>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.outline.layout.ready.is_empty() {
            match self.markup.as_mut()?.advance(&mut self.outline) {
                Ok(true) => continue,
                Ok(false) => self.outline.end_block(),
                Err(error) => {
                    self.outline.layout.ready.push_back(Err(error));
                    self.has_failed = true;
                }
            }
            self.markup = None;
        }
        self.outline.layout.ready.pop_front()
    }
}

impl<M: Markup> BlockReader for Blocks<M> {
    fn is_broken(&self) -> bool {
        self.has_failed && self.outline.layout.ready.is_empty()
    }
}
