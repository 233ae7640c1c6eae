//! Changes a finished tree until it keeps the constraints, at the least cost that a local search finds.
//!
//! Most trees break nothing, and cost one check. For each violation, the edits of its words are tried from
//! the cheapest on, until one leaves fewer violations than before. An edit that only trades the violation
//! for others is followed up by further edits, and wins if the whole chain is cheaper. If no such chain is
//! found, a phrase is flattened first.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use hashbrown::HashMap;

use super::Enforced;
use super::checker::{Found, Tree};
use super::choices::Choices;
use super::editor::Editor;
use super::edits::{Change, Cheapest, Edit};
use super::interpreter::Budget;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::logic::Fault;
use crate::progress::Observer;

/// The most steps of checking for a sentence, and the further ones for each of its words.
const STEPS: usize = 20_000_000;
const STEPS_PER_WORD: usize = 100_000;
/// An edit is judged by the violations within this many words of the one that it mends, so that the time
/// for a long sentence stays linear. The next round sees what it did further away.
const REACH: u32 = 40;
const MAX_ROUNDS: usize = 8;
/// An edit that causes other violations is followed up by edits that mend them, and those in turn, this
/// many levels deep. Each level follows up only the few edits that cause the fewest.
const MAX_DEPTH: usize = 2;
const FOLLOWED_UP: usize = 4;

impl Enforced {
    /// Mends the violations in `sentence`, whose heads make a tree and still do afterwards. One that no
    /// chain of `choices` mends stays. It returns false if it had to stop early, because a constraint took
    /// too much work or failed.
    pub(crate) fn repair(
        &self,
        sentence: &mut Sentence,
        choices: Choices,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let budget = Budget::new(STEPS + STEPS_PER_WORD * sentence.words.len());
        let (editor, (edits, latest, traded)) = (Editor::new(sentence), Default::default());
        Repair { enforced: self, editor, choices, budget, reserve: 0, edits, latest, traded }
            .run(observer)
    }
}

struct Repair<'a, 'c> {
    enforced: &'a Enforced,
    editor: Editor<'a>,
    choices: Choices<'c>,
    budget: Budget,
    /// No edit is followed up once only this many steps are left, so that one violation cannot use up the
    /// steps that the others need.
    reserve: usize,
    /// The edits of each word that has been looked at, by its position: those of its arc under the head
    /// that it had, and those of its tag under `None`.
    edits: HashMap<(u32, Option<u32>), Vec<Edit>>,
    /// The last region that was checked. In a sentence of ordinary length, all regions are the same.
    latest: Option<Region>,
    /// The violations that the edits on trial have traded for others. A follow-up must not bring them back.
    traded: Vec<Found>,
}

/// The part of the sentence in which a chain of edits is judged, and the violations that it had.
struct Region {
    starts: RangeInclusive<u32>,
    violations: Vec<Found>,
}

/// Edits that together lower the number of violations, in order.
struct Chain {
    edits: Vec<Edit>,
    cost: f32,
    /// The violations that the region has after them.
    left: Vec<Found>,
}

impl Repair<'_, '_> {
    /// Returns false if a constraint has failed, or the budget is spent.
    fn run(&mut self, observer: &dyn Observer) -> Result<bool> {
        for _ in 0..MAX_ROUNDS {
            let Ok(violations) = self.violations(1..=self.editor.tree().index.words()) else {
                return Ok(false);
            };
            let mut has_changed = false;
            for (done, violation) in violations.iter().enumerate() {
                observer.poll()?;
                let left = self.budget.left();
                self.reserve = left - left / (2 * (violations.len() - done));
                let Ok(is_mended) = self.mend(violation) else { return Ok(false) };
                has_changed |= is_mended;
            }
            if !has_changed {
                break;
            }
        }
        Ok(true)
    }

