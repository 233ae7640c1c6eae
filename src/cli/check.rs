//! `dyparse check`

use std::io;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use dyparse::inspect::{Compliance, Literals, Stage};
use dyparse::validate::Validator;
use dyparse::{
    Constraints, Consumer, Error, Grammar, InputFormat, Program, Reader, Survey, Templates,
};
use strum::VariantNames;

use super::inputs::{self, Input, InputArgs};
use super::options::one_of;
use super::progress::Progress;
use super::streams;
use crate::parser::GraphParser;

/// Find the mistakes in grammars, template files, constraints and treebanks, without training
///
/// Grammars and beam templates that are named together are checked with each other, and otherwise
/// with the defaults. The labels, tags and features that they name are looked for in the treebanks.
/// For constraints, it also counts the trees that break each.
///
/// With --ud, it checks CoNLL-U files as UD's official validator does at its levels 1 to 3.
#[derive(clap::Args)]
pub struct Args {
    /// A .rules file, a .feat file, the name of a shipped one, or else a treebank
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,
    /// Report all that makes the files invalid UD, and exit with 1 if there is an error
    #[arg(long, conflicts_with_all = ["consumer", "emit", "encoding"])]
    ud: bool,
    /// What the templates are for [default: inferred from the names they use]
    #[arg(long = "for", value_name = "CONSUMER", value_parser = one_of::<Consumer>())]
    consumer: Option<Consumer>,
    /// Instead, print stages of the rule compiler, as in --emit=guards,machine [default: all]
    #[arg(long, value_name = "STAGE,...", num_args = 0.., require_equals = true, value_delimiter = ',')]
    #[arg(value_parser = one_of::<Stage>(), default_missing_values = Stage::VARIANTS)]
    emit: Vec<Stage>,
    #[command(flatten)]
    reading: InputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        if self.ud {
            return self.validate();
        }
        let (mut grammars, mut templates, mut treebanks) = (Vec::new(), Vec::new(), Vec::new());
        let mut constraints = Vec::new();
        for name in self.files.iter().map(String::as_str) {
            let lower = name.to_ascii_lowercase();
            let mut shipped_rules = Grammar::shipped().chain(Constraints::shipped());
            if lower.ends_with(".rules") || shipped_rules.any(|known| known == name) {
                let program = &Program::named(name);
                if Constraints::are_in(program) {
                    constraints.push((name, Constraints::load(program)?));
                } else {
                    grammars.push((name, Grammar::load(program)?));
                }
            } else if lower.ends_with(".feat") || Templates::shipped().any(|known| known == name) {
                templates.push((name, Templates::load(&Program::named(name))?));
            } else {
                treebanks.push(name);
            }
        }
        if !self.emit.is_empty() {
            ensure!(grammars.len() == self.files.len(), "--emit is for grammars alone");
            for (name, grammar) in &grammars {
                for &stage in &self.emit {
                    streams::print(format_args!("== {name}: {stage}\n{}", grammar.emit(stage)?))?;
                }
            }
            return Ok(());
        }
        let mut faulty = Vec::new();
        for (name, grammar) in &grammars {
            let report = grammar.check()?;
            streams::print(format_args!("== {name}\n{report}"))?;
            faulty.extend((!report.is_sound()).then_some(*name));
        }
        let of_templates = templates.iter().map(|(_, file)| file.literals());
        let of_grammars = grammars.iter().map(|(_, grammar)| Ok(grammar.literals()));
        let mut literals = of_grammars.chain(of_templates).collect::<Result<Vec<_>, _>>()?;
        self.check_templates(templates, grammars)?;
        for (name, file) in &constraints {
            streams::print(format_args!("== {name}\n{file}"))?;
            literals.push(file.literals());
        }
        for name in treebanks {
            faulty
                .extend((!self.check_treebank(name, &mut literals, &constraints)?).then_some(name));
        }
        for warning in literals.iter().flat_map(Literals::warnings) {
            streams::print(format_args!("warning: {warning}\n"))?;
        }
        ensure!(faulty.is_empty(), "the check failed for {}", faulty.join(", "));
        Ok(())
    }

    /// Checks the files as the parts of one UD treebank.
    fn validate(&self) -> anyhow::Result<()> {
        let paths = Vec::from_iter(self.files.iter().map(PathBuf::from));
        inputs::check(&paths)?;
        let mut validator = Validator::new(|finding| {
            streams::print(format_args!("{finding}\n"))
                .map_err(|error| Error::Invalid(error.to_string()))
        })?;
        for path in &paths {
            if streams::is_standard(path) {
                validator.check(io::stdin(), "<stdin>")?;
            } else {
                validator.check_file(path)?;
            }
        }
        let totals = validator.finish()?;
        ensure!(totals.is_valid(), "not valid UD: {totals}");
        streams::print(format_args!("valid UD: {totals}\n"))
    }

    /// Reports on a treebank, and says whether all its sentences can be read and are trees.
    fn check_treebank(
        &self,
        name: &str,
        literals: &mut [Literals],
        constraints: &[(&str, Constraints)],
    ) -> anyhow::Result<bool> {
        let Input { text, name: file } = self.reading.open(Path::new(name))?;
        let progress = Progress::default();
        let reader = Reader::new(text, &file, InputFormat::Conllu, &progress)?;
        let mut counts: Vec<_> =
            constraints.iter().map(|(_, file)| Compliance::new(file)).collect();
        let mut failure = None;
        let survey = Survey::of(reader.inspect(|sentence| {
            if let (Ok(sentence), None) = (sentence, &failure) {
                literals.iter_mut().for_each(|program| program.observe(sentence));
                failure = counts.iter_mut().find_map(|count| count.observe(sentence).err());
            }
        }))?;
        failure.map_or(Ok(()), Err)?;
        streams::print(format_args!("== {file}\n{survey}"))?;
        for ((rules, _), count) in constraints.iter().zip(counts) {
            streams::print(format_args!("== {file}, with {rules}\n{count}"))?;
        }
        Ok(survey.faults().is_empty())
    }

    /// Checks beam templates with each grammar. The default stands in for whichever was not named.
    fn check_templates(
        &self,
        mut files: Vec<(&str, Templates)>,
        mut grammars: Vec<(&str, Grammar)>,
    ) -> anyhow::Result<()> {
        let consumer = |file: &Templates| self.consumer.map_or_else(|| file.consumer(), Ok);
        let consumers = files.iter().map(|(_, file)| consumer(file));
        let mut consumers = consumers.collect::<Result<Vec<_>, _>>()?;
        if grammars.is_empty() {
            let for_graphs = files.iter().any(|(_, file)| file.reads_basic_tree());
            let name = if for_graphs { GraphParser::GRAMMAR } else { Grammar::DEFAULT };
            grammars.push((name, Grammar::load(&Program::named(name))?));
        } else if !consumers.contains(&Consumer::Beam) {
            let name = if grammars.iter().all(|(_, it)| it.is_graph()) {
                GraphParser::FEATURES
            } else {
                Templates::DEFAULT
            };
            files.push((name, Templates::load(&Program::named(name))?));
            consumers.push(Consumer::Beam);
        }
        for ((name, templates), consumer) in files.iter().zip(consumers) {
            if consumer != Consumer::Beam {
                streams::print(format_args!("== {name}, for the {consumer} model\n"))?;
                let count = templates.check(consumer, &grammars[0].1)?;
                streams::print(format_args!("distinct templates: {count}\n"))?;
                continue;
            }
            for (grammar_name, grammar) in &grammars {
                streams::print(format_args!("== {name}, for the beam with {grammar_name}\n"))?;
                streams::print(templates.signature(grammar)?)?;
            }
        }
        Ok(())
    }
}
