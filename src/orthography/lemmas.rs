//! Spells a folded lemma as the treebank would: with its joiners, its vowel marks or its *œ*.
//!
//! A lemma of the treebank gets the spelling that it has there. Any other takes over from its form those
//! variant characters that the treebank's lemmas regularly keep.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use compact_str::CompactString;
use hashbrown::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use crate::corpus::field::DELIMITERS;
use crate::corpus::{DOTLESS_I, Letters, Sentence, Word, common_substring, lower_case};
use crate::error::Result;
use crate::hash;
use crate::privacy::is_contact;
use crate::stored::{self, Store, require};

/// A variant character is regular if at least one in this many of the treebank's lemmas has it.
const MAX_RARITY: usize = 1000;
/// A longer form hands no characters to its lemma, since finding their places takes quadratic time.
const MAX_ALIGNED_BYTES: usize = 128;
/// The number of [`contexts`].
const LEVELS: usize = 5;

#[derive(Clone, Debug, Default)]
pub(super) struct LemmaSpelling {
    /// The variant characters that a lemma takes over from its form.
    kept: String,
    /// Whether the lemma of a punctuation mark is usually that very variant of it.
    keeps_punctuation: bool,
    /// By the hash of a folded lemma, its spelling in each context where the wider contexts give another.
    spellings: HashMap<u64, BTreeMap<u64, CompactString>>,
}

/// A word as it was written, and as the steps read it.
type Pair<'a> = (&'a Word, &'a Word);

/// The hashes of ever more of what is known about a word. Vowel marks can tell apart the lemmas of two
/// forms that share a folded lemma.
fn contexts(written: &str, read: &Word) -> [u64; LEVELS] {
    let mut state = 0;
    ["", &read.upos, &lower_case(&read.form), &read.feats, written].map(|text| {
        state = hash::combine(state, hash::text(text));
        state
    })
}

fn is_punctuation(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
}

fn clean(text: &str) -> CompactString {
    text.trim().nfc().collect()
}

impl LemmaSpelling {
    /// `treebanks` is the training data as it was written and as the steps read it. `listed` has the
    /// lemmas of a lexicon as they were written. What `earlier` knows of other lemmas is kept.
    pub(super) fn learn(
        treebanks: [&[Sentence]; 2],
        listed: &[String],
        letters: &Letters,
        earlier: Option<&Self>,
    ) -> Self {
        let [written, read] = treebanks.map(|treebank| treebank.iter().flat_map(Sentence::words));
        let is_learned = |(written, _): &Pair| {
            !matches!(written.lemma.trim(), "" | "_")
                && !is_contact(&written.form)
                && !is_contact(&written.lemma)
        };
        let words = Vec::from_iter(written.zip(read).filter(is_learned));
        let marks = words.iter().filter(|(written, read)| {
            is_punctuation(&read.form) && written.form != read.form && read.lemma == read.form
        });
        let (kept, lost): (Vec<&Pair>, Vec<&Pair>) = marks.partition(|(w, _)| w.lemma == w.form);
        let mut spelling = earlier.cloned().unwrap_or_default();
        spelling.keeps_punctuation = kept.len() >= lost.len();
        spelling.kept.extend(kept_variants(&words, letters));

        let known: HashSet<&str> = words.iter().map(|(_, read)| read.lemma()).collect();
        let is_kept = |c| !letters.changes(c) || spelling.kept.contains(c);
        for lemma in listed.iter().filter(|lemma| lemma.chars().all(is_kept)) {
            let read = letters.read(lemma);
            if !known.contains(&*read) && !is_punctuation(lemma) {
                let widest = contexts("", &Word::new(""))[0];
                let spellings = spelling.spellings.entry(hash::text(&read)).or_default();
                spellings.entry(widest).or_insert_with(|| clean(lemma));
            }
        }
        (0..LEVELS).for_each(|level| spelling.learn_level(&words, level, letters));
        spelling
    }

    /// Records the commonest spelling in each context of this level, unless it is the one given anyway.
    fn learn_level(&mut self, words: &[Pair], level: usize, letters: &Letters) {
        let mut counts = HashMap::<_, (Pair, BTreeMap<&str, usize>)>::new();
        // Opening and closing quotes are read alike, so only the written form can choose between them.
        let words =
            words.iter().filter(|(_, read)| level + 1 == LEVELS || !is_punctuation(&read.lemma));
        for &(written, read) in words {
            let key = (hash::text(&read.lemma), contexts(&written.form, read)[level]);
            let (_, spellings) = counts.entry(key).or_insert(((written, read), BTreeMap::new()));
            *spellings.entry(written.lemma()).or_default() += 1;
        }
        for ((lemma, context), ((written, read), spellings)) in counts {
            let given = self.spell(&written.form, read, letters, || true);
            let rank = |(text, count): &(&str, usize)| (Reverse(*count), *text != given);
            let best = spellings.into_iter().min_by_key(rank).map(|(text, _)| clean(text));
            if let Some(best) = best.filter(|best| *best != given) {
                self.spellings.entry(lemma).or_default().insert(context, best);
            }
        }
    }

