//! Gives a parser other tags where it does not know the given ones.
//!
//! A parser depends on tags. Without any, or with those of another tag set, it makes poor trees. It
//! then reads a copy of the sentence that a tagger has tagged, and the output keeps the given columns.

use super::findings::Warning;
use super::record::Record;
use super::steps::{ParserStep, TaggerStep};
use crate::corpus::{Sentence, Word};
use crate::tagger;
use crate::template::Attribute;

/// A copy of the record's sentence with tags that the parser knows, if the sentence has others and
/// there is a tagger. Unknown tags are noted in the record's findings in either case.
pub(super) fn replace_unknown_tags(
    record: &mut Record,
    step: &ParserStep,
    worker: &mut tagger::Worker,
) -> Option<Sentence> {
    let Record { sentence, findings, .. } = record;
    let unknown = UnknownTags::find(step, &sentence.words)?;
    if let Some(tagger) = &step.fallback_tagger {
        findings.warnings.insert(Warning::ReplacedTags);
        return Some(unknown.replaced(sentence, tagger, worker));
    }
    // The finding is about the column that matters most to this parser.
    if unknown.xpos && unknown.upos.is_empty() && !step.parser.reads(&Attribute::Upos) {
        findings.note_untagged(sentence, Attribute::Xpos, &Vec::from_iter(0..sentence.words.len()));
    } else {
        findings.note_untagged(sentence, Attribute::Upos, &unknown.upos);
    }
    None
}

/// The values in one sentence that a parser reads and does not know.
///
/// UPOS is checked word by word. The other columns are checked for the whole sentence, because large
/// tag sets always have some values that training did not see.
struct UnknownTags {
    /// The indices of the words whose UPOS is missing or unknown.
    upos: Vec<usize>,
    xpos: bool,
    feats: bool,
    lemmas: bool,
}

impl UnknownTags {
    /// If the parser's tag set is not recorded, only missing UPOS are found.
    fn find(step: &ParserStep, words: &[Word]) -> Option<Self> {
        let tagset = step.tagset.as_ref();
        let network_reads =
            tagset.is_some() && step.network.as_ref().is_some_and(|network| network.reads_tags());
        let reads = |column| network_reads || step.parser.reads(&column);
        let is_unknown =
            |word: &Word| tagset.map_or(word.upos == "_", |tagset| !tagset.has_upos_of(word));
        // A network reads a column even if it was always empty in training.
        let reads_upos =
            tagset.is_none_or(|tagset| tagset.has_any_upos()) && reads(Attribute::Upos);
        let upos: Vec<_> =
            (0..words.len()).filter(|&index| reads_upos && is_unknown(&words[index])).collect();
        let xpos = tagset.is_some_and(|tagset| reads(Attribute::Xpos) && tagset.lacks_xpos(words));
        let feats =
            tagset.is_some_and(|tagset| reads(Attribute::Feats) && tagset.lacks_features(words));
        let lemmas =
            tagset.is_some_and(|tagset| tagset.lacks_lemmas(words) && reads(Attribute::Lemma));
        (!upos.is_empty() || xpos || feats || lemmas).then_some(Self { upos, xpos, feats, lemmas })
    }

    /// A copy of `given` with the tagger's values in place of the unknown ones.
    fn replaced(
        &self,
        given: &Sentence,
        step: &TaggerStep,
        worker: &mut tagger::Worker,
    ) -> Sentence {
        let mut sentence = given.clone();
        self.upos.iter().for_each(|&index| sentence.words[index].set_upos("_"));
        sentence.words.iter_mut().filter(|_| self.xpos).for_each(|word| word.set_xpos("_"));
        sentence.words.iter_mut().filter(|_| self.feats).for_each(|word| word.set_feats("_"));
        let mut completed = sentence.clone();
        step.tagger.complete(&mut [&mut completed], |_| true, &step.clusters, worker);
        for (word, completed) in sentence.words.iter_mut().zip(completed.words) {
            if word.upos == "_" {
                *word = completed;
                continue;
            }
            for (is_unknown, column, value) in [
                (self.xpos, &mut word.xpos, completed.xpos),
                (self.feats, &mut word.feats, completed.feats),
                (self.lemmas, &mut word.lemma, completed.lemma),
            ] {
                if is_unknown {
                    *column = value;
                }
            }
        }
        sentence
    }
}
