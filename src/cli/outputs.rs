//! Where commands write, and the options that say so.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use dyparse::io::{Content, OutputFile};
use dyparse::{InputFormat, Model, OutputFormat, Sentence, Writer};

use super::inputs;
use super::options::one_of;
use super::streams::{STDOUT, is_standard};
use crate::corpus::files::extension;
use crate::corpus::files::guard::FileOrStream;

/// The extensions of formats that no command writes. A text output with such a name is refused.
const FOREIGN_EXTENSIONS: &[&str] = &[
    "arrow", "db", "doc", "docx", "dot", "dyp", "eps", "feather", "gif", "jpeg", "jpg", "json",
    "md", "ods", "odt", "pdf", "pickle", "pkl", "png", "ps", "rtf", "spacy", "sqlite", "tei",
    "tex", "toml", "webp", "xls", "xlsx", "xml", "yaml", "yml",
];

/// The options of a command that writes sentences.
#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to this file, which is replaced only on success; .gz, .bz2 and .xz compress
    #[arg(short = 'o', long = "out", value_name = "FILE")]
    path: Option<PathBuf>,
    /// Replace each input FILE with its output, or let -o name one of them
    #[arg(long)]
    in_place: bool,
    /// The output format [default: conllu, or by -o's ending: .jsonl, .csv, .tsv, .parquet, .svg, .html]
    #[arg(long = "output", value_name = "FORMAT", value_parser = one_of::<OutputFormat>())]
    format: Option<OutputFormat>,
    /// Put the output in Unicode NFC
    #[arg(long)]
    pub normalize: bool,
    /// Leave out DEPS and empty nodes
    #[arg(long)]
    pub drop_enhanced: bool,
    /// Put this before every sent_id, so that batches can be joined
    #[arg(long, value_name = "TEXT", value_parser = id_prefix)]
    id_prefix: Option<String>,
}

/// The prefix as it is written before an ID. After a digit it gets a hyphen, or `1` and `12` would give the
/// same as `11` and `2`.
fn id_prefix(text: &str) -> Result<String> {
    let is_unfit = |c: char| c.is_whitespace() || c.is_control() || c == '/';
    ensure!(!text.is_empty() && !text.contains(is_unfit), "a sent_id holds no space and no `/`");
    Ok(if text.ends_with(char::is_numeric) { format!("{text}-") } else { text.to_owned() })
}

impl OutputArgs {
    /// Whether every sentence needs a `sent_id`.
    pub fn needs_ids(&self) -> bool {
        self.id_prefix.is_some()
    }

    /// Applies `--normalize`, `--drop-enhanced` and `--id-prefix`.
    pub fn tidy(&self, sentence: &mut Sentence) {
        if self.normalize {
            sentence.normalize();
        }
        if self.drop_enhanced {
            sentence.drop_enhanced();
        }
        if let Some((prefix, id)) = self.id_prefix.as_ref().zip(sentence.comment("sent_id")) {
            sentence.put_comment("sent_id", &format!("{prefix}{id}"));
        }
    }

    /// Checks all `files` and outputs, and then calls `work` for each output with the files that go
    /// into it. `work` returns how many sentences it skipped.
    pub fn write(
        &self,
        files: &[PathBuf],
        mut work: impl FnMut(&[PathBuf], &mut Writer<Output>) -> Result<usize>,
    ) -> Result<()> {
        let mut write_one = |files: &[PathBuf], path: &Path| {
            let output = Output::create_or_replace(path, Content::Text, files, self.in_place)?;
            let (name, replaces_input) = (output.name.clone(), output.replaces_input);
            let format = self.format(path, replaces_input)?;
            ensure!(
                format.is_text() || !is_standard(path) || !io::stdout().is_terminal(),
                "{format} is not written to a terminal; name a file with -o"
            );
            let mut writer = Writer::new(output, &name, format);
            inputs::check(files)?;
            let skipped = work(files, &mut writer)?;
            ensure!(
                skipped == 0 || !replaces_input,
                "{name} is left as it was, since the skipped sentences would be lost; write to another file"
            );
            writer.finish()?.commit()
        };
        if self.path.is_some() || !self.in_place {
            return write_one(files, self.path.as_deref().unwrap_or("-".as_ref()));
        }
        // No file is replaced until all are known to be replaceable.
        inputs::check(files)?;
        for file in files {
            let (is_regular, name) = (!is_standard(file) && file.is_file(), file.display());
            ensure!(is_regular, "--in-place needs regular files, which `{name}` is not");
            self.format(file, true)?;
            OutputFile::create_in_place(file, Content::Text)?;
        }
        files.chunks(1).try_for_each(|file| write_one(file, &file[0]))
    }

