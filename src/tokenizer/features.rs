//! What the tokenizer's templates can read, as `docs/tokenizer.md` describes each name. In `w(-1).class`,
//! `w(-1)` is the address and `class` the attribute; an atom is such a path once it is resolved.

use super::lexicon::TokenLexicon;
use super::window::{Boundary, PreToken, REACH, Window};
use crate::error::Result;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{
    ABSENT, Attribute, Constants, Extractor, Keys, PathSegment, Plan, Resolved, Valuation,
    Vocabulary,
};

/// The yes-or-no questions that the tokenizer asks, each with its own templates and weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Question {
    /// Do two pre-tokens belong to one token?
    Join,
    /// Does a sentence end after this token?
    End,
    /// Does this token stand for several words?
    Split,
}

#[derive(Clone, Copy, Debug)]
enum Atom {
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
    Guess,
}

#[derive(Clone, Copy, Debug)]
enum Property {
    Space,
    Class,
    Joined,
    Tag,
    Inflection,
    Casing,
    Known,
}

const PROPERTIES: [(&str, Property); 7] = [
    ("space", Property::Space),
    ("class", Property::Class),
    ("joined", Property::Joined),
    ("tag", Property::Tag),
    ("inflection", Property::Inflection),
    ("casing", Property::Casing),
    ("known", Property::Known),
];

/// Each address and attribute name, with its atom and whether the atom is a number.
const NAMED: [(&str, &str, Atom, bool); 13] = [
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
];

struct TokenizerVocabulary(Vec<Attribute>);

