//! What the parameters of `/process` ask for.

use super::Refusal;
use super::form::Form;
use crate::{InputFormat, OutputFormat, ParseOptions, Step};

/// The widest beam that a client may ask for.
const MAX_BEAM: usize = 64;

pub(super) struct Job {
    pub(super) data: String,
    pub(super) model: Option<String>,
    pub(super) input: InputFormat,
    pub(super) output: OutputFormat,
    pub(super) choices: Choices,
}

/// The part of a job that needs an annotator of its own.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Choices {
    tagger: bool,
    parser: bool,
    ranges: bool,
    normalized_spaces: bool,
    confidence: bool,
    beam: Option<usize>,
}

impl Choices {
    pub(super) fn confident() -> Self {
        Self { parser: true, confidence: true, ..Self::default() }
    }

    pub(super) fn options(&self) -> ParseOptions {
        let steps = [self.tagger.then_some(Step::Tagger), self.parser.then_some(Step::Parser)];
        ParseOptions {
            only: Some(steps.into_iter().flatten().collect()),
            retag: self.tagger,
            ranges: self.ranges,
            normalized_spaces: self.normalized_spaces,
            confidence: self.confidence,
            beam: self.beam,
            threads: Some(1),
            ..ParseOptions::default()
        }
    }
}

impl Job {
    pub(super) fn new(mut form: Form) -> Result<Self, Refusal> {
        let data = form.take("data").ok_or_else(|| Refusal::bad("`data` is missing"))?;
        let [tokenizer, tagger, parser] = ["tokenizer", "tagger", "parser"].map(|s| form.take(s));
        let mut named = |name| form.take(name).filter(|value| !value.is_empty());
        // Clients send their default `input` along with `tokenizer`, which overrides it.
        let mut input = match (&tokenizer, named("input")) {
            (Some(_), _) => InputFormat::Text,
            (None, name) => name.map_or(Ok(InputFormat::Conllu), |name| name.parse())?,
        };
        let output = match named("output").as_deref() {
            None => OutputFormat::Conllu,
            Some("plaintext") => OutputFormat::Text,
            Some(name) => name.parse()?,
        };
        let mut choices =
            Choices { tagger: tagger.is_some(), parser: parser.is_some(), ..Choices::default() };
        for option in options(&tokenizer) {
            match option {
                ("presegmented", "" | "1") => input = InputFormat::Lines,
                ("ranges", "" | "1") => choices.ranges = true,
                ("normalized_spaces", "" | "1") => choices.normalized_spaces = true,
                _ => {
                    return Err(unknown(
                        option,
                        "tokenizer",
                        "presegmented, ranges, normalized_spaces",
                    ));
                }
            }
        }
        if let Some(option) = options(&tagger).next() {
            return Err(unknown(option, "tagger", "no options"));
        }
        for option in options(&parser) {
            match option {
                ("confidence", "" | "1") => choices.confidence = true,
                ("beam_search", width) => choices.beam = Some(beam(width)?),
                _ => return Err(unknown(option, "parser", "confidence, beam_search=N")),
            }
        }
        Ok(Self { data, model: named("model"), input, output, choices })
    }
}

/// The names and values in `a;b=1`.
fn options(step: &Option<String>) -> impl Iterator<Item = (&str, &str)> {
    let options = step.as_deref().unwrap_or_default().split(';').map(str::trim);
    options.filter(|text| !text.is_empty()).map(|text| text.split_once('=').unwrap_or((text, "")))
}

fn unknown((name, value): (&str, &str), step: &str, known: &str) -> Refusal {
    let equals = if value.is_empty() { "" } else { "=" };
    Refusal::bad(format!("unknown option `{name}{equals}{value}`; `{step}` takes {known}"))
}

fn beam(width: &str) -> Result<usize, Refusal> {
    (width.parse().ok().filter(|width| (1..=MAX_BEAM).contains(width)))
        .ok_or_else(|| Refusal::bad(format!("`beam_search` must be from 1 to {MAX_BEAM}")))
}
