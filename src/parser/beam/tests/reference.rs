//! An exhaustive search over whole configurations, against which the beam is checked. It computes the
//! values of templates from the list of arcs, and uses none of the beam's cells, layout or atoms.

use hashbrown::HashMap;

use crate::corpus::indexed_tree::NO_WORD;
use crate::corpus::{Label, Sentence};
use crate::hash;
use crate::linear::Weights;
use crate::parser::beam::compile::{Engine, LABELS, MOVES, PAD};
use crate::parser::beam::score::{BeamWeights, padding_score, rule_key};
use crate::syntax::Diagnostic;
use crate::template::{
    ABSENT, Attribute, Columns, Extractor, Keys, PathSegment, Plan, Resolved, Valuation, Vocabulary,
};
use crate::transition::{Action, Configuration, Runner, Slot};

/// Added to a shipped grammar: a predicate that both a guard and a template's `holds` read.
pub(super) const TRANSITIVE: &str = "
    transitive(W) :- upos(W, 'V'), has_dependent(W, obj).
    forbid(left(obj)) :- cell(s0, W), transitive(W).";

/// A random weight for every feature and class.
pub(super) struct RandomWeights {
    pub(super) width: usize,
    pub(super) seed: u64,
}

impl Weights for RandomWeights {
    fn width(&self) -> usize {
        self.width
    }

    fn unit(&self) -> f32 {
        1.0
    }

    fn add(&self, keys: &[u64], scores: &mut [i32]) {
        for key in keys {
            for (score, class) in scores[..self.width].iter_mut().zip(0..) {
                *score += (hash::combine(key ^ self.seed, class) % 201) as i32 - 100;
            }
        }
    }

    fn add_each(&self, keys: &[u64], owners: &[u16], scores: &mut [i32]) {
        for (&key, &owner) in keys.iter().zip(owners) {
            self.add(&[key], &mut scores[usize::from(owner) * crate::linear::lanes(self.width)..]);
        }
    }

    fn version(&self) -> u64 {
        self.seed
    }
}

/// A head, a dependent and a label.
pub(super) type LabelledArc = ([u32; 2], Label);

/// Keeps each path of a template as it is written. Where no word stays in a cell once it has a head,
/// its head and label are constants, which the keys of features leave out.
struct Paths {
    keeps_dependents: bool,
}

impl Vocabulary for Paths {
    type Atom = Vec<PathSegment>;

    fn resolve(&mut self, path: &[PathSegment]) -> Result<Resolved<Vec<PathSegment>>, Diagnostic> {
        let reads_head = matches!(path.get(1).map(|step| &*step.name), Some("head" | "deprel"));
        let is_constant = reads_head && !self.keeps_dependents;
        Ok(if is_constant { Resolved::Constant } else { Resolved::Symbol(path.to_vec()) })
    }
}

/// A configuration with its arcs, oldest first, and the scores of the derivations that reach it.
#[derive(Clone)]
pub(super) struct Reached {
    config: Configuration,
    pub(super) arcs: Vec<LabelledArc>,
    pub(super) best: i64,
    /// The sum of `exp(score / TEMPERATURE)`.
    pub(super) mass: f64,
}

pub(super) const TEMPERATURE: f64 = 300.0;

/// A configuration as templates read it, with the cells that `l0` and `r0` stand for.
struct Values<'a> {
    reference: &'a Reference<'a>,
    at: &'a Reached,
    focus: (Slot, Slot),
}

/// A word, and the arcs that had been built when a cell recorded it.
type Seen<'a> = (u32, &'a [LabelledArc]);

/// The dependents on the side that `name` starts with, newest first, as they were when attached.
fn dependents<'a>((word, arcs): Seen<'a>, name: &str) -> impl Iterator<Item = (Seen<'a>, Label)> {
    let is_left = name.starts_with("left");
    (0..arcs.len()).rev().filter_map(move |index| {
        let ([head, dependent], label) = arcs[index];
        (head == word && (dependent < head) == is_left)
            .then(|| ((dependent, &arcs[..=index]), label))
    })
}

