//! What a cell records of its subtree, derived from what templates and guards read.
//!
//! A cell is a flat record of fields. The set of fields is closed under adding an arc: if
//! `left(2).upos` is read, the word of `left(1)` is recorded too, since it may become `left(2)`.
//! Cells with equal records are therefore alike in all that can ever be read of them.

use crate::corpus::{Label, Labels};
use crate::hash;
use crate::template::ABSENT;

/// The most fields of a record.
pub(super) const MAX_FIELDS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hop {
    /// The dependent on that side that was attached last (1), last but one (2), and so on.
    Dependent(Side, u8),
    /// The governor, as it was just before it got this dependent.
    Head,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Leaf {
    Word,
    Label,
    Count(Side),
    /// The labels of the dependents on one side, as a set of bits.
    Labels(Side),
    Has(Label),
    /// The outermost word of the subtree.
    Edge(Side),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Field {
    pub(super) path: Vec<Hop>,
    pub(super) leaf: Leaf,
}

/// How a field gets its value when an arc is added. The numbers are fields of the old records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Update {
    FromHead(usize),
    FromDependent(usize),
    Label,
    Count(usize),
    AddLabel(usize),
    Has(usize, Label),
    Edge(usize, Side),
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) fields: Vec<Field>,
    /// For each field, the deepest stack cell from which it is read.
    depths: Vec<usize>,
    /// The fields of the head that change with a left and with a right dependent.
    head_updates: [Vec<(usize, Update)>; 2],
    dependent_updates: Vec<(usize, Update)>,
    /// For each stack depth, the fields that can be read there or deeper.
    views: Vec<Vec<(usize, u64)>>,
}

/// The field that holds the position of a cell's own word.
pub(super) const WORD: usize = 0;

impl Layout {
    pub(super) fn new() -> Self {
        Self {
            fields: vec![Field { path: Vec::new(), leaf: Leaf::Word }],
            depths: vec![0],
            head_updates: Default::default(),
            dependent_updates: Vec::new(),
            views: Vec::new(),
        }
    }

    /// The index of a field, which is read of the cell at `depth`. Buffer cells count as depth 0.
    pub(super) fn read(&mut self, path: &[Hop], leaf: Leaf, depth: usize) -> usize {
        let field = Field { path: path.to_vec(), leaf };
        let index = self.fields.iter().position(|other| *other == field).unwrap_or_else(|| {
            self.fields.push(field);
            self.depths.push(0);
            self.fields.len() - 1
        });
        self.depths[index] = self.depths[index].max(depth);
        index
    }

    /// Adds the fields that those read so far are computed from. It fails past [`MAX_FIELDS`].
    pub(super) fn close(mut self) -> Option<Self> {
        let mut index = 0;
        while let Some(Field { path, leaf }) = self.fields.get(index).cloned() {
            for side in [Side::Left, Side::Right] {
                let update = self.of_head(&path, leaf, side);
                if update != Update::FromHead(index) {
                    self.head_updates[side as usize].push((index, update));
                }
            }
            let update = self.of_dependent(&path, leaf);
            if update != Update::FromDependent(index) {
                self.dependent_updates.push((index, update));
            }
            index += 1;
            if index > MAX_FIELDS {
                return None;
            }
        }
        let view = |depth: usize| {
            let fields = (0..self.fields.len()).filter(|&field| self.depths[field] >= depth);
            fields.map(|field| (field, factor(field))).collect()
        };
        self.views = (0..=*self.depths.iter().max()?).map(view).collect();
        Some(self)
    }

    fn of_head(&mut self, path: &[Hop], leaf: Leaf, side: Side) -> Update {
        let own = self.read(path, leaf, 0);
        match (path, leaf) {
            ([Hop::Dependent(s, 1), rest @ ..], _) if *s == side => self.of_dependent(rest, leaf),
            ([Hop::Dependent(s, rank), rest @ ..], _) if *s == side => {
                let path = [&[Hop::Dependent(side, rank - 1)], rest].concat();
                Update::FromHead(self.read(&path, leaf, 0))
            }
            ([], Leaf::Count(s)) if s == side => Update::Count(own),
            ([], Leaf::Labels(s)) if s == side => Update::AddLabel(own),
            ([], Leaf::Has(label)) => Update::Has(own, label),
            ([], Leaf::Edge(s)) => Update::Edge(own, s),
            _ => Update::FromHead(own),
        }
    }

