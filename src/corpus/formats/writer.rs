//! The output formats.
//!
//! Writing has two stages. [`OutputFormat::render`] does the work for one sentence on any thread,
//! and a [`Writer`] joins the results into one document.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use strum::{Display, EnumString, VariantNames};

use super::columns::declaration;
use super::{conllu_output, forms_only, json};
use crate::corpus::Sentence;
use crate::corpus::draw::{page, svg, terminal};
use crate::corpus::files::extension;
use crate::corpus::limits::MAX_SVG_SENTENCES;
use crate::error::{Error, Result};

/// How output is laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum OutputFormat {
    /// CoNLL-U.
    #[default]
    Conllu,
    /// One JSON object a line, for each sentence.
    Jsonl,
    /// One sentence a line, with spaces between its words.
    Horizontal,
    /// One word a line, with a blank line after each sentence.
    Vertical,
    /// The original text, restored from the spacing in MISC.
    Text,
    /// Trees drawn for a terminal.
    Tree,
    /// One picture with an arc diagram for each sentence.
    Svg,
    /// One self-contained page of arc diagrams.
    Html,
}

/// One sentence in an output format, ready for a [`Writer`] of that format.
#[derive(Clone, Debug)]
pub struct Rendered {
    body: String,
    join: JoinInfo,
}

impl Rendered {
    pub(crate) fn as_str(&self) -> &str {
        &self.body
    }

    /// The approximate number of bytes that the sentence adds to a document.
    pub fn size(&self) -> usize {
        self.body.len()
    }
}

/// What a writer must know to append a sentence after the one before it.
#[derive(Clone, Debug)]
enum JoinInfo {
    None,
    Conllu { extra_columns: Option<Arc<str>> },
    Text { opens_paragraph: bool, gap: Gap },
    Picture { width: usize, height: usize },
}

/// The spacing after a sentence in the `text` format.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gap {
    /// Spacing that MISC spells out, and that is already written.
    Written,
    /// The usual space, held back in case a paragraph starts.
    Space,
    Nothing,
}

impl OutputFormat {
    /// The format for a name that ends in `.jsonl`, `.ndjson`, `.svg`, `.html` or `.htm`,
    /// compressed or not, and CoNLL-U for any other.
    pub fn guess(path: impl AsRef<Path>) -> Self {
        match extension(path.as_ref()).as_str() {
            "jsonl" | "ndjson" => Self::Jsonl,
            "svg" => Self::Svg,
            "html" | "htm" => Self::Html,
            _ => Self::Conllu,
        }
    }

    /// Does the work of writing `sentence`, on any thread.
    pub fn render(self, sentence: &Sentence) -> Rendered {
        let body = match self {
            Self::Conllu => {
                let join = JoinInfo::Conllu { extra_columns: sentence.extra_columns.clone() };
                return Rendered { body: conllu_output::text(sentence), join };
            }
            Self::Jsonl => json::line(sentence),
            Self::Horizontal => forms_only::horizontal(sentence),
            Self::Vertical => forms_only::vertical(sentence),
            Self::Tree => terminal::draw(sentence),
            Self::Html => page::figure(sentence),
            Self::Text => return original_text(sentence),
            Self::Svg => {
                let svg::Picture { shapes, width, height } = svg::draw(sentence);
                return Rendered { body: shapes, join: JoinInfo::Picture { width, height } };
            }
        };
        Rendered { body, join: JoinInfo::None }
    }

    /// A whole document of `sentences`.
    pub fn document(self, sentences: &[Sentence]) -> Result<String> {
        let mut writer = Writer::new(Vec::new(), "<string>", self);
        sentences.iter().try_for_each(|sentence| writer.write(sentence))?;
        Ok(String::from_utf8(writer.finish()?).expect("only strings were written"))
    }
}

/// The text of a sentence as it was before tokenization, without a single space at its end.
fn original_text(sentence: &Sentence) -> Rendered {
    let mut body = String::new();
    let mut gap = Gap::Nothing;
    for token in sentence.tokens() {
        let is_recorded = gap == Gap::Written || token.line.misc_field("SpacesBefore").is_some();
        if token.starts_paragraph() && !body.is_empty() && !is_recorded {
            body.truncate(body.len() - usize::from(gap == Gap::Space));
            body.push_str("\n\n");
        }
        token.restore(&mut body);
        gap = match &*token.spaces_after() {
            "" => Gap::Nothing,
            " " => Gap::Space,
            _ => Gap::Written,
        };
    }
    if gap == Gap::Space {
        body.pop();
    }
    let opens_paragraph = sentence.starts_paragraph() && !body.starts_with(['\r', '\n']);
    Rendered { body, join: JoinInfo::Text { opens_paragraph, gap } }
}

