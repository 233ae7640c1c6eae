//! The values of the parameter `output`: the library's formats, and UDPipe's options for them.

use super::refusal::Refusal;
use crate::corpus::{OutputFormat, Sentence, Word, Writer};
use crate::error::{Error, Result};

const MAX_RESULT_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub(super) enum Format {
    Plain(OutputFormat),
    /// The horizontal or vertical format, with a blank line between paragraphs.
    Paragraphs(OutputFormat),
    /// The text of each sentence on a line, with a blank line between paragraphs.
    NormalizedText,
    /// CoNLL-U 1, which has no empty nodes and no spaces in forms and lemmas.
    ConlluV1,
    /// What the server's own page shows and downloads.
    Page,
}

impl Format {
    pub(super) fn new(value: &str) -> Result<Self, Refusal> {
        Ok(match value.split_once('=').unwrap_or((value, "")) {
            ("page", "") => Self::Page,
            ("plaintext", "") => Self::Plain(OutputFormat::Text),
            ("plaintext" | "text", "normalized_spaces") => Self::NormalizedText,
            ("horizontal", "paragraphs") => Self::Paragraphs(OutputFormat::Horizontal),
            ("vertical", "paragraphs") => Self::Paragraphs(OutputFormat::Vertical),
            ("conllu", "v1") => Self::ConlluV1,
            ("parquet", _) => return Err(Refusal::bad("a result is text, which Parquet is not")),
            (name, "") | (name @ "conllu", "v2") => Self::Plain(name.parse()?),
            _ => {
                return Err(Refusal::bad(format!(
                    "unknown output `{value}`; the formats with options are conllu=v1, conllu=v2, \
                     horizontal=paragraphs, vertical=paragraphs and plaintext=normalized_spaces"
                )));
            }
        })
    }
}

/// Builds the `result` of an answer, sentence by sentence.
pub(super) struct Document {
    output: Format,
    /// Holds the document if it has one of the library's formats.
    writer: Option<Writer<Vec<u8>>>,
    /// Holds the document otherwise.
    text: String,
    size: usize,
}

impl Document {
    pub(super) fn new(output: Format) -> Self {
        let writer = match output {
            Format::Plain(format) => Some(Writer::new(Vec::new(), "result", format)),
            _ => None,
        };
        Self { output, writer, text: String::new(), size: 0 }
    }

    pub(super) fn push(&mut self, sentence: Sentence) -> Result<()> {
        let gap = if self.size > 0 && sentence.starts_paragraph() { "\n" } else { "" };
        let piece = match self.output {
            Format::Plain(format) => {
                let rendered = format.render(&sentence);
                self.grow(rendered.size())?;
                let writer = self.writer.as_mut().expect("a plain format has a writer");
                return writer.write_rendered(&rendered);
            }
            Format::Paragraphs(format) => {
                format!("{gap}{}", format.render(&sentence).as_str())
            }
            Format::NormalizedText => format!("{gap}{}\n", sentence.text()),
            Format::ConlluV1 => OutputFormat::Conllu.render(&version_1(sentence)).as_str().into(),
            Format::Page => sentence.to_page_record(),
        };
        self.grow(piece.len())?;
        self.text += &piece;
        Ok(())
    }

    pub(super) fn finish(self) -> Result<String> {
        let Some(writer) = self.writer else { return Ok(self.text) };
        Ok(String::from_utf8(writer.finish()?).expect("only strings were written"))
    }

    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.size += bytes;
        if self.size > MAX_RESULT_BYTES {
            return Err(Error::Invalid(format!(
                "the result is larger than the limit of {MAX_RESULT_BYTES} bytes; send less"
            )));
        }
        Ok(())
    }
}

fn version_1(mut sentence: Sentence) -> Sentence {
    if !sentence.empty_nodes.is_empty() {
        // DEPS would point to the nodes that are left out.
        sentence.drop_enhanced();
    }
    let tokens = sentence.multiwords.iter_mut().map(|multiword| &mut multiword.token);
    for Word { form, lemma, .. } in sentence.words.iter_mut().chain(tokens) {
        (*form, *lemma) = (form.replace(' ', "_").into(), lemma.replace(' ', "_").into());
    }
    sentence
}
