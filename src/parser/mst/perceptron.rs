//! Learns the weights of a graph-based parser. The pruner is trained first. On the arcs that it
//! keeps, the two passes are then trained as one averaged structured perceptron (McDonald, Pereira,
//! Ribarov and Hajič 2005), with a margin and feature dropout.

use super::passes::Pass;
use super::prune::{Candidates, arc_scores};
use super::search::{ArcUse, ScoredArc, Scoring, UNLABELLED, class};
use super::{Parser, Settings, Worker};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::figures::percent;
use crate::learn::{DevScore, Epochs, TrainContext};
use crate::linear::{Perceptron, UNIT, WeightTable};
use crate::neural::{ArcScores, NetworkOutput};
use crate::parser::Request;
use crate::parser::dev_eval::{DEV_LAS, dev_las};
use crate::random::Random;

const PRUNER_EPOCHS: usize = 3;
/// [`Settings::prune`] for the pruner, which is lower because the pruner's updates are smaller.
const PRUNER_MIN_WEIGHT: f32 = 0.3;
/// An epoch goes over a very small treebank several times, until it has seen this many words.
const MIN_WORDS: usize = 500;

/// What the pruner and the perceptron learn from. The heads of the training data have no cycle.
pub(super) struct PerceptronTraining<'a> {
    pub(super) context: &'a TrainContext<'a>,
    pub(super) settings: &'a Settings,
    pub(super) from: Option<&'a Parser>,
    /// The jackknifed output of the network for each training sentence. It is empty if none is used.
    pub(super) on_train: &'a [NetworkOutput],
    /// The output of the network for each dev sentence. It is empty if none is used.
    pub(super) on_dev: &'a [NetworkOutput],
}

pub(super) fn freeze(weights: &Perceptron, prune: f32) -> WeightTable {
    weights.freeze(weights.largest_scale(), prune)
}

fn attached_words(sentences: &[Sentence]) -> usize {
    sentences.iter().flat_map(Sentence::words).filter(|word| word.head.is_some()).count()
}

