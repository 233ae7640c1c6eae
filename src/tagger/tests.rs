use super::{Settings, Tagger, TaggerSpec, Worker, check_templates};
use crate::corpus::{Sentence, Word, read_conllu};
use crate::learn::TrainContext;
use crate::lexicon::{Clusters, Lexicon};
use crate::progress::Silent;
use crate::random::Random;
use crate::stored::Store;
use crate::syntax::{Language, Sources};

fn sample() -> Vec<Sentence> {
    read_conllu("data/sample-train.conllu", &Silent).unwrap()
}

fn spec(from: Option<&Tagger>) -> TaggerSpec<'_> {
    let templates = Sources::open(Language::Features, "tagger").unwrap();
    TaggerSpec { templates, settings: Settings::default(), from, offers_candidates: false }
}

fn train(sentences: &[Sentence], lexicon: Option<&Lexicon>, from: Option<&Tagger>) -> Tagger {
    spec(from).train(&TrainContext { lexicon, ..TrainContext::of(sentences) }).unwrap()
}

fn tag(tagger: &Tagger, text: &str) -> Vec<Word> {
    let mut sentence = Sentence::from_forms(text.split(' '));
    tagger.annotate(&mut sentence, false, Clusters::none(), &mut Worker::default());
    sentence.words
}

fn columns(word: &Word) -> [&str; 4] {
    [word.lemma(), word.upos(), word.xpos(), word.feats()]
}

fn words(sentences: &[Sentence]) -> impl Iterator<Item = &Word> {
    sentences.iter().flat_map(|sentence| &sentence.words)
}

/// The percentage of words whose lemma and tags are the same.
fn agreement(first: &[Sentence], second: &[Sentence]) -> usize {
    let same =
        words(first).zip(words(second)).filter(|(first, second)| columns(first) == columns(second));
    100 * same.count() / words(first).count()
}

#[test]
fn unknown_words_are_guessed_and_lemmatized() {
    let words = tag(&train(&sample(), None, None), "The wombat sniffed the carrots .");
    assert_eq!(columns(&words[1]), ["wombat", "NOUN", "NN", "Number=Sing"]);
    assert_eq!(columns(&words[2])[..3], ["sniff", "VERB", "VBD"]);
    assert_eq!(columns(&words[4]), ["carrot", "NOUN", "NNS", "Number=Plur"]);
}

#[test]
fn jackknifed_tags_have_errors_that_the_tagger_does_not_make_on_its_own_data() {
    let (gold, mut retagged, mut worker) = (sample(), sample(), Worker::default());
    let tagger = train(&gold, None, None);
    for sentence in &mut retagged {
        tagger.annotate(sentence, true, Clusters::none(), &mut worker);
    }
    let lexicon = Lexicon::read(&["data/sample-train.conllu"], &Silent).unwrap();
    assert!(agreement(&gold, &retagged) >= 95);
    for lexicon in [None, Some(&lexicon)] {
        let held =
            spec(None).jackknife(&TrainContext { lexicon, ..TrainContext::of(&gold) }).unwrap();
        assert!((60..90).contains(&agreement(&gold, &held)), "{}", agreement(&gold, &held));
        assert!(words(&gold).zip(words(&held)).all(|(gold, held)| gold.head == held.head));
    }
}

#[test]
fn a_column_that_is_empty_in_training_stays_empty() {
    let setters = [Word::set_lemma, Word::set_upos, Word::set_xpos, Word::set_feats];
    for (empty, set) in setters.into_iter().enumerate() {
        let mut sentences = sample();
        sentences.iter_mut().flat_map(|s| &mut s.words).for_each(|word| set(word, "_"));
        for word in tag(&train(&sentences, None, None), "The wombat sleeps") {
            assert_eq!(columns(&word).map(|value| value == "_"), [0, 1, 2, 3].map(|n| n == empty));
        }
    }
}

#[test]
fn given_values_are_kept_unless_all_are_predicted_anew() {
    let (tagger, mut worker) = (train(&sample(), None, None), Worker::default());
    let mut sentence = Sentence::from_forms(["The", "cat", "sleeps"]);
    sentence.words[1].set_upos("X");
    sentence.words[2].set_lemma("doze");
    tagger.annotate(&mut sentence, false, Clusters::none(), &mut worker);
    assert_eq!(columns(&sentence.words[1]), ["_", "X", "_", "_"]);
    assert_eq!(columns(&sentence.words[2])[..2], ["doze", "VERB"]);
    tagger.annotate(&mut sentence, true, Clusters::none(), &mut worker);
    assert_eq!([sentence.words[1].upos(), sentence.words[2].lemma()], ["NOUN", "sleep"]);
}

#[test]
fn typography_does_not_change_the_tags() {
    let tagger = train(&sample(), None, None);
    let plain = tag(&tagger, "The café 's door opened");
    let fancy = tag(&tagger, "The cafe\u{301} ’s do\u{ad}or opened");
    assert!(plain.iter().map(columns).eq(fancy.iter().map(columns)));
}

#[test]
fn resumed_training_learns_new_tags_and_keeps_the_old() {
    let mut more = sample()[..1].to_vec();
    more[0].words[5] = Word { upos: "THING".into(), ..Word::new("zzz") };
    let first = train(&sample(), None, None);
    let tagger = train(&vec![more.remove(0); 20], None, Some(&first));
    assert_eq!(tag(&tagger, "The cat sleeps on the zzz .")[5].upos, "THING");
    assert_eq!(columns(&tag(&tagger, "A small dog chased the ball .")[3])[..2], ["chase", "VERB"]);
}

#[test]
fn a_stored_tagger_is_the_same_and_a_damaged_one_never_panics() {
    let lexicon = Lexicon::read(&["data/sample-test.conllu"], &Silent).unwrap();
    let (tagger, text) = (train(&sample(), Some(&lexicon), None), "She reads 12 odd books .");
    let bytes = Store::to_bytes(&tagger).unwrap();
    assert!(bytes == Store::to_bytes(&train(&sample(), Some(&lexicon), None)).unwrap());
    assert_eq!(tag(&Store::from_bytes(&bytes).unwrap(), text), tag(&tagger, text));
    let (mut random, mut refused) = (Random::new(1), 0);
    for _ in 0..300 {
        let mut damaged = bytes.clone();
        damaged[random.below(bytes.len())] = random.next() as u8;
        match Store::from_bytes(&damaged) {
            Ok(tagger) => assert_eq!(tag(&tagger, text).len(), 6),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 0);
}

#[test]
fn templates_cannot_read_what_is_not_known_yet() {
    for (template, message) in [
        ("w(1).upos", "gold tags would leak"),
        ("w(0).feats[Case]", "gold tags would leak"),
        ("next(NOUN).xpos", "gold tags would leak"),
        ("w(-1).lemma", "not known yet"),
        ("upos: w(1).draft", "only the UPOS to the left"),
        ("lemma: lemma.edit + w(1).form", "can read only `w(0)`"),
    ] {
        let sources = Sources::from_text(Language::Features, "t", template).unwrap();
        let error = check_templates(&sources).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
