//! Arc diagrams in SVG.
//!
//! They use no style sheet and no `id`, so that any number can stand in a page or a notebook.
//! The attributes `data-word` and `data-arc` hold a word's ID, by which the server's page finds the
//! word and the arc to it.

use std::ops::Range;

use super::bidi::VisualOrder;
use super::text::{added_arcs, arc_label, confidence, escape, text_width};
use crate::corpus::{Sentence, Word};

const MARGIN: f32 = 16.0;
const WORD_GAP: f32 = 20.0;
/// The height that each level of nested arcs adds.
const LEVEL: f32 = 24.0;
const FORM_SIZE: f32 = 16.0;
const TOKEN_SIZE: f32 = 13.0;
const SMALL_SIZE: f32 = 11.0;
/// How far from a word's centre its arcs leave, to keep clear of the arrow that arrives.
const ARC_OFFSET: f32 = 7.0;

const BLACK: &str = "#0f172a";
const GREY: &str = "#64748b";
const RED: &str = "#dc2626";
const BLUE: &str = "#1d4ed8";
const GREEN: &str = "#047857";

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
    /// An arc diagram with tags, labels, multiword tokens, any `Confidence` in MISC and the arcs that DEPS adds, as an SVG
    /// document that can also stand inside HTML.
    pub fn to_svg(&self) -> String {
        draw(self).document()
    }
}

/// An arc between two words, by their indices.
struct StackedArc {
    head: usize,
    dependent: usize,
    /// The positions, counted in words from the left, of the arc's two ends.
    span: Range<usize>,
    level: usize,
    label: String,
}

/// The `arcs` between words, each one level above the shorter arcs that it overlaps. An arc has the ID of its head, the index of
/// its dependent, and its label. `columns` has each word's position from the left.
fn stack_arcs(
    arcs: impl Iterator<Item = (usize, usize, String)>,
    columns: &[usize],
) -> Vec<StackedArc> {
    let arc = |(head, dependent, label): (usize, usize, String)| {
        let head = head.checked_sub(1).filter(|&head| head != dependent)?;
        let (from, to) = (*columns.get(head)?, columns[dependent]);
        Some(StackedArc { head, dependent, span: from.min(to)..from.max(to), level: 0, label })
    };
    let mut arcs: Vec<_> = arcs.filter_map(arc).collect();
    arcs.sort_by_key(|arc| arc.span.len());
    let mut top_levels = vec![0; columns.len()];
    for arc in &mut arcs {
        let below = &mut top_levels[arc.span.clone()];
        arc.level = below.iter().max().map_or(1, |level| level + 1);
        below.fill(arc.level);
    }
    arcs
}

/// The tag that is shown: UPOS, or else XPOS.
fn tag(word: &Word) -> &str {
    [word.upos(), word.xpos()].into_iter().find(|&tag| tag != "_").unwrap_or_default()
}

/// The horizontal extent of a word, with its tag.
#[derive(Clone, Copy)]
struct WordBox {
    centre: f32,
    width: f32,
}

impl WordBox {
    fn left(self) -> f32 {
        self.centre - self.width / 2.0
    }

    fn right(self) -> f32 {
        self.centre + self.width / 2.0
    }
}

/// Places the words from left to right in `order`, far enough apart for every label to fit on its
/// arc. The result is indexed like the words.
fn place_words<'a>(
    sentence: &Sentence,
    order: &[usize],
    arcs: impl Iterator<Item = &'a StackedArc>,
) -> Vec<WordBox> {
    let words = &sentence.words;
    let label_width = |word| text_width(&arc_label(word), SMALL_SIZE);
    let word_width = |word| {
        let root = if Word::head(word) == Some(0) { label_width(word) } else { 0.0 };
        text_width(&word.form, FORM_SIZE).max(text_width(tag(word), SMALL_SIZE)).max(root)
    };
    let mut boxes: Vec<_> =
        words.iter().map(|word| WordBox { centre: 0.0, width: word_width(word) }).collect();
    for token in &sentence.multiwords {
        let share = text_width(token.form(), TOKEN_SIZE) / token.words.len() as f32;
        boxes[token.words()].iter_mut().for_each(|area| area.width = area.width.max(share));
    }
    let mut ending_at = vec![Vec::new(); words.len()];
    for arc in arcs {
        let room = text_width(&arc.label, SMALL_SIZE) + ARC_OFFSET + 26.0;
        ending_at[arc.span.end].push((order[arc.span.start], room));
    }
    let mut edge = MARGIN;
    for (&index, arcs) in order.iter().zip(ending_at) {
        let wanted = arcs.iter().map(|&(start, room)| boxes[start].centre + room);
        boxes[index].centre = wanted.fold(edge + boxes[index].width / 2.0, f32::max).round();
        edge = boxes[index].right() + WORD_GAP;
    }
    boxes
}

