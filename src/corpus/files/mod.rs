//! Opening files. Every file that dyparse reads or writes goes through this module, so that all
//! readers accept the same compression and encodings, and no output destroys an input.

mod arriving;
mod compression;
mod content;
pub(crate) mod guard;
mod input;
mod lines;
mod magic;
mod output;
mod peek;

pub(crate) use arriving::Arriving;
pub(crate) use compression::{extension, has_compressed_name};
pub use content::Content;
#[cfg(feature = "cli")]
pub(crate) use input::NOT_UTF8;
pub use input::{Encoding, decode_text, open_text};
pub(crate) use input::{check_input, not_utf8, open_input, open_model, read_text, skip_bom};
pub(crate) use lines::{BOM, CR_ALONE, SAVE_AS_UTF8, read_within, without_bom};
pub use output::OutputFile;
pub(crate) use peek::{Peeked, peek};

/// What messages call an input or an output that is a string in memory.
pub(crate) const ANONYMOUS: &str = "<string>";
