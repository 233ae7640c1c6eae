//! A report as one page of headings, tables, plots and trees. It escapes all the text that it is given.

use std::fmt::Write;

use super::page;
use super::svg::draw_marked;
use super::text::escape;
use crate::corpus::Sentence;

const STYLE: &str = "\
body { overflow-wrap: anywhere }
h2 { margin-top: 2rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; background: #fff; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; border: 1px solid #e2e8f0; text-align: right; white-space: nowrap }
th:first-child { text-align: left }
.plot { width: 18rem; min-width: 8rem }
.bar { height: .55rem; margin: 2px 0; background: #1d4ed8 }
.bar + .bar { background: #ea580c }
figure .trees { display: flex; flex-wrap: wrap; gap: 0 2rem }
.trees > div { max-width: 100% }
";

/// A tree with its caption, and the sorted indices of the words that stand out in it.
pub(crate) type MarkedTree<'a> = (&'a str, &'a Sentence, Vec<usize>);

pub(crate) struct HtmlReport(String);

impl HtmlReport {
    pub(crate) fn new(title: &str) -> Self {
        let mut report = Self(page::start(title, STYLE));
        report.element("h1", title);
        report
    }

    /// Adds an element. Its text is isolated, so that a right-to-left word does not reorder its neighbours.
    fn element(&mut self, name: &str, text: &str) {
        let _ = writeln!(self.0, "<{name}><bdi>{}</bdi></{name}>", escape(text));
    }

    pub(crate) fn heading(&mut self, text: &str) {
        self.element("h2", text);
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        self.element("p", text);
    }

    fn start_table<'a>(&mut self, header: impl IntoIterator<Item = &'a str>) {
        self.0 += "<div class=\"wide\"><table>\n<tr>";
        header.into_iter().for_each(|name| self.element("th", name));
        self.0 += "</tr>\n";
    }

    /// A table in which each row has its name, further cells, and a bar for each of its percentages. The last
    /// cell of `header` stands over the bars.
    pub(crate) fn bar_chart(
        &mut self,
        header: &[String],
        rows: impl IntoIterator<Item = (Vec<String>, Vec<f64>)>,
    ) {
        self.start_table(header.iter().map(String::as_str));
        for (cells, percentages) in rows {
            self.0 += "<tr>";
            cells
                .iter()
                .zip(0..)
                .for_each(|(it, at)| self.element(if at == 0 { "th" } else { "td" }, it));
            self.0 += "<td class=\"plot\">";
            for percent in percentages {
                let _ = write!(self.0, "<div class=\"bar\" style=\"width: {percent:.1}%\"></div>");
            }
            self.0 += "</td></tr>\n";
        }
        self.0 += "</table></div>\n";
    }

    /// A square table of counts, in which a cell is darker the higher its count is.
    pub(crate) fn heat_map(
        &mut self,
        corner: &str,
        names: &[&str],
        count: impl Fn(&str, &str) -> usize,
    ) {
        let counts = names.iter().flat_map(|row| names.iter().map(|column| count(row, column)));
        let most = counts.max().unwrap_or(0).max(1) as f64;
        self.start_table([corner].into_iter().chain(names.iter().copied()));
        for row in names {
            self.0 += "<tr>";
            self.element("th", row);
            for count in names.iter().map(|column| count(row, column)) {
                let shade = 0.7 * (count as f64 / most).sqrt();
                let text = if count == 0 { String::new() } else { count.to_string() };
                let _ = write!(
                    self.0,
                    "<td style=\"background: rgb(234 88 12 / {shade:.2})\">{text}</td>"
                );
            }
            self.0 += "</tr>\n";
        }
        self.0 += "</table></div>\n";
    }

    /// Trees side by side, or one below the other where the window is too narrow for that.
    pub(crate) fn trees(&mut self, title: &str, note: &str, trees: &[MarkedTree]) {
        self.0 += "<figure><figcaption>";
        self.element("small", note);
        self.element("b", title);
        self.0 += "</figcaption>\n<div class=\"trees\">";
        for (caption, sentence, marked) in trees {
            self.0 += "<div>";
            self.element("small", caption);
            self.0 += &draw_marked(sentence, marked).document();
            self.0 += "</div>";
        }
        self.0 += "</div></figure>\n";
    }

    pub(crate) fn finish(self) -> String {
        self.0 + page::FOOTER
    }
}
