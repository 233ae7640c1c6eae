//! Turns the graphs of a treebank into ones that a parser can learn, and a parser's graphs back into valid ones.
//!
//! A treebank has hundreds of labels such as `obl:in`. The parser learns `obl`, and the rest is restored from the markers of the dependent.

use std::collections::{BTreeMap, BTreeSet};

use super::edges::{Edge, connect};
use super::markers::{MarkerFinder, Markers, PATTERNS};
use super::treebank::usable;
use crate::corpus::Sentence;
use crate::corpus::field::DELIMITERS;
use crate::error::{Error, Result};
use crate::stored::{self, Store, require};

#[derive(Clone, Debug, Default)]
pub(crate) struct Simplifier {
    /// The labels that markers are added to, and the labels that are never shortened.
    stems: BTreeSet<String>,
    basic_labels: BTreeSet<String>,
    /// By [`kind`] of arc, the pattern that fits most often.
    patterns: BTreeMap<String, u8>,
    /// By [`identity`] of arc, its usual suffix where the pattern gives another.
    exceptions: BTreeMap<String, String>,
}

fn kind(stem: &str, Markers { words, case }: &Markers) -> String {
    format!("{stem} {} {}", words.len(), case.is_some())
}

fn identity(stem: &str, Markers { words, case }: &Markers) -> String {
    format!("{stem} {} {}", words.join(","), case.as_deref().unwrap_or_default())
}

/// The starts of a label that end before a colon, the longest first.
fn stems_of(label: &str) -> impl Iterator<Item = &str> {
    label.rmatch_indices(':').map(|(end, _)| &label[..end])
}

/// The key with the highest count, or the first of several.
fn commonest<K>(counts: impl DoubleEndedIterator<Item = (K, usize)>) -> Option<K> {
    counts.rev().max_by_key(|&(_, count)| count).map(|(key, _)| key)
}

impl Simplifier {
    /// Learns how `treebank` marks its labels. It returns too the sentences that have a graph and a whole tree, simplified.
    pub(crate) fn learn(treebank: &[Sentence]) -> Result<(Self, Vec<Sentence>)> {
        let usable = Vec::from_iter(usable(treebank)?);
        if usable.is_empty() {
            let file = treebank
                .first()
                .map(|it| &*it.file)
                .filter(|it| !it.is_empty())
                .unwrap_or("the treebank");
            return Err(Error::Invalid(format!(
                "{file} holds no enhanced dependencies: a grammar of graphs needs DEPS beside whole trees"
            )));
        }
        let basic_labels =
            usable.iter().flat_map(|it| &it.words).map(|word| word.deprel.to_string());
        let mut learned = Self { basic_labels: basic_labels.collect(), ..Self::default() };
        let each_arc = |visit: &mut dyn FnMut(&Edge, &MarkerFinder)| {
            for sentence in &usable {
                let edges = Vec::from_iter(sentence.edges());
                let finder = MarkerFinder::new(sentence, &edges);
                edges.iter().for_each(|edge| visit(edge, &finder));
            }
        };
        each_arc(&mut |&Edge { head, dependent, ref label }, finder| {
            let is_marked = |stem: &&str| {
                let markers = finder.of(head, stem, dependent);
                (0..PATTERNS).any(|pattern| markers.suffix(pattern) == label[stem.len()..])
            };
            let stem = stems_of(label)
                .filter(|_| !learned.basic_labels.contains(label.as_str()))
                .filter(is_marked)
                .last();
            learned.stems.extend(stem.map(String::from));
        });
        let mut fits = BTreeMap::<String, [usize; PATTERNS as usize]>::new();
        let mut suffixes = BTreeMap::<String, (String, Markers, BTreeMap<String, usize>)>::new();
        each_arc(&mut |&Edge { head, dependent, ref label }, finder| {
            let (stem, suffix) = label.split_at(learned.stem(label).len());
            if learned.stems.contains(stem) {
                let markers = finder.of(head, stem, dependent);
                let counts = fits.entry(kind(stem, &markers)).or_default();
                (0..).zip(counts).for_each(|(pattern, count)| {
                    *count += usize::from(markers.suffix(pattern) == suffix)
                });
                let (.., counts) = suffixes.entry(identity(stem, &markers)).or_insert((
                    stem.to_owned(),
                    markers,
                    BTreeMap::new(),
                ));
                *counts.entry(suffix.to_owned()).or_default() += 1;
            }
        });
        let best = |counts: [usize; _]| commonest((0..PATTERNS).zip(counts)).unwrap_or(0);
        learned.patterns = fits.into_iter().map(|(kind, counts)| (kind, best(counts))).collect();
        for (identity, (stem, markers, counts)) in suffixes {
            let usual =
                commonest(counts.into_iter()).filter(|it| *it != learned.suffix(&stem, &markers));
            learned.exceptions.extend(usual.map(|suffix| (identity, suffix)));
        }
        let simplified = learned.simplify_all(treebank)?;
        Ok((learned, simplified))
    }

