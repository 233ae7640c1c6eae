//! The best distinct trees of the forest.
//!
//! Each link gets its `k` best derivations, from the bottom up (Huang and Chiang 2005). Those with
//! the same arcs count once, which is safe at any link because the arcs of parts only add up.

use bumpalo::Bump;
use hashbrown::HashSet;

use super::bounds::Bounds;
use super::chart::{Chart, endings};
use super::constraint::Given;
use super::forest::{Edge, Forest};
use super::parser::{Parser, Request, Worker};
use crate::{Sentence, hash};

pub(crate) const MAX_TREES: usize = 1000;
/// The forest of a beam this wide holds far more trees than that.
const WIDTHS: std::ops::RangeInclusive<usize> = 16..=128;
/// Trees that differ in a label are worth having if it is not this many updates behind the best.
const LABEL_THRESHOLD: f32 = 100.0;

#[derive(Clone, Copy, Default)]
struct Derivation<'a> {
    score: i64,
    /// The sum of a hash of each arc.
    tree: u64,
    edge: Option<&'a Edge>,
    parts: [Option<&'a Derivation<'a>>; 2],
}

impl<'a> Derivation<'a> {
    fn of(edge: &'a Edge) -> Self {
        let tree = edge.arc.map_or(0, |[head, dependent]| {
            hash::combine(
                hash::combine(hash::mix(head.into()), dependent.into()),
                edge.action.label.into(),
            )
        });
        Self { score: edge.score.into(), tree, edge: Some(edge), parts: [None; 2] }
    }

    fn edges(&'a self) -> impl Iterator<Item = &'a Edge> {
        let mut pending = vec![self];
        let parts = std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.parts.into_iter().flatten());
            Some(part.edge)
        });
        parts.flatten()
    }
}

/// Lists of derivations, best first, that live in one arena.
struct Lists<'a> {
    arena: &'a Bump,
    k: usize,
    of_links: Vec<&'a [Derivation<'a>]>,
}

impl<'a> Lists<'a> {
    fn best(&self, mut all: Vec<Derivation<'a>>) -> &'a [Derivation<'a>] {
        all.sort_by_key(|derivation| std::cmp::Reverse(derivation.score));
        let mut seen = HashSet::new();
        all.retain(|derivation| seen.len() < self.k && seen.insert(derivation.tree));
        self.arena.alloc_slice_copy(&all)
    }

    /// The best ways to join `first` with a derivation of each link of `path`, which may fall
    /// `slack` short of the very best.
    fn along(&self, first: Derivation<'a>, path: &[u32], slack: f64) -> &'a [Derivation<'a>] {
        path.iter().fold(self.arena.alloc_slice_copy(&[first]), |lefts, &link| {
            let mut all: Vec<Derivation> = Vec::new();
            for (rank, left) in lefts.iter().enumerate() {
                for right in self.of_links[link as usize].iter().take(self.k / (rank + 1)) {
                    let (score, tree) =
                        (left.score + right.score, left.tree.wrapping_add(right.tree));
                    if all.first().is_none_or(|best| (best.score - score) as f64 <= slack) {
                        all.push(Derivation {
                            score,
                            tree,
                            edge: None,
                            parts: [Some(left), Some(right)],
                        });
                    }
                }
            }
            self.best(all)
        })
    }
}

/// Up to `k` whole derivations with distinct trees that are at most `reach` behind the best.
fn within<'a>(
    (forest, endings, chart): (&'a Forest, &[Vec<u32>], &Chart),
    k: usize,
    reach: f64,
    arena: &'a Bump,
) -> &'a [Derivation<'a>] {
    let mut lists = Lists { arena, k, of_links: Vec::with_capacity(forest.links.len()) };
    let floor = chart.total - reach;
    for (link, outside) in (0..).zip(&chart.outside) {
        let mut all = Vec::new();
        for edge in forest.edges_of(link).filter(|_| outside.is_finite()) {
            if let slack @ 0.0.. = outside + chart.through(edge) - floor {
                all.extend(lists.along(Derivation::of(edge), forest.path(edge), slack));
            }
        }
        all.extend(forest.edges_of(link).next().is_none().then(Derivation::default));
        lists.of_links.push(lists.best(all));
    }
    let whole = endings
        .iter()
        .flat_map(|path| lists.along(Derivation::default(), path, chart.along(path) - floor));
    lists.best(whole.filter(|derivation| derivation.score as f64 >= floor).copied().collect())
}

impl Parser {
    /// Up to `k` distinct trees with their scores. The first is that of [`Parser::parse`], and the
    /// others come from a wider search, best first.
    pub(crate) fn k_best(
        &self,
        sentence: &Sentence,
        k: usize,
        request: &Request,
        worker: &mut Worker,
    ) -> Vec<(Sentence, f32)> {
        let mut first = sentence.clone();
        let best = self.search(sentence, request, self.bounds(request), worker);
        self.read_tree(best, &mut first, worker);
        let (score, steps) = (worker.search.forest.nodes[best as usize].score, worker.search.step);

        let width = k.clamp(*WIDTHS.start(), *WIDTHS.end());
        let labels = (LABEL_THRESHOLD * self.unit()) as i64;
        self.search(
            sentence,
            request,
            Bounds { labels, ..self.bounds(request).with_forest(width) },
            worker,
        );
        let padding = i64::from(super::linear::padding(&self.model));
        // Scores compare only when they are padded to one length.
        let score = score + padding * (worker.search.step as i64 - steps as i64);
        let mut trees = vec![(first, score as f32 / self.unit())];

        let (forest, endings) = (&worker.search.forest, endings(&worker.search));
        let chart = Chart::best(forest, &endings);
        let given = request.keep_arcs.then(|| Given::new(sentence, &self.engine.labels));
        let contradicts = |edge: &Edge| {
            given
                .as_ref()
                .zip(edge.arc)
                .is_some_and(|(given, arc)| given.contradicts(arc, edge.action.label))
        };
        // Looking only as far behind the best as it takes keeps the lists of a long sentence short.
        let (mut arena, mut reach) = (Bump::new(), 16.0 * f64::from(self.unit()));
        while reach < 1e9 && within((forest, &endings, &chart), k, reach, &arena).len() < k {
            reach *= 4.0;
            arena.reset();
        }
        for derivation in within((forest, &endings, &chart), k, reach, &arena) {
            let mut other = sentence.clone();
            worker.arcs.clear(sentence.words.len());
            derivation.edges().for_each(|edge| worker.arcs.add(edge));
            let broken = worker.arcs.write(&mut other, &self.engine.labels);
            if !broken && other != trees[0].0 && !derivation.edges().any(contradicts) {
                trees.push((other, derivation.score as f32 / self.unit()));
            }
        }
        trees.truncate(k);
        trees
    }
}
