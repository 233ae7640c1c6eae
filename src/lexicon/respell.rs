//! Brings a lexicon into the spelling that a model reads.

use super::builder::LexiconBuilder;
use super::jackknifed::sentence_hash;
use super::morphology::Lexicon;
use crate::corpus::{Letters, Sentence};

impl Lexicon {
    /// Folds the forms and lemmas, and merges the entries that become the same. It returns the lemmas
    /// that changed, as they were. `treebank` has the sentences that jackknifing must still recognise.
    pub(crate) fn respell(&mut self, letters: &Letters, treebank: &[Sentence]) -> Vec<String> {
        let mut sentences = self.sentences.clone();
        let included = treebank.iter().filter(|sentence| self.times_included(sentence) > 0);
        for written in included {
            let mut read = written.clone();
            letters.read_sentence(&mut read);
            let hash = sentence_hash(&read);
            sentences.extend((hash != sentence_hash(written)).then_some(hash));
        }
        sentences.sort_unstable();
        self.sentences = sentences;

        let changes = |text: &str| letters.read(text) != text;
        let has_variants = (self.forms.iter())
            .any(|(form, entries)| changes(&form) || entries.iter().any(|e| changes(&e.lemma)));
        let (mut builder, mut changed) = (LexiconBuilder::default(), Vec::new());
        if has_variants {
            let categories =
                self.categories.iter().map(|[upos, feats]| builder.category(upos, feats));
            let categories = Vec::from_iter(categories);
            for (form, entries) in self.forms.iter() {
                for entry in entries {
                    let (lemma, category) = (&entry.lemma, categories[entry.category as usize]);
                    builder.add(&letters.read(&form), &letters.read(lemma), category, entry.count);
                    changed.extend(changes(lemma).then(|| lemma.to_string()));
                }
                changed.dedup();
            }
            builder.sentences = std::mem::take(&mut self.sentences);
            *self = builder.finish();
        }
        changed
    }
}
