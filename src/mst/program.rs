//! Compiled templates, sorted by the pass that scores them and by the ends of the arc they read.

use super::vocabulary::{ARC, ArcVocabulary, Atom, LABEL, Layout, PRUNE, reads};
use crate::Result;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{Attribute, Constants, Extractor, Plan};

/// The templates that read one end of an arc only, and so are scored once for each word.
#[derive(Clone, Debug)]
pub(super) struct End {
    pub(super) plain: Extractor<Atom>,
    /// Those that also read the direction.
    pub(super) directed: Extractor<Atom>,
}

/// The templates of one pass.
#[derive(Clone, Debug)]
pub(super) struct Pass {
    /// Their indices in the plan.
    pub(super) templates: Vec<usize>,
    pub(super) head: End,
    pub(super) dep: End,
    pub(super) pair: Extractor<Atom>,
    /// For updates: all that weigh an arc whatever its label, and all that weigh its label.
    pub(super) unlabelled: Extractor<Atom>,
    pub(super) labelled: Extractor<Atom>,
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    pub(super) sources: Sources,
    pub(super) constants: Vec<Attribute>,
    pub(super) plan: Plan<Atom>,
    pub(super) layout: Layout,
    pub(super) prune: Pass,
    pub(super) draft: Pass,
    /// The templates that read the draft.
    pub(super) revise: Pass,
}

impl Program {
    pub(super) fn compile(mut sources: Sources, constants: Constants<'_>) -> Result<Self> {
        let mut vocabulary = ArcVocabulary { layout: Layout::default(), constants };
        let plan = Plan::compile(&mut sources, &mut vocabulary)?;
        let ArcVocabulary { layout, constants } = vocabulary;
        let reads: Vec<u8> = (plan.templates.iter())
            .map(|template| plan.atoms(template).iter().fold(0, |all, a| all | layout.reads(a)))
            .collect();
        let serves = |template: usize, scope| plan.templates[template].serves(scope);
        let reads_draft = |template: usize| reads[template] & reads::DRAFT != 0;
        if let Some(early) = (0..reads.len()).find(|&t| serves(t, PRUNE) && reads_draft(t)) {
            let message = "a `prune:` template cannot read the draft tree, which comes later";
            return Err(Diagnostic::new(plan.templates[early].span, message).render(&sources));
        }
        let pass = |unlabelled: usize, member: &dyn Fn(usize) -> bool| {
            let templates: Vec<_> = (0..reads.len()).filter(|&t| member(t)).collect();
            let those = |chosen: &dyn Fn(usize) -> bool| {
                plan.extractor(templates.iter().copied().filter(|&t| chosen(t)))
            };
            let ends = |template: usize| match reads[template] & (reads::HEAD | reads::DEP) {
                0 => reads::DEP,
                ends => ends,
            };
            let end = |end| End {
                plain: those(&|t| ends(t) == end && reads[t] & reads::DIRECTION == 0),
                directed: those(&|t| ends(t) == end && reads[t] & reads::DIRECTION != 0),
            };
            Pass {
                head: end(reads::HEAD),
                dep: end(reads::DEP),
                pair: those(&|t| ends(t) == reads::HEAD | reads::DEP),
                unlabelled: those(&|t| serves(t, unlabelled)),
                labelled: those(&|t| serves(t, LABEL)),
                templates,
            }
        };
        let scores = |template| serves(template, ARC) || serves(template, LABEL);
        Ok(Self {
            prune: pass(PRUNE, &|t| serves(t, PRUNE)),
            draft: pass(ARC, &|t| scores(t) && !reads_draft(t)),
            revise: pass(ARC, &|t| scores(t) && reads_draft(t)),
            constants: constants.found,
            sources,
            plan,
            layout,
        })
    }
}