pub(crate) fn draw(sentence: &Sentence) -> Picture {
    draw_marked(sentence, &[])
}

/// Draws a sentence in which the words at the sorted indices `marked`, and the arcs to them, stand out.
pub(super) fn draw_marked(sentence: &Sentence, marked: &[usize]) -> Picture {
    let words = &sentence.words;
    let VisualOrder { order, right_to_left } = VisualOrder::new(sentence);
    let mut columns = vec![0; words.len()];
    order.iter().enumerate().for_each(|(column, &index)| columns[index] = column);
    let basic = words
        .iter()
        .enumerate()
        .filter_map(|(index, word)| Some((word.head?, index, arc_label(word))));
    let arcs = stack_arcs(basic, &columns);
    let added = added_arcs(sentence)
        .into_iter()
        .map(|it| (it.head as usize, it.dependent as usize - 1, it.label.into()));
    let added = stack_arcs(added, &columns);
    let boxes = place_words(sentence, &order, arcs.iter().chain(&added));
    let width = order.last().map_or(0.0, |&last| boxes[last].right()).ceil() + MARGIN;
    let has_root = words.iter().any(|word| word.head == Some(0));
    let levels = arcs.iter().map(|arc| arc.level).max().unwrap_or(0) + usize::from(has_root);
    let base = MARGIN + 8.0 + LEVEL * levels as f32;
    let mut canvas = Canvas { words, marked, shapes: String::new(), base };

    let mut labels = Vec::new();
    for arc in &arcs {
        let top = base - LEVEL * arc.level as f32;
        let [from, to] = [arc.head, arc.dependent].map(|index| boxes[index].centre);
        let (path, middle) = arc_path([from, to], base, top);
        canvas.arrow(arc.dependent, &path, to, base, canvas.colour(arc.dependent));
        labels.push((arc.dependent, middle, top));
    }
    for (index, &area) in boxes.iter().enumerate() {
        if words[index].head == Some(0) {
            let x = area.centre;
            canvas.arrow(
                index,
                &format!("M{x} {}V{}", MARGIN + 8.0, base - 5.0),
                x,
                base,
                canvas.colour(index),
            );
            labels.push((index, x, MARGIN + 4.0));
        }
        canvas.word(index, area, right_to_left[index]);
    }
    // Labels come last, so that no line runs over one.
    labels.into_iter().for_each(|(index, x, y)| canvas.label(index, x, y));
    for token in &sentence.multiwords {
        let covered = &boxes[token.words()];
        let left = covered.iter().map(|area| area.left()).fold(width, f32::min);
        let right = covered.iter().map(|area| area.right()).fold(0.0, f32::max);
        canvas.bracket(token.form(), left, right, right_to_left[token.words.start]);
    }
    let below = if sentence.multiwords.is_empty() { 38.0 } else { 64.0 };
    let height = canvas.added_arcs(&added, &boxes, base + below) + MARGIN;
    Picture { shapes: canvas.shapes, width: width as usize, height: height as usize }
}

/// The path of an arc between two x coordinates, which starts and ends at the y of `base`, and the x of its middle.
fn arc_path([head, to]: [f32; 2], base: f32, top: f32) -> (String, f32) {
    let towards = (to - head).signum();
    let from = head + towards * ARC_OFFSET;
    let bend = towards * ((to - from).abs() / 2.0).min(8.0 + (base - top).abs() / 4.0).min(36.0);
    let (risen, falling, tip) = (from + bend, to - bend, base + 5.0 * (top - base).signum());
    let path = format!("M{from} {base}Q{from} {top} {risen} {top}H{falling}Q{to} {top} {to} {tip}");
    (path, (from + to) / 2.0)
}

/// The attribute that sets the direction of a text, where it is not the picture's.
fn direction(right_to_left: bool) -> &'static str {
    if right_to_left { " direction=\"rtl\"" } else { "" }
}

/// Collects the shapes of a sentence. Its methods take a word by its index.
struct Canvas<'a> {
    words: &'a [Word],
    marked: &'a [usize],
    shapes: String,
    /// The y coordinate at which arcs end and words begin.
    base: f32,
}

