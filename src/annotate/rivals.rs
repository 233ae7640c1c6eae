//! What a wider search adds to the best tree of a beam parser: the next best trees, and the confidence in
//! each head.

use compact_str::CompactString;
use hashbrown::HashSet;

use super::constrain::Mender;
use super::record::Record;
use super::steps::{Steps, refuse};
use crate::constraints::GivenArc;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::model::Worker;
use crate::parser::{Request, keep_given_arcs};

/// For `k` trees, `k` derivations are read at a time, at most this often. One of them repeats the first tree,
/// and a few may give no tree at all. With constraints, many more may be mended into the same tree.
const ROUNDS: usize = 2;
const ROUNDS_WITH_CONSTRAINTS: usize = 32;

/// A sentence that the only parser has just parsed.
pub(super) struct Rivals<'a> {
    pub(super) steps: &'a Steps,
    /// The sentence as the parser read it.
    pub(super) read: &'a Sentence,
    pub(super) given: &'a [GivenArc],
    pub(super) request: &'a Request<'a>,
}

impl Rivals<'_> {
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
        let (unmended, score) = parser.widen(read, k, request, &mut worker.parsers[0].beam)?;
        // Trees that differ only where arcs are given or mended end up the same.
        let mut seen = HashSet::<_>::from([arcs(&record.sentence)]);
        let mut found = vec![(std::mem::take(&mut record.sentence), score)];
        let rounds =
            if self.steps.constraints.is_some() { ROUNDS_WITH_CONSTRAINTS } else { ROUNDS };
        for round in 0..rounds {
            if found.len() == k {
                break;
            }
            let ranks = round * k..(round + 1) * k;
            let trees = parser.ranked_trees(read, ranks, request, &mut worker.parsers[0].beam)?;
            let mut mender = Mender::new(self.steps, 0, self.given, &mut worker.parsers);
            for (parsed, score) in trees.into_iter().filter(|(tree, _)| *tree != unmended) {
                request.observer.poll()?;
                let mut tree = self.with_given_arcs(parsed);
                tree.copy_tags(&found[0].0);
                if let Some(mender) = &mut mender {
                    mender.mend(&mut tree, &mut record.findings, request.observer)?;
                }
                found.extend(seen.insert(arcs(&tree)).then_some((tree, score)));
                if found.len() == k {
                    break;
                }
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
