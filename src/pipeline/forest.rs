//! What the beam engine's forest adds to a sentence: further trees, and confidence in each head.

use super::Annotator;
use crate::corpus::Sentence;
use crate::error::Result;
use crate::parser::beam;
use crate::progress::Observer;

impl Annotator {
    /// Parses `sentence` as the options `k_best` and `confidence` ask, and returns its further trees.
    pub(super) fn read_forest(
        &self,
        parser: &beam::Parser,
        sentence: &mut Sentence,
        worker: &mut beam::Worker,
        observer: &dyn Observer,
    ) -> Result<Vec<Sentence>> {
        let (options, request) = (&self.options, self.request());
        let mut trees = match options.k_best {
            Some(k) => parser.k_best(sentence, k, &request, worker, observer)?,
            None => {
                let mut parsed = sentence.clone();
                parser.parse(&mut parsed, &request, worker, observer)?;
                vec![(parsed, 0.0)]
            }
        };
        if options.keep_arcs {
            let mut seen = hashbrown::HashSet::new();
            for (parsed, score) in std::mem::take(&mut trees) {
                observer.poll()?;
                let mut tree = sentence.clone();
                super::backend::keep_given(&mut tree, &parsed);
                let arcs = tree.words.iter().map(|word| (word.head, word.deprel.clone()));
                if seen.insert(arcs.collect::<Vec<_>>()) {
                    trees.push((tree, score));
                }
            }
        }
        if options.confidence {
            parser.rate(trees.iter_mut().map(|(tree, _)| tree), worker, observer)?;
        }
        let mut ranked = trees.into_iter().zip(1..).map(|((mut tree, score), rank)| {
            if options.k_best.is_some() {
                tree.set_comment("rank", &rank.to_string());
                tree.set_comment("score", &format!("{score:.1}"));
            }
            tree
        });
        *sentence = ranked.next().expect("there is always a first tree");
        Ok(ranked.collect())
    }
}

/// Makes `tree` a valid follower of `first`, whose comments are complete: it gets a `sent_id` of its
/// own, and starts no document or paragraph.
pub(super) fn follow(first: &Sentence, tree: &mut Sentence) {
    let [rank, score] =
        ["rank", "score"].map(|key| tree.comment(key).unwrap_or_default().to_owned());
    let starts = |line: &str| {
        ["newdoc", "newpar", "global."].iter().any(|key| line[1..].trim_start().starts_with(key))
    };
    tree.comments = first.comments.iter().filter(|line| !starts(line)).cloned().collect();
    tree.set_comment(
        "sent_id",
        &format!("{}-rank{rank}", first.comment("sent_id").unwrap_or_default()),
    );
    tree.set_comment("rank", &rank);
    tree.set_comment("score", &score);
}
