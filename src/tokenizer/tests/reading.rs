use std::cell::Cell;
use std::io::{BufReader, Read};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::super::read::{Options, TextReader};
use super::{FRENCH, read, read_in, segment, show, train};
use crate::corpus::{OutputFormat, Sentence, normalize, parse_conllu};
use crate::progress::Silent;
use crate::random::Random;

const VISIBLE: [&str; 42] = [
    "Le", "au", "DES", "qu", "'", "’", "é", "e\u{301}", "\u{307}", "12", "500", ".", "?", "|",
    "\\", "=", "_", "#", "学", "校", "。", "\u{1100}", "\u{1161}", "👩", "🇭", "🏽", "http://", "@",
    ":-)", "cannot", "-", "1", ")", "(", "[", "]", "\"", "/", "org", ",", "´", "।",
];
const UNSEEN: [&str; 18] = [
    " ", " ", " ", " ", "\n", "\r\n", "\n\n", "\t", "\u{a0}", "\u{2000}", "\u{2028}", "\u{85}",
    "\0", "\u{1b}", "\u{feff}", "\u{200d}", "\u{ad}", "\u{fe0f}",
];

fn noise(random: &mut Random) -> String {
    let length = random.below(150);
    let part = |_| match random.below(3) {
        0 => UNSEEN[random.below(UNSEEN.len())],
        _ => VISIBLE[random.below(VISIBLE.len())],
    };
    (0..length).map(part).chain(["x", ["", " ", "\n"][length % 3]]).collect()
}

fn nfc(text: &str) -> String {
    text.nfc().collect()
}

#[test]
fn any_text_is_restored_located_and_read_alike_in_any_blocks() {
    let tokenizer = train(&format!("{FRENCH}\nI can|not|.\n学校|学|。"));
    let mut random = Random::new(1);
    for _ in 0..500 {
        let text = noise(&mut random);
        let sentences = read(&tokenizer, &text);
        assert_eq!(read_in(&tokenizer, text.as_bytes(), 1 + random.below(9)).unwrap(), sentences);
        let conllu = OutputFormat::Conllu.document(&sentences).unwrap();
        assert!(is_nfc(&conllu), "{text:?}");
        let restored = OutputFormat::Text.document(&parse_conllu(&conllu).unwrap()).unwrap();
        assert_eq!(nfc(&restored), nfc(&text));
        let characters: Vec<_> = text.chars().collect();
        for token in sentences.iter().flat_map(Sentence::tokens) {
            let (form, span) = (token.form(), token.line.span().unwrap());
            assert!(form.trim() == form && !form.contains(char::is_control), "{form:?}");
            let bare = |text: &str| normalize(text).replace(' ', "");
            assert_eq!(bare(&String::from_iter(&characters[span])), bare(form));
        }
    }
}

#[test]
fn a_byte_span_slices_the_text_to_the_token_as_written() {
    let tokenizer = train(&format!("{FRENCH}\n他|喜欢|北京|。"));
    for (text, written) in [
        ("\u{feff}Le chat\r\nva.\r\n\r\nIl va", "Le|chat|va|.|Il|va"),
        ("L’oiseau va au marche\u{301} à Évry", "L’|oiseau|va|au|au|marche\u{301}|à|Évry"),
        ("M. Roux a 12\r\n500 clous ?", "M.|Roux|a|12\r\n500|clous|?"),
        ("他喜\n欢北京。", "他|喜\n欢|北京|。"),
    ] {
        let sentences = read_in(&tokenizer, text.as_bytes(), 5).unwrap();
        let words = sentences.iter().flat_map(Sentence::words);
        let slices: Vec<_> = words.map(|word| &text[word.byte_span().unwrap()]).collect();
        assert_eq!(slices.join("|"), written);
    }
}

#[test]
fn typography_does_not_change_the_analysis() {
    let tokenizer = train(FRENCH);
    let plain =
        "L'oiseau va au marché aujourd'hui. M. Roux a 12 500 \"clous\" ? Elle parle des voisins.";
    let normalized = |text: &str| -> Vec<String> {
        segment(&tokenizer, text).iter().map(|line| normalize(line).into()).collect()
    };
    let mut variants = vec![plain.nfd().collect(), plain.replace('\'', "’").replace('"', "”")];
    variants.extend(
        ["\u{a0}", "\u{202f}", "\u{3000}", "\t", "\r\n", " \0 "]
            .map(|space| plain.replace(' ', space)),
    );
    for unseen in ['\0', '\u{7f}', '\u{ad}', '\u{200b}', '\u{200e}', '\u{2060}', '\u{feff}'] {
        variants.push(plain.chars().flat_map(|c| [unseen, c]).collect());
    }
    for variant in variants {
        assert_eq!(normalized(&variant), normalized(plain), "{variant:?}");
    }
}

