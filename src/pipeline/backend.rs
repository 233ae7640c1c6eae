//! The two parsing engines behind one face.

use super::Templates;
use super::config::{BackendKind, Config, sources};
use crate::corpus::Labels;
use crate::mst::Ballot;
use crate::syntax::{Language, Sources};
use crate::transition::Grammar;
use crate::{Error, Observer, Result, Sentence, beam, mst};

#[derive(Clone)]
pub(crate) enum Backend {
    Beam(Box<beam::Parser>),
    Mst(Box<mst::Parser>),
}

/// One thread's buffers for one parser.
#[derive(Default)]
pub(crate) struct Worker {
    pub(crate) beam: beam::Worker,
    pub(crate) mst: mst::Worker,
}

/// A parser's programs, compiled once before any step trains so that their mistakes show early.
pub(crate) enum Blueprint<'a> {
    Beam(Box<Grammar>, Sources, Option<&'a beam::Parser>),
    Mst(Sources, Option<&'a mst::Parser>),
}

impl<'a> Blueprint<'a> {
    pub(crate) fn new(
        config: &Config,
        train: &[Sentence],
        from: Option<&'a Backend>,
    ) -> Result<Self> {
        let features =
            |earlier, default| sources(&config.features, earlier, Language::Features, default);
        let (from_beam, from_mst) = match from {
            Some(Backend::Beam(parser)) => (Some(&**parser), None),
            Some(Backend::Mst(parser)) => (None, Some(&**parser)),
            None => (None, None),
        };
        match config.backend {
            BackendKind::Beam if from_mst.is_none() => {
                config.beam.check()?;
                let earlier = from_beam.map(beam::Parser::grammar);
                let grammar = Grammar::new(sources(
                    &config.grammar,
                    earlier,
                    Language::Rules,
                    Grammar::DEFAULT,
                )?)?;
                let features = features(from_beam.map(beam::Parser::features), Templates::DEFAULT)?;
                beam::Parser::check(grammar.clone(), features.clone(), Labels::collect(train)?)?;
                Ok(Self::Beam(Box::new(grammar), features, from_beam))
            }
            BackendKind::Mst if config.grammar.is_some() => {
                Err(Error::Invalid("the mst back end takes no grammar".to_owned()))
            }
            BackendKind::Mst if from_beam.is_none() => {
                let features = features(from_mst.map(mst::Parser::sources), "mst")?;
                mst::Parser::check(features.clone())?;
                Ok(Self::Mst(features, from_mst))
            }
            _ => Err(Error::Invalid(
                "the model to start from has the other back end; choose that one".to_owned(),
            )),
        }
    }

    pub(crate) fn train(
        self,
        train: &[Sentence],
        dev: &[Sentence],
        config: &Config,
        observer: &dyn Observer,
    ) -> Result<Backend> {
        let seed = config.seed;
        Ok(match self {
            Self::Beam(grammar, features, from) => {
                let recipe = beam::Recipe {
                    grammar: *grammar,
                    features,
                    settings: &config.beam,
                    seed,
                    from,
                };
                Backend::Beam(Box::new(beam::Parser::train(train, dev, recipe, observer)?))
            }
            Self::Mst(features, from) => Backend::Mst(Box::new(mst::Parser::train(
                train,
                dev,
                features,
                &config.mst,
                seed,
                from,
                observer,
            )?)),
        })
    }
}

impl Backend {
    /// With `keep_arcs`, the heads of `sentence` must be part of a tree.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        request: &beam::Request,
        worker: &mut Worker,
    ) {
        match self {
            Self::Mst(parser) => parser.parse(sentence, request.keep_arcs, &mut worker.mst),
            Self::Beam(parser) if request.keep_arcs => {
                // The grammar may not be able to build a given arc, so the vote has the last word.
                let mut parsed = sentence.clone();
                parser.parse(&mut parsed, request, &mut worker.beam);
                mst::vote(sentence, &[Ballot::of(&parsed, 1.0)], true);
            }
            Self::Beam(parser) => parser.parse(sentence, request, &mut worker.beam),
        }
    }

    pub(crate) fn sources(&self) -> Vec<&Sources> {
        match self {
            Self::Beam(parser) => vec![parser.grammar(), parser.features()],
            Self::Mst(parser) => vec![parser.sources()],
        }
    }

    /// What `dyparse info` says of it.
    pub(crate) fn describe(&self) -> String {
        let (name, labels, size) = match self {
            Self::Beam(parser) => ("beam", parser.labels(), parser.size()),
            Self::Mst(parser) => ("mst", parser.labels(), parser.features()),
        };
        format!("{name} back end, {} labels, {size} features", labels.len())
    }
}
