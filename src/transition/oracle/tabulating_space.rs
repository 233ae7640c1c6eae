//! The states of the oracle's search for a grammar of the tabulating engine. They share their cells, and no
//! word is removed before it has its head and all its dependents.

use super::base::{Oracle, Target};
use super::crossing::Crossings;
use super::search::{DerivationSpace, History};
use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, MAX_CANDIDATES, NO_LABEL, Readings};
use crate::hash;
use crate::transition::gold_tree::GoldTree;
use crate::transition::machine::{
    Action, CellFact, MISSING, NO_INDEX, PredicateCall, Slot, TransitionRule, View, WordFacts,
};
use crate::transition::run::Runner;

/// A word on a stack or buffer. These are persistent linked lists, linked by index through `below`.
#[derive(Clone, Copy)]
struct Cell {
    word: u32,
    /// [`NO_LABEL`] while it has no head.
    label: Label,
    head: u32,
    /// The ranks of its tag and of its head's.
    ranks: [u8; 2],
    /// How many of its gold dependents it has got.
    gold_dependents: u32,
    /// A hash of its arcs that are not gold, if guards can tell those apart.
    free_arcs: u64,
    left: u32,
    right: u32,
    /// Its newest entry in [`TabulatingSpace::dependents`].
    newest: u32,
    below: u32,
    /// The number of cells from this one down, and their hash.
    len: u32,
    hash: u64,
}

/// Cell 0 ends every list, and cell `n` is word `n` as the buffer first holds it.
const END: Cell = Cell {
    word: NO_WORD,
    label: NO_LABEL,
    head: NO_WORD,
    ranks: [0; 2],
    gold_dependents: 0,
    free_arcs: 0,
    left: 0,
    right: 0,
    newest: NO_INDEX,
    below: 0,
    len: 0,
    hash: 0,
};

#[derive(Clone, Copy)]
pub(super) struct SearchState {
    stack: u32,
    buffer: u32,
    mode: u8,
    last: Option<Action>,
    arcs: u32,
    /// The number of crossing pairs of unbuilt gold arcs, relative to the start, so it may be negative.
    crossings: i64,
    /// Its entry in [`TabulatingSpace::history`].
    history: u32,
}

pub(super) struct TabulatingSpace<'s> {
    oracle: &'s Oracle<'s>,
    target: &'s Target<'s>,
    tree: &'s GoldTree,
    runner: &'s Runner<'s>,
    cells: Vec<Cell>,
    /// The label of an arc, and the previous arc of its head.
    dependents: Vec<(Label, u32)>,
    history: History,
    crossings: Crossings<'s>,
    moves: Vec<Action>,
    work: usize,
}

impl DerivationSpace for TabulatingSpace<'_> {
    type State = SearchState;

    fn start(&mut self) -> SearchState {
        let (machine, words) = (self.oracle.machine, self.tree.words());
        self.cells.truncate(words as usize + 1);
        self.dependents.clear();
        self.history = History::default();
        let stack =
            machine.start.iter().rfold(0, |below, &word| self.push(Cell { word, ..END }, below));
        let (buffer, mode, history) = (words.min(1), machine.start_mode, History::START);
        SearchState { stack, buffer, mode, last: None, arcs: 0, crossings: 0, history }
    }

    fn expand(
        &mut self,
        state: &SearchState,
        is_greedy: bool,
        next: &mut Vec<SearchState>,
    ) -> Option<Vec<Action>> {
        if self.oracle.machine.is_final(&StateView(self, state)) {
            return self.derivation(state);
        }
        let mut moves = std::mem::take(&mut self.moves);
        self.moves(state, is_greedy, &mut moves);
        next.extend(moves.iter().map(|&action| self.apply(state, action)));
        self.moves = moves;
        None
    }

    fn measures(&self, state: &SearchState) -> [i64; 3] {
        let len = |cell: u32| i64::from(self.cells[cell as usize].len);
        [len(state.stack), len(state.buffer), state.crossings]
    }

    /// Its cells, and which of them have heads, determine the gold arcs built.
    fn key(&self, state: &SearchState) -> u64 {
        let last = state.last.filter(|_| self.oracle.machine.reads_last());
        let last =
            last.map_or(0, |last| 1 << 24 | u64::from(last.label) << 8 | u64::from(last.rule));
        let [stack, buffer] =
            [state.stack, state.buffer].map(|cell| self.cells[cell as usize].hash);
        hash::combine(hash::combine(hash::mix(stack), buffer), last << 8 | u64::from(state.mode))
    }

    fn work(&self) -> usize {
        self.work
    }
}

impl<'s> TabulatingSpace<'s> {
    pub(super) fn new(
        oracle: &'s Oracle<'s>,
        target @ Target { tree, runner, .. }: &'s Target,
    ) -> Self {
        let words = tree.words();
        let mut cells = vec![END; words as usize + 1];
        for word in (1..=words).rev() {
            let below = (word + 1) % (words + 1);
            cells[word as usize] = stacked(Cell { word, ..END }, below, &cells);
        }
        let ((dependents, history, moves), crossings) = (Default::default(), Crossings::new(tree));
        Self { oracle, target, tree, runner, cells, dependents, history, crossings, moves, work: 0 }
    }

