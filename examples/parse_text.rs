//! Parses raw text with the built-in English model, and finds each word in the text again.
//!
//! Run it with `cargo run --release --example parse_text`.

use dyparse::{Annotator, Model, ParseOptions};

fn main() -> dyparse::Result<()> {
    // An annotator keeps its buffers, so make one and use it for all texts and threads.
    let mut options = ParseOptions::default();
    options.confidence = true;
    let annotator = Annotator::new(&Model::english()?, options)?;

    let text = "The café opens at nine. Zoë doesn't like it.";
    for sentence in annotator.parse(text)? {
        for word in sentence.words() {
            let bytes = word.byte_span().expect("words of raw text have spans");
            let head = match word.head() {
                Some(id @ 1..) => sentence.words()[id - 1].form(),
                _ => "the sentence",
            };
            let confidence = word.confidence().unwrap_or_default();
            println!(
                "{:8} in {:?} at bytes {bytes:?} is {} of {head} ({confidence:.2})",
                word.form(),
                &text[bytes.clone()],
                word.deprel(),
            );
        }
        println!();
    }
    Ok(())
}
