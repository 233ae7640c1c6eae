//! Annotates a stream on several threads, in order and in bounded memory.
//!
//! Each thread in turn reads a batch, annotates it alone, and hands it over. Whichever thread
//! holds the next batch in order passes it on, so `n` threads keep exactly `n` cores busy.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Annotator;
use super::findings::Findings;
use super::intake::{Input, Intake, Unit};
use super::options::too_many_threads;
use super::pool::Worker;
use crate::corpus::{InputFormat, Sentence};
use crate::error::{Error, Result};
use crate::parser::beam::Statistics;
use crate::progress::Observer;

/// How many finished batches for each thread may wait for an earlier one.
const BACKLOG: usize = 4;
/// A batch of this many words is refused for its tags, however good those before it were. The language
/// is judged until this many words have been seen.
const MIN_WORDS_TO_JUDGE: usize = 300;

/// Counts of a run over one or several streams.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Sentences annotated.
    pub sentences: usize,
    /// Their words.
    pub words: usize,
    /// Faulty sentences that were passed over.
    pub skipped: usize,
    /// The work of the beam engine.
    pub search: Statistics,
    /// The warnings that are given once in a run.
    warned: Vec<&'static str>,
}

impl Summary {
    /// Warns of the sentences for which the grammar gave no tree, if there were any.
    pub(crate) fn warn_of_completed(&self, observer: &dyn Observer) {
        if let count @ 1.. = self.search.completed {
            observer.warn(format!(
                "the grammar gave no tree for {count} sentences; each was completed into one"
            ));
        }
    }
}

/// Numbers the sentences of batches in their order, as a passage has to be split to be counted.
struct Counter {
    /// The batches and sentences that are counted.
    counted: Mutex<(usize, usize)>,
    turn: Condvar,
}

impl Counter {
    /// The number of the first sentence of a batch.
    fn count(&self, batch: usize, sentences: usize) -> usize {
        let early = |counted: &mut (usize, usize)| counted.0 < batch;
        let turn = self.turn.wait_while(lock(&self.counted), early);
        let mut counted = turn.unwrap_or_else(PoisonError::into_inner);
        let before = counted.1;
        *counted = (counted.0.max(batch + 1), before + sentences);
        self.turn.notify_all();
        before + 1
    }
}

/// What became of one sentence, with what was noticed about it.
type Outcome<T> = Result<(Vec<T>, Findings)>;

struct Outlet<'a, T> {
    waiting: BTreeMap<usize, (Vec<Outcome<T>>, Statistics)>,
    next: usize,
    /// The findings of the batches that were passed on.
    findings: Findings,
    summary: &'a mut Summary,
    sink: &'a mut (dyn FnMut(T) -> Result<()> + Send),
    failure: Option<Error>,
}

