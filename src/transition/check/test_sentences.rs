//! The labels and sentences that a grammar is checked on. Values that no guard (a rule's condition) can
//! tell apart are equivalent, so one representative of each equivalence class is tried.

use hashbrown::HashMap;

use crate::corpus::{Label, Labels, Sentence, Word};
use crate::error::Result;
use crate::logic::Relation;
use crate::random::Random;
use crate::template::Attribute;
use crate::transition::grammar::Grammar;
use crate::transition::machine::{CellFact, Machine, Test, Value};

/// If there are more sentences of one length, this many are drawn.
const MAX_SENTENCES: usize = 4096;
const MAX_LABELS: usize = 1000;

impl Grammar {
    /// Stands in for a treebank's labels: `root`, two plain ones, and every atom of the grammar
    /// that may be a label.
    pub(crate) fn stand_in_labels(&self) -> Result<Labels> {
        let atoms = self.atoms.iter().map(String::as_str).filter(|&atom| atom != "root");
        // Labels are numbered by frequency, so the repeats put `dep` and `other` first.
        let names = ["root", "dep", "dep", "dep", "dep", "other", "other"].into_iter();
        let mut sentence = Sentence::from_forms(names.chain(atoms.take(MAX_LABELS)));
        for (index, word) in sentence.words.iter_mut().enumerate() {
            (word.head, word.deprel) = (Some(index.min(1)), word.form.clone());
        }
        Labels::collect(&[sentence])
    }
}

pub(super) struct TestInputs {
    /// The representative of each label's equivalence class, indexed by label.
    representatives: Vec<Label>,
    /// Each attribute that guards read, with the values to try. `None` leaves it out.
    values: Vec<(Attribute, Vec<Option<String>>)>,
}

impl TestInputs {
    pub(super) fn new(machine: &Machine, labels: &Labels) -> Self {
        let code = &machine.code;
        let value = |id: u32| code.values[id as usize];
        let mut compared = Vec::new();
        for instruction in &code.instructions {
            match instruction.test {
                Test::Compare(Relation::Equal, left, right) => {
                    compared.extend([(value(left), value(right)), (value(right), value(left))]);
                }
                Test::Switch(key, switch) if value(key).is_label() => {
                    let cases = code.switches[switch as usize].cases.keys();
                    compared.extend(cases.map(|&case| (value(key), Value::Constant(case))));
                }
                _ => {}
            }
        }
        let pairs_labels = compared.iter().any(|&(one, other)| one.is_label() && other.is_label());
        let mut kinds = HashMap::new();
        let representatives = labels.all().map(|label| {
            let constant = Value::Constant(label.into());
            let named = compared.iter().any(|&(one, other)| one.is_label() && other == constant)
                || machine.reads().iter().any(|&(_, fact)| fact == CellFact::HasDependent(label));
            let choices = machine.rules.iter().flat_map(|rule| &rule.choices);
            let kind: Vec<_> = choices.map(|choice| choice.labels.contains(&label)).collect();
            // Guards that compare two labels need two of each kind.
            let tried: &mut Vec<_> = kinds.entry((kind, named.then_some(label))).or_default();
            if tried.len() <= usize::from(pairs_labels) {
                tried.push(label);
            }
            tried[tried.len() - 1]
        });
        let values = code.attributes.iter().enumerate().map(|(index, attribute)| {
            let is_paired = compared.iter().any(|pair| {
                matches!(*pair, (Value::Attribute(.., at), Value::Attribute(..)) if at == index)
            });
            let named = code.texts.iter().filter(|text| text.0 == index).map(|text| &text.1[..]);
            let texts = named.chain(["x", "y"].into_iter().filter(|_| is_paired));
            let mut values: Vec<_> = texts.map(|text| Some(text.to_owned())).collect();
            match attribute {
                Attribute::Feature(_) if !is_paired => values.extend([Some("x".to_owned()), None]),
                _ => values.push(None),
            }
            (attribute.clone(), values)
        });
        Self { representatives: representatives.collect(), values: values.collect() }
    }

    /// The label that is tried in place of `label`. `NO_LABEL` stands for itself.
    pub(super) fn representative(&self, label: Label) -> Label {
        self.representatives.get(usize::from(label)).copied().unwrap_or(label)
    }

    /// A random label of the equivalence class of `representative`.
    pub(super) fn any_like(&self, representative: Label, random: &mut Random) -> Label {
        let mut like = (0..).zip(&self.representatives).filter(|pair| *pair.1 == representative);
        let drawn = random.below(like.clone().count().max(1));
        like.nth(drawn).map_or(representative, |(label, _)| label)
    }

    /// Sentences of one length in a seeded order, and whether they are all that there are.
    pub(super) fn sentences(&self, words: usize) -> (impl Iterator<Item = Sentence>, bool) {
        let sizes = self.values.iter().cycle().take(words * self.values.len());
        let count = sizes.fold(1usize, |count, (_, values)| count.saturating_mul(values.len()));
        let (is_all, mut random) = (count <= MAX_SENTENCES, Random::new(words as u64));
        let mut codes: Vec<_> = (0..count.min(MAX_SENTENCES)).collect();
        random.shuffle(&mut codes);
        let sentences = codes.into_iter().map(move |mut code| {
            let mut sentence = Sentence::from_forms(vec!["_"; words]);
            for word in &mut sentence.words {
                for (attribute, values) in &self.values {
                    let size = values.len();
                    let pick = if is_all { code % size } else { random.below(size) };
                    code /= size;
                    values[pick].iter().for_each(|value| set(word, attribute, value));
                }
            }
            sentence
        });
        (sentences, is_all)
    }
}

fn set(word: &mut Word, attribute: &Attribute, value: &str) {
    match attribute {
        Attribute::Lemma => word.set_lemma(value),
        Attribute::Upos => word.set_upos(value),
        Attribute::Xpos => word.set_xpos(value),
        Attribute::Feats => word.set_feats(value),
        Attribute::Feature(name) if word.feats == "_" => word.set_feats(&format!("{name}={value}")),
        Attribute::Feature(name) => word.set_feats(&format!("{}|{name}={value}", word.feats)),
        _ => word.set_form(value),
    }
}
