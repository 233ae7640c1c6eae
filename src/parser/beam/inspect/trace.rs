//! The beam step by step, as `dyparse trace` shows it.

use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::Request;
use crate::parser::beam::compile::{Engine, PAD, WINDOW};
use crate::parser::beam::parser::{Parser, Worker};
use crate::parser::beam::search::{CellId, Node, NodeId, Search};
use crate::parser::beam::train::{GoldDerivation, GoldItem};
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
            let derivation =
                actions.map(|actions| GoldDerivation::new(engine, search, sentence, &actions));
            let mut gold =
                derivation.as_ref().map(|it| (it, GoldItem { node: it.nodes[0], score: 0 }));
            let mut merges = 0;
            while stepper.advance(search) {
                let (step, merged) = (search.step, search.statistics.merges - merges);
                merges += merged;
                let note = if merged > 0 { format!(", {merged} merged") } else { String::new() };
                lines.push(format!("step {step}{note}"));
                gold =
                    gold.and_then(|(it, item)| Some((it, it.advance(item, search, &mut stepper)?)));
                let is_gold = |search: &Search, node| {
                    gold.is_some_and(|(it, item)| it.is(search, node, item))
                };
                for node in search.beam.clone() {
                    let mark = if is_gold(search, node) { '*' } else { ' ' };
                    lines.push(format!("  {mark}{}", self.show_item(search, node, sentence)));
                }
                if !search.beam.iter().any(|&node| is_gold(search, node))
                    && let Some((derivation, item)) = gold.take()
                {
                    let behind = (search.forest[search.beam[0]].score - item.score) as f32 / unit;
                    let merged = bounds.merge
                        && search.beam.iter().any(|&node| derivation.resembles(search, node, item));
                    let fate = if merged { "is outscored inside a merge" } else { "is pruned" };
                    let action = match derivation.at(step - 1).1 {
                        PAD => engine.describe(PAD),
                        _ => self.show_last_action(search, item.node, sentence),
                    };
                    lines.push(format!(
                        "  gold derivation lost: {action} {fate}, {behind:.1} behind the best"
                    ));
                }
            }
            if let Some((derivation, item)) = gold {
                let wins = derivation.is(search, search.beam[0], item);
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
        if sentence.check_tree(false).is_err() || self.is_graph() && !sentence.has_enhanced() {
            return Ok(None);
        }
        let unknown = sentence
            .words
            .iter()
            .find(|word| !self.is_graph() && self.labels().id(&word.deprel).is_none());
        let reason = match unknown {
            Some(word) => &format!("the model lacks the label {}", word.deprel),
            None => match self.engine.oracle().derive_lifting(sentence) {
                Ok(lifted) => {
                    let note = if self.is_graph() {
                        "gold arcs are left out, as the grammar cannot build them"
                    } else {
                        "gold arcs were lifted for the grammar to build them"
                    };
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

    fn show_item(&self, search: &mut Search, node: NodeId, sentence: &Sentence) -> String {
        let cells = show_cells(search, &self.engine, node, sentence);
        let Node { score, link_count, .. } = search.forest[node];
        let (score, action) =
            (score as f32 / self.unit(), self.show_last_action(search, node, sentence));
        let links = if link_count > 1 { format!("  ({link_count} stacks)") } else { String::new() };
        let width = if self.engine.is_general() { 44 } else { 20 };
        format!("{score:9.1}  {action:width$} {cells}{links}")
    }

    /// The action that led to `node`, with the tag that it chose. In the general engine it has its parameters and its arc.
    fn show_last_action(&self, search: &mut Search, node: NodeId, sentence: &Sentence) -> String {
        let (engine, action) = (&self.engine, search.forest[node].state.last);
        if action == PAD {
            return engine.describe(action);
        }
        let (mut arc, mut tagged) = (None, 0);
        search.forest.walk_back(node, |edge| {
            (arc, tagged) = (edge.arc, edge.tagged as usize);
            false
        });
        let (word, rank) =
            (sentence.words.get(tagged.wrapping_sub(1)), engine.move_of(action).rank);
        let tag = word.and_then(|word| {
            word.contrast(rank).filter(|_| rank > 0).or(word.candidate_upos(rank).map(String::from))
        });
        search.expand(engine, node);
        let parameters = engine
            .is_general()
            .then(|| search.configurations.get(node).configuration.last_parameters());
        engine.machine.describe(action, parameters.unwrap_or_default(), &engine.labels)
            + &show_arc(engine, arc, sentence)
            + &tag.map_or(String::new(), |tag| format!(" {tag}"))
    }
}

/// The head and the dependent of an action of the general engine, where its name does not say which they are.
pub(super) fn show_arc(engine: &Engine, arc: Option<[u32; 2]>, sentence: &Sentence) -> String {
    let words = arc
        .filter(|_| engine.is_general())
        .map(|arc| arc.map(|it| sentence.name_word(it as usize)));
    words.map_or(String::new(), |[head, dependent]| format!(" {head} -> {dependent}"))
}

/// The top of each stack and the front of the buffer, with bars between them.
pub(super) fn show_cells(
    search: &mut Search,
    engine: &Engine,
    node: NodeId,
    sentence: &Sentence,
) -> String {
    search.expand(engine, node);
    let words = |cells: &[CellId]| {
        let cells = cells.iter().take_while(|&&cell| cell != CellId::NONE);
        Vec::from_iter(cells.map(|&cell| search.cells.word(cell)))
    };
    // Each list has its top or its front first.
    let lists: Vec<Vec<u32>> = if engine.is_general() {
        let lists = search.configurations.get(node).configuration.lists();
        lists.map(|list| list.iter().rev().copied().collect()).collect()
    } else {
        search.forest[node].state.window.chunks(WINDOW).map(words).collect()
    };
    let mut parts = Vec::new();
    for (index, list) in lists.iter().enumerate() {
        let is_buffer = index + 1 == lists.len();
        let (start, shown) = (parts.len(), SHOWN[usize::from(is_buffer)]);
        parts.extend(list.iter().take(shown).map(|&word| sentence.name_word(word as usize)));
        parts.extend((list.len() > shown).then(|| "...".to_owned()));
        if !is_buffer {
            parts[start..].reverse();
            parts.push("|".to_owned());
        }
    }
    parts.join(" ")
}
