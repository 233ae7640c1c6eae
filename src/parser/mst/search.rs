//! The two labelled passes: one drafts a tree from the candidates, and one revises it with the
//! templates that read the draft.

use std::cmp::Reverse;
use std::ops::Range;

use super::Decoder;
use super::context::Context;
use super::program::Program;
use super::prune::{Candidates, Given, Pruner};
use super::score::Scorer;
use crate::corpus::{Label, Labels, NO_LABEL, Sentence};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::linear::{Weights, lanes};
use crate::neural::{ArcScores, weighted_score};
use crate::progress::Observer;

/// The class of the weights that hold whatever the label. Label `l` is class `l + 1`.
pub(super) const UNLABELLED: usize = 0;
/// The heads of a word that are scored again, besides the draft's.
const FINALISTS: usize = 3;
/// They trail the draft's by at most this many updates, except in training and in running text.
const SLACK: f32 = 160.0;
/// Scoring asks whether it is cancelled after this many arcs.
const ARCS_PER_POLL: usize = 256;
/// Below any score: the price of a label on the wrong kind of arc.
const MISPLACED: i32 = -(1 << 29);

/// A worker keeps its buffers between calls unless a sentence had more words than this.
const MAX_IDLE_WORDS: usize = 1024;

pub(super) fn class(label: Label) -> usize {
    usize::from(label) + 1
}

/// An arc with its best label.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) head: u32,
    pub(super) label: Label,
    pub(super) score: i32,
    /// Its place among the candidates.
    index: usize,
}

/// What a wrong head or label gains in training, so that the right one has to win by as much.
#[derive(Clone, Copy, Default)]
pub(super) struct Costs {
    pub(super) head: i32,
    pub(super) label: i32,
}

/// What the search needs of a model, frozen or learning.
pub(super) struct Model<'a, W> {
    pub(super) program: &'a Program,
    pub(super) labels: &'a Labels,
    pub(super) weights: &'a W,
    pub(super) clusters: &'a Clusters,
    pub(super) advice: Option<&'a ArcScores>,
    /// The updates that one nat of advice is worth.
    pub(super) trust: f32,
    /// Whether it reads running text, where each sentence has a root.
    pub(super) running: bool,
}

/// The buffers of the graph-based parser. Keep one for each thread.
#[derive(Clone, Default)]
pub(crate) struct Worker {
    pub(super) context: Context,
    pub(super) scorer: Scorer,
    pub(super) candidates: Candidates,
    /// The arcs that must stay and, in training, the right ones.
    pub(super) given: Vec<Given>,
    pub(super) gold: Vec<Given>,
    /// The arc of each word in the tree that was decoded last.
    pub(super) tree: Vec<Choice>,
    pub(super) ranking: Vec<(Reverse<i32>, u32)>,
    /// The score of each class for each candidate.
    scores: Vec<i32>,
    /// The arcs still in the running, and the range of each word's.
    choices: Vec<Choice>,
    ranges: Vec<Range<usize>>,
    /// For each label, what it costs on an arc between words, and on the root arc.
    masks: [Vec<i32>; 2],
    decoder: Decoder,
}

/// The labels of `sentence` if they are `wanted`, and its heads if they are `sound`.
fn known<'a>(
    sentence: &'a Sentence,
    labels: &'a Labels,
    wanted: bool,
    sound: bool,
) -> impl Iterator<Item = Given> {
    sentence.words.iter().map(move |word| {
        let label =
            (wanted && word.deprel != "_").then(|| labels.id(&word.deprel).unwrap_or(NO_LABEL));
        Given {
            head: word.head.filter(|_| sound).map(|head| head as u32),
            label,
            root: label.is_none_or(|label| labels.is_root(label)),
            inner: label.is_none_or(|label| labels.is_inner(label) || label == NO_LABEL),
        }
    })
}

