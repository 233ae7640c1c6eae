//! The results of an experiment, as a table in several formats.

use std::fmt;

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use super::statistics::{interval, mean, variance};
use crate::corpus::printable;
use crate::corpus::spreadsheet::RowText;
use crate::error::Error;

/// A format for [`ExperimentResults::render`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum TableFormat {
    /// Aligned columns, for a terminal.
    Table,
    /// An object with the metric and the rows, which hold the score of each seed too.
    Json,
    /// Comma-separated values, in which no cell is a formula.
    Csv,
    /// A `tabular` that needs no package.
    Latex,
}

/// How each variant of an [`Experiment`](crate::Experiment) did on each treebank. It displays as a table.
#[derive(Clone, Debug, Serialize)]
pub struct ExperimentResults {
    pub(super) metric: String,
    pub(super) seeds: Vec<u64>,
    pub(super) rows: Vec<ResultRow>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct ResultRow {
    treebank: String,
    variant: String,
    mean: f64,
    standard_deviation: Option<f64>,
    /// The mean minus that of the first variant, with its 95% interval.
    difference: Option<f64>,
    interval: Option<[f64; 2]>,
    words_per_second: f64,
    scores: Vec<f64>,
}

impl ResultRow {
    /// `scores` has one for each seed, and so has `baseline` unless this row is the first variant's.
    pub(super) fn new(
        [treebank, variant]: [&str; 2],
        scores: &[f64],
        baseline: Option<&[f64]>,
        speed: f64,
    ) -> Self {
        Self {
            treebank: treebank.to_owned(),
            variant: variant.to_owned(),
            mean: mean(scores),
            standard_deviation: variance(scores).map(f64::sqrt),
            difference: baseline.map(|first| mean(scores) - mean(first)),
            interval: baseline.and_then(|first| interval(first, scores)),
            words_per_second: speed.round(),
            scores: scores.to_vec(),
        }
    }

    /// Its figures: the mean, the spread, the difference, the ends of the interval, and the speed.
    fn figures(&self) -> [String; 6] {
        let signed = |value: Option<f64>| value.map_or(String::new(), |it| format!("{it:+.2}"));
        let spread = self.standard_deviation.map_or(String::new(), |it| format!("{it:.2}"));
        let [low, high] = [0, 1].map(|end| signed(self.interval.map(|it| it[end])));
        let (mean, speed) = (format!("{:.2}", self.mean), format!("{:.0}", self.words_per_second));
        [mean, spread, signed(self.difference), low, high, speed]
    }

    /// A star if the interval does not hold 0.
    fn star(&self) -> &'static str {
        if self.interval.is_some_and(|[low, high]| low > 0.0 || high < 0.0) { "*" } else { "" }
    }
}

impl ExperimentResults {
    /// The results as text in `format`.
    pub fn render(&self, format: TableFormat) -> String {
        match format {
            TableFormat::Table => self.to_string(),
            TableFormat::Json => serde_json::to_string_pretty(self).unwrap_or_default() + "\n",
            TableFormat::Csv => self.to_csv(),
            TableFormat::Latex => self.to_latex(),
        }
    }

    fn to_csv(&self) -> String {
        let mut table = RowText::new(b',');
        let header =
            "treebank variant metric mean standard_deviation difference low high words_per_second";
        table.add(header.split(' '));
        for row in &self.rows {
            let (names, figures) = ([&*row.treebank, &row.variant, &self.metric], row.figures());
            table.add(names.into_iter().chain(figures.iter().map(|it| it.trim_start_matches('+'))));
        }
        table.finish()
    }

    fn to_latex(&self) -> String {
        let mut text = format!(
            "% The mean and the standard deviation over {} seeds. A star marks a 95% interval without 0.\n\
             \\begin{{tabular}}{{llrrrr}}\n\\hline\n\
             Treebank & Variant & {} & Difference & 95\\% interval & Words/s \\\\\n",
            self.seeds.len(),
            self.metric
        );
        for row in &self.rows {
            let ([mean, spread, difference, low, high, speed], star) = (row.figures(), row.star());
            let is_first = row.difference.is_none();
            let score = if spread.is_empty() { mean } else { format!("{mean} \\pm {spread}") };
            let difference =
                if is_first { difference } else { format!("${difference}^{{{star}}}$") };
            let interval = if low.is_empty() { low } else { format!("$[{low}, {high}]$") };
            let [treebank, variant] =
                [if is_first { &*row.treebank } else { "" }, &row.variant].map(escape_latex);
            text += if is_first { "\\hline\n" } else { "" };
            text += &format!(
                "{treebank} & {variant} & ${score}$ & {difference} & {interval} & {speed} \\\\\n"
            );
        }
        text + "\\hline\n\\end{tabular}\n"
    }
}

fn escape_latex(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        _ => c.to_string(),
    };
    printable(text).chars().map(escape).collect()
}

impl fmt::Display for ExperimentResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |name: fn(&ResultRow) -> &str| {
            self.rows.iter().map(|row| name(row).chars().count()).fold(8, usize::max).min(200)
        };
        let (first, second) = (widest(|row| &row.treebank), widest(|row| &row.variant));
        let titles = "    SD  Difference      95% interval   Words/s";
        writeln!(f, "{:first$}  {:second$} {:>7}{titles}", "Treebank", "Variant", self.metric)?;
        for row in &self.rows {
            let ([mean, spread, difference, low, high, speed], star) = (row.figures(), row.star());
            let interval = if low.is_empty() { low } else { format!("{low} to {high}") };
            let [treebank, variant] = [&row.treebank, &row.variant].map(|it| printable(it));
            write!(f, "{treebank:first$}  {variant:second$} {mean:>7} {spread:>5} ")?;
            writeln!(f, "{difference:>10}{star:1} {interval:>17} {speed:>9}")?;
        }
        match self.seeds.len() {
            1 => writeln!(f, "One seed gives no spread and no interval."),
            seeds => writeln!(f, "Means of {seeds} seeds. A star marks an interval without 0."),
        }
    }
}
