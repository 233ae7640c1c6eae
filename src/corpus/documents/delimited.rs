//! CSV and TSV, as spreadsheets and programs save them.
//!
//! `csv_core` splits the cells, and accepts any quoting. A stray quotation mark would so swallow the
//! rows after it, so each quoted cell is checked, and reading goes back to the next line after a faulty one.

use std::io::BufRead;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::block::{BlockReader, TextBlock};
use super::records::{Records, find, require};
use crate::corpus::files::BOM;
use crate::corpus::files::not_utf8;
use crate::corpus::limits::MAX_RECORD_BYTES;
use crate::corpus::limits::too_long;
use crate::error::{Error, Result};

/// The delimiter of a table with one column. No UTF-8 has this byte, so commas stay in their cells.
const NO_DELIMITER: u8 = 0xff;
/// The end of a row with faulty quoting is looked for within this many bytes.
const MAX_FAULTY_ROW_BYTES: usize = 64 << 10;

pub(super) struct Delimited<'a, R> {
    input: R,
    records: Records<'a>,
    /// The delimiters that the header may have.
    delimiters: &'static [u8],
    splitter: csv_core::Reader,
    delimiter: u8,
    columns: Option<Columns>,
    /// What has been read. The next row starts at `start`, on `line`, and at `offset` of the input.
    bytes: Vec<u8>,
    start: usize,
    line: usize,
    offset: u64,
    is_input_over: bool,
    has_failed: bool,
}

/// The places of the fields in a row.
struct Columns {
    names: Vec<String>,
    text: usize,
    id: Option<usize>,
    kept: Vec<usize>,
}

/// The cells of a row, and the number of its bytes.
struct Row {
    cells: Vec<Vec<u8>>,
    length: usize,
}

/// Why a row could not be split.
enum Fault {
    Quoting,
    /// Quotation marks are escaped as `\"`, which R does by default.
    Backslashes,
    TooLong,
}

