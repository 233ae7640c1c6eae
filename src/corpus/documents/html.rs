//! HTML, as whole pages and inside Markdown.
//!
//! `html5gum` finds the tags as the HTML Standard says. Of the standard's rules for building a tree, only those
//! are followed that close an element without its end tag.

use std::io::BufRead;

use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{IoReader, Span, State, Tokenizer};

use super::block::Position;
use super::elements::{self, Role};
use super::entities::decode_html;
use super::outline::{Markup, Outline};
use super::source::{Copying, Source};
use crate::corpus::files::ANONYMOUS;
use crate::error::Result;

/// Deeper than this, an inline element is closed at once, which changes no text.
const MAX_INLINE_DEPTH: usize = 256;

/// A tag, a comment or a declaration, with the bytes at which it starts and ends. Text is what lies between them.
struct Found {
    tag: Option<Tag>,
    start: usize,
    end: usize,
}

enum Tag {
    Start(StartTag),
    End(String),
}

#[derive(Default)]
struct StartTag {
    name: String,
    id: Option<String>,
    is_hidden: bool,
    is_self_closing: bool,
}

/// Gathers the parts of each start tag.
#[derive(Default)]
struct Tags {
    tag: StartTag,
    start: usize,
    is_in_id: bool,
}

impl Callback<Found, usize> for Tags {
    fn handle_event(
        &mut self,
        event: CallbackEvent<'_>,
        Span { start, end }: Span,
    ) -> Option<Found> {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        match event {
            CallbackEvent::OpenStartTag { name } => {
                (self.tag, self.start) =
                    (StartTag { name: text(name), ..StartTag::default() }, start);
            }
            CallbackEvent::AttributeName { name } => {
                self.is_in_id = name == b"id" || name == b"xml:id";
                self.tag.is_hidden |= name == b"hidden";
            }
            CallbackEvent::AttributeValue { value } if self.is_in_id => {
                _ = self.tag.id.get_or_insert(text(value))
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                let tag =
                    StartTag { is_self_closing: self_closing, ..std::mem::take(&mut self.tag) };
                return Some(Found { tag: Some(Tag::Start(tag)), start: self.start, end });
            }
            CallbackEvent::EndTag { name } => {
                return Some(Found { tag: Some(Tag::End(text(name))), start, end });
            }
            CallbackEvent::Comment { .. }
            | CallbackEvent::Doctype { .. }
            | CallbackEvent::ProcessingInstruction { .. } => {
                return Some(Found { tag: None, start, end });
            }
            _ => {}
        }
        None
    }
}

pub(super) struct Html<'a> {
    tokenizer: Tokenizer<IoReader<Copying<'a>>, CallbackEmitter<Tags, Found, usize>>,
    source: Source,
}

impl<'a> Html<'a> {
    pub(super) fn new(input: impl BufRead + Send + 'a, name: Option<&str>) -> Result<Self> {
        let (source, input) = Source::new(input, name.unwrap_or(ANONYMOUS))?;
        let emitter = CallbackEmitter::new(Tags::default());
        Ok(Self { tokenizer: Tokenizer::new_with_emitter(IoReader::new(input), emitter), source })
    }

    /// Reads a part of another document, which starts at `start` there.
    pub(super) fn read_fragment(
        text: &'a str,
        start: Position,
        outline: &mut Outline,
    ) -> Result<()> {
        let mut html = Self::new(text.as_bytes(), None)?;
        html.source.shift_to(start);
        while html.advance(outline)? {}
        Ok(())
    }

    /// The text up to `end`. A byte in it that is not UTF-8 makes its block a faulty one.
    fn take(&mut self, end: usize, outline: &mut Outline) -> Result<String> {
        let (text, fault) = self.source.take_despite_faults(end);
        fault.map_or(Ok(()), |fault| outline.fault(fault)).map(|()| text)
    }
}

impl Markup for Html<'_> {
    fn advance(&mut self, outline: &mut Outline) -> Result<bool> {
        let found =
            self.tokenizer.next().transpose().map_err(|cause| self.source.read_error(&cause))?;
        let start = self.source.position;
        outline.line = start.line();
        let Some(Found { tag, start: text_end, end }) = found else {
            let text = self.take(usize::MAX / 2, outline)?;
            return add_text(without_cut_tag(&text), start, outline).map(|()| false);
        };
        add_text(&self.take(text_end, outline)?, start, outline)?;
        outline.line = self.source.position.line();
        // A faulty byte in a tag or a comment is in no word.
        self.source.take_despite_faults(end);
        match tag {
            Some(Tag::Start(tag)) => {
                let state = content_state(&tag.name).filter(|_| !tag.is_self_closing);
                state.into_iter().for_each(|state| self.tokenizer.set_state(state));
                open(&tag, outline)?;
            }
            Some(Tag::End(name)) => close(&name, outline)?,
            None => {}
        }
        Ok(true)
    }
}

