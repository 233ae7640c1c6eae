//! The invariants of the search, over every shipped grammar.

use hashbrown::HashMap;

use super::bounds::Bounds;
use super::chart::Chart;
use super::derivations::Derivations;
use super::engine::{Engine, PAD, code};
use super::forest::Edge;
use super::linear::{Bundles, Linear, Model, Tabulation};
use super::parser::{Parser, Worker};
use super::scorer::{Item, Scorer};
use super::search::Search;
use super::settings::Settings;
use crate::corpus::{Label, Labels, Sentence, parse_conllu, tree};
use crate::hash;
use crate::lexicon::Clusters;
use crate::linear::{Perceptron, UNIT, Weights};
use crate::parser::Request;
use crate::progress::Silent;
use crate::random::Random;
use crate::syntax::{Language, Sources};
use crate::template::{Columns, Constants, Keys};
use crate::transition::{Action, Configuration, Grammar};

const COARSE: [&str; 3] = [
    "l0.upos + r0.upos\nr1.upos",
    "l0.upos + r0.left(1).deprel + r0.upos\nl1.upos + l0.right_valency\nlast.move + r0.upos",
    "r0.left(2).upos + l0.right(1).left(1).upos\nl0.head.upos + l0.deprel\nr1.left_labels + r0.last.upos",
];

fn engines(features: &str) -> impl Iterator<Item = Engine> {
    let tree = "1\ta\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tb\t_\t_\t_\t_\t0\troot\t_\t_\n3\tc\t_\t_\t_\t_\t2\tobj\t_\t_\n\n";
    let labels = Labels::collect(&parse_conllu(tree).unwrap()).unwrap();
    Language::Rules.shipped().iter().map(move |(name, _)| {
        let grammar = Grammar::new(Sources::open(Language::Rules, name).unwrap()).unwrap();
        let features = Sources::from_text(Language::Features, "test.feat", features).unwrap();
        Engine::compile(grammar, features, labels.clone(), Constants::stored(Vec::new())).unwrap()
    })
}

fn sentence(length: usize, random: &mut Random) -> Sentence {
    let mut sentence = Sentence::from_forms((0..length).map(|_| random.below(9).to_string()));
    sentence.words.iter_mut().for_each(|word| word.set_upos(["N", "V"][random.below(2)]));
    sentence
}

/// A random weight for every feature and class.
struct Hashed(usize, u64);

impl Weights for Hashed {
    fn width(&self) -> usize {
        self.0
    }

    fn unit(&self) -> f32 {
        1.0
    }

    fn add(&self, keys: &[u64], scores: &mut [i32]) {
        for key in keys {
            for (score, class) in scores[..self.0].iter_mut().zip(0..) {
                *score += (hash::combine(key ^ self.1, class) % 201) as i32 - 100;
            }
        }
    }
}

/// Scores from scratch, with no table.
struct Untabulated<'a>(Linear<'a, Hashed>);

impl Scorer for Untabulated<'_> {
    fn moves(&mut self, item: &Item, scores: &mut [i32]) {
        self.0.tabulation.clear();
        self.0.moves(item, scores);
    }

    fn labels(&mut self, item: &Item, rule: u8, scores: &mut [i32]) {
        self.0.tabulation.clear();
        self.0.labels(item, rule, scores);
    }

    fn padding(&mut self) -> i32 {
        self.0.padding()
    }
}

/// Tries every derivation of the plain machine, with no merging.
struct Exhaustive<'a> {
    engine: &'a Engine,
    columns: Columns,
    search: Search,
    scorer: Untabulated<'a>,
    /// The score and the arcs of each whole derivation, by its actions.
    derivations: HashMap<Vec<u32>, (i64, Vec<Arc>)>,
}

/// A head, a dependent and a label.
type Arc = ([u32; 2], Label);

fn arc(edge: &Edge) -> Option<Arc> {
    Some((edge.arc?, edge.action.label))
}

