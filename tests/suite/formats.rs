//! Reading and writing: `convert` and the library calls under it.

use std::fs;
use std::io::{BufReader, Read, Write};
use strum::VariantNames;

use dyparse::{InputFormat, OutputFormat, Reader, Sentence, Silent, parse_conllu, read_conllu};
use proptest::prelude::{any, prop, prop_assert_eq, proptest};
use proptest::test_runner::{Config, RngSeed};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, dyparse, input, stderr, stdout};

fn fixture(name: &str) -> String {
    fs::read_to_string(input(name)).unwrap()
}

/// Lines with the given IDs, in which every word is `w`.
fn lines(ids: &[&str]) -> String {
    ids.iter().map(|id| format!("{id}\tw{}\n", "\t_".repeat(8))).collect()
}

fn read(bytes: impl Read, format: InputFormat) -> impl Iterator<Item = Result<String, String>> {
    let reader = Reader::new(BufReader::new(bytes), "in", format, &Silent).unwrap();
    reader.map(|read| read.map(|sentence| sentence.text()).map_err(|error| error.to_string()))
}

#[test]
fn conllu_comes_out_byte_for_byte() {
    let names = "comments-misc empty-nodes mwt space-in-token tokens-only partial-heads \
                 multi-root cycle head-out-of-range non-ud-labels nonprojective";
    let paths = names.split(' ').map(|name| input(&format!("{name}.conllu")));
    for path in paths.chain([SAMPLE_TRAIN.to_owned()]) {
        let text = fs::read_to_string(&path).unwrap();
        dyparse(&["convert", &path]).assert().success().stdout(text).stderr("");
    }
}

#[test]
fn conll_x_comes_out_byte_for_byte() {
    let text =
        "1\tRain\train\tN\tNN\tsg|nom\t2\tSBJ\t2\tSBJ\n2\tfell\t_\tV\tVB\t_\t0\tROOT\t0\tROOT\n\n";
    dyparse(&["convert"]).write_stdin(text).assert().success().stdout(text);
}

#[test]
fn the_longest_and_deepest_sentence_is_drawn_in_linear_space() {
    let mut chain = Sentence::from_forms(["w"; 10_000]);
    chain.words_mut().iter_mut().zip(0..).for_each(|(word, head)| word.set_head(Some(head)));
    chain.check_tree(false).unwrap();
    assert!(chain.to_svg().len() < 10_000 * 1_000);
    let tree = OutputFormat::Tree.document(&[chain]).unwrap();
    assert!(tree.contains("too deep to draw") && tree.len() < 10_000 * 100);
}

#[test]
fn byte_order_marks_and_carriage_returns_go() {
    let joined = fixture("bom.conllu").repeat(2) + &fixture("crlf.conllu");
    let clean = joined.replace(['\u{feff}', '\r'], "");
    dyparse(&["convert"]).write_stdin(joined).assert().success().stdout(clean).stderr("");
}

#[test]
fn stray_blank_lines_change_neither_sentences_nor_line_numbers() {
    let text = format!("\n \n# a\n\n# b\n\t\n{}\n\u{a0}\n\n", lines(&["1"]));
    let sentences = parse_conllu(&text).unwrap();
    assert_eq!(sentences.len(), 1);
    assert_eq!(sentences[0].comments(), ["# a", "# b"]);
    assert_eq!(
        sentences[0].check_tree(false).unwrap_err().to_string(),
        "<string>:7: word 1 has no HEAD"
    );
}

#[test]
fn a_file_cut_short_warns_and_does_not_merge_with_the_next() {
    let path = input("no-final-blank.conllu");
    let run = dyparse(&["convert", &path, &path]).assert().success();
    assert_eq!(stdout(&run), (fixture("no-final-blank.conllu") + "\n\n").repeat(2));
    assert_mentions(stderr(&run), &["warning", &path, "cut short"]);
}

