//! Splitting tokens that training did not see.

use super::super::{Settings, Tokenizer};
use super::{segment, sentence, train, train_with};
use crate::corpus::Sentence;
use crate::stored::Store;

/// Trains on one sentence for each of `tokens`, which stands between `before` and `after`.
fn train_on(before: &str, tokens: &str, after: &str) -> Tokenizer {
    let line = |token| sentence(&format!("{before} {token} {after}"));
    let sentences: Vec<Sentence> = tokens.split_whitespace().map(line).collect();
    let trained = train_with((&sentences, &[]), &Settings::default(), None).unwrap();
    Store::from_bytes(&trained.to_bytes().unwrap()).unwrap()
}

fn words(tokenizer: &Tokenizer, text: &str) -> String {
    segment(tokenizer, text).join(" ")
}

#[test]
fn an_ending_splits_tokens_never_seen() {
    let spanish = train(
        "Quiere verlo=ver+lo ya|.\nVa a comerlo=comer+lo|.\nPuede leerlo=leer+lo en el suelo|.",
    );
    assert_eq!(words(&spanish, "Beberlo en el cielo."), "Beberlo=Beber+lo en el cielo|.");
}

#[test]
fn names_addresses_and_known_words_stay_whole() {
    let tokens = "tenerlo=tener+lo ponerlo=poner+lo vencerlo=vencer+lo saberlo=saber+lo perlo";
    let spanish = train_on("Quiere", tokens, "hoy|.");
    assert_eq!(words(&spanish, "Quiere romperlo hoy."), "Quiere romperlo=romper+lo hoy|.");
    for whole in ["Alberlo", "perlo", "merlo", "consuelo", "/usr/romperlo"] {
        assert_eq!(
            words(&spanish, &format!("Quiere {whole} hoy.")),
            format!("Quiere {whole} hoy|.")
        );
    }
}

#[test]
fn prefixes_combine_before_a_known_word() {
    let nouns = ["ספר", "עץ", "גן", "דג", "סוס", "נר"];
    let split = nouns.map(|noun| format!("{noun} ו{noun}=ו+{noun} ב{noun}=ב+{noun}")).join(" ");
    let hebrew = train_on("זה", &format!("{split} קיר בננה ברק ורד"), "טוב|.");
    for (token, right) in [
        ("בקיר", "בקיר=ב+קיר"),
        ("ובקיר", "ובקיר=ו+ב+קיר"),
        ("בְּקִיר", "בְּקִיר=בְּ+קִיר"),
        ("בצלם", "בצלם"),
    ] {
        assert_eq!(words(&hebrew, &format!("זה {token} טוב.")), format!("זה {right} טוב|."));
    }
}

#[test]
fn a_token_can_have_a_prefix_and_an_ending() {
    let nouns = ["kitab", "bayt", "qalam", "dars", "bab"];
    let split =
        nouns.map(|noun| format!("{noun} wa{noun}=wa+{noun} {noun}hum={noun}+hum")).join(" ");
    let tokenizer = train_on("hadha", &format!("{split} nahr"), "huna|.");
    assert_eq!(words(&tokenizer, "hadha wanahrhum huna."), "hadha wanahrhum=wa+nahr+hum huna|.");
}

#[test]
fn a_stem_gets_its_plain_spelling_back() {
    let accents = "cómpralo=compra+lo mírala=mira+la bébelo=bebe+lo tómala=toma+la cómelo=come+lo \
                   dejarme=dejar+me verme=ver+me llevarme=llevar+me escucha";
    let spanish = train_on("Ahora", accents, "tú|.");
    assert_eq!(words(&spanish, "Escúchame tú."), "Escúchame=Escucha+me tú|.");

    let letters = "farlo=fare+lo dirlo=dire+lo darlo=dare+lo vedimi=vedi+mi sentimi=senti+mi \
                   portami=porta+mi vedi senti porta aiutare";
    let italian = train_on("Ora", letters, "tu|.");
    assert_eq!(words(&italian, "Ora aiutarmi tu."), "Ora aiutarmi=aiutare+mi tu|.");
}

#[test]
fn a_change_of_stem_combines_with_any_ending() {
    let tokens = "amá-lo=amar+lo levá-lo=levar+lo usá-lo=usar+lo bebê-la=beber+la comê-la=comer+la vendê-la=vender+la cantar";
    let portuguese = train_on("Quer", tokens, "hoje|.");
    assert_eq!(words(&portuguese, "Quer cantá-la hoje."), "Quer cantá-la=cantar+la hoje|.");
}

#[test]
fn a_writers_mistake_splits_no_word_elsewhere() {
    let mut sentences = ["The dogs=dog+s bowl fell|.", "We set|up a tent|.", "It can|not fall|."]
        .map(sentence)
        .to_vec();
    sentences[0].words[1].set_upos("NOUN");
    sentences[0].words[2].set_feats("Typo=Yes");
    sentences[1].words[1].set_misc_field("CorrectSpaceAfter", Some("Yes"));
    let sentences = [&sentences[..]; 4].concat();
    let english = train_with((&sentences, &[]), &Settings::default(), None).unwrap();
    assert_eq!(words(&english, "The dogs cannot setup a tent."), "The dogs can|not setup a tent|.");
}
