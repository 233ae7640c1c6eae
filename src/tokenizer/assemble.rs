//! Writes tokens into a sentence, with their offsets and the spacing that restores the text.

use std::borrow::Cow;

use compact_str::{CompactString, format_compact};
use unicode_normalization::UnicodeNormalization;

use super::multiword::Rule;
use super::scan::{Cut, Kind, kind, line_breaks};
use super::window::Piece;
use super::{Options, Tokenized};
use crate::corpus::misc::escape_spaces;
use crate::corpus::{Multiword, Word};

/// Follows the text token by token.
pub(super) struct Assembler {
    options: Options,
    /// The code points, bytes and lines before the next token.
    pub(super) offset: usize,
    bytes: usize,
    pub(super) line: usize,
    /// What stands before the first token.
    leading: String,
}

/// Whether `c` is no control and is in NFC wherever it stands. Most text is, and visibly so.
fn is_plain(c: char) -> bool {
    matches!(c, ' '..='~' | '¡'..='˿' | 'Ѐ'..='ҁ' | 'Ḁ'..='ỿ' | '一'..='\u{9fff}' | '가'..='힣')
}

/// `written` in NFC and without control characters.
fn form(written: &str) -> Cow<'_, str> {
    if written.chars().all(is_plain) {
        return written.into();
    }
    written.chars().filter(|&c| kind(c) != Kind::Control).nfc().collect::<String>().into()
}

/// The form of the token that `pieces` make. A line that was wrapped inside it leaves no space.
pub(super) fn spelling<'a>(text: &'a str, pieces: &[Piece]) -> Cow<'a, str> {
    let (first, last) = (pieces[0].cut, pieces[pieces.len() - 1].cut);
    let inner = pieces[..pieces.len() - 1].iter().map(|piece| piece.cut);
    let gap = |cut: Cut| if cut.spaced { " " } else { "" };
    if inner.clone().all(|cut| &text[cut.end..cut.next] == gap(cut)) {
        return form(&text[first.start..last.end]);
    }
    let parts = inner.flat_map(|cut| [&text[cut.start..cut.end], gap(cut)]);
    form(&parts.chain([&text[last.start..last.end]]).collect::<String>()).into_owned().into()
}

impl Assembler {
    pub(super) fn new(options: Options) -> Self {
        Self { options, offset: 0, bytes: 0, line: 1, leading: String::new() }
    }

    /// Passes the gap at the start of the text.
    pub(super) fn lead(&mut self, gap: &str) {
        self.pass(gap);
        self.leading = gap.to_owned();
    }

    /// Passes text that goes into no token.
    pub(super) fn pass(&mut self, gap: &str) {
        self.offset += gap.chars().count();
        self.bytes += gap.len();
        self.line += line_breaks(gap);
    }

    /// Adds the token that `pieces` make, whose form is `spelling`, split by `rule` if given.
    pub(super) fn add(
        &mut self,
        Tokenized { sentence, end_odds }: &mut Tokenized,
        (text, pieces): (&str, &[Piece]),
        spelling: &str,
        rule: Option<&Rule>,
    ) {
        let last = &pieces[pieces.len() - 1];
        let written = &text[pieces[0].cut.start..last.cut.end];
        let gap = &text[last.cut.end..last.cut.next];
        let (start, margin) = (sentence.words.len(), last.margin);
        if let Some(rule) = rule.filter(|rule| rule.expansion.as_tokens)
            && !written.contains(char::is_whitespace)
            && let Some(cuts) = rule.cuts(written)
        {
            for cut in cuts.windows(2) {
                let (part, is_last) = (&written[cut[0]..cut[1]], cut[1] == written.len());
                let gap = if is_last { gap } else { "" };
                let word = self.token(part, &form(part), gap, is_last && last.is_last);
                end_odds.push(is_last.then_some(margin));
                sentence.words.push(word);
            }
            return;
        }
        let token = self.token(written, spelling, gap, last.is_last);
        let forms = rule.filter(|rule| !rule.expansion.as_tokens).map(|rule| rule.words(spelling));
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
        end_odds.resize(sentence.words.len() - 1, None);
        end_odds.push(Some(margin));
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
