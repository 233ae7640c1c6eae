//! The graph-structured stack (Tomita 1988; Huang and Sagae 2010), which is also the parse forest.
//!
//! A node is an item, or a lower one of several cells that a rule pushed. A link leads from a node
//! to one that may lie beneath it, and stands for all transitions between the two. An edge is one
//! way to derive a link: an action, and the path of links along which it popped.

use super::cells::{NO_CELL, State, leaf};
use crate::transition::Action;

/// Ends a list, or stands for the edge of a link that took no transition.
pub(super) const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) state: State,
    pub(super) signature: u64,
    /// The score of its best derivation: that of its first link plus that of the node beneath.
    pub(super) score: i64,
    /// The first link, which is the best.
    pub(super) link: u32,
    pub(super) link_count: u16,
    pub(super) is_final: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) beneath: u32,
    /// Tells the links of a node apart: the node where a path ended, and the cells pushed on it.
    pub(super) identity: u64,
    /// The score of the best edge with its path.
    pub(super) score: i64,
    /// The first edge, which is the best.
    pub(super) edge: u32,
    pub(super) next: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) action: Action,
    /// The score of the action alone.
    pub(super) score: i32,
    /// The score of its move's best label, which tells how well any label suits the arc.
    pub(super) fit: i32,
    /// The head and dependent of its arc.
    pub(super) arc: Option<[u32; 2]>,
    /// Where its path, top link first, starts and ends in `Forest::paths`.
    pub(super) path: [u32; 2],
    pub(super) next: u32,
}

#[derive(Default)]
pub(super) struct Forest {
    pub(super) nodes: Vec<Node>,
    /// A link's edges refer only to earlier links.
    pub(super) links: Vec<Link>,
    pub(super) edges: Vec<Edge>,
    pub(super) paths: Vec<u32>,
    pending: Vec<u32>,
}

impl Forest {
    /// Starts anew with `stack` (top first) on `empty`, and returns the top node. A node without a
    /// cell lies beneath it, so that a rule that empties the stack has a cell to push back.
    pub(super) fn start(&mut self, empty: State, stack: &[u32]) -> u32 {
        self.nodes.clear();
        self.links.clear();
        self.edges.clear();
        self.paths.clear();
        self.nodes.push(Node {
            state: empty,
            signature: 0,
            score: 0,
            link: END,
            link_count: 0,
            is_final: false,
        });
        let cells = std::iter::once(NO_CELL).chain(stack.iter().rev().map(|&word| leaf(word)));
        cells.fold(0, |beneath, cell| self.stack(beneath, cell, 0, END))
    }

    /// The memory that it holds.
    pub(super) fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.links.capacity() * size_of::<Link>()
            + self.edges.capacity() * size_of::<Edge>()
            + self.paths.capacity() * size_of::<u32>()
    }

    /// Makes a node that only holds `cell`, on top of `beneath`.
    pub(super) fn stack(&mut self, beneath: u32, cell: u32, score: i64, edge: u32) -> u32 {
        let mut state = self.nodes[beneath as usize].state;
        state.push(cell);
        self.add_node(state, 0, Link { beneath, identity: 0, score, edge, next: END })
    }

    #[inline]
    pub(super) fn add_node(&mut self, state: State, signature: u64, link: Link) -> u32 {
        let score = self.nodes[link.beneath as usize].score + link.score;
        let first = self.links.len() as u32;
        self.links.push(link);
        self.nodes.push(Node {
            state,
            signature,
            score,
            link: first,
            link_count: 1,
            is_final: false,
        });
        self.nodes.len() as u32 - 1
    }

    /// Gives `node` another link, no better than its first.
    pub(super) fn add_link(&mut self, node: u32, link: Link) {
        let (node, index) = (&mut self.nodes[node as usize], self.links.len() as u32);
        let next = std::mem::replace(&mut self.links[node.link as usize].next, index);
        self.links.push(Link { next, ..link });
        node.link_count = node.link_count.saturating_add(1);
    }

    /// Gives `link` another edge, no better than its first.
    pub(super) fn add_edge(&mut self, link: u32, edge: Edge) {
        let (first, index) = (self.links[link as usize].edge, self.edges.len() as u32);
        let next = std::mem::replace(&mut self.edges[first as usize].next, index);
        self.edges.push(Edge { next, ..edge });
    }

    #[inline]
    pub(super) fn links_of(&self, node: u32) -> impl Iterator<Item = u32> {
        let exists = |link: &u32| *link != END;
        let first = Some(self.nodes[node as usize].link).filter(exists);
        std::iter::successors(first, move |&link| {
            Some(self.links[link as usize].next).filter(exists)
        })
    }

    pub(super) fn edges_of(&self, link: u32) -> impl Iterator<Item = &Edge> {
        let first = self.edges.get(self.links[link as usize].edge as usize);
        std::iter::successors(first, |edge| self.edges.get(edge.next as usize))
    }

    pub(super) fn path(&self, edge: &Edge) -> &[u32] {
        &self.paths[edge.path[0] as usize..edge.path[1] as usize]
    }

    /// Gives the edges of the best derivation of `node`, last first, until `each` returns `false`.
    pub(super) fn walk_back(&mut self, mut node: u32, mut each: impl FnMut(&Edge) -> bool) {
        let mut pending = std::mem::take(&mut self.pending);
        'walk: while let Some(link) = { self.links_of(node).next() } {
            pending.push(link);
            while let Some(link) = pending.pop() {
                if let Some(edge) = self.edges.get(self.links[link as usize].edge as usize) {
                    if !each(edge) {
                        break 'walk;
                    }
                    pending.extend(self.path(edge).iter().rev());
                }
            }
            node = self.links[link as usize].beneath;
        }
        pending.clear();
        self.pending = pending;
    }

    /// The last `count` actions of the best derivation of `node`, in order.
    pub(super) fn actions(&mut self, node: u32, count: usize) -> Vec<Action> {
        let mut actions = Vec::new();
        self.walk_back(node, |edge| {
            actions.extend((actions.len() < count).then_some(edge.action));
            actions.len() < count
        });
        actions.reverse();
        actions
    }
}
