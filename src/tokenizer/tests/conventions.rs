//! The conventions of writing, with tokenizers whose treebanks show none of them.

use std::io::Write;

use super::super::{Settings, Tokenizer};
use super::{read, read_in, segment, sentence, train, train_with, train_with_text, treebank};
use crate::corpus::Sentence;
use crate::random::Random;

const ENGLISH: &str = "The government met the professor at the mill|.
    Anna and the miller won a well|-|known game|.
    We saw that the fans open the gate|, and both wait|.
    It was late|, so nobody came to the town of Leeds|.
    Did the river rise|?";

/// The treebank with the tags that the conventions read.
fn english() -> Tokenizer {
    let mut sentences = treebank(ENGLISH);
    for word in sentences.iter_mut().flat_map(Sentence::words_mut) {
        word.set_upos(match &*word.form.to_lowercase() {
            "the" | "a" | "both" => "DET",
            "we" | "it" => "PRON",
            "and" => "CCONJ",
            "at" | "to" | "of" => "ADP",
            _ => "X",
        });
    }
    train_with((&sentences, &[]), &Settings::default(), None).unwrap()
}

/// Checks that each text has a sentence end at each `‖`, and nowhere else.
fn assert_sentences(tokenizer: &Tokenizer, texts: &[&str]) {
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    for marked in texts {
        let sentences = read(tokenizer, &marked.replace('‖', ""));
        let found: Vec<_> = sentences.iter().map(|sentence| bare(&sentence.text())).collect();
        assert_eq!(found.join("‖"), bare(marked));
    }
}

/// Checks that each line, in which `|` parts tokens that touch, is tokenized as it is written.
fn assert_tokens(tokenizer: &Tokenizer, lines: &[&str]) {
    for line in lines {
        assert_eq!(segment(tokenizer, &line.replace('|', "")).join(" "), *line);
    }
}

#[test]
fn initials_and_unseen_abbreviations_end_no_sentence() {
    assert_sentences(
        &english(),
        &[
            "We met J. R. Miller and Anna K. Roux.",
            "We met Sgt. Roux and Prof. Leeds at the mill.",
            "We saw it on p. 12 and in Abb. 3 of the game.",
            "We saw a town, e.g. Leeds, at 9 a.m. and it was late.",
            "Anna won game B. ‖The fans came.",
            "Anna won game C. ‖Fans came.",
            "We met J.K. Miller and A. Gate.",
            "We met Dra. Ruiz at Abb. S3.",
            "हम डॉ. शर्मा से मिले।",
            "We came to the U.K. ‖It was late.",
            "Anna won game 4. ‖Nobody came.",
        ],
    );
}

#[test]
fn quotations_and_brackets_keep_their_marks() {
    assert_sentences(
        &english(),
        &[
            "\"Did it rise?\" Anna asked. ‖Nobody came.",
            "\"Did it rise?\" ‖The fans wait.",
            "“Open the gate!” we said.",
            "Open the gate! – said Anna.",
            "« It was late. » ‖Anna came.",
            "We saw « The Mill ! » at the gate.",
            "„It was late.“ ‖Anna came.",
            "Anna won (at last!) the game. ‖(It was late.) ‖We came.",
            "We saw (Roux 1990, ch. Two. Both wait) the mill.",
        ],
    );
}

#[test]
fn citations_and_ellipses_stay_with_their_sentence() {
    assert_sentences(
        &english(),
        &[
            "It was late.[3][note 4] ‖Anna came.",
            "We saw the river.¹² ‖Anna came.",
            "We saw the river. [4] ‖Anna came.",
            "We saw the river.3,4 ‖Anna came.",
            "We wait . . . and wait. ‖Nobody came.",
            "We wait… and wait... and wait. ‖Nobody came.",
        ],
    );
}

#[test]
fn the_stops_of_other_scripts_end_a_sentence_without_a_space() {
    let texts = [
        "यह घर है।‖वह बड़ा है॥ १ ॥ ‖ठीक",
        "ሰላም ነው።‖ደህና ነኝ።",
        "他说：“我来了。”‖我们走了。",
        "Πού είναι; ‖Εδώ.",
        "राम (मेरा भाई जाता है।‖सीता आती है।",
        "他看了《快走！》一书。‖很好！‖再见",
    ];
    assert_sentences(&english(), &texts);
}

#[test]
fn items_and_headings_are_sentences() {
    assert_sentences(
        &english(),
        &[
            "We saw:\n‖1. The mill\n‖2. the gate\n‖3. Leeds",
            "We saw:\n‖1 - the mill\n‖2 - the gate",
            "We saw:\n‖- [ ] the Mill\n‖- [x] the gate",
            "We saw:\r\n‖• a mill\r\n‖• a gate",
            "(i) Open the gate. ‖(ii) wait at the mill.",
            "We wait: ‖1) Open the gate. ‖2) Wait.",
            "2.1. The mill\n‖Anna and the miller won a game at the town of Leeds.",
            "The river at Leeds\n‖Nobody came to the gate of the mill, so we saw that it was late.",
        ],
    );
}

#[test]
fn wrapping_a_text_changes_no_sentence() {
    let tokenizer = english();
    let text = "Anna and the miller won the game at Leeds by 3 to 5. The fans - and both of \
                Roux and Miller - saw the gate open. We met the Government of Leeds at gate 1. It was late. "
        .repeat(4);
    let wanted = segment(&tokenizer, &text);
    for width in 40..130 {
        let mut lines = vec![String::new()];
        for word in text.split_whitespace() {
            match lines.last_mut().filter(|line| line.len() + word.len() < width) {
                Some(line) => *line = format!("{line} {word}").trim().to_owned(),
                None => lines.push(word.to_owned()),
            }
        }
        assert_eq!(segment(&tokenizer, &lines.join("\n")), wanted, "at width {width}");
    }
}

