//! Compiles a template file, and sorts its templates by the weights that they feed.

use super::vocabulary::TagSource::{Chosen, Draft, Likely};
use super::vocabulary::{
    Address, Atom, FIRST_ATTESTATION, MARKS, Resources, TagSource, TaggerVocabulary,
};
use crate::corpus::{Sentence, Word};
use crate::error::Result;
use crate::lexicon::Clusters;
use crate::linear::Stages;
use crate::syntax::{Diagnostic, Sources};
use crate::tagger::form_info::FORM_COLUMNS;
use crate::tagger::inventory::Inventory;
use crate::tagger::token_values::TokenColumn;
use crate::template::{ABSENT, Attribute, Columns, Constants, Extractor, Plan, Selection};

/// The local templates read only the word itself, so their scores can be cached by form.
pub(crate) struct TemplateGroups {
    pub(crate) local: Extractor<Atom>,
    pub(crate) nonlocal: Stages<Atom>,
}

impl TemplateGroups {
    fn new(plan: &Plan<Atom>, templates: &[usize], selection: &Selection) -> Self {
        let (local, nonlocal): (Vec<_>, Vec<_>) =
            templates.iter().partition(|&&it| is_local(plan, it));
        let nonlocal = Stages::new(plan, &nonlocal, selection, Atom::source);
        Self {
            local: plan.extractor(selection.kept(plan, &local)).by_words(Atom::source),
            nonlocal,
        }
    }
}

fn is_local(plan: &Plan<Atom>, template: usize) -> bool {
    plan.atoms(&plan.templates[template]).into_iter().all(Atom::is_local)
}

pub(crate) struct TaggerTemplates {
    pub(crate) sources: Sources,
    pub(crate) plan: Plan<Atom>,
    /// The indices of all templates of `upos` and of `parts`, and which of them are scored.
    of_passes: [Vec<usize>; 2],
    pub(crate) selections: [Selection; 2],
    /// For the first pass. Each feature has a weight for each UPOS.
    pub(crate) upos: TemplateGroups,
    /// For the second pass. Each feature has a weight for each part of a tag.
    pub(crate) parts: TemplateGroups,
    /// For the second pass too. These read the candidate tag, so each feature has a single weight.
    pub(crate) joint: TemplateGroups,
    pub(crate) lemma: Extractor<Atom>,
    /// Whether a template asks what attests a lemma. Only then is that looked up.
    pub(crate) reads_attestation: bool,
    pub(crate) attributes: Vec<Attribute>,
    token_columns: Vec<TokenColumn>,
    /// The attributes of words that never varied in training.
    pub(crate) constants: Vec<Attribute>,
    /// The attributes of each tag, as if it were a word of a sentence.
    pub(crate) tags: Columns,
    /// The attributes of a form that does not exist.
    pub(super) no_word: Vec<u32>,
    pub(crate) count: usize,
}

/// Compiles a template file for the tagger without training, and counts its templates.
pub(crate) fn check_templates(sources: &Sources) -> Result<usize> {
    let none = || Constants::stored(Vec::new());
    let names =
        TaggerVocabulary::new(none(), none(), Resources { has_lexicon: true, has_text: true });
    Ok(TaggerTemplates::compile(sources.clone(), &Sentence::default(), names, Default::default())?
        .count)
}

impl Atom {
    fn address(&self) -> Option<&Address> {
        match self {
            Self::Word(at, _) | Self::Members(at, _) | Self::Member(at, _) => Some(at),
            Self::Exists(at) | Self::Id(at) => Some(at),
            // Of two words, one that is sought to the right is known the latest.
            Self::Distance(at @ Address::Nearest(1.., _), _) | Self::Distance(_, at) => Some(at),
            Self::Tag(Chosen(at) | Draft(at) | Likely(at), _) => Some(at),
            _ => None,
        }
    }

    fn is_local(&self) -> bool {
        !matches!(self, Self::Position | Self::Id(_) | Self::Distance(..) | Self::Tag(Draft(_), _))
            && self.address().is_none_or(|address| *address == Address::Offset(0))
    }

    fn reads_candidate(&self) -> bool {
        matches!(self, Self::Tag(TagSource::Candidate, _) | Self::TagEvidence(_) | Self::Novel)
    }

    fn reads_lemma(&self) -> bool {
        matches!(self, Self::LemmaEvidence(_) | Self::LemmaSuffix(_))
    }

    /// Why a template with the mark at this index of [`MARKS`] cannot read the atom, or `None` if it can.
    fn why_unreadable(&self, mark: usize) -> Option<&'static str> {
        let after_draft = self.reads_candidate()
            || matches!(self, Self::Tag(Draft(_), _) | Self::Tag(Chosen(_), 1..))
            || matches!(self.address(), Some(Address::Nearest(1.., _)));
        match mark {
            0 | 1 if self.reads_lemma() => Some("only `lemma:` templates can read `lemma`"),
            0 if after_draft => {
                Some("of all tags, `upos:` templates can read only the UPOS to the left")
            }
            2 if !self.is_local() || matches!(self, Self::TagEvidence(_) | Self::Novel) => {
                Some("`lemma:` templates can read only `w(0)`, `lemma` and the columns of `tag`")
            }
            _ => None,
        }
    }
}

