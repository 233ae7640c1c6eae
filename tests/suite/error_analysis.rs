//! `dyparse eval --errors` and `--html`.

use serde_json::{Value, json};

use crate::common::assert_mentions;
use crate::scratch::{Scratch, refusal, run};

/// CoNLL-U from sentences between `|`, whose words are written as `form/UPOS/head/label`.
fn conllu(text: &str) -> String {
    let sentence = |words: &str| {
        let row = |(word, id): (&str, usize)| {
            let [form, upos, head, label] = word.split('/').collect::<Vec<_>>()[..] else {
                panic!()
            };
            format!("{id}\t{form}\t_\t{upos}\t_\t_\t{head}\t{label}\t_\t_\n")
        };
        words.split_whitespace().zip(1..).map(row).collect::<String>() + "\n"
    };
    text.split('|').map(sentence).collect()
}

/// In the second sentence, the arc to `d` crosses the root's.
const GOLD: &str =
    "a/NOUN/2/nsubj <b>/VERB/0/root ./PUNCT/2/punct | c/NOUN/2/obj e/VERB/0/root d/ADJ/1/amod";
const FIRST: &str =
    "a/NOUN/2/obj <b>/VERB/0/root ./PUNCT/1/punct | c/NOUN/2/obj e/VERB/0/root d/ADJ/1/amod";
const SECOND: &str =
    "a/NOUN/2/nsubj <b>/VERB/0/root ./PUNCT/2/punct | c/NOUN/2/obj e/VERB/0/root d/ADV/2/advmod";

fn files(scratch: &Scratch) -> [String; 4] {
    let texts =
        [("gold", GOLD), ("first", FIRST), ("second", SECOND), ("train", "A/X/0/root e/X/1/dep")];
    texts.map(|(name, text)| scratch.write(&format!("{name}.conllu"), conllu(text)))
}

#[test]
fn every_figure_of_the_analysis_is_that_of_a_count_by_hand() {
    let scratch = Scratch::new();
    let [gold, first, second, train] = &files(&scratch);
    let output = run(&["eval", gold, first, second, "--errors", "--json", "--train", train]);
    let analysis: Value = serde_json::from_str(&output).unwrap();
    let counts = |system: usize, path: &str| {
        let score = analysis["systems"][system].pointer(path).expect(path);
        ["correct", "gold", "system"].map(|name| score[name].as_u64().unwrap())
    };
    for (system, path, expected) in [
        (0, "/las_without_punctuation", [4, 5, 5]),
        (0, "/uas_without_punctuation", [5, 5, 5]),
        (0, "/labelled_sentences", [1, 2, 2]),
        (0, "/unlabelled_sentences", [1, 2, 2]),
        (0, "/by/upos/NOUN", [1, 2, 2]),
        (0, "/by/unknown/known", [1, 2, 2]),
        (0, "/by/unknown/unknown", [3, 4, 4]),
        (0, "/by/projectivity/non-projective", [1, 1, 2]),
        (1, "/by/projectivity/non-projective", [0, 1, 0]),
        (1, "/by/upos/ADJ", [0, 1, 1]),
    ] {
        assert_eq!(counts(system, path), expected, "{system}: {path}");
    }
    let confusion = |gold, system, right| json!([{"gold": gold, "system": system, "count": 1, "with_right_head": right}]);
    assert_eq!(analysis["systems"][0]["label_confusions"], confusion("nsubj", "obj", 1));
    assert_eq!(analysis["systems"][1]["tag_confusions"], confusion("ADJ", "ADV", 0));
    let changes = ["/mended/0/errors", "/broken/0/errors", "/broken/0/line"];
    assert_eq!(
        changes.map(|it| analysis.pointer(it).unwrap()),
        [&json!([2, 0]), &json!([0, 1]), &json!(5)]
    );
}

#[test]
fn the_page_draws_other_sentence_boundaries_and_keeps_forms_as_text() {
    let scratch = Scratch::new();
    let [gold, ..] = &files(&scratch);
    let split =
        "a/NOUN/0/root | <b>/VERB/0/root ./PUNCT/1/punct c/NOUN/4/obj e/VERB/1/conj d/ADJ/3/amod";
    let (system, page) = (scratch.write("split.conllu", conllu(split)), scratch.path("page.html"));
    assert_mentions(&run(&["eval", gold, &system, "--html", &page]), &["Metric "]);
    let page = std::fs::read_to_string(page).unwrap();
    assert_eq!([page.matches("<figure").count(), page.matches("<svg").count()], [2, 5]);
    assert!(page.contains("a &lt;b&gt; .") && !page.contains("a <b> ."));
}

#[test]
fn unknown_words_need_the_training_data() {
    let scratch = Scratch::new();
    let [gold, first, _, train] = &files(&scratch);
    assert_mentions(&refusal(&["eval", gold, first, "--by", "unknown"]), &["--train"]);
    assert_mentions(&run(&["eval", gold, first, "--by", "unknown", "--train", train]), &["75.00"]);
}
