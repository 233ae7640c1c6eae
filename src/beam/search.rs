//! Beam search, one transition at a time, in which items with equal signatures merge.

use super::cells::{Cells, State, WINDOW};
use super::constraint::PENALTY;
use super::engine::{Engine, PAD};
use super::forest::{END, Edge, Forest, Link};
use super::scorer::{Item, Scorer};
use crate::corpus::NO_LABEL;
use crate::linear::lanes;
use crate::transition::Action;
use crate::{Sentence, hash};

/// The most transitions for each word. Real derivations take two or three.
pub(super) const MAX_STEPS_PER_WORD: usize = 24;

/// How much of the search space is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) width: usize,
    /// Items this far behind the best are dropped, so the beam narrows when one is far ahead.
    pub(super) threshold: i64,
    /// Labels are scored only for moves that are less far behind the best move.
    pub(super) gate: i64,
    pub(super) merge: bool,
    /// Whether to keep the worse edges of a link too, for alternatives to the best tree.
    pub(super) forest: bool,
    pub(super) links: u16,
    /// The most cells that may wait in the buffer after being put back.
    pub(super) reach: u32,
}

impl Bounds {
    pub(super) const NONE: Self = Self {
        width: usize::MAX,
        threshold: i64::MAX / 4,
        gate: i64::MAX / 4,
        merge: true,
        forest: false,
        links: u16::MAX,
        reach: u32::MAX,
    };

    /// A beam of `width`, with the caps that keep time linear in the length of a sentence.
    pub(super) fn beam(width: usize) -> Self {
        Self { width, links: 32, reach: 64, ..Self::NONE }
    }

    /// The bounds for keeping given arcs. That an arc is lost often shows only some steps later,
    /// so the beam is wider and never narrows.
    pub(super) fn keeping(self) -> Self {
        let slack = i64::from(PENALTY) / 8;
        Self { threshold: slack, gate: slack, merge: false, ..Self::beam(self.width.max(32)) }
    }
}

/// Counts of the beam engine's work.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Steps of the search, each one transition long.
    pub steps: u64,
    /// Items that took a place in a beam.
    pub items: u64,
    /// Derivations that joined an item and took no place of their own.
    pub merges: u64,
    /// Times that a bundle of templates was asked for its scores.
    pub score_lookups: u64,
    /// Times that the score table had them.
    pub score_hits: u64,
    /// Sentences for which the grammar gave no tree, and which were completed into one.
    pub completed: u64,
    /// The sum of the best derivations' scores, in perceptron updates.
    pub model_score: f64,
}

impl std::ops::AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.items += other.items;
        self.merges += other.merges;
        self.score_lookups += other.score_lookups;
        self.score_hits += other.score_hits;
        self.completed += other.completed;
        self.model_score += other.model_score;
    }
}

/// An action from an item, scored along the item's best path.
#[derive(Clone, Copy)]
struct Candidate {
    total: i64,
    node: u32,
    action: Action,
    score: i32,
}

/// A candidate along one path of links.
#[derive(Clone, Copy)]
struct Successor {
    total: i64,
    candidate: u32,
    /// Where its path starts in `Search::paths`.
    path: u32,
}

/// One thread's search. Its buffers are reused from sentence to sentence.
#[derive(Default)]
pub(super) struct Search {
    pub(super) cells: Cells,
    pub(super) forest: Forest,
    /// The items of the present step, best first.
    pub(super) beam: Vec<u32>,
    pub(super) step: usize,
    pub(super) statistics: Statistics,
    moves: Vec<Candidate>,
    candidates: Vec<Candidate>,
    successors: Vec<Successor>,
    paths: Vec<u32>,
    scores: Vec<i32>,
}

impl Search {
    pub(super) fn start(&mut self, engine: &Engine, sentence: &Sentence) {
        let empty = self.cells.start(engine, sentence);
        let top = self.forest.start(empty, &engine.machine.start);
        let node = &mut self.forest.nodes[top as usize];
        node.signature = self.cells.signature(engine, &node.state);
        self.mark_final(engine, top);
        self.restart(top, 0);
    }

