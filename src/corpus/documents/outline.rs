//! Follows the nesting of a marked-up document, and decides which text is read and where blocks end.

use std::ops::Range;

use super::block::{BlockReader, Position, TextBlock};
use super::elements::{self, Role};
use super::layout::{Layout, Piece, Text};
use crate::corpus::files::ANONYMOUS;
use crate::corpus::limits::too_long;
use crate::corpus::limits::{MAX_ELEMENT_DEPTH, MAX_RECORD_BYTES, MAX_TOKEN_BYTES};
use crate::error::{Error, Result};

/// An unknown element is a block if its parent shows no text of its own within this many bytes.
const LOOK_AHEAD_BYTES: usize = 16 << 10;
/// A block that takes this much memory ends at its next line break, so that a page without paragraphs streams too.
const LONG_BLOCK_BYTES: usize = 4 << 20;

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
    /// The reading that has been taken so far, if its children are readings.
    reading: Option<TakenVariant>,
}

impl Element {
    fn is_paragraph(&self) -> bool {
        matches!(self.role, Role::Paragraph | Role::Note)
    }
}

struct TakenVariant {
    is_preferred: bool,
    /// The values of [`Outline::lengths`] before it.
    lengths: [usize; 3],
}

/// An element that has been closed, with no word since.
struct Closed {
    name: String,
    role: Role,
    /// How many pieces came before its end.
    last_piece: usize,
    is_line_over: bool,
}

pub(super) struct Outline {
    name: String,
    open: Vec<Element>,
    closed: Option<Closed>,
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
            closed: None,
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

    pub(super) fn open(&mut self, name: &str, role: Role, id: Option<&str>) -> Result<()> {
        let depth = self.open.len();
        let id = id.map(str::trim).filter(|id| !id.is_empty());
        if depth == MAX_ELEMENT_DEPTH {
            return Err(self.error(format!("elements are nested deeper than the limit of {depth}")));
        } else if id.is_some_and(|id| id.len() > MAX_TOKEN_BYTES) {
            return Err(self.error(too_long("an ID", MAX_TOKEN_BYTES)));
        }
        let outer = self.open.last().map(|parent| parent.container);
        let role = self.role_in_context(name, role, outer);
        let follows_item = self.closed.as_ref().is_some_and(|it| it.role == Role::Item);
        if matches!(role, Role::Object | Role::Note) || (role == Role::Item && follows_item) {
            self.push(Piece::WordEdge)?;
        }
        if role == Role::Note {
            self.note_from.get_or_insert(depth);
        }
        self.part(role)?;
        let is_container = role.is_block() || matches!(role, Role::Unknown | Role::Note);
        let has_id = id.is_some() && role != Role::Document && !role.is_hidden();
        match role {
            Role::Document => self.push(Piece::Document(id.map(str::to_owned)))?,
            _ if role.is_hidden() => _ = self.hidden_from.get_or_insert(depth),
            Role::Space => self.push(Piece::Space)?,
            Role::LineBreak if self.is_block_long() => self.end_block(),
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
            reading: None,
        });
        Ok(())
    }

    /// What an element does where it stands. `outer` is the depth of the nearest open element that is not inline.
    fn role_in_context(&mut self, name: &str, role: Role, outer: Option<usize>) -> Role {
        let is_in_note = self.note_from.is_some();
        let outer = outer.map(|outer| &mut self.open[outer]);
        let repeats = self.closed.as_ref().filter(|it| it.is_line_over && it.name == name);
        let is_in_text = outer.is_some_and(|outer| {
            // Elements of one name on lines of their own are records, even if stray text stands among them.
            if let Some(closed) = repeats.filter(|_| role == Role::Unknown && !outer.is_paragraph())
            {
                (outer.has_text, outer.first_piece) = (false, closed.last_piece + 1);
            }
            outer.has_text
        });
        match role {
            Role::Unknown if is_in_note => Role::Item,
            Role::Unknown if is_in_text => Role::Inline,
            Role::Document if is_in_note => Role::Division,
            Role::Note if !is_in_text && !is_in_note => Role::Division,
            Role::Variant { is_preferred } if self.take_variant(is_preferred) => Role::Inline,
            Role::Variant { .. } => Role::Hidden,
            role => role,
        }
    }

    /// Whether the reading that starts here is read. A preferred one replaces one that is not.
    fn take_variant(&mut self, is_preferred: bool) -> bool {
        let mut lengths = self.lengths();
        let Some(parent) = self.open.last_mut() else { return true };
        if let Some(earlier) = &parent.reading {
            let [laid_out, pieces, notes] = earlier.lengths;
            if earlier.is_preferred || !is_preferred || laid_out != self.laid_out {
                return false;
            }
            self.pieces.truncate(pieces);
            self.notes.truncate(notes);
            lengths = earlier.lengths;
        }
        parent.reading = Some(TakenVariant { is_preferred, lengths });
        true
    }

    /// How many pieces have been laid out, are pending, and are pending in notes.
    fn lengths(&self) -> [usize; 3] {
        [self.laid_out, self.pieces.len(), self.notes.len()]
    }

    fn is_block_long(&self) -> bool {
        self.pending_bytes > LONG_BLOCK_BYTES && self.hidden_from.or(self.note_from).is_none()
    }

    /// Closes the innermost element.
    pub(super) fn close(&mut self) -> Result<()> {
        let Some(Element { name, role, has_id, .. }) = self.open.pop() else { return Ok(()) };
        let depth = self.open.len();
        self.hidden_from.take_if(|from| *from == depth);
        let last_piece = self.laid_out + self.pieces.len();
        self.closed = Some(Closed { name, role, last_piece, is_line_over: false });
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
        // Some elements of TEI hold only alternatives, so the spaces between those are layout.
        let has_no_text = |Element { name, role, .. }: &Element| {
            *role == Role::Inline && (name == "subst" || elements::has_readings(name))
        };
        if is_blank && self.open.last().is_some_and(has_no_text) {
            return Ok(());
        }
        match &mut self.closed {
            Some(closed) if is_blank => closed.is_line_over |= text.contains(['\n', '\r']),
            closed => *closed = None,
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
    pub(super) fn fault(&mut self, error: Error) -> Result<()> {
        self.pending_bytes += error.to_string().len();
        self.push(Piece::Fault(error))
    }

    /// Makes the unknown elements inside the one at `depth` inline, as it has text beside them.
    fn found_text_in(&mut self, depth: usize) {
        let element = &mut self.open[depth];
        if std::mem::replace(&mut element.has_text, true) {
            return;
        }
        let first = element.first_piece.saturating_sub(self.laid_out).min(self.pieces.len());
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
            Role::Apart => self.push(Piece::WordEdge)?,
            Role::Verse if self.is_block_long() => self.end_block(),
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
