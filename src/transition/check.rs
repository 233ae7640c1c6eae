//! Explores all that a grammar can do with short sentences, and shows what goes wrong.
//!
//! Configurations count as one if neither the guards nor the test for a tree can tell them apart,
//! which leaves some thousands for a sentence of six words.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::report::{Finding, Problem, Report};
use super::specimen::Specimens;
use super::{Action, Config, Fact, Grammar, Labels, Machine, NONE};
use crate::corpus::tree::{find_cycle, is_tree};
use crate::template::Columns;
use crate::{Result, Sentence};

const MAX_WORDS: usize = 6;
/// The transitions that are tried for the sentences of one length.
const MAX_TRANSITIONS: usize = 500_000;

impl Grammar {
    /// Explores every derivation of sentences of up to six words. It fails if the grammar does not
    /// compile; what the grammar does wrong when run is in the report.
    pub fn check(&self) -> Result<Report> {
        let labels = self.stand_in_labels()?;
        let machine = Machine::compile(self, &labels)?;
        let specimens = Specimens::new(&machine, &labels);
        let mut checker = Checker {
            machine: &machine,
            labels: &labels,
            specimens: &specimens,
            facts: machine.reads().iter().map(|&(_, fact)| fact).collect(),
            used: vec![false; machine.rules.len()],
            transitions: 0,
            report: Report { longest: MAX_WORDS, ..Report::default() },
        };
        for words in 1..=MAX_WORDS {
            checker.transitions = 0;
            let (mut sentences, is_all) = specimens.sentences(words);
            let explored = sentences.all(|sentence| checker.explore(&sentence));
            if explored && is_all && checker.report.exhaustive == words - 1 {
                checker.report.exhaustive = words;
            }
        }
        let unused = machine.rules.iter().zip(&checker.used).filter(|(_, used)| !**used);
        checker.report.unused_rules = unused.map(|(rule, _)| rule.name.clone()).collect();
        Ok(checker.report)
    }
}

struct Checker<'c> {
    machine: &'c Machine,
    labels: &'c Labels,
    specimens: &'c Specimens,
    /// What guards read of any cell.
    facts: BTreeSet<Fact>,
    used: Vec<bool>,
    transitions: usize,
    report: Report,
}

/// The configurations of one sentence, in order of their distance from the first.
#[derive(Default)]
struct Graph {
    /// How each was first reached.
    parents: Vec<Option<(usize, Action)>>,
    edges: Vec<Vec<(usize, Action)>>,
}

impl Graph {
    fn path(&self, node: usize) -> Vec<Action> {
        let steps = std::iter::successors(self.parents[node], |&(parent, _)| self.parents[parent]);
        let mut path: Vec<_> = steps.map(|(_, action)| action).collect();
        path.reverse();
        path
    }

    /// Actions that end in a configuration they have passed before, if there are any.
    fn lasso(&self) -> Option<Vec<Action>> {
        let mut sources = vec![Vec::new(); self.edges.len()];
        for (node, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|&(target, _)| sources[target].push(node));
        }
        // Peel off the nodes from which every path ends. Each one left leads to another left.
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
            let &(next, action) = self.edges[node].iter().find(|(next, _)| open[*next] > 0)?;
            actions.push(action);
            node = next;
        }
        Some(actions)
    }
}

impl Checker<'_> {
    /// Returns whether it got to the end.
    fn explore(&mut self, sentence: &Sentence) -> bool {
        let (machine, mut columns) = (self.machine, Columns::default());
        columns.fill(machine.attributes(), sentence);
        let start = Config::start(machine, sentence.words.len());
        let mut nodes: HashMap<_, _> = [(self.key(&start), 0)].into_iter().collect();
        let mut graph = Graph { parents: vec![None], edges: Vec::new() };
        let mut queue = std::collections::VecDeque::from([start]);
        while let Some(config) = queue.pop_front() {
            let (node, mut actions) = (graph.edges.len(), config.actions(machine, &columns));
            actions.retain(|action| self.specimens.stands_for_others(action.label));
            actions.iter().for_each(|action| self.used[usize::from(action.rule)] = true);
            self.report.configurations += 1;
            self.transitions += actions.len().max(1);
            if self.transitions > MAX_TRANSITIONS {
                return false;
            } else if machine.is_final(&config.view(&columns)) {
                actions.clear();
                if !holds_a_tree(&config) {
                    self.found(Problem::NoTree, sentence, || graph.path(node));
                }
            } else if actions.is_empty() {
                self.found(Problem::DeadEnd, sentence, || graph.path(node));
            }
            let mut edges = Vec::new();
            for action in actions {
                let arc = machine.rules[usize::from(action.rule)].arc;
                if arc.is_some_and(|(_, own)| config.fact(config.word(own), Fact::Head) != NONE) {
                    let path = || [graph.path(node), vec![action]].concat();
                    self.found(Problem::TwoHeads, sentence, path);
                    continue;
                }
                let mut next = config.clone();
                next.apply(machine, action);
                let target = *nodes.entry(self.key(&next)).or_insert(graph.parents.len());
                if target == graph.parents.len() {
                    graph.parents.push(Some((node, action)));
                    queue.push_back(next);
                }
                edges.push((target, action));
            }
            graph.edges.push(edges);
        }
        if let Some(actions) = graph.lasso() {
            self.found(Problem::Endless, sentence, || actions);
        }
        true
    }

    /// All of a configuration that bears on what can follow it, and on whether that is a tree.
    fn key(&self, config: &Config) -> Vec<u32> {
        let heads = config.heads();
        let present = || config.stack().chain(config.buffer());
        let is_lost = |word: u32| heads[word as usize] == NONE && present().all(|own| own != word);
        let head = |index: usize| Some(heads[index + 1] as usize);
        let spoilt = heads[0] != NONE
            || (1..heads.len() as u32).any(is_lost)
            || find_cycle(heads.len() - 1, head).is_some();
        let last = config.last().filter(|_| self.machine.reads_last());
        let mut key = vec![
            config.stack().count() as u32,
            config.mode().into(),
            last.map_or(NONE, |last| u32::from(last.rule) << 16 | u32::from(last.label)),
            if spoilt { NONE } else { config.fact(0, Fact::RightCount) },
        ];
        for word in present() {
            let above = |&word: &u32| Some(heads[word as usize]).filter(|&head| head != NONE);
            let top = std::iter::successors(Some(word), above).take(heads.len() + 1).last();
            key.extend([word, top.unwrap_or(word), (heads[word as usize] != NONE).into()]);
            key.extend(self.facts.iter().map(|&fact| config.fact(word, fact)));
        }
        key
    }

    /// Keeps the first example of each problem, which is a shortest one.
    fn found(&mut self, problem: Problem, sentence: &Sentence, path: impl FnOnce() -> Vec<Action>) {
        if self.report.findings.iter().all(|finding| finding.problem != problem) {
            let finding = Finding::new(problem, sentence, &path(), self.machine, self.labels);
            self.report.findings.push(finding);
        }
    }
}

fn holds_a_tree(config: &Config) -> bool {
    let heads: Vec<_> = config.heads()[1..].iter().map(|&head| head as usize).collect();
    config.heads()[0] == NONE && is_tree(&heads)
}
