//! Writes tokens into a sentence, with their offsets and the spacing that restores the text.

use std::borrow::Cow;

use compact_str::{CompactString, format_compact};
use unicode_normalization::UnicodeNormalization;

use super::tokenized::Tokenized;
use crate::corpus::misc::escape_spaces;
use crate::corpus::{Folding, Multiword, Word, normalize};
use crate::tokenizer::multiword::Split;
use crate::tokenizer::pre_token::PreToken;
use crate::tokenizer::pretokenize::{Bond, CharKind, PreTokenSpan, char_kind, line_breaks};

/// How raw text is read and what is recorded of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Each line is one sentence.
    pub(crate) presegmented: bool,
    /// Writes `TokenRange`.
    pub(crate) ranges: bool,
    /// Writes no `Spaces*` field.
    pub(crate) normalized_spaces: bool,
    /// The `id` of `# newdoc`.
    pub(crate) document: Option<String>,
    /// Yields an error in place of each faulty sentence, and goes on.
    pub(crate) skip_errors: bool,
    /// Gives the sentences of a finished paragraph without reading on. Spaces at the very end of the text, after the
    /// line that ends its last paragraph, are then not recorded.
    pub(crate) interactive: bool,
}

/// Appends tokens to a sentence, and tracks the position in the text to give each token its offsets.
pub(super) struct Assembler {
    options: Options,
    /// Where the next token starts: its offset in code points and in bytes, and its line from 1.
    pub(super) offset: usize,
    bytes: usize,
    pub(super) line: usize,
    /// The gap before the first token of a paragraph, until it is written as `SpacesBefore`.
    leading: String,
}

/// A quick test for common characters that are not controls and are in NFC in any context.
fn is_plain(c: char) -> bool {
    matches!(c, ' '..='~' | '¡'..='˿' | 'Ѐ'..='ҁ' | 'Ḁ'..='ỿ' | '一'..='\u{9fff}' | '가'..='힣')
}

/// `written` in NFC and without control characters.
fn form(written: &str) -> Cow<'_, str> {
    if written.chars().all(is_plain) {
        return written.into();
    }
    written.chars().filter(|&c| char_kind(c) != CharKind::Control).nfc().collect::<String>().into()
}

/// The form of the token that `pre_tokens` make. A line that was wrapped inside it leaves no space.
pub(super) fn spelling<'a>(text: &'a str, pre_tokens: &[PreToken]) -> Cow<'a, str> {
    let (first, last) = (pre_tokens[0].span, pre_tokens[pre_tokens.len() - 1].span);
    let inner = pre_tokens[..pre_tokens.len() - 1].iter().map(|pre_token| pre_token.span);
    let gap = |span: PreTokenSpan| if span.spaced { " " } else { "" };
    if inner.clone().all(|span| span.gap(text) == gap(span)) {
        return form(&text[first.start..last.end]);
    }
    let parts = inner.flat_map(|span| [span.text(text), gap(span)]);
    form(&parts.chain([last.text(text)]).collect::<String>()).into_owned().into()
}

impl Assembler {
    pub(super) fn new(options: Options) -> Self {
        Self { options, offset: 0, bytes: 0, line: 1, leading: String::new() }
    }

    /// Goes back to the start, for another text that starts on `line`.
    pub(super) fn rewind(&mut self, line: usize) {
        (self.offset, self.bytes, self.line) = (0, 0, line);
        self.leading.clear();
    }

    /// Skips the gap at the start of a paragraph, which becomes `SpacesBefore`.
    pub(super) fn lead(&mut self, gap: &str) {
        self.pass(gap);
        self.leading = gap.to_owned();
    }

    /// Skips text that belongs to no token.
    pub(super) fn pass(&mut self, gap: &str) {
        self.offset += gap.chars().count();
        self.bytes += gap.len();
        self.line += line_breaks(gap);
    }

    /// Adds the token that `pre_tokens` make, whose form is `spelling`, with its `split` if it has one.
    pub(super) fn add(
        &mut self,
        Tokenized { sentence, end_log_odds }: &mut Tokenized,
        text: &str,
        pre_tokens: &[PreToken],
        spelling: &str,
        split: Option<(&Split, &Folding)>,
    ) {
        let last = &pre_tokens[pre_tokens.len() - 1];
        let written = &text[pre_tokens[0].span.start..last.span.end];
        let gap = last.span.gap(text);
        let start = sentence.words.len();
        if let Some((split, folding)) = split.filter(|(split, _)| split.as_tokens())
            && !written.contains(char::is_whitespace)
            && let Some(offsets) = split.offsets(written, folding)
        {
            for pair in offsets.windows(2) {
                let (part, is_last) = (&written[pair[0]..pair[1]], pair[1] == written.len());
                let gap = if is_last { gap } else { "" };
                let word = self.token(part, &form(part), gap, is_last && last.is_last);
                end_log_odds.push(is_last.then_some(last.end_log_odds));
                sentence.words.push(word);
            }
            return;
        }
        let token = self.token(written, spelling, gap, last.is_last);
        let split = split.filter(|(split, _)| !split.as_tokens());
        let forms = split.map(|(split, folding)| split.words(spelling, folding));
        if let Some(forms) = forms.filter(|forms| forms.len() > 1) {
            let word = |form: &CompactString| Word {
                span: token.span(),
                byte_span: token.byte_span(),
                ..Word::new(form)
            };
            sentence.words.extend(forms.iter().map(word));
            sentence.multiwords.push(Multiword { words: start..sentence.words.len(), token });
        } else {
            sentence.words.push(token);
        }
        if pre_tokens.iter().any(|p| p.line.is_last && p.is_dash() && p.span.bond == Bond::Sure) {
            for word in &mut sentence.words[start..] {
                word.is_broken = normalize(&word.form).matches('-').count() == 1;
            }
        }
        end_log_odds.resize(sentence.words.len() - 1, None);
        end_log_odds.push(Some(last.end_log_odds));
    }

    fn token(&mut self, written: &str, form: &str, gap: &str, ends_paragraph: bool) -> Word {
        let (start, mut word) = (self.offset, Word::new(form));
        self.offset += written.chars().count();
        word.span = Some(start..self.offset);
        word.byte_span = Some(self.bytes..self.bytes + written.len());
        self.bytes += written.len();
        // The end of a file counts as a space: `SpaceAfter=No` may not come before `newdoc`.
        let spaced = gap == " " || ends_paragraph || gap.contains(char::is_whitespace);
        if !spaced {
            word.misc = CompactString::const_new("SpaceAfter=No");
        }
        let respelled = written != form;
        if !self.options.normalized_spaces {
            if gap != if spaced { " " } else { "" } {
                word.set_misc_field("SpacesAfter", Some(&escape_spaces(gap)));
            }
            if !self.leading.is_empty() {
                let leading = std::mem::take(&mut self.leading);
                word.set_misc_field("SpacesBefore", Some(&escape_spaces(&leading)));
            }
            if respelled && written.nfc().ne(form.chars()) {
                let composed: String = written.nfc().collect();
                word.set_misc_field("SpacesInToken", Some(&escape_spaces(&composed)));
            }
        }
        if self.options.ranges {
            word.set_misc_field("TokenRange", Some(&format_compact!("{start}:{}", self.offset)));
        }
        if respelled {
            self.line += line_breaks(written);
        }
        self.pass(gap);
        word
    }
}
