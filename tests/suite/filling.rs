//! `parse --fill` and `--id-prefix`.

use dyparse::{
    Annotator, Config, Model, ParseOptions, Sentence, Silent, Trainer, Word, read_conllu,
};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, stderr};
use crate::scratch::{Scratch, assert_tree, parse};

fn columns(word: &Word) -> [String; 6] {
    let head = word.head().map_or("_".to_owned(), |head| head.to_string());
    [word.lemma(), word.upos(), word.xpos(), word.feats(), &head, word.deprel()].map(str::to_owned)
}

fn filler(model: &Model) -> Annotator {
    let mut options = ParseOptions::default();
    options.fill = true;
    Annotator::new(model, options).unwrap()
}

/// Empties the columns whose bits are set, and gives the lemma a value that no model predicts.
fn blank(word: &mut Word, bits: usize) {
    let setters =
        [Word::set_lemma, Word::set_upos, Word::set_xpos, Word::set_feats, Word::set_deprel];
    word.set_lemma("Given’");
    setters
        .iter()
        .enumerate()
        .filter(|(bit, _)| bits >> bit & 1 == 1)
        .for_each(|(_, set)| set(word, "_"));
    word.set_head(word.head().filter(|_| bits >> 5 & 1 == 0));
}

#[test]
fn every_blank_is_filled_and_all_that_is_given_stays() {
    let train = read_conllu(SAMPLE_TRAIN, &Silent).unwrap();
    let mst = Config::from_toml("backend = 'mst'\nepochs = 2").unwrap();
    for model in [Model::english().unwrap(), Trainer::new(mst, train).train(&Silent).unwrap()] {
        let (annotator, mut count, mut with_features) = (filler(&model), 0, [0, 0]);
        for gold in read_conllu(SAMPLE_TEST, &Silent).unwrap().iter().cycle().take(36) {
            let mut given = gold.clone();
            for word in given.words_mut() {
                count += 1;
                blank(word, count * 37 % 64);
            }
            let mut filled = given.clone();
            annotator.annotate(&mut filled).unwrap();
            assert_tree(&filled);
            for (index, word) in filled.words().iter().enumerate() {
                let [before, after] = [&given.words()[index], word].map(columns);
                for (column, (before, after)) in before.iter().zip(&after).enumerate() {
                    assert!(before == "_" || before == after, "{before} became {after}");
                    assert!(after != "_" || column == 3, "column {column} of {word:?}");
                }
                if before[3] == "_" && before[1] != "_" && gold.words()[index].feats() != "_" {
                    with_features[usize::from(after[3] != "_")] += 1;
                }
            }
        }
        assert!(with_features[1] > 9 * with_features[0], "{with_features:?}");
    }
}

#[test]
fn a_given_tag_that_the_form_never_has_decides_the_other_columns() {
    let mut sentence = Sentence::from_forms(["the", "of", "sleeps"]);
    sentence.words_mut()[1].set_upos("NOUN");
    filler(&Model::english().unwrap()).annotate(&mut sentence).unwrap();
    assert_eq!(columns(&sentence.words()[1])[..4], ["of", "NOUN", "NN", "Number=Sing"]);
}

#[test]
fn a_finished_sentence_keeps_its_empty_features() {
    let mut finished = read_conllu(SAMPLE_TEST, &Silent).unwrap().remove(0);
    finished.words_mut()[1].set_feats("_");
    let mut unfinished = finished.clone();
    unfinished.words_mut()[0].set_deprel("_");
    let annotator = filler(&Model::english().unwrap());
    for (mut sentence, expected) in [(finished, "_"), (unfinished, "Number=Sing")] {
        annotator.annotate(&mut sentence).unwrap();
        assert_eq!(sentence.words()[1].feats(), expected);
    }
}

#[test]
fn a_later_part_of_a_split_word_gets_only_the_tag_x() {
    let mut sentence = Sentence::from_forms(["with", "out", "money"]);
    sentence.words_mut()[1].set_head(Some(1));
    sentence.words_mut()[1].set_deprel("goeswith");
    filler(&Model::english().unwrap()).annotate(&mut sentence).unwrap();
    assert_eq!(columns(&sentence.words()[1]), ["_", "X", "_", "_", "1", "goeswith"]);
}

#[test]
fn a_prefix_keeps_the_ids_of_batches_apart() {
    let scratch = Scratch::new();
    let text = &scratch.write("batch.txt", "It works. So does this.");
    let ids = |args: &[&str]| {
        Vec::from_iter(parse(args).iter().map(|it| it.comment("sent_id").unwrap().to_owned()))
    };
    assert_eq!(ids(&[text, "--id-prefix", "may-"]), ["may-1", "may-2"]);
    assert_eq!(ids(&[text, "--id-prefix", "batch1"]), ["batch1-1", "batch1-2"]);
    assert_eq!(
        ids(&[SAMPLE_TEST, "--id-prefix", "b.", "--k-best", "2"])[..2],
        ["b.test-1", "b.test-1-rank2"]
    );
    let run = dyparse(&["parse", text, "--id-prefix", "a b"]).assert().code(2);
    assert_mentions(stderr(&run), &["no space"]);
}
