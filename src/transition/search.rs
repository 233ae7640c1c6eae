//! The derived oracle: a search for a derivation in which every arc is gold, and a word leaves only
//! with its head and all its dependents.
//!
//! A rule that builds an arc or removes a word is taken at once. Other rules branch, in a beam that
//! prefers states with less left to do. On failure the beam widens, and prefers short stacks. Last, as taking a rule at once
//! is not safe for every grammar, the search is repeated without that shortcut.
//!
//! In a partial tree, a word without a gold head may take any head. Such an arc is never taken at once.

use hashbrown::HashSet;

use super::crossing::Crossings;
use super::tree::Tree;
use super::{
    Action, Configuration, Fact, Failure, Label, NO_LABEL, NONE, Oracle, Rule, Slot, View,
};
use crate::hash;
use crate::template::Columns;

const FIRST_WIDTH: usize = 16;
/// What a stack cell, a buffer cell and a pair of crossing arcs count against a state. The first
/// weights find short derivations. They fail by shifting on until words are buried out of reach,
/// which the second guard against.
const WEIGHTS: [[i64; 3]; 2] = [[1, 2, 2], [3, 1, 1]];
/// The states that each of the two searches may make: so many, and so many more for each word.
const MAX_STATES: (usize, usize) = (60_000, 400);

/// What the search needs to know of a rule.
pub(super) struct Effect {
    /// The cells that it does not put back.
    removed: Vec<Slot>,
    /// Whether it reorders words or joins two that are not neighbours. No other rule can change
    /// how many arcs cross.
    pub(super) untangles: bool,
}

impl Effect {
    pub(super) fn of(rule: &Rule) -> Self {
        let (kept, removed): (Vec<_>, _) =
            rule.before().partition(|&slot| rule.after().any(|other| other == slot));
        let place = |slot| rule.before().position(|other| other == slot).unwrap_or(0);
        let reaches = rule.arc.is_some_and(|(head, other)| place(head).abs_diff(place(other)) > 1);
        Self { removed, untangles: reaches || !rule.after().eq(kept) }
    }
}

/// A cell of a stack or buffer. States share the cells beneath their own.
#[derive(Clone, Copy)]
struct Cell {
    word: u32,
    /// [`NO_LABEL`] while it has no head.
    label: Label,
    head: u32,
    /// How many of its gold dependents it has got.
    gold_dependents: u32,
    /// A hash of its arcs that are not gold, if guards can tell those apart.
    free_arcs: u64,
    left: u32,
    right: u32,
    /// Its newest entry in [`Search::dependents`].
    newest: u32,
    below: u32,
    /// These two cover the cells from this one down.
    len: u32,
    hash: u64,
}

/// Cell 0 ends every list, and cell `n` is word `n` as the buffer first holds it.
const END: Cell = Cell {
    word: NONE,
    label: NO_LABEL,
    head: NONE,
    gold_dependents: 0,
    free_arcs: 0,
    left: 0,
    right: 0,
    newest: NONE,
    below: 0,
    len: 0,
    hash: 0,
};

#[derive(Clone, Copy)]
struct State {
    stack: u32,
    buffer: u32,
    mode: u8,
    last: Option<Action>,
    arcs: u32,
    /// The crossing pairs of unbuilt arcs, less those at the start.
    crossings: i64,
    /// Its entry in [`Search::history`].
    step: u32,
}

enum Outcome {
    Found(Vec<Action>),
    /// Every state was tried.
    Exhausted,
    TooNarrow,
    OutOfWork,
}

pub(super) struct Search<'s> {
    oracle: &'s Oracle<'s>,
    tree: &'s Tree,
    columns: &'s Columns,
    cells: Vec<Cell>,
    /// The label of an arc, and the previous arc of its head.
    dependents: Vec<(Label, u32)>,
    /// An action, and the entry before it.
    history: Vec<(Action, u32)>,
    crossings: Crossings<'s>,
    work: usize,
}