impl Vocabulary for TokenizerVocabulary {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &["join", "end", "split"]
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Result<Resolved<Atom>, Diagnostic> {
        let (address, name) = match path {
            [only] if only.name == "guess" => {
                return only.bare().map(|()| Resolved::Symbol(Atom::Guess));
            }
            [address, ..] if !matches!(&*address.name, "w" | "token" | "lexicon" | "sentence") => {
                let known = ["w", "token", "lexicon", "sentence", "guess"];
                return Err(Diagnostic::unknown(address.span, "address", &address.name, known));
            }
            [address, name] => (address, name),
            _ => return Err(path[0].error("takes one attribute")),
        };
        if address.name == "w" {
            return self.pre_token(address.number(1 - REACH as i32..=REACH as i32)? as isize, name);
        }
        address.bare().and_then(|()| name.bare())?;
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
        use Attribute::{Cluster, EachFeature, Feats, Feature, Lemma, Treebank, Upos, Xpos};
        match PROPERTIES.iter().find(|property| property.0 == name.name) {
            Some((_, Property::Joined)) if offset >= 0 => {
                Err(name.error("is not decided yet here; read it at `w(-1)` or before"))
            }
            Some(&(_, property)) => {
                name.bare().map(|()| Resolved::Symbol(Atom::PreToken(offset, property)))
            }
            None => match Attribute::parse(name, &PROPERTIES.map(|property| property.0))? {
                Lemma | Upos | Xpos | Feats | Feature(_) | EachFeature | Cluster(_) | Treebank => {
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
pub(super) struct TokenizerTemplates {
    pub(super) sources: Sources,
    /// The attributes of spelling that the templates read. The first is always the form.
    pub(super) attributes: Vec<Attribute>,
    pub(super) count: usize,
    /// Indexed by [`Question`]: its templates, and whether any of them reads the [`Matches`].
    extractors: [(Extractor<Atom>, bool); 3],
}

impl TokenizerTemplates {
    pub(super) fn compile(mut sources: Sources) -> Result<Self> {
        let mut names = TokenizerVocabulary(vec![Attribute::Form]);
        let plan = Plan::compile(&mut sources, &mut names)?;
        let count = plan.templates.len();
        let extractors = std::array::from_fn(|scope| {
            let indices = (0..count).filter(|&index| plan.templates[index].serves(scope));
            let mut atoms = indices.clone().flat_map(|index| plan.atoms(&plan.templates[index]));
            let is_match = |atom: &Atom| matches!(atom, Atom::Before | Atom::After | Atom::Across);
            (plan.extractor(indices), atoms.any(is_match))
        });
        Ok(Self { sources, attributes: names.0, count, extractors })
    }
}

/// Extracts the features of questions into a buffer that it reuses.
pub(super) struct KeyExtractor<'a> {
    templates: &'a TokenizerTemplates,
    lexicon: &'a TokenLexicon,
    buffer: Keys,
}

impl<'a> KeyExtractor<'a> {
    pub(super) fn new(templates: &'a TokenizerTemplates, lexicon: &'a TokenLexicon) -> Self {
        Self { templates, lexicon, buffer: Keys::default() }
    }

    /// The feature keys of `question` at the pre-token `index`, where the rules answer `guess`.
    pub(super) fn keys(
        &mut self,
        question: Question,
        window: &Window,
        index: usize,
        guess: u32,
    ) -> &[u64] {
        let Self { templates, lexicon, buffer } = self;
        let (extractor, reads_matches) = &templates.extractors[question as usize];
        let matches =
            if *reads_matches { Matches::find(lexicon, window, index) } else { Matches::default() };
        extractor.keys(&QuestionContext { window, index, lexicon, matches, guess }, buffer)
    }
}

/// The lengths, in pre-tokens, of the longest known tokens that end at a boundary, start at it, and
/// span it.
#[derive(Clone, Copy, Default)]
struct Matches {
    before: u8,
    after: u8,
    across: u8,
}

impl Matches {
    fn find(lexicon: &TokenLexicon, window: &Window, index: usize) -> Self {
        let mut found = Self::default();
        for start in 1 - REACH as isize..=1 {
            let reaches = |first: &&PreToken| start + isize::from(first.info.longer()) >= 0;
            let Some(first) = window.near(index, start).filter(reaches) else { continue };
            let (mut key, mut info) = (first.form, first.info);
            for end in start..start + REACH as isize {
                let longest = match (start, end) {
                    (1, _) => Some(&mut found.after),
                    (_, 0) => Some(&mut found.before),
                    (_, 1..) => Some(&mut found.across),
                    _ => None,
                };
                if let Some(longest) = longest.filter(|_| info.status() & 1 == 1) {
                    *longest = (*longest).max((end - start + 1) as u8);
                }
                if info.longer() == 0 || end == REACH as isize {
                    break;
                }
                let Some(next) = window.near(index, end + 1) else { break };
                key = TokenLexicon::extend(key, next.form);
                info = lexicon.get(key);
            }
        }
        found
    }
}

/// The boundary that a question is about, as the templates read it.
struct QuestionContext<'a> {
    window: &'a Window<'a>,
    index: usize,
    lexicon: &'a TokenLexicon,
    matches: Matches,
    guess: u32,
}

#[inline(always)]
fn property(pre_token: &PreToken, property: Property) -> u32 {
    match property {
        // The gap after a paragraph says nothing, and a file may or may not end in one.
        Property::Space if pre_token.is_last => ABSENT,
        Property::Space => pre_token.span.spaced.into(),
        Property::Class => pre_token.class as u32,
        Property::Joined => (pre_token.boundary == Boundary::Join).into(),
        Property::Tag => pre_token.info.tag.into(),
        Property::Inflection => pre_token.info.inflection.into(),
        Property::Casing => pre_token.info.casing().into(),
        Property::Known => pre_token.info.status().into(),
    }
}

impl Valuation<Atom> for QuestionContext<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        let Self { window, index, lexicon, matches, guess } = *self;
        let pre_token = &window.pre_tokens[index];
        let history = &pre_token.history;
        match *atom {
            Atom::Column(offset, column) => window.value(index, offset, column),
            Atom::PreToken(offset, name) => {
                window.near(index, offset).map_or(ABSENT, |pre_token| property(pre_token, name))
            }
            Atom::TokenTag => lexicon.get(history.token).tag.into(),
            Atom::TokenKnown => lexicon.get(history.token).status().into(),
            Atom::TokenForm => history.token,
            Atom::TokenPieces => history.pieces.into(),
            Atom::TokenExtended => window.near(index, 1).map_or(ABSENT, |next| {
                lexicon.get(TokenLexicon::extend(history.token, next.form)).status().into()
            }),
            Atom::Before => matches.before.into(),
            Atom::After => matches.after.into(),
            Atom::Across => matches.across.into(),
            Atom::Length => history.length.into(),
            Atom::Verbs => history.verbs.into(),
            Atom::Brackets => history.brackets.into(),
            Atom::Quoted => history.quoted.into(),
            Atom::First => history.first,
            Atom::Guess => guess,
        }
    }

    fn values(&self, _: &Atom, _: impl FnMut(u32)) {}
}