impl Fault {
    fn message(self) -> String {
        match self {
            Self::Quoting => "a cell starts with a quotation mark that is not closed at its end; \
                put the cell in quotes, and double those inside it"
                .to_owned(),
            Self::Backslashes => {
                "quotation marks in a cell have a backslash before them; double them instead, \
                in R with `qmethod = \"double\"`"
                    .to_owned()
            }
            Self::TooLong => too_long("the row", MAX_RECORD_BYTES),
        }
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether `written` is the cell `value` either without quotes, or in quotes that are closed at its end.
fn is_well_quoted(written: &[u8], value: &[u8]) -> bool {
    let quotes = value.iter().filter(|&&byte| byte == b'"').count();
    !written.starts_with(b"\"")
        || (written.ends_with(b"\"") && written.len() == value.len() + quotes + 2)
}

impl<'a, R: BufRead> Delimited<'a, R> {
    pub(super) fn new(input: R, delimiters: &'static [u8], records: Records<'a>) -> Self {
        Self {
            input,
            records,
            delimiters,
            splitter: csv_core::Reader::new(),
            delimiter: b',',
            columns: None,
            bytes: Vec::new(),
            start: 0,
            line: 1,
            offset: 0,
            is_input_over: false,
            has_failed: false,
        }
    }

    /// The unread bytes from `from` on. They are empty only at the end of the input.
    fn fill(&mut self, from: usize) -> Result<&[u8]> {
        while self.start + from >= self.bytes.len() && !self.is_input_over {
            self.bytes.drain(..std::mem::take(&mut self.start));
            let read = self.input.fill_buf();
            let read = read.map_err(|cause| Error::io(self.records.name(), cause))?;
            let count = read.len().min(64 << 10);
            self.bytes.extend_from_slice(&read[..count]);
            self.input.consume(count);
            self.is_input_over = count == 0;
        }
        Ok(self.bytes.get(self.start + from..).unwrap_or_default())
    }

    /// Consumes `count` bytes, and a line feed that completes a CR LF at their end.
    fn consume(&mut self, mut count: usize) -> Result<()> {
        let ends_in_cr = count > 0 && self.bytes[self.start + count - 1] == b'\r';
        count += usize::from(ends_in_cr && self.fill(count)?.starts_with(b"\n"));
        let bytes = &self.bytes[self.start..][..count];
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        self.line += ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count();
        (self.start, self.offset) = (self.start + count, self.offset + count as u64);
        Ok(())
    }

    /// Passes over blank lines and byte order marks. Returns whether a row follows.
    fn find_row(&mut self) -> Result<bool> {
        loop {
            self.fill(BOM.len())?;
            match self.fill(0)? {
                [] => return Ok(false),
                [b'\n' | b'\r', ..] => self.consume(1)?,
                rest if rest.starts_with(BOM.as_bytes()) => self.consume(BOM.len())?,
                _ => return Ok(true),
            }
        }
    }

    fn skip_line(&mut self) -> Result<()> {
        loop {
            let rest = self.fill(0)?;
            let (end, length) = (rest.iter().position(is_line_end), rest.len());
            self.consume(end.unwrap_or(length))?;
            if end.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    fn set_delimiter(&mut self, delimiter: u8) {
        self.splitter = ReaderBuilder::new().delimiter(delimiter).build();
        self.delimiter = delimiter;
    }

    /// Splits the next row, without consuming it.
    fn split(&mut self) -> Result<Result<Row, Fault>> {
        let (mut cells, mut cell, mut buffer) = (Vec::new(), Vec::new(), [0; 1024]);
        let (mut length, mut cell_start) = (0, 0);
        self.splitter.reset();
        while length + cells.len() * size_of::<Vec<u8>>() <= MAX_RECORD_BYTES {
            self.fill(length)?;
            let row = &self.bytes[self.start..];
            let (state, read, written) = self.splitter.read_field(&row[length..], &mut buffer);
            cell.extend_from_slice(&buffer[..written]);
            length += read;
            let is_last = match state {
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => continue,
                ReadFieldResult::Field { record_end } => record_end,
                ReadFieldResult::End => true,
            };
            // The delimiter or the line end has been read too, unless the input is over.
            if !is_well_quoted(&row[cell_start..length - usize::from(read > 0)], &cell) {
                return Ok(Err(Fault::Quoting));
            }
            cells.push(std::mem::take(&mut cell));
            cell_start = length;
            if is_last {
                return Ok(Ok(Row { cells, length }));
            }
        }
        Ok(Err(if self.bytes[self.start + cell_start] == b'"' {
            Fault::Quoting
        } else {
            Fault::TooLong
        }))
    }

    /// Splits the next line at each delimiter. Many programs write TSV without any quoting.
    fn split_literally(&mut self) -> Result<Result<Row, Fault>> {
        let mut length = 0;
        while length <= MAX_RECORD_BYTES {
            let rest = self.fill(length)?;
            let end = rest.iter().position(is_line_end).or(rest.is_empty().then_some(0));
            length += end.unwrap_or(rest.len());
            if end.is_some() {
                let cells = self.bytes[self.start..][..length].split(|&it| it == self.delimiter);
                let most =
                    self.columns.as_ref().map_or(0, |columns| columns.names.len()) + (1 << 16);
                return Ok(Ok(Row { cells: cells.take(most).map(Vec::from).collect(), length }));
            }
        }
        Ok(Err(Fault::TooLong))
    }

    /// Whether each line of the row has as many cells as the header. Its quotation marks may then be the text's own.
    fn is_several_rows(&self, row: &Row) -> bool {
        let Some(Columns { names, .. }) = &self.columns else { return false };
        let lines =
            self.bytes[self.start..][..row.length].split(is_line_end).filter(|it| !it.is_empty());
        let mut counts = lines.map(|line| line.split(|&byte| byte == self.delimiter).count());
        names.len() > 1 && counts.clone().count() > 1 && counts.all(|count| count == names.len())
    }

    /// Passes over a row with faulty quoting. If a quoted cell of it goes on over several lines, those lines go too.
    fn skip_faulty_row(&mut self) -> Result<()> {
        self.fill(MAX_FAULTY_ROW_BYTES)?;
        let (rest, delimiter) = (&self.bytes[self.start..], self.delimiter);
        let lines = rest[..rest.len().min(MAX_FAULTY_ROW_BYTES)].split_inclusive(is_line_end);
        let mut ends = lines.scan(0, |end, line| {
            *end += line.len();
            Some((*end, line))
        });
        let is_odd = |(_, line): &(usize, &[u8])| memchr::memchr_iter(b'"', line).count() % 2 == 1;
        let closes = |(_, line): &(usize, &[u8])| {
            let mut cells = line.trim_ascii_end().split(|&byte| byte == delimiter);
            cells
                .find(|cell| cell.contains(&b'"'))
                .is_some_and(|cell| cell == b"\"" || !cell.starts_with(b"\""))
        };
        match ends.next().filter(is_odd).and_then(|_| ends.find(is_odd)).filter(closes) {
            Some((end, _)) if delimiter != b'\t' => self.consume(end),
            _ => self.skip_line(),
        }
    }

    /// Consumes the next row.
    fn read_row(&mut self) -> Result<Vec<String>> {
        let (line, is_tsv) = (self.line, self.delimiters == b"\t");
        let has_backslashes = |cell: &Vec<u8>| {
            cell.starts_with(b"\"")
                && cell.ends_with(b"\"")
                && cell.windows(2).any(|pair| pair == b"\\\"")
        };
        let split = match self.split()? {
            Err(Fault::Quoting) if is_tsv => match self.split_literally()? {
                Ok(row) if row.cells.iter().any(has_backslashes) => Err(Fault::Backslashes),
                split => split,
            },
            Ok(row) if is_tsv && self.is_several_rows(&row) => Err(Fault::Quoting),
            split => split,
        };
        let Row { cells, length } = match split {
            Ok(row) => row,
            Err(fault) => {
                self.skip_faulty_row()?;
                return Err(self.records.error(line, fault.message()));
            }
        };
        let (offset, checked) =
            (self.offset, str::from_utf8(&self.bytes[self.start..][..length]).map(drop));
        self.consume(length)?;
        checked
            .map_err(|it| not_utf8(self.records.name(), line, offset + it.valid_up_to() as u64))?;
        Ok(cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect())
    }

    /// Chooses the delimiter: the one that Excel's line `sep=;` names, or else the one with which the header has the field of text.
    fn choose_delimiter(&mut self) -> Result<()> {
        self.fill("sep=;".len())?;
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\r' | b'\n', ..] =
            *self.fill(0)?
        {
            self.set_delimiter(delimiter);
            self.skip_line()?;
            return self.find_row().map(drop);
        }
        let mut best = (false, 1, NO_DELIMITER);
        for &delimiter in self.delimiters {
            self.set_delimiter(delimiter);
            let Ok(Row { cells, .. }) = self.split()? else { continue };
            let names: Vec<_> = cells.iter().map(|cell| String::from_utf8_lossy(cell)).collect();
            let has_text = find(&names, self.records.fields.text()) != Ok(None);
            if names.len() > 1 && (has_text, names.len()) > (best.0, best.1) {
                best = (has_text, names.len(), delimiter);
            }
        }
        self.set_delimiter(if self.delimiters == b"\t" { b'\t' } else { best.2 });
        Ok(())
    }

    /// The columns that the next row names, unless all its cells are empty.
    fn read_header(&mut self) -> Result<Option<Columns>> {
        self.choose_delimiter()?;
        let (line, names, fields) = (self.line, self.read_row()?, self.records.fields);
        if names.iter().all(|name| name.trim().is_empty()) {
            return Ok(None);
        }
        let columns = || {
            let text = require(&names, fields.text())?;
            let id = match &fields.id {
                Some(id) => Some(require(&names, id)?),
                None => find(&names, fields.id())?,
            };
            let kept = fields.keep.iter().map(|name| require(&names, name));
            Ok(Some(Columns {
                names: names.clone(),
                text,
                id,
                kept: kept.collect::<Result<_, String>>()?,
            }))
        };
        columns().map_err(|message: String| self.records.error(line, message))
    }

    fn read_block(&mut self) -> Result<Option<TextBlock>> {
        while self.find_row()? {
            if self.columns.is_none() {
                // No row can be read without the header.
                self.columns = self.read_header().inspect_err(|_| self.has_failed = true)?;
                continue;
            }
            let (line, mut cells) = (self.line, self.read_row()?);
            let Some(Columns { names, text, id, kept }) = &self.columns else { continue };
            // Files that were joined with `cat` repeat their header.
            if cells == *names && names.len() > 1 {
                continue;
            }
            let count = names.len();
            let Some(last) = cells.iter().rposition(|cell| !cell.trim().is_empty()) else {
                continue;
            };
            // Spreadsheets add and leave out empty cells at the end of a row.
            if last >= count || cells.len() <= id.unwrap_or(0).max(*text) {
                let message =
                    format!("the row has {} cells, and the header has {count}", cells.len());
                return Err(self.records.error(line, message));
            }
            cells.resize(count, String::new());
            let (id, kept) = (id.map_or("", |id| &cells[id]), kept.iter().map(|&at| &cells[at]));
            return self.records.block(line, cells[*text].clone(), id, kept).map(Some);
        }
        Ok(None)
    }
}

impl<R: BufRead> Iterator for Delimited<'_, R> {
    type Item = Result<TextBlock>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let block = self.read_block().transpose()?;
        self.has_failed |= matches!(block, Err(Error::Io { .. }));
        Some(block)
    }
}

impl<R: BufRead + Send> BlockReader for Delimited<'_, R> {
    fn is_broken(&self) -> bool {
        self.has_failed
    }
}
