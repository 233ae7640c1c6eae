//! Tests of the beam over every shipped grammar, and what they share.

mod invariants;
mod network;
mod reference;

use crate::corpus::{Sentence, parse_conllu};
use crate::syntax::{Language, Sources};
use crate::transition::Grammar;

/// One tree of three words, whose labels are `first`, `root` and `obj`.
fn treebank(first: &str) -> Vec<Sentence> {
    let words = [("a", "N", 2, first), ("b", "V", 0, "root"), ("c", "N", 2, "obj")];
    let line = |(id, (form, upos, head, label))| {
        format!("{id}\t{form}\t_\t{upos}\t_\t_\t{head}\t{label}\t_\t_\n")
    };
    parse_conllu(&(1..).zip(words).map(line).collect::<String>()).unwrap()
}

/// The shipped grammar `name`, with more `clauses`.
fn extended_grammar(name: &str, clauses: &str) -> Grammar {
    let text = format!("include \"{name}.rules\".\n{clauses}");
    Grammar::new(Sources::from_text(Language::Rules, "test.rules", &text).unwrap()).unwrap()
}

/// The shipped grammars that run in the tabulating engine.
fn tabulating_names() -> impl Iterator<Item = &'static str> {
    let names = Language::Rules.shipped().iter().map(|file| file.0);
    names.filter(|name| !extended_grammar(name, "").is_general())
}

fn templates_of(text: &str) -> Sources {
    Sources::from_text(Language::Features, "test.feat", text).unwrap()
}
