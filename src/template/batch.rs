//! Computes the feature keys of many states at once.
//!
//! Each value of the templates has a *column*, with a row for each state. A template's keys are the sum of
//! the hashed columns of its parts, which vector instructions add four rows at a time. The keys are the
//! same as those of an [`Extractor`](super::Extractor).

use super::extract::{Derived, each_listed_key};
use super::plan::{Operation, Plan};
use super::valuation::{Valuation, WordSource, hashed};
use super::word_reader::WordReader;
use crate::hash;

/// The most states of a batch.
pub(crate) const BATCH: usize = 32;
/// The rows that one vector instruction adds.
const BLOCK: usize = 4;
/// The column that always holds 0 and pads short sums.
const ZERO: u16 = 0;
/// The column of the numbers that are added to all keys of a state.
const OFFSET: u16 = 1;
/// The column of the first value.
const FIRST: usize = 2;

type Column = [u64; BATCH];
/// The indices of the columns that are added.
type Sum = [u16; 4];

/// The columns of a batch, and its keys. Keep one for each thread.
#[derive(Default)]
pub(crate) struct BatchKeys {
    /// The values of the state that is being read, before they are hashed.
    values: Vec<u32>,
    hashes: Vec<Column>,
    /// These two only grow, and hold `count` keys with the owner of each.
    keys: Vec<u64>,
    owners: Vec<u16>,
    count: usize,
}

impl BatchKeys {
    /// The keys since the last [`BatchExtractor::read`], and for each the row of scores that it belongs to.
    pub(crate) fn all(&self) -> (&[u64], &[u16]) {
        (&self.keys[..self.count], &self.owners[..self.count])
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        if self.keys.len() < self.count + more {
            self.keys.resize(2 * (self.count + more), 0);
            self.owners.resize(self.keys.len(), 0);
        }
    }

    #[inline(always)]
    fn push(&mut self, key: u64, owner: u16) {
        self.reserve(1);
        (self.keys[self.count], self.owners[self.count]) = (key, owner);
        self.count += 1;
    }
}

#[inline(always)]
fn parts_of(hashes: &[Column], [a, b, c, d]: Sum) -> [&Column; 4] {
    [&hashes[a as usize], &hashes[b as usize], &hashes[c as usize], &hashes[d as usize]]
}

#[inline(always)]
fn sum_at([a, b, c, d]: [&Column; 4], row: usize) -> u64 {
    let row = row % BATCH;
    a[row].wrapping_add(b[row]).wrapping_add(c[row].wrapping_add(d[row]))
}

/// Writes the sums of at least the first `rows` rows, in whole blocks.
#[inline(always)]
fn add_columns(parts: [&Column; 4], rows: usize, sums: &mut Column) {
    for (block, sums) in sums.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
        let row = BLOCK * block;
        if row >= rows {
            break;
        }
        let sum = |offset| sum_at(parts, row + offset);
        *sums = [sum(0), sum(1), sum(2), sum(3)];
    }
}

/// Some templates, as sums of columns.
#[derive(Clone, Debug)]
struct Group<A> {
    single: Vec<Sum>,
    /// The templates that have lists, with those lists and their seeds.
    listed: Vec<(Sum, Vec<(A, u64)>)>,
}

/// Templates whose scores are cached together.
#[derive(Clone, Debug)]
pub(crate) struct Bundle<A> {
    templates: Group<A>,
    /// The sum of all values that the templates read.
    values: Sum,
    /// The hash of the templates' texts.
    seed: u64,
}

/// The program that computes the keys of some of a plan's templates for a batch of states.
#[derive(Clone, Debug)]
pub(crate) struct BatchExtractor<A> {
    /// From [`FIRST`] on, the columns are those of `atoms`, of `derived`, of `words` and of `sums`.
    /// Atoms and derived values come with their seeds.
    atoms: Vec<(A, u64)>,
    derived: Vec<(Derived, u64)>,
    words: WordReader,
    first_sum: usize,
    /// The partial sums of templates and bundles with many parts.
    sums: Vec<Sum>,
    unbundled: Group<A>,
    pub(crate) bundles: Vec<Bundle<A>>,
}

/// Gives the nodes of a plan their columns.
struct Builder<'a, A> {
    plan: &'a Plan<A>,
    /// The node in each column from [`FIRST`] on.
    nodes: Vec<usize>,
    sums: Vec<Sum>,
}

