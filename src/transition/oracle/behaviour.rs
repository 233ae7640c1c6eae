//! Learns from random derivations which arcs a grammar of the general engine can still build.

use super::crossing::cross;
use crate::corpus::NO_LABEL;
use crate::corpus::indexed_tree::NO_WORD;
use crate::error::Result;
use crate::random::Random;
use crate::transition::grammar::Grammar;
use crate::transition::machine::{Behaviour, Configuration, Machine, locate};
use crate::transition::representatives::TestInputs;
use crate::transition::run::{Allowed, Runner};

/// The lengths of the sentences, and how many derivations are drawn for each length.
const LENGTHS: [usize; 6] = [2, 3, 4, 6, 8, 12];
const DERIVATIONS: usize = 100;
/// The derivations end early once the solver has taken this many steps.
const MAX_SOLVER_STEPS: usize = 50_000_000;
/// A sentence of a treebank gets this many derivations of its own, if it has no more than so many words.
const SENTENCE_DERIVATIONS: usize = 30;
const MAX_OBSERVED_WORDS: usize = 100;

impl Grammar {
    pub(crate) fn behaviour(&self) -> &Behaviour {
        self.behaviour.get_or_init(|| {
            // Constraints only take actions away, and may do so on the test sentences alone.
            let unconstrained = self.without_constraints();
            let (grammar, mut behaviour) =
                (unconstrained.as_ref().unwrap_or(self), Behaviour::default());
            let saw_all_rules = grammar.observe(&mut behaviour).unwrap_or(false);
            Behaviour {
                may_be_incomplete: !saw_all_rules || grammar.rules_read_sentence(),
                ..behaviour
            }
        })
    }

    /// Draws derivations of test sentences, and says whether each rule applied in some.
    fn observe(&self, behaviour: &mut Behaviour) -> Result<bool> {
        let labels = self.stand_in_labels()?;
        let machine = Machine::compile(self, &labels)?;
        let (inputs, random) = (TestInputs::new(self, &machine, &labels), &mut Random::new(1));
        let (mut steps, mut used_rules) = (0, 0u32);
        for words in LENGTHS {
            let sentences = Vec::from_iter(inputs.sentences(words).0.take(DERIVATIONS));
            for sentence in sentences.iter().cycle().take(DERIVATIONS) {
                let runner = Runner::new(&machine, &labels, sentence);
                used_rules |= observe_derivation(&runner, random, behaviour);
                runner.check()?;
                steps += runner.solver_steps();
                if steps > MAX_SOLVER_STEPS {
                    return Ok(false);
                }
            }
        }
        Ok(machine.rules.iter().zip(0..).all(|(rule, bit)| {
            rule.padding || rule.overrules_tagger() || used_rules >> bit & 1 == 1
        }))
    }
}

/// `known`, with what derivations of the runner's own sentence add to it.
pub(super) fn observe_sentence(known: &Behaviour, runner: &Runner) -> Behaviour {
    let (mut behaviour, random) = (known.clone(), &mut Random::new(1));
    for _ in (0..SENTENCE_DERIVATIONS).filter(|_| runner.words <= MAX_OBSERVED_WORDS) {
        observe_derivation(runner, random, &mut behaviour);
    }
    behaviour
}

/// Draws one derivation, and returns a bit for each rule that was allowed in it. Each prefers some rules at random, so that long runs of one rule occur too.
fn observe_derivation(runner: &Runner, random: &mut Random, behaviour: &mut Behaviour) -> u32 {
    let mut used_rules = 0;
    let preferences = Vec::from_iter(runner.machine.rules.iter().map(|_| 1 << random.below(4)));
    let (mut current, mut earlier, mut is_late) = (runner.start(), Vec::new(), false);
    while earlier.len() < (runner.words + 4).pow(2) && !runner.is_final(&current) {
        earlier.push(locate(current.lists(), runner.words));
        is_late |= current.buffer().next().is_none();
        let allowed = runner.successors(&current, |arc| current.is_new_arc(arc, runner.machine));
        allowed.iter().for_each(|it| used_rules |= 1 << it.rule());
        let draw = |it: &&Allowed| random.below(1000 * preferences[usize::from(it.rule())]);
        let Some(chosen) = allowed.iter().max_by_key(draw) else { break };
        for arc in allowed.iter().filter_map(|it| it.arc).map(<[u32; 2]>::from) {
            for locations in &earlier {
                behaviour.joinable.record(locations, arc);
                if !is_late || arc[0] == 0 {
                    behaviour.joinable_in_time.record(locations, arc);
                }
            }
        }
        let label = chosen.labels.get(random.below(chosen.labels.len().max(1)));
        current = runner.take(&current, chosen, label.copied().unwrap_or(NO_LABEL));
        let line = current.list(Some(0)).iter().copied().chain(current.buffer());
        behaviour.reorders |= !line.filter(|&word| word > 0).is_sorted();
    }
    behaviour.may_cross |= has_crossing_arcs(&current);
    used_rules
}

/// Whether no projective tree has the arcs of `end`.
fn has_crossing_arcs(end: &Configuration) -> bool {
    let arcs = end.heads().iter().zip(0..).filter(|&(&head, _)| head != NO_WORD);
    let spans = Vec::from_iter(arcs.map(|(&head, word)| (head.min(word), head.max(word))));
    let signed = |&(low, high): &(u32, u32)| (low as i32, high as i32);
    let covers_head = |&(low, high): &(u32, u32)| {
        [low, high]
            .iter()
            .any(|&end_word| (low + 1..high).contains(&end.heads()[end_word as usize]))
    };
    spans
        .iter()
        .any(|one| covers_head(one) || spans.iter().any(|other| cross(signed(one), signed(other))))
}
