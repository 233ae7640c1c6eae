//! Scores the two passes on the dev sentences, in order to choose the best epoch.

use std::ops::Range;

use hashbrown::HashMap;

use super::examples::is_annotated;
use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::lexicon::sorted_feats;
use crate::linear::WeightTable;
use crate::tagger::cached_form::CachedForm;
use crate::tagger::decode::{Batch, Decoder, Passes};
use crate::tagger::features::FeatureSpace;
use crate::tagger::form_info::{Analyzer, Scratch};
use crate::tagger::token_values::TokenReader;

/// The dev sentences, whose forms are analyzed only once.
pub(super) struct DevSet {
    forms: Vec<CachedForm>,
    /// Each word with the index of its form in `forms`.
    pub(super) sentences: Vec<Vec<(usize, Word)>>,
}

impl DevSet {
    pub(super) fn new(analyzer: &Analyzer, space: &FeatureSpace, dev: &[Sentence]) -> Result<Self> {
        let (mut forms, mut ids, mut scratch) = (Vec::new(), HashMap::new(), Scratch::default());
        let (mut sentences, mut tokens) = (Vec::new(), TokenReader::default());
        for sentence in dev.iter().filter(|sentence| sentence.words.iter().any(is_annotated)) {
            tokens.read(space.templates.token_columns(), sentence)?;
            let words = sentence.words.iter().enumerate().map(|(index, word)| {
                let setting = (sentence.treebank, tokens.of(index));
                let id =
                    *ids.entry((&word.form, setting.0, setting.1.to_vec())).or_insert_with(|| {
                        let info = analyzer.analyze(word, setting, &mut scratch);
                        forms.push(CachedForm::new(info));
                        forms.len() - 1
                    });
                (id, Word { feats: sorted_feats(&word.feats).into(), ..word.clone() })
            });
            sentences.push(words.collect());
        }
        Ok(Self { forms, sentences })
    }

    /// The mean of the percentages of right UPOS and of right whole tags.
    pub(super) fn accuracy(&mut self, space: &FeatureSpace, passes: &Passes<WeightTable>) -> f64 {
        self.forms.iter_mut().for_each(CachedForm::clear_scores);
        let (mut decoder, mut right, mut total) = (Decoder::default(), [0u32; 2], 0u32);
        for sentence in &self.sentences {
            let forms: Vec<_> =
                sentence.iter().map(|&(id, _)| (&self.forms[id], self.forms[id].all())).collect();
            let sentences = &[Range { start: 0, end: forms.len() }];
            let tags = decoder.decode(&Batch { space, passes, forms: &forms, sentences });
            for (&tag, (_, word)) in tags.iter().zip(sentence) {
                let tag = space.inventory.tags.get(tag);
                if is_annotated(word) {
                    right[0] += u32::from(tag.upos == word.upos);
                    right[1] += u32::from(tag.agrees_with(word));
                    total += 1;
                }
            }
        }
        50.0 * f64::from(right[0] + right[1]) / f64::from(total)
    }
}
