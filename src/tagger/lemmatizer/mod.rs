//! Chooses the lemma of a form with a given tag.
//!
//! A form and tag seen together in training get their commonest lemma. Otherwise, the edit rules of the
//! form's other tags, the guesser and the lexicon give candidate lemmas, and a perceptron ranks them by
//! evidence such as whether the lemma is known (after Müller et al. 2015).

mod candidates;
mod features;

pub(crate) use candidates::{LemmaCandidate, is_address};
