//! What the network reads of an item, and what templates read of the network.

use crate::error::Result;
use crate::neural::MAX_SLOTS;
use crate::parser::beam::address::{Atom, LABELS, MOVES, NETWORK};
use crate::parser::beam::scorer::Item;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{ABSENT, Extractor, Keys, Plan, Source};

/// A part of the network's best action.
#[derive(Clone, Copy, Debug)]
pub(in crate::parser::beam) enum Prediction {
    Move,
    Label,
    /// The probability of the move, in percent.
    Confidence,
}

#[derive(Clone)]
pub(in crate::parser::beam) struct Wiring {
    /// The state words.
    pub(in crate::parser::beam) words: Vec<Atom>,
    /// The other `network:` templates, each value of which has an embedding.
    features: Extractor<Atom>,
    /// Whether the words are read as embeddings, with no LSTM.
    pub(super) plain: bool,
    /// Whether no template is left for the perceptron.
    pub(in crate::parser::beam) alone: bool,
    /// Whether templates read a [`Prediction`].
    pub(in crate::parser::beam) consulted: bool,
}

impl Wiring {
    /// `None` if the templates ask for no network.
    pub(in crate::parser::beam) fn of(
        plan: &Plan<Atom>,
        sources: &Sources,
    ) -> Result<Option<Self>> {
        let (mut words, mut features, mut plain) = (Vec::new(), Vec::new(), None);
        let (mut alone, mut needs_words, mut consulted) = (true, None, false);
        for (index, template) in plan.templates.iter().enumerate() {
            let refuse =
                |message: &str| Err(Diagnostic::new(template.span, message).render(sources));
            let (atoms, wired) = (plan.atoms(template), template.serves(NETWORK));
            let linear = template.serves(MOVES) || template.serves(LABELS);
            let consults = atoms.iter().any(|atom| matches!(atom, Atom::Predicted(_)));
            alone &= !linear;
            consulted |= consults;
            needs_words = needs_words.or((wired || consults).then_some(template.span));
            match atoms[..] {
                _ if wired && consults => {
                    return refuse("the network cannot read its own prediction");
                }
                [&word @ Atom::Vector(_, embedding)] if !linear => {
                    if *plain.get_or_insert(embedding) != embedding {
                        return refuse("a network reads `.vector` or `.embedding`, not both");
                    } else if words.len() == MAX_SLOTS {
                        return refuse(&format!("a network reads at most {MAX_SLOTS} words"));
                    }
                    words.push(word);
                }
                _ if atoms.iter().any(|atom| matches!(atom, Atom::Vector(..))) => {
                    return refuse("a word's vector stands alone in a `network:` line");
                }
                _ => features.extend(wired.then_some(index)),
            }
        }
        match (plain, needs_words) {
            (Some(plain), _) => Ok(Some(Self {
                words,
                features: plan.extractor(features),
                plain,
                alone,
                consulted,
            })),
            (None, Some(span)) => {
                let message = "the network reads no word: add a line such as `network: s0.vector`";
                Err(Diagnostic::new(span, message).render(sources))
            }
            (None, None) => Ok(None),
        }
    }

    /// The position of each state word.
    pub(super) fn positions(&self, item: &Item) -> impl Iterator<Item = Option<u32>> {
        self.words.iter().map(|word| Some(item.value(word)).filter(|&word| word != ABSENT))
    }

    pub(super) fn keys<'k>(&self, item: &Item, space: &'k mut Keys) -> &'k [u64] {
        self.features.keys(item, space)
    }
}
