//! Converts the tags of a published lexicon to UD, by the rules of a file in `tagsets/`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

pub(super) const APERTIUM: &str = include_str!("../../../tagsets/apertium.map");
pub(super) const LEFFF: &str = include_str!("../../../tagsets/lefff.map");
pub(super) const UNIMORPH: &str = include_str!("../../../tagsets/unimorph.map");

/// A tag of a lexicon, with the UD layer that its features belong to, such as `[psor]`.
#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    pub(super) name: &'a str,
    pub(super) layer: &'static str,
}

impl<'a> From<&'a str> for Tag<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, layer: "" }
    }
}

/// What the tags of one line are in UD.
#[derive(Debug, Default)]
pub(crate) struct Conversion {
    /// A pair of UPOS and FEATS for each reading.
    pub(crate) categories: Vec<[String; 2]>,
    /// The tags that have no rule.
    pub(crate) unmapped: BTreeSet<String>,
    /// Whether the tags mark something that is not a word, such as an affix.
    pub(crate) is_skipped: bool,
}

/// The right side of a rule.
#[derive(Clone, Default)]
struct TagRule {
    upos: Vec<&'static str>,
    features: Vec<(&'static str, &'static str)>,
    is_skipped: bool,
}

#[derive(Default)]
pub(super) struct TagMapping {
    rules: HashMap<&'static str, TagRule>,
    /// The rules for tags that occur together, the longest first.
    combinations: Vec<(Vec<&'static str>, TagRule)>,
}

/// The two sides of each rule in the text of a tag set.
fn sides(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    text.lines().filter_map(|line| line.split('%').next()?.split_once("->"))
}

/// Every `Name=Value` that a tag set can give.
pub(super) fn known_features() -> impl Iterator<Item = &'static str> {
    let rules = [APERTIUM, LEFFF, UNIMORPH].into_iter().flat_map(sides);
    rules.flat_map(|(_, right)| right.split_whitespace()).filter(|word| word.contains('='))
}

impl TagMapping {
    pub(super) fn new(text: &'static str) -> Self {
        let mut tagset = Self::default();
        for (left, right) in sides(text) {
            let mut rule = TagRule::default();
            for word in right.split_whitespace().filter(|&word| word != "_") {
                match word.split_once('=') {
                    Some(feature) => rule.features.push(feature),
                    None if word == "skip" => rule.is_skipped = true,
                    None => rule.upos.push(word),
                }
            }
            for tag in left.split_whitespace() {
                if tag.contains('&') {
                    tagset.combinations.push((tag.split('&').collect(), rule.clone()));
                } else {
                    let earlier = tagset.rules.insert(tag, rule.clone());
                    assert!(earlier.is_none(), "`{tag}` has two rules");
                }
            }
        }
        tagset.combinations.sort_by_key(|(tags, _)| Reverse(tags.len()));
        tagset
    }

    pub(super) fn has(&self, tag: &str) -> bool {
        self.rules.contains_key(tag)
    }

    /// Whether a tag gives a part of speech, or marks an entry that is not a word.
    pub(super) fn is_category(&self, tag: &str) -> bool {
        self.rules.get(tag).is_some_and(|rule| rule.is_skipped || !rule.upos.is_empty())
    }

    /// The rule for each of `tags`. The rule of a combination applies to all of its tags.
    fn rules(&self, tags: &[Tag]) -> Vec<Option<&TagRule>> {
        let mut found = vec![None; tags.len()];
        for (names, rule) in &self.combinations {
            let position = |name: &&str| {
                let is_free = |at: usize| found[at].is_none() && tags[at].layer.is_empty();
                (0..tags.len()).find(|&at| tags[at].name == *name && is_free(at))
            };
            if let Some(positions) = names.iter().map(position).collect::<Option<Vec<_>>>() {
                positions.into_iter().for_each(|at| found[at] = Some(rule));
            }
        }
        found.into_iter().zip(tags).map(|(rule, tag)| rule.or(self.rules.get(tag.name))).collect()
    }

    /// The readings of a line that stands for these analyses.
    pub(super) fn convert(&self, analyses: &[Vec<Tag>]) -> Conversion {
        let mut conversion = Conversion::default();
        analyses.iter().for_each(|tags| self.add_readings(tags, &mut conversion));
        conversion
    }

    /// Adds the readings of one analysis. The first tag that has a UPOS decides it.
    fn add_readings(&self, tags: &[Tag], conversion: &mut Conversion) {
        let mut upos: &[&str] = &[];
        let mut features = BTreeMap::<String, BTreeSet<&str>>::new();
        for (tag, rule) in tags.iter().zip(self.rules(tags)) {
            let Some(rule) = rule else {
                conversion.unmapped.insert(tag.name.to_owned());
                continue;
            };
            conversion.is_skipped |= rule.is_skipped;
            if upos.is_empty() {
                upos = &rule.upos;
            }
            for (name, values) in &rule.features {
                let name = format!("{name}{}", tag.layer);
                features.entry(name).or_default().extend(values.split(','));
            }
        }
        if matches!(upos.first(), Some(&"VERB" | &"AUX")) {
            mark_finite(&mut features);
        }
        let feature = |(name, values): (String, BTreeSet<&str>)| {
            format!("{name}={}", Vec::from_iter(values).join(","))
        };
        let feats = features.into_iter().map(feature).collect::<Vec<_>>().join("|");
        conversion.categories.extend(upos.iter().map(|&upos| [upos.to_owned(), feats.clone()]));
    }
}

/// Lexicons leave it implicit that a verb with a tense, a mood or a person is finite, and that its
/// mood is the indicative if no other is given. UD states both.
fn mark_finite(features: &mut BTreeMap<String, BTreeSet<&str>>) {
    if ["Tense", "Mood", "Person"].iter().any(|&name| features.contains_key(name)) {
        let form = features.entry("VerbForm".to_owned()).or_insert(["Fin"].into());
        if form.contains("Fin") {
            features.entry("Mood".to_owned()).or_insert(["Ind"].into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{APERTIUM, LEFFF, TagMapping, UNIMORPH, sides};
    use crate::corpus::ud::UPOS;

    #[test]
    fn every_line_of_the_tag_sets_is_a_rule_that_gives_ud() {
        for text in [APERTIUM, LEFFF, UNIMORPH] {
            let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('%'));
            assert_eq!(sides(text).count(), lines.count());
            let TagMapping { rules, combinations } = TagMapping::new(text);
            for rule in rules.values().chain(combinations.iter().map(|(_, rule)| rule)) {
                assert!(rule.upos.iter().all(|upos| UPOS.contains(upos)), "{:?}", rule.upos);
                let is_capital = |word: &str| word.starts_with(|c: char| !c.is_lowercase());
                assert!(rule.features.iter().all(|(a, b)| is_capital(a) && is_capital(b)));
            }
            let mut combined = combinations.iter().flat_map(|(tags, _)| tags);
            assert_eq!(combined.find(|&&tag| !rules.contains_key(tag) && tag != "dual"), None);
        }
    }
}
