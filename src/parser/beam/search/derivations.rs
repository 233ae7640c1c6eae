//! The derivations of a forest, best first, by the lazy algorithm of Huang and Chiang (2005).
//!
//! The forest is read as a hypergraph with binarised hyperedges: every alternative has two parts. A
//! vertex finds its next derivation only when one above asks for it. Derivations with the same arcs
//! count once, which is safe at any vertex because the arcs of the parts only add up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::beam::Search;
use super::forest::{Forest, Hyperedge, LinkId, NodeId};
use crate::error::Result;
use crate::hash;
use crate::progress::Observer;

/// The enumeration polls for cancellation once in this many steps.
const STEPS_PER_POLL: usize = 1 << 12;

/// What a vertex of the hypergraph derives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part<'a> {
    Links(&'a [LinkId]),
    Link(LinkId),
    /// The whole stack from a node down.
    Stack(NodeId),
    /// The stack of any final item.
    Whole,
}

const NOTHING: Part = Part::Links(&[]);

/// An alternative of a vertex, with a choice among the derivations of its parts.
#[derive(Clone, Copy)]
struct Derivation<'a> {
    edge: Option<&'a Hyperedge>,
    parts: [Part<'a>; 2],
    ranks: [u32; 2],
}

/// A derivation that has its place in the order of a vertex.
#[derive(Clone, Copy)]
struct Ranked {
    score: i64,
    /// The sum of the arcs' hashes, which identifies the set of arcs whatever their order.
    tree: u64,
    /// Its index in `Derivations::derivations`.
    derivation: usize,
}

#[derive(Default)]
struct Vertex {
    ranked: Vec<Ranked>,
    /// The derivations that may come next, each under an upper bound on its score.
    queue: BinaryHeap<(i64, Reverse<usize>)>,
}

/// The whole derivations of a search that differ in their arcs.
pub(crate) struct Derivations<'a> {
    search: &'a Search,
    derivations: Vec<Derivation<'a>>,
    vertices: HashMap<Part<'a>, Vertex>,
    trees: HashSet<(Part<'a>, u64)>,
}

impl<'a> Derivations<'a> {
    pub(crate) fn new(search: &'a Search) -> Self {
        Self { search, derivations: Vec::new(), vertices: HashMap::new(), trees: HashSet::new() }
    }

    /// The score and the edges of the derivation with this rank, if it exists. The best has rank 0.
    pub(crate) fn get(
        &mut self,
        rank: u32,
        observer: &dyn Observer,
    ) -> Result<Option<(i64, Vec<&'a Hyperedge>)>> {
        observer.poll()?;
        // The forest is as deep as the sentence is long, which is too deep for recursion.
        let (mut wanted, mut steps) = (vec![(Part::Whole, rank)], 0);
        while let Some(&(part, rank)) = wanted.last() {
            steps += 1;
            if steps % STEPS_PER_POLL == 0 {
                observer.poll()?;
            }
            if self.look_up(part, rank).is_some() {
                wanted.pop();
            } else {
                wanted.extend(self.advance(part).err());
            }
        }
        let Some(Some(Ranked { score, .. })) = self.look_up(Part::Whole, rank) else {
            return Ok(None);
        };
        let (mut edges, mut pending) = (Vec::new(), vec![(Part::Whole, rank)]);
        while let Some((part, rank)) = pending.pop() {
            let ranked = self.vertices[&part].ranked[rank as usize];
            let Derivation { edge, parts, ranks } = self.derivations[ranked.derivation];
            edges.extend(edge);
            pending.extend(parts.into_iter().zip(ranks).filter(|&(part, _)| part != NOTHING));
        }
        Ok(Some((score, edges)))
    }

    /// The derivation of `part` with this rank. The outer `None` means that it is not known yet, and
    /// the inner one that `part` has fewer derivations.
    fn look_up(&self, part: Part<'a>, rank: u32) -> Option<Option<Ranked>> {
        if part == NOTHING {
            return Some((rank == 0).then_some(Ranked { score: 0, tree: 0, derivation: 0 }));
        }
        let Vertex { ranked, queue } = self.vertices.get(&part)?;
        let found = ranked.get(rank as usize).copied();
        (found.is_some() || queue.is_empty()).then_some(found)
    }

