//! The static oracle, which finds the actions that build a gold tree. It follows the grammar's `oracle`
//! clauses if there are any, and otherwise searches. If the grammar cannot build a tree, non-projective
//! arcs are lifted (reattached to an ancestor) until it can.

use super::base::{Failure, Oracle, Target};
use super::behaviour::observe_sentence;
use super::general_space::GeneralSpace;
use super::search::find_derivation;
use super::tabulating_space::TabulatingSpace;
use crate::corpus::{Edge, NO_LABEL, Sentence};
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{Action, Behaviour};
use crate::transition::run::Runner;

/// The work, in search states, after which the remaining arcs of a tree are lifted all at once.
const MAX_LIFTING_WORK: usize = 2_000_000;

/// A derivation of a tree in which some arcs may have been lifted.
pub(crate) struct Lifted {
    pub(crate) actions: Vec<Action>,
    /// How many words have another head than in the sentence or, in a graph, how many arcs are left out.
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
        if self.machine.is_graph {
            let Lifted { actions, arcs, .. } = self.derive_graph(&target)?;
            return if arcs == 0 { Ok(actions) } else { Err(Failure::NotDerivable) };
        } else if target.tree.is_whole() {
            return self.attempt(&target, &mut 0);
        }
        let completed = target.tree.completed();
        let tree = std::mem::replace(&mut target.tree, completed);
        match self.attempt(&target, &mut 0) {
            result @ (Ok(_) | Err(Failure::Error(_))) => result,
            result if !self.may_derive(&target.tree) => result,
            _ => self.search(&Target { tree, ..target }, &mut 0),
        }
    }

    /// Whether the tree is projective, or some rule can build crossing arcs. Of two crossing arcs,
    /// each lies over an end of the other, so without such a rule neither can be built first.
    /// The rules of the general engine do not show that.
    fn may_derive(&self, tree: &GoldTree) -> bool {
        self.machine.general.is_some()
            || tree.is_projective()
            || self.effects.iter().any(|effect| effect.may_cross)
    }

    /// Lifts the shortest non-projective arc of a whole tree until it can be derived. If not even
    /// the projective tree can, the failure says why.
    pub(crate) fn derive_lifting(&self, sentence: &Sentence) -> Result<Lifted, Failure> {
        sentence.check_tree(false).map_err(Failure::Error)?;
        let mut target = self.target(sentence)?;
        if self.machine.is_graph {
            return self.derive_graph(&target);
        }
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

    /// A derivation of as much of a graph as can be built.
    fn derive_graph(&self, target: &Target) -> Result<Lifted, Failure> {
        let found = match self.declared {
            Some(predicate) => self.follow(predicate, target, &mut 0),
            None => self.search_graph(target),
        };
        let actions = target.runner.check().map_err(Failure::Error).and(found)?;
        let built = actions.iter().filter(|&&action| self.machine.rule(action).builds_arc).count();
        let arcs = target.graph.as_ref().map_or(0, |graph| graph.len()) - built;
        Ok(Lifted { actions, arcs, gave_up: false })
    }

    /// A tree with a label that the grammar was not compiled for cannot be derived.
    pub(super) fn target<'s>(&'s self, sentence: &'s Sentence) -> Result<Target<'s>, Failure> {
        self.machine.check_length(sentence).map_err(Failure::Error)?;
        let tree = GoldTree::of(sentence, self.labels);
        let mut arcs = sentence.words.iter().zip(1..).filter(|(word, _)| word.head.is_some());
        if !self.machine.is_graph
            && arcs.any(|(word, at)| tree.label(at) == NO_LABEL && word.deprel != "_")
        {
            return Err(Failure::NotDerivable);
        }
        let labelled = |edge: Edge| {
            ((edge.head, edge.dependent), self.labels.id(&edge.label).unwrap_or(NO_LABEL))
        };
        let graph = self.machine.is_graph.then(|| sentence.edges().map(labelled).collect());
        Ok(Target {
            sentence,
            tree,
            graph,
            runner: Runner::new(self.machine, self.labels, sentence),
        })
    }

    fn attempt(&self, target: &Target, work: &mut usize) -> Result<Vec<Action>, Failure> {
        match self.declared {
            _ if !self.may_derive(&target.tree) => Err(Failure::NotDerivable),
            Some(predicate) => {
                let followed = self.follow(predicate, target, work);
                target.runner.check().map_err(Failure::Error).and(followed)
            }
            None => self.search(target, work),
        }
    }

    fn search(&self, target: &Target, work: &mut usize) -> Result<Vec<Action>, Failure> {
        let found = match self.machine.general {
            Some(_) => self.search_whole_configurations(target, work),
            None => find_derivation(TabulatingSpace::new(self, target), &target.tree, work),
        };
        target.runner.check().map_err(Failure::Error).and(found)
    }

    /// Searches with what is known of the grammar's behaviour. If that may be incomplete, it is added to from
    /// this sentence, and a failure proves nothing.
    ///
    /// Random derivations may have missed a way to build an arc, so a projective tree, which nearly every
    /// system derives, is tried without any test too.
    fn search_whole_configurations(
        &self,
        target: &Target,
        work: &mut usize,
    ) -> Result<Vec<Action>, Failure> {
        let known = self.grammar.behaviour();
        let mut found = self.search_with(known, target, work);
        if found.is_err() && known.may_be_incomplete {
            let observed = &observe_sentence(known, &target.runner);
            found = self.search_with(observed, target, work).map_err(|_| Failure::GaveUp);
        }
        match found {
            Err(failure) if target.tree.is_projective() => {
                let space = GeneralSpace::new(self, target, None, known.reorders);
                let is_proved = |it: &Failure| matches!(it, Failure::NotDerivable);
                find_derivation(space, &target.tree, work)
                    .map_err(|it| if is_proved(&it) { it } else { failure })
            }
            found => found,
        }
    }

    /// Searches with the strictest test of which arcs are lost first.
    fn search_with(
        &self,
        behaviour: &Behaviour,
        target: &Target,
        work: &mut usize,
    ) -> Result<Vec<Action>, Failure> {
        let &Behaviour { ref joinable, ref joinable_in_time, may_cross, reorders, .. } = behaviour;
        if !may_cross && !target.tree.is_projective() {
            return Err(Failure::NotDerivable);
        }
        let mut search = |test| {
            find_derivation(
                GeneralSpace::new(self, target, Some(test), reorders),
                &target.tree,
                work,
            )
        };
        match search(joinable_in_time) {
            Err(_) if joinable != joinable_in_time => search(joinable),
            found => found,
        }
    }
}