    /// The derivation of a final state, if it has all arcs. Gold arcs always make a tree, but the free arcs
    /// of a partial tree may close a cycle.
    fn derivation(&self, state: &SearchState) -> Option<Vec<Action>> {
        let actions = || self.history.actions(state.history);
        match self.tree.words() - state.arcs {
            0 if self.tree.is_whole() => Some(actions()),
            0 | 1 => {
                Some(actions()).filter(|it| self.oracle.builds(self.tree, &self.runner.after(it)))
            }
            _ => None,
        }
    }

    fn find(&self, state: &SearchState, slot: Slot) -> u32 {
        let top = if matches!(slot, Slot::Stack(_)) { state.stack } else { state.buffer };
        (0..slot.depth()).fold(top, |cell, _| self.cells[cell as usize].below)
    }

    fn cell(&self, state: &SearchState, slot: Slot) -> Cell {
        self.cells[self.find(state, slot) as usize]
    }

    /// The allowed actions that build no wrong arc and remove no word that still lacks an arc.
    fn moves(&self, state: &SearchState, is_greedy: bool, moves: &mut Vec<Action>) {
        moves.clear();
        let rules = self.oracle.machine.rules.iter().zip(&self.oracle.effects);
        let is_tried = |rule: &TransitionRule| !rule.padding && rule.rank.unwrap_or(0) == 0;
        for (index, (rule, effect)) in rules.enumerate().filter(|(_, (rule, _))| is_tried(rule)) {
            let (mut label, mut is_gold) = (NO_LABEL, true);
            if let Some((head, dependent)) = rule.arc {
                let (head, dependent) = (self.cell(state, head), self.cell(state, dependent));
                if !self.may_attach(&head, &dependent) {
                    continue;
                }
                let gold = self.tree.arc(dependent.word);
                (label, is_gold) = (gold.1, gold.0 != NO_WORD);
            }
            let is_finished = |&slot: &Slot| {
                let cell = self.cell(state, slot);
                let (gains, attaches) =
                    rule.arc.map_or((false, false), |arc| (arc.0 == slot, arc.1 == slot));
                cell.word != NO_WORD
                    && (attaches || cell.label != NO_LABEL || cell.word == 0)
                    && (cell.gold_dependents + u32::from(gains && is_gold)) as usize
                        == self.tree.dependents(cell.word).len()
            };
            if effect.removed.iter().all(is_finished)
                && let Some(action) = self.action(state, index, label)
            {
                if is_greedy && is_gold && (rule.arc.is_some() || !effect.removed.is_empty()) {
                    moves.clear();
                    return moves.push(action);
                }
                moves.push(action);
            }
        }
    }

    /// The action of the rule at `index`, if it is allowed. If the rule chooses a tag, it is that of the best rank.
    fn action(&self, state: &SearchState, index: usize, label: Label) -> Option<Action> {
        let allowed = |rank: u8| {
            self.oracle.allowed(index + usize::from(rank), label, &StateView(self, state))
        };
        let Some(slot) = self.oracle.machine.rules[index].tagged else { return allowed(0) };
        let ranks = (0..MAX_CANDIDATES).filter(|&rank| allowed(rank).is_some());
        allowed(
            ranks
                .min_by_key(|&rank| self.target.order_of_tag(self.cell(state, slot).word, rank))?,
        )
    }

    /// Whether the arc is gold, or else gives a free word its head without making a second root.
    fn may_attach(&self, head: &Cell, dependent: &Cell) -> bool {
        let fits = match self.tree.head(dependent.word) {
            NO_WORD if [0, NO_WORD].contains(&dependent.word) || head.word == NO_WORD => false,
            NO_WORD => head.word > 0 || (head.right == 0 && self.tree.dependents(0).is_empty()),
            gold => gold == head.word,
        };
        fits && dependent.label == NO_LABEL
    }

    fn apply(&mut self, state: &SearchState, action: Action) -> SearchState {
        let rule = self.oracle.machine.rule(action);
        self.work += 1;
        let history = self.history.push(action, state.history);
        let mut new = SearchState {
            stack: self.find(state, Slot::Stack(rule.pop)),
            buffer: self.find(state, Slot::Buffer(rule.take)),
            mode: rule.mode.unwrap_or(state.mode),
            last: Some(action),
            arcs: state.arcs + u32::from(rule.arc.is_some()),
            crossings: state.crossings,
            history,
        };
        if self.oracle.effects[usize::from(action.rule)].may_cross {
            new.crossings += self.change_in_crossings(state, rule);
        }
        for &slot in rule.push.iter().rev() {
            new.stack = self.put_back(state, action, slot, new.stack);
        }
        for &slot in rule.put_back.iter().rev() {
            new.buffer = self.put_back(state, action, slot, new.buffer);
        }
        new
    }

