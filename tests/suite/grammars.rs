//! `check`, `oracle` and `query`, and training through a dynamic oracle.

use std::fs;

use dyparse::{Consumer, Grammar, Model, Program, Templates};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, input, stderr, stdout};
use crate::scratch::{Scratch, arcs, parse, refusal, remarks, run};

#[test]
fn every_shipped_template_file_is_recognised_and_compiles() {
    assert_mentions(&run(&["check", "graph"]), &["with enhanced"]);
    for name in Templates::shipped() {
        let grammar = if name == "graph" { "enhanced" } else { Grammar::DEFAULT };
        let grammar = Grammar::load(&Program::named(grammar)).unwrap();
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
        assert!(epochs(&log).last() > Some(&70.0) && !log.contains("warning"), "{system}: {log}");
        assert_ne!(epochs(&log), epochs(&train(system, "1")), "{system}");
    }
    assert_mentions(&train("arc-eager-dynamic", "2"), &["warning", "--beam 1"]);
}

#[test]
fn training_refuses_a_faulty_grammar_with_the_report_of_check() {
    let scratch = Scratch::new();
    let faults = [
        "again(L) :: [A,B|S], Bs --> [A,B|S], Bs, arc(A, L, B) :- word(B), label(L).",
        "cost(shift, 0). cost(left(_), 5). cost(right(_), 5). cost(top(_), 0).",
    ];
    for fault in faults {
        let grammar = scratch.write("my.rules", format!("include \"arc-standard\". {fault}"));
        let checked = dyparse(&["check", &grammar]).assert().code(1);
        let report = stdout(&checked).split("== ").nth(1).unwrap().split_once('\n').unwrap().1;
        let said =
            refusal(&["train", SAMPLE_TRAIN, "--grammar", &grammar, "-o", &scratch.path("m")]);
        assert!(said.contains(report) && !said.contains("epoch"), "{said}");
    }
}

#[test]
fn every_command_with_a_treebank_warns_of_misspelt_names() {
    let scratch = Scratch::new();
    let grammar = scratch.write("my.rules", "include \"arc-standard\".\nforbid(left(nsujb)).");
    let features = scratch.write("my.feat", "s0.upos\ns0.feats[Nmber]");
    let tagger = format!("tagger_features={}", scratch.write("t.feat", "next(NUON).form"));
    let label = "my.rules:2:13: the label `nsujb` never occurs in the treebank; the nearest name is `nsubj`";
    let feature = "my.feat:2:10: the feature `Nmber` never occurs in the treebank";
    assert_mentions(&run(&["check", &grammar, &features, SAMPLE_TRAIN]), &[label, feature]);
    assert_mentions(&remarks(&["oracle", "--grammar", &grammar, SAMPLE_TRAIN]), &[label]);
    let options =
        ["--grammar", &grammar, "--features", &features, "--set", &tagger, "--epochs", "1"];
    let said =
        remarks(&[&["train", SAMPLE_TRAIN, "-o", &scratch.path("m")], &options[..]].concat());
    assert_mentions(&said, &[label, feature, "the UPOS `NUON`"]);
    assert!(!run(&["check", &grammar, &features]).contains("never occurs"));
    assert_eq!(remarks(&["query", "upos(W, 'PROPN')", SAMPLE_TRAIN]), "");
}

#[test]
fn oracle_takes_the_partial_trees_that_training_takes() {
    let report = run(&["oracle", &input("partial-heads.conllu")]);
    assert_mentions(&report, &["derived        1 of 1 trees", "partial        1 of 1"]);
    assert_mentions(&refusal(&["oracle", &input("cycle.conllu")]), &["cycle"]);
    assert_mentions(&refusal(&["oracle", &input("tokens-only.conllu")]), &["no dependency"]);
}

#[test]
fn a_model_of_format_1_keeps_the_literal_indices_that_it_was_trained_with() {
    let trees = parse(&["-m", "tests/fixtures/literal-indices/parser.dyp", SAMPLE_TEST]);
    let scratch = Scratch::new();
    let saved = scratch.path("again.dyp");
    Model::load("tests/fixtures/literal-indices/parser.dyp").unwrap().save(&saved).unwrap();
    let expected = fs::read_to_string("tests/fixtures/literal-indices/arcs.txt").unwrap();
    for trees in [trees, parse(&["-m", &saved, SAMPLE_TEST])] {
        let arcs =
            trees.iter().flat_map(arcs).map(|(head, label)| format!("{}\t{label}", head.unwrap()));
        assert!(arcs.eq(expected.lines()));
    }
}
