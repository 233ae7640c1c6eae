//! The actions that a grammar allows in whole configurations of one sentence, with either engine.

use std::borrow::Cow;
use std::cell::RefCell;

use super::sentence_solver::{SentenceSolver, Situation};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, Labels, NO_LABEL, Sentence};
use crate::error::Result;
use crate::template::Columns;
use crate::transition::machine::{
    Action, Configuration, Instance, Machine, Parameter, PredicateCall, TransitionRule, WordFacts,
};

/// An instance of a rule that a configuration allows.
pub(crate) struct Allowed<'m> {
    instance: Instance,
    /// The head and the dependent.
    pub(crate) arc: Option<(u32, u32)>,
    /// The labels that its arc may have, the most frequent first.
    pub(crate) labels: Cow<'m, [Label]>,
    /// The lists that it leads to, in the general engine.
    pub(crate) lists: Vec<Vec<u32>>,
}

impl<'m> Allowed<'m> {
    /// The only instance of a rule of the tabulating engine.
    pub(crate) fn of_rule(rule: u8, arc: Option<(u32, u32)>, labels: Cow<'m, [Label]>) -> Self {
        let instance = Instance {
            action: Action::new(rule, NO_LABEL),
            parameters: vec![],
            words: None,
            tagged: None,
        };
        Self { instance, arc, labels, lists: Vec::new() }
    }

    /// Its action with `label`, if that is allowed. For [`NO_LABEL`] it has the most frequent label.
    pub(crate) fn with_label(&self, label: Label) -> Option<Action> {
        let first = self.labels.first().copied().unwrap_or(NO_LABEL);
        let label = if label == NO_LABEL {
            Some(first)
        } else {
            self.labels.contains(&label).then_some(label)
        };
        Some(Action { label: label?, ..self.instance.action })
    }

    /// Its action with each label, or its one action if it builds no arc.
    pub(crate) fn actions(&self) -> impl Iterator<Item = Action> {
        let labels = self.labels.iter().copied().chain(self.arc.is_none().then_some(NO_LABEL));
        labels.map(|label| Action { label, ..self.instance.action })
    }

    pub(crate) fn rule(&self) -> u8 {
        self.instance.action.rule
    }

    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.instance.parameters
    }
}

pub(crate) struct Runner<'m> {
    pub(crate) machine: &'m Machine,
    pub(crate) words: usize,
    columns: Columns,
    solver: RefCell<SentenceSolver>,
}

impl WordFacts for Runner<'_> {
    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.columns.get(word, attribute)
    }

    fn holds(&self, call: &PredicateCall, words: &[u32]) -> bool {
        self.solver.borrow_mut().value(call, words, None) == 1
    }
}

impl<'m> Runner<'m> {
    pub(crate) fn new(machine: &'m Machine, labels: &Labels, sentence: &Sentence) -> Self {
        let (mut columns, mut solver) = (Columns::default(), SentenceSolver::default());
        if !machine.attributes().is_empty() {
            columns.fill(machine.attributes(), sentence);
            if machine.chooses_tags() {
                columns.add_candidates(machine.attributes(), sentence);
            }
        }
        if machine.needs_solver() {
            solver.start(sentence, labels);
        }
        Self { machine, words: sentence.words.len(), columns, solver: RefCell::new(solver) }
    }

    /// Fails if a guard has run into a mistake or a limit. From then on, no guard has held.
    pub(crate) fn check(&self) -> Result<()> {
        self.solver.borrow_mut().check()
    }

    /// The steps that the solver has taken.
    pub(crate) fn solver_steps(&self) -> usize {
        self.solver.borrow().steps
    }

    pub(crate) fn start(&self) -> Configuration {
        Configuration::start(self.machine, self.words)
    }

    pub(crate) fn is_final(&self, current: &Configuration) -> bool {
        match self.machine.general {
            Some(_) => {
                self.solver.borrow_mut().is_final(Situation::new(current, Some(self.machine)))
            }
            None => self.machine.is_final(&current.view(self)),
        }
    }

