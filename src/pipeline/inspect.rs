//! Looks inside the parse of one sentence.

use super::Annotator;
use super::backend::Backend;
use super::findings::Findings;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::parser::beam;
use crate::progress::Silent;

impl Annotator {
    /// The beam step by step, as `dyparse trace` prints it. If `sentence` has a tree, it shows where
    /// that tree's derivation is lost.
    pub fn trace(&self, sentence: &Sentence) -> Result<String> {
        self.beam_parser("trace")?.trace(&self.tagged(sentence)?, &self.request())
    }

    /// Which templates and values decide the arc to the word with the ID `word`, as
    /// `dyparse explain` prints it. The `features` that weigh most are listed.
    pub fn explain(&self, sentence: &Sentence, word: usize, features: usize) -> Result<String> {
        let length = sentence.words.len();
        let Some(index) = word.checked_sub(1).filter(|&index| index < length) else {
            return Err(Error::Invalid(format!(
                "there is no word {word}: the sentence has {length}"
            )));
        };
        let (parser, sentence) = (self.one_parser("explain")?, self.tagged(sentence)?);
        let mut parsed = sentence.clone();
        parser.parse(&mut parsed, &self.request(), None, &mut Default::default(), &Silent)?;
        let head = parsed.name_word(parsed.words[index].head.unwrap_or(0));
        let mut text =
            format!("{} is {} of {head}\n", parsed.name_word(word), parsed.words[index].deprel);
        let explanations = parser.explain(&sentence, index, &self.request())?;
        if explanations.is_empty() {
            text += "No transition attached it: the parse was completed into a tree.\n";
        }
        text.extend(explanations.iter().map(|explanation| format!("\n{explanation:.features$}")));
        Ok(text)
    }

    /// The sentence with the tags that the parser will read.
    fn tagged(&self, sentence: &Sentence) -> Result<Sentence> {
        let (mut sentence, mut findings) = (sentence.clone(), Findings::of(sentence));
        self.with_worker(|worker| {
            self.check_and_tag(&mut sentence, worker, &Silent)?;
            for parts in self.parser_parts() {
                parts.clusters.assign(&mut sentence);
                self.replace_unknown_tags(parts, &mut sentence, &mut findings, worker);
            }
            self.check_tags(&findings)
        })?;
        Ok(sentence)
    }

    fn one_parser(&self, purpose: &str) -> Result<&Backend> {
        match self.parsers().collect::<Vec<_>>()[..] {
            [parser] => Ok(parser),
            [] => Err(Error::Invalid(format!("{purpose} needs a model with a parser"))),
            _ => Err(Error::Invalid(format!("{purpose} needs one model, not a blend"))),
        }
    }

    pub(super) fn beam_parser(&self, purpose: &str) -> Result<&beam::Parser> {
        match self.one_parser(purpose)? {
            Backend::Beam(parser) => Ok(parser),
            _ => Err(Error::Invalid(format!(
                "{purpose} needs the forest of the beam back end; this model has mst"
            ))),
        }
    }
}