/// Writes sentences as one document. It does not buffer, except that SVG is held until
/// [`finish`](Self::finish), when its size is known.
#[derive(Debug)]
pub struct Writer<W> {
    output: W,
    name: String,
    format: OutputFormat,
    sentences: usize,
    gap: Gap,
    picture: svg::Picture,
    /// The extra columns of the first sentence, which all others must share.
    extra_columns: Option<Arc<str>>,
}

impl<W: Write> Writer<W> {
    /// A writer to `output`. `name` is used in errors.
    pub fn new(output: W, name: &str, format: OutputFormat) -> Self {
        Self {
            output,
            name: name.to_owned(),
            format,
            sentences: 0,
            gap: Gap::Written,
            picture: svg::Picture::default(),
            extra_columns: None,
        }
    }

    /// The format that this writer writes.
    pub fn format(&self) -> OutputFormat {
        self.format
    }

    /// Writes the next sentence.
    pub fn write(&mut self, sentence: &Sentence) -> Result<()> {
        self.write_rendered(&self.format.render(sentence))
    }

    /// Writes the next sentence, as rendered in this writer's format.
    pub fn write_rendered(&mut self, sentence: &Rendered) -> Result<()> {
        self.write_header()?;
        self.sentences += 1;
        match sentence.join {
            JoinInfo::None => {}
            JoinInfo::Conllu { ref extra_columns } => self.declare(extra_columns)?,
            JoinInfo::Text { opens_paragraph, gap } => {
                match std::mem::replace(&mut self.gap, gap) {
                    Gap::Space | Gap::Nothing if opens_paragraph => self.append("\n\n")?,
                    Gap::Space => self.append(" ")?,
                    Gap::Written | Gap::Nothing => {}
                }
            }
            JoinInfo::Picture { .. } if self.sentences > MAX_SVG_SENTENCES => {
                let limit = format!("one SVG holds at most {MAX_SVG_SENTENCES} sentences");
                return Err(Error::Invalid(format!("{limit}; `html` has no limit")));
            }
            JoinInfo::Picture { width, height } => {
                self.picture.append(&sentence.body, width, height);
                return Ok(());
            }
        }
        self.append(&sentence.body)
    }

    /// Flushes the output.
    pub fn flush(&mut self) -> Result<()> {
        self.output.flush().map_err(|cause| Error::io(&self.name, cause))
    }

    /// Ends the document, flushes the output and gives it back.
    pub fn finish(mut self) -> Result<W> {
        self.write_header()?;
        match self.format {
            OutputFormat::Html => self.append(page::FOOTER)?,
            OutputFormat::Svg => self.append(&self.picture.document())?,
            _ if self.gap == Gap::Space => self.append(" ")?,
            _ => {}
        }
        self.flush()?;
        Ok(self.output)
    }

    /// Declares the extra columns of CoNLL-U Plus on the first line, where they hold for the file.
    fn declare(&mut self, extra_columns: &Option<Arc<str>>) -> Result<()> {
        if self.sentences == 1 && extra_columns.is_some() {
            self.extra_columns = extra_columns.clone();
            self.append(&(declaration(extra_columns.as_deref()) + "\n"))?;
        }
        if *extra_columns == self.extra_columns {
            return Ok(());
        }
        let [earlier, later] =
            [&self.extra_columns, extra_columns].map(|names| names.as_deref().unwrap_or("none"));
        Err(Error::Invalid(format!(
            "{}: one file cannot hold sentences with different extra columns ({earlier}; {later})",
            self.name
        )))
    }

    fn write_header(&mut self) -> Result<()> {
        let is_due = self.sentences == 0 && self.format == OutputFormat::Html;
        if is_due { self.append(&page::header()) } else { Ok(()) }
    }

    fn append(&mut self, text: &str) -> Result<()> {
        self.output.write_all(text.as_bytes()).map_err(|cause| Error::io(&self.name, cause))
    }
}
