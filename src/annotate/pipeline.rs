//! Runs the steps on a batch of sentences. Every entry point that annotates comes through
//! [`Pipeline::annotate`], so all of them apply all options. A [`Record`] holds a sentence and what the steps
//! so far have computed for it, and a [`Worker`] holds one thread's buffers.

use super::ParseOptions;
use super::constrain::constrain;
use super::findings::Findings;
use super::language::LanguageEvidence;
use super::networks::{Owner, run_network};
use super::outdated::drop_outdated;
use super::parse::{Parsing, parse, request, search_together};
use super::record::{ParserInput, Record};
use super::steps::{ParserStep, Steps, TaggerStep};
use super::unknown_tags::replace_unknown_tags;
use super::wider_search::WiderSearch;
use crate::constraints::GivenArc;
use crate::corpus::Sentence;
use crate::corpus::limits::MAX_SENTENCE_WORDS;
use crate::error::Result;
use crate::model::{LentWorker, Model, Worker};
use crate::parser::beam::Scorer;
use crate::progress::Observer;

/// The records of a batch. Where a step fails or is cancelled, its error takes the record's place.
type Batch = [Result<Record>];

/// The steps of one model, or of a blend of several, with the options under which they run.
pub(super) struct Pipeline {
    pub(super) steps: Steps,
    pub(super) options: ParseOptions,
    /// The first model, which keeps the idle workers between calls.
    model: Model,
}

impl Pipeline {
    pub(super) fn new(models: &[Model], mut options: ParseOptions) -> Result<Self> {
        let steps = Steps::new(models, &options)?;
        options.keep_arcs |= options.fill && !steps.parsers.is_empty();
        Ok(Self { steps, options, model: models[0].clone() })
    }

