//! Compares a grammar's `cost` and `loss` clauses with exhaustive search.
//!
//! The graph of a sentence holds all its derivations, so the most gold arcs still reachable from a
//! configuration is a longest path from its node. An action's cost is the drop in that number. The gold
//! trees come from random derivations, so the grammar can derive each of them.

use hashbrown::HashSet;

use super::graph::{ActionEdge, ConfigurationGraph, Explorer};
use super::report::{Finding, Problem, show_arc};
use crate::corpus::{Labels, Sentence};
use crate::logic::Arena;
use crate::random::Random;
use crate::transition::grammar::Grammar;
use crate::transition::machine::{Action, Configuration, Machine};
use crate::transition::oracle::{ActionCost, Oracle};
use crate::transition::representatives::TestInputs;
use crate::transition::run::Runner;

const MAX_WORDS: usize = 6;
/// The limits on sentences and transitions for each length, and on gold trees for each sentence.
const MAX_SENTENCES: usize = 3;
const MAX_TRANSITIONS: usize = 200_000;
const MAX_TREES: usize = 64;
/// How many random derivations of a sentence are drawn to find its gold trees.
const DRAWS: usize = 1000;
/// About how many configurations are compared for each length. If there are more, they are sampled.
const MAX_COMPARED: usize = 2500;

/// The number of configurations in which the costs agree, which is 0 for a grammar without a
/// dynamic oracle, or else a counter-example in a shortest sentence.
type Agreement = Result<usize, Finding>;

/// A constraint can be laid over a grammar without rewriting its oracle, so costs also pass if they
/// are those of the grammar without its `forbid` clauses.
pub(super) fn compare_costs(grammar: &Grammar, machine: &Machine, labels: &Labels) -> Agreement {
    compare_exactly(&Oracle::new(grammar, machine, labels)).or_else(|finding| {
        let unconstrained = grammar.without_constraints().and_then(|grammar| {
            let machine = Machine::compile(&grammar, labels).ok()?;
            compare_exactly(&Oracle::new(&grammar, &machine, labels)).ok()
        });
        unconstrained.filter(|&compared| compared > 0).ok_or(finding)
    })
}

fn compare_exactly(oracle: &Oracle) -> Agreement {
    if !oracle.is_dynamic() {
        return Ok(0);
    }
    let inputs = &TestInputs::new(oracle.grammar, oracle.machine, oracle.labels);
    let (explorer, mut compared) = (Explorer::exact(oracle.machine, inputs), 0);
    for words in 1..=MAX_WORDS {
        let sentences: Vec<_> = inputs.sentences(words).0.take(MAX_SENTENCES).collect();
        let (mut budget, mut random) = (MAX_TRANSITIONS, Random::new(words as u64));
        for sentence in &sentences {
            let runner = &Runner::new(oracle.machine, oracle.labels, sentence);
            let graph = &explorer.explore(runner, &mut budget);
            if graph.problems.iter().any(|(problem, _)| !problem.allows_training()) {
                return Ok(0);
            } else if graph.is_complete {
                let comparison = CostCheck { oracle, inputs, sentence, runner, graph };
                compared += comparison.run(MAX_COMPARED / sentences.len(), &mut random)?;
            }
        }
    }
    Ok(compared)
}

struct CostCheck<'c> {
    oracle: &'c Oracle<'c>,
    inputs: &'c TestInputs,
    sentence: &'c Sentence,
    runner: &'c Runner<'c>,
    graph: &'c ConfigurationGraph,
}

