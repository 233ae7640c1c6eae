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
mod raw_input;
mod record;
mod respelling;
mod rivals;
mod schedule;
mod steps;
mod stream;
mod unknown_tags;

pub use annotator::Annotator;
#[cfg(feature = "cli")]
pub(crate) use evaluate::StepScores;
pub use options::ParseOptions;
pub(crate) use options::thread_count;
pub use stream::Summary;
