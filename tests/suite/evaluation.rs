//! `eval`, and carrying tags from one tokenization to another.

use std::fs;

use dyparse::{
    Grouping, Metric, Sentence, Silent, evaluate, evaluate_by, parse_conllu, read_conllu,
};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, input, stderr, stdout};

/// The test sample with errors in every column, and other tokens and sentences.
const PERTURBED: &str = "tests/fixtures/eval/perturbed.conllu";

/// A sentence from tokens such as `du=de+le`, in which each word's UPOS is its form in capitals.
fn tokens(text: &str) -> Vec<Sentence> {
    let (mut lines, mut id) = (String::new(), 0);
    for token in text.split(' ') {
        let (form, words) = token.split_once('=').unwrap_or((token, token));
        if words.contains('+') {
            lines += &format!(
                "{}-{}\t{form}{}\n",
                id + 1,
                id + words.split('+').count(),
                "\t_".repeat(8)
            );
        }
        for word in words.split('+') {
            id += 1;
            lines += &format!("{id}\t{word}\t{word}\t{}{}\n", word.to_uppercase(), "\t_".repeat(6));
        }
    }
    parse_conllu(&lines).unwrap()
}

#[test]
fn the_table_is_the_official_scorers() {
    // The output of `udeval -v` for the same two files.
    let official = fs::read_to_string("tests/fixtures/eval/perturbed.scores").unwrap();
    dyparse(&["eval", SAMPLE_TEST, PERTURBED]).assert().success().stdout(official.clone());
    let run = dyparse(&["eval", "--json", SAMPLE_TEST, PERTURBED]).assert().success();
    let json: serde_json::Value = serde_json::from_str(stdout(&run)).unwrap();
    for row in official.lines().skip(2) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        for (key, cell) in ["precision", "recall", "f1"].iter().zip(&cells[1..]) {
            assert_eq!(json[cells[0]][key].as_f64(), cell.parse().ok());
        }
    }
}

#[test]
fn words_align_through_multiword_tokens() {
    for (gold, system, aligned) in [
        ("du=de+le port", "du port", 1),
        ("Du=De+le port", "Du=de+la port", 2),
        ("it 's here", "it's=it+'s here", 3),
        ("xy=x+y zw=z+w", "x yz=y+z w", 4),
        ("New York", "NewYork", 0),
        ("e\u{301} 1\u{a0}000", "é 1000", 2),
    ] {
        let evaluation = evaluate(&tokens(gold), &tokens(system)).unwrap();
        assert_eq!(evaluation.score(Metric::Words).correct, aligned, "{gold} against {system}");
    }
}

#[test]
fn only_words_are_scored() {
    for (name, words) in
        [("empty-nodes.conllu", 8), ("mwt.conllu", 8), ("space-in-token.conllu", 7)]
    {
        let sentences = read_conllu(input(name), &Silent).unwrap();
        let las = evaluate(&sentences, &sentences).unwrap().score(Metric::Las);
        assert_eq!((las.correct, las.gold, las.system), (words, words, words));
    }
}

#[test]
fn heads_that_are_no_tree_are_refused() {
    for (name, parts) in [
        ("multi-root.conllu", [":14:", "sent_id roots-2", "words 2 and 5"]),
        ("cycle.conllu", [":10:", "sent_id cycle-2", "cycle 1-2"]),
        ("head-out-of-range.conllu", [":10: sent_id range-2", "HEAD 9", "3 words"]),
    ] {
        let run = dyparse(&["eval", &input(name), &input(name)]).assert().code(1).stdout("");
        assert_mentions(stderr(&run), &[name]);
        assert_mentions(stderr(&run), &parts);
    }
}

#[test]
fn a_missing_head_is_wrong_in_the_system_and_left_out_in_the_gold() {
    let whole = read_conllu(SAMPLE_TEST, &Silent).unwrap();
    let mut partial = whole.clone();
    partial[0].words_mut()[2].set_head(None);
    let las = evaluate(&whole, &partial).unwrap().score(Metric::Las);
    assert_eq!((las.correct + 1, las.system), (las.gold, las.gold));
    assert_eq!(evaluate(&partial, &whole).unwrap().score(Metric::Las).f1(), 100.0);
    let path = input("partial-heads.conllu");
    assert_mentions(
        stderr(&dyparse(&["eval", &path, &path]).assert().success()),
        &["without a HEAD"],
    );
}

