//! Treebanks are written here a sentence a line: `|` parts tokens that touch, `_` is a space in a
//! token, and `au=à+le` is a multiword token. Results are shown in the same way.

mod conventions;
mod learning;
mod multiword;
mod reading;

use std::io::BufReader;

use super::read::TextReader;
use super::{Options, Settings, Tokenizer, TokenizerSpec};
use crate::corpus::{Multiword, Sentence, Word};
use crate::error::Result;
use crate::learn::TrainContext;
use crate::progress::Silent;
use crate::syntax::{Language, Sources};

const FRENCH: &str = "Le chat va au=à+le marché|.
    L'|oiseau qu'|elle voit chante aujourd'hui|.
    Elle parle des=de+les voisins|, puis du=de+le four|.
    Il mange des pommes|.
    M. Roux a 12_500 clous ?
    Au=À+le matin|, le four est chaud|.";

fn sentence(line: &str) -> Sentence {
    let mut sentence = Sentence::default();
    for run in line.split_whitespace() {
        let count = run.split('|').count();
        for (index, token) in run.split('|').enumerate() {
            let (form, words) = token.split_once('=').unwrap_or((token, ""));
            let (mut token, start) = (Word::new(&form.replace('_', " ")), sentence.words.len());
            token.set_misc_field("SpaceAfter", (index + 1 < count).then_some("No"));
            if words.is_empty() {
                sentence.words.push(token);
            } else {
                sentence.words.extend(words.split('+').map(Word::new));
                sentence.multiwords.push(Multiword { words: start..sentence.words.len(), token });
            }
        }
    }
    sentence
}

fn treebank(lines: &str) -> Vec<Sentence> {
    (0..8).flat_map(|_| lines.lines().map(sentence)).collect()
}

fn train_with(
    (train, dev): (&[Sentence], &[Sentence]),
    settings: &Settings,
    from: Option<&Tokenizer>,
) -> Result<Tokenizer> {
    let templates = Sources::open(Language::Features, Tokenizer::FEATURES)?;
    settings.check()?;
    TokenizerSpec { templates, settings: settings.clone(), from }
        .train(&TrainContext { dev, ..TrainContext::of(train) })
}

/// Trains on a treebank and on plain `text`.
fn train_with_text(lines: &str, text: &str, settings: Settings) -> Result<Tokenizer> {
    let templates = Sources::open(Language::Features, Tokenizer::FEATURES)?;
    let (spec, sentences) = (TokenizerSpec { templates, settings, from: None }, treebank(lines));
    spec.check()?;
    spec.train(&TrainContext { text, ..TrainContext::of(&sentences) })
}

fn train(lines: &str) -> Tokenizer {
    train_with((&treebank(lines), &[]), &Settings::default(), None).unwrap()
}

/// Reads `text` in blocks of so many bytes.
fn read_in(tokenizer: &Tokenizer, text: &[u8], block: usize) -> Result<Vec<Sentence>> {
    let input = BufReader::with_capacity(block, text);
    TextReader::new(tokenizer, input, "text", Options::default(), &Silent).sentences().collect()
}

fn read(tokenizer: &Tokenizer, text: &str) -> Vec<Sentence> {
    read_in(tokenizer, text.as_bytes(), 1 << 16).unwrap()
}

fn show(sentence: &Sentence) -> String {
    let mut line = String::new();
    for token in sentence.tokens() {
        line += &token.form().replace(' ', "_");
        if token.is_multiword {
            let words: Vec<_> =
                sentence.words[token.words.clone()].iter().map(Word::form).collect();
            line += &format!("={}", words.join("+"));
        }
        line.push(if token.space_after() { ' ' } else { '|' });
    }
    line.pop();
    line
}

fn segment(tokenizer: &Tokenizer, text: &str) -> Vec<String> {
    read(tokenizer, text).iter().map(show).collect()
}
