//! What a cell records of its subtree, derived from what templates and guards read.
//!
//! A cell, a word on the stack or in the buffer, is a flat record of fields. The set of fields is closed
//! under adding an arc: if `left(2).upos` is read, the word of `left(1)` is recorded too, since it may
//! become `left(2)`. Cells with equal records are therefore alike in all that can ever be read of them.

use crate::corpus::{Label, Labels};
use crate::hash;
use crate::template::ABSENT;

/// The most fields of a record.
pub(super) const MAX_FIELDS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hop {
    /// The dependent on that side that was attached last (1), last but one (2), and so on.
    Dependent(Side, u8),
    /// The leftmost dependent with a label whose name, without its subtype, has this hash.
    Child(u32),
    /// The governor, as it was just before it got this dependent.
    Head,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Word,
    /// The word with the tag that was chosen for it.
    Reading,
    Label,
    Count(Side),
    /// The labels of the dependents on one side, as a set of bits.
    Labels(Side),
    Has(Label),
    /// The outermost word of the subtree.
    Outermost(Side),
}

/// A property of the word that `path` leads to from the cell's own word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub(crate) path: Vec<Hop>,
    pub(crate) property: Property,
}

/// How a field gets its value when an arc is added. The numbers are fields of the old records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FieldUpdate {
    FromHead(usize),
    FromDependent(usize),
    Label,
    Count(usize),
    AddLabel(usize),
    Has(usize, Label),
    Outermost(usize, Side),
    /// The update at this index of `CellLayout::child_updates`.
    Child(usize),
}

/// How a field that is read through [`Hop::Child`] gets its value.
#[derive(Clone, Copy, Debug)]
struct ChildUpdate {
    label_type: u32,
    /// The head's field that holds the position of its present such child.
    position: usize,
    /// The update if the new dependent replaces that child.
    replaced: FieldUpdate,
}

#[derive(Clone, Debug)]
pub(crate) struct CellLayout {
    pub(crate) fields: Vec<Field>,
    /// For each field, the deepest stack cell from which it is read.
    depths: Vec<usize>,
    /// The fields of the head that change with a left and with a right dependent.
    head_updates: [Vec<(usize, FieldUpdate)>; 2],
    dependent_updates: Vec<(usize, FieldUpdate)>,
    child_updates: Vec<ChildUpdate>,
    /// The hash of each label's name without its subtype.
    label_types: Vec<u32>,
    /// For each stack depth, the fields that can be read there and no deeper, with their hash factors.
    views: Vec<Vec<(usize, u64)>>,
}

/// The field that holds the position of a cell's own word.
pub(crate) const WORD: usize = 0;

impl CellLayout {
    pub(crate) fn new(labels: &Labels) -> Self {
        Self {
            label_types: labels.all().map(|label| hash::symbol(labels.type_of(label))).collect(),
            child_updates: Vec::new(),
            fields: vec![Field { path: Vec::new(), property: Property::Word }],
            depths: vec![0],
            head_updates: Default::default(),
            dependent_updates: Vec::new(),
            views: Vec::new(),
        }
    }

    /// Notes that a field is read from the stack cell at `depth`, and returns the field's index. Buffer
    /// cells count as depth 0.
    pub(crate) fn read(&mut self, path: &[Hop], property: Property, depth: usize) -> usize {
        let field = Field { path: path.to_vec(), property };
        let index = self.fields.iter().position(|other| *other == field).unwrap_or_else(|| {
            self.fields.push(field);
            self.depths.push(0);
            self.fields.len() - 1
        });
        self.depths[index] = self.depths[index].max(depth);
        index
    }

    /// Adds every field that is needed to update another one. Returns `None` past [`MAX_FIELDS`].
    pub(super) fn close(mut self) -> Option<Self> {
        let mut index = 0;
        while let Some(Field { path, property }) = self.fields.get(index).cloned() {
            for side in [Side::Left, Side::Right] {
                let update = self.head_update(&path, property, side);
                if update != FieldUpdate::FromHead(index) {
                    self.head_updates[side as usize].push((index, update));
                }
            }
            let update = self.dependent_update(&path, property);
            if update != FieldUpdate::FromDependent(index) {
                self.dependent_updates.push((index, update));
            }
            index += 1;
            if index > MAX_FIELDS {
                return None;
            }
        }
        let view = |depth: usize| {
            let fields = (0..self.fields.len()).filter(|&field| self.depths[field] == depth);
            fields.map(|field| (field, hash_factor(field))).collect()
        };
        self.views = (0..=*self.depths.iter().max()?).map(view).collect();
        Some(self)
    }

    fn head_update(&mut self, path: &[Hop], property: Property, side: Side) -> FieldUpdate {
        let old = self.read(path, property, 0);
        match (path, property) {
            ([Hop::Dependent(s, 1), rest @ ..], _) if *s == side => {
                self.dependent_update(rest, property)
            }
            ([Hop::Dependent(s, rank), rest @ ..], _) if *s == side => {
                let path = [&[Hop::Dependent(side, rank - 1)], rest].concat();
                FieldUpdate::FromHead(self.read(&path, property, 0))
            }
            (&[Hop::Child(label_type), ref rest @ ..], _) => {
                let position = self.read(&path[..1], Property::Word, 0);
                let replaced = self.dependent_update(rest, property);
                self.child_updates.push(ChildUpdate { label_type, position, replaced });
                FieldUpdate::Child(self.child_updates.len() - 1)
            }
            ([], Property::Count(s)) if s == side => FieldUpdate::Count(old),
            ([], Property::Labels(s)) if s == side => FieldUpdate::AddLabel(old),
            ([], Property::Has(label)) => FieldUpdate::Has(old, label),
            ([], Property::Outermost(s)) => FieldUpdate::Outermost(old, s),
            _ => FieldUpdate::FromHead(old),
        }
    }

