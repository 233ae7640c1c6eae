//! Trains the action classifier, on the states that an oracle leads it through.

use crate::corpus::{NO_LABEL, Sentence};
use crate::error::Result;
use crate::learn::{DevScore, TrainContext};
use crate::lexicon::Clusters;
use crate::logic::Arena;
use crate::neural::{
    ActionExample, ActionScorer, ActionShape, Network, NetworkOutput, NetworkSpec, OracleKind,
    OutputLayer,
};
use crate::parser::beam::compile::{Engine, NetworkInputs, PAD};
use crate::parser::beam::search::{Item, NodeId, Search};
use crate::template::Keys;
use crate::transition::{Action, Failure, Oracle};

/// The dynamic oracle labels one sentence in this many, and the static oracle the rest.
const DYNAMIC_INTERVAL: usize = 2;
/// The search-based oracle labels one sentence in this many, since it needs a roll-out for each move.
const SEARCH_INTERVAL: usize = 4;
/// The search-based oracle takes quadratic time, so longer sentences keep the static one.
const MAX_SEARCHED_WORDS: usize = 80;

pub(super) struct NetworkTraining<'a> {
    pub(super) engine: &'a Engine,
    pub(super) inputs: &'a NetworkInputs,
    pub(super) oracle: &'a Oracle<'a>,
    /// The oracle's derivation of each training sentence that has one.
    pub(super) derivations: Vec<Option<&'a [Action]>>,
}

impl NetworkTraining<'_> {
    /// Trains the network. If templates read its predictions, this also returns the jackknifed output
    /// for each training sentence.
    pub(super) fn run(
        &self,
        context: &TrainContext,
        spec: &NetworkSpec,
        dev: DevScore<Network>,
    ) -> Result<(Network, Vec<NetworkOutput>)> {
        let Self { engine, inputs, oracle, ref derivations } = *self;
        let usual = if oracle.is_dynamic() && !engine.is_general() {
            OracleKind::Dynamic
        } else {
            OracleKind::Static
        };
        let kind = spec.settings.oracle.unwrap_or(usual);
        let start = |index: usize, scorer| {
            OracleRun::start(self, &context.train[index], context.clusters, scorer)
        };
        let follow = |index: usize| derivations[index].map(|gold| start(index, None).follow(gold));
        let keys = (0..derivations.len()).filter_map(follow).flatten().flat_map(|state| state.keys);
        let classes = [engine.network_moves(), engine.labels.len()];
        let shape = ActionShape::new(inputs.words.len(), keys, classes, spec.settings.hidden);
        // A network has to be of some use before its own choices are worth following.
        let static_epochs = spec.epochs(context) / 4;
        let states = |index: usize, epoch: usize, scorer: ActionScorer| {
            let Some(gold) = derivations[index] else { return Ok(Vec::new()) };
            let is_due =
                |interval| epoch >= static_epochs && (index + epoch).is_multiple_of(interval);
            let short = context.train[index].words.len() <= MAX_SEARCHED_WORDS;
            match kind {
                OracleKind::Search if is_due(SEARCH_INTERVAL) && short => {
                    Ok(start(index, Some(scorer)).roll_out())
                }
                OracleKind::Dynamic if is_due(DYNAMIC_INTERVAL) => {
                    start(index, Some(scorer)).explore(oracle, gold)
                }
                _ => Ok(start(index, None).follow(gold)),
            }
        };
        let layer = OutputLayer::Actions { shape, plain: inputs.no_lstm, examples: &states };
        let network = spec.train(context, &layer, dev)?;
        let jackknifed =
            if inputs.is_read_by_templates { spec.jackknife(context, &layer)? } else { Vec::new() };
        Ok((network, jackknifed))
    }
}

/// The network's inputs at `item`, without the right answers yet.
fn decision(inputs: &NetworkInputs, item: &Item, keys: &mut Keys) -> ActionExample {
    ActionExample {
        words: inputs.positions(item).collect(),
        keys: inputs.keys(item, keys).to_vec(),
        legal: item.network_classes().map(|class| class as u32).collect(),
        ..ActionExample::default()
    }
}

/// Collects what the network should decide in the states of one training sentence, outside any beam.
struct OracleRun<'a> {
    engine: &'a Engine,
    inputs: &'a NetworkInputs,
    sentence: &'a Sentence,
    search: Search,
    keys: Keys,
}

impl<'a> OracleRun<'a> {
    fn start(
        &NetworkTraining { engine, inputs, .. }: &NetworkTraining<'a>,
        sentence: &'a Sentence,
        clusters: &Clusters,
        scorer: Option<ActionScorer>,
    ) -> Self {
        let mut search = Search::default();
        search.start(engine, sentence, clusters, &mut Default::default());
        search.network.load(scorer);
        Self { engine, inputs, sentence, search, keys: Keys::default() }
    }

