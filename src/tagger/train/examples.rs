//! Turns a treebank into training examples.
//!
//! A dictionary made from a sentence has all its words with their right tags, so weights trained
//! with it would rely on it too much. The treebank is therefore cut into folds, and the words of
//! each fold are looked up in a dictionary and a lexicon that leave that fold out.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;

use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::learn::{TrainContext, fold_ranges};
use crate::lexicon::{Jackknifed, Lexicon};
use crate::tagger::dictionary::{Dictionary, DictionaryEntry, Lookup, Style, TagAndRule};
use crate::tagger::features::FeatureSpace;
use crate::tagger::form_info::{Analyzer, FormInfo, Scratch};
use crate::tagger::inventory::{EditRules, GoldTag, Inventory, RuleId, Spelling};
use crate::tagger::token_values::TokenReader;

const FOLDS: usize = 10;

/// The right answers for one word.
#[derive(Clone, Copy)]
pub(super) struct GoldWord {
    pub(super) gold: Option<GoldTag>,
    pub(super) rule: Option<RuleId>,
}

/// A word as an index into [`Examples::infos`], with its gold tag.
pub(super) type ExampleWord = (usize, Option<GoldTag>);

pub(super) struct Examples {
    pub(super) infos: Vec<FormInfo>,
    pub(super) sentences: Vec<Vec<ExampleWord>>,
    pub(super) folds: Vec<ExampleFold>,
    /// The dictionary of all folds, which the trained tagger keeps.
    pub(super) dictionary: Dictionary,
}

/// The sentences of one fold, with the dictionary and the lexicon that leave them out.
pub(super) struct ExampleFold {
    pub(super) sentences: Range<usize>,
    dictionary: Dictionary,
    lexicon: Option<Lexicon>,
}

impl ExampleFold {
    pub(super) fn lookup<'a>(
        &'a self,
        inventory: &'a Inventory,
        context: &TrainContext<'a>,
    ) -> Lookup<'a> {
        let (lexicon, words) = (self.lexicon.as_ref(), context.words.map(AsRef::as_ref));
        Lookup { inventory, dictionary: &self.dictionary, lexicon, words }
    }
}

/// How often each form has each analysis: in an earlier tagger, and in each fold.
struct FoldCounts(BTreeMap<(String, TagAndRule, Style), (u32, [u32; FOLDS])>);

impl FoldCounts {
    fn new(train: &[Sentence], answers: &[Vec<GoldWord>], earlier: Option<&Dictionary>) -> Self {
        let mut counts = BTreeMap::<_, (u32, [u32; FOLDS])>::new();
        let records = earlier.into_iter().flat_map(Dictionary::records);
        for (form, DictionaryEntry { analysis, style, count }) in records {
            counts.entry((form.to_owned(), analysis, style)).or_default().0 = count;
        }
        for (fold, range) in fold_ranges(train.len(), FOLDS).enumerate() {
            let words = range.flat_map(|index| train[index].words.iter().zip(&answers[index]));
            for (word, answer) in words {
                let Some(GoldTag { tag, .. }) = answer.gold else { continue };
                let form = Spelling::new(&word.form);
                let (analysis, style) = (TagAndRule { tag, rule: answer.rule }, Style::of(&form));
                counts.entry((form.lower, analysis, style)).or_default().1[fold] += 1;
            }
        }
        Self(counts)
    }

    fn dictionary(&self, rules: &EditRules, without: Option<usize>) -> Dictionary {
        let records = self.0.iter().filter_map(|(key, (earlier, folds))| {
            let (ref form, analysis, style) = *key;
            // The earlier tagger may have counted these very sentences, so the two are not added.
            let total = folds.iter().sum::<u32>().max(*earlier);
            let count = total - without.map_or(0, |fold| folds[fold]);
            (count > 0).then_some((form.as_str(), DictionaryEntry { analysis, style, count }))
        });
        Dictionary::new(&records.collect::<Vec<_>>(), rules)
    }
}

impl Examples {
    pub(super) fn new(
        space: &FeatureSpace,
        context: &TrainContext,
        answers: &[Vec<GoldWord>],
        lexicon: Option<&Jackknifed>,
        earlier: Option<&Dictionary>,
    ) -> Result<Self> {
        let TrainContext { train, clusters, observer, .. } = *context;
        let FeatureSpace { inventory, templates } = space;
        let counts = FoldCounts::new(train, answers, earlier);
        let (mut infos, mut sentences, mut folds) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scratch, mut tokens) = (Scratch::default(), TokenReader::default());
        for (number, range) in fold_ranges(train.len(), FOLDS).enumerate() {
            observer.advance("tagger", range.start, train.len())?;
            let dictionary = counts.dictionary(&inventory.rules, Some(number));
            let lexicon = lexicon.map(|lexicon| lexicon.without_fold(&train[range.clone()]));
            let fold = ExampleFold { sentences: range.clone(), dictionary, lexicon };
            let lookup = fold.lookup(inventory, context);
            let analyzer = Analyzer { lookup, attributes: &templates.attributes, clusters };
            let mut ids = HashMap::new();
            for (sentence, answers) in train[range.clone()].iter().zip(&answers[range]) {
                tokens.read(templates.token_columns(), sentence)?;
                let words = sentence.words.iter().zip(answers).enumerate().map(
                    |(index, (word, answer))| {
                        let setting = (sentence.treebank, tokens.of(index));
                        let id = *ids
                            .entry((&word.form, setting.0, setting.1.to_vec()))
                            .or_insert_with(|| {
                                infos.push(analyzer.analyze(word, setting, &mut scratch));
                                infos.len() - 1
                            });
                        (id, answer.gold)
                    },
                );
                sentences.push(words.collect());
            }
            folds.push(fold);
        }
        let dictionary = counts.dictionary(&inventory.rules, None);
        Ok(Self { infos, sentences, folds, dictionary })
    }
}

/// Whether a word has anything that a tagger learns.
pub(super) fn is_annotated(word: &Word) -> bool {
    [&word.upos, &word.xpos, &word.feats, &word.lemma].into_iter().any(|column| column != "_")
}