impl<A: Clone> Builder<'_, A> {
    fn column(&self, node: usize) -> u16 {
        let index = self.nodes.iter().position(|&other| other == node);
        (FIRST + index.expect("each node that is read has a column")) as u16
    }

    /// The sum of `nodes` and the offset.
    fn sum(&mut self, nodes: impl Iterator<Item = usize>) -> Sum {
        let mut parts = Vec::from_iter(nodes.map(|node| self.column(node)));
        parts.sort_unstable();
        parts.insert(0, OFFSET);
        while let Some(&first) = parts.first_chunk().filter(|_| parts.len() > 4) {
            let known = self.sums.iter().position(|&other| other == first);
            let index = known.unwrap_or(self.sums.len());
            self.sums.extend(known.is_none().then_some(first));
            parts.splice(..4, [(FIRST + self.nodes.len() + index) as u16]);
        }
        std::array::from_fn(|part| parts.get(part).copied().unwrap_or(ZERO))
    }

    fn group(&mut self, templates: &[usize]) -> Group<A> {
        let (mut single, mut listed) = (Vec::new(), Vec::new());
        for &template in templates {
            let (fixed, lists) = self.plan.split_parts(template);
            let sum = self.sum(fixed.into_iter());
            if lists.is_empty() { single.push(sum) } else { listed.push((sum, lists)) }
        }
        Group { single, listed }
    }

    fn bundle(&mut self, templates: &[usize]) -> Bundle<A> {
        let members = templates.iter().map(|&template| &self.plan.templates[template]);
        let nodes = members.clone().flat_map(|template| template.parts.iter().copied());
        let nodes = std::collections::BTreeSet::from_iter(nodes);
        let seed = members.fold(0, |seed, it| hash::combine(seed, hash::text(&it.text)));
        Bundle { templates: self.group(templates), values: self.sum(nodes.into_iter()), seed }
    }
}

impl<A: Clone> Plan<A> {
    /// `source` names the word whose attribute an atom reads, if there is one. The atoms of one word are
    /// read one after another, and templates that read little are bundled.
    pub(crate) fn batch_extractor(
        &self,
        templates: &[usize],
        source: &impl Fn(&A) -> Option<WordSource>,
    ) -> BatchExtractor<A> {
        let mut unbundled = templates.to_vec();
        let bundles = self.take_bundles(&mut unbundled, source);
        // A list needs a column only to identify the values of its bundle.
        let fixed = unbundled.iter().flat_map(|&template| self.split_parts(template).0);
        let bundled = bundles.iter().flatten().flat_map(|&it| self.templates[it].parts.clone());
        let mut nodes = self.with_operands(fixed.chain(bundled));
        let atom = |node: usize| match &self.nodes[node].operation {
            Operation::One(atom) | Operation::Many(atom) => Some(atom),
            _ => None,
        };
        // Only the hash of an attribute is kept, so an operand is read as any other atom.
        let derived = nodes
            .iter()
            .filter_map(|&node| Derived::of(&self.nodes[node].operation, |it| it as u16));
        let operands = Vec::from_iter(derived.flat_map(|derived| derived.operands()));
        let source =
            |node: usize| source(atom(node)?).filter(|_| !operands.contains(&(node as u16)));
        nodes.sort_by_key(|&node| (source(node).is_some(), atom(node).is_none()));

        let mut builder = Builder { plan: self, nodes, sums: Vec::new() };
        let unbundled = builder.group(&unbundled);
        let bundles = bundles.iter().map(|templates| builder.bundle(templates)).collect();
        let (nodes, seed) = (builder.nodes.iter(), |node: usize| self.nodes[node].seed);
        let derived = |&node: &usize| {
            let place = |operand| builder.column(operand) - FIRST as u16;
            Some((Derived::of(&self.nodes[node].operation, place)?, seed(node)))
        };
        let attribute =
            |&node: &usize| Some((source(node)?, builder.column(node).into(), seed(node)));
        BatchExtractor {
            words: WordReader::new(nodes.clone().filter_map(attribute).collect()),
            first_sum: FIRST + builder.nodes.len(),
            atoms: nodes
                .clone()
                .filter(|&&node| source(node).is_none())
                .filter_map(|&node| Some((atom(node)?.clone(), seed(node))))
                .collect(),
            derived: nodes.filter_map(derived).collect(),
            sums: builder.sums,
            unbundled,
            bundles,
        }
    }
}

