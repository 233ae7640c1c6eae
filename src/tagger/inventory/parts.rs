//! The parts of a tag, which are the classes of the second pass.
//!
//! A treebank can have over a thousand tags, most of them rare. A tag's score is the sum of those of
//! its UPOS, its XPOS and each of its features, so that rare tags learn from common ones.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::rules::EditRules;
use super::tags::{Tag, TagId, Tags};
use crate::hash;

/// How many parts one training may add, commonest first, indexed by the kinds of [`named_parts`].
const QUOTAS: [usize; 4] = [128, 64, 56, 32];

/// The kind and the hashed name of each part of `tag`. The kinds are 0 for a feature, 1 for the
/// UPOS, 2 for the XPOS and 3 for the whole tag.
fn named_parts(tag: &Tag) -> impl Iterator<Item = (usize, u64)> {
    let [upos, xpos, feats] = [&tag.upos, &tag.xpos, &tag.feats].map(|text| hash::text(text));
    let whole = [upos, xpos, feats].into_iter().fold(0, hash::combine);
    let features = tag.feats.split('|').filter(|&feature| feature != "_");
    let others = [Some((1, upos)), (tag.xpos != "_").then_some((2, xpos)), Some((3, whole))];
    (features.map(|feature| (0, hash::text(feature))).chain(others.into_iter().flatten()))
        .map(|(kind, name)| (kind, hash::combine(name, kind as u64)))
}

/// Appends the commonest parts that `names` lacks.
pub(crate) fn extend_part_names(names: &mut Vec<u64>, tags: &Tags) {
    let mut counts = HashMap::<_, u64>::new();
    for (tag, count) in tags.iter() {
        named_parts(tag).for_each(|part| *counts.entry(part).or_default() += u64::from(count));
    }
    let mut parts: Vec<_> = counts.into_iter().collect();
    parts.sort_unstable_by_key(|&((kind, name), count)| (kind, Reverse(count), name));
    for kind in parts.chunk_by(|a, b| a.0.0 == b.0.0) {
        for &((_, name), _) in kind.iter().take(QUOTAS[kind[0].0.0]) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
}

/// The classes that score one tag.
pub(crate) struct TagParts {
    /// The tag's class in the first pass, which numbers its UPOS.
    pub(crate) upos: u16,
    /// The tag's classes in the second pass: indices into [`Inventory::part_names`].
    pub(crate) classes: Vec<u16>,
    /// A bit for each of its features whose class is below 128.
    pub(crate) features: u128,
    /// The hashes of its UPOS and FEATS, to compare with the readings of a lexicon.
    pub(crate) hashes: (u32, u32),
}

/// Everything that a tagger can predict, numbered.
pub(crate) struct Inventory {
    pub(crate) tags: Tags,
    pub(crate) rules: EditRules,
    /// The hashed name of each class of the second pass.
    pub(crate) part_names: Vec<u64>,
    /// The commonest tag of each UPOS, indexed by the class of that UPOS.
    pub(crate) commonest: Vec<TagId>,
    parts: Vec<TagParts>,
    /// The tags that have each value of [`TagParts::hashes`].
    by_hashes: HashMap<(u32, u32), Vec<TagId>>,
}

impl Inventory {
    pub(crate) fn new(tags: Tags, part_names: Vec<u64>, rules: EditRules) -> Self {
        let ids: HashMap<_, _> = part_names.iter().copied().zip(0..=u16::MAX).collect();
        let (mut upos_classes, mut commonest) = (HashMap::new(), Vec::new());
        let parts = tags.iter().zip(0..).map(|((tag, count), id)| {
            let upos = *upos_classes.entry(tag.upos.clone()).or_insert_with(|| {
                commonest.push((count, id));
                commonest.len() - 1
            });
            commonest[upos] = commonest[upos].max((count, id));
            let known =
                || named_parts(tag).filter_map(|(kind, name)| Some((kind, *ids.get(&name)?)));
            let features = known().filter(|&(kind, class)| kind == 0 && class < 128);
            TagParts {
                upos: upos as u16,
                classes: known().map(|(_, class)| class).take(64).collect(),
                features: features.fold(0, |bits, (_, class)| bits | 1 << class),
                hashes: (hash::symbol(&tag.upos), hash::symbol(&tag.feats)),
            }
        });
        let (parts, mut by_hashes) = (Vec::from_iter(parts), HashMap::<_, Vec<_>>::new());
        for (parts, id) in parts.iter().zip(0..) {
            by_hashes.entry(parts.hashes).or_default().push(id);
        }
        let commonest = commonest.into_iter().map(|(_, id)| id).collect();
        Self { tags, rules, part_names, commonest, parts, by_hashes }
    }

    #[inline]
    pub(crate) fn parts(&self, tag: TagId) -> &TagParts {
        &self.parts[usize::from(tag)]
    }

    /// The class of the UPOS of `tag`.
    #[inline]
    pub(crate) fn upos(&self, tag: TagId) -> u16 {
        self.parts(tag).upos
    }

    /// The tags whose UPOS and FEATS have these hashes.
    pub(crate) fn matching(&self, hashes: (u32, u32)) -> impl Iterator<Item = TagId> {
        self.by_hashes.get(&hashes).into_iter().flatten().copied()
    }

    /// The score of `tag`, given the score of each class of the second pass.
    #[inline]
    pub(crate) fn score(&self, tag: TagId, scores: &[i32]) -> i32 {
        self.parts(tag).classes.iter().map(|&class| scores[usize::from(class)]).sum()
    }
}
