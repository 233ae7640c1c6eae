//! Markdown: CommonMark with GitHub's tables, footnotes, task lists and struck text.
//!
//! `pulldown_cmark` needs all its text at once, so a long file is given to it in parts that end between blocks.

use std::io::{BufRead, Read};
use std::ops::Range;

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::block::Position;
use super::elements::Role;
use super::html::Html;
use super::outline::{Markup, Outline};
use crate::corpus::files::{ANONYMOUS, not_utf8};
use crate::corpus::limits::MAX_RECORD_BYTES;
use crate::error::{Error, Result};

const PART_BYTES: usize = 1 << 20;
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_HEADING_ATTRIBUTES)
    .union(Options::ENABLE_GFM);

pub(super) struct Markdown<R> {
    input: R,
    name: String,
    /// The text that is read but not yet passed on, and where it starts.
    text: String,
    start: Position,
}

impl<R: BufRead> Markdown<R> {
    pub(super) fn new(input: R, name: Option<&str>) -> Self {
        let name = name.unwrap_or(ANONYMOUS).to_owned();
        Self { input, name, text: String::new(), start: Position::default() }
    }

    /// Appends whole lines to `text`, at least doubling it. Returns whether the input goes on.
    fn read(&mut self) -> Result<bool> {
        let (wanted, mut bytes) = (PART_BYTES.max(self.text.len()), Vec::new());
        let read = self.input.by_ref().take(wanted as u64).read_to_end(&mut bytes);
        let goes_on = read.map_err(|cause| Error::io(&self.name, cause))? == wanted;
        if goes_on {
            let read =
                self.input.by_ref().take(MAX_RECORD_BYTES as u64).read_until(b'\n', &mut bytes);
            read.map_err(|cause| Error::io(&self.name, cause))?;
        }
        if self.text.len() > MAX_RECORD_BYTES || bytes.len() >= wanted + MAX_RECORD_BYTES {
            let message = format!("a block is larger than the limit of {MAX_RECORD_BYTES} bytes");
            return Err(Error::input(&self.name, self.start.line(), message));
        }
        let Some(chunk) = bytes.utf8_chunks().next() else { return Ok(false) };
        self.text += chunk.valid();
        if chunk.invalid().is_empty() {
            return Ok(goes_on);
        }
        let at = self.start.after(&self.text);
        Err(not_utf8(&self.name, at.line(), at.bytes as u64))
    }

    fn discard(&mut self, bytes: usize) {
        self.start = self.start.after(&self.text[..bytes]);
        self.text.drain(..bytes);
    }
}

impl<R: BufRead + Send> Markup for Markdown<R> {
    fn advance(&mut self, outline: &mut Outline) -> Result<bool> {
        let is_first = self.start.bytes == 0 && self.text.is_empty();
        let goes_on = self.read()?;
        if is_first {
            self.discard(front_matter(&self.text));
        }
        let end = if goes_on { last_block_start(&self.text) } else { self.text.len() };
        let text = &self.text[..end];
        // The target of `[text][label]` may be defined in another part.
        let assume_defined = |link: BrokenLink| {
            let is_link = (goes_on || !is_first) && link.link_type != LinkType::Shortcut;
            is_link.then_some((CowStr::from(""), CowStr::from("")))
        };
        let events = Parser::new_with_broken_link_callback(text, OPTIONS, Some(assume_defined));
        let mut part =
            Part { text, start: self.start, reached: self.start, depths: Vec::new(), html: None };
        events
            .into_offset_iter()
            .try_for_each(|(event, range)| part.handle(event, range, outline))?;
        self.discard(end);
        Ok(goes_on)
    }
}

/// The length of the byte order mark and the header of YAML or TOML at the start of `text`.
fn front_matter(text: &str) -> usize {
    let body = text.trim_start_matches('\u{feff}');
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let has_fence = ["---", "+++"].iter().any(|fence| body.trim_start().starts_with(fence));
    let first =
        has_fence.then(|| Parser::new_ext(body, options).into_offset_iter().next()).flatten();
    let header = first.filter(|(event, _)| matches!(event, Event::Start(Tag::MetadataBlock(_))));
    text.len() - body.len() + header.map_or(0, |(_, range)| range.end)
}

