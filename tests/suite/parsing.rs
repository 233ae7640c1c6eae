//! Training and parsing on CoNLL-U, as users really bring it.

use std::fs::read_to_string;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use dyparse::{Silent, read_conllu};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, input};
use crate::scratch::{Scratch, arcs, assert_tree, parse, refusal, remarks, run};

/// All lines, with HEAD and DEPREL of words blanked.
fn without_arcs(conllu: &str) -> String {
    let line = |line: &str| {
        let mut columns: Vec<_> = line.split('\t').collect();
        if columns[0].parse::<usize>().is_ok() {
            columns[6..8].fill("_");
        }
        columns.join("\t") + "\n"
    };
    conllu.lines().map(line).collect()
}

#[test]
fn a_parser_learns_and_changes_nothing_but_the_tree() {
    let scratch = Scratch::new();
    let model = scratch.parser("m.dyp", &[SAMPLE_TRAIN]);
    let parsed = scratch.write("out.conllu", run(&["parse", "-m", &model, SAMPLE_TEST]));
    let scores: serde_json::Value =
        serde_json::from_str(&run(&["eval", "--json", SAMPLE_TEST, &parsed])).unwrap();
    assert!(scores["LAS"]["f1"].as_f64().unwrap() > 70.0, "{scores}");

    let kept = [
        "comments-misc",
        "empty-nodes",
        "mwt",
        "space-in-token",
        "nfd",
        "multi-root",
        "cycle",
        "head-out-of-range",
    ];
    for name in kept {
        let file = input(&format!("{name}.conllu"));
        let output = run(&["parse", "-m", &model, "--keep-enhanced", &file]);
        assert_eq!(without_arcs(&output), without_arcs(&read_to_string(&file).unwrap()), "{name}");
        dyparse::parse_conllu(&output).unwrap().iter().for_each(assert_tree);
    }
    assert_eq!(
        remarks(&["parse", "-m", &model, &input("empty-nodes.conllu")]).matches("DEPS").count(),
        1
    );
    assert_mentions(
        &refusal(&["parse", "-m", &model, &input("spaces-for-tabs.conllu")]),
        &["spaces-for-tabs.conllu:11"],
    );
}

#[test]
fn other_spellings_of_a_file_get_the_same_analysis() {
    let scratch = Scratch::new();
    run(&["train", SAMPLE_TRAIN, "-o", &scratch.path("m.dyp")]);
    let analyse =
        |file: &str| run(&["parse", "-m", &scratch.path("m.dyp"), "--retag", "--normalize", file]);
    for name in ["bom.conllu", "crlf.conllu", "nfd.conllu", "no-final-blank.conllu"] {
        let clean = scratch.write("clean.conllu", run(&["convert", "--normalize", &input(name)]));
        assert_eq!(analyse(&input(name)), analyse(&clean), "{name}");
    }
    let partial = input("partial-heads.conllu");
    let blanked = scratch.write("blanked.conllu", without_arcs(&read_to_string(&partial).unwrap()));
    assert_eq!(analyse(&partial), analyse(&blanked));

    let (model, bare) = (scratch.path("m.dyp"), input("tokens-only.conllu"));
    let parsed = parse(&["-m", &model, &bare, &bare]);
    let ids: Vec<_> = parsed.iter().map(|sentence| sentence.comment("sent_id").unwrap()).collect();
    assert_eq!(ids, ["1", "2", "3", "4"]);
    assert_eq!(arcs(&parsed[1]), [(Some(0), "root")]);
    let tagged = parse(&["-m", &model, "--only", "tagger", &bare]);
    assert!(tagged[0].words().iter().all(|word| word.head().is_none() && word.upos() != "_"));
}