    /// The instances of `rules` that `current` allows, other than those with an arc that is not `wanted`.
    pub(crate) fn allowed(
        &self,
        current: &Configuration,
        rules: impl Iterator<Item = (&'m TransitionRule, u8)>,
        wanted: impl Fn((u32, u32)) -> bool,
    ) -> Vec<Allowed<'m>> {
        let mut allowed = Vec::new();
        if self.machine.general.is_none() {
            let fits = |arc: (u32, u32)| arc.0 != NO_WORD && arc.1 != NO_WORD && wanted(arc);
            let rules = rules.filter(|(rule, _)| current.arc_of(rule).is_none_or(fits));
            allowed.extend(rules.filter_map(|(rule, index)| {
                Some(Allowed::of_rule(index, current.arc_of(rule), self.labels(rule, current)?))
            }));
            return allowed;
        }
        let (at, solver) =
            (Situation::new(current, Some(self.machine)), &mut *self.solver.borrow_mut());
        let mut instances = Vec::new();
        for (rule, index) in rules {
            let arc = |it: &Instance| it.words.filter(|_| rule.builds_arc).map(<(u32, u32)>::from);
            solver.instances(at, index, |it| {
                instances.extend(arc(&it).is_none_or(&wanted).then_some(it))
            });
            allowed.extend(instances.drain(..).filter_map(|instance| {
                let outcome = solver.outcome(at, &instance)?;
                let labels =
                    rule.choices.first().map_or(outcome.labels.into(), |it| Cow::from(&it.labels));
                Some(Allowed { arc: arc(&instance), instance, labels, lists: outcome.lists })
            }));
        }
        allowed
    }

    /// The labels that the compiled guards allow `rule`, or `None` if they do not allow it at all.
    fn labels(
        &self,
        rule: &'m TransitionRule,
        current: &Configuration,
    ) -> Option<Cow<'m, [Label]>> {
        let view = current.view(self);
        let choices = rule.choices.iter().filter(|choice| self.machine.allows(choice.guard, &view));
        choices.map(|choice| Cow::from(&choice.labels)).reduce(|mut labels, more| {
            labels.to_mut().extend_from_slice(&more);
            labels.to_mut().sort_unstable();
            labels
        })
    }

    /// The instances that go on from `current`, whose arcs are `wanted`. Padding is not among them.
    pub(crate) fn successors(
        &self,
        current: &Configuration,
        wanted: impl Fn((u32, u32)) -> bool,
    ) -> Vec<Allowed<'m>> {
        self.allowed(
            current,
            self.machine.rules_for(false).filter(|(rule, _)| !rule.padding),
            wanted,
        )
    }

    /// The word that an instance gives a tag, and the rank of that tag.
    pub(crate) fn tag_of(&self, current: &Configuration, allowed: &Allowed) -> Option<(u32, u8)> {
        let rule = self.machine.rule(allowed.instance.action);
        allowed.instance.tagged.or(rule.tagged.map(|slot| current.word(slot))).zip(rule.rank)
    }

    /// Takes an instance that `current` allows.
    pub(crate) fn take(
        &self,
        current: &Configuration,
        allowed: &Allowed,
        label: Label,
    ) -> Configuration {
        if self.machine.general.is_some() {
            return current.after_instance(self.machine, &allowed.instance, label, &allowed.lists);
        }
        let mut next = current.clone();
        next.apply(self.machine, Action { label, ..allowed.instance.action });
        next
    }

    /// Takes an action that `current` allows, and returns its arc.
    pub(crate) fn apply(&self, current: &mut Configuration, action: Action) -> Option<(u32, u32)> {
        let rule = self.machine.rule(action);
        if self.machine.general.is_none() {
            let arc = current.arc_of(rule);
            current.apply(self.machine, action);
            return arc;
        }
        let allowed = self.allowed(current, [(rule, action.rule)].into_iter(), |_| true);
        let allowed = allowed.iter().find(|it| it.instance.action.has_move_of(action))?;
        *current = self.take(current, allowed, action.label);
        allowed.arc
    }

    /// The configuration that `actions` lead to from the start.
    pub(crate) fn after(&self, actions: &[Action]) -> Configuration {
        let mut current = self.start();
        for &action in actions {
            self.apply(&mut current, action);
        }
        current
    }
}
