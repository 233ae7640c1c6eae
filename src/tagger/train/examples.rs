//! Turns a treebank into training examples.
//!
//! A dictionary made from a sentence has all its words with their right tags, so weights trained
//! with it would rely on it too much. The treebank is therefore cut into folds, and the words of
//! each fold are looked up in a dictionary and a lexicon that leave that fold out.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::lemmas::Ranking;
use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::learn::{TrainContext, fold_ranges};
use crate::lexicon::Jackknifed;
use crate::tagger::dictionary::{Dictionary, DictionaryEntry, Lookup, Style, TagAndRule};
use crate::tagger::features::FeatureSpace;
use crate::tagger::form_info::{Analyzer, FormInfo, Scratch};
use crate::tagger::inventory::{EditRules, GoldTag, RuleId, Spelling, TagId};
use crate::tagger::lemmatizer::LemmaCandidate;
use crate::template::Keys;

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
    pub(super) rankings: Vec<Ranking>,
    /// The dictionary of all folds, which the trained tagger keeps.
    pub(super) dictionary: Dictionary,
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
        let (mut infos, mut sentences, mut rankings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scratch, mut keys) = (Scratch::default(), Keys::default());
        for (fold, range) in fold_ranges(train.len(), FOLDS).enumerate() {
            observer.advance("tagger", range.start, train.len())?;
            let dictionary = counts.dictionary(&inventory.rules, Some(fold));
            let lexicon = lexicon.map(|lexicon| lexicon.without_fold(&train[range.clone()]));
            let lookup = Lookup { inventory, dictionary: &dictionary, lexicon: lexicon.as_ref() };
            let analyzer = Analyzer { lookup, attributes: &templates.attributes, clusters };
            let (mut ids, mut ranked) = (HashMap::new(), HashSet::new());
            for (sentence, answers) in train[range.clone()].iter().zip(&answers[range]) {
                let words = sentence.words.iter().zip(answers).map(|(word, answer)| {
                    let key = (&word.form, sentence.treebank);
                    let id = *ids.entry(key).or_insert_with(|| {
                        infos.push(analyzer.analyze(word, sentence.treebank, &mut scratch));
                        infos.len() - 1
                    });
                    if let (Some(gold), Some(rule)) = (answer.gold, answer.rule)
                        && ranked.insert((id, gold.tag, rule))
                    {
                        let info = &infos[id];
                        let features = |lemma: &LemmaCandidate| {
                            lemma.keys(space, info, gold.tag, &mut keys).to_vec()
                        };
                        let lemmas = lemma_choice(&lookup, word, gold.tag, rule);
                        rankings.extend(lemmas.map(|lemmas| lemmas.iter().map(features).collect()));
                    }
                    (id, answer.gold)
                });
                sentences.push(words.collect());
            }
        }
        let dictionary = counts.dictionary(&inventory.rules, None);
        Ok(Self { infos, sentences, rankings, dictionary })
    }
}

/// The candidate lemmas of a word with the right one first, if it is among several.
fn lemma_choice(
    lookup: &Lookup,
    word: &Word,
    tag: TagId,
    rule: RuleId,
) -> Option<Vec<LemmaCandidate>> {
    let form = Spelling::new(&word.form);
    let mut lemmas = Some(lookup.lemma_candidates(&form, tag)).filter(|lemmas| lemmas.len() > 1)?;
    let gold = lookup.inventory.rules.get(rule).apply(&form)?;
    let right = lemmas.iter().position(|lemma| lemma.text == gold)?;
    lemmas.swap(0, right);
    Some(lemmas)
}

/// Whether a word has anything that a tagger learns.
pub(super) fn is_annotated(word: &Word) -> bool {
    [&word.upos, &word.xpos, &word.feats, &word.lemma].into_iter().any(|column| column != "_")
}