#[test]
fn different_texts_are_refused_where_they_part() {
    let run = dyparse(&["eval", SAMPLE_TEST, SAMPLE_TRAIN]).assert().code(1);
    assert_mentions(stderr(&run), &["sample-test.conllu:5:", "dog sleeps", "cat sleeps"]);
    let error = evaluate(&tokens("a b"), &tokens("a")).unwrap_err().to_string();
    assert_mentions(&error, &["the file ends here"]);
}

#[test]
fn groups_add_up_to_las() {
    let [gold, system] = [SAMPLE_TEST, PERTURBED].map(|path| read_conllu(path, &Silent).unwrap());
    let las = evaluate(&gold, &system).unwrap().score(Metric::Las);
    for (grouping, name, count) in [
        (Grouping::Label, "obj", 6),
        (Grouping::Length, "1-10", las.gold),
        (Grouping::Distance, "root", 12),
    ] {
        let breakdown = evaluate_by(&gold, &system, grouping).unwrap();
        let counts =
            breakdown.groups().iter().map(|(_, score)| [score.correct, score.gold, score.system]);
        let sums = counts.fold([0; 3], |sums, counts| [0, 1, 2].map(|at| sums[at] + counts[at]));
        assert_eq!(sums, [las.correct, las.gold, las.system]);
        assert!(breakdown.groups().iter().any(|group| group.0 == name && group.1.gold == count));
    }
    let run = dyparse(&["eval", "--by", "distance", SAMPLE_TEST, PERTURBED]).assert().success();
    assert_mentions(stdout(&run), &["distance", "4-6"]);
}

#[test]
fn the_bootstrap_tells_a_steady_gain_from_a_single_one() {
    let gold = read_conllu(SAMPLE_TRAIN, &Silent).unwrap();
    let perfect = evaluate(&gold, &gold).unwrap();
    let against = |spoilt: usize| {
        let mut system = gold.clone();
        system[..spoilt].iter_mut().for_each(|sentence| sentence.words_mut()[0].set_deprel("x"));
        evaluate(&gold, &system)
            .unwrap()
            .compare(&perfect, 2000, 1)
            .unwrap()
            .difference(Metric::Las)
    };
    assert_eq!(against(0).p, 1.0);
    // A resampling misses one given sentence with a chance of about 1/e.
    assert!((against(1).p - 2.0 / std::f64::consts::E).abs() < 0.06);
    let steady = against(20);
    assert!(steady.p < 0.002 && 0.0 < steady.low);
    assert!(steady.low < steady.difference && steady.difference < steady.high);
}

#[test]
fn the_bootstrap_follows_its_seed() {
    let run = |seed| {
        let args =
            ["eval", SAMPLE_TEST, PERTURBED, SAMPLE_TEST, "--samples", "200", "--seed", seed];
        stdout(&dyparse(&args).assert().success()).to_owned()
    };
    assert_eq!(run("1"), run("1"));
    assert_ne!(run("1"), run("2"));
}

#[test]
fn tags_follow_the_characters() {
    let mut target = tokens("NewDelhi is du=d+u well known");
    assert_eq!(
        dyparse::eval::transfer_tags(&tokens("New Delhi is du=de+le wellknown"), &mut target)
            .unwrap(),
        5
    );
    let tags: Vec<_> = target[0].words().iter().map(|word| word.upos()).collect();
    assert_eq!(tags, ["DELHI", "IS", "DE", "LE", "WELLKNOWN", "WELLKNOWN"]);
    assert_eq!(target[0].words()[0].lemma(), "NewDelhi");

    let run = dyparse(&["convert", PERTURBED, "--tags-from", SAMPLE_TEST]).assert().success();
    let gold = read_conllu(SAMPLE_TEST, &Silent).unwrap();
    let evaluation = evaluate(&gold, &parse_conllu(stdout(&run)).unwrap()).unwrap();
    for metric in [Metric::AllTags, Metric::Lemmas] {
        assert_eq!(evaluation.score(metric).aligned_accuracy(), Some(100.0));
    }
}
