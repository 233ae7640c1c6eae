//! The licences and credits of the treebanks that a model has learned from.

use std::fmt;
use std::sync::Arc;

use super::Model;
use crate::corpus::printable;
use crate::stored::Credit;

/// A licence's name, with the restrictions that Creative Commons abbreviates spelt out.
pub(crate) fn describe_licence(licence: &str) -> String {
    let has = |term: &str| {
        licence.split(|c: char| !c.is_alphanumeric()).any(|part| part.eq_ignore_ascii_case(term))
    };
    let remark = match (has("NC") || has("NonCommercial"), has("ND") || has("NoDerivatives")) {
        (true, true) => " (non-commercial use only, no derived works)",
        (true, false) => " (non-commercial use only)",
        (false, true) => " (no derived works)",
        (false, false) => "",
    };
    printable(licence) + remark
}

impl Model {
    /// The licences of the treebanks that an [`Installer`](crate::Installer) trained it on, each with a remark
    /// if it forbids commercial use. A model that goes on from such a model keeps them.
    pub fn licences(&self) -> Vec<String> {
        self.0.record.credits.iter().map(|credit| describe_licence(&credit.licence)).collect()
    }

    /// Adds `credit` as the last, in place of an earlier one for the same treebank.
    pub(crate) fn with_credit(mut self, credit: Credit) -> Self {
        let credits = &mut Arc::make_mut(&mut self.0).record.credits;
        credits.retain(|earlier| earlier.treebank != credit.treebank);
        credits.push(credit);
        self
    }
}

/// The lines that `dyparse info` shows.
impl fmt::Display for Credit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sample = if self.max_words.is_some() { "sampled from " } else { "" };
        let test = if self.includes_test { ", its test file included" } else { "" };
        writeln!(
            f,
            "treebank   {}, {sample}{} words{test}",
            printable(&self.treebank),
            self.words
        )?;
        writeln!(f, "licence    {}", describe_licence(&self.licence))?;
        write!(f, "credit     {}", self.authors())
    }
}

impl Credit {
    fn authors(&self) -> String {
        match self.contributors.is_empty() {
            true => "the treebank's contributors, at https://universaldependencies.org".to_owned(),
            false => printable(&self.contributors.join("; ")),
        }
    }

    /// The treebank, its licence and its authors on one line.
    #[cfg(feature = "cli")]
    pub(crate) fn acknowledgement(&self) -> String {
        format!("{}, {}, by {}", self.treebank, describe_licence(&self.licence), self.authors())
    }
}
