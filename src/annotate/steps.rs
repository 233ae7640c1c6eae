//! The steps that an annotator runs. They are picked from its models once, when it is made.

use std::sync::Arc;

use super::ParseOptions;
use super::respelling::Respelling;
use crate::config::Step;
use crate::constraints::Enforced;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::lexicon::Clusters;
use crate::model::{Model, Parts, Tagset};
use crate::neural::{Network, load_encoders};
use crate::parser::mst::Splitter;
use crate::parser::{GraphParser, Parser, beam};
use crate::progress::Silent;
use crate::tagger::{self, NeuralTagger, Tagger};
use crate::tokenizer::Tokenizer;

/// A tagger with the word clusters of its model.
#[derive(Clone)]
pub(super) struct TaggerStep {
    pub(super) tagger: Tagger,
    pub(super) clusters: Arc<Clusters>,
    pub(super) neural: Option<(NeuralTagger, Arc<Network>)>,
    /// The number of words that its model was trained on.
    pub(super) training_words: usize,
}

impl TaggerStep {
    fn of(parts: &Parts) -> Option<Self> {
        Some(Self {
            tagger: parts.tagger.clone()?,
            clusters: parts.clusters.clone(),
            neural: parts.neural_tagger.clone().zip(parts.network(Step::Tagger).cloned()),
            training_words: parts.record.words,
        })
    }

    /// Runs the linear tagger.
    pub(super) fn tag(&self, sentence: &mut Sentence, retag: bool, worker: &mut tagger::Worker) {
        self.tagger.annotate(sentence, retag, &self.clusters, worker);
    }
}

/// A parser with all that it reads from its model.
pub(super) struct ParserStep {
    pub(super) parser: Arc<Parser>,
    pub(super) clusters: Arc<Clusters>,
    pub(super) network: Option<Arc<Network>>,
    pub(super) tagset: Option<Arc<Tagset>>,
    /// The tagger that replaces tags which the parser does not know: its own model's, or else the first.
    pub(super) fallback_tagger: Option<TaggerStep>,
    /// Whether the tagger that runs is from the parser's model, so that the parser knows its tags.
    pub(super) knows_tagger: bool,
    /// Whether the tagger that runs has the same network, whose output then serves both.
    pub(super) shares_network: bool,
    /// Its model's spelling, if that differs from the one that the other steps read.
    pub(super) respelling: Option<Respelling>,
}

/// The steps that run. With several models, the first tokenizer and the first tagger serve all parsers.
pub(super) struct Steps {
    pub(super) tokenizer: Option<Arc<Tokenizer>>,
    /// The parser that finds sentence boundaries in joint segmentation, with its model's word clusters.
    pub(super) splitter: Option<(Arc<Splitter>, Arc<Clusters>)>,
    /// The spelling of the model whose tagger runs, or else of the first parser's.
    pub(super) respelling: Respelling,
    pub(super) tagger: Option<TaggerStep>,
    pub(super) parsers: Vec<ParserStep>,
    /// Whether each parser was trained beside a tagger. Otherwise it has never seen a candidate.
    has_own_tagger: bool,
    /// The parser of enhanced graphs of the first model that has one, unless graphs are not wanted.
    pub(super) graph: Option<Arc<GraphParser>>,
    /// The constraints on the parsers' trees, from the first model that has some.
    pub(super) constraints: Option<Arc<Enforced>>,
    /// The tagger whose dictionary tells if a text is in another language, if that is to be checked.
    pub(super) language_check: Option<TaggerStep>,
    /// The `back_off` comment, if a model stands in for a language that has no model.
    pub(super) back_off: Option<String>,
}

