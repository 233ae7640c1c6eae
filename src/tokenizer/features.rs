//! What the tokenizer's templates can read. `docs/tokenizer.md` describes each name.

use super::lexicon::{Lexicon, Matches};
use super::window::{Piece, REACH, Window};
use crate::error::Result;
use crate::syntax::{Diagnostic, Sources};
use crate::template::{
    ABSENT, Attribute, Constants, Extractor, Keys, Plan, Resolved, Source, Step, Vocabulary,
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
    Piece(isize, Property),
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

/// Each address and name, with its atom and whether that is a number.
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

struct Names(Vec<Attribute>);

impl Vocabulary for Names {
    type Atom = Atom;

    fn scopes(&self) -> &[&'static str] {
        &["join", "end", "split"]
    }

    fn resolve(&mut self, path: &[Step]) -> Result<Resolved<Atom>, Diagnostic> {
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
            return self.piece(address.number(1 - REACH as i32..=REACH as i32)? as isize, name);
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

impl Names {
    fn piece(&mut self, offset: isize, name: &Step) -> Result<Resolved<Atom>, Diagnostic> {
        use Attribute::{Cluster, EachFeature, Feats, Feature, Lemma, Treebank, Upos, Xpos};
        match PROPERTIES.iter().find(|property| property.0 == name.name) {
            Some((_, Property::Joined)) if offset >= 0 => {
                Err(name.error("is not decided yet here; read it at `w(-1)` or before"))
            }
            Some(&(_, property)) => {
                name.bare().map(|()| Resolved::Symbol(Atom::Piece(offset, property)))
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

/// A compiled template file.
#[derive(Clone, Debug)]
pub(super) struct Features {
    pub(super) sources: Sources,
    /// The first is always the form.
    pub(super) attributes: Vec<Attribute>,
    pub(super) templates: usize,
    /// For each question, with whether it reads the lexicon's matches.
    extractors: [(Extractor<Atom>, bool); 3],
}

impl Features {
    pub(super) fn compile(mut sources: Sources) -> Result<Self> {
        let mut names = Names(vec![Attribute::Form]);
        let plan = Plan::compile(&mut sources, &mut names)?;
        let templates = plan.templates.len();
        let extractors = std::array::from_fn(|scope| {
            let own = (0..templates).filter(|&index| plan.templates[index].serves(scope));
            let mut atoms = own.clone().flat_map(|index| plan.atoms(&plan.templates[index]));
            let matches =
                atoms.any(|atom| matches!(atom, Atom::Before | Atom::After | Atom::Across));
            (plan.extractor(own), matches)
        });
        Ok(Self { sources, attributes: names.0, templates, extractors })
    }

    /// The keys of a question about the piece at `index`. `guess` is what rules say of it.
    pub(super) fn keys<'k>(
        &self,
        question: Question,
        (window, index): (&Window, usize),
        lexicon: &Lexicon,
        guess: u32,
        space: &'k mut Keys,
    ) -> &'k [u64] {
        let (extractor, matches) = &self.extractors[question as usize];
        let matches = if *matches { lexicon.matches(window, index) } else { Matches::default() };
        extractor.keys(&State { window, index, lexicon, matches, guess }, space)
    }
}

struct State<'a> {
    window: &'a Window<'a>,
    index: usize,
    lexicon: &'a Lexicon,
    matches: Matches,
    guess: u32,
}

#[inline(always)]
fn property(piece: &Piece, property: Property) -> u32 {
    match property {
        // The gap after a paragraph says nothing, and a file may or may not end in one.
        Property::Space if piece.is_last => ABSENT,
        Property::Space => piece.cut.spaced.into(),
        Property::Class => piece.class as u32,
        Property::Joined => (piece.boundary == super::window::Boundary::Join).into(),
        Property::Tag => piece.entry.tag.into(),
        Property::Inflection => piece.entry.inflection.into(),
        Property::Casing => piece.entry.casing().into(),
        Property::Known => piece.entry.status().into(),
    }
}

impl Source<Atom> for State<'_> {
    #[inline(always)]
    fn value(&self, atom: &Atom) -> u32 {
        let Self { window, index, lexicon, matches, guess } = *self;
        let piece = &window.pieces[index];
        let history = &piece.history;
        match *atom {
            Atom::Column(offset, column) => window.value(index, offset, column),
            Atom::Piece(offset, name) => {
                window.near(index, offset).map_or(ABSENT, |piece| property(piece, name))
            }
            Atom::TokenTag => lexicon.get(history.token).tag.into(),
            Atom::TokenKnown => lexicon.get(history.token).status().into(),
            Atom::TokenForm => history.token,
            Atom::TokenPieces => history.pieces.into(),
            Atom::TokenExtended => window.near(index, 1).map_or(ABSENT, |next| {
                lexicon.get(Lexicon::extend(history.token, next.form)).status().into()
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