#[test]
fn what_is_no_tree_is_refused_before_training() {
    let scratch = Scratch::new();
    let model = scratch.parser("m.dyp", &[SAMPLE_TRAIN, "--epochs", "1"]);
    let before = std::fs::read(&model).unwrap();
    for (name, parts) in [
        ("multi-root.conllu", &["multi-root.conllu:1", "roots-2", "2 and 5"][..]),
        ("cycle.conllu", &["cycle.conllu:1", "cycle-2", "1-2"]),
        ("head-out-of-range.conllu", &["head-out-of-range.conllu:10", "range-2", "9", "3"]),
    ] {
        assert_mentions(&refusal(&["train", &input(name), "-o", &model]), parts);
        assert_mentions(&refusal(&["parse", "-m", &model, "--keep-arcs", &input(name)]), parts);
        let skipping =
            remarks(&["train", &input(name), "--on-error", "skip", "-o", &scratch.path("x")]);
        assert_mentions(&skipping, &["no trees: 1"]);
    }
    let bare = refusal(&["train", &input("tokens-only.conllu"), "-o", &model]);
    assert_mentions(&bare, &["tokens-only.conllu", "no dependency annotation"]);
    assert_eq!(std::fs::read(&model).unwrap(), before);
}

#[test]
fn one_sentence_is_fitted_whatever_its_arcs_and_labels() {
    let scratch = Scratch::new();
    for name in ["nonprojective.conllu", "non-ud-labels.conllu", "space-in-token.conllu"] {
        let (file, model) = (input(name), scratch.path("m.dyp"));
        let said = remarks(&["train", &file, "-o", &model]);
        assert_eq!(said.contains("not UD"), name.starts_with("non-ud"));
        assert_eq!(
            arcs(&parse(&["-m", &model, &file])[0]),
            arcs(&read_conllu(&file, &Silent).unwrap()[0])
        );
    }
}

#[test]
fn partial_trees_are_learned_from_and_completed() {
    let (scratch, partial) = (Scratch::new(), input("partial-heads.conllu"));
    for grammar in ["swap", "arc-eager"] {
        let model = scratch.path("m.dyp");
        let said = remarks(&["train", SAMPLE_TRAIN, &partial, "--grammar", grammar, "-o", &model]);
        assert_mentions(&said, &["4 lack a head", "4 a label"]);
        let parsed = &parse(&["-m", &model, "--keep-arcs", &partial])[0];
        assert_tree(parsed);
        let found = arcs(parsed);
        assert_eq!((found[6], found[3].0, found[4].1), ((Some(4), "nmod"), Some(2), "case"));
    }
}

#[test]
fn threads_change_neither_the_model_nor_the_output() {
    let scratch = Scratch::new();
    let long = scratch.write("long.conllu", read_to_string(SAMPLE_TRAIN).unwrap().repeat(30));
    let [one, three] = ["1", "3"].map(|threads| {
        let model = scratch.path(threads);
        run(&["train", SAMPLE_TRAIN, "--threads", threads, "-o", &model]);
        (
            run(&["parse", "-m", &model, "--retag", "--threads", threads, &long]),
            std::fs::read(model).unwrap(),
        )
    });
    assert!(one == three);
}

#[test]
fn both_updates_learn_and_statistics_count_merges() {
    let scratch = Scratch::new();
    for update in ["beam.update=early", "beam.update=max-violation"] {
        let model = scratch.path("m.dyp");
        let args = ["--only", "parser", "--features", "minimal", "--set", update, "-o", &model];
        let said = remarks(&[&["train", SAMPLE_TRAIN, "--dev", SAMPLE_TRAIN], &args[..]].concat());
        let last: f64 = said
            .lines()
            .rfind(|line| line.contains("dev LAS"))
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(last > 90.0, "{said}");
        let merges = |more: &[&str]| {
            let said = remarks(
                &[&["parse", "-m", &model, "--stats", "--threshold", "inf", SAMPLE_TEST], more]
                    .concat(),
            );
            assert_mentions(&said, &["items", "score-table hits"]);
            said.lines()
                .find_map(|line| line.strip_prefix("merges"))
                .unwrap()
                .trim()
                .parse::<u32>()
                .unwrap()
        };
        assert!(merges(&[]) > 0 && merges(&["--no-merge"]) == 0);
    }
}

