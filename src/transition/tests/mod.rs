//! Helpers for the tests of transition systems.

mod checker;
mod compiler;
mod dynamic;
mod literals;
mod oracles;
mod queries;

use super::{Grammar, Labels, Machine};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::random::Random;
use crate::syntax::{Language, Sources};

const LABELS: [&str; 5] = ["obj", "nsubj", "nsubj:pass", "det", "2"];

struct System {
    grammar: Grammar,
    labels: Labels,
    machine: Machine,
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

fn shipped_names() -> impl Iterator<Item = &'static str> {
    Language::Rules.shipped().iter().map(|(name, _)| *name)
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
    let (mut sentence, subject) = (tree(&heads), random.below(words));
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
