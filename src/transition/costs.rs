//! Compares a grammar's `cost` and `loss` clauses with exhaustive search.
//!
//! The graph of a sentence holds all its derivations, so the most gold arcs that can still be built
//! from a configuration is the best path from its node. An action costs what that number falls by.
//! The gold trees are those of random derivations, so the grammar can derive each of them.

use std::fmt::Write;

use hashbrown::HashSet;

use super::graph::{Edge, Explorer, Graph};
use super::report::{Finding, Problem, show_arc};
use super::specimen::Specimens;
use super::{ActionCost, Configuration, Grammar, Labels, Machine, Oracle};
use crate::corpus::Sentence;
use crate::logic::Arena;
use crate::random::Random;

const MAX_WORDS: usize = 6;
/// For each length: the sentences, the transitions of their graphs, and the gold trees of each.
const MAX_SENTENCES: usize = 3;
const MAX_TRANSITIONS: usize = 200_000;
const MAX_TREES: usize = 64;
/// The random derivations from which those trees are taken.
const DRAWS: usize = 1000;
/// About how many configurations are priced for each length. If there are more, they are sampled.
const MAX_PRICED: usize = 2500;

pub(super) enum Verdict {
    /// In this many configurations, which is 0 for a grammar without a dynamic oracle.
    Agrees(usize),
    /// A counter-example in a shortest sentence.
    Differs(Finding),
}

/// A constraint can be laid over a grammar without rewriting its oracle, so costs also pass if they
/// are those of the grammar without its `forbid` clauses.
pub(super) fn compare(grammar: &Grammar, machine: &Machine, labels: &Labels) -> Verdict {
    let verdict = compare_exactly(&Oracle::new(grammar, machine, labels));
    if let Verdict::Differs(_) = verdict
        && let Some(free) = grammar.without_constraints()
        && let Ok(machine) = Machine::compile(&free, labels)
        && let agrees @ Verdict::Agrees(1..) =
            compare_exactly(&Oracle::new(&free, &machine, labels))
    {
        return agrees;
    }
    verdict
}

fn compare_exactly(oracle: &Oracle) -> Verdict {
    if !oracle.is_dynamic() {
        return Verdict::Agrees(0);
    }
    let specimens = &Specimens::new(oracle.machine, oracle.labels);
    let (explorer, mut priced) = (Explorer::exact(oracle.machine, specimens), 0);
    for words in 1..=MAX_WORDS {
        let sentences: Vec<_> = specimens.sentences(words).0.take(MAX_SENTENCES).collect();
        let (mut budget, mut random) = (MAX_TRANSITIONS, Random::new(words as u64));
        for sentence in &sentences {
            let graph = &explorer.explore(sentence, &mut budget);
            if graph.problems.iter().any(|(problem, _)| !problem.allows_training()) {
                return Verdict::Agrees(0);
            } else if graph.is_complete {
                let comparison = Comparison { oracle, specimens, sentence, graph };
                match comparison.run(MAX_PRICED / sentences.len(), &mut random) {
                    Verdict::Agrees(configurations) => priced += configurations,
                    differs => return differs,
                }
            }
        }
    }
    Verdict::Agrees(priced)
}

/// The comparison for one sentence.
struct Comparison<'c> {
    oracle: &'c Oracle<'c>,
    specimens: &'c Specimens,
    sentence: &'c Sentence,
    graph: &'c Graph,
}

