//! Invariants 1, 2 and 4 of docs/architecture.md, for every shipped grammar.

use hashbrown::HashMap;

use super::reference::{LabelledArc, RandomWeights, Reached, Reference, TEMPERATURE, TRANSITIVE};
use super::{extended_grammar, tabulating_names, templates_of, treebank};
use crate::corpus::{Labels, NO_LABEL, Sentence, tree};
use crate::lexicon::Clusters;
use crate::linear::{Perceptron, UNIT};
use crate::parser::Request;
use crate::parser::beam::compile::{Engine, LabelGroups, PAD};
use crate::parser::beam::score::{BeamTemplates, BeamWeights, LinearScorer};
use crate::parser::beam::search::{
    Bounds, Chart, Derivations, Hyperedge, NodeId, Search, Stepper, complete_tree,
};
use crate::parser::beam::train::TrainingWeights;
use crate::parser::beam::{Parser, Settings, Worker};
use crate::progress::Silent;
use crate::random::Random;
use crate::syntax::Language;
use crate::template::Constants;
use crate::transition::{Action, Grammar, solver_actions};

const DEPENDENTS: &str = "l0.upos + r0.left(1).deprel + r0.upos\nl1.upos + l0.right_valency";

/// An engine with the labels `root`, `obj` and `label`, in two groups.
fn compile_engine(grammar: Grammar, templates: &str, label: &str) -> Engine {
    let labels = Labels::collect(&treebank(label)).unwrap();
    let mut engine =
        Engine::compile(grammar, templates_of(templates), labels, Constants::stored(vec![]))
            .unwrap();
    let groups =
        engine.moves.iter().map(|rule| if rule.builds_arc { vec![0, 1, 0] } else { vec![] });
    engine.label_groups = LabelGroups::new(groups.collect(), &engine.machine.rules).unwrap();
    engine
}

fn random_sentence(length: usize, random: &mut Random) -> Sentence {
    let mut sentence = Sentence::from_forms((0..length).map(|_| random.below(9).to_string()));
    sentence.words.iter_mut().for_each(|word| word.set_upos(["N", "V"][random.below(2)]));
    sentence
}

/// Searches a random sentence with random weights, and calls `visit` before each step and at the end.
fn random_search(
    engine: &Engine,
    length: usize,
    bounds: Bounds,
    random: &mut Random,
    mut visit: impl FnMut(&mut Search, &Sentence),
) -> (Search, Sentence, BeamWeights<RandomWeights>) {
    let (mut search, sentence) = (Search::default(), random_sentence(length, random));
    let weights = engine.class_counts().map(|width| RandomWeights { width, seed: random.next() });
    let (templates, scoring) =
        (&BeamTemplates::new(engine, Default::default()), &mut Default::default());
    let scorer = &mut LinearScorer { templates, weights: &weights, scoring };
    let mut stepper = Stepper { engine, bounds: &bounds, scorer, buffers: &mut Default::default() };
    search.start(engine, &sentence, Clusters::none(), &mut Default::default());
    visit(&mut search, &sentence);
    while stepper.advance(&mut search) {
        visit(&mut search, &sentence);
    }
    (search, sentence, weights)
}

#[test]
fn invariant_1_search_is_exact_with_templates_of_words() {
    assert_search_is_exact("", "l0.upos + r0.upos\nr1.upos");
}

#[test]
fn invariant_1_search_is_exact_with_templates_of_dependents_and_the_last_move() {
    assert_search_is_exact("", &format!("{DEPENDENTS}\nlast.move + r0.upos"));
}

#[test]
fn invariant_1_search_is_exact_with_templates_of_long_paths() {
    let templates = "r0.left(2).upos + l0.right(1).left(1).upos\nl0.head.upos + l0.deprel\n\
                     r1.left_labels + r0.last.upos";
    assert_search_is_exact("", templates);
}

