//! What a training will do. Making the plan checks all settings, programs and data, so that a mistake
//! shows before any step has trained.

use super::joint::Joint;
use super::{Treebanks, data};
use crate::config::{BackendKind, Config, Preset, Program, Step};
use crate::constraints::Constraints;
use crate::corpus::{Sentence, check_input};
use crate::error::{Error, Result};
use crate::model::{Parts, Tagset};
use crate::neural::NetworkUse;
use crate::parser::beam::{self, BeamSpec};
use crate::parser::mst::{self, MstSpec, Splitter, SplitterSpec};
use crate::parser::{GraphParser, GraphSpec, Parser, ParserSpec};
use crate::programs::Templates;
use crate::progress::Observer;
use crate::syntax::{Language, Sources};
use crate::tagger::{Tagger, TaggerSpec};
use crate::template::Literals;
use crate::tokenizer::{Tokenizer, TokenizerSpec};
use crate::transition::Grammar;

#[derive(Clone)]
pub(crate) struct TrainingPlan<'a> {
    /// The resolved settings.
    pub(crate) config: &'a Config,
    /// The model that training starts from.
    pub(super) from: Option<&'a Parts>,
    /// The steps that are trained.
    pub(super) steps: Vec<Step>,
    pub(crate) tokenizer: TokenizerSpec<'a>,
    pub(crate) tagger: TaggerSpec<'a>,
    /// Present if a parser is trained.
    pub(crate) parser: Option<ParserSpec<'a>>,
    /// Present if a parser of enhanced graphs is trained too.
    pub(super) graph: Option<GraphSpec<'a>>,
    /// The constraints of the parser that is trained, before any is left out.
    pub(super) constraints: Option<Constraints>,
    /// How the parser uses a network, if it has one.
    pub(super) network: Option<NetworkUse>,
    pub(super) joint: Joint<'a>,
    /// Whether the parser learns from other treebanks too.
    pub(super) is_enriched: bool,
}

impl<'a> TrainingPlan<'a> {
    pub(crate) fn new(
        config: &'a Config,
        treebanks: &Treebanks,
        from: Option<&'a Parts>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (train, dev, others) = (&treebanks.train, treebanks.dev.as_deref(), &treebanks.others);
        if train.is_empty() || dev.is_some_and(<[_]>::is_empty) {
            let which = if train.is_empty() { "training" } else { "dev" };
            return Err(Error::Invalid(format!("the {which} data holds no sentence")));
        }
        config.check()?;
        config.clone().data_files().try_for_each(|path| check_input(path))?;
        let steps = steps(config, train, dev, observer)?;
        from.map_or(Ok(()), |from| check_kept_tags(from, &steps, train))?;
        if !others.is_empty() && !steps.contains(&Step::Parser) {
            let message = "other treebanks serve the parser, and none is trained";
            return Err(Error::Invalid(message.into()));
        }
        others.iter().try_for_each(|treebank| data::supports(treebank, Step::Parser))?;

        let (tokenizer, mut tagger) = (tokenizer_spec(config, from)?, tagger_spec(config, from)?);
        tokenizer.check()?;
        tagger.check()?;
        let (mut parser, mut network, mut constraints, mut graph) = (None, None, None, None);
        if steps.contains(&Step::Parser) {
            data::remarks(train).iter().for_each(|remark| observer.note(remark));
            network =
                parser.insert(Self::parser_spec(config, from)?).check(train, &config.neural)?;
            constraints = choose_constraints(config, from, train)?;
            graph = graph_spec(config, from, train)?;
            graph.iter().try_for_each(|spec| spec.check(train, &config.neural))?;
        }
        if let Some(ParserSpec::Beam(spec)) = &parser
            && spec.grammar.chooses_tags()
        {
            tagger.offers_candidates = true;
            let has_learned = spec.from.is_some_and(beam::Parser::chooses_tags);
            match from.and_then(|parts| parts.tagger.as_ref()) {
                _ if steps.contains(&Step::Tagger) => {}
                None => observer
                    .warn("no tagger is trained, so the grammar has no tags to choose among"),
                Some(_) if has_learned => {}
                Some(_) => {
                    let problem = "must name the tagger too, as the grammar has to learn to choose among its tags";
                    return Err(Error::option("only", problem));
                }
            }
        }
        let folds = config.neural.folds;
        if network.is_some_and(|network| network.is_read_by_templates) && train.len() < folds {
            let message = format!("{folds} folds of networks need as many training sentences");
            return Err(Error::Invalid(message));
        }
        let joint = Joint::new(config, &steps, from, || splitter_spec(config, from))?;
        for literals in literals(config) {
            literals.warn(train.iter().chain(others.iter().flatten()), observer);
        }
        let is_enriched = !others.is_empty();
        Ok(Self {
            config,
            from,
            steps,
            tokenizer,
            tagger,
            parser,
            graph,
            constraints,
            network,
            joint,
            is_enriched,
        })
    }

