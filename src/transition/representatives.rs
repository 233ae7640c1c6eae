//! The labels and sentences that a grammar is checked on. Values that no guard (a rule's condition) can
//! tell apart are equivalent, so one representative of each equivalence class is tried.

use hashbrown::HashMap;

use crate::corpus::{Label, Labels, Sentence, Word};
use crate::error::Result;
use crate::logic::Relation;
use crate::random::Random;
use crate::syntax::expand_tables;
use crate::template::{Attribute, Domain};
use crate::transition::grammar::{BuiltinId, Grammar};
use crate::transition::machine::{CellFact, Definitions, Machine, RuleLabels, Test, Value};

/// If there are more sentences of one length, this many are drawn.
const MAX_SENTENCES: usize = 4096;
const MAX_LABELS: usize = 1000;
/// Of the values that the solver compares one column with, this many are tried.
const MAX_VALUES: usize = 16;

impl Grammar {
    /// The predicates of the general engine's rules and of its `final` clauses.
    fn solved_predicates(&self) -> impl Iterator<Item = usize> {
        let general = self.unguarded.general.iter();
        general
            .flat_map(|it| it.rules.iter().map(|rule| rule.predicate).chain([it.final_predicate]))
    }

    /// Whether the general engine's rules can tell two sentences apart.
    pub(super) fn rules_read_sentence(&self) -> bool {
        self.solved_predicates().any(|predicate| self.definitions.reads_sentence(predicate))
    }

    /// Stands in for a treebank's labels: `root`, two plain ones, and every atom of the grammar
    /// that may be a label.
    pub(crate) fn stand_in_labels(&self) -> Result<Labels> {
        let atoms = self.atoms();
        let atoms = atoms.iter().map(String::as_str).filter(|&atom| atom != "root");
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
    /// The labels of random basic trees. There are none unless the grammar reads a basic tree.
    basic_labels: Vec<String>,
}

impl TestInputs {
    pub(super) fn new(grammar: &Grammar, machine: &Machine, labels: &Labels) -> Self {
        let mut inputs = Self::of_code(machine, labels);
        if machine.needs_solver() {
            inputs.add_literals(grammar);
        }
        let Definitions { program, .. } = &grammar.definitions;
        if machine.is_graph
            && (0..program.predicates.len())
                .any(|it| grammar.definitions.first_call(it, &[BuiltinId::Basic]).is_some())
        {
            inputs.basic_labels = labels
                .all()
                .filter(|&it| labels.is_inner(it))
                .map(|it| labels.name(it).to_owned())
                .collect();
        }
        if let Some(general) = &machine.general {
            let is_guarded =
                general.rules.iter().any(|it| matches!(it.labels, RuleLabels::Guarded));
            // Each label that the grammar names may be special to the solver. The first two are plain ones.
            if general.reads_labels || is_guarded {
                inputs
                    .representatives
                    .iter_mut()
                    .zip(0..)
                    .skip(2)
                    .for_each(|(it, label)| *it = label);
            }
        }
        inputs
    }

    /// Adds the values that the solver may compare the columns of words with.
    fn add_literals(&mut self, grammar: &Grammar) {
        for literal in grammar.literals_of(&expand_tables(&grammar.clauses)) {
            let attributes = literal.domains.iter().filter_map(|domain| match domain {
                Domain::Upos => Some(Attribute::Upos),
                Domain::Xpos => Some(Attribute::Xpos),
                Domain::Feats => Some(Attribute::Feats),
                Domain::Form | Domain::Cased => Some(Attribute::Form),
                Domain::Lemma => Some(Attribute::Lemma),
                Domain::FeatureValue(name) => name.clone().map(Attribute::Feature),
                Domain::Label | Domain::LabelType | Domain::FeatureName => None,
            });
            attributes.for_each(|attribute| self.add_value(attribute, &literal.text));
            if literal.domains.contains(&Domain::FeatureName) {
                ["x", "y"]
                    .iter()
                    .for_each(|it| self.add_value(Attribute::Feature(literal.text.clone()), it));
            }
        }
        // A rule may compare a column of two words, and name no value of it.
        for column in grammar.solved_predicates().flat_map(|it| grammar.definitions.columns(it)) {
            if column != Attribute::Feats && self.values.iter().all(|(known, _)| *known != column) {
                self.add_value(column, "x");
            }
        }
    }

    fn add_value(&mut self, attribute: Attribute, value: &str) {
        let known = self.values.iter().position(|(other, _)| *other == attribute);
        let index = known.unwrap_or(self.values.len());
        self.values.extend(known.is_none().then(|| (attribute, vec![None])));
        let (values, value) = (&mut self.values[index].1, Some(value.to_owned()));
        if values.len() <= MAX_VALUES && !values.contains(&value) {
            values.push(value);
        }
    }

    /// The labels and values that compiled guards tell apart.
    fn of_code(machine: &Machine, labels: &Labels) -> Self {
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
        let is_varied = |&(index, attribute): &(usize, &Attribute)| match attribute {
            Attribute::Candidate(rank) => {
                *rank == 0 && code.texts.iter().any(|text| text.0 == index)
            }
            _ => true,
        };
        let values =
            code.attributes.iter().enumerate().filter(is_varied).map(|(index, attribute)| {
                let is_paired = compared.iter().any(|pair| {
                matches!(*pair, (Value::Attribute(.., at), Value::Attribute(..)) if at == index)
            });
                let named =
                    code.texts.iter().filter(|text| text.0 == index).map(|text| &text.1[..]);
                let texts = named.chain(["x", "y"].into_iter().filter(|_| is_paired));
                let mut values: Vec<_> = texts.map(|text| Some(text.to_owned())).collect();
                match attribute {
                    Attribute::Feature(_) | Attribute::Misc(_) if !is_paired => {
                        values.extend([Some("x".to_owned()), None])
                    }
                    _ => values.push(None),
                }
                (attribute.clone(), values)
            });
        Self {
            representatives: representatives.collect(),
            values: values.collect(),
            basic_labels: Vec::new(),
        }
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
        let count = if self.basic_labels.is_empty() { count } else { usize::MAX };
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
            self.add_basic_tree(&mut sentence, &mut random);
            sentence
        });
        (sentences, is_all)
    }

    fn add_basic_tree(&self, sentence: &mut Sentence, random: &mut Random) {
        if self.basic_labels.is_empty() {
            return;
        }
        let mut order = Vec::from_iter(0..sentence.words.len());
        random.shuffle(&mut order);
        for (attached, &index) in order.iter().enumerate() {
            let word = &mut sentence.words[index];
            word.head = Some(if attached == 0 { 0 } else { order[random.below(attached)] + 1 });
            word.set_deprel(if attached == 0 {
                "root"
            } else {
                &self.basic_labels[random.below(self.basic_labels.len())]
            });
        }
    }
}

fn set(word: &mut Word, attribute: &Attribute, value: &str) {
    match attribute {
        Attribute::Lemma => word.set_lemma(value),
        Attribute::Upos | Attribute::Candidate(_) => word.set_upos(value),
        Attribute::Xpos => word.set_xpos(value),
        Attribute::Feats => word.set_feats(value),
        Attribute::Feature(name) if word.feats == "_" => word.set_feats(&format!("{name}={value}")),
        Attribute::Feature(name) => word.set_feats(&format!("{}|{name}={value}", word.feats)),
        Attribute::Misc(key) => word.set_misc_field(key, Some(value)),
        _ => word.set_form(value),
    }
}
