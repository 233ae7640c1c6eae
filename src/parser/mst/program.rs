//! Compiled templates, sorted by the pass that scores them and by the ends of the arc they read.

use super::vocabulary::{
    ARC, ArcVocabulary, Atom, LABEL, Layout, NETWORK, Origin, PRUNE, REVISE, REVISE_ARC, reads,
};
use crate::error::Result;
use crate::syntax::{Diagnostic, Sources, Span};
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
    /// The templates that read the draft, or are marked to wait for it.
    pub(super) revise: Pass,
    pub(super) has_network: bool,
    pub(super) reads_advice: bool,
}

fn usage(span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        "the one line that gives this parser a network is `network: {head, dep}.vector`",
    )
}

/// Whether the templates ask for a network, and whether they read its advice.
fn wiring(plan: &Plan<Atom>) -> Result<(bool, bool), Diagnostic> {
    let (mut ends, mut first, mut reads_advice) = ([false; 2], None, None);
    for template in &plan.templates {
        let (atoms, wired) = (plan.atoms(template), template.serves(NETWORK));
        let linear = [ARC, LABEL, PRUNE].iter().any(|&scope| template.serves(scope));
        match atoms[..] {
            [Atom::Vector(origin)] if !linear => ends[usize::from(*origin == Origin::Dep)] = true,
            _ if wired || atoms.iter().any(|atom| matches!(atom, Atom::Vector(_))) => {
                return Err(usage(template.span));
            }
            _ => {
                let is_advice = |atom: &&Atom| {
                    matches!(atom, Atom::AdviceBest | Atom::AdviceCost | Atom::AdviceLabel)
                };
                reads_advice =
                    reads_advice.or(atoms.iter().any(is_advice).then_some(template.span));
            }
        }
        first = first.or(wired.then_some(template.span));
    }
    match first.or(reads_advice) {
        Some(span) if ends != [true; 2] => Err(usage(span)),
        _ => Ok((first.is_some(), reads_advice.is_some())),
    }
}

impl Program {
    /// Whether the perceptron has nothing to learn, as when a network alone scores the arcs.
    pub(super) fn has_no_templates(&self) -> bool {
        [&self.prune, &self.draft, &self.revise].iter().all(|pass| pass.templates.is_empty())
    }

    pub(super) fn compile(mut sources: Sources, constants: Constants<'_>) -> Result<Self> {
        let mut vocabulary = ArcVocabulary { layout: Layout::default(), constants };
        let plan = Plan::compile(&mut sources, &mut vocabulary)?;
        let ArcVocabulary { layout, constants } = vocabulary;
        let reads: Vec<u8> = (plan.templates.iter())
            .map(|template| plan.atoms(template).iter().fold(0, |all, a| all | layout.reads(a)))
            .collect();
        let marked = |template: usize, scope| plan.templates[template].serves(scope);
        let serves = |template: usize, scope| match scope {
            ARC => [ARC, REVISE, REVISE_ARC].iter().any(|&mark| marked(template, mark)),
            LABEL => marked(template, LABEL) || marked(template, REVISE),
            _ => marked(template, scope),
        };
        let reads_draft = |template: usize| reads[template] & reads::DRAFT != 0;
        if let Some(early) = (0..reads.len()).find(|&t| serves(t, PRUNE) && reads_draft(t)) {
            let message = "a `prune:` template cannot read the draft tree, which comes later";
            return Err(Diagnostic::new(plan.templates[early].span, message).render(&sources));
        }
        let (has_network, reads_advice) = wiring(&plan).map_err(|fault| fault.render(&sources))?;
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
        let late = |t| reads_draft(t) || marked(t, REVISE) || marked(t, REVISE_ARC);
        Ok(Self {
            prune: pass(PRUNE, &|t| serves(t, PRUNE)),
            draft: pass(ARC, &|t| scores(t) && !late(t)),
            revise: pass(ARC, &|t| scores(t) && late(t)),
            has_network,
            reads_advice,
            constants: constants.found,
            sources,
            plan,
            layout,
        })
    }
}
