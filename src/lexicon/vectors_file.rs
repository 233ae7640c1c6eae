//! Reads word2vec's text and binary files, fastText's `.vec` files, and GloVe's, which have no
//! header.

use std::io::{BufRead, Cursor, ErrorKind, Read};
use std::path::Path;

use super::read_stats::FaultyLines;
use super::vectors::{MAX_DIMENSION, Vectors};
use crate::corpus::files::{CR_ALONE, read_within};
use crate::corpus::limits::{MAX_LINE_BYTES, too_long};
use crate::corpus::open_input;
use crate::error::{Error, Result};
use crate::progress::Observer;

const FASTTEXT_MODEL: [u8; 4] = 793_712_314_u32.to_le_bytes();

/// Reads the records of a vector file, each a word and its vector.
struct RecordReader<'a, R> {
    input: R,
    file: &'a str,
    /// The line of the last record. A binary record counts as one.
    line: usize,
    bytes: Vec<u8>,
    vector: Vec<f32>,
}

/// A word, whose numbers are left in the reader's `vector`, or the fault of its line.
type VectorRow = Result<Vec<u8>, String>;

/// Splits a line into its word, which may hold spaces, and the numbers after it.
fn split_line<'a>(line: &'a [u8], vector: &mut [f32]) -> Result<&'a [u8], String> {
    let dimension = vector.len();
    let cut = |rest: &'a [u8]| {
        let space = rest.iter().rposition(u8::is_ascii_whitespace)?;
        Some((rest[..space].trim_ascii_end(), String::from_utf8_lossy(&rest[space + 1..])))
    };
    let mut rest = line.trim_ascii_end();
    for value in vector.iter_mut().rev() {
        let (before, field) =
            cut(rest).ok_or_else(|| format!("expected a word and {dimension} numbers"))?;
        *value = field.parse().map_err(|_| format!("`{field:.40}` is not a number"))?;
        rest = before;
    }
    match cut(rest.trim_ascii_start()) {
        Some((_, field)) if field.contains('.') && field.parse::<f32>().is_ok() => {
            Err(format!("expected a word and {dimension} numbers, but there are more"))
        }
        _ => Ok(rest.trim_ascii_start()),
    }
}

impl<R: BufRead> RecordReader<'_, R> {
    fn error(&self, message: impl Into<String>) -> Error {
        Error::input(self.file, self.line, message)
    }

    /// Reads up to and including `end`. Returns false at the end of the file.
    fn read_until(&mut self, end: u8) -> Result<bool> {
        self.bytes.clear();
        let fits = read_within(&mut self.input, end, MAX_LINE_BYTES, &mut self.bytes);
        if !fits.map_err(|cause| Error::io(self.file, cause))? {
            return Err(self.error(too_long("the line", MAX_LINE_BYTES)));
        }
        Ok(!self.bytes.is_empty())
    }

    /// Reads the next line that is not blank.
    fn read_line(&mut self) -> Result<bool> {
        loop {
            self.line += 1;
            if !self.read_until(b'\n')? {
                return Ok(false);
            }
            if !self.bytes.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    fn next_text(&mut self) -> Result<Option<VectorRow>> {
        Ok(self.read_line()?.then(|| split_line(&self.bytes, &mut self.vector).map(Vec::from)))
    }

    fn next_binary(&mut self) -> Result<Option<VectorRow>> {
        self.line += 1;
        self.read_until(b' ')?;
        let word = self.bytes.trim_ascii().to_vec();
        if word.is_empty() && !self.bytes.ends_with(b" ") {
            return Ok(None);
        }
        self.bytes.resize(4 * self.vector.len(), 0);
        match self.input.read_exact(&mut self.bytes) {
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                return Ok(Some(Err("the file ends inside a binary vector".to_owned())));
            }
            other => other.map_err(|cause| Error::io(self.file, cause))?,
        }
        for (value, bytes) in self.vector.iter_mut().zip(self.bytes.as_chunks().0) {
            *value = f32::from_le_bytes(*bytes);
        }
        Ok(Some(Ok(word)))
    }
}

/// The lines of `sample` that are not blank.
fn lines(sample: &[u8]) -> impl Iterator<Item = &[u8]> {
    sample.split(|&byte| byte == b'\n').filter(|line| !line.trim_ascii().is_empty())
}

