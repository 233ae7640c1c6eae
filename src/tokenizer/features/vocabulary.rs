//! What the tokenizer's templates can read, as `docs/tokenizer.md` describes each name. In `w(-1).class`,
//! `w(-1)` is the address and `class` the attribute; an atom is such a path once it is resolved.

use crate::error::Result;
use crate::linear::Stages;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{Attribute, Constants, PathSegment, Plan, Resolved, Selection, Vocabulary};
use crate::tokenizer::window::REACH;

/// The yes-or-no questions that the tokenizer asks, each with its own templates and weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::tokenizer) enum Question {
    /// Do two pre-tokens belong to one token?
    Join,
    /// Does a sentence end after this token?
    End,
    /// Does this token stand for these words?
    Split,
    /// Does a sentence end at this line break, which the writer made?
    Line,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::tokenizer) enum Atom {
    Column(isize, usize),
    PreToken(isize, Property),
    TokenTag,
    TokenKnown,
    TokenForm,
    TokenPieces,
    TokenExtended,
    Before,
    After,
    Across,
    Length,
    Verbs,
    Brackets,
    Quoted,
    First,
    Stem(StemProperty),
    RulePrefix,
    RuleEnding,
    RuleKind,
    RuleSupport,
    Guess,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::tokenizer) enum Property {
    Space,
    Class,
    Joined,
    Tag,
    Inflection,
    Casing,
    Known,
    Case,
    Attested,
    Abbreviation,
}

/// An attribute of what is left of a token when a split has taken off its affixes.
#[derive(Clone, Copy, Debug)]
pub(in crate::tokenizer) enum StemProperty {
    Form,
    Known,
    Tag,
    Length,
    Start,
    Prefix(usize),
    Suffix(usize),
}

const PROPERTIES: [(&str, Property); 10] = [
    ("space", Property::Space),
    ("class", Property::Class),
    ("joined", Property::Joined),
    ("tag", Property::Tag),
    ("inflection", Property::Inflection),
    ("casing", Property::Casing),
    ("known", Property::Known),
    ("case", Property::Case),
    ("attested", Property::Attested),
    ("abbreviation", Property::Abbreviation),
];

/// Each address and attribute name, with its atom and whether the atom is a number.
const NAMED: [(&str, &str, Atom, bool); 22] = [
    ("token", "form", Atom::TokenForm, false),
    ("token", "pieces", Atom::TokenPieces, true),
    ("token", "tag", Atom::TokenTag, false),
    ("token", "known", Atom::TokenKnown, false),
    ("token", "extended", Atom::TokenExtended, false),
    ("lexicon", "before", Atom::Before, true),
    ("lexicon", "after", Atom::After, true),
    ("lexicon", "across", Atom::Across, true),
    ("sentence", "length", Atom::Length, true),
    ("sentence", "verbs", Atom::Verbs, true),
    ("sentence", "brackets", Atom::Brackets, true),
    ("sentence", "quoted", Atom::Quoted, false),
    ("sentence", "first", Atom::First, false),
    ("stem", "form", Atom::Stem(StemProperty::Form), false),
    ("stem", "known", Atom::Stem(StemProperty::Known), false),
    ("stem", "tag", Atom::Stem(StemProperty::Tag), false),
    ("stem", "length", Atom::Stem(StemProperty::Length), true),
    ("stem", "start", Atom::Stem(StemProperty::Start), true),
    ("rule", "prefix", Atom::RulePrefix, false),
    ("rule", "ending", Atom::RuleEnding, false),
    ("rule", "kind", Atom::RuleKind, false),
    ("rule", "support", Atom::RuleSupport, false),
];

const ADDRESSES: [&str; 6] = ["w", "token", "lexicon", "sentence", "stem", "rule"];

struct TokenizerVocabulary(Vec<Attribute>);