    /// Goes on from `node` alone, which was reached in `step` transitions.
    pub(super) fn restart(&mut self, node: u32, step: usize) {
        self.beam.clear();
        self.beam.push(node);
        self.step = step;
    }

    /// Searches to the end, and returns the best item. It is not final if the grammar led to a
    /// dead end or went on for too long.
    pub(super) fn run(&mut self, engine: &Engine, bounds: &Bounds, scorer: &mut dyn Scorer) -> u32 {
        while self.advance(engine, bounds, scorer) {}
        let finished = self.beam.iter().find(|&&node| self.forest.nodes[node as usize].is_final);
        *finished.unwrap_or(&self.beam[0])
    }

    pub(super) fn is_finished(&self) -> bool {
        self.beam.iter().all(|&node| self.forest.nodes[node as usize].is_final)
    }

    /// Takes one step, unless all items are final or none can go on.
    pub(super) fn advance(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn Scorer,
    ) -> bool {
        !self.is_finished()
            && self.step < MAX_STEPS_PER_WORD * (self.cells.words as usize + 2)
            && self.extend(engine, bounds, scorer)
    }

    /// Takes one step, padding the final items, unless no item can go on.
    pub(super) fn extend(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        scorer: &mut dyn Scorer,
    ) -> bool {
        let best = self.score_moves(engine, bounds, scorer);
        let best = self.score_labels(engine, bounds, best - bounds.gate, scorer);
        if self.candidates.is_empty() {
            return false;
        }
        self.successors.clear();
        self.paths.clear();
        for index in 0..self.candidates.len() {
            let Candidate { total, node, action, .. } = self.candidates[index];
            if total >= best - bounds.threshold {
                let successor = Successor { total, candidate: index as u32, path: 0 };
                let pop = engine.move_of(action).pop;
                self.follow_paths(
                    successor,
                    node,
                    &mut [0; WINDOW][..pop],
                    0,
                    (best - bounds.threshold, bounds.width),
                );
            }
        }
        self.successors.sort_by_key(|successor| std::cmp::Reverse(successor.total));

        self.beam.clear();
        let paths = std::mem::take(&mut self.paths);
        for index in 0..self.successors.len() {
            let Successor { candidate, path, .. } = self.successors[index];
            let candidate = self.candidates[candidate as usize];
            let path = &paths[path as usize..][..engine.move_of(candidate.action).pop];
            if let Some(node) = self.build(engine, candidate, path, bounds.merge.then_some(bounds))
            {
                self.beam.push(node);
                if self.beam.len() == bounds.width {
                    break;
                }
            }
        }
        self.paths = paths;
        self.step += 1;
        self.statistics.steps += 1;
        self.statistics.items += self.beam.len() as u64;
        true
    }

    /// Takes `action` from `node`, outside the beam and along its best path, and returns the result.
    pub(super) fn force(&mut self, engine: &Engine, node: u32, action: Action, score: i32) -> u32 {
        let (mut path, mut at) = ([0; WINDOW], node);
        let path = &mut path[..engine.move_of(action).pop];
        for link in path.iter_mut() {
            *link = self.forest.nodes[at as usize].link;
            at = self.forest.links[*link as usize].beneath;
        }
        let built = self.build(engine, Candidate { total: 0, node, action, score }, path, None);
        built.expect("only a merge makes no node")
    }

    /// The score of one action from `node`, which was reached in `step` transitions.
    pub(super) fn score(
        &mut self,
        engine: &Engine,
        node: u32,
        step: usize,
        action: Action,
        scorer: &mut dyn Scorer,
    ) -> i32 {
        if action == PAD {
            return scorer.padding();
        }
        let item = item(engine, &self.cells, &self.forest, node, step);
        let scores = zeros(&mut self.scores, engine.moves.len());
        scorer.moves(&item, scores);
        let score = scores[usize::from(action.rule)];
        if action.label == NO_LABEL {
            return score;
        }
        let scores = zeros(&mut self.scores, engine.labels.len());
        scorer.labels(&item, action.rule, scores);
        score + scores[usize::from(action.label)]
    }

