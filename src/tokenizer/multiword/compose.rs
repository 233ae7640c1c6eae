//! Puts new split rules together from those that training saw.

use super::rules::{Evidence, Expansion, MAX_ALTERNATIVES, Place, SplitRule};

/// New rules are put together from this many of the commonest.
const MAX_COMPOSED: usize = 24;

/// Rules that training did not see: two affixes in a row, and an ending with the change of stem of another.
pub(super) fn compose(seen: &[SplitRule]) -> Vec<SplitRule> {
    let mut composed = Vec::<SplitRule>::new();
    for place in [Place::Prefix, Place::Ending] {
        let rules = || seen.iter().filter(move |rule| rule.place == place).take(MAX_COMPOSED);
        for (outer, inner) in rules().flat_map(|outer| rules().map(move |inner| (outer, inner))) {
            for rule in
                [in_a_row(inner, outer, seen), with_change_of(inner, outer)].into_iter().flatten()
            {
                let same = seen
                    .iter()
                    .chain(&composed)
                    .filter(|old| (old.place, &old.text) == (place, &rule.text));
                if same.clone().count() < MAX_ALTERNATIVES
                    && same.clone().all(|old| old.expansion != rule.expansion)
                {
                    composed.push(rule);
                }
            }
        }
    }
    composed
}

/// The rule for `outer` attached to a token that has `inner`, unless `seen` has them the other way round.
/// `outer` must be one word that is spelt as it stands, with any hyphen.
fn in_a_row(inner: &SplitRule, outer: &SplitRule, seen: &[SplitRule]) -> Option<SplitRule> {
    let ("", [word]) = outer.parts() else { return None };
    let (words, is_prefix) = (&inner.expansion.words, inner.place == Place::Prefix);
    let ordered =
        |inner: String, outer: String| if is_prefix { [outer, inner] } else { [inner, outer] };
    let outermost = if is_prefix { words.first() } else { words.last() }?;
    let reversed = ordered(word.clone(), outermost.clone());
    let is_reversed =
        seen.iter().any(|rule| rule.expansion.words.windows(2).any(|pair| pair == reversed));
    if is_reversed || words.contains(word) || outer.text.trim_matches('-') != word.trim_matches('-')
    {
        return None;
    }
    let mut words = words.clone();
    words.insert(if is_prefix { 0 } else { words.len() }, word.clone());
    combined(inner, outer, ordered(inner.text.clone(), outer.text.clone()).concat(), words)
}

/// The rule for the words of the ending `outer`, after the change of stem that `inner` makes before its own.
fn with_change_of(inner: &SplitRule, outer: &SplitRule) -> Option<SplitRule> {
    let ((restored, inner_words), (_, words)) = (inner.parts(), outer.parts());
    let changed =
        inner.text.strip_suffix(&inner_words.concat()).filter(|_| inner.place == Place::Ending)?;
    let text =
        outer.text.ends_with(&words.concat()).then(|| changed.to_owned() + &words.concat())?;
    combined(inner, outer, text, [&[restored.to_owned()], words].concat())
}

fn combined(
    inner: &SplitRule,
    outer: &SplitRule,
    text: String,
    words: Vec<String>,
) -> Option<SplitRule> {
    let [a, b] = [&inner.evidence, &outer.evidence];
    let evidence = Evidence {
        is_usual_if_known: a.is_usual_if_known && b.is_usual_if_known,
        is_composed: true,
        splits_names: a.splits_names && b.splits_names,
        ..Evidence::default()
    };
    let expansion = Expansion { words, as_tokens: inner.expansion.as_tokens };
    let rule = SplitRule { text, place: inner.place, expansion, evidence };
    Some(rule).filter(|_| inner.expansion.as_tokens == outer.expansion.as_tokens)
}
