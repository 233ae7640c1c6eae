//! Dynamic oracles: what each action costs in any configuration, by a grammar's `cost` and `loss`
//! clauses. With one, a parser can go on learning from a sentence after its own mistake.

use super::builtin::Situation;
use super::declared::MAX_STEPS;
use super::tree::Tree;
use super::{Action, Configuration, Failure, Label, NO_LABEL, NONE, Oracle};
use crate::corpus::Sentence;
use crate::logic::{Arena, Fault, Solver, Term};
use crate::template::Columns;

/// A rule that applies, with its best label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ActionCost {
    pub(crate) action: Action,
    /// How many more mistakes the best tree has after it than after the cheapest action.
    pub(crate) cost: u64,
    /// Whether it builds a gold arc with the gold label, so that any other label costs one more.
    /// Otherwise all its labels cost the same.
    pub(crate) is_gold: bool,
}

/// The oracle of one sentence. After a [`Failure`] it is of no more use.
pub(crate) struct Dynamic<'a> {
    oracle: &'a Oracle<'a>,
    sentence: &'a Sentence,
    tree: Tree,
    columns: Columns,
    solver: Solver<'a>,
    config: Configuration,
}

impl<'a> Oracle<'a> {
    /// Whether the grammar has `cost` or `loss` clauses.
    pub(crate) fn is_dynamic(&self) -> bool {
        self.cost.or(self.loss).is_some()
    }

    /// Starts on a sentence. The gold tree is the one that `derivation` builds, so it is lifted
    /// already if it had to be.
    pub(crate) fn dynamic(
        &'a self,
        sentence: &'a Sentence,
        derivation: &[Action],
        arena: &'a Arena<'a>,
    ) -> Dynamic<'a> {
        let mut end = Configuration::start(self.machine, sentence.words.len());
        derivation.iter().for_each(|&action| end.apply(self.machine, action));
        self.dynamic_toward(sentence, &end, arena)
    }

    /// Starts on a sentence whose gold tree is that of the configuration `end`.
    pub(super) fn dynamic_toward(
        &'a self,
        sentence: &'a Sentence,
        end: &Configuration,
        arena: &'a Arena<'a>,
    ) -> Dynamic<'a> {
        let config = Configuration::start(self.machine, sentence.words.len());
        let tree = Tree::new(end.heads(), end.labels());
        let solver = Solver::new(&self.grammar.definition.program, arena, MAX_STEPS);
        Dynamic { oracle: self, sentence, tree, columns: self.columns(sentence), solver, config }
    }
}

impl<'a> Dynamic<'a> {
    /// Takes an action that the configuration allows.
    pub(crate) fn apply(&mut self, action: Action) {
        self.config.apply(self.oracle.machine, action);
        self.solver.forget_configuration();
    }

    /// Goes on from any configuration of the same sentence.
    pub(super) fn move_to(&mut self, config: Configuration) {
        self.config = config;
        self.solver.forget_configuration();
    }

    /// Each rule that applies now, in order. At least one costs nothing. There are none in a final
    /// configuration or a dead end.
    pub(crate) fn costs(&mut self) -> Result<Vec<ActionCost>, Failure> {
        self.costs_or_fault()
            .map_err(|fault| self.oracle.failure(fault, self.sentence, &self.config))
    }

    pub(super) fn costs_or_fault(&mut self) -> Result<Vec<ActionCost>, Fault> {
        let mut actions = self.allowed();
        if actions.len() > 1 {
            let costs = actions.iter().map(|own| self.cost(own)).collect::<Result<Vec<_>, _>>()?;
            let least = costs.iter().copied().min().unwrap_or(0);
            actions.iter_mut().zip(costs).for_each(|(own, cost)| own.cost = cost.abs_diff(least));
        }
        Ok(actions)
    }

    fn allowed(&self) -> Vec<ActionCost> {
        let (oracle, view) = (self.oracle, self.config.view(&self.columns));
        if oracle.machine.is_final(&view) {
            return Vec::new();
        }
        let rules = oracle.machine.rules.iter().enumerate().filter(|(_, rule)| !rule.padding);
        let allowed = rules.filter_map(|(index, _)| {
            let gold = self.gold_label(index).and_then(|own| oracle.allowed(index, own, &view));
            let action = gold.or_else(|| oracle.allowed(index, NO_LABEL, &view))?;
            Some(ActionCost { action, cost: 0, is_gold: gold.is_some() })
        });
        allowed.collect()
    }

    /// The label of the arc that a rule would build, if that arc is gold.
    fn gold_label(&self, rule: usize) -> Option<Label> {
        let (head, dependent) = self.oracle.machine.rules[rule].arc?;
        let (gold, label) = self.tree.arc(self.config.word(dependent));
        (label != NO_LABEL && gold == self.config.word(head)).then_some(label)
    }

    /// By `cost` if that has an answer, and else by the `loss` of the next configuration.
    fn cost(&mut self, &ActionCost { action, is_gold, .. }: &ActionCost) -> Result<i64, Fault> {
        let &Oracle { grammar, machine, labels, cost, loss, .. } = self.oracle;
        let (rule, heap) = (usize::from(action.rule), &mut self.solver.unifier.heap);
        let name = machine.names[rule].term(heap.constant(labels.name(action.label)), heap);
        if let Some(cost) = self.least(cost, &[name, Term::Variable(0)])? {
            return Ok(cost.saturating_add((!is_gold && self.gold_label(rule).is_some()).into()));
        }
        let before = self.config.clone();
        self.apply(action);
        let is_final = machine.is_final(&self.config.view(&self.columns));
        let headless = self.config.heads()[1..].iter().filter(|&&head| head == NONE).count() as i64;
        let rest = if is_final { Some(headless) } else { self.least(loss, &[Term::Variable(0)])? };
        self.move_to(before);
        let Some(rest) = rest else {
            let action = machine.describe(action, labels);
            let span = cost.or(loss).map(|own| grammar.definition.program.predicates[own].span);
            let message = format!("neither `cost` nor `loss` has an answer for `{action}`");
            return Err(Fault::mistake(message).at(span.unwrap_or_default()));
        };
        Ok(rest.saturating_add((!is_gold && machine.rules[rule].arc.is_some()).into()))
    }

    /// The least last argument among the answers of a predicate.
    fn least(
        &mut self,
        predicate: Option<usize>,
        arguments: &[Term<'a>],
    ) -> Result<Option<i64>, Fault> {
        let Some(predicate) = predicate else { return Ok(None) };
        let Self { oracle, sentence, tree, config, solver, .. } = self;
        let now = Situation {
            labels: oracle.labels,
            sentence,
            tree,
            config,
            machine: Some(oracle.machine),
        };
        let span = oracle.grammar.definition.program.predicates[predicate].span;
        let mut least = None;
        for answer in solver.solve(&now, predicate, arguments)?.to_vec() {
            let number = solver.number(answer.arguments()[arguments.len() - 1]);
            least = least.into_iter().chain([number.map_err(|fault| fault.at(span))?]).min();
        }
        Ok(least)
    }
}
