//! What all the oracles share: the grammar, the test of an action, and the ways to fail.

use hashbrown::HashMap;

use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, Labels, NO_LABEL, Sentence};
use crate::error::Error;
use crate::logic::{Fault, Heap, Term};
use crate::transition::gold_tree::GoldTree;
use crate::transition::grammar::{Grammar, SentenceWorld};
use crate::transition::machine::{
    Action, Configuration, Guard, Machine, Slot, TransitionRule, View,
};
use crate::transition::run::{Allowed, Runner};

/// The limit on the solver's steps for one sentence.
pub(super) const MAX_STEPS: usize = 50_000_000;

/// Why an oracle found no derivation.
#[derive(Debug)]
pub(crate) enum Failure {
    /// No derivation builds the tree, or the `oracle` clauses lead to none.
    NotDerivable,
    /// The limit on work was reached first.
    GaveUp,
    /// The `oracle` clauses came back to a configuration, and would go on for ever.
    Endless,
    /// The sentence has no gold tree, or an `oracle` clause is at fault.
    Error(Error),
}

/// What a rule does to the order of the words, as far as the static oracle needs to know.
pub(super) struct RuleEffect {
    /// The cells that it does not put back.
    pub(super) removed: Vec<Slot>,
    /// Whether it reorders words or joins two that are not neighbours. No other rule can change
    /// how many arcs cross.
    pub(super) may_cross: bool,
}

impl RuleEffect {
    fn of(rule: &TransitionRule) -> Self {
        let (kept, removed): (Vec<_>, _) =
            rule.before().partition(|&slot| rule.after().any(|other| other == slot));
        let index = |slot| rule.before().position(|other| other == slot).unwrap_or(0);
        let is_distant = rule.arc.is_some_and(|arc| index(arc.0).abs_diff(index(arc.1)) > 1);
        Self { removed, may_cross: is_distant || !rule.after().eq(kept) }
    }
}

/// A sentence with the tree or the graph to build, and with the runner of the grammar's guards.
pub(super) struct Target<'s> {
    pub(super) sentence: &'s Sentence,
    pub(super) tree: GoldTree,
    /// For a grammar of graphs, the label of each arc that is to be built instead. That of an unknown label is [`NO_LABEL`].
    pub(super) graph: Option<HashMap<(u32, u32), Label>>,
    pub(super) runner: Runner<'s>,
}

impl<'s> Target<'s> {
    /// The label of `arc`, if that is a gold arc which `current` still lacks.
    pub(super) fn lacked_label(
        &self,
        current: &Configuration,
        arc @ (head, dependent): (u32, u32),
    ) -> Option<Label> {
        let label = match &self.graph {
            Some(graph) => graph.get(&arc).copied().filter(|&label| label != NO_LABEL),
            None => (head != NO_WORD && self.tree.head(dependent) == head)
                .then(|| self.tree.label(dependent)),
        };
        label.filter(|_| current.is_new_arc(arc, self.runner.machine))
    }

    /// Sorts the tags that the word at a position can get, from the one that is nearest to its gold tag.
    pub(super) fn order_of_tag(&self, word: u32, rank: u8) -> (u32, u8) {
        let word = self.sentence.words.get((word as usize).wrapping_sub(1));
        word.map_or((0, rank), |word| word.order_of_rank(rank))
    }

    /// Whether `allowed` chooses a tag, and an instance of the same transition among `all` chooses a better one.
    pub(super) fn has_better_tag(
        &self,
        current: &Configuration,
        allowed: &Allowed,
        all: &[Allowed],
    ) -> bool {
        let Some((word, rank)) = self.runner.tag_of(current, allowed) else { return false };
        all.iter().any(|other| {
            self.runner.tag_of(current, other).is_some_and(|(other_word, other_rank)| {
                (other_word, other.rule() - other_rank, other.arc)
                    == (word, allowed.rule() - rank, allowed.arc)
                    && self.order_of_tag(word, other_rank) < self.order_of_tag(word, rank)
            })
        })
    }

    /// The instances that go on from `current` with arcs that are `wanted`, and with the best tags.
    pub(super) fn successors(
        &self,
        current: &Configuration,
        wanted: impl Fn((u32, u32)) -> bool,
    ) -> Vec<Allowed<'s>> {
        let mut all = self.runner.successors(current, wanted);
        let mut is_worse =
            Vec::from_iter(all.iter().map(|it| self.has_better_tag(current, it, &all))).into_iter();
        all.retain(|_| is_worse.next() == Some(false));
        all
    }
}

