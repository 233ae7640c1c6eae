//! Sentences with several roots, which CoNLL-X allows and MaltParser writes.

use super::Sentence;
use crate::error::{Error, Result};

/// How the error ends for a sentence whose only fault is that it has several roots.
pub(crate) const ALLOW_ROOTS: &str = "to take such sentences, allow multiple roots";

impl Sentence {
    /// Fails unless the heads are part of a tree, or of several where that was allowed on reading.
    pub(crate) fn check_trees(&self) -> Result<()> {
        let Err(error) = self.check_tree(true) else { return Ok(()) };
        let mut rootless = self.clone();
        rootless.words.iter_mut().for_each(|word| word.head = word.head.filter(|&head| head != 0));
        rootless.check_tree(true)?;
        match error {
            _ if self.multiple_roots_okay => Ok(()),
            Error::Input { file, line, message } => {
                Err(Error::input(&file, line, format!("{message}; {ALLOW_ROOTS}")))
            }
            error => Err(error),
        }
    }

    /// Where several roots were allowed on reading, attaches all to the one with the most words
    /// under it. A root that has that one's label becomes `dep`, so that the label stays the root's.
    pub(crate) fn join_roots(&mut self) {
        let is_root = |&index: &usize| self.words[index].head == Some(0);
        let roots: Vec<_> = (0..self.words.len()).filter(is_root).collect();
        if !self.multiple_roots_okay || roots.len() < 2 || self.check_trees().is_err() {
            return;
        }
        let mut sizes = vec![0; self.words.len()];
        for word in 0..self.words.len() {
            let up = |&index: &usize| self.words[index].head?.checked_sub(1);
            sizes[std::iter::successors(Some(word), up).last().unwrap_or(word)] += 1;
        }
        // Of two equal roots, a word is preferred to punctuation, and then the earlier one.
        let rank =
            |index: usize| (sizes[index], self.words[index].form.contains(char::is_alphanumeric));
        let Some(main) = roots.iter().copied().rev().max_by_key(|&index| rank(index)) else {
            return;
        };
        let root_label = self.words[main].deprel.clone();
        for index in roots.into_iter().filter(|&index| index != main) {
            let word = &mut self.words[index];
            word.head = Some(main + 1);
            if word.deprel != "_" && (word.deprel == root_label || word.deprel == "root") {
                word.deprel = if word.upos == "PUNCT" { "punct" } else { "dep" }.into();
            }
        }
    }
}