    /// The parser that `config` describes, not yet checked.
    pub(crate) fn parser_spec(
        config: &'a Config,
        from: Option<&'a Parts>,
    ) -> Result<ParserSpec<'a>> {
        let from = from.and_then(|parts| parts.parser.as_deref());
        let (from_beam, from_mst) = (from.and_then(Parser::as_beam), from.and_then(Parser::as_mst));
        let earlier = from_beam.map(beam::Parser::features).or(from_mst.map(mst::Parser::sources));
        let mut templates = templates(&config.features, earlier, config.default_features())?;
        config.without.iter().for_each(|group| templates.append(&format!("drop {group}")));
        match config.backend() {
            BackendKind::Beam if from_mst.is_none() => {
                let earlier = from_beam.map(beam::Parser::grammar);
                let rules = sources(&config.grammar, earlier, Language::Rules, Grammar::DEFAULT)?;
                let (grammar, settings) = (Grammar::new(rules)?, &config.beam);
                if grammar.is_graph() {
                    return Err(Error::Invalid("`grammar` and `graph_grammar` both build graphs, and a model has one such grammar".to_owned()));
                }
                Ok(ParserSpec::Beam(
                    BeamSpec { grammar, templates, settings, from: from_beam }.into(),
                ))
            }
            BackendKind::Mst if config.grammar.is_some() => {
                Err(Error::Invalid("the mst back end takes no grammar".to_owned()))
            }
            BackendKind::Mst if from_beam.is_none() => {
                Ok(ParserSpec::Mst(MstSpec { templates, settings: &config.mst, from: from_mst }))
            }
            _ => {
                let needed = if from_mst.is_some() { "mst" } else { "beam" };
                Err(Error::Invalid(format!(
                    "the model to start from has the {needed} back end, so `backend` must be `{needed}`"
                )))
            }
        }
    }

    pub(crate) fn trains(&self, step: Step) -> bool {
        self.steps.contains(&step)
    }

    /// Whether a network is trained, for the parser or for the tagger.
    pub(super) fn has_network(&self) -> bool {
        self.network.is_some()
            || self.trains(Step::Tagger) && self.config.preset == Preset::Accurate
    }

    /// Whether a parser or a network learns from the tagger's output, which must then have real errors.
    pub(super) fn jackknifes(&self) -> bool {
        self.trains(Step::Tagger)
            && (self.trains(Step::Parser) || self.config.preset == Preset::Accurate)
    }
}

/// The program that was `chosen`, or else the `earlier` one of a model, or else the shipped default.
fn sources(
    chosen: &Option<Program>,
    earlier: Option<&Sources>,
    language: Language,
    default: &str,
) -> Result<Sources> {
    match (chosen, earlier) {
        (Some(program), _) => program.open(language),
        (None, Some(earlier)) => Ok(earlier.clone()),
        (None, None) => Sources::open(language, default),
    }
}

fn templates(
    chosen: &Option<Program>,
    earlier: Option<&Sources>,
    default: &str,
) -> Result<Sources> {
    sources(chosen, earlier, Language::Features, default)
}

/// The constraints that `config` names, or else those of the earlier model, or else UD's if they suit `train`.
fn choose_constraints(
    config: &Config,
    from: Option<&Parts>,
    train: &[Sentence],
) -> Result<Option<Constraints>> {
    let earlier = from.and_then(|parts| Some(parts.constraints.as_ref()?.sources()));
    if config.constraints.is_none() && earlier.is_none() && !data::follows_ud(train) {
        return Ok(None);
    }
    Constraints::new(sources(&config.constraints, earlier, Language::Constraints, Constraints::UD)?)
        .map(Some)
}