/// How the content of an element is read, if it is not markup.
fn content_state(name: &str) -> Option<State> {
    match name {
        "textarea" | "title" => Some(State::RcData),
        "script" => Some(State::ScriptData),
        "style" | "iframe" | "xmp" | "noembed" | "noframes" | "noscript" => Some(State::RawText),
        _ => None,
    }
}

/// The text at the end of a page, without a tag that the end cuts short.
fn without_cut_tag(text: &str) -> &str {
    let starts_tag = |&at: &usize| {
        text[at + 1..].trim_start_matches('/').starts_with(|c: char| c.is_ascii_alphabetic())
    };
    text.match_indices('<').map(|(at, _)| at).find(starts_tag).map_or(text, |at| &text[..at])
}

/// Adds text as it is written from `at` on, with each character reference as a piece of its own.
fn add_text(mut written: &str, mut at: Position, outline: &mut Outline) -> Result<()> {
    while !written.is_empty() {
        let length = match written.strip_prefix('&') {
            Some(rest) => {
                let after =
                    rest.trim_start_matches(|c: char| c == '#' || c.is_ascii_alphanumeric());
                written.len() - after.strip_prefix(';').unwrap_or(after).len()
            }
            None => written.find('&').unwrap_or(written.len()),
        };
        let part;
        (part, written) = written.split_at(length);
        let decoded = part.starts_with('&').then(|| decode_html(part)).filter(|text| text != part);
        let end = at.after(part);
        outline.text(decoded.as_deref().unwrap_or(part), at..end, decoded.is_none())?;
        at = end;
    }
    Ok(())
}

fn is_void(name: &str) -> bool {
    matches!(
        name,
        "area"
            | "base"
            | "br"
            | "col"
            | "embed"
            | "hr"
            | "img"
            | "input"
            | "link"
            | "meta"
            | "param"
            | "source"
            | "track"
            | "wbr"
            | "frame"
    )
}

fn open(
    StartTag { name, id, is_hidden, is_self_closing }: &StartTag,
    outline: &mut Outline,
) -> Result<()> {
    let role = elements::of_html(name);
    if role.is_block() && !matches!(&**name, "select" | "textarea") {
        let holds_html =
            |open: &str| matches!(open, "foreignobject" | "desc" | "mtext" | "annotation-xml");
        close_nearest(
            &["svg", "math"],
            |open, inner| holds_html(open) || inner.is_block(),
            outline,
        )?;
        close_nearest(&["p"], |_, inner| inner.is_block(), outline)?;
    }
    if name == "a" {
        close_nearest(&["a"], |_, inner| inner.is_block(), outline)?;
    }
    let is_list =
        |open: &str| matches!(open, "ul" | "ol" | "dl" | "menu" | "table" | "ruby" | "select");
    let siblings: &[&str] = match &**name {
        "li" => &["li"],
        "dt" | "dd" => &["dt", "dd"],
        "td" | "th" => &["td", "th"],
        "tr" => &["tr"],
        "rt" | "rp" | "rb" => &["rt", "rp"],
        "option" => &["option"],
        _ => &[],
    };
    if !siblings.is_empty() {
        close_nearest(siblings, |open, _| is_list(open), outline)?;
    }
    let hidden = if role.is_block() { Role::HiddenBlock } else { Role::Hidden };
    outline.open(name, if *is_hidden { hidden } else { role }, id.as_deref())?;
    // Browsers take `<p/>` for a start tag, but XHTML and SVG mean an empty element.
    let is_empty = is_void(name) || *is_self_closing;
    // Old pages open a `<font>` on each line, and close none.
    let is_needless = role.is_inline() && !is_hidden && outline.elements().len() > MAX_INLINE_DEPTH;
    if is_empty || is_needless { outline.close() } else { Ok(()) }
}

fn close(name: &str, outline: &mut Outline) -> Result<()> {
    let role = elements::of_html(name);
    // The end tag of an inline element does not close the blocks inside it.
    let is_barrier = |_: &str, inner: Role| role.is_inline() && inner.is_block() && name != "a";
    if close_nearest(&[name], is_barrier, outline)? {
        Ok(())
    } else if role == Role::LineBreak {
        outline.open(name, role, None).and_then(|()| outline.close())
    } else {
        outline.part(role)
    }
}

/// Closes the innermost element with one of `names`, unless a barrier lies inside it. Returns whether it did.
fn close_nearest(
    names: &[&str],
    is_barrier: impl Fn(&str, Role) -> bool,
    outline: &mut Outline,
) -> Result<bool> {
    let nearest = outline
        .elements()
        .enumerate()
        .rfind(|&(_, (name, role))| names.contains(&name) || is_barrier(name, role));
    match nearest {
        Some((depth, (name, _))) if names.contains(&name) => outline.close_to(depth).map(|()| true),
        _ => Ok(false),
    }
}