/// The start of the line of the last block or item of a list that is inside no other. Later text may continue that block.
fn last_block_start(text: &str) -> usize {
    let (mut depth, mut start) = (0, 0);
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_)) => {}
            Event::End(_) => depth -= 1,
            event => {
                if depth == 0 {
                    start = range.start;
                }
                depth += usize::from(matches!(event, Event::Start(_)));
            }
        }
    }
    text[..start].rfind('\n').map_or(0, |end| end + 1)
}

/// A part of the file, while its events are handled.
struct Part<'a> {
    text: &'a str,
    start: Position,
    /// The place that was last looked up. The next one is counted from there.
    reached: Position,
    /// For each open element of Markdown, how many elements were open before it. HTML may add others.
    depths: Vec<usize>,
    /// The start and the text so far of a block of HTML.
    html: Option<(usize, String)>,
}

impl Part<'_> {
    fn position(&mut self, byte: usize) -> Position {
        let from = self.reached.bytes - self.start.bytes;
        if byte >= from {
            self.reached = self.reached.after(&self.text[from..byte]);
        } else {
            let Position { bytes, chars, line_feeds } =
                Position::default().after(&self.text[byte..from]);
            self.reached.bytes -= bytes;
            self.reached.chars -= chars;
            self.reached.line_feeds -= line_feeds;
        }
        self.reached
    }

    fn handle(&mut self, event: Event, range: Range<usize>, outline: &mut Outline) -> Result<()> {
        let empty = |role, outline: &mut Outline| {
            outline.open("", role, None).and_then(|()| outline.close())
        };
        match event {
            Event::Start(Tag::HtmlBlock) => self.html = Some((range.start, String::new())),
            Event::End(TagEnd::HtmlBlock) => {
                let (start, html) = self.html.take().unwrap_or_default();
                Html::read_fragment(&html, self.position(start), outline)?;
                outline.part(Role::Division)?;
            }
            Event::Html(_) | Event::Text(_) if self.html.is_some() => {
                // Spaces take the place of the marks of a quotation or a list, so that offsets stay right.
                if let Some((start, html)) =
                    self.html.as_mut().filter(|(start, html)| range.start >= start + html.len())
                {
                    html.extend(std::iter::repeat_n(' ', range.start - *start - html.len()));
                    *html += &self.text[range];
                }
            }
            Event::InlineHtml(_) => {
                Html::read_fragment(&self.text[range.clone()], self.position(range.start), outline)?
            }
            Event::Start(tag) => {
                outline.line = self.position(range.start).line();
                self.depths.push(outline.elements().len());
                let id = if let Tag::Heading { id, .. } = &tag { id.as_deref() } else { None };
                outline.open("", role(&tag), id)?;
            }
            Event::End(_) => outline.close_to(self.depths.pop().unwrap_or(0))?,
            Event::Text(text) | Event::Code(text) => {
                let found = self.text[range.clone()].find(&*text).map(|at| range.start + at);
                let found = found.filter(|_| {
                    !self.text[range.clone()].starts_with('&') || range.len() == text.len()
                });
                let range = found.map_or(range, |start| start..start + text.len());
                let source = self.position(range.start)..self.position(range.end);
                outline.text(&text, source, found.is_some())?;
            }
            Event::SoftBreak => empty(Role::Space, outline)?,
            Event::HardBreak => empty(Role::LineBreak, outline)?,
            Event::Rule => outline.part(Role::Division)?,
            _ => {}
        }
        Ok(())
    }
}

fn role(tag: &Tag) -> Role {
    match tag {
        Tag::CodeBlock(_) => Role::HiddenBlock,
        Tag::Image { .. } => Role::Hidden,
        Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } => Role::Inline,
        _ => Role::Paragraph,
    }
}
