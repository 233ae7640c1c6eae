//! Lists the ways to split a token, and spells the words of the chosen one.

use std::borrow::Cow;

use compact_str::{CompactString, format_compact};
use unicode_normalization::UnicodeNormalization;

use super::rules::{Place, SplitRule, SplitRules, edge};
use crate::corpus::{Folding, normalize};
use crate::hash;
use crate::tokenizer::lexicon::{TokenInfo, TokenLexicon};
use crate::tokenizer::pretokenize::{CharKind, char_kind};
use crate::tokenizer::usage::Usage;

/// A longer token is never split, in bytes.
const MAX_TOKEN: usize = 256;

/// The spelling under which rules and known words are kept.
pub(in crate::tokenizer) fn lower<'a>(token: &'a str, folding: &Folding) -> Cow<'a, str> {
    let folded = folding.apply(token);
    if folded.contains(char::is_uppercase) { folded.to_lowercase().into() } else { folded }
}

/// `stem` without the last of its accents that is one of `accents`, if it has any.
pub(super) fn drop_accent(stem: &str, accents: &str) -> Option<CompactString> {
    if accents.is_empty() || stem.is_ascii() {
        return None;
    }
    let mut letters: Vec<char> = stem.nfd().collect();
    letters.remove(letters.iter().rposition(|&c| accents.contains(c))?);
    Some(letters.into_iter().nfc().collect())
}

/// One way to split a token.
#[derive(Clone, Debug)]
pub(in crate::tokenizer) struct Split<'a> {
    pub(in crate::tokenizer) prefix: Option<&'a SplitRule>,
    /// The rule for its ending, or for the whole token.
    pub(in crate::tokenizer) ending: Option<&'a SplitRule>,
    /// The word between the affixes, in its plain form. It is empty under a rule for the whole token.
    pub(in crate::tokenizer) stem: CompactString,
    pub(in crate::tokenizer) info: TokenInfo,
    /// The accents of which the stem has lost one, or nothing.
    dropped: &'a str,
    /// The classifier's guess.
    pub(in crate::tokenizer) is_usual: bool,
}

impl SplitRules {
    /// Fills `splits` with the ways to split `token`, which is as [`lower`] gives it. `info` is what the
    /// lexicon has for it, and `is_name` says that it has a capital inside a sentence.
    #[inline]
    pub(in crate::tokenizer) fn find<'a>(
        &'a self,
        token: &str,
        (info, is_name): (TokenInfo, bool),
        lexicon: &TokenLexicon,
        splits: &mut Vec<Split<'a>>,
    ) {
        splits.clear();
        // A multiword token may not hold a space.
        if token.len() > MAX_TOKEN || token.contains(' ') {
            return;
        }
        if let [rule] = self.table(Place::Token).get(token) {
            let ((stem, info), is_usual) = (Default::default(), rule.evidence.is_usual);
            splits.push(Split {
                prefix: None,
                ending: Some(rule),
                stem,
                info,
                dropped: "",
                is_usual,
            });
        } else if !info.usage.has(Usage::WORD) {
            self.find_affixes(token, is_name, lexicon, splits);
        }
    }

    fn find_affixes<'a>(
        &'a self,
        token: &str,
        is_name: bool,
        lexicon: &TokenLexicon,
        splits: &mut Vec<Split<'a>>,
    ) {
        // An address or a path is no more split between its letters than a name is.
        let is_name = is_name || token.contains(['.', '/', '@', '\\']);
        let applies = |rule: &&SplitRule| rule.evidence.splits_names || !is_name;
        let prefixes = self.table(Place::Prefix).fitting(token, |token, bytes| token.get(..bytes));
        for prefix in prefixes.filter(applies).map(Some).chain([None]) {
            let rest = &token[prefix.map_or(0, |rule| rule.text.len())..];
            let endings = self.table(Place::Ending);
            let endings = endings.fitting(rest, |rest, bytes| rest.get(rest.len() - bytes..));
            for ending in endings.filter(applies).map(Some).chain(prefix.map(|_| None)) {
                let middle = &rest[..rest.len() - ending.map_or(0, |rule| rule.text.len())];
                splits.extend(self.split(prefix, middle, ending, lexicon));
            }
        }
        if splits.iter().any(|split| split.is_usual && split.has_known_stem()) {
            splits.iter_mut().for_each(|split| split.is_usual &= split.has_known_stem());
        }
    }

    /// The split that leaves `middle` between two affixes, if their rules allow it.
    fn split<'a>(
        &'a self,
        prefix: Option<&'a SplitRule>,
        middle: &str,
        ending: Option<&'a SplitRule>,
        lexicon: &TokenLexicon,
    ) -> Option<Split<'a>> {
        let look_up = |stem: &str| lexicon.get(TokenLexicon::key(bare(stem)));
        let [start, end] = [prefix, ending].map(|rule| rule.map_or("", |rule| rule.parts().0));
        let stem = format_compact!("{start}{middle}{end}");
        let info = look_up(&stem);
        let mut split = Split { prefix, ending, stem, info, dropped: "", is_usual: false };
        if ending.is_some_and(|rule| !rule.expansion.as_tokens)
            && !info.usage.has(Usage::WORD)
            && let Some(plain) = drop_accent(middle, &self.stem_accents)
        {
            split.stem = format_compact!("{start}{plain}{end}");
            (split.info, split.dropped) = (look_up(&split.stem), &self.stem_accents);
        }
        let is_known = split.has_known_stem();
        let rules = || prefix.into_iter().chain(ending);
        let is_seen = |SplitRule { text, place, evidence, .. }: &SplitRule| {
            let mut seen = evidence.neighbours.iter();
            evidence.neighbours.is_empty() || seen.any(|seen| seen == edge(middle, text, *place))
        };
        let is_ruled_out = |rule: &SplitRule| {
            let is_short = middle.chars().count() < rule.evidence.shortest_stem.into();
            let is_sign = !rule.text.contains(char::is_alphabetic);
            !is_known && (rule.evidence.is_composed || is_short) || is_sign && !is_seen(rule)
        };
        let is_mixed =
            prefix.zip(ending).is_some_and(|(a, b)| a.expansion.as_tokens != b.expansion.as_tokens);
        if middle.is_empty() || is_mixed || rules().any(is_ruled_out) {
            return None;
        }
        split.is_usual = rules().all(|rule| {
            if is_known {
                rule.evidence.is_usual_if_known
            } else {
                rule.evidence.is_usual && is_seen(rule)
            }
        });
        Some(split)
    }
}

