//! Runs the steps of one or several models on sentences.

use std::sync::{Mutex, PoisonError};

use super::backend::{self, Backend};
use super::options::thread_count;
use super::{Model, ParseOptions, Step};
use crate::corpus::limits::MAX_SENTENCE_WORDS;
use crate::lexicon::Clusters;
use crate::morph::{self, Revision, Tagger};
use crate::mst::{self, Ballot};
use crate::neural::Analysis;
use crate::segment::Tokenizer;
use crate::{Error, InputFormat, Result, Sentence, Silent, beam};

/// Annotates text and sentences with a model. It can be shared among threads.
pub struct Annotator {
    models: Vec<Model>,
    pub(super) options: ParseOptions,
    pub(super) threads: usize,
    /// Buffers and caches that no thread is using.
    idle: Mutex<Vec<Worker>>,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Worker {
    tagger: morph::Worker,
    pub(super) splitter: mst::Worker,
    parsers: Vec<backend::Worker>,
}

impl Worker {
    /// The beam engine's counts since the last call.
    pub(super) fn take_statistics(&mut self) -> beam::Statistics {
        let mut all = beam::Statistics::default();
        self.parsers.iter_mut().for_each(|parser| all += parser.beam.take_statistics());
        all
    }
}

impl Annotator {
    /// Fails if `options` ask for what the model cannot do.
    pub fn new(model: &Model, options: ParseOptions) -> Result<Self> {
        Self::blend(std::slice::from_ref(model), options)
    }

    /// Lets the parsers of several models vote on each arc; ties go to the earlier model. The first
    /// tokenizer and the first tagger among them serve all.
    pub fn blend(models: &[Model], options: ParseOptions) -> Result<Self> {
        let threads = thread_count(options.threads)?;
        let annotator = Self { models: models.to_vec(), options, threads, idle: Mutex::default() };
        annotator.check().map_err(Error::Invalid).map(|()| annotator)
    }

    fn check(&self) -> Result<(), String> {
        let options = &self.options;
        let mut needed = options.only.clone().unwrap_or_default();
        needed.extend(options.retag.then_some(Step::Tagger));
        needed.extend(options.keep_arcs.then_some(Step::Parser));
        if let Some(step) =
            needed.iter().find(|step| !self.models.iter().any(|m| m.steps().contains(step)))
        {
            return Err(format!("the model has no {step}"));
        } else if let Some(step) = needed.iter().find(|&&step| !self.runs(step)) {
            return Err(format!("an option needs the {step}, which --only leaves out"));
        } else if self.models.is_empty() {
            return Err("there is no model".to_owned());
        } else if let Some(idle) =
            self.models[1..].iter().position(|model| model.0.parser.is_none())
        {
            return Err(format!("model {} has no parser, so it cannot vote", idle + 2));
        } else if options.beam.is_some_and(|width| !(1..=beam::MAX_WIDTH).contains(&width)) {
            return Err(format!("the beam must be from 1 to {}", beam::MAX_WIDTH));
        } else if options.threshold.is_some_and(|threshold| threshold.is_nan() || threshold < 0.0) {
            return Err("the threshold cannot be negative".to_owned());
        } else if options.k_best.is_some_and(|k| !(1..=beam::MAX_TREES).contains(&k)) {
            return Err(format!("--k-best must be from 1 to {}", beam::MAX_TREES));
        } else if let Some(option) = options.reads_forest() {
            self.beam_parser(option).map_err(|error| error.to_string())?;
        }
        let for_beam = [
            ("--beam", options.beam.is_some()),
            ("--threshold", options.threshold.is_some()),
            ("--no-merge", options.no_merge),
        ];
        match for_beam.iter().find(|(_, asked)| *asked) {
            Some((option, _))
                if !self.parsers().any(|parser| matches!(parser, Backend::Beam(_))) =>
            {
                Err(format!("{option} needs a parser with the beam back end"))
            }
            _ => Ok(()),
        }
    }

    fn runs(&self, step: Step) -> bool {
        self.options.only.as_ref().is_none_or(|steps| steps.contains(&step))
    }

    pub(super) fn tokenizer(&self) -> Option<&Tokenizer> {
        self.models.iter().find_map(|model| model.0.tokenizer.as_ref())
    }

    /// What finds sentences jointly with parsing, if the tokenizer's model has it and the tagger
    /// that it learned with runs.
    pub(super) fn splitter(&self) -> Option<(&mst::Splitter, &Clusters)> {
        let parts = &self.models.iter().find(|model| model.0.tokenizer.is_some())?.0;
        let ready = self.runs(Step::Parser) && (parts.tagger.is_none() || self.runs(Step::Tagger));
        let splitter = parts.splitter.as_ref().filter(|_| ready && !self.options.no_joint)?;
        Some((splitter, &parts.clusters))
    }

    pub(super) fn tagger(&self) -> Option<&Tagger> {
        self.models
            .iter()
            .find_map(|model| model.0.tagger.as_ref())
            .filter(|_| self.runs(Step::Tagger))
    }

    pub(super) fn parsers(&self) -> impl Iterator<Item = &Backend> {
        self.models
            .iter()
            .filter_map(|model| model.0.parser.as_ref())
            .filter(|_| self.runs(Step::Parser))
    }

    /// The format of input that has no name to go by: raw text if there is a tokenizer, and
    /// CoNLL-U otherwise.
    pub fn default_input(&self) -> InputFormat {
        if self.tokenizer().is_some() { InputFormat::Text } else { InputFormat::Conllu }
    }

