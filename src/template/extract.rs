//! Computes feature keys from *atoms*, the values that a consumer (such as the tagger) can supply.
//!
//! Each value is hashed once, with its own seed, into a *register*: the array entry of its plan node. A
//! key is the sum of its parts' hashes, so up to four parts cost four loads and three additions.

use super::plan::{MAX_NODES, Operation, Plan};
use super::valuation::{Valuation, WordSource, hashed};
use super::word::ABSENT;
use super::word_reader::WordReader;

/// A power of two, so that masking an index proves it to be in bounds.
const REGISTERS: usize = 512;
/// The register that always holds 0 and pads short templates.
const ZERO: u16 = REGISTERS as u16 - 1;
const _: () = assert!(MAX_NODES < REGISTERS);

/// Feature keys, and the working space that computes them. Keep one for each thread.
#[derive(Clone)]
pub(crate) struct Keys {
    keys: Vec<u64>,
    values: Box<[u32; REGISTERS]>,
    hashes: Box<[u64; REGISTERS]>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { keys: Vec::new(), values: Box::new([0; _]), hashes: Box::new([0; _]) }
    }
}

/// The flat program that computes the keys of some of a plan's templates.
#[derive(Clone, Debug)]
pub(crate) struct Extractor<A> {
    words: WordReader,
    atoms: Vec<Load<A>>,
    derived: Vec<Load<Derived>>,
    /// Templates of up to four parts, as four 16-bit register indices that scalar shifts can unpack.
    short: Vec<u64>,
    long: Vec<LongTemplate<A>>,
}

/// What to compute, the register that receives it, and the seed of its hash.
type Load<T> = (T, u16, u64);
/// A template with over four parts or with lists: its registers, and its lists with their seeds.
type LongTemplate<A> = (Vec<u16>, Vec<(A, u64)>);

#[derive(Clone, Debug)]
pub(super) enum Derived {
    Bin(u16, Vec<i32>),
    Equal(u16, u16),
    Is(u16, u32),
}

impl Derived {
    /// `None` for an atom. `place` says where the value of a node is kept.
    pub(super) fn of<A>(operation: &Operation<A>, place: impl Fn(usize) -> u16) -> Option<Self> {
        match *operation {
            Operation::One(_) | Operation::Many(_) => None,
            Operation::Bin(inner, ref bounds) => Some(Self::Bin(place(inner), bounds.clone())),
            Operation::Equal(left, right) => Some(Self::Equal(place(left), place(right))),
            Operation::Is(inner, value) => Some(Self::Is(place(inner), value)),
        }
    }

    pub(super) fn operands(&self) -> [u16; 2] {
        match *self {
            Self::Bin(inner, _) | Self::Is(inner, _) => [inner; 2],
            Self::Equal(left, right) => [left, right],
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, operand: impl Fn(u16) -> u32) -> u32 {
        match *self {
            Self::Bin(inner, ref bounds) => bin(operand(inner), bounds),
            Self::Equal(left, right) => {
                let (left, right) = (operand(left), operand(right));
                if left == ABSENT || right == ABSENT { ABSENT } else { u32::from(left == right) }
            }
            Self::Is(inner, constant) => match operand(inner) {
                ABSENT => ABSENT,
                value => u32::from(value == constant),
            },
        }
    }
}

/// One feature of a state, for people to read.
pub(crate) struct Feature {
    pub(crate) key: u64,
    /// The value of each part of the template.
    pub(crate) values: Vec<u32>,
}

#[inline(always)]
fn register(index: u16) -> usize {
    usize::from(index) % REGISTERS
}

impl<A: Clone> Plan<A> {
    pub(crate) fn extractor(&self, templates: impl IntoIterator<Item = usize>) -> Extractor<A> {
        let (mut short, mut long, mut needed) = (Vec::new(), Vec::new(), Vec::new());
        for template in templates {
            let (fixed, lists) = self.split_parts(template);
            let mut registers = Vec::from_iter(fixed.iter().map(|&part| part as u16));
            needed.extend(fixed);
            if self.is_short(template) {
                registers.resize(4, ZERO);
                short.push(registers.iter().fold(0, |all, &part| all << 16 | u64::from(part)));
            } else {
                long.push((registers, lists));
            }
        }
        let (mut atoms, mut derived) = (Vec::new(), Vec::new());
        for index in self.with_operands(needed.into_iter()) {
            let (node, target) = (&self.nodes[index], index as u16);
            if let Operation::One(atom) = &node.operation {
                atoms.push((atom.clone(), target, node.seed));
            }
            let operation = Derived::of(&node.operation, |operand| operand as u16);
            derived.extend(operation.map(|operation| (operation, target, node.seed)));
        }
        Extractor { words: WordReader::default(), atoms, derived, short, long }
    }

