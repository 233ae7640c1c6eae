//! The annotator: its options, the steps that it runs, and its entry points for single inputs.

use super::backend::Backend;
use super::findings::Findings;
use super::model::Parts;
use super::options::thread_count;
use super::pool::Worker;
use super::{Model, ParseOptions, Step};
use crate::corpus::{InputFormat, Sentence};
use crate::error::{Error, Result};
use crate::lexicon::Clusters;
use crate::parser::beam::Scorer;
use crate::parser::{beam, mst};
use crate::progress::Silent;
use crate::tagger::Tagger;
use crate::tokenizer::Tokenizer;

/// Annotates text and sentences with a model. It can be shared among threads.
pub struct Annotator {
    pub(super) models: Vec<Model>,
    pub(super) options: ParseOptions,
    pub(super) threads: usize,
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
        let annotator = Self { models: models.to_vec(), options, threads };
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
        } else if options.keep_enhanced && options.drop_enhanced {
            return Err("DEPS and empty nodes cannot be both kept and dropped".to_owned());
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

    /// The models whose parsers run.
    pub(super) fn parser_parts(&self) -> impl Iterator<Item = &Parts> {
        let parts = self.models.iter().map(|model| &*model.0);
        parts.filter(|parts| parts.parser.is_some() && self.runs(Step::Parser))
    }

    pub(super) fn parsers(&self) -> impl Iterator<Item = &Backend> {
        self.parser_parts().filter_map(|parts| parts.parser.as_ref())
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

    /// Tags and parses a sentence that is split into words already. On failure it stays as it was.
    pub fn annotate(&self, sentence: &mut Sentence) -> Result<()> {
        *sentence = self.trees(sentence)?.swap_remove(0);
        Ok(())
    }

    /// Tags a sentence, and parses it with your own [`Scorer`] over the model's scores.
    pub fn annotate_with(&self, sentence: &mut Sentence, scorer: &mut dyn Scorer) -> Result<()> {
        self.beam_parser("a scorer")?;
        *sentence = self.analyse_alone(sentence, Some(scorer))?.swap_remove(0);
        Ok(())
    }

    /// The trees of a sentence that is split into words: as many as the option `k_best` asks for.
    pub fn trees(&self, sentence: &Sentence) -> Result<Vec<Sentence>> {
        self.analyse_alone(sentence, None)
    }

    /// Analyses a sentence that is the whole input.
    fn analyse_alone(
        &self,
        sentence: &Sentence,
        scorer: Option<&mut dyn Scorer>,
    ) -> Result<Vec<Sentence>> {
        let mut first = sentence.clone();
        let (further, mut findings) =
            self.with_worker(|worker| self.analyse(&mut first, scorer, worker, &Silent))?;
        findings.language = self.language_evidence(sentence);
        self.check_input(&findings)?;
        Ok([first].into_iter().chain(further).collect())
    }

    /// Fails if the `findings` of a whole input show that its trees would be wrong throughout.
    pub(super) fn check_input(&self, findings: &Findings) -> Result<()> {
        self.check_language(findings).and_then(|()| self.check_tags(findings))
    }

    /// Lends `work` a worker from the pool of the first model, which all its annotators share.
    pub(super) fn with_worker<T>(&self, work: impl FnOnce(&mut Worker) -> T) -> T {
        let pool = &self.models[0].0.workers;
        let mut worker = pool.take();
        worker.parsers.resize_with(self.models.len(), Default::default);
        worker.take_statistics();
        let result = work(&mut worker);
        pool.put_back(worker);
        result
    }
}