fn tokenizer_spec<'a>(config: &Config, from: Option<&'a Parts>) -> Result<TokenizerSpec<'a>> {
    let from = from.and_then(|parts| parts.tokenizer.as_deref());
    let earlier = from.map(Tokenizer::sources);
    let templates = templates(&config.tokenizer_features, earlier, Tokenizer::FEATURES)?;
    Ok(TokenizerSpec { templates, settings: config.tokenizer.clone(), from })
}

fn tagger_spec<'a>(config: &Config, from: Option<&'a Parts>) -> Result<TaggerSpec<'a>> {
    let from = from.and_then(|parts| parts.tagger.as_ref());
    let templates = templates(&config.tagger_features, from.map(Tagger::sources), "tagger")?;
    Ok(TaggerSpec { templates, settings: config.tagger.clone(), from, offers_candidates: false })
}

/// The graph parser that `config` names. That of an earlier model learns on if `train` has graphs, and otherwise stays as it is.
fn graph_spec<'a>(
    config: &'a Config,
    from: Option<&'a Parts>,
    train: &[Sentence],
) -> Result<Option<GraphSpec<'a>>> {
    let from = from.and_then(|parts| parts.graph.as_deref()).map(GraphParser::beam);
    let rules = match (&config.graph_grammar, from) {
        (Some(program), _) => program.open(Language::Rules)?,
        (None, Some(earlier)) if train.iter().any(Sentence::has_enhanced) => {
            earlier.grammar().clone()
        }
        (None, _) => return Ok(None),
    };
    let templates =
        templates(&config.graph_features, from.map(beam::Parser::features), GraphParser::FEATURES)?;
    Ok(Some(GraphSpec(BeamSpec {
        grammar: Grammar::new(rules)?,
        templates,
        settings: &config.beam,
        from,
    })))
}

fn splitter_spec<'a>(config: &'a Config, from: Option<&'a Parts>) -> Result<SplitterSpec<'a>> {
    let from = from.and_then(|parts| parts.splitter.as_deref());
    let earlier = from.map(Splitter::sources);
    let templates = templates(&config.joint_features, earlier, Splitter::FEATURES)?;
    Ok(SplitterSpec::new(templates, &config.mst, from))
}

/// All the forms and lemmas that the programs of `config` name, in one string.
pub(super) fn named_words(config: &Config) -> String {
    literals(config).iter().flat_map(Literals::words).collect()
}

/// The labels, tags, features and words in each program that `config` names. A program with a
/// mistake has none: the step that reads it reports the mistake.
fn literals(config: &Config) -> Vec<Literals> {
    let of_program = |(language, program): (Language, &mut Option<Program>)| match language {
        Language::Rules => Some(Grammar::load(program.as_ref()?).ok()?.literals()),
        Language::Constraints => Some(Constraints::load(program.as_ref()?).ok()?.literals()),
        Language::Features => Templates::load(program.as_ref()?).ok()?.literals().ok(),
    };
    config.clone().programs().into_iter().filter_map(of_program).collect()
}

/// Fails if only one of the tagger and the parser is trained, and `train` has another tag set than the
/// step that is kept. The parser would then not know the tagger's tags.
fn check_kept_tags(from: &Parts, steps: &[Step], train: &[Sentence]) -> Result<()> {
    let (kept, tagset) = match [Step::Tagger, Step::Parser].map(|step| steps.contains(&step)) {
        [true, false] => (Step::Parser, from.tagset.clone()),
        // A parser that goes on from an earlier one still knows the tags of the kept tagger.
        [false, true] if from.parser.is_none() => {
            (Step::Tagger, from.tagger.as_ref().map(Tagset::of_tagger).map(Into::into))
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

/// The steps in `config.only`, all of which the data must support, or else all that the data supports.
fn steps(
    config: &Config,
    train: &[Sentence],
    dev: Option<&[Sentence]>,
    observer: &dyn Observer,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for &step in config.only.as_deref().unwrap_or(&Step::ALL) {
        match data::supports(train, step) {
            Ok(()) => steps.push(step),
            Err(lack) if config.only.is_some() => return Err(lack),
            // Bare tokens are more likely the wrong file than a wish for a tokenizer alone.
            Err(lack) if step == Step::Parser && steps.len() < 2 => return Err(lack),
            // Only a user who has chosen templates can be taken to want a parser without words.
            Err(lack) if step == Step::Tokenizer && config.features.is_none() => {
                return Err(Error::Invalid(format!(
                    "{lack}, and a model would be useless on text. Merge the text into the treebank, \
                     or train only a parser, with the features `delexicalised`"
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
