//! The graph-structured stack (Tomita 1988; Huang and Sagae 2010), which is also the parse forest.
//!
//! A node is an item, or a lower one of several cells that a rule pushed. A link leads from a node
//! to one that may lie beneath it, and stands for all transitions between the two. An edge is one
//! way to derive a link: an action, and the path of links along which it popped.

use std::ops::{Index, IndexMut, Range};

use super::cells::{CellId, ItemState};
use crate::transition::Action;

/// Defines the index type of one of the forest's arenas, so that `forest[id]` is the element.
macro_rules! arena_id {
    ($id:ident, $element:ty, $arena:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $id(u32);

        impl $id {
            #[inline(always)]
            pub(super) fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Forest {
            type Output = $element;

            #[inline(always)]
            fn index(&self, id: $id) -> &$element {
                &self.$arena[id.index()]
            }
        }

        impl IndexMut<$id> for Forest {
            #[inline(always)]
            fn index_mut(&mut self, id: $id) -> &mut $element {
                &mut self.$arena[id.index()]
            }
        }
    };
}

arena_id!(NodeId, Node, nodes);
arena_id!(LinkId, Link, links);
arena_id!(EdgeId, Hyperedge, edges);

/// The node beneath all stacks.
pub(super) const BOTTOM: NodeId = NodeId(0);
/// Ends a list of links.
pub(super) const NO_LINK: LinkId = LinkId(u32::MAX);
/// Ends a list of edges. A link that took no transition has no edge at all.
pub(super) const NO_EDGE: EdgeId = EdgeId(u32::MAX);

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) state: ItemState,
    pub(crate) signature: u64,
    /// The score of the node's best derivation: its first link's score plus the `score` of `beneath`.
    pub(crate) score: i64,
    /// The first link, which is the best.
    pub(super) link: LinkId,
    pub(crate) link_count: u16,
    pub(crate) is_final: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(super) beneath: NodeId,
    /// Tells the links of a node apart. It hashes the node where the popped path ended, and the cells
    /// that were pushed on it below the top one.
    pub(super) identity: u64,
    /// The inside score: the best edge's score plus the scores of the links on that edge's path.
    pub(super) score: i64,
    /// The first edge, which is the best.
    pub(super) edge: EdgeId,
    pub(super) next: LinkId,
}

#[derive(Clone, Copy)]
pub(crate) struct Hyperedge {
    pub(crate) action: Action,
    /// The score of the action alone.
    pub(crate) score: i32,
    /// The score of the move's best label, which tells how well any label suits the arc.
    pub(crate) label_score: i32,
    /// The positions of the head and the dependent, where 0 is the root.
    pub(crate) arc: Option<[u32; 2]>,
    /// The position of the word that gets a tag, or 0.
    pub(crate) tagged: u32,
    /// Where its path, top link first, starts and ends in `Forest::paths`.
    pub(super) path: [u32; 2],
    pub(super) next: EdgeId,
}

#[derive(Default)]
pub(crate) struct Forest {
    pub(super) nodes: Vec<Node>,
    /// A link's edges refer only to earlier links.
    pub(super) links: Vec<Link>,
    pub(super) edges: Vec<Hyperedge>,
    pub(super) paths: Vec<LinkId>,
    pending: Vec<LinkId>,
}

impl Forest {
    /// Empties the forest, pushes the words of `stack` (top first) on the state `empty`, and returns
    /// the top node. A node without a cell lies beneath them, so that a rule that empties the stack has
    /// a cell to push back.
    pub(super) fn start(&mut self, empty: ItemState, stack: &[u32]) -> NodeId {
        self.nodes.clear();
        self.links.clear();
        self.edges.clear();
        self.paths.clear();
        let (state, link) = (empty, NO_LINK);
        let bottom = Node { state, signature: 0, score: 0, link, link_count: 0, is_final: false };
        self.nodes.push(bottom);
        let words = stack.iter().rev().map(|&word| CellId::of_word(word));
        let cells = std::iter::once(CellId::NONE).chain(words);
        let link = |beneath| Link { beneath, identity: 0, score: 0, edge: NO_EDGE, next: NO_LINK };
        cells.fold(BOTTOM, |beneath, cell| self.push_cell(cell, link(beneath)))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.links.capacity() * size_of::<Link>()
            + self.edges.capacity() * size_of::<Hyperedge>()
            + self.paths.capacity() * size_of::<LinkId>()
    }

