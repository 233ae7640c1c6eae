//! The probability of each edge of a finished search's forest, by the inside-outside algorithm.
//!
//! A whole derivation is a path of links from a final item down to the bottom of the stack, with a
//! derivation of each of those links.

use super::beam::Search;
use super::forest::{BOTTOM, Forest, Hyperedge, LinkId, NodeId};

/// The part of a forest that whole derivations use.
pub(crate) struct Chart<'a> {
    forest: &'a Forest,
    finals: Vec<NodeId>,
    /// The links that lead down from the final items, each with the node that it leaves. They are
    /// sorted oldest first, so a link comes after all links of the node beneath it.
    stack: Vec<(LinkId, NodeId)>,
    /// The links of `stack` and all links that their edges refer to, oldest first.
    links: Vec<LinkId>,
}

/// `ln(exp(a) + exp(b))`. A term that is 30 nats below the other is negligible.
fn log_add(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low > high - 30.0 { high + (low - high).exp().ln_1p() } else { high }
}

impl<'a> Chart<'a> {
    pub(crate) fn new(search: &'a Search) -> Self {
        let (forest, finals) = (&search.forest, search.finals().collect::<Vec<_>>());
        let mut used = vec![false; forest.links.len()];
        let (mut stack, mut pending) = (Vec::new(), finals.clone());
        while let Some(node) = pending.pop() {
            for link in forest.links_of(node) {
                if std::mem::replace(&mut used[link.index()], true) {
                    break;
                }
                stack.push((link, node));
                pending.push(forest[link].beneath);
            }
        }
        stack.sort_unstable();
        let mut links = Vec::new();
        for link in forest.link_ids().rev() {
            if used[link.index()] {
                links.push(link);
                let parts = forest.edges_of(link).flat_map(|edge| forest.path(edge));
                parts.for_each(|&part| used[part.index()] = true);
            }
        }
        links.reverse();
        Self { forest, finals, stack, links }
    }

    /// Calls `each` with every edge of a whole derivation and the probability that the edge is used. A
    /// derivation's score divided by `temperature` is its unnormalised log-probability.
    pub(crate) fn marginals(&self, temperature: f64, mut each: impl FnMut(&Hyperedge, f64)) {
        let forest = self.forest;
        let through = |inside: &[f64], edge: &Hyperedge| {
            let parts = forest.path(edge).iter().map(|&link| inside[link.index()]);
            f64::from(edge.score) / temperature + parts.sum::<f64>()
        };
        let mut inside = vec![0.0; forest.links.len()];
        for &link in &self.links {
            let edges = forest.edges_of(link).map(|edge| through(&inside, edge));
            inside[link.index()] = edges.reduce(log_add).unwrap_or(0.0);
        }

        // The log inside score of the whole stack from each node down.
        let beneath = |link: LinkId| forest[link].beneath.index();
        let mut below = vec![f64::NEG_INFINITY; forest.nodes.len()];
        below[BOTTOM.index()] = 0.0;
        for &(link, node) in &self.stack {
            let score = inside[link.index()] + below[beneath(link)];
            below[node.index()] = log_add(below[node.index()], score);
        }
        let finals = || self.finals.iter().map(|&node| node.index());
        let total = finals().map(|node| below[node]).fold(f64::NEG_INFINITY, log_add);

        // The outside pass: each node and link divides its marginal probability among its alternatives.
        let (mut of_nodes, mut of_links) = (vec![0.0; below.len()], vec![0.0; inside.len()]);
        finals().for_each(|node| of_nodes[node] = (below[node] - total).exp());
        for &(link, node) in self.stack.iter().rev() {
            let score = inside[link.index()] + below[beneath(link)];
            let probability = of_nodes[node.index()] * (score - below[node.index()]).exp();
            of_links[link.index()] = probability;
            of_nodes[beneath(link)] += probability;
        }
        for &link in self.links.iter().rev() {
            for edge in forest.edges_of(link) {
                let share = (through(&inside, edge) - inside[link.index()]).exp();
                let probability = of_links[link.index()] * share;
                forest.path(edge).iter().for_each(|&part| of_links[part.index()] += probability);
                each(edge, probability);
            }
        }
    }
}
