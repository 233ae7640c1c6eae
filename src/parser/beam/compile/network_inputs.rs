//! What the network reads of an item, as in DyALog-SRNN and UDPipe's parser.
//!
//! The inputs are the `network:` lines of a template file. They are compiled like any template, so all
//! that the network reads is in the item's signature, and merging stays exact.

use super::atom::{Atom, LABELS, MOVES, NETWORK};
use crate::error::Result;
use crate::neural::MAX_SLOTS;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{ABSENT, Extractor, Keys, Plan, Valuation};

#[derive(Clone)]
pub(crate) struct NetworkInputs {
    /// The words whose vectors the network reads.
    pub(crate) words: Vec<Atom>,
    /// The other `network:` templates, each value of which has an embedding.
    features: Extractor<Atom>,
    /// Whether the words are read as embeddings, with no LSTM.
    pub(crate) no_lstm: bool,
    /// Whether no template is left for the perceptron.
    pub(crate) is_alone: bool,
    /// Whether templates read a prediction of the network, such as `paction`.
    pub(crate) is_read_by_templates: bool,
}

impl NetworkInputs {
    /// `None` if the templates ask for no network.
    pub(crate) fn new(plan: &Plan<Atom>, sources: &Sources) -> Result<Option<Self>> {
        let (mut words, mut features, mut no_lstm) = (Vec::new(), Vec::new(), None);
        let (mut is_alone, mut needs_words, mut is_read_by_templates) = (true, None, false);
        for (index, template) in plan.templates.iter().enumerate() {
            let refuse =
                |message: &str| Err(Diagnostic::new(template.span, message).render(sources));
            let (atoms, is_input) = (plan.atoms(template), template.serves(NETWORK));
            let is_linear = template.serves(MOVES) || template.serves(LABELS);
            let reads_prediction = atoms.iter().any(|atom| matches!(atom, Atom::Predicted(_)));
            is_alone &= !is_linear;
            is_read_by_templates |= reads_prediction;
            needs_words = needs_words.or((is_input || reads_prediction).then_some(template.span));
            match atoms[..] {
                _ if is_input && reads_prediction => {
                    return refuse("the network cannot read its own prediction");
                }
                [&word @ Atom::Vector(_, embedding)] if !is_linear => {
                    if *no_lstm.get_or_insert(embedding) != embedding {
                        return refuse("a network reads `.vector` or `.embedding`, not both");
                    } else if words.len() == MAX_SLOTS {
                        return refuse(&format!("a network reads at most {MAX_SLOTS} words"));
                    }
                    words.push(word);
                }
                _ if atoms.iter().any(|atom| matches!(atom, Atom::Vector(..))) => {
                    return refuse("a word's vector stands alone in a `network:` line");
                }
                _ => features.extend(is_input.then_some(index)),
            }
        }
        match (no_lstm, needs_words) {
            (Some(no_lstm), _) => {
                let features = plan.extractor(features);
                Ok(Some(Self { words, features, no_lstm, is_alone, is_read_by_templates }))
            }
            (None, Some(span)) => {
                let message = "the network reads no word: add a line such as `network: s0.vector`";
                Err(Diagnostic::new(span, message).render(sources))
            }
            (None, None) => Ok(None),
        }
    }

    /// The position of each of `words` in the sentence, with 0 for the root and `None` if it is absent.
    pub(crate) fn positions(
        &self,
        item: &impl Valuation<Atom>,
    ) -> impl Iterator<Item = Option<u32>> {
        self.words.iter().map(|word| Some(item.value(word)).filter(|&word| word != ABSENT))
    }

    pub(crate) fn keys<'k>(&self, item: &impl Valuation<Atom>, space: &'k mut Keys) -> &'k [u64] {
        self.features.keys(item, space)
    }
}
