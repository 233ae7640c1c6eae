//! The oracle's derivation of a tree. Its items lie in the forest but outside the beam, so pruning
//! cannot lose them.

use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, NO_LABEL, Sentence};
use crate::parser::beam::compile::{Engine, PAD};
use crate::parser::beam::score::{GivenArcs, PENALTY};
use crate::parser::beam::search::{Item, ItemScorer, NodeId, Search, Stepper, rows, score_some};
use crate::transition::Action;

pub(crate) struct GoldDerivation {
    /// The item at each step.
    pub(crate) nodes: Vec<NodeId>,
    /// The signature of each item, and the action that leads on from it.
    pub(crate) steps: Vec<(u64, Action)>,
    /// The arcs that the derivation builds. They differ from the sentence's where the oracle lifted one.
    pub(crate) arcs: GivenArcs,
    /// By position, the rank of the tag that the derivation chooses.
    ranks: Vec<u8>,
    /// Whether it is one of the general engine in which every action builds an arc, as in easy-first
    /// parsing. Then any order of those arcs that loses none is as good, and the model's own choice counts.
    pub(crate) is_in_any_order: bool,
}

/// The item that the gold derivation has reached, and its score so far.
#[derive(Clone, Copy)]
pub(crate) struct GoldItem {
    pub(crate) node: NodeId,
    pub(crate) score: i64,
}

impl GoldDerivation {
    /// Takes `actions` in a search that has just started on `sentence`.
    pub(crate) fn new(
        engine: &Engine,
        search: &mut Search,
        sentence: &Sentence,
        actions: &[Action],
    ) -> Self {
        let is_graph = engine.machine.is_graph;
        let arcs = if is_graph {
            GivenArcs::empty_graph()
        } else {
            GivenArcs::new(sentence, &engine.labels)
        };
        let ranks = vec![0; sentence.words.len() + 1];
        let is_in_any_order = engine.is_general()
            && !is_graph
            && !engine.chooses_tags
            && actions.iter().all(|&it| engine.move_of(it).builds_arc);
        let mut gold =
            Self { nodes: vec![search.beam[0]], steps: Vec::new(), arcs, ranks, is_in_any_order };
        for (step, &action) in actions.iter().enumerate() {
            let item = search.item(engine, gold.nodes[step], step, action);
            gold.steps.push((item.signature, action));
            if let Some(arc) = item.arc(action.rule.into()) {
                gold.arcs.set(arc, action.label);
            }
            if let Some(word) = item.tagged(action.rule.into()) {
                gold.ranks[word as usize] = engine.move_of(action).rank;
            }
            gold.nodes.push(search.force(engine, gold.nodes[step], action));
        }
        gold
    }

    /// The item at `step` with its action. Past the end it is the last item, with padding.
    pub(crate) fn at(&self, step: usize) -> (NodeId, Action) {
        let action = self.steps.get(step).map_or(PAD, |&(_, action)| action);
        (self.nodes[step.min(self.steps.len())], action)
    }

    /// The gold item after the step that `search` has just taken, if there is one. `from` is that before the step.
    pub(crate) fn advance(
        &self,
        from: GoldItem,
        search: &mut Search,
        stepper: &mut Stepper,
    ) -> Option<GoldItem> {
        let step = search.step - 1;
        if self.is_in_any_order && step < self.steps.len() {
            return self.advance_in_any_order(from, search, stepper);
        }
        // A gold item that was in the beam has been scored with it.
        let known = search.candidate_score(self.steps.get(step));
        let score =
            known.unwrap_or_else(|| stepper.score(search, from.node, step, self.at(step).1));
        let node = if self.is_in_any_order { from.node } else { self.at(step + 1).0 };
        Some(GoldItem { node, score: from.score + i64::from(score) })
    }

