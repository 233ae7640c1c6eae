//! A grammar and a template file, compiled together into all that the search needs.

use std::collections::BTreeSet;

use super::atom::{Atom, LABELS, Lookups, MOVES, NETWORK, WINDOW, WindowCell, window_index};
use super::label_groups::LabelGroups;
use super::layout::{CellLayout, Hop, MAX_FIELDS, Property, Side};
use super::network_inputs::NetworkInputs;
use super::resolver::AtomResolver;
use super::word_paths::WordPaths;
use crate::corpus::{Label, Labels, NO_LABEL};
use crate::error::{Error, Result};
use crate::linear::lanes;
use crate::syntax::Sources;
use crate::template::{Attribute, Constants, Plan, Selection};
use crate::transition::{Action, CellFact, Choice, Grammar, Machine, Oracle, Slot, TransitionRule};

/// The action that a final item takes while others go on. It stands for any padding rule.
pub(crate) const PAD: Action = Action::new(u8::MAX, NO_LABEL);

/// A rule without a label. It removes `pop` stack cells and `take` buffer cells, then puts `push` (top
/// first) on the stack and `put_back` (front first) back in the buffer. Cells are window indices.
/// A rule of the general engine pops one cell and pushes it back, as padding does.
#[derive(Clone, Debug, Default)]
pub(crate) struct Move {
    /// A rule that would push nothing pops one more cell and pushes it back, so that every item has a
    /// top cell of its own.
    pub(crate) pop: usize,
    pub(crate) take: usize,
    pub(crate) push: Vec<usize>,
    pub(crate) put_back: Vec<usize>,
    /// The head and the dependent.
    pub(crate) arc: Option<[usize; 2]>,
    pub(crate) builds_arc: bool,
    /// The cell that gets a tag, and the rank of that tag. The rank is 0 for a rule that chooses none.
    pub(crate) tagged: Option<usize>,
    pub(crate) rank: u8,
    /// Whether the head and the dependent stay in some cell.
    pub(crate) keeps: [bool; 2],
    pub(crate) mode: Option<u8>,
    /// The rule's guards (compiled conditions), each with the labels that it allows. Padding has none.
    pub(crate) choices: Vec<Choice>,
    /// If there is just one choice: for each lane of the labels' scores, -1 if it allows that label, or else 0.
    pub(crate) label_mask: Option<Vec<i32>>,
}

impl Move {
    fn new(rule: &TransitionRule, labels: &Labels) -> Self {
        let indices = |slots: &[Slot]| slots.iter().map(|&slot| window_index(slot)).collect();
        let (mut pop, mut push): (_, Vec<_>) = (rule.pop.into(), indices(&rule.push));
        if push.is_empty() {
            push.push(pop);
            pop += 1;
        }
        let mask = |choice: &Choice| {
            let mut mask = vec![0; lanes(labels.len())];
            choice.labels.iter().for_each(|&label| mask[usize::from(label)] = -1);
            mask
        };
        let stays = |slot| rule.push.contains(&slot) || rule.put_back.contains(&slot);
        Self {
            pop,
            take: rule.take.into(),
            push,
            put_back: indices(&rule.put_back),
            arc: rule.arc.map(|(head, dependent)| [window_index(head), window_index(dependent)]),
            builds_arc: rule.builds_arc,
            tagged: rule.tagged.map(window_index),
            rank: rule.rank.unwrap_or(0),
            keeps: rule.arc.map_or([false; 2], |(head, dependent)| [stays(head), stays(dependent)]),
            mode: rule.mode,
            label_mask: if let [only] = &rule.choices[..] { Some(mask(only)) } else { None },
            choices: if rule.padding { Vec::new() } else { rule.choices.clone() },
        }
    }
}