#[test]
fn invariant_1_search_is_exact_with_a_predicate_in_guards_and_in_holds() {
    let templates = "holds(transitive(l0)) + r0.upos\nholds(transitive(r0)) + l0.upos";
    assert_search_is_exact(TRANSITIVE, templates);
}

fn assert_search_is_exact(clauses: &str, templates: &str) {
    let random = &mut Random::new(1);
    for name in tabulating_names() {
        let grammar = extended_grammar(name, clauses);
        let engine = compile_engine(grammar.clone(), templates, "nsubj");
        for length in [1, 2, 3, 3, 4] {
            compare_searches(&engine, length, random, name);
        }
        // With one label fewer, longer sentences are in reach. They grow while derivations are few.
        let engine = compile_engine(grammar, templates, "obj");
        let mut length = 5;
        while compare_searches(&engine, length, random, name) < 1000 {
            length += 1;
        }
    }
}

/// Compares the two searches on a random sentence, and returns how many final configurations it has.
fn compare_searches(engine: &Engine, length: usize, random: &mut Random, name: &str) -> usize {
    let name = &format!("{name}, {length} words");
    let bounds = Bounds { keep_forest: length <= 4, ..Bounds::NONE };
    let (mut search, sentence, weights) = random_search(engine, length, bounds, random, |_, _| ());
    let best = search.finals().next().expect(name);
    let (score, actions) = (search.forest[best].score, search.forest.actions(best, usize::MAX));

    let reference = Reference::new(engine, &weights, &sentence);
    let finals = reference.finals();
    assert_eq!(Some(score), finals.iter().map(|end| end.best).max(), "best score: {name}");
    assert_eq!(score, reference.score(&actions), "derivation: {name}");
    assert!(length < 4 || search.statistics.merges > 0, "no merges: {name}");
    if bounds.keep_forest {
        assert_k_best_are_exact(&search, &finals, name);
        assert_marginals_are_exact(&search, &finals, name);
    }
    finals.len()
}

fn arc(edge: &Hyperedge) -> Option<LabelledArc> {
    Some((edge.arc?, edge.action.label))
}

fn sorted(arcs: impl Iterator<Item = LabelledArc>) -> Vec<LabelledArc> {
    let mut arcs: Vec<_> = arcs.collect();
    arcs.sort_unstable();
    arcs
}

/// The forest gives each tree of `finals` once, with its best score, and in order.
fn assert_k_best_are_exact(search: &Search, finals: &[Reached], name: &str) {
    let mut trees = HashMap::new();
    for end in finals {
        let best = trees.entry(sorted(end.arcs.iter().copied())).or_insert(end.best);
        *best = end.best.max(*best);
    }
    let (mut ranked, mut previous) = (Derivations::new(search), i64::MAX);
    for (score, edges) in (0..).map_while(|rank| ranked.get(rank, &Silent).unwrap()) {
        let tree = sorted(edges.into_iter().filter_map(arc));
        assert_eq!(trees.remove(&tree), Some(score), "k-best: {name}");
        assert!(score <= std::mem::replace(&mut previous, score), "k-best: {name}");
    }
    assert!(trees.is_empty(), "k-best: {name}");
}

/// The chart gives each arc the probability of the derivations that build it.
fn assert_marginals_are_exact(search: &Search, finals: &[Reached], name: &str) {
    let total: f64 = finals.iter().map(|end| end.mass).sum();
    let mut errors = HashMap::<LabelledArc, f64>::new();
    for end in finals {
        end.arcs.iter().for_each(|&arc| *errors.entry(arc).or_default() += end.mass / total);
    }
    Chart::new(search).marginals(TEMPERATURE, |edge, probability| {
        arc(edge).into_iter().for_each(|arc| *errors.entry(arc).or_default() -= probability);
    });
    assert!(errors.values().all(|error| error.abs() < 1e-9), "marginals: {name}: {errors:?}");
}

