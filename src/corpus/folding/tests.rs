use super::Folding;
use crate::corpus::{Sentence, normalize};
use crate::stored::{self, Store};

/// The folding of a treebank whose words are written `form/UPOS`.
fn learn(words: &str) -> Folding {
    let pairs: Vec<_> = words.split(' ').filter_map(|word| word.split_once('/')).collect();
    let mut sentence = Sentence::from_forms(pairs.iter().map(|pair| pair.0));
    sentence.words.iter_mut().zip(pairs).for_each(|(word, (_, upos))| word.set_upos(upos));
    Folding::learn(&[sentence])
}

#[test]
fn variants_that_the_treebank_lacks_are_folded() {
    let folding = learn("a/DET");
    for (variant, plain) in [
        ("كَتَـبَ", "كتب"),
        ("שָׁלוֹם", "שלום"),
        ("доро\u{301}га", "дорога"),
        ("Ｗｅｂ２．５", "Web2.5"),
        ("ｶﾞｽ", "ガス"),
        ("Oﬃce", "Office"),
        ("Œuvre CŒUR", "Oeuvre COEUR"),
        ("ﻛﺘﺐ", "كتب"),
        ("۱۹٨٤", "1984"),
        ("n´t n`t n＇t n’t", "n't n't n't n't"),
        ("−—…", "--..."),
        ("e\u{301}te\u{301}\u{ad}", "été"),
        ("ẹ\u{301}", "ẹ\u{301}"),
        ("\u{640}", "\u{640}"),
    ] {
        assert_eq!(folding.apply(variant), plain);
        assert_eq!(Folding::default().apply(variant), normalize(variant));
    }
}

#[test]
fn variants_are_read_as_the_treebank_spells_them() {
    assert_eq!(learn("یک/NUM").apply("يك ﻳﻚ"), "یک یک");
    assert_eq!(learn("كيف/ADV").apply("یک"), "يك");
    assert_eq!(learn("și/CCONJ").apply("Şi"), "Și");
    assert_eq!(learn("–/PUNCT").apply("—"), "–");
    assert_eq!(learn("--/PUNCT").apply("—"), "--");
}

#[test]
fn variants_that_the_treebank_tells_apart_are_kept() {
    assert_eq!(learn("عَلِمَ/VERB عِلْم/NOUN").apply("عَـلِمَ"), "عَلِمَ");
    assert_eq!(learn("عَلِمَ/VERB علم/VERB").apply("عَلِمَ"), "علم");
    assert_eq!(learn("'s/PART 's/PART 's/PART 's/AUX `s/AUX `s/AUX").apply("`s"), "'s");
    assert_eq!(learn("في/ADP على/ADP علي/PROPN").apply("على"), "على");
    assert_eq!(learn(&"–/PUNCT —/PUNCT ".repeat(20)).apply("—"), "—");
    assert_eq!(learn(&"–/PUNCT —/PUNCT ".repeat(2)).apply("—"), "–");
}

#[test]
fn a_folding_is_stored_whole_and_checked() {
    let folding = learn("یک/NUM");
    assert_eq!(Folding::from_bytes(&folding.to_bytes().unwrap()).unwrap(), folding);
    assert!(Folding::restore(stored::Folding(vec![('ﬁ', "f\ti".into())])).is_err());
}