#[test]
fn decomposed_text_warns_once_and_is_composed_only_on_request() {
    let path = input("nfd.conllu");
    let run = dyparse(&["convert"]).write_stdin(fixture("nfd.conllu").repeat(2)).assert().success();
    assert_eq!(stdout(&run), fixture("nfd.conllu").repeat(2));
    assert_eq!(stderr(&run).matches("NFC").count(), 1);
    let run = dyparse(&["convert", "--normalize", &path]).assert().success();
    assert!(!unicode_normalization::is_nfc(&fixture("nfd.conllu")));
    assert!(unicode_normalization::is_nfc(stdout(&run)));
}

#[test]
fn deps_and_empty_nodes_are_dropped_together() {
    let run = dyparse(&["convert", "--drop-enhanced", &input("empty-nodes.conllu")]).assert();
    let sentences = parse_conllu(stdout(&run)).unwrap();
    assert_eq!(sentences.iter().flat_map(Sentence::words).count(), 8);
    assert!(!stdout(&run).contains(".1") && !sentences.iter().any(Sentence::has_enhanced));
}

#[test]
fn malformed_lines_are_refused_by_number() {
    let run = dyparse(&["convert", &input("spaces-for-tabs.conllu")]).assert().code(1);
    let parts =
        ["spaces-for-tabs.conllu:11:", "1 column found, 10 expected", "spaces in place of tabs"];
    assert_mentions(stderr(&run), &parts);
    for (text, message) in [
        (lines(&["1", "2", "1"]), ":3: ID 1 where 3 was expected; is a blank line missing"),
        (lines(&["1", "# x"]), ":2: a comment among the words"),
        (lines(&["1-2", "1"]), ":2: the range 1-2 ends after the last word"),
        (lines(&["1-2", "1", "2-3"]), ":3: the range 2-3"),
        (lines(&["0-0"]), ":1: the range 0-0"),
        (lines(&["1", "3.1"]), ":2: the empty node 3.1"),
        (fixture("mwt.conllu").replace('\n', "\r"), ":1: a carriage return"),
        (lines(&["0.1"]), "no words"),
        (lines(&["one"]), "ID `one`"),
        (lines(&["1", "2"]).replace('\n', "\r"), "carriage return"),
        ("1\tw\t_\t_\t_\t_\t-1\t_\t_\t_".to_owned(), "HEAD `-1`"),
        (
            "# global.columns = ID\n".to_owned() + &lines(&["1"]),
            ":1: the columns must include FORM",
        ),
    ] {
        assert_mentions(&parse_conllu(&text).unwrap_err().to_string(), &[message]);
    }
}

#[test]
fn invalid_utf8_is_refused_by_line_and_offset() {
    for format in ["horizontal", "vertical"] {
        let run = dyparse(&["convert", "--input", format, &input("latin1.txt")]).assert().code(1);
        assert_mentions(stderr(&run), &["latin1.txt:2:", "byte offset 23", "UTF-8"]);
    }
}

#[test]
fn endless_input_is_refused_with_the_limit() {
    let error = read(std::io::repeat(b'a'), InputFormat::Conllu).next().unwrap().unwrap_err();
    assert_eq!(error, "in:1: the line is longer than the limit of 4194304 bytes");
}

#[test]
fn reading_goes_on_after_each_limit() {
    let long_line = "a".repeat(5 << 20);
    let huge = format!("{}\n", "a".repeat(1 << 20)).repeat(18);
    let text = format!(
        "{long_line}\nx\n\n{}\n\n{}\n{huge}\nok\n\n\tx",
        "a".repeat(20_000),
        "a\n".repeat(10_001)
    );
    let results: Vec<_> = read(text.as_bytes(), InputFormat::Vertical).collect();
    let expected =
        ["in:1: the line", "in:4: the token", "10000 words", "16777216", "ok", "in:10029:"];
    assert_eq!(results.len(), expected.len());
    for (result, part) in results.iter().zip(expected) {
        assert_mentions(result.as_ref().unwrap_or_else(|error| error), &[part]);
    }
    let text = format!("{long_line}\nok\n");
    assert_eq!(read(text.as_bytes(), InputFormat::Horizontal).nth(1), Some(Ok("ok".to_owned())));
}

