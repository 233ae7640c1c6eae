//! The beam step by step, as `dyparse trace` shows it.

use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;
use crate::parser::beam::compile::WINDOW;
use crate::parser::beam::parser::{Parser, Worker};
use crate::parser::beam::search::{CellId, Item, Node, NodeId, Search};
use crate::parser::beam::train::GoldDerivation;
use crate::transition::{Action, Failure};

/// How many cells of the stack and of the buffer are shown.
const SHOWN: [usize; 2] = [4, 2];

impl Parser {
    /// The items of each step. If `sentence` has a whole tree, its derivation is followed too.
    pub(crate) fn trace(&self, sentence: &Sentence, request: &Request) -> Result<String> {
        let (engine, bounds, unit) = (&self.engine, self.bounds(request), self.unit());
        let mut lines = Vec::new();
        let actions = self.gold_actions(sentence, &mut lines)?;
        self.begin(sentence, request, bounds, &mut Worker::default(), |search, mut stepper| {
            let mut gold =
                actions.map(|actions| GoldDerivation::new(engine, search, sentence, &actions));
            let (mut gold_score, mut merges) = (0, 0);
            while stepper.advance(search) {
                let (step, merged) = (search.step, search.statistics.merges - merges);
                merges += merged;
                let note = if merged > 0 { format!(", {merged} merged") } else { String::new() };
                lines.push(format!("step {step}{note}"));
                let wanted = gold.as_ref().map(|gold| gold.at(step - 1));
                if let Some((from, action)) = wanted {
                    gold_score += i64::from(stepper.score(search, from, step - 1, action));
                }
                let is_gold =
                    |node| gold.as_ref().is_some_and(|gold| gold.is(search, node, gold_score));
                for &node in &search.beam {
                    let mark = if is_gold(node) { '*' } else { ' ' };
                    lines.push(format!("  {mark}{}", self.show_item(search, node, sentence)));
                }
                if let Some((_, action)) = wanted
                    && !search.beam.iter().any(|&node| is_gold(node))
                    && let Some(gold) = gold.take()
                {
                    let behind = (search.forest[search.beam[0]].score - gold_score) as f32 / unit;
                    let merged = bounds.merge
                        && search.beam.iter().any(|&node| gold.resembles(search, node));
                    let fate = if merged { "is outscored inside a merge" } else { "is pruned" };
                    let lost = format!("gold derivation lost: {}", engine.describe(action));
                    lines.push(format!("  {lost} {fate}, {behind:.1} behind the best"));
                }
            }
            if let Some(gold) = gold {
                let wins = gold.is(search, search.beam[0], gold_score);
                let fate = if wins { "wins" } else { "survives, but another wins" };
                lines.push(format!("the gold derivation {fate}"));
            }
            Ok(())
        })?;
        Ok(lines.join("\n") + "\n")
    }

    /// The oracle's derivation, if `sentence` has a whole tree. Any difficulty is noted in `lines`.
    fn gold_actions(
        &self,
        sentence: &Sentence,
        lines: &mut Vec<String>,
    ) -> Result<Option<Vec<Action>>> {
        if sentence.check_tree(false).is_err() {
            return Ok(None);
        }
        let unknown = sentence.words.iter().find(|word| self.labels().id(&word.deprel).is_none());
        let reason = match unknown {
            Some(word) => &format!("the model lacks the label {}", word.deprel),
            None => match self.engine.oracle().derive_lifting(sentence) {
                Ok(lifted) => {
                    let note = "gold arcs were lifted for the grammar to build them";
                    lines.extend((lifted.arcs > 0).then(|| format!("{} {note}", lifted.arcs)));
                    return Ok(Some(lifted.actions));
                }
                Err(Failure::Error(error)) => return Err(error),
                Err(Failure::NotDerivable) => "the grammar cannot build this tree",
                Err(Failure::GaveUp | Failure::Endless) => "the oracle gave up",
            },
        };
        lines.push(format!("no gold derivation: {reason}"));
        Ok(None)
    }

    fn show_item(&self, search: &Search, node: NodeId, sentence: &Sentence) -> String {
        let cells = show_cells(&search.item(&self.engine, node, search.step), sentence);
        let Node { score, state, link_count, .. } = search.forest[node];
        let (score, action) = (score as f32 / self.unit(), self.engine.describe(state.last));
        let links = if link_count > 1 { format!("  ({link_count} stacks)") } else { String::new() };
        format!("{score:9.1}  {action:20} {cells}{links}")
    }
}

/// The top of the stack, a bar, and the front of the buffer.
pub(super) fn show_cells(item: &Item, sentence: &Sentence) -> String {
    let window = &item.state.window;
    let words = |cells: &[CellId], shown: usize| -> Vec<String> {
        let word = |(index, &cell)| match item.cells.word(cell) as usize {
            _ if index == shown => "...".to_owned(),
            position => sentence.name_word(position),
        };
        let cells = cells.iter().take_while(|&&cell| cell != CellId::NONE);
        cells.take(shown + 1).enumerate().map(word).collect()
    };
    let mut stack = words(&window[..WINDOW], SHOWN[0]);
    stack.reverse();
    [stack, vec!["|".to_owned()], words(&window[WINDOW..], SHOWN[1])].concat().join(" ")
}