    /// Processes the first derivation in the queue of `part`. The error names a derivation of one of
    /// its two parts, which has to be found first.
    fn advance(&mut self, part: Part<'a>) -> Result<(), (Part<'a>, u32)> {
        let first = self.vertices.get(&part).and_then(|vertex| vertex.queue.peek());
        let Some(&(bound, Reverse(index))) = first else {
            self.open(part);
            return Ok(());
        };
        let derivation @ Derivation { edge, parts, ranks } = self.derivations[index];
        let look_up = |at: usize| self.look_up(parts[at], ranks[at]).ok_or((parts[at], ranks[at]));
        let found = look_up(0)?.zip(look_up(1)?);

        let vertex = self.vertices.entry(part).or_default();
        vertex.queue.pop();
        let Some((left, right)) = found else { return Ok(()) };
        let score = edge.map_or(0, |edge| edge.score.into()) + left.score + right.score;
        if score < bound {
            vertex.queue.push((score, Reverse(index)));
            return Ok(());
        }
        let tree = edge.map_or(0, hash_arc).wrapping_add(left.tree).wrapping_add(right.tree);
        if self.trees.insert((part, tree)) {
            vertex.ranked.push(Ranked { score, tree, derivation: index });
        }
        // Each pair of ranks follows exactly one other pair, so none is queued twice.
        let can_advance = |&at: &usize| parts[at] != NOTHING && (at == 1 || ranks[1] == 0);
        for at in (0..2).filter(can_advance) {
            let mut next = derivation;
            next.ranks[at] += 1;
            vertex.queue.push((score, Reverse(self.derivations.len())));
            self.derivations.push(next);
        }
        Ok(())
    }

    /// Makes the vertex of `part`, with the best derivation of each alternative in its queue.
    fn open(&mut self, part: Part<'a>) {
        let (forest, mut vertex) = (&self.search.forest, Vertex::default());
        let mut add = |edge: Option<&'a Hyperedge>, parts: [Part<'a>; 2]| {
            let edge_score = edge.map_or(0, |edge| edge.score.into());
            let score = edge_score + best_score(forest, parts[0]) + best_score(forest, parts[1]);
            vertex.queue.push((score, Reverse(self.derivations.len())));
            self.derivations.push(Derivation { edge, parts, ranks: [0; 2] });
        };
        match part {
            Part::Links(links) => add(None, halves(links)),
            Part::Link(link) if forest.edges_of(link).next().is_none() => add(None, [NOTHING; 2]),
            Part::Link(link) => {
                forest.edges_of(link).for_each(|edge| add(Some(edge), halves(forest.path(edge))));
            }
            Part::Stack(node) if forest.links_of(node).next().is_none() => add(None, [NOTHING; 2]),
            Part::Stack(node) => forest.links_of(node).for_each(|link| {
                add(None, [Part::Link(link), Part::Stack(forest[link].beneath)]);
            }),
            Part::Whole => {
                self.search.finals().for_each(|node| add(None, [Part::Stack(node), NOTHING]))
            }
        }
        self.vertices.insert(part, vertex);
    }
}

/// Divides a path of links into two parts.
fn halves(path: &[LinkId]) -> [Part<'_>; 2] {
    let (left, right) = path.split_at(path.len() / 2);
    [left, right]
        .map(|links| if let &[link] = links { Part::Link(link) } else { Part::Links(links) })
}

/// The score of the best derivation of a part, which the search has recorded.
fn best_score(forest: &Forest, part: Part) -> i64 {
    match part {
        Part::Links(links) => links.iter().map(|&link| forest[link].score).sum(),
        Part::Link(link) => forest[link].score,
        Part::Stack(node) => forest[node].score,
        Part::Whole => unreachable!("the whole is no part of another vertex"),
    }
}

fn hash_arc(edge: &Hyperedge) -> u64 {
    edge.arc.map_or(0, |[head, dependent]| {
        let ends = hash::combine(hash::mix(head.into()), dependent.into());
        hash::combine(ends, edge.action.label.into())
    })
}
