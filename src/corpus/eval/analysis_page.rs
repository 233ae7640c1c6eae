//! An analysis of errors as one page, with plots and trees.

use super::analysis::Analysis;
use super::confusions::Confusion;
use crate::corpus::draw::report::{HtmlReport, MarkedTree};

/// A heat map has the labels or tags of the most frequent confusions, up to this many.
const MAX_CONFUSED: usize = 16;
/// At most this many of a system's sentences are drawn beside one gold sentence.
const MAX_PIECES: usize = 5;

impl Analysis<'_> {
    /// A page that needs no other file. It draws at most `sentences` of those with the most errors or, for
    /// two systems, of the mended and of the broken ones.
    pub fn to_html(&self, sentences: usize) -> String {
        let mut page = HtmlReport::new("Error analysis");
        page.paragraph(&match &self.systems[..] {
            [a, b] => format!("A, in blue, is {}. B, in orange, is {}.", a.name, b.name),
            systems => format!("The system is {}.", systems[0].name),
        });
        let header = [""].iter().chain(self.columns()).chain(&["0 to 100"]);
        let header = Vec::from_iter(header.map(|&name| name.to_owned()));
        for (title, rows) in self.tables() {
            page.heading(&title);
            page.bar_chart(
                &header,
                rows.iter().map(|row| {
                    ([vec![row.0.to_owned()], Self::cells(row)].concat(), row.2.clone())
                }),
            );
        }
        for (title, list) in self.confusions().filter(|(_, list)| !list.is_empty()) {
            page.heading(&title);
            add_heat_map(&mut page, list);
        }
        let mut lists = Vec::from_iter(
            self.changes()
                .map(|(title, list)| (title, Vec::from_iter(list.iter().map(|it| it.index)))),
        );
        if let [system] = &self.systems[..] {
            let errors = |index: usize| system.outcomes[index].wrong.len();
            let mut wrong = Vec::from_iter((0..self.gold.len()).filter(|&index| errors(index) > 0));
            wrong.sort_by_key(|&index| std::cmp::Reverse(errors(index)));
            lists.push((format!("Sentences with errors: {}", wrong.len()), wrong));
        }
        for (title, indices) in lists {
            page.heading(&title);
            let drawn = sentences.min(indices.len());
            if drawn > 0 {
                page.paragraph(&format!("The first {drawn} are drawn. Wrong arcs are red."));
            }
            indices[..drawn].iter().for_each(|&index| self.add_trees(&mut page, index));
        }
        page.finish()
    }

    /// Draws the gold sentence at `index`, and each system's trees for its text.
    fn add_trees(&self, page: &mut HtmlReport, index: usize) {
        let gold = &self.gold[index];
        let outcomes = || self.systems.iter().map(|system| &system.outcomes[index]);
        let mut missed = Vec::from_iter(outcomes().flat_map(|it| it.wrong.iter().copied()));
        missed.sort_unstable();
        let mut trees: Vec<MarkedTree> = vec![("Gold", gold, missed)];
        let captions = if self.systems.len() == 1 { ["Predicted", ""] } else { ["A", "B"] };
        for ((system, outcome), caption) in self.systems.iter().zip(outcomes()).zip(captions) {
            let pieces = outcome.sentences.clone().take(MAX_PIECES);
            trees.extend(
                pieces.map(|it| (caption, &system.sentences[it], system.wrong[it].clone())),
            );
        }
        let errors = Vec::from_iter(outcomes().map(|it| it.wrong.len().to_string())).join(" and ");
        let id = gold.comment("sent_id").map_or(String::new(), |id| format!(", sent_id {id}"));
        let note = format!("{}:{}{id}; wrong arcs: {errors}", gold.file, gold.line);
        page.trees(&gold.text(), &note, &trees);
    }
}

fn add_heat_map(page: &mut HtmlReport, list: &[Confusion]) {
    let mut names = Vec::new();
    for name in list.iter().flat_map(|it| [it.gold, it.system]) {
        names.extend((names.len() < MAX_CONFUSED && !names.contains(&name)).then_some(name));
    }
    page.heat_map("Gold ↓ Predicted →", &names, |gold, system| {
        list.iter().find(|it| (it.gold, it.system) == (gold, system)).map_or(0, |it| it.count)
    });
}