    pub(super) fn item<'a>(&'a self, engine: &'a Engine, node: u32, step: usize) -> Item<'a> {
        item(engine, &self.cells, &self.forest, node, step)
    }

    /// Fills `moves` with the allowed moves that pass the gate so far, and returns the best total.
    /// Until its labels are scored, a move's `label` is the index of its choice.
    fn score_moves(&mut self, engine: &Engine, bounds: &Bounds, scorer: &mut dyn Scorer) -> i64 {
        self.moves.clear();
        let mut best = i64::MIN / 2;
        for &node in &self.beam {
            let from = &self.forest.nodes[node as usize];
            if from.is_final {
                let score = scorer.padding();
                self.moves.push(Candidate {
                    total: from.score + i64::from(score),
                    node,
                    action: PAD,
                    score,
                });
                best = best.max(from.score + i64::from(score));
                continue;
            }
            let item = item(engine, &self.cells, &self.forest, node, self.step);
            let scores = zeros(&mut self.scores, engine.moves.len());
            scorer.moves(&item, scores);
            let crowded = self.cells.returned(&from.state) >= bounds.reach;
            for (index, (rule, &score)) in engine.moves.iter().zip(&*scores).enumerate() {
                let total = from.score + i64::from(score);
                if total < best - bounds.gate || (crowded && rule.unread.len() > rule.take) {
                    continue;
                }
                for (label, choice) in rule.choices.iter().enumerate() {
                    if engine.machine.allows(choice.guard, &item) {
                        let action = Action { rule: index as u8, label: label as u16 };
                        self.moves.push(Candidate { total, node, action, score });
                        best = best.max(total);
                    }
                }
            }
        }
        best
    }

    /// Fills `candidates` from the moves that reach `gate`, and returns the best total.
    fn score_labels(
        &mut self,
        engine: &Engine,
        bounds: &Bounds,
        gate: i64,
        scorer: &mut dyn Scorer,
    ) -> i64 {
        self.candidates.clear();
        let mut best = i64::MIN / 2;
        for &candidate in self.moves.iter().filter(|candidate| candidate.total >= gate) {
            let (action, rule) = (candidate.action, engine.move_of(candidate.action));
            if rule.arc.is_none() {
                self.candidates
                    .push(Candidate { action: Action { label: NO_LABEL, ..action }, ..candidate });
                best = best.max(candidate.total);
                continue;
            }
            let item = item(engine, &self.cells, &self.forest, candidate.node, self.step);
            let scores = zeros(&mut self.scores, engine.labels.len());
            scorer.labels(&item, action.rule, scores);
            let labels = &rule.choices[usize::from(action.label)].labels;
            let Some(top) = labels.iter().map(|&label| scores[usize::from(label)]).max() else {
                continue;
            };
            best = best.max(candidate.total + i64::from(top));
            let (first, floor) = (self.candidates.len(), best - bounds.threshold - candidate.total);
            if i64::from(top) < floor {
                continue;
            }
            for &label in labels {
                let score = scores[usize::from(label)];
                if i64::from(score) >= floor {
                    let (total, action) =
                        (candidate.total + i64::from(score), Action { label, ..action });
                    self.candidates.push(Candidate {
                        total,
                        action,
                        score: candidate.score + score,
                        ..candidate
                    });
                }
            }
            if self.candidates.len() - first > bounds.width {
                let order = |other: &Candidate| (-other.total, other.action.label);
                self.candidates[first..].select_nth_unstable_by_key(bounds.width, order);
                self.candidates.truncate(first + bounds.width);
            }
        }
        best
    }

