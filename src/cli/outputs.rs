//! Where commands write, and the options that say so.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use dyparse::io::{Content, OutputFile};
use dyparse::{InputFormat, Model, OutputFormat, Sentence, Writer};

use super::streams::{STDOUT, is_standard};
use super::{inputs, one_of};
use crate::corpus::files::extension;

/// Extensions that promise a format that no command writes as text.
const FOREIGN_EXTENSIONS: &[&str] = &[
    "arrow", "csv", "db", "doc", "docx", "dot", "dyp", "eps", "feather", "gif", "jpeg", "jpg",
    "json", "md", "ods", "odt", "parquet", "pdf", "pickle", "pkl", "png", "ps", "rtf", "spacy",
    "sqlite", "tei", "tex", "toml", "webp", "xls", "xlsx", "xml", "yaml", "yml",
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
    /// The output format [default: conllu, or by -o's ending: .jsonl, .svg, .html]
    #[arg(long = "output", value_name = "FORMAT", value_parser = one_of::<OutputFormat>())]
    format: Option<OutputFormat>,
    /// Put the output in Unicode NFC
    #[arg(long)]
    pub normalize: bool,
    /// Leave out DEPS and empty nodes
    #[arg(long)]
    pub drop_enhanced: bool,
}

impl OutputArgs {
    /// Makes the changes that were asked for.
    pub fn tidy(&self, sentence: &mut Sentence) {
        if self.normalize {
            sentence.normalize();
        }
        if self.drop_enhanced {
            sentence.drop_enhanced();
        }
    }

    /// Checks all `files` and outputs, and then calls `work` for each output with the files that go
    /// into it. `work` returns how many sentences it skipped.
    pub fn write(
        &self,
        files: &[PathBuf],
        mut work: impl FnMut(&[PathBuf], &mut Writer<Output>) -> anyhow::Result<usize>,
    ) -> anyhow::Result<()> {
        if self.path.is_some() || !self.in_place {
            return self.write_one(files, self.path.as_deref().unwrap_or("-".as_ref()), &mut work);
        }
        inputs::check(files)?;
        for file in files {
            ensure!(
                !is_standard(file) && file.is_file(),
                "--in-place needs regular files, which `{}` is not",
                file.display()
            );
            self.format(file)?;
            Output::open(file, Content::Text, true)?;
        }
        files.chunks(1).try_for_each(|file| self.write_one(file, &file[0], &mut work))
    }

    fn write_one(
        &self,
        files: &[PathBuf],
        path: &Path,
        work: &mut impl FnMut(&[PathBuf], &mut Writer<Output>) -> anyhow::Result<usize>,
    ) -> anyhow::Result<()> {
        let is_input = replaces_input(path, files, self.in_place)?;
        let output = Output::open(path, Content::Text, is_input)?;
        let name = output.name.clone();
        let mut writer = Writer::new(output, &name, self.format(path)?);
        inputs::check(files)?;
        let skipped = work(files, &mut writer)?;
        ensure!(
            skipped == 0 || !is_input,
            "{name} is left as it was, since the skipped sentences would be lost; write to another file"
        );
        writer.finish()?.commit()
    }

    fn format(&self, path: &Path) -> anyhow::Result<OutputFormat> {
        let extension = extension(path);
        if self.format.is_none()
            && (FOREIGN_EXTENSIONS.contains(&&*extension) || extension == "tsv")
        {
            bail!(
                "{}: no output format is .{extension}; end the name in .conllu, .jsonl, .svg or \
                 .html, or choose a format with --output",
                path.display()
            );
        }
        Ok(self.format.unwrap_or_else(|| OutputFormat::guess(path)))
    }
}

/// Whether the output is one of `inputs`, which takes `--in-place`.
pub fn replaces_input(output: &Path, inputs: &[PathBuf], in_place: bool) -> anyhow::Result<bool> {
    let is_input =
        !is_standard(output) && inputs.iter().any(|input| inputs::stream(input).is_file(output));
    ensure!(
        in_place || !is_input,
        "{} is an input, so it cannot be the output; pass --in-place to replace it",
        output.display()
    );
    Ok(is_input)
}

/// Standard output, or a file that takes its place on [`commit`](Self::commit).
pub struct Output {
    sink: Sink,
    name: String,
}

enum Sink {
    Stdout(BufWriter<Stdout>),
    File(OutputFile),
}

impl Output {
    /// Opens a file, or standard output for `-`. With `in_place`, the file may be an input.
    pub fn open(path: &Path, content: Content, in_place: bool) -> anyhow::Result<Self> {
        if is_standard(path) {
            ensure!(
                content != Content::Model || !io::stdout().is_terminal(),
                "a model is not written to a terminal; name a file, or redirect standard output"
            );
            // `>>` keeps what a file holds. Where its start cannot be read, nothing is known.
            let redirected = Path::new("/dev/stdout");
            if redirected.is_file()
                && let Ok(Some(reason_not_to_replace)) = content.reason_not_to_replace(redirected)
            {
                bail!("the file behind standard output {reason_not_to_replace}");
            }
            let stdout = BufWriter::with_capacity(64 << 10, io::stdout());
            return Ok(Self { sink: Sink::Stdout(stdout), name: STDOUT.to_owned() });
        }
        let name = path.display().to_string();
        let file = match in_place {
            true => OutputFile::create_in_place(path, content)?,
            false if name.contains("{}") => {
                bail!("{name}: `{{}}` is not replaced by the input's name; -o takes one file")
            }
            false => OutputFile::create(path, content)?,
        };
        Ok(Self { sink: Sink::File(file), name })
    }

    /// Opens the output for a tab-separated table, unless its name promises another format.
    pub fn open_table(path: &Path) -> anyhow::Result<Self> {
        let (output, extension) = (Self::open(path, Content::Text, false)?, extension(path));
        ensure!(
            !FOREIGN_EXTENSIONS.contains(&&*extension)
                && InputFormat::guess(path).is_raw()
                && OutputFormat::guess(path) == OutputFormat::Conllu,
            "{}: the output is a tab-separated table, not .{extension}; end the name in .tsv",
            output.name
        );
        Ok(output)
    }

    /// Writes a model, for [`commit`](Self::commit) to put in place. Part of a model is of no use,
    /// so even a closed pipe is an error.
    pub fn write_model(&mut self, model: &Model) -> anyhow::Result<()> {
        let bytes = model.to_bytes()?;
        self.write_all(&bytes).and_then(|()| self.flush()).with_context(|| self.name.clone())
    }

    /// Writes all of a text, and puts the file in its place.
    pub fn commit_text(mut self, text: &str) -> anyhow::Result<()> {
        let written = self.write_all(text.as_bytes()).and_then(|()| self.flush());
        written.map_err(|cause| dyparse::Error::Io { file: self.name.clone(), cause })?;
        self.commit()
    }

    /// Puts a file in its place.
    pub fn commit(self) -> anyhow::Result<()> {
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
