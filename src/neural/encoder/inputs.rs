//! What the encoder reads of a sentence: its characters, and a bag of keys for each word. A key is
//! the hash of a form, an affix, a tag or the like, and each frequent key has an embedding.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use unicode_normalization::char::decompose_canonical;

use super::EncoderShape;
use crate::corpus::{DOTLESS_I, Sentence, Word, normalize};
use crate::hash::{combine, text};
use crate::lexicon::{Clusters, Vectors};
use crate::neural::layers::{Bags, KeyRows};
use crate::neural::tensor::Graph;
use crate::neural::transformer::EncoderInput;

/// A form with more characters than this loses its middle.
const MAX_LETTERS: usize = 32;
const LONGEST_AFFIX: usize = 6;
/// Follows the root and each word. No normalized form contains it.
const SEPARATOR: char = '\n';

/// The kinds of key. Their numbers go into stored hashes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyKind {
    Form = 0,
    /// An affix, an n-gram, a pattern of capitals or a cluster.
    Piece = 1,
    Upos = 2,
    Feature = 3,
    Treebank = 4,
    Lemma = 5,
    Xpos = 6,
}

impl KeyKind {
    /// How often training hides such a key, as a multiple of the rate of dropout.
    fn dropout(self) -> f32 {
        match self {
            Self::Form | Self::Lemma => 1.0,
            Self::Piece => 0.7,
            Self::Upos | Self::Xpos | Self::Feature => 0.2,
            Self::Treebank => 0.0,
        }
    }
}

/// The normalized characters of a form. Hangul is split into jamo, as a suffix can start mid-syllable.
fn letters(form: &str) -> Vec<char> {
    let mut letters = Vec::with_capacity(form.len());
    for c in normalize(form).chars() {
        match c {
            '가'..='힣' => decompose_canonical(c, |letter| letters.push(letter)),
            '0'..='9' => letters.push('0'),
            _ => letters.push(c),
        }
    }
    if letters.len() > MAX_LETTERS {
        letters.drain(MAX_LETTERS / 2..letters.len() - MAX_LETTERS / 2);
    }
    letters
}

fn keys(
    shape: &EncoderShape,
    word: &Word,
    letters: &[char],
    clusters: &Clusters,
    treebank: u32,
) -> Vec<(KeyKind, u64)> {
    let mut keys = Vec::with_capacity(32);
    let mut emit = |kind: KeyKind, value: u64| keys.push((kind, combine(kind as u64, value)));
    let small = |&c: &char| if c == DOTLESS_I { 'ı' } else { c }.to_lowercase();
    let lower: Vec<u64> = letters.iter().flat_map(small).map(u64::from).collect();
    let hash = |seed: u64, part: &[u64]| part.iter().copied().fold(seed << 32, combine);
    emit(KeyKind::Form, hash(0, &lower));
    if shape.pieces {
        for length in 1..=lower.len().min(LONGEST_AFFIX) {
            emit(KeyKind::Piece, hash(1, &lower[..length]));
            emit(KeyKind::Piece, hash(2, &lower[lower.len() - length..]));
        }
        for gram in lower.windows(3).chain(lower.windows(5)) {
            emit(KeyKind::Piece, hash(3, gram));
        }
        let class = |c: &char| u64::from(c.is_uppercase()) + 2 * u64::from(c.is_alphabetic());
        let mut pattern: Vec<u64> = letters.iter().map(class).collect();
        pattern.dedup();
        emit(KeyKind::Piece, hash(4, &pattern[..pattern.len().min(4)]));
    }
    // The keys of a cluster are prefixes of its bit path, whose length is marked by a leading 1.
    let cluster = clusters.path(&word.form);
    if let Some(depth) = cluster.checked_ilog2() {
        for kept in [4, 7, 10] {
            emit(KeyKind::Piece, hash(5, &[u64::from(cluster >> depth.saturating_sub(kept))]));
        }
    }
    if shape.given_tags {
        emit(KeyKind::Upos, text(&word.upos));
        word.feats.split('|').for_each(|pair| emit(KeyKind::Feature, text(pair)));
    }
    if shape.given_tags && shape.pieces {
        emit(KeyKind::Xpos, text(&word.xpos));
        emit(KeyKind::Lemma, text(&normalize(&word.lemma)));
    }
    if shape.treebanks {
        emit(KeyKind::Treebank, u64::from(treebank));
    }
    keys
}

/// The keys and characters that have embeddings, and what is pretrained, which stays as it is.
#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    pub(crate) keys: KeyRows,
    pub(crate) characters: KeyRows,
    pub(crate) vectors: Option<Arc<Vectors>>,
    pub(crate) transformer: Option<EncoderInput>,
}

