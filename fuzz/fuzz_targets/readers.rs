//! Every reader, in one target so that the crate is built once. The first byte picks the reader, unless
//! the variable `READER` does.

#![no_main]

mod models;

use strum::VariantNames;
use std::convert::identity;
use std::io::Write;
use std::sync::LazyLock;

use dyparse::{Annotator, Config, Grammar, InputFormat, OutputFormat, ParseOptions, Program};
use dyparse::{Query, Reader, Sentence, Silent, inspect::Stage, Summary, Survey, Templates, parse_conllu};

static SAMPLE: LazyLock<Vec<Sentence>> = LazyLock::new(|| {
    parse_conllu(include_str!("../../tests/fixtures/inputs/nonprojective.conllu")).unwrap()
});

static ONLY_READER: LazyLock<Option<u8>> = LazyLock::new(|| std::env::var("READER").ok()?.bytes().next());

libfuzzer_sys::fuzz_target!(init: models::prepare(), |input: &[u8]| {
    let Some((reader, bytes)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    let outcome = match ONLY_READER.unwrap_or(*reader) {
        b'c' => conllu(bytes),
        b't' => raw_text(bytes),
        b'j' => document(bytes, InputFormat::Jsonl),
        b'd' => document(bytes, InputFormat::Csv).and(document(bytes, InputFormat::Tsv)),
        b'x' => document(bytes, InputFormat::Xml),
        b'h' => document(bytes, InputFormat::Html),
        b'k' => document(bytes, InputFormat::Markdown),
        b'r' => rules(&text),
        b'f' => templates(&text),
        b'l' => lexicon(bytes),
        b'v' => dyparse::read_vectors(bytes),
        b's' => settings(&text),
        b'm' => models::forged(bytes),
        _ => Ok(()),
    };
    // Wording a refusal quotes the input, so it can go wrong as well.
    drop(outcome.map_err(|error| error.to_string()));
});

/// Whatever is written as CoNLL-U can be read again.
fn write(sentences: &[Sentence]) -> dyparse::Result<()> {
    let written = OutputFormat::Conllu.document(sentences)?;
    assert_eq!(parse_conllu(&written).unwrap().len(), sentences.len());
    OutputFormat::VARIANTS
        .iter()
        .try_for_each(|name| name.parse::<OutputFormat>().unwrap().document(sentences).map(drop))
}

fn conllu(bytes: &[u8]) -> dyparse::Result<()> {
    let read = |format| Reader::new(bytes, "input", format, &Silent);
    Survey::of(read(InputFormat::Conllu)?)?.to_string();
    for format in [InputFormat::Horizontal, InputFormat::Vertical] {
        read(format)?.for_each(drop);
    }
    let sentences: Vec<_> = read(InputFormat::Conllu)?.flatten().collect();
    write(&sentences)?;
    static GRAPHS: LazyLock<Grammar> = LazyLock::new(|| Grammar::load(&Program::named("enhanced")).unwrap());
    drop(GRAPHS.coverage(&sentences));
    dyparse::evaluate(&sentences, &sentences).map(drop)
}

fn raw_text(bytes: &[u8]) -> dyparse::Result<()> {
    let mut options = ParseOptions::default();
    (options.ranges, options.skip_errors, options.threads) = (true, true, Some(1));
    options.interactive = bytes.len().is_multiple_of(3);
    let annotator = Annotator::new(&models::LINEAR, options)?;
    let format = if bytes.len().is_multiple_of(2) { InputFormat::Text } else { InputFormat::Lines };
    let (summary, check) = (&mut Summary::default(), |sentence| write(&[sentence]));
    annotator.stream(bytes, "input", format, summary, &Silent, identity, check)
}

/// Offsets into markup lead to whole characters of the source.
fn document(bytes: &[u8], format: InputFormat) -> dyparse::Result<()> {
    let mut options = ParseOptions::default();
    (options.ranges, options.skip_errors, options.threads) = (true, true, Some(1));
    options.only = Some(vec![dyparse::Step::Tokenizer]);
    let is_markup = matches!(format, InputFormat::Xml | InputFormat::Html | InputFormat::Markdown);
    options.fields.keep.extend((!is_markup && bytes.len().is_multiple_of(2)).then(|| "id".into()));
    let check = |sentence: Sentence| {
        for word in sentence.words().iter().filter(|_| is_markup) {
            let (chars, span) = (word.span().unwrap(), word.byte_span().unwrap());
            let count = |end| {
                let chunks = bytes[..end].utf8_chunks();
                chunks.map(|it| it.valid().chars().count() + it.invalid().len()).sum::<usize>()
            };
            assert_eq!((count(span.start), count(span.end)), (chars.start, chars.end));
            assert!(span.start < span.end);
        }
        OutputFormat::Csv.document([&sentence])?;
        assert_eq!(parse_conllu(&sentence.to_string()).unwrap().len(), 1);
        Ok(())
    };
    let annotator = Annotator::new(&models::LINEAR, options)?;
    annotator.stream(bytes, "input", format, &mut Summary::default(), &Silent, identity, check)
}

fn rules(text: &str) -> dyparse::Result<()> {
    if let Ok(query) = Query::new(text, None) {
        query.answers(&SAMPLE[0])?;
    }
    if let Ok(constraints) = dyparse::Constraints::load(&Program::text(text)) {
        constraints.violations(&SAMPLE[0])?;
    }
    let grammar = Grammar::load(&Program::text(text))?;
    grammar.emit(Stage::Guards)?;
    grammar.emit(Stage::Machine)?;
    Templates::load(&Program::named("minimal"))?.signature(&grammar)?;
    grammar.coverage(&SAMPLE).map(drop)
}

fn templates(text: &str) -> dyparse::Result<()> {
    static GRAMMAR: LazyLock<Grammar> =
        LazyLock::new(|| Grammar::load(&Program::named(Grammar::DEFAULT)).unwrap());
    let templates = Templates::load(&Program::text(text))?;
    templates.check(templates.consumer()?, &GRAMMAR).map(drop)
}

/// The bytes serve as the lexicon, and then as its bilingual word list too.
fn lexicon(bytes: &[u8]) -> dyparse::Result<()> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    dyparse::io::lexicon_table(&[file.path()], None, &Silent)?;
    dyparse::io::lexicon_table(&[file.path()], Some(file.path()), &Silent).map(drop)
}

fn settings(text: &str) -> dyparse::Result<()> {
    Config::from_toml(&Config::from_toml(text)?.to_toml()?).unwrap();
    Ok(())
}