    /// The sentences that have a graph and a whole tree, simplified.
    pub(crate) fn simplify_all(&self, sentences: &[Sentence]) -> Result<Vec<Sentence>> {
        let simplified = |sentence: &Sentence| {
            let mut simplified = sentence.clone();
            simplified.set_edges(self.simplify(sentence));
            simplified
        };
        Ok(usable(sentences)?.map(simplified).collect())
    }

    /// The arcs of a graph, without empty nodes and without markers in their labels.
    pub(crate) fn simplify(&self, sentence: &Sentence) -> Vec<Edge> {
        let mut edges = sentence.collapsed_edges();
        for edge in &mut edges {
            edge.label =
                Vec::from_iter(edge.label.split('>').map(|step| self.stem(step))).join(">").into();
        }
        edges
    }

    /// Turns the simplified graph of `sentence` into a valid one. A word that the root does not reach gets its basic arc.
    pub(crate) fn complete(&self, sentence: &mut Sentence) {
        let mut edges = Vec::from_iter(sentence.edges());
        connect(sentence, &mut edges);
        let finder = MarkerFinder::new(sentence, &edges);
        for Edge { head, dependent, label } in &mut edges {
            // An empty node has the markers of the word that takes its place in the basic tree.
            let basic = &sentence.words[*dependent as usize - 1];
            let promoted = basic
                .head
                .filter(|&it| it != *head as usize && it > 0)
                .map_or(*dependent, |it| it as u32);
            let mut steps = Vec::from_iter(label.split('>').map(String::from));
            let last = steps.len() - 1;
            for (index, step) in
                steps.iter_mut().enumerate().filter(|(_, it)| self.stems.contains(*it))
            {
                let marked = if index == last { *dependent } else { promoted };
                *step += &self.suffix(step, &finder.of(*head, step, marked));
            }
            *label = steps.join(">").into();
        }
        sentence.set_collapsed_edges(edges);
    }

    fn stem<'l>(&self, label: &'l str) -> &'l str {
        let is_whole = self.basic_labels.contains(label) || self.stems.contains(label);
        stems_of(label).find(|&stem| !is_whole && self.stems.contains(stem)).unwrap_or(label)
    }

    fn suffix(&self, stem: &str, markers: &Markers) -> String {
        let by_pattern =
            || markers.suffix(self.patterns.get(&kind(stem, markers)).copied().unwrap_or(0));
        self.exceptions.get(&identity(stem, markers)).cloned().unwrap_or_else(by_pattern)
    }
}

impl Store for Simplifier {
    type Stored = stored::Simplifier;

    fn store(&self) -> Self::Stored {
        let Self { stems, basic_labels, patterns, exceptions } = self.clone();
        stored::Simplifier { stems, basic_labels, patterns, exceptions }
    }

    fn restore(
        stored::Simplifier { stems, basic_labels, patterns, exceptions }: Self::Stored,
    ) -> Result<Self> {
        require(
            exceptions.values().all(|it| !it.contains(DELIMITERS)),
            "the suffix of a label is invalid",
        )?;
        Ok(Self { stems, basic_labels, patterns, exceptions })
    }
}
