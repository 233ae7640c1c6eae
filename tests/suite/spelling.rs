//! Spelling variants and capitals are analysed alike. FORM stays, and lemmas are spelt as in the treebank.

use dyparse::{
    Annotator, Config, Model, ParseOptions, Sentence, Silent, Trainer, Word, read_conllu,
};
use proptest::prelude::ProptestConfig;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::common::{SAMPLE_TRAIN, tagged};

/// The model goes through its file, so that all that it needs must be stored.
fn train(treebank: Vec<Sentence>, settings: &str) -> Model {
    let trainer = Trainer::new(Config::from_toml(settings).unwrap(), treebank.clone());
    Model::from_bytes(&trainer.dev(treebank).train(&Silent).unwrap().to_bytes().unwrap()).unwrap()
}

fn tagger(lines: &str) -> Model {
    train(tagged(lines), "only = ['tagger']")
}

fn sample(settings: &str) -> Model {
    train(read_conllu(SAMPLE_TRAIN, &Silent).unwrap(), settings)
}

fn annotate(annotator: &Annotator, text: &str) -> Vec<Word> {
    let mut sentence = Sentence::from_forms(text.split(' '));
    annotator.annotate(&mut sentence).unwrap();
    assert!(sentence.words().iter().map(Word::form).eq(text.split(' ')));
    sentence.words().to_vec()
}

fn words(model: &Model, text: &str) -> Vec<Word> {
    annotate(&Annotator::new(model, ParseOptions::default()).unwrap(), text)
}

fn lemmas(model: &Model, text: &str) -> String {
    Vec::from_iter(words(model, text).iter().map(Word::lemma)).join(" ")
}

/// All columns but FORM.
fn analysis(mut words: Vec<Word>) -> Vec<Word> {
    words.iter_mut().for_each(|word| word.set_form("_"));
    words
}

#[test]
fn every_step_reads_variants_and_headings_as_ordinary_text() {
    let network =
        "epochs = 2\nneural = { embedding = 8, characters = 8, layers = 1, size = 8, hidden = 8 }";
    for settings in ["", "backend = 'mst'", &format!("preset = 'accurate'\n{network}")] {
        let model = sample(&format!("only = ['tagger', 'parser']\n{settings}"));
        let plain = analysis(words(&model, "The small dog 's floor sleeps on the mat ."));
        for variant in [
            "Ｔｈｅ ｓｍａｌｌ ｄｏｇ ´s ﬂoor slee\u{ad}ps on the ｍａｔ .",
            "THE SMALL DOG 'S FLOOR SLEEPS ON THE MAT .",
            "The Small Dog 's Floor Sleeps on the Mat .",
        ] {
            assert_eq!(analysis(words(&model, variant)), plain, "{settings}: {variant}");
        }
    }
}

#[test]
fn names_keep_their_capitals_in_a_heading() {
    let model = tagger(
        &"The/the/DET bill/NOUN reached/reach/VERB Oslo/PROPN and/CCONJ NATO/PROPN\n\
         A/a/DET new/ADJ bill/NOUN reached/reach/VERB New/PROPN York/PROPN\n\
         The/the/DET new/ADJ plan/NOUN failed/fail/VERB\n"
            .repeat(3),
    );
    assert_eq!(
        lemmas(&model, "THE NEW PLAN REACHED OSLO AND NATO"),
        "the new plan reach Oslo and NATO"
    );
    assert_eq!(lemmas(&model, "The Bill Reached New York"), "the bill reach New York");
}

#[test]
fn vowel_marks_and_letter_variants_do_not_hide_a_word() {
    let arabic = tagger("كتب/VERB الولد/ولد/NOUN في/ADP البيت/بيت/NOUN");
    assert_eq!(lemmas(&arabic, "كَتَبَ الوَلَدُ فِي البَيْـــتِ"), "كتب ولد في بيت");
    let persian = tagger("یک/NUM کودک/NOUN دوید/دو/VERB");
    assert_eq!(lemmas(&persian, "يك كودك دويد"), "یک کودک دو");
}

#[test]
fn spellings_that_the_treebank_tells_apart_get_their_own_analyses() {
    let model = tagger(&"عَلِمَ/VERB\nعِلْم/NOUN\n".repeat(5));
    assert_eq!(
        ["عَلِمَ", "عِلْم"].map(|form| words(&model, form)[0].upos().to_owned()),
        ["VERB", "NOUN"]
    );
}

#[test]
fn lemmas_have_the_marks_and_joiners_of_the_treebank() {
    let vocalised = tagger(&"يدرس/دَرَس/VERB\nتدرّس/دَرَّس/VERB\nالدرس/دَرْس/NOUN\n".repeat(5));
    assert_eq!(
        ["يَدْرُسُ", "تدرس", "الدرس"].map(|form| lemmas(&vocalised, form)),
        ["دَرَس", "دَرَّس", "دَرْس"]
    );
    let persian = tagger(
        "گل\u{200c}فروش/NOUN\nکتاب\u{200c}ها/کتاب/NOUN\nباغ\u{200c}ها/باغ/NOUN\nمیز\u{200c}ها/میز/NOUN",
    );
    assert_eq!(lemmas(&persian, "گلفروش"), "گل\u{200c}فروش");
    assert_eq!(lemmas(&persian, "راه\u{200c}آهن\u{200c}ها"), "راه\u{200c}آهن");
    let french = tagger("«/PUNCT cœurs/cœur/NOUN Sœurs/sœur/NOUN Chats/chat/NOUN »/PUNCT");
    assert_eq!(lemmas(&french, "« coeurs Œufs ﬂeurs »"), "« cœur œuf fleur »");
}

