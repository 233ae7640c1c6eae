//! Finds the sentences of a treebank from which graphs can be learned.

use std::collections::BTreeSet;

use crate::corpus::Sentence;
use crate::error::Result;

/// The sentences with a whole graph and a whole tree. Fails for a value of DEPS that is no list of arcs.
pub(super) fn usable(sentences: &[Sentence]) -> Result<impl Iterator<Item = &Sentence>> {
    let has_graph = |sentence: &&Sentence| {
        sentence.words.iter().any(|word| word.enhanced_arcs().next().is_some())
    };
    for sentence in sentences.iter().filter(has_graph) {
        let empty = BTreeSet::from_iter(sentence.empty_node_deps().map(|(id, _)| id));
        let is_node = |id: &str| {
            id.parse::<usize>().is_ok_and(|it| it <= sentence.words.len()) || empty.contains(id)
        };
        let is_arc = |arc: &str| {
            arc.split_once(':').is_some_and(|(head, label)| is_node(head) && !label.is_empty())
        };
        if let Some(index) =
            sentence.words.iter().position(|it| it.deps != "_" && !it.deps.split('|').all(is_arc))
        {
            return Err(sentence.error(
                index,
                "DEPS must list arcs such as `2:nsubj`, from nodes of the sentence",
            ));
        }
    }
    let is_whole = |it: &&Sentence| {
        it.check_tree(false).is_ok()
            && it.words.iter().all(|word| word.deprel != "_" && word.deps != "_")
    };
    Ok(sentences.iter().filter(has_graph).filter(is_whole))
}
