//! The tests that the tokens and `SpaceAfter` give back the text, within a sentence and between sentences.

use super::blocks::Line;
use super::finding::{Findings, quote};
use super::row::{Id, Row, consists_of, entries, is_space};

const NO_SPACE: &str = "SpaceAfter=No";

#[derive(Default)]
pub(super) struct Text {
    /// Whether the last token that was found in a text has `SpaceAfter=No`.
    lacks_space: bool,
}

impl Text {
    pub(super) fn check(&mut self, comments: &[Line], rows: &[Row], found: &mut Findings) {
        let line = rows[0].line;
        self.check_starts(comments, line, found);
        let text = match Vec::from_iter(comments.iter().filter_map(|comment| comment.value("text")))
            [..]
        {
            [] => {
                return found.error(
                    line,
                    "missing-text",
                    "the sentence has no comment `# text = ...`",
                );
            }
            [text] => text,
            _ => {
                return found.error(line, "multiple-text", "the sentence has more than one `text`");
            }
        };
        if text.is_empty() {
            found.error(line, "empty-text", "nothing follows `# text =`");
        } else if text.ends_with(is_space) {
            found.error(
                line,
                "text-trailing-whitespace",
                "the comment `text` ends with white space",
            );
        }
        rows.iter().for_each(|row| check_spelling_of_space_after(row, line, found));
        let tokens = tokens(rows, found);
        let rest = self.match_tokens(text, &tokens, found);
        if !rest.is_empty() {
            found.error(
                line,
                "text-extra-chars",
                format!("no token stands for {} at the end of the text", quote(rest)),
            );
        }
    }

    /// Checks the comments that start a document or a paragraph.
    fn check_starts(&self, comments: &[Line], line: usize, found: &mut Findings) {
        // The validator sees a start only if at most one word follows the key, so not in `# newdoc id = a`.
        let is_start = |rest: &&str| {
            rest.is_empty()
                || rest.starts_with(char::is_whitespace)
                    && consists_of(rest.trim_start(), |c| !c.is_whitespace())
        };
        let counts = ["newdoc", "newpar"].map(|key| {
            (
                key,
                comments
                    .iter()
                    .filter_map(|comment| comment.after_key(key))
                    .filter(is_start)
                    .count(),
            )
        });
        for (key, _) in counts.iter().filter(|(_, count)| *count > 1) {
            found.error(
                line,
                &format!("multiple-{key}"),
                format!("the sentence has more than one `{key}`"),
            );
        }
        if self.lacks_space && counts.iter().any(|(_, count)| *count > 0) {
            let reason = "a paragraph or document starts here, so the token before it cannot have `SpaceAfter=No`";
            found.error(line, "spaceafter-newdocpar", reason);
        }
    }

    /// Takes each token off the start of `text`, and returns what is left.
    fn match_tokens<'a>(
        &mut self,
        mut text: &'a str,
        tokens: &[&Row],
        found: &mut Findings,
    ) -> &'a str {
        let mut has_mismatch = false;
        for token in tokens {
            let Some(rest) = text.strip_prefix(token.form()) else {
                if !std::mem::replace(&mut has_mismatch, true) {
                    found.error(
                        token.line,
                        "text-form-mismatch",
                        describe_mismatch(token.form(), text),
                    );
                }
                continue;
            };
            self.lacks_space = entries(token.misc()).any(|entry| entry == NO_SPACE);
            if !self.lacks_space && rest.starts_with(|c| !is_space(c)) {
                let reason = format!(
                    "no space follows {} in the text, so MISC needs `{NO_SPACE}`",
                    quote(token.form())
                );
                found.error(token.line, "missing-spaceafter", reason);
            }
            text = if self.lacks_space { rest } else { rest.trim_start_matches(is_space) };
        }
        text
    }
}

fn describe_mismatch(form: &str, text: &str) -> String {
    if text.is_empty() {
        format!("the text ends before the token {}", quote(form))
    } else if text.starts_with(is_space) {
        format!(
            "the text has a space before {}, but the token before it has `{NO_SPACE}`",
            quote(form)
        )
    } else {
        format!("the token is {}, but the text goes on with {}", quote(form), quote(text))
    }
}

fn check_spelling_of_space_after(row: &Row, first_line: usize, found: &mut Findings) {
    if row.misc().contains("NoSpaceAfter=Yes") {
        let reason =
            format!("line {} has `NoSpaceAfter=Yes`, which UD writes as `{NO_SPACE}`", row.line);
        found.error(first_line, "nospaceafter-yes", reason);
    }
    if let Some(entry) =
        entries(row.misc()).find(|&entry| entry.starts_with("SpaceAfter=") && entry != NO_SPACE)
    {
        let reason =
            format!("`No` is the only value of `SpaceAfter`, and MISC has {}", quote(entry));
        found.error(row.line, "spaceafter-value", reason);
    }
}

/// The rows that stand in the text. The others are checked to have no `SpaceAfter=No`.
fn tokens<'a>(rows: &'a [Row], found: &mut Findings) -> Vec<&'a Row<'a>> {
    // The IDs have passed their tests, so none is above the number of rows.
    let (mut tokens, mut is_in_range) = (Vec::new(), vec![false; rows.len() + 1]);
    for row in rows {
        if let Id::Range(first, last) = row.kind {
            is_in_range[first..=last].fill(true);
        }
        let (test, reason) = match row.kind {
            Id::Empty(..) => (
                "spaceafter-empty-node",
                "an empty node is not in the text, so it cannot have `SpaceAfter=No`",
            ),
            Id::Word(id) if is_in_range[id] => (
                "spaceafter-mwt-node",
                "`SpaceAfter=No` belongs to the multiword token, not to one of its words",
            ),
            _ => {
                tokens.push(row);
                continue;
            }
        };
        if row.misc().contains(NO_SPACE) {
            found.error(row.line, test, reason);
        }
    }
    tokens
}