impl Exhaustive<'_> {
    fn explore(&mut self, config: &Configuration, node: u32, actions: &mut Vec<u32>) {
        let machine = &self.engine.machine;
        if machine.is_final(&config.view(&self.columns)) {
            let (score, mut arcs) = (self.search.forest.nodes[node as usize].score, Vec::new());
            self.search.forest.walk_back(node, |edge| {
                arcs.extend(arc(edge));
                true
            });
            arcs.sort_unstable();
            self.derivations.insert(actions.clone(), (score, arcs));
            return;
        }
        for action in config.actions(machine, &self.columns) {
            let score =
                self.search.score(self.engine, node, actions.len(), action, &mut self.scorer);
            let (mut next, node) =
                (config.clone(), self.search.force(self.engine, node, action, score));
            next.apply(machine, action);
            actions.push(code(action));
            self.explore(&next, node, actions);
            actions.pop();
        }
    }
}

#[test]
fn an_unbounded_search_with_merging_is_exact() {
    let mut random = Random::new(1);
    for engine in COARSE.into_iter().flat_map(engines) {
        let (name, bundles) = (engine.grammar.sources().name(0), Bundles::new(&engine));
        let mut merges = 0;
        for length in [1, 2, 3, 3, 4, 4, 4] {
            let sentence = sentence(length, &mut random);
            let model =
                [engine.moves.len(), engine.labels.len()].map(|width| Hashed(width, random.next()));
            let (mut tabulation, mut scratch) = <(Tabulation, Tabulation)>::default();
            let mut scorer =
                Linear { bundles: &bundles, model: &model, tabulation: &mut tabulation };
            let mut search = Search::default();
            search.start(&engine, &sentence, Clusters::none());
            let best = search
                .run(&engine, &Bounds { forest: length <= 3, ..Bounds::NONE }, &mut scorer, &Silent)
                .unwrap();
            merges += search.statistics.merges;

            let plain =
                Untabulated(Linear { bundles: &bundles, model: &model, tabulation: &mut scratch });
            let (columns, derivations) = Default::default();
            let mut all = Exhaustive {
                engine: &engine,
                columns,
                search: Search::default(),
                scorer: plain,
                derivations,
            };
            all.columns.fill(engine.machine.attributes(), &sentence);
            all.search.start(&engine, &sentence, Clusters::none());
            all.explore(
                &Configuration::start(&engine.machine, length),
                all.search.beam[0],
                &mut Vec::new(),
            );

            let padding = i64::from(scorer.padding());
            for (actions, (score, _)) in &mut all.derivations {
                *score += padding * (search.step - actions.len()) as i64;
            }
            let derivations: Vec<_> = all.derivations.values().collect();
            let reported = search.forest.nodes[best as usize].score;
            assert_eq!(Some(reported), derivations.iter().map(|(score, _)| *score).max(), "{name}");
            let returned: Vec<Action> = search.forest.actions(best, usize::MAX);
            let returned: Vec<_> =
                returned.into_iter().filter(|&action| action != PAD).map(code).collect();
            assert_eq!(reported, all.derivations[&returned].0, "{name}");
            if length <= 3 {
                assert_k_best_are_exact(&search, &derivations, name);
                assert_marginals_are_exact(&search, &derivations, name);
            }
        }
        assert!(merges > 0, "{name}");
    }
}

/// The forest gives each tree of the `derivations` once, with its best score, and in order.
fn assert_k_best_are_exact(search: &Search, derivations: &[&(i64, Vec<Arc>)], name: &str) {
    let mut trees = HashMap::new();
    for (score, arcs) in derivations {
        let best = trees.entry(arcs.clone()).or_insert(*score);
        *best = *score.max(best);
    }
    let (mut ranked, mut previous) = (Derivations::new(search), i64::MAX);
    for (score, edges) in (0..).map_while(|rank| ranked.get(rank, &Silent).unwrap()) {
        let mut arcs: Vec<_> = edges.into_iter().filter_map(arc).collect();
        arcs.sort_unstable();
        assert_eq!(trees.remove(&arcs), Some(score), "{name}");
        assert!(score <= std::mem::replace(&mut previous, score), "{name}");
    }
    assert!(trees.is_empty(), "{name}");
}

