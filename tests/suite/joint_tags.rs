//! Grammars that choose among the tagger's candidates.

use dyparse::{Annotator, Config, Model, ParseOptions, Sentence, Silent, Step, Trainer};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions};
use crate::scratch::{Scratch, assert_tree, parse, run};

/// In both kinds of sentence `saw` has the same neighbours. Only a word that is far from it shows what it is.
fn treebank() -> Vec<Sentence> {
    let sentence = |index: usize| {
        let (saw, last) = match index.is_multiple_of(2) {
            true => ("saw\tNOUN\t_\t_\t6\tnsubj", "broke\tbreak\tVERB\t_\t_\t0\troot"),
            false => ("see\tVERB\t_\t_\t0\troot", "birds\tbird\tNOUN\t_\t_\t1\tobj"),
        };
        let between = (2..6).map(|id| format!("{id}\tso\tso\tADV\t_\t_\t1\tadvmod\t_\t_\n"));
        format!("1\tsaw\t{saw}\t_\t_\n{}6\t{last}\t_\t_\n\n", String::from_iter(between))
    };
    dyparse::parse_conllu(&String::from_iter((0..100).map(sentence))).unwrap()
}

/// The lemma and the tag of `saw` in a sentence of each kind.
fn readings(grammar: &str, only: Option<Vec<Step>>) -> [String; 2] {
    let settings = format!(
        "only = ['tagger', 'parser']\nall_templates = true\ngrammar.text = {grammar:?}\n\
         tagger_features.text = 'w(0).form'\nfeatures.text = \"s0.upos + s1.upos\\ns0.form + b0.form + s1.upos\\nb0.upos + s0.upos\""
    );
    let model: Model =
        Trainer::new(Config::from_toml(&settings).unwrap(), treebank()).train(&Silent).unwrap();
    let mut options = ParseOptions::default();
    options.only = only;
    let annotator = Annotator::new(&model, options).unwrap();
    ["broke", "birds"].map(|last| {
        let mut sentence = Sentence::from_forms(["saw", "so", "so", "so", "so", last]);
        annotator.annotate(&mut sentence).unwrap();
        format!("{} {}", sentence.words()[0].lemma(), sentence.words()[0].upos())
    })
}

#[test]
fn the_parser_overrules_the_tagger_and_the_lemma_follows() {
    let rules = include_str!("../../grammars/joint-tags.rules");
    let [first, second] = readings(rules, Some(vec![Step::Tagger]));
    assert_eq!(first, second);
    assert_eq!(readings(rules, None), ["saw NOUN", "see VERB"]);
    assert_eq!(readings(&format!("engine(general).\n{rules}"), None), ["saw NOUN", "see VERB"]);
}

#[test]
fn guards_read_the_chosen_tag() {
    let rules = "include \"joint-tags\".\nforbid(shift('VERB')) :- cell(b0, B), form(B, saw), candidate(B, 'NOUN').";
    assert_eq!(readings(rules, None), ["saw NOUN", "saw NOUN"]);
}

#[test]
fn templates_about_candidates_change_no_other_parser() {
    let scratch = Scratch::new();
    let trees = |options: &[&str]| {
        let model =
            scratch.parser("swap.dyp", &[&[SAMPLE_TEST, "--epochs", "1"], options].concat());
        run(&["parse", "-m", &model, "--k-best", "2", SAMPLE_TRAIN])
    };
    assert_eq!(trees(&[]), trees(&["--set", "without=['candidates']"]));
}

#[test]
fn given_tags_stay_and_all_options_work() {
    let scratch = Scratch::new();
    let model = scratch.path("joint.dyp");
    run(&[
        "train",
        SAMPLE_TRAIN,
        "--dev",
        SAMPLE_TEST,
        "--only",
        "tagger,parser",
        "--grammar",
        "joint-tags",
        "-o",
        &model,
    ]);
    let tags = |sentences: &[Sentence]| {
        Vec::from_iter(
            sentences
                .iter()
                .flat_map(Sentence::words)
                .map(|it| format!("{} {} {}", it.lemma(), it.upos(), it.feats())),
        )
    };
    assert_eq!(
        tags(&parse(&["-m", &model, SAMPLE_TEST])),
        tags(&dyparse::read_conllu(SAMPLE_TEST, &Silent).unwrap())
    );
    let retagged = ["-m", &model, "--retag", SAMPLE_TEST];
    let plain = parse(&retagged);
    assert_eq!(tags(&parse(&[&retagged[..], &["--confidence"]].concat())), tags(&plain));
    parse(&[&retagged[..], &["--k-best", "4"]].concat()).iter().for_each(assert_tree);
    assert_mentions(&run(&[&["trace"], &retagged[..]].concat()), &["shift"]);
}
