//! Markdown: CommonMark with GitHub's tables, footnotes, task lists and struck text.
//!
//! `pulldown_cmark` needs all its text at once, so a long file is given to it in parts that end between blocks.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::ops::Range;

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::block::Position;
use super::elements::Role;
use super::html::Html;
use super::outline::{Markup, Outline};
use super::source::mended;
use crate::corpus::files::{ANONYMOUS, not_utf8};
use crate::corpus::limits::MAX_RECORD_BYTES;
use crate::error::{Error, Result};

const PART_BYTES: usize = 1 << 20;
/// An element of HTML hides text only if its end tag follows within this many bytes. Otherwise the text only mentions it.
const END_TAG_WITHIN_BYTES: usize = 16 << 10;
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
    /// The offsets in the file of bytes that are not UTF-8, and that no event has reached.
    faults: VecDeque<usize>,
}

impl<R: BufRead> Markdown<R> {
    pub(super) fn new(input: R, name: Option<&str>) -> Self {
        let name = name.unwrap_or(ANONYMOUS).to_owned();
        Self {
            input,
            name,
            text: String::new(),
            start: Position::default(),
            faults: VecDeque::new(),
        }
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
        let ((text, faults), end) = (mended(bytes), self.start.bytes + self.text.len());
        self.faults.extend(faults.into_iter().map(|at| end + at));
        self.text += &text;
        Ok(goes_on)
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
        let mut part = Part {
            text,
            name: &self.name,
            faults: &mut self.faults,
            start: self.start,
            reached: self.start,
            depths: Vec::new(),
            html: None,
            braces: None,
        };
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
    let header = header.filter(|(_, range)| has_setting(&body[range.clone()]));
    text.len() - body.len() + header.map_or(0, |(_, range)| range.end)
}

/// Whether the first line between the fences of `header` is a setting. If not, the fences are rules around prose.
fn has_setting(header: &str) -> bool {
    let mut lines = header.trim().lines().skip(1).map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| {
        let key = line.split_once([':', '=']).map(|(key, _)| key);
        line.starts_with(['[', '{', '-', '+'])
            || key.is_some_and(|key| key.split_whitespace().count() <= 2)
    })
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
    name: &'a str,
    faults: &'a mut VecDeque<usize>,
    start: Position,
    /// The place that was last looked up. The next one is counted from there.
    reached: Position,
    /// For each open element of Markdown, how many elements were open before it. HTML may add others.
    depths: Vec<usize>,
    /// The start and the text so far of a block of HTML.
    html: Option<(usize, String)>,
    /// The braces at the end of the open heading, if they hold text and not attributes.
    braces: Option<Range<usize>>,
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

    /// Makes the current block a faulty one if `range` has a byte that is not UTF-8.
    fn check_bytes(&mut self, range: &Range<usize>, outline: &mut Outline) -> Result<()> {
        let first = self.start.bytes;
        while let Some(&at) = self.faults.front().filter(|&&at| at < first + range.end) {
            self.faults.pop_front();
            if at >= first + range.start {
                let line = self.position(at - first).line();
                outline.fault(not_utf8(self.name, line, at as u64))?;
            }
        }
        Ok(())
    }

    fn read_html(&mut self, html: &str, range: Range<usize>, outline: &mut Outline) -> Result<()> {
        let before = outline.elements().len();
        Html::read_fragment(html, self.position(range.start), outline)?;
        let rest = &self.text.as_bytes()[range.end..];
        let rest = &rest[..rest.len().min(END_TAG_WITHIN_BYTES)];
        let has_end_tag = |name: &str| {
            let mut names =
                memchr::memmem::find_iter(rest, b"</").map(|at| rest[at + 2..].get(..name.len()));
            names
                .any(|other| other.is_some_and(|other| other.eq_ignore_ascii_case(name.as_bytes())))
        };
        let hidden =
            outline.elements().enumerate().skip(before).find(|(_, (_, role))| role.is_hidden());
        match hidden {
            Some((depth, (name, _))) if !has_end_tag(name) => outline.close_to(depth),
            _ => Ok(()),
        }
    }

    fn handle(&mut self, event: Event, range: Range<usize>, outline: &mut Outline) -> Result<()> {
        let empty = |role, outline: &mut Outline| {
            outline.open("", role, None).and_then(|()| outline.close())
        };
        if matches!(event, Event::Text(_) | Event::Code(_) | Event::Html(_)) {
            self.check_bytes(&range, outline)?;
        }
        match event {
            Event::Start(Tag::HtmlBlock) => self.html = Some((range.start, String::new())),
            Event::End(TagEnd::HtmlBlock) => {
                let (start, html) = self.html.take().unwrap_or_default();
                self.read_html(&html, start..range.end, outline)?;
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
            Event::InlineHtml(_) => self.read_html(&self.text[range.clone()], range, outline)?,
            Event::Start(tag) => {
                outline.line = self.position(range.start).line();
                self.depths.push(outline.elements().len());
                let id = if let Tag::Heading { id, .. } = &tag { id.as_deref() } else { None };
                outline.open("", role(&tag), id)?;
                if has_text_in_braces(&tag) {
                    let heading = &self.text[range.clone()];
                    let braces = heading
                        .rfind('{')
                        .zip(heading.rfind('}'))
                        .filter(|(open, close)| open < close);
                    self.braces = braces.map(|(open, close)| {
                        range.start + heading[..open].trim_end().len()..range.start + close + 1
                    });
                }
            }
            Event::End(tag) => {
                if let Some(braces) = self.braces.take_if(|_| matches!(tag, TagEnd::Heading(_))) {
                    self.handle(Event::Text(self.text[braces.clone()].into()), braces, outline)?;
                }
                outline.close_to(self.depths.pop().unwrap_or(0))?;
            }
            Event::FootnoteReference(_) => empty(Role::Object, outline)?,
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

/// Whether this is a heading such as `GET /users/{id}`. Attributes look like `{#id .class key=value -}`.
fn has_text_in_braces(tag: &Tag) -> bool {
    let Tag::Heading { id: None, classes, attrs, .. } = tag else { return false };
    classes.is_empty() && attrs.iter().any(|(name, value)| value.is_none() && &**name != "-")
}

fn role(tag: &Tag) -> Role {
    match tag {
        Tag::CodeBlock(_) => Role::HiddenBlock,
        Tag::Image { .. } => Role::Object,
        Tag::Emphasis | Tag::Strong | Tag::Strikethrough => Role::Inline,
        Tag::Link { .. } => Role::Item,
        _ => Role::Paragraph,
    }
}
