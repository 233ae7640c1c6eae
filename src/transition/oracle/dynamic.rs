//! Dynamic oracles: what each action costs in any configuration, by a grammar's `cost` and `loss`
//! clauses. With one, a parser can go on learning from a sentence after its own mistake.

use super::base::{Failure, MAX_STEPS, Oracle, Target};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::logic::{Arena, Fault, Solver, Term};
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{Action, Configuration};
use crate::transition::run::{Allowed, Runner};

/// An instance of a rule that applies, with its best label.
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
        arena: &'a Arena,
    ) -> DynamicOracle<'a> {
        let runner = Runner::new(self.machine, self.labels, sentence);
        let (mut end, current) = (runner.after(derivation), runner.start());
        // A `partial` grammar may leave the root word without a head.
        if let Some(word) = end.heads().iter().skip(1).position(|&head| head == NO_WORD) {
            end.attach(0, NO_LABEL, word as u32 + 1);
        }
        let tree = GoldTree::new(end.heads(), end.labels());
        let target = Target { sentence, tree, graph: None, runner };
        let solver = Solver::new(&self.grammar.definitions.program, arena, MAX_STEPS);
        DynamicOracle { oracle: self, target, solver, current }
    }
}

impl<'a> DynamicOracle<'a> {
    /// Takes an action that the configuration allows.
    pub(crate) fn apply(&mut self, action: Action) {
        self.target.runner.apply(&mut self.current, action);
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
        self.target.runner.check().map_err(Failure::Error)?;
        costs.map_err(|fault| self.oracle.failure(fault, self.target.sentence, &self.current))
    }

    pub(crate) fn costs_or_fault(&mut self) -> Result<Vec<ActionCost>, Fault> {
        let (runner, current) = (&self.target.runner, &self.current);
        let allowed = if runner.is_final(current) {
            Vec::new()
        } else {
            runner.successors(current, |_| true)
        };
        let mut costs = Vec::new();
        for instance in &allowed {
            let gold = self.gold_label(instance).and_then(|label| instance.with_label(label));
            let Some(action) = gold.or_else(|| instance.with_label(NO_LABEL)) else { continue };
            let cost =
                if allowed.len() > 1 { self.cost(instance, action, gold.is_some())? } else { 0 };
            let is_worse = self.target.has_better_tag(&self.current, instance, &allowed);
            costs.push((action, cost.saturating_add(is_worse.into()), gold.is_some()));
        }
        let least = costs.iter().map(|&(_, cost, _)| cost).min().unwrap_or(0);
        let relative = |(action, cost, is_gold): (_, i64, _)| ActionCost {
            action,
            cost: cost.abs_diff(least),
            is_gold,
        };
        Ok(costs.into_iter().map(relative).collect())
    }

    /// The label of the arc of `allowed`, if that arc is gold.
    fn gold_label(&self, allowed: &Allowed) -> Option<Label> {
        let (head, dependent) = allowed.arc?;
        let (gold, label) = self.target.tree.arc(dependent);
        (label != NO_LABEL && gold == head).then_some(label)
    }

    /// The answer of `cost/2`, plus 1 for a wrong label on a gold arc. If it has no answer, the `loss/1`
    /// of the next configuration, plus 1 if the action builds a wrong arc.
    fn cost(&mut self, allowed: &Allowed, action: Action, is_gold: bool) -> Result<i64, Fault> {
        let &Oracle { grammar, machine, labels, cost, loss, .. } = self.oracle;
        let name = self.oracle.term(allowed, action.label, &mut self.solver.unifier.heap);
        if let Some(cost) = self.least(cost, &[name, Term::Variable(0)])? {
            return Ok(cost.saturating_add((!is_gold && self.gold_label(allowed).is_some()).into()));
        }
        let next = self.target.runner.take(&self.current, allowed, action.label);
        let (is_final, headless) = (self.target.runner.is_final(&next), next.headless() as i64);
        let before = std::mem::take(&mut self.current);
        self.move_to(next);
        let rest =
            if is_final { Ok(Some(headless)) } else { self.least(loss, &[Term::Variable(0)]) };
        self.move_to(before);
        let Some(rest) = rest? else {
            let action = machine.describe(action, allowed.parameters(), labels);
            let span = cost.or(loss).map(|id| grammar.definitions.program.predicates[id].span);
            let message = format!("neither `cost` nor `loss` has an answer for `{action}`");
            return Err(Fault::mistake(message).at(span.unwrap_or_default()));
        };
        Ok(rest.saturating_add((!is_gold && allowed.arc.is_some()).into()))
    }

    /// The least last argument among the answers of a predicate.
    fn least(&mut self, id: Option<usize>, arguments: &[Term<'a>]) -> Result<Option<i64>, Fault> {
        let Some(predicate) = id else { return Ok(None) };
        let Self { oracle, target, current, solver } = self;
        let span = oracle.grammar.definitions.program.predicates[predicate].span;
        let mut least = None;
        for answer in solver.solve(&oracle.world(target, current), predicate, arguments)? {
            let number = solver.number(answer.arguments()[arguments.len() - 1]);
            least = least.into_iter().chain([number.map_err(|fault| fault.at(span))?]).min();
        }
        Ok(least)
    }
}
