//! The arcs that a sentence comes with, and a scorer that keeps them. Users give arcs to constrain a
//! parse, and training compares derivations with the gold ones.

use hashbrown::HashMap;

use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, Labels, Sentence};
use crate::error::Result;
use crate::parser::beam::compile::WINDOW;
use crate::parser::beam::search::{
    Bounds, Hyperedge, Item, ItemScorer, NodeId, Search, Stepper, rows,
};
use crate::progress::Observer;

/// The cost of losing a given arc, in integer points. It far exceeds any score of a transition.
pub(crate) const PENALTY: i32 = 1 << 22;

/// The heads and labels that a sentence comes with, indexed by position, where 0 is the root.
pub(crate) struct GivenArcs {
    heads: Vec<Option<u32>>,
    labels: Vec<Option<Label>>,
    /// The leftmost and rightmost given dependent of each position, or `[NO_WORD, 0]` if it has none.
    dependents: Vec<[u32; 2]>,
    /// The arcs of a graph, which stand in place of all the above.
    edges: Option<HashMap<[u32; 2], Label>>,
}

impl GivenArcs {
    /// The heads of `sentence` must lie within it.
    pub(crate) fn new(sentence: &Sentence, labels: &Labels) -> Self {
        let mut given = Self {
            heads: vec![None],
            labels: vec![None],
            dependents: vec![[NO_WORD, 0]; sentence.words.len() + 1],
            edges: None,
        };
        for (word, position) in sentence.words.iter().zip(1..) {
            given.heads.push(word.head.map(|head| head as u32));
            given.labels.push(labels.id(&word.deprel));
            if let Some([lowest, highest]) = word.head.map(|head| &mut given.dependents[head]) {
                (*lowest, *highest) = (position.min(*lowest), position);
            }
        }
        given
    }

    /// A graph without arcs. Any arc that is not [set](Self::set) is wrong in it.
    pub(crate) fn empty_graph() -> Self {
        Self {
            heads: Vec::new(),
            labels: Vec::new(),
            dependents: Vec::new(),
            edges: Some(HashMap::new()),
        }
    }

    /// Adds an arc to a graph, or replaces the given head and label of `dependent` in a tree.
    pub(crate) fn set(&mut self, [head, dependent]: [u32; 2], label: Label) {
        if let Some(edges) = &mut self.edges {
            edges.insert([head, dependent], label);
            return;
        }
        self.heads[dependent as usize] = Some(head);
        self.labels[dependent as usize] = Some(label);
    }

    pub(crate) fn wrong_head(&self, [head, dependent]: [u32; 2]) -> bool {
        if let Some(edges) = &self.edges {
            return !edges.contains_key(&[head, dependent]);
        }
        let is_second_root = head == 0 && ![0, dependent].contains(&self.dependents[0][1]);
        let given = self.heads.get(dependent as usize).copied().flatten();
        is_second_root || given.is_some_and(|given| given != head)
    }

    /// The given head of a position, or [`NO_WORD`].
    pub(crate) fn head(&self, dependent: u32) -> u32 {
        self.heads[dependent as usize].unwrap_or(NO_WORD)
    }

    pub(crate) fn label(&self, dependent: u32) -> Option<Label> {
        self.labels.get(dependent as usize).copied().flatten()
    }

    /// The given label for an arc. In a tree it is that of the dependent, whatever the head.
    pub(crate) fn label_of(&self, arc: [u32; 2]) -> Option<Label> {
        self.edges.as_ref().map_or_else(|| self.label(arc[1]), |edges| edges.get(&arc).copied())
    }

    /// Whether `edge` builds an arc with another head or label than the given one.
    pub(crate) fn contradicts(&self, edge: &Hyperedge) -> bool {
        let is_other = |given| given != edge.action.label;
        edge.arc.is_some_and(|arc| self.wrong_head(arc) || self.label_of(arc).is_some_and(is_other))
    }

    /// Whether the item shows that a given dependent of `word` is not attached yet.
    fn has_pending_dependent(&self, item: &Item, word: u32) -> bool {
        let Some(&[lowest, highest]) = self.dependents.get(word as usize) else { return false };
        let words = item.state.window.map(|cell| item.cells.word(cell));
        let beneath = words[..WINDOW].iter().skip_while(|&&other| other != word).nth(1);
        highest >= item.state.next
            || beneath.is_some_and(|&beneath| lowest < beneath && beneath < word)
            || words.iter().any(|&other| self.heads.get(other as usize) == Some(&Some(word)))
    }
}

/// Penalises each transition that loses a given arc or label.
pub(crate) struct Constrained<'a> {
    inner: &'a mut dyn ItemScorer,
    given: &'a GivenArcs,
}

impl Constrained<'_> {
    /// Takes `search` to its end with the penalties on top of the scorer of `usual`, and returns the best item.
    pub(crate) fn search(
        search: &mut Search,
        given: &GivenArcs,
        usual: &mut Stepper,
        observer: &dyn Observer,
    ) -> Result<NodeId> {
        let (bounds, scorer) =
            (&Self::bounds(*usual.bounds), &mut Constrained { inner: usual.scorer, given });
        Stepper { engine: usual.engine, bounds, scorer, buffers: usual.buffers }
            .finish(search, observer)
    }

    /// The bounds for this scorer, which reads more than signatures hold, so that items must not merge.
    /// A lost arc often shows only some steps later, so the beam is wider and only penalties narrow it.
    fn bounds(usual: Bounds) -> Bounds {
        let (threshold, width) = (i64::from(PENALTY) / 8, usual.width.max(32));
        let label_threshold = usual.label_threshold.min(threshold);
        Bounds {
            threshold,
            sibling_threshold: threshold,
            width,
            merge: false,
            skips_stages: false,
            label_threshold,
            ..usual
        }
    }
}

impl ItemScorer for Constrained<'_> {
    fn moves(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.moves(items, scores);
        for (item, scores) in rows(items, scores) {
            for (index, rule) in item.engine.moves.iter().enumerate() {
                let is_wrong = item.arc(index).is_some_and(|arc| self.given.wrong_head(arc));
                let strands = if item.engine.is_general() {
                    let joinable = &item.engine.grammar.behaviour().joinable_in_time;
                    !is_wrong && item.loses_arc(index, joinable, |word| self.given.head(word))
                } else {
                    let is_early =
                        |[_, word]: [u32; 2]| self.given.has_pending_dependent(item, word);
                    !rule.keeps[1] && item.arc(index).is_some_and(is_early)
                };
                scores[index] -= PENALTY * (i32::from(is_wrong) + i32::from(strands));
            }
        }
    }

    fn labels(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.labels(items, scores);
        for (item, scores) in rows(items, scores) {
            if let Some(label) = item.labelled_arc().and_then(|arc| self.given.label(arc[1])) {
                scores.iter_mut().for_each(|score| *score -= PENALTY / 4);
                scores[usize::from(label)] += PENALTY / 4;
            }
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}