/// Whether the records that start with `sample` are binary.
fn is_binary(sample: &[u8], vector: &mut [f32]) -> bool {
    let numbers = sample.iter().skip_while(|byte| !matches!(byte, b' ' | b'\t'));
    let textual = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    // A few bytes of a binary file can look like a line of text by chance, but not a third of them.
    let text = lines(sample).filter(|line| split_line(line, vector).is_ok());
    3 * text.map(<[u8]>::len).sum::<usize>() < sample.len()
        && !numbers.take(4 * vector.len()).all(textual)
}

/// The commonest number of fields after the first, in the first lines of a file without a header.
fn usual_dimension(sample: &[u8]) -> usize {
    let fields =
        |line: &[u8]| line.split(u8::is_ascii_whitespace).filter(|f| !f.is_empty()).count();
    let counts: Vec<_> = lines(sample).take(16).map(|line| fields(line) - 1).collect();
    // Of equally common counts, `max_by_key` takes the last, and the first line's should win.
    let usual =
        counts.iter().rev().max_by_key(|&count| counts.iter().filter(|&c| c == count).count());
    usual.copied().unwrap_or(0)
}

impl Vectors {
    /// Reads a file. It keeps the first `limit` words, whether or not a treebank has them, and any
    /// later ones that are `wanted`. Faulty lines are skipped, unless half of the lines are.
    pub(crate) fn read(
        path: &Path,
        limit: usize,
        wanted: &dyn Fn(&str) -> bool,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::parse(open_input(path)?, &path.display().to_string(), limit, wanted, observer)
    }

    pub(crate) fn parse(
        input: impl BufRead,
        file: &str,
        limit: usize,
        wanted: &dyn Fn(&str) -> bool,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut first = RecordReader { input, file, line: 0, bytes: vec![], vector: vec![] };
        if !first.read_line()? {
            return Err(Error::input(file, 1, "the file holds no word vectors"));
        }
        if first.bytes.starts_with(&FASTTEXT_MODEL) {
            return Err(first.error("this is a fastText model: give its .vec file"));
        }
        if first.bytes.contains(&0) {
            return Err(first.error("the file is not UTF-8 text or a word2vec binary file"));
        }
        if first.bytes.trim_ascii().contains(&b'\r') {
            return Err(first.error(CR_ALONE));
        }
        let text = String::from_utf8_lossy(&first.bytes);
        let fields: Vec<_> = text.split_ascii_whitespace().map(str::parse::<usize>).collect();
        let header = match fields[..] {
            [Ok(count), Ok(dimension)] => Some((count, dimension)),
            _ => None,
        };
        let RecordReader { mut input, mut line, mut bytes, .. } = first;
        let first_line = line;
        match header {
            Some(_) => bytes.clear(),
            None => line -= 1,
        }
        let sample = (&mut input).take(64 * MAX_DIMENSION as u64).read_to_end(&mut bytes);
        sample.map_err(|cause| Error::io(file, cause))?;
        let count = header.map(|(count, _)| count);
        let dimension = header.map_or_else(|| usual_dimension(&bytes), |(_, dimension)| dimension);
        if !(1..=MAX_DIMENSION).contains(&dimension) {
            let limit = format!("a vector has 1 to {MAX_DIMENSION} numbers, with spaces between");
            let message = format!("{limit}, but here there are {dimension}");
            return Err(Error::input(file, first_line, message));
        }
        let mut vector = vec![0.0; dimension];
        let binary = count.is_some() && is_binary(&bytes, &mut vector);
        let input = Cursor::new(bytes).chain(input);
        let mut records = RecordReader { input, file, line, bytes: Vec::new(), vector };
        let (mut vectors, mut read, mut faulty) = (Self::new(dimension), 0, FaultyLines::default());
        while let Some(record) =
            if binary { records.next_binary()? } else { records.next_text()? }
        {
            let word = record.and_then(|word| match String::from_utf8(word) {
                Err(_) => Err("the word is not UTF-8".to_owned()),
                Ok(word) if records.vector.iter().all(|value| value.is_finite()) => Ok(word),
                Ok(_) => Err("a vector holds a number that is not finite".to_owned()),
            });
            match word {
                Ok(word) => {
                    if read < limit || wanted(&word) {
                        vectors.push(&word, &records.vector);
                    }
                    read += 1;
                }
                Err(fault) => faulty.add(records.line, fault),
            }
            let done = read + faulty.count;
            if done % 4096 == 0 {
                observer.advance("vectors", done, count.unwrap_or(0).max(done))?;
            }
        }
        faulty.report(file, read, observer)?;
        if read == 0 {
            return Err(Error::input(file, 1, "the file holds no word vectors"));
        }
        // A file that was cut with `head` keeps its header, and GloVe's count is one short.
        let stated = count.filter(|&count| count != read + faulty.count);
        let stated = stated.map_or(String::new(), |count| format!(" (the header says {count})"));
        observer.note(format!("{file}: kept {} of {read} word vectors{stated}", vectors.len()));
        Ok(vectors)
    }
}

