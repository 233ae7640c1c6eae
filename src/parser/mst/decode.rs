//! The best spanning tree with exactly one root (Chu and Liu 1965; Edmonds 1967).
//!
//! As in Tarjan (1977), a path grows backwards along best incoming arcs, and each cycle is
//! contracted as it closes. A contracted node lists one arc from each other node. Copying such
//! lists would take quadratic time in a very long sentence, so a list that grows long becomes a
//! heap, which the next cycle takes over whole. An arc from the root is taken only when no other is
//! left, which gives the best of the trees with the fewest roots.

use std::collections::BinaryHeap;

use hashbrown::HashMap;

use crate::corpus::tree::HEAD_WINDOW;

/// A longer list of arcs into a cycle becomes a heap. Heaps break ties differently, so the limit is set
/// above any list that a sentence of ordinary length can have.
const LONGEST_LIST: usize = HEAD_WINDOW + 2;

/// An arc between two original words. Its score is relative to the node whose list holds it.
#[derive(Clone, Copy, Default)]
struct InArc {
    score: i64,
    head: u32,
    dep: u32,
}

/// The arcs into a large cycle. After later contractions, some may lie inside the cycle.
#[derive(Clone, Default)]
struct ArcHeap {
    /// For each arc: whether its head is a word, its score less `offset`, its head and dependent.
    arcs: BinaryHeap<(bool, i64, u32, u32)>,
    offset: i64,
}

impl ArcHeap {
    fn push(&mut self, InArc { score, head, dep }: InArc) {
        self.arcs.push((head != 0, score - self.offset, head, dep));
    }

    fn pop(&mut self) -> Option<InArc> {
        let (_, score, head, dep) = self.arcs.pop()?;
        Some(InArc { score: score + self.offset, head, dep })
    }

