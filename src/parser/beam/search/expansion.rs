//! A whole configuration of the general engine, with the instances of the rules that might apply to it.
//!
//! Templates read an instance through a window of cells around its *focus*, the words `l0` and `r0`.
//! Instances with the same focus share one window, and are scored together as the rules of an item are.

use std::cell::OnceCell;

use super::cells::{CellId, Cells, ItemState};
use crate::corpus::indexed_tree::NO_WORD;
use crate::hash;
use crate::parser::beam::compile::{Engine, WindowCell, action_code};
use crate::transition::{
    Action, Configuration, Instance, Joinable, Outcome, Parameter, RuleFocus, Situation, locate,
};

/// An instance looks for a window to share among this many of the first.
const SHARED_FOCI: usize = 4;
/// For a rightward and a leftward arc, numbers that no rule and no parameter adds to the keys of features.
const DIRECTION_KEYS: [u64; 2] = [2 << 40, 3 << 40];
/// Ends the list of the instances of a focus.
const END: u32 = u32::MAX;

pub(crate) struct Focus {
    pub(super) state: ItemState,
    words: [u32; 2],
    /// What is added to the keys of its features, so that instances which templates cannot tell apart
    /// have weights of their own.
    pub(crate) key_offset: u64,
    /// A hash of all that templates can read of it.
    pub(crate) digest: u64,
    /// A bit for the rule of each of its instances, and the index of the last of those.
    rules: u32,
    newest: u32,
}

/// An instance, and what the whole guard says of it once that has been asked.
pub(crate) struct Possible {
    pub(crate) instance: Instance,
    outcome: OnceCell<Option<Outcome>>,
    focus: u32,
    /// The instance before it that has the same focus.
    previous: u32,
}

pub(crate) struct Expansion {
    pub(crate) configuration: Configuration,
    /// The [`Situation::identity`] of the configuration.
    pub(super) identity: u64,
    /// The present cell of each word, and the sum of those cells' digests.
    cells: Vec<CellId>,
    cell_digest: u64,
    /// The instances in the order of their actions, and their foci. Both are empty until they are listed.
    pub(super) possible: Vec<Possible>,
    pub(super) foci: Vec<Focus>,
    pub(super) is_listed: bool,
}

impl Expansion {
    pub(super) fn start(engine: &Engine, words: u32) -> Self {
        let cells = (0..=words).map(CellId::of_word).collect();
        Self::new(Configuration::start(&engine.machine, words as usize), cells, 0)
    }

    fn new(configuration: Configuration, cells: Vec<CellId>, cell_digest: u64) -> Self {
        let identity = Situation::new(&configuration, None).identity;
        let (possible, foci) = Default::default();
        Self { configuration, identity, cells, cell_digest, possible, foci, is_listed: false }
    }

    pub(crate) fn situation<'a>(&'a self, engine: &'a Engine) -> Situation<'a> {
        let Self { configuration, identity, .. } = self;
        Situation { configuration, identity: *identity, machine: Some(&engine.machine) }
    }

    /// Roughly its size in bytes.
    pub(super) fn bytes(&self) -> usize {
        48 * self.cells.len()
            + size_of::<Possible>() * self.possible.len()
            + size_of::<Focus>() * self.foci.len()
    }

    /// A hash that two items share exactly if nothing can tell them apart. `last` is the action that led here.
    pub(super) fn signature(&self, engine: &Engine, last: Action) -> u64 {
        let with_last = engine.machine.reads_last() || engine.solves_for_configurations;
        let history = self.configuration.digest_of_history(true, with_last);
        let parts = [history, self.cell_digest, (action_code(last) & engine.last_mask).into()];
        parts.into_iter().fold(self.configuration.digest_of_lists(), hash::combine)
    }

    /// A hash of the lists, and of which words have heads. Items that share it are siblings.
    pub(super) fn sibling_key(&self) -> u64 {
        let attached =
            |sum: u64, &head: &u32| sum.wrapping_mul(3).wrapping_add((head != NO_WORD).into());
        hash::combine(
            self.configuration.digest_of_lists(),
            self.configuration.heads().iter().fold(0, attached),
        )
    }

    pub(super) fn find(&self, action: Action) -> Option<&Possible> {
        let order = |action: Action| (action.rule, action.instance);
        let index =
            self.possible.binary_search_by_key(&order(action), |it| order(it.instance.action));
        self.possible.get(index.ok()?)
    }