#[test]
fn addresses_and_emoji_are_whole() {
    let tokenizer = train(FRENCH);
    for line in [
        "(|https://example.org/wiki/A(b)?x#y|)|,",
        "www.example.org/a|.",
        "<|first.last+tag@mail.example.org|>",
        "#maps|! :-)",
        "👩‍👩‍👧|👍🏽|🇭🇺|🇫🇷",
    ] {
        assert_eq!(segment(&tokenizer, &line.replace('|', "")), [line]);
    }
}

#[test]
fn a_paragraph_may_end_with_a_block() {
    let sentences = read_in(&train(FRENCH), b"Le four\n\nIl va\n\nElle parle", 1).unwrap();
    assert_eq!(sentences.iter().map(show).collect::<Vec<_>>(), ["Le four", "Il va", "Elle parle"]);
    assert_eq!(sentences.iter().map(|sentence| sentence.line).collect::<Vec<_>>(), [1, 3, 5]);
}

/// Repeats a text for ever, and counts the bytes that are read.
struct Endless<'a>(&'a str, &'a Cell<usize>);

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let start = self.1.replace(self.1.get() + buffer.len());
        let bytes = self.0.bytes().cycle().skip(start % self.0.len());
        buffer.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
        Ok(buffer.len())
    }
}

#[test]
fn an_endless_line_is_streamed_or_refused() {
    let tokenizer = train(FRENCH);
    for (text, refusal) in [
        ("Le four est chaud. ", None),
        ("le four ", None),
        ("学校", None),
        ("a,", None),
        ("a", Some("text:1: a token is longer than the limit of 16384 bytes")),
        (" ", Some("a run of spaces")),
        ("\u{200b}", Some("a run of spaces")),
    ] {
        let bytes = Cell::new(0);
        let input = BufReader::new(Endless(text, &bytes));
        let reader = TextReader::new(&tokenizer, input, "text", Options::default(), &Silent);
        match (reader.sentences().take(3).collect::<Result<Vec<_>, _>>(), refusal) {
            (Ok(sentences), None) => assert_eq!(sentences.len(), 3),
            (Err(error), Some(part)) => assert!(error.to_string().contains(part), "{error}"),
            (result, _) => panic!("{text:?}: {:?}", result.err()),
        }
        assert!(bytes.get() < 2 << 20, "{text:?}");
    }
}

#[test]
fn skipping_a_fault_costs_only_its_line() {
    let tokenizer = train(FRENCH);
    let faults = [
        (b"Le caf\xe9 d'\xe9t\xe9".to_vec(), "UTF-8"),
        (format!("Le {} va", "a".repeat(40_000)).into_bytes(), "a token"),
        (format!("Le{}va", " ".repeat(1 << 20)).into_bytes(), "a run of spaces"),
        ("le ".repeat(10_001).into_bytes(), "the line"),
        ("le ".repeat(20_000).into_bytes(), "the line"),
    ];
    for (fault, cause) in faults {
        let text = [&b"Il va\n"[..], &fault, b"\n", &fault, b"\n\nElle parle\n"].concat();
        for block in [1000, 1 << 16] {
            let options = Options { presegmented: true, skip_errors: true, ..Options::default() };
            let input = BufReader::with_capacity(block, &text[..]);
            let read: Vec<_> =
                TextReader::new(&tokenizer, input, "text", options, &Silent).sentences().collect();
            let [Ok(first), Err(one), Err(other), Ok(last)] = &read[..] else {
                panic!("{cause}: {} items", read.len());
            };
            assert_eq!([show(first), show(last)], ["Il va", "Elle parle"]);
            assert_eq!(last.line, 5);
            for (error, place) in [(one.to_string(), "text:2:"), (other.to_string(), "text:3:")] {
                assert!(error.starts_with(place) && error.contains(cause), "{error}");
            }
        }
    }
}

#[test]
fn a_character_cut_short_is_refused() {
    let error = read_in(&train(FRENCH), b"Le\nfour \xc3", 3).unwrap_err().to_string();
    assert!(error.contains("text:2") && error.contains("byte offset 8"), "{error}");
}
