//! The tagger and the lemmatizer.
//!
//! The `dictionary` gives each form a few `candidates` among the tags of the `inventory`, and the
//! attributes in `form_info`. `decode` chooses among them by their `features`, and the `lemmatizer`
//! then finds a lemma. `annotate` applies all this to sentences, and `neural` may revise it.

mod alternatives;
mod annotate;
mod cached_form;
mod candidates;
mod decisions;
mod decode;
mod dictionary;
mod features;
mod form_info;
mod inventory;
mod lemmatizer;
mod neural;
mod proposals;
mod settings;
mod store;
#[cfg(test)]
mod tests;
mod token_values;
mod train;
mod trained;
mod worker;

pub(crate) use alternatives::TagAlternatives;
pub(crate) use features::check_templates;
pub(crate) use neural::NeuralTagger;
pub(crate) use settings::Settings;
pub(crate) use train::TaggerSpec;
pub(crate) use trained::Tagger;
pub(crate) use worker::Worker;
