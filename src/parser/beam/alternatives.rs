//! The other heads and labels that the last search considered for a word, for the repair of its tree.
//!
//! Each item from which a move could attach the word offers a head. The head costs what that successor
//! trailed the best one of its step by, whether or not it reached the beam.

use super::parser::{Parser, Worker};
use super::search::{ItemScorer, NodeId, Search};
use crate::constraints::HeadCosts;
use crate::corpus::NO_LABEL;
use crate::parser::request::score_spread;
use crate::transition::Action;

/// A move that builds an arc, from an item of the forest.
#[derive(Clone, Copy)]
struct ArcMove {
    head: u32,
    node: NodeId,
    step: u32,
    action: Action,
    /// The index of the move before it that has the same dependent, or [`NO_MOVE`].
    previous: u32,
}

const NO_MOVE: u32 = u32::MAX;

/// The moves of one forest that build arcs, in a linked list for each dependent. It is filled when first needed.
#[derive(Default)]
pub(crate) struct ArcMoves {
    moves: Vec<ArcMove>,
    /// For each position, the index of the last move that attaches it.
    last: Vec<u32>,
}

impl ArcMoves {
    fn fill(&mut self, parser: &Parser, search: &mut Search) {
        let (engine, words) = (&parser.engine, search.cells.words);
        self.last = vec![NO_MOVE; words as usize + 1];
        let rules =
            Vec::from_iter((0..engine.moves.len()).filter(|&rule| engine.moves[rule].builds_arc));
        for (step, node) in Vec::from_iter(search.expanded_items()) {
            search.each_focus(engine, node, |item| {
                for &rule in &rules {
                    let Some([head, dependent]) = item.arc(rule) else { continue };
                    if head.max(dependent) <= words {
                        let last = &mut self.last[dependent as usize];
                        let previous = std::mem::replace(last, self.moves.len() as u32);
                        let (step, action) = (step as u32, item.action(rule, NO_LABEL));
                        self.moves.push(ArcMove { head, node, step, action, previous });
                    }
                }
            });
        }
    }

    /// The moves that attach `word`, in the order of the search.
    fn of(&self, word: u32) -> impl Iterator<Item = &ArcMove> {
        let at = |index: u32| self.moves.get(index as usize);
        let backward = std::iter::successors(at(self.last[word as usize]), |arc| at(arc.previous));
        Vec::from_iter(backward).into_iter().rev()
    }
}

impl Parser {
    /// The heads that the search which `worker` last ran could have given `word`.
    pub(crate) fn head_costs(
        &self,
        word: u32,
        moves: &mut ArcMoves,
        worker: &mut Worker,
    ) -> Vec<HeadCosts> {
        let Worker { search, scoring, .. } = worker;
        if moves.last.is_empty() {
            moves.fill(self, search);
        }
        let scorer: &mut dyn ItemScorer = &mut self.scorer(scoring);
        let unit = self.unit() * score_spread(self.search_settings.network_weight);
        let (mut best, mut scores) = (Vec::<(i64, &ArcMove)>::new(), Vec::new());
        for arc @ &ArcMove { node, step, action, .. } in moves.of(word) {
            let item = search.item(&self.engine, node, step as usize, action);
            if !item.allows(action.rule.into()) {
                continue;
            }
            let score = scorer.score(&item, &mut scores)[usize::from(action.rule)];
            let gap =
                search.best_total(step as usize) - search.forest[node].score - i64::from(score);
            match best.iter_mut().find(|(_, other)| other.head == arc.head) {
                Some(known) if gap < known.0 => *known = (gap, arc),
                Some(_) => {}
                None => best.push((gap, arc)),
            }
        }
        let costs = |(gap, arc): (i64, &ArcMove)| {
            // A repair weighs the labels that lost, so no stage of theirs is skipped.
            let item = search.item(&self.engine, arc.node, arc.step as usize, arc.action);
            let item = item.for_labels(arc.action.rule).unskipped();
            scorer.score(&item, &mut scores);
            let labels =
                item.labels(arc.action.rule).map(|label| (label, scores[usize::from(label)]));
            HeadCosts::new(arc.head, gap as f32 / unit, labels, unit)
        };
        best.into_iter().map(costs).collect()
    }
}
