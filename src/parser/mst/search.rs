//! The two labelled passes. The first finds the best tree among the candidate arcs. The second adds
//! the scores of the templates that read that tree, and decodes again.

use std::cmp::Reverse;
use std::ops::Range;

use super::context::SentenceContext;
use super::prune::{Candidates, KnownArc, Pruner, arc_scores};
use super::score::PassScorer;
use super::{Decoder, Parser};
use crate::constraints::HeadCosts;
use crate::corpus::{Label, Labels, NO_LABEL, Sentence};
use crate::error::Result;
use crate::linear::{Weights, lanes};
use crate::neural::{ArcScores, add_weighted_scores, weighted_score};
use crate::parser::Request;
use crate::parser::request::score_spread;

/// The class of the weights that apply to an arc whatever its label. Label `l` is class `l + 1`.
pub(super) const UNLABELLED: usize = 0;
/// The second pass scores at most this many heads of a word, besides its head in the first tree.
const RESCORED_HEADS: usize = 3;
/// A rescored head may trail the first tree's head by this many perceptron updates. Training and
/// passages of several sentences have no such limit, and a network that prunes sets its own.
const MAX_GAP: f32 = 160.0;
/// To settle a word, the network's lead must also be worth this many updates. So a network that is given
/// little weight does not decide alone.
const MIN_SETTLING_UPDATES: f32 = 50.0;
/// Scoring polls for cancellation once in this many arcs.
const ARCS_PER_POLL: usize = 256;
/// The penalty for the root's label on an arc between words, or the reverse. It is below any score.
const MISFIT: i32 = -(1 << 29);

/// A worker keeps its buffers between calls unless a sentence had more words than this.
const MAX_IDLE_WORDS: usize = 1024;

pub(super) fn class(label: Label) -> usize {
    usize::from(label) + 1
}

/// An arc with its best label.
#[derive(Clone, Copy)]
pub(super) struct ScoredArc {
    pub(super) head: u32,
    pub(super) label: Label,
    pub(super) score: i32,
    /// Its index among the candidates.
    index: usize,
}

pub(super) struct Scoring<'a, W> {
    pub(super) parser: &'a Parser,
    pub(super) request: &'a Request<'a>,
    /// The parser's frozen weights, or those that are being trained.
    pub(super) weights: &'a W,
    /// In training, the bonus of a wrong head and of a wrong label, which the gold must overcome.
    pub(super) margins: [i32; 2],
}

/// What the search does with the heads and labels that a sentence already has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArcUse {
    Ignore,
    Keep,
    Learn,
}

/// The buffers of the graph-based parser. Keep one for each thread.
#[derive(Default)]
pub(crate) struct Worker {
    pub(super) context: SentenceContext,
    pub(super) scorer: PassScorer,
    pub(super) candidates: Candidates,
    /// The head and label that each word must keep, and those that training should give it.
    pub(super) given: Vec<KnownArc>,
    pub(super) gold: Vec<KnownArc>,
    /// For each word, whether the network is so sure of its arc that the templates skip it.
    pub(super) is_settled: Vec<bool>,
    /// The arc of each word in the tree that was decoded last.
    pub(super) tree: Vec<ScoredArc>,
    pub(super) ranking: Vec<(Reverse<i32>, u32)>,
    /// A row of class scores for each candidate, padded to the length that `lanes` gives.
    scores: Vec<i32>,
    /// The arcs that the current pass chooses from, and the range of those of each word.
    arcs: Vec<ScoredArc>,
    ranges: Vec<Range<usize>>,
    /// The penalty of each label on an arc between words, and on the root arc.
    penalties: [Vec<i32>; 2],
    decoder: Decoder,
}

impl Worker {
    /// Lets go of the buffers if a very long sentence has made them large.
    pub(crate) fn shrink(&mut self) {
        if self.given.capacity() > MAX_IDLE_WORDS {
            *self = Self::default();
        }
    }

    /// Starts on a sentence. Heads that cannot be completed into a tree are not kept.
    pub(super) fn load(
        &mut self,
        parser: &Parser,
        sentence: &Sentence,
        request: &Request,
        arc_use: ArcUse,
    ) {
        let (labels, network) = (&parser.labels, arc_scores(request));
        self.context.many_roots = parser.many_roots;
        self.context.fill(&parser.passes.spec, labels, sentence, request.clusters, network);
        for (arcs, purpose) in [(&mut self.given, ArcUse::Keep), (&mut self.gold, ArcUse::Learn)] {
            let known =
                |word| if arc_use == purpose { KnownArc::of(word, labels) } else { KnownArc::NONE };
            arcs.clear();
            arcs.extend(sentence.words.iter().map(known));
        }
        if arc_use == ArcUse::Keep && sentence.check_tree(true).is_err() {
            self.given.iter_mut().for_each(|given| given.head = None);
        }
        self.settle(parser, network);
        for (row, fits) in self.penalties.iter_mut().zip([Labels::is_inner, Labels::is_root]) {
            row.clear();
            row.extend(labels.all().map(|label| if fits(labels, label) { 0 } else { MISFIT }));
        }
    }

