//! What `dyparse info` shows of a model.

use std::fmt;

use super::Model;
use crate::config::Step;
use crate::parser::Parser;
use crate::stored::FORMAT;

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, record) = (&self.0, &self.0.record);
        writeln!(f, "format     {}", parts.format.unwrap_or(FORMAT))?;
        writeln!(f, "made by    dyparse {}", record.version)?;
        if let Some(language) = &record.language {
            writeln!(f, "language   {language}")?;
        }
        writeln!(f, "data       {} sentences, {} words", record.sentences, record.words)?;
        for credit in &record.credits {
            writeln!(f, "{credit}")?;
        }
        if record.model_labelled_words > 0 {
            writeln!(f, "taught by  {} model-labelled words", record.model_labelled_words)?;
        }
        for encoder in self.encoders() {
            writeln!(f, "encoder    {encoder}")?;
        }
        writeln!(f, "seed       {}", record.seed)?;
        if !parts.clusters.is_empty() {
            writeln!(f, "clusters   {} words", parts.clusters.len())?;
        }
        if let Some(words) = parts.tagger.as_ref().and_then(|tagger| tagger.attested().text) {
            writeln!(f, "plain text {} different words", words.len())?;
        }
        for step in self.steps() {
            let sources = parts.sources().into_iter().filter(|(other, _)| *other == step);
            let mut facts: Vec<_> =
                sources.map(|(_, sources)| sources.name(0).to_owned()).collect();
            if step == Step::Parser {
                facts.extend(parts.parser.as_deref().map(Parser::describe));
                facts.extend(parts.constraints.as_ref().map(|constraints| constraints.describe()));
            } else if step == Step::Tokenizer && parts.splitter.is_some() {
                facts.push("sentences found jointly with parsing".to_owned());
            }
            let weights = parts.network(step).map(|network| network.size());
            facts.extend(weights.map(|weights| format!("a network of {weights} weights")));
            writeln!(f, "{step:10} {}", facts.join(", "))?;
        }
        write!(f, "\n{}", record.settings)
    }
}
