//! Inside and outside scores over a finished search's forest.

use super::forest::{Edge, Forest};
use super::search::Search;

/// The most ways down from one final item that are followed. Shipped grammars have a few.
const MAX_ENDINGS: usize = 256;

/// The whole derivations of a search, each as the links from a final item down to the bottom.
pub(super) fn endings(search: &Search) -> Vec<Vec<u32>> {
    let (forest, mut endings) = (&search.forest, Vec::new());
    for &node in search.beam.iter().filter(|&&node| forest.nodes[node as usize].is_final) {
        let (mut pending, most) = (vec![(node, Vec::new())], endings.len() + MAX_ENDINGS);
        while let Some((node, path)) = pending.pop().filter(|_| endings.len() < most) {
            let below = pending.len();
            pending.extend(
                forest.links_of(node).map(|link| {
                    (forest.links[link as usize].beneath, [&path[..], &[link]].concat())
                }),
            );
            pending[below..].reverse();
            endings.extend((pending.len() == below).then_some(path));
        }
    }
    endings
}

/// The scores of the derivations within each link and around it, added up in some way.
pub(super) struct Chart<'a> {
    forest: &'a Forest,
    scale: f64,
    inside: Vec<f64>,
    /// Minus infinity for a link that no whole derivation uses.
    pub(super) outside: Vec<f64>,
    /// Over all whole derivations.
    pub(super) total: f64,
}

impl<'a> Chart<'a> {
    /// Keeps the best score.
    pub(super) fn best(forest: &'a Forest, endings: &[Vec<u32>]) -> Self {
        Self::new(forest, endings, 1.0, f64::max)
    }

    /// Takes scores over `temperature` as log-probabilities, and sums the probabilities.
    pub(super) fn sum(forest: &'a Forest, endings: &[Vec<u32>], temperature: f64) -> Self {
        Self::new(forest, endings, temperature.recip(), |a, b| {
            let (low, high) = (a.min(b), a.max(b));
            if low > high - 30.0 { high + (low - high).exp().ln_1p() } else { high }
        })
    }

    fn new(
        forest: &'a Forest,
        endings: &[Vec<u32>],
        scale: f64,
        add: impl Fn(f64, f64) -> f64,
    ) -> Self {
        let (links, total) = (forest.links.len(), f64::NEG_INFINITY);
        let (inside, outside) = (Vec::with_capacity(links), vec![f64::NEG_INFINITY; links]);
        let mut chart = Self { forest, scale, inside, outside, total };
        for link in 0..links as u32 {
            let inside = forest.edges_of(link).map(|edge| chart.through(edge)).reduce(&add);
            chart.inside.push(inside.unwrap_or(0.0));
        }
        let spread = |chart: &mut Self, path: &[u32], whole: f64| {
            for link in path.iter().map(|&link| link as usize) {
                chart.outside[link] = add(chart.outside[link], whole - chart.inside[link]);
            }
        };
        for path in endings {
            let whole = chart.along(path);
            chart.total = add(chart.total, whole);
            spread(&mut chart, path, whole);
        }
        for link in (0..links).rev() {
            if chart.outside[link].is_finite() {
                for edge in forest.edges_of(link as u32) {
                    let whole = chart.outside[link] + chart.through(edge);
                    spread(&mut chart, forest.path(edge), whole);
                }
            }
        }
        chart
    }

    pub(super) fn along(&self, path: &[u32]) -> f64 {
        path.iter().map(|&link| self.inside[link as usize]).sum()
    }

    /// The inside score of one edge with its path.
    pub(super) fn through(&self, edge: &Edge) -> f64 {
        self.scale * f64::from(edge.score) + self.along(self.forest.path(edge))
    }

    /// Each edge of a whole derivation, with the score of those that use it less that of all.
    pub(super) fn shares(&self) -> impl Iterator<Item = (&'a Edge, f64)> {
        let used = (0..).zip(&self.outside).filter(|(_, outside)| outside.is_finite());
        used.flat_map(move |(link, outside)| {
            let edges = self.forest.edges_of(link);
            edges.map(move |edge| (edge, outside + self.through(edge) - self.total))
        })
    }
}