impl Worker {
    /// Lets go of the buffers if a very long sentence has made them large.
    pub(crate) fn shrink(&mut self) {
        if self.given.capacity() > MAX_IDLE_WORDS {
            *self = Self::default();
        }
    }

    /// Starts on a sentence, whose arcs are kept, learned from, or neither.
    pub(super) fn load<W>(
        &mut self,
        model: &Model<W>,
        sentence: &Sentence,
        keep: bool,
        learn: bool,
    ) {
        let labels = model.labels;
        self.context.running = model.running;
        self.context.fill(&model.program.layout, labels, sentence, model.clusters, model.advice);
        self.given.clear();
        self.given.extend(known(sentence, labels, keep, keep && sentence.check_tree(true).is_ok()));
        self.gold.clear();
        self.gold.extend(known(sentence, labels, learn, learn));
        for (mask, allowed) in self.masks.iter_mut().zip([Labels::is_inner, Labels::is_root]) {
            mask.clear();
            mask.extend(labels.all().map(|l| if allowed(labels, l) { 0 } else { MISPLACED }));
        }
    }

    /// The pruner for the loaded sentence, with the given and gold arcs and the list it fills.
    pub(super) fn pruner<'a>(
        &'a mut self,
        program: &'a Program,
        advice: Option<&'a ArcScores>,
    ) -> (Pruner<'a>, [&'a [Given]; 2], &'a mut Candidates) {
        let Self { context, scorer, ranking, given, gold, candidates, .. } = self;
        (
            Pruner { pass: &program.prune, context, advice, scorer, ranking },
            [given, gold],
            candidates,
        )
    }

    /// Scores the candidates, and decodes them.
    pub(super) fn draft(
        &mut self,
        model: &Model<impl Weights>,
        costs: Costs,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (pass, lanes) = (&model.program.draft, lanes(model.weights.width()));
        self.scorer.prepare(pass, model.weights, &self.context);
        self.scores.clear();
        self.scores.resize(lanes * self.candidates.arcs.len(), 0);
        self.choices.clear();
        self.ranges.clear();
        self.ranges.resize(self.given.len(), 0..0);
        let rows = self.scores.chunks_exact_mut(lanes);
        for (index, (&(head, dep), scores)) in self.candidates.arcs.iter().zip(rows).enumerate() {
            if index % ARCS_PER_POLL == 0 {
                observer.poll()?;
            }
            self.scorer.add(pass, model.weights, self.context.arc(head, dep, model.advice), scores);
            if let Some(advice) = model.advice {
                let (head, dep, scale) =
                    (head as usize, dep as usize, model.trust * model.weights.unit());
                scores[UNLABELLED] += weighted_score(advice.head(head, dep), scale);
                for label in model.labels.all() {
                    scores[class(label)] +=
                        weighted_score(advice.label(head, dep, label.into()), scale);
                }
            }
            let range = &mut self.ranges[dep as usize - 1];
            *range = index - range.len()..index + 1;
            self.choices.push(Choice { head, label: 0, score: 0, index });
        }
        self.decode(lanes, costs);
        Ok(())
    }

    /// Adds the scores of the templates that read the draft to each word's best arcs, and decodes
    /// those. The draft's own arcs are among them, so that some tree is left.
    pub(super) fn revise(
        &mut self,
        model: &Model<impl Weights>,
        costs: Costs,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (pass, lanes) = (&model.program.revise, lanes(model.weights.width()));
        if pass.templates.is_empty() {
            return Ok(());
        }
        let arcs = self.tree.iter().map(|arc| (arc.head, arc.label));
        self.context.set_draft(&model.program.layout, arcs);
        self.scorer.prepare(pass, model.weights, &self.context);
        let slack = (SLACK * model.weights.unit()) as i32;
        for (word, range) in self.ranges.iter_mut().enumerate() {
            observer.poll()?;
            let (drafted, gold) = (self.tree[word].head, self.gold[word].head);
            let choices = &mut self.choices[range.clone()];
            let best = self.tree[word].score;
            let is_sure = |choice: &Choice| choice.head == drafted || Some(choice.head) == gold;
            choices.sort_unstable_by_key(|c| (!is_sure(c), Reverse(c.score), c.head));
            let close = |choice: &&Choice| {
                gold.is_some() || model.running || is_sure(choice) || best - choice.score <= slack
            };
            range.end = range.start + choices.iter().take(1 + FINALISTS).take_while(close).count();
            for choice in &choices[..range.len()] {
                let arc = self.context.arc(choice.head, word as u32 + 1, model.advice).in_draft();
                let scores = &mut self.scores[choice.index * lanes..][..lanes];
                self.scorer.add(pass, model.weights, arc, scores);
            }
        }
        self.decode(lanes, costs);
        Ok(())
    }

    /// Gives each arc in the running its best label, and finds the best tree.
    fn decode(&mut self, lanes: usize, costs: Costs) {
        // In running text one more node stands for the root, so that many words can hang from it.
        let root = if self.context.running { self.ranges.len() + 1 } else { 0 };
        let node = |head: u32| if head == 0 { root } else { head as usize };
        self.decoder.reset(self.ranges.len().max(root));
        if self.context.running {
            self.decoder.add(0, root, 0);
        }
        for (word, range) in self.ranges.iter().enumerate() {
            let (given, gold) = (self.given[word], self.gold[word]);
            for choice in &mut self.choices[range.clone()] {
                let scores = &self.scores[choice.index * lanes..][..lanes];
                let mask = &self.masks[usize::from(choice.head == 0)];
                let labelled = || scores[class(0)..].iter().zip(mask).map(|(s, mask)| s + mask);
                let mut score = labelled().max().unwrap_or(0);
                let mut label = labelled().position(|other| other == score).unwrap_or(0) as Label;
                if let Some(kept) = given.label.filter(|&label| label != NO_LABEL) {
                    (label, score) = (kept, scores[class(kept)]);
                }
                if gold.head.is_some_and(|head| head != choice.head) {
                    score += costs.head;
                } else if let (Some(_), Some(right)) = (gold.head, gold.label) {
                    let wrong = labelled().zip(0..).filter(|&(_, label)| label != right);
                    (score, label) = (scores[class(right)], right)
                        .max(wrong.max().map_or((MISPLACED, 0), |(s, l)| (s + costs.label, l)));
                }
                let fits = if choice.head == 0 { given.root } else { given.inner };
                choice.label = label;
                choice.score = score + scores[UNLABELLED] + if fits { 0 } else { MISPLACED };
                self.decoder.add(node(choice.head), word + 1, choice.score.into());
            }
        }
        let heads = self.decoder.decode().expect("the candidates allow a tree");
        self.tree.clear();
        self.tree.extend(heads.iter().zip(&self.ranges).filter_map(|(&head, range)| {
            self.choices[range.clone()].iter().find(|choice| node(choice.head) == head)
        }));
    }

    /// The arcs of the word at `index` that were in the running when the tree was decoded.
    pub(super) fn finalists(&self, index: usize) -> &[Choice] {
        &self.choices[self.ranges[index].clone()]
    }

    /// The best arc that the word at `index` did not get: another head, or else another label.
    pub(super) fn rival(&self, index: usize, lanes: usize) -> Option<Choice> {
        let chosen = self.tree[index];
        let others = self.finalists(index).iter().filter(|c| c.head != chosen.head);
        let scores = &self.scores[chosen.index * lanes..][..lanes];
        let relabelled =
            (0..).zip(&self.masks[usize::from(chosen.head == 0)]).filter_map(|(label, &mask)| {
                let score = scores[UNLABELLED] + scores[class(label)];
                (mask == 0 && label != chosen.label).then_some(Choice { label, score, ..chosen })
            });
        others.copied().chain(relabelled).max_by_key(|choice| choice.score)
    }
}
