//! Annotates a text of any size on all cores, from standard input to CoNLL-U on standard output.
//!
//! Run it with `cargo run --release --example stream_corpus < book.txt`.

use std::io::{BufReader, stdin, stdout};

use dyparse::{Annotator, InputFormat, Model, OutputFormat, ParseOptions, Silent, Summary, Writer};

fn main() -> dyparse::Result<()> {
    let annotator = Annotator::new(&Model::english()?, ParseOptions::default())?;
    let (format, mut summary) = (OutputFormat::Conllu, Summary::default());
    let mut writer = Writer::new(stdout(), "<stdout>", format);
    annotator.stream(
        BufReader::new(stdin()),
        "<stdin>",
        InputFormat::Text,
        &mut summary,
        &Silent,
        // This runs on all threads at once, so it is the place for work such as rendering.
        |sentence| format.render(&sentence),
        // This gets the results one at a time, in the order of the input.
        |rendered| writer.write_rendered(&rendered),
    )?;
    writer.finish()?;
    eprintln!("sentences: {}, words: {}", summary.sentences, summary.words);
    Ok(())
}
