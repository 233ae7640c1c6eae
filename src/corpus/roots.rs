//! Sentences with several roots, which CoNLL-X allows and MaltParser writes.

use super::Sentence;
use crate::error::{Error, Result};

/// The hint that ends the error for a sentence whose only fault is that it has several roots.
pub(crate) const ALLOW_ROOTS: &str = "to take such sentences, allow multiple roots";

impl Sentence {
    /// Fails unless the heads can be completed into one tree, or into several if the sentence was
    /// read with `multiple_roots_okay`.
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

    /// If the sentence was read with `multiple_roots_okay`, attaches the other roots to the root
    /// with the largest subtree. Their root labels become `dep` or `punct`.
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
        let Some(&main) = roots.iter().rev().max_by_key(|&&index| rank(index)) else { return };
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