impl Vocabulary for TokenizerVocabulary {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &["join", "end", "split", "line"]
    }

    fn constant(&self, atom: &Atom, text: &str) -> Option<u32> {
        if let Atom::Column(_, column) = *atom { self.0[column].constant(text) } else { None }
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Result<Resolved<Atom>, Diagnostic> {
        let (address, name) = match path {
            [only] if only.name == "guess" => {
                return only.bare().map(|()| Resolved::Symbol(Atom::Guess));
            }
            [address, ..] if !ADDRESSES.contains(&&*address.name) => {
                let known = ADDRESSES.into_iter().chain(["guess"]);
                return Err(Diagnostic::unknown(address.span, "address", &address.name, known));
            }
            [address, name] => (address, name),
            _ => return Err(path[0].error("takes one attribute")),
        };
        if address.name == "w" {
            return self.pre_token(address.number(1 - REACH as i32..=REACH as i32)? as isize, name);
        }
        address.bare()?;
        let affix = match (&*address.name, &*name.name) {
            ("stem", "prefix") => Some(StemProperty::Prefix(name.number(1..=20)? as usize)),
            ("stem", "suffix") => Some(StemProperty::Suffix(name.number(1..=20)? as usize)),
            _ => None,
        };
        if let Some(affix) = affix {
            return Ok(Resolved::Symbol(Atom::Stem(affix)));
        }
        name.bare()?;
        let mut known = NAMED.iter().filter(|named| named.0 == address.name);
        let names = known.clone().map(|named| named.1);
        match known.find(|named| named.1 == name.name) {
            Some(&(.., atom, true)) => Ok(Resolved::Number(atom)),
            Some(&(.., atom, false)) => Ok(Resolved::Symbol(atom)),
            None => Err(Diagnostic::unknown(name.span, "attribute", &name.name, names)),
        }
    }
}

impl TokenizerVocabulary {
    fn pre_token(
        &mut self,
        offset: isize,
        name: &PathSegment,
    ) -> Result<Resolved<Atom>, Diagnostic> {
        use Attribute::{Cluster, EachFeature, Feats, Feature, Lemma, Misc, Treebank, Upos, Xpos};
        match PROPERTIES.iter().find(|property| property.0 == name.name) {
            Some((_, Property::Joined)) if offset >= 0 => {
                Err(name.error("is not decided yet here; read it at `w(-1)` or before"))
            }
            Some(&(_, property)) => {
                name.bare().map(|()| Resolved::Symbol(Atom::PreToken(offset, property)))
            }
            None => match Attribute::parse(name, &PROPERTIES.map(|property| property.0))? {
                Lemma | Upos | Xpos | Feats | Feature(_) | EachFeature | Cluster(_) | Treebank
                | Misc(_) => {
                    let help = "`tag` and `inflection` give a form's usual analysis";
                    Err(name.error("is not known before tokenization").help(help))
                }
                attribute => {
                    let (columns, mut none) = (&mut self.0, Constants::stored(Vec::new()));
                    Ok(attribute.resolve(columns, &mut none, |column| Atom::Column(offset, column)))
                }
            },
        }
    }
}

#[derive(Clone, Debug)]
pub(in crate::tokenizer) struct TokenizerTemplates {
    pub(in crate::tokenizer) sources: Sources,
    /// The attributes of spelling that the templates read. The first is always the form.
    pub(in crate::tokenizer) attributes: Vec<Attribute>,
    pub(in crate::tokenizer) plan: Plan<Atom>,
    /// Which templates of [`Question::Join`] and of [`Question::End`] are scored.
    pub(in crate::tokenizer) selections: [Selection; 2],
    /// Indexed by [`Question`]: its templates, and whether any of them reads `lexicon`.
    pub(super) of_questions: [(Stages<Atom>, bool); 4],
}

impl TokenizerTemplates {
    pub(in crate::tokenizer) fn compile(
        mut sources: Sources,
        selections: [Selection; 2],
    ) -> Result<Self> {
        let mut names = TokenizerVocabulary(vec![Attribute::Form]);
        let plan = Plan::compile(&mut sources, &mut names)?;
        let of_questions = of_questions(&plan, &selections);
        Ok(Self { sources, attributes: names.0, plan, selections, of_questions })
    }

    pub(in crate::tokenizer) fn with_selections(&self, selections: [Selection; 2]) -> Self {
        Self { of_questions: of_questions(&self.plan, &selections), selections, ..self.clone() }
    }
}

fn of_questions(plan: &Plan<Atom>, selections: &[Selection; 2]) -> [(Stages<Atom>, bool); 4] {
    std::array::from_fn(|question| {
        let (all, selection) =
            (plan.serving(question), selections.get(question).cloned().unwrap_or_default());
        let kept = selection.kept(plan, &all);
        let mut atoms = kept.iter().flat_map(|&index| plan.atoms(&plan.templates[index]));
        let is_match = |atom: &Atom| matches!(atom, Atom::Before | Atom::After | Atom::Across);
        (Stages::new(plan, &all, &selection, |_| None), atoms.any(is_match))
    })
}
