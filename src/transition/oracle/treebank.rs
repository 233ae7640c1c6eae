//! Runs the oracle over a treebank, with progress, and says why some trees were not derived.

use std::mem::discriminant;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::base::{Failure, Oracle};
use super::derive::Lifted;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::progress::Observer;
use crate::transition::machine::Action;

const TASK: &str = "oracle";
/// A run that takes longer than this also reports its progress in lines, which reach a log file.
const NOTE_INTERVAL: Duration = Duration::from_secs(5);

impl Oracle<'_> {
    /// Calls `derive` for each sentence in parallel. A [`Failure::Error`] fails the whole run, with the
    /// error of the earliest such sentence. Other failures are returned for their sentences.
    pub(super) fn each_tree<T: Send>(
        &self,
        sentences: &[Sentence],
        observer: &dyn Observer,
        derive: impl Fn(&Sentence) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<Result<T, Failure>>> {
        let (total, progress) = (sentences.len(), Mutex::new((0, 0, Instant::now())));
        // The sentences after one that has failed are skipped, as a grammar's mistake may make each slow.
        let failed = AtomicUsize::new(usize::MAX);
        let run = |(index, sentence)| {
            if observer.cancelled() || index > failed.load(Ordering::Relaxed) {
                return Err(Error::Cancelled);
            }
            let result = derive(sentence);
            let mut progress = progress.lock().unwrap_or_else(PoisonError::into_inner);
            let (done, gave_up, last_note) = &mut *progress;
            *done += 1;
            *gave_up += usize::from(matches!(result, Err(Failure::GaveUp)));
            if last_note.elapsed() >= NOTE_INTERVAL {
                let note = format!("{TASK}: {done} of {total} trees done, gave up on {gave_up}");
                observer.note(note);
                *last_note = Instant::now();
            }
            observer.advance(TASK, *done, total)?;
            match result {
                Err(Failure::Error(error)) => {
                    failed.fetch_min(index, Ordering::Relaxed);
                    Err(error)
                }
                result => Ok(result),
            }
        };
        observer.advance(TASK, 0, total)?;
        sentences.par_iter().enumerate().map(run).collect::<Vec<_>>().into_iter().collect()
    }

    /// The index of each sentence that a parser can learn from, with its derivation unless its tree
    /// is partial. It lifts the arcs that the grammar cannot build, and reports how many.
    pub(crate) fn derive_treebank(
        &self,
        train: &[Sentence],
        observer: &dyn Observer,
    ) -> Result<Vec<(usize, Option<Vec<Action>>)>> {
        let results = self.each_tree(train, observer, |sentence| {
            let is_whole =
                sentence.words.iter().all(|word| word.head.is_some() && word.deprel != "_");
            is_whole.then(|| self.derive_lifting(sentence)).transpose()
        })?;
        let (name, total) = (self.grammar.sources().name(0), train.len());
        let reasons = self.reasons(train, &results);
        if results.iter().all(Result::is_err) {
            let reasons = reasons.join("; ");
            return Err(Error::Invalid(format!("no training tree was derived: {reasons}")));
        }
        let lifted = || results.iter().flatten().flatten().filter(|tree: &&Lifted| tree.arcs > 0);
        for gave_up in [false, true] {
            let group = || lifted().filter(|tree| tree.gave_up == gave_up);
            let (trees, arcs) = (group().count(), group().map(|tree| tree.arcs).sum::<usize>());
            let lifts = format!("{trees} of {total} trees were lifted ({arcs} arcs)");
            match (trees, gave_up) {
                (0, _) => {}
                _ if self.machine.is_graph => observer.note(format!("graph: {arcs} arcs in {trees} of {total} graphs are left out, as {name} cannot build them")),
                (_, false) => observer.note(format!("parser: {lifts} for {name} to derive them")),
                (_, true) => {
                    observer.warn(format!("{lifts} after the oracle of {name} gave up on them"))
                }
            }
        }
        reasons.iter().for_each(|reason| observer.warn(format!("left out of training: {reason}")));
        let derived =
            results.into_iter().enumerate().filter_map(|(at, tree)| Some((at, tree.ok()?)));
        Ok(derived.map(|(at, tree)| (at, tree.map(|tree| tree.actions))).collect())
    }

    /// A message for each kind of failure among `results`, with a count and the first such tree.
    fn reasons<T>(&self, train: &[Sentence], results: &[Result<T, Failure>]) -> Vec<String> {
        let (name, mut reasons) = (self.grammar.sources().name(0), Vec::new());
        let clauses = format!("the `oracle` clauses of {name}");
        for kind in [Failure::NotDerivable, Failure::GaveUp, Failure::Endless] {
            let is_of_kind = |failure: &Failure| discriminant(failure) == discriminant(&kind);
            let pairs = train.iter().zip(results);
            let mut failed = pairs.filter(|(_, result)| result.as_ref().is_err_and(is_of_kind));
            let Some((first, _)) = failed.next() else { continue };
            let (file, line) = first.origin();
            let trees = format!("{} of {} trees", 1 + failed.count(), train.len());
            let reason = match (kind, self.declared.is_some()) {
                (Failure::NotDerivable, false) => {
                    format!("{name} cannot derive {trees}, even when lifted")
                }
                (Failure::NotDerivable, true) => {
                    format!("{clauses} lead to no derivation of {trees}, even when lifted")
                }
                (Failure::GaveUp, false) => format!(
                    "the oracle's search reached its limit and gave up on {trees}, which {name} may \
                     well derive; `oracle` clauses would replace the search"
                ),
                (Failure::GaveUp, true) => {
                    format!("{clauses} reached the solver's limit and gave up on {trees}")
                }
                _ => format!("{clauses} go round for ever on {trees}"),
            };
            reasons.push(format!("{reason} (the first is at {file}:{line})"));
        }
        reasons
    }
}
