//! The general engine: what its shipped systems derive, and what it refuses.

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::oracles::{all_trees, is_projective};
use super::{random_tree, shipped, system, tabulating_names, tree};
use crate::corpus::Sentence;
use crate::random::Random;
use crate::transition::oracle::Failure;

/// Whether the arcs between words can be split into two sets, in each of which no arcs cross.
fn is_two_planar(tree: &Sentence) -> bool {
    let arcs = tree.words.iter().map(|word| word.head.unwrap()).zip(1..).filter(|arc| arc.0 > 0);
    let spans: Vec<_> = arcs.map(|(head, at)| (head.min(at), head.max(at))).collect();
    (0..1u32 << spans.len()).any(|planes| {
        let placed = || spans.iter().zip(0..).map(|(&span, index)| (span, planes >> index & 1));
        !placed().any(|(a, p)| placed().any(|(b, q)| p == q && a.0 < b.0 && b.0 < a.1 && a.1 < b.1))
    })
}

#[test]
fn each_system_derives_the_class_of_trees_that_its_paper_proves() {
    let mut random = Random::new(8);
    let mut trees: Vec<_> = all_trees(5).collect();
    trees.extend((0..80).map(|case| random_tree(6 + case % 4, &mut random)));
    assert!(!trees.iter().all(is_two_planar));
    let classes = [
        ("covington", (|_| true) as fn(&Sentence) -> bool),
        ("two-planar", is_two_planar),
        ("easy-first", is_projective),
        ("arc-swift", is_projective),
        ("spine", is_projective),
    ];
    for (name, is_in_class) in classes {
        let system = shipped(name);
        let oracle = system.oracle();
        trees.par_iter().for_each(|gold| match oracle.derive(gold) {
            Ok(actions) => assert!(is_in_class(gold) && system.replay(gold, &actions) == *gold),
            // For `two-planar`, the search cannot try all ways to fail.
            Err(Failure::NotDerivable | Failure::GaveUp) => {
                assert!(!is_in_class(gold), "{name}: {gold:?}")
            }
            Err(failure) => panic!("{name}: {failure:?}"),
        });
    }
}

#[test]
fn a_rule_that_no_test_sentence_allows_still_serves_the_oracle() {
    let mut gold = tree(&[3, 4, 0, 3]);
    gold.words.iter_mut().for_each(|word| word.set_misc("Moves=Yes"));
    for guard in ["misc(S0, 'Moves', _)", "form(S0, F), lemma(S0, L), F \\== L", "words(4)"] {
        let system = system(&format!(
            "engine(general). include \"arc-standard\".
             swap :: [S0,S1|S], Bs --> [S0|S], [S1|Bs] :- word(S1), S1 < S0, {guard}."
        ));
        let system = system.unwrap();
        assert_eq!(system.replay(&gold, &system.oracle().derive(&gold).expect(guard)), gold);
    }
}

#[test]
fn both_engines_allow_the_same_actions_for_one_grammar() {
    let mut random = Random::new(9);
    for name in tabulating_names().filter(|name| !name.ends_with("-dynamic")) {
        let general = system(&format!("include \"{name}\". engine(general).")).unwrap();
        let tabulating = shipped(name);
        for case in 0..60 {
            let sentence = random_tree(1 + case % 9, &mut random);
            let runners = [&tabulating, &general].map(|system| system.runner(&sentence));
            let mut both = runners.each_ref().map(|runner| runner.start());
            while !runners[0].is_final(&both[0]) {
                let actions = runners[0].actions(&both[0]);
                assert_eq!(actions, runners[1].actions(&both[1]), "{name} at {}", both[0]);
                let rules: Vec<_> = actions.chunk_by(|one, other| one.rule == other.rule).collect();
                let action = rules[random.below(rules.len())][0];
                let arcs = [0, 1].map(|side| runners[side].apply(&mut both[side], action));
                assert_eq!((arcs[0], both[0].to_string()), (arcs[1], both[1].to_string()));
            }
            assert!(runners[1].is_final(&both[1]), "{name}");
        }
    }
}

#[test]
fn a_rule_that_does_not_fit_the_tabulating_engine_is_named_with_the_way_out() {
    for rule in [
        "odd :: [A|S], B --> S, B :- up(A). up(W) :- head(W, H), up(H).",
        "odd :: [A|S], B --> S, B :- length(B, 2).",
        "odd :: S, B --> T, B :- reverse(S, T).",
        "odd(K) :: [A|S], B --> S, B :- between(1, 2, K).",
    ] {
        let error = system(&format!("include \"swap\".\n{rule}")).err().expect(rule).to_string();
        let parts = ["test.rules:2:", "`odd", "engine(general)."];
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[test]
fn a_rule_that_loops_or_explodes_is_named() {
    for rule in [
        "odd :: S, B --> S, B :- up(0). up(N) :- M is N + 1, up(M).",
        "odd(K) :: S, [J|B] --> [J|S], B :- between(1, 1000000, K).",
        "odd :: S, B --> T, B :- append(S, S, T).",
    ] {
        let found = system(&format!("include \"spine\".\n{rule}")).and_then(|system| {
            system.grammar.coverage(&[tree(&[2, 0])]).and(system.grammar.check())
        });
        let message = found.map_or_else(|error| error.to_string(), |report| report.to_string());
        assert!(message.contains("odd") && message.contains("test.rules:2:"), "{message}");
    }
}
