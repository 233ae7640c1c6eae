//! Makes edits to a tree and takes them back, and keeps the tree's index up to date.

use std::cell::Cell;

use compact_str::CompactString;

use super::checker::{Tree, heads};
use super::choices::Choices;
use super::edits::{Change, Edit, GivenArc};
use crate::corpus::indexed_tree::IndexedTree;
use crate::corpus::{Sentence, Word};

thread_local! {
    /// The memory of the last index. To allocate one for each sentence would take a third as long as the check.
    static SPARE_INDEX: Cell<IndexedTree> = Cell::default();
}

/// What an edit replaced in the word with an index.
enum Replaced {
    Arc(usize, Option<usize>, CompactString),
    Word(usize, Box<Word>),
}

pub(super) struct Editor<'a> {
    sentence: &'a mut Sentence,
    index: IndexedTree,
    /// What the edits since the last commit have replaced, oldest first.
    undo_log: Vec<Replaced>,
}

impl<'a> Editor<'a> {
    /// The heads of `sentence` must make a tree.
    pub(super) fn new(sentence: &'a mut Sentence) -> Self {
        let mut index = SPARE_INDEX.take();
        index.fill(heads(sentence));
        Self { index, sentence, undo_log: Vec::new() }
    }

    pub(super) fn tree(&self) -> Tree<'_> {
        Tree { sentence: self.sentence, index: &self.index }
    }

    /// The present state, for [`Self::undo`].
    pub(super) fn mark(&self) -> usize {
        self.undo_log.len()
    }

    /// Takes back the edits since `mark`.
    pub(super) fn undo(&mut self, mark: usize) {
        let mut has_moved = false;
        for replaced in self.undo_log.drain(mark..).rev() {
            match replaced {
                Replaced::Arc(index, head, label) => {
                    let word = &mut self.sentence.words[index];
                    has_moved |= word.head != head;
                    (word.head, word.deprel) = (head, label);
                }
                Replaced::Word(index, word) => self.sentence.words[index] = *word,
            }
        }
        if has_moved {
            self.index.fill(heads(self.sentence));
        }
    }

    /// Makes the edits so far final.
    pub(super) fn commit(&mut self) {
        self.undo_log.clear();
    }

    /// Makes the edit, and says whether it has moved a word to another head. It does nothing and returns
    /// `None` if the edit would change a given value, or leave no tree with one root.
    pub(super) fn apply(&mut self, edit: Edit, choices: &mut Choices) -> Option<bool> {
        let (word, present) = (edit.word, self.index.head(edit.word));
        let has_moved = match edit.change {
            Change::Tag(tag) => {
                let (index, words) = (word as usize - 1, &mut self.sentence.words);
                self.undo_log.push(Replaced::Word(index, words[index].clone().into()));
                choices.alternatives.retag(word, tag, &mut words[index]);
                false
            }
            Change::Arc { head, .. } if (head == 0) != (present == 0) => return None,
            Change::Arc { head, .. } if self.index.dominates(word, head) => return None,
            Change::Arc { head, label } => {
                let label = label.map_or(self.label(word), |id| choices.labels.name(id).into());
                self.set_arc(word, head, label);
                head != present
            }
            Change::Flatten => self.flatten(word, choices).then_some(true)?,
            Change::Promote => self.promote(word, choices).then_some(true)?,
        };
        if has_moved {
            self.index.fill(heads(self.sentence));
        }
        Some(has_moved)
    }

    /// Returns false if there is no word to move.
    fn flatten(&mut self, head: u32, choices: &Choices) -> bool {
        let moves = |&word: &u32| self.index.head(word) != head && !choices.given(word).head;
        let moved: Vec<_> = self.index.subtree(head)[1..].iter().copied().filter(moves).collect();
        moved.iter().for_each(|&word| self.set_arc(word, head, self.label(word)));
        !moved.is_empty()
    }

    /// Returns false if the word depends on the root, or its arc or that of its head is given.
    fn promote(&mut self, word: u32, choices: &Choices) -> bool {
        let head = self.index.head(word);
        let is_free = |GivenArc { head, label }| !head && !label;
        let is_possible = head != 0 && is_free(choices.given(word)) && is_free(choices.given(head));
        if is_possible {
            let own_label = self.label(word);
            self.set_arc(word, self.index.head(head), self.label(head));
            self.set_arc(head, word, own_label);
        }
        is_possible
    }

    fn label(&self, word: u32) -> CompactString {
        self.sentence.words[word as usize - 1].deprel.clone()
    }

    /// Leaves the index as it was.
    fn set_arc(&mut self, word: u32, head: u32, label: CompactString) {
        let index = word as usize - 1;
        let word = &mut self.sentence.words[index];
        let old_label = std::mem::replace(&mut word.deprel, label);
        self.undo_log.push(Replaced::Arc(index, word.head.replace(head as usize), old_label));
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        SPARE_INDEX.set(std::mem::take(&mut self.index));
    }
}