    /// Makes a node that is no item, but only holds `cell` above `link`.
    pub(super) fn push_cell(&mut self, cell: CellId, link: Link) -> NodeId {
        let mut state = self[link.beneath].state;
        state.push(cell);
        self.add_node(state, 0, link)
    }

    #[inline]
    pub(super) fn add_node(&mut self, state: ItemState, signature: u64, first: Link) -> NodeId {
        let score = self[first.beneath].score + first.score;
        let link = LinkId(self.links.len() as u32);
        self.links.push(first);
        self.nodes.push(Node { state, signature, score, link, link_count: 1, is_final: false });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Gives `node` another link, no better than its first.
    pub(super) fn add_link(&mut self, node: NodeId, link: Link) {
        let (node, id) = (&mut self.nodes[node.index()], LinkId(self.links.len() as u32));
        let next = std::mem::replace(&mut self.links[node.link.index()].next, id);
        self.links.push(Link { next, ..link });
        node.link_count = node.link_count.saturating_add(1);
    }

    #[inline(always)]
    pub(super) fn push_edge(&mut self, edge: Hyperedge) -> EdgeId {
        self.edges.push(edge);
        EdgeId(self.edges.len() as u32 - 1)
    }

    /// Gives `link` another edge, no better than its first.
    pub(super) fn add_edge(&mut self, link: LinkId, edge: Hyperedge) {
        let first = self[link].edge;
        self[first].next = self.push_edge(Hyperedge { next: self[first].next, ..edge });
    }

    /// Fills `path` with the best links down from `node`, and says whether there is no other path.
    #[inline]
    pub(super) fn best_path(&self, mut node: NodeId, path: &mut [LinkId]) -> bool {
        let mut is_only = true;
        for link in path {
            is_only &= self[node].link_count == 1;
            *link = self[node].link;
            node = self[*link].beneath;
        }
        is_only
    }

    /// The nodes with these indices, less those that are no items.
    pub(super) fn items(&self, indices: Range<u32>) -> impl Iterator<Item = NodeId> {
        indices.map(NodeId).filter(|&node| self[node].signature != 0)
    }

    /// All links, oldest first.
    pub(super) fn link_ids(&self) -> impl DoubleEndedIterator<Item = LinkId> {
        (0..self.links.len() as u32).map(LinkId)
    }

    #[inline]
    pub(super) fn links_of(&self, node: NodeId) -> impl Iterator<Item = LinkId> {
        let exists = |link: &LinkId| *link != NO_LINK;
        let first = Some(self[node].link).filter(exists);
        std::iter::successors(first, move |&link| Some(self[link].next).filter(exists))
    }

    pub(super) fn edges_of(&self, link: LinkId) -> impl Iterator<Item = &Hyperedge> {
        let first = self.edges.get(self[link].edge.index());
        std::iter::successors(first, |edge| self.edges.get(edge.next.index()))
    }

    pub(super) fn path(&self, edge: &Hyperedge) -> &[LinkId] {
        &self.paths[edge.path[0] as usize..edge.path[1] as usize]
    }

    /// Visits the edges of the best derivation of `node`, last first, until `each` returns `false`.
    pub(crate) fn walk_back(&mut self, mut node: NodeId, mut each: impl FnMut(&Hyperedge) -> bool) {
        let mut pending = std::mem::take(&mut self.pending);
        'walk: while let Some(link) = { self.links_of(node).next() } {
            pending.push(link);
            while let Some(link) = pending.pop() {
                if let Some(edge) = self.edges.get(self[link].edge.index()) {
                    if !each(edge) {
                        break 'walk;
                    }
                    pending.extend(self.path(edge).iter().rev());
                }
            }
            node = self[link].beneath;
        }
        pending.clear();
        self.pending = pending;
    }

    /// The last `count` actions of the best derivation of `node`, in order.
    pub(crate) fn actions(&mut self, node: NodeId, count: usize) -> Vec<Action> {
        let mut actions = Vec::new();
        self.walk_back(node, |edge| {
            actions.extend((actions.len() < count).then_some(edge.action));
            actions.len() < count
        });
        actions.reverse();
        actions
    }
}