    pub(super) fn focus_of(&self, possible: &Possible) -> usize {
        possible.focus as usize
    }

    /// The instances of `focus`.
    pub(crate) fn members(&self, focus: &Focus) -> impl Iterator<Item = &Possible> {
        let at = |index: u32| self.possible.get(index as usize);
        std::iter::successors(at(focus.newest), move |later| at(later.previous))
    }

    /// What an instance leads to, if the whole guard allows it.
    pub(crate) fn outcome<'a>(
        &self,
        possible: &'a Possible,
        engine: &Engine,
        cells: &Cells,
    ) -> Option<&'a Outcome> {
        let solve =
            || cells.tables.solver.borrow_mut().outcome(self.situation(engine), &possible.instance);
        possible.outcome.get_or_init(solve).as_ref()
    }

    /// How many of the `wanted` arcs are out of reach, now or `after` an instance with its outcome. `wanted`
    /// gives the head of a position, or [`NO_WORD`].
    pub(crate) fn lost(
        &self,
        joinable: &Joinable,
        after: Option<(Option<[u32; 2]>, &Outcome)>,
        wanted: impl Fn(u32) -> u32,
    ) -> usize {
        let (words, heads) = (self.cells.len() - 1, self.configuration.heads());
        let locations = match after {
            Some((_, outcome)) => locate(outcome.lists.iter().map(Vec::as_slice), words),
            None => locate(self.configuration.lists(), words),
        };
        let attached = after.and_then(|(arc, _)| Some(arc?[1]));
        let is_open = |word: u32| heads[word as usize] == NO_WORD && Some(word) != attached;
        joinable.lost(&locations, |word| if is_open(word) { wanted(word) } else { NO_WORD })
    }

    /// The configuration after an action, and the action's arc. Padding, and an action at which the solver
    /// has failed, change nothing.
    pub(super) fn after(
        &self,
        engine: &Engine,
        action: Action,
        cells: &mut Cells,
    ) -> (Self, Option<[u32; 2]>) {
        let (mut present, mut digest) = (self.cells.clone(), self.cell_digest);
        let taken =
            self.find(action).and_then(|it| Some((&it.instance, self.outcome(it, engine, cells)?)));
        let Some((instance, outcome)) = taken else {
            return (Self::new(self.configuration.clone(), present, digest), None);
        };
        let arc = instance.words.filter(|_| engine.move_of(action).builds_arc);
        let mut replace = |place: &mut CellId, cell: CellId, cells: &Cells| {
            let old = std::mem::replace(place, cell);
            digest = digest.wrapping_add(cells.digest(cell, 0)).wrapping_sub(cells.digest(old, 0));
        };
        if let Some(place) = instance.tagged.map(|word| &mut present[word as usize]) {
            replace(place, cells.choose(engine, *place, engine.move_of(action).rank), cells);
        }
        if let Some(arc) = arc {
            let joined = arc.map(|word| present[word as usize]);
            for (end, word) in arc.into_iter().enumerate() {
                replace(
                    &mut present[word as usize],
                    cells.attach(engine, joined, action, end),
                    cells,
                );
            }
        }
        let next = self.configuration.after_instance(
            &engine.machine,
            instance,
            action.label,
            &outcome.lists,
        );
        (Self::new(next, present, digest), arc)
    }

    /// Lists the instances, and makes a window for each focus. `state` is that of the configuration's node.
    pub(super) fn list(&mut self, engine: &Engine, cells: &Cells, state: ItemState) {
        let Some(general) = &engine.machine.general else { return };
        let mut instances = Vec::new();
        for (_, rule) in engine.machine.rules_for(false).filter(|(rule, _)| !rule.padding) {
            cells
                .tables
                .solver
                .borrow_mut()
                .instances(self.situation(engine), rule, |it| instances.push(it));
        }
        let (lines, usual) = (
            Lines::of(&self.configuration),
            general.focus.map(|it| self.configuration.word_at(it)),
        );
        let (mut possible, mut foci) =
            (Vec::<Possible>::with_capacity(instances.len()), Vec::<Focus>::new());
        for instance in instances {
            let (rule, builds_arc) =
                (instance.action.rule, engine.move_of(instance.action).builds_arc);
            let parameters = || {
                instance.parameters.iter().map(|it| u64::from(it.value())).fold(0, hash::combine)
            };
            let (words, key_offset) = match (general.rules[usize::from(rule)].focus, instance.words)
            {
                (RuleFocus::Computed, Some([head, word])) => (
                    [head.min(word), head.max(word)],
                    hash::mix(DIRECTION_KEYS[usize::from(word < head)]),
                ),
                (RuleFocus::Given { is_reversed }, Some([one, other])) => (
                    if is_reversed { [other, one] } else { [one, other] },
                    if builds_arc { parameters() } else { 0 },
                ),
                _ => (usual, parameters()),
            };
            let fits = |focus: &Focus| {
                let has_parameters =
                    || possible[focus.newest as usize].instance.parameters == instance.parameters;
                (focus.words, focus.key_offset) == (words, key_offset)
                    && focus.rules >> rule & 1 == 0
                    && (!engine.reads_parameters || has_parameters())
            };
            let index = foci.iter().take(SHARED_FOCI).position(fits).unwrap_or_else(|| {
                let window = Focus { state, words, key_offset, digest: 0, rules: 0, newest: END };
                foci.push(self.filled(window, &instance.parameters, &lines, engine, cells));
                foci.len() - 1
            });
            foci[index].rules |= 1 << rule;
            let previous = std::mem::replace(&mut foci[index].newest, possible.len() as u32);
            possible.push(Possible {
                instance,
                outcome: OnceCell::new(),
                focus: index as u32,
                previous,
            });
        }
        (self.possible, self.foci, self.is_listed) = (possible, foci, true);
    }

    /// Gives `focus` the cells that templates name, and its digest.
    fn filled(
        &self,
        mut focus: Focus,
        parameters: &[Parameter],
        lines: &Lines,
        engine: &Engine,
        cells: &Cells,
    ) -> Focus {
        let last = u64::from(action_code(focus.state.last) & engine.last_mask);
        let read =
            parameters.iter().filter(|_| engine.reads_parameters).map(|it| it.value().into());
        let whole = engine.solves_for_configurations.then_some(self.identity);
        let parts = [focus.key_offset, last << 8 | u64::from(focus.state.mode)]
            .into_iter()
            .chain(read)
            .chain(whole);
        let mut digest = parts.fold(cells.tables.identity, hash::combine);
        for (cell, source) in focus.state.window.iter_mut().zip(&engine.window) {
            let word = match *source {
                WindowCell::InList(place) => self.configuration.word_at(place),
                WindowCell::Left(offset) => lines.neighbour(focus.words[0], -isize::from(offset)),
                WindowCell::Right(offset) => lines.neighbour(focus.words[1], offset.into()),
            };
            *cell = self.cells.get(word as usize).copied().unwrap_or(CellId::NONE);
            digest = digest.rotate_left(7).wrapping_add(cells.digest(*cell, 0));
        }
        Focus { digest: hash::mix(digest), ..focus }
    }
}

