//! How often a treebank has each label between two parts of speech.
//!
//! A perceptron learns to put the right label first, and not how to rank the others: one that it has never
//! considered for such an arc scores about 0, which is often second best. A repair needs the second best.

use std::collections::BTreeMap;

use compact_str::CompactString;

use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::stored::{self, Store};

/// The count that is added to that of every label.
const SMOOTHING: f32 = 0.1;

/// The UPOS of a dependent and of its head, which is empty for the root, and whether the head comes first.
type ArcKind = (CompactString, CompactString, bool);

#[derive(Debug, Default)]
pub(super) struct LabelPrior(BTreeMap<ArcKind, BTreeMap<CompactString, u32>>);

fn kind(sentence: &Sentence, head: usize, word: usize) -> ArcKind {
    let upos = |id: usize| sentence.words.get(id.wrapping_sub(1)).map(|word| word.upos.clone());
    (upos(word).unwrap_or_default(), upos(head).unwrap_or_default(), head < word)
}

impl LabelPrior {
    pub(super) fn count(train: &[Sentence]) -> Self {
        let mut prior = Self::default();
        for sentence in train {
            for (word, id) in sentence.words.iter().zip(1..).filter(|(word, _)| word.deprel != "_")
            {
                let Some(head) = word.head else { continue };
                let counts = prior.0.entry(kind(sentence, head, id)).or_default();
                *counts.entry(word.deprel.clone()).or_default() += 1;
            }
        }
        prior
    }

    /// For each of `labels`, how many nats less likely than the commonest it is on this arc.
    pub(super) fn surprisals(
        &self,
        sentence: &Sentence,
        [head, word]: [u32; 2],
        labels: &Labels,
    ) -> Vec<f32> {
        let Some(counts) = self.0.get(&kind(sentence, head as usize, word as usize)) else {
            return vec![0.0; labels.len()];
        };
        let most = counts.values().max().map_or(0.0, |&count| count as f32) + SMOOTHING;
        let mut nats = vec![(most / SMOOTHING).ln(); labels.len()];
        for (name, &count) in counts {
            if let Some(label) = labels.id(name) {
                nats[usize::from(label)] = (most / (count as f32 + SMOOTHING)).ln();
            }
        }
        nats
    }
}

impl Store for LabelPrior {
    type Stored = Vec<stored::LabelCounts>;

    fn store(&self) -> Self::Stored {
        let row = |((dependent, head, is_rightward), counts): (
            &ArcKind,
            &BTreeMap<CompactString, u32>,
        )| stored::LabelCounts {
            dependent: dependent.to_string(),
            head: head.to_string(),
            is_rightward: *is_rightward,
            counts: counts.iter().map(|(label, &count)| (label.to_string(), count)).collect(),
        };
        self.0.iter().map(row).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let row = |stored::LabelCounts { dependent, head, is_rightward, counts }| {
            let counts = counts.into_iter().map(|(label, count)| (label.into(), count));
            ((dependent.into(), head.into(), is_rightward), counts.collect())
        };
        Ok(Self(stored.into_iter().map(row).collect()))
    }
}
