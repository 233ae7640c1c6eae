//! Constraints on the output, as a user of the command line meets them.

use std::collections::HashSet;

use dyparse::{Constraints, Program, Sentence, Severity};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions};
use crate::scratch::{Scratch, arcs, parse, refusal, remarks, run};

fn count(sentences: &[Sentence], label: &str) -> usize {
    sentences.iter().flat_map(Sentence::words).filter(|word| word.deprel() == label).count()
}

/// The sample treebank, with one label in place of another.
fn relabelled(scratch: &Scratch, from: &str, to: &str) -> String {
    let text = std::fs::read_to_string(SAMPLE_TRAIN).unwrap();
    scratch.write("relabelled.conllu", text.replace(&format!("\t{from}\t"), &format!("\t{to}\t")))
}

#[test]
fn a_ud_treebank_gets_the_ud_constraints_unless_they_are_turned_off() {
    let scratch = Scratch::new();
    let info =
        |args: &[&str]| run(&["info", &scratch.parser("m.dyp", &[&["--epochs=1"], args].concat())]);
    assert_mentions(&info(&[SAMPLE_TRAIN]), &["ud.rules", "40 constraints"]);
    assert!(!info(&[SAMPLE_TRAIN, "--constraints=none"]).contains("ud.rules"));
    assert!(!info(&[&relabelled(&scratch, "obj", "dobj")]).contains("ud.rules"));
}

#[test]
fn a_constraint_that_the_treebank_breaks_regularly_is_left_out() {
    let scratch = Scratch::new();
    let (treebank, model) = (relabelled(&scratch, "nsubj", "appos"), scratch.path("m.dyp"));
    let said = remarks(&["train", &treebank, "--only=parser", "-o", &model]);
    assert_mentions(&said, &["`right-to-left-appos` is left out", "relabelled.conllu:"]);
    assert_mentions(&run(&["info", &model]), &["39 constraints (left out: right-to-left-appos)"]);
    assert!(count(&parse(&["-m", &model, SAMPLE_TEST]), "appos") > 5);
    assert_mentions(&run(&["check", "ud", &treebank]), &["right-to-left-appos", "left out"]);
}

#[test]
fn the_users_constraints_are_stored_and_stay_when_training_goes_on() {
    let scratch = Scratch::new();
    let rules =
        scratch.write("mine.rules", "error(no_zebra, [W]) :- form(W, zebra), deprel(W, nsubj).");
    let config = scratch.write("mine.toml", "constraints = \"mine.rules\"");
    let first = scratch.parser("first.dyp", &[SAMPLE_TRAIN, "--config", &config]);
    std::fs::remove_file(rules).unwrap();
    let second = scratch.parser("second.dyp", &[SAMPLE_TRAIN, "--from", &first]);
    let input = scratch.write(
        "zebra.conllu",
        "1\tThe\tthe\tDET\t_\t_\t_\t_\t_\t_\n2\tzebra\tzebra\tNOUN\t_\t_\t_\t_\t_\t_\n\
         3\tsleeps\tsleep\tVERB\t_\t_\t_\t_\t_\t_\n4\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_\n",
    );
    for model in [&first, &second] {
        assert_eq!(count(&parse(&["-m", model, &input, "--no-constraints"]), "nsubj"), 1);
        assert_eq!(count(&parse(&["-m", model, &input]), "nsubj"), 0);
    }
    assert_mentions(
        &run(&["explain", "-m", &first, &input, "--word=2"]),
        &["To keep the constraints"],
    );
}

#[test]
fn the_k_best_trees_are_valid_and_distinct_and_begin_with_the_plain_parse() {
    let scratch = Scratch::new();
    let model = scratch.parser("m.dyp", &[SAMPLE_TRAIN, "--features=minimal"]);
    let plain = parse(&["-m", &model, SAMPLE_TEST]);
    let all = parse(&["-m", &model, "--k-best=5", "--confidence", SAMPLE_TEST]);
    assert_eq!(all.len(), 5 * plain.len());
    let ud = Constraints::load(&Program::named(Constraints::UD)).unwrap();
    let mut violations = all.iter().flat_map(|tree| ud.violations(tree).unwrap());
    assert!(violations.all(|violation| violation.severity() == Severity::Warning));
    for (trees, plain) in all.chunk_by(|_, next| next.comment("rank") != Some("1")).zip(&plain) {
        assert_eq!(arcs(&trees[0]), arcs(plain));
        assert_eq!(trees.iter().map(arcs).collect::<HashSet<_>>().len(), trees.len());
    }
}

#[test]
fn a_faulty_file_is_refused_by_check_and_before_training() {
    let scratch = Scratch::new();
    let rules = scratch.write("bad.rules", "include \"ud\".\nerror(a, [W]) :- relaton(W, det).");
    let train = ["train", SAMPLE_TRAIN, "--constraints", &rules, "-o", &scratch.path("m.dyp")];
    for message in [refusal(&["check", &rules]), refusal(&train)] {
        assert_mentions(&message, &["bad.rules:2:", "`relation/2`"]);
    }
}
