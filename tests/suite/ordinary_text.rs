//! The built-in model on text as people type it. The cases are model-written and model-labelled.

use dyparse::{Annotator, Model, ParseOptions, Sentence, Word};

use crate::common::input;

#[test]
fn the_built_in_model_finds_sentences_words_lemmas_and_relations() {
    let annotator = Annotator::new(&Model::english().unwrap(), ParseOptions::default()).unwrap();
    let cases = std::fs::read_to_string(input("ordinary-text.tsv")).unwrap();
    for case in cases.lines().skip(1) {
        let [_, text, check, right] = case.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{case:?} has not four columns");
        };
        let sentences = annotator.parse(&text.replace("\\n", "\n")).unwrap();
        let words = || sentences.iter().flat_map(Sentence::words);
        let found: Vec<String> = match check {
            "sentences" => vec![Vec::from_iter(sentences.iter().map(Sentence::text)).join(" ‖ ")],
            "words" => words().map(Word::form).map(String::from).collect(),
            "relations" => words().map(|it| format!("{}/{}", it.form(), it.deprel())).collect(),
            _ => words().map(|word| format!("{}/{}", word.form(), word.lemma())).collect(),
        };
        let wanted = if check == "sentences" { vec![right] } else { right.split(' ').collect() };
        assert!(wanted.iter().all(|part| found.contains(&part.to_string())), "{text}: {found:?}");
    }
}
