//! Arc diagrams in SVG.
//!
//! They use no style sheet and no `id`, so that any number can stand in a page or a notebook.

use unicode_width::UnicodeWidthStr;

use super::{arc_label, confidence, escape, runs_right_to_left};
use crate::{Sentence, Word};

const MARGIN: f32 = 16.0;
const WORD_GAP: f32 = 20.0;
/// The height that each level of nested arcs adds.
const LEVEL: f32 = 24.0;
const FORM_SIZE: f32 = 16.0;
const SMALL_SIZE: f32 = 11.0;
/// How far from a word's centre its arcs leave, to keep clear of the arrow that arrives.
const PORT: f32 = 7.0;

const INK: &str = "#0f172a";
const GREY: &str = "#64748b";
const BLUE: &str = "#1d4ed8";

/// Shapes in a box whose corner is the origin.
#[derive(Debug, Default)]
pub(crate) struct Picture {
    pub(crate) shapes: String,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

impl Picture {
    /// Puts another picture's shapes below these.
    pub(crate) fn append(&mut self, shapes: &str, width: usize, height: usize) {
        self.shapes += &format!("<g transform=\"translate(0 {})\">\n{shapes}</g>\n", self.height);
        self.width = self.width.max(width);
        self.height += height;
    }

    pub(crate) fn document(&self) -> String {
        let (width, height) = (self.width.max(1), self.height.max(1));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"system-ui, sans-serif\" \
             text-anchor=\"middle\" direction=\"ltr\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
            self.shapes
        )
    }
}

impl Sentence {
    /// An arc diagram with tags, labels, multiword tokens and any `Confidence` in MISC, as an SVG
    /// document that can also stand inside HTML.
    pub fn to_svg(&self) -> String {
        draw(self).document()
    }
}

/// An arc between two words, by their indices.
struct Arc {
    head: usize,
    dependent: usize,
    level: usize,
}

/// The arcs between words, each one level above the shorter arcs that it overlaps.
fn stack_arcs(words: &[Word]) -> Vec<Arc> {
    let arc = |(dependent, word): (usize, &Word)| {
        let head = word.head?.checked_sub(1)?;
        (head < words.len() && head != dependent).then_some(Arc { head, dependent, level: 0 })
    };
    let mut arcs: Vec<_> = words.iter().enumerate().filter_map(arc).collect();
    arcs.sort_by_key(|arc| arc.head.abs_diff(arc.dependent));
    let mut skyline = vec![0; words.len()];
    for arc in &mut arcs {
        let below = &mut skyline[arc.head.min(arc.dependent)..arc.head.max(arc.dependent)];
        arc.level = below.iter().max().map_or(1, |level| level + 1);
        below.fill(arc.level);
    }
    arcs
}

/// A generous estimate, since the viewer chooses the font.
fn text_width(text: &str, size: f32) -> f32 {
    let broad = text.chars().filter(|&c| c.is_uppercase() || "mw%@жмшщю".contains(c)).count();
    size * (0.6 * text.width() as f32 + 0.2 * broad as f32)
}

/// The tag that is shown: UPOS, or else XPOS.
fn tag(word: &Word) -> &str {
    [word.upos(), word.xpos()].into_iter().find(|&tag| tag != "_").unwrap_or_default()
}

/// The centre and the width of each word, far enough apart for every label to fit on its arc.
fn place_words(sentence: &Sentence, arcs: &[Arc]) -> Vec<(f32, f32)> {
    let words = &sentence.words;
    let label_width = |word| text_width(&arc_label(word), SMALL_SIZE);
    let own_width = |word| {
        let root = if Word::head(word) == Some(0) { label_width(word) } else { 0.0 };
        text_width(&word.form, FORM_SIZE).max(text_width(tag(word), SMALL_SIZE)).max(root)
    };
    let mut widths: Vec<f32> = words.iter().map(own_width).collect();
    for token in &sentence.multiwords {
        let share = text_width(token.form(), SMALL_SIZE + 2.0) / token.words.len() as f32;
        widths[token.words()].iter_mut().for_each(|width| *width = width.max(share));
    }
    let mut ending_at = vec![Vec::new(); words.len()];
    for arc in arcs {
        let room = label_width(&words[arc.dependent]) + PORT + 26.0;
        ending_at[arc.head.max(arc.dependent)].push((arc.head.min(arc.dependent), room));
    }
    let mut places: Vec<(f32, f32)> = Vec::with_capacity(words.len());
    let mut edge = MARGIN;
    for (width, arcs) in widths.into_iter().zip(ending_at) {
        let wanted = arcs.iter().map(|&(start, room)| places[start].0 + room);
        let centre = wanted.fold(edge + width / 2.0, f32::max).round();
        places.push((centre, width));
        edge = centre + width / 2.0 + WORD_GAP;
    }
    places
}