#[cfg(test)]
mod tests {
    use super::Vectors;
    use crate::error::Result;
    use crate::progress::Silent;

    const TEXT: &str = "3 2\nthe 0.5 -1 \nété 2 0.25\n10 0 1e-2\n";

    fn parse(bytes: &[u8]) -> Result<Vectors> {
        Vectors::parse(bytes, "v.vec", usize::MAX, &|_| false, &Silent)
    }

    fn binary(end: &[u8]) -> Vec<u8> {
        let mut bytes = b"3 2\n".to_vec();
        let records = [("the ", [0.5, -1.0]), ("été ", [2.0, 0.25]), ("10 ", [0.0, 0.01])];
        for (word, vector) in records {
            let numbers = vector.map(f32::to_le_bytes);
            bytes.extend([word.as_bytes(), numbers.as_flattened(), end].concat());
        }
        bytes
    }

    #[test]
    fn every_layout_gives_the_same_vectors() {
        let clean = parse(TEXT.as_bytes()).unwrap();
        assert_eq!(clean.words(), ["the", "été", "10"]);
        let texts = [
            TEXT.replace('\n', "\r\n\r\n"),
            TEXT.replacen('3', "2000000", 1),
            TEXT.replacen('3', "2", 1),
            TEXT.replace(' ', "\t").replace('é', "e\u{301}"),
            TEXT[4..].trim_end().to_owned(),
        ];
        for bytes in texts.map(String::into_bytes).into_iter().chain([binary(b""), binary(b"\n")]) {
            assert_eq!(parse(&bytes).unwrap(), clean);
        }
    }

    #[test]
    fn wanted_words_are_kept_beyond_the_limit() {
        let vectors = Vectors::parse(TEXT.as_bytes(), "v", 1, &|word| word == "10", &Silent);
        assert_eq!(vectors.unwrap().words(), ["the", "10"]);
    }

    #[test]
    fn a_faulty_line_is_skipped_wherever_it_is() {
        let clean = parse(TEXT.as_bytes()).unwrap();
        let faults =
            [&b"caf\xc3 1 2\n"[..], b"r$ 0.00 1 2\n", b"\xc3\xa9 1\n", b"b NaN 2\n", b"b 1 x\n"];
        for text in [TEXT, &TEXT[4..]] {
            let lines: Vec<_> = text.split_inclusive('\n').map(str::as_bytes).collect();
            let (first, end) = (lines.len() - 3, lines.len());
            for (fault, at) in faults.iter().flat_map(|fault| [(fault, first), (fault, end)]) {
                let bytes = [&lines[..at], &[fault], &lines[at..]].concat().concat();
                assert_eq!(parse(&bytes).unwrap(), clean, "{}", String::from_utf8_lossy(&bytes));
            }
        }
        let cut = binary(b"");
        assert_eq!(parse(&cut[..cut.len() - 1]).unwrap().words(), ["the", "été"]);
    }

    #[test]
    fn faults_name_their_line() {
        for (bytes, message) in [
            (&b""[..], "v.vec:1: the file holds no"),
            (b"2 2\na 1 2\nb 1\n", "v.vec:3: expected a word and 2 numbers"),
            (b"2 2\na 1 2\nb 0.1 0.2 0.3\n", "v.vec:3: expected a word and 2 numbers, but"),
            (b"1 2\na 1,5 2\n", "v.vec:2: `1,5` is not a number"),
            (b"1 2\ra 1 2\r", "v.vec:1: lines must end"),
            (b"a 1 2\nb NaN 2\n", "v.vec:2: a vector holds"),
            (b"a 1 2\ncaf\xe9 1 2\n", "v.vec:2: the word is not UTF-8"),
            (b"2 2\n", "v.vec:1: the file holds no"),
            (b"1 99999999999\n", "v.vec:1: a vector has 1 to 4096"),
        ] {
            let error = parse(bytes).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
