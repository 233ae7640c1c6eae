//! Runs the tests on each sentence in the validator's order, and keeps what they remember between sentences.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::basic_tree::BasicTree;
use super::blocks::{Blocks, Line};
use super::enhanced::Enhanced;
use super::finding::{Finding, Findings};
use super::row::Row;
use super::sentence_ids::SentenceIds;
use super::text::Text;
use super::totals::Totals;
use super::{columns, feats, graph, ids, lines, misc};
use crate::corpus::check_input;
use crate::error::{Error, Result};

/// Checks the files of one treebank, and hands each finding to a function as soon as its sentence is read.
///
/// ```
/// use dyparse::validate::Validator;
///
/// let file = "# sent_id = 1\n# text = Owls\n1\tOwls\towl\tNOUN\t_\t_\t0\tnsubj\t_\t_\n\n";
/// let mut findings = Vec::new();
/// let mut validator = Validator::new(|finding| Ok(findings.push(finding)))?;
/// validator.check(file.as_bytes(), "owls.conllu")?;
/// assert!(!validator.finish()?.is_valid());
/// assert_eq!((findings[0].line(), findings[0].test()), (3, "0-is-not-root"));
/// # Ok::<(), dyparse::Error>(())
/// ```
pub struct Validator<F> {
    report: F,
    totals: Totals,
    sentence_ids: SentenceIds,
    text: Text,
    enhanced: Enhanced,
    basic_tree: BasicTree,
}

impl<F: FnMut(Finding) -> Result<()>> Validator<F> {
    /// A validator that calls `report` with each finding. An error from `report` ends the check.
    pub fn new(report: F) -> Result<Self> {
        Ok(Self {
            report,
            totals: Totals::default(),
            sentence_ids: SentenceIds::default(),
            text: Text::default(),
            enhanced: Enhanced::default(),
            basic_tree: BasicTree::new()?,
        })
    }

    /// Opens a file and [checks](Self::check) it.
    pub fn check_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        check_input(path)?;
        let file = File::open(path).map_err(|cause| Error::io(path.display(), cause))?;
        self.check(file, &path.display().to_string())
    }

    /// Checks the next file of the treebank, which may be compressed. Findings call it `name`.
    ///
    /// What is wrong in the file is a finding and no error. It fails if `input` cannot be read, is no text, or
    /// has a sentence of more than 16 MiB.
    pub fn check(&mut self, input: impl Read + Send, name: &str) -> Result<()> {
        let (mut blocks, mut found) = (Blocks::new(input, name)?, Findings::new(name));
        loop {
            let block = blocks.next_block()?;
            if block.is_empty() {
                break;
            }
            self.check_block(&block, &mut found);
            let earlier = self.basic_tree.take_due();
            self.deliver(earlier.into_iter().chain(found.take()))?;
        }
        self.deliver(blocks.first_carriage_return.map(|first| {
            let reason =
                format!("lines must end with LF alone; line {first} is the first that has a CR");
            found.place(blocks.lines_read).error("non-unix-newline", reason)
        }))
    }

    /// Reports what shows only after the last file, and returns the counts for all files.
    pub fn finish(mut self) -> Result<Totals> {
        let last = std::mem::take(&mut self.enhanced).finish();
        self.deliver(last)?;
        Ok(self.totals)
    }

    fn deliver(&mut self, findings: impl IntoIterator<Item = Finding>) -> Result<()> {
        findings.into_iter().try_for_each(|finding| {
            self.totals.count(&finding);
            (self.report)(finding)
        })
    }

    /// Each group of tests relies on those before it, so the first that fails badly is the last to run.
    fn check_block(&mut self, block: &[Line], found: &mut Findings) {
        self.totals.sentences += usize::from(block.iter().any(Line::is_row));
        let Some((comments, body)) = lines::check(block, found) else { return };
        let Some(rows) = Row::read_all(body, found) else { return };
        if ids::check(&rows, found)
            && graph::check(&rows, found)
            && self.check_columns(&rows, found)
        {
            self.enhanced.check_presence(&rows, found);
            self.sentence_ids.check(comments, rows[0].line, found);
            self.text.check(comments, &rows, found);
            self.check_syntax(&rows, found);
        }
    }

    /// Says whether the features of all nodes can be read.
    fn check_columns(&mut self, rows: &[Row], found: &mut Findings) -> bool {
        let mut are_readable = true;
        for row in rows {
            columns::check(row, self.enhanced.has_deps, found);
            misc::check(row, found);
            if row.is_node() {
                are_readable &= feats::check(row, found);
                self.basic_tree.observe(row);
                self.enhanced.observe(row);
            }
        }
        are_readable
    }

    fn check_syntax(&mut self, rows: &[Row], found: &mut Findings) {
        match &Vec::from_iter(rows.iter().filter(|row| row.is_word()))[..] {
            [] => found.error(
                rows[0].line,
                "empty-sentence",
                "the sentence has only empty nodes, and no word",
            ),
            // Udapi writes a sentence without words in this way, and the validator lets it pass.
            [word] if word.misc() == "Empty=Yes" => {}
            words => {
                self.enhanced.check_graph(rows, found);
                self.basic_tree.check(words, found);
            }
        }
    }
}