pub(crate) struct Oracle<'a> {
    pub(crate) grammar: &'a Grammar,
    pub(crate) machine: &'a Machine,
    pub(crate) labels: &'a Labels,
    pub(super) effects: Vec<RuleEffect>,
    /// The guard that allows an action, indexed by rule and then by label.
    guards: Vec<Vec<Guard>>,
    /// The indices of the predicates `oracle/1`, `cost/2` and `loss/1`, if the grammar defines them.
    pub(super) declared: Option<usize>,
    pub(super) cost: Option<usize>,
    pub(super) loss: Option<usize>,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(grammar: &'a Grammar, machine: &'a Machine, labels: &'a Labels) -> Self {
        let mut guards = vec![vec![Guard::NEVER; labels.len()]; machine.rules.len()];
        for (guards, rule) in guards.iter_mut().zip(&machine.rules) {
            for choice in &rule.choices {
                choice.labels.iter().for_each(|&label| guards[usize::from(label)] = choice.guard);
            }
        }
        let effects = machine.rules.iter().map(RuleEffect::of).collect();
        let [declared, cost, loss] = [("oracle", 1), ("cost", 2), ("loss", 1)]
            .map(|(name, arity)| grammar.definitions.program.find(name, arity));
        Self { grammar, machine, labels, effects, guards, declared, cost, loss }
    }

    pub(super) fn world(&self, target: &'a Target, now: &'a Configuration) -> SentenceWorld<'a> {
        let (Target { sentence, tree, .. }, machine) = (target, Some(self.machine));
        SentenceWorld {
            labels: self.labels,
            sentence,
            tree: Some(tree),
            configuration: now,
            machine,
        }
    }

    /// The term that names `allowed` with `label`, as in `left(nsubj)`.
    pub(super) fn term<'h>(
        &self,
        allowed: &Allowed,
        label: Label,
        heap: &mut Heap<'h>,
    ) -> Term<'h> {
        let label = heap.constant(self.labels.name(label));
        self.machine.names[usize::from(allowed.rule())].term(label, allowed.parameters(), heap)
    }

    /// Whether the arcs of `end`, none of which contradicts `tree`, are a whole tree. In a `partial` grammar
    /// that builds no arc from the root, the root word is left without a head.
    pub(super) fn builds(&self, tree: &GoldTree, end: &Configuration) -> bool {
        let headless = (1..=tree.words()).find(|&word| end.heads()[word as usize] == NO_WORD);
        let may_lack_root = || {
            self.machine.is_partial
                && (self.machine.general.is_none()
                    || !self.grammar.behaviour().joinable.builds_root_arcs())
        };
        match headless {
            None => end.holds_a_tree(),
            Some(word) if [0, NO_WORD].contains(&tree.head(word)) && may_lack_root() => {
                let mut completed = end.clone();
                completed.attach(0, NO_LABEL, word);
                completed.holds_a_tree()
            }
            Some(_) => false,
        }
    }

    pub(super) fn failure(&self, fault: Fault, sentence: &Sentence, at: &Configuration) -> Failure {
        if fault.is_limit() {
            return Failure::GaveUp;
        }
        let place = sentence.error(0, format!("the oracle failed at {at}"));
        Failure::Error(fault.diagnostic().render_on(self.grammar.sources(), place))
    }

    /// The action of `rule` with `label`, if its guard allows that. For [`NO_LABEL`] the action has
    /// the most frequent label that is allowed.
    pub(super) fn allowed(&self, rule: usize, label: Label, view: &impl View) -> Option<Action> {
        let allows = |guard: Guard| self.machine.allows(guard, view);
        let label = match self.guards[rule].get(usize::from(label)) {
            Some(&guard) => allows(guard).then_some(label)?,
            None => {
                let choices = self.machine.rules[rule].choices.iter();
                let choices = choices.filter(|choice| allows(choice.guard));
                // Labels are numbered by falling frequency, so the least is the most frequent.
                choices.map(|choice| choice.labels.first().copied().unwrap_or(NO_LABEL)).min()?
            }
        };
        Some(Action::new(rule as u8, label))
    }
}
