//! Resolves the paths of templates, such as `s0.left(1).upos` or `holds(agree(s0, s1))`, to atoms.

use super::atom::{Atom, LABELS, MOVES, Prediction, WordAddress};
use super::word_paths::WordPaths;
use crate::corpus::Labels;
use crate::error::Result;
use crate::hash;
use crate::syntax::{Ast, Diagnostic, Sources};
use crate::template::{
    PathSegment, Plan, PredicatePath, Question, RegionPath, Resolved, Vocabulary,
};
use crate::transition::{Definitions, Grammar, PredicateCall};

type Resolution = Result<Resolved<Atom>, Diagnostic>;

pub(super) struct AtomResolver<'a, 'c> {
    pub(super) grammar: &'a Grammar,
    pub(super) labels: &'a Labels,
    pub(super) words: WordPaths<'a, 'c>,
    /// The predicates that the template file includes. They hide those of the grammar.
    pub(super) included: Option<Definitions>,
}

impl AtomResolver<'_, '_> {
    /// Compiles the label templates again for each rule whose arc joins other cells than the grammar's
    /// focus, so that `l0` and `r0` are the ends of that arc.
    pub(super) fn label_plans(
        &mut self,
        features: &mut Sources,
    ) -> Result<Vec<Option<Plan<Atom>>>> {
        let (focus, mut plans) = (self.words.machine.focus, Vec::new());
        for rule in 0..self.words.machine.rules.len() {
            let arc = self.words.machine.rules[rule].arc;
            let plan = arc.filter(|&arc| arc != focus && (arc.1, arc.0) != focus).map(|arc| {
                self.words.machine.focus = arc;
                Plan::compile_for(features, self, Some("label"))
            });
            plans.push(plan.transpose()?);
        }
        self.words.machine.focus = focus;
        Ok(plans)
    }

    /// The two words that are written, or else `l0` and `r0`.
    fn ends(
        &mut self,
        written: Option<[&[PathSegment]; 2]>,
        at: &PathSegment,
    ) -> Result<[WordAddress; 2], Diagnostic> {
        match written {
            Some([one, other]) => Ok([self.words.address(one)?, self.words.address(other)?]),
            None => self.words.focus(at),
        }
    }

    fn count(
        &mut self,
        RegionPath { region, ends, counted }: RegionPath,
        at: &PathSegment,
    ) -> Resolution {
        let (ends, counted) = (self.ends(ends, at)?, counted.map(|word| self.words.address(word))?);
        let WordPaths { lookups, attributes, constants, .. } = &mut self.words;
        lookups.counts.push((region, ends, counted));
        let atom = Atom::Count(lookups.counts.len() as u16 - 1);
        Ok(lookups.counted.resolve(&counted, (attributes, constants), atom))
    }

    /// A predicate is compiled to a guard where that is possible, and is otherwise left to the solver.
    /// In the tabulating engine, the solver can answer only predicates of the sentence alone.
    fn predicate(&mut self, path: &PredicatePath) -> Resolution {
        let known = self.included.iter().chain([&self.grammar.definitions]);
        let call = PredicateCall::of_template(path, known)?;
        let is_solvable = self.grammar.is_general() || !call.reads_configuration();
        let cells: Option<Vec<_>> = path.words.iter().map(|it| self.words.whole_cell(it)).collect();
        // A large table would be compiled anew whenever the model opens, and the solver's index is ready sooner.
        let is_compiled = path.question == Question::Holds
            && !self.grammar.is_general()
            && !(is_solvable && call.reads_table());
        if let Some(cells) = cells.filter(|_| is_compiled) {
            match self.words.machine.predicate(self.grammar, self.labels, &call, &cells) {
                Ok(guard) => return Ok(Resolved::Symbol(Atom::Holds(guard))),
                Err(_) if is_solvable => {}
                Err(error) => {
                    return Err(Diagnostic::new(path.span, error.to_string()).help(GENERAL));
                }
            }
        }
        let words = path.words.iter().map(|word| self.words.reading(word));
        let words = words.collect::<Result<_, _>>().map_err(PredicatePath::about_argument)?;
        if !is_solvable {
            let message = format!(
                "`{}` reads the configuration, so the tabulating beam can only ask whether it `holds` \
                 of whole cells, such as `s0`",
                call.name()
            );
            return Err(Diagnostic::new(path.span, message).help(GENERAL));
        }
        let predicates = &mut self.words.lookups.predicates;
        predicates.push((call, words));
        Ok(path.question.resolved(Atom::Predicate(predicates.len() as u16 - 1)))
    }
}