    fn settle(&mut self, parser: &Parser, network: Option<&ArcScores>) {
        let least =
            parser.settling_lead.map(|lead| lead.max(MIN_SETTLING_UPDATES / parser.network_weight));
        let is_settled = |(dep, given): (usize, &KnownArc)| {
            let is_free = given.head.is_none() && given.label.is_none();
            is_free
                && network.zip(least).is_some_and(|(network, least)| network.leads_by(dep, least))
        };
        self.is_settled.clear();
        self.is_settled.extend((1..).zip(&self.given).map(is_settled));
    }

    pub(super) fn pruner<'a>(
        &'a mut self,
        parser: &'a Parser,
        request: &Request<'a>,
    ) -> Pruner<'a> {
        let Self { context, scorer, ranking, given, gold, candidates, .. } = self;
        let (network, observer) = (arc_scores(request), request.observer);
        Pruner { parser, network, observer, context, given, gold, scorer, candidates, ranking }
    }

    /// Scores the candidates, and decodes them.
    pub(super) fn first_pass(&mut self, scoring: &Scoring<impl Weights>) -> Result<()> {
        let Scoring { parser, request, weights, margins } = *scoring;
        let network = arc_scores(request);
        let (pass, lanes) = (&parser.passes.first, lanes(weights.width()));
        self.scorer.prepare(weights, &self.context);
        self.scores.clear();
        self.scores.resize(lanes * self.candidates.len(), 0);
        self.arcs.clear();
        self.ranges.clear();
        self.ranges.resize(self.given.len(), 0..0);
        let rows = self.scores.chunks_exact_mut(lanes);
        for (index, (&(head, dep), scores)) in self.candidates.iter().zip(rows).enumerate() {
            if index % ARCS_PER_POLL == 0 {
                request.observer.poll()?;
            }
            if !self.is_settled[dep as usize - 1] {
                self.scorer.add(pass, weights, self.context.arc(head, dep, network), scores);
            }
            if let Some(network) = network {
                let (head, dep) = (head as usize, dep as usize);
                let scale = parser.network_weight * weights.unit();
                scores[UNLABELLED] += weighted_score(network.head(head, dep), scale);
                add_weighted_scores(&mut scores[class(0)..], network.labels(head, dep), scale);
            }
            let range = &mut self.ranges[dep as usize - 1];
            *range = index - range.len()..index + 1;
            self.arcs.push(ScoredArc { head, label: 0, score: 0, index });
        }
        self.decode(lanes, margins);
        Ok(())
    }

    /// Adds the scores of the second pass to each word's best arcs, and decodes these. They include
    /// the arcs of the first tree, so a tree always exists.
    pub(super) fn second_pass(&mut self, scoring: &Scoring<impl Weights>) -> Result<()> {
        let Scoring { parser, request, weights, margins } = *scoring;
        let (pass, lanes) = (&parser.passes.second, lanes(weights.width()));
        if pass.templates.is_empty() {
            return Ok(());
        }
        let arcs = self.tree.iter().map(|arc| (arc.head, arc.label));
        self.context.set_tree(&parser.passes.spec, arcs);
        self.scorer.prepare(weights, &self.context);
        let (max_gap, network) = ((MAX_GAP * weights.unit()) as i32, arc_scores(request));
        let pruning_network = network.filter(|_| parser.settling_lead.is_some());
        for (word, range) in self.ranges.iter_mut().enumerate() {
            request.observer.poll()?;
            let (first_head, gold) = (self.tree[word].head, self.gold[word].head);
            let arcs = &mut self.arcs[range.clone()];
            let best = self.tree[word].score;
            let must_stay = |arc: &ScoredArc| arc.head == first_head || Some(arc.head) == gold;
            arcs.sort_unstable_by_key(|arc| (!must_stay(arc), Reverse(arc.score), arc.head));
            let any_gap = gold.is_some() || parser.many_roots;
            let is_close = |arc: &ScoredArc| match pruning_network {
                Some(network) => network.is_likely(arc.head as usize, word + 1),
                None => best - arc.score <= max_gap,
            };
            let stays = |arc: &&ScoredArc| any_gap || must_stay(arc) || is_close(arc);
            let kept = arcs.iter().take(1 + RESCORED_HEADS).take_while(stays).count();
            range.end = range.start + kept;
            if self.is_settled[word] {
                continue;
            }
            for arc in &arcs[..kept] {
                let values = self.context.arc(arc.head, word as u32 + 1, network);
                let scores = &mut self.scores[arc.index * lanes..][..lanes];
                self.scorer.add(pass, weights, values.with_siblings(), scores);
            }
        }
        self.decode(lanes, margins);
        Ok(())
    }

    /// Gives each arc of the current pass its best label, and finds the best tree.
    fn decode(&mut self, lanes: usize, [head_margin, label_margin]: [i32; 2]) {
        // The decoder allows one root arc, so in a passage an extra node heads all the root words.
        let root = if self.context.many_roots { self.ranges.len() + 1 } else { 0 };
        let node = |head: u32| if head == 0 { root } else { head as usize };
        self.decoder.reset(self.ranges.len().max(root));
        if self.context.many_roots {
            self.decoder.add(0, root, 0);
        }
        for (word, range) in self.ranges.iter().enumerate() {
            let (given, gold) = (self.given[word], self.gold[word]);
            for arc in &mut self.arcs[range.clone()] {
                let scores = &self.scores[arc.index * lanes..][..lanes];
                let penalty = &self.penalties[usize::from(arc.head == 0)];
                let labelled = || scores[class(0)..].iter().zip(penalty).map(|(s, p)| s + p);
                let mut score = labelled().max().unwrap_or(0);
                let mut label = labelled().position(|other| other == score).unwrap_or(0) as Label;
                if let Some(kept) = given.label.filter(|&label| label != NO_LABEL) {
                    (label, score) = (kept, scores[class(kept)]);
                }
                if gold.head.is_some_and(|head| head != arc.head) {
                    score += head_margin;
                } else if let (Some(_), Some(right)) = (gold.head, gold.label) {
                    let wrong = labelled().zip(0..).filter(|&(_, label)| label != right);
                    (score, label) = (scores[class(right)], right)
                        .max(wrong.max().map_or((MISFIT, 0), |(s, l)| (s + label_margin, l)));
                }
                let fits = if arc.head == 0 { given.fits_root } else { given.fits_inner };
                arc.label = label;
                arc.score = score + scores[UNLABELLED] + if fits { 0 } else { MISFIT };
                self.decoder.add(node(arc.head), word + 1, arc.score.into());
            }
        }
        let heads = self.decoder.decode().expect("the candidates allow a tree");
        self.tree.clear();
        self.tree.extend(heads.iter().zip(&self.ranges).filter_map(|(&head, range)| {
            self.arcs[range.clone()].iter().find(|arc| node(arc.head) == head)
        }));
    }

    /// The arcs of the word at `index` that the last pass chose from.
    pub(super) fn last_arcs(&self, index: usize) -> &[ScoredArc] {
        &self.arcs[self.ranges[index].clone()]
    }

    /// The best arc that the word at `index` did not get, with either another head or another label.
    pub(super) fn rival(&self, index: usize, lanes: usize) -> Option<ScoredArc> {
        let chosen = self.tree[index];
        let others = self.last_arcs(index).iter().filter(|arc| arc.head != chosen.head);
        let scores = &self.scores[chosen.index * lanes..][..lanes];
        let penalties = &self.penalties[usize::from(chosen.head == 0)];
        let relabelled = (0..).zip(penalties).filter_map(|(label, &penalty)| {
            let score = scores[UNLABELLED] + scores[class(label)];
            (penalty == 0 && label != chosen.label).then_some(ScoredArc { label, score, ..chosen })
        });
        others.copied().chain(relabelled).max_by_key(|arc| arc.score)
    }
}

