//! Loads and checks programs without training. A program is a text in one of dyparse's own languages: a
//! grammar, which defines a transition system, a template file, constraints, or a query.

use strum::{Display, EnumString, VariantNames};

use crate::config::Program;
use crate::constraints::Constraints;
use crate::error::{Error, Result};
use crate::parser::beam::Signature;
use crate::parser::{beam, mst};
use crate::syntax::{Language, Sources};
use crate::template::Literals;
use crate::transition::{Grammar, Query, literals_of_predicates};
use crate::{tagger, template, tokenizer};

impl Grammar {
    /// The name of the grammar that training uses unless it is given another.
    pub const DEFAULT: &str = "swap";

    /// Reads a grammar with all that it includes. This one is faulty, because it can swap for ever:
    ///
    /// ```
    /// use dyparse::{Grammar, Program};
    ///
    /// let source = "include \"arc-standard\".  swap :: [A,B|S], Bs --> [A|S], [B|Bs] :- word(B).";
    /// let report = Grammar::load(&Program::text(source))?.check()?;
    /// assert!(!report.is_sound());
    /// assert!(report.to_string().contains("endless derivation"));
    /// # Ok::<(), dyparse::Error>(())
    /// ```
    pub fn load(program: &Program) -> Result<Self> {
        Self::new(program.open(Language::Rules)?)
    }

    /// The names of the shipped grammars.
    pub fn shipped() -> impl Iterator<Item = &'static str> {
        Language::Rules.shipped().iter().map(|(name, _)| *name)
    }
}

impl Constraints {
    /// The name of the constraints that training uses for a treebank with UD's relations.
    pub const UD: &str = "ud";

    /// Reads and compiles a file of constraints, with all that it includes.
    pub fn load(program: &Program) -> Result<Self> {
        Self::new(program.open(Language::Constraints)?)
    }

    /// Whether `program` is meant as constraints. Grammars are `.rules` files too.
    #[cfg(feature = "cli")]
    pub(crate) fn are_in(program: &Program) -> bool {
        let is_shipped =
            matches!(program, Program::Named(name) if Self::shipped().any(|known| known == name));
        is_shipped || program.open(Language::Constraints).is_ok_and(Self::are_stated_in)
    }

    /// The names of the shipped files of constraints.
    pub fn shipped() -> impl Iterator<Item = &'static str> {
        Language::Constraints.shipped().iter().map(|(name, _)| *name)
    }
}

impl Query {
    /// Compiles a goal. It can call the predicates of `program`, which may be a grammar. The built-in
    /// `form` gives forms in lower case.
    ///
    /// ```
    /// use dyparse::{Binding, Program, Query};
    ///
    /// let rules = Program::text("subject(Verb, Form) :- arc(Verb, nsubj, W), form(W, Form).");
    /// let query = Query::new("subject(V, F)", Some(&rules))?;
    /// let trees = dyparse::parse_conllu(
    ///     "1\tOwls\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thunt\t_\tVERB\t_\t_\t0\troot\t_\t_\n",
    /// )?;
    /// assert_eq!(query.variables(), ["V", "F"]);
    /// assert_eq!(query.answers(&trees[0])?, [[Binding::Integer(2), Binding::Atom("owls".into())]]);
    /// # Ok::<(), dyparse::Error>(())
    /// ```
    pub fn new(goal: &str, program: Option<&Program>) -> Result<Self> {
        Self::compile(goal, program.unwrap_or(&Program::text("")).open(Language::Rules)?)
    }
}

/// A step or back end that reads templates. Each has its own names for words, such as `s0` or `head`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", parse_err_ty = Error, parse_err_fn = Error::unknown_name::<Self>)]
#[non_exhaustive]
pub enum Consumer {
    /// The transition-based parser.
    Beam,
    /// The graph-based parser.
    Mst,
    /// The tagger and lemmatizer.
    Tagger,
    /// The tokenizer and sentence segmenter.
    Tokenizer,
}

/// A template file.
///
/// ```
/// use dyparse::{Consumer, Grammar, Program, Templates};
///
/// let templates = Templates::load(&Program::text("s0.upos + s2.upos"))?;
/// let grammar = Grammar::load(&Program::named("arc-standard"))?;
/// assert_eq!(templates.consumer()?, Consumer::Beam);
/// assert_eq!(templates.check(Consumer::Beam, &grammar)?, 1);
/// assert!(templates.signature(&grammar)?.to_string().contains("<string>:1  s2"));
/// # Ok::<(), dyparse::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Templates(Sources);

impl Templates {
    /// The name of the templates that the beam parser uses unless it is given others.
    pub const DEFAULT: &str = beam::DEFAULT_TEMPLATES;

    /// Reads a template file. Its mistakes show when it is checked.
    pub fn load(program: &Program) -> Result<Self> {
        program.open(Language::Features).map(Self)
    }

    /// The names of the shipped template files.
    pub fn shipped() -> impl Iterator<Item = &'static str> {
        Language::Features.shipped().iter().map(|(name, _)| *name)
    }

    /// The consumer that it is written for, as inferred from marks such as `move:` and names such as `s0`.
    /// Without any, it is the beam.
    pub fn consumer(&self) -> Result<Consumer> {
        let names = template::used_names(&mut self.0.clone())?.leading;
        let uses = |marks: &[&str]| names.iter().any(|name| marks.contains(&name.as_str()));
        Ok(if uses(&["l0", "r0", "s0", "s1", "b0", "move"]) {
            Consumer::Beam
        } else if uses(&["head", "dep", "between"]) {
            Consumer::Mst
        } else if uses(&["join", "end", "split", "line", "token", "sentence"]) {
            Consumer::Tokenizer
        } else if uses(&["w", "tag", "lemma"]) {
            Consumer::Tagger
        } else {
            Consumer::Beam
        })
    }

    /// Whether it reads the basic tree, so that it needs a grammar of graphs.
    #[cfg(feature = "cli")]
    pub(crate) fn reads_basic_tree(&self) -> bool {
        // A mistake in the file is reported when it is checked.
        let names = template::used_names(&mut self.0.clone()).unwrap_or_default();
        names.later.iter().any(|name| name == "basic_deprel" || name == "basic_head")
    }

    /// Compiles it, and counts its distinct templates. `grammar` is read only for [`Consumer::Beam`].
    pub fn check(&self, consumer: Consumer, grammar: &Grammar) -> Result<usize> {
        match consumer {
            Consumer::Beam => Ok(self.signature(grammar)?.templates()),
            Consumer::Mst => mst::Parser::check(self.0.clone()),
            Consumer::Tagger => tagger::check_templates(&self.0),
            Consumer::Tokenizer => tokenizer::Tokenizer::check(self.0.clone()),
        }
    }

    /// The morphological features, tags and labels that it names. One that a treebank lacks may be misspelt.
    pub fn literals(&self) -> Result<Literals> {
        Literals::of_templates(self.0.clone(), literals_of_predicates)
    }

    /// What the items of a beam must share to merge, with these templates and `grammar`.
    pub fn signature(&self, grammar: &Grammar) -> Result<Signature> {
        Signature::derive(grammar, &self.0)
    }
}