impl<A> BatchExtractor<A> {
    /// Fills the columns for at most [`BATCH`] `states`, and forgets all keys.
    #[inline(always)]
    pub(crate) fn read<S: Valuation<A>>(
        &self,
        states: &[&S],
        offset: impl Fn(&S) -> u64,
        out: &mut BatchKeys,
    ) {
        let (BatchKeys { values, hashes, count, .. }, rows) = (out, states.len().min(BATCH));
        let (atoms, derived) = (&self.atoms[..], &self.derived[..]);
        let first_sum = self.first_sum;
        if hashes.len() < first_sum + self.sums.len() {
            values.resize(first_sum + self.sums.len(), 0);
            hashes.resize(values.len(), [0; BATCH]);
        }
        *count = 0;
        for (row, &state) in states[..rows].iter().enumerate() {
            hashes[usize::from(OFFSET)][row] = offset(state);
            let (hashes, values) = (&mut hashes[..], &mut values[..]);
            self.words.read(state, |column, hash| hashes[column][row] = hash);
            let (of_atoms, of_derived) = hashes[FIRST..].split_at_mut(atoms.len());
            let atom_values = &mut values[..atoms.len()];
            for (column, (atom, seed)) in atoms.iter().enumerate() {
                atom_values[column] = state.value(atom);
                of_atoms[column][row] = hashed(atom_values[column], *seed);
            }
            for (column, (derived, seed)) in derived.iter().enumerate() {
                let value = derived.value(|operand| values[usize::from(operand)]);
                (values[atoms.len() + column], of_derived[column][row]) =
                    (value, hashed(value, *seed));
            }
        }
        for (index, &parts) in self.sums.iter().enumerate() {
            let (earlier, target) = hashes.split_at_mut(first_sum + index);
            add_columns(parts_of(earlier, parts), rows, &mut target[0]);
        }
    }

    /// Appends the keys of the templates that are in no bundle. Each state is its keys' owner, by its row.
    #[inline(always)]
    pub(crate) fn append_unbundled<S: Valuation<A>>(&self, states: &[&S], out: &mut BatchKeys) {
        const ROWS: [u16; BATCH] = {
            let (mut rows, mut row) = ([0; BATCH], 0);
            while row < BATCH {
                (rows[row], row) = (row as u16, row + 1);
            }
            rows
        };
        let (rows, Group { single, listed }) = (states.len().min(BATCH), &self.unbundled);
        out.reserve(single.len() * rows + BATCH);
        let BatchKeys { hashes, keys, owners, count, .. } = &mut *out;
        let mut end = *count;
        for &parts in single {
            // Whole blocks are written, and the next template overwrites the rows that are too many.
            let target = keys[end..].first_chunk_mut().expect("a column's room is reserved");
            add_columns(parts_of(hashes, parts), rows, target);
            owners[end..][..BATCH].copy_from_slice(&ROWS);
            end += rows;
        }
        *count = end;
        for (parts, lists) in listed {
            for (row, &state) in states.iter().enumerate() {
                let key = sum_at(parts_of(&out.hashes, *parts), row);
                each_listed_key(key, lists, state, |key| out.push(key, row as u16));
            }
        }
    }
}

impl<A> Bundle<A> {
    /// A hash of the templates, and of all values that they read of the state in `row`.
    #[inline(always)]
    pub(crate) fn identity(&self, row: usize, columns: &BatchKeys) -> u64 {
        sum_at(parts_of(&columns.hashes, self.values), row).wrapping_add(self.seed)
    }

    /// Appends the keys of `state`, which is in `row`, for `owner`.
    #[inline(always)]
    pub(crate) fn append(
        &self,
        state: &impl Valuation<A>,
        row: usize,
        owner: u16,
        out: &mut BatchKeys,
    ) {
        let Group { single, listed } = &self.templates;
        out.reserve(single.len());
        let BatchKeys { hashes, keys, owners, count, .. } = &mut *out;
        let (keys, owners) =
            (&mut keys[*count..][..single.len()], &mut owners[*count..][..single.len()]);
        for (index, &parts) in single.iter().enumerate() {
            (keys[index], owners[index]) = (sum_at(parts_of(hashes, parts), row), owner);
        }
        *count += single.len();
        for (parts, lists) in listed {
            let key = sum_at(parts_of(&out.hashes, *parts), row);
            each_listed_key(key, lists, state, |key| out.push(key, owner));
        }
    }
}
