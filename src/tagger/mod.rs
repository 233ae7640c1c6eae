//! Tags and lemmas.
//!
//! A training `dictionary`, a suffix `guesser` and an optional lexicon give each word a `profile`
//! with a few `candidates`. A first pass drafts the UPOS of every word. A second one chooses whole
//! tags, scored by their `parts`, and may overturn a close draft. The `lemmatizer` then ranks the
//! lemmas that edit `rules` propose. `tags` and `rules` know nothing of the models.

mod annotate;
mod candidates;
mod context;
mod dictionary;
mod examples;
mod guesser;
mod index;
mod jackknife;
mod learner;
mod lemmatizer;
mod neural;
mod parts;
mod profile;
pub(crate) mod rules;
mod settings;
mod store;
pub(crate) mod tags;
mod templates;
#[cfg(test)]
mod tests;
mod train;
mod trained;
mod vocabulary;

pub(crate) use annotate::Worker;
pub(crate) use neural::NeuralTagger;
pub(crate) use settings::Settings;
pub(crate) use templates::check_templates;
pub(crate) use train::TaggerSpec;
pub(crate) use trained::Tagger;
