//! What a training will do. Making the plan checks all settings, programs and data, so that a mistake
//! shows before any step has trained.

use super::backend::Blueprint;
use super::config::{Preset, sources};
use super::joint::Joint;
use super::model::Parts;
use super::tagset::Tagset;
use super::{Config, Program, Step, Templates, data, mixing};
use crate::corpus::{Sentence, check_input};
use crate::error::{Error, Result};
use crate::neural::NetworkUse;
use crate::progress::Observer;
use crate::syntax::{Language, Sources};
use crate::tagger::{self, Tagger};
use crate::template::Literals;
use crate::tokenizer::Tokenizer;
use crate::transition::Grammar;

#[derive(Clone)]
pub(super) struct Plan<'a> {
    /// The settings, resolved.
    pub(super) config: &'a Config,
    /// The model that training starts from.
    pub(super) from: Option<&'a Parts>,
    pub(super) steps: Vec<Step>,
    pub(super) tokenizer_features: Sources,
    pub(super) tagger_features: Sources,
    /// The parser's programs, if a parser is trained.
    pub(super) parser: Option<Blueprint<'a>>,
    /// How the parser uses a network, if it has one.
    pub(super) network: Option<NetworkUse>,
    pub(super) joint: Joint,
    pub(super) has_other_treebanks: bool,
}

impl<'a> Plan<'a> {
    pub(super) fn new(
        config: &'a Config,
        train: &[Sentence],
        dev: Option<&[Sentence]>,
        others: &[Vec<Sentence>],
        from: Option<&'a Parts>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if train.is_empty() || dev.is_some_and(<[_]>::is_empty) {
            let which = if train.is_empty() { "training" } else { "dev" };
            return Err(Error::Invalid(format!("the {which} data holds no sentence")));
        }
        config.check()?;
        config.clone().data_files().try_for_each(|path| check_input(path))?;
        let steps = steps(config, train, dev, observer)?;
        from.map_or(Ok(()), |from| check_kept_tags(from, &steps, train))?;
        mixing::check(others, config.ratio, steps.contains(&Step::Parser))?;

        let features =
            |chosen, earlier, default| sources(chosen, earlier, Language::Features, default);
        let earlier = from.and_then(|parts| parts.tokenizer.as_ref()).map(Tokenizer::sources);
        let tokenizer_features =
            features(&config.tokenizer_features, earlier, Tokenizer::FEATURES)?;
        Tokenizer::check(tokenizer_features.clone())?;
        let earlier = from.and_then(|parts| parts.tagger.as_ref()).map(Tagger::sources);
        let tagger_features = features(&config.tagger_features, earlier, "tagger")?;
        tagger::check_templates(&mut tagger_features.clone())?;

        let parser = steps.contains(&Step::Parser).then(|| {
            data::remarks(train).iter().for_each(|remark| observer.note(remark));
            Blueprint::new(config, train, from.and_then(|parts| parts.parser.as_ref()))
        });
        let (parser, network) = parser.transpose()?.unzip();
        let network = network.flatten();
        if let Some(Blueprint::Beam(grammar, ..)) = &parser {
            grammar.check_for_training()?;
        }
        if network.is_some_and(|network| network.is_consulted) && train.len() < config.neural.folds
        {
            let folds = config.neural.folds;
            let message = format!("{folds} folds of networks need as many training sentences");
            return Err(Error::Invalid(message));
        }
        let joint = Joint::new(config, &steps, from)?;
        let has_other_treebanks = !others.is_empty();
        for literals in literals(config) {
            literals.warn(train.iter().chain(others.iter().flatten()), observer);
        }
        Ok(Self {
            config,
            from,
            steps,
            tokenizer_features,
            tagger_features,
            parser,
            network,
            joint,
            has_other_treebanks,
        })
    }

    pub(super) fn trains(&self, step: Step) -> bool {
        self.steps.contains(&step)
    }

    /// Whether a later model learns from the tagger's output, which must then have real errors.
    pub(super) fn jackknifes(&self) -> bool {
        self.trains(Step::Tagger)
            && (self.trains(Step::Parser) || self.config.preset == Preset::Accurate)
    }
}

/// The labels, tags, features and words in each program that `config` names. A program with a
/// mistake has none: the step that reads it reports the mistake.
fn literals(config: &Config) -> Vec<Literals> {
    let of_program = |(language, program): (Language, &mut Option<Program>)| match language {
        Language::Rules => Some(Grammar::load(program.as_ref()?).ok()?.literals()),
        Language::Features => Templates::load(program.as_ref()?).ok()?.literals().ok(),
    };
    config.clone().programs().into_iter().filter_map(of_program).collect()
}

/// Fails if only one of the tagger and the parser is trained, and on another tag set than the other,
/// which stays as it is. The parser would then not know the tagger's tags.
fn check_kept_tags(from: &Parts, steps: &[Step], train: &[Sentence]) -> Result<()> {
    let (kept, tagset) = match [Step::Tagger, Step::Parser].map(|step| steps.contains(&step)) {
        [true, false] => (Step::Parser, from.tagset.clone()),
        // A parser that goes on from an earlier one still knows the tags of the kept tagger.
        [false, true] if from.parser.is_none() => {
            (Step::Tagger, from.tagger.as_ref().map(Tagset::of_tagger))
        }
        _ => return Ok(()),
    };
    if tagset.is_some_and(|tagset| tagset.is_foreign_to(train)) {
        return Err(Error::Invalid(format!(
            "{} has another tag set than the {kept} of the model to start from; train both the tagger \
             and the parser",
            data::files(train)
        )));
    }
    Ok(())
}

/// The steps that were asked for, all of which the data must support, or else all that it does.
fn steps(
    config: &Config,
    train: &[Sentence],
    dev: Option<&[Sentence]>,
    observer: &dyn Observer,
) -> Result<Vec<Step>> {
    let all = [Step::Tokenizer, Step::Tagger, Step::Parser];
    let mut steps = Vec::new();
    for &step in config.only.as_deref().unwrap_or(&all) {
        match data::supports(train, step) {
            Ok(()) => steps.push(step),
            Err(lack) if config.only.is_some() => return Err(lack),
            // Bare tokens are more likely the wrong file than a wish for a tokenizer alone.
            Err(lack) if step == Step::Parser && steps.len() < 2 => return Err(lack),
            // Only a user who has chosen templates can be taken to want a parser without words.
            Err(lack) if step == Step::Tokenizer && config.features.is_none() => {
                return Err(Error::Invalid(format!(
                    "{lack}, and a model would be useless on text. Merge the text into the treebank, \
                     or train a delexicalised parser with `--only parser --features delexicalised`"
                )));
            }
            Err(lack) => observer.warn(lack.to_string()),
        }
    }
    if let Some(dev) = dev {
        steps.iter().try_for_each(|&step| data::supports(dev, step))?;
    }
    if steps.is_empty() { Err(Error::Invalid("no step to train".to_owned())) } else { Ok(steps) }
}