pub(crate) fn draw(sentence: &Sentence) -> Picture {
    let words = &sentence.words;
    let arcs = stack_arcs(words);
    let mut places = place_words(sentence, &arcs);
    let width = places.last().map_or(0.0, |&(x, width)| x + width / 2.0).ceil() + MARGIN;
    if runs_right_to_left(&sentence.text()) {
        places.iter_mut().for_each(|(x, _)| *x = width - *x);
    }
    let has_root = words.iter().any(|word| word.head == Some(0));
    let levels = arcs.iter().map(|arc| arc.level).max().unwrap_or(0) + usize::from(has_root);
    let base = MARGIN + 8.0 + LEVEL * levels as f32;
    let mut canvas = Canvas { shapes: String::new(), base };

    let mut labels = Vec::new();
    for arc in &arcs {
        let (word, top) = (&words[arc.dependent], base - LEVEL * arc.level as f32);
        labels.push((
            word,
            canvas.arc(word, places[arc.head].0, places[arc.dependent].0, top),
            top,
        ));
    }
    for (word, &(x, _)) in words.iter().zip(&places) {
        if word.head == Some(0) {
            canvas.arrow(word, &format!("M{x} {}V{}", MARGIN + 8.0, base - 5.0), x);
            labels.push((word, x, MARGIN + 4.0));
        }
        canvas.word(word, x);
    }
    // Labels come last, so that no line runs over one.
    labels.into_iter().for_each(|(word, x, y)| canvas.label(word, x, y));
    for token in &sentence.multiwords {
        let ends = [places[token.words.start], places[token.words.end - 1]];
        let [left, right] = if ends[0].0 < ends[1].0 { ends } else { [ends[1], ends[0]] };
        canvas.bracket(token.form(), left.0 - left.1 / 2.0, right.0 + right.1 / 2.0);
    }
    let below = if sentence.multiwords.is_empty() { 38.0 } else { 64.0 };
    Picture {
        shapes: canvas.shapes,
        width: width as usize,
        height: (base + below + MARGIN) as usize,
    }
}

/// Grey, or amber and red for an arc that is in doubt.
fn colour(word: &Word) -> &'static str {
    match confidence(word) {
        Some(..0.5) => "#dc2626",
        Some(..0.8) => "#b45309",
        _ => GREY,
    }
}

struct Canvas {
    shapes: String,
    /// The height at which arcs end and words begin.
    base: f32,
}

impl Canvas {
    /// Draws the arc to `word`, and returns the middle of it.
    fn arc(&mut self, word: &Word, head: f32, to: f32, top: f32) -> f32 {
        let (base, towards) = (self.base, (to - head).signum());
        let from = head + towards * PORT;
        let bend = towards * ((to - from).abs() / 2.0).min(8.0 + (base - top) / 4.0).min(36.0);
        let (risen, falling, tip) = (from + bend, to - bend, base - 5.0);
        let path =
            format!("M{from} {base}Q{from} {top} {risen} {top}H{falling}Q{to} {top} {to} {tip}");
        self.arrow(word, &path, to);
        (from + to) / 2.0
    }

    fn arrow(&mut self, word: &Word, path: &str, x: f32) {
        let (colour, base) = (colour(word), self.base);
        self.shapes += &format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.2\"/>\
             <path d=\"M{x} {base}l-3.5 -7h7z\" fill=\"{colour}\"/>\n"
        );
    }

    fn label(&mut self, word: &Word, x: f32, y: f32) {
        let label = arc_label(word);
        if label.is_empty() {
            return;
        }
        let width = text_width(&label, SMALL_SIZE).round() + 6.0;
        self.shapes += &format!(
            "<rect x=\"{}\" y=\"{}\" width=\"{width}\" height=\"16\" rx=\"8\" fill=\"#f1f5f9\"/>",
            x - width / 2.0,
            y - 8.0
        );
        let colour = if colour(word) == GREY { "#334155" } else { colour(word) };
        self.text(&label, x, y + 3.5, SMALL_SIZE, colour);
    }

    /// Draws a form over its tag, with the other columns as a tooltip.
    fn word(&mut self, word: &Word, x: f32) {
        let details = [("lemma", &word.lemma), ("XPOS", &word.xpos), ("features", &word.feats)];
        let details: Vec<_> = (details.iter().filter(|(_, value)| *value != "_"))
            .map(|(name, value)| format!("{name}: {}", escape(value)))
            .collect();
        self.shapes += &format!("<g><title>{}</title>", details.join("\n"));
        self.text(&word.form, x, self.base + 19.0, FORM_SIZE, INK);
        self.text(tag(word), x, self.base + 37.0, SMALL_SIZE, BLUE);
        self.shapes += "</g>\n";
    }

    fn bracket(&mut self, form: &str, left: f32, right: f32) {
        let y = self.base + 43.0;
        self.shapes += &format!(
            "<path d=\"M{left:.1} {y}v5H{right:.1}v-5\" fill=\"none\" stroke=\"#94a3b8\"/>"
        );
        self.text(form, (left + right) / 2.0, y + 20.0, SMALL_SIZE + 2.0, GREY);
    }

    fn text(&mut self, text: &str, x: f32, y: f32, size: f32, colour: &str) {
        let direction = if runs_right_to_left(text) { " direction=\"rtl\"" } else { "" };
        self.shapes += &format!(
            "<text x=\"{x:.1}\" y=\"{y}\" font-size=\"{size}\" fill=\"{colour}\"{direction}>{}</text>\n",
            escape(text)
        );
    }
}