    pub(super) fn lend_worker(&self) -> LentWorker<'_> {
        let mut lent = self.model.0.workers.lend();
        lent.worker.parsers.resize_with(self.steps.parsers.len(), Default::default);
        lent
    }

    /// Tags and parses a batch. Each step finishes the whole batch before the next one starts.
    ///
    /// A `scorer` is a user's own scorer of transitions. It needs one parser, with the beam back end.
    pub(super) fn annotate(
        &self,
        batch: &mut Batch,
        mut scorer: Option<&mut (dyn Scorer + '_)>,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) {
        self.prepare(batch, worker, observer);
        let is_open =
            |slot: &Result<Record>| slot.as_ref().is_ok_and(|it| !it.sentence.words.is_empty());
        let mut open = Vec::from_iter(batch.iter_mut().filter(|slot| is_open(slot)));
        // Sentences of one length end their searches together.
        if scorer.is_none() {
            open.sort_by_key(|slot| slot.as_ref().map_or(0, |record| record.sentence.words.len()));
        }
        let (steps, mut searched) = (&self.steps, 0..0);
        for at in 0..open.len() {
            let mut finish = || {
                if searched.is_empty() && scorer.is_none() {
                    let records = open[at..].iter().filter_map(|slot| slot.as_ref().ok());
                    let count =
                        search_together(records, &steps.parsers, &self.options, worker, observer);
                    searched = 0..count.transpose()?.unwrap_or(0);
                }
                let parsing = scorer.as_deref_mut().map(Parsing::WithScorer);
                let parsing = parsing.or(searched.next().map(Parsing::Searched));
                let Ok(record) = &mut *open[at] else { return Ok(()) };
                self.finish(record, parsing.unwrap_or(Parsing::Alone), worker, observer)?;
                let written = std::mem::take(&mut record.written);
                record.trees_mut().for_each(|tree| steps.respelling.write(tree, &written));
                if steps.chooses_tags() {
                    record.trees_mut().for_each(Sentence::drop_candidates);
                }
                self.add_graphs(record, worker, observer)
            };
            if let Err(error) = observer.poll().and_then(|()| finish()) {
                // The trees of the other searches would now go to the wrong sentences.
                (*open[at], searched) = (Err(error), 0..0);
            }
        }
    }

    /// Parses a prepared sentence, and settles its tags. This is one step, because the repair and the k best
    /// trees read the search that the parser leaves in the worker.
    fn finish(
        &self,
        record: &mut Record,
        parsing: Parsing,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (steps, options) = (&self.steps, &self.options);
        let has_scorer = matches!(parsing, Parsing::WithScorer(_));
        let words = record.sentence.words.iter().filter(|_| options.keep_arcs);
        let given: Vec<_> = words.map(GivenArc::of).collect();
        let mut inputs = std::mem::take(&mut record.parser_inputs);
        let searches_again = options.k_best.is_some() || options.confidence;
        let read =
            searches_again.then(|| inputs[0].retagged.as_ref().unwrap_or(&record.sentence).clone());
        let lead = parse(
            &mut record.sentence,
            &steps.parsers,
            &mut inputs,
            options,
            parsing,
            worker,
            observer,
        )?;
        self.apply_neural_tags(record, worker);
        // The tree of a user's own scorer is the user's choice, and the worker has no search of it.
        if !has_scorer {
            constrain(record, lead, &given, steps, worker, observer)?;
        }
        (record.given_words, record.tagger_output) = (None, None);
        let Some(read) = &read else { return Ok(()) };
        let request = &request(&steps.parsers[0], &inputs[0], options, observer);
        let search = WiderSearch { steps, read, given: &given, request };
        if let Some(k) = options.k_best.filter(|_| !has_scorer) {
            search.add_trees(record, k, worker)?;
        }
        if options.confidence { search.add_confidence(record, worker) } else { Ok(()) }
    }

    /// Gives each finished tree its enhanced graph, as far as no given one has been kept.
    fn add_graphs(
        &self,
        record: &mut Record,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<()> {
        let Some(graph) = &self.steps.graph else { return Ok(()) };
        record.trees_mut().try_for_each(|tree| graph.parse(tree, observer, &mut worker.graph))
    }

    /// Runs the steps that come before the parsers. `trace` and `explain` call it too, to get a parser's input.
    pub(super) fn prepare(&self, batch: &mut Batch, worker: &mut Worker, observer: &dyn Observer) {
        each(batch, observer, |record| {
            self.check(&record.sentence)?;
            drop_outdated(record, &self.options, &self.steps);
            // A model that stands in for that of another language says so in each sentence.
            if let Some(note) = &self.steps.back_off {
                record.sentence.put_comment("back_off", note);
            }
            let retag = self.options.retag && self.steps.tagger.is_some();
            record.written = self.steps.respelling.read(&mut record.sentence, retag);
            Ok(())
        });
        self.tag(batch, worker, observer);
        for parser in &self.steps.parsers {
            each(batch, observer, |record| {
                add_parser_input(record, parser, &self.steps, worker);
                Ok(())
            });
            if let Some(network) = &parser.network {
                let network = (&**network, &*parser.clusters);
                run_network(batch, Owner::Parser, network, &mut worker.networks, observer);
            }
        }
    }

    /// Fails if the sentence is too long, or if arcs that are to be kept can be part of no tree.
    fn check(&self, sentence: &Sentence) -> Result<()> {
        if sentence.words.len() > MAX_SENTENCE_WORDS {
            let message = format!("a sentence may have {MAX_SENTENCE_WORDS} words");
            return Err(sentence.error(0, message));
        }
        if self.options.keep_arcs { sentence.check_tree(true) } else { Ok(()) }
    }

    /// Runs the linear tagger, and then the tagger's network, which reads the linear tagger's tags.
    fn tag(&self, batch: &mut Batch, worker: &mut Worker, observer: &dyn Observer) {
        let (Some(step), retag) = (&self.steps.tagger, self.options.retag) else { return };
        each(batch, observer, |record| {
            if self.options.fill {
                record.sentence.tag_later_parts_of_split_words();
            }
            record.note_given_tags(&self.options);
            step.tagger.check(&record.sentence, &mut worker.tagger)
        });
        let tagged = batch.iter_mut().flatten().filter(|record| record.is_tagged);
        let sentences = tagged.map(|record| &mut record.sentence);
        if self.options.fill {
            step.tagger.fill(&mut Vec::from_iter(sentences), &step.clusters, &mut worker.tagger);
        } else if self.steps.chooses_tags() {
            step.tagger.propose_all(sentences, retag, &step.clusters, &mut worker.tagger);
        } else {
            step.tagger.annotate_all(sentences, retag, &step.clusters, &mut worker.tagger);
        }
        let Some((_, network)) = &step.neural else { return };
        run_network(
            batch,
            Owner::Tagger,
            (network, &step.clusters),
            &mut worker.networks,
            observer,
        );
    }

    /// Replaces the linear tagger's tags and lemmas by those that the neural tagger chooses from the network
    /// output that [`Self::prepare`] stored.
    fn apply_neural_tags(&self, record: &mut Record, worker: &mut Worker) {
        let Record { sentence, given_words, tagger_output, .. } = record;
        if let Some(TaggerStep { neural: Some((tagger, _)), clusters, .. }) = &self.steps.tagger
            && let Some(output) = tagger_output
        {
            tagger.annotate(sentence, given_words.as_deref(), output, clusters, &mut worker.tagger);
        }
    }

    /// What the words of `sentence` say about its language. It is empty unless the options ask for that check.
    pub(super) fn language_evidence(&self, sentence: &Sentence) -> LanguageEvidence {
        let step = self.steps.language_check.as_ref();
        step.map(|step| LanguageEvidence::of(sentence, &step.tagger, step.training_words))
            .unwrap_or_default()
    }

    /// Fails if `opening`, the findings of the first sentences of an input, show another language.
    pub(super) fn check_language(&self, opening: &Findings) -> Result<()> {
        opening.check_language(self.model.language())
    }

    /// Fails if the parser had no usable tag for most of the words that `findings` are about.
    pub(super) fn check_tags(&self, findings: &Findings) -> Result<()> {
        findings.check_tags(self.steps.parsers.iter().find_map(|step| step.tagset.as_deref()))
    }
}

/// Runs one step on each sentence that has words and has not failed yet.
fn each(
    batch: &mut Batch,
    observer: &dyn Observer,
    mut step: impl FnMut(&mut Record) -> Result<()>,
) {
    for slot in batch {
        if let Ok(record) = slot
            && !record.sentence.words.is_empty()
            && let Err(error) = observer.poll().and_then(|()| step(record))
        {
            *slot = Err(error);
        }
    }
}

/// Gives a parser tags that it knows, and the output of the tagger's network if that serves it too.
fn add_parser_input(record: &mut Record, step: &ParserStep, steps: &Steps, worker: &mut Worker) {
    let are_tags_known = record.has_predicted_tags && step.knows_tagger;
    let mut retagged =
        if are_tags_known { None } else { replace_unknown_tags(record, step, &mut worker.tagger) };
    if let Some(own) = &step.respelling {
        let sentence = retagged.unwrap_or_else(|| record.sentence.clone());
        retagged = Some(own.reread(sentence, &steps.respelling, &record.written));
    }
    let is_shared = step.shares_network && retagged.is_none();
    let network_output = record.tagger_output.clone().filter(|_| is_shared);
    record.parser_inputs.push(ParserInput { retagged, network_output });
}
