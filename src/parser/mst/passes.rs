//! Compiled templates, sorted by the pass that scores them and by the ends of the arc they read.

use super::vocabulary::{
    ARC, ArcVocabulary, Atom, ContextSpec, LABEL, NETWORK, PRUNE, REVISE, REVISE_ARC, StartWord,
    reads,
};
use crate::corpus::Labels;
use crate::error::Result;
use crate::neural::NetworkUse;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{Attribute, Constants, Extractor, Plan};

/// The templates that read one end of an arc only, and so are scored once for each word.
#[derive(Clone, Debug)]
pub(super) struct EndTemplates {
    pub(super) plain: Extractor<Atom>,
    /// The templates that also read the direction.
    pub(super) directed: Extractor<Atom>,
}

/// The templates of one pass.
#[derive(Clone, Debug)]
pub(super) struct Pass {
    /// Indices into the `templates` of [`Passes::plan`].
    pub(super) templates: Vec<usize>,
    pub(super) head: EndTemplates,
    pub(super) dep: EndTemplates,
    /// The templates that read both ends, and so are scored for each arc.
    pub(super) pair: Extractor<Atom>,
    /// For updates: the templates that score an arc whatever its label, and those of labels.
    pub(super) unlabelled: Extractor<Atom>,
    pub(super) labelled: Extractor<Atom>,
    /// Whether any of the templates reads the first tree.
    pub(super) reads_tree: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Passes {
    pub(super) sources: Sources,
    pub(super) constants: Vec<Attribute>,
    pub(super) plan: Plan<Atom>,
    pub(super) spec: ContextSpec,
    pub(super) prune: Pass,
    pub(super) first: Pass,
    /// The templates that read the first tree, or are marked `revise:` or `revise_arc:`.
    pub(super) second: Pass,
    /// How the templates use a network, if they ask for one.
    pub(super) network: Option<NetworkUse>,
}

/// How the templates use a network, if they ask for one.
fn network_use(plan: &Plan<Atom>) -> Result<Option<NetworkUse>, Diagnostic> {
    let usage = "the one line that gives this parser a network is `network: {head, dep}.vector`";
    let (mut ends, mut network_line, mut reader) = ([false; 2], None, None);
    let is_prediction =
        |atom: &&Atom| matches!(atom, Atom::NetworkBest | Atom::NetworkCost | Atom::NetworkLabel);
    for template in &plan.templates {
        let (atoms, is_input) = (plan.atoms(template), template.serves(NETWORK));
        let linear = [ARC, LABEL, PRUNE].iter().any(|&scope| template.serves(scope));
        match atoms[..] {
            [Atom::Vector(start)] if !linear => ends[usize::from(*start == StartWord::Dep)] = true,
            _ if is_input || atoms.iter().any(|atom| matches!(atom, Atom::Vector(_))) => {
                return Err(Diagnostic::new(template.span, usage));
            }
            _ => reader = reader.or(atoms.iter().any(is_prediction).then_some(template.span)),
        }
        network_line = network_line.or(is_input.then_some(template.span));
    }
    if let Some(span) = network_line.or(reader).filter(|_| ends != [true; 2]) {
        return Err(Diagnostic::new(span, usage));
    }
    let marks = [ARC, LABEL, PRUNE, REVISE, REVISE_ARC];
    let is_alone = !plan.templates.iter().any(|t| marks.iter().any(|&scope| t.serves(scope)));
    Ok(network_line.map(|_| NetworkUse { is_alone, is_read_by_templates: reader.is_some() }))
}

impl Passes {
    /// Compiles templates only to find their mistakes.
    pub(super) fn check(sources: Sources) -> Result<Self> {
        Self::compile(sources, Constants::stored(Vec::new()), &Labels::collect(&[])?)
    }

    pub(super) fn compile(
        mut sources: Sources,
        constants: Constants<'_>,
        labels: &Labels,
    ) -> Result<Self> {
        let mut vocabulary =
            ArcVocabulary { spec: ContextSpec::default(), constants, labels, included: None };
        let plan = Plan::compile(&mut sources, &mut vocabulary)?;
        let ArcVocabulary { spec, constants, .. } = vocabulary;
        let reads: Vec<u8> = (plan.templates.iter())
            .map(|template| plan.atoms(template).iter().fold(0, |bits, a| bits | spec.reads(a)))
            .collect();
        let marked = |template: usize, scope| plan.templates[template].serves(scope);
        let serves = |template: usize, scope| match scope {
            ARC => [ARC, REVISE, REVISE_ARC].iter().any(|&mark| marked(template, mark)),
            LABEL => marked(template, LABEL) || marked(template, REVISE),
            _ => marked(template, scope),
        };
        let reads_tree = |template: usize| reads[template] & reads::TREE != 0;
        if let Some(early) = (0..reads.len()).find(|&t| serves(t, PRUNE) && reads_tree(t)) {
            let message = "a `prune:` template cannot read the draft tree, which comes later";
            return Err(Diagnostic::new(plan.templates[early].span, message).render(&sources));
        }
        let network = network_use(&plan).map_err(|fault| fault.render(&sources))?;
        let pass = |unlabelled: usize, is_member: &dyn Fn(usize) -> bool| {
            let templates: Vec<_> = (0..reads.len()).filter(|&t| is_member(t)).collect();
            let extractor = |chosen: &dyn Fn(usize) -> bool| {
                plan.extractor(templates.iter().copied().filter(|&t| chosen(t)))
            };
            let ends = |template: usize| match reads[template] & (reads::HEAD | reads::DEP) {
                0 => reads::DEP,
                ends => ends,
            };
            let end = |end| EndTemplates {
                plain: extractor(&|t| ends(t) == end && reads[t] & reads::DIRECTION == 0),
                directed: extractor(&|t| ends(t) == end && reads[t] & reads::DIRECTION != 0),
            };
            Pass {
                head: end(reads::HEAD),
                dep: end(reads::DEP),
                pair: extractor(&|t| ends(t) == reads::HEAD | reads::DEP),
                unlabelled: extractor(&|t| serves(t, unlabelled)),
                labelled: extractor(&|t| serves(t, LABEL)),
                reads_tree: templates.iter().any(|&t| reads_tree(t)),
                templates,
            }
        };
        let scores = |template| serves(template, ARC) || serves(template, LABEL);
        let is_second = |t| reads_tree(t) || marked(t, REVISE) || marked(t, REVISE_ARC);
        Ok(Self {
            prune: pass(PRUNE, &|t| serves(t, PRUNE)),
            first: pass(ARC, &|t| scores(t) && !is_second(t)),
            second: pass(ARC, &|t| scores(t) && is_second(t)),
            network,
            constants: constants.found,
            sources,
            plan,
            spec,
        })
    }
}
