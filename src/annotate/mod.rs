//! Annotates text and sentences with a model.
//!
//! The [`Annotator`] has the public entry points. They wrap each sentence in a `record`, which collects
//! what the steps find out, and pass batches of records to `Pipeline::annotate`, which runs the `steps`.
//! For a stream, `batching` cuts the input into batches, `schedule` spreads them over threads, and
//! `stream` passes the results on in the order of the input.

mod annotator;
mod batching;
mod constrain;
mod evaluate;
mod findings;
mod inspect;
mod language;
mod networks;
mod options;
mod outdated;
mod parse;
mod passages;
mod pipeline;
#[cfg(feature = "cli")]
mod ranking;
mod raw_input;
mod record;
mod respelling;
mod schedule;
mod steps;
mod stream;
mod unknown_tags;
mod wider_search;

pub use annotator::Annotator;
pub use options::ParseOptions;
pub(crate) use options::thread_count;
#[cfg(feature = "cli")]
pub(crate) use ranking::Ranking;
pub use stream::Summary;