#[test]
fn domains_paths_dates_and_versions_are_whole() {
    assert_tokens(
        &english(),
        &[
            "We saw mill.example.org|, roux.fr and (|bbc.co.uk/news?id=3|)|.",
            "We open /etc/app.d/main.conf|, ~/.profile|, ../lib and C:\\Users\\anna|.",
            "We saw 1/4 of B52 at gate 4B|.",
            "We open src/main.rs|, org.example.parser and README.md|.",
            "We wait|...|mill.org|--|gate.org|.",
            "It was 2021-03-04|, 4/3/21 or 2021-03-04T12:30:00Z|.",
            "It was v2.1|, 1.10.3-rc.1 or ２．５ at 10.0.0.1|.",
            "we wait at the mill|.|it was late and|/|or open|.",
            "We open .gitignore|, /tmp|, main.c|, t.co/abc|, about.me and user_id at localhost:8080/api|.",
            "It was 2.x|, 2.0-beta|, 12-Mar-2021 or 2021-03-04T10:15:00.123+01:00|.",
        ],
    );
}

#[test]
fn quotation_marks_are_tokens_of_their_own() {
    let tokenizer = train(&format!("{ENGLISH}\nAnna 's friend saw 'em at the millers' gate|."));
    assert_tokens(
        &tokenizer,
        &["\"|'|Open|!|'|\" we saw 'em|.", "We saw ‘|the millers|’|; it was late|."],
    );
}

#[test]
fn a_word_that_is_broken_over_a_line_is_one_token() {
    let found = segment(&english(), "The govern-\nment met a well-\nknown pro\u{ad}\r\nfessor.");
    assert_eq!(found, ["The govern-ment met a well|- known pro\u{ad}fessor|."]);
}

#[test]
fn a_convention_that_the_treebank_breaks_is_dropped() {
    let apart = train(&format!("{ENGLISH}\nWe met J|. Roux and K|. Miller|."));
    assert_tokens(&apart, &["We met B|. Leeds|."]);
    assert_tokens(&english(), &["We met B. Leeds|."]);
}

#[test]
fn a_hyphen_starts_a_clitic_only_where_the_treebank_shows_it() {
    let mut sentences = Vec::new();
    for verb in ["Voit", "Sait", "Dort", "Part", "Vient", "Lit", "Rit", "Court", "Sort", "Tient"] {
        sentences.push(sentence(&format!("{verb}|-il ici ?")));
        sentences.push(sentence("Le porte-plume est ici|."));
    }
    for word in sentences.iter_mut().flat_map(Sentence::words_mut) {
        word.set_upos("VERB");
    }
    let pronoun = &mut sentence("il dort|.");
    pronoun.words[0].set_upos("PRON");
    sentences.splice(0..0, [pronoun.clone()]);
    sentences.push(pronoun.clone());
    let french = train_with((&sentences, &[]), &Settings::default(), None).unwrap();
    assert_tokens(&french, &["Mangeras|-tu le porte-plume ?"]);
    assert_tokens(&english(), &["We saw a chew|-|toy|."]);
}

#[test]
fn abbreviations_are_learnt_from_plain_text() {
    let case = "We met Dott. Roux at the mill.";
    let names = ["Rossi", "Bruno", "Conti", "Greco", "Gallo", "Costa", "Rizzo"];
    let text = names
        .map(|name| format!("We saw Dott. {name} at the old mill by the town gate. "))
        .concat();
    let count =
        |text| read(&train_with_text(ENGLISH, text, Settings::default()).unwrap(), case).len();
    assert_eq!([count(""), count(&text)], [2, 1]);
}

#[test]
fn abbreviations_come_from_a_list() {
    let trained = |list: &str| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(list.as_bytes()).unwrap();
        let settings = Settings { abbreviations: Some(file.path().into()), ..Settings::default() };
        train_with_text(ENGLISH, "", settings).map_err(|error| error.to_string())
    };
    let tokenizer =
        trained("\u{feff}# Ours\r\nDott. Avvocato (title)\r\n\r\ngame. (number)\r\n").unwrap();
    let texts =
        ["We met Dott. Roux and Avvocato. Miller.", "We won game. 3 and the game. ‖Anna came."];
    assert_sentences(&tokenizer, &texts);
    assert!(trained("etc.\nDr. (tilte)").unwrap_err().contains(":2: `(tilte)` is no kind"));
    assert!(trained("etc., Dr.").unwrap_err().contains(":1: `etc.,` is no abbreviation"));
}

#[test]
fn conventions_read_alike_in_any_blocks() {
    let parts = [
        "The ", "mill", " ", " ", ". ", ".", "\n", "\n", "1", "2", ") ", "(", "\"", "'", "[", "]",
        "- ", ":", "J", "org", "/", "? ", "Anna ", "-", "《", "》",
    ];
    let (tokenizer, mut random) = (english(), Random::new(2));
    for _ in 0..60 {
        let text: String = (0..600).map(|_| parts[random.below(parts.len())]).collect();
        let in_blocks = read_in(&tokenizer, text.as_bytes(), 1 + random.below(40)).unwrap();
        assert_eq!(in_blocks, read(&tokenizer, &text));
    }
}
