//! Lets a program that embeds the library add multiword tokens and comments to a sentence.
//!
//! The arguments may be a user's text. Whatever would become an extra line or column in CoNLL-U is
//! refused, and a method that fails leaves the sentence as it was.

use std::ops::Range;

use super::field::DELIMITERS;
use super::formats::declared_names;
use super::limits::MAX_TOKEN_BYTES;
use super::{Multiword, Sentence, Word};
use crate::error::{Error, Result};

/// The fields of MISC that describe what precedes a token, and those that describe what follows it.
const FIELDS_BEFORE: [&str; 2] = ["NewPar", "SpacesBefore"];
const FIELDS_AFTER: [&str; 2] = ["SpaceAfter", "SpacesAfter"];
/// The fields of MISC that describe the characters of a token.
const FIELDS_INSIDE: [&str; 2] = ["SpacesInToken", "TokenRange"];

impl Sentence {
    /// Makes some words one token, which is written as `form`. `words` are indices into
    /// [`words`](Self::words), so the first word is 0.
    ///
    /// UD records spacing on tokens, so the MISC fields for it move from the words to the token's
    /// range line: `SpaceAfter` and `SpacesAfter` from the last word, and `SpacesBefore` and `NewPar`
    /// from the first. Spacing between the words is dropped. If the words have a
    /// [`span`](Word::span) or a `TokenRange`, the token gets one that covers them all. A `# text`
    /// comment is not changed.
    ///
    /// Fails if the range is out of bounds, has fewer than two words or overlaps another multiword
    /// token, or if `form` is blank, is too long to be read back, or holds a tab, a line break or NUL.
    ///
    /// ```
    /// let mut sentence = dyparse::Sentence::from_forms(["I", "ca", "n't", "."]);
    /// sentence.words_mut()[2].set_misc("SpaceAfter=No");
    /// sentence.add_multiword(1..3, "can't")?;
    /// assert_eq!(sentence.text(), "I can't.");
    /// # Ok::<(), dyparse::Error>(())
    /// ```
    pub fn add_multiword(&mut self, words: Range<usize>, form: &str) -> Result<()> {
        let refuse = |fault: &str| {
            Err(Error::Invalid(format!("the multiword token over the words {words:?} {fault}")))
        };
        let index = self.multiwords.partition_point(|other| other.words.end <= words.start);
        if words.len() < 2 {
            return refuse("needs at least two words");
        } else if words.end > self.words.len() {
            return refuse(&format!("ends after the sentence's {} words", self.words.len()));
        } else if self.multiwords.get(index).is_some_and(|next| next.words.start < words.end) {
            return refuse("overlaps another one");
        } else if form.trim().is_empty() {
            return refuse("has a blank form");
        } else if form.contains(DELIMITERS) || form.contains('\0') {
            return refuse("has a tab, a line break or NUL in its form");
        } else if form.len() > MAX_TOKEN_BYTES {
            return refuse(&format!("is longer than the limit of {MAX_TOKEN_BYTES} bytes"));
        }
        let mut token = Word::new(form);
        move_token_fields(&mut self.words[words.clone()], &mut token);
        // In CoNLL-U Plus, the range line too needs a value in each extra column.
        let blanks = |names: &str| vec!["_"; names.split(' ').count()].join("\t").into();
        token.extra = self.extra_columns.as_deref().map(blanks);
        self.multiwords.insert(index, Multiword { words, token });
        Ok(())
    }

    /// Adds the line `# text` after the other comments. Spaces around `text` are dropped.
    ///
    /// Fails if `text` holds a line break, or declares `global.columns`, which would change how the
    /// output is read.
    pub fn add_comment(&mut self, text: &str) -> Result<()> {
        check_comment(text)?;
        self.comments.push(format!("# {}", text.trim()).trim_end().to_owned());
        Ok(())
    }

