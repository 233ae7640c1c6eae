//! The addresses and attributes that the templates of the tagger and the lemmatizer can read.

use crate::hash;
use crate::syntax::Diagnostic;
use crate::template::{Attribute, Constants, Resolved, Step, Term, Vocabulary};

/// The marks of the three stages, in the order in which they run.
pub(super) const STAGES: [&str; 3] = ["upos", "feats", "lemma"];

/// What a profile knows of a word beyond its spelling. The discriminant is its column.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    Seen,
    SeenTags,
    Frequency,
    Guess,
    Related,
    Class,
    Front,
    Rest,
    Back,
    Pieces,
    LexiconUpos,
    LexiconFeats,
    LexiconTag,
    LexiconCount,
    LexiconBest,
}

pub(super) const FACTS: usize = Fact::LexiconBest as usize + 1;

/// What is known of a candidate tag. The discriminant is its column.
#[derive(Clone, Copy)]
pub(super) enum Support {
    Seen,
    Odds,
    Rank,
    Related,
    Listed,
}

const SUPPORTS: [&str; 5] = ["seen", "odds", "rank", "related", "listed"];
/// What is known of a candidate lemma, in the order of its columns.
pub(super) const CLUES: [&str; 9] =
    ["edit", "casing", "known", "is_form", "seen", "listed", "odds", "rank", "depth"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Place {
    Offset(isize),
    /// The nearest word in a direction with one of some UPOS, given as hashes.
    Nearest(isize, Vec<u32>),
}

/// Whose tag is read.
#[derive(Clone, Debug)]
pub(super) enum Owner {
    Chosen(Place),
    Draft(Place),
    Likely(Place),
    Candidate,
}

#[derive(Clone, Debug)]
pub(super) enum Atom {
    /// A column of a word's profile.
    Word(Place, usize),
    /// The members of the set in such a column.
    Members(Place, usize),
    Tag(Owner, usize),
    Support(usize),
    Novel,
    Clue(usize),
    LemmaSuffix(usize),
    Position,
}

pub(super) struct Names<'a> {
    pub(super) of_words: Vec<Attribute>,
    /// The first is the UPOS.
    pub(super) of_tags: Vec<Attribute>,
    pub(super) word_constants: Constants<'a>,
    pub(super) tag_constants: Constants<'a>,
    pub(super) has_lexicon: bool,
}

type Resolution = Result<Resolved<Atom>, Diagnostic>;

impl Vocabulary for Names<'_> {
    type Atom = Atom;

    fn scopes(&self) -> &[&'static str] {
        &STAGES
    }

    fn resolve(&mut self, path: &[Step]) -> Resolution {
        let (address, rest) = (&path[0], &path[1..]);
        match address.name.as_str() {
            "w" => self.word(Place::Offset(address.number(-9..=9)? as isize), address, rest),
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

/// The one attribute after a step without arguments.
fn only<'s>(owner: &Step, rest: &'s [Step]) -> Result<&'s Step, Diagnostic> {
    owner.bare()?;
    match rest {
        [step] => Ok(step),
        _ => Err(owner.error("needs one attribute")),
    }
}

fn nearest(address: &Step, direction: isize) -> Result<Place, Diagnostic> {
    let upos = |term: &Term| match term.path() {
        Ok([step]) if step.bare().is_ok() => Some(hash::symbol(&step.name)),
        _ => None,
    };
    let tags: Option<Vec<_>> = address.arguments.iter().map(upos).collect();
    (tags.filter(|tags| !tags.is_empty() && address.index.is_none()))
        .map(|tags| Place::Nearest(direction, tags))
        .ok_or_else(|| address.error("takes one UPOS or more, as in `next(NOUN, PROPN)`"))
}

/// A set as one value, or with `[*]` each of its members.
fn set(place: Place, fact: Fact, step: &Step) -> Resolution {
    if step.arguments.is_empty() && step.index.as_deref() == Some("*") {
        return Ok(Resolved::Many(Atom::Members(place, fact as usize)));
    }
    single(place, fact, step)
}

fn single(place: Place, fact: Fact, step: &Step) -> Resolution {
    step.bare().map(|()| Resolved::Symbol(Atom::Word(place, fact as usize)))
}

