//! Helpers for the tests of transition systems.

mod checker;
mod compiler;
mod dynamic;
mod general;
mod literals;
mod oracles;
mod queries;
pub(super) mod solver;

use super::grammar::Grammar;
use super::machine::{Action, Configuration, Machine};
use super::run::Runner;
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::random::Random;
use crate::syntax::{Language, Sources};

const LABELS: [&str; 5] = ["obj", "nsubj", "nsubj:pass", "det", "2"];

struct System {
    grammar: Grammar,
    labels: Labels,
    machine: Machine,
}

impl System {
    fn runner(&self, sentence: &Sentence) -> Runner<'_> {
        Runner::new(&self.machine, &self.labels, sentence)
    }
}

impl Runner<'_> {
    /// The actions that `current` allows, sorted. A final configuration allows only padding.
    pub(crate) fn actions(&self, current: &Configuration) -> Vec<Action> {
        let allowed =
            self.allowed(current, self.machine.rules_for(self.is_final(current)), |_| true);
        let mut actions: Vec<_> = allowed.iter().flat_map(|it| it.actions()).collect();
        actions.sort_unstable();
        actions
    }
}

fn grammar(text: &str) -> Result<Grammar> {
    Grammar::new(Sources::from_text(Language::Rules, "test.rules", text)?)
}

fn system(text: &str) -> Result<System> {
    let mut star = tree(&[0, 1, 1, 1, 1, 1, 1]);
    star.words[2..].iter_mut().zip(LABELS).for_each(|(word, label)| word.deprel = label.into());
    let (grammar, labels) = (grammar(text)?, Labels::collect(&[star])?);
    Ok(System { machine: Machine::compile(&grammar, &labels)?, grammar, labels })
}

fn shipped(name: &str) -> System {
    system(&format!("include \"{name}\".")).unwrap()
}

/// The name of every file in grammars/.
fn shipped_names() -> impl Iterator<Item = &'static str> {
    let files = Language::Rules.shipped();
    assert_eq!(files.len(), std::fs::read_dir("grammars").unwrap().count());
    files.iter().map(|(name, _)| *name)
}

/// The shipped grammars that run in the tabulating engine.
fn tabulating_names() -> impl Iterator<Item = &'static str> {
    shipped_names().filter(|name| !shipped(name).grammar.is_general())
}

fn tree(heads: &[usize]) -> Sentence {
    let mut sentence = Sentence::from_forms(heads.iter().map(|_| "w"));
    for (word, &head) in sentence.words.iter_mut().zip(heads) {
        (word.head, word.deprel) = (Some(head), if head == 0 { "root" } else { "obj" }.into());
    }
    sentence
}

/// Any tree on `words` words, with random forms, tags and labels, but one subject at most.
fn random_tree(words: usize, random: &mut Random) -> Sentence {
    let (mut order, mut heads): (Vec<_>, _) = ((1..=words).collect(), vec![0; words]);
    random.shuffle(&mut order);
    for index in 1..words {
        heads[order[index] - 1] = order[random.below(index)];
    }
    with_random_words(tree(&heads), random)
}

fn with_random_words(mut sentence: Sentence, random: &mut Random) -> Sentence {
    let subject = random.below(sentence.words.len());
    for (index, word) in sentence.words.iter_mut().enumerate() {
        let mut pick = |options: &[&str]| options[random.below(options.len())].into();
        word.form = pick(&["L’", "l'", "Chat", "3"]);
        word.lemma = pick(&["chat", "le"]);
        word.upos = pick(&["NOUN", "VERB", "DET"]);
        word.feats = pick(&["_", "Number=Sing", "Number=Plur|Person=3"]);
        if word.head != Some(0) {
            word.deprel = pick(if index == subject { &LABELS } else { &["obj", "det", "2"] });
        }
    }
    sentence
}