    /// The only item of `node`. The oracles that call this serve the tabulating engine alone.
    fn item(&mut self, node: NodeId) -> Item<'_> {
        self.search.item(self.engine, node, 0, PAD)
    }

    fn decision(&mut self, node: NodeId) -> ActionExample {
        decision(self.inputs, &self.search.item(self.engine, node, 0, PAD), &mut self.keys)
    }

    /// The static oracle: an example for each state of the `gold` derivation, or for each focus of it.
    fn follow(mut self, gold: &[Action]) -> Vec<ActionExample> {
        let (mut node, mut examples) = (self.search.beam[0], Vec::new());
        for &action in gold {
            for item in self.search.items(self.engine, node, 0) {
                let (decision, rule) =
                    (decision(self.inputs, &item, &mut self.keys), action.rule.into());
                let is_here = item.scores(rule) && item.action(rule, action.label) == action;
                let label = (is_here && action.label != NO_LABEL)
                    .then_some((rule as u32, action.label.into()));
                let correct = vec![if is_here { rule } else { self.engine.moves.len() } as u32];
                examples.push(ActionExample { correct, label, ..decision });
            }
            node = self.search.force(self.engine, node, action);
        }
        examples
    }

    /// The gold label of the arc that `rule` builds at `node`, if that is a gold arc.
    fn gold_label(&mut self, node: NodeId, rule: usize) -> Option<u32> {
        let [head, dependent] = self.item(node).arc(rule)?;
        let word = self.sentence.words.get((dependent as usize).checked_sub(1)?)?;
        let label = self.engine.labels.id(&word.deprel)?;
        (word.head == Some(head as usize)).then_some(label.into())
    }

    /// The dynamic oracle: in each state that the network reaches, the right moves are those that cost
    /// nothing. Where the solver reaches its limit, the rest of the sentence is skipped.
    fn explore(mut self, oracle: &Oracle, gold: &[Action]) -> Result<Vec<ActionExample>> {
        let arena = Arena::default();
        let mut dynamic = oracle.dynamic(self.sentence, gold, &arena);
        let (mut node, mut decisions) = (self.search.beam[0], Vec::new());
        while decisions.len() < self.search.max_steps
            && let Some(chosen) = self.choice(node)
        {
            let costs = match dynamic.costs() {
                Ok(costs) => costs,
                Err(Failure::Error(error)) => return Err(error),
                Err(_) => break,
            };
            let mut decision = self.decision(node);
            let free =
                costs.iter().filter(|action| action.cost == 0).map(|free| free.action.rule.into());
            decision.correct = free.filter(|rule| decision.legal.contains(rule)).collect();
            let arc = costs.iter().find(|action| action.is_gold);
            decision.label = arc.map(|gold| (gold.action.rule.into(), gold.action.label.into()));
            decisions.push(decision);
            node = self.take(node, chosen);
            dynamic.apply(self.search.forest[node].state.last);
        }
        Ok(decisions)
    }

    /// Takes `rule` with the network's label.
    fn take(&mut self, node: NodeId, rule: usize) -> NodeId {
        let action = self.item(node).likeliest_action(rule);
        self.search.force(self.engine, node, action)
    }

    /// The index of the rule that the network finds likeliest, unless the parse is over.
    fn choice(&mut self, node: NodeId) -> Option<usize> {
        if self.search.forest[node].is_final { None } else { self.item(node).likeliest_rule() }
    }

    /// How many gold arcs are built by taking `rule` and letting the network finish the parse.
    fn finish(&mut self, mut node: NodeId, mut rule: usize) -> usize {
        let mut right = 0;
        for _ in 0..self.search.max_steps {
            right += usize::from(self.gold_label(node, rule).is_some());
            node = self.take(node, rule);
            let Some(next) = self.choice(node) else { break };
            rule = next;
        }
        right
    }

    /// The search-based oracle: in each state that the network reaches, the right moves are those
    /// from which it goes on to the best tree.
    fn roll_out(mut self) -> Vec<ActionExample> {
        let (mut node, mut decisions) = (self.search.beam[0], Vec::new());
        while decisions.len() < self.search.max_steps
            && let Some(chosen) = self.choice(node)
        {
            let mut decision = self.decision(node);
            if decision.legal.len() > 1 {
                let finish = |&rule: &u32| (self.finish(node, rule as usize), rule);
                let outcomes: Vec<_> = decision.legal.iter().map(finish).collect();
                let most = outcomes.iter().map(|&(right, _)| right).max();
                let best = outcomes.iter().filter(|&&(right, _)| Some(right) == most);
                decision.correct = best.map(|&(_, rule)| rule).collect();
            }
            let labelled = |&rule: &u32| Some((rule, self.gold_label(node, rule as usize)?));
            decision.label = decision.legal.iter().find_map(labelled);
            decisions.push(decision);
            node = self.take(node, chosen);
        }
        decisions
    }
}