#[derive(Clone)]
pub(crate) struct Engine {
    pub(crate) grammar: Grammar,
    pub(crate) features: Sources,
    pub(crate) labels: Labels,
    pub(crate) constants: Vec<Attribute>,
    pub(crate) machine: Machine,
    pub(crate) moves: Vec<Move>,
    padding: Move,
    pub(crate) chooses_tags: bool,
    pub(crate) label_groups: LabelGroups,
    pub(crate) plan: Plan<Atom>,
    pub(crate) network_inputs: Option<NetworkInputs>,
    /// By rule, the label templates recompiled with `l0` and `r0` as the ends of the rule's arc. It is
    /// `None` unless that arc joins other cells than the grammar's focus, the usual pair.
    pub(crate) label_plans: Vec<Option<Plan<Atom>>>,
    pub(crate) layout: CellLayout,
    pub(crate) lookups: Lookups,
    /// In the general engine, the cell at each index of an item's window.
    pub(crate) window: Vec<WindowCell>,
    /// Whether a template reads the parameters of an action, and whether one asks the solver about the configuration.
    pub(crate) reads_parameters: bool,
    pub(crate) solves_for_configurations: bool,
    pub(crate) attributes: Vec<Attribute>,
    /// The columns that the solver may read of a word.
    pub(crate) solver_columns: Vec<Attribute>,
    /// The indices of those of `attributes` that are computed, which [`Self::select`] narrows.
    pub(crate) read_columns: Vec<usize>,
    /// For each attribute that guards read, its index in `attributes`.
    pub(crate) guard_columns: Vec<usize>,
    /// The field of each fact that guards read, other than a cell's word.
    pub(crate) guard_fields: Vec<(CellFact, usize)>,
    /// How many buffer cells are read.
    pub(crate) buffer_depth: usize,
    /// The bits of the last action's [`action_code`] that templates or guards read.
    pub(crate) last_mask: u32,
    pub(crate) simd_level: fearless_simd::Level,
}

/// An action as one number, with the rule in the high half and the label in the low half.
#[inline(always)]
pub(crate) fn action_code(action: Action) -> u32 {
    u32::from(action.rule) << 16 | u32::from(action.label)
}

/// The field of a cell's record that holds what guards call `fact`.
pub(crate) fn field_of_fact(fact: CellFact) -> (&'static [Hop], Property) {
    match fact {
        CellFact::Word => (&[], Property::Word),
        CellFact::Head => (&[Hop::Head], Property::Word),
        CellFact::Reading => (&[], Property::Reading),
        CellFact::HeadReading => (&[Hop::Head], Property::Reading),
        CellFact::Label => (&[], Property::Label),
        CellFact::LeftCount => (&[], Property::Count(Side::Left)),
        CellFact::RightCount => (&[], Property::Count(Side::Right)),
        CellFact::HasDependent(label) => (&[], Property::Has(label)),
    }
}