/// The chart gives each arc the probability of the `derivations` that build it.
fn assert_marginals_are_exact(search: &Search, derivations: &[&(i64, Vec<Arc>)], name: &str) {
    const TEMPERATURE: f64 = 300.0;
    let weight = |score: i64| (score as f64 / TEMPERATURE).exp();
    let total: f64 = derivations.iter().map(|(score, _)| weight(*score)).sum();
    let mut errors = HashMap::<Arc, f64>::new();
    for (score, arcs) in derivations {
        arcs.iter().for_each(|&arc| *errors.entry(arc).or_default() += weight(*score) / total);
    }
    Chart::new(search).marginals(TEMPERATURE, |edge, probability| {
        arc(edge).into_iter().for_each(|arc| *errors.entry(arc).or_default() -= probability);
    });
    assert!(errors.values().all(|error| error.abs() < 1e-9), "{name}: {errors:?}");
}

/// A parser whose weights come from rewarding and punishing random derivations.
fn random_parser(engine: Engine, random: &mut Random) -> Parser {
    let bundles = Bundles::new(&engine);
    let mut model: Model<_> = [engine.moves.len(), engine.labels.len()].map(Perceptron::new);
    let (mut search, mut keys) = (Search::default(), Keys::default());
    for _ in 0..10 {
        let weights =
            [engine.moves.len(), engine.labels.len()].map(|width| Hashed(width, random.next()));
        let mut scorer =
            Linear { bundles: &bundles, model: &weights, tabulation: &mut Tabulation::default() };
        search.start(&engine, &sentence(12, random), Clusters::none());
        let mut from = search.beam[0];
        while search.advance(&engine, &Bounds::beam(1), &mut scorer) {
            let action = search.forest.nodes[search.beam[0] as usize].state.last;
            let amount = (random.below(9) as i32 - 4) * UNIT;
            bundles.update_move(
                &mut model,
                &mut keys,
                &search.item(&engine, from, 0),
                action,
                amount,
            );
            from = search.beam[0];
        }
        model.iter_mut().for_each(Perceptron::tick);
    }
    let model = model.map(|part| part.freeze(2.0, 0.0));
    Parser {
        engine,
        bundles,
        model,
        calibration: Default::default(),
        pruning: Settings::default().pruning(),
    }
}

#[test]
fn any_weights_and_words_give_one_tree() {
    let (mut random, mut worker) = (Random::new(2), Worker::default());
    for engine in engines("include \"default\"") {
        let parser = random_parser(engine, &mut random);
        for length in (1..30).chain([300]) {
            let mut sentence = sentence(length, &mut random);
            let request = Request { width: Some(1 + random.below(8)), ..Request::plain() };
            parser.parse(&mut sentence, &request, &mut worker).unwrap();
            let heads: Vec<_> = sentence.words.iter().map(|word| word.head.unwrap()).collect();
            assert!(tree::is_tree(&heads), "{}: {heads:?}", parser.grammar().name(0));
            assert!(
                sentence.words.iter().all(|word| (word.deprel == "root") == (word.head == Some(0)))
            );
        }
    }
}

#[test]
fn any_arcs_are_completed_into_a_tree() {
    let (mut random, engine) = (Random::new(3), engines("r0.upos").next().unwrap());
    for _ in 0..2000 {
        let length = 1 + random.below(7);
        let mut heads: Vec<_> = (0..length).map(|_| random.below(length + 3)).collect();
        super::arcs::complete(&mut heads, &mut vec![0; length], &engine.labels);
        assert!(tree::is_tree(&heads), "{heads:?}");
    }
}
