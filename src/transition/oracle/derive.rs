//! The static oracle, which finds the actions that build a gold tree. It follows the grammar's `oracle`
//! clauses if there are any, and otherwise searches. If the grammar cannot build a tree, non-projective
//! arcs are lifted (reattached to an ancestor) until it can.

use super::base::{Failure, Oracle, Target};
use super::search::DerivationSearch;
use crate::corpus::{NO_LABEL, Sentence};
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::Action;

/// The work, in search states, after which the remaining arcs of a tree are lifted all at once.
const MAX_LIFTING_WORK: usize = 2_000_000;

/// A derivation of a tree in which some arcs may have been lifted.
pub(crate) struct Lifted {
    pub(crate) actions: Vec<Action>,
    /// How many words have another head than in the sentence.
    pub(crate) arcs: usize,
    /// Whether the oracle gave up on the way, so that less lifting may have been enough.
    pub(crate) gave_up: bool,
}

impl Oracle<'_> {
    /// The actions that build the tree of `sentence`, up to the first final configuration.
    ///
    /// An arc whose label is `_` gets the most frequent label that the grammar allows there. If
    /// some heads are `_`, the likeliest completion of the tree is tried before all the others.
    pub(crate) fn derive(&self, sentence: &Sentence) -> Result<Vec<Action>, Failure> {
        sentence.check_tree(true).map_err(Failure::Error)?;
        let mut target = self.target(sentence)?;
        if target.tree.is_whole() {
            return self.attempt(&target, &mut 0);
        }
        let completed = target.tree.completed();
        let tree = std::mem::replace(&mut target.tree, completed);
        match self.attempt(&target, &mut 0) {
            result @ (Ok(_) | Err(Failure::Error(_))) => result,
            result if !self.may_derive(&target.tree) => result,
            _ => DerivationSearch::new(self, &Target { tree, ..target }).run(&mut 0),
        }
    }

    /// Whether the tree is projective, or some rule can build crossing arcs. Of two crossing arcs,
    /// each lies over an end of the other, so without such a rule neither can be built first.
    fn may_derive(&self, tree: &GoldTree) -> bool {
        tree.is_projective() || self.effects.iter().any(|effect| effect.may_cross)
    }

    /// Lifts the shortest non-projective arc of a whole tree until it can be derived. If not even
    /// the projective tree can, the failure says why.
    pub(crate) fn derive_lifting(&self, sentence: &Sentence) -> Result<Lifted, Failure> {
        sentence.check_tree(false).map_err(Failure::Error)?;
        let mut target = self.target(sentence)?;
        let (words, mut work, mut gave_up) = (sentence.words.len(), 0, false);
        loop {
            let failure = match self.attempt(&target, &mut work) {
                Ok(actions) => {
                    let heads = (1..).map(|word| Some(target.tree.head(word) as usize));
                    let moved = heads.zip(&sentence.words).filter(|(new, old)| *new != old.head);
                    return Ok(Lifted { actions, arcs: moved.count(), gave_up });
                }
                Err(error @ Failure::Error(_)) => return Err(error),
                Err(failure) => failure,
            };
            // This charges for `lift_shortest`, which takes quadratic time at worst.
            work += words + words * words / 64;
            gave_up |= matches!(failure, Failure::GaveUp);
            target.tree = match target.tree.lift_shortest() {
                Some(lifted) if work > MAX_LIFTING_WORK => lifted.lift_all(),
                Some(lifted) => lifted,
                None => return Err(if gave_up { Failure::GaveUp } else { failure }),
            };
        }
    }

    /// A tree with a label that the grammar was not compiled for cannot be derived.
    fn target<'s>(&self, sentence: &'s Sentence) -> Result<Target<'s>, Failure> {
        let tree = GoldTree::of(sentence, self.labels);
        let mut arcs = sentence.words.iter().zip(1..).filter(|(word, _)| word.head.is_some());
        if arcs.any(|(word, at)| tree.label(at) == NO_LABEL && word.deprel != "_") {
            return Err(Failure::NotDerivable);
        }
        Ok(Target { sentence, tree, columns: self.machine.columns(sentence) })
    }

    fn attempt(&self, target: &Target, work: &mut usize) -> Result<Vec<Action>, Failure> {
        match self.declared {
            _ if !self.may_derive(&target.tree) => Err(Failure::NotDerivable),
            Some(predicate) => self.follow(predicate, target, work),
            None => DerivationSearch::new(self, target).run(work),
        }
    }
}
