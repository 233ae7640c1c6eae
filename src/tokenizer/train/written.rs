//! Writes the sentences of a treebank as raw text, and records where each token lies.

use std::ops::Range;

use super::detokenize::Detokenizer;
use crate::corpus::{Folding, Sentence, Word, is_invisible, normalize};
use crate::tokenizer::lexicon::TokenInfo;
use crate::tokenizer::multiword::{Expansion, GoldSplit, lower};

pub(super) struct WrittenToken {
    /// Its bytes in the text.
    pub(super) span: Range<usize>,
    pub(super) ends_sentence: bool,
    /// What the lexicon records of each of its words.
    pub(super) infos: Vec<TokenInfo>,
    /// Its words, if it has several.
    pub(super) split: Option<GoldSplit>,
    /// Whether the treebank says that one of its words is misspelt.
    pub(super) is_typo: bool,
    /// Whether the treebank says that the writer left out the space after it.
    pub(super) lacks_space: bool,
}

pub(super) struct WrittenText<'a> {
    pub(super) text: String,
    pub(super) tokens: Vec<WrittenToken>,
    pub(super) folding: &'a Folding,
    detokenizer: Option<&'a Detokenizer>,
}

/// Whether a space follows each token: by `# text` if that spells the tokens, or else by MISC.
fn spacing(sentence: &Sentence) -> Vec<bool> {
    let by_misc: Vec<_> = sentence.tokens().map(|token| token.space_after()).collect();
    let by_text = sentence.comment("text").map(normalize).and_then(|text| {
        let mut rest = &*text;
        let spaces = sentence.tokens().zip(&by_misc).map(|(token, &marked)| {
            rest = rest.trim_start().strip_prefix(&*normalize(token.form()))?;
            Some(if rest.is_empty() { marked } else { rest.starts_with(' ') })
        });
        spaces.collect()
    });
    by_text.unwrap_or(by_misc)
}

/// Whether any token is known to touch the next one.
pub(super) fn records_spacing(sentences: &[Sentence]) -> bool {
    sentences.iter().any(|sentence| spacing(sentence).contains(&false))
}

impl<'a> WrittenText<'a> {
    pub(super) fn new(folding: &'a Folding, detokenizer: Option<&'a Detokenizer>) -> Self {
        Self { text: String::new(), tokens: Vec::new(), folding, detokenizer }
    }

    /// Writes `sentences` as running text, in their paragraphs.
    pub(super) fn with(mut self, sentences: &[Sentence]) -> Self {
        for sentence in sentences {
            if sentence.starts_paragraph() {
                self.text.push_str("\n\n");
            }
            self.push(sentence, 0..sentence.words.len());
            self.end_sentence();
        }
        self
    }

    /// Writes the tokens of `sentence` that start among the `words`.
    pub(super) fn push(&mut self, sentence: &Sentence, words: Range<usize>) {
        let mut spaces = spacing(sentence);
        if let Some(detokenizer) = self.detokenizer.filter(|_| !spaces.contains(&false)) {
            spaces = detokenizer.spacing(sentence);
        }
        let tokens = sentence.tokens().zip(spaces);
        for (token, space) in tokens.filter(|(token, _)| words.contains(&token.words.start)) {
            let (start, words) = (self.text.len(), &sentence.words[token.words.clone()]);
            let visible = token.form().chars().filter(|&c| !is_invisible(c));
            let form: String = visible.map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
            self.text.push_str(form.trim());
            if self.text.len() > start {
                let infos: Vec<_> = words.iter().map(TokenInfo::of).collect();
                self.tokens.push(WrittenToken {
                    span: start..self.text.len(),
                    ends_sentence: false,
                    split: self.split(&form, words, &infos),
                    infos,
                    is_typo: is_typo(words),
                    lacks_space: token.line.misc_field("CorrectSpaceAfter") == Some("Yes"),
                });
            }
            self.text.extend(space.then_some(' '));
        }
    }

    /// The words of a multiword token. A noun or a verb that lacks its apostrophe by mistake, as `cats`
    /// for `cat's`, counts as whole, because that spelling is a word too.
    fn split(&self, form: &str, words: &[Word], infos: &[TokenInfo]) -> Option<GoldSplit> {
        let [first, _, ..] = words else { return None };
        let is_mistake = is_typo(words)
            && matches!(first.upos(), "NOUN" | "PROPN" | "VERB")
            && form.chars().all(char::is_alphabetic);
        let forms: Vec<String> =
            words.iter().map(|word| lower(&word.form, self.folding).into()).collect();
        (!is_mistake).then(|| gold_split(forms, infos, false))
    }

    pub(super) fn end_sentence(&mut self) {
        if let Some(last) = self.tokens.last_mut() {
            last.ends_sentence = true;
        }
    }

    /// Puts `gap` in place of any space after the last token.
    pub(super) fn set_gap(&mut self, gap: &str) {
        self.text.truncate(self.text.trim_end().len());
        self.text.push_str(gap);
    }
}

fn is_typo(words: &[Word]) -> bool {
    words.iter().any(|word| word.feature("Typo") == Some("Yes"))
}

/// The split into `words`. Its stem is the longest of them that is no function word, if there is one.
pub(super) fn gold_split(words: Vec<String>, infos: &[TokenInfo], as_tokens: bool) -> GoldSplit {
    let rank = |&index: &usize| {
        let letters = words[index].chars().take_while(|&c| c.is_alphanumeric()).count();
        (!infos[index].is_function_word(), letters, std::cmp::Reverse(index))
    };
    let stem = (0..words.len()).max_by_key(rank).unwrap_or(0);
    GoldSplit { expansion: Expansion { words, as_tokens }, stem }
}
