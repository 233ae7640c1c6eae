use super::super::settings::TokenizerKind;
use super::super::train::Detokenizer;
use super::super::{Settings, Tokenizer};
use super::{FRENCH, read, read_in, segment, sentence, train, train_with, treebank};
use crate::stored::Store;
use crate::syntax::{Language, Sources};

#[test]
fn tokens_abbreviations_and_sentences_are_learnt() {
    let text = "M. Roux a 12 500 clous ? L'oiseau chante aujourd'hui. Le four est chaud.";
    let wanted =
        ["M. Roux a 12_500 clous ?", "L'|oiseau chante aujourd'hui|.", "Le four est chaud|."];
    assert_eq!(segment(&train(FRENCH), text), wanted);
}

#[test]
fn a_multiword_token_depends_on_its_context_and_keeps_its_case() {
    let french = train(FRENCH);
    assert_eq!(segment(&french, "Il mange des pommes."), ["Il mange des pommes|."]);
    assert_eq!(segment(&french, "Elle parle des voisins."), ["Elle parle des=de+les voisins|."]);
    assert_eq!(segment(&french, "Du four AU marché"), ["Du=De+le four AU=À+LE marché"]);
}

#[test]
fn tokens_can_meet_between_letters() {
    let english = train("We do|n't go|.\nIt does|n't rain|.\nThey did|n't come|.\nShe can|not|.");
    assert_eq!(segment(&english, "We couldn’t. I cannot."), ["We could|n’t|.", "I can|not|."]);
}

#[test]
fn tokens_may_hold_spaces_or_lack_them() {
    let vietnamese = train("Học_sinh đi học|.\nTôi thích Hà_Nội|.\nBạn là sinh_viên|.");
    assert_eq!(segment(&vietnamese, "Học\nsinh thích Hà  Nội."), ["Học_sinh thích Hà_Nội|."]);
    let chinese = train("我们|喜欢|学校|。\n他|去|北京|。");
    assert_eq!(
        segment(&chinese, "他喜\n欢北京。我们去学校。"),
        ["他|喜欢|北京|。", "我们|去|学校|。"]
    );
}

#[test]
fn the_end_of_a_paragraph_teaches_nothing() {
    let mut sentences = treebank("The Mill\nRain fell|.");
    sentences.iter_mut().for_each(|sentence| sentence.comments.push("# newpar".into()));
    let tokenizer = train_with((&sentences, &[]), &Settings::default(), None).unwrap();
    assert_eq!(segment(&tokenizer, "The Mill Rain fell."), ["The Mill Rain fell|."]);
    let running = train("The Mill\nRain fell|.");
    assert_eq!(segment(&running, "The Mill Rain fell."), ["The Mill", "Rain fell|."]);
}

#[test]
fn spacing_is_learnt_from_raw_text() {
    let detokenizer = Detokenizer::learn("He said, \"Go (now)\". We don't, so \"stay\" here.");
    let spacing = detokenizer.spacing(&sentence("I do n't say , \" run ( far ) \" here ."));
    let touching: Vec<_> = (0..spacing.len()).filter(|&token| !spacing[token]).collect();
    assert_eq!(touching, [1, 3, 5, 7, 8, 9, 11]);
}

#[test]
fn training_goes_on_from_an_earlier_tokenizer() {
    let more = treebank("Il pense aux=à+les amis|.");
    let both = train_with((&more, &[]), &Settings::default(), Some(&train(FRENCH))).unwrap();
    let wanted = ["M. Roux pense aux=à+les amis du=de+le chat|."];
    assert_eq!(segment(&both, "M. Roux pense aux amis du chat."), wanted);
}

fn neural(kind: TokenizerKind) -> Tokenizer {
    let settings = Settings { kind, epochs: Some(25), gru_size: 16, ..Settings::default() };
    train_with((&treebank(FRENCH), &treebank(FRENCH)), &settings, None).unwrap()
}

#[test]
fn the_network_segments_alone_and_alike_in_any_blocks() {
    let stored = Store::to_bytes(&neural(TokenizerKind::Gru)).unwrap();
    let tokenizer: Tokenizer = Store::from_bytes(&stored).unwrap();
    assert!(tokenizer.segmenter.classifiers.iter().all(Option::is_none));
    let text: String = treebank(FRENCH).iter().map(|sentence| sentence.text() + " ").collect();
    let wanted: Vec<_> = (0..8).flat_map(|_| FRENCH.lines().map(str::trim)).collect();
    assert_eq!(segment(&tokenizer, &text), wanted);
    assert_eq!(read_in(&tokenizer, text.as_bytes(), 7).unwrap(), read(&tokenizer, &text));
}

#[test]
fn the_best_kind_drops_a_network_that_gains_nothing() {
    let segmenter = neural(TokenizerKind::Best).segmenter;
    assert!(segmenter.gru.is_none() && segmenter.classifiers.iter().all(Option::is_some));
}

#[test]
fn bad_settings_and_templates_are_refused() {
    let refusal = |settings| train_with((&treebank(FRENCH), &[]), &settings, None).unwrap_err();
    let usual = Settings::default;
    assert!(refusal(Settings { epochs: Some(0), ..usual() }).to_string().contains("epochs"));
    assert!(refusal(Settings { dropout: 1.0, ..usual() }).to_string().contains("dropout"));
    assert!(refusal(Settings { gru_size: 0, ..usual() }).to_string().contains("gru_size"));
    for (template, message) in [("w(1).joined", "not decided"), ("w(0).upos", "not known")] {
        let sources = Sources::from_text(Language::Features, "t", template).unwrap();
        assert!(Tokenizer::check(sources).unwrap_err().to_string().contains(message));
    }
}

#[test]
fn without_a_text_spacing_follows_the_conventions_of_punctuation() {
    let spaced = |text| {
        let sentence = sentence(text);
        let spaces = Detokenizer::default().spacing(&sentence).into_iter();
        let words = sentence.words.iter().zip(spaces);
        String::from_iter(
            words.flat_map(|(word, space)| [word.form(), if space { " " } else { "" }]),
        )
    };
    assert_eq!(spaced("Voit -il l' eau ( ici ) , \" oui \" ?"), "Voit-il l'eau (ici), \"oui\"? ");
    assert_eq!(spaced("我 喜欢 这 本 书 。"), "我喜欢这本书。");
}
