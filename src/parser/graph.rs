//! Enhanced dependencies. A second beam parser, whose grammar says `graph.`, reads the basic tree and builds DEPS.

use super::beam::{self, BeamSpec};
use super::request::Request;
use crate::corpus::{Sentence, Simplifier};
use crate::error::{Error, Result};
use crate::learn::TrainContext;
use crate::lexicon::Clusters;
use crate::linear::WeightTally;
use crate::neural::{self, NetworkSpec};
use crate::progress::Observer;
use crate::stored::{self, Store, require};
use crate::syntax::Sources;
use crate::template::Explanation;
use crate::transition::MAX_GENERAL_WORDS;

#[derive(Clone)]
pub(crate) struct GraphParser {
    parser: beam::Parser,
    simplifier: Simplifier,
}

/// The graph parser reads the words as they were written, so the model's clusters do not apply.
fn request(observer: &dyn Observer) -> Request<'_> {
    Request::new(Clusters::none(), None, observer)
}

impl GraphParser {
    /// The names of the shipped grammar and templates.
    #[cfg(feature = "cli")]
    pub(crate) const GRAMMAR: &str = "enhanced";
    pub(crate) const FEATURES: &str = "graph";

    pub(crate) fn beam(&self) -> &beam::Parser {
        &self.parser
    }

    pub(crate) fn sources(&self) -> [&Sources; 2] {
        [self.parser.grammar(), self.parser.features()]
    }

    /// Gives a sentence that has a whole tree a connected graph. Words that have DEPS keep it.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        observer: &dyn Observer,
        worker: &mut beam::Worker,
    ) -> Result<()> {
        if sentence.words.iter().all(|word| word.deps != "_") {
            return Ok(());
        } else if sentence.has_enhanced() {
            let mut bare = sentence.clone();
            bare.drop_enhanced();
            return self
                .parse(&mut bare, observer, worker)
                .map(|()| sentence.fill_deps_from(&bare));
        }
        match self.parser.check_length(sentence) {
            Ok(()) => self.parser.parse(sentence, &request(observer), worker)?,
            Err(error) => observer.warn(format!("{error}; its graph is a copy of its tree")),
        }
        self.simplifier.complete(sentence);
        Ok(())
    }

    /// The search for the graph of `tree`. If `gold` has a graph, its derivation is followed.
    pub(crate) fn trace(
        &self,
        tree: &Sentence,
        gold: &Sentence,
        observer: &dyn Observer,
    ) -> Result<String> {
        let mut sentence = tree.clone();
        sentence.set_edges(self.simplifier.simplify(gold));
        self.parser.trace(&sentence, &request(observer))
    }

    /// Adds the features that the search for the graph of `tree` meets to `tally`.
    pub(crate) fn tally_weights(
        &self,
        tree: &Sentence,
        observer: &dyn Observer,
        worker: &mut beam::Worker,
        tally: &mut WeightTally,
    ) -> Result<()> {
        match self.parser.check_length(tree) {
            Ok(()) => self.parser.tally_weights(tree, &request(observer), worker, tally),
            Err(_) => Ok(()),
        }
    }

    /// Why the word at `index` got each of its arcs.
    pub(crate) fn explain(
        &self,
        tree: &Sentence,
        index: usize,
        observer: &dyn Observer,
    ) -> Result<Vec<Explanation>> {
        self.parser.explain(tree, index, &request(observer))
    }
}

impl Store for GraphParser {
    type Stored = stored::GraphParser;

    fn store(&self) -> Self::Stored {
        stored::GraphParser { parser: self.parser.store(), simplifier: self.simplifier.store() }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let parser = beam::Parser::restore(stored.parser)?;
        require(parser.is_graph() && parser.fits(None), "its grammar builds no graph")?;
        Ok(Self { parser, simplifier: Store::restore(stored.simplifier)? })
    }
}

/// The graph parser that is to be trained.
#[derive(Clone)]
pub(crate) struct GraphSpec<'a>(pub(crate) BeamSpec<'a>);

impl GraphSpec<'_> {
    /// Finds the mistakes in the grammar, the templates and the graphs, without training.
    pub(crate) fn check(&self, train: &[Sentence], neural: &neural::Settings) -> Result<()> {
        let [grammar, templates] =
            [self.0.grammar.sources(), &self.0.templates].map(|it| it.name(0));
        if !self.0.grammar.is_graph() {
            return Err(Error::Invalid(format!(
                "{grammar} builds trees: a grammar of graphs says `graph.`"
            )));
        }
        match self.0.check(&Simplifier::learn(train)?.1, neural)? {
            Some(_) => Err(Error::Invalid(format!(
                "{templates}: the templates of a graph cannot have a network"
            ))),
            None => Ok(()),
        }
    }

    /// Trains on the gold tags and trees of the sentences that have a graph.
    pub(crate) fn train(
        &self,
        context: &TrainContext,
        neural: &neural::Settings,
    ) -> Result<GraphParser> {
        let (simplifier, mut train) = Simplifier::learn(context.train)?;
        let mut dev = simplifier.simplify_all(context.dev)?;
        for sentences in [&mut train, &mut dev].into_iter().filter(|_| self.0.grammar.is_general())
        {
            sentences.retain(|sentence| sentence.words.len() <= MAX_GENERAL_WORDS);
        }
        if let unused @ 1.. = context.train.len() - train.len() {
            context.observer.note(format!(
                "graph: {unused} sentences are left out, as they lack a whole tree or DEPS for some word, or are too long"
            ));
        }
        if dev.is_empty() {
            context.observer.note("graph: there are no dev graphs, so the last epoch is kept");
        }
        let (train, dev) = (&train, &dev);
        let context =
            TrainContext { train, dev, clusters: Clusters::none(), tradeoff: None, ..*context };
        let network = NetworkSpec { settings: neural, tags: None, from: None, transformer: None };
        Ok(GraphParser { parser: self.0.train(&context, &network)?.0, simplifier })
    }
}
