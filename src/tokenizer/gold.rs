//! Turns a treebank back into raw text, and labels the pre-tokens of that text.

use super::detokenize::Detokenizer;
use super::features::Features;
use super::lexicon::{Entry, Lexicon};
use super::multiword::{Expansion, lower};
use super::scan::scan_run;
use super::window::{Boundary, Window};
use crate::corpus::{Sentence, normalize};

/// A run of pre-tokens that makes a token, or several tokens that meet inside a pre-token.
pub(super) struct Unit {
    /// The index of its last piece.
    pub(super) last: usize,
    pub(super) entry: Entry,
    pub(super) expansion: Option<Expansion>,
}

pub(super) struct Gold<'a> {
    pub(super) text: String,
    pub(super) window: Window<'a>,
    pub(super) boundaries: Vec<Boundary>,
    pub(super) units: Vec<Unit>,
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

struct Written {
    start: usize,
    end: usize,
    ends_sentence: bool,
    entry: Entry,
    expansion: Option<Expansion>,
}

fn write(sentences: &[Sentence], detokenizer: Option<&Detokenizer>) -> (String, Vec<Written>) {
    let (mut text, mut tokens) = (String::new(), Vec::<Written>::new());
    for sentence in sentences {
        if sentence.starts_paragraph() {
            text.push_str("\n\n");
        }
        let mut spaces = spacing(sentence);
        if let Some(detokenizer) = detokenizer.filter(|_| !spaces.contains(&false)) {
            spaces = detokenizer.spacing(sentence);
        }
        for (token, space) in sentence.tokens().zip(spaces) {
            let (start, words) = (text.len(), &sentence.words[token.words.clone()]);
            text.push_str(normalize(token.form()).trim());
            if text.len() > start {
                let expansion = (words.len() > 1).then(|| Expansion {
                    words: words.iter().map(|word| lower(&word.form).into()).collect(),
                    as_tokens: false,
                });
                let (end, entry) = (text.len(), Entry::of(&words[0]));
                tokens.push(Written { start, end, ends_sentence: false, entry, expansion });
            }
            text.extend(space.then_some(' '));
        }
        if let Some(last) = tokens.last_mut() {
            last.ends_sentence = true;
        }
    }
    (text, tokens)
}

impl<'a> Gold<'a> {
    /// The window is left settled as the treebank has it.
    pub(super) fn new(
        sentences: &[Sentence],
        features: &'a Features,
        detokenizer: Option<&Detokenizer>,
    ) -> Self {
        let (text, tokens) = write(sentences, detokenizer);
        let (mut window, none) = (Window::new(&features.attributes, false), Lexicon::default());
        let (mut cuts, mut start) = (Vec::new(), 0);
        while scan_run(&text, start, true, &mut cuts)
            && let Some(last) = cuts.last()
        {
            start = last.next;
            cuts.iter().for_each(|&cut| window.push(&text, cut, &none));
        }
        let (mut boundaries, mut units, mut rest) = (Vec::new(), Vec::new(), &tokens[..]);
        for (last, piece) in window.pieces.iter().enumerate() {
            let count = rest.iter().take_while(|token| token.end <= piece.cut.end).count();
            let (inside, after) = rest.split_at(count);
            let Some(token) = inside.last().filter(|token| token.end == piece.cut.end) else {
                boundaries.push(Boundary::Join);
                continue;
            };
            let parted = inside.len() > 1 && piece.cut.stand_in.is_none();
            let expansion = if parted {
                let words = inside.iter().map(|token| lower(&text[token.start..token.end]).into());
                Some(Expansion { words: words.collect(), as_tokens: true })
            } else {
                token.expansion.clone()
            };
            boundaries.push(if token.ends_sentence { Boundary::Sentence } else { Boundary::Token });
            units.push(Unit { last, entry: inside[0].entry, expansion });
            rest = after;
        }
        let mut gold = Self { text, window, boundaries, units };
        gold.restore();
        gold
    }

    /// Settles every piece as the treebank has it.
    pub(super) fn restore(&mut self) {
        for (index, &boundary) in self.boundaries.iter().enumerate() {
            self.window.settle(index, boundary, 0.0);
        }
    }

    /// The text of the token that ends at a piece.
    pub(super) fn token(&self, last: usize) -> &str {
        let pieces = &self.window.pieces;
        &self.text[pieces[self.window.token_start(last)].cut.start..pieces[last].cut.end]
    }

    /// The F1, in percent, of the window's present spans that end in `level` or a higher boundary.
    pub(super) fn f1(&self, level: Boundary) -> f64 {
        let (mut right, mut all, mut aligned) = (0, 0, true);
        for (piece, &gold) in self.window.pieces.iter().zip(&self.boundaries) {
            let [found, wanted] = [piece.boundary, gold].map(|at| at as u8 >= level as u8);
            if found || wanted {
                all += usize::from(found) + usize::from(wanted);
                right += usize::from(aligned && found && wanted);
                aligned = found && wanted;
            }
        }
        200.0 * right as f64 / all.max(1) as f64
    }
}
