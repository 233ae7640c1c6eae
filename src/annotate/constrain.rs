//! Makes finished trees keep the constraints of their model. A repair may take other arcs from the parser,
//! whose worker still holds its last search, and other tags from the tagger.

use super::findings::{Findings, Warning};
use super::record::Record;
use super::steps::Steps;
use crate::constraints::{Alternatives, Choices, Enforced, GivenArc, HeadCosts};
use crate::corpus::{Labels, Sentence, Word};
use crate::error::Result;
use crate::model::Worker;
use crate::parser::{self, ArcAlternatives};
use crate::progress::Observer;
use crate::tagger::TagAlternatives;

/// Mends the violations in `record.sentence`, by changing its arcs or its tags. `given` says which arcs
/// must stay, and the parser with the index `lead` offers the others.
pub(super) fn constrain(
    record: &mut Record,
    lead: usize,
    given: &[GivenArc],
    steps: &Steps,
    worker: &mut Worker,
    observer: &dyn Observer,
) -> Result<()> {
    let Record { sentence, findings, given_words, tagger_output, is_tagged, .. } = record;
    let Some(mut mender) = Repairer::new(steps, lead, given, &mut worker.parsers) else {
        return Ok(());
    };
    mender.sources.given_words = given_words.as_deref();
    mender.sources.tags = steps.tagger.as_ref().filter(|_| *is_tagged).map(|step| {
        TagAlternatives::new(
            &step.tagger,
            tagger_output.as_deref(),
            &step.clusters,
            &mut worker.tagger,
        )
    });
    mender.mend(sentence, findings, observer)
}

/// Mends trees of the sentence that was parsed last.
pub(super) struct Repairer<'a> {
    constraints: &'a Enforced,
    labels: &'a Labels,
    given: &'a [GivenArc],
    sources: AlternativeSources<'a>,
}

impl<'a> Repairer<'a> {
    /// A mender that changes only arcs, if there are constraints. The parser with the index `lead` offers them.
    pub(super) fn new(
        steps: &'a Steps,
        lead: usize,
        given: &'a [GivenArc],
        workers: &'a mut [parser::Worker],
    ) -> Option<Self> {
        let (constraints, parser) = (steps.constraints.as_ref()?, &steps.parsers.get(lead)?.parser);
        let arcs = ArcAlternatives::new(parser, &mut workers[lead]);
        let sources = AlternativeSources { arcs, tags: None, given_words: None };
        Some(Self { constraints, labels: parser.labels(), given, sources })
    }

    pub(super) fn mend(
        &mut self,
        tree: &mut Sentence,
        findings: &mut Findings,
        observer: &dyn Observer,
    ) -> Result<()> {
        let choices =
            Choices { alternatives: &mut self.sources, labels: self.labels, given: self.given };
        if !self.constraints.repair(tree, choices, observer)? {
            findings.warnings.insert(Warning::GaveUpRepair);
        }
        Ok(())
    }
}

struct AlternativeSources<'a> {
    arcs: ArcAlternatives<'a>,
    tags: Option<TagAlternatives<'a>>,
    /// The words as they were before tagging, unless all their tags and lemmas were missing.
    given_words: Option<&'a [Word]>,
}

impl Alternatives for AlternativeSources<'_> {
    fn heads(&mut self, word: u32) -> Vec<HeadCosts> {
        self.arcs.heads(word)
    }

    fn tags(&mut self, word: u32, sentence: &Sentence) -> Vec<(u16, f32)> {
        let (index, blank) = (word as usize - 1, &Word::new(""));
        let given = self.given_words.map_or(blank, |words| &words[index]);
        let tags = self.tags.as_mut().filter(|_| given.upos == "_");
        tags.map(|tags| tags.costs(sentence, index, given)).unwrap_or_default()
    }

    fn retag(&mut self, word: u32, tag: u16, target: &mut Word) {
        let (index, blank) = (word as usize - 1, &Word::new(""));
        let given = self.given_words.map_or(blank, |words| &words[index]);
        if let Some(tags) = &mut self.tags {
            tags.retag(index, tag, given, target);
        }
    }
}