    /// Applies the cheapest chain of edits that mends `violation`, and says whether there is one. An earlier
    /// chain may have mended it already.
    fn mend(&mut self, violation: &Found) -> Result<bool, Fault> {
        let words = || violation.words.iter().chain([&violation.start]).copied();
        let (first, last) = (words().min().unwrap_or(1), words().max().unwrap_or(1));
        let starts = first.saturating_sub(REACH).max(1)
            ..=(last + REACH).min(self.editor.tree().index.words());
        let region = Region { violations: self.violations(starts.clone())?, starts };
        if !contains(&region.violations, violation) {
            return Ok(false);
        }
        let chain = match self.cheapest(violation, &region, f32::INFINITY, MAX_DEPTH)? {
            None => self.by_flattening(violation, &region)?,
            found => found,
        };
        let Some(chain) = chain else { return Ok(false) };
        for edit in chain.edits {
            self.apply(edit)?;
        }
        self.editor.commit();
        self.latest = Some(Region { violations: chain.left, ..region });
        Ok(true)
    }

    /// The violations that the tree has at `starts`, when no edit is on trial.
    fn violations(&mut self, starts: RangeInclusive<u32>) -> Result<Vec<Found>, Fault> {
        let violations = match self.latest.take().filter(|latest| latest.starts == starts) {
            Some(latest) => latest.violations,
            None => self.find(starts.clone(), None)?,
        };
        self.latest = Some(Region { starts, violations: violations.clone() });
        Ok(violations)
    }

    /// The cheapest chain of edits that costs less than `bound`, mends `violation`, and leaves `region` with
    /// fewer violations than it has. Edits that cause other violations may be nested `depth` deep.
    fn cheapest(
        &mut self,
        violation: &Found,
        region: &Region,
        mut bound: f32,
        depth: usize,
    ) -> Result<Option<Chain>, Fault> {
        let (mut best, mut trades) = (None, Vec::new());
        let mut edits = self.edits_for(violation, bound)?;
        while let Some(Cheapest(edit)) = edits.pop() {
            let left = self.trying(|this| {
                if !this.apply(edit)? || this.holds(violation)? {
                    return Ok(None);
                }
                this.find(region.starts.clone(), None).map(Some)
            })?;
            let Some(left) = left.filter(|left| !self.traded.iter().any(|old| contains(left, old)))
            else {
                continue;
            };
            let chain = Chain { edits: vec![edit], cost: edit.cost, left };
            if chain.left.len() < region.violations.len() {
                (best, bound) = (Some(chain), edit.cost);
                break;
            }
            // Many labels lead to the same violations, and the cheapest stands for them all.
            let is_alike = |other: &Chain| {
                other.left.iter().map(Found::key).eq(chain.left.iter().map(Found::key))
            };
            if depth > 0 && !trades.iter().any(is_alike) {
                trades.push(chain);
            }
        }
        trades.sort_by_key(|chain| chain.left.len());
        trades.truncate(FOLLOWED_UP);
        for trade in trades {
            if self.budget.left() <= self.reserve {
                break;
            }
            // A deep search is worth its time only while there is no other way.
            let depth = if best.is_some() { 0 } else { depth - 1 };
            if let Some(chain) =
                self.trying(|this| this.follow_up(trade, violation, region, bound, depth))?
            {
                bound = chain.cost;
                best = Some(chain);
            }
        }
        Ok(best)
    }

    /// The last resort: flattens the smallest phrase around `violation` in which it can then be mended. A
    /// flat tree has no crossing arcs and no dependents of function words, so UD's constraints always can be.
    fn by_flattening(
        &mut self,
        violation: &Found,
        region: &Region,
    ) -> Result<Option<Chain>, Fault> {
        let mut word = self.editor.tree().index.head(violation.words[0]);
        while word != 0 {
            let edit = Edit { word, change: Change::Flatten, cost: 0.0 };
            let left = self.trying(|this| match this.apply(edit)? {
                true => this.find(region.starts.clone(), None).map(Some),
                false => Ok(None),
            })?;
            if let Some(left) = left {
                let chain = Chain { edits: vec![edit], cost: edit.cost, left };
                let chain =
                    self.trying(|this| this.follow_up(chain, violation, region, f32::INFINITY, 0))?;
                if chain.is_some() {
                    return Ok(chain);
                }
            }
            word = self.editor.tree().index.head(word);
        }
        Ok(None)
    }

