//! Sorts the templates of one file among the stages, and by how long their scores stay valid.

use super::tags::Tags;
use super::vocabulary::{Atom, Names, Owner, Place, STAGES};
use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{Attribute, Columns, Constants, Extractor, Plan};

/// The templates that read one word only, whose scores can be cached by form, and the others.
pub(super) struct Split {
    pub(super) own: Extractor<Atom>,
    pub(super) around: Extractor<Atom>,
}

pub(super) struct Templates {
    /// Each feature has a weight for each UPOS.
    pub(super) upos: Split,
    /// Each feature has a weight for each part of a tag.
    pub(super) parts: Split,
    /// They read a candidate tag, and each feature has one weight.
    pub(super) fit: Split,
    pub(super) lemma: Extractor<Atom>,
    pub(super) attributes: Vec<Attribute>,
    /// The attributes of words that never varied in training.
    pub(super) constants: Vec<Attribute>,
    /// The attributes of each tag, as if it were a word of a sentence.
    pub(super) tags: Columns,
    pub(super) count: usize,
}

/// Compiles a template file for the tagger without training, and counts its templates.
pub(crate) fn check_templates(features: &mut Sources) -> Result<usize> {
    let none = || Constants::stored(Vec::new());
    Ok(Templates::compile(features, &Sentence::default(), none(), none(), true)?.count)
}

impl Atom {
    fn place(&self) -> Option<&Place> {
        match self {
            Self::Word(place, _) | Self::Members(place, _) => Some(place),
            Self::Tag(Owner::Chosen(place) | Owner::Draft(place) | Owner::Likely(place), _) => {
                Some(place)
            }
            _ => None,
        }
    }

    fn is_own(&self) -> bool {
        !matches!(self, Self::Position | Self::Tag(Owner::Draft(_), _))
            && self.place().is_none_or(|place| *place == Place::Offset(0))
    }

    fn reads_candidate(&self) -> bool {
        matches!(self, Self::Tag(Owner::Candidate, _) | Self::Support(_) | Self::Novel)
    }

    fn reads_lemma(&self) -> bool {
        matches!(self, Self::Clue(_) | Self::LemmaSuffix(_))
    }

    /// Why a stage cannot read it.
    fn reason_not_to_replace(&self, stage: usize) -> Option<&'static str> {
        let after_draft = self.reads_candidate()
            || matches!(self, Self::Tag(Owner::Draft(_), _) | Self::Tag(Owner::Chosen(_), 1..))
            || matches!(self.place(), Some(Place::Nearest(1.., _)));
        match stage {
            0 | 1 if self.reads_lemma() => Some("only `lemma:` templates can read `lemma`"),
            0 if after_draft => {
                Some("of all tags, `upos:` templates can read only the UPOS to the left")
            }
            2 if !self.is_own() || matches!(self, Self::Support(_) | Self::Novel) => {
                Some("`lemma:` templates can read only `w(0)`, `lemma` and the columns of `tag`")
            }
            _ => None,
        }
    }
}

impl Templates {
    pub(super) fn new(
        sources: &mut Sources,
        tags: &Tags,
        constants: Constants,
        has_lexicon: bool,
    ) -> Result<Self> {
        let words = tags.iter().map(|(tag, _)| {
            let mut word = Word::new("_");
            tag.fill(&mut word);
            word
        });
        let tags = [Sentence { words: words.collect(), ..Sentence::default() }];
        Self::compile(
            sources,
            &tags[0],
            constants,
            Constants::of(&tags, Clusters::none()),
            has_lexicon,
        )
    }

    fn compile<'a>(
        sources: &mut Sources,
        tags: &Sentence,
        word_constants: Constants<'a>,
        tag_constants: Constants<'a>,
        has_lexicon: bool,
    ) -> Result<Self> {
        let (of_words, of_tags) = (Vec::new(), vec![Attribute::Upos]);
        let mut names = Names { of_words, of_tags, word_constants, tag_constants, has_lexicon };
        let plan = Plan::compile(sources, &mut names)?;
        let [upos, parts, fit, lemma] = sort(&plan).map_err(|mistake| mistake.render(sources))?;
        let split = |indices: Vec<usize>| {
            let is_own =
                |&index: &usize| plan.atoms(&plan.templates[index]).into_iter().all(Atom::is_own);
            let (own, around): (Vec<_>, Vec<_>) = indices.into_iter().partition(is_own);
            Split { own: plan.extractor(own), around: plan.extractor(around) }
        };
        let mut columns = Columns::default();
        columns.fill(&names.of_tags, tags);
        Ok(Self {
            upos: split(upos),
            parts: split(parts),
            fit: split(fit),
            lemma: plan.extractor(lemma),
            attributes: names.of_words,
            constants: names.word_constants.found,
            tags: columns,
            count: plan.templates.len(),
        })
    }
}

/// The templates of each table. One without a mark serves every stage that can read it.
fn sort(plan: &Plan<Atom>) -> Result<[Vec<usize>; 4], Diagnostic> {
    let mut tables: [Vec<usize>; 4] = Default::default();
    for (index, template) in plan.templates.iter().enumerate() {
        let atoms = plan.atoms(template);
        let reads_lemma = atoms.iter().any(|atom| atom.reads_lemma());
        let unmarked = (0..STAGES.len()).all(|stage| template.serves(stage));
        let last = if reads_lemma { 2 } else { 1 };
        for stage in (0..STAGES.len()).filter(|&stage| template.serves(stage)) {
            match atoms.iter().find_map(|atom| atom.reason_not_to_replace(stage)) {
                Some(_) if unmarked && stage != last => {}
                Some(reason) => return Err(Diagnostic::new(template.span, reason)),
                None if stage == 0 => tables[0].push(index),
                None if stage == 1 => {
                    tables[1 + usize::from(atoms.iter().any(|atom| atom.reads_candidate()))]
                        .push(index);
                }
                // What does not read the lemma gives all candidates the same score.
                None => tables[3].extend(reads_lemma.then_some(index)),
            }
        }
    }
    Ok(tables)
}