impl Canvas<'_> {
    fn is_marked(&self, index: usize) -> bool {
        self.marked.binary_search(&index).is_ok()
    }

    /// The colour of the arc to a word: grey, or amber and then red as its confidence falls. In a picture
    /// with marked words, only those are red.
    fn colour(&self, index: usize) -> &'static str {
        match confidence(&self.words[index]).filter(|_| self.marked.is_empty()) {
            _ if self.is_marked(index) => RED,
            Some(..0.5) => RED,
            Some(..0.8) => "#b45309",
            _ => GREY,
        }
    }

    /// Draws the arcs that the enhanced graph adds, upside down from the y of `start`. It returns the y at which they end.
    fn added_arcs(&mut self, arcs: &[StackedArc], boxes: &[WordBox], start: f32) -> f32 {
        let (base, mut labels) = (start + 6.0, Vec::new());
        for arc in arcs {
            let (ends, bottom) = (
                [arc.head, arc.dependent].map(|it| boxes[it].centre),
                base + LEVEL * arc.level as f32,
            );
            let (path, middle) = arc_path(ends, base, bottom);
            self.arrow(arc.dependent, &path, ends[1], base, GREEN);
            labels.push((arc, middle, bottom));
        }
        labels.iter().for_each(|&(arc, x, y)| {
            self.boxed_label(arc.dependent, &arc.label, [x, y], GREEN, " class=\"enhanced\"")
        });
        labels.iter().map(|&(.., y)| y + 4.0).fold(start, f32::max)
    }

    /// Draws an arc to word `index`, whose tip is at `x` and `y`. Under the words it points upwards.
    fn arrow(&mut self, index: usize, path: &str, x: f32, y: f32, colour: &str) {
        let (id, rise) = (index + 1, if y > self.base { 7 } else { -7 });
        self.shapes += &format!(
            "<g data-arc=\"{id}\">\
             <path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"1.2\"/>\
             <path d=\"M{x} {y}l-3.5 {rise}h7z\" fill=\"{colour}\"/></g>\n"
        );
    }

    /// Draws the label of the basic arc to a word.
    fn label(&mut self, index: usize, x: f32, y: f32) {
        let word = &self.words[index];
        let colour = if self.colour(index) == GREY { "#334155" } else { self.colour(index) };
        let class = if confidence(word).is_some() { " class=\"confidence\"" } else { "" };
        self.boxed_label(index, &arc_label(word), [x, y], colour, class);
    }

    /// Draws a label in a rounded box.
    fn boxed_label(
        &mut self,
        index: usize,
        label: &str,
        [x, y]: [f32; 2],
        colour: &str,
        class: &str,
    ) {
        if label.is_empty() {
            return;
        }
        let width = text_width(label, SMALL_SIZE).round() + 6.0;
        self.shapes += &format!(
            "<rect x=\"{}\" y=\"{}\" width=\"{width}\" height=\"16\" rx=\"8\" fill=\"#f1f5f9\" \
             data-arc=\"{}\"/>",
            x - width / 2.0,
            y - 8.0,
            index + 1
        );
        self.text(label, x, y + 3.5, SMALL_SIZE, colour, class);
    }

    /// Draws a form over its tag, with the other columns as a tooltip.
    fn word(&mut self, index: usize, area: WordBox, right_to_left: bool) {
        let (word, x) = (&self.words[index], area.centre);
        let details = [
            ("lemma", &word.lemma),
            ("XPOS", &word.xpos),
            ("features", &word.feats),
            ("enhanced", &word.deps),
        ];
        let details: Vec<_> = (details.iter().filter(|(_, value)| *value != "_"))
            .map(|(name, value)| format!("{name}: {}", escape(value)))
            .collect();
        self.shapes += &format!(
            "<g data-word=\"{}\"><title>{}</title>\
             <rect x=\"{:.1}\" y=\"{}\" width=\"{:.1}\" height=\"42\" rx=\"6\" fill=\"{}\"/>\n",
            index + 1,
            details.join("\n"),
            area.left() - WORD_GAP / 2.0,
            self.base + 1.0,
            area.width + WORD_GAP,
            if self.is_marked(index) { "#fee2e2" } else { "none" }
        );
        self.text(&word.form, x, self.base + 19.0, FORM_SIZE, BLACK, direction(right_to_left));
        self.text(tag(word), x, self.base + 37.0, SMALL_SIZE, BLUE, "");
        self.shapes += "</g>\n";
    }

    fn bracket(&mut self, form: &str, left: f32, right: f32, right_to_left: bool) {
        let y = self.base + 43.0;
        self.shapes += &format!(
            "<path d=\"M{left:.1} {y}v5H{right:.1}v-5\" fill=\"none\" stroke=\"#94a3b8\"/>"
        );
        let centre = (left + right) / 2.0;
        self.text(form, centre, y + 20.0, TOKEN_SIZE, GREY, direction(right_to_left));
    }

    fn text(&mut self, text: &str, x: f32, y: f32, size: f32, colour: &str, attributes: &str) {
        self.shapes += &format!(
            "<text x=\"{x:.1}\" y=\"{y}\" font-size=\"{size}\" fill=\"{colour}\"{attributes}>{}</text>\n",
            escape(text)
        );
    }
}
