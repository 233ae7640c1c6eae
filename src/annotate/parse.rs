//! The parsing step: the tree of one parser, or the vote of several.

use super::ParseOptions;
use super::record::{ParserInput, Record};
use super::steps::ParserStep;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::model::Worker;
use crate::parser::beam::{self, Scorer};
use crate::parser::{Ballot, Request, keep_given_arcs, vote};
use crate::progress::Observer;

pub(super) fn request<'a>(
    step: &'a ParserStep,
    input: &'a ParserInput,
    options: &ParseOptions,
    observer: &'a dyn Observer,
) -> Request<'a> {
    Request {
        clusters: &step.clusters,
        network: input.network_output.as_deref(),
        keep_arcs: options.keep_arcs,
        width: options.beam,
        threshold: options.threshold,
        merge: options.no_merge.then_some(false),
        observer,
    }
}

/// How a sentence is to get its tree.
pub(super) enum Parsing<'a, 's> {
    /// The parsers search it now.
    Alone,
    /// The only parser searches it now, with a user's own scorer.
    WithScorer(&'a mut (dyn Scorer + 's)),
    /// The only parser has searched it together with other sentences, among which it has this index.
    Searched(usize),
}

/// Searches the first few of `records` together, and returns how many. It returns `None` unless there is
/// just one parser, with the beam back end, and no arcs are to be kept.
pub(super) fn search_together<'a>(
    records: impl Iterator<Item = &'a Record>,
    parsers: &'a [ParserStep],
    options: &ParseOptions,
    worker: &mut Worker,
    observer: &'a dyn Observer,
) -> Option<Result<usize>> {
    let [step] = parsers else { return None };
    let parser = step.parser.as_beam().filter(|_| !options.keep_arcs)?;
    let sentences = records.map(|Record { sentence, parser_inputs, .. }| {
        let input = &parser_inputs[0];
        (input.retagged.as_ref().unwrap_or(sentence), request(step, input, options, observer))
    });
    Some(parser.search_together(sentences, &mut worker.parsers[0].beam))
}

/// Gives `sentence` one tree. `inputs` has an input for each of `parsers`, whose retagged copy is used up. It
/// returns the index of the parser that agrees most with the tree.
pub(super) fn parse(
    sentence: &mut Sentence,
    parsers: &[ParserStep],
    inputs: &mut [ParserInput],
    options: &ParseOptions,
    parsing: Parsing,
    worker: &mut Worker,
    observer: &dyn Observer,
) -> Result<usize> {
    if let ([step], [input]) = (parsers, &mut *inputs) {
        // The parser works on the retagged copy, if there is one, but the output has the given tags.
        let given = input.retagged.take().map(|copy| std::mem::replace(sentence, copy));
        let request = &request(step, input, options, observer);
        match (step.parser.as_beam(), parsing) {
            (Some(parser), Parsing::WithScorer(scorer)) => {
                parse_with(parser, sentence, request, scorer, &mut worker.parsers[0].beam)?
            }
            (Some(parser), Parsing::Searched(index)) => {
                parser.take_tree(index, sentence, &mut worker.parsers[0].beam);
            }
            _ => step.parser.parse(sentence, request, &mut worker.parsers[0])?,
        }
        if let Some(given) = given {
            sentence.copy_tags(&given);
        }
    } else if !parsers.is_empty() {
        let mut ballots = Vec::new();
        for ((step, input), worker) in parsers.iter().zip(inputs).zip(&mut worker.parsers) {
            let mut parsed = input.retagged.take().unwrap_or_else(|| sentence.clone());
            step.parser.parse(&mut parsed, &request(step, input, options, observer), worker)?;
            ballots.push(Ballot::of(&parsed));
        }
        vote(sentence, &ballots, options.keep_arcs);
        let disagreements = |&index: &usize| ballots[index].disagreements(sentence);
        return Ok((0..ballots.len()).min_by_key(disagreements).unwrap_or(0));
    }
    Ok(0)
}

fn parse_with(
    parser: &beam::Parser,
    sentence: &mut Sentence,
    request: &Request,
    scorer: &mut dyn Scorer,
    worker: &mut beam::Worker,
) -> Result<()> {
    let mut parsed = sentence.clone();
    parser.parse_with(&mut parsed, request, scorer, worker)?;
    if request.keep_arcs {
        keep_given_arcs(sentence, &parsed);
    } else {
        *sentence = parsed;
    }
    Ok(())
}
