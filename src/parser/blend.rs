//! Blending: several parses vote on arcs, and the votes are decoded into one tree (Sagae and
//! Lavie 2006).

use compact_str::CompactString;

use super::mst::Decoder;
use crate::corpus::{Sentence, Word};

/// The points of one vote. Tie-breaks stay far below it.
const VOTE: i64 = 1 << 36;
/// For this many ballots, the tie-break halves from each to the next, so the earlier ballot wins.
const RANKED: usize = 16;
/// The points for the root arc of a word whose kept label is `root`. They outweigh all votes.
const KEPT_ROOT: i64 = 1 << 47;

/// The head and label that one parse proposes for each word. It may leave any of them open.
pub(crate) struct Ballot(Vec<(Option<usize>, Option<CompactString>)>);

impl Ballot {
    pub(crate) fn of(sentence: &Sentence) -> Self {
        let arc = |word: &Word| (word.head, (word.deprel != "_").then(|| word.deprel.clone()));
        Self(sentence.words.iter().map(arc).collect())
    }

    /// The number of words that have another head or label in `tree`.
    pub(crate) fn disagreements(&self, tree: &Sentence) -> usize {
        let differs = |&(index, word): &(usize, &Word)| {
            (self.head(index), self.label(index)) != (word.head, Some(word.deprel()))
        };
        tree.words.iter().enumerate().filter(differs).count()
    }

    fn head(&self, index: usize) -> Option<usize> {
        self.0.get(index)?.0
    }

    fn label(&self, index: usize) -> Option<&str> {
        self.0.get(index)?.1.as_deref()
    }
}

/// Gives `sentence` the single-rooted tree with the most votes; ties go to the earlier ballot. A
/// word that can have none of its voted heads is attached to the root word.
///
/// With `keep`, the heads and labels that the sentence has all stay, provided that the heads can
/// be completed into a tree.
pub(crate) fn vote(sentence: &mut Sentence, ballots: &[Ballot], keep: bool) {
    let keep_heads = keep && sentence.check_tree(true).is_ok();
    let heads = best_heads(&sentence.words, ballots, keep_heads);
    let root_label = ballots.iter().find_map(|ballot| {
        (0..heads.len()).find_map(|i| ballot.label(i).filter(|_| ballot.head(i) == Some(0)))
    });
    for (index, (word, head)) in sentence.words.iter_mut().zip(heads).enumerate() {
        word.head = Some(head);
        if !keep || word.deprel == "_" {
            word.deprel = best_label(ballots, index, head, root_label.unwrap_or("root")).into();
        }
    }
}

fn with_points(ballots: &[Ballot]) -> impl Iterator<Item = (&Ballot, i64)> {
    ballots.iter().zip((0..).map(|rank| VOTE + (1 << RANKED.saturating_sub(rank))))
}

/// The sum of the points for each choice, in order of first mention.
fn tally<T: PartialEq>(votes: impl Iterator<Item = (T, i64)>) -> Vec<(T, i64)> {
    let mut sums: Vec<(T, i64)> = Vec::new();
    for (choice, points) in votes {
        match sums.iter_mut().find(|(other, _)| *other == choice) {
            Some((_, sum)) => *sum += points,
            None => sums.push((choice, points)),
        }
    }
    sums
}

fn best_heads(words: &[Word], ballots: &[Ballot], keep: bool) -> Vec<usize> {
    // One extra node heads the words that get no voted head, which keeps the graph sparse.
    let (mut decoder, elsewhere) = (Decoder::default(), words.len() + 1);
    decoder.reset(elsewhere);
    for (index, word) in words.iter().enumerate() {
        let dep = index + 1;
        decoder.add(dep, elsewhere, 0);
        if let Some(head) = word.head.filter(|_| keep) {
            decoder.add(head, dep, 0);
            continue;
        }
        let votes =
            with_points(ballots).filter_map(|(ballot, points)| Some((ballot.head(index)?, points)));
        for (head, points) in tally(votes.filter(|&(head, _)| head < elsewhere)) {
            decoder.add(head, dep, points);
        }
        decoder.add(0, dep, if keep && word.deprel == "root" { KEPT_ROOT } else { 0 });
        decoder.add(elsewhere, dep, 0);
    }
    let heads = decoder.decode().map_or(&[][..], |heads| &heads[..words.len()]);
    let root_word = heads.iter().position(|&head| head == 0).map_or(0, |index| index + 1);
    heads.iter().map(|&head| if head == elsewhere { root_word } else { head }).collect()
}