    /// The best item of the beam that has made no mistake, or else the best such successor of `from`.
    fn advance_in_any_order(
        &self,
        from: GoldItem,
        search: &mut Search,
        stepper: &mut Stepper,
    ) -> Option<GoldItem> {
        let (engine, step) = (stepper.engine, search.step - 1);
        let joinable = &engine.grammar.behaviour().joinable;
        let has_gold_arcs = |&&node: &&NodeId| {
            let expansion = search.configurations.get(node);
            let (heads, labels) =
                (expansion.configuration.heads(), expansion.configuration.labels());
            let is_gold = |word: u32| {
                let (head, label) = (heads[word as usize], Some(labels[word as usize]));
                head == NO_WORD || (head, label) == (self.arcs.head(word), self.arcs.label(word))
            };
            (0..heads.len() as u32).all(is_gold)
                && expansion.lost(joinable, None, |word| self.arcs.head(word)) == 0
        };
        if let Some(&node) = search.beam.iter().find(has_gold_arcs) {
            return Some(GoldItem { node, score: search.forest[node].score });
        }
        let mut actions = Vec::new();
        for item in search.items(engine, from.node, step) {
            for rule in (0..engine.moves.len()).filter(|&rule| self.is_right(&item, rule)) {
                let label = item.arc(rule).and_then(|[_, word]| self.arcs.label(word));
                let is_allowed = |&label: &Label| {
                    item.allows(rule) && item.labels(rule as u8).any(|it| it == label)
                };
                actions.extend(label.filter(is_allowed).map(|label| item.action(rule, label)));
            }
        }
        let scored = actions
            .into_iter()
            .map(|action| (stepper.score(search, from.node, step, action), action));
        let (score, action) = scored.max()?;
        Some(GoldItem {
            node: search.force(engine, from.node, action),
            score: from.score + i64::from(score),
        })
    }

    /// Whether `rule` builds a gold arc at `item` and loses none, in the general engine.
    fn is_right(&self, item: &Item, rule: usize) -> bool {
        let joinable = &item.engine.grammar.behaviour().joinable;
        item.arc(rule).is_some_and(|arc| !self.arcs.wrong_head(arc))
            && !item.loses_arc(rule, joinable, |word| self.arcs.head(word))
    }

    /// Whether nothing but its score could tell `node` of the present step from the `gold` item.
    pub(crate) fn resembles(&self, search: &Search, node: NodeId, gold: GoldItem) -> bool {
        let [node, gold] = [node, gold.node].map(|id| &search.forest[id]);
        node.signature == gold.signature || (search.step > self.steps.len() && node.is_final)
    }

    /// Whether the best derivation of `node` is that of the `gold` item.
    pub(crate) fn is(&self, search: &Search, node: NodeId, gold: GoldItem) -> bool {
        search.forest[node].score == gold.score && self.resembles(search, node, gold)
    }
}

/// Cost-augmented scoring: each wrong move gets a bonus of `margin` integer points, which the gold
/// derivation must overcome. Labels are learned separately, so a right arc simply gets its gold label.
pub(super) struct CostAugmented<'a> {
    pub(super) inner: &'a mut dyn ItemScorer,
    pub(super) gold: &'a GoldDerivation,
    pub(super) margin: i32,
}

impl ItemScorer for CostAugmented<'_> {
    fn moves(&mut self, items: &[Item], scores: &mut [i32]) {
        self.inner.moves(items, scores);
        let GoldDerivation { steps, arcs, ranks, is_in_any_order, .. } = self.gold;
        for (item, scores) in rows(items, scores) {
            let gold = steps.get(item.step).filter(|(signature, _)| *signature == item.signature);
            for (rule, score) in scores.iter_mut().enumerate().take(item.engine.moves.len()) {
                let is_wrong = match gold {
                    _ if !item.scores(rule) => false,
                    _ if *is_in_any_order => !self.gold.is_right(item, rule),
                    Some(&(_, action)) if !action.has_move_of(item.action(rule, NO_LABEL)) => true,
                    _ if item.tagged(rule).is_some_and(|word| {
                        ranks.get(word as usize) != Some(&item.engine.moves[rule].rank)
                    }) =>
                    {
                        true
                    }
                    _ => item.arc(rule).is_some_and(|arc| arcs.wrong_head(arc)),
                };
                *score += if is_wrong { self.margin } else { 0 };
            }
        }
    }

    fn labels(&mut self, items: &[Item], scores: &mut [i32]) {
        let arcs = &self.gold.arcs;
        let gold_label =
            |item: &Item| arcs.label_of(item.labelled_arc().filter(|&arc| !arcs.wrong_head(arc))?);
        let is_wrong = |item: &Item| gold_label(item).is_none();
        score_some(items, scores, is_wrong, |items, scores| self.inner.labels(items, scores));
        for (item, scores) in rows(items, scores) {
            if let Some(label) = gold_label(item) {
                scores[usize::from(label)] += PENALTY;
            }
        }
    }

    fn padding(&mut self) -> i32 {
        self.inner.padding()
    }
}
