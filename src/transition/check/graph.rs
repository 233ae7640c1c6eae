//! The graph of all the configurations that a grammar can reach on one short sentence.
//!
//! Configurations count as one if neither the guards nor the test for a tree can tell them apart,
//! which leaves some thousands for a sentence of six words.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashMap;

use super::report::Problem;
use crate::corpus::indexed_tree::NO_WORD;
use crate::transition::machine::{Action, CellFact, Configuration, MISSING, Machine};
use crate::transition::representatives::TestInputs;
use crate::transition::run::{Allowed, Runner};

/// This many steps of the solver count as one transition.
const STEPS_PER_TRANSITION: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct ActionEdge {
    pub(super) target: usize,
    pub(super) action: Action,
    /// The positions of the head and the dependent.
    pub(super) arc: Option<(u32, u32)>,
}

/// The nodes are configurations, numbered breadth first from the start. The vectors are indexed by node.
#[derive(Default)]
pub(super) struct ConfigurationGraph {
    /// How each node was first reached.
    parents: Vec<Option<(usize, Action)>>,
    pub(super) edges: Vec<Vec<ActionEdge>>,
    pub(super) modes: Vec<u8>,
    /// A shortest derivation for each kind of problem that was met.
    pub(super) problems: Vec<(Problem, Vec<Action>)>,
    /// Bit `i` is set if rule `i` applies somewhere.
    pub(super) used_rules: u32,
    /// Whether every node was expanded before the limit on transitions was reached.
    pub(super) is_complete: bool,
}

impl ConfigurationGraph {
    pub(super) fn path(&self, node: usize) -> Vec<Action> {
        let links = std::iter::successors(self.parents[node], |&(parent, _)| self.parents[parent]);
        let mut path: Vec<_> = links.map(|(_, action)| action).collect();
        path.reverse();
        path
    }

    /// Keeps the first example of each problem: the path to `node`, followed by `action` if given.
    fn record(&mut self, problem: Problem, node: usize, action: Option<Action>) {
        if self.problems.iter().all(|(known, _)| *known != problem) {
            self.problems.push((problem, self.path(node).into_iter().chain(action).collect()));
        }
    }

    /// A derivation that runs into a cycle of the graph, if there is one.
    fn endless_derivation(&self) -> Option<Vec<Action>> {
        let mut sources = vec![Vec::new(); self.edges.len()];
        for (node, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|edge| sources[edge.target].push(node));
        }
        // Remove the nodes from which every path ends. Each remaining node then leads to another.
        let mut open: Vec<_> = self.edges.iter().map(Vec::len).collect();
        let mut ended: Vec<_> = (0..open.len()).filter(|&node| open[node] == 0).collect();
        while let Some(node) = ended.pop() {
            for &source in &sources[node] {
                open[source] -= 1;
                ended.extend((open[source] == 0).then_some(source));
            }
        }
        let (mut node, mut actions, mut passed) = (0, Vec::new(), vec![false; open.len()]);
        while !std::mem::replace(&mut passed[node], true) {
            let edge = self.edges[node].iter().find(|edge| open[edge.target] > 0)?;
            actions.push(edge.action);
            node = edge.target;
        }
        Some(actions)
    }
}

pub(super) struct Explorer<'e> {
    machine: &'e Machine,
    /// The labels to try. Without them, every test of a label or a column may go either way.
    inputs: Option<&'e TestInputs>,
    /// What guards read of any cell.
    facts: BTreeSet<CellFact>,
}

impl<'e> Explorer<'e> {
    /// An explorer of the derivations that the grammar allows.
    pub(super) fn exact(machine: &'e Machine, inputs: &'e TestInputs) -> Self {
        let facts = machine.reads().iter().map(|&(_, fact)| fact).collect();
        Self { machine, inputs: Some(inputs), facts }
    }

    /// An explorer that ignores words and labels. Its one graph for a length holds the derivations
    /// of all sentences of that length, and perhaps some that the grammar allows for none. So it
    /// can rule out two heads, cycles and endless derivations, but cannot prove any problem.
    pub(super) fn approximate(machine: &'e Machine) -> Self {
        let facts = machine.reads().iter().map(|&(_, fact)| fact);
        let facts = facts.filter(|fact| !fact.is_about_labels()).collect();
        Self { machine, inputs: None, facts }
    }

    /// Explores the runner's sentence breadth first, and subtracts the transitions that it tries from `budget`.
    pub(super) fn explore(&self, runner: &Runner, budget: &mut usize) -> ConfigurationGraph {
        let (start, mut key) = (runner.start(), Vec::new());
        self.write_key(&start, &mut key);
        let mut nodes: HashMap<_, _> = [(key.clone(), 0)].into_iter().collect();
        let mut graph = ConfigurationGraph { parents: vec![None], ..ConfigurationGraph::default() };
        let mut queue = VecDeque::from([start]);
        while *budget > 0
            && let Some(current) = queue.pop_front()
        {
            let (node, mut edges) = (graph.edges.len(), Vec::new());
            let steps = runner.solver_steps();
            let (allowed, is_final) = self.allowed(&current, runner);
            let mut actions = Vec::from_iter(allowed.iter().flat_map(|it| self.actions(it)));
            actions.iter().for_each(|(_, action)| graph.used_rules |= 1 << action.rule);
            let solving = (runner.solver_steps() - steps) / STEPS_PER_TRANSITION;
            *budget = budget.saturating_sub(actions.len().max(1) + solving);
            if is_final {
                actions.clear();
                if !self.machine.is_graph
                    && !current.holds_a_tree()
                    && !self.is_partial_tree(&current)
                {
                    graph.record(Problem::NoTree, node, None);
                }
            } else if actions.is_empty() {
                graph.record(Problem::DeadEnd, node, None);
            }
            for (instance @ &Allowed { arc, .. }, action) in actions {
                if let Some(problem) = arc.and_then(|arc| arc_problem(&current, arc, self.machine))
                {
                    graph.record(problem, node, Some(action));
                    continue;
                }
                let next = runner.take(&current, instance, action.label);
                self.write_key(&next, &mut key);
                let target = nodes.get(&key).copied().unwrap_or_else(|| {
                    nodes.insert(key.clone(), graph.parents.len());
                    graph.parents.push(Some((node, action)));
                    queue.push_back(next);
                    graph.parents.len() - 1
                });
                edges.push(ActionEdge { target, action, arc });
            }
            graph.edges.push(edges);
            graph.modes.push(current.mode());
        }
        graph.is_complete = queue.is_empty();
        graph.edges.resize(graph.parents.len(), Vec::new());
        graph.problems.extend(graph.endless_derivation().map(|path| (Problem::Endless, path)));
        graph
    }

