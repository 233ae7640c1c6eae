//! XML: TEI, XHTML, and any other vocabulary.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::ops::Range;

use quick_xml::errors::IllFormedError::UnclosedReference;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::block::Position;
use super::elements::{self, Role};
use super::entities;
use super::outline::{Markup, Outline};
use super::source::{Copying, Source};
use crate::corpus::files::ANONYMOUS;
use crate::corpus::limits::{ENTITY_BYTES_PER_BYTE, MAX_ENTITY_BYTES, MAX_ENTITY_DEPTH};
use crate::error::Result;

#[derive(Clone, Copy)]
enum Vocabulary {
    Tei,
    Xhtml,
    Other,
}

pub(super) struct Xml<'a> {
    reader: Reader<BufReader<Copying<'a>>>,
    source: Source,
    buffer: Vec<u8>,
    document: Document,
}

/// What is known of the document so far.
struct Document {
    vocabulary: Vocabulary,
    entities: HashMap<String, Option<String>>,
    /// The bytes of the entities that have been expanded.
    expanded: usize,
}

impl<'a> Xml<'a> {
    pub(super) fn new(input: impl BufRead + Send + 'a, name: Option<&str>) -> Result<Self> {
        let (source, input) = Source::new(input, name.unwrap_or(ANONYMOUS))?;
        let document =
            Document { vocabulary: Vocabulary::Other, entities: HashMap::new(), expanded: 0 };
        Ok(Self {
            reader: Reader::from_reader(BufReader::new(input)),
            source,
            buffer: Vec::new(),
            document,
        })
    }
}

impl Markup for Xml<'_> {
    fn advance(&mut self, outline: &mut Outline) -> Result<bool> {
        self.buffer.clear();
        let event = match self.reader.read_event_into(&mut self.buffer) {
            Ok(event) => event,
            Err(quick_xml::Error::Io(cause)) => return Err(self.source.read_error(&cause)),
            Err(error) => {
                let is_encoding = matches!(error, quick_xml::Error::Encoding(_));
                let end = if is_encoding {
                    usize::MAX / 2
                } else {
                    self.reader.error_position() as usize
                };
                self.source.take(end)?;
                let is_bare = matches!(error, quick_xml::Error::IllFormed(UnclosedReference));
                let why = match is_bare {
                    true => "an `&` starts no reference; write it as `&amp;`".to_owned(),
                    false => error.to_string(),
                };
                return Err(self.source.error(format!("the XML is not well-formed: {why:.200}")));
            }
        };
        let start = self.source.position;
        let written = self.source.take(self.reader.buffer_position() as usize)?;
        let source = start..self.source.position;
        outline.line = start.line();
        match event {
            Event::Eof => {
                let Some((name, _)) = outline.elements().next_back() else { return Ok(false) };
                return Err(self
                    .source
                    .error(format!("the file ends inside <{name:.80}>; is it cut short?")));
            }
            Event::Text(_) if outline.elements().len() == 0 => {
                // Files that were joined with `cat` have a byte order mark in the middle.
                let text =
                    written.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
                if !text.is_empty() {
                    outline.line = start.after(&written[..written.len() - text.len()]).line();
                    return Err(
                        outline.error("text stands outside any element, so this is not XML")
                    );
                }
            }
            Event::Text(_) => outline.text(&written, source, true)?,
            Event::CData(text) => {
                let start = start.after("<![CDATA[");
                outline.text(&text, start..start.after(&text), true)?;
            }
            Event::DocType(_) => self.document.entities = entities::declared_in(&written),
            event => self.document.handle(event, &source, 0, outline)?,
        }
        Ok(true)
    }
}

impl Document {
    /// Handles an event of the document, or of an entity that `depth` references lead to.
    fn handle(
        &mut self,
        event: Event,
        source: &Range<Position>,
        depth: usize,
        outline: &mut Outline,
    ) -> Result<()> {
        match event {
            Event::Start(element) => self.open(&element, outline),
            Event::Empty(element) => self.open(&element, outline).and_then(|()| outline.close()),
            Event::End(_) => outline.close(),
            Event::Text(text) => outline.text(&text, source.clone(), false),
            Event::CData(text) => outline.text(&text, source.clone(), false),
            Event::GeneralRef(reference) => self.expand(&reference, source, depth, outline),
            _ => Ok(()),
        }
    }