#[test]
fn bad_sentences_are_skipped_on_request() {
    let good = lines(&["1"]) + "\n";
    let text = format!("{good}bad\n{good}{good}");
    let run = dyparse(&["convert", "--on-error", "skip"]).write_stdin(text).assert().success();
    assert_eq!(stdout(&run), good.repeat(2));
    assert_mentions(stderr(&run), &["<stdin>:3:", "skipped"]);
}

#[test]
fn gzip_is_read_to_its_last_member_and_refused_when_cut() {
    let text = fixture("mwt.conllu");
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    let packed = encoder.finish().unwrap().repeat(2);
    dyparse(&["convert"]).write_stdin(&packed[..]).assert().success().stdout(text.repeat(2));
    let cut = &packed[..packed.len() - 20];
    dyparse(&["convert", "--on-error", "skip"]).write_stdin(cut).assert().code(1);
}

#[test]
fn formats_are_guessed_from_names() {
    assert_eq!(InputFormat::guess("a.CONLL.gz"), InputFormat::Conllu);
    assert_eq!(InputFormat::guess("a.conllu/b.gz"), InputFormat::Text);
    assert_eq!(OutputFormat::guess("a.jsonl.gz"), OutputFormat::Jsonl);
    assert_mentions(&"xml".parse::<OutputFormat>().unwrap_err().to_string(), &["xml", "jsonl"]);
}

#[test]
fn horizontal_and_vertical_keep_spaces_inside_tokens() {
    let convert = |from, to, text: &str| {
        let mut command = dyparse(&["convert", "--input", from, "--output", to]);
        stdout(&command.write_stdin(text).assert().success()).to_owned()
    };
    assert_eq!(convert("horizontal", "vertical", "# 1\u{a0}000  b\r\n\nc"), "#\n1 000\nb\n\nc\n\n");
    assert_eq!(convert("vertical", "horizontal", "#\n1 000\tNUM\n\n\nc"), "# 1\u{a0}000\nc\n");
    let conllu = convert("horizontal", "conllu", "a\nb c\n");
    assert_mentions(&conllu, &["# sent_id = 1\n# text = a\n", "# sent_id = 2\n# text = b c\n"]);
}

#[test]
fn text_is_restored_from_misc() {
    let mut first = Sentence::from_forms(["a", "b c", "."]);
    let misc = [r"SpacesBefore=\t|SpacesAfter=\s\u00A0", r"SpacesInToken=b\nc|SpaceAfter=No", "_"];
    first.words_mut().iter_mut().zip(misc).for_each(|(word, misc)| word.set_misc(misc));
    assert_eq!(first.text(), "a b c.");
    let restored = OutputFormat::Text.document(&[first, Sentence::from_forms(["d"])]).unwrap();
    assert_eq!(restored, "\ta \u{a0}b\nc. d ");
    let run = dyparse(&["convert", "--output", "text", SAMPLE_TEST]).assert();
    assert_mentions(stdout(&run), &["bicycle. They don't see", "students.\n\nWe want"]);
}

#[test]
fn json_has_a_line_for_each_sentence() {
    let run = dyparse(&["convert", "--output", "jsonl", SAMPLE_TEST]).assert().success();
    assert_eq!(stdout(&run).lines().count(), 12);
    let third: serde_json::Value =
        serde_json::from_str(stdout(&run).lines().nth(2).unwrap()).unwrap();
    assert_eq!(third["text"], "They don't see the bridge.");
    assert_eq!(
        (&third["words"][2]["lemma"], &third["words"][2]["head"]),
        (&"not".into(), &4.into())
    );
    assert_eq!(
        (&third["multiwords"][0]["first"], &third["multiwords"][0]["last"]),
        (&2.into(), &3.into())
    );
    assert!(third["words"][0]["deps"].is_null());
}

