use super::{Jackknifed, Lexicon, lexicon_table};
use crate::{Result, Sentence, Silent, read_conllu};

const SAMPLE: &str = "data/sample-train.conllu";
const TABLE: &str =
    "#\t#\tSYM\t_\nrun\trun\tVERB\tTense=Pres|VerbForm=Fin\nrun\trun\tNOUN\t_\nété\t_\tNOUN\t_\n";

fn with_file<T>(bytes: impl AsRef<[u8]>, read: impl Fn(&[&std::path::Path]) -> T) -> T {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read(&[file.path()])
}

fn rewrite(bytes: impl AsRef<[u8]>) -> Result<String> {
    with_file(bytes, |files| lexicon_table(files, None, &Silent))
}

#[test]
fn every_spelling_of_a_table_gives_the_same_lexicon() {
    for text in [
        TABLE.to_owned(),
        format!("\u{feff}Form\tLemma\tUPOS\tFeats\r\n{}", TABLE.replace('\n', "\r\n\r\n")),
        format!("# A comment\n{}", TABLE.replace('é', "e\u{301}").replace("\t_\n", "\t\n")),
        TABLE
            .replace("Tense=Pres|VerbForm=Fin", "VBP\tVerbForm=Fin|Tense=Pres")
            .replace("\t_\n", "\t_\t_\n"),
    ] {
        assert_eq!(rewrite(&text).unwrap(), TABLE, "{text}");
    }
    assert_eq!(rewrite("run\tVERB").unwrap(), "run\t_\tVERB\t_\n");
}

#[test]
fn faults_name_their_line() {
    let long = "a".repeat(100_000);
    for (bytes, message) in [
        (&b"a\tX\nb X\n"[..], ":2: expected FORM"),
        (b"a\tX\tCase=Nom\n", ":1: `Case=Nom` is no UPOS"),
        (b"a\ta\tX\tnom.sg\n", ":1: `nom.sg` is no FEATS"),
        (b"a\ta\tX\nb\tb\t\n", ":2: this line has other columns"),
        (b"a\ta\tX\t_\nb\tc\tb\tX\t_\n", ":2: this line has other columns"),
        (b"a\tX\ncaf\xe9\tX\n", ":2: not UTF-8"),
        (b"a\tX\rb\tX\r", ":1: lines must end"),
        (long.as_bytes(), ":1: the line is longer"),
        (b"\n", "has no word with a UPOS"),
    ] {
        let error = rewrite(bytes).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

fn forms(sentences: &[Sentence]) -> impl Iterator<Item = &str> {
    sentences.iter().flat_map(|sentence| &sentence.words).map(|word| word.form())
}

#[test]
fn a_lexicon_drawn_from_the_training_data_forgets_the_fold_at_hand() {
    let train = read_conllu(SAMPLE, &Silent).unwrap();
    let (held, rest) = train.split_at(10);
    let table = lexicon_table(&[SAMPLE], None, &Silent).unwrap();
    let lexicons =
        [Lexicon::read(&[SAMPLE], &Silent), with_file(table, |f| Lexicon::read(f, &Silent))];
    for lexicon in lexicons.map(Result::unwrap) {
        let unaware = Jackknifed::new(&lexicon, &train, &[]).unaware_of(held);
        let is_known = |form: &str| !unaware.entries(form).is_empty();
        assert!(!forms(held).all(is_known));
        for form in forms(held) {
            assert_eq!(is_known(form), forms(rest).any(|other| other == form), "{form}");
        }
    }
}

#[test]
fn an_independent_lexicon_forgets_nothing() {
    let train = read_conllu(SAMPLE, &Silent).unwrap();
    let lexicon = with_file("sofa\tNOUN\n", |files| Lexicon::read(files, &Silent)).unwrap();
    let jackknifed = Jackknifed::new(&lexicon, &train, &[]);
    assert!(!jackknifed.overlaps());
    assert_eq!(jackknifed.unaware_of(&train).entries("sofa").len(), 1);
}