const GENERAL: &str =
    "with `engine(general).` in the grammar, a template's predicate can read anything";

impl Vocabulary for AtomResolver<'_, '_> {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &["move", "label", "network"]
    }

    fn unmarked(&self) -> u32 {
        1 << MOVES | 1 << LABELS
    }

    fn define(&mut self, clauses: &[Ast], sources: &Sources) -> Result<(), Diagnostic> {
        if self.included.is_none() {
            self.included =
                Some(Definitions::included(clauses, sources)?.for_graphs(self.grammar.is_graph()));
        }
        Ok(())
    }

    fn constant(&self, atom: &Atom, text: &str) -> Option<u32> {
        let machine = &self.words.machine;
        match *atom {
            Atom::Attribute(_, column) => self.words.attributes[usize::from(column)].constant(text),
            Atom::Deprel(_) | Atom::LastLabel | Atom::Predicted(Prediction::Label) => {
                Some(self.labels.template_value(text))
            }
            Atom::LastMove | Atom::Predicted(Prediction::Move) => {
                machine.rules.iter().position(|rule| rule.name == text).map(|it| it as u32)
            }
            Atom::Mode => machine.modes.iter().position(|mode| mode == text).map(|it| it as u32),
            Atom::Predicate(_) | Atom::Parameter(_) => {
                text.parse().ok().or(Some(hash::symbol(text)))
            }
            Atom::Exists(_) | Atom::IsRoot(_) | Atom::Holds(_) => text.parse().ok(),
            _ => None,
        }
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Resolution {
        if let Some(predicate) = PredicatePath::parse(path)? {
            return self.predicate(&predicate);
        } else if let Some(region) = self.words.lookups.counted.parse(path)? {
            return self.count(region, &path[0]);
        }
        let atom = match (path[0].name.as_str(), path) {
            ("last", [first, part]) => {
                first.bare().and(part.bare())?;
                let known = ["move", "label", "action"];
                match part.name.as_str() {
                    "move" => Atom::LastMove,
                    "label" => Atom::LastLabel,
                    "action" => Atom::LastAction,
                    name => return Err(Diagnostic::unknown(part.span, "part", name, known)),
                }
            }
            ("last", [first, ..]) => {
                return Err(first.error("needs `.action`, `.move` or `.label`"));
            }
            ("mode", [step]) if self.words.machine.rules.iter().all(|rule| rule.mode.is_none()) => {
                return step.bare().map(|()| Resolved::Constant);
            }
            ("mode", [step]) => step.bare().map(|()| Atom::Mode)?,
            ("paction", [step]) => step.bare().map(|()| Atom::Predicted(Prediction::Move))?,
            ("plabel", [step]) => step.bare().map(|()| Atom::Predicted(Prediction::Label))?,
            ("pconfidence", [step]) => {
                step.bare()?;
                return Ok(Resolved::Number(Atom::Predicted(Prediction::Confidence)));
            }
            ("parameter", [step]) => {
                let atom = Atom::Parameter(step.number(1..=9)? as u8 - 1);
                return Ok(if self.grammar.is_general() {
                    Resolved::Number(atom)
                } else {
                    Resolved::Constant
                });
            }
            ("distance", [step]) => {
                let [from, to] = self.ends(step.two_words()?, step)?;
                return Ok(Resolved::Number(Atom::Distance(from, to)));
            }
            _ => return self.words.value(path),
        };
        Ok(Resolved::Symbol(atom))
    }
}