#[test]
fn invariant_2_beam_items_allow_what_the_solver_allows() {
    let random = &mut Random::new(4);
    for name in tabulating_names() {
        // With no template but a bias, cells record only what guards read, and most items merge.
        for (clauses, templates) in [("", "bias"), (TRANSITIVE, "bias"), (TRANSITIVE, DEPENDENTS)] {
            let engine = compile_engine(extended_grammar(name, clauses), templates, "nsubj");
            for length in [2, 5, 8, 12] {
                random_search(&engine, length, Bounds::beam(8), random, |search, sentence| {
                    assert_solver_agrees(&engine, search, sentence, name);
                });
            }
        }
    }
}

fn assert_solver_agrees(engine: &Engine, search: &mut Search, words: &Sentence, name: &str) {
    let show = |actions: &[Action]| Vec::from_iter(actions.iter().map(|&a| engine.describe(a)));
    for node in search.beam.clone() {
        let mut taken = search.forest.actions(node, usize::MAX);
        taken.retain(|&action| action != PAD);
        let mut expected = solver_actions(&engine.grammar, &engine.labels, words, &taken);
        expected.retain(|action| !engine.machine.rules[usize::from(action.rule)].padding);

        let is_final = search.forest[node].is_final;
        let (item, mut allowed) = (search.item(engine, node, search.step, PAD), Vec::new());
        for rule in item.rules().filter(|_| !is_final) {
            let unlabelled = engine.moves[rule].arc.is_none().then_some(NO_LABEL);
            let labels = item.labels(rule as u8).chain(unlabelled);
            allowed.extend(labels.map(|label| Action::new(rule as u8, label)));
        }
        allowed.sort_unstable();
        assert_eq!(show(&allowed), show(&expected), "{name}, after {:?}", show(&taken));
    }
}

/// A parser whose weights come from rewarding and punishing random derivations.
fn random_parser(engine: Engine, random: &mut Random) -> Parser {
    let templates = BeamTemplates::new(&engine, Default::default());
    let mut trained = TrainingWeights::new(&templates, engine.class_counts().map(Perceptron::new));
    for _ in 0..10 {
        let mut nodes = Vec::new();
        let record = |search: &mut Search, _: &Sentence| nodes.push(search.beam[0]);
        let (mut search, ..) = random_search(&engine, 12, Bounds::beam(1), random, record);
        for (&from, &to) in nodes.iter().zip(&nodes[1..]) {
            let (action, amount) = (search.forest[to].state.last, random.below(9) as i32 - 4);
            trained.update_move(&search.item(&engine, from, 0, action), action, amount * UNIT);
        }
        trained.perceptrons.iter_mut().for_each(Perceptron::tick);
    }
    let weights = trained.perceptrons.map(|part| part.freeze(2.0, 0.0));
    let (search_settings, calibration) =
        (Settings::default().search_settings(None), Default::default());
    Parser { engine, templates, weights, search_settings, calibration }
}

/// Parses random words into a tree, and says whether the search's arcs had to be repaired for that.
fn needs_repair(parser: &Parser, length: usize, random: &mut Random, worker: &mut Worker) -> bool {
    let mut sentence = random_sentence(length, random);
    let request = Request { width: Some(1 + random.below(8)), ..Request::plain() };
    parser.parse(&mut sentence, &request, worker).unwrap();
    let heads: Vec<_> = sentence.words.iter().map(|word| word.head.unwrap()).collect();
    assert!(tree::is_tree(&heads), "{heads:?}");
    assert!(sentence.words.iter().all(|word| (word.deprel == "root") == (word.head == Some(0))));
    worker.take_statistics().completed > 0
}

#[test]
fn invariant_4_the_search_finds_one_tree_for_any_weights_and_words() {
    let (random, worker) = (&mut Random::new(2), &mut Worker::default());
    let grammars =
        Language::Rules.shipped().iter().map(|(name, _)| (name, extended_grammar(name, "")));
    for (name, grammar) in grammars.filter(|(_, grammar)| !grammar.is_graph()) {
        let engine = compile_engine(grammar, "include \"default\"", "nsubj");
        let can_swap = engine.machine.rules.iter().any(|rule| rule.name == "swap");
        let longest = if engine.grammar.is_general() { 60 } else { 300 };
        let parser = random_parser(engine, random);
        for length in (1..30).chain([longest]) {
            let repaired = needs_repair(&parser, length, random, worker);
            // With swaps, n words can take n(n + 1) transitions, which passes the limit from 26 on.
            let is_cut_off = worker.search.step == worker.search.max_steps;
            let is_excused = can_swap && length > 25 && is_cut_off;
            assert!(!repaired || is_excused, "{name}: the search found no tree for {length} words");
        }
    }
}

