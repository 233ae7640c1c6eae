//! Predicts each fold of a treebank from the others, and ranks all findings.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use super::classifier::Classifier;
use super::finding::Finding;
use super::questions::Question;
use super::report::Audit;
use super::tree::CodedTree;
use super::variation::variations;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::learn::Fold;
use crate::progress::Observer;
use crate::random::Random;

const FOLDS: usize = 8;
const EPOCHS: usize = 3;

/// Finds the values of `treebank` that are probably wrong. The result depends on nothing else.
///
/// Values that are `_` are passed over. It fails if the heads of a sentence can be part of no tree.
///
/// ```
/// use dyparse::{Silent, audit::audit, read_conllu};
///
/// let mut treebank = read_conllu("data/sample-train.conllu", &Silent)?;
/// treebank[0].words_mut()[0].set_deprel("obj");
/// let audit = audit(&treebank, &Silent)?;
/// assert!(audit.findings().iter().any(|it| it.id == 1 && it.given == "obj"));
/// # Ok::<(), dyparse::Error>(())
/// ```
pub fn audit<'t>(treebank: &'t [Sentence], observer: &dyn Observer) -> Result<Audit<'t>> {
    treebank.iter().try_for_each(Sentence::check_trees)?;
    let questions = &Question::all(treebank);
    let has_head = || treebank.iter().flat_map(Sentence::words).any(|word| word.head.is_some());
    if treebank.len() < 2 || questions.iter().all(Question::is_about_heads) && !has_head() {
        return Err(Error::Invalid("an audit needs at least two annotated sentences".into()));
    }
    let trees = &Vec::from_iter(treebank.iter().map(CodedTree::of));
    let folds = Fold::interleaved(treebank.len(), FOLDS.min(treebank.len()));
    let (done, total) = (AtomicUsize::new(0), EPOCHS * (folds.len() - 1) * treebank.len());
    let of_fold = |fold: &Fold| {
        let (held, mut order): (Vec<_>, Vec<_>) =
            (0..treebank.len()).partition(|&it| fold.holds_out(it));
        let (mut classifier, mut random) = (Classifier::new(questions), Random::new(1));
        for _ in 0..EPOCHS {
            random.shuffle(&mut order);
            for &index in &order {
                classifier.learn(&treebank[index], &trees[index]);
                observer.advance("audit", done.fetch_add(1, Ordering::Relaxed) + 1, total)?;
            }
        }
        Ok(Vec::from_iter(held.into_iter().flat_map(|index| {
            let doubts = classifier.doubts(&treebank[index], &trees[index]);
            doubts.into_iter().map(move |doubt| doubt.into_finding(treebank, index))
        })))
    };
    let mut findings = folds.par_iter().map(of_fold).collect::<Result<Vec<_>>>()?.concat();
    findings.extend(variations(treebank, trees));
    Ok(Audit { treebank, findings: ranked(findings) })
}

/// One finding for each value, the likeliest first.
fn ranked(mut findings: Vec<Finding>) -> Vec<Finding> {
    let place = |it: &Finding| (it.sentence, it.id, it.column);
    let likeliest = |a: &Finding, b: &Finding| b.probability.total_cmp(&a.probability);
    findings.sort_by(|a, b| place(a).cmp(&place(b)).then(likeliest(a, b)));
    findings.dedup_by(|later, kept| {
        let is_same = place(later) == place(kept);
        if is_same && kept.variation.is_none() {
            kept.variation = later.variation.take();
        }
        is_same
    });
    findings.sort_by(likeliest);
    findings.iter_mut().for_each(|it| it.probability = (it.probability * 1e4).round() / 1e4);
    findings
}
