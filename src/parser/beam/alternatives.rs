//! The other heads and labels that the last search considered for a word, for the repair of its tree.
//!
//! Each item from which a move could attach the word offers a head. The head costs what that successor
//! trailed the best one of its step by, whether or not it reached the beam.

use super::parser::{Parser, Worker};
use super::search::{ItemScorer, NodeId, Search};
use crate::constraints::HeadCosts;
use crate::linear::lanes;
use crate::parser::request::score_spread;

/// A move that builds an arc, from an item of the forest.
#[derive(Clone, Copy)]
struct ArcMove {
    dependent: u32,
    head: u32,
    node: NodeId,
    step: u32,
    rule: u8,
}

/// The moves of one forest that build arcs, sorted by their dependents. It is filled when first needed.
#[derive(Default)]
pub(crate) struct ArcMoves(Vec<ArcMove>);

impl ArcMoves {
    fn fill(&mut self, parser: &Parser, search: &Search) {
        for (step, node) in search.expanded_items() {
            let item = search.item(&parser.engine, node, step);
            for rule in 0..parser.engine.moves.len() {
                if let Some([head, dependent]) = item.arc(rule)
                    && head.max(dependent) <= search.cells.words
                {
                    self.0.push(ArcMove {
                        dependent,
                        head,
                        node,
                        step: step as u32,
                        rule: rule as u8,
                    });
                }
            }
        }
        self.0.sort_unstable_by_key(|arc| (arc.dependent, arc.node, arc.rule));
    }

    fn of(&self, word: u32) -> &[ArcMove] {
        let [start, end] =
            [word, word + 1].map(|at| self.0.partition_point(|arc| arc.dependent < at));
        &self.0[start..end]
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
        let Worker { search, tabulation, .. } = worker;
        if moves.0.is_empty() {
            moves.fill(self, search);
        }
        let (scorer, unit) = (
            &mut self.scorer(tabulation),
            self.unit() * score_spread(self.search_settings.network_weight),
        );
        let item = |arc: &ArcMove| search.item(&self.engine, arc.node, arc.step as usize);
        let (mut best, mut scores) = (Vec::<(i64, &ArcMove)>::new(), Vec::new());
        for arc in moves.of(word).iter().filter(|arc| item(arc).allows(arc.rule.into())) {
            scores.clear();
            scores.resize(lanes(self.engine.moves.len()), 0);
            scorer.moves(&item(arc), &mut scores);
            let total = search.forest[arc.node].score + i64::from(scores[usize::from(arc.rule)]);
            let gap = search.best_total(arc.step as usize) - total;
            match best.iter_mut().find(|(_, other)| other.head == arc.head) {
                Some(known) if gap < known.0 => *known = (gap, arc),
                Some(_) => {}
                None => best.push((gap, arc)),
            }
        }
        let costs = |(gap, arc): (i64, &ArcMove)| {
            let mut scores = vec![0; lanes(self.engine.labels.len())];
            scorer.labels(&item(arc), arc.rule, &mut scores);
            let item = item(arc);
            let labels = item.labels(arc.rule).map(|label| (label, scores[usize::from(label)]));
            HeadCosts::new(arc.head, gap as f32 / unit, labels, unit)
        };
        best.into_iter().map(costs).collect()
    }
}