impl<'s> Search<'s> {
    pub(super) fn new(oracle: &'s Oracle<'s>, tree: &'s Tree, columns: &'s Columns) -> Self {
        let words = tree.words();
        let mut cells = vec![END; words as usize + 1];
        for word in (1..=words).rev() {
            let below = (word + 1) % (words + 1);
            cells[word as usize] = stacked(Cell { word, ..END }, below, &cells);
        }
        let (dependents, history, crossings) = (Vec::new(), Vec::new(), Crossings::new(tree));
        Self { oracle, tree, columns, cells, dependents, history, crossings, work: 0 }
    }

    /// Adds the states that it makes to `work`.
    pub(super) fn run(mut self, work: &mut usize) -> Result<Vec<Action>, Failure> {
        let mut outcome = Outcome::Exhausted;
        for hasty in [true, false] {
            let limit = self.work + MAX_STATES.0 + MAX_STATES.1 * self.tree.words() as usize;
            let mut width = if hasty && self.tree.is_projective() { 1 } else { FIRST_WIDTH };
            while let Outcome::TooNarrow = {
                outcome = self.beam(width, hasty, limit);
                &outcome
            } {
                width = FIRST_WIDTH.max(4 * width);
            }
            if let Outcome::Found(_) = outcome {
                break;
            }
        }
        *work += self.work;
        match outcome {
            Outcome::Found(actions) => Ok(actions),
            Outcome::Exhausted => Err(Failure::NotDerivable),
            _ => Err(Failure::GaveUp),
        }
    }

    fn beam(&mut self, width: usize, hasty: bool, limit: usize) -> Outcome {
        let (machine, words) = (self.oracle.machine, self.tree.words());
        self.cells.truncate(words as usize + 1);
        self.dependents.clear();
        self.history.clear();
        let stack =
            machine.start.iter().rfold(0, |below, &word| self.push(Cell { word, ..END }, below));
        let (buffer, mode) = (words.min(1), machine.start_mode);
        let start = State { stack, buffer, mode, last: None, arcs: 0, crossings: 0, step: NONE };
        let (mut beam, mut next, mut moves) = (vec![start], Vec::new(), Vec::new());
        let (mut seen, mut pruned) = (HashSet::new(), false);
        while !beam.is_empty() {
            for state in beam.drain(..) {
                if machine.is_final(&Seen(self, &state)) {
                    let actions = (state.arcs == words).then(|| self.actions(state.step));
                    match actions.filter(|actions| self.builds_a_tree(actions)) {
                        Some(actions) => return Outcome::Found(actions),
                        None => continue,
                    }
                }
                self.moves(&state, hasty, &mut moves);
                next.extend(moves.iter().map(|&action| self.apply(&state, action)));
                if self.work > limit {
                    return Outcome::OutOfWork;
                }
            }
            next.sort_by_key(|state| self.cost(state, WEIGHTS[usize::from(width > FIRST_WIDTH)]));
            for state in next.drain(..) {
                if beam.len() == width {
                    pruned = pruned || !seen.contains(&self.key(&state));
                } else if seen.insert(self.key(&state)) {
                    beam.push(state);
                }
            }
        }
        if pruned { Outcome::TooNarrow } else { Outcome::Exhausted }
    }

    /// Gold arcs always do, but the others of a partial tree may close a cycle.
    fn builds_a_tree(&self, actions: &[Action]) -> bool {
        self.tree.is_whole() || {
            let mut config = Configuration::start(self.oracle.machine, self.tree.words() as usize);
            actions.iter().for_each(|&action| config.apply(self.oracle.machine, action));
            config.holds_a_tree()
        }
    }

    fn cost(&self, state: &State, [stack, buffer, crossing]: [i64; 3]) -> i64 {
        let len = |cell: u32| i64::from(self.cells[cell as usize].len);
        stack * len(state.stack) + buffer * len(state.buffer) + crossing * state.crossings
    }

    /// The cells and which of them have heads tell all about the gold arcs.
    fn key(&self, state: &State) -> u64 {
        let last = state.last.filter(|_| self.oracle.machine.reads_last());
        let last =
            last.map_or(0, |last| 1 << 24 | u64::from(last.label) << 8 | u64::from(last.rule));
        let [stack, buffer] =
            [state.stack, state.buffer].map(|cell| self.cells[cell as usize].hash);
        hash::combine(hash::combine(hash::mix(stack), buffer), last << 8 | u64::from(state.mode))
    }