fn last_word(seen: Seen) -> u32 {
    let below = dependents(seen, "left").chain(dependents(seen, "right"));
    below.map(|(dependent, _)| last_word(dependent)).fold(seen.0, u32::max)
}

impl Values<'_> {
    fn cell(&self, name: &str) -> Option<Seen<'_>> {
        let line = |slot: Slot| match slot {
            Slot::Stack(depth) => -1 - i32::from(depth),
            Slot::Buffer(index) => index.into(),
        };
        let (a, b) = (line(self.focus.0), line(self.focus.1));
        let offset: i32 = name[1..].parse().unwrap();
        let at = if name.starts_with('l') { a.min(b) - offset } else { a.max(b) + offset };
        let slot = if at < 0 { Slot::Stack((-1 - at) as u8) } else { Slot::Buffer(at as u8) };
        let word = self.at.config.word(slot);
        (word != NO_WORD).then_some((word, &self.at.arcs))
    }

    fn follow(&self, path: &[PathSegment]) -> Option<u32> {
        if path[0].name == "last" {
            return Some(self.at.config.last().map_or(u8::MAX, |action| action.rule).into());
        } else if path[0].name == "holds" {
            // The predicate of `TRANSITIVE`.
            let cell = &path[0].arguments[0].path().unwrap()[0].arguments[0];
            let object = self.reference.engine.labels.id("obj").unwrap();
            let holds = self.cell(&cell.to_string()).is_some_and(|(word, arcs)| {
                arcs.iter().any(|&([head, _], label)| head == word && label == object)
                    && self.reference.upos.get(word, 0) == hash::symbol("V")
            });
            return Some(holds.into());
        }
        let mut seen = self.cell(&path[0].name)?;
        for step in &path[1..] {
            let (word, arcs) = seen;
            let (name, above) = (step.name.as_str(), arcs.iter().position(|arc| arc.0[1] == word));
            let mut below = dependents(seen, name);
            seen = match name {
                "left" | "right" => below.nth(step.number(1..=4).unwrap() as usize - 1)?.0,
                "head" => (arcs[above?].0[0], &arcs[..above?]),
                "last" => (last_word(seen), &[]),
                "upos" => return Some(self.reference.upos.get(word, 0)),
                "deprel" => return Some(arcs[above?].1.into()),
                "right_valency" => return Some(below.count() as u32),
                "left_labels" => return Some(below.fold(0, |set, (_, label)| set | 1 << label)),
                _ => unimplemented!("{name}"),
            };
        }
        unreachable!("a path ends in a value")
    }
}

impl Valuation<Vec<PathSegment>> for Values<'_> {
    fn value(&self, path: &Vec<PathSegment>) -> u32 {
        self.follow(path).unwrap_or(ABSENT)
    }

    fn values(&self, _: &Vec<PathSegment>, _: impl FnMut(u32)) {}
}

pub(super) struct Reference<'a> {
    /// Only its machine, its labels and the text of its templates are used.
    engine: &'a Engine,
    weights: &'a BeamWeights<RandomWeights>,
    extractor: Extractor<Vec<PathSegment>>,
    upos: Columns,
    runner: Runner<'a>,
    start: Reached,
}

impl<'a> Reference<'a> {
    pub(super) fn new(
        engine: &'a Engine,
        weights: &'a BeamWeights<RandomWeights>,
        sentence: &Sentence,
    ) -> Self {
        let keeps_dependents = engine.machine.rules.iter().any(|rule| rule.name == "reduce");
        let plan = Plan::compile(&mut engine.features.clone(), &mut Paths { keeps_dependents });
        let mut upos = Columns::default();
        upos.fill(&[Attribute::Upos], sentence);
        let runner = Runner::new(&engine.machine, &engine.labels, sentence);
        let start = Reached { config: runner.start(), arcs: Vec::new(), best: 0, mass: 1.0 };
        let extractor = plan.map(|plan| plan.extractor(0..plan.templates.len())).unwrap();
        Self { engine, weights, extractor, upos, runner, start }
    }

