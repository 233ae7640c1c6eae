//! `dyparse compare` and `dyparse weights`.

use serde_json::Value;

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, stderr, stdout};
use crate::scratch::{Scratch, refusal, run};

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_comparison_has_the_scores_of_single_trainings_and_resumes() {
    let scratch = Scratch::new();
    let shared = ["--dev", SAMPLE_TEST, "--epochs", "1"];
    let compare = |more: &[&str]| {
        let start =
            ["compare", SAMPLE_TRAIN, "--only", "parser", "--journal", &scratch.path("trials")];
        let variants =
            ["--variant", "a_b: features=words", "--variant", "@c&: features=minimal beam.width=2"];
        let run = dyparse(&[&start[..], &shared, &variants, more].concat()).assert().success();
        (stdout(&run).to_owned(), stderr(&run).matches("(run before)").count())
    };
    assert_eq!(compare(&["--seeds", "2"]).1, 0);
    let (output, resumed) = compare(&["--seeds", "3", "--json"]);
    let rows = &json(&output)["rows"];
    assert_eq!((resumed, rows[0]["difference"].is_null()), (4, true));

    let options = [SAMPLE_TRAIN, "--features", "minimal", "--beam", "2", "--seed", "3"];
    let model = scratch.parser("one.dyp", &[&options[..], &shared].concat());
    let alone = json(&run(&["eval", SAMPLE_TEST, "-m", &model, "--json"]));
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(
        (number(&alone[0]["scores"]["LAS"]["f1"]) - number(&rows[1]["scores"][2])).abs() < 0.006
    );
    let difference = number(&rows[1]["mean"]) - number(&rows[0]["mean"]);
    let ends = [0, 1].map(|end| number(&rows[1]["interval"][end]));
    assert!((ends[0] + ends[1] - 2.0 * difference).abs() < 1e-9 && ends[0] < ends[1]);

    assert_mentions(&compare(&["--seeds", "3", "--output", "csv"]).0, &["\nsample,'@c&,LAS,"]);
    compare(&["--seeds", "3", "-o", &scratch.path("table.tex")]);
    let table = std::fs::read_to_string(scratch.path("table.tex")).unwrap();
    assert_mentions(&table, &["sample & a\\_b & $", " & @c\\& & $", "\\end{tabular}"]);
}

#[test]
fn several_treebanks_get_a_mean_and_one_variant_gets_a_baseline() {
    let journal = Scratch::new();
    let options =
        "--only parser --epochs 1 --features words --seeds 1 --vary beam.width=1 --json --journal";
    let files =
        ["compare", SAMPLE_TRAIN, SAMPLE_TEST, "--test", SAMPLE_TEST, "--test", SAMPLE_TRAIN];
    let args = [&files[..], &Vec::from_iter(options.split(' ')), &[&journal.path("trials")]]
        .concat()
        .join("\n");
    let rows = &json(&run(&Vec::from_iter(args.lines())))["rows"];
    assert_eq!([&rows[4]["treebank"], &rows[4]["variant"]], ["mean", "baseline"]);
    let mean = |row: usize| rows[row]["mean"].as_f64().unwrap();
    assert!((2.0 * mean(5) - mean(1) - mean(3)).abs() < 1e-9 && mean(1) != mean(3));
}

#[test]
fn a_faulty_comparison_stops_before_any_training() {
    let scratch = Scratch::new();
    for (options, expected) in [
        ("--vary features=words,nothing", "nothing"),
        ("--variant a:epochs=1 --variant a:epochs=2", "same name"),
        ("--vary beam.width=1,2 -o table.conllu", "not CoNLL-U"),
        ("--vary seed=1,2", "`seed`"),
        ("--vary beam.width=1,2 --seeds 0", "--seeds"),
        ("--vary beam.width=1,2 --only parser --metric UPOS", "needs a tagger"),
        ("--vary beam.width=1,2 --dev a --dev b", "its own --dev"),
    ] {
        let start = ["compare", SAMPLE_TRAIN, "--journal", &scratch.path("trials")];
        assert_mentions(
            &refusal(&[&start[..], &Vec::from_iter(options.split(' '))].concat()),
            &[expected],
        );
        assert!(!std::fs::exists(scratch.path("trials")).unwrap(), "{options}");
    }
}

#[test]
fn the_view_of_weights_finds_nearly_all_features_and_names_the_strongest() {
    let scratch = Scratch::new();
    for (options, template) in [
        (&["--features", &scratch.write("beam.feat", "l0.upos\nr0.upos")][..], "l0.upos"),
        (&["--features", &scratch.path("beam.feat"), "--grammar", "spine"], "l0.upos"),
        (
            &["--features", &scratch.write("mst.feat", "dep.upos\nhead.upos"), "--backend", "mst"],
            "dep.upos",
        ),
    ] {
        let model =
            scratch.parser("my.dyp", &[&[SAMPLE_TRAIN, "--dev", SAMPLE_TEST], options].concat());
        let args = [
            "weights",
            "-m",
            &model,
            SAMPLE_TRAIN,
            "--json",
            "--top",
            "20",
            "--template",
            template,
        ];
        let view = json(&run(&args));
        let [found, all] =
            ["features_found", "features_in_model"].map(|it| view[it].as_u64().unwrap());
        assert!(10 * found >= 8 * all, "{found} of {all}");
        let rows = view["templates"].as_array().unwrap();
        assert!(rows.iter().all(|row| row["template"] == template));
        let mut features = rows.last().unwrap()["strongest"].as_array().unwrap().iter();
        let feature = features.find(|it| it["values"][0] == "DET").unwrap();
        assert!(feature["class"].as_str().unwrap().contains("det"), "{feature}");
        assert!(feature["weight"].as_f64().unwrap() > 0.0);
    }
}