    fn dependent_update(&mut self, path: &[Hop], property: Property) -> FieldUpdate {
        match (path, property) {
            ([], Property::Label) => FieldUpdate::Label,
            ([Hop::Head, rest @ ..], _) => FieldUpdate::FromHead(self.read(rest, property, 0)),
            _ => FieldUpdate::FromDependent(self.read(path, property, 0)),
        }
    }

    /// The field with the reading of a cell's own word, if anything reads it.
    pub(crate) fn reading_field(&self) -> Option<usize> {
        self.fields
            .iter()
            .position(|field| field.path.is_empty() && field.property == Property::Reading)
    }

    /// How many stack cells are read.
    pub(crate) fn depth(&self) -> usize {
        self.views.len()
    }

    /// The fields that tell cells at a stack depth apart.
    pub(crate) fn view(&self, depth: usize) -> impl Iterator<Item = &Field> {
        let fields = self.fields.iter().zip(&self.depths);
        fields.filter(move |&(_, &deepest)| deepest >= depth).map(|(field, _)| field)
    }

    /// Appends, for each depth, a hash of all that can be read of `record` there or deeper.
    #[inline(always)]
    pub(crate) fn push_digests(&self, record: &[u32], digests: &mut Vec<u64>) {
        let (start, mut sum) = (digests.len(), 0u64);
        for view in self.views.iter().rev() {
            for &(field, factor) in view {
                sum = sum.wrapping_add(factor.wrapping_mul(record[field].into()));
            }
            digests.push(hash::mix(sum));
        }
        digests[start..].reverse();
    }

    /// The names of the labels in `value`, if `field` holds a set of them.
    pub(crate) fn spell(&self, field: usize, value: u32, labels: &Labels) -> Option<String> {
        let members = labels.all().filter(|&label| label_bits(label) & !value == 0);
        let names: Vec<_> = members.map(|label| labels.name(label)).collect();
        matches!(self.fields[field].property, Property::Labels(_))
            .then(|| format!("{{{}}}", names.join(" ")))
    }

    /// The record of a word without arcs.
    pub(crate) fn record_of_word(&self, word: u32) -> impl Iterator<Item = u32> {
        self.fields.iter().map(move |field| match field.property {
            _ if !field.path.is_empty() => ABSENT,
            Property::Word | Property::Reading | Property::Outermost(_) => word,
            Property::Label => ABSENT,
            Property::Count(_) | Property::Labels(_) | Property::Has(_) => 0,
        })
    }

    /// Applies a new arc to `record`, a copy of the head's if `is_head` and else of the dependent's.
    #[inline]
    pub(crate) fn attach(
        &self,
        [head, dependent]: [&[u32]; 2],
        label: Label,
        is_head: bool,
        record: &mut [u32],
    ) {
        let side = if dependent[WORD] < head[WORD] { Side::Left } else { Side::Right };
        let updates =
            if is_head { &self.head_updates[side as usize] } else { &self.dependent_updates };
        for &(field, update) in updates {
            record[field] = match update {
                FieldUpdate::Child(index) => {
                    self.child_field(index, [head, dependent], label, field)
                }
                FieldUpdate::FromHead(from) => head[from],
                FieldUpdate::FromDependent(from) => dependent[from],
                FieldUpdate::Label => label.into(),
                FieldUpdate::Count(from) => head[from].wrapping_add(1),
                FieldUpdate::AddLabel(from) => head[from] | label_bits(label),
                FieldUpdate::Has(from, wanted) => head[from] | u32::from(label == wanted),
                FieldUpdate::Outermost(from, Side::Left) => head[from].min(dependent[from]),
                FieldUpdate::Outermost(from, Side::Right) => head[from].max(dependent[from]),
            };
        }
    }

    /// The new value of a `field` of the head, whose update is [`FieldUpdate::Child`] with this `index`.
    #[inline(never)]
    fn child_field(
        &self,
        index: usize,
        [head, dependent]: [&[u32]; 2],
        label: Label,
        field: usize,
    ) -> u32 {
        let ChildUpdate { label_type, position, replaced } = self.child_updates[index];
        let is_first =
            self.label_types[usize::from(label)] == label_type && dependent[WORD] < head[position];
        match replaced {
            _ if !is_first => head[field],
            FieldUpdate::FromHead(from) => head[from],
            FieldUpdate::FromDependent(from) => dependent[from],
            _ => label.into(),
        }
    }
}

/// A pseudo-random odd multiplier for each index, for the multilinear hash of a record.
pub(crate) fn hash_factor(index: usize) -> u64 {
    hash::mix(hash::mix(index as u64)) | 1
}

/// Labels are numbered by frequency. The first 31 have a bit each, and rarer ones three hashed bits.
#[inline]
fn label_bits(label: Label) -> u32 {
    if label < 31 {
        return 1 << label;
    }
    let mixed = hash::mix(label.into());
    (0..3).fold(0, |bits, part| bits | 1 << (15 + (mixed >> (4 * part) & 15)))
}
