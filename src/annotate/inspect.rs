//! Looks inside the parser: at its search and its choices in one sentence, and at its weights.

use super::Annotator;
use super::parse::request;
use super::pipeline::Pipeline;
use super::record::{ParserInput, Record};
use super::steps::refuse;
use crate::corpus::{Sentence, count_words};
use crate::error::{Error, Result};
use crate::linear::{TemplateWeights, WeightTally};
use crate::progress::{Observer, Silent};

/// A view of the weights reads about this many words at most, spread evenly over the sentences.
const MAX_TALLIED_WORDS: usize = 50_000;

impl Annotator {
    /// The beam step by step, as `dyparse trace` prints it. If `sentence` has a tree, it shows where
    /// that tree's derivation is lost.
    pub fn trace(&self, sentence: &Sentence) -> Result<String> {
        let Pipeline { steps, options, .. } = &self.pipeline;
        let parser = steps.only_beam().map_err(refuse("trace"))?;
        let (read, input) = self.parser_input(sentence)?;
        let mut text =
            parser.trace(&read, &request(&steps.parsers[0], &input, options, &Silent))?;
        if let Some(graph) = &steps.graph {
            let mut tree = sentence.clone();
            self.annotate(&mut tree)?;
            text += &format!(
                "\nThe graph, from the parser's tree:\n{}",
                graph.trace(&tree, sentence, &Silent)?
            );
        }
        Ok(text)
    }

    /// Which templates and values decide the arc to the word with the ID `word` (from 1), as `dyparse
    /// explain` prints it. `features` is how many of the heaviest features are listed.
    pub fn explain(&self, sentence: &Sentence, word: usize, features: usize) -> Result<String> {
        let length = sentence.words.len();
        let Some(index) = word.checked_sub(1).filter(|&index| index < length) else {
            let message = format!("there is no word {word}: the sentence has {length}");
            return Err(Error::Invalid(message));
        };
        let step = self.pipeline.steps.only_parser().map_err(refuse("explain"))?;
        let mut finished = sentence.clone();
        let (sentence, input) = self.parser_input(sentence)?;
        let request = request(step, &input, &self.pipeline.options, &Silent);
        let mut parsed = sentence.clone();
        step.parser.parse(&mut parsed, &request, &mut Default::default())?;
        let head = parsed.name_word(parsed.words[index].head.unwrap_or(0));
        let mut text =
            format!("{} is {} of {head}\n", parsed.name_word(word), parsed.words[index].deprel);
        self.annotate(&mut finished)?;
        let (chosen, last) = (&parsed.words[index], &finished.words[index]);
        if (chosen.head, &chosen.deprel) != (last.head, &last.deprel) {
            let head = finished.name_word(last.head.unwrap_or(0));
            text += &format!(
                "To keep the constraints, the output has it as {} of {head}.\n",
                last.deprel
            );
        }
        let explanations = step.parser.explain(&sentence, index, &request)?;
        if explanations.is_empty() {
            text += "No transition attached it: the parse was completed into a tree.\n";
        }
        text.extend(explanations.iter().map(|explanation| format!("\n{explanation:.features$}")));
        if let Some(graph) = &self.pipeline.steps.graph {
            text += &format!("\nIn the graph, it has {}\n", last.deps);
            let explanations = graph.explain(&finished, index, &Silent)?;
            text.extend(
                explanations.iter().map(|explanation| format!("\n{explanation:.features$}")),
            );
        }
        Ok(text)
    }

    /// What the parser has learned for each template, with its `strongest` features, as `dyparse weights`
    /// prints it. It covers the features that occur in `sentences`, which are ideally the training data.
    pub fn template_weights(
        &self,
        sentences: &[Sentence],
        strongest: usize,
        observer: &dyn Observer,
    ) -> Result<TemplateWeights> {
        let step = self.pipeline.steps.only_parser().map_err(refuse("a view of the weights"))?;
        let worker = &mut Default::default();
        let tally = tally_sample(sentences, strongest, observer, |sentence, tally| {
            let (sentence, input) = self.parser_input(sentence)?;
            let request = request(step, &input, &self.pipeline.options, observer);
            step.parser.tally_weights(&sentence, &request, worker, tally)
        })?;
        Ok(tally.finish(step.parser.feature_count()))
    }

    /// Like [`template_weights`](Self::template_weights), for the parser of enhanced graphs.
    pub fn graph_weights(
        &self,
        sentences: &[Sentence],
        strongest: usize,
        observer: &dyn Observer,
    ) -> Result<TemplateWeights> {
        let Some(graph) = &self.pipeline.steps.graph else {
            return Err(Error::Invalid("the model has no parser of graphs".into()));
        };
        let worker = &mut Default::default();
        let tally = tally_sample(sentences, strongest, observer, |sentence, tally| {
            let mut tree = sentence.clone();
            self.annotate(&mut tree)?;
            graph.tally_weights(&tree, observer, worker, tally)
        })?;
        Ok(tally.finish(graph.beam().size()))
    }

    /// The sentence with the tags that the only parser reads, and the rest of that parser's input.
    fn parser_input(&self, sentence: &Sentence) -> Result<(Sentence, ParserInput)> {
        let mut batch = [Ok(Record::new(sentence.clone()))];
        self.pipeline.prepare(&mut batch, &mut self.pipeline.lend_worker().worker, &Silent);
        let [record] = batch;
        let Record { sentence, findings, mut parser_inputs, .. } = record?;
        self.pipeline.check_tags(&findings)?;
        let mut input =
            parser_inputs.pop().ok_or(Error::Invalid("the sentence has no words".into()))?;
        Ok((input.retagged.take().unwrap_or(sentence), input))
    }
}

/// Lets `add` tally the weights of each sentence in an even sample of `sentences`.
fn tally_sample(
    sentences: &[Sentence],
    strongest: usize,
    observer: &dyn Observer,
    mut add: impl FnMut(&Sentence, &mut WeightTally) -> Result<()>,
) -> Result<WeightTally> {
    let mut tally = WeightTally::new(strongest);
    let stride = count_words(sentences).div_ceil(MAX_TALLIED_WORDS).max(1);
    for (index, sentence) in sentences.iter().enumerate().step_by(stride) {
        observer.advance("weights", index, sentences.len())?;
        add(sentence, &mut tally)?;
    }
    observer.advance("weights", 1, 1)?;
    Ok(tally)
}
