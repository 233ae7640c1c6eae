//! A grammar and a template file, compiled together into all that the search needs.

use super::address::{Addresses, Atom};
use super::cells::{WINDOW, cell_index};
use super::layout::{Hop, Layout, Leaf, MAX_FIELDS, Side};
use super::neural::Wiring;
use crate::corpus::{Label, Labels, NO_LABEL};
use crate::error::{Error, Result};
use crate::syntax::Sources;
use crate::template::{Attribute, Constants, Plan};
use crate::transition::{Action, Choice, Fact, Grammar, Machine, Rule, Slot};

/// Carries a finished derivation along while others go on. It stands for any padding rule.
pub(super) const PAD: Action = Action { rule: u8::MAX, label: NO_LABEL };

/// A rule with its cells as indices into a state's window.
#[derive(Clone, Debug, Default)]
pub(super) struct Move {
    /// At least 1 if nothing is pushed otherwise, so that every item has a top cell of its own.
    pub(super) pop: usize,
    pub(super) take: usize,
    pub(super) push: Vec<usize>,
    pub(super) unread: Vec<usize>,
    /// The head and the dependent.
    pub(super) arc: Option<[usize; 2]>,
    /// Whether the head and the dependent stay in some cell.
    pub(super) keeps: [bool; 2],
    pub(super) mode: Option<u8>,
    /// Empty for a padding rule.
    pub(super) choices: Vec<Choice>,
}

impl Move {
    fn new(rule: &Rule) -> Self {
        let indices = |slots: &[Slot]| slots.iter().map(|&slot| cell_index(slot)).collect();
        let (mut pop, mut push): (_, Vec<_>) = (rule.pop.into(), indices(&rule.push));
        if push.is_empty() {
            push.push(pop);
            pop += 1;
        }
        let stays = |slot| rule.push.contains(&slot) || rule.unread.contains(&slot);
        Self {
            pop,
            take: rule.take.into(),
            push,
            unread: indices(&rule.unread),
            arc: rule.arc.map(|(head, dependent)| [cell_index(head), cell_index(dependent)]),
            keeps: rule.arc.map_or([false; 2], |(head, dependent)| [stays(head), stays(dependent)]),
            mode: rule.mode,
            choices: if rule.padding { Vec::new() } else { rule.choices.clone() },
        }
    }
}

#[derive(Clone)]
pub(super) struct Engine {
    pub(super) grammar: Grammar,
    pub(super) features: Sources,
    pub(super) labels: Labels,
    pub(super) constants: Vec<Attribute>,
    pub(super) machine: Machine,
    pub(super) moves: Vec<Move>,
    padding: Move,
    pub(super) plan: Plan<Atom>,
    pub(super) wiring: Option<Wiring>,
    /// For each rule whose arc joins other cells than the focus, the templates of its labels, in
    /// which `l0` and `r0` are those cells.
    pub(super) label_plans: Vec<Option<Plan<Atom>>>,
    pub(super) layout: Layout,
    pub(super) attributes: Vec<Attribute>,
    /// The column of each attribute that guards read.
    pub(super) guard_columns: Vec<usize>,
    /// The field of each fact that guards read, other than a cell's word.
    pub(super) guard_fields: Vec<(Fact, usize)>,
    /// How many buffer cells are read.
    pub(super) buffer_depth: usize,
    /// Which bits of the last action's code are read.
    pub(super) last_mask: u32,
}

/// The rule in the high half and the label in the low one.
#[inline(always)]
pub(super) fn code(action: Action) -> u32 {
    u32::from(action.rule) << 16 | u32::from(action.label)
}

/// The field of a cell's record that holds what guards call `fact`.
pub(super) fn record_of(fact: Fact) -> (&'static [Hop], Leaf) {
    match fact {
        Fact::Word => (&[], Leaf::Word),
        Fact::Head => (&[Hop::Head], Leaf::Word),
        Fact::Label => (&[], Leaf::Label),
        Fact::LeftCount => (&[], Leaf::Count(Side::Left)),
        Fact::RightCount => (&[], Leaf::Count(Side::Right)),
        Fact::HasDependent(label) => (&[], Leaf::Has(label)),
    }
}