    /// Moves the arcs of the smaller heap into the larger.
    fn merge(&mut self, mut other: Self) {
        if self.arcs.len() < other.arcs.len() {
            std::mem::swap(self, &mut other);
        }
        for (_, score, head, dep) in other.arcs {
            self.push(InArc { score: score + other.offset, head, dep });
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    Unvisited,
    OnPath,
    Attached,
    Expanded,
}

/// The root, a word, or a contracted cycle.
#[derive(Clone, Copy, Default)]
struct Supernode {
    best: InArc,
    progress: Progress,
    /// The cycle into which this node was contracted, or the node itself if there is none.
    cycle: usize,
    /// The union-find pointer towards the outermost such cycle.
    shortcut: usize,
    /// The last cycle that got an arc from this node, and the arc's place in that cycle's list.
    merged: (usize, usize),
}

/// A graph and the working space that decodes it. Keep one for each thread.
#[derive(Clone, Default)]
pub(crate) struct Decoder {
    words: usize,
    /// The arcs into each node, unless it has a heap.
    incoming: Vec<Vec<InArc>>,
    heaps: HashMap<usize, ArcHeap>,
    /// How many listed arcs the last decoding has looked at in contracting cycles.
    #[cfg(test)]
    copied: usize,
    nodes: Vec<Supernode>,
    path: Vec<usize>,
    heads: Vec<usize>,
}

impl Decoder {
    /// Starts a graph over the root, which is 0, and the words `1..=words`, with no arcs.
    pub(crate) fn reset(&mut self, words: usize) {
        self.words = words;
        self.incoming.resize_with(self.incoming.len().max(2 * words + 1), Vec::new);
        self.incoming[..=2 * words].iter_mut().for_each(Vec::clear);
    }

    /// Allows an arc. An arc that is never added is forbidden. Scores lie within `±2^48`.
    #[inline]
    pub(crate) fn add(&mut self, head: usize, dep: usize, score: i64) {
        assert!(head <= self.words && (1..=self.words).contains(&dep));
        if head != dep {
            self.incoming[dep].push(InArc { score, head: head as u32, dep: dep as u32 });
        }
    }

    /// The best tree with one root, if the arcs allow one. Entry `i` is the head of word `i + 1`.
    /// Decoding consumes the graph, so call [`Decoder::reset`] before the next use.
    pub(crate) fn decode(&mut self) -> Option<&[usize]> {
        self.nodes.clear();
        self.heaps.clear();
        (0..=self.words).for_each(|_| self.add_node());
        self.nodes[0].progress = Progress::Attached;
        for word in 1..=self.words {
            self.attach(word)?;
        }
        self.expand();
        (self.heads.iter().filter(|&&head| head == 0).count() <= 1).then_some(&self.heads)
    }

    fn add_node(&mut self) {
        let id = self.nodes.len();
        self.nodes.push(Supernode { cycle: id, shortcut: id, ..Supernode::default() });
    }

    /// Follows best arcs backwards from `word` until they reach the root.
    fn attach(&mut self, word: usize) -> Option<()> {
        self.path.clear();
        let mut node = self.outermost(word);
        loop {
            match self.nodes[node].progress {
                Progress::Unvisited => {
                    let best = self.best_arc(node)?;
                    (self.nodes[node].best, self.nodes[node].progress) = (best, Progress::OnPath);
                    self.path.push(node);
                    node = self.outermost(best.head as usize);
                }
                Progress::OnPath => node = self.contract(node),
                Progress::Attached | Progress::Expanded => break,
            }
        }
        self.path.iter().for_each(|&node| self.nodes[node].progress = Progress::Attached);
        Some(())
    }

    /// The best arc into `node` from outside it.
    fn best_arc(&mut self, node: usize) -> Option<InArc> {
        // Backwards, so that the first of equal arcs wins.
        let incoming = self.incoming[node].iter().rev();
        incoming.max_by_key(|arc| (arc.head != 0, arc.score)).copied().or_else(|| {
            loop {
                let arc = self.heaps.get_mut(&node)?.pop()?;
                if self.outermost(arc.head as usize) != node {
                    return Some(arc);
                }
            }
        })
    }

    fn outermost(&mut self, mut node: usize) -> usize {
        while self.nodes[node].shortcut != node {
            self.nodes[node].shortcut = self.nodes[self.nodes[node].shortcut].shortcut;
            node = self.nodes[node].shortcut;
        }
        node
    }

    /// Contracts the path from `first` on, which is a cycle, and returns the new node.
    fn contract(&mut self, first: usize) -> usize {
        let cycle = self.nodes.len();
        self.add_node();
        let start = self.path.iter().rposition(|&node| node == first).unwrap_or(0);
        for &member in &self.path[start..] {
            (self.nodes[member].cycle, self.nodes[member].shortcut) = (cycle, cycle);
        }
        let mut merged = std::mem::take(&mut self.incoming[cycle]);
        let mut heap = ArcHeap::default();
        for place in start..self.path.len() {
            let member = self.path[place];
            let incoming = std::mem::take(&mut self.incoming[member]);
            #[cfg(test)]
            {
                self.copied += incoming.len();
            }
            if incoming.is_empty()
                && let Some(ArcHeap { arcs, offset }) = self.heaps.remove(&member)
            {
                heap.merge(ArcHeap { arcs, offset: offset - self.nodes[member].best.score });
            }
            for arc in &incoming {
                let arc = InArc { score: arc.score - self.nodes[member].best.score, ..*arc };
                let source = self.outermost(arc.head as usize);
                let (seen_by, slot) = self.nodes[source].merged;
                if source != cycle && seen_by != cycle {
                    self.nodes[source].merged = (cycle, merged.len());
                    merged.push(arc);
                } else if source != cycle && arc.score > merged[slot].score {
                    merged[slot] = arc;
                }
            }
            // Only short lists are kept for reuse: those of nested cycles take quadratic memory.
            if incoming.capacity() <= 128 {
                self.incoming[member] = incoming;
            }
        }
        if merged.len() > LONGEST_LIST || !heap.arcs.is_empty() {
            merged.into_iter().for_each(|arc| heap.push(arc));
            self.heaps.insert(cycle, heap);
        } else {
            self.incoming[cycle] = merged;
        }
        self.path.truncate(start);
        cycle
    }

    /// Expands the cycles, outermost first. The arc into a cycle replaces the best arc of each
    /// nested node that contains its dependent.
    fn expand(&mut self) {
        self.heads.clear();
        self.heads.resize(self.words, 0);
        for node in (1..self.nodes.len()).rev() {
            if self.nodes[node].progress != Progress::Expanded {
                let InArc { head, dep, .. } = self.nodes[node].best;
                let mut inner = dep as usize;
                self.heads[inner - 1] = head as usize;
                while inner != node {
                    self.nodes[inner].progress = Progress::Expanded;
                    inner = self.nodes[inner].cycle;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decoder;
    use crate::corpus::tree::is_tree;
    use crate::random::Random;

    fn trees(words: usize) -> Vec<Vec<usize>> {
        let base = words + 1;
        let vector = |code: usize| (0..words as u32).map(|i| code / base.pow(i) % base).collect();
        (0..base.pow(words as u32)).map(vector).filter(|heads: &Vec<_>| is_tree(heads)).collect()
    }

    #[test]
    fn it_equals_brute_force_with_ties_and_forbidden_arcs() {
        let (mut random, mut decoder, mut impossible) = (Random::new(5), Decoder::default(), 0);
        for words in 1..=6 {
            let trees = trees(words);
            for round in 0..300 {
                let (range, forbidden) = ([2, 5, 1000][round % 3], [0.0, 0.3, 0.6][round / 3 % 3]);
                let mut scores = [[None; 7]; 7];
                decoder.reset(words);
                for (head, dep) in (0..=words).flat_map(|h| (1..=words).map(move |d| (h, d))) {
                    if random.unit() >= forbidden {
                        let score = random.below(range) as i64 - range as i64 / 2;
                        scores[head][dep] = Some(score);
                        decoder.add(head, dep, score);
                    }
                }
                let total = |heads: &[usize]| -> Option<i64> {
                    heads.iter().zip(1..).map(|(&head, dep)| scores[head][dep]).sum()
                };
                let best = trees.iter().filter_map(|heads| total(heads)).max();
                let found = decoder.decode();
                assert!(found.is_none_or(is_tree));
                assert_eq!(found.map(total), best.map(Some), "{scores:?}");
                impossible += usize::from(best.is_none());
            }
        }
        assert!((100..900).contains(&impossible));
    }

    #[test]
    fn many_arcs_into_one_word_take_linear_work_and_give_the_best_tree() {
        let (mut random, mut decoder, words) = (Random::new(6), Decoder::default(), 5000);
        // Each arc of the planted tree beats any other into its word by a random margin, except
        // that arcs into its root are best of all, which draws every word into one cycle.
        let planted: Vec<_> =
            (0..words).map(|index| if index == 0 { 0 } else { 1 + random.below(index) }).collect();
        decoder.reset(words);
        for (&head, dep) in planted.iter().zip(1..) {
            let level = random.below(1000) as i64;
            decoder.add(head, dep, level);
            decoder.add(dep, 1, 5000 + random.below(1000) as i64);
            for _ in 0..4 {
                decoder.add(1 + random.below(words), dep, level - 1 - random.below(50) as i64);
            }
        }
        assert_eq!(decoder.decode(), Some(&planted[..]));
        assert!(decoder.copied < 20 * words, "{}", decoder.copied);
    }

    #[test]
    fn deeply_nested_cycles_need_no_stack() {
        let (mut decoder, words) = (Decoder::default(), 100_000);
        decoder.reset(words);
        decoder.add(0, words, 0);
        for dep in 1..words {
            decoder.add(dep, dep + 1, 2);
            decoder.add(dep + 1, dep, 1);
        }
        assert!(decoder.decode().unwrap().iter().copied().eq((2..=words).chain([0])));
    }
}
