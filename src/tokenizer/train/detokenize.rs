//! Decides where spaces stand, for treebanks that do not record them. It learns that from a raw text,
//! and follows the conventions of punctuation where no text says otherwise.

use std::path::Path;

use hashbrown::HashMap;

use crate::corpus::{Sentence, normalize, open_input};
use crate::error::{Error, Result};
use crate::hash;
use crate::tokenizer::pretokenize::{Class, ends_paragraph, scan_all};
use crate::tokenizer::utf8::Utf8Input;

/// Only this much of the raw text is read, which is far more than spacing takes to learn.
const SAMPLE_BYTES: usize = 8 << 20;

/// A pre-token as one side of a boundary.
#[derive(Clone, Copy)]
struct Side {
    form: u64,
    class: Class,
    /// For a double quotation mark, whether it closes a quotation.
    closes: Option<bool>,
}

/// For the hash of each of the [`contexts`], how often it occurred without and with a space.
#[derive(Default)]
pub(crate) struct Detokenizer {
    counts: HashMap<u64, [u32; 2]>,
    /// How often each pre-token occurred.
    forms: HashMap<u64, u32>,
}

fn lower(text: &str) -> String {
    normalize(text).to_lowercase()
}

/// `quoted` tracks double quotes, since one that opens is spaced unlike one that closes.
fn side(text: &str, quoted: &mut bool) -> Side {
    let text = lower(text);
    let closes = (text == "\"").then(|| std::mem::replace(quoted, !*quoted));
    let form = hash::text(&text) ^ u64::from(closes == Some(true));
    Side { form, class: Class::of(&text), closes }
}

/// A pre-token at the start or the end of a token.
#[derive(Clone, Copy)]
struct TokenEdge<'a> {
    text: &'a str,
    side: Side,
    /// Whether the token has other pre-tokens.
    in_compound: bool,
}

/// Whether two tokens touch in most languages: closing marks lean left and opening ones right, a
/// clitic such as `l'` or `-il` touches the word at its mark, and some scripts have no spaces at all.
fn usually_touch(left: TokenEdge, right: TokenEdge) -> bool {
    let is_clitic =
        |edge: TokenEdge, marks: &[&str]| edge.in_compound && marks.contains(&&*lower(edge.text));
    matches!(right.side.class, Class::Stop | Class::Pause | Class::Closing)
        || right.side.closes == Some(true)
        || left.side.class == Class::Opening
        || left.side.closes == Some(false)
        || is_clitic(left, &["'"]) && right.side.class.is_word()
        || is_clitic(right, &["'", "-"]) && matches!(left.side.class, Class::Lower | Class::Upper)
        || [left, right].iter().any(|edge| edge.side.class == Class::Unspaced)
}

/// The contexts of a boundary, most informative first: a mark says more than the word beside it.
fn contexts(left: Side, right: Side) -> [u64; 4] {
    let (left_class, right_class) = (left.class as u64, right.class as u64);
    let mut pairs = [
        (left.form, right.form),
        (left.form, right_class),
        (left_class, right.form),
        (left_class, right_class),
    ];
    if !right.class.is_word() {
        pairs.swap(1, 2);
    }
    pairs.map(|(left, right)| hash::combine(hash::mix(left), right))
}

impl Detokenizer {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let (name, mut text) = (path.display().to_string(), String::new());
        let mut input = Utf8Input::new(open_input(path)?, name.as_str().into());
        while text.len() < SAMPLE_BYTES && input.read(&mut text)? {}
        if text.trim().is_empty() {
            return Err(Error::input(&name, 1, "no text to learn spacing from"));
        }
        Ok(Self::learn(&text))
    }

    pub(crate) fn learn(text: &str) -> Self {
        let (mut counts, mut forms) = (HashMap::<_, [u32; 2]>::new(), HashMap::new());
        let (mut before, mut quoted) = (None, false);
        scan_all(text, |span| {
            let (right, gap) = (side(span.text(text), &mut quoted), span.gap(text));
            *forms.entry(right.form).or_default() += 1;
            if let Some((left, spaced)) = before {
                for context in contexts(left, right) {
                    counts.entry(context).or_default()[usize::from(spaced)] += 1;
                }
            }
            before = Some((right, gap.contains(char::is_whitespace)));
            if ends_paragraph(gap) {
                (before, quoted) = (None, false);
            }
        });
        Self { counts, forms }
    }

    /// Whether a space follows each token.
    pub(crate) fn spacing(&self, sentence: &Sentence) -> Vec<bool> {
        let (mut spaces, mut before, mut quoted) = (Vec::new(), None, false);
        for token in sentence.tokens() {
            let mut sides = Vec::new();
            let mut push = |text| sides.push((text, side(text, &mut quoted)));
            scan_all(token.form(), |span| push(span.text(token.form())));
            let edge = |&(text, side)| TokenEdge { text, side, in_compound: sides.len() > 1 };
            if let Some(((space, left), right)) = spaces.last_mut().zip(before).zip(sides.first()) {
                *space = self.is_spaced(left, edge(right));
            }
            before = sides.last().map(edge);
            spaces.push(true);
        }
        // Where words are not spaced, neither are sentences.
        if let [inner @ .., last] = &mut spaces[..] {
            *last = inner.len() < 3 || inner.contains(&true);
        }
        spaces
    }

    fn is_spaced(&self, left: TokenEdge, right: TokenEdge) -> bool {
        let counts = contexts(left.side, right.side).map(|context| self.counts.get(&context));
        // Letters that touch make one pre-token, as those of `do` and `n't` do in `don't`.
        if right.in_compound && (left.side.class, right.side.class) == (Class::Lower, Class::Lower)
        {
            let fused = self.forms.get(&hash::text(&lower(&[left.text, right.text].concat())));
            return fused.is_none_or(|&fused| fused <= counts[0].map_or(0, |count| count[1]));
        }
        let decisive = counts.into_iter().flatten().find(|[touching, spaced]| touching != spaced);
        decisive.map_or_else(|| !usually_touch(left, right), |[touching, spaced]| spaced > touching)
    }
}
