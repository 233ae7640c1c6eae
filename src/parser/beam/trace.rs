//! The beam step by step, as `dyparse trace` shows it.

use super::cells::{NO_CELL, WINDOW};
use super::constraint::Given;
use super::gold::Gold;
use super::parser::{Parser, Worker};
use super::search::Search;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;
use crate::transition::{Failure, Oracle};

/// How many cells of the stack and of the buffer are shown.
const SHOWN: [usize; 2] = [4, 2];

impl Parser {
    /// The items of each step. If `sentence` has a whole tree, its derivation is followed too.
    pub(crate) fn trace(&self, sentence: &Sentence, request: &Request) -> Result<String> {
        let (engine, bounds, unit) = (&self.engine, self.bounds(request), self.unit());
        let mut lines = Vec::new();
        let mut derivation = None;
        if sentence.check_tree(false).is_ok() {
            let unknown =
                sentence.words.iter().find(|word| engine.labels.id(&word.deprel).is_none());
            let oracle = Oracle::new(&engine.grammar, &engine.machine, &engine.labels);
            let lack = |reason: &str| format!("no gold derivation: {reason}");
            if let Some(word) = unknown {
                lines.push(lack(&format!("the model lacks the label {}", word.deprel)));
            } else {
                match oracle.derive_lifting(sentence) {
                    Ok(lifted) => derivation = Some(lifted),
                    Err(Failure::Error(error)) => return Err(error),
                    Err(Failure::NotDerivable) => {
                        lines.push(lack("the grammar cannot build this tree"))
                    }
                    Err(Failure::GaveUp | Failure::Endless) => {
                        lines.push(lack("the oracle gave up"))
                    }
                }
            }
            if let Some(lifts @ 1..) = derivation.as_ref().map(|lifted| lifted.arcs) {
                lines.push(format!("{lifts} gold arcs were lifted for the grammar to build them"));
            }
        }
        self.begin(sentence, request, &mut Worker::default(), |search, scorer| {
            let mut gold = derivation.map(|lifted| {
                Gold::lay(
                    engine,
                    search,
                    &lifted.actions,
                    &mut Given::new(sentence, &engine.labels),
                )
            });
            let (mut gold_score, mut merges) = (0, 0);
            while search.advance(engine, &bounds, scorer) {
                let (step, merged) = (search.step, search.statistics.merges - merges);
                merges += merged;
                lines.push(format!(
                    "step {step}{}",
                    if merged > 0 { format!(", {merged} merged") } else { String::new() }
                ));
                let wanted = gold.as_ref().map(|gold| gold.at(step - 1));
                if let Some((from, action)) = wanted {
                    gold_score += i64::from(search.score(engine, from, step - 1, action, scorer));
                }
                let is_gold =
                    |node| gold.as_ref().is_some_and(|gold| gold.is(search, node, gold_score));
                for &node in &search.beam {
                    let mark = if is_gold(node) { '*' } else { ' ' };
                    lines.push(format!("  {mark}{}", self.show_item(search, node, sentence)));
                }
                if let Some((_, action)) =
                    wanted.filter(|_| !search.beam.iter().any(|&node| is_gold(node)))
                    && let Some(gold) = gold.take()
                {
                    let behind = (search.forest.nodes[search.beam[0] as usize].score - gold_score)
                        as f32
                        / unit;
                    let merged = bounds.merge
                        && search.beam.iter().any(|&node| gold.resembles(search, node));
                    let fate = if merged { "is outscored inside a merge" } else { "is pruned" };
                    let action = engine.describe(action);
                    lines.push(format!(
                        "  gold derivation lost: {action} {fate}, {behind:.1} behind the best"
                    ));
                }
            }
            if let Some(gold) = gold {
                let wins = gold.is(search, search.beam[0], gold_score);
                lines.push(format!(
                    "the gold derivation {}",
                    if wins { "wins" } else { "survives, but another wins" }
                ));
            }
            Ok(())
        })?;
        Ok(lines.join("\n") + "\n")
    }

    fn show_item(&self, search: &Search, node: u32, sentence: &Sentence) -> String {
        let node = &search.forest.nodes[node as usize];
        let (score, action) =
            (node.score as f32 / self.unit(), self.engine.describe(node.state.last));
        let links = if node.link_count > 1 {
            format!("  ({} stacks)", node.link_count)
        } else {
            String::new()
        };
        format!(
            "{score:9.1}  {action:20} {}{links}",
            show_cells(search, &node.state.window, sentence)
        )
    }
}

/// The top of the stack, a bar, and the front of the buffer.
pub(super) fn show_cells(
    search: &Search,
    window: &[u32; 2 * WINDOW],
    sentence: &Sentence,
) -> String {
    let words = |cells: &[u32], shown: usize| -> Vec<String> {
        let cells = cells.iter().take_while(|&&cell| cell != NO_CELL).take(shown + 1).enumerate();
        let word = |(index, &cell)| match search.cells.word(cell) as usize {
            _ if index == shown => "...".to_owned(),
            position => sentence.name_word(position),
        };
        cells.map(word).collect()
    };
    let mut stack = words(&window[..WINDOW], SHOWN[0]);
    stack.reverse();
    [stack, vec!["|".to_owned()], words(&window[WINDOW..], SHOWN[1])].concat().join(" ")
}
