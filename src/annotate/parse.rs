//! The parsing step: one tree or the k best, confidence in each head, and the vote of several parsers.

use hashbrown::HashSet;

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

/// Parses `record.sentence`, consuming `record.parser_inputs`, which has an input for each of `parsers`.
pub(super) fn parse(
    record: &mut Record,
    parsers: &[ParserStep],
    options: &ParseOptions,
    scorer: Option<&mut (dyn Scorer + '_)>,
    worker: &mut Worker,
    observer: &dyn Observer,
) -> Result<()> {
    let mut inputs = std::mem::take(&mut record.parser_inputs);
    if let ([step], [input]) = (parsers, &mut inputs[..]) {
        // The parser works on the retagged copy, if there is one, but the output has the given tags.
        let given = input.retagged.take().map(|copy| std::mem::replace(&mut record.sentence, copy));
        let (request, worker) = (&request(step, input, options, observer), &mut worker.parsers[0]);
        match (step.parser.as_beam(), scorer, options.k_best) {
            (Some(parser), Some(scorer), _) => {
                parse_with(parser, &mut record.sentence, request, scorer)?
            }
            (Some(parser), None, Some(k)) => {
                parse_k_best(parser, record, k, request, &mut worker.beam)?
            }
            _ => step.parser.parse(&mut record.sentence, request, worker)?,
        }
        if let Some(parser) = step.parser.as_beam().filter(|_| options.confidence) {
            parser.add_confidence(record.trees_mut(), request, &mut worker.beam)?;
        }
        if let Some(given) = given {
            record.trees_mut().for_each(|tree| tree.copy_tags(&given));
        }
    } else if !parsers.is_empty() {
        let mut ballots = Vec::new();
        for ((step, input), worker) in parsers.iter().zip(&mut inputs).zip(&mut worker.parsers) {
            let mut parsed = input.retagged.take().unwrap_or_else(|| record.sentence.clone());
            step.parser.parse(&mut parsed, &request(step, input, options, observer), worker)?;
            ballots.push(Ballot::of(&parsed));
        }
        vote(&mut record.sentence, &ballots, options.keep_arcs);
    }
    Ok(())
}

fn parse_with(
    parser: &beam::Parser,
    sentence: &mut Sentence,
    request: &Request,
    scorer: &mut dyn Scorer,
) -> Result<()> {
    let mut parsed = sentence.clone();
    parser.parse_with(&mut parsed, request, scorer)?;
    if request.keep_arcs {
        keep_given_arcs(sentence, &parsed);
    } else {
        *sentence = parsed;
    }
    Ok(())
}

/// Gives the record up to `k` distinct trees, each with its rank and score as comments.
fn parse_k_best(
    parser: &beam::Parser,
    record: &mut Record,
    k: usize,
    request: &Request,
    worker: &mut beam::Worker,
) -> Result<()> {
    let (mut trees, mut seen) = (Vec::new(), HashSet::new());
    for (mut tree, score) in parser.k_best(&record.sentence, k, request, worker)? {
        if request.keep_arcs {
            request.observer.poll()?;
            let parsed = std::mem::replace(&mut tree, record.sentence.clone());
            keep_given_arcs(&mut tree, &parsed);
            // Trees that differed only where arcs are given are now the same.
            let arcs = tree.words.iter().map(|word| (word.head, word.deprel.clone()));
            if !seen.insert(Vec::from_iter(arcs)) {
                continue;
            }
        }
        tree.put_comment("rank", &(trees.len() + 1).to_string());
        tree.put_comment("score", &format!("{score:.1}"));
        trees.push(tree);
        record.scores.push(score);
    }
    record.sentence = trees.remove(0);
    record.further_trees = trees;
    Ok(())
}

/// Gives a further tree of a sentence the comments of the `first`, so that it is valid CoNLL-U after
/// it. The tree gets a `sent_id` of its own, and starts no document or paragraph.
pub(super) fn inherit_comments(tree: &mut Sentence, first: &Sentence) {
    let [rank, score] =
        ["rank", "score"].map(|key| tree.comment(key).unwrap_or_default().to_owned());
    let starts = |line: &str| {
        ["newdoc", "newpar", "global."].iter().any(|key| line[1..].trim_start().starts_with(key))
    };
    tree.comments = first.comments.iter().filter(|line| !starts(line)).cloned().collect();
    let id = first.comment("sent_id").unwrap_or_default();
    tree.put_comment("sent_id", &format!("{id}-rank{rank}"));
    tree.put_comment("rank", &rank);
    tree.put_comment("score", &score);
}
