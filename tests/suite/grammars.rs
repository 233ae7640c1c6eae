//! `check`, `oracle` and `query`, and training through a dynamic oracle.

use std::fs;

use dyparse::{Consumer, Grammar, Program, Templates};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, input, stderr, stdout};

#[test]
fn every_shipped_template_file_is_recognised_and_compiles() {
    let grammar = Grammar::load(&Program::named(Grammar::DEFAULT)).unwrap();
    for name in Templates::shipped() {
        let templates = Templates::load(&Program::named(name)).unwrap();
        let consumer = templates.consumer().unwrap();
        assert!(templates.check(consumer, &grammar).unwrap() > 0, "{name}");
        assert!(name.parse::<Consumer>().ok().is_none_or(|own| own == consumer), "{name}");
    }
}

#[test]
fn the_signature_names_the_templates_that_prevent_merges() {
    let grammar = "include \"arc-standard\". busy(W) :- has_dependent(W, obj) ; last(shift).";
    let grammar = Grammar::load(&Program::text(grammar)).unwrap();
    let signature = |text| {
        Templates::load(&Program::text(text)).unwrap().signature(&grammar).unwrap().to_string()
    };
    assert_mentions(
        &signature("s0.upos + s1.upos + b2.form"),
        &["  s0\n  s1\n  the", "no template"],
    );
    let expected = [
        "<string>:2  s2\n",
        "<string>:3  s1.left(2).deprel\n",
        "  s1, s1.left(2).deprel\n",
        "  s0, s0.left(2).deprel, s0.has_dependent(obj), s0.left(1).deprel\n",
        "<string>:4  s0.has_dependent(obj), the last action\n",
    ];
    let text = signature("s0.upos\ns2.upos\ns1.left(2).deprel\nholds(busy(s0))");
    assert_mentions(&text, &expected);
    assert!(!text.contains("<string>:1"), "{text}");
}

#[test]
fn labels_are_scored_on_the_cells_that_their_arc_joins() {
    let link2 = Grammar::load(&Program::named("link2")).unwrap();
    let reads_s2 = |text| {
        let signature = Templates::load(&Program::text(text)).unwrap().signature(&link2);
        signature.unwrap().to_string().contains("s2.left(1)")
    };
    assert_eq!(["l0.left(1).upos", "move: l0.left(1).upos"].map(reads_s2), [true, false]);
}

#[test]
fn check_lists_every_fault_of_a_treebank() {
    let files = ["cycle", "head-out-of-range"].map(|name| input(&format!("{name}.conllu")));
    let both = files.map(|file| fs::read_to_string(file).unwrap()).concat();
    let run = dyparse(&["check", "-", SAMPLE_TRAIN]).write_stdin(both).assert().code(1);
    assert_mentions(stdout(&run), &["the cycle", "but the sentence has", "sound sentences: 60"]);
    assert_eq!(stderr(&run), "error: the check failed for -\n");
    let run = dyparse(&["check", "-"]).write_stdin("").assert().code(1);
    assert_mentions(stdout(&run), &["no sentence"]);
}

#[test]
fn check_prints_the_stages_that_are_asked_for() {
    let headings = |flag| {
        let run = dyparse(&["check", flag, "swap"]).assert().success();
        stdout(&run).lines().filter(|line| line.starts_with("== ")).count()
    };
    assert_eq!([headings("--emit"), headings("--emit=guards,machine")], [4, 2]);
    dyparse(&["check", "--emit", SAMPLE_TRAIN]).assert().code(1);
}

#[test]
fn the_trees_that_arc_standard_misses_are_those_that_a_query_finds_crossing() {
    let run = dyparse(&["oracle", "--grammar", "arc-standard", "--json", SAMPLE_TRAIN]).assert();
    let coverage: serde_json::Value = serde_json::from_str(stdout(&run.success())).unwrap();
    let misses = coverage["misses"].as_array().unwrap().iter();
    let misses: Vec<_> = misses.map(|miss| miss["sent_id"].as_str().unwrap()).collect();
    let goal = "word(_W), projective_order(_W, _N), _N \\= _W";
    let run = dyparse(&["query", goal, SAMPLE_TRAIN, "--sentences"]).assert().success();
    let found = dyparse::parse_conllu(stdout(&run)).unwrap();
    let found: Vec<_> = found.iter().filter_map(|sentence| sentence.comment("sent_id")).collect();
    assert!(!found.is_empty());
    assert_eq!(misses, found);
}

#[test]
fn a_dynamic_oracle_trains_a_greedy_parser() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.dyp").display().to_string();
    let train = |grammar: &str, beam| {
        let options = ["--only", "parser", "--epochs", "6", "--beam", beam, "--grammar", grammar];
        let mut command = dyparse(&["train", SAMPLE_TRAIN, "--dev", SAMPLE_TEST, "-o", &model]);
        stderr(&command.args(options).assert().success()).to_owned()
    };
    let epochs = |log: &str| -> Vec<f64> {
        log.lines().filter_map(|line| line.split_once("dev LAS ")?.1.parse().ok()).collect()
    };
    for system in ["arc-standard", "arc-eager", "arc-hybrid"] {
        let log = train(&format!("{system}-dynamic"), "1");
        assert!(epochs(&log)[5] > 70.0 && !log.contains("warning"), "{system}: {log}");
        assert_ne!(epochs(&log), epochs(&train(system, "1")), "{system}");
    }
    assert_mentions(&train("arc-eager-dynamic", "2"), &["warning", "--beam 1"]);
}
