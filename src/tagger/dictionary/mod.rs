//! What training counted about forms, suffixes and lemmas.

mod entry;
mod forms;
mod guesser;
mod list_map;
mod lookup;

pub(crate) use entry::{DictionaryEntry, Style, TagAndRule};
pub(crate) use forms::{Dictionary, count_rules};
pub(crate) use guesser::{Guesser, surprisal_bucket};
pub(crate) use list_map::ListMap;
pub(crate) use lookup::Lookup;
