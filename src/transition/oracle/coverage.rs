//! How much of a treebank a grammar can derive, and with which transitions.

use std::fmt;

use serde::Serialize;

use super::base::{Failure, Oracle};
use crate::corpus::{Labels, Sentence, Simplifier};
use crate::error::{Error, Result};
use crate::figures::percent;
use crate::progress::{Observer, Silent};
use crate::transition::grammar::Grammar;
use crate::transition::machine::Machine;

/// What [`Grammar::coverage`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The number of trees tried.
    pub sentences: usize,
    /// Whether graphs were tried instead. One is derived if all its arcs are built.
    #[serde(skip)]
    pub(crate) is_graph: bool,
    /// How many of them are partial. The grammar may complete those in any way.
    pub partial: usize,
    /// The number of words in the derived trees.
    pub words: usize,
    /// The name of each rule other than padding, and how often the derivations use it.
    pub transitions: Vec<(String, usize)>,
    /// The trees that were not derived, in order.
    pub misses: Vec<Miss>,
}

/// A tree without a derivation.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The file that it was read from.
    pub file: String,
    /// The number of its first line in that file.
    pub line: usize,
    /// Its `sent_id` comment.
    pub sent_id: Option<String>,
    /// Whether the oracle reached its limit, so that there may be a derivation after all.
    pub gave_up: bool,
    /// Whether the oracle gave up because the grammar's `oracle` clauses loop for ever.
    pub endless: bool,
    /// For a graph, the arcs that the best derivation lacks, such as `nsubj from sings/2 to Ann/1`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_arcs: Vec<String>,
}

impl Grammar {
    /// Runs the oracle on each tree, in parallel. A partial tree counts as derived if some whole
    /// tree with its arcs is. It fails on a sentence whose heads can be part of no tree.
    ///
    /// ```
    /// use dyparse::{Grammar, Program, Silent};
    ///
    /// let trees = dyparse::read_conllu("data/sample-train.conllu", &Silent)?;
    /// let misses = |name| Grammar::load(&Program::named(name))?.coverage(&trees).map(|c| c.misses);
    /// assert!(misses("swap")?.is_empty());
    /// assert!(!misses("arc-standard")?.is_empty());
    /// # Ok::<(), dyparse::Error>(())
    /// ```
    pub fn coverage(&self, sentences: &[Sentence]) -> Result<Coverage> {
        self.coverage_with(sentences, &Silent)
    }

    /// Like [`Grammar::coverage`], with progress, and with a warning for each of the grammar's
    /// [literals](Grammar::literals) that never occurs in the treebank.
    pub(crate) fn coverage_with(
        &self,
        sentences: &[Sentence],
        observer: &dyn Observer,
    ) -> Result<Coverage> {
        let mut words = sentences.iter().flat_map(Sentence::words);
        if let Some(first) = sentences.first().filter(|_| words.all(|word| word.head.is_none())) {
            return Err(Error::Invalid(format!("{} holds no dependency annotation", first.file)));
        }
        let graphs = self.is_graph().then(|| Simplifier::learn(sentences)).transpose()?;
        let sentences = graphs.as_ref().map_or(sentences, |(_, simplified)| simplified);
        let mut labels = Labels::collect(sentences)?;
        if self.is_graph() {
            labels.extend_with_graphs(sentences)?;
        }
        let machine = Machine::compile(self, &labels)?;
        self.literals().warn(sentences, observer);
        let (oracle, rules) = (Oracle::new(self, &machine, &labels), &machine.rules);
        let results = oracle.each_tree(sentences, observer, |sentence| oracle.derive(sentence))?;
        let (mut counts, mut words, mut misses) = (vec![0; rules.len()], 0, Vec::new());
        for (sentence, result) in sentences.iter().zip(results) {
            match result {
                Ok(actions) => {
                    words += sentence.words.len();
                    actions.iter().for_each(|action| counts[usize::from(action.rule)] += 1);
                }
                Err(failure) => misses.push(Miss {
                    file: sentence.file.to_string(),
                    line: sentence.line,
                    sent_id: sentence.comment("sent_id").map(str::to_owned),
                    gave_up: matches!(failure, Failure::GaveUp | Failure::Endless),
                    endless: matches!(failure, Failure::Endless),
                    missing_arcs: if self.is_graph() {
                        oracle.missing_arcs(sentence)
                    } else {
                        Vec::new()
                    },
                }),
            }
        }
        let used =
            rules.iter().zip(counts).filter(|(rule, _)| !rule.padding && !rule.overrules_tagger());
        let transitions = used.map(|(rule, count)| (rule.name.clone(), count)).collect();
        let is_partial = |tree: &&Sentence| tree.words.iter().any(|word| word.head.is_none());
        let partial = sentences.iter().filter(is_partial).count();
        Ok(Coverage {
            sentences: sentences.len(),
            is_graph: self.is_graph(),
            partial,
            words,
            transitions,
            misses,
        })
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (total, missed) = (self.sentences, self.misses.len());
        for Miss { file, line, sent_id, gave_up, endless, missing_arcs } in &self.misses {
            let id = sent_id.as_ref().map_or(String::new(), |id| format!("sent_id {id}: "));
            let reason = match (gave_up, endless) {
                (false, _) => "not derivable",
                (true, false) => "gave up",
                (true, true) => "gave up: the `oracle` clauses go round for ever",
            };
            writeln!(out, "{file}:{line}: {id}{reason}")?;
            missing_arcs.iter().try_for_each(|arc| writeln!(out, "    lacks {arc}"))?;
        }
        if missed > 0 {
            writeln!(out)?;
        }
        let gave_up = self.misses.iter().filter(|miss| miss.gave_up).count();
        let share = percent(total - missed, total);
        let what = if self.is_graph { "graphs" } else { "trees" };
        writeln!(out, "derived        {} of {total} {what} ({share:.2}%)", total - missed)?;
        writeln!(out, "not derivable  {}\ngave up        {gave_up}", missed - gave_up)?;
        if self.partial > 0 {
            writeln!(out, "partial        {} of {total} trees", self.partial)?;
        }
        writeln!(out, "\n{:<14} {:>9} {:>9}", "transition", "count", "per word")?;
        for (name, count) in &self.transitions {
            let per_word = *count as f64 / self.words.max(1) as f64;
            writeln!(out, "{name:<14} {count:>9} {per_word:>9.3}")?;
        }
        Ok(())
    }
}
