//! Adds what valid CoNLL-U requires to a sentence, and removes annotation that no longer holds.

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Sentence;
use super::sentence::BLANK;

impl Sentence {
    /// Adds `# sent_id = NUMBER` and `# text` where they are missing.
    ///
    /// Count `number` through all the input of a run, so that it is unique across files. Call this
    /// after any check of the sentence, as it shifts the lines that errors name.
    pub fn add_missing_comments(&mut self, number: usize) {
        if self.comment("text").is_none() {
            self.comments.push(format!("# text = {}", self.text()));
        }
        if self.comment("sent_id").is_none() {
            let text = self.comments.iter().position(|line| line.starts_with("# text"));
            let index = text.unwrap_or(self.comments.len());
            self.comments.insert(index, format!("# sent_id = {number}"));
        }
    }

    /// Removes the lemma of each head of a `goeswith` arc. Such a head is the first part of a
    /// wrongly split word, often an address, and its lemma is the whole word's, which cannot be
    /// predicted.
    pub(crate) fn drop_lemmas_of_split_words(&mut self) {
        let parts = self.words.iter().filter(|word| word.deprel == "goeswith");
        for head in parts.filter_map(|word| word.head?.checked_sub(1)).collect::<Vec<_>>() {
            if let Some(head) = self.words.get_mut(head) {
                head.lemma = BLANK;
            }
        }
    }

    /// Gives the UPOS `X`, which UD requires of it, to each `goeswith` dependent that has none.
    pub(crate) fn tag_later_parts_of_split_words(&mut self) {
        let parts =
            self.words.iter_mut().filter(|word| word.deprel == "goeswith" && word.upos == "_");
        parts.for_each(|word| word.set_upos("X"));
    }

    /// Whether the sentence has DEPS or empty nodes.
    pub fn has_enhanced(&self) -> bool {
        !self.empty_nodes.is_empty() || self.words.iter().any(|word| word.deps != "_")
    }

    /// Removes the enhanced graph: DEPS and empty nodes.
    pub fn drop_enhanced(&mut self) {
        self.empty_nodes.clear();
        for word in &mut self.words {
            // In CoNLL-X these two columns are PHEAD and PDEPREL, which belong together.
            if word.deps.parse::<usize>().is_ok() && !word.misc.contains('=') {
                word.misc = BLANK;
            }
            word.deps = BLANK;
        }
    }

    /// Puts every column and comment in Unicode NFC.
    pub fn normalize(&mut self) {
        let empty_nodes = self.empty_nodes.iter_mut().map(|node| &mut node.line);
        for line in self.comments.iter_mut().chain(empty_nodes).filter(|line| !is_nfc(line)) {
            *line = line.nfc().collect();
        }
        let ranges = self.multiwords.iter_mut().map(|multiword| &mut multiword.token);
        for word in self.words.iter_mut().chain(ranges) {
            word.extra.iter_mut().for_each(|extra| *extra = extra.nfc().collect::<String>().into());
            let super::Word { form, lemma, upos, xpos, feats, deprel, deps, misc, .. } = word;
            for column in [form, lemma, upos, xpos, feats, deprel, deps, misc] {
                if !is_nfc(column) {
                    *column = column.nfc().collect();
                }
            }
        }
    }
}