/// The classes and the compiled templates of a tagger, which together give its weights a meaning.
pub(crate) struct FeatureSpace {
    pub(crate) inventory: Inventory,
    pub(crate) templates: TaggerTemplates,
}

impl FeatureSpace {
    pub(crate) fn new(
        inventory: Inventory,
        sources: Sources,
        constants: Constants,
        resources: Resources,
        selections: [Selection; 2],
    ) -> Result<Self> {
        let words = inventory.tags.iter().map(|(tag, _)| {
            let mut word = Word::new("_");
            tag.fill(&mut word);
            word
        });
        let tags = [Sentence { words: words.collect(), ..Sentence::default() }];
        let tag_constants = Constants::of(&tags, Clusters::none());
        let names = TaggerVocabulary::new(constants, tag_constants, resources);
        Ok(Self {
            inventory,
            templates: TaggerTemplates::compile(sources, &tags[0], names, selections)?,
        })
    }
}

impl TaggerTemplates {
    /// `tags` has a word for each tag of the inventory.
    fn compile(
        mut sources: Sources,
        tags: &Sentence,
        mut names: TaggerVocabulary,
        selections: [Selection; 2],
    ) -> Result<Self> {
        let plan = Plan::compile(&mut sources, &mut names)?;
        let [upos, parts, joint, lemma] = sort(&plan).map_err(|error| error.render(&sources))?;
        let mut columns = Columns::default();
        columns.fill(&names.of_tags, tags);
        let mut lemma_atoms = lemma.iter().flat_map(|&index| plan.atoms(&plan.templates[index]));
        let reads_attestation =
            lemma_atoms.any(|atom| matches!(atom, Atom::LemmaEvidence(FIRST_ATTESTATION..)));
        Ok(Self {
            reads_attestation,
            upos: TemplateGroups::new(&plan, &upos, &selections[0]),
            parts: TemplateGroups::new(&plan, &parts, &selections[1]),
            joint: TemplateGroups::new(&plan, &joint, &Selection::default()),
            of_passes: [upos, parts],
            selections,
            lemma: plan.extractor(lemma),
            no_word: vec![ABSENT; FORM_COLUMNS + names.of_words.len()],
            attributes: names.of_words,
            token_columns: names.of_tokens,
            constants: names.word_constants.found,
            tags: columns,
            count: plan.templates.len(),
            sources,
            plan,
        })
    }

    /// The columns that a word's form does not decide, and the number of the first among a word's members.
    pub(crate) fn token_columns(&self) -> (&[TokenColumn], usize) {
        (&self.token_columns, FORM_COLUMNS)
    }

    /// The indices of the templates from which a pass selects, and of the local ones among them.
    pub(crate) fn of_pass(&self, pass: usize) -> (&[usize], Vec<usize>) {
        let all = &self.of_passes[pass];
        (all, all.iter().copied().filter(|&template| is_local(&self.plan, template)).collect())
    }

    pub(crate) fn select(&mut self, selections: [Selection; 2]) {
        let groups =
            |pass: usize| TemplateGroups::new(&self.plan, &self.of_passes[pass], &selections[pass]);
        ([self.upos, self.parts], self.selections) = ([0, 1].map(groups), selections);
    }
}

/// The indices of the `upos`, `parts`, `joint` and `lemma` templates. A template without a mark, such as
/// `upos:`, serves every pass that can read it.
fn sort(plan: &Plan<Atom>) -> Result<[Vec<usize>; 4], Diagnostic> {
    let [mut upos, mut parts, mut joint, mut lemma]: [Vec<usize>; 4] = Default::default();
    for (index, template) in plan.templates.iter().enumerate() {
        let atoms = plan.atoms(template);
        let reads_lemma = atoms.iter().any(|atom| atom.reads_lemma());
        let reads_candidate = atoms.iter().any(|atom| atom.reads_candidate());
        let unmarked = (0..MARKS.len()).all(|mark| template.serves(mark));
        let last = if reads_lemma { 2 } else { 1 };
        for mark in (0..MARKS.len()).filter(|&mark| template.serves(mark)) {
            match atoms.iter().find_map(|atom| atom.why_unreadable(mark)) {
                Some(_) if unmarked && mark != last => {}
                Some(reason) => return Err(Diagnostic::new(template.span, reason)),
                None if mark == 0 => upos.push(index),
                None if mark == 1 && reads_candidate => joint.push(index),
                None if mark == 1 => parts.push(index),
                // A template that does not read the lemma would give all candidates the same score.
                None => lemma.extend(reads_lemma.then_some(index)),
            }
        }
    }
    Ok([upos, parts, joint, lemma])
}
