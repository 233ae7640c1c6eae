//! Decides where spaces stand, for treebanks that do not record them. It learns that from a raw text,
//! and follows the conventions of punctuation where no text says otherwise.

use std::path::Path;

use hashbrown::HashMap;

use super::multiword::lower;
use super::scan::{ends_paragraph, scan_run};
use super::window::Class;
use crate::corpus::{Sentence, open_input};
use crate::error::{Error, Result};
use crate::hash;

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

/// For contexts of several widths, how often they stood without and with a space.
#[derive(Default)]
pub(super) struct Detokenizer {
    counts: HashMap<u64, [u32; 2]>,
    /// How often each pre-token occurred.
    forms: HashMap<u64, u32>,
}

/// Calls `each` with every pre-token of `text` and the gap after it.
fn scan<'a>(text: &'a str, mut each: impl FnMut(&'a str, &'a str)) {
    let (mut cuts, mut start) = (Vec::new(), 0);
    while scan_run(text, start, true, &mut cuts)
        && let Some(last) = cuts.last()
    {
        start = last.next;
        cuts.iter().for_each(|cut| each(&text[cut.start..cut.end], &text[cut.end..cut.next]));
    }
}

/// `quoted` tracks double quotes, since one that opens is spaced unlike one that closes.
fn side(piece: &str, quoted: &mut bool) -> Side {
    let piece = lower(piece);
    let closes = (piece == "\"").then(|| std::mem::replace(quoted, !*quoted));
    let form = hash::text(&piece) ^ u64::from(closes == Some(true));
    Side { form, class: Class::of(&piece), closes }
}

/// A pre-token at the start or the end of a token.
#[derive(Clone, Copy)]
struct Edge<'a> {
    text: &'a str,
    side: Side,
    /// Whether the token has other pre-tokens.
    in_compound: bool,
}

/// Whether two tokens touch in most languages: closing marks lean left and opening ones right, a
/// clitic such as `l'` or `-il` touches the word at its mark, and some scripts have no spaces at all.
fn usually_touch(left: Edge, right: Edge) -> bool {
    let is_clitic =
        |edge: Edge, marks: &[&str]| edge.in_compound && marks.contains(&&*lower(edge.text));
    matches!(right.side.class, Class::Stop | Class::Pause | Class::Closing)
        || right.side.closes == Some(true)
        || left.side.class == Class::Opening
        || left.side.closes == Some(false)
        || is_clitic(left, &["'"]) && right.side.class.is_word()
        || is_clitic(right, &["'", "-"]) && matches!(left.side.class, Class::Lower | Class::Upper)
        || [left, right].iter().any(|edge| edge.side.class == Class::Unspaced)
}

/// The contexts of a boundary, most telling first: a mark says more than the word beside it.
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
        let mut input = super::utf8::Decoder::new(open_input(path)?, name.as_str().into());
        while text.len() < SAMPLE_BYTES && input.read(&mut text)? {}
        if text.trim().is_empty() {
            return Err(Error::input(&name, 1, "no text to learn spacing from"));
        }
        Ok(Self::learn(&text))
    }

    pub(super) fn learn(text: &str) -> Self {
        let (mut counts, mut forms) = (HashMap::<_, [u32; 2]>::new(), HashMap::new());
        let (mut before, mut quoted) = (None, false);
        scan(text, |piece, gap| {
            let right = side(piece, &mut quoted);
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
    pub(super) fn spacing(&self, sentence: &Sentence) -> Vec<bool> {
        let (mut spaces, mut before, mut quoted) = (Vec::new(), None, false);
        for token in sentence.tokens() {
            let mut pieces = Vec::new();
            scan(token.form(), |piece, _| pieces.push((piece, side(piece, &mut quoted))));
            let edge = |&(text, side)| Edge { text, side, in_compound: pieces.len() > 1 };
            if let Some((space, (left, right))) = spaces.last_mut().zip(before.zip(pieces.first()))
            {
                *space = self.is_spaced(left, edge(right));
            }
            before = pieces.last().map(edge);
            spaces.push(true);
        }
        // Where words are not spaced, neither are sentences.
        if let [inner @ .., last] = &mut spaces[..] {
            *last = inner.len() < 3 || inner.contains(&true);
        }
        spaces
    }

    fn is_spaced(&self, left: Edge, right: Edge) -> bool {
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