#[test]
fn invariant_5_sentences_that_are_searched_together_get_the_trees_that_they_get_alone() {
    let (random, worker) = (&mut Random::new(6), &mut Worker::default());
    for name in tabulating_names() {
        let engine = compile_engine(extended_grammar(name, ""), "include \"default\"", "nsubj");
        let parser = random_parser(engine, random);
        let sentences = [1, 9, 4, 17, 9, 2].map(|length| random_sentence(length, random));
        let requests = sentences.iter().map(|sentence| (sentence, Request::plain()));
        assert_eq!(parser.search_together(requests, worker).unwrap(), sentences.len());
        for (index, mut alone) in sentences.into_iter().enumerate() {
            let mut together = alone.clone();
            parser.take_tree(index, &mut together, worker);
            parser.parse(&mut alone, &Request::plain(), &mut Worker::default()).unwrap();
            assert_eq!(together, alone, "{name}");
        }
    }
}

#[test]
fn the_general_engine_finds_the_best_score_of_the_tabulating_one() {
    // In these systems every arc joins the cells of the focus, so both engines read the same words.
    for name in ["arc-standard", "swap"] {
        let engines = ["", "engine(general)."]
            .map(|clause| compile_engine(extended_grammar(name, clause), DEPENDENTS, "nsubj"));
        for length in 1..=4 {
            let [tabulating, general] = engines.each_ref().map(|engine| {
                let random = &mut Random::new(length as u64);
                let (search, ..) = random_search(engine, length, Bounds::NONE, random, |_, _| ());
                search.finals().next().map(|best| search.forest[best].score).unwrap()
            });
            assert_eq!(tabulating, general, "{name}, {length} words");
        }
    }
}

#[test]
fn no_item_stays_in_the_beam_far_behind_a_sibling() {
    let engine = compile_engine(extended_grammar("arc-standard", ""), DEPENDENTS, "nsubj");
    let widest_gap = |sibling_threshold| {
        let (bounds, mut widest) = (Bounds { sibling_threshold, ..Bounds::beam(16) }, 0);
        random_search(&engine, 12, bounds, &mut Random::new(7), |search, _| {
            let words = |node: NodeId| {
                [0, 1, 8].map(|at| search.cells.word(search.forest[node].state.window[at]))
            };
            for &node in &search.beam {
                let best = search.beam.iter().find(|&&other| words(other) == words(node)).unwrap();
                widest = widest.max(search.forest[*best].score - search.forest[node].score);
            }
        });
        widest
    };
    assert!(widest_gap(40) <= 40 && widest_gap(10_000) > 40);
}

#[test]
fn a_dead_end_is_repaired_and_counted() {
    let random = &mut Random::new(5);
    let grammar = extended_grammar("arc-standard", "forbid(top(_)).");
    let parser = random_parser(compile_engine(grammar, "r0.upos", "nsubj"), random);
    assert!(needs_repair(&parser, 6, random, &mut Worker::default()));
}

#[test]
fn any_arcs_are_completed_into_a_tree() {
    let (mut random, labels) = (Random::new(3), Labels::collect(&treebank("nsubj")).unwrap());
    for _ in 0..2000 {
        let length = 1 + random.below(7);
        let mut heads: Vec<_> = (0..length).map(|_| random.below(length + 3)).collect();
        complete_tree(&mut heads, &mut vec![0; length], &labels);
        assert!(tree::is_tree(&heads), "{heads:?}");
    }
}
