//! The probability of each edge of a finished search's forest, by the inside-outside algorithm.
//!
//! A whole derivation is a path of links from a final item down to the bottom of the stack, with a
//! derivation of each of those links.

use super::forest::{Edge, Forest};
use super::search::Search;

/// The part of a forest that whole derivations use.
pub(super) struct Chart<'a> {
    forest: &'a Forest,
    finals: Vec<u32>,
    /// The links that lead down from the final items, each with the node that it leaves. They are
    /// in the order of their making, so a link comes after all those of the node beneath it.
    stack: Vec<(u32, u32)>,
    /// Those links and all that their edges refer to, in the order of their making.
    links: Vec<u32>,
}

/// The logarithm of the sum of two numbers that are given as logarithms.
fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low > high - 30.0 { high + (low - high).exp().ln_1p() } else { high }
}

impl<'a> Chart<'a> {
    pub(super) fn new(search: &'a Search) -> Self {
        let (forest, finals) = (&search.forest, search.finals().collect::<Vec<_>>());
        let mut used = vec![false; forest.links.len()];
        let (mut stack, mut pending) = (Vec::new(), finals.clone());
        while let Some(node) = pending.pop() {
            for link in forest.links_of(node) {
                if std::mem::replace(&mut used[link as usize], true) {
                    break;
                }
                stack.push((link, node));
                pending.push(forest.links[link as usize].beneath);
            }
        }
        stack.sort_unstable();
        let mut links = Vec::new();
        for link in (0..forest.links.len() as u32).rev() {
            if used[link as usize] {
                links.push(link);
                let parts = forest.edges_of(link).flat_map(|edge| forest.path(edge));
                parts.for_each(|&part| used[part as usize] = true);
            }
        }
        links.reverse();
        Self { forest, finals, stack, links }
    }

    /// Gives `each` every edge of a whole derivation, with the probability that it is used. A
    /// derivation's score over `temperature` is its unnormalised log-probability.
    pub(super) fn marginals(&self, temperature: f64, mut each: impl FnMut(&Edge, f64)) {
        let forest = self.forest;
        let through = |inside: &[f64], edge: &Edge| {
            let parts = forest.path(edge).iter().map(|&link| inside[link as usize]);
            f64::from(edge.score) / temperature + parts.sum::<f64>()
        };
        let mut inside = vec![0.0; forest.links.len()];
        for &link in &self.links {
            let edges = forest.edges_of(link).map(|edge| through(&inside, edge));
            inside[link as usize] = edges.reduce(log_add).unwrap_or(0.0);
        }

        // The inside score of the whole stack from each node down. Node 0 is the bottom.
        let beneath = |link: u32| forest.links[link as usize].beneath as usize;
        let mut below = vec![f64::NEG_INFINITY; forest.nodes.len()];
        below[0] = 0.0;
        for &(link, node) in &self.stack {
            let score = inside[link as usize] + below[beneath(link)];
            below[node as usize] = log_add(below[node as usize], score);
        }
        let finals = || self.finals.iter().map(|&node| node as usize);
        let total = finals().map(|node| below[node]).fold(f64::NEG_INFINITY, log_add);

        // On the way back, each node and link divides its probability among its alternatives.
        let (mut of_nodes, mut of_links) = (vec![0.0; below.len()], vec![0.0; inside.len()]);
        finals().for_each(|node| of_nodes[node] = (below[node] - total).exp());
        for &(link, node) in self.stack.iter().rev() {
            let score = inside[link as usize] + below[beneath(link)];
            let probability = of_nodes[node as usize] * (score - below[node as usize]).exp();
            of_links[link as usize] = probability;
            of_nodes[beneath(link)] += probability;
        }
        for &link in self.links.iter().rev() {
            for edge in forest.edges_of(link) {
                let share = (through(&inside, edge) - inside[link as usize]).exp();
                let probability = of_links[link as usize] * share;
                forest.path(edge).iter().for_each(|&part| of_links[part as usize] += probability);
                each(edge, probability);
            }
        }
    }
}
