//! Training drops and stages templates, tells the user so, and changes nothing else about a model's promises.

use std::sync::LazyLock;

use dyparse::{Annotator, Model, ParseOptions, parse_conllu};

use crate::common::{assert_mentions, dyparse, stderr};
use crate::scratch::{Scratch, parse, remarks, run};

/// Sentences of a made-up language: a noun, a verb, a noun and two prepositional phrases. A phrase belongs
/// to the verb or to the noun before it, as its preposition says. Half of the nouns can also be verbs.
fn treebank(sentences: usize, mut state: u64) -> String {
    let mut below = |bound: u64| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % bound
    };
    let mut text = String::new();
    for _ in 0..sentences {
        let mut words = vec![(below(40), "NOUN", 2, "nsubj"), (20 + below(40), "VERB", 0, "root")];
        words.push((below(40), "NOUN", 2, "obj"));
        for _ in 0..below(4) {
            let (preposition, last) = (below(6), words.len());
            let (head, label) = if preposition < 3 { (2, "obl") } else { (last, "nmod") };
            words.extend([
                (100 + preposition, "ADP", last + 2, "case"),
                (below(40), "NOUN", head, label),
            ]);
        }
        for (id, (word, upos, head, label)) in (1..).zip(words) {
            let form =
                String::from_iter([word / 26, word % 26].map(|it| char::from(b'a' + it as u8)));
            text += &format!("{id}\t{form}\t{form}\t{upos}\t_\t_\t{head}\t{label}\t_\t_\n");
        }
        text += "\n";
    }
    text
}

const TEMPLATES: &str = "l0.upos + r0.upos\nl0.upos + r0.upos + r1.form\nr0.left(1).form + l0.upos\n\
    l0.left(1).form + r1.upos\nl1.upos + r1.upos\nr0.upos + r1.upos\nmove: r3.form + l2.form\nl0.form + r0.form";

struct Trained {
    scratch: Scratch,
    log: String,
    model: String,
    test: String,
}

fn train(options: &[&str]) -> Trained {
    let scratch = Scratch::new();
    let (train, dev) = (
        scratch.write("train.conllu", treebank(1500, 1)),
        scratch.write("dev.conllu", treebank(300, 2)),
    );
    let (features, model) = (scratch.write("my.feat", TEMPLATES), scratch.path("my.dyp"));
    let usual =
        ["train", &train, "--dev", &dev, "--features", &features, "-o", &model, "--epochs", "2"];
    let log = remarks(
        &[&usual[..], &["--preset", "fastest", "--set", "tagger.jackknife_folds=2"], options]
            .concat(),
    );
    Trained { test: scratch.write("test.conllu", treebank(400, 3)), scratch, log, model }
}

static LEAN: LazyLock<Trained> = LazyLock::new(|| train(&[]));

/// The number of templates that parsing the test file skips, and its LAS.
fn skipped_and_las(Trained { model, test, scratch, .. }: &Trained) -> (u64, f64) {
    let output = scratch.path("scored.conllu");
    let parsed = dyparse(&["parse", "-m", model, test, "--retag", "--stats", "-o", &output])
        .assert()
        .success();
    let skipped =
        stderr(&parsed).split("skipped templates ").nth(1).unwrap().split(' ').next().unwrap();
    let scores: serde_json::Value =
        serde_json::from_str(&run(&["eval", "--json", test, &output])).unwrap();
    (skipped.parse().unwrap(), scores["LAS"]["f1"].as_f64().unwrap())
}

#[test]
fn training_names_the_useless_templates_that_it_drops_and_keeps_the_useful() {
    let of_moves = LEAN.log.lines().find(|line| line.contains("templates for moves")).unwrap();
    assert_mentions(of_moves, &["parser: dropped", "r3.form + l2.form", "`all_templates`"]);
    assert_mentions(
        &LEAN.log,
        &["tagger: dropped", "tokenizer: dropped", "parser: the threshold is"],
    );
    let (skipped, las) = skipped_and_las(&LEAN);
    assert!(skipped > 0 && las > 99.0, "{skipped} {las}");
}

#[test]
fn one_setting_keeps_and_scores_all_templates() {
    let full = train(&["--set", "all_templates=true"]);
    assert!(
        !full.log.contains("dropped") && !full.log.contains("the threshold is"),
        "{}",
        full.log
    );
    assert_eq!(skipped_and_las(&full).0, 0);
}

#[test]
fn a_given_threshold_is_not_fitted() {
    let log = train(&["--only", "parser", "--set", "beam.threshold=90"]).log;
    assert!(log.contains("dropped") && !log.contains("the threshold is"), "{log}");
}

#[test]
fn explain_names_the_templates_that_it_skipped_and_lists_none_of_their_features() {
    let explain =
        |word| run(&["explain", "-m", &LEAN.model, &LEAN.test, "--word", word, "--top", "99"]);
    let text = ["1", "2", "3"].map(explain).concat();
    let parts =
        Vec::from_iter(text.split("\nchosen").filter_map(|part| part.split_once("\nskipped")));
    assert!(!parts.is_empty(), "{text}");
    for (features, skipped) in parts {
        for template in skipped.lines().next().unwrap().split_once(": ").unwrap().1.split("; ") {
            assert!(!features.contains(&format!("  {template} = ")), "{template}: {text}");
        }
    }
}

#[test]
fn a_sentence_gets_the_same_analysis_alone_as_among_others() {
    // The made-up model is unsure of many of these sentences, whose words are in an order that it never saw.
    let mut sentences = parse_conllu(&treebank(150, 4)).unwrap();
    for (index, sentence) in sentences.iter_mut().enumerate() {
        let mut forms = Vec::from_iter(sentence.words().iter().map(|word| word.form().to_owned()));
        forms.rotate_left(index % 3);
        *sentence = dyparse::Sentence::from_forms(forms);
    }
    let file = LEAN
        .scratch
        .write("bare.conllu", String::from_iter(sentences.iter().map(ToString::to_string)));
    let together = parse(&["-m", &LEAN.model, &file, "--threads", "3"]);
    let ranked = parse(&["-m", &LEAN.model, &file, "--k-best", "1"]);
    for ((mut alone, together), first) in sentences.into_iter().zip(together).zip(ranked) {
        // A new model has empty caches.
        let model = Model::load(&LEAN.model).unwrap();
        Annotator::new(&model, ParseOptions::default()).unwrap().annotate(&mut alone).unwrap();
        assert_eq!(alone.words(), together.words());
        assert_eq!(alone.words(), first.words());
    }
}

#[test]
fn a_model_that_goes_on_from_another_keeps_its_templates() {
    let (more, model) =
        (LEAN.scratch.write("more.conllu", treebank(300, 5)), LEAN.scratch.path("more.dyp"));
    let log = remarks(&[
        "train",
        &more,
        "--dev",
        &more,
        "--from",
        &LEAN.model,
        "--only",
        "parser",
        "-o",
        &model,
    ]);
    assert!(log.contains("dropped stays out") && !log.contains("parser: dropped"), "{log}");
    let explained = run(&["explain", "-m", &model, &LEAN.test, "--word", "1", "--top", "99"]);
    assert!(!explained.contains("r3.form + l2.form"), "{explained}");
}
