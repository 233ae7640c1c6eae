//! The findings of an audit, as text and as a page.

use std::fmt;

use super::finding::{AuditedColumn, Finding};
use crate::corpus::{HtmlReport, Sentence, printable};

/// The text shows this many words on each side of a finding.
const CONTEXT: usize = 6;

/// The probable errors of a treebank, the likeliest first. It displays as a list for a terminal.
pub struct Audit<'t> {
    pub(super) treebank: &'t [Sentence],
    pub(super) findings: Vec<Finding>,
}

impl Audit<'_> {
    /// The findings, the likeliest first.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Keeps only the first `count` findings.
    pub fn truncate(&mut self, count: usize) {
        self.findings.truncate(count);
    }

    /// A finding as in `DEPREL of dog/2 is obj; suggested: nsubj`.
    fn describe(&self, finding: &Finding) -> String {
        let Finding { id, column, given, suggested, sentence, .. } = finding;
        let sentence = &self.treebank[*sentence];
        let pairs = [(given, suggested), (suggested, given)];
        let [given, suggested] = pairs.map(|(value, other)| match (column, value.parse()) {
            (AuditedColumn::Head, Ok(head)) => sentence.name_word(head),
            (AuditedColumn::Feats, _) => features_beyond(value, other),
            _ => value.clone(),
        });
        format!("{column} of {} is {given}; suggested: {suggested}", sentence.name_word(*id))
    }

    /// A page that needs no other file, with the tree of each finding. A suggested UPOS, head or label is drawn too.
    pub fn to_html(&self) -> String {
        let mut page = HtmlReport::new("Probable annotation errors");
        page.paragraph(&format!(
            "{} findings in {} sentences, the likeliest first. The percentage is the estimated probability \
             that the given value is wrong.",
            self.findings.len(),
            self.treebank.len()
        ));
        for (rank, finding) in (1..).zip(&self.findings) {
            let Finding { sent_id, file, line, probability, column, id, .. } = finding;
            let given = &self.treebank[finding.sentence];
            let mut suggested = given.clone();
            column.write(&mut suggested.words[id - 1], &finding.suggested);
            let variation =
                finding.variation.as_ref().map_or(String::new(), |it| format!("; {it}"));
            let title = format!("{rank}. {} ({:.0}%)", self.describe(finding), 100.0 * probability);
            let marked = vec![id - 1];
            let trees = [("Given", given, marked.clone()), ("Suggested", &suggested, marked)];
            let is_drawn =
                matches!(column, AuditedColumn::Upos | AuditedColumn::Head | AuditedColumn::Deprel);
            let note = format!("{file}:{line}, sent_id {sent_id}{variation}");
            page.trees(&title, &note, &trees[..1 + usize::from(is_drawn)]);
        }
        page.finish()
    }
}

/// The features of `feats` that `other` lacks, with dots for any that they share.
fn features_beyond(feats: &str, other: &str) -> String {
    let (shared, own): (Vec<_>, Vec<_>) =
        feats.split('|').partition(|pair| other.split('|').any(|it| it == *pair));
    Vec::from_iter(own.into_iter().chain(shared.first().map(|_| "..."))).join("|")
}

impl fmt::Display for Audit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding @ Finding { file, line, probability, id, .. } in &self.findings {
            let words = &self.treebank[finding.sentence].words;
            let shown = id.saturating_sub(CONTEXT + 1)..words.len().min(id + CONTEXT);
            let forms = Vec::from_iter(shown.map(|index| match words[index].form() {
                form if index + 1 == *id => format!("[{form}]"),
                form => form.to_owned(),
            }));
            let (percent, text) = (100.0 * probability, printable(&self.describe(finding)));
            writeln!(
                f,
                "{file}:{line}: {percent:.0}% {text}\n    {}",
                printable(&forms.join(" "))
            )?;
            finding.variation.iter().try_for_each(|it| writeln!(f, "    {it}"))?;
        }
        Ok(())
    }
}
