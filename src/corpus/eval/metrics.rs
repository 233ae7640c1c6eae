//! What each official metric counts as right.

use std::fmt;

use serde::{Serialize, Serializer};
use strum::{Display, EnumString, VariantNames};

use super::Score;
use super::align::Alignment;
use super::document::{ByteRange, Document};
use super::graphs::{arc_count, shared_arcs};
use crate::corpus::ud::label_type;
use crate::corpus::{Sentence, Word};
use crate::error::{Error, Result};

#[rustfmt::skip]
const CONTENT_RELATIONS: &[&str] = &[
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep",
    "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod", "nsubj",
    "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative", "xcomp",
];
const FUNCTION_RELATIONS: &[&str] = &["aux", "case", "cc", "clf", "cop", "det", "mark"];
#[rustfmt::skip]
const UNIVERSAL_FEATURES: &[&str] = &[
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
];

/// A metric of the CoNLL shared tasks. It prints as, and parses from, its official name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum Metric {
    /// Token boundaries.
    Tokens,
    /// Sentence boundaries.
    Sentences,
    /// Syntactic words.
    Words,
    /// Universal parts of speech.
    #[strum(serialize = "UPOS")]
    Upos,
    /// Language-specific tags.
    #[strum(serialize = "XPOS")]
    Xpos,
    /// Universal features.
    #[strum(serialize = "UFeats")]
    Ufeats,
    /// UPOS, XPOS and universal features together.
    AllTags,
    /// Lemmas.
    Lemmas,
    /// Heads.
    #[strum(serialize = "UAS")]
    Uas,
    /// Heads and labels, without subtypes.
    #[strum(serialize = "LAS")]
    Las,
    /// LAS on content words.
    #[strum(serialize = "CLAS")]
    Clas,
    /// CLAS with UPOS, features and the function words attached.
    #[strum(serialize = "MLAS")]
    Mlas,
    /// CLAS with lemmas.
    #[strum(serialize = "BLEX")]
    Blex,
    /// The arcs of the enhanced graph, with their whole labels.
    #[strum(serialize = "ELAS")]
    Elas,
    /// ELAS without the subtypes of labels.
    #[strum(serialize = "EULAS")]
    Eulas,
}

const GRAPH_METRICS: [usize; 2] = [Metric::Elas as usize, Metric::Eulas as usize];

/// A score for each metric, in the order of [`Metric`].
pub(super) type Scores = [Score; Metric::VARIANTS.len()];

pub(super) fn total<'a>(parts: impl Iterator<Item = &'a Scores>) -> Scores {
    let mut total = Scores::default();
    for part in parts {
        total.iter_mut().zip(part).for_each(|(sum, score)| sum.add(score));
    }
    total
}

/// The scores of a system. It prints as the official scorer's table, and serialises as a map from
/// the metrics' names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evaluation {
    pub(super) total: Scores,
    /// Indexed by gold sentence: the counts of the tokens, words and sentences that start in it.
    pub(super) by_sentence: Vec<Scores>,
}

impl Evaluation {
    /// The score in one metric.
    pub fn score(&self, metric: Metric) -> Score {
        self.total[metric as usize]
    }

    /// The names of the metrics that are reported, with their scores. Those of graphs are left out if the gold standard has no DEPS.
    pub(crate) fn reported(&self) -> impl Iterator<Item = (&'static str, &Score)> {
        let count = if self.score(Metric::Elas).gold > 0 {
            self.total.len()
        } else {
            Metric::Elas as usize
        };
        Metric::VARIANTS.iter().copied().zip(&self.total).take(count)
    }
}

/// Scores `system` against `gold`, which may split the same text differently.
///
/// Fails if the texts differ, or if the heads that a sentence has cannot be part of a tree. A gold
/// word without a head is left out of the metrics of attachment.
pub fn evaluate(gold: &[Sentence], system: &[Sentence]) -> Result<Evaluation> {
    Ok(scores_of(&WordComparer::new(gold, system)?))
}

pub(super) fn scores_of(comparer: &WordComparer) -> Evaluation {
    let Alignment { gold, system, gold_of } = &comparer.alignment;
    let mut by_sentence = vec![Scores::default(); gold.sentences.len()];
    for (metric, golds, systems) in [
        (Metric::Tokens, &gold.tokens, &system.tokens),
        (Metric::Sentences, &gold.sentences, &system.sentences),
    ] {
        let row = |span: &ByteRange| gold.sentence_at(span.start);
        golds.iter().for_each(|span| by_sentence[row(span)][metric as usize].gold += 1);
        for span in systems {
            let found = golds.binary_search_by_key(&span.start, |gold| gold.start);
            let score = &mut by_sentence[row(span)][metric as usize];
            score.system += 1;
            score.correct += usize::from(found.is_ok_and(|at| golds[at] == *span));
        }
    }
    for (g, item) in gold.words.iter().enumerate() {
        GRAPH_METRICS
            .into_iter()
            .for_each(|metric| by_sentence[item.sentence][metric].gold += arc_count(gold, g));
        for metric in metrics_of(item.word, item.word.head.is_some()) {
            by_sentence[item.sentence][metric].gold += 1;
        }
    }
    for (s, (item, gold_index)) in system.words.iter().zip(gold_of).enumerate() {
        let sentence = gold_index.map(|g| gold.words[g].sentence);
        let sentence = sentence.unwrap_or_else(|| gold.sentence_at(item.span.start));
        let (scores, has_gold_arc) = (&mut by_sentence[sentence], comparer.has_gold_arc(s));
        metrics_of(item.word, has_gold_arc).for_each(|metric| scores[metric].system += 1);
        GRAPH_METRICS.into_iter().for_each(|metric| scores[metric].system += arc_count(system, s));
        let Some(g) = *gold_index else { continue };
        for (metric, count) in GRAPH_METRICS.into_iter().zip(shared_arcs(&comparer.alignment, g, s))
        {
            scores[metric].correct += count;
        }
        let is_correct = comparer.correct_by_metric(g, s);
        for metric in metrics_of(gold.words[g].word, has_gold_arc) {
            scores[metric].aligned += usize::from(metric != Metric::Words as usize);
            scores[metric].correct += usize::from(is_correct[metric - Metric::Words as usize]);
        }
    }
    Evaluation { total: total(by_sentence.iter()), by_sentence }
}

