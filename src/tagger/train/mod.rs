//! Trains the tagger and the lemmatizer. `spec` is the entry point.

mod dev_eval;
mod examples;
mod jackknife;
mod learner;
mod lemmas;
mod select;
mod spec;

pub(crate) use spec::TaggerSpec;
