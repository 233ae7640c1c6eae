//! Input whose tags are missing, or are not those that the parser knows.

use std::sync::LazyLock;

use dyparse::{
    Annotator, Config, InputFormat, Model, OutputFormat, ParseOptions, Sentence, Silent, Step,
    Trainer, Word, read_conllu,
};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, input};
use crate::scratch::{Scratch, arcs, parse, refusal, remarks, run};

static ENGLISH: LazyLock<Model> = LazyLock::new(|| Model::english().unwrap());

fn changed(change: impl Fn(&mut Word)) -> Vec<Sentence> {
    let mut sentences = read_conllu(SAMPLE_TEST, &Silent).unwrap();
    sentences.iter_mut().flat_map(Sentence::words_mut).for_each(change);
    sentences
}

fn blank(word: &mut Word) {
    *word = Word::new(word.form());
}

fn columns(sentence: &Sentence) -> Vec<[&str; 4]> {
    sentence.words().iter().map(|w| [w.lemma(), w.upos(), w.xpos(), w.feats()]).collect()
}

fn conllu(sentences: &[Sentence]) -> String {
    let mut writer = dyparse::Writer::new(Vec::new(), "", OutputFormat::Conllu);
    sentences.iter().for_each(|sentence| writer.write(sentence).unwrap());
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

#[test]
fn the_parser_reads_its_own_tags_in_place_of_unknown_ones_and_the_columns_stay() {
    let whole = Annotator::new(&ENGLISH, ParseOptions::default()).unwrap();
    let mut options = ParseOptions::default();
    options.only = Some(vec![Step::Parser]);
    let parser = Annotator::new(&ENGLISH, options).unwrap();
    let foreign = |word: &mut Word| {
        let upos = word.upos().to_lowercase();
        blank(word);
        word.set_upos(&upos);
        word.set_xpos("Ncmsn");
        word.set_feats("nom|sg");
    };
    for (annotator, given) in [(&whole, changed(foreign)), (&parser, changed(blank))] {
        for (given, bare) in given.iter().zip(changed(blank)) {
            let (parsed, wanted) = (annotator.trees(given).unwrap(), whole.trees(&bare).unwrap());
            assert_eq!(arcs(&parsed[0]), arcs(&wanted[0]));
            assert_eq!(columns(&parsed[0]), columns(given));
        }
    }
}

#[test]
fn files_with_other_tag_sets_get_the_right_subject() {
    for file in ["lower-case-tags.conllu", "foreign-tags.conllu"].map(input) {
        let (given, parsed) = (read_conllu(&file, &Silent).unwrap(), parse(&[&file]));
        assert_eq!(arcs(&parsed[0])[2..7], arcs(&given[0])[2..7]);
        assert_eq!(columns(&parsed[0]), columns(&given[0]));
        assert_mentions(&remarks(&["parse", &file]), &["tagger", "stay as given"]);
    }
}

#[test]
fn without_a_tagger_only_input_whose_tags_are_mostly_unknown_is_refused() {
    let scratch = Scratch::new();
    let model = scratch.parser("p.dyp", &[SAMPLE_TRAIN, "--dev", SAMPLE_TEST, "--epochs", "1"]);
    let message = refusal(&["parse", "-m", &model, &input("foreign-tags.conllu")]);
    assert_mentions(&message, &["foreign-tags.conllu:1", "VBD", "NOUN", "no tagger"]);
    let bare = scratch.write("bare.conllu", conllu(&changed(blank)));
    assert_mentions(&refusal(&["parse", "-m", &model, &bare]), &["missing or unknown tags"]);
    assert_mentions(&refusal(&["eval", &bare, "-m", &model]), &["missing or unknown tags"]);

    let mut one_bare = changed(|_| {});
    one_bare[0].words_mut().iter_mut().for_each(blank);
    let file = scratch.write("one.conllu", conllu(&one_bare));
    assert_eq!(parse(&["-m", &model, &file]).len(), one_bare.len());
}

#[test]
fn a_parser_that_reads_no_tags_needs_none() {
    let config =
        Config::from_toml("only = ['parser']\nepochs = 1\nfeatures.text = 's0.form + s1.form'");
    let treebank = read_conllu(SAMPLE_TEST, &Silent).unwrap();
    let model =
        Trainer::new(config.unwrap(), treebank.clone()).dev(treebank).train(&Silent).unwrap();
    let annotator = Annotator::new(&model, ParseOptions::default()).unwrap();
    assert_eq!(annotator.parse_as("The cat sleeps", InputFormat::Horizontal).unwrap().len(), 1);
}

#[test]
fn a_step_is_not_trained_on_tags_that_the_kept_step_does_not_share() {
    let scratch = Scratch::new();
    let lower = changed(|word| word.set_upos(&word.upos().to_lowercase()));
    let (file, out) = (scratch.write("lower.conllu", conllu(&lower)), scratch.path("out.dyp"));
    let tagger = scratch.path("tagger.dyp");
    run(&["train", SAMPLE_TEST, "--dev", SAMPLE_TEST, "--only", "tagger", "-o", &tagger]);
    for (from, step) in [("english", "tagger"), (&tagger, "parser")] {
        let message = refusal(&["train", &file, "--from", from, "--only", step, "-o", &out]);
        assert_mentions(&message, &["tag set", "both"]);
    }
}

#[test]
fn eval_scores_each_step_that_a_model_has() {
    let scratch = Scratch::new();
    let tagger = scratch.path("tagger.dyp");
    run(&["train", SAMPLE_TEST, "--dev", SAMPLE_TEST, "--only", "tagger", "-o", &tagger]);
    let table = run(&["eval", SAMPLE_TEST, "-m", &tagger, "-m", "english"]);
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(
        rows[0],
        ["LAS", "UAS", "UPOS", "UFeats", "Lemmas", "Words", "Sents", "RawLAS", "Model"]
    );
    assert!(rows[1][..8].iter().all(|cell| cell.parse::<f64>().unwrap() > 60.0), "{table}");
    let present = Vec::from_iter(rows[2][..8].iter().map(|&cell| cell != "-"));
    assert_eq!(present, [false, false, true, true, true, false, false, false]);
}