/// The metrics that count `word`, as indices into [`Scores`]. The metrics from UAS on count it only
/// if the gold standard has an arc for it.
fn metrics_of(word: &Word, has_gold_arc: bool) -> std::ops::RangeInclusive<usize> {
    let last = match has_gold_arc {
        false => Metric::Lemmas,
        true if CONTENT_RELATIONS.contains(&relation(word)) => Metric::Blex,
        true => Metric::Las,
    };
    Metric::Words as usize..=last as usize
}

/// The label without its subtype.
pub(super) fn relation(word: &Word) -> &str {
    label_type(&word.deprel)
}

/// Whether two words have the same label as LAS counts it, that is without its subtype.
pub(crate) fn same_relation(gold: &Word, system: &Word) -> bool {
    relation(gold) == relation(system)
}

fn same_features(gold: &Word, system: &Word) -> bool {
    fn universal(word: &Word) -> Vec<&str> {
        let is_universal = |name: &str| UNIVERSAL_FEATURES.contains(&name);
        let known = |pair: &&str| pair.split('=').next().is_some_and(is_universal);
        let mut pairs: Vec<_> = word.feats.split('|').filter(known).collect();
        pairs.sort_unstable();
        pairs
    }
    gold.feats == system.feats || universal(gold) == universal(system)
}

/// Compares aligned words, at position `g` in the gold document and `s` in the system's.
pub(super) struct WordComparer<'a> {
    pub(super) alignment: Alignment<'a>,
    /// For each gold word and for each system word, the function words attached to it.
    function_words: [Vec<Vec<usize>>; 2],
}

impl<'a> WordComparer<'a> {
    pub(super) fn new(gold: &'a [Sentence], system: &'a [Sentence]) -> Result<Self> {
        gold.iter().chain(system).try_for_each(Sentence::check_trees)?;
        let alignment = Alignment::new(gold, system)?;
        let function_words = [&alignment.gold, &alignment.system].map(function_words);
        Ok(Self { alignment, function_words })
    }

    /// False if the system word is aligned to a gold word that has no head to compare with.
    pub(super) fn has_gold_arc(&self, s: usize) -> bool {
        self.alignment.gold_of[s].is_none_or(|g| self.alignment.gold.words[g].word.head.is_some())
    }

    fn words(&self, g: usize, s: usize) -> (&Word, &Word) {
        (self.alignment.gold.words[g].word, self.alignment.system.words[s].word)
    }

    pub(super) fn same_head(&self, g: usize, s: usize) -> bool {
        let Alignment { gold, system, gold_of } = &self.alignment;
        match (gold.head(g), system.head(s)) {
            (Some(gold_head), Some(system_head)) => gold_of[system_head] == Some(gold_head),
            _ => gold.words[g].word.head == Some(0) && system.words[s].word.head == Some(0),
        }
    }

    pub(super) fn same_arc(&self, g: usize, s: usize) -> bool {
        let (gold, system) = self.words(g, s);
        self.same_head(g, s) && same_relation(gold, system)
    }

    /// Whether the word is right in each metric from `Words` on.
    fn correct_by_metric(&self, g: usize, s: usize) -> [bool; 11] {
        let (gold, system) = self.words(g, s);
        let (upos, xpos) = (gold.upos == system.upos, gold.xpos == system.xpos);
        let feats = same_features(gold, system);
        let lemma = gold.lemma == "_" || gold.lemma == system.lemma;
        let (uas, las) = (self.same_head(g, s), self.same_arc(g, s));
        let mlas = las && upos && feats && self.same_function_words(g, s);
        [true, upos, xpos, feats, upos && xpos && feats, lemma, uas, las, las, mlas, las && lemma]
    }

    fn same_function_words(&self, g: usize, s: usize) -> bool {
        let (golds, systems) = (&self.function_words[0][g], &self.function_words[1][s]);
        golds.len() == systems.len()
            && golds.iter().zip(systems).all(|(&g, &s)| {
                let (gold, system) = self.words(g, s);
                self.alignment.gold_of[s] == Some(g)
                    && same_relation(gold, system)
                    && gold.upos == system.upos
                    && same_features(gold, system)
            })
    }
}

fn function_words(document: &Document) -> Vec<Vec<usize>> {
    let mut attached = vec![Vec::new(); document.words.len()];
    for (position, item) in document.words.iter().enumerate() {
        if let Some(head) = document.head(position)
            && FUNCTION_RELATIONS.contains(&relation(item.word))
        {
            attached[head].push(position);
        }
    }
    attached
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Metric     | Precision |    Recall |  F1 Score | AligndAcc")?;
        writeln!(f, "{}", ["-----------"; 5].join("+"))?;
        for (name, score) in self.reported() {
            let (precision, recall, f1) = (score.precision(), score.recall(), score.f1());
            let accuracy = score.aligned_accuracy().map(|value| format!("{value:10.2}"));
            let accuracy = accuracy.unwrap_or_default();
            writeln!(f, "{name:11}|{precision:10.2} |{recall:10.2} |{f1:10.2} |{accuracy}")?;
        }
        Ok(())
    }
}

impl Serialize for Evaluation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.reported())
    }
}
