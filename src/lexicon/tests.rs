use super::{Jackknifed, Lexicon, lexicon_table};
use crate::corpus::{Sentence, read_conllu};
use crate::error::Result;
use crate::progress::Silent;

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
        TABLE.replace("Tense=", "\tTense=").replace("\t_\n", "\tXPOS\t\n"),
        TABLE.to_lowercase(),
        TABLE.replace('\n', "\t\t\n\t\t\t\n"),
        format!("Mot\tLemme\tCatégorie\tTraits\n{TABLE}"),
        format!("My words\t\t\t\nWord\tLemma\tPOS\tMorph\n{TABLE}"),
        format!("form,lemma,upos,feats\n{}", TABLE.replace('\t', ",").replace("run,", "\"run\",")),
        TABLE.replace('\t', ";"),
        TABLE.replace("run", "\"run\""),
    ] {
        assert_eq!(rewrite(&text).unwrap(), TABLE, "{text}");
    }
    assert_eq!(rewrite("run\tVERB").unwrap(), "run\t_\tVERB\t_\n");
}

#[test]
fn a_header_may_name_the_columns_in_any_order() {
    let table = "id\tUPOS\tLemma\tWord form\tnote\n1\tVERB\twalk\twalked\tregular\n";
    assert_eq!(rewrite(table).unwrap(), "walked\twalk\tVERB\t_\n");
}

#[test]
fn a_written_table_is_safe_in_a_spreadsheet_and_is_read_back_the_same() {
    let table = rewrite("\"\t\"\tPUNCT\n-ce\tce\tPRON\n=\t=\tSYM\n=A1\t=A1\tX\n").unwrap();
    let quote = "\"\"\"\"";
    let rest = "'-ce\tce\tPRON\t_\n=\t=\tSYM\t_\n'=A1\t'=A1\tX\t_\n";
    assert_eq!(table, format!("{quote}\t{quote}\tPUNCT\t_\n{rest}"));
    assert_eq!(rewrite(&table).unwrap(), table);
}

#[test]
fn faults_name_their_line() {
    let long = "a".repeat(100_000);
    for (bytes, message) in [
        (&b"a\tX\nb X\n"[..], ":2: expected FORM"),
        (b"a\ta\tX\nb\tX\tCase=Nom\n", ":2: `Case=Nom` is no UPOS"),
        (b"a\ta\tX\tnom.sg\n", ":1: `nom.sg` is no FEATS"),
        (b"a\ta\tX\nb\tb\t\n", ":2: an entry needs a form and a UPOS"),
        (b"a\ta\tX\t_\nb\tc\tb\tX\t_\nc\tc\tX\n", ":2: this line has 5 columns"),
        (b"a\ta\tX\t_\tCase=Nom\nb\tb\tX\tCase=Nom\n", ":2: this line has 4 columns"),
        (b"a\tX\ta\nb\tX\tb\n", ":1: the UPOS are in column 2"),
        (b"form\tfeats\na\tCase=Nom\n", ":1: the header names no column UPOS"),
        (b"N;PL\tdogs\tdog\n", ":1: UniMorph's columns are"),
        (b"dog<n>:perro<n>\n", ":1: expected a form, a colon"),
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
        let unaware = Jackknifed::new(&lexicon, &train, &[]).without_fold(held);
        let is_known = |form: &str| !unaware.forms.get(form).is_empty();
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
    assert_eq!(jackknifed.without_fold(&train).forms.get("sofa").len(), 1);
}