    /// Adds a successor for each way to complete `path[..depth]` from `node` that reaches `floor`.
    /// Once a step has many, only best links are followed, which bounds rules that pop many cells.
    fn follow_paths(
        &mut self,
        successor: Successor,
        node: u32,
        path: &mut [u32],
        depth: usize,
        (floor, width): (i64, usize),
    ) {
        if depth == path.len() {
            self.successors.push(Successor { path: self.paths.len() as u32, ..successor });
            return self.paths.extend_from_slice(path);
        }
        let from = &self.forest.nodes[node as usize];
        let (without, mut next) = (successor.total - from.score, from.link);
        while let Some(&link) = self.forest.links.get(next as usize) {
            let total = without + link.score + self.forest.nodes[link.beneath as usize].score;
            if total >= floor {
                path[depth] = next;
                self.follow_paths(
                    Successor { total, ..successor },
                    link.beneath,
                    path,
                    depth + 1,
                    (floor, width),
                );
            }
            next = if self.successors.len() / 256 < width { link.next } else { END };
        }
    }

    /// Applies a candidate along `path`. Returns the new item, or nothing if it could merge with
    /// one in the beam, which is tried if `merging` is given.
    #[inline]
    fn build(
        &mut self,
        engine: &Engine,
        candidate: Candidate,
        path: &[u32],
        merging: Option<&Bounds>,
    ) -> Option<u32> {
        let (forest, rule) = (&mut self.forest, engine.move_of(candidate.action));
        let mut from: State = forest.nodes[candidate.node as usize].state;
        let (mut beneath, mut score) = (candidate.node, i64::from(candidate.score));
        for (cell, &link) in from.window.iter_mut().zip(path) {
            *cell = forest.nodes[beneath as usize].state.window[0];
            beneath = forest.links[link as usize].beneath;
            score += forest.links[link as usize].score;
        }
        let arc = rule.arc.map(|ends| ends.map(|end| self.cells.word(from.window[end])));
        let state =
            self.cells.apply(engine, candidate.action, from, &forest.nodes[beneath as usize].state);
        let signature = self.cells.signature(engine, &state);
        let lower = &state.window[1..rule.push.len()];
        let identity = (lower.iter())
            .fold(hash::combine(lower.len() as u64, beneath.into()), |all, &cell| {
                hash::combine(all, self.cells.digest(cell, 0))
            });
        let start = forest.paths.len() as u32;
        forest.paths.extend_from_slice(path);
        let path = [start, forest.paths.len() as u32];
        let edge = Edge { action: candidate.action, score: candidate.score, arc, path, next: END };

        let equal = |&&node: &&u32| forest.nodes[node as usize].signature == signature;
        let twin = merging.and_then(|bounds| Some((*self.beam.iter().find(equal)?, bounds)));
        if let Some((twin, bounds)) = twin {
            self.statistics.merges += 1;
            let same = forest
                .links_of(twin)
                .find(|&link| forest.links[link as usize].identity == identity);
            if let Some(top) = same {
                if bounds.forest {
                    let down = |link: u32, _| {
                        forest.nodes[forest.links[link as usize].beneath as usize].link
                    };
                    forest.add_edge(lower.iter().fold(top, down), edge);
                }
                return None;
            } else if forest.nodes[twin as usize].link_count >= bounds.links {
                return None;
            }
        }
        let mut link =
            Link { beneath, identity, score, edge: forest.edges.len() as u32, next: END };
        forest.edges.push(edge);
        for &cell in lower.iter().rev() {
            link = Link {
                beneath: forest.stack(link.beneath, cell, link.score, link.edge),
                score: 0,
                edge: END,
                ..link
            };
        }
        if let Some((twin, _)) = twin {
            forest.add_link(twin, link);
            return None;
        }
        let node = forest.add_node(state, signature, link);
        self.mark_final(engine, node);
        Some(node)
    }

    #[inline]
    fn mark_final(&mut self, engine: &Engine, node: u32) {
        self.forest.nodes[node as usize].is_final =
            engine.machine.is_final(&self.item(engine, node, 0));
    }
}

#[inline(always)]
fn item<'a>(
    engine: &'a Engine,
    cells: &'a Cells,
    forest: &'a Forest,
    node: u32,
    step: usize,
) -> Item<'a> {
    let node = &forest.nodes[node as usize];
    Item { engine, cells, state: &node.state, signature: node.signature, step }
}

#[inline(always)]
fn zeros(scores: &mut Vec<i32>, classes: usize) -> &mut [i32] {
    scores.clear();
    scores.resize(lanes(classes), 0);
    scores
}
