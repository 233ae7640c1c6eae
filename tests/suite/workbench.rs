//! The forest and the tools that look into a parse.

use std::collections::HashSet;

use dyparse::{Annotator, Model, ParseOptions, Scorer, Sentence, Silent, Transition, read_conllu};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, input};
use crate::scratch::{Scratch, arcs, assert_tree, parse, refusal, run};

#[test]
fn the_k_best_trees_are_distinct_and_begin_with_the_plain_parse() {
    let scratch = Scratch::new();
    for grammar in ["swap", "arc-eager", "dyalog"] {
        // With constraints, the forest of so small a model can hold fewer valid trees than are asked for.
        let args = [SAMPLE_TRAIN, "--grammar", grammar, "--constraints=none"];
        let model = scratch.parser("m.dyp", &args);
        let plain = parse(&["-m", &model, SAMPLE_TEST]);
        let all = parse(&["-m", &model, "--k-best", "7", SAMPLE_TEST]);
        assert_eq!(all.len(), 7 * plain.len());
        assert_eq!(
            all.iter().map(|tree| tree.comment("sent_id")).collect::<HashSet<_>>().len(),
            all.len()
        );
        for (trees, plain) in all.chunks(7).zip(&plain) {
            trees.iter().for_each(assert_tree);
            assert_eq!(arcs(&trees[0]), arcs(plain));
            assert_eq!(trees.iter().map(arcs).collect::<HashSet<_>>().len(), 7);
            let scores = trees[1..]
                .iter()
                .map(|tree| -tree.comment("score").unwrap().parse::<f64>().unwrap());
            assert!(scores.is_sorted());
        }
        let kept =
            parse(&["-m", &model, "--k-best", "3", "--keep-arcs", &input("partial-heads.conllu")]);
        assert!(kept.len() == 3 || grammar == "arc-eager");
        assert!(kept.iter().all(|tree| arcs(tree)[6] == (Some(4), "nmod")));
    }
}

#[test]
fn confidence_is_lower_where_heads_are_wrong() {
    let scratch = Scratch::new();
    let model = scratch.parser("m.dyp", &[SAMPLE_TEST, "--dev", SAMPLE_TRAIN]);
    let rated = parse(&["-m", &model, "--confidence", SAMPLE_TRAIN]);
    assert!(rated.iter().map(arcs).eq(parse(&["-m", &model, SAMPLE_TRAIN]).iter().map(arcs)));
    let (gold, mut sums) = (read_conllu(SAMPLE_TRAIN, &Silent).unwrap(), [(0.0, 0.0); 2]);
    for (word, gold) in
        rated.iter().flat_map(Sentence::words).zip(gold.iter().flat_map(Sentence::words))
    {
        let (sum, count) = &mut sums[usize::from(word.head() == gold.head())];
        (*sum, *count) = (*sum + word.confidence().unwrap(), *count + 1.0);
    }
    let [wrong, right] = sums;
    assert!(wrong.0 / wrong.1 + 0.1 < right.0 / right.1, "{sums:?}");
    assert!((wrong.0 + right.0 - right.1).abs() < 0.03 * (wrong.1 + right.1), "{sums:?}");
}

#[test]
fn a_trace_shows_where_the_gold_derivation_is_lost() {
    let (scratch, file) = (Scratch::new(), input("nonprojective.conllu"));
    let fitted = scratch.parser("fitted.dyp", &[&file]);
    let trace = run(&["trace", "-m", &fitted, &file, "--threshold", "inf"]);
    assert_mentions(
        &trace,
        &["step 1\n", "swap", "root A/1 | parcel/2", "merged", "the gold derivation wins"],
    );

    let odd = std::fs::read_to_string(&file).unwrap().replace("2\tdet", "2\tobj");
    let trace = run(&[
        "trace",
        "-m",
        &fitted,
        &scratch.write("odd.conllu", odd),
        "--beam",
        "1",
        "-s",
        "np-1",
    ]);
    assert_mentions(&trace, &["gold derivation lost: left(obj) is pruned"]);
    assert_mentions(&refusal(&["trace", "-m", &fitted, &file, "-s", "2"]), &["no sentence 2"]);
}

#[test]
fn the_weights_of_an_explanation_add_up_to_its_scores() {
    let scratch = Scratch::new();
    for backend in ["beam", "mst"] {
        let model = scratch.parser("m.dyp", &[SAMPLE_TRAIN, "--backend", backend]);
        let text = run(&[
            "explain",
            "-m",
            &model,
            &input("nonprojective.conllu"),
            "--word",
            "1",
            "--top",
            "30",
        ]);
        assert_mentions(&text, &["A/1 is det of parcel/2", "upos", "DET"]);
        for part in text.split("\n\n").skip(1) {
            let numbers = |line: &str| {
                line.split_whitespace().filter_map(|field| field.parse().ok()).collect::<Vec<f64>>()
            };
            let lines: Vec<_> = part.lines().map(numbers).collect();
            let explained: f64 = lines[3..].iter().map(|weights| weights[0] - weights[1]).sum();
            assert!((lines[0][0] - lines[1][0] - explained).abs() < 2.0, "{part}");
        }
        assert_mentions(
            &refusal(&["explain", "-m", &model, SAMPLE_TEST, "--word", "99"]),
            &["no word 99"],
        );
    }
    let mst = scratch.path("m.dyp");
    assert_mentions(&refusal(&["parse", "-m", &mst, "--k-best", "2", SAMPLE_TEST]), &["--k-best"]);
    assert_mentions(
        &refusal(&["parse", "-m", &mst, "--confidence", SAMPLE_TEST]),
        &["--confidence"],
    );
    assert_mentions(&refusal(&["trace", "-m", &mst, SAMPLE_TEST]), &["trace"]);
}

#[test]
fn a_scorer_sees_the_configuration_and_overrides_labels() {
    struct NoSubject;
    impl Scorer for NoSubject {
        fn score_move(&mut self, transition: &Transition, model: f32) -> f32 {
            let waiting: Vec<_> = transition.stack().chain(transition.buffer()).collect();
            assert!(transition.arc().is_none_or(
                |(head, dependent)| waiting.contains(&head) && waiting.contains(&dependent)
            ));
            assert!(
                transition
                    .buffer()
                    .last()
                    .is_none_or(|last| last <= transition.sentence().words().len())
            );
            model
        }

        fn score_label(&mut self, _: &Transition, label: &str, model: f32) -> f32 {
            if label == "nsubj" { f32::NEG_INFINITY } else { model }
        }
    }
    let model = Model::load(Scratch::new().parser("m.dyp", &[SAMPLE_TRAIN])).unwrap();
    let annotator = Annotator::new(&model, ParseOptions::default()).unwrap();
    for mut sentence in read_conllu(SAMPLE_TEST, &Silent).unwrap() {
        annotator.annotate_with(&mut sentence, &mut NoSubject).unwrap();
        assert_tree(&sentence);
        assert!(sentence.words().iter().all(|word| word.deprel() != "nsubj"));
    }
}
