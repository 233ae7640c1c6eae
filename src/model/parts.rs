//! The trained parts of a model. They are reference-counted, so a copy of the whole is cheap.

use std::sync::Arc;

use super::Tagset;
use super::pool::Pool;
use crate::config::Step;
use crate::constraints::Enforced;
use crate::lexicon::Clusters;
use crate::neural::Network;
use crate::orthography::Orthography;
use crate::parser::mst::Splitter;
use crate::parser::{GraphParser, Parser};
use crate::stored::TrainingRecord;
use crate::syntax::Sources;
use crate::tagger::{NeuralTagger, Tagger};
use crate::tokenizer::Tokenizer;

#[derive(Clone, Default)]
pub(crate) struct Parts {
    pub(crate) record: TrainingRecord,
    /// The format of the file that the model was opened from. It is `None` after a training.
    pub(crate) format: Option<u64>,
    pub(crate) tokenizer: Option<Arc<Tokenizer>>,
    /// Present if sentences are segmented jointly with parsing.
    pub(crate) splitter: Option<Arc<Splitter>>,
    /// The spelling that the tagger and the parsers read. Without one, they read words as written.
    pub(crate) orthography: Option<Arc<Orthography>>,
    /// Empty if the model was trained without word vectors.
    pub(crate) clusters: Arc<Clusters>,
    pub(crate) tagger: Option<Tagger>,
    pub(crate) neural_tagger: Option<NeuralTagger>,
    /// The neural tagger's network. It is `None` if the neural tagger shares the parser's.
    pub(crate) tagger_network: Option<Arc<Network>>,
    pub(crate) parser: Option<Arc<Parser>>,
    pub(crate) parser_network: Option<Arc<Network>>,
    /// The parser that adds enhanced dependencies to the trees.
    pub(crate) graph: Option<Arc<GraphParser>>,
    /// The constraints that the parser's trees are made to keep.
    pub(crate) constraints: Option<Arc<Enforced>>,
    /// The tags that the parser was trained on. They are unknown for a parser of format 1 that has
    /// no tagger.
    pub(crate) tagset: Option<Arc<Tagset>>,
    /// A note for the output, if the model was chosen for a language that has none. It is not stored.
    pub(crate) back_off: Option<String>,
    /// The idle per-thread buffers, which all annotators of this model share.
    pub(crate) workers: Pool,
}

impl Parts {
    /// The network whose scores a step reads.
    pub(crate) fn network(&self, step: Step) -> Option<&Arc<Network>> {
        match step {
            Step::Tagger if self.neural_tagger.is_some() => {
                self.tagger_network.as_ref().or(self.parser_network.as_ref())
            }
            Step::Parser => self.parser_network.as_ref(),
            _ => None,
        }
    }

    /// The grammar, template and constraint files of each step.
    pub(super) fn sources(&self) -> Vec<(Step, &Sources)> {
        let tokenizer = self.tokenizer.iter().map(|part| (Step::Tokenizer, part.sources()));
        let splitter = self.splitter.iter().map(|part| (Step::Tokenizer, part.sources()));
        let tagger = self.tagger.iter().map(|part| (Step::Tagger, part.sources()));
        let parser = self.parser.iter().flat_map(|parser| parser.sources());
        let constraints = self.constraints.iter().map(|part| part.sources());
        let parser = parser
            .chain(self.graph.iter().flat_map(|part| part.sources()))
            .chain(constraints)
            .map(|sources| (Step::Parser, sources));
        tokenizer.chain(splitter).chain(tagger).chain(parser).collect()
    }
}
