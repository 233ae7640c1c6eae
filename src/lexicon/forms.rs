//! A compact map from forms to their entries, which is searched in the bytes that a model stores.
//!
//! The forms are sorted and front-coded: each is stored as the length of the prefix that it shares with
//! the form before, and its rest. Each lemma is coded against its form in the same way.
//! Every sixteenth form is stored whole, so that a binary search
//! can start there. Unlike the automata of the `fst` crate, the bytes can be checked in one pass,
//! so a forged model cannot cause a panic.

use std::sync::Arc;

use compact_str::CompactString;

use super::filter::Filter;
use crate::corpus::field::DELIMITERS;
use crate::error::Result;
use crate::hash;
use crate::stored::{LexiconEntry, LexiconForm, require};

/// The most entries that a form may have. Whoever builds the map has to leave out the others.
pub(super) const MAX_ENTRIES: usize = 100;
/// The number of forms in a block, whose first form is stored whole. Part of the model format.
const BLOCK: usize = 16;

/// One analysis of a form, decoded from a [`LexiconEntry`], with its count in the lexicon's files.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct FormEntry {
    /// Empty if the lexicon gives no lemma.
    pub(super) lemma: CompactString,
    /// An index into the lexicon's categories, each of which is a UPOS with its features.
    pub(super) category: u32,
    pub(super) count: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Forms {
    /// A [`LexiconForm`] for each form.
    bytes: Arc<Vec<u8>>,
    blocks: Arc<Vec<Block>>,
    /// The tagger looks up many parts of each rare word, and few of them are forms.
    filter: Arc<Filter>,
    len: usize,
    /// Forms whose entries [`Self::get`] gives in place of those in `bytes`. Only training has any.
    replaced: Option<Arc<Forms>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Block {
    /// Where it starts in the bytes.
    start: usize,
    /// The [`sort_key`] of its first form.
    key: u64,
}

/// A [`LexiconForm`] whose text is not checked again.
type RawForm<'a> = (usize, &'a [u8], &'a [u8]);

/// The first eight bytes of a form, as a number that sorts as they do.
fn sort_key(form: &str) -> u64 {
    form.bytes().chain([0; 8]).take(8).fold(0, |key, byte| key << 8 | u64::from(byte))
}

/// The length in bytes of the longest common prefix that ends on a character boundary.
pub(super) fn shared_length(left: &str, right: &str) -> usize {
    left.chars().zip(right.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

fn append(bytes: &mut Vec<u8>, record: &impl serde::Serialize) {
    postcard::to_io(record, bytes).expect("writing to memory cannot fail");
}

/// Decodes the record at the start of `bytes`, and moves past it.
fn take<'a, T: serde::Deserialize<'a>>(bytes: &mut &'a [u8]) -> Option<T> {
    let (record, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(record)
}

/// Decodes the entries of a form, unless they are damaged.
fn entries(form: &str, mut bytes: &[u8]) -> Option<Vec<FormEntry>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() && entries.len() < MAX_ENTRIES {
        let LexiconEntry { category, count, shared, rest } = take(&mut bytes)?;
        let mut lemma = CompactString::from(form.get(..shared)?);
        lemma.push_str(rest);
        entries.push(FormEntry { lemma, category, count });
    }
    bytes.is_empty().then_some(entries)
}

/// Reads forms in their order, from the start of a block.
struct FormCursor<'a> {
    bytes: &'a [u8],
    form: CompactString,
}

impl<'a> FormCursor<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, form: CompactString::default() }
    }

    /// Moves to the next form, and returns the bytes of its entries.
    fn advance(&mut self) -> Option<&'a [u8]> {
        let LexiconForm { shared, rest, entries } = take(&mut self.bytes)?;
        self.form.truncate(self.form.get(..shared)?.len());
        self.form.push_str(rest);
        Some(entries)
    }
}

impl Forms {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A view of this map, in which the forms of `replaced` have the entries that they have there.
    pub(super) fn replacing(&self, replaced: Self) -> Self {
        Self { replaced: Some(replaced.into()), ..self.clone() }
    }

    /// The entries of a form with no change of case.
    pub(super) fn get(&self, form: &str) -> Vec<FormEntry> {
        self.find(form).and_then(|bytes| entries(form, bytes)).unwrap_or_default()
    }

    pub(super) fn contains(&self, form: &str) -> bool {
        self.find(form).is_some_and(|entries| !entries.is_empty())
    }

    fn find(&self, form: &str) -> Option<&[u8]> {
        if let Some(entries) = self.replaced.as_ref().and_then(|replaced| replaced.find(form)) {
            return Some(entries);
        }
        if !self.filter.may_contain(form) {
            return None;
        }
        let (form, key) = (form.as_bytes(), sort_key(form));
        let is_before = |block: &Block| match block.key == key {
            true => {
                take::<RawForm>(&mut &self.bytes[block.start..]).is_some_and(|raw| raw.1 <= form)
            }
            false => block.key < key,
        };
        let block = self.blocks.partition_point(is_before).checked_sub(1)?;
        // `matched` counts the bytes that the latest form has in common with the wanted one.
        let (mut bytes, mut matched) = (&self.bytes[self.blocks[block].start..], 0);
        for _ in 0..BLOCK {
            let (shared, rest, entries) = take::<RawForm>(&mut bytes)?;
            if shared <= matched {
                let same = rest.iter().zip(&form[shared..]).take_while(|(a, b)| a == b).count();
                matched = shared + same;
                if same == rest.len() && matched == form.len() {
                    return Some(entries);
                }
            }
        }
        None
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (CompactString, Vec<FormEntry>)> {
        let mut cursor = FormCursor::new(&self.bytes);
        std::iter::from_fn(move || {
            let bytes = cursor.advance()?;
            Some((cursor.form.clone(), entries(&cursor.form, bytes)?))
        })
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.bytes)
    }

