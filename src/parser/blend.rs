//! Blending: several parses vote on arcs, and the votes are decoded into one tree (Sagae and
//! Lavie 2006).

use compact_str::CompactString;

use super::mst::Decoder;
use crate::corpus::{Sentence, Word};

/// The points that the heaviest ballot gives to an arc. Tie-breaks stay far below it.
const FULL_VOTE: f64 = (1u64 << 36) as f64;
/// So many ballots have a tie-break of their own.
const RANKED: usize = 16;

/// One opinion on a sentence. It may leave any head or label open.
#[derive(Clone, Debug)]
pub(crate) struct Ballot {
    pub(crate) weight: f32,
    /// The head and label of each word.
    pub(crate) arcs: Vec<(Option<usize>, Option<CompactString>)>,
}

impl Ballot {
    /// The heads and labels that `sentence` has now.
    pub(crate) fn of(sentence: &Sentence, weight: f32) -> Self {
        let arc = |word: &Word| (word.head, (word.deprel != "_").then(|| word.deprel.clone()));
        Self { weight, arcs: sentence.words.iter().map(arc).collect() }
    }

    fn head(&self, index: usize) -> Option<usize> {
        self.arcs.get(index)?.0
    }

    fn label(&self, index: usize) -> Option<&str> {
        self.arcs.get(index)?.1.as_deref()
    }
}

/// Gives `sentence` the single-rooted tree with the most votes; ties go to the earlier ballot. A
/// word that can have none of its voted heads is attached to the root word.
///
/// With `keep`, the heads and labels that the sentence has all stay, provided that the heads can
/// be completed into a tree.
pub(crate) fn vote(sentence: &mut Sentence, ballots: &[Ballot], keep: bool) {
    let heaviest = ballots.iter().fold(f32::MIN_POSITIVE, |most, ballot| most.max(ballot.weight));
    let voters: Vec<_> = (ballots.iter().enumerate())
        .map(|(rank, ballot)| {
            let share = f64::from(ballot.weight.max(0.0)) / f64::from(heaviest);
            (ballot, (share * FULL_VOTE) as i64 + (1 << RANKED.saturating_sub(rank)))
        })
        .collect();
    let keep_heads = keep && sentence.check_tree(true).is_ok();
    let heads = elect_heads(&sentence.words, &voters, keep_heads);
    let root_label = ballots.iter().find_map(|ballot| {
        (0..heads.len()).find_map(|i| ballot.label(i).filter(|_| ballot.head(i) == Some(0)))
    });
    for (index, (word, head)) in sentence.words.iter_mut().zip(heads).enumerate() {
        word.head = Some(head);
        if !keep || word.deprel == "_" {
            word.deprel = elect_label(&voters, index, head, root_label.unwrap_or("root")).into();
        }
    }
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

fn elect_heads(words: &[Word], voters: &[(&Ballot, i64)], keep: bool) -> Vec<usize> {
    // One extra node stands for all arcs without votes, which keeps the graph sparse.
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
            voters.iter().filter_map(|(ballot, points)| Some((ballot.head(index)?, *points)));
        for (head, points) in tally(votes.filter(|&(head, _)| head < elsewhere)) {
            decoder.add(head, dep, points);
        }
        decoder.add(0, dep, if keep && word.deprel == "root" { 1 << 47 } else { 0 });
        decoder.add(elsewhere, dep, 0);
    }
    let heads = decoder.decode().map_or(&[][..], |heads| &heads[..words.len()]);
    let root_word = heads.iter().position(|&head| head == 0).map_or(0, |index| index + 1);
    heads.iter().map(|&head| if head == elsewhere { root_word } else { head }).collect()
}

/// Ballots that agree on the head decide; failing those, any whose label suits the arc.
fn elect_label<'a>(
    voters: &[(&'a Ballot, i64)],
    index: usize,
    head: usize,
    root_label: &'a str,
) -> &'a str {
    let winner = |agreeing: bool| {
        let votes = voters.iter().filter_map(|&(ballot, points)| {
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

    fn blend(given: &str, ballots: &[(f32, &str)]) -> Sentence {
        let ballots: Vec<_> = ballots.iter().map(|&(w, a)| Ballot::of(&parse(a), w)).collect();
        let mut sentence = parse(given);
        vote(&mut sentence, &ballots, true);
        sentence
    }

    #[test]
    fn weight_decides_and_then_order() {
        let (a, b, open) = ("2:x 0:root 2:y", "0:root 1:z 2:x", "_:_ _:_ _:_");
        assert_eq!(blend(open, &[(1.0, a), (1.0, b)]), parse(a));
        assert_eq!(blend(open, &[(1.0, b), (1.0, a)]), parse(b));
        assert_eq!(blend(open, &[(1.0, a), (1.0, b), (1.0, b)]), parse(b));
        assert_eq!(blend(open, &[(1.0, b), (1.0, b), (2.5, a)]), parse(a));
    }

    #[test]
    fn only_ballots_that_agree_on_the_head_choose_its_label() {
        let ballots = [(1.0, "2:x _:_ _:_"), (1.0, "3:x _:_ _:_"), (1.5, "3:y _:_ _:_")];
        assert_eq!(blend("_:_ 3:k 0:_", &ballots), parse("3:y 3:k 0:root"));
    }

    #[test]
    fn fragments_are_joined_under_one_root() {
        let joined = blend("_:_ _:_ _:_ 0:_", &[(1.0, "0:top 1:x _:_ _:_")]);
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
            let (given, ballots) = (noise(), [1.0, 0.5].map(|w| Ballot::of(&noise(), w)));
            let (mut blended, sound) = (given.clone(), given.check_tree(true).is_ok());
            vote(&mut blended, &ballots, true);
            blended.check_tree(false).unwrap();
            for (before, after) in given.words.iter().zip(&blended.words) {
                assert!(!sound || before.head.is_none() || before.head == after.head);
                assert_eq!(after.head == Some(0), after.deprel == "root");
            }
        }
    }
}
