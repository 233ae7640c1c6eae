//! Encodes a table of words as CSV, TSV or Parquet.

use compact_str::{CompactString, ToCompactString};

#[cfg(feature = "parquet")]
use super::parquet::Parquet;
use super::spreadsheet::RowText;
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
                let mut rows = RowText::new(*delimiter);
                if let Some(sentence) = sentence {
                    table.add(sentence, |row| rows.add(row.iter().map(cell_text)))?;
                }
                let mut text = rows.finish();
                // The first sentence shows which columns there are.
                if !std::mem::replace(has_header, true) {
                    let mut header = RowText::new(*delimiter);
                    header.add(table.columns().iter().map(|(name, _)| name));
                    text.insert_str(0, &header.finish());
                }
                Ok(text.into_bytes())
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

fn cell_text(cell: &Cell) -> CompactString {
    match *cell {
        Cell::Empty => CompactString::default(),
        Cell::Number(number) => number.to_compact_string(),
        Cell::Text(text) => text.into(),
    }
}