    fn is_short(&self, template: usize) -> bool {
        let (fixed, lists) = self.split_parts(template);
        lists.is_empty() && fixed.len() <= 4
    }

    /// The nodes of a template that have one value, and its lists with their seeds.
    pub(super) fn split_parts(&self, template: usize) -> (Vec<usize>, Vec<(A, u64)>) {
        let (mut fixed, mut lists) = (Vec::new(), Vec::new());
        for &part in &self.templates[template].parts {
            match &self.nodes[part].operation {
                Operation::Many(atom) => lists.push((atom.clone(), self.nodes[part].seed)),
                _ => fixed.push(part),
            }
        }
        (fixed, lists)
    }

    /// `nodes` and all that they are computed from, each once, and after its operands.
    pub(super) fn with_operands(&self, nodes: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut needed = vec![false; self.nodes.len()];
        nodes.for_each(|node| needed[node] = true);
        // A node's operands come before it, so one backward pass finds them all.
        for (index, node) in self.nodes.iter().enumerate().rev() {
            match node.operation {
                Operation::Bin(inner, _) | Operation::Is(inner, _) if needed[index] => {
                    needed[inner] = true
                }
                Operation::Equal(left, right) if needed[index] => {
                    (needed[left], needed[right]) = (true, true);
                }
                _ => {}
            }
        }
        (0..needed.len()).filter(|&node| needed[node]).collect()
    }

    /// `templates` in the order in which their extractor gives their keys.
    pub(crate) fn in_order_of_keys(&self, templates: &[usize]) -> Vec<usize> {
        let mut ordered = templates.to_vec();
        ordered.sort_by_key(|&template| !self.is_short(template));
        ordered
    }

    pub(crate) fn feature_lister(&self, templates: &[usize]) -> FeatureLister<A> {
        let (short, long): (Vec<_>, Vec<_>) = templates.iter().partition(|&&it| self.is_short(it));
        let groups = std::iter::once(short).chain(long.into_iter().map(|template| vec![template]));
        let groups = groups.map(|group| (self.extractor(group.iter().copied()), group));
        FeatureLister { groups: groups.collect(), keys: Keys::default(), features: Vec::new() }
    }

    /// The features that one template yields in a state. This is the slow path, for explanations.
    pub(crate) fn features(&self, template: usize, state: &impl Valuation<A>) -> Vec<Feature> {
        let mut out = Keys::default();
        // This call is only for the values that it leaves in the registers.
        self.extractor([template]).keys(state, &mut out);
        let mut features = vec![Feature { key: 0, values: Vec::new() }];
        for &part in &self.templates[template].parts {
            let (node, mut values) = (&self.nodes[part], Vec::new());
            match &node.operation {
                Operation::Many(atom) => state.values(atom, |value| values.push(value)),
                _ => values.push(out.values[part]),
            }
            let extend = |feature: &Feature, value: u32| Feature {
                key: feature.key.wrapping_add(hashed(value, node.seed)),
                values: [&feature.values[..], &[value]].concat(),
            };
            features = (features.iter())
                .flat_map(|feature| values.iter().map(move |&value| extend(feature, value)))
                .collect();
        }
        features
    }
}

impl<A> Extractor<A> {
    /// Makes it read the atoms that have a `source` word by word.
    pub(crate) fn by_words(mut self, source: impl Fn(&A) -> Option<WordSource>) -> Self {
        let operands = Vec::from_iter(self.derived.iter().flat_map(|(it, ..)| it.operands()));
        let mut attributes = Vec::new();
        self.atoms.retain(|(atom, target, seed)| {
            let source = source(atom).filter(|_| !operands.contains(target));
            attributes.extend(source.map(|source| (source, usize::from(*target), *seed)));
            source.is_none()
        });
        Self { words: WordReader::new(attributes), ..self }
    }