    fn of_dependent(&mut self, path: &[Hop], leaf: Leaf) -> Update {
        match (path, leaf) {
            ([], Leaf::Label) => Update::Label,
            ([Hop::Head, rest @ ..], _) => Update::FromHead(self.read(rest, leaf, 0)),
            _ => Update::FromDependent(self.read(path, leaf, 0)),
        }
    }

    /// How many stack cells are read.
    pub(super) fn depth(&self) -> usize {
        self.views.len()
    }

    /// The fields that tell cells at a stack depth apart.
    pub(super) fn view(&self, depth: usize) -> impl Iterator<Item = &Field> {
        self.views[depth].iter().map(|&(field, _)| &self.fields[field])
    }

    /// For each depth, a hash of all that can be read of `record` there.
    #[inline]
    pub(super) fn digests(&self, record: &[u32]) -> impl Iterator<Item = u64> {
        self.views.iter().map(|view| {
            let term = |&(field, factor): &(usize, u64)| factor.wrapping_mul(record[field].into());
            view.iter().map(term).fold(0, u64::wrapping_add)
        })
    }

    /// The names of the labels in `value`, if `field` holds a set of them.
    pub(super) fn spell(&self, field: usize, value: u32, labels: &Labels) -> Option<String> {
        let members = labels.all().filter(|&label| label_bits(label) & !value == 0);
        let names: Vec<_> = members.map(|label| labels.name(label)).collect();
        matches!(self.fields[field].leaf, Leaf::Labels(_))
            .then(|| format!("{{{}}}", names.join(" ")))
    }

    /// The record of a word without arcs.
    pub(super) fn leaf(&self, word: u32) -> impl Iterator<Item = u32> {
        self.fields.iter().map(move |field| match field.leaf {
            _ if !field.path.is_empty() => ABSENT,
            Leaf::Word | Leaf::Edge(_) => word,
            Leaf::Label => ABSENT,
            Leaf::Count(_) | Leaf::Labels(_) | Leaf::Has(_) => 0,
        })
    }

    /// Turns `record`, a copy of the head's or else of the dependent's, into that after the arc.
    #[inline]
    pub(super) fn attach(
        &self,
        [head, dependent]: [&[u32]; 2],
        label: Label,
        of_head: bool,
        record: &mut [u32],
    ) {
        let side = if dependent[WORD] < head[WORD] { Side::Left } else { Side::Right };
        let updates =
            if of_head { &self.head_updates[side as usize] } else { &self.dependent_updates };
        for &(field, update) in updates {
            record[field] = match update {
                Update::FromHead(from) => head[from],
                Update::FromDependent(from) => dependent[from],
                Update::Label => label.into(),
                Update::Count(from) => head[from].wrapping_add(1),
                Update::AddLabel(from) => head[from] | label_bits(label),
                Update::Has(from, wanted) => head[from] | u32::from(label == wanted),
                Update::Edge(from, Side::Left) => head[from].min(dependent[from]),
                Update::Edge(from, Side::Right) => head[from].max(dependent[from]),
            };
        }
    }
}

/// A random odd number for each index, so that a sum of products hashes a record.
pub(super) fn factor(index: usize) -> u64 {
    hash::mix(hash::mix(index as u64)) | 1
}

/// Labels are numbered by frequency. The first 31 have a bit each, and rarer ones a mix of three.
#[inline]
fn label_bits(label: Label) -> u32 {
    if label < 31 {
        return 1 << label;
    }
    let mixed = hash::mix(label.into());
    (0..3).fold(0, |bits, part| bits | 1 << (15 + (mixed >> (4 * part) & 15)))
}