/// Finds the neighbours of words. A *line* is one stack from its bottom, and then the buffer.
struct Lines<'c> {
    configuration: &'c Configuration,
    /// For each position, the stack of its line and its index in that line, if it is in a list.
    places: Vec<Option<(u8, u32)>>,
}

impl<'c> Lines<'c> {
    /// A word that is in several lists counts as in the buffer, or else in the earliest stack.
    fn of(configuration: &'c Configuration) -> Self {
        let mut places = vec![None; configuration.heads().len()];
        for stack in (0..configuration.lists().count() as u8 - 1).rev() {
            let words = configuration.list(Some(stack)).iter().zip(0..);
            words.for_each(|(&word, index)| places[word as usize] = Some((stack, index)));
        }
        let buffer = configuration.buffer().zip(configuration.list(Some(0)).len() as u32..);
        buffer.for_each(|(word, index)| places[word as usize] = Some((0, index)));
        Self { configuration, places }
    }

    /// The word `offset` places from `word` in its line. A word in no list has the place of its nearest
    /// ancestor that is in one.
    fn neighbour(&self, word: u32, offset: isize) -> u32 {
        if offset == 0 {
            return word;
        }
        let heads = self.configuration.heads();
        let ancestors =
            std::iter::successors(Some(word), |&word| heads.get(word as usize).copied());
        let place = ancestors.take(heads.len()).find_map(|word| *self.places.get(word as usize)?);
        let found = place.and_then(|(stack, index)| {
            let (stack, buffer) =
                (self.configuration.list(Some(stack)), self.configuration.list(None));
            let at = (index as usize).checked_add_signed(offset)?;
            stack.get(at).or_else(|| buffer.iter().nth_back(at - stack.len()))
        });
        found.copied().unwrap_or(NO_WORD)
    }
}
