//! Builds a sentence from another tokenizer's words, and lists its best trees with their scores.
//!
//! Run it with `cargo run --release --example own_tokens`.

use dyparse::{Annotator, Model, ParseOptions, Sentence};

fn main() -> dyparse::Result<()> {
    let mut sentence = Sentence::from_forms("I ca n't see the man with a telescope".split(' '));
    sentence.add_multiword(1..3, "can't")?;
    sentence.set_comment("sent_id", "telescope-1")?;

    let mut options = ParseOptions::default();
    options.k_best = Some(3);
    let annotator = Annotator::new(&Model::english()?, options)?;
    let trees = annotator.scored_trees(&sentence)?;
    for (tree, score) in &trees {
        let telescope = &tree.words()[8];
        println!("{score:7.1}  telescope is {} of word {:?}", telescope.deprel(), telescope.head());
    }
    // A sentence displays as CoNLL-U.
    println!("\n{}", trees[0].0);
    Ok(())
}
