//! Chooses the lemma of a form with a given tag.
//!
//! A pair seen in training gets its commonest lemma. For any other, the rules of the form's other
//! tags, of the guesser and of the lexicon give candidate lemmas, and a perceptron ranks them by
//! evidence such as whether the lemma is known (after Müller et al. 2015).

mod candidates;
mod features;

pub(crate) use candidates::LemmaCandidate;
