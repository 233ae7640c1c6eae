//! The parts of a tag, which are the classes of the second pass.
//!
//! A treebank can have over a thousand tags, most of them rare. A tag's score is the sum of those of
//! its UPOS, its XPOS and each of its features, so that rare tags learn from common ones.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::tags::{Tag, TagId, Tags};
use crate::hash;

/// How many of each kind of part one training may add, commonest first.
const QUOTAS: [usize; 4] = [128, 64, 56, 32];

/// The names of a tag's parts with their kinds: features, UPOS, XPOS and the whole tag.
fn named(tag: &Tag) -> impl Iterator<Item = (usize, u64)> {
    let whole = [&tag.upos, &tag.xpos, &tag.feats].map(|text| hash::text(text));
    let features = tag.feats.split('|').filter(|&feature| feature != "_");
    let xpos = (tag.xpos != "_").then_some((2, whole[1]));
    let others = [Some((1, whole[0])), xpos, Some((3, whole.into_iter().fold(0, hash::combine)))];
    (features.map(|feature| (0, hash::text(feature))).chain(others.into_iter().flatten()))
        .map(|(kind, name)| (kind, hash::combine(name, kind as u64)))
}

/// Appends the commonest parts that `names` lacks.
pub(super) fn extend_names(names: &mut Vec<u64>, tags: &Tags) {
    let mut counts = HashMap::<_, u64>::new();
    for (tag, count) in tags.iter() {
        named(tag).for_each(|part| *counts.entry(part).or_default() += u64::from(count));
    }
    let mut parts: Vec<_> = counts.into_iter().collect();
    parts.sort_unstable_by_key(|&((kind, name), count)| (kind, Reverse(count), name));
    for kind in parts.chunk_by(|one, other| one.0.0 == other.0.0) {
        for &((_, name), _) in kind.iter().take(QUOTAS[kind[0].0.0]) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
}

/// A tag as the models see it.
#[derive(Debug)]
pub(super) struct Parts {
    /// Its class in the first pass.
    pub(super) upos: u16,
    /// Its classes in the second pass.
    pub(super) classes: Vec<u16>,
    /// A bit for each of its features whose class is below 128.
    pub(super) features: u128,
    /// The hashes of its UPOS and FEATS, by which a lexicon knows it.
    pub(super) symbols: (u32, u32),
}

/// The parts of every tag.
#[derive(Debug)]
pub(super) struct Anatomy {
    tags: Vec<Parts>,
    /// The commonest tag of each UPOS.
    pub(super) commonest: Vec<TagId>,
}

impl Anatomy {
    pub(super) fn new(tags: &Tags, names: &[u64]) -> Self {
        let classes: HashMap<_, _> = names.iter().copied().zip(0..=u16::MAX).collect();
        let (mut upos_classes, mut commonest) = (HashMap::new(), Vec::new());
        let parts = tags.iter().zip(0..).map(|((tag, count), id)| {
            let upos = *upos_classes.entry(&tag.upos).or_insert_with(|| {
                commonest.push((count, id));
                commonest.len() - 1
            });
            commonest[upos] = commonest[upos].max((count, id));
            let own = || named(tag).filter_map(|(kind, name)| Some((kind, *classes.get(&name)?)));
            let features = own().filter(|&(kind, class)| kind == 0 && class < 128);
            Parts {
                upos: upos as u16,
                classes: own().map(|(_, class)| class).take(64).collect(),
                features: features.fold(0, |bits, (_, class)| bits | 1 << class),
                symbols: (hash::symbol(&tag.upos), hash::symbol(&tag.feats)),
            }
        });
        Self { tags: parts.collect(), commonest: commonest.into_iter().map(|(_, id)| id).collect() }
    }

    #[inline]
    pub(super) fn of(&self, tag: TagId) -> &Parts {
        &self.tags[usize::from(tag)]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (TagId, &Parts)> {
        (0..).zip(&self.tags)
    }

    /// The score of `tag`, given those of all parts.
    #[inline]
    pub(super) fn score(&self, tag: TagId, scores: &[i32]) -> i32 {
        self.of(tag).classes.iter().map(|&class| scores[usize::from(class)]).sum()
    }
}
