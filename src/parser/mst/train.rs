//! Training: first the pruner, and then an averaged structured perceptron on what it keeps
//! (McDonald, Pereira, Ribarov and Hajič 2005), with a margin and feature dropout.

use super::program::{Pass, Program};
use super::prune::{Candidates, Cut};
use super::search::{Choice, Costs, Model, UNLABELLED, class};
use super::{Advice, Advised, Parser, Settings, Worker};
use crate::corpus::{Labels, Sentence};
use crate::error::{Error, Result};
use crate::linear::{Perceptron, Table, UNIT};
use crate::progress::{Event, Observer};
use crate::random::Random;
use crate::syntax::Sources;
use crate::template::Constants;

const PRUNER_EPOCHS: usize = 3;
/// The pruner's own value of [`Settings::prune`], as its steps are smaller.
const PRUNER_PRUNE: f32 = 0.3;
/// An epoch goes over a very small treebank several times, until it has seen this many words.
const MIN_WORDS: usize = 500;

/// How a parser is to be trained.
pub(super) struct Course<'a> {
    pub(super) settings: &'a Settings,
    pub(super) seed: u64,
    pub(super) from: Option<&'a Parser>,
    /// Whether each sentence of the data is a passage with several roots.
    pub(super) running: bool,
}

impl Parser {
    /// Learns from the heads and labels that `train` has, and keeps the epoch that is best on
    /// `dev`, or the last if that is empty. `from` is a parser to go on from.
    pub(crate) fn train(
        train: &[Sentence],
        dev: &[Sentence],
        features: Sources,
        settings: &Settings,
        seed: u64,
        from: Option<&Self>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let [train, dev] = [train, dev].map(|sentences| Advised { sentences, advice: &[] });
        Self::train_advised(train, dev, features, settings, seed, from, observer)
    }

    /// Trains on top of advice. The advice on `train` should come from a model that has not seen
    /// those sentences, and number its labels as [`Labels::collect`] does.
    pub(crate) fn train_advised(
        train: Advised,
        dev: Advised,
        features: Sources,
        settings: &Settings,
        seed: u64,
        from: Option<&Self>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        train.sentences.iter().try_for_each(|sentence| sentence.check_tree(true))?;
        Self::fit([train, dev], features, Course { settings, seed, from, running: false }, observer)
    }

    /// The heads of the training data have no cycle.
    pub(super) fn fit(
        [train, dev]: [Advised; 2],
        features: Sources,
        course: Course,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let Course { settings, seed, from, running } = course;
        settings.check()?;
        let words = train.sentences.iter().flat_map(Sentence::words);
        let attached = words.filter(|word| word.head.is_some()).count();
        if attached == 0 {
            return Err(Error::Invalid("no word of the training data has a HEAD".into()));
        }
        let (mut labels, constants) = match from {
            Some(old) => (old.labels.clone(), Constants::stored(old.program.constants.clone())),
            None => (Labels::collect(train.sentences)?, Constants::of(train.sentences)),
        };
        labels.extend(train.sentences)?;
        let start = |table: Option<&Table>, width| {
            table.map_or_else(|| Perceptron::new(width), |table| Perceptron::resume(table, width))
        };
        let pruner = start(from.map(|old| &old.pruner), 1);
        let weights = start(from.map(|old| &old.weights), labels.len() + 1);
        let parser = Self {
            program: Program::compile(features, constants)?,
            labels,
            pruner: freeze(&pruner, 0.0),
            weights: freeze(&weights, 0.0),
            cut: Cut { candidates: settings.candidates, threshold: settings.threshold },
            trust: settings.trust,
            running,
            network: None,
        };
        let count = train.sentences.len();
        let order = (0..count).cycle().take(count * MIN_WORDS.div_ceil(attached)).collect();
        let (random, worker) = (Random::new(seed), Worker::default());
        let mut trainer = Trainer { parser, train, settings, observer, order, random, worker };
        trainer.train_pruner(pruner)?;
        trainer.train_scorer(weights, dev)?;
        Ok(trainer.parser)
    }
}

fn freeze(weights: &Perceptron, prune: f32) -> Table {
    weights.freeze(weights.finest_unit(), prune)
}

struct Trainer<'a> {
    parser: Parser,
    train: Advised<'a>,
    settings: &'a Settings,
    observer: &'a dyn Observer,
    order: Vec<usize>,
    random: Random,
    worker: Worker,
}

