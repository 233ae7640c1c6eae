//! The CoNLL-U file that keeps a teacher's output, and to which a stopped run can go on adding.
//!
//! The text is labelled in passages. Each sentence starts with the comment
//! `# model_labelled = TEACHER PASSAGE K N`: it has the hashes of the teacher and of the passage's text, and says
//! that this is sentence K of N. So what is there need not be labelled again. No whole sentence is ever
//! removed, because a user may have corrected it.

use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;

use hashbrown::HashSet;

use crate::corpus::files::{guard, has_compressed_name};
use crate::corpus::{OutputFormat, Sentence, parse_conllu};
use crate::error::{Error, Result};

const MARK: &str = "# model_labelled = ";
const FOREIGN: &str =
    "this is not a teacher's output, so the file is left as it is; name a new one";

pub(super) struct LabelledFile {
    file: File,
    name: String,
    teacher: u64,
    /// The hashes of the passages that it has sentences of.
    pub(super) passages: HashSet<u64>,
    /// The last passage and the number of its last sentence, if further ones are missing.
    unfinished: Option<(u64, u64)>,
}

/// The four numbers that follow a [`MARK`].
fn parse_mark(fields: &str) -> Option<[u64; 4]> {
    let fields: [&str; 4] = Vec::from_iter(fields.split_whitespace()).try_into().ok()?;
    let number = |at: usize| u64::from_str_radix(fields[at], if at < 2 { 16 } else { 10 }).ok();
    Some([number(0)?, number(1)?, number(2)?, number(3)?])
}

impl LabelledFile {
    /// Opens or creates the file for the `teacher` with this hash. It refuses any other kind of file.
    pub(super) fn open(path: &Path, teacher: u64) -> Result<Self> {
        let name = path.display().to_string();
        if has_compressed_name(path) || path.exists() && !path.is_file() {
            let message =
                format!("{name} is added to, so it must be a plain file such as labelled.conllu");
            return Err(Error::Invalid(message));
        }
        let options = File::options().read(true).write(true).create(true).truncate(false).clone();
        let file = options.open(path).map_err(|cause| Error::io(&name, cause))?;
        // The student reads the file afterwards, so no output may replace it.
        guard::add_input(guard::FileOrStream::File(path.to_owned()))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Invalid(format!("{name} is being written by another run")));
        }
        let mut labelled = Self { file, name, teacher, passages: HashSet::new(), unfinished: None };
        labelled.read()?;
        Ok(labelled)
    }

    /// Notes the sentences, and leaves the file at its end, after a blank line.
    fn read(&mut self) -> Result<()> {
        let name = self.name.clone();
        let failed = |cause| Error::io(&name, cause);
        let mut reader = BufReader::new(self.file.try_clone().map_err(failed)?);
        // `block` has the lines since the last blank one. It starts on the line `first`, at the byte `start`.
        let (mut block, mut first, mut start) = (Vec::new(), 1, 0);
        for number in 1.. {
            let before = block.len();
            if reader.read_until(b'\n', &mut block).map_err(failed)? == 0 {
                break;
            } else if block.ends_with(b"\n") && block[before..].trim_ascii().is_empty() {
                self.note(&String::from_utf8_lossy(&block), first)?;
                (first, start) = (number + 1, start + block.len() as u64);
                block.clear();
            }
        }
        // What is left was cut by a stopped run, or has lost its blank line to an editor.
        let rest = String::from_utf8_lossy(&block);
        let opening = rest.trim_start_matches('\u{feff}');
        if rest.ends_with('\n') && parse_conllu(&rest).is_ok_and(|it| !it.is_empty()) {
            self.note(&rest, first)?;
            return self.file.write_all(b"\n").map_err(failed);
        } else if !MARK.starts_with(opening.trim_end()) && !opening.starts_with(MARK) {
            let problem = "the last sentence is unfinished; end it with a blank line, or remove it";
            let problem = if self.passages.is_empty() { FOREIGN } else { problem };
            return Err(Error::input(&name, first, problem));
        }
        self.file.set_len(start).and_then(|()| self.file.seek(SeekFrom::End(0))).map_err(failed)?;
        Ok(())
    }

    /// Notes the sentence that starts on this `line`. A user may have added some without a mark.
    fn note(&mut self, sentence: &str, line: usize) -> Result<()> {
        let sentence = sentence.trim_start_matches('\u{feff}');
        let mark = sentence.lines().find_map(|line| parse_mark(line.strip_prefix(MARK)?));
        let Some([teacher, passage, number, count]) = mark else {
            let is_foreign = self.passages.is_empty() && !sentence.trim().is_empty();
            return if is_foreign { Err(Error::input(&self.name, line, FOREIGN)) } else { Ok(()) };
        };
        if teacher != self.teacher {
            let problem = "another teacher labelled this; name a new file, or remove this one";
            return Err(Error::input(&self.name, line, problem));
        }
        self.passages.insert(passage);
        self.unfinished = (number < count).then_some((passage, number));
        Ok(())
    }

    pub(super) fn holds(&self, passage: u64) -> bool {
        self.passages.contains(&passage) && self.unfinished.is_none_or(|(it, _)| it != passage)
    }

    /// Adds those of the `sentences` of the passage with this hash that are missing.
    pub(super) fn add(&mut self, passage: u64, sentences: Vec<Sentence>) -> Result<()> {
        if self.holds(passage) {
            return Ok(());
        }
        self.passages.insert(passage);
        let present = self.unfinished.take_if(|(it, _)| *it == passage).map_or(0, |(_, it)| it);
        let (mut text, teacher, count) = (String::new(), self.teacher, sentences.len());
        for (mut sentence, number) in sentences.into_iter().zip(1..).skip(present as usize) {
            sentence.put_comment("sent_id", &format!("{passage:016x}-{number}"));
            text.push_str(&format!("{MARK}{teacher:016x} {passage:016x} {number} {count}\n"));
            text.push_str(OutputFormat::Conllu.render(&sentence).as_str());
        }
        self.file.write_all(text.as_bytes()).map_err(|cause| Error::io(&self.name, cause))
    }
}