/// Wakes the threads that would wait for ever on one that panics, as a caller's closure may.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Outlet<'_, T> {
    /// Whether the next batch still belongs to the opening of the input.
    fn is_opening(&self) -> bool {
        self.findings.words < MIN_WORDS_TO_JUDGE
    }

    /// Refuses the input before anything more is passed on, if the next batch shows that its trees
    /// would be wrong throughout. Warnings are given once in a run.
    fn check(
        &mut self,
        batch: &[Outcome<T>],
        annotator: &Annotator,
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut findings = Findings::default();
        batch.iter().flatten().for_each(|(_, own)| findings.add(own.clone()));
        let is_opening = self.is_opening();
        if findings.words >= MIN_WORDS_TO_JUDGE {
            annotator.check_tags(&findings)?;
        }
        self.findings.add(findings);
        if is_opening {
            annotator.check_language(&self.findings)?;
        }
        annotator.check_tags(&self.findings)?;
        for warning in self.findings.warnings() {
            if !self.summary.warned.contains(&warning) {
                self.summary.warned.push(warning);
                observer.warn(warning);
            }
        }
        Ok(())
    }

    /// Passes on the batches whose turn has come.
    fn drain(&mut self, annotator: &Annotator, observer: &dyn Observer) -> Result<()> {
        while let Some((outcomes, statistics)) = self.waiting.remove(&self.next) {
            self.next += 1;
            self.summary.search += statistics;
            self.check(&outcomes, annotator, observer)?;
            for outcome in outcomes {
                match outcome {
                    Ok((results, Findings { words, .. })) => {
                        self.summary.sentences += 1;
                        self.summary.words += words;
                        results.into_iter().try_for_each(&mut *self.sink)?;
                    }
                    Err(error @ Error::Input { .. }) if annotator.options.skip_errors => {
                        self.summary.skipped += 1;
                        observer.warn(format!("{error} (sentence skipped)"));
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        observer.poll()
    }
}

impl Annotator {
    /// Annotates a stream on all the threads of the options, in memory that does not grow with it.
    ///
    /// Each sentence goes through `finish` on the thread that annotated it, which is the place to
    /// render it, and then to `sink`, in the order of the input. `name` stands in errors and in
    /// `# newdoc`, and may be empty. Pass the same `summary` for all streams of a run: it numbers
    /// their sentences.
    #[expect(clippy::too_many_arguments, reason = "each is a different thing that a caller has")]
    pub fn stream<T: Send>(
        &self,
        input: impl BufRead + Send,
        name: &str,
        format: InputFormat,
        summary: &mut Summary,
        observer: &dyn Observer,
        finish: impl Fn(Sentence) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let input =
            self.open(input, Some(name).filter(|name| !name.is_empty()), format, observer)?;
        self.pump(input, self.threads, summary, observer, &finish, &mut sink)
    }

    pub(super) fn pump<R: BufRead + Send, T: Send>(
        &self,
        input: Input<R>,
        threads: usize,
        summary: &mut Summary,
        observer: &dyn Observer,
        finish: &(dyn Fn(Sentence) -> T + Sync),
        sink: &mut (dyn FnMut(T) -> Result<()> + Send),
    ) -> Result<()> {
        let counted = Mutex::new((0, summary.sentences + summary.skipped));
        let counter = Counter { counted, turn: Condvar::new() };
        let intake = Mutex::new(Intake::new(input));
        let outlet = Mutex::new(Outlet {
            waiting: BTreeMap::new(),
            next: 0,
            findings: Findings::default(),
            summary,
            sink,
            failure: None,
        });
        let progress = Condvar::new();
        // Only the opening is judged for its language, so later batches need not gather evidence.
        let is_opening = AtomicBool::new(true);
        let work = |worker: &mut Worker| {
            let _rescue = OnPanic(|| {
                lock(&outlet).failure = Some(Error::Cancelled);
                lock(&counter.counted).0 = usize::MAX;
                counter.turn.notify_all();
                progress.notify_all();
            });
            while let Some((index, batch)) = { lock(&intake).take() } {
                let batch = self.split_passages(batch, worker, observer);
                let first = counter.count(index, batch.len());
                let outcomes = (batch.into_iter().zip(first..))
                    .map(|(unit, number)| {
                        let sentence = unit?.into_sentence(observer)?;
                        let language = is_opening
                            .load(Ordering::Relaxed)
                            .then(|| self.language_evidence(&sentence));
                        let (results, mut findings) =
                            self.complete(sentence, number, worker, observer, finish)?;
                        findings.language = language.unwrap_or_default();
                        Ok((results, findings))
                    })
                    .collect();
                let mut outlet = lock(&outlet);
                outlet.waiting.insert(index, (outcomes, worker.take_statistics()));
                if outlet.failure.is_none() {
                    outlet.failure = outlet.drain(self, observer).err();
                    is_opening.store(outlet.is_opening(), Ordering::Relaxed);
                }
                progress.notify_all();
                let behind = |outlet: &mut Outlet<T>| {
                    outlet.failure.is_none() && outlet.waiting.len() > BACKLOG * threads
                };
                if progress
                    .wait_while(outlet, behind)
                    .unwrap_or_else(PoisonError::into_inner)
                    .failure
                    .is_some()
                {
                    return;
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..threads {
                let thread = std::thread::Builder::new();
                if let Err(cause) = thread.spawn_scoped(scope, || self.with_worker(work)) {
                    lock(&outlet).failure.get_or_insert(too_many_threads(threads, cause));
                    break;
                }
            }
            self.with_worker(work);
        });
        outlet.into_inner().unwrap_or_else(PoisonError::into_inner).failure.map_or(Ok(()), Err)
    }

    fn split_passages(
        &self,
        batch: Vec<Result<Unit>>,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Vec<Result<Unit>> {
        let mut units = Vec::with_capacity(batch.len());
        for unit in batch {
            match unit {
                Ok(Unit::Passage(passage)) => match self.split(passage, worker, observer) {
                    Ok(sentences) => {
                        units.extend(sentences.into_iter().map(Unit::Sentence).map(Ok))
                    }
                    Err(error) => units.push(Err(error)),
                },
                other => units.push(other),
            }
        }
        units
    }

    fn complete<T>(
        &self,
        mut sentence: Sentence,
        number: usize,
        worker: &mut Worker,
        observer: &dyn Observer,
        finish: &dyn Fn(Sentence) -> T,
    ) -> Outcome<T> {
        let (mut trees, findings) = self.analyse(&mut sentence, None, worker, observer)?;
        sentence.add_missing_comments(number);
        trees.iter_mut().for_each(|tree| super::forest::follow(&sentence, tree));
        let finished =
            [sentence].into_iter().chain(trees).map(|tree| observer.poll().map(|()| finish(tree)));
        Ok((finished.collect::<Result<_>>()?, findings))
    }
}
