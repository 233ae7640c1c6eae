//! The values that templates read of a word and that its form does not decide: entries of MISC, and users'
//! predicates. A form is analyzed once for each distinct list of them, so all that is cached by form still is.

use crate::corpus::{Labels, Sentence};
use crate::error::Result;
use crate::template::{ABSENT, Attribute, Columns, Question};
use crate::transition::{PredicateCall, SentenceSolver};

#[derive(Clone, Debug)]
pub(crate) enum TokenColumn {
    Misc(Attribute),
    /// A call, with the offset of each of its words from the word that has the column.
    Predicate(PredicateCall, Vec<i32>),
}

/// The values of one word, each after the number that its column has among the word's members.
pub(crate) type TokenValues = Vec<(u8, u32)>;

/// Finds the values of the words of one sentence after another.
#[derive(Default)]
pub(crate) struct TokenReader {
    solver: SentenceSolver,
    /// The values of each word. It is empty if there are no columns.
    values: Vec<TokenValues>,
}

impl TokenReader {
    /// The columns are numbered from `first`. If a predicate fails, the values from there on are missing.
    #[inline]
    pub(crate) fn read(
        &mut self,
        (columns, first): (&[TokenColumn], usize),
        sentence: &Sentence,
    ) -> Result<()> {
        self.values.clear();
        if columns.is_empty() {
            return Ok(());
        }
        self.values.resize(sentence.words.len(), Vec::new());
        self.solver.start(sentence, &Labels::collect(&[])?);
        let mut misc = Columns::default();
        for (column, number) in columns.iter().zip(first as u8..) {
            if let TokenColumn::Misc(attribute) = column {
                misc.fill(std::slice::from_ref(attribute), sentence);
            }
            for (values, word) in self.values.iter_mut().zip(1u32..) {
                let TokenColumn::Predicate(call, offsets) = column else {
                    values.push((number, misc.get(word, 0)));
                    continue;
                };
                let at = |&offset: &i32| {
                    word.checked_add_signed(offset).filter(|&it| it > 0).unwrap_or(ABSENT)
                };
                let words = Vec::from_iter(offsets.iter().map(at));
                match call.question {
                    Question::EachValue => {
                        values.extend(
                            self.solver.values(call, &words, None).iter().map(|&it| (number, it)),
                        );
                    }
                    _ => values.push((number, self.solver.value(call, &words, None))),
                }
            }
        }
        self.solver.check()
    }

    /// The values of the word at `index` in the sentence that was read last.
    #[inline(always)]
    pub(crate) fn of(&self, index: usize) -> &[(u8, u32)] {
        self.values.get(index).map_or(&[], Vec::as_slice)
    }
}
