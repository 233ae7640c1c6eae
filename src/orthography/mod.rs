//! The spelling that the tagger and the parser work in, and the way back from it.
//!
//! Before the steps run, the forms and lemmas of a sentence are folded. `headings` finds the words whose
//! capitals are a matter of style, and `capitals` gives them their usual case and their `lost_letters`.
//! Afterwards the forms are put back as they were written, and `lemmas` spells the predicted lemmas as the
//! treebank does. `trained` joins these.

mod capitals;
mod headings;
mod lemmas;
mod lost_letters;
mod trained;

pub(crate) use trained::{Orthography, Written};
