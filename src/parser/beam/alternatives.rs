//! The other heads and labels that the last search considered for a word, for the repair of its tree.
//!
//! Each item from which a move could attach the word offers a head. The head costs what that successor
//! trailed the best one of its step by, whether or not it reached the beam.

use super::parser::{Parser, Worker};
use super::search::{Item, ItemScorer, NodeId, Search};
use crate::constraints::HeadCosts;
use crate::parser::request::score_spread;

/// A move that builds an arc, from an item of the forest.
#[derive(Clone, Copy)]
struct ArcMove {
    head: u32,
    node: NodeId,
    step: u32,
    rule: u8,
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
    fn fill(&mut self, parser: &Parser, search: &Search) {
        let (engine, words) = (&parser.engine, search.cells.words);
        self.last = vec![NO_MOVE; words as usize + 1];
        let rules = (0..).zip(&engine.moves).filter_map(|(rule, shape)| Some((rule, shape.arc?)));
        let rules: Vec<(usize, _)> = rules.collect();
        search.expanded_items().for_each(|(step, node)| {
            let window = &search.forest[node].state.window;
            for &(rule, [head, dependent]) in &rules {
                let head = search.cells.word(window[head]);
                let dependent = search.cells.word(window[dependent]);
                if head.max(dependent) <= words {
                    let last = &mut self.last[dependent as usize];
                    let previous = std::mem::replace(last, self.moves.len() as u32);
                    let (step, rule) = (step as u32, rule as u8);
                    self.moves.push(ArcMove { head, node, step, rule, previous });
                }
            }
        });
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
        let item = |arc: &ArcMove| search.item(&self.engine, arc.node, arc.step as usize);
        let (mut best, mut scores) = (Vec::<(i64, &ArcMove)>::new(), Vec::new());
        for arc in moves.of(word).filter(|arc| item(arc).allows(arc.rule.into())) {
            scorer.score(&item(arc), &mut scores);
            let total = search.forest[arc.node].score + i64::from(scores[usize::from(arc.rule)]);
            let gap = search.best_total(arc.step as usize) - total;
            match best.iter_mut().find(|(_, other)| other.head == arc.head) {
                Some(known) if gap < known.0 => *known = (gap, arc),
                Some(_) => {}
                None => best.push((gap, arc)),
            }
        }
        let costs = |(gap, arc): (i64, &ArcMove)| {
            // A repair weighs the labels that lost, so no stage of theirs is skipped.
            let item = Item { least_leads: [None; 2], ..item(arc).for_labels(arc.rule) };
            scorer.score(&item, &mut scores);
            let labels = item.labels(arc.rule).map(|label| (label, scores[usize::from(label)]));
            HeadCosts::new(arc.head, gap as f32 / unit, labels, unit)
        };
        best.into_iter().map(costs).collect()
    }
}
