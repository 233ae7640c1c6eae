//! Whole trainings under conditions that only the crate itself can set up.

use std::sync::atomic::Ordering;

use super::Trainer;
use crate::annotate::{Annotator, ParseOptions, Summary};
use crate::config::{Config, Program};
use crate::corpus::{InputFormat, read_conllu};
use crate::progress::Silent;
use crate::simd::IS_BASELINE_FORCED;
use crate::transition::Grammar;

/// The file of a model that is trained with `settings`, and its output for a text of several batches.
fn train_and_parse(settings: &str, threads: usize, is_baseline: bool) -> (Vec<u8>, String) {
    IS_BASELINE_FORCED.store(is_baseline, Ordering::Relaxed);
    let [train, dev] = ["train", "test"]
        .map(|part| read_conllu(format!("data/sample-{part}.conllu"), &Silent).unwrap());
    let text =
        String::from_iter(train.iter().chain(&dev).map(|sentence| sentence.text() + " ")).repeat(5);
    let config = Config::from_toml(&format!("epochs = 2\n{settings}")).unwrap();
    let model = Trainer::new(config, train).dev(dev).threads(threads).train(&Silent).unwrap();
    let options = ParseOptions { threads: Some(threads), ..ParseOptions::default() };
    let (mut output, mut summary) = (String::new(), Summary::default());
    let write = |sentence: String| {
        output += &sentence;
        Ok(())
    };
    let (annotator, format) = (Annotator::new(&model, options).unwrap(), InputFormat::Text);
    annotator
        .stream(text.as_bytes(), "", format, &mut summary, &Silent, |tree| tree.to_string(), write)
        .unwrap();
    assert!(summary.words > 2000, "{} words are too few for three threads", summary.words);
    IS_BASELINE_FORCED.store(false, Ordering::Relaxed);
    (model.to_bytes().unwrap(), output)
}

#[test]
fn invariant_5_models_and_output_depend_neither_on_threads_nor_on_vector_instructions() {
    // The general engine is slow to train, so one of its grammars stands for all.
    let is_general = |name: &str| Grammar::load(&Program::named(name)).unwrap().is_general();
    let names = Grammar::shipped().filter(|name| !is_general(name)).chain(["spine"]);
    let grammars = names.map(|name| format!("grammar = '{name}'"));
    for settings in grammars.chain(["backend = 'mst'\njoint_segmentation = true".to_owned()]) {
        let (model, output) = train_and_parse(&settings, 1, false);
        for (change, threads, is_baseline) in
            [("threads", 3, false), ("vector instructions", 1, true)]
        {
            let other = train_and_parse(&settings, threads, is_baseline);
            assert!(other.0 == model, "{settings}: the model depends on the {change}");
            assert!(other.1 == output, "{settings}: the output depends on the {change}");
        }
    }
}
