//! A table of words as Parquet, written one group of rows at a time.

use std::fmt;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType};
use parquet::data_type::{ByteArray, ByteArrayType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::word_table::Cell;

/// A group of rows is written when its cells take about this many bytes.
const GROUP_BYTES: usize = 16 << 20;

/// The values of one column in the group of rows that is being gathered.
#[derive(Default)]
struct Column {
    /// For each row, 1 if it has a value. Parquet calls this the definition level.
    levels: Vec<i16>,
    numbers: Vec<i64>,
    /// All the texts, and where each of them ends.
    text: Vec<u8>,
    ends: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Parquet {
    columns: Vec<Column>,
    size: usize,
    file: Option<Box<SerializedFileWriter<Vec<u8>>>>,
}

impl Parquet {
    pub(super) fn add(&mut self, row: &[Cell]) {
        self.columns.resize_with(row.len(), Column::default);
        self.size += row.len() * size_of::<usize>();
        for (column, &cell) in self.columns.iter_mut().zip(row) {
            column.levels.push((cell != Cell::Empty).into());
            match cell {
                Cell::Empty => {}
                Cell::Number(number) => column.numbers.push(number as i64),
                Cell::Text(text) => {
                    column.text.extend(text.as_bytes());
                    column.ends.push(column.text.len());
                    self.size += text.len();
                }
            }
        }
    }

    pub(super) fn is_group_full(&self) -> bool {
        self.size >= GROUP_BYTES
    }

    /// Encodes the rows so far, and gives the next bytes of the file. With `is_last`, they end it.
    pub(super) fn encode(&mut self, names: &[(String, bool)], is_last: bool) -> Result<Vec<u8>> {
        let mut file = self.file.take().map_or_else(|| start(names).map(Box::new), Ok)?;
        if std::mem::take(&mut self.size) > 0 {
            let mut group = file.next_row_group()?;
            for (column, &(_, is_number)) in self.columns.drain(..).zip(names) {
                let Some(mut writer) = group.next_column()? else { break };
                let (levels, text) = (Some(&column.levels[..]), ByteArray::from(column.text));
                if is_number {
                    writer.typed::<Int64Type>().write_batch(&column.numbers, levels, None)?;
                } else {
                    let starts = std::iter::once(&0).chain(&column.ends);
                    let values: Vec<_> = starts
                        .zip(&column.ends)
                        .map(|(&start, end)| text.slice(start, end - start))
                        .collect();
                    writer.typed::<ByteArrayType>().write_batch(&values, levels, None)?;
                }
                writer.close()?;
            }
            group.close()?;
        }
        if is_last {
            return file.into_inner();
        }
        Ok(std::mem::take(self.file.insert(file).inner_mut()))
    }
}

fn start(names: &[(String, bool)]) -> Result<SerializedFileWriter<Vec<u8>>> {
    let field = |(name, is_number): &(String, bool)| {
        let physical = if *is_number { PhysicalType::INT64 } else { PhysicalType::BYTE_ARRAY };
        let field =
            Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        field.with_logical_type((!is_number).then_some(LogicalType::String)).build().map(Arc::new)
    };
    let schema = Type::group_type_builder("words")
        .with_fields(names.iter().map(field).collect::<Result<_>>()?);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    SerializedFileWriter::new(Vec::new(), schema.build()?.into(), properties.build().into())
}

impl fmt::Debug for Parquet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parquet").field("size", &self.size).finish_non_exhaustive()
    }
}