    /// The lemma of `read`, whose form was `written`. `is_known` says whether training had that lemma.
    pub(super) fn spell(
        &self,
        written: &str,
        read: &Word,
        letters: &Letters,
        is_known: impl FnOnce() -> bool,
    ) -> CompactString {
        if let Some(spellings) = self.spellings.get(&hash::text(&read.lemma))
            && let Some(lemma) = contexts(written, read).iter().rev().find_map(|c| spellings.get(c))
        {
            return lemma.clone();
        }
        let mut lemma = read.lemma.clone();
        // An edit rule that adds a capital knows only the dotted alphabet's.
        if read.form.starts_with(['ı', DOTLESS_I]) && lemma.starts_with('I') {
            lemma.replace_range(..1, &String::from_iter(letters.capital('ı')));
        }
        let is_kept = |c: char| {
            let mut cases = [c].into_iter().chain(c.to_lowercase());
            !c.is_ascii() && (c == 'İ' || cases.any(|c| self.kept.contains(c)))
        };
        if written == read.form {
            letters.write(&lemma).into()
        } else if self.keeps_punctuation && lemma == read.form && is_punctuation(&lemma) {
            clean(written)
        } else if written.len() <= MAX_ALIGNED_BYTES && written.contains(is_kept) && !is_known() {
            with_variants(&lemma, &clean(written), letters, is_kept)
        } else {
            letters.write(&lemma).into()
        }
    }
}

/// The variant characters that many lemmas have, and that lemmas mostly take over from their forms.
fn kept_variants(words: &[Pair], letters: &Letters) -> Vec<char> {
    let words = words.iter().map(|(written, _)| (written.form(), written.lemma()));
    let words: HashSet<_> = words.filter(|(_, lemma)| !is_punctuation(lemma)).collect();
    let lemmas: HashSet<&str> = words.iter().map(|&(_, lemma)| lemma).collect();
    let mut counts = BTreeMap::<char, usize>::new();
    for lemma in &lemmas {
        let variants: HashSet<char> = lemma.chars().filter(|&c| letters.changes(c)).collect();
        variants.into_iter().for_each(|variant| *counts.entry(variant).or_default() += 1);
    }
    // A joiner before an ending is lost with the ending, so only uninflected words can show a loss.
    let is_taken_over = |c: char| {
        let forms = words.iter().filter(|(form, _)| form.contains(c));
        let plain = forms.filter(|(form, lemma)| letters.read(form) == letters.read(lemma));
        2 * plain.clone().filter(|(_, lemma)| lemma.contains(c)).count() >= plain.count()
    };
    let regular = counts.into_iter().filter(|&(_, count)| MAX_RARITY * count >= lemmas.len());
    regular.map(|(variant, _)| variant).filter(|&variant| is_taken_over(variant)).collect()
}

/// `lemma` with the kept variants of the `written` form, within the stem that the two share.
fn with_variants(
    lemma: &str,
    written: &str,
    letters: &Letters,
    is_kept: impl Fn(char) -> bool,
) -> CompactString {
    let form = letters.read(written);
    let [lower_form, lower_lemma] = [&*form, lemma].map(lower_case_in_place);
    let (in_form, in_lemma, length) = common_substring(&lower_form, &lower_lemma);
    // The letter in front keeps a start that has only marks from being read as it stands.
    let place = |end: usize| letters.read(&format!("x{}", &written[..end])).len() - 1;
    let (mut spelt, mut done) = (String::new(), 0);
    for (offset, c) in written.char_indices().filter(|&(_, c)| is_kept(c) && letters.changes(c)) {
        let [start, end] = [offset, offset + c.len_utf8()].map(place);
        // A joiner between the stem and an affix goes with the affix.
        let is_at_edge = start == end && (start == in_form || end == in_form + length);
        if start < in_form || end > in_form + length || (is_at_edge && length < form.len()) {
            continue;
        }
        let [start, end] = [start, end].map(|place| (place + in_lemma).saturating_sub(in_form));
        if let Some((before, plain)) = lemma.get(done..start).zip(lemma.get(start..end)) {
            spelt.push_str(&letters.write(before));
            match c.to_lowercase() {
                _ if !plain.starts_with(char::is_lowercase) => spelt.push(c),
                small if small.len() == 1 => spelt.extend(small),
                _ => spelt.push_str(plain),
            }
            done = end;
        }
    }
    clean(&(spelt + &letters.write(&lemma[done..])))
}

/// The lower case of those letters of `text` whose length in bytes it does not change.
fn lower_case_in_place(text: &str) -> String {
    let small = |c: char| c.to_lowercase().next().filter(|small| small.len_utf8() == c.len_utf8());
    text.chars().map(|c| small(c).unwrap_or(c)).collect()
}

impl Store for LemmaSpelling {
    type Stored = stored::LemmaSpelling;

    fn store(&self) -> Self::Stored {
        let spellings = self.spellings.iter().flat_map(|(&lemma, spellings)| {
            spellings.iter().map(move |(&context, text)| (lemma, context, text.to_string()))
        });
        let mut spellings = Vec::from_iter(spellings);
        spellings.sort_unstable();
        let (kept, keeps_punctuation) = (self.kept.clone(), self.keeps_punctuation);
        stored::LemmaSpelling { kept, keeps_punctuation, spellings }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        let stored::LemmaSpelling { kept, keeps_punctuation, spellings } = stored;
        let mut spelling = Self { kept, keeps_punctuation, spellings: HashMap::new() };
        for (lemma, context, text) in spellings {
            require(!text.is_empty() && !text.contains(DELIMITERS), "a lemma is invalid")?;
            spelling.spellings.entry(lemma).or_default().insert(context, text.into());
        }
        Ok(spelling)
    }
}
