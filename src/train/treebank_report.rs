//! What a treebank holds, and all that training would refuse in it.

use std::fmt;

use super::data;
use crate::config::Step;
use crate::corpus::Sentence;
use crate::error::{Error, Result};

/// The size and the faults of a treebank.
#[derive(Debug)]
pub struct Survey {
    sentences: usize,
    words: usize,
    steps: Vec<String>,
    remarks: Vec<String>,
    faults: Vec<Error>,
}

impl Survey {
    /// Goes through the sentences of a [`Reader`](crate::Reader), past any that are at fault.
    pub fn of(treebank: impl IntoIterator<Item = Result<Sentence>>) -> Result<Self> {
        let (mut sentences, mut faults) = (Vec::new(), Vec::new());
        for sentence in treebank {
            match sentence.and_then(|sentence| sentence.check_tree(true).map(|()| sentence)) {
                Ok(sentence) => sentences.push(sentence),
                Err(fault @ Error::Input { .. }) => faults.push(fault),
                Err(error) => return Err(error),
            }
        }
        let words = data::words(&sentences).count();
        if words == 0 && faults.is_empty() {
            faults.push(Error::Invalid("it holds no sentence".to_owned()));
        }
        let can_train = |&step: &Step| words > 0 && data::supports(&sentences, step).is_ok();
        let steps = Step::ALL.into_iter().filter(can_train).map(|step| step.to_string()).collect();
        let remarks = data::remarks(&sentences);
        Ok(Self { sentences: sentences.len(), words, steps, remarks, faults })
    }

    /// An error for each sentence that cannot be read, or whose heads can be part of no tree.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.faults.iter().try_for_each(|fault| writeln!(out, "{fault}"))?;
        writeln!(out, "sound sentences: {}; their words: {}", self.sentences, self.words)?;
        if !self.steps.is_empty() {
            writeln!(out, "can train: {}", self.steps.join(", "))?;
        }
        self.remarks.iter().try_for_each(|remark| writeln!(out, "{remark}"))
    }
}
