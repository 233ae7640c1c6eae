//! How often a treebank has each label between two parts of speech.
//!
//! A perceptron learns to put the right label first, and not how to rank the others: one that it has never
//! considered for such an arc scores about 0, which is often second best. A repair needs the second best.

use std::collections::BTreeMap;

use compact_str::CompactString;
use hashbrown::HashMap;

use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::stored::{self, Store};

/// The count that is added to that of every label.
const SMOOTHING: f32 = 0.1;

/// The UPOS of a dependent and of its head, which is empty for the root, and whether the head comes first.
type ArcKind = (CompactString, CompactString, bool);

/// The labels that a kind of arc has, in alphabetical order, and how often it has each.
type Counts = Vec<(CompactString, u32)>;

#[derive(Debug, Default)]
pub(super) struct LabelPrior(HashMap<ArcKind, Counts>);

fn kind(sentence: &Sentence, head: usize, word: usize) -> ArcKind {
    let upos = |id: usize| sentence.words.get(id.wrapping_sub(1)).map(|word| word.upos.clone());
    (upos(word).unwrap_or_default(), upos(head).unwrap_or_default(), head < word)
}

impl LabelPrior {
    pub(super) fn count(train: &[Sentence]) -> Self {
        let mut counted = HashMap::<_, BTreeMap<_, u32>>::new();
        for sentence in train {
            for (word, id) in sentence.words.iter().zip(1..).filter(|(word, _)| word.deprel != "_")
            {
                let Some(head) = word.head else { continue };
                let counts = counted.entry(kind(sentence, head, id)).or_default();
                *counts.entry(word.deprel.clone()).or_default() += 1;
            }
        }
        Self(counted.into_iter().map(|(kind, counts)| (kind, Vec::from_iter(counts))).collect())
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
        let most = counts.iter().map(|&(_, count)| count).max().unwrap_or(0) as f32 + SMOOTHING;
        let mut nats = vec![(most / SMOOTHING).ln(); labels.len()];
        for &(ref name, count) in counts {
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
        let row =
            |((dependent, head, is_rightward), counts): (&ArcKind, &Counts)| stored::LabelCounts {
                dependent: dependent.to_string(),
                head: head.to_string(),
                is_rightward: *is_rightward,
                counts: counts.iter().map(|(label, count)| (label.to_string(), *count)).collect(),
            };
        BTreeMap::from_iter(&self.0).into_iter().map(row).collect()
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let row = |stored::LabelCounts { dependent, head, is_rightward, counts }| {
            let counts = counts.into_iter().map(|(label, count)| (label.into(), count));
            ((dependent.into(), head.into(), is_rightward), counts.collect())
        };
        Ok(Self(stored.into_iter().map(row).collect()))
    }
}
