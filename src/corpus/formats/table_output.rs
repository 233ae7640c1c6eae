//! Encodes a table of words as CSV, TSV or Parquet.

use compact_str::{CompactString, ToCompactString};

#[cfg(feature = "parquet")]
use super::parquet::Parquet;
use super::spreadsheet::escape_formula;
use super::word_table::{Cell, WordTable};
use crate::corpus::Sentence;
use crate::error::Result;

#[derive(Debug)]
pub(super) struct TableOutput {
    table: WordTable,
    encoder: Encoder,
}

#[derive(Debug)]
enum Encoder {
    Delimited {
        delimiter: u8,
        has_header: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet(Parquet),
}

impl TableOutput {
    pub(super) fn delimited(delimiter: u8) -> Self {
        Self {
            table: WordTable::default(),
            encoder: Encoder::Delimited { delimiter, has_header: false },
        }
    }

    #[cfg(feature = "parquet")]
    pub(super) fn parquet() -> Self {
        Self { table: WordTable::default(), encoder: Encoder::Parquet(Parquet::default()) }
    }

    /// The bytes that the next sentence adds to the file, or with `None`, those that end it.
    pub(super) fn encode(&mut self, sentence: Option<&Sentence>) -> Result<Vec<u8>> {
        let Self { table, encoder } = self;
        match encoder {
            Encoder::Delimited { delimiter, has_header } => {
                let mut builder = csv::WriterBuilder::new();
                let mut rows = builder.delimiter(*delimiter).from_writer(Vec::new());
                if let Some(sentence) = sentence {
                    table.add(sentence, |row| write_row(row, &mut rows))?;
                }
                let mut bytes = rows.into_inner().expect(IN_MEMORY);
                if !std::mem::replace(has_header, true) {
                    let (columns, mut header) = (table.columns(), builder.from_writer(Vec::new()));
                    write_row(
                        &Vec::from_iter(columns.iter().map(|(name, _)| Cell::Text(name))),
                        &mut header,
                    );
                    bytes.splice(..0, header.into_inner().expect(IN_MEMORY));
                }
                Ok(bytes)
            }
            #[cfg(feature = "parquet")]
            Encoder::Parquet(parquet) => {
                if let Some(sentence) = sentence {
                    table.add(sentence, |row| parquet.add(row))?;
                    if !parquet.is_group_full() {
                        return Ok(Vec::new());
                    }
                }
                let bytes = parquet.encode(&table.columns(), sentence.is_none());
                bytes.map_err(|cause| crate::error::Error::Invalid(cause.to_string()))
            }
        }
    }
}

const IN_MEMORY: &str = "the rows have one length, and are written to memory";

/// Appends a row in which no cell is a formula.
fn write_row(row: &[Cell], writer: &mut csv::Writer<Vec<u8>>) {
    let cells = row.iter().map(|cell| match *cell {
        Cell::Empty => CompactString::default(),
        Cell::Number(number) => number.to_compact_string(),
        Cell::Text(text) => escape_formula(text).into(),
    });
    writer.write_record(cells).expect(IN_MEMORY);
}