impl Trainer<'_> {
    fn step(&self) -> &'static str {
        if self.parser.running { "joint" } else { "parser" }
    }

    fn train_pruner(&mut self, mut weights: Perceptron) -> Result<()> {
        for _ in 0..PRUNER_EPOCHS.min(self.settings.epochs) {
            self.random.shuffle(&mut self.order);
            for (done, &index) in self.order.iter().enumerate() {
                self.observer.advance("pruner", done, self.order.len())?;
                let (sentence, advice) = self.train.get(index);
                self.worker.load(&self.parser.model(advice), sentence, false, true);
                let (mut pruner, [_, gold], _) = self.worker.pruner(&self.parser.program, advice);
                pruner.learn(&mut weights, gold, &mut self.random, self.observer)?;
                weights.tick();
            }
        }
        self.parser.pruner = freeze(&weights, PRUNER_PRUNE);
        Ok(())
    }

    /// The candidates of each sentence, with the known heads added if the parser is to `learn`.
    fn prune(&mut self, data: Advised, learn: bool) -> Result<Vec<Candidates>> {
        let Self { parser, worker, observer, .. } = self;
        let prune = |index| {
            observer.advance("pruner", index, data.sentences.len())?;
            let (sentence, advice) = data.get(index);
            worker.load(&parser.model(advice), sentence, false, learn);
            let (mut pruner, [given, gold], kept) = worker.pruner(&parser.program, advice);
            pruner.prune(&parser.pruner, parser.cut, given, kept, *observer)?;
            kept.arcs.extend((1..).zip(gold).filter_map(|(dep, gold)| Some((gold.head?, dep))));
            kept.tidy();
            Ok(kept.clone())
        };
        (0..data.sentences.len()).map(prune).collect()
    }

    fn train_scorer(&mut self, mut weights: Perceptron, dev: Advised) -> Result<()> {
        let (candidates, dev_candidates) = (self.prune(self.train, true)?, self.prune(dev, false)?);
        let words = dev.sentences.iter().flat_map(Sentence::words);
        let attached = words.filter(|word| word.head.is_some()).count();
        if attached > 0 && !self.parser.running {
            self.observer.note(recall(dev.sentences, &dev_candidates, attached));
        }
        let (epochs, mut best) = (self.settings.epochs, 0);
        for epoch in 1..=epochs {
            self.random.shuffle(&mut self.order);
            for done in 0..self.order.len() {
                self.observer.advance(self.step(), done, self.order.len())?;
                let index = self.order[done];
                self.worker.candidates.arcs.clone_from(&candidates[index].arcs);
                weights.drop_out(self.settings.dropout, self.random.next());
                self.learn(&mut weights, index)?;
                weights.tick();
            }
            if attached > 0 {
                let table = freeze(&weights, self.settings.prune);
                let right = self.evaluate(&table, dev, &dev_candidates)?;
                let score = 100.0 * right as f64 / attached as f64;
                self.observer.event(Event::Epoch {
                    step: self.step(),
                    epoch,
                    epochs,
                    metric: "LAS",
                    score,
                });
                if right >= best {
                    (best, self.parser.weights) = (right, table);
                }
            } else if epoch == epochs {
                self.parser.weights = freeze(&weights, self.settings.prune);
            }
        }
        Ok(())
    }

    /// The revision's scores include the draft's, so its mistakes correct both passes.
    fn learn(&mut self, weights: &mut Perceptron, index: usize) -> Result<()> {
        let ((sentence, advice), worker) = (self.train.get(index), &mut self.worker);
        let Parser { program, labels, trust, running, .. } = &self.parser;
        let model = Model { program, labels, weights, advice, trust: *trust, running: *running };
        let margin = self.settings.margin * UNIT as f32;
        let costs = Costs { head: margin as i32, label: (margin * 0.5) as i32 };
        worker.load(&model, sentence, false, true);
        worker.draft(&model, costs, self.observer)?;
        let draft = worker.tree.clone();
        worker.revise(&model, costs, self.observer)?;
        let revision = worker.tree.clone();
        update(weights, &program.draft, false, &draft, advice, worker);
        if !program.revise.templates.is_empty() {
            update(weights, &program.draft, false, &revision, advice, worker);
            update(weights, &program.revise, true, &revision, advice, worker);
        }
        Ok(())
    }

    /// The number of words that get their head and, subtypes aside, their label.
    fn evaluate(
        &mut self,
        weights: &Table,
        dev: Advised,
        candidates: &[Candidates],
    ) -> Result<usize> {
        let mut right = 0;
        for (index, candidates) in candidates.iter().enumerate() {
            self.observer.advance(self.step(), index, dev.sentences.len())?;
            let (sentence, advice) = dev.get(index);
            let model = Model { weights, ..self.parser.model(advice) };
            self.worker.load(&model, sentence, false, false);
            self.worker.candidates.arcs.clone_from(&candidates.arcs);
            self.worker.draft(&model, Costs::default(), self.observer)?;
            self.worker.revise(&model, Costs::default(), self.observer)?;
            for (word, arc) in sentence.words.iter().zip(&self.worker.tree) {
                let label = model.labels.name(arc.label).split(':').next();
                let labelled = word.deprel == "_" || word.deprel.split(':').next() == label;
                right += usize::from(word.head == Some(arc.head as usize) && labelled);
            }
        }
        Ok(right)
    }
}

/// Moves the weights of one pass from the arcs of `tree` towards the known ones.
fn update(
    weights: &mut Perceptron,
    pass: &Pass,
    in_draft: bool,
    tree: &[Choice],
    advice: Option<&dyn Advice>,
    worker: &mut Worker,
) {
    let Worker { context, scorer, gold, .. } = worker;
    for ((dep, gold), found) in (1..).zip(gold.iter()).zip(tree) {
        let Some(head) = gold.head else { continue };
        let mut change = |head, label, amount| {
            let arc = context.arc(head, dep, advice);
            let arc = if in_draft { arc.in_draft() } else { arc };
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

fn recall(dev: &[Sentence], candidates: &[Candidates], attached: usize) -> String {
    let (mut kept, mut gold, mut words) = (0, 0, 0);
    for (sentence, Candidates { arcs }) in dev.iter().zip(candidates) {
        let is_gold = |&&(head, dep): &&(u32, u32)| {
            sentence.words[dep as usize - 1].head == Some(head as usize)
        };
        gold += arcs.iter().filter(is_gold).count();
        kept += arcs.len();
        words += sentence.words.len();
    }
    let (share, each) = (100.0 * gold as f64 / attached as f64, kept as f64 / words as f64);
    format!(
        "the pruner keeps {share:.2}% of the gold arcs on dev, with {each:.1} heads for each word"
    )
}