    /// Replaces the first comment `# key = ...` where it stands, or adds one after the other
    /// comments. Spaces around `key` and `value` are dropped. [`comment`](Self::comment) reads it.
    ///
    /// Fails if either holds a line break, or if `key` is blank, holds `=` or is `global.columns`.
    ///
    /// ```
    /// let mut sentence = dyparse::Sentence::from_forms(["Hello"]);
    /// sentence.set_comment("sent_id", "greeting-1")?;
    /// assert_eq!(sentence.comment("sent_id"), Some("greeting-1"));
    /// # Ok::<(), dyparse::Error>(())
    /// ```
    pub fn set_comment(&mut self, key: &str, value: &str) -> Result<()> {
        if key.trim().is_empty() || key.contains('=') {
            return Err(Error::Invalid("the key of a comment cannot be blank or hold `=`".into()));
        }
        check_comment(&format!("{key} = {value}"))?;
        self.put_comment(key.trim(), value.trim());
        Ok(())
    }

    /// Removes every comment `# key = ...`, if there is any.
    pub fn remove_comment(&mut self, key: &str) {
        let is_other = |line: &String| {
            line[1..].split_once('=').is_none_or(|(name, _)| name.trim() != key.trim())
        };
        self.comments.retain(is_other);
    }
}

/// Fails unless `text`, after a `#`, is one line that a reader takes as a mere comment.
fn check_comment(text: &str) -> Result<()> {
    if text.contains(['\n', '\r']) {
        Err(Error::Invalid("a comment cannot hold a line break".into()))
    } else if declared_names(&format!("#{text}")).is_some() {
        Err(Error::Invalid("a comment cannot declare `global.columns`".into()))
    } else {
        Ok(())
    }
}