    fn open(&mut self, element: &BytesStart, outline: &mut Outline) -> Result<()> {
        let name = element.local_name().into_inner();
        let (mut id, mut is_unbroken, mut is_hidden, mut is_tei) = (None, false, false, false);
        for attribute in element.attributes() {
            let attribute = attribute
                .map_err(|cause| outline.error(format!("the XML is not well-formed: {cause}")))?;
            let value = || {
                attribute
                    .normalized_value(XmlVersion::Implicit1_0)
                    .unwrap_or(attribute.value.clone())
            };
            match attribute.key.into_inner() {
                "xml:id" => id = Some(value()),
                "id" | "ID" => id = id.or(Some(value())),
                "break" => is_unbroken = value() == "no",
                "hidden" => is_hidden = true,
                "xmlns" => is_tei = value() == "http://www.tei-c.org/ns/1.0",
                _ => {}
            }
        }
        let parent = outline.elements().next_back().map(|(parent, _)| parent);
        self.vocabulary = match name {
            _ if is_tei => Vocabulary::Tei,
            "TEI" | "TEI.2" | "teiCorpus" => Vocabulary::Tei,
            _ if parent.is_some() => self.vocabulary,
            "html" => Vocabulary::Xhtml,
            _ => Vocabulary::Other,
        };
        let role = match self.vocabulary {
            Vocabulary::Tei if is_unbroken => Role::Join,
            Vocabulary::Tei => elements::of_tei(name, parent.unwrap_or_default()),
            Vocabulary::Xhtml if is_hidden => Role::Hidden,
            Vocabulary::Xhtml => elements::of_html(name),
            Vocabulary::Other => elements::of_xml(name),
        };
        outline.open(name, role, id.as_deref())
    }

    fn expand(
        &mut self,
        reference: &BytesRef,
        source: &Range<Position>,
        depth: usize,
        outline: &mut Outline,
    ) -> Result<()> {
        let name: &str = reference;
        let unusable = |why: &str| format!("the reference `&{name:.80};` {why}");
        match reference.resolve_char_ref() {
            Ok(Some(character)) => {
                return outline.text(&character.to_string(), source.clone(), false);
            }
            Err(_) => return outline.fault(outline.error(unusable("names no character"))),
            Ok(None) => {}
        }
        let is_predefined = quick_xml::escape::resolve_xml_entity(name).is_some();
        let value = match self.entities.get(name).filter(|_| !is_predefined) {
            Some(Some(value)) => value.clone(),
            Some(None) => {
                return outline.fault(
                    outline.error(unusable("is to an outside entity, which is never read")),
                );
            }
            // The outside DTDs of TEI and XHTML declare the names that HTML has.
            None => {
                let text = entities::decode_html(&format!("&{name};"));
                let is_known = name.bytes().all(|byte| byte.is_ascii_alphanumeric())
                    && text.chars().count() <= 2
                    && (text == ";" || !text.ends_with(';'));
                return match is_known {
                    true => outline.text(&text, source.clone(), false),
                    false => outline.fault(
                        outline.error(unusable("is to an entity that the file does not declare")),
                    ),
                };
            }
        };
        self.expanded += value.len() + 1;
        if depth == MAX_ENTITY_DEPTH {
            return Err(
                outline.error(format!("entities are nested deeper than the limit of {depth}"))
            );
        } else if self.expanded > MAX_ENTITY_BYTES + ENTITY_BYTES_PER_BYTE * source.end.bytes {
            return Err(outline.error(format!(
                "entities expand past the limit of {MAX_ENTITY_BYTES} bytes and {ENTITY_BYTES_PER_BYTE} for each byte of the file"
            )));
        }
        let (mut reader, open) = (Reader::from_str(&value), outline.elements().len());
        loop {
            match reader.read_event() {
                Ok(Event::Eof) if outline.elements().len() == open => return Ok(()),
                Ok(Event::Eof) | Err(_) => {
                    return Err(outline.error(unusable("is to an entity that is not well-formed")));
                }
                Ok(event) => self.handle(event, source, depth + 1, outline)?,
            }
        }
    }
}
