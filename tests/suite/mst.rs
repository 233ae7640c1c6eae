//! The MST back end, blending and joint segmentation, through the command line.

use std::fs;
use std::sync::LazyLock;

use dyparse::{Metric, Sentence, Silent, evaluate, parse_conllu, read_conllu};
use tempfile::TempDir;

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, input, stderr, stdout};

/// A model file, and what its training said.
struct Trained {
    path: String,
    log: String,
}

fn train(name: &str, args: &[&str]) -> Trained {
    let path = format!("{}/mst-{name}.model", env!("CARGO_TARGET_TMPDIR"));
    let run = dyparse(&["train", "-o", &path]).args(args).assert().success();
    Trained { path, log: stderr(&run).to_owned() }
}

static MST: LazyLock<Trained> = LazyLock::new(|| train("plain", &[SAMPLE_TRAIN, "--backend=mst"]));

fn parse(args: &[&str], text: &str) -> Vec<Sentence> {
    let run = dyparse(&["parse"]).args(args).write_stdin(text).assert().success();
    let sentences = parse_conllu(stdout(&run)).unwrap();
    sentences.iter().for_each(|sentence| sentence.check_tree(false).unwrap());
    sentences
}

fn arcs(sentences: &[Sentence]) -> Vec<(Option<usize>, &str)> {
    sentences.iter().flat_map(Sentence::words).map(|word| (word.head(), word.deprel())).collect()
}

#[test]
fn it_parses_raw_text_and_punctuated_text_trains_no_splitter() {
    let gold = read_conllu(SAMPLE_TEST, &Silent).unwrap();
    let text: Vec<_> = gold.iter().map(Sentence::text).collect();
    let parsed = parse(&["-m", &MST.path], &text.join(" "));
    assert!(evaluate(&gold, &parsed).unwrap().score(Metric::Las).f1() > 50.0);
    assert_mentions(&MST.log, &["the pruner keeps"]);
    assert!(!MST.log.contains("joint"));
}

#[test]
fn given_arcs_are_kept_by_one_model_and_by_a_blend() {
    let file = input("partial-heads.conllu");
    let given = read_conllu(&file, &Silent).unwrap();
    for models in [&["-m", &MST.path][..], &["-m", &MST.path, "-m", &MST.path]] {
        let parsed = parse(&[models, &[&file, "--keep-arcs"]].concat(), "");
        for (before, after) in arcs(&given).into_iter().zip(arcs(&parsed)) {
            assert!(before.0.is_none() || before.0 == after.0);
            assert!(before.1 == "_" || before.1 == after.1);
        }
    }
}

#[test]
fn options_of_the_beam_are_refused_by_name() {
    for (option, value) in [("--beam", "=4"), ("--threshold", "=9"), ("--no-merge", "")] {
        let args = ["parse", "-m", &MST.path, SAMPLE_TEST, &format!("{option}{value}")];
        assert_mentions(stderr(&dyparse(&args).assert().failure()), &[option, "beam back end"]);
    }
}

#[test]
fn two_models_outvote_a_third() {
    let weak = ["--only=parser", "--features=minimal", "--epochs=1"];
    let weak = train("weak", &[&[SAMPLE_TRAIN][..], &weak].concat());
    let by = |models: &[&Trained]| {
        let models = models.iter().flat_map(|model| ["-m", &model.path]);
        parse(&models.chain([SAMPLE_TEST]).collect::<Vec<_>>(), "")
    };
    assert_ne!(arcs(&by(&[&weak])), arcs(&by(&[&MST])));
    assert_eq!(arcs(&by(&[&weak, &MST, &MST])), arcs(&by(&[&MST])));
    assert_eq!(arcs(&by(&[&MST, &weak, &weak])), arcs(&by(&[&weak])));
}

/// A treebank without punctuation or capitals.
fn unpunctuated(sentences: usize, mut seed: u32) -> String {
    let mut below = |bound: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) % bound
    };
    let mut treebank = String::new();
    for _ in 0..sentences {
        let [before, after] = [1 + below(9), 1 + below(9)];
        let (subject, verb, object) = (before + 1, before + 2, before + 3);
        for id in 1..=object + after {
            let (form, upos, head, label) = match id {
                _ if id == verb => ("sees", "VERB", 0, "root"),
                _ if id == subject => ("one", "NOUN", verb, "nsubj"),
                _ if id == object => ("it", "PRON", verb, "obj"),
                _ if id < subject => ("big", "ADJ", subject, "amod"),
                _ => ("there", "ADV", verb, "advmod"),
            };
            treebank += &format!("{id}\t{form}\t_\t{upos}\t_\t_\t{head}\t{label}\t_\t_\n");
        }
        treebank.push('\n');
    }
    treebank
}

#[test]
fn joint_segmentation_is_switched_on_when_it_wins_with_either_back_end() {
    let folder = TempDir::new().unwrap();
    let [treebank, blind] = ["train.conllu", "blind.feat"].map(|name| folder.path().join(name));
    fs::write(&treebank, unpunctuated(120, 1)).unwrap();
    fs::write(&blind, "join: guess\nend: guess\nsplit: guess").unwrap();
    let blind = format!("--set=tokenizer_features={}", blind.display());
    let gold = parse_conllu(&unpunctuated(200, 2)).unwrap();
    let text = gold.iter().map(Sentence::text).collect::<Vec<_>>().join(" ");
    for backend in ["mst", "beam"] {
        let args = [treebank.to_str().unwrap(), &blind, "--epochs=3", "--backend", backend];
        let model = train(&format!("joint-{backend}"), &args);
        assert_mentions(&model.log, &["joint segmentation is on"]);
        assert_mentions(stdout(&dyparse(&["info", &model.path]).assert()), &["jointly"]);
        let by = |option: &str| parse(&["-m", &model.path, "--ranges", option], &text);
        let found = |option| evaluate(&gold, &by(option)).unwrap().score(Metric::Sentences).f1();
        assert!(found("--threads=1") > 90.0 && found("--no-joint") < 50.0);
        assert_eq!(by("--threads=1"), by("--threads=3"));
        assert_eq!(by("--input=lines").len(), 1);
        for (sentence, number) in by("--threads=3").iter().zip(1..) {
            assert_eq!(sentence.comment("sent_id"), Some(&*format!("{number}")));
            assert_eq!(sentence.comment("text"), Some(&*sentence.text()));
        }
    }
}

#[test]
fn joint_segmentation_keeps_paragraphs_and_reports_errors() {
    let forced = [SAMPLE_TRAIN, "--backend=mst", "--epochs=2", "--set=joint_segmentation=true"];
    let model = train("forced", &forced);
    let parsed = parse(&["-m", &model.path], "The bread\n\nis warm.\n\nIt");
    let texts: Vec<_> = parsed.iter().map(Sentence::text).collect();
    assert_eq!(texts, ["The bread", "is warm.", "It"]);
    assert!(parsed.iter().all(|sentence| sentence.comments().contains(&"# newpar".to_owned())));
    assert!(parse(&["-m", &model.path], " \n").is_empty());

    let broken = ["The bread is warm. ".repeat(9).as_bytes(), b"\xff is not text"].concat();
    let args = ["parse", "-m", &model.path, "--on-error=skip"];
    let run = dyparse(&args).write_stdin(broken).assert();
    assert_mentions(stderr(&run), &["invalid UTF-8"]);

    let args = ["train", "-o", &model.path, "--only=parser"];
    let run = dyparse(&args).args(forced).assert().failure();
    assert_mentions(stderr(&run), &["joint_segmentation needs a tokenizer"]);
}