/// `word` without the underscores with which some treebanks show where it was attached.
pub(in crate::tokenizer) fn bare(word: &str) -> &str {
    word.trim_matches('_')
}

impl Split<'_> {
    fn has_known_stem(&self) -> bool {
        self.info.usage.is_known_word()
    }

    pub(in crate::tokenizer) fn rules(&self) -> impl Iterator<Item = &SplitRule> {
        self.prefix.into_iter().chain(self.ending)
    }

    pub(in crate::tokenizer) fn as_tokens(&self) -> bool {
        self.rules().all(|rule| rule.expansion.as_tokens)
    }

    /// The value of `guess` in `split:` templates. It hashes only the outermost word, so that the rule
    /// of a token shares its weights with the rule of its ending.
    pub(in crate::tokenizer) fn guess(&self) -> u32 {
        let last = self.ending.and_then(|rule| rule.expansion.words.last());
        let word = last.or_else(|| self.prefix?.expansion.words.first());
        word.map_or(0, |word| hash::symbol(word)) ^ u32::from(self.is_usual)
    }

    /// The words, folded and in lower case.
    pub(in crate::tokenizer) fn lower_words(&self) -> Vec<&str> {
        let [before, after] =
            [self.prefix, self.ending].map(|rule| rule.map_or(&[][..], |rule| rule.parts().1));
        let stem = Some(&*self.stem).filter(|stem| !stem.is_empty());
        let [before, after] = [before, after].map(|words| words.iter().map(String::as_str));
        before.chain(stem).chain(after).collect()
    }

    /// The byte offsets of the words in `token`, from 0 to its length, if the words spell it.
    pub(in crate::tokenizer) fn offsets(
        &self,
        token: &str,
        folding: &Folding,
    ) -> Option<Vec<usize>> {
        let words = self.lower_words();
        let (mut offsets, mut end) = (vec![token.len()], token.len());
        if words.concat() != lower(token, folding) {
            return None;
        }
        for word in words[1..].iter().rev() {
            end = suffix_start(&token[..end], word, folding)?;
            offsets.push(end);
        }
        offsets.push(0);
        offsets.reverse();
        Some(offsets)
    }

    /// The words of `token`, which is in NFC, in its own case and spelling as far as they can be.
    pub(in crate::tokenizer) fn words(&self, token: &str, folding: &Folding) -> Vec<CompactString> {
        if let Some(offsets) = self.offsets(token, folding) {
            return offsets.windows(2).map(|pair| token[pair[0]..pair[1]].into()).collect();
        }
        let capitals = token.matches(char::is_uppercase).count();
        let all_caps = capitals > 1 && !token.contains(char::is_lowercase);
        let case = |word: &str| if all_caps { word.to_uppercase() } else { word.to_owned() };
        let mut words: Vec<_> = self.lower_words().into_iter().map(case).collect();
        if let Some(first) =
            words.first_mut().filter(|_| normalize(token).starts_with(char::is_uppercase))
        {
            let length = first.chars().next().map_or(0, char::len_utf8);
            *first = first[..length].to_uppercase() + &first[length..];
        }
        if let Some(middle) = self.written_middle(token, folding) {
            let [start, end] =
                [self.prefix, self.ending].map(|rule| case(rule.map_or("", |rule| rule.parts().0)));
            let middle = drop_accent(middle, self.dropped).unwrap_or(middle.into());
            words[self.prefix.map_or(0, |rule| rule.parts().1.len())] = start + &middle + &end;
        }
        words.iter().map(|word| word.nfc().collect()).collect()
    }

    /// The part of `token` between the affixes, as it is written.
    fn written_middle<'t>(&self, token: &'t str, folding: &Folding) -> Option<&'t str> {
        let rest = match self.ending {
            Some(rule) if rule.place == Place::Token => return None,
            Some(rule) => &token[..suffix_start(token, &rule.text, folding)?],
            None => token,
        };
        let Some(prefix) = self.prefix else { return Some(rest) };
        Some(
            &rest[suffix_start(rest, lower(rest, folding).strip_prefix(&prefix.text)?, folding)?..],
        )
    }
}

/// The byte offset of the suffix of `token` that is read as `suffix`, if visible text precedes it.
fn suffix_start(token: &str, suffix: &str, folding: &Folding) -> Option<usize> {
    let is_base =
        |c| !matches!(char_kind(c), CharKind::Mark | CharKind::Format | CharKind::Control);
    let starts = token.char_indices().rev().filter(|&(_, c)| is_base(c));
    let mut starts = starts.map(|(start, _)| start).take(4 * suffix.len());
    starts.find(|&start| {
        lower(&token[start..], folding) == suffix && !normalize(&token[..start]).is_empty()
    })
}