    /// Puts the cell of `slot`, as the action leaves it, on top of `below`.
    fn put_back(&mut self, state: &SearchState, action: Action, slot: Slot, below: u32) -> u32 {
        let rule = self.oracle.machine.rule(action);
        let rank = |slot| {
            rule.rank
                .filter(|_| rule.tagged == Some(slot))
                .unwrap_or(self.cell(state, slot).ranks[0])
        };
        let mut cell = self.cell(state, slot);
        cell.ranks = [
            rank(slot),
            rule.arc.filter(|arc| arc.1 == slot).map_or(cell.ranks[1], |arc| rank(arc.0)),
        ];
        match rule.arc {
            _ if cell.word == NO_WORD => return below,
            Some((head, dependent)) if head == slot => {
                let dependent = self.cell(state, dependent).word;
                let is_left = dependent < cell.word;
                match self.tree.head(dependent) {
                    NO_WORD => cell.free_arcs ^= self.free_arc(cell.word, dependent),
                    _ => cell.gold_dependents += 1,
                }
                *(if is_left { &mut cell.left } else { &mut cell.right }) += 1;
                self.dependents.push((action.label, cell.newest));
                cell.newest = self.dependents.len() as u32 - 1;
            }
            Some((head, dependent)) if dependent == slot => {
                (cell.head, cell.label) = (self.cell(state, head).word, action.label);
                if self.tree.head(cell.word) == NO_WORD {
                    cell.free_arcs ^= self.free_arc(cell.head, cell.word);
                }
            }
            _ => {}
        }
        self.push(cell, below)
    }

    fn free_arc(&self, head: u32, dependent: u32) -> u64 {
        let is_read = self.oracle.machine.reads().iter().any(|&(_, fact)| fact != CellFact::Word);
        if is_read { hash::combine(hash::mix(head.into()), dependent.into()) } else { 0 }
    }

    fn push(&mut self, cell: Cell, below: u32) -> u32 {
        self.cells.push(stacked(cell, below, &self.cells));
        self.cells.len() as u32 - 1
    }

    fn change_in_crossings(&mut self, state: &SearchState, rule: &TransitionRule) -> i64 {
        let words = self.tree.words();
        // Cells up to index `words` are the initial buffer, so these are the cells that rules have moved.
        let moved = |top: u32| {
            let cells =
                std::iter::successors(Some(top), |&cell| Some(self.cells[cell as usize].below));
            cells.take_while(|&cell| cell > words).map(|cell| self.cells[cell as usize])
        };
        let untouched = moved(state.buffer).last().map_or(state.buffer, |cell| cell.below);
        let lacks_head = |cell: Cell| (cell.word, cell.label == NO_LABEL);
        let (stack, buffer) = (moved(state.stack), moved(state.buffer));
        self.crossings.arrange(stack.map(lacks_head), buffer.map(lacks_head), untouched);
        let word = |slot| self.cell(state, slot).word;
        let mut window = [[NO_WORD; 2 * Slot::REACH as usize]; 2];
        window[0].iter_mut().zip(rule.before()).for_each(|(entry, slot)| *entry = word(slot));
        window[1].iter_mut().zip(rule.after()).for_each(|(entry, slot)| *entry = word(slot));
        let attached = rule.arc.map(|(_, dependent)| word(dependent));
        let change = self.crossings.change(&window[0], &window[1], attached);
        self.work += self.crossings.work / 64;
        change
    }
}

fn stacked(cell: Cell, below: u32, cells: &[Cell]) -> Cell {
    let under = &cells[below as usize];
    let word = u64::from(cell.word) << 1 | u64::from(cell.label == NO_LABEL);
    let hash = hash::combine(under.hash, word ^ cell.free_arcs);
    Cell { below, len: under.len + 1, hash, ..cell }
}

struct StateView<'s>(&'s TabulatingSpace<'s>, &'s SearchState);

impl WordFacts for StateView<'_> {
    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.0.runner.attribute(word, attribute)
    }

    fn holds(&self, call: &PredicateCall, words: &[u32]) -> bool {
        self.0.runner.holds(call, words)
    }
}

impl View for StateView<'_> {
    fn fact(&self, slot: Slot, fact: CellFact) -> u32 {
        let cell = self.0.cell(self.1, slot);
        match fact {
            _ if cell.word == NO_WORD => MISSING,
            CellFact::Word => cell.word,
            CellFact::Head | CellFact::HeadReading | CellFact::Label if cell.label == NO_LABEL => {
                MISSING
            }
            CellFact::Reading => Readings::of(self.0.runner.words).number(cell.word, cell.ranks[0]),
            CellFact::HeadReading => {
                Readings::of(self.0.runner.words).number(cell.head, cell.ranks[1])
            }
            CellFact::Head => cell.head,
            CellFact::Label => cell.label.into(),
            CellFact::LeftCount => cell.left,
            CellFact::RightCount => cell.right,
            CellFact::HasDependent(label) => {
                let arc = |index: u32| self.0.dependents.get(index as usize);
                let mut arcs = std::iter::successors(arc(cell.newest), |newer| arc(newer.1));
                arcs.any(|arc| arc.0 == label).into()
            }
        }
    }

    fn mode(&self) -> u8 {
        self.1.mode
    }

    fn last(&self) -> Option<Action> {
        self.1.last
    }
}
