//! A trained parser, with either back end.

use super::{Ballot, Request, beam, mst, vote};
use crate::constraints::HeadCosts;
use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::linear::WeightTally;
use crate::neural::Network;
use crate::syntax::Sources;
use crate::template::{Attribute, Explanation};

#[derive(Clone)]
pub(crate) enum Parser {
    Beam(Box<beam::Parser>),
    Mst(Box<mst::Parser>),
}

/// One thread's buffers for one parser.
#[derive(Default)]
pub(crate) struct Worker {
    pub(crate) beam: beam::Worker,
    pub(crate) mst: mst::Worker,
}

impl Parser {
    pub(crate) fn as_beam(&self) -> Option<&beam::Parser> {
        if let Self::Beam(parser) = self { Some(parser) } else { None }
    }

    pub(crate) fn as_mst(&self) -> Option<&mst::Parser> {
        if let Self::Mst(parser) = self { Some(parser) } else { None }
    }

    /// Gives `sentence` one tree. With `keep_arcs`, the given heads must be part of some tree.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        match self {
            Self::Mst(parser) => parser.parse(sentence, request, &mut worker.mst),
            Self::Beam(parser) if request.keep_arcs => {
                let mut parsed = sentence.clone();
                parser.parse(&mut parsed, request, &mut worker.beam)?;
                keep_given_arcs(sentence, &parsed);
                Ok(())
            }
            Self::Beam(parser) => parser.parse(sentence, request, &mut worker.beam),
        }
    }

    /// Copies what `pilot` chose on held-out sentences, such as the network's weight.
    pub(crate) fn adopt_choices(&mut self, pilot: &Self) {
        match (self, pilot) {
            (Self::Beam(parser), Self::Beam(pilot)) => parser.adopt_choices(pilot),
            (Self::Mst(parser), Self::Mst(pilot)) => parser.adopt_network_weight(pilot),
            _ => {}
        }
    }

    /// Why the word at `index` gets its arc.
    pub(crate) fn explain(
        &self,
        sentence: &Sentence,
        index: usize,
        request: &Request,
    ) -> Result<Vec<Explanation>> {
        match self {
            Self::Beam(parser) => parser.explain(sentence, index, request),
            Self::Mst(parser) => Ok(Vec::from_iter(parser.explain(sentence, index, request))),
        }
    }

    /// Adds the features that the parser meets in `sentence` to `tally`.
    pub(crate) fn tally_weights(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
        tally: &mut WeightTally,
    ) -> Result<()> {
        match self {
            Self::Beam(parser) => parser.tally_weights(sentence, request, &mut worker.beam, tally),
            Self::Mst(parser) => parser.tally_weights(sentence, request, &mut worker.mst, tally),
        }
    }

    /// The number of features that have weights.
    pub(crate) fn feature_count(&self) -> usize {
        match self {
            Self::Beam(parser) => parser.size(),
            Self::Mst(parser) => parser.feature_count(),
        }
    }

    /// Each template that training may drop, and whether it has no weights at all for that reason.
    pub(crate) fn droppable_templates(&self) -> Vec<(String, bool)> {
        self.as_beam().map(beam::Parser::droppable_templates).unwrap_or_default()
    }

    /// Whether the parser's templates or guards (the conditions of rules) read this CoNLL-U `column`.
    pub(crate) fn reads(&self, column: &Attribute) -> bool {
        let attributes = match self {
            Self::Beam(parser) => parser.attributes(),
            Self::Mst(parser) => parser.attributes(),
        };
        attributes.into_iter().flatten().any(|attribute| match attribute {
            Attribute::Feature(_) | Attribute::EachFeature => *column == Attribute::Feats,
            other => other == column,
        })
    }

    /// Whether `network` has the outputs that the templates ask for, or is absent if they ask for none.
    pub(crate) fn fits(&self, network: Option<&Network>) -> bool {
        match self {
            Self::Beam(parser) => parser.fits(network),
            Self::Mst(parser) => parser.fits(network),
        }
    }

    pub(crate) fn sources(&self) -> Vec<&Sources> {
        match self {
            Self::Beam(parser) => vec![parser.grammar(), parser.features()],
            Self::Mst(parser) => vec![parser.sources()],
        }
    }

    /// The groups of templates that make a difference to this parser.
    pub(crate) fn groups_in_use(&self) -> Vec<String> {
        match self {
            Self::Beam(parser) => parser.groups_in_use(),
            Self::Mst(parser) => parser.groups_in_use(),
        }
    }

    /// The parser's line in `dyparse info`.
    pub(crate) fn describe(&self) -> String {
        let (name, size) =
            (if self.as_beam().is_some() { "beam" } else { "mst" }, self.feature_count());
        format!("{name} back end, {} labels, {size} features", self.labels().len())
    }

    pub(crate) fn labels(&self) -> &Labels {
        match self {
            Self::Beam(parser) => parser.labels(),
            Self::Mst(parser) => parser.labels(),
        }
    }
}

/// The other arcs that a parser considered in the search that its worker ran last.
pub(crate) struct ArcAlternatives<'a> {
    parser: &'a Parser,
    worker: &'a mut Worker,
    moves: beam::ArcMoves,
}

impl<'a> ArcAlternatives<'a> {
    pub(crate) fn new(parser: &'a Parser, worker: &'a mut Worker) -> Self {
        Self { parser, worker, moves: Default::default() }
    }

    /// The heads that were scored for the word at this position, counted from 1.
    pub(crate) fn heads(&mut self, word: u32) -> Vec<HeadCosts> {
        match self.parser {
            Parser::Beam(parser) => parser.head_costs(word, &mut self.moves, &mut self.worker.beam),
            Parser::Mst(parser) => parser.head_costs(word, &self.worker.mst),
        }
    }
}

/// Completes the given arcs of `sentence` with those of `parsed`. The beam's search alone cannot
/// guarantee the given arcs, because its grammar may be unable to build them.
pub(crate) fn keep_given_arcs(sentence: &mut Sentence, parsed: &Sentence) {
    vote(sentence, &[Ballot::of(parsed)], true);
}
