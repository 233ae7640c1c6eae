//! The two parsing engines behind one face.

use std::sync::Arc;

use super::config::{BackendKind, Config, sources};
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::neural::{Analysis, Course, Network, NetworkUse};
use crate::parser::mst::Ballot;
use crate::parser::{beam, mst};
use crate::progress::{Observer, Silent};
use crate::syntax::{Language, Sources};
use crate::template::{Attribute, Explanation};
use crate::transition::Grammar;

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
#[derive(Clone)]
pub(crate) enum Blueprint<'a> {
    Beam(Box<Grammar>, Sources, Option<&'a beam::Parser>),
    Mst(Sources, Option<&'a mst::Parser>),
}

impl<'a> Blueprint<'a> {
    /// Also tells how the templates use a network, if they have one.
    pub(crate) fn new(
        config: &Config,
        train: &[Sentence],
        from: Option<&'a Backend>,
    ) -> Result<(Self, Option<NetworkUse>)> {
        let features = |earlier| {
            let mut features =
                sources(&config.features, earlier, Language::Features, config.default_features())?;
            config.without.iter().for_each(|group| features.append(&format!("drop {group}")));
            Ok::<_, Error>(features)
        };
        let (from_beam, from_mst) = match from {
            Some(Backend::Beam(parser)) => (Some(&**parser), None),
            Some(Backend::Mst(parser)) => (None, Some(&**parser)),
            None => (None, None),
        };
        match config.backend() {
            BackendKind::Beam if from_mst.is_none() => {
                let earlier = from_beam.map(beam::Parser::grammar);
                let grammar = Grammar::new(sources(
                    &config.grammar,
                    earlier,
                    Language::Rules,
                    Grammar::DEFAULT,
                )?)?;
                let features = features(from_beam.map(beam::Parser::features))?;
                let recipe = beam::Recipe {
                    grammar: grammar.clone(),
                    features: features.clone(),
                    settings: &config.beam,
                    from: from_beam,
                };
                let network = beam::Parser::check(train, recipe, &config.neural)?;
                Ok((Self::Beam(Box::new(grammar), features, from_beam), network))
            }
            BackendKind::Mst if config.grammar.is_some() => {
                Err(Error::Invalid("the mst back end takes no grammar".to_owned()))
            }
            BackendKind::Mst if from_beam.is_none() => {
                let features = features(from_mst.map(mst::Parser::sources))?;
                let network = mst::Parser::network_use(features.clone())?;
                Ok((Self::Mst(features, from_mst), network))
            }
            _ => Err(Error::Invalid(format!(
                "the model to start from needs `--backend {}`",
                if from_mst.is_some() { "mst" } else { "beam" }
            ))),
        }
    }

    pub(crate) fn features(&mut self) -> &mut Sources {
        let (Self::Beam(_, features, _) | Self::Mst(features, _)) = self;
        features
    }

    pub(crate) fn train(
        self,
        course: &Course,
        dev: &[Sentence],
        config: &Config,
    ) -> Result<Backend> {
        Ok(match self {
            Self::Beam(grammar, features, from) => {
                let recipe =
                    beam::Recipe { grammar: *grammar, features, settings: &config.beam, from };
                Backend::Beam(Box::new(beam::Parser::train(course, dev, recipe)?))
            }
            Self::Mst(features, from) => Backend::Mst(
                mst::Parser::train_in(course, dev, features, &config.mst, from)?.into(),
            ),
        })
    }
}

impl Backend {
    /// With `keep_arcs`, the heads of `sentence` must be part of a tree. `known` is the
    /// tagger's analysis of it, which a parser with the same network need not repeat.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        request: &beam::Request,
        known: Option<Analysis>,
        worker: &mut Worker,
        observer: &dyn Observer,
    ) -> Result<()> {
        match self {
            Self::Mst(parser) => {
                let arcs = parser.advice(sentence, known, observer)?;
                let advice = arcs.as_ref().map(|arcs| arcs as _);
                parser.parse_advised(sentence, request.keep_arcs, advice, &mut worker.mst, observer)
            }
            Self::Beam(parser) => {
                worker.beam.known = known;
                if !request.keep_arcs {
                    return parser.parse(sentence, request, &mut worker.beam, observer);
                }
                let mut parsed = sentence.clone();
                parser.parse(&mut parsed, request, &mut worker.beam, observer)?;
                keep_given(sentence, &parsed);
                Ok(())
            }
        }
    }

    /// Takes over the weight of the network that `pilot` chose on held-out sentences.
    pub(crate) fn adopt_trust(&mut self, pilot: &Self) {
        match (self, pilot) {
            (Self::Beam(parser), Self::Beam(pilot)) => parser.adopt_trust(pilot),
            (Self::Mst(parser), Self::Mst(pilot)) => parser.adopt_trust(pilot),
            _ => {}
        }
    }

    /// Fits confidence to how some parsers do on sentences that they have not seen. Only the beam
    /// gives confidence.
    pub(crate) fn calibrate(
        &mut self,
        held_out: &[(Self, Vec<Sentence>)],
        observer: &dyn Observer,
    ) -> Result<()> {
        let beams = held_out.iter().filter_map(|(parser, sentences)| match parser {
            Self::Beam(parser) => Some((&**parser, &sentences[..])),
            Self::Mst(_) => None,
        });
        if let Self::Beam(parser) = self {
            parser.calibrate(&beams.collect::<Vec<_>>(), observer)?;
        }
        Ok(())
    }

    /// Why the word at `index` gets its arc.
    pub(crate) fn explain(
        &self,
        sentence: &Sentence,
        index: usize,
        request: &beam::Request,
    ) -> Result<Vec<Explanation>> {
        match self {
            Self::Beam(parser) => parser.explain(sentence, index, request),
            Self::Mst(parser) => {
                let arcs = parser.advice(sentence, None, &Silent)?;
                let advice = arcs.as_ref().map(|arcs| arcs as _);
                Ok(Vec::from_iter(parser.explain(sentence, index, request.keep_arcs, advice)))
            }
        }
    }

    /// Whether the templates, the guards or, if that is to be counted, the network read a column of
    /// tags or lemmas.
    pub(crate) fn reads(&self, column: &Attribute, with_network: bool) -> bool {
        let attributes = match self {
            Self::Beam(parser) => parser.attributes(),
            Self::Mst(parser) => parser.attributes(),
        };
        let is_read = |attribute: &Attribute| match attribute {
            Attribute::Feature(_) | Attribute::EachFeature => *column == Attribute::Feats,
            other => other == column,
        };
        attributes.iter().any(is_read)
            || with_network && self.network().is_some_and(|network| network.reads_tags())
    }

    pub(crate) fn network(&self) -> Option<&Arc<Network>> {
        match self {
            Self::Beam(parser) => parser.network(),
            Self::Mst(parser) => parser.network(),
        }
    }

    /// Fails unless `network` is the kind that the templates ask for.
    pub(crate) fn attach(&mut self, network: Option<Arc<Network>>) -> Result<()> {
        match self {
            Self::Beam(parser) => parser.attach(network),
            Self::Mst(parser) => parser.attach(network),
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

/// Completes the arcs of `sentence` with those of `parsed`. A grammar may not be able to build a
/// given arc, so this has the last word.
pub(super) fn keep_given(sentence: &mut Sentence, parsed: &Sentence) {
    mst::vote(sentence, &[Ballot::of(parsed, 1.0)], true);
}