    /// Annotates raw text, on the calling thread.
    pub fn parse(&self, text: &str) -> Result<Vec<Sentence>> {
        self.parse_as(text, InputFormat::Text)
    }

    /// Annotates a string in any input format, on the calling thread.
    pub fn parse_as(&self, text: &str, format: InputFormat) -> Result<Vec<Sentence>> {
        self.collect(text, format, 1, &Silent)
    }

    /// Tags and parses a sentence that is split into words already.
    pub fn annotate(&self, sentence: &mut Sentence) -> Result<()> {
        self.with_worker(|worker| self.analyse(sentence, worker)).map(drop)
    }

    /// The trees of a sentence that is split into words: as many as the option `k_best` asks for.
    pub fn trees(&self, sentence: &Sentence) -> Result<Vec<Sentence>> {
        let mut first = sentence.clone();
        let further = self.with_worker(|worker| self.analyse(&mut first, worker))?;
        Ok([first].into_iter().chain(further).collect())
    }

    pub(super) fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = idle().pop().unwrap_or_default();
        worker.parsers.resize_with(self.models.len(), Default::default);
        worker.take_statistics();
        let result = work(&mut worker);
        idle().push(worker);
        result
    }

    /// Like each step, the tagger reads the clusters of its own model.
    pub(super) fn tag(&self, sentence: &mut Sentence, worker: &mut Worker) {
        let model = self.models.iter().find(|model| model.0.tagger.is_some());
        if let Some((tagger, model)) = self.tagger().zip(model) {
            model.0.clusters.assign(sentence);
            tagger.annotate(sentence, self.options.retag, &mut worker.tagger);
        }
    }

    /// Tags, and returns what the tagger's network, if it has one, makes of the sentence.
    fn revise(&self, sentence: &mut Sentence, worker: &mut Worker) -> (Option<Analysis>, Revision) {
        let mut parts = self.models.iter().map(|model| &model.0);
        let parts = self.tagger().and(parts.find(|parts| parts.tagger.is_some()));
        let Some((parts, reviser)) = parts.and_then(|it| Some((it, it.reviser.as_ref()?))) else {
            self.tag(sentence, worker);
            return (None, Revision::default());
        };
        parts.clusters.assign(sentence);
        reviser.annotate(sentence, self.options.retag, &mut worker.tagger)
    }

    /// Checks and tags a sentence, and gives it the clusters of the first parser.
    pub(super) fn prepare(
        &self,
        sentence: &mut Sentence,
        worker: &mut Worker,
    ) -> Result<(Option<Analysis>, Revision)> {
        if sentence.words.len() > MAX_SENTENCE_WORDS {
            return Err(
                sentence.error(0, format_args!("a sentence may have {MAX_SENTENCE_WORDS} words"))
            );
        } else if self.options.keep_arcs {
            sentence.check_tree(true)?;
        }
        let revised = self.revise(sentence, worker);
        if let Some(model) = self.models.iter().find(|model| model.0.parser.is_some()) {
            model.0.clusters.assign(sentence);
        }
        Ok(revised)
    }

    pub(super) fn request(&self) -> beam::Request {
        let ParseOptions { beam, threshold, no_merge, keep_arcs, .. } = self.options;
        beam::Request { width: beam, threshold, merge: no_merge.then_some(false), keep_arcs }
    }

    /// Tags and parses a sentence, and returns its further trees if the options ask for any.
    pub(super) fn analyse(
        &self,
        sentence: &mut Sentence,
        worker: &mut Worker,
    ) -> Result<Vec<Sentence>> {
        if sentence.words.is_empty() {
            return Ok(Vec::new());
        }
        let (known, revision) = self.prepare(sentence, worker)?;
        if let Some(note) = self.models.iter().find_map(|model| model.0.back_off.as_ref()) {
            sentence.set_comment("back_off", note);
        }
        let mut further = self.attach(sentence, known, worker)?;
        further.iter_mut().chain([sentence]).for_each(|tree| revision.apply(tree));
        Ok(further)
    }

    /// Runs the parsers on a sentence that is prepared, and returns its further trees.
    fn attach(
        &self,
        sentence: &mut Sentence,
        mut known: Option<Analysis>,
        worker: &mut Worker,
    ) -> Result<Vec<Sentence>> {
        let (options, request) = (&self.options, self.request());
        if let Some(option) = options.reads_forest() {
            return self.read_forest(
                self.beam_parser(option)?,
                sentence,
                &mut worker.parsers[0].beam,
            );
        }
        let parts = self.models.iter().map(|model| &model.0).filter(|parts| parts.parser.is_some());
        let parsers = self.parsers().zip(parts).zip(&mut worker.parsers);
        if self.parsers().count() < 2 {
            parsers.for_each(|((parser, _), worker)| {
                parser.parse(sentence, &request, known.take(), worker)
            });
            return Ok(Vec::new());
        }
        let ballots: Vec<_> = parsers
            .map(|((parser, parts), worker)| {
                let mut parsed = sentence.clone();
                parts.clusters.assign(&mut parsed);
                parser.parse(&mut parsed, &request, known.take(), worker);
                Ballot::of(&parsed, 1.0)
            })
            .collect();
        mst::vote(sentence, &ballots, options.keep_arcs);
        Ok(Vec::new())
    }
}