impl Comparison<'_> {
    /// Prices about `most` of the configurations that offer a choice, over all gold trees.
    fn run(&self, most: usize, random: &mut Random) -> Verdict {
        let (graph, trees) = (self.graph, self.gold_trees(random));
        let has_choice =
            |edges: &[Edge]| edges.iter().any(|edge| edge.action.rule != edges[0].action.rule);
        let nodes: Vec<_> =
            (0..graph.edges.len()).filter(|&node| has_choice(&graph.edges[node])).collect();
        let mut priced = 0;
        for gold in &trees {
            let arena = Arena::default();
            let mut dynamic = self.oracle.dynamic_toward(self.sentence, gold, &arena);
            let search = |counts_later_modes| Exhaustive {
                graph,
                specimens: self.specimens,
                gold,
                counts_later_modes,
                best: vec![None; graph.edges.len()],
            };
            let (mut whole, mut first_mode) = (search(true), search(false));
            for &node in nodes.iter().filter(|_| random.below(nodes.len() * trees.len()) < most) {
                let mut config =
                    Configuration::start(self.oracle.machine, self.sentence.words.len());
                graph.path(node).iter().for_each(|&step| config.apply(self.oracle.machine, step));
                dynamic.move_to(config);
                priced += 1;
                let remark = match dynamic.costs_or_fault() {
                    Ok(declared) => {
                        let agree = |costs: &[u64]| declared.iter().map(|it| &it.cost).eq(costs);
                        let costs = whole.costs(node, &declared);
                        if agree(&costs)
                            || (graph.modes[node] == 0 && agree(&first_mode.costs(node, &declared)))
                        {
                            continue;
                        }
                        self.table(&declared, &costs)
                    }
                    Err(fault) => {
                        let shown = fault.diagnostic().render(self.oracle.grammar.sources());
                        format!("the oracle fails here: {shown}")
                    }
                };
                return Verdict::Differs(self.finding(node, gold, &remark));
            }
        }
        Verdict::Agrees(priced)
    }

    /// The final configurations of random derivations, each with another tree.
    fn gold_trees(&self, random: &mut Random) -> Vec<Configuration> {
        let (machine, mut seen) = (self.oracle.machine, HashSet::new());
        let draws = (0..DRAWS).map(|_| {
            let mut config = Configuration::start(machine, self.sentence.words.len());
            let mut edges = &self.graph.edges[0];
            while !edges.is_empty() {
                let Edge { target, mut action, .. } = edges[random.below(edges.len())];
                action.label = self.specimens.any_like(action.label, random);
                config.apply(machine, action);
                edges = &self.graph.edges[target];
            }
            config
        });
        let trees =
            draws.filter(|config| config.holds_a_tree() && seen.insert(config.heads().to_vec()));
        trees.take(MAX_TREES).collect()
    }

    fn table(&self, declared: &[ActionCost], costs: &[u64]) -> String {
        let Oracle { machine, labels, .. } = self.oracle;
        let mut text = "here each action loses this many more gold arcs than the best:".to_owned();
        for (priced, cost) in declared.iter().zip(costs) {
            let (action, declared) = (machine.describe(priced.action, labels), priced.cost);
            let _ = write!(
                text,
                "\n    {action}: {cost} by exhaustive search, {declared} by the oracle"
            );
        }
        text
    }

    fn finding(&self, node: usize, gold: &Configuration, remark: &str) -> Finding {
        let Oracle { machine, labels, .. } = self.oracle;
        let arcs = (1..gold.heads().len())
            .map(|at| show_arc(gold.heads()[at], labels.name(gold.labels()[at]), at as u32));
        let arcs = arcs.collect::<Vec<_>>().join(", ");
        let path = self.graph.path(node);
        Finding {
            explanation: format!("the gold tree is {arcs}\n  {remark}"),
            ..Finding::new(Problem::WrongCosts, self.sentence, &path, machine, labels)
        }
    }
}

/// Finds the most arcs of one gold tree that can still be built from each node.
struct Exhaustive<'e> {
    graph: &'e Graph,
    specimens: &'e Specimens,
    gold: &'e Configuration,
    /// Whether arcs between words count when they are built after a change of mode. Such a mode may
    /// be there only to finish the tree, as in arc-eager, and an oracle that counted on it would
    /// teach the parser to put its decisions off. So an oracle may take either view.
    counts_later_modes: bool,
    best: Vec<Option<u64>>,
}

impl Exhaustive<'_> {
    /// The true cost at `node` of the rule of each of `costs`.
    fn costs(&mut self, node: usize, costs: &[ActionCost]) -> Vec<u64> {
        let (best, edges) = (self.best_from(node), &self.graph.edges[node]);
        let cost = |priced: &ActionCost| {
            let edges = edges.iter().filter(|edge| edge.action.rule == priced.action.rule);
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

    fn best_through(&mut self, node: usize, edge: &Edge) -> u64 {
        let counts = edge.arc.is_some_and(|(head, dependent)| {
            let label = self.specimens.representative(self.gold.labels()[dependent as usize]);
            (self.gold.heads()[dependent as usize], label) == (head, edge.action.label)
                && (self.counts_later_modes || self.graph.modes[node] == 0 || head == 0)
        });
        u64::from(counts) + self.best_from(edge.target)
    }
}
