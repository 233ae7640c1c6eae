//! Whether heads form a tree. In a head vector, `heads[i]` is the ID of the head of word `i + 1`,
//! and 0 is the root.

use std::ops::Range;

use super::Sentence;
use crate::error::Result;

/// The graph-based scorers look for a word's head among at most this many words, the nearest ones,
/// so that their time stays linear in the length of a sentence.
pub(crate) const HEAD_WINDOW: usize = 600;

/// The IDs of the candidate heads of the word with the ID `dependent`, itself included, in a sentence of
/// `words` words. The root is always a candidate too.
pub(crate) fn head_window(dependent: usize, words: usize) -> Range<usize> {
    let first = dependent.saturating_sub(HEAD_WINDOW / 2).min(words.saturating_sub(HEAD_WINDOW));
    let first = first.max(1);
    first..words.min(first + HEAD_WINDOW) + 1
}

/// The IDs on a cycle among words `1..=len`, from the lowest on, each followed by its head.
///
/// `head` maps a word's index (from 0) to its head's ID. A missing or out-of-range head ends a path.
pub(crate) fn find_cycle(len: usize, head: impl Fn(usize) -> Option<usize>) -> Option<Vec<usize>> {
    let up = |id: usize| head(id - 1).filter(|head| (1..=len).contains(head));
    let mut reached_from = vec![0; len + 1];
    for start in 1..=len {
        let mut at = Some(start);
        while let Some(id) = at.filter(|&id| reached_from[id] == 0) {
            reached_from[id] = start;
            at = up(id);
        }
        if let Some(entry) = at.filter(|&id| reached_from[id] == start) {
            let next = |&id: &usize| up(id).filter(|&head| head != entry);
            let mut cycle: Vec<_> = std::iter::successors(Some(entry), next).collect();
            let lowest = (0..cycle.len()).min_by_key(|&index| cycle[index])?;
            cycle.rotate_left(lowest);
            return Some(cycle);
        }
    }
    None
}

/// Whether a head vector is one tree with one root.
pub(crate) fn is_tree(heads: &[usize]) -> bool {
    heads.iter().all(|&head| head <= heads.len())
        && heads.iter().filter(|&&head| head == 0).count() == 1
        && find_cycle(heads.len(), |index| Some(heads[index])).is_none()
}

impl Sentence {
    /// Fails, naming the file, line and words, unless the heads form one tree with one root.
    ///
    /// With `partial`, heads may be missing, as long as the rest can be completed into a tree.
    pub fn check_tree(&self, partial: bool) -> Result<()> {
        let len = self.words.len();
        let mut root = None;
        for (index, word) in self.words.iter().enumerate() {
            let id = index + 1;
            let fault = match (word.head, root) {
                (None, _) if !partial => format!("word {id} has no HEAD"),
                (Some(head), _) if head > len => {
                    format!("word {id} has HEAD {head}, but the sentence has {len} words")
                }
                (Some(0), Some(first)) => {
                    format!("words {first} and {id} both have HEAD 0, but a tree has one root")
                }
                (Some(0), None) => {
                    root = Some(id);
                    continue;
                }
                _ => continue,
            };
            return Err(self.error(index, fault));
        }
        let Some(cycle) = find_cycle(len, |index| self.words[index].head) else { return Ok(()) };
        let fault = match cycle[..] {
            [id] => format!("word {id} is its own head"),
            _ => {
                let ids: Vec<_> = cycle.iter().map(usize::to_string).collect();
                format!("the heads form the cycle {}", ids.join("-"))
            }
        };
        Err(self.error(cycle[0] - 1, fault))
    }
}

#[cfg(test)]
mod tests {
    use super::{find_cycle, head_window, is_tree};

    #[test]
    fn the_window_of_heads_is_the_whole_sentence_unless_that_is_very_long() {
        for words in [1, 2, 300, 601] {
            assert!((1..=words).all(|word| head_window(word, words) == (1..words + 1)));
        }
        let windows = [1, 5000, 10_000].map(|word| head_window(word, 10_000));
        assert_eq!(windows, [1..602, 4700..5301, 9400..10_001]);
    }

    #[test]
    fn the_trees_on_five_words_are_as_many_as_cayley_says() {
        let vector = |code: usize| [1, 6, 36, 216, 1296].map(|power| code / power % 6);
        assert_eq!((0..7776).filter(|&code| is_tree(&vector(code))).count(), 625);
    }

    #[test]
    fn a_cycle_comes_without_the_path_into_it() {
        let heads = [Some(4), Some(3), Some(4), Some(2), None, Some(99)];
        assert_eq!(find_cycle(6, |index| heads[index]), Some(vec![2, 3, 4]));
    }
}
