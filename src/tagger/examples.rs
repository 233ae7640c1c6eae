//! Turns a treebank into training examples.
//!
//! A dictionary made from a sentence knows all its words and never misleads, so a model that trained
//! on it would trust it too far. The treebank is cut into folds, and the words of each are profiled
//! with a dictionary and a lexicon from which that fold is taken out.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::dictionary::{Analysis, Dictionary, Entry, Style};
use super::lemmatizer::{self, Ranking};
use super::profile::{Knowledge, Profile, Scratch};
use super::rules::{RuleId, Spelling};
use super::tags::Gold;
use super::trained::Scheme;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::learn::{TrainContext, fold_ranges};
use crate::lexicon::Jackknifed;
use crate::template::Keys;

const FOLDS: usize = 10;

/// The right answers for one word.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    pub(super) gold: Option<Gold>,
    pub(super) rule: Option<RuleId>,
}

pub(super) struct Examples {
    pub(super) profiles: Vec<Profile>,
    /// Each word as the index of its profile, with its tag.
    pub(super) sentences: Vec<Vec<(usize, Option<Gold>)>>,
    pub(super) rankings: Vec<Ranking>,
    /// Made from all folds.
    pub(super) dictionary: Dictionary,
}

/// How often each form has each analysis: in an earlier model, and in each fold.
struct Counts(BTreeMap<(String, Analysis, Style), (u32, [u32; FOLDS])>);

impl Counts {
    fn new(train: &[Sentence], answers: &[Vec<Answer>], earlier: Option<&Dictionary>) -> Self {
        let mut counts = BTreeMap::<_, (u32, [u32; FOLDS])>::new();
        for (form, entry) in earlier.into_iter().flat_map(Dictionary::records) {
            counts.entry((form.to_owned(), entry.analysis, entry.style)).or_default().0 =
                entry.count;
        }
        for (fold, range) in fold_ranges(train.len(), FOLDS).enumerate() {
            for (word, answer) in
                range.flat_map(|index| train[index].words.iter().zip(&answers[index]))
            {
                let Some(Gold { tag, .. }) = answer.gold else { continue };
                let form = Spelling::new(&word.form);
                let (analysis, style) = (Analysis { tag, rule: answer.rule }, Style::of(&form));
                counts.entry((form.lower, analysis, style)).or_default().1[fold] += 1;
            }
        }
        Self(counts)
    }

    fn dictionary(&self, scheme: &Scheme, without: Option<usize>) -> Dictionary {
        let records = self.0.iter().filter_map(|((form, analysis, style), (earlier, folds))| {
            // The earlier model may have counted these very sentences, so the two are not added.
            let count =
                folds.iter().sum::<u32>().max(*earlier) - without.map_or(0, |fold| folds[fold]);
            (count > 0)
                .then_some((form.as_str(), Entry { analysis: *analysis, style: *style, count }))
        });
        Dictionary::new(&records.collect::<Vec<_>>(), &scheme.inventory.rules)
    }
}

impl Examples {
    pub(super) fn new(
        scheme: &Scheme,
        context: &TrainContext,
        answers: &[Vec<Answer>],
        lexicon: Option<&Jackknifed>,
        earlier: Option<&Dictionary>,
    ) -> Result<Self> {
        let TrainContext { train, clusters, observer, .. } = *context;
        let counts = Counts::new(train, answers, earlier);
        let (mut profiles, mut sentences, mut rankings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scratch, mut keys) = (Scratch::default(), Keys::default());
        for (fold, range) in fold_ranges(train.len(), FOLDS).enumerate() {
            observer.advance("tagger", range.start, train.len())?;
            let dictionary = counts.dictionary(scheme, Some(fold));
            let lexicon = lexicon.map(|lexicon| lexicon.without_fold(&train[range.clone()]));
            let knowledge =
                Knowledge { scheme, dictionary: &dictionary, lexicon: lexicon.as_ref(), clusters };
            let (mut places, mut ranked) = (HashMap::new(), HashSet::new());
            for (sentence, answers) in train[range.clone()].iter().zip(&answers[range]) {
                let words = sentence.words.iter().zip(answers).map(|(word, answer)| {
                    let place =
                        *places.entry((&word.form, sentence.treebank)).or_insert_with(|| {
                            profiles.push(knowledge.profile(word, sentence.treebank, &mut scratch));
                            profiles.len() - 1
                        });
                    if let (Some(gold), Some(rule)) = (answer.gold, answer.rule)
                        && ranked.insert((place, gold.tag, rule))
                    {
                        let form = Spelling::new(&word.form);
                        rankings.extend(ranking(
                            knowledge,
                            &form,
                            &profiles[place],
                            gold,
                            rule,
                            &mut keys,
                        ));
                    }
                    (place, answer.gold)
                });
                sentences.push(words.collect());
            }
        }
        Ok(Self { profiles, sentences, rankings, dictionary: counts.dictionary(scheme, None) })
    }
}

/// The lemmatizer's example for a word, if there is a choice and it includes the right lemma.
fn ranking(
    knowledge: Knowledge,
    form: &Spelling,
    profile: &Profile,
    gold: Gold,
    rule: RuleId,
    keys: &mut Keys,
) -> Option<Ranking> {
    let scheme = knowledge.scheme;
    let mut proposals = Some(knowledge.proposals(form, gold.tag)).filter(|all| all.len() > 1)?;
    let lemma = scheme.inventory.rules.get(rule).apply(form)?;
    let right = proposals.iter().position(|proposal| proposal.text == lemma)?;
    proposals.swap(0, right);
    let features = |proposal| lemmatizer::keys(scheme, profile, gold.tag, proposal, keys).to_vec();
    Some(proposals.iter().map(features).collect())
}
