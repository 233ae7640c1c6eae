//! The tests of the comments `sent_id` and `parallel_id`, whose values are unique in a treebank.

use hashbrown::{HashMap, HashSet};

use super::blocks::Line;
use super::finding::{Findings, Place, quote};
use super::row::{consists_of, positive};

/// The IDs of the sentences so far.
#[derive(Default)]
pub(super) struct SentenceIds {
    first_uses: HashMap<Box<str>, Place>,
    parallel_ids: HashSet<Box<str>>,
    /// For each sentence of a parallel corpus, the [`ParallelId::numbers`] that it had last.
    last_numbers: HashMap<Box<str>, [Option<usize>; 2]>,
}

impl SentenceIds {
    /// Findings are reported at `line`, which is the first after the comments.
    pub(super) fn check(&mut self, comments: &[Line], line: usize, found: &mut Findings) {
        self.check_sent_id(comments, line, found);
        self.check_parallel_id(comments, line, found);
    }

    fn check_sent_id(&mut self, comments: &[Line], line: usize, found: &mut Findings) {
        let parse = |id| consists_of(id, |c| !c.is_whitespace()).then_some(id);
        let (ids, malformed) = read(comments, "sent_id", parse);
        for comment in malformed {
            let reason = format!(
                "{} is not like `# sent_id = a-1`, with no white space in or after the ID",
                quote(comment)
            );
            found.error(line, "invalid-sent-id", reason);
        }
        let id = match ids[..] {
            [] => {
                return found.error(
                    line,
                    "missing-sent-id",
                    "the sentence has no comment `# sent_id = ...`",
                );
            }
            [id] => id,
            _ => {
                return found.error(
                    line,
                    "multiple-sent-id",
                    "the sentence has more than one `sent_id`",
                );
            }
        };
        if let Some(first) = self.first_uses.get(id) {
            found.error(
                line,
                "non-unique-sent-id",
                format!("the sentence at {first} has the `sent_id` {} too", quote(id)),
            );
        } else {
            self.first_uses.insert(id.into(), found.place(line));
        }
        if id.matches('/').count() > 1 {
            found.error(
                line,
                "slash-in-sent-id",
                format!("the `sent_id` {} has more than one slash", quote(id)),
            );
        }
    }

    fn check_parallel_id(&mut self, comments: &[Line], line: usize, found: &mut Findings) {
        let (ids, malformed) = read(comments, "parallel_id", ParallelId::parse);
        for comment in malformed {
            let reason = format!(
                "{} is not like `# parallel_id = pud/n-1`, which `/alt1`, `/part1` or `/alt1part1` may follow",
                quote(comment)
            );
            found.error(line, "invalid-parallel-id", reason);
        }
        match &ids[..] {
            [] => {}
            [id] if self.parallel_ids.insert(id.whole.into()) => {
                self.check_numbers(id, line, found)
            }
            [id] => {
                let reason =
                    format!("an earlier sentence has the `parallel_id` {} too", quote(id.whole));
                found.error(line, "non-unique-parallel-id", reason);
            }
            _ => found.error(
                line,
                "multiple-parallel-id",
                "the sentence has more than one `parallel_id`",
            ),
        }
    }

    fn check_numbers(&mut self, id: &ParallelId, line: usize, found: &mut Findings) {
        let last = self.last_numbers.insert(id.sentence.into(), id.numbers);
        for (index, suffix) in ["alt", "part"].into_iter().enumerate() {
            let follows = match (last.map(|numbers| numbers[index]), id.numbers[index]) {
                (None, None | Some(1)) | (Some(None), None) => true,
                (Some(Some(last)), Some(number)) => last == number - 1,
                _ => false,
            };
            if !follows {
                let reason = format!(
                    "the sentences with {} must count `{suffix}` up from 1, or all do without it",
                    quote(id.sentence)
                );
                found.error(line, &format!("parallel-id-{suffix}"), reason);
            }
        }
    }
}

/// A value such as `pud/n-1/alt2part1`.
struct ParallelId<'a> {
    whole: &'a str,
    /// The corpus and the sentence in it, such as `pud/n-1`.
    sentence: &'a str,
    /// The numbers of the alternative translation and of the part.
    numbers: [Option<usize>; 2],
}

impl<'a> ParallelId<'a> {
    fn parse(whole: &'a str) -> Option<Self> {
        let mut parts = whole.splitn(3, '/');
        let (corpus, name) = (parts.next()?, parts.next()?);
        let numbers = parts.next().map_or(Some([None; 2]), Self::parse_numbers)?;
        let is_valid = consists_of(corpus, |c| c.is_ascii_lowercase())
            && consists_of(name, |c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
        is_valid.then(|| Self { whole, sentence: &whole[..corpus.len() + 1 + name.len()], numbers })
    }

    fn parse_numbers(suffix: &str) -> Option<[Option<usize>; 2]> {
        let alternative = |text: &str| positive(text.strip_prefix("alt")?);
        Some(match suffix.split_once("part") {
            None => [Some(alternative(suffix)?), None],
            Some(("", part)) => [None, Some(positive(part)?)],
            Some((alt, part)) => [Some(alternative(alt)?), Some(positive(part)?)],
        })
    }
}

/// The values of the comments with this `key`, and the comments that start with the key but cannot be read.
fn read<'a, T>(
    comments: &'a [Line],
    key: &str,
    parse: impl Fn(&'a str) -> Option<T>,
) -> (Vec<T>, Vec<&'a str>) {
    let (mut values, mut malformed) = (Vec::new(), Vec::new());
    for comment in comments {
        let starts_with_key =
            |mark| comment.text.strip_prefix(mark).is_some_and(|rest| rest.starts_with(key));
        match comment.value(key).and_then(&parse) {
            Some(value) => values.push(value),
            None if starts_with_key("#") || starts_with_key("# ") => {
                malformed.push(comment.text.as_str())
            }
            None => {}
        }
    }
    (values, malformed)
}
