//! The output formats.
//!
//! Writing has two stages. [`OutputFormat::render`] does the work for one sentence on any thread,
//! and a [`Writer`] joins the results into one document.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use strum::{Display, EnumString, VariantNames};

use super::columns::declaration;
use super::table_output::TableOutput;
use super::{conllu_output, forms_only, json};
use crate::corpus::Sentence;
use crate::corpus::comments::{Place, Starts};
use crate::corpus::draw::{page, svg, terminal};
use crate::corpus::files::{ANONYMOUS, extension};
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
    /// A [table](super::WordTable) with a row for each word. No cell of it runs as a formula.
    Csv,
    /// The same with tabs between the cells.
    Tsv,
    /// The same table in Apache Parquet, with nothing escaped.
    #[cfg(feature = "parquet")]
    Parquet,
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
        const BYTES_PER_ROW: usize = 100;
        match &self.join {
            JoinInfo::Table(sentence) => BYTES_PER_ROW * sentence.words.len(),
            _ => self.body.len(),
        }
    }
}

/// What a writer must know to append a sentence after the one before it.
#[derive(Clone, Debug)]
enum JoinInfo {
    None,
    Conllu {
        extra_columns: Option<Arc<str>>,
    },
    Text {
        opens_paragraph: bool,
        gap: Gap,
    },
    Picture {
        width: usize,
        height: usize,
    },
    Json(Starts),
    /// Rows depend on the document that earlier sentences have started, so the writer makes them.
    Table(Box<Sentence>),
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
    /// The format for a name that ends in `.jsonl`, `.ndjson`, `.svg`, `.html`, `.htm`, `.csv`, `.tsv` or
    /// `.parquet`, compressed or not, and CoNLL-U for any other.
    pub fn guess(path: impl AsRef<Path>) -> Self {
        match extension(path.as_ref()).as_str() {
            "jsonl" | "ndjson" => Self::Jsonl,
            "svg" => Self::Svg,
            "html" | "htm" => Self::Html,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            #[cfg(feature = "parquet")]
            "parquet" => Self::Parquet,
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
            Self::Jsonl => {
                return Rendered {
                    body: json::members(sentence),
                    join: JoinInfo::Json(Starts::of(sentence)),
                };
            }
            Self::Horizontal => forms_only::horizontal(sentence),
            Self::Vertical => forms_only::vertical(sentence),
            Self::Tree => terminal::draw(sentence),
            Self::Html => page::figure(sentence),
            Self::Text => return original_text(sentence),
            Self::Svg => {
                let svg::Picture { shapes, width, height } = svg::draw(sentence);
                return Rendered { body: shapes, join: JoinInfo::Picture { width, height } };
            }
            _ => {
                return Rendered {
                    body: String::new(),
                    join: JoinInfo::Table(sentence.clone().into()),
                };
            }
        };
        Rendered { body, join: JoinInfo::None }
    }

    /// A whole document of `sentences`. Fails for a format that is not text.
    pub fn document<'a>(self, sentences: impl IntoIterator<Item = &'a Sentence>) -> Result<String> {
        let mut writer = Writer::new(Vec::new(), ANONYMOUS, self);
        sentences.into_iter().try_for_each(|sentence| writer.write(sentence))?;
        let text = String::from_utf8(writer.finish()?).ok().filter(|_| self.is_text());
        text.ok_or_else(|| Error::Invalid(format!("`{self}` is not text, so write it to a file")))
    }

    /// Whether the format is text. Only Parquet is not.
    pub fn is_text(self) -> bool {
        #[cfg(feature = "parquet")]
        return self != Self::Parquet;
        #[cfg(not(feature = "parquet"))]
        true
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
/// [`finish`](Self::finish), when its size is known, and Parquet until a group of rows is full.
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
    place: Place,
    table: Option<TableOutput>,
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
            place: Place::default(),
            table: match format {
                OutputFormat::Csv => Some(TableOutput::delimited(b',')),
                OutputFormat::Tsv => Some(TableOutput::delimited(b'\t')),
                #[cfg(feature = "parquet")]
                OutputFormat::Parquet => Some(TableOutput::parquet()),
                _ => None,
            },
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
            JoinInfo::Table(ref sentence) => return self.write_rows(Some(sentence)),
            JoinInfo::Json(ref starts) => {
                self.place.advance(starts);
                self.append(&json::opening(&self.place))?;
            }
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
            _ => self.write_rows(None)?,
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

    /// If the output is a table, writes the rows of a sentence, or with `None` its end.
    fn write_rows(&mut self, sentence: Option<&Sentence>) -> Result<()> {
        let Some(table) = &mut self.table else { return Ok(()) };
        self.output
            .write_all(&table.encode(sentence)?)
            .map_err(|cause| Error::io(&self.name, cause))
    }

    fn write_header(&mut self) -> Result<()> {
        let is_due = self.sentences == 0 && self.format == OutputFormat::Html;
        if is_due { self.append(&page::header()) } else { Ok(()) }
    }

    fn append(&mut self, text: &str) -> Result<()> {
        self.output.write_all(text.as_bytes()).map_err(|cause| Error::io(&self.name, cause))
    }
}