    fn actions(&self, step: u32) -> Vec<Action> {
        let entry = |step: u32| self.history.get(step as usize);
        let entries = std::iter::successors(entry(step), |own| entry(own.1));
        let mut actions: Vec<_> = entries.map(|own| own.0).collect();
        actions.reverse();
        actions
    }

    /// The index of the cell in a slot.
    fn find(&self, state: &State, slot: Slot) -> u32 {
        let top = if matches!(slot, Slot::Stack(_)) { state.stack } else { state.buffer };
        (0..slot.depth()).fold(top, |cell, _| self.cells[cell as usize].below)
    }

    fn cell(&self, state: &State, slot: Slot) -> Cell {
        self.cells[self.find(state, slot) as usize]
    }

    /// The actions that keep the gold tree within reach, as far as one can see at a glance.
    fn moves(&self, state: &State, hasty: bool, moves: &mut Vec<Action>) {
        moves.clear();
        let rules = self.oracle.machine.rules.iter().zip(&self.oracle.effects);
        for (index, (rule, effect)) in rules.enumerate().filter(|(_, (rule, _))| !rule.padding) {
            let (mut label, mut is_gold) = (NO_LABEL, true);
            if let Some((head, dependent)) = rule.arc {
                let (head, dependent) = (self.cell(state, head), self.cell(state, dependent));
                if !self.may_attach(&head, &dependent) {
                    continue;
                }
                let gold = self.tree.arc(dependent.word);
                (label, is_gold) = (gold.1, gold.0 != NONE);
            }
            let is_finished = |&slot: &Slot| {
                let cell = self.cell(state, slot);
                let (gains, attaches) =
                    rule.arc.map_or((false, false), |arc| (arc.0 == slot, arc.1 == slot));
                cell.word != NONE
                    && (attaches || cell.label != NO_LABEL || cell.word == 0)
                    && (cell.gold_dependents + u32::from(gains && is_gold)) as usize
                        == self.tree.dependents(cell.word).len()
            };
            if effect.removed.iter().all(is_finished)
                && let Some(action) = self.oracle.allowed(index, label, &Seen(self, state))
            {
                if hasty && is_gold && (rule.arc.is_some() || !effect.removed.is_empty()) {
                    moves.clear();
                    return moves.push(action);
                }
                moves.push(action);
            }
        }
    }

    /// Whether the arc is gold, or else gives a free word its head without making a second root.
    fn may_attach(&self, head: &Cell, dependent: &Cell) -> bool {
        let fits = match self.tree.arc(dependent.word).0 {
            NONE if [0, NONE].contains(&dependent.word) || head.word == NONE => false,
            NONE => head.word > 0 || (head.right == 0 && self.tree.dependents(0).is_empty()),
            gold => gold == head.word,
        };
        fits && dependent.label == NO_LABEL
    }

    fn apply(&mut self, state: &State, action: Action) -> State {
        let rule = &self.oracle.machine.rules[usize::from(action.rule)];
        self.work += 1;
        self.history.push((action, state.step));
        let mut new = State {
            stack: self.find(state, Slot::Stack(rule.pop)),
            buffer: self.find(state, Slot::Buffer(rule.take)),
            mode: rule.mode.unwrap_or(state.mode),
            last: Some(action),
            arcs: state.arcs + u32::from(rule.arc.is_some()),
            crossings: state.crossings,
            step: self.history.len() as u32 - 1,
        };
        if self.oracle.effects[usize::from(action.rule)].untangles {
            new.crossings += self.change_in_crossings(state, rule);
        }
        for &slot in rule.push.iter().rev() {
            new.stack = self.put_back(state, action, slot, new.stack);
        }
        for &slot in rule.unread.iter().rev() {
            new.buffer = self.put_back(state, action, slot, new.buffer);
        }
        new
    }

