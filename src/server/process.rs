//! The route `/process`: translates UDPipe's parameters into the library's options, and annotates.

use super::form::Form;
use super::output::{Document, Format};
use super::refusal::Refusal;
use crate::annotate::{Annotator, ParseOptions, Summary};
use crate::config::Step;
use crate::corpus::{InputFormat, Sentence, SkippedComments, Word, detect_conllu};
use crate::error::Error;
use crate::model::Model;
use crate::progress::Observer;

/// The widest beam that a client may ask for.
const MAX_BEAM: usize = 64;

pub(super) struct ProcessRequest {
    data: String,
    pub(super) model: Option<String>,
    input: InputFormat,
    output: Format,
    /// The steps whose columns the client asked for.
    steps: Vec<Step>,
    /// Whether the client asked for sentences to be found jointly with parsing.
    joint: bool,
    pub(super) options: ParseOptions,
    /// The options of UDPipe that the client gave, and that have no effect in dyparse.
    ignored: Vec<String>,
}

impl ProcessRequest {
    pub(super) fn new(mut form: Form) -> Result<Self, Refusal> {
        let data = form.take("data").ok_or_else(|| Refusal::bad("`data` is missing"))?;
        let tokenizer = form.take("tokenizer");
        let [tagger, parser] =
            ["tagger", "parser"].map(|step| form.take(step).filter(|value| value != "none"));
        let [model, input, output] = ["model", "input", "output"]
            .map(|name| form.take(name).filter(|value| !value.is_empty()));
        let steps = [tagger.as_ref().map(|_| Step::Tagger), parser.as_ref().map(|_| Step::Parser)];
        let retag = tagger.is_some();
        let mut request = Self {
            data,
            model,
            input: InputFormat::Conllu,
            output: Format::new(output.as_deref().unwrap_or("conllu"))?,
            steps: steps.into_iter().flatten().collect(),
            joint: false,
            options: ParseOptions { retag, threads: Some(1), ..ParseOptions::default() },
            ignored: Vec::new(),
        };
        // Clients send their default `input` along with `tokenizer`, which overrides it.
        match (tokenizer, input) {
            (Some(tokenizer), _) => request.set_tokenizer(&tokenizer)?,
            (None, Some(input)) => request.set_input(&input)?,
            (None, None) => {}
        }
        if let Some(option) = options(&tagger.unwrap_or_default()).next() {
            return Err(unknown_option(option, "tagger", "no options"));
        }
        request.set_parser(&parser.unwrap_or_default())?;
        Ok(request)
    }

    fn set_input(&mut self, value: &str) -> Result<(), Refusal> {
        match value.split_once('=').unwrap_or((value, "")) {
            ("tokenizer" | "tokenize" | "generic_tokenizer", list) => self.set_tokenizer(list)?,
            (name, "") | (name @ "conllu", "v1" | "v2") => self.input = name.parse()?,
            _ => self.input = value.parse()?,
        }
        Ok(())
    }

    fn set_tokenizer(&mut self, list: &str) -> Result<(), Refusal> {
        self.input = InputFormat::Text;
        for option in options(list) {
            match option {
                ("presegmented", "" | "1") => self.input = InputFormat::Lines,
                ("ranges", "" | "1") => self.options.ranges = true,
                ("normalized_spaces", "" | "1") => self.options.normalized_spaces = true,
                ("joint_with_parsing", "" | "1") => self.joint = true,
                (
                    name @ ("joint_max_sentence_len"
                    | "joint_change_boundary_logprob"
                    | "joint_sentence_logprob"),
                    _,
                ) => self.ignored.push(name.to_owned()),
                _ => {
                    let known = "presegmented, ranges, normalized_spaces, joint_with_parsing";
                    return Err(unknown_option(option, "tokenizer", known));
                }
            }
        }
        Ok(())
    }