impl Parser {
    /// Gives `sentence` one tree with one root. If the request keeps arcs, the sentence's heads and
    /// labels stay, provided that the heads can be completed into a tree.
    pub(crate) fn parse(
        &self,
        sentence: &mut Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        self.search(sentence, request, worker)?;
        self.write_tree(sentence, request, worker);
        Ok(())
    }

    /// The heads that the last pass which `worker` ran chose from for `word`.
    pub(crate) fn head_costs(&self, word: u32, worker: &Worker) -> Vec<HeadCosts> {
        let unit = self.weights.unit() * score_spread(self.network_weight);
        let lanes = lanes(self.weights.width());
        let costs = |arc: &ScoredArc| {
            let scores = &worker.scores[arc.index * lanes..][..lanes];
            let penalties = &worker.penalties[usize::from(arc.head == 0)];
            let labels = self.labels.all().filter(|&label| penalties[usize::from(label)] == 0);
            let labels = labels.map(|label| (label, scores[class(label)]));
            HeadCosts::new(arc.head, -arc.score as f32 / unit, labels, unit)
        };
        worker.last_arcs(word as usize - 1).iter().map(costs).collect()
    }

    /// Leaves the best tree in the worker.
    pub(super) fn search(
        &self,
        sentence: &Sentence,
        request: &Request,
        worker: &mut Worker,
    ) -> Result<()> {
        let arc_use = if request.keep_arcs { ArcUse::Keep } else { ArcUse::Ignore };
        worker.load(self, sentence, request, arc_use);
        worker.pruner(self, request).prune()?;
        self.decode(request, worker)
    }

    /// Finds the best tree among the candidate arcs that the worker holds.
    pub(super) fn decode(&self, request: &Request, worker: &mut Worker) -> Result<()> {
        let scoring = Scoring { parser: self, request, weights: &self.weights, margins: [0; 2] };
        worker.first_pass(&scoring)?;
        worker.second_pass(&scoring)?;
        worker.context.check()
    }

    /// Gives `sentence` the tree that the worker holds.
    pub(super) fn write_tree(&self, sentence: &mut Sentence, request: &Request, worker: &Worker) {
        for (word, arc) in sentence.words.iter_mut().zip(&worker.tree) {
            word.head = Some(arc.head as usize);
            if !request.keep_arcs || word.deprel == "_" {
                word.deprel = self.labels.name(arc.label).into();
            }
        }
    }
}