    /// Puts the cell of `slot`, as the action leaves it, on top of `below`.
    fn put_back(&mut self, state: &State, action: Action, slot: Slot, below: u32) -> u32 {
        let mut cell = self.cell(state, slot);
        match self.oracle.machine.rules[usize::from(action.rule)].arc {
            _ if cell.word == NONE => return below,
            Some((head, dependent)) if head == slot => {
                let dependent = self.cell(state, dependent).word;
                let is_left = dependent < cell.word;
                match self.tree.arc(dependent).0 {
                    NONE => cell.free_arcs ^= self.free_arc(cell.word, dependent),
                    _ => cell.gold_dependents += 1,
                }
                *(if is_left { &mut cell.left } else { &mut cell.right }) += 1;
                self.dependents.push((action.label, cell.newest));
                cell.newest = self.dependents.len() as u32 - 1;
            }
            Some((head, dependent)) if dependent == slot => {
                (cell.head, cell.label) = (self.cell(state, head).word, action.label);
                if self.tree.arc(cell.word).0 == NONE {
                    cell.free_arcs ^= self.free_arc(cell.head, cell.word);
                }
            }
            _ => {}
        }
        self.push(cell, below)
    }

    fn free_arc(&self, head: u32, dependent: u32) -> u64 {
        let is_read = self.oracle.machine.reads().iter().any(|&(_, fact)| fact != Fact::Word);
        if is_read { hash::combine(hash::mix(head.into()), dependent.into()) } else { 0 }
    }

    fn push(&mut self, cell: Cell, below: u32) -> u32 {
        self.cells.push(stacked(cell, below, &self.cells));
        self.cells.len() as u32 - 1
    }

    fn change_in_crossings(&mut self, state: &State, rule: &Rule) -> i64 {
        let words = self.tree.words();
        // The cells above those that no rule has touched yet.
        let moved = |top: u32| {
            let cells =
                std::iter::successors(Some(top), |&cell| Some(self.cells[cell as usize].below));
            cells.take_while(|&cell| cell > words).map(|cell| self.cells[cell as usize])
        };
        let unread = moved(state.buffer).last().map_or(state.buffer, |cell| cell.below);
        let place = |cell: Cell| (cell.word, cell.label == NO_LABEL);
        self.crossings.arrange(
            moved(state.stack).map(place),
            moved(state.buffer).map(place),
            unread,
        );
        let word = |slot| self.cell(state, slot).word;
        let mut window = [[NONE; 2 * Slot::REACH as usize]; 2];
        window[0].iter_mut().zip(rule.before()).for_each(|(own, slot)| *own = word(slot));
        window[1].iter_mut().zip(rule.after()).for_each(|(own, slot)| *own = word(slot));
        let attached = rule.arc.map(|(_, dependent)| word(dependent));
        let (change, work) = self.crossings.change(&window[0], &window[1], attached);
        self.work += work / 64;
        change
    }
}

fn stacked(cell: Cell, below: u32, cells: &[Cell]) -> Cell {
    let under = &cells[below as usize];
    let own = u64::from(cell.word) << 1 | u64::from(cell.label == NO_LABEL);
    Cell {
        below,
        len: under.len + 1,
        hash: hash::combine(under.hash, own ^ cell.free_arcs),
        ..cell
    }
}

struct Seen<'s>(&'s Search<'s>, &'s State);

impl View for Seen<'_> {
    fn fact(&self, slot: Slot, fact: Fact) -> u32 {
        let cell = self.0.cell(self.1, slot);
        match fact {
            _ if cell.word == NONE => NONE,
            Fact::Word => cell.word,
            Fact::Head | Fact::Label if cell.label == NO_LABEL => NONE,
            Fact::Head => cell.head,
            Fact::Label => cell.label.into(),
            Fact::LeftCount => cell.left,
            Fact::RightCount => cell.right,
            Fact::HasDependent(label) => {
                let arc = |index: u32| self.0.dependents.get(index as usize);
                let mut arcs = std::iter::successors(arc(cell.newest), |own| arc(own.1));
                arcs.any(|own| own.0 == label).into()
            }
        }
    }

    fn attribute(&self, word: u32, attribute: usize) -> u32 {
        self.0.columns.get(word, attribute)
    }

    fn mode(&self) -> u8 {
        self.1.mode
    }

    fn last(&self) -> Option<Action> {
        self.1.last
    }
}