impl PerceptronTraining<'_> {
    /// Gives an untrained parser its weights.
    pub(super) fn run(&self, mut parser: Parser) -> Result<Parser> {
        let TrainContext { train, seed, .. } = *self.context;
        let repeats = MIN_WORDS.div_ceil(attached_words(train));
        let mut order: Vec<_> = (0..train.len()).cycle().take(train.len() * repeats).collect();
        let mut random = Random::new(seed);
        parser.pruner = self.train_pruner(&parser, &mut order, &mut random)?;
        self.train_passes(&parser, &mut order, &mut random)
    }

    fn request<'a>(&'a self, network: Option<&'a NetworkOutput>) -> Request<'a> {
        Request::new(self.context.clusters, network, self.context.observer)
    }

    fn train_pruner(
        &self,
        parser: &Parser,
        order: &mut [usize],
        random: &mut Random,
    ) -> Result<WeightTable> {
        let (TrainContext { train, observer, .. }, mut worker) = (*self.context, Worker::default());
        let epochs = PRUNER_EPOCHS.min(self.settings.epochs);
        let learn = |weights: &mut Perceptron, epoch| {
            random.shuffle(order);
            for (done, &index) in order.iter().enumerate() {
                observer.advance("pruner", done, order.len())?;
                if !self.context.is_in_epoch(index, epoch, epochs) {
                    continue;
                }
                let request = self.request(self.on_train.get(index));
                worker.load(parser, &train[index], &request, ArcUse::Learn);
                worker.pruner(parser, &request).learn(weights, random)?;
                worker.context.check()?;
                weights.tick();
            }
            Ok(())
        };
        let mut weights = Perceptron::starting_from(self.from.map(|old| &old.pruner), 1);
        let epochs = Epochs::new("pruner", epochs, observer);
        epochs.run(&mut weights, learn, |weights| freeze(weights, PRUNER_MIN_WEIGHT), None)
    }

    /// The candidate arcs of each sentence. They include the gold arcs that are to be learned.
    fn prune(
        &self,
        parser: &Parser,
        sentences: &[Sentence],
        network: &[NetworkOutput],
        arc_use: ArcUse,
    ) -> Result<Vec<Candidates>> {
        let (observer, mut worker) = (self.context.observer, Worker::default());
        let prune = |(index, sentence)| {
            observer.advance("pruner", index + 1, sentences.len())?;
            let request = self.request(network.get(index));
            worker.load(parser, sentence, &request, arc_use);
            worker.pruner(parser, &request).prune()?;
            Ok(worker.candidates.clone())
        };
        sentences.iter().enumerate().map(prune).collect()
    }

    fn train_passes(
        &self,
        parser: &Parser,
        order: &mut [usize],
        random: &mut Random,
    ) -> Result<Parser> {
        let (TrainContext { train, dev, observer, .. }, settings) = (*self.context, self.settings);
        let candidates = self.prune(parser, train, self.on_train, ArcUse::Learn)?;
        let dev_candidates = self.prune(parser, dev, self.on_dev, ArcUse::Ignore)?;
        let attached = attached_words(dev);
        if attached > 0 && !parser.many_roots {
            observer.note(recall_note(dev, &dev_candidates, attached));
        }
        let step = if parser.many_roots { "joint" } else { "parser" };
        let mut worker = Worker::default();
        let learn = |weights: &mut Perceptron, epoch| {
            random.shuffle(order);
            for (done, &index) in order.iter().enumerate() {
                observer.advance(step, done, order.len())?;
                if !self.context.is_in_epoch(index, epoch, settings.epochs) {
                    continue;
                }
                worker.candidates.clone_from(&candidates[index]);
                weights.drop_out(settings.dropout, random.next());
                self.learn(parser, weights, index, &mut worker)?;
                weights.tick();
            }
            Ok(())
        };
        let score = &mut |parser: &Parser| {
            dev_las(self.context, self.on_dev, |index, sentence, request, worker: &mut Worker| {
                worker.load(parser, sentence, request, ArcUse::Ignore);
                worker.candidates.clone_from(&dev_candidates[index]);
                parser.decode(request, worker)?;
                parser.write_tree(sentence, request, worker);
                Ok(())
            })
        };
        let dev_score = (attached > 0).then_some(DevScore { metric: DEV_LAS, score });
        let frozen = |weights: &Perceptron| Parser {
            weights: freeze(weights, settings.prune),
            ..parser.clone()
        };
        let start = self.from.map(|old| &old.weights);
        let mut weights = Perceptron::starting_from(start, parser.labels.len() + 1);
        Epochs::new(step, settings.epochs, observer).run(&mut weights, learn, frozen, dev_score)
    }

    /// Learns from the training sentence at `index`, whose candidate arcs are in `worker`. The scores of
    /// the second pass include those of the first, so the second tree's mistakes update both.
    fn learn(
        &self,
        parser: &Parser,
        weights: &mut Perceptron,
        index: usize,
        worker: &mut Worker,
    ) -> Result<()> {
        let (request, passes) = (&self.request(self.on_train.get(index)), &parser.passes);
        let margin = self.settings.margin * UNIT as f32;
        let margins = [margin as i32, (margin * 0.5) as i32];
        let scoring = Scoring { parser, request, weights, margins };
        worker.load(parser, &self.context.train[index], request, ArcUse::Learn);
        worker.first_pass(&scoring)?;
        let first_tree = worker.tree.clone();
        worker.second_pass(&scoring)?;
        let (second_tree, network) = (worker.tree.clone(), arc_scores(request));
        update(weights, &passes.first, &first_tree, network, worker);
        if !passes.second.templates.is_empty() {
            update(weights, &passes.first, &second_tree, network, worker);
            update(weights, &passes.second, &second_tree, network, worker);
        }
        worker.context.check()
    }
}

/// Moves the weights of one pass away from the arcs of `tree`, towards the gold arcs.
fn update(
    weights: &mut Perceptron,
    pass: &Pass,
    tree: &[ScoredArc],
    network: Option<&ArcScores>,
    worker: &mut Worker,
) {
    let Worker { context, scorer, gold, .. } = worker;
    for ((dep, gold), found) in (1..).zip(gold.iter()).zip(tree) {
        let Some(head) = gold.head else { continue };
        let mut change = |head, label, amount| {
            let arc = context.arc(head, dep, network);
            let arc = if pass.reads_tree { arc.with_siblings() } else { arc };
            if gold.head != Some(found.head) {
                weights.update(pass.unlabelled.keys(&arc, &mut scorer.keys), UNLABELLED, amount);
            }
            if gold.label.is_some() {
                weights.update(pass.labelled.keys(&arc, &mut scorer.keys), class(label), amount);
            }
        };
        let label = gold.label.unwrap_or(found.label);
        if (head, label) != (found.head, found.label) {
            change(head, label, UNIT);
            change(found.head, found.label, -UNIT);
        }
    }
}

fn recall_note(dev: &[Sentence], candidates: &[Candidates], attached: usize) -> String {
    let (mut kept, mut gold, mut words) = (0, 0, 0);
    for (sentence, arcs) in dev.iter().zip(candidates) {
        let is_gold = |&&(head, dep): &&(u32, u32)| {
            sentence.words[dep as usize - 1].head == Some(head as usize)
        };
        gold += arcs.iter().filter(is_gold).count();
        kept += arcs.len();
        words += sentence.words.len();
    }
    let (share, each) = (percent(gold, attached), kept as f64 / words as f64);
    format!(
        "the pruner keeps {share:.2}% of the gold arcs on dev, with {each:.1} heads for each word"
    )
}
