//! An Apertium dictionary, as `lt-expand` prints it: `dogs:dog<n><pl>`.
//!
//! `:>:` in place of the colon marks a line that is only for analysis, and `:<:` one that is only
//! for generation. Newer releases put a backslash before a character that has a special meaning.

use std::borrow::Cow;

use super::format::{Format, Omission, RawEntry, most};
use super::lines::NumberedLine;
use super::tagset::{APERTIUM, Conversion, Tag, TagMapping};

/// The lemma that all personal pronouns share.
const PRONOUN_LEMMA: &str = "prpers";
/// Digits that tell the lemmas of homonyms apart.
const HOMONYM_MARKS: [char; 9] = ['¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

pub(super) struct Apertium(TagMapping);

/// The byte offsets of `mark` in `text` where no backslash escapes it.
fn find_unescaped(text: &str, mark: char) -> impl Iterator<Item = usize> {
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(at, c)| {
        let is_mark = c == mark && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_mark.then_some(at)
    })
}

/// `text` without its backslashes, and without `~`, which marks a form for the post-generator.
fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains(['\\', '~']) || text == "~" {
        return text.into();
    }
    let (mut plain, mut characters) = (String::new(), text.chars());
    while let Some(c) = characters.next() {
        match c {
            '\\' => plain.push(characters.next().unwrap_or(c)),
            '~' => {}
            _ => plain.push(c),
        }
    }
    plain.into()
}

/// The length in bytes of the tags that `text` starts with.
fn tags_length(text: &str) -> usize {
    let mut rest = text;
    while let Some((tag, after)) = rest.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
        if tag.is_empty() || tag.starts_with(':') || tag.contains(['<', ' ']) {
            break;
        }
        rest = after;
    }
    text.len() - rest.len()
}

/// Splits a line into what precedes its first tags, those tags, and what follows them.
fn split_at_tags(line: &str) -> Option<[&str; 3]> {
    let start = find_unescaped(line, '<').find(|&at| tags_length(&line[at..]) > 0)?;
    let end = start + tags_length(&line[start..]);
    Some([&line[..start], &line[start..end], &line[end..]])
}

/// Splits `form:lemma`. Where colons in the words are not escaped, the middle one separates them.
fn split_sides(text: &str) -> Option<(&str, &str)> {
    text.split_once(":>:").or_else(|| {
        let colons: Vec<_> = find_unescaped(text, ':').collect();
        let at = *colons.get(colons.len() / 2)?;
        Some((&text[..at], &text[at + 1..]))
    })
}

/// Whether the first `tags` of an analysis are a noun's or an adjective's, and the `rest` adds only
/// function words. The articles and cases of Basque are written so, and UD does not split them off.
fn is_nominal_with_suffixes(tags: &str, rest: &str) -> bool {
    const NOMINAL: [&str; 3] = ["<n>", "<np>", "<adj>"];
    NOMINAL.iter().any(|tag| tags.starts_with(tag))
        && !NOMINAL.iter().chain(&["<vblex>", "<v>", "#"]).any(|tag| rest.contains(tag))
}

impl Apertium {
    pub(super) fn new() -> Self {
        Self(TagMapping::new(APERTIUM))
    }

    pub(super) fn matches(sample: &[NumberedLine]) -> bool {
        most(sample, |NumberedLine { text, .. }| {
            !text.trim_end().contains('\t') && text.contains(':') && split_at_tags(text).is_some()
        })
    }
}

impl Format for Apertium {
    fn parse<'a>(&self, line: &'a NumberedLine) -> Result<RawEntry<'a>, Omission> {
        let text = line.text.trim();
        if text.contains("__REGEXP__") {
            return Err(Omission::Skipped("regular expressions"));
        } else if text.contains(":<:") {
            return Err(Omission::Skipped("forms that are only generated"));
        }
        let fault = || {
            let expected = "expected a form, a colon, a lemma and tags, as in `dogs:dog<n><pl>`";
            Omission::Faulty(format!("{expected}, from a monolingual dictionary"))
        };
        let [words, tags, rest] = split_at_tags(text).ok_or_else(fault)?;
        let (form, lemma) = split_sides(words).ok_or_else(fault)?;
        let is_joined = split_at_tags(rest).is_some();
        if is_joined && !is_nominal_with_suffixes(tags, rest) {
            // The tagger sees the words of `du:de<pr>+le<det>`, whose forms the line does not give.
            return Err(Omission::Skipped("tokens of several words"));
        }
        let rest = if is_joined { "" } else { rest };
        let is_homonym_mark = |c| HOMONYM_MARKS.contains(&c) && !form.contains(c);
        let lemma = match lemma.trim_end_matches(is_homonym_mark) {
            PRONOUN_LEMMA => "".into(),
            lemma if rest.is_empty() && !lemma.contains("# ") => unescape(lemma),
            lemma => {
                // In `took off:take<vblex><past># off`, the lemma goes on after the tags.
                let whole = [lemma, rest.strip_prefix('#').unwrap_or(rest)].concat();
                unescape(&whole.replace("# ", " ")).into_owned().into()
            }
        };
        Ok(RawEntry { form: unescape(form), lemma, tags: tags.into() })
    }

    fn convert(&self, tags: &str) -> Conversion {
        let names = tags.split(['<', '>']).filter(|name| !name.is_empty());
        let mut tags: Vec<_> = names.map(Tag::from).collect();
        // Only the first tag is a part of speech, although `<gen>` can be one.
        if tags.first().is_some_and(|tag| !self.0.is_category(tag.name)) {
            tags.truncate(1);
        }
        self.0.convert(&[tags])
    }
}
