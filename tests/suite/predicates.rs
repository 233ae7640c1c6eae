//! Predicates, tables of facts, constants, MISC and counts in the templates of each consumer.

use std::fmt::Write;

use crate::common::assert_mentions;
use crate::scratch::{Scratch, parse, refusal, run};

/// Sentences of a verb and a noun, with forms that occur once each. The noun is an object if the verb's
/// number is even, and the verb's XPOS and MISC say the same.
fn treebank(numbers: std::ops::Range<usize>) -> String {
    numbers.fold(String::new(), |mut text, number| {
        let (label, class) = [("obj", "T"), ("obl", "I")][number % 2];
        writeln!(text, "1\tv{number}\tv{number}\tVERB\t{class}\t_\t0\troot\t_\tClass={class}")
            .unwrap();
        writeln!(text, "2\tn\tn\tNOUN\tN\t_\t1\t{label}\t_\t_\n").unwrap();
        text
    })
}

const RULES: &str = "facts(class/2, \"classes.tsv\").
    transitive(W) :- form(W, F), class(F, t).
    is_a(W, C) :- form(W, F), class(F, C).";

/// A folder with the predicates, and with a table as a spreadsheet saves it.
fn folder() -> Scratch {
    let (scratch, mut table) = (Scratch::new(), "\u{feff}# verb\tclass\r\n\r\n".to_owned());
    (0..120).for_each(|n| write!(table, "\"v{n}\"\t{}\t\r\n", ["t", "i"][n % 2]).unwrap());
    scratch.write("classes.tsv", table);
    scratch.write("classes.rules", RULES);
    scratch.write("train.conllu", treebank(0..100));
    scratch.write("test.conllu", treebank(100..120));
    scratch
}

/// How many of 20 unseen verbs get the right label on their noun, from a model that needs no other file.
fn right_labels(templates: &str, more: &[&str]) -> usize {
    let scratch = folder();
    let features = scratch.write("my.feat", format!("include \"classes.rules\"\n{templates}"));
    let train = [&scratch.path("train.conllu"), "--features", &features];
    let model = scratch.parser("my.dyp", &[&train, more].concat());
    std::fs::remove_file(scratch.path("classes.tsv")).unwrap();
    let parsed = parse(&["-m", &model, &scratch.path("test.conllu")]);
    let expected = ["obj", "obl"].iter().cycle();
    parsed.iter().zip(expected).filter(|(it, label)| it.words()[1].deprel() == **label).count()
}

/// Each reads the class of the verb `W`.
const READERS: [&str; 7] = [
    "holds(transitive(W))",
    "holds(is_a(W, \"i\"))",
    "value(is_a(W))",
    "value(is_a(W))[*]",
    "value(is_a(W)) == \"t\"",
    "W.misc[Class]",
    "W.misc[Class] == T",
];

#[test]
fn both_engines_and_mst_learn_from_a_table_and_from_misc() {
    let consumers = [
        ("l0", "r0", &[][..]),
        ("r0.previous", "r0", &["--grammar", "spine"]),
        ("head", "dep", &["--backend", "mst"]),
    ];
    for (verb, noun, options) in consumers {
        assert_eq!(right_labels(&format!("{verb}.upos + {noun}.upos"), options), 10, "{verb}");
        for reader in READERS {
            let templates = format!("{noun}.upos + {verb}.upos\n{}", reader.replace('W', verb));
            assert_eq!(right_labels(&templates, options), 20, "{templates}");
        }
    }
}

#[test]
fn the_tagger_learns_from_a_table_and_from_misc() {
    let scratch = folder();
    for reader in READERS {
        let text = format!("include \"classes.rules\"\nposition\n{}", reader.replace('W', "w(0)"));
        let setting = format!("tagger_features={}", scratch.write("my.feat", text));
        let (model, train) = (scratch.path("my.dyp"), scratch.path("train.conllu"));
        run(&["train", &train, "--only", "tagger", "--set", &setting, "-o", &model]);
        let parsed = parse(&["-m", &model, "--retag", &scratch.path("test.conllu")]);
        let tags = Vec::from_iter(parsed.iter().map(|it| it.words()[0].xpos()));
        assert_eq!(tags, ["T", "I"].repeat(10), "{reader}");
    }
}

#[test]
fn the_beam_counts_over_spans_and_seeks_tags() {
    // The first word's label depends on whether an adverb stands among four later words.
    let sentence = |number: usize| {
        let label = ["obj", "obl"][number % 2];
        let tag =
            |id| if number.is_multiple_of(2) && id == 3 + number / 2 % 4 { "ADV" } else { "ADJ" };
        let later = (3..7).map(|id| format!("{id}\tw\tw\t{}\t_\t_\t2\tdep\t_\t_\n", tag(id)));
        let start =
            format!("1\tn\tn\tNOUN\t_\t_\t2\t{label}\t_\t_\n2\tv\tv\tVERB\t_\t_\t0\troot\t_\t_\n");
        start + &later.collect::<String>() + "\n"
    };
    let scratch = Scratch::new();
    let treebank = &scratch.write("train.conllu", (0..64).map(sentence).collect::<String>());
    for reader in ["after.count(upos[ADV])", "after(s1, s0).upos[*]", "r0.next(ADV).exists"] {
        let features = scratch.write("my.feat", format!("l0.upos + r0.upos\nl0.upos + {reader}"));
        let model = scratch.parser("my.dyp", &[treebank, "--features", &features]);
        let parsed = parse(&["-m", &model, treebank]);
        let labels = Vec::from_iter(parsed.iter().map(|it| it.words()[0].deprel()));
        assert_eq!(labels, ["obj", "obl"].repeat(32), "{reader}");
    }
}

#[test]
fn mistakes_in_tables_and_predicates_name_their_line() {
    let cases = [
        ("a\tb\nc\n", "holds(transitive(s0))", &["classes.tsv:2:", "needs 2 columns"][..]),
        ("a,b\n", "holds(transitive(s0))", &["classes.tsv:1:", "tabs"]),
        ("# empty\n", "holds(transitive(s0))", &["classes.rules:1:", "no rows"]),
        ("a\tb\n", "holds(transitiv(s0))", &["my.feat:2:", "`transitive/1`"]),
        ("a\tb\n", "value(up(s0))", &["my.feat:2:", "engine(general)."]),
        ("a\tb\n", "holds(cheats(s0))", &["my.feat:2:", "gold tree"]),
        ("a\tb\n", "holds(loops(s0))", &["`loops/1`", "limit"]),
    ];
    let more = "up(W, H) :- head(W, H). cheats(W) :- gold(_, obj, W).
        loops(W) :- form(W, F), \\+ class(F, _), count_up(W). count_up(N) :- M is N + 1, count_up(M).";
    let scratch = folder();
    scratch.write("classes.rules", format!("{RULES}\n{more}"));
    for (table, template, expected) in cases {
        scratch.write("classes.tsv", table);
        let features = scratch.write("my.feat", format!("include \"classes.rules\"\n{template}"));
        let (train, model) = (scratch.path("train.conllu"), scratch.path("my.dyp"));
        let args = ["train", &train, "--only", "parser", "--features", &features, "-o", &model];
        assert_mentions(&refusal(&args), expected);
    }
}