impl Names<'_> {
    fn word(&mut self, place: Place, address: &Step, rest: &[Step]) -> Resolution {
        const OWN: [&str; 13] = [
            "front",
            "rest",
            "back",
            "pieces",
            "seen",
            "seen_tags",
            "frequency",
            "guess",
            "related",
            "class",
            "draft",
            "likely",
            "lexicon",
        ];
        let Some((step, rest)) = rest.split_first() else {
            return Err(address.error("needs an attribute"));
        };
        match step.name.as_str() {
            "likely" => self.tag(Owner::Likely(place), only(step, rest)?, &[]),
            "lexicon" => self.lexicon(place, only(step, rest)?),
            _ if !rest.is_empty() => Err(step.error("has no attributes")),
            "seen" => set(place, Fact::Seen, step),
            "seen_tags" => set(place, Fact::SeenTags, step),
            "related" => set(place, Fact::Related, step),
            "pieces" => set(place, Fact::Pieces, step),
            "front" => single(place, Fact::Front, step),
            "rest" => single(place, Fact::Rest, step),
            "back" => single(place, Fact::Back, step),
            "guess" => single(place, Fact::Guess, step),
            "class" => single(place, Fact::Class, step),
            "frequency" => {
                step.bare().map(|()| Resolved::Number(Atom::Word(place, Fact::Frequency as usize)))
            }
            "draft" => step.bare().map(|()| Resolved::Symbol(Atom::Tag(Owner::Draft(place), 0))),
            "lemma" => Err(step.error("is not known yet: lemmas are chosen after all tags")),
            "upos" | "xpos" | "feats" => match place {
                Place::Offset(..0) | Place::Nearest(..0, _) => {
                    self.tag(Owner::Chosen(place), step, &[])
                }
                _ => Err(step
                    .error(
                        "is known only for words to the left; gold tags would leak into training",
                    )
                    .help("read `class`, `likely.upos` or, under `feats:`, `draft`")),
            },
            _ => Ok(Attribute::parse(step, &OWN)?.resolve(
                &mut self.of_words,
                &mut self.word_constants,
                |column| Atom::Word(place, FACTS + column),
            )),
        }
    }

    fn tag(&mut self, owner: Owner, step: &Step, others: &[&str]) -> Resolution {
        const COLUMNS: [&str; 3] = ["upos", "xpos", "feats"];
        if !COLUMNS.contains(&step.name.as_str()) {
            let known = COLUMNS.iter().chain(others).copied();
            return Err(Diagnostic::unknown(step.span, "attribute", &step.name, known));
        }
        let atom = |column| Atom::Tag(owner, column);
        Ok(Attribute::parse(step, &[])?.resolve(&mut self.of_tags, &mut self.tag_constants, atom))
    }

    fn lexicon(&self, place: Place, step: &Step) -> Resolution {
        let resolved = match step.name.as_str() {
            "upos" => set(place, Fact::LexiconUpos, step),
            "feats" => set(place, Fact::LexiconFeats, step),
            "tag" => set(place, Fact::LexiconTag, step),
            "best" => single(place, Fact::LexiconBest, step),
            "count" => step
                .bare()
                .map(|()| Resolved::Number(Atom::Word(place, Fact::LexiconCount as usize))),
            name => Err(Diagnostic::unknown(
                step.span,
                "attribute",
                name,
                ["upos", "feats", "tag", "best", "count"],
            )),
        }?;
        Ok(if self.has_lexicon { resolved } else { Resolved::Constant })
    }

    fn candidate(&mut self, step: &Step) -> Resolution {
        match SUPPORTS.iter().position(|&name| name == step.name) {
            Some(column) => self.number(step, Atom::Support(column)),
            None if step.name != "novel" => {
                self.tag(Owner::Candidate, step, &[&SUPPORTS[..], &["novel"]].concat())
            }
            None if step.index.as_deref() == Some("*") => Ok(Resolved::Many(Atom::Novel)),
            None => Err(step.error("is a list: write `novel[*]`")),
        }
    }

    fn lemma(&self, step: &Step) -> Resolution {
        match CLUES.iter().position(|&name| name == step.name) {
            Some(column) => self.number(step, Atom::Clue(column)),
            None if step.name == "suffix" => {
                Ok(Resolved::Symbol(Atom::LemmaSuffix(step.number(1..=20)? as usize)))
            }
            None => {
                let known = CLUES.into_iter().chain(["suffix"]);
                Err(Diagnostic::unknown(step.span, "attribute", &step.name, known))
            }
        }
    }

    fn number(&self, step: &Step, atom: Atom) -> Resolution {
        step.bare()?;
        Ok(match step.name.as_str() {
            "listed" if !self.has_lexicon => Resolved::Constant,
            "edit" | "casing" => Resolved::Symbol(atom),
            _ => Resolved::Number(atom),
        })
    }
}