    /// Whether the grammar says `partial.`, and `end` lacks nothing for a tree but some heads.
    fn is_partial_tree(&self, end: &Configuration) -> bool {
        self.machine.is_partial && end.heads()[0] == NO_WORD && end.dependents(0).count() <= 1
    }

    /// The instances to try, and whether the configuration is final.
    fn allowed<'r>(
        &self,
        current: &Configuration,
        runner: &Runner<'r>,
    ) -> (Vec<Allowed<'r>>, bool) {
        let (machine, view) = (runner.machine, current.view(runner));
        if self.inputs.is_some() {
            let is_final = runner.is_final(current);
            return (runner.allowed(current, machine.rules_for(is_final), |_| true), is_final);
        }
        let is_final = !machine.code.may_give(machine.final_guard, false, &view);
        let allowed = machine.rules_for(is_final).filter_map(|(rule, index)| {
            let mut choices = rule.choices.iter();
            let choice = choices.find(|choice| machine.code.may_give(choice.guard, true, &view))?;
            let label = &choice.labels[..choice.labels.len().min(1)];
            Some(Allowed::of_rule(index, current.arc_of(rule), label.into()))
        });
        (allowed.collect(), is_final)
    }

    /// The actions of an instance, with one label of each kind.
    fn actions<'a, 'r>(
        &self,
        allowed: &'a Allowed<'r>,
    ) -> impl Iterator<Item = (&'a Allowed<'r>, Action)> {
        let is_tried = |it: &Action| {
            self.inputs.is_none_or(|inputs| inputs.representative(it.label) == it.label)
        };
        allowed.actions().filter(is_tried).map(move |action| (allowed, action))
    }

    /// Writes a node's identity: all that decides which actions can follow and whether a tree results.
    fn write_key(&self, current: &Configuration, key: &mut Vec<u32>) {
        key.clear();
        if let Some(general) = &self.machine.general {
            let history = current.digest_of_history(general.reads_labels, general.reads_last);
            let halves = |digest: u64| [digest as u32, (digest >> 32) as u32];
            return key.extend([current.digest_of_lists(), history].into_iter().flat_map(halves));
        }
        let (heads, is_exact) = (current.heads(), self.inputs.is_some());
        let last = current.last().filter(|_| self.machine.reads_last()).map_or(MISSING, |last| {
            u32::from(last.rule) << 16 | if is_exact { last.label.into() } else { 0 }
        });
        key.extend([current.stack().count() as u32, current.mode().into(), last]);
        if self.machine.is_graph {
            // Whether an arc is a repeated one depends on all the arcs between the words that are left.
            let words = || current.stack().chain(current.buffer());
            let facts = words()
                .flat_map(|word| self.facts.iter().map(move |&fact| current.fact(word, fact)));
            let is_new = words().flat_map(|head| {
                words().map(move |word| u32::from(current.is_new_arc((head, word), self.machine)))
            });
            return key.extend(words().chain(facts).chain(is_new));
        }
        let mut waiting = 0;
        for word in current.stack().chain(current.buffer()) {
            waiting += usize::from(word > 0 && heads[word as usize] == NO_WORD);
            key.extend([word, top_ancestor(current, word)]);
            key.extend(self.facts.iter().map(|&fact| current.fact(word, fact)));
        }
        if is_exact {
            let may_be_a_tree = heads[0] == NO_WORD && current.headless() == waiting;
            let counts_roots = may_be_a_tree || self.machine.is_partial;
            key.push(if counts_roots { current.fact(0, CellFact::RightCount) } else { MISSING });
        }
    }
}

/// The highest ancestor of `word` so far, which is `word` itself while it has no head.
fn top_ancestor(current: &Configuration, mut word: u32) -> u32 {
    while current.heads()[word as usize] != NO_WORD {
        word = current.heads()[word as usize];
    }
    word
}

/// What is wrong with adding an arc. Such an arc is never built, so no configuration of a tree has a cycle.
fn arc_problem(
    current: &Configuration,
    arc @ (head, dependent): (u32, u32),
    machine: &Machine,
) -> Option<Problem> {
    if machine.is_graph && [0, head].contains(&dependent) {
        Some(Problem::InvalidArc)
    } else if machine.is_graph {
        (!current.is_new_arc(arc, machine)).then_some(Problem::RepeatedArc)
    } else if current.heads()[dependent as usize] != NO_WORD {
        Some(Problem::TwoHeads)
    } else {
        (top_ancestor(current, head) == dependent).then_some(Problem::Cycle)
    }
}
