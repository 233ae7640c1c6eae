//! Parsers whose grammars run in the general engine.

use std::iter::zip;

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions};
use crate::scratch::{Scratch, arcs, assert_tree, parse, refusal, run};

fn train(scratch: &Scratch, grammar: &str, more: &[&str]) -> String {
    let args = [SAMPLE_TRAIN, "--dev", SAMPLE_TEST, "--epochs", "4", "--grammar", grammar];
    scratch.parser("general.dyp", &[&args, more].concat())
}

/// Asserts that the model finds four in five arcs of the test file.
#[track_caller]
fn assert_has_learned(model: &str, name: &str) {
    let gold = dyparse::parse_conllu(&std::fs::read_to_string(SAMPLE_TEST).unwrap()).unwrap();
    let parsed = parse(&["-m", model, SAMPLE_TEST]);
    parsed.iter().for_each(assert_tree);
    let (right, all) = zip(gold.iter().flat_map(arcs), parsed.iter().flat_map(arcs))
        .fold((0, 0), |(right, all), (one, other)| (right + usize::from(one == other), all + 1));
    assert!(5 * right >= 4 * all, "{name}: {right} of {all}");
}

#[test]
fn each_shipped_system_learns_and_works_with_every_tool() {
    let scratch = Scratch::new();
    for name in ["covington", "two-planar", "easy-first", "arc-swift", "spine"] {
        let model = &train(&scratch, name, &[]);
        assert_has_learned(model, name);
        let with = |more: &[&str]| parse(&[&["-m", model, SAMPLE_TEST], more].concat());
        assert_eq!(with(&["--threads", "1"]), with(&["--threads", "2"]), "{name}");

        let gold = dyparse::parse_conllu(&std::fs::read_to_string(SAMPLE_TEST).unwrap()).unwrap();
        assert_eq!(arcs(&with(&["--keep-arcs"])[0]), arcs(&gold[0]), "{name}");
        let trees = with(&["--k-best", "3", "--confidence", "--no-constraints"]);
        assert!(trees.len() > 2 * gold.len() && arcs(&trees[0]) != arcs(&trees[1]), "{name}");
        trees.iter().for_each(assert_tree);
        assert!(trees[0].words().iter().all(|word| word.misc().contains("Confidence=")), "{name}");

        let second = ["-m", model, SAMPLE_TEST, "--sentence", "2"];
        assert_mentions(&run(&[&["trace"], &second[..]].concat()), &["bicycle/5 -> red/4"]);
        let explained = run(&[&["explain", "--word", "4"], &second[..]].concat());
        assert_mentions(&explained, &["red/4 is amod of bicycle/5", "l0.upos"]);
    }
}

#[test]
fn a_rule_without_an_arc_can_have_parameters_and_a_focus_of_its_own() {
    let scratch = Scratch::new();
    let swapping = "include \"easy-first\".
        swap(K) :: S, P --> S, Q, focus(A, B) :-
            append(X, [A,B|Y], P), length(X, K), A < B, append(X, [B,A|Y], Q).";
    let grammar = &scratch.write("swapping.rules", swapping);
    assert_mentions(&run(&["oracle", "--grammar", grammar, SAMPLE_TRAIN]), &["60 of 60"]);
    let templates = scratch.write("my.feat", "include \"default\"\nbin(parameter(1), [1, 3])");
    assert_has_learned(&train(&scratch, grammar, &["--features", &templates]), "swapping");
}

#[test]
fn a_dynamic_oracle_trains_in_the_general_engine() {
    let scratch = Scratch::new();
    let grammar = scratch.write("my.rules", "engine(general). include \"arc-hybrid-dynamic\".");
    assert_has_learned(&train(&scratch, &grammar, &["--beam", "1"]), "dynamic");
}

#[test]
fn a_rule_that_explodes_or_loops_only_in_a_long_sentence_stops_the_parse_with_its_name() {
    let scratch = Scratch::new();
    let rules = "include \"spine\".
        rare(K) :: S, [B|Bs] --> [B|S], Bs :- B > 40, between(1, 100000, K).";
    let model = &train(&scratch, &scratch.write("my.rules", rules), &[]);
    let tagged = |words: usize| {
        let row = |id| format!("{id}\tdog\tdog\tNOUN\tNN\t_\t_\t_\t_\t_\n");
        scratch.write("long.conllu", (1..=words).map(row).collect::<String>() + "\n")
    };
    let message = |words| refusal(&["parse", "-m", model, &tagged(words)]);
    assert_mentions(&message(50), &["`rare", "my.rules:2:", "long.conllu:1"]);
    assert_mentions(&message(1001), &["1000 words", "long.conllu:1"]);

    let rules = "include \"spine\".
        spin :: [A,B|S], Bs --> [B,A|S], Bs :- word(B), words(N), N > 40.
        forbid(Action) :- words(N), N > 40, (Action = left(_, _) ; Action = right(_, _)).";
    assert_eq!(train(&scratch, &scratch.write("my.rules", rules), &[]), *model);
    assert_mentions(&message(50), &["`spin`", "never ends", "my.rules:2:"]);
}