    fn set_parser(&mut self, list: &str) -> Result<(), Refusal> {
        for option in options(list) {
            match option {
                ("confidence", "" | "1") => self.options.confidence = true,
                ("no_constraints", "" | "1") => self.options.no_constraints = true,
                ("beam_search", width) => self.options.beam = Some(beam_width(width)?),
                _ => {
                    let known = "confidence, no_constraints, beam_search=N";
                    return Err(unknown_option(option, "parser", known));
                }
            }
        }
        Ok(())
    }

    /// The annotated data, in the output format.
    pub(super) fn run(&self, model: &Model, observer: &dyn Observer) -> Result<String, Refusal> {
        if self.input.is_raw() && !model.steps().contains(&Step::Tokenizer) {
            return Err(Refusal::bad("the model has no tokenizer"));
        }
        if self.input.is_raw()
            && detect_conllu(self.data.as_bytes(), "data", SkippedComments::AnyComment)?.0
        {
            return Err(Refusal::bad(
                "the input is CoNLL-U, not raw text; read it as CoNLL-U, with no tokenizer",
            ));
        }
        for name in &self.ignored {
            observer.warn(format!("the option `{name}` has no effect in dyparse"));
        }
        let mut steps = self.steps.clone();
        if self.joint && model.segments_jointly() {
            steps.extend(model.steps());
        } else if self.joint {
            observer.warn(
                "the model was trained without joint segmentation, so its tokenizer alone found \
                 the sentences",
            );
        }
        let options = ParseOptions { only: Some(steps), ..self.options.clone() };
        let annotator = Annotator::new(model, options).map_err(|error| match error {
            // This is UDPipe's name for the option.
            Error::Option { name: "beam", problem } => Error::option("beam_search", problem),
            error => error,
        })?;
        let mut document = Document::new(self.output);
        let finish = |sentence| if self.joint { self.requested_only(sentence) } else { sentence };
        let write = |sentence| document.push(sentence);
        let (data, summary) = (self.data.as_bytes(), &mut Summary::default());
        let result = annotator.stream(data, "", self.input, summary, observer, finish, write);
        result.map_err(|error| self.refusal(error))?;
        Ok(document.finish()?)
    }

    /// Clears the columns that the client did not ask for. Joint segmentation runs every step.
    fn requested_only(&self, mut sentence: Sentence) -> Sentence {
        for word in sentence.words_mut() {
            if !self.steps.contains(&Step::Tagger) {
                let columns = [Word::set_lemma, Word::set_upos, Word::set_xpos, Word::set_feats];
                columns.iter().for_each(|set| set(word, "_"));
            }
            if !self.steps.contains(&Step::Parser) {
                word.set_head(None);
                word.set_deprel("_");
            }
        }
        sentence
    }

    fn refusal(&self, error: Error) -> Refusal {
        let Error::Input { line, message, .. } = &error else { return error.into() };
        let hint = if self.input == InputFormat::Conllu && !self.data.contains('\t') {
            "; raw text needs the parameter `tokenizer`"
        } else {
            ""
        };
        Refusal::bad(format!("line {line} of `data`: {message}{hint}"))
    }
}

/// The names and values in `a;b=1`.
fn options(list: &str) -> impl Iterator<Item = (&str, &str)> {
    let options = list.split(';').map(str::trim).filter(|text| !text.is_empty());
    options.map(|text| text.split_once('=').unwrap_or((text, "")))
}

fn unknown_option((name, value): (&str, &str), step: &str, known: &str) -> Refusal {
    let equals = if value.is_empty() { "" } else { "=" };
    Refusal::bad(format!("unknown option `{name}{equals}{value}`; `{step}` takes {known}"))
}

fn beam_width(width: &str) -> Result<usize, Refusal> {
    (width.parse().ok().filter(|width| (1..=MAX_BEAM).contains(width)))
        .ok_or_else(|| Refusal::bad(format!("`beam_search` must be from 1 to {MAX_BEAM}")))
}