    /// Whether it has no template.
    pub(crate) fn is_empty(&self) -> bool {
        self.short.is_empty() && self.long.is_empty()
    }

    /// The keys of the features of `state`.
    #[inline(always)]
    pub(crate) fn keys<'k>(&self, state: &impl Valuation<A>, out: &'k mut Keys) -> &'k mut [u64] {
        let Keys { keys, values, hashes } = out;
        self.words.read(state, |column, hash| hashes[column % REGISTERS] = hash);
        for (atom, target, seed) in &self.atoms {
            let value = state.value(atom);
            values[register(*target)] = value;
            hashes[register(*target)] = hashed(value, *seed);
        }
        for (derived, target, seed) in &self.derived {
            let value = derived.value(|operand| values[register(operand)]);
            values[register(*target)] = value;
            hashes[register(*target)] = hashed(value, *seed);
        }
        keys.clear();
        keys.extend(self.short.iter().map(|parts| {
            let part = |shift: u32| hashes[(parts >> shift) as usize % REGISTERS];
            part(0).wrapping_add(part(16)).wrapping_add(part(32)).wrapping_add(part(48))
        }));
        for (fixed, lists) in &self.long {
            let key = fixed.iter().fold(0u64, |key, &i| key.wrapping_add(hashes[register(i)]));
            each_listed_key(key, lists, state, |key| keys.push(key));
        }
        keys
    }
}

/// Gives a key for each combination of the values of `lists`. `key` is the sum of the other parts.
#[inline(always)]
pub(super) fn each_listed_key<A>(
    key: u64,
    lists: &[(A, u64)],
    state: &impl Valuation<A>,
    mut each: impl FnMut(u64),
) {
    match lists {
        [] => each(key),
        [(list, seed)] => state.values(list, |value| each(key.wrapping_add(hashed(value, *seed)))),
        [(outer, outer_seed), (inner, seed), ..] => state.values(outer, |value| {
            let key = key.wrapping_add(hashed(value, *outer_seed));
            state.values(inner, |value| each(key.wrapping_add(hashed(value, *seed))));
        }),
    }
}

/// Computes keys as an [`Extractor`] does, and says which template each belongs to.
pub(crate) struct FeatureLister<A> {
    /// A group has one template, or else templates that have one key each, in the order of their keys.
    groups: Vec<(Extractor<A>, Vec<usize>)>,
    keys: Keys,
    features: Vec<(usize, u64)>,
}

impl<A> FeatureLister<A> {
    /// The index of the template and the key of each feature of `state`.
    pub(crate) fn features(&mut self, state: &impl Valuation<A>) -> &[(usize, u64)] {
        self.features.clear();
        for (extractor, templates) in &self.groups {
            let keys = extractor.keys(state, &mut self.keys).iter().copied();
            self.features.extend(templates.iter().copied().cycle().zip(keys));
        }
        &self.features
    }
}

#[inline(always)]
fn bin(value: u32, bounds: &[i32]) -> u32 {
    let number = value as i32;
    let reached = bounds.iter().take_while(|&&bound| number.unsigned_abs() >= bound as u32).count();
    if value == ABSENT { ABSENT } else { (reached as i32 * number.signum()) as u32 }
}
