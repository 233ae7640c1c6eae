//! Finds the sentences of a treebank from which graphs can be learned.

use std::collections::BTreeSet;

use crate::corpus::Sentence;
use crate::error::Result;

impl Sentence {
    /// Whether DEPS has any arc. In CoNLL-X, that column holds plain numbers.
    fn has_graph(&self) -> bool {
        self.words.iter().any(|word| word.enhanced_arcs().next().is_some())
    }

    /// Fails if the sentence has a graph in which a value of DEPS is no list of arcs.
    pub(crate) fn check_deps(&self) -> Result<()> {
        let empty = BTreeSet::from_iter(self.empty_node_deps().map(|(id, _)| id));
        let is_node = |id: &str| {
            id.parse::<usize>().is_ok_and(|it| it <= self.words.len()) || empty.contains(id)
        };
        let is_arc = |arc: &str| {
            arc.split_once(':').is_some_and(|(head, label)| is_node(head) && !label.is_empty())
        };
        match self.words.iter().position(|it| it.deps != "_" && !it.deps.split('|').all(is_arc)) {
            Some(index) if self.has_graph() => Err(self
                .error(index, "DEPS must list arcs such as `2:nsubj`, from nodes of the sentence")),
            _ => Ok(()),
        }
    }
}

/// The sentences with a whole graph and a whole tree. Fails for a value of DEPS that is no list of arcs.
pub(super) fn usable(sentences: &[Sentence]) -> Result<impl Iterator<Item = &Sentence>> {
    sentences.iter().try_for_each(Sentence::check_deps)?;
    Ok(sentences.iter().filter(|it| {
        it.has_graph()
            && it.check_tree(false).is_ok()
            && it.words.iter().all(|word| word.deprel != "_" && word.deps != "_")
    }))
}
