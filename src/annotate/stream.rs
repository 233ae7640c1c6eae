//! Annotates a stream on several threads, in order and in bounded memory.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::sync::atomic::{AtomicBool, Ordering};

use super::batching::{Group, Unit, batches};
use super::findings::{Findings, Warning};
use super::passages::split;
use super::pipeline::Pipeline;
use super::record::Record;
use super::schedule::{Numbering, Scheduler};
use super::wider_search::inherit_comments;
use crate::corpus::{InputFormat, Sentence};
use crate::error::{Error, Result};
use crate::model::{LentWorker, Worker};
use crate::parser::beam::Statistics;
use crate::progress::Observer;

/// How many finished batches, per thread, may wait for an earlier batch.
const BACKLOG: usize = 4;
/// The language is checked until this many words have been seen. A group of at least this many words also
/// has its tags checked on its own, however good the tags of earlier groups were.
const MIN_WORDS_TO_CHECK: usize = 300;

/// Counts of a run over one or several streams.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Sentences annotated.
    pub sentences: usize,
    /// Words in the annotated sentences.
    pub words: usize,
    /// Faulty sentences, records and blocks that were passed over.
    pub skipped: usize,
    /// Counts of the beam search's work.
    pub search: Statistics,
    /// The warnings that have been given. None is given twice in a run.
    warned: BTreeSet<Warning>,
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

/// The results of `finish` for the trees of one sentence, with the sentence's findings.
type Finished<T> = Result<(Vec<T>, Findings)>;

pub(super) struct Stream<'a, T> {
    pub(super) pipeline: &'a Pipeline,
    pub(super) threads: usize,
    pub(super) observer: &'a dyn Observer,
    pub(super) format: InputFormat,
    /// Is called for each tree, on the thread that annotated it.
    pub(super) finish: &'a (dyn Fn(Sentence) -> T + Sync),
}

impl<T: Send> Stream<'_, T> {
    /// Annotates `input`, whose name is `document`, and passes the finished trees to `sink` in order.
    pub(super) fn run(
        &self,
        input: impl BufRead + Send,
        document: Option<&str>,
        summary: &mut Summary,
        sink: &mut (dyn FnMut(T) -> Result<()> + Send),
    ) -> Result<()> {
        let Self { pipeline, threads, observer, format, .. } = *self;
        let batches = batches(input, document, format, pipeline, observer)?;
        let numbering = Numbering::after(summary.sentences + summary.skipped);
        let (is_opening, mut so_far) = (AtomicBool::new(true), Findings::default());
        let annotate = |LentWorker { worker, .. }: &mut LentWorker, index, groups| {
            let mut lengths = Vec::new();
            let (first, mut batch) =
                numbering.number(index, || self.records(groups, &mut lengths, worker));
            for record in batch.iter_mut().flatten().filter(|_| is_opening.load(Ordering::Relaxed))
            {
                record.findings.language = pipeline.language_evidence(&record.sentence);
            }
            pipeline.annotate(&mut batch, None, worker, observer);
            let finished =
                (first..).zip(batch).map(|(number, record)| self.finish(record?, number));
            (Vec::from_iter(finished), lengths, worker.take_statistics())
        };
        let deliver = |(batch, lengths, statistics): (Vec<_>, Vec<usize>, _)| {
            summary.search += statistics;
            let mut batch = batch.into_iter();
            lengths.into_iter().try_for_each(|length| {
                let group = Vec::from_iter(batch.by_ref().take(length));
                self.check(&group, &mut so_far, summary)?;
                is_opening.store(so_far.words < MIN_WORDS_TO_CHECK, Ordering::Relaxed);
                self.deliver(group, summary, sink)
            })
        };
        let schedule = Scheduler { threads, backlog: BACKLOG * threads };
        schedule.run(batches, || pipeline.lend_worker(), annotate, deliver)
    }

    /// A record for each sentence in `groups`. `lengths` gets the number of each group's records.
    fn records(
        &self,
        groups: Vec<Group>,
        lengths: &mut Vec<usize>,
        worker: &mut Worker,
    ) -> Vec<Result<Record>> {
        let mut records = Vec::new();
        for group in groups {
            let before = records.len();
            self.add_records(group, &mut records, worker);
            lengths.push(records.len() - before);
        }
        records
    }

    fn add_records(&self, units: Group, records: &mut Vec<Result<Record>>, worker: &mut Worker) {
        let Self { pipeline, observer, .. } = *self;
        for unit in units {
            let added = unit.and_then(|unit| {
                let mut add = |sentence| records.push(Ok(Record::new(sentence)));
                match unit {
                    Unit::Sentence(sentence) => add(sentence),
                    Unit::Block(block) => add(block.parse(observer)?),
                    Unit::Passage(passage) => {
                        split(passage, pipeline, worker, observer)?.into_iter().for_each(add);
                    }
                }
                Ok(())
            });
            records.extend(added.err().map(Err));
        }
    }

    /// Completes the comments of the sentence with this `number`, and calls `finish` on each of its trees.
    fn finish(&self, mut record: Record, number: usize) -> Finished<T> {
        record.sentence.add_missing_comments(number);
        record.further_trees.iter_mut().for_each(|tree| inherit_comments(tree, &record.sentence));
        let findings = std::mem::take(&mut record.findings);
        let trees =
            record.into_trees().map(|tree| self.observer.poll().map(|()| (self.finish)(tree)));
        Ok((trees.collect::<Result<_>>()?, findings))
    }

    /// Adds the findings of `group` to those `so_far`, and fails if they show that the trees would be
    /// wrong throughout. Each warning is given once in a run.
    fn check(
        &self,
        group: &[Finished<T>],
        so_far: &mut Findings,
        summary: &mut Summary,
    ) -> Result<()> {
        let mut findings = Findings::default();
        group.iter().flatten().for_each(|(_, of_sentence)| findings.add(of_sentence.clone()));
        if findings.words >= MIN_WORDS_TO_CHECK {
            self.pipeline.check_tags(&findings)?;
        }
        let is_opening = so_far.words < MIN_WORDS_TO_CHECK;
        so_far.add(findings);
        if is_opening {
            self.pipeline.check_language(so_far)?;
        }
        self.pipeline.check_tags(so_far)?;
        for warning in so_far.warnings.iter().filter(|&&warning| summary.warned.insert(warning)) {
            self.observer.warn(warning.to_string());
        }
        Ok(())
    }

    fn deliver(
        &self,
        group: Vec<Finished<T>>,
        summary: &mut Summary,
        sink: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for finished in group {
            match finished {
                Ok((trees, findings)) => {
                    summary.sentences += 1;
                    summary.words += findings.words;
                    trees.into_iter().try_for_each(&mut *sink)?;
                }
                Err(error @ Error::Input { .. }) if self.pipeline.options.skip_errors => {
                    summary.skipped += 1;
                    let what = if self.format.is_document() { "" } else { "sentence " };
                    self.observer.warn(format!("{error} ({what}skipped)"));
                }
                Err(error) => return Err(error),
            }
        }
        self.observer.poll()
    }
}