impl Engine {
    pub(crate) fn compile(
        grammar: Grammar,
        mut features: Sources,
        labels: Labels,
        mut constants: Constants,
    ) -> Result<Self> {
        let mut machine = Machine::compile(&grammar, &labels)?;
        let moves: Vec<_> = machine.rules.iter().map(|rule| Move::new(rule, &labels)).collect();
        let words = WordPaths {
            machine: &mut machine,
            constants: &mut constants,
            layout: CellLayout::new(&labels),
            attributes: Vec::new(),
            lookups: Lookups::default(),
            window: Vec::new(),
            buffer_depth: 0,
            keeps_dependents: grammar.is_general() || moves.iter().any(|rule| rule.keeps[1]),
        };
        let mut resolver =
            AtomResolver { grammar: &grammar, labels: &labels, words, included: None };
        let plan = Plan::compile(&mut features, &mut resolver)?;
        let network_inputs = NetworkInputs::new(&plan, &features)?;
        let label_plans = resolver.label_plans(&mut features)?;

        let mut words = resolver.words;
        let mut reads = words.machine.reads().to_vec();
        for rule in &words.machine.rules {
            let taken = (0..rule.take).map(Slot::Buffer);
            let joined = rule.arc.into_iter().flat_map(|(head, dependent)| [head, dependent]);
            reads.extend(taken.chain(joined).map(|slot| (slot, CellFact::Word)));
        }
        let is_too_deep = |(slot, _): &(Slot, CellFact)| usize::from(slot.depth()) >= WINDOW;
        if reads.iter().any(is_too_deep) || moves.iter().any(|rule| rule.pop > WINDOW) {
            let name = grammar.sources().name(0);
            return Err(Error::program(format!("{name}: a rule reaches past {WINDOW} cells")));
        }
        let mut guard_fields = Vec::new();
        for (slot, fact) in reads {
            let (hops, property) = field_of_fact(fact);
            let entry =
                (fact, usize::from(words.cell_field(window_index(slot), hops, property).field));
            if !guard_fields.contains(&entry) {
                guard_fields.push(entry);
            }
        }

        let WordPaths { layout, mut attributes, lookups, window, buffer_depth, .. } = words;
        let layout = layout.close().ok_or_else(|| {
            let name = features.name(0);
            let fault = format!("a cell would have to record more than {MAX_FIELDS} values");
            Error::program(format!("{name}: {fault}"))
        })?;
        let column = |attribute: &Attribute| attribute.column(&mut attributes);
        let guard_columns = machine.attributes().iter().map(column).collect();
        let calls = machine
            .code
            .calls
            .iter()
            .map(|it| &it.call)
            .chain(lookups.predicates.iter().map(|it| &it.0));
        let of_calls = calls.flat_map(|call| call.definitions.columns(call.predicate));
        let guards = grammar.predicates.iter().filter(|_| grammar.is_general());
        let solver_columns =
            of_calls.chain(guards.flat_map(|&it| grammar.definitions.columns(it))).collect();
        let atoms = plan.templates.iter().flat_map(|template| plan.atoms(template));
        let reads_parameters = atoms.clone().any(|atom| matches!(atom, Atom::Parameter(_)));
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
            label_groups: LabelGroups::new(Vec::new(), &machine.rules).unwrap_or_default(),
            chooses_tags: machine.chooses_tags(),
            machine,
            moves,
            padding,
            plan,
            network_inputs,
            label_plans,
            layout,
            solves_for_configurations: lookups
                .predicates
                .iter()
                .any(|it| it.0.reads_configuration()),
            lookups,
            window,
            reads_parameters,
            solver_columns,
            read_columns: (0..attributes.len()).collect(),
            attributes,
            guard_columns,
            guard_fields,
            buffer_depth,
            last_mask,
            simd_level: crate::simd::level(),
        })
    }

    /// Stops computing the attributes that only dropped templates read.
    pub(crate) fn select(&mut self, selections: &[Selection; 2]) {
        let mut columns = BTreeSet::from_iter(self.guard_columns.iter().copied());
        columns.extend(self.lookups.counted.columns());
        let none = &Selection::default();
        for plan in self.label_plans.iter().flatten().chain([&self.plan]) {
            for (scope, selection) in
                [(MOVES, &selections[0]), (LABELS, &selections[1]), (NETWORK, none)]
            {
                let kept = selection.kept(plan, &plan.serving(scope));
                for atom in kept.into_iter().flat_map(|index| plan.atoms(&plan.templates[index])) {
                    if let Atom::Attribute(_, column) = *atom {
                        columns.insert(column.into());
                    }
                }
            }
        }
        self.read_columns = columns.into_iter().collect();
    }

    #[inline(always)]
    pub(crate) fn move_of(&self, action: Action) -> &Move {
        self.moves.get(usize::from(action.rule)).unwrap_or(&self.padding)
    }

    /// The action of the same transition that takes the tagger's first candidate. Templates read no other as the last action,
    /// and all ranks share the weights of its labels.
    #[inline(always)]
    pub(crate) fn at_first_rank(&self, action: Action) -> Action {
        Action { rule: action.rule - self.move_of(action).rank, ..action }
    }

    /// How many classes the weights of the moves have, and how many those of the labels.
    pub(crate) fn class_counts(&self) -> [usize; 2] {
        [self.label_groups.class_count(), self.labels.len()]
    }

    #[inline(always)]
    pub(crate) fn is_general(&self) -> bool {
        self.machine.general.is_some()
    }

    /// The classes among which a network chooses a move. In the general engine, the last one stands for
    /// the moves of all other foci.
    pub(crate) fn network_moves(&self) -> usize {
        self.moves.len() + usize::from(self.is_general())
    }

    pub(crate) fn oracle(&self) -> Oracle<'_> {
        Oracle::new(&self.grammar, &self.machine, &self.labels)
    }

    /// The templates that score the labels of a rule.
    pub(crate) fn label_plan(&self, rule: u8) -> &Plan<Atom> {
        self.label_plans[usize::from(rule)].as_ref().unwrap_or(&self.plan)
    }

    pub(crate) fn describe(&self, action: Action) -> String {
        match action {
            PAD => "(padding)".to_owned(),
            _ => self.machine.describe(action, &[], &self.labels),
        }
    }
}
