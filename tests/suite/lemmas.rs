//! Lemmas are real words, on a made-up language in which only a list of words tells whether the plural
//! *-es* comes from a singular with *-e*.

use dyparse::{Annotator, Config, Model, ParseOptions, Sentence, Silent, Trainer};

use crate::common::{SAMPLE_TRAIN, assert_mentions, dyparse, stderr, tagged};

const TRAINING: usize = 300;
const ALL: usize = 400;

fn scramble(word: usize) -> u64 {
    let product = (word as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

fn stem(word: usize) -> String {
    (0..6).map(|place| char::from(b'f' + (scramble(word) >> (8 * place)) as u8 % 12)).collect()
}

fn plural(word: usize) -> String {
    stem(word) + "es"
}

fn singular(word: usize) -> String {
    stem(word) + ["", "e"][(scramble(word) >> 63) as usize]
}

/// A tagger that has seen the first plurals. The setting `key` names a file with these `contents`.
fn train(lemma: fn(usize) -> String, key: &str, contents: &str) -> Model {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("words.txt");
    std::fs::write(&path, contents).unwrap();
    let config = Config::from_toml(&format!("only = ['tagger']\n{key} = [{path:?}]")).unwrap();
    let lines = (0..TRAINING).map(|word| format!("{}/{}/NOUN\n", plural(word), lemma(word)));
    let model = Trainer::new(config, tagged(&lines.collect::<String>())).train(&Silent).unwrap();
    Model::from_bytes(&model.to_bytes().unwrap()).unwrap()
}

/// How many of the hundred new plurals get the `lemma`.
fn right(model: &Model, lemma: fn(usize) -> String) -> usize {
    let mut sentence = Sentence::from_forms((TRAINING..ALL).map(plural));
    Annotator::new(model, ParseOptions::default()).unwrap().annotate(&mut sentence).unwrap();
    sentence.words().iter().zip(TRAINING..).filter(|&(word, n)| word.lemma() == lemma(n)).count()
}

fn listing(word: impl Fn(usize) -> String, rest: &str) -> String {
    (0..ALL).map(|number| word(number) + rest).collect()
}

#[test]
fn plain_text_or_a_list_of_lemmas_chooses_the_real_word() {
    assert!(right(&train(singular, "text", "no such words"), singular) < 70);
    assert!(right(&train(singular, "text", &listing(singular, ", ")), singular) >= 95);
    let lexicon = listing(|word| format!("{0}\t{0}", singular(word)), "\tNOUN\n");
    assert!(right(&train(singular, "lexicons", &lexicon), singular) >= 95);
}

#[test]
fn the_treebank_decides_how_far_an_unattested_lemma_is_trusted() {
    // Half of these words only look like plurals. The text has the singulars of all the others.
    let lemma: fn(usize) -> String = |word| if word % 2 == 0 { stem(word) } else { plural(word) };
    let text = listing(|word| stem(word - word % 2), " ");
    assert!(right(&train(lemma, "text", &text), lemma) >= 95);
    assert!(right(&train(stem, "text", &text), stem) >= 95);
}

#[test]
fn resumed_training_keeps_the_words_of_plain_text() {
    let first = train(singular, "text", &listing(singular, " "));
    let config = Config::from_toml("only = ['tagger']").unwrap();
    let more = tagged(&format!("{}/{}/NOUN", plural(0), singular(0)));
    let resumed = Trainer::new(config, more).start_from(first).train(&Silent).unwrap();
    assert!(right(&resumed, singular) >= 95);
}

#[test]
fn text_that_is_missing_or_is_a_treebank_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("model.dyp").display().to_string();
    for (text, fault) in [("missing.txt", "missing.txt"), (SAMPLE_TRAIN, "looks like CoNLL-U")] {
        let run = dyparse(&["train", SAMPLE_TRAIN, "--text", text, "-o", &out]).assert().failure();
        assert_mentions(stderr(&run), &[fault]);
    }
}