    fn format(&self, path: &Path, replaces_input: bool) -> Result<OutputFormat> {
        let extension = extension(path);
        ensure!(
            self.format.is_some() || !replaces_input || !InputFormat::guess(path).is_document(),
            "{}: the output would not be the document with annotation, so it does not replace it; \
             write to another file, or choose a format with --output",
            path.display()
        );
        ensure!(
            self.format.is_some() || !FOREIGN_EXTENSIONS.contains(&&*extension),
            "{}: no output format is .{extension}; end the name in .conllu, .jsonl, .csv, .parquet or .html, \
             or choose a format with --output",
            path.display()
        );
        Ok(self.format.unwrap_or_else(|| OutputFormat::guess(path)))
    }
}

/// Standard output, or a file that takes its place on [`commit`](Self::commit).
pub struct Output {
    sink: Sink,
    name: String,
    replaces_input: bool,
}

enum Sink {
    Stdout(BufWriter<Stdout>),
    File(OutputFile),
}

impl Output {
    /// Opens a file that is no input, or standard output for `-`.
    pub fn create(path: &Path, content: Content) -> Result<Self> {
        if is_standard(path) {
            return Self::stdout(content);
        }
        let name = path.display().to_string();
        ensure!(
            !name.contains("{}"),
            "{name}: `{{}}` is not replaced by the input's name; -o takes one file"
        );
        let sink = Sink::File(OutputFile::create(path, content)?);
        Ok(Self { sink, name, replaces_input: false })
    }

    /// Like [`create`](Self::create), but with `in_place` the file may be one of `inputs`.
    pub fn create_or_replace(
        path: &Path,
        content: Content,
        inputs: &[PathBuf],
        in_place: bool,
    ) -> Result<Self> {
        let is_output = |input: &PathBuf| match is_standard(input) {
            true => FileOrStream::Stdin.is_file(path),
            false => FileOrStream::File(input.clone()).is_file(path),
        };
        if is_standard(path) || !inputs.iter().any(is_output) {
            return Self::create(path, content);
        }
        let name = path.display().to_string();
        ensure!(
            in_place,
            "{name} is an input, so it cannot be the output; pass --in-place to replace it"
        );
        let sink = Sink::File(OutputFile::create_in_place(path, content)?);
        Ok(Self { sink, name, replaces_input: true })
    }

    fn stdout(content: Content) -> Result<Self> {
        ensure!(
            content != Content::Model || !io::stdout().is_terminal(),
            "a model is not written to a terminal; name a file, or redirect standard output"
        );
        // With `>>`, the file behind standard output may hold something else. If it cannot be read,
        // it is accepted.
        let redirected = Path::new("/dev/stdout");
        if redirected.is_file()
            && let Ok(Some(reason)) = content.reason_not_to_replace(redirected)
        {
            bail!("the file behind standard output {reason}");
        }
        let sink = Sink::Stdout(BufWriter::with_capacity(64 << 10, io::stdout()));
        Ok(Self { sink, name: STDOUT.to_owned(), replaces_input: false })
    }

    /// Opens the output for a tab-separated table, unless its name suggests another format.
    pub fn create_table(path: &Path) -> Result<Self> {
        let (output, extension) = (Self::create(path, Content::Text)?, extension(path));
        ensure!(
            !FOREIGN_EXTENSIONS.contains(&&*extension)
                && InputFormat::guess(path).is_raw()
                && matches!(OutputFormat::guess(path), OutputFormat::Conllu | OutputFormat::Tsv),
            "{}: the output is a tab-separated table, not .{extension}; end the name in .tsv",
            output.name
        );
        Ok(output)
    }

    /// Opens the output for a page of HTML. Any other name is more likely a treebank that was meant as input.
    /// `prints` is whether the command writes to standard output too.
    pub fn create_page(path: &Path, prints: bool) -> Result<Self> {
        ensure!(!prints || !is_standard(path), "standard output is taken, so --html needs a file");
        let is_page = is_standard(path) || OutputFormat::guess(path) == OutputFormat::Html;
        ensure!(is_page, "{}: the report is a page, so end its name in .html", path.display());
        Self::create(path, Content::Text)
    }

    /// Writes a model, for [`commit`](Self::commit) to put in place. Part of a model is of no use,
    /// so even a closed pipe is an error.
    pub fn write_model(&mut self, model: &Model) -> Result<()> {
        let bytes = model.to_bytes()?;
        self.write_all(&bytes).and_then(|()| self.flush()).with_context(|| self.name.clone())
    }

    /// Writes a whole text, and puts the file in its place.
    pub fn commit_text(mut self, text: &str) -> Result<()> {
        let written = self.write_all(text.as_bytes()).and_then(|()| self.flush());
        written.map_err(|cause| dyparse::Error::io(&self.name, cause))?;
        self.commit()
    }

    /// Puts a file in its place.
    pub fn commit(self) -> Result<()> {
        match self.sink {
            Sink::Stdout(_) => Ok(()),
            Sink::File(file) => Ok(file.commit()?),
        }
    }

    fn stream(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stdout(stdout) => stdout,
            Sink::File(file) => file,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}
