//! The addresses (such as `w(-1)`) and attributes that the tagger's and lemmatizer's templates can read.

use crate::error::Result;
use crate::hash;
use crate::syntax::Diagnostic;
use crate::tagger::candidates::TAG_ATTRIBUTES;
use crate::tagger::form_info::{FORM_COLUMNS, FormColumn};
use crate::template::{Attribute, Constants, PathSegment, Resolved, ValueExpr, Vocabulary};

/// The marks, as in `upos:`, that restrict a template to a stage, in the order in which stages run.
pub(super) const STAGES: [&str; 3] = ["upos", "feats", "lemma"];

/// The attributes of `lemma`, in the order in which a candidate lemma holds their values.
pub(crate) const LEMMA_ATTRIBUTES: [&str; 14] = [
    "edit", "casing", "known", "is_form", "seen", "listed", "odds", "rank", "depth", "changed",
    "in_text", "headword", "rival", "support",
];
/// The index of the first of the attributes that say whether a lemma is a real word.
pub(super) const FIRST_ATTESTATION: usize = 9;

/// What a tagger has besides its treebank. The attributes that read anything else are constants.
#[derive(Clone, Copy)]
pub(crate) struct Resources {
    pub(crate) has_lexicon: bool,
    pub(crate) has_text: bool,
}

/// A word, relative to the one that is being tagged.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Address {
    Offset(isize),
    /// The nearest word to the left (-1) or right (1) whose UPOS has one of these hashes.
    Nearest(isize, Vec<u32>),
}

/// Which tag a template reads.
#[derive(Clone, Debug)]
pub(crate) enum TagSource {
    Chosen(Address),
    Draft(Address),
    Likely(Address),
    Candidate,
}

/// One value that a template reads.
#[derive(Clone, Debug)]
pub(crate) enum Atom {
    /// An index into the word's `FormInfo::values`.
    Word(Address, usize),
    /// The members of the set in such a column.
    Members(Address, usize),
    Tag(TagSource, usize),
    TagEvidence(usize),
    Novel,
    LemmaEvidence(usize),
    LemmaSuffix(usize),
    Position,
}

pub(super) struct TaggerVocabulary<'a> {
    pub(super) of_words: Vec<Attribute>,
    /// The first is the UPOS.
    pub(super) of_tags: Vec<Attribute>,
    pub(super) word_constants: Constants<'a>,
    tag_constants: Constants<'a>,
    resources: Resources,
}

type Resolution = Result<Resolved<Atom>, Diagnostic>;

impl Vocabulary for TaggerVocabulary<'_> {
    type Atom = Atom;

    fn marks(&self) -> &[&'static str] {
        &STAGES
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Resolution {
        let (address, rest) = (&path[0], &path[1..]);
        match address.name.as_str() {
            "w" => self.word(Address::Offset(address.number(-9..=9)? as isize), address, rest),
            "previous" => self.word(nearest(address, -1)?, address, rest),
            "next" => self.word(nearest(address, 1)?, address, rest),
            "tag" => self.candidate(only(address, rest)?),
            "lemma" => self.lemma(only(address, rest)?),
            "position" if rest.is_empty() => {
                address.bare().map(|()| Resolved::Number(Atom::Position))
            }
            "position" => Err(address.error("has no attributes")),
            name => {
                let known = ["w", "previous", "next", "tag", "lemma", "position"];
                Err(Diagnostic::unknown(address.span, "address", name, known))
            }
        }
    }
}

/// The single attribute after `owner`, which takes no arguments.
fn only<'s>(owner: &PathSegment, rest: &'s [PathSegment]) -> Result<&'s PathSegment, Diagnostic> {
    owner.bare()?;
    match rest {
        [step] => Ok(step),
        _ => Err(owner.error("needs one attribute")),
    }
}

fn nearest(address: &PathSegment, direction: isize) -> Result<Address, Diagnostic> {
    let upos = |term: &ValueExpr| match term.path() {
        Ok([step]) if step.bare().is_ok() => Some(hash::symbol(&step.name)),
        _ => None,
    };
    let tags: Option<Vec<_>> = address.arguments.iter().map(upos).collect();
    (tags.filter(|tags| !tags.is_empty() && address.index.is_none()))
        .map(|tags| Address::Nearest(direction, tags))
        .ok_or_else(|| address.error("takes one UPOS or more, as in `next(NOUN, PROPN)`"))
}

/// A set as one value, or with `[*]` each of its members.
fn set(at: Address, column: FormColumn, step: &PathSegment) -> Resolution {
    if step.arguments.is_empty() && step.index.as_deref() == Some("*") {
        return Ok(Resolved::Many(Atom::Members(at, column as usize)));
    }
    single(at, column, step)
}

fn single(at: Address, column: FormColumn, step: &PathSegment) -> Resolution {
    step.bare().map(|()| Resolved::Symbol(Atom::Word(at, column as usize)))
}

fn count(at: Address, column: FormColumn, step: &PathSegment) -> Resolution {
    step.bare().map(|()| Resolved::Number(Atom::Word(at, column as usize)))
}

impl<'a> TaggerVocabulary<'a> {
    pub(super) fn new(words: Constants<'a>, tags: Constants<'a>, resources: Resources) -> Self {
        let (of_words, of_tags) = (Vec::new(), vec![Attribute::Upos]);
        Self { of_words, of_tags, word_constants: words, tag_constants: tags, resources }
    }

