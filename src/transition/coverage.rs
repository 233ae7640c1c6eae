//! How much of a treebank a grammar can derive, and with which transitions.

use std::fmt;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use super::{Failure, Grammar, Labels, Machine, Oracle};
use crate::{Result, Sentence};

/// What [`Grammar::coverage`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The number of trees tried.
    pub sentences: usize,
    /// The words of the derived trees.
    pub words: usize,
    /// The name of each rule but padding, and how often the derivations use it.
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
    /// Its first line.
    pub line: usize,
    /// Its `sent_id` comment.
    pub sent_id: Option<String>,
    /// Whether the oracle reached its limit, so that there may be a derivation after all.
    pub gave_up: bool,
}

impl Grammar {
    /// Runs the oracle on each tree, in parallel. It fails on a sentence that is no whole tree.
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
        let labels = Labels::collect(sentences)?;
        Oracle::new(self, &Machine::compile(self, &labels)?, &labels).coverage(sentences)
    }
}

impl Oracle<'_> {
    pub(super) fn coverage(&self, sentences: &[Sentence]) -> Result<Coverage> {
        let results: Vec<_> = sentences.par_iter().map(|sentence| self.derive(sentence)).collect();
        let rules = &self.machine.rules;
        let (mut counts, mut words, mut misses) = (vec![0; rules.len()], 0, Vec::new());
        for (sentence, result) in sentences.iter().zip(results) {
            match result {
                Ok(derivation) => {
                    words += sentence.words.len();
                    derivation
                        .actions
                        .iter()
                        .for_each(|action| counts[usize::from(action.rule)] += 1);
                }
                Err(Failure::Error(error)) => return Err(error),
                Err(failure) => misses.push(Miss {
                    file: sentence.file.to_string(),
                    line: sentence.line,
                    sent_id: sentence.comment("sent_id").map(str::to_owned),
                    gave_up: matches!(failure, Failure::GaveUp),
                }),
            }
        }
        let used = rules.iter().zip(counts).filter(|(rule, _)| !rule.padding);
        let transitions = used.map(|(rule, count)| (rule.name.clone(), count)).collect();
        Ok(Coverage { sentences: sentences.len(), words, transitions, misses })
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (all, missed) = (self.sentences, self.misses.len());
        for Miss { file, line, sent_id, gave_up } in &self.misses {
            let id = sent_id.as_ref().map_or(String::new(), |id| format!("sent_id {id}: "));
            writeln!(
                out,
                "{file}:{line}: {id}{}",
                if *gave_up { "gave up" } else { "not derivable" }
            )?;
        }
        if missed > 0 {
            writeln!(out)?;
        }
        let gave_up = self.misses.iter().filter(|miss| miss.gave_up).count();
        let share = 100.0 * (all - missed) as f64 / all.max(1) as f64;
        writeln!(out, "derived        {} of {all} trees ({share:.2}%)", all - missed)?;
        writeln!(out, "not derivable  {}\ngave up        {gave_up}\n", missed - gave_up)?;
        writeln!(out, "{:<14} {:>9} {:>9}", "transition", "count", "per word")?;
        for (name, count) in &self.transitions {
            writeln!(
                out,
                "{name:<14} {count:>9} {:>9.3}",
                *count as f64 / self.words.max(1) as f64
            )?;
        }
        Ok(())
    }
}