    fn is_final(&self, at: &Reached) -> bool {
        self.runner.is_final(&at.config)
    }

    /// Each allowed action, with the configuration that it leads to.
    fn successors(&self, at: &Reached, keys: &mut Keys) -> Vec<(Action, Reached)> {
        let scored = |score: i32| {
            let mass = at.mass * (f64::from(score) / TEMPERATURE).exp();
            Reached { best: at.best + i64::from(score), mass, ..at.clone() }
        };
        if self.is_final(at) {
            return vec![(PAD, scored(padding_score(self.weights)))];
        }
        let mut scores = |scope: usize, focus, key_offset: u64| {
            let keys = self.extractor.keys(&Values { reference: self, at, focus }, keys);
            keys.iter_mut().for_each(|key| *key = key.wrapping_add(key_offset));
            let mut scores = [0; 32];
            self.weights[scope].add(keys, &mut scores);
            scores
        };
        let machine = &self.engine.machine;
        let (moves, mut successors) = (scores(MOVES, machine.focus, 0), Vec::new());
        let actions = self.runner.actions(&at.config);
        for of_rule in actions.chunk_by(|one, other| one.rule == other.rule) {
            let rule = usize::from(of_rule[0].rule);
            let ends = machine.rules[rule].arc;
            let labels = ends.map(|ends| scores(LABELS, ends, rule_key(of_rule[0].rule)));
            let of_label = |action: &Action| labels.map_or(0, |row| row[usize::from(action.label)]);
            let top = of_rule.iter().map(of_label).max().unwrap();
            // The tests give each rule that has groups two of them.
            let has_groups = |rule: &usize| !self.engine.label_groups.groups[*rule].is_empty();
            let first = machine.rules.len() + 2 * (0..rule).filter(has_groups).count();
            let of_group = has_groups(&rule).then(|| moves[first].max(moves[first + 1]));
            for &action in of_rule {
                let mut next =
                    scored(moves[rule] + of_group.unwrap_or(0) + of_label(&action) - top);
                let words = ends.map(|ends| [ends.0, ends.1].map(|end| at.config.word(end)));
                next.arcs.extend(words.map(|words| (words, action.label)));
                next.config.apply(machine, action);
                successors.push((action, next));
            }
        }
        successors
    }

    /// The score of a derivation, which must be allowed and complete.
    pub(super) fn score(&self, actions: &[Action]) -> i64 {
        let end = actions.iter().fold(self.start.clone(), |at, action| {
            let mut successors = self.successors(&at, &mut Keys::default()).into_iter();
            successors.find(|(allowed, _)| allowed == action).expect("an allowed action").1
        });
        assert!(self.is_final(&end));
        end.best
    }

    /// The final configurations of all derivations. Two derivations are followed as one only where they
    /// agree in the whole configuration, and have built the same arcs in the same order.
    pub(super) fn finals(&self) -> Vec<Reached> {
        let (mut level, keys) = (vec![self.start.clone()], &mut Keys::default());
        while !level.iter().all(|at| self.is_final(at)) {
            let mut next = HashMap::new();
            for (_, at) in level.iter().flat_map(|at| self.successors(at, keys)) {
                let Reached { ref config, ref arcs, best, mass } = at;
                let words = Vec::from_iter(config.stack().chain([NO_WORD]).chain(config.buffer()));
                let add =
                    |to: &mut Reached| (to.best, to.mass) = (to.best.max(best), to.mass + mass);
                let key = (words, arcs.clone(), config.mode(), config.last());
                next.entry(key).and_modify(add).or_insert(at);
            }
            level = next.into_values().collect();
        }
        level
    }
}