    /// Indexes the bytes of a model whose lexicon has this many `categories`, and checks that each entry can
    /// be decoded. The order is not checked, because a wrong one only makes look-ups fail.
    pub(super) fn from_bytes(bytes: Vec<u8>, categories: usize) -> Result<Self> {
        let (mut cursor, mut index) = (FormCursor::new(&bytes), Index::default());
        while !cursor.bytes.is_empty() {
            if index.is_at_block() {
                cursor.form.clear();
            }
            let start = bytes.len() - cursor.bytes.len();
            let entries = cursor.advance();
            let is_valid = entries.is_some_and(|bytes| are_valid(&cursor.form, bytes, categories));
            require(is_valid, "the lexicon is invalid")?;
            index.add(&cursor.form, start);
        }
        Ok(index.finish(bytes))
    }
}

/// Whether [`entries`] can decode these bytes, into entries of a lexicon with this many `categories`.
fn are_valid(form: &str, mut bytes: &[u8], categories: usize) -> bool {
    for _ in 0..MAX_ENTRIES {
        if bytes.is_empty() {
            break;
        }
        let is_valid = |LexiconEntry { category, shared, rest, .. }| {
            let is_clean = |text: &str| !text.bytes().any(|byte| DELIMITERS.contains(&byte.into()));
            (category as usize) < categories
                && form.get(..shared).is_some_and(is_clean)
                && is_clean(rest)
        };
        if !take(&mut bytes).is_some_and(is_valid) {
            return false;
        }
    }
    bytes.is_empty()
}

/// Collects what a search needs to know of the forms, which are added in order.
#[derive(Default)]
struct Index {
    blocks: Vec<Block>,
    hashes: Vec<u64>,
}

impl Index {
    /// Whether the next form starts a block.
    fn is_at_block(&self) -> bool {
        self.hashes.len().is_multiple_of(BLOCK)
    }

    fn add(&mut self, form: &str, start: usize) {
        if self.is_at_block() {
            self.blocks.push(Block { start, key: sort_key(form) });
        }
        self.hashes.push(hash::text(form));
    }

    fn finish(self, bytes: Vec<u8>) -> Forms {
        let (filter, len) = (Filter::new(&self.hashes).into(), self.hashes.len());
        Forms { bytes: bytes.into(), blocks: self.blocks.into(), filter, len, replaced: None }
    }
}

/// The forms must come in sorted order, each with at most [`MAX_ENTRIES`] entries.
impl<S: AsRef<str>> FromIterator<(S, Vec<FormEntry>)> for Forms {
    fn from_iter<I: IntoIterator<Item = (S, Vec<FormEntry>)>>(lists: I) -> Self {
        let (mut bytes, mut index) = (Vec::new(), Index::default());
        let (mut previous, mut entries) = (String::new(), Vec::new());
        for (form, list) in lists {
            let form = form.as_ref();
            if index.is_at_block() {
                previous.clear();
            }
            index.add(form, bytes.len());
            entries.clear();
            for FormEntry { lemma, category, count } in list {
                let shared = shared_length(form, &lemma);
                let rest = &lemma[shared..];
                append(&mut entries, &LexiconEntry { category, count, shared, rest });
            }
            let shared = shared_length(&previous, form);
            append(&mut bytes, &LexiconForm { shared, rest: &form[shared..], entries: &entries });
            form.clone_into(&mut previous);
        }
        index.finish(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::{FormEntry, Forms};
    use crate::random::Random;

    fn lists() -> BTreeMap<String, Vec<FormEntry>> {
        let mut random = Random::new(1);
        let letters = ['a', 'é', 'è', '語'];
        let mut word = || -> String {
            (0..random.next() % 6).map(|_| letters[random.next() as usize % 4]).collect()
        };
        let list =
            |count| (word(), vec![FormEntry { lemma: word().into(), category: 1, count }; 2]);
        (0..200).map(list).collect()
    }

    #[test]
    fn every_form_is_found_with_its_entries_and_no_other_is() {
        let (lists, forms) = (lists(), Forms::from_iter(lists()));
        assert_eq!(Forms::from_bytes(forms.clone().into_bytes(), 2).unwrap(), forms);
        assert!(forms.iter().map(|(form, entries)| (form.into(), entries)).eq(lists.clone()));
        let variants = |form: &String| [form.clone(), format!("{form}a"), format!("b{form}")];
        for form in lists.keys().flat_map(variants) {
            assert_eq!(forms.get(&form), lists.get(&form).cloned().unwrap_or_default(), "{form}");
        }
    }

    #[test]
    fn damaged_bytes_are_refused_or_harmless() {
        let bytes = Forms::from_iter(lists().into_iter().take(20)).into_bytes();
        assert!(Forms::from_bytes(bytes.clone(), 1).is_err());
        for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 1), (at, 0x80)]) {
            let mut bytes = bytes.clone();
            bytes[at] ^= flip;
            if let Ok(forms) = Forms::from_bytes(bytes, 2) {
                let mut entries = forms.iter().flat_map(|(form, _)| forms.get(&form));
                assert!(entries.all(|entry| entry.category < 2));
            }
        }
    }
}