impl Inputs {
    /// The inputs of `sentences`, with at most so many keys as `vocabulary` says, and nothing pretrained.
    pub(crate) fn collect(
        shape: &EncoderShape,
        sentences: &[&Sentence],
        clusters: &Clusters,
        vocabulary: Option<usize>,
    ) -> Self {
        let mut counts = HashMap::new();
        // A count of 2 makes the separator frequent enough to get an embedding.
        let mut characters = HashMap::from([(u64::from(SEPARATOR), 2)]);
        let mut forms = HashSet::new();
        for sentence in sentences {
            for word in &sentence.words {
                let letters = letters(&word.form);
                let keys = keys(shape, word, &letters, clusters, sentence.treebank);
                // A piece counts once for each distinct form: if only one has it, it adds nothing.
                let new = forms.insert(keys[0].1);
                let counted = keys.into_iter().filter(|&(kind, _)| new || kind != KeyKind::Piece);
                counted.for_each(|(_, key)| *counts.entry(key).or_default() += 1);
                letters.into_iter().for_each(|c| *characters.entry(c.into()).or_default() += 1);
            }
        }
        let keys = KeyRows::commonest(counts, vocabulary.unwrap_or(usize::MAX));
        Self { keys, characters: KeyRows::frequent(characters), vectors: None, transformer: None }
    }
}

/// The rows of a sentence in a batch: `None` for its root, and then its words.
pub(super) fn root_and_words(sentence: &Sentence) -> impl Iterator<Item = Option<&Word>> {
    [None].into_iter().chain(sentence.words.iter().map(Some))
}

/// Finds the embeddings of words.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) shape: &'a EncoderShape,
    pub(super) clusters: &'a Clusters,
}

/// Where a word's rows in the embedding tables of keys and of characters are appended.
pub(super) struct EmbeddingRows<'a> {
    pub(super) bags: &'a mut Bags,
    pub(super) characters: &'a mut Vec<usize>,
}

impl Reader<'_> {
    /// Appends the bag of a word or of the root, and for a character LSTM its characters and a separator.
    /// In training, the dropout of `graph` hides some of the keys.
    ///
    /// The key of the [cache](super::WordCache) must hold all that this reads of the word.
    pub(super) fn read(
        self,
        word: Option<&Word>,
        treebank: u32,
        graph: &mut Graph,
        rows: EmbeddingRows,
    ) {
        let letters = word.map_or(Vec::new(), |word| letters(&word.form));
        match word {
            Some(word) => {
                let keys = keys(self.shape, word, &letters, self.clusters, treebank);
                self.push_bag(keys, graph, rows.bags);
            }
            None => rows.bags.push([(0, 1.0)]),
        }
        if self.shape.characters > 0 {
            let row = |c: char| self.inputs.characters.row(c.into()).unwrap_or(0);
            rows.characters.extend(letters.into_iter().chain([SEPARATOR]).map(row));
        }
    }

    fn push_bag(self, keys: Vec<(KeyKind, u64)>, graph: &mut Graph, bags: &mut Bags) {
        // Sometimes only the characters and the tags are left, so that the network learns to read new words.
        let is_new = (self.shape.characters > 0 || self.shape.pieces && self.shape.given_tags)
            && graph.hides(0.9);
        let mut rows = Vec::with_capacity(keys.len());
        for (kind, key) in keys {
            let lexical = matches!(kind, KeyKind::Form | KeyKind::Piece | KeyKind::Lemma);
            if !(lexical && is_new || graph.hides(kind.dropout())) {
                rows.extend(self.inputs.keys.row(key).map(|row| (kind, row)));
            }
        }
        let pieces = rows.iter().filter(|(kind, _)| *kind == KeyKind::Piece).count();
        let share = 3.0 / (pieces as f32).sqrt();
        let factor = |kind| if kind == KeyKind::Piece { share } else { 1.0 };
        bags.push(rows.iter().map(|&(kind, row)| (row, factor(kind))));
    }

    /// The bags and the characters of the root and the words of each sentence.
    pub(super) fn read_batch(self, batch: &[&Sentence], graph: &mut Graph) -> (Bags, Spelling) {
        let (mut bags, mut spelling) = (Bags::default(), Spelling::default());
        for sentence in batch {
            for word in root_and_words(sentence) {
                let rows = EmbeddingRows { bags: &mut bags, characters: &mut spelling.characters };
                self.read(word, sentence.treebank, graph, rows);
                spelling.end_word();
            }
        }
        (bags, spelling)
    }
}

/// The characters of a batch, as rows of their embedding table.
#[derive(Default)]
pub(super) struct Spelling {
    pub(super) characters: Vec<usize>,
    /// For each root and word, the index in `characters` that follows its separator.
    pub(super) ends: Vec<usize>,
}

impl Spelling {
    pub(super) fn end_word(&mut self) {
        self.ends.push(self.characters.len());
    }

    /// The characters of the roots and words in these `rows` of the batch.
    pub(super) fn span(&self, rows: &Range<usize>) -> Range<usize> {
        self.ends[..rows.start].last().copied().unwrap_or(0)..self.ends[rows.end - 1]
    }
}
