//! Gives the steps each sentence in the spelling that their model reads, and the output the written one.

use std::sync::Arc;

use crate::corpus::Sentence;
use crate::model::Parts;
use crate::orthography::{Orthography, Written};
use crate::tagger::Tagger;

/// A model's orthography, with the tagger whose words it consults. A model that stores none reads
/// sentences as they are written.
#[derive(Clone, Default)]
pub(super) struct Respelling {
    orthography: Option<Arc<Orthography>>,
    tagger: Option<Tagger>,
}

impl Respelling {
    pub(super) fn of(parts: &Parts) -> Self {
        Self { orthography: parts.orthography.clone(), tagger: parts.tagger.clone() }
    }

    pub(super) fn read(&self, sentence: &mut Sentence, retag: bool) -> Written {
        let read =
            |orthography: &Orthography| orthography.read(sentence, self.tagger.as_ref(), retag);
        self.orthography.as_deref().map(read).unwrap_or_default()
    }

    pub(super) fn write(&self, sentence: &mut Sentence, written: &Written) {
        if let Some(orthography) = &self.orthography {
            orthography.write(sentence, written, self.tagger.as_ref());
        }
    }

    /// Whether the steps of both models can read the same spelling.
    pub(super) fn has_letters_of(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|step| step.orthography.as_ref().map(|o| &o.letters));
        own == other
    }

    /// A sentence that `other` has read, in the spelling that this model reads.
    pub(super) fn reread(
        &self,
        mut sentence: Sentence,
        other: &Self,
        written: &Written,
    ) -> Sentence {
        other.write(&mut sentence, written);
        self.read(&mut sentence, false);
        sentence
    }
}