    fn word(&mut self, at: Address, address: &PathSegment, rest: &[PathSegment]) -> Resolution {
        // The names that an error suggests, besides the attributes of spelling.
        const NAMES: &str = "front rest back pieces seen seen_tags frequency guess related class \
                             draft likely lexicon text";
        let Some((step, rest)) = rest.split_first() else {
            return Err(address.error("needs an attribute"));
        };
        let is_left = matches!(at, Address::Offset(..0) | Address::Nearest(..0, _));
        match step.name.as_str() {
            "likely" => self.tag(TagSource::Likely(at), only(step, rest)?, &[]),
            "lexicon" => self.lexicon(at, only(step, rest)?),
            "text" => self.text(at, only(step, rest)?),
            _ if !rest.is_empty() => Err(step.error("has no attributes")),
            "seen" => set(at, FormColumn::Seen, step),
            "seen_tags" => set(at, FormColumn::SeenTags, step),
            "related" => set(at, FormColumn::Related, step),
            "pieces" => set(at, FormColumn::Pieces, step),
            "front" => single(at, FormColumn::Front, step),
            "rest" => single(at, FormColumn::Rest, step),
            "back" => single(at, FormColumn::Back, step),
            "guess" => single(at, FormColumn::Guess, step),
            "class" => single(at, FormColumn::Class, step),
            "frequency" => count(at, FormColumn::Frequency, step),
            "draft" => step.bare().map(|()| Resolved::Symbol(Atom::Tag(TagSource::Draft(at), 0))),
            "lemma" => Err(step.error("is not known yet: lemmas are chosen after all tags")),
            "upos" | "xpos" | "feats" if is_left => self.tag(TagSource::Chosen(at), step, &[]),
            "upos" | "xpos" | "feats" => Err(step
                .error("is known only for words to the left; gold tags would leak into training")
                .help("read `class`, `likely.upos` or, under `feats:`, `draft`")),
            _ => {
                let attribute = Attribute::parse(step, &Vec::from_iter(NAMES.split(' ')))?;
                let atom = |column| Atom::Word(at, FORM_COLUMNS + column);
                Ok(attribute.resolve(&mut self.of_words, &mut self.word_constants, atom))
            }
        }
    }

    fn tag(&mut self, owner: TagSource, step: &PathSegment, others: &[&str]) -> Resolution {
        const COLUMNS: [&str; 3] = ["upos", "xpos", "feats"];
        if !COLUMNS.contains(&step.name.as_str()) {
            let known = COLUMNS.iter().chain(others).copied();
            return Err(Diagnostic::unknown(step.span, "attribute", &step.name, known));
        }
        let atom = |column| Atom::Tag(owner, column);
        Ok(Attribute::parse(step, &[])?.resolve(&mut self.of_tags, &mut self.tag_constants, atom))
    }

    fn lexicon(&self, at: Address, step: &PathSegment) -> Resolution {
        const NAMES: [&str; 5] = ["upos", "feats", "tag", "best", "count"];
        let resolved = match step.name.as_str() {
            "upos" => set(at, FormColumn::LexiconUpos, step),
            "feats" => set(at, FormColumn::LexiconFeats, step),
            "tag" => set(at, FormColumn::LexiconTag, step),
            "best" => single(at, FormColumn::LexiconBest, step),
            "count" => count(at, FormColumn::LexiconCount, step),
            name => Err(Diagnostic::unknown(step.span, "attribute", name, NAMES)),
        }?;
        Ok(if self.resources.has_lexicon { resolved } else { Resolved::Constant })
    }

    fn text(&self, at: Address, step: &PathSegment) -> Resolution {
        let resolved = match step.name.as_str() {
            "frequency" => count(at, FormColumn::TextFrequency, step),
            "case" => single(at, FormColumn::TextCase, step),
            name => Err(Diagnostic::unknown(step.span, "attribute", name, ["frequency", "case"])),
        }?;
        Ok(if self.resources.has_text { resolved } else { Resolved::Constant })
    }

    fn candidate(&mut self, step: &PathSegment) -> Resolution {
        match TAG_ATTRIBUTES.iter().position(|&name| name == step.name) {
            Some(column) => self.number(step, Atom::TagEvidence(column)),
            None if step.name != "novel" => {
                self.tag(TagSource::Candidate, step, &[&TAG_ATTRIBUTES[..], &["novel"]].concat())
            }
            None if step.index.as_deref() == Some("*") => Ok(Resolved::Many(Atom::Novel)),
            None => Err(step.error("is a list: write `novel[*]`")),
        }
    }

    fn lemma(&self, step: &PathSegment) -> Resolution {
        match LEMMA_ATTRIBUTES.iter().position(|&name| name == step.name) {
            Some(column) => self.number(step, Atom::LemmaEvidence(column)),
            None if step.name == "suffix" => {
                Ok(Resolved::Symbol(Atom::LemmaSuffix(step.number(1..=20)? as usize)))
            }
            None => {
                let known = LEMMA_ATTRIBUTES.into_iter().chain(["suffix"]);
                Err(Diagnostic::unknown(step.span, "attribute", &step.name, known))
            }
        }
    }

    fn number(&self, step: &PathSegment, atom: Atom) -> Resolution {
        step.bare()?;
        Ok(match step.name.as_str() {
            "listed" | "headword" if !self.resources.has_lexicon => Resolved::Constant,
            "in_text" if !self.resources.has_text => Resolved::Constant,
            "edit" | "casing" => Resolved::Symbol(atom),
            _ => Resolved::Number(atom),
        })
    }
}