#[test]
fn the_treebank_decides_which_i_a_capital_is() {
    let turkish = tagger(
        "Kapılar/kapı/NOUN\nılıklar/ılık/NOUN\nEvler/ev/NOUN\nKediler/kedi/NOUN\nKuşlar/kuş/NOUN\nİzmir/PROPN\nIğdır/PROPN",
    );
    let forms = ["Ilıklar", "Ispanaklar", "İnekler", "KAPILAR", "KEDİLER", "İzmir", "Iğdır"];
    let wanted = ["ılık", "ıspanak", "inek", "kapı", "kedi", "İzmir", "Iğdır"];
    assert_eq!(forms.map(|form| lemmas(&turkish, form)), wanted);
    let english = tagger("Islands/island/NOUN\nItems/item/NOUN\nCats/cat/NOUN\nDogs/dog/NOUN");
    assert_eq!(["Ideas", "İdeas"].map(|form| lemmas(&english, form)), ["idea", "idea"]);
    assert_eq!(lemmas(&tagger("Rome/PROPN\nItaly/PROPN\nOslo/PROPN"), "İzmir"), "İzmir");
}

#[test]
fn capitals_get_back_their_accents_and_their_sharp_s() {
    let greek = tagger("Ο/ο/DET δρόμος/NOUN κλείνει/κλείνω/VERB τους/ο/DET κήπους/κήπος/NOUN");
    assert_eq!(lemmas(&greek, "Ο ΔΡΟΜΟΣ ΚΛΕΙΝΕΙ ΤΟΥΣ ΔΡΟΜΟΥΣ"), "ο δρόμος κλείνω ο δρόμος");
    let german =
        tagger("Er/er/PRON weiß/wissen/VERB dass/SCONJ die/der/DET Straße/NOUN endet/enden/VERB");
    assert_eq!(
        lemmas(&german, "ER WEISS DASS DIE STRASSE ENDET"),
        "er wissen dass der Straße enden"
    );
    assert_eq!(lemmas(&german, "Er WEISS"), "er wissen");
}

#[test]
fn a_lexicon_is_read_in_the_same_spelling() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lexicon.tsv");
    std::fs::write(&path, "лю\u{301}ди\tчелове\u{301}к\tNOUN\nде\u{301}ти\tдитя\u{301}\tNOUN\nбра\u{301}тья\tбрат\tNOUN\nу\u{301}ши\tу\u{301}хо\tNOUN\n").unwrap();
    let treebank = tagged("дети/дитя/NOUN\nбратья/брат/NOUN\nуши/ухо/NOUN\nдом/NOUN\nидти/VERB");
    let model = train(treebank, &format!("only = ['tagger']\nlexicons = [{path:?}]"));
    assert_eq!(lemmas(&model, "люди"), "человек");
}

#[test]
fn given_lemmas_stay_and_a_blend_gives_each_model_its_own_spelling() {
    let model = sample("");
    let mut sentence = Sentence::from_forms(["ﬁsh", "swim"]);
    sentence.words_mut()[0].set_lemma("ﬁsh");
    Annotator::new(&model, ParseOptions::default()).unwrap().annotate(&mut sentence).unwrap();
    assert_eq!(sentence.words()[0].lemma(), "ﬁsh");

    // Only the two spellings tell this parser which label to give.
    let mut treebank = tagged(&"a/X ﬁ/NOUN\na/X fi/VERB\n".repeat(10));
    treebank.iter_mut().step_by(2).for_each(|sentence| sentence.words_mut()[1].set_deprel("obj"));
    let features = "features.text = \"{s0, s1, b0}.form\"";
    let parser = train(treebank, &format!("only = ['parser']\n{features}"));
    let models = [model, parser.clone(), parser];
    let blend = Annotator::blend(&models, ParseOptions::default()).unwrap();
    assert_eq!(
        ["a ﬁ", "a fi"].map(|text| annotate(&blend, text)[1].deprel().to_owned()),
        ["obj", "dep"]
    );
}

#[test]
fn any_mix_of_variants_keeps_its_form_and_gets_a_lemma() {
    let model = tagger("cœurs/cœur/NOUN ılık/ADJ Straße/NOUN δρόμος/NOUN a\u{200c}b/X بَت/X");
    let annotator = Annotator::new(&model, ParseOptions::default()).unwrap();
    let word = "[aœŒsSıIİßΟόﬁ…´ب\u{64e}\u{301}\u{200c}\u{ad}ｶﾞ]{1,6}";
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 2000,
        ..Default::default()
    };
    let texts = proptest::collection::vec(word, 1..4);
    let check = |forms: Vec<String>| {
        for word in annotate(&annotator, &forms.join(" ")) {
            assert!(
                !word.lemma().is_empty() && !word.lemma().contains(['𝖨', '\u{307}']),
                "{word:?}"
            );
        }
        Ok(())
    };
    TestRunner::new(config).run(&texts, check).unwrap();
}
