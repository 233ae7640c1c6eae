//! Dynamic oracles: what each action costs in any configuration, by a grammar's `cost` and `loss`
//! clauses. With one, a parser can go on learning from a sentence after its own mistake.

use std::iter::zip;

use super::base::{Failure, MAX_STEPS, Oracle, Target};
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::logic::{Arena, Fault, Solver, Term};
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{Action, Configuration};

/// A rule that applies, with its best label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ActionCost {
    pub(crate) action: Action,
    /// How many more wrong arcs the best reachable tree has after this action than after the cheapest.
    pub(crate) cost: u64,
    /// Whether it builds a gold arc with the gold label, so that any other label costs one more.
    /// Otherwise all its labels cost the same.
    pub(crate) is_gold: bool,
}

/// The dynamic oracle of one sentence. It must not be used again after a [`Failure`].
pub(crate) struct DynamicOracle<'a> {
    oracle: &'a Oracle<'a>,
    target: Target<'a>,
    solver: Solver<'a>,
    current: Configuration,
}

impl<'a> Oracle<'a> {
    /// Whether the grammar has `cost` or `loss` clauses.
    pub(crate) fn is_dynamic(&self) -> bool {
        self.cost.or(self.loss).is_some()
    }

    /// Starts on a sentence. The gold tree is the one that `derivation` builds, lifted or not.
    pub(crate) fn dynamic(
        &'a self,
        sentence: &'a Sentence,
        derivation: &[Action],
        arena: &'a Arena<'a>,
    ) -> DynamicOracle<'a> {
        let end = Configuration::after(self.machine, sentence.words.len(), derivation);
        let current = Configuration::start(self.machine, sentence.words.len());
        let tree = GoldTree::new(end.heads(), end.labels());
        let target = Target { sentence, tree, columns: self.machine.columns(sentence) };
        let solver = Solver::new(&self.grammar.program, arena, MAX_STEPS);
        DynamicOracle { oracle: self, target, solver, current }
    }
}

impl<'a> DynamicOracle<'a> {
    /// Takes an action that the configuration allows.
    pub(crate) fn apply(&mut self, action: Action) {
        self.current.apply(self.oracle.machine, action);
        self.solver.forget_configuration();
    }

    pub(crate) fn move_to(&mut self, current: Configuration) {
        self.current = current;
        self.solver.forget_configuration();
    }

    /// The cost of each rule that applies now, in the grammar's order. At least one cost is 0. The list is
    /// empty in a final configuration or a dead end.
    pub(crate) fn costs(&mut self) -> Result<Vec<ActionCost>, Failure> {
        let costs = self.costs_or_fault();
        costs.map_err(|fault| self.oracle.failure(fault, self.target.sentence, &self.current))
    }

    pub(crate) fn costs_or_fault(&mut self) -> Result<Vec<ActionCost>, Fault> {
        let mut actions = self.allowed();
        if actions.len() > 1 {
            let costs: Vec<_> =
                actions.iter().map(|action| self.cost(action)).collect::<Result<_, _>>()?;
            let least = costs.iter().copied().min().unwrap_or(0);
            zip(&mut actions, costs).for_each(|(action, cost)| action.cost = cost.abs_diff(least));
        }
        Ok(actions)
    }

    fn allowed(&self) -> Vec<ActionCost> {
        let (oracle, view) = (self.oracle, self.current.view(&self.target.columns));
        if oracle.machine.is_final(&view) {
            return Vec::new();
        }
        let rules = oracle.machine.rules.iter().enumerate().filter(|(_, rule)| !rule.padding);
        let allowed = rules.filter_map(|(index, _)| {
            let gold = self.gold_label(index).and_then(|label| oracle.allowed(index, label, &view));
            let action = gold.or_else(|| oracle.allowed(index, NO_LABEL, &view))?;
            Some(ActionCost { action, cost: 0, is_gold: gold.is_some() })
        });
        allowed.collect()
    }

    /// The label of the arc that a rule would build, if that arc is gold.
    fn gold_label(&self, rule: usize) -> Option<Label> {
        let (head, dependent) = self.current.arc_of(&self.oracle.machine.rules[rule])?;
        let (gold, label) = self.target.tree.arc(dependent);
        (label != NO_LABEL && gold == head).then_some(label)
    }

    /// The answer of `cost/2`, plus 1 for a wrong label on a gold arc. If it has no answer, the `loss/1`
    /// of the next configuration, plus 1 if the action builds a wrong arc.
    fn cost(&mut self, &ActionCost { action, is_gold, .. }: &ActionCost) -> Result<i64, Fault> {
        let &Oracle { grammar, machine, labels, cost, loss, .. } = self.oracle;
        let (rule, heap) = (usize::from(action.rule), &mut self.solver.unifier.heap);
        let name = machine.names[rule].term(heap.constant(labels.name(action.label)), heap);
        if let Some(cost) = self.least(cost, &[name, Term::Variable(0)])? {
            return Ok(cost.saturating_add((!is_gold && self.gold_label(rule).is_some()).into()));
        }
        let before = self.current.clone();
        self.apply(action);
        let is_final = machine.is_final(&self.current.view(&self.target.columns));
        let headless = self.current.headless() as i64;
        let rest = if is_final { Some(headless) } else { self.least(loss, &[Term::Variable(0)])? };
        self.move_to(before);
        let Some(rest) = rest else {
            let action = machine.describe(action, labels);
            let span = cost.or(loss).map(|id| grammar.program.predicates[id].span);
            let message = format!("neither `cost` nor `loss` has an answer for `{action}`");
            return Err(Fault::mistake(message).at(span.unwrap_or_default()));
        };
        Ok(rest.saturating_add((!is_gold && machine.rules[rule].arc.is_some()).into()))
    }

    /// The least last argument among the answers of a predicate.
    fn least(&mut self, id: Option<usize>, arguments: &[Term<'a>]) -> Result<Option<i64>, Fault> {
        let Some(predicate) = id else { return Ok(None) };
        let Self { oracle, target, current, solver } = self;
        let span = oracle.grammar.program.predicates[predicate].span;
        let mut least = None;
        for answer in solver.solve(&oracle.world(target, current), predicate, arguments)? {
            let number = solver.number(answer.arguments()[arguments.len() - 1]);
            least = least.into_iter().chain([number.map_err(|fault| fault.at(span))?]).min();
        }
        Ok(least)
    }
}