impl Steps {
    /// Fails if `options` ask for what the models cannot do.
    pub(super) fn new(models: &[Model], options: &ParseOptions) -> Result<Self> {
        check_models(models, options)?;
        options.check()?;
        let parts = || models.iter().map(|model| &*model.0);
        let first_tagger = parts().find_map(TaggerStep::of);
        let tagging = parts().find(|parts| parts.tagger.is_some() && options.runs(Step::Tagger));
        let parsing = parts().find(|parts| parts.parser.is_some() && options.runs(Step::Parser));
        let respelling = tagging.or(parsing).map(Respelling::of).unwrap_or_default();
        let parser = |parts: &Parts| {
            let knows_tagger = tagging.is_some_and(|tagging| std::ptr::eq(tagging, parts));
            Some(ParserStep {
                parser: parts.parser.clone().filter(|_| options.runs(Step::Parser))?,
                clusters: parts.clusters.clone(),
                network: parts.parser_network.clone(),
                tagset: parts.tagset.clone(),
                fallback_tagger: TaggerStep::of(parts).or_else(|| first_tagger.clone()),
                knows_tagger,
                shares_network: knows_tagger && parts.tagger_network.is_none(),
                respelling: Some(Respelling::of(parts))
                    .filter(|own| !own.has_letters_of(&respelling)),
            })
        };
        let tokenizing = parts().find(|parts| parts.tokenizer.is_some());
        // The splitter has learned from the tags of its model's tagger, so it needs that step too.
        let can_split = |parts: &&Parts| {
            !options.no_joint
                && options.runs(Step::Parser)
                && (parts.tagger.is_none() || options.runs(Step::Tagger))
        };
        let steps = Self {
            tokenizer: tokenizing.and_then(|parts| parts.tokenizer.clone()),
            splitter: tokenizing
                .filter(can_split)
                .and_then(|parts| Some((parts.splitter.clone()?, parts.clusters.clone()))),
            parsers: parts().filter_map(parser).collect(),
            has_own_tagger: parts().all(|parts| parts.parser.is_none() || parts.tagger.is_some()),
            graph: parts()
                .find_map(|parts| parts.graph.clone())
                .filter(|_| parsing.is_some() && !options.drop_enhanced),
            constraints: (parts().find_map(|parts| parts.constraints.clone()))
                .filter(|constraints| constraints.count() > 0 && !options.no_constraints),
            respelling,
            tagger: tagging.and_then(TaggerStep::of),
            language_check: first_tagger.filter(|_| options.check_language),
            back_off: parts().find_map(|parts| parts.back_off.clone()),
        };
        steps.check_beam_options(options)?;
        let of_tagger = steps.tagger.iter().filter_map(|step| Some(&step.neural.as_ref()?.1));
        let networks = of_tagger.chain(steps.parsers.iter().filter_map(|it| it.network.as_ref()));
        let inputs = Vec::from_iter(networks.filter_map(|network| network.encoder_input()));
        load_encoders(&inputs, &[], &Silent)?;
        Ok(steps)
    }

    fn check_beam_options(&self, options: &ParseOptions) -> Result<()> {
        if options.k_best.is_some() || options.confidence {
            let name = if options.k_best.is_some() { "k_best" } else { "confidence" };
            self.only_beam().map_err(|problem| Error::option(name, problem))?;
        }
        let for_search = [
            ("beam", options.beam.is_some()),
            ("threshold", options.threshold.is_some()),
            ("no_merge", options.no_merge),
        ];
        match for_search.into_iter().find(|&(_, is_given)| is_given) {
            Some((name, _)) if self.parsers.iter().all(|step| step.parser.as_beam().is_none()) => {
                Err(Error::option(name, "needs a parser with the beam back end"))
            }
            _ => Ok(()),
        }
    }

    /// Whether a parser chooses among the tagger's candidates. In a blend, none does.
    pub(super) fn chooses_tags(&self) -> bool {
        self.has_own_tagger && self.only_beam().is_ok_and(beam::Parser::chooses_tags)
    }

    /// The only parser. The error is a predicate such as "needs one model", for [`refuse`] to complete.
    pub(super) fn only_parser(&self) -> Result<&ParserStep, &'static str> {
        match &self.parsers[..] {
            [step] => Ok(step),
            [] => Err("needs a model with a parser"),
            _ => Err("needs one model, not a blend"),
        }
    }

    /// As [`Self::only_parser`], for a parser with the beam back end.
    pub(super) fn only_beam(&self) -> Result<&beam::Parser, &'static str> {
        let parser = self.only_parser()?.parser.as_beam();
        parser.ok_or("needs the forest of the beam back end; this model has mst")
    }
}

/// Turns an error of [`Steps::only_parser`] or [`Steps::only_beam`] into a message about `purpose`.
pub(super) fn refuse(purpose: &str) -> impl Fn(&str) -> Error {
    move |problem| Error::Invalid(format!("{purpose} {problem}"))
}

fn check_models(models: &[Model], options: &ParseOptions) -> Result<()> {
    let mut needed = options.only.clone().unwrap_or_default();
    needed.extend(options.retag.then_some(Step::Tagger));
    needed.extend(options.keep_arcs.then_some(Step::Parser));
    let is_missing = |step: &&Step| !models.iter().any(|model| model.steps().contains(step));
    Err(Error::Invalid(if models.is_empty() {
        "there is no model".to_owned()
    } else if let Some(step) = needed.iter().find(is_missing) {
        format!("the model has no {step}")
    } else if let Some(index) = models[1..].iter().position(|model| model.0.parser.is_none()) {
        format!("model {} has no parser, so it cannot vote", index + 2)
    } else {
        return Ok(());
    }))
}
