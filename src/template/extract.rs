//! Computes feature keys from *atoms*, the values that a consumer (such as the tagger) can supply.
//!
//! Each value is hashed once, with its own seed, into a *register*: the array entry of its plan node. A
//! key is the sum of its parts' hashes, so up to four parts cost four loads and three additions.

use super::plan::{MAX_NODES, Operation, Plan};
use super::word::ABSENT;
use crate::hash;

/// A power of two, so that masking an index proves it to be in bounds.
const REGISTERS: usize = 512;
/// The register that always holds 0 and pads short templates.
const ZERO: u16 = REGISTERS as u16 - 1;
const _: () = assert!(MAX_NODES < REGISTERS);

/// The values of a consumer's atoms in one state.
pub(crate) trait Valuation<A> {
    /// A number is given as its `i32` bits, and a value that does not exist as [`ABSENT`].
    fn value(&self, atom: &A) -> u32;

    /// Gives each value of an atom that was resolved as `Many`.
    fn values(&self, atom: &A, each: impl FnMut(u32));
}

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

impl Keys {
    pub(crate) fn clear(&mut self) {
        self.keys.clear();
    }

    /// The keys appended since the last [`Keys::clear`].
    pub(crate) fn all(&self) -> &[u64] {
        &self.keys
    }
}

/// The flat program that computes the keys of some of a plan's templates.
#[derive(Clone, Debug)]
pub(crate) struct Extractor<A> {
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
enum Derived {
    Bin(u16, Vec<i32>),
    Equal(u16, u16),
}

/// One feature of a state, for people to read.
pub(crate) struct Feature {
    pub(crate) key: u64,
    /// The value of each part of the template.
    pub(crate) values: Vec<u32>,
}

#[inline(always)]
fn hashed(value: u32, seed: u64) -> u64 {
    hash::mix(seed ^ u64::from(value))
}

#[inline(always)]
fn register(index: u16) -> usize {
    usize::from(index) % REGISTERS
}

impl<A: Clone> Plan<A> {
    pub(crate) fn extractor(&self, templates: impl IntoIterator<Item = usize>) -> Extractor<A> {
        let (mut short, mut long) = (Vec::new(), Vec::new());
        let mut needed = vec![false; self.nodes.len()];
        for template in templates {
            let (mut fixed, mut lists) = (Vec::new(), Vec::new());
            for &part in &self.templates[template].parts {
                if let Operation::Many(atom) = &self.nodes[part].operation {
                    lists.push((atom.clone(), self.nodes[part].seed));
                } else {
                    needed[part] = true;
                    fixed.push(part as u16);
                }
            }
            if lists.is_empty() && fixed.len() <= 4 {
                fixed.resize(4, ZERO);
                short.push(fixed.iter().fold(0, |packed, &part| packed << 16 | u64::from(part)));
            } else {
                long.push((fixed, lists));
            }
        }
        // A node's operands come before it, so one backward pass finds them all.
        let (mut atoms, mut derived) = (Vec::new(), Vec::new());
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let target = index as u16;
            match &node.operation {
                _ if !needed[index] => {}
                Operation::Many(_) => {}
                Operation::One(atom) => atoms.push((atom.clone(), target, node.seed)),
                &Operation::Bin(inner, ref bounds) => {
                    needed[inner] = true;
                    derived.push((Derived::Bin(inner as u16, bounds.clone()), target, node.seed));
                }
                &Operation::Equal(left, right) => {
                    (needed[left], needed[right]) = (true, true);
                    derived.push((Derived::Equal(left as u16, right as u16), target, node.seed));
                }
            }
        }
        derived.reverse();
        Extractor { atoms, derived, short, long }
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
    /// The keys of the features of `state`.
    #[inline(always)]
    pub(crate) fn keys<'k>(&self, state: &impl Valuation<A>, out: &'k mut Keys) -> &'k mut [u64] {
        out.clear();
        self.append(state, out)
    }

    /// [`Extractor::keys`], but keeps the earlier keys in `out`. It returns only the new keys.
    #[inline(always)]
    pub(crate) fn append<'k>(&self, state: &impl Valuation<A>, out: &'k mut Keys) -> &'k mut [u64] {
        let Keys { keys, values, hashes } = out;
        for (atom, target, seed) in &self.atoms {
            let value = state.value(atom);
            values[register(*target)] = value;
            hashes[register(*target)] = hashed(value, *seed);
        }
        for (derived, target, seed) in &self.derived {
            let value = match derived {
                Derived::Bin(inner, bounds) => bin(values[register(*inner)], bounds),
                Derived::Equal(left, right) => {
                    let (left, right) = (values[register(*left)], values[register(*right)]);
                    let is_absent = left == ABSENT || right == ABSENT;
                    if is_absent { ABSENT } else { u32::from(left == right) }
                }
            };
            values[register(*target)] = value;
            hashes[register(*target)] = hashed(value, *seed);
        }
        let start = keys.len();
        keys.extend(self.short.iter().map(|parts| {
            let part = |shift: u32| hashes[(parts >> shift) as usize % REGISTERS];
            part(0).wrapping_add(part(16)).wrapping_add(part(32)).wrapping_add(part(48))
        }));
        for (fixed, lists) in &self.long {
            let key = fixed.iter().fold(0u64, |key, &i| key.wrapping_add(hashes[register(i)]));
            match &lists[..] {
                [] => keys.push(key),
                [(list, seed)] => {
                    state.values(list, |value| keys.push(key.wrapping_add(hashed(value, *seed))));
                }
                [(outer, outer_seed), (inner, seed), ..] => state.values(outer, |value| {
                    let key = key.wrapping_add(hashed(value, *outer_seed));
                    state.values(inner, |value| keys.push(key.wrapping_add(hashed(value, *seed))));
                }),
            }
        }
        &mut keys[start..]
    }
}

#[inline(always)]
fn bin(value: u32, bounds: &[i32]) -> u32 {
    let number = value as i32;
    let reached = bounds.iter().filter(|&&bound| number.unsigned_abs() >= bound as u32).count();
    if value == ABSENT { ABSENT } else { (reached as i32 * number.signum()) as u32 }
}