/// The label with the most votes among the ballots that chose `head`. If they give none, all
/// ballots vote, but root labels count only for the root arc, and the others only elsewhere.
fn best_label<'a>(
    ballots: &'a [Ballot],
    index: usize,
    head: usize,
    root_label: &'a str,
) -> &'a str {
    let winner = |agreeing: bool| {
        let votes = with_points(ballots).filter_map(|(ballot, points)| {
            let (label, voted) = (ballot.label(index)?, ballot.head(index));
            let on_root = voted.map_or(label == root_label, |voted| voted == 0);
            let suits = on_root == (head == 0) && (on_root || label != "root");
            (suits && (!agreeing || voted == Some(head))).then_some((label, points))
        });
        tally(votes).into_iter().rev().max_by_key(|&(_, points)| points).map(|(label, _)| label)
    };
    winner(true).or_else(|| winner(false)).unwrap_or(if head == 0 { root_label } else { "dep" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    /// A sentence from arcs written as `2:nsubj 0:root _:_`.
    fn parse(arcs: &str) -> Sentence {
        let mut sentence = Sentence::from_forms(arcs.split(' '));
        for (word, arc) in sentence.words.iter_mut().zip(arcs.split(' ')) {
            let (head, label) = arc.split_once(':').unwrap();
            (word.form, word.head, word.deprel) = ("w".into(), head.parse().ok(), label.into());
        }
        sentence
    }

    fn blend(given: &str, ballots: &[&str]) -> Sentence {
        let ballots: Vec<_> = ballots.iter().map(|arcs| Ballot::of(&parse(arcs))).collect();
        let mut sentence = parse(given);
        vote(&mut sentence, &ballots, true);
        sentence
    }

    #[test]
    fn the_majority_decides_and_then_order() {
        let (a, b, open) = ("2:x 0:root 2:y", "0:root 1:z 2:x", "_:_ _:_ _:_");
        assert_eq!(blend(open, &[a, b]), parse(a));
        assert_eq!(blend(open, &[b, a]), parse(b));
        assert_eq!(blend(open, &[a, b, b]), parse(b));
    }

    #[test]
    fn only_ballots_that_agree_on_the_head_choose_its_label() {
        let ballots = ["2:x _:_ _:_", "3:x _:_ _:_", "3:y _:_ _:_", "3:y _:_ _:_"];
        assert_eq!(blend("_:_ 3:k 0:_", &ballots), parse("3:y 3:k 0:root"));
    }

    #[test]
    fn fragments_are_joined_under_one_root() {
        let joined = blend("_:_ _:_ _:_ 0:_", &["0:top 1:x _:_ _:_"]);
        assert_eq!(joined, parse("4:dep 1:x 4:dep 0:top"));
        assert_eq!(blend("_:_ _:root", &[]), parse("2:dep 0:root"));
    }

    #[test]
    fn any_ballots_give_a_tree_that_keeps_the_given_arcs() {
        let mut random = Random::new(1);
        for _ in 0..2000 {
            let words = 1 + random.below(7);
            let mut noise = || {
                let mut sentence = Sentence::from_forms(vec!["w"; words]);
                for word in &mut sentence.words {
                    word.head = Some(random.below(2 * words + 2)).filter(|&h| h <= words + 1);
                }
                sentence
            };
            let (given, ballots) = (noise(), [noise(), noise()].each_ref().map(Ballot::of));
            let (mut blended, is_tree) = (given.clone(), given.check_tree(true).is_ok());
            vote(&mut blended, &ballots, true);
            blended.check_tree(false).unwrap();
            for (before, after) in given.words.iter().zip(&blended.words) {
                assert!(!is_tree || before.head.is_none() || before.head == after.head);
                assert_eq!(after.head == Some(0), after.deprel == "root");
            }
        }
    }
}