/// Moves the spacing and the offsets of `words`, which are not empty, to the `token` that they form.
fn move_token_fields(words: &mut [Word], token: &mut Word) {
    let (first, last) = (&words[0], &words[words.len() - 1]);
    for (word, keys) in [(first, FIELDS_BEFORE), (last, FIELDS_AFTER)] {
        for key in keys {
            token.set_misc_field(key, word.misc_field(key));
        }
    }
    let offsets = [first, last].map(|word| word.misc_field("TokenRange")?.split_once(':'));
    if let [Some((start, _)), Some((_, end))] = offsets {
        token.set_misc_field("TokenRange", Some(&format!("{start}:{end}")));
    }
    token.span = first.span().zip(last.span()).map(|(first, last)| first.start..last.end);
    token.byte_span =
        first.byte_span().zip(last.byte_span()).map(|(first, last)| first.start..last.end);
    for word in words {
        (word.span, word.byte_span) = (token.span(), token.byte_span());
        for key in [FIELDS_BEFORE, FIELDS_AFTER, FIELDS_INSIDE].as_flattened() {
            word.set_misc_field(key, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use crate::corpus::{Multiword, OutputFormat, Sentence, Word, parse_conllu};

    fn letters() -> Sentence {
        Sentence::from_forms(["a", "b", "c", "d", "e", "f"])
    }

    /// Checks that the CoNLL-U of `sentence` reads as one sentence, which is written the same.
    fn read_back(sentence: &Sentence) -> Sentence {
        let [read] = parse_conllu(&sentence.to_string()).unwrap().try_into().unwrap();
        assert_eq!(read.to_string().trim_end(), sentence.to_string().trim_end());
        read
    }

    #[test]
    fn multiword_tokens_stay_in_order() {
        let mut sentence = letters();
        for (words, form) in [(4..6, "ef"), (0..2, "ab"), (2..4, "cd")] {
            sentence.add_multiword(words, form).unwrap();
        }
        let read = read_back(&sentence);
        assert!(read.multiwords().iter().map(Multiword::words).eq([0..2, 2..4, 4..6]));
        assert_eq!(read.text(), "ab cd ef");
    }

    #[test]
    fn a_faulty_multiword_token_is_refused_and_changes_nothing() {
        let mut sentence = letters();
        sentence.add_multiword(2..4, "cd").unwrap();
        sentence.words_mut()[1].set_misc("SpaceAfter=No");
        let (before, long) = (sentence.clone(), "x".repeat(20_000));
        for (words, form, fault) in [
            (0..1, "x", "two words"),
            (Range { start: 2, end: 0 }, "x", "two words"),
            (5..7, "x", "ends after"),
            (4..usize::MAX, "x", "ends after"),
            (1..3, "x", "overlaps"),
            (2..4, "x", "overlaps"),
            (3..5, "x", "overlaps"),
            (0..6, "x", "overlaps"),
            (0..2, " ", "blank"),
            (0..2, "x\ty", "a tab"),
            (0..2, "x\ny", "line break"),
            (0..2, "x\r", "line break"),
            (0..2, "x\0", "NUL"),
            (0..2, &long, "limit"),
        ] {
            let error = sentence.add_multiword(words, form).unwrap_err().to_string();
            assert!(error.contains(fault), "{error}");
            assert_eq!(sentence, before);
        }
    }

    #[test]
    fn spacing_and_offsets_move_to_the_range_line() {
        let mut sentence = Sentence::from_forms(["de", "le", "."]);
        let first = "NewPar=Yes|SpaceAfter=No|Gloss=of|TokenRange=0:1";
        for (index, misc) in [first, "SpaceAfter=No|TokenRange=1:2"].into_iter().enumerate() {
            sentence.words_mut()[index].set_misc(misc);
            sentence.words_mut()[index].set_span(Some(index..index + 1));
        }
        sentence.add_multiword(0..2, "du").unwrap();
        assert_eq!(sentence.words()[1].span(), Some(0..2));
        let read = read_back(&sentence);
        assert_eq!(read.multiwords[0].token.misc(), "NewPar=Yes|SpaceAfter=No|TokenRange=0:2");
        assert!(read.words().iter().map(Word::misc).eq(["Gloss=of", "_", "_"]));
        assert_eq!(read.text(), "du.");
    }

    #[test]
    fn a_range_line_has_the_extra_columns() {
        let text = "# global.columns = ID FORM NE SENSE\n1\tde\tO\t1\n2\tle\tO\t2\n\n";
        let mut sentence = parse_conllu(text).unwrap().remove(0);
        sentence.add_multiword(0..2, "du").unwrap();
        assert_eq!(read_back(&sentence).text(), "du");
    }

    #[test]
    fn comments_are_added_replaced_and_removed() {
        let mut sentence = letters();
        sentence.set_comment("speaker", "Ann").unwrap();
        sentence.add_comment("checked\t\t\t\t\t").unwrap();
        sentence.set_comment(" speaker ", "a = b ").unwrap();
        assert_eq!(read_back(&sentence).comments(), ["# speaker = a = b", "# checked"]);
        assert_eq!(sentence.comment("speaker"), Some("a = b"));
        sentence.remove_comment("speaker");
        assert_eq!(sentence.comments(), ["# checked"]);
    }

    #[test]
    fn a_comment_cannot_add_lines_or_change_the_columns() {
        let mut sentence = letters();
        for text in ["a\n1\tb", "a\r", "\n", " global.columns = ID FORM"] {
            assert!(sentence.add_comment(text).is_err(), "{text:?}");
        }
        for (key, value) in
            [("a\nb", "c"), ("a", "b\nc"), ("a=b", "c"), (" ", "c"), ("global.columns", "ID FORM")]
        {
            assert!(sentence.set_comment(key, value).is_err(), "{key:?} {value:?}");
        }
        assert_eq!(sentence, letters());
    }

    #[test]
    fn the_columns_of_a_word_cannot_add_lines_or_columns() {
        let text = "x\ty\r\n\n2\tz";
        let mut sentence = Sentence::from_forms([text, "\n", "", "b"]);
        let setters = [Word::set_lemma, Word::set_upos, Word::set_xpos, Word::set_feats];
        for set in setters.into_iter().chain([Word::set_deprel, Word::set_deps, Word::set_misc]) {
            set(&mut sentence.words_mut()[0], text);
        }
        sentence.add_missing_comments(1);
        let read = read_back(&sentence);
        assert_eq!((read.words().len(), read.words()[0].misc()), (4, "x y   2 z"));
        assert_eq!(OutputFormat::Vertical.render(&sentence).as_str(), "x y   2 z\n_\n_\nb\n\n");
        assert_eq!(OutputFormat::Horizontal.render(&sentence).as_str().split(' ').count(), 4);
    }
}