impl CostCheck<'_> {
    /// Compares the costs in about `most` configurations that offer a choice, over all gold trees.
    fn run(&self, most: usize, random: &mut Random) -> Agreement {
        let (graph, trees) = (self.graph, self.gold_trees(random));
        let has_choice = |&node: &usize| {
            graph.edges[node].windows(2).any(|pair| !pair[0].action.has_move_of(pair[1].action))
        };
        let nodes: Vec<_> = (0..graph.edges.len()).filter(has_choice).collect();
        let mut compared = 0;
        for (derivation, gold) in &trees {
            let arena = Arena::default();
            let mut dynamic = self.oracle.dynamic(self.sentence, derivation, &arena);
            let search = |counts_later_modes| {
                let best = vec![None; graph.edges.len()];
                Exhaustive { graph, inputs: self.inputs, gold, counts_later_modes, best }
            };
            let (mut whole, mut first_mode) = (search(true), search(false));
            for &node in nodes.iter().filter(|_| random.below(nodes.len() * trees.len()) < most) {
                dynamic.move_to(self.runner.after(&graph.path(node)));
                compared += 1;
                let remark = match dynamic.costs_or_fault() {
                    Ok(declared) => {
                        let agree = |costs: &[u64]| declared.iter().map(|a| &a.cost).eq(costs);
                        let costs = whole.costs(node, &declared);
                        if agree(&costs)
                            || (graph.modes[node] == 0 && agree(&first_mode.costs(node, &declared)))
                        {
                            continue;
                        }
                        self.table(node, &declared, &costs)
                    }
                    Err(fault) => {
                        let shown = fault.diagnostic().render(self.oracle.grammar.sources());
                        format!("the oracle fails here: {shown}")
                    }
                };
                return Err(self.finding(node, gold, &remark));
            }
        }
        Ok(compared)
    }

    /// Random derivations with their final configurations, each with a different tree.
    fn gold_trees(&self, random: &mut Random) -> Vec<(Vec<Action>, Configuration)> {
        let mut seen = HashSet::new();
        let trees = (0..DRAWS).filter_map(|_| {
            let (mut actions, mut edges) = (Vec::new(), &self.graph.edges[0]);
            while !edges.is_empty() {
                let ActionEdge { target, mut action, .. } = edges[random.below(edges.len())];
                action.label = self.inputs.any_like(action.label, random);
                actions.push(action);
                edges = &self.graph.edges[target];
            }
            let end = self.runner.after(&actions);
            (end.holds_a_tree() && seen.insert(end.heads().to_vec())).then_some((actions, end))
        });
        trees.take(MAX_TREES).collect()
    }

    fn table(&self, node: usize, declared: &[ActionCost], costs: &[u64]) -> String {
        let Oracle { machine, labels, .. } = self.oracle;
        let mut text = "here each action loses this many more gold arcs than the best:".to_owned();
        for (&ActionCost { action, cost: declared, .. }, cost) in declared.iter().zip(costs) {
            let next = self.runner.after(&[self.graph.path(node), vec![action]].concat());
            let action = machine.describe(action, next.last_parameters(), labels);
            text +=
                &format!("\n    {action}: {cost} by exhaustive search, {declared} by the oracle");
        }
        text
    }

    fn finding(&self, node: usize, gold: &Configuration, remark: &str) -> Finding {
        let Oracle { machine, labels, .. } = self.oracle;
        let arcs = (1..gold.heads().len())
            .map(|at| show_arc(gold.heads()[at], labels.name(gold.labels()[at]), at as u32));
        let arcs = arcs.collect::<Vec<_>>().join(", ");
        let path = self.graph.path(node);
        let finding = Finding::new(Problem::WrongCosts, self.sentence, &path, machine, labels);
        Finding { explanation: format!("the gold tree is {arcs}\n  {remark}"), ..finding }
    }
}

/// Finds the most arcs of one gold tree that can still be built from each node.
struct Exhaustive<'e> {
    graph: &'e ConfigurationGraph,
    inputs: &'e TestInputs,
    gold: &'e Configuration,
    /// Whether arcs between words count when they are built after a change of mode. Such a mode may
    /// be there only to finish the tree, as in arc-eager, and an oracle that counted on it would
    /// teach the parser to put its decisions off. So an oracle may take either view.
    counts_later_modes: bool,
    best: Vec<Option<u64>>,
}

impl Exhaustive<'_> {
    /// The true cost at `node` of each action in `costs`, with the best label for its rule.
    fn costs(&mut self, node: usize, costs: &[ActionCost]) -> Vec<u64> {
        let (best, edges) = (self.best_from(node), &self.graph.edges[node]);
        let cost = |declared: &ActionCost| {
            let edges = edges.iter().filter(|edge| edge.action.has_move_of(declared.action));
            best - edges.map(|edge| self.best_through(node, edge)).max().unwrap_or(0)
        };
        costs.iter().map(cost).collect()
    }

    fn best_from(&mut self, node: usize) -> u64 {
        if let Some(best) = self.best[node] {
            return best;
        }
        let edges = self.graph.edges[node].iter();
        let best = edges.map(|edge| self.best_through(node, edge)).max().unwrap_or(0);
        *self.best[node].insert(best)
    }

    fn best_through(&mut self, node: usize, edge: &ActionEdge) -> u64 {
        let counts = edge.arc.is_some_and(|(head, dependent)| {
            let label = self.inputs.representative(self.gold.labels()[dependent as usize]);
            (self.gold.heads()[dependent as usize], label) == (head, edge.action.label)
                && (self.counts_later_modes || self.graph.modes[node] == 0 || head == 0)
        });
        u64::from(counts) + self.best_from(edge.target)
    }
}