impl Engine {
    pub(super) fn compile(
        grammar: Grammar,
        mut features: Sources,
        labels: Labels,
        mut constants: Constants,
    ) -> Result<Self> {
        let mut machine = Machine::compile(&grammar, &labels)?;
        let moves: Vec<_> = machine.rules.iter().map(Move::new).collect();
        let mut addresses = Addresses {
            grammar: &grammar,
            labels: &labels,
            machine: &mut machine,
            constants: &mut constants,
            layout: Layout::new(),
            attributes: Vec::new(),
            buffer_depth: 0,
            keeps_dependents: moves.iter().any(|rule| rule.keeps[1]),
        };
        let plan = Plan::compile(&mut features, &mut addresses)?;
        let wiring = Wiring::of(&plan, &features)?;
        let label_plans = addresses.label_plans(&mut features)?;

        let mut reads = addresses.machine.reads().to_vec();
        for rule in &addresses.machine.rules {
            let taken = (0..rule.take).map(Slot::Buffer);
            let joined = rule.arc.into_iter().flat_map(|(head, dependent)| [head, dependent]);
            reads.extend(taken.chain(joined).map(|slot| (slot, Fact::Word)));
        }
        let deep = |(Slot::Stack(index) | Slot::Buffer(index), _): &(Slot, Fact)| {
            usize::from(*index) >= WINDOW
        };
        if reads.iter().any(deep) || moves.iter().any(|rule| rule.pop > WINDOW) {
            let name = grammar.sources().name(0);
            return Err(Error::program(format!("{name}: a rule reaches past {WINDOW} cells")));
        }
        let mut guard_fields = Vec::new();
        for (slot, fact) in reads {
            let (hops, leaf) = record_of(fact);
            let entry = (fact, usize::from(addresses.place(slot, hops, leaf).field));
            if !guard_fields.contains(&entry) {
                guard_fields.push(entry);
            }
        }

        let Addresses { layout, mut attributes, buffer_depth, .. } = addresses;
        let layout = layout.close().ok_or_else(|| {
            let name = features.name(0);
            Error::program(format!(
                "{name}: a cell would have to record more than {MAX_FIELDS} values"
            ))
        })?;
        let guard_columns = (machine.attributes().iter())
            .map(|attribute| attribute.column(&mut attributes))
            .collect();
        let atoms = plan.templates.iter().flat_map(|template| plan.atoms(template));
        let last_mask =
            atoms.fold(if machine.reads_last() { u32::MAX } else { 0 }, |mask, atom| match atom {
                Atom::LastMove => mask | !u32::from(Label::MAX),
                Atom::LastLabel => mask | u32::from(Label::MAX),
                Atom::LastAction => u32::MAX,
                _ => mask,
            });
        let padding = Move { pop: 1, push: vec![0], ..Move::default() };
        Ok(Self {
            grammar,
            features,
            labels,
            constants: constants.found,
            machine,
            moves,
            padding,
            plan,
            wiring,
            label_plans,
            layout,
            attributes,
            guard_columns,
            guard_fields,
            buffer_depth,
            last_mask,
        })
    }

    #[inline(always)]
    pub(super) fn move_of(&self, action: Action) -> &Move {
        self.moves.get(usize::from(action.rule)).unwrap_or(&self.padding)
    }

    /// The templates that score the labels of a rule.
    pub(super) fn label_plan(&self, rule: u8) -> &Plan<Atom> {
        self.label_plans[usize::from(rule)].as_ref().unwrap_or(&self.plan)
    }

    pub(super) fn describe(&self, action: Action) -> String {
        if action == PAD {
            "(padding)".to_owned()
        } else {
            self.machine.describe(action, &self.labels)
        }
    }
}