#[test]
fn nothing_falls_back_silently() {
    let scratch = Scratch::new();
    let model = scratch.parser("m.dyp", &[SAMPLE_TRAIN, "--epochs", "1"]);
    assert_mentions(&refusal(&["parse", "-m", &model, &input("nbsp.txt")]), &["no tokenizer"]);
    assert_mentions(&refusal(&["parse", "-m", &model, "--retag", SAMPLE_TEST]), &["no tagger"]);
    assert_mentions(&refusal(&["parse", "-m", "absent.dyp", SAMPLE_TEST]), &["absent.dyp"]);
    assert_mentions(&refusal(&["parse", "--input", "text", SAMPLE_TEST]), &["--input"]);
    let config = scratch.write("c.toml", "\u{feff}seed = 2\r\n[beam]\r\nwith = 4\r\n");
    assert_mentions(
        &refusal(&["train", SAMPLE_TRAIN, "--config", &config, "-o", &model]),
        &["c.toml:3", "with"],
    );
}

#[test]
fn options_that_can_have_no_effect_are_named() {
    let scratch = Scratch::new();
    let model = scratch.path("m.dyp");
    let train = |more: &[&str]| {
        remarks(&[&["train", SAMPLE_TEST, "--epochs", "1", "-o", &model], more].concat())
    };
    assert_mentions(
        &train(&["--only", "tagger", "--grammar", "link2"]),
        &["`grammar` has no effect"],
    );
    assert_mentions(&train(&["--backend", "mst", "--beam", "4"]), &["`beam.width` has no effect"]);
    assert!(!train(&["--from", &model, "--in-place", "--only", "parser"]).contains("no effect"));
    assert_mentions(&run(&["info", &model]), &["mst back end"]);
    assert_mentions(&refusal(&["parse", "--only", "parser", "--retag", SAMPLE_TEST]), &["--only"]);
    assert_mentions(&refusal(&["parse", "--ranges", SAMPLE_TEST]), &["--ranges"]);
    assert_mentions(&refusal(&["query", "upos(W, NOUN)", SAMPLE_TEST]), &["'NOUN'"]);
}

#[test]
fn data_and_models_are_not_overwritten_by_mistake() {
    let scratch = Scratch::new();
    let treebank = scratch.write("mine.conllu", read_to_string(SAMPLE_TEST).unwrap());
    let model = scratch.parser("m.dyp", &[&treebank, "--epochs", "1"]);
    assert_mentions(
        &refusal(&["train", &treebank, "-o", &scratch.path("./mine.conllu")]),
        &["is not a model"],
    );
    assert_mentions(&refusal(&["parse", "-m", &model, &treebank, "-o", &model]), &["is an input"]);
    assert_eq!(parse(&["-m", &model, &treebank]).len(), 12);
}

#[test]
fn a_panic_in_a_callers_closure_stops_the_other_threads() {
    let mut options = dyparse::ParseOptions::default();
    options.threads = Some(3);
    let annotator = dyparse::Annotator::new(&dyparse::Model::english().unwrap(), options).unwrap();
    let (text, format) = ("A b\n".repeat(20_000), dyparse::InputFormat::Horizontal);
    let finished = AtomicUsize::new(0);
    let finish = |sentence: dyparse::Sentence| {
        finished.fetch_add(1, Ordering::Relaxed);
        assert_ne!(sentence.comment("sent_id"), Some("9"), "the planted panic");
    };
    let summary = &mut Default::default();
    let stream = || annotator.stream(text.as_bytes(), "text", format, summary, &Silent, finish, Ok);
    let panic = catch_unwind(AssertUnwindSafe(stream)).unwrap_err();
    // The panic arrives as it is from the calling thread, and in the scope's words from another.
    let from_caller =
        panic.downcast_ref::<String>().is_some_and(|text| text.contains("the planted panic"));
    assert!(from_caller || panic.downcast_ref::<&str>() == Some(&"a scoped thread panicked"));
    assert!((9..10_000).contains(&finished.into_inner()));
}