    /// Makes the edits of `chain`, and extends it until `violation` is gone and `region` has fewer than it
    /// had. For that it mends the violations that the edits have caused.
    fn follow_up(
        &mut self,
        mut chain: Chain,
        violation: &Found,
        region: &Region,
        bound: f32,
        depth: usize,
    ) -> Result<Option<Chain>, Fault> {
        let mut made = 0;
        loop {
            let remains = contains(&chain.left, violation);
            if !remains && chain.left.len() < region.violations.len() {
                return Ok(Some(chain));
            }
            for &edit in &chain.edits[made..] {
                self.apply(edit)?;
            }
            made = chain.edits.len();
            let now = Region { starts: region.starts.clone(), violations: chain.left };
            let new = now.violations.iter().find(|found| !contains(&region.violations, found));
            let Some(next) = remains.then_some(violation).or(new) else { return Ok(None) };
            self.traded.push(violation.clone());
            let more = self.cheapest(next, &now, bound - chain.cost, depth)?;
            self.traded.pop();
            let Some(more) = more else { return Ok(None) };
            chain.edits.extend(more.edits);
            (chain.cost, chain.left) = (chain.cost + more.cost, more.left);
        }
    }

    /// The edits of the words of `violation` that cost less than `bound`. There are hundreds, of which few
    /// are tried, so a heap is quicker than sorting them.
    fn edits_for(&mut self, violation: &Found, bound: f32) -> Result<BinaryHeap<Cheapest>, Fault> {
        let Self { enforced, editor, choices, edits, budget, .. } = self;
        let Tree { sentence, index: tree } = editor.tree();
        let may_read_tags = enforced.constraints.compiled.list[violation.constraint].may_read_tags;
        let mut cheap = Vec::new();
        for &word in &violation.words {
            for head in [Some(tree.head(word))].into_iter().chain(may_read_tags.then_some(None)) {
                let edits = edits.entry((word, head)).or_insert_with(|| match head {
                    Some(_) => choices.arc_edits(word, sentence, tree, &enforced.prior),
                    None => choices.tag_edits(word, sentence),
                });
                budget.spend(edits.len())?;
                cheap.reserve(edits.len());
                for &edit in edits.iter().filter(|edit| edit.cost < bound) {
                    cheap.push(Cheapest(edit));
                }
            }
        }
        Ok(cheap.into())
    }

    /// Calls `look`, and then takes back the edits that it has made.
    fn trying<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.editor.mark();
        let seen = look(self);
        self.editor.undo(mark);
        seen
    }

    /// Makes `edit`, and says whether that was possible.
    fn apply(&mut self, edit: Edit) -> Result<bool, Fault> {
        let has_moved = self.editor.apply(edit, &mut self.choices);
        if has_moved == Some(true) {
            self.budget.spend(4 * self.editor.tree().sentence.words.len())?;
        }
        Ok(has_moved.is_some())
    }

    fn holds(&mut self, violation: &Found) -> Result<bool, Fault> {
        let found = self.find(violation.start..=violation.start, Some(violation.constraint))?;
        Ok(contains(&found, violation))
    }

    fn find(
        &mut self,
        starts: RangeInclusive<u32>,
        only: Option<usize>,
    ) -> Result<Vec<Found>, Fault> {
        let (Enforced { constraints, checker, .. }, tree) = (self.enforced, self.editor.tree());
        checker.find(&constraints.compiled, tree, (starts, only), &mut self.budget)
    }
}

/// Whether `violation` is among the `sorted` ones.
fn contains(sorted: &[Found], violation: &Found) -> bool {
    sorted.binary_search_by_key(&violation.key(), Found::key).is_ok()
}
