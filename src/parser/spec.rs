//! The parser that is to be trained, with either back end.

use super::{Parser, beam, mst};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::TrainContext;
use crate::neural::{self, Network, NetworkSpec, NetworkUse};
use crate::syntax::Sources;

#[derive(Clone)]
pub(crate) enum ParserSpec<'a> {
    Beam(Box<beam::BeamSpec<'a>>),
    Mst(mst::MstSpec<'a>),
}

impl ParserSpec<'_> {
    pub(crate) fn templates(&self) -> &Sources {
        match self {
            Self::Beam(spec) => &spec.templates,
            Self::Mst(spec) => &spec.templates,
        }
    }

    /// Finds the mistakes in the grammar and the templates, without training. It returns how the
    /// templates use a network, if they have one.
    pub(crate) fn check(
        &self,
        train: &[Sentence],
        neural: &neural::Settings,
    ) -> Result<Option<NetworkUse>> {
        match self {
            Self::Beam(spec) => spec.check(train, neural),
            Self::Mst(spec) => spec.check(),
        }
    }

    /// Trains the parser and, if its templates ask for one, the network whose scores it reads.
    pub(crate) fn train(
        &self,
        context: &TrainContext,
        network: &NetworkSpec,
    ) -> Result<(Parser, Option<Network>)> {
        let beam = |(parser, network)| (Parser::Beam(Box::new(parser)), network);
        let mst = |(parser, network)| (Parser::Mst(Box::new(parser)), network);
        match self {
            Self::Beam(spec) => spec.train(context, network).map(beam),
            Self::Mst(spec) => spec.train(context, network).map(mst),
        }
    }
}