#[test]
fn a_tree_shows_crossing_arcs_and_aligns_wide_characters() {
    let mut sentence = Sentence::from_forms(["猫", "b", "c\u{1b}", "d"]);
    sentence
        .words_mut()
        .iter_mut()
        .zip([2, 3, 0, 2])
        .for_each(|(word, head)| word.set_head(Some(head)));
    let expected = [
        "猫 b c\u{fffd} d",
        "   ╭─ 1 猫  _  2",
        " ╭─┼─ 2 b   _  3",
        "─┴─── 3 c\u{fffd}  _  0",
        "   ╰─ 4 d   _  2\n\n",
    ];
    assert_eq!(OutputFormat::Tree.document(&[sentence]).unwrap(), expected.join("\n"));
}

#[test]
fn markup_stays_text_in_drawings() {
    let markup = "<b>&";
    let text = format!("# sent_id = {markup}\n1-2\t{markup}{}\n", "\t_".repeat(8))
        + &"1\tM\tM\tM\tM\tM\t0\tM\t_\tConfidence=0.93\n2\tM\t_\t_\t_\t_\t1\tM\t_\t_\n"
            .replace('M', markup);
    let sentences = parse_conllu(&format!("{text}\n{text}")).unwrap();
    for (format, pictures) in [(OutputFormat::Svg, 1), (OutputFormat::Html, 2)] {
        let document = format.document(&sentences).unwrap();
        assert!(!document.contains("<b>"));
        assert_eq!(document.matches("&lt;b&gt;&amp; 93%").count(), 2);
        assert_eq!(document.matches("<svg ").count(), pictures);
    }
}

#[test]
fn right_to_left_sentences_start_on_the_right() {
    let rightwards = |forms: [&str; 2]| {
        let svg = Sentence::from_forms(forms).to_svg();
        let x = |form| {
            let line = svg.lines().find(|line| line.contains(&format!(">{form}<"))).unwrap();
            line.split('"').nth(1).unwrap().parse::<f32>().unwrap()
        };
        x(forms[0]) < x(forms[1])
    };
    assert!(rightwards(["one", "two"]));
    assert!(!rightwards(["שלום", "עולם"]));
}

#[test]
fn a_value_set_by_a_caller_stays_in_its_column() {
    let mut sentence = Sentence::from_forms(["a\tb\nc", ""]);
    sentence.add_missing_comments(1);
    assert_eq!(parse_conllu(&sentence.to_string()).unwrap()[0].text(), "a b c _");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_is_read_from_a_damaged_file_can_be_written(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"0129-.\t\n\r #_\xff"[..])), 1..4)
    ) {
        let mut bytes = (fixture("empty-nodes.conllu") + &fixture("mwt.conllu")).into_bytes();
        edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let reader = Reader::new(&bytes[..], "in", InputFormat::Conllu, &Silent).unwrap();
        let sentences: Vec<_> = reader.flatten().collect();
        for name in OutputFormat::VARIANTS {
            let format = name.parse::<OutputFormat>().unwrap();
            assert_eq!(format.document(&sentences).is_ok(), format.is_text());
        }
        let written = OutputFormat::Conllu.document(&sentences).unwrap();
        prop_assert_eq!(OutputFormat::Conllu.document(&parse_conllu(&written).unwrap()).unwrap(), written);
    }
}

#[test]
fn the_samples_are_trees() {
    for path in [SAMPLE_TRAIN, SAMPLE_TEST] {
        for sentence in read_conllu(path, &Silent).unwrap() {
            sentence.check_tree(false).unwrap();
            assert_eq!(sentence.comment("text"), Some(&*sentence.text()));
        }
    }
}
