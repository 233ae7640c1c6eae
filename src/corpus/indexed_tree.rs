//! A dependency tree with indices that give the dependents and the subtree of a word in constant time.

use super::{Label, Labels, NO_LABEL, Sentence};

/// The position of a word that does not exist, such as the head of the root.
pub(crate) const NO_WORD: u32 = u32::MAX;

/// Words are given by their positions: 0 is the root, and 1 the first word.
///
/// The tree may be partial. A word that the root does not reach then has an empty subtree.
#[derive(Clone, Default)]
pub(crate) struct IndexedTree {
    heads: Vec<u32>,
    labels: Vec<Label>,
    /// The dependents of `head` are `dependents[starts[head]..starts[head + 1]]`, left to right.
    dependents: Vec<u32>,
    starts: Vec<u32>,
    /// The root and the words that it reaches, each followed by its descendants.
    preorder: Vec<u32>,
    /// Indexed by position: the word's index in `preorder`, and the size of its subtree.
    subtrees: Vec<(u32, u32)>,
}

impl IndexedTree {
    /// The tree of `sentence`, whose heads must lie within it. A label that `labels` lacks becomes
    /// [`NO_LABEL`].
    pub(crate) fn of(sentence: &Sentence, labels: &Labels) -> Self {
        Self::new(sentence.words.iter().map(|word| {
            let head = word.head.map_or(NO_WORD, |head| head as u32);
            (head, labels.id(&word.deprel).unwrap_or(NO_LABEL))
        }))
    }

    /// As [`Self::of`], without labels.
    pub(crate) fn unlabelled(sentence: &Sentence) -> Self {
        Self::new(
            sentence.words.iter().map(|it| (it.head.map_or(NO_WORD, |at| at as u32), NO_LABEL)),
        )
    }

    /// `arcs` has the head and the label of each word. A word without a head has [`NO_WORD`].
    pub(crate) fn new(arcs: impl Iterator<Item = (u32, Label)>) -> Self {
        let mut tree = Self::default();
        tree.fill(arcs);
        tree
    }

    /// Replaces the tree by that of [`Self::new`], and reuses its memory.
    pub(crate) fn fill(&mut self, arcs: impl Iterator<Item = (u32, Label)>) {
        self.heads.clear();
        self.labels.clear();
        for (head, label) in [(NO_WORD, NO_LABEL)].into_iter().chain(arcs) {
            self.heads.push(head);
            self.labels.push(label);
        }
        self.index_dependents();
        self.index_subtrees();
    }

    /// Sorts the words by their heads, with a counting sort.
    fn index_dependents(&mut self) {
        let Self { heads, dependents, starts, .. } = self;
        let attached = || heads.iter().enumerate().filter(|&(_, &head)| head != NO_WORD);
        starts.clear();
        starts.resize(heads.len() + 1, 0);
        attached().for_each(|(_, &head)| starts[head as usize] += 1);
        (1..starts.len()).for_each(|word| starts[word] += starts[word - 1]);
        dependents.resize(starts[heads.len()] as usize, 0);
        for (word, &head) in attached().rev() {
            starts[head as usize] -= 1;
            dependents[starts[head as usize] as usize] = word as u32;
        }
    }

    fn index_subtrees(&mut self) {
        self.preorder.clear();
        self.subtrees.clear();
        self.subtrees.resize(self.heads.len(), (0, 0));
        let mut waiting = vec![0];
        while let Some(word) = waiting.pop() {
            self.subtrees[word as usize] = (self.preorder.len() as u32, 1);
            self.preorder.push(word);
            waiting.extend(self.dependents(word).iter().rev());
        }
        for word in self.preorder[1..].iter().rev().map(|&word| word as usize) {
            self.subtrees[self.heads[word] as usize].1 += self.subtrees[word].1;
        }
    }

    /// The number of words, without the root.
    pub(crate) fn words(&self) -> u32 {
        self.heads.len() as u32 - 1
    }

    /// The head's position, or [`NO_WORD`] if `word` has no head or does not exist.
    pub(crate) fn head(&self, word: u32) -> u32 {
        self.heads.get(word as usize).copied().unwrap_or(NO_WORD)
    }

    /// The label of the arc to `word`, or [`NO_LABEL`] if `word` has no label or does not exist.
    pub(crate) fn label(&self, word: u32) -> Label {
        self.labels.get(word as usize).copied().unwrap_or(NO_LABEL)
    }

    pub(crate) fn arc(&self, word: u32) -> (u32, Label) {
        (self.head(word), self.label(word))
    }

    /// The dependents of `head`, from left to right.
    pub(crate) fn dependents(&self, head: u32) -> &[u32] {
        match self.starts.get(head as usize..) {
            Some(&[start, end, ..]) => &self.dependents[start as usize..end as usize],
            _ => &[],
        }
    }

    /// The dependents on the left of `head`, and those on its right.
    pub(crate) fn sides(&self, head: u32) -> (&[u32], &[u32]) {
        let dependents = self.dependents(head);
        dependents.split_at(dependents.partition_point(|&dependent| dependent < head))
    }

    /// `head` and its descendants, in preorder.
    pub(crate) fn subtree(&self, head: u32) -> &[u32] {
        let (start, size) = self.subtrees[head as usize];
        &self.preorder[start as usize..][..size as usize]
    }

    /// Whether `word` is in the subtree of `head`.
    pub(crate) fn dominates(&self, head: u32, word: u32) -> bool {
        let [(start, size), (place, reached)] = [head, word].map(|at| self.subtrees[at as usize]);
        reached > 0 && (start..start + size).contains(&place)
    }
}
