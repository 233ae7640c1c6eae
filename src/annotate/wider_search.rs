//! What a wider search adds to the best tree of a beam parser: the next best trees, and the confidence in
//! each head.

use compact_str::CompactString;
use hashbrown::HashSet;

use super::constrain::Repairer;
use super::findings::Findings;
use super::record::Record;
use super::steps::{Steps, refuse};
use crate::constraints::GivenArc;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::model::Worker;
use crate::parser::{Request, keep_given_arcs};

/// For `k` trees, this many times `k` derivations are read. One of them repeats the first tree, and a few may
/// give no tree at all.
const DERIVATIONS_PER_TREE: usize = 2;
/// With constraints, hundreds of derivations may be mended into the same tree. So further ones are read, up
/// to this many words in all.
const FURTHER_WORDS: usize = 20_000;
/// Derivations are read in batches, which double in size from `k` up to this.
const MAX_BATCH: usize = 1000;

/// A sentence that the only parser has just parsed.
pub(super) struct WiderSearch<'a> {
    pub(super) steps: &'a Steps,
    /// The sentence as the parser read it.
    pub(super) read: &'a Sentence,
    pub(super) given: &'a [GivenArc],
    pub(super) request: &'a Request<'a>,
}

impl WiderSearch<'_> {
    /// Gives the record up to `k` distinct trees, each with its rank and score as comments. The first is the
    /// one that it has, and all have its tags. A score is that of the tree before its repair.
    pub(super) fn add_trees(
        &self,
        record: &mut Record,
        k: usize,
        worker: &mut Worker,
    ) -> Result<()> {
        let Self { read, request, .. } = *self;
        let parser = self.steps.only_beam().map_err(refuse("k_best"))?;
        let first = parser.first_tree(read, &mut worker.parsers[0].beam);
        let mut found = Vec::new();
        for is_second in [false, true] {
            let beam = &mut worker.parsers[0].beam;
            let score = parser.widen(read, &first, k, is_second, request, beam)?;
            let mut trees = vec![(record.sentence.clone(), score)];
            self.extend(&mut trees, k, &first.tree, &mut record.findings, worker)?;
            if trees.len() > found.len() {
                found = trees;
            }
            if found.len() == k || self.steps.constraints.is_none() {
                break;
            }
        }
        for (rank, (tree, score)) in (1..).zip(&mut found) {
            tree.put_comment("rank", &format!("{rank}"));
            tree.put_comment("score", &format!("{score:.1}"));
        }
        (record.further_trees, record.scores) = found.into_iter().unzip();
        record.sentence = record.further_trees.remove(0);
        Ok(())
    }

    /// Extends `found`, which has the first tree, to at most `k` trees from the forest in `worker`. The
    /// first tree was `unmended` before its repair.
    fn extend(
        &self,
        found: &mut Vec<(Sentence, f32)>,
        k: usize,
        unmended: &Sentence,
        findings: &mut Findings,
        worker: &mut Worker,
    ) -> Result<()> {
        let Self { steps, read, request, given } = *self;
        let parser = steps.only_beam().map_err(refuse("k_best"))?;
        let further = steps.constraints.as_ref().map_or(0, |_| FURTHER_WORDS);
        let end = DERIVATIONS_PER_TREE * k + further / read.words.len().max(1);
        // Trees that differ only where arcs are given or mended end up the same.
        let mut seen = HashSet::<_>::from([arcs(&found[0].0)]);
        let mut start = 0;
        while found.len() < k && start < end {
            let ranks = start..end.min(start + k.max(start.min(MAX_BATCH)));
            let beam = &mut worker.parsers[0].beam;
            let trees = parser.ranked_trees(read, ranks.clone(), request, beam)?;
            start = if trees.len() < ranks.len() { end } else { ranks.end };
            let mut mender = Repairer::new(steps, 0, given, &mut worker.parsers);
            for (parsed, score) in trees.into_iter().flatten().filter(|(tree, _)| tree != unmended)
            {
                request.observer.poll()?;
                let mut tree = self.with_given_arcs(parsed);
                tree.copy_tags(&found[0].0);
                if let Some(mender) = &mut mender {
                    mender.mend(&mut tree, findings, request.observer)?;
                }
                found.extend(seen.insert(arcs(&tree)).then_some((tree, score)));
                if found.len() == k {
                    break;
                }
            }
        }
        Ok(())
    }

    fn with_given_arcs(&self, parsed: Sentence) -> Sentence {
        if !self.request.keep_arcs {
            return parsed;
        }
        let mut tree = self.read.clone();
        keep_given_arcs(&mut tree, &parsed);
        tree
    }

    pub(super) fn add_confidence(&self, record: &mut Record, worker: &mut Worker) -> Result<()> {
        let parser = self.steps.only_beam().map_err(refuse("confidence"))?;
        parser.add_confidence(
            self.read,
            record.trees_mut(),
            self.request,
            &mut worker.parsers[0].beam,
        )
    }
}

fn arcs(tree: &Sentence) -> Vec<(Option<usize>, CompactString)> {
    tree.words.iter().map(|word| (word.head, word.deprel.clone())).collect()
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
