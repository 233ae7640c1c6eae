use super::expand::expand;
use super::valuation::Valuation;
use super::value::{PathSegment, joined};
use super::{Attribute, Columns, Constants, Keys, Plan, Resolved, Vocabulary};
use crate::corpus::Sentence;
use crate::error::Result;
use crate::syntax::{Diagnostic, Language, Sources, quote_indices};

/// Reads the words `a` and `b` of a sentence.
struct Pair<'a>(Vec<Attribute>, Constants<'a>);

impl Vocabulary for Pair<'_> {
    type Atom = (u32, usize);

    fn marks(&self) -> &[&'static str] {
        &["move", "label"]
    }

    fn resolve(&mut self, path: &[PathSegment]) -> Result<Resolved<Self::Atom>, Diagnostic> {
        let [word, attribute] = path else { return Err(path[0].error("needs an attribute")) };
        let word = if word.name == "a" { 1 } else { 2 };
        Ok(Attribute::parse(attribute, &[])?.resolve(&mut self.0, &mut self.1, |c| (word, c)))
    }
}

impl Valuation<(u32, usize)> for Columns {
    fn value(&self, &(word, column): &(u32, usize)) -> u32 {
        self.get(word, column)
    }

    fn values(&self, &(word, _): &(u32, usize), each: impl FnMut(u32)) {
        self.each_feature(word).iter().copied().for_each(each);
    }
}

fn compile(text: &str, forms: [&str; 2]) -> Result<(Plan<(u32, usize)>, Columns)> {
    let mut sentences = [Sentence::from_forms(forms)];
    sentences[0].words[0].set_feats("Case=Nom|Number[psor]=Sing");
    let mut pair = Pair(Vec::new(), Constants::of(&sentences, crate::lexicon::Clusters::none()));
    let plan =
        Plan::compile(&mut Sources::from_text(Language::Features, "t.feat", text)?, &mut pair)?;
    let mut columns = Columns::default();
    columns.fill(&pair.0, &sentences[0]);
    Ok((plan, columns))
}

/// Templates of the words `a` and `b`, whose atoms are the position of a word and an index into the attributes.
pub(crate) fn plan_of_pair(text: &str) -> (Plan<(u32, usize)>, Vec<Attribute>) {
    let (mut sources, mut pair) = (
        Sources::from_text(Language::Features, "t.feat", text).unwrap(),
        Pair(Vec::new(), Constants::stored(Vec::new())),
    );
    (Plan::compile(&mut sources, &mut pair).unwrap(), pair.0)
}

#[test]
fn cached_attributes_are_those_of_the_word_as_it_is_now() {
    let attributes =
        plan_of_pair("a.{form, suffix(2), shape, upos, lemma, feats, feats[Case], feats[*]}").1;
    let many = Vec::from_iter((0..20).map(|number| format!("F{number}=1"))).join("|");
    let (cache, random) =
        (&mut super::AttributeCache::default(), &mut crate::random::Random::new(1));
    let (wanted, [mut cached, mut direct]) =
        (Vec::from_iter(0..attributes.len()), <[Columns; 2]>::default());
    // The forms of the last word are so many that some evict others.
    for _ in 0..2000 {
        let mut sentence = Sentence::from_forms(
            [30, 30, 90_000].map(|bound| format!("Wé{}", random.below(bound))),
        );
        for word in &mut sentence.words {
            word.set_upos(["N", "V"][random.below(2)]);
            word.set_feats(["_", "Case=Nom", "Case=Acc|Number=Sing", &many][random.below(4)]);
        }
        cache.fill(
            &mut cached,
            (&attributes, &wanted),
            &sentence,
            crate::lexicon::Clusters::none(),
        );
        direct.fill(&attributes, &sentence);
        assert_eq!(format!("{cached:?}"), format!("{direct:?}"));
    }
}

fn texts(text: &str) -> Vec<String> {
    compile(text, ["x", "y"]).unwrap().0.templates.into_iter().map(|t| t.text).collect()
}

fn keys(text: &str, forms: [&str; 2]) -> Vec<u64> {
    let (plan, columns) = compile(text, forms).unwrap();
    plan.extractor(0..plan.templates.len()).keys(&columns, &mut Keys::default()).to_vec()
}

fn mistake(text: &str) -> String {
    compile(text, ["x", "y"]).unwrap_err().to_string()
}

#[test]
fn braces_names_and_loops_multiply_out() {
    assert_eq!(
        texts("{a, b}.suffix({1, 2})"),
        ["a.suffix(1)", "a.suffix(2)", "b.suffix(1)", "b.suffix(2)"]
    );
    assert_eq!(texts("w.form + w.shape for w in {a, b}"), ["a.form + a.shape", "b.form + b.shape"]);
    assert_eq!(
        texts("let p = a.form + b.form % pair\n\np +\n  a.shape"),
        ["a.form + b.form + a.shape"]
    );
    assert_eq!(texts("a.feats[{Case, Number[psor]}]"), ["a.feats[Case]", "a.feats[Number[psor]]"]);
}

/// The templates of `text` as they are spelled after expansion.
fn expanded(text: &str) -> String {
    let mut sources = Sources::from_text(Language::Features, "t.feat", text).unwrap();
    let templates = expand(&mut sources).unwrap().0;
    let spelled: Vec<_> = templates.iter().map(|template| joined(&template.parts, " + ")).collect();
    spelled.join("; ")
}

/// A program, its templates, and the templates that it has in a model of format 1.
const INDICES: [(&str, &str, &str); 9] = [
    (
        "a.feats[f] == b.feats[f] for f in {Case, Number[psor]}",
        "a.feats[Case] == b.feats[Case]; a.feats[Number[psor]] == b.feats[Number[psor]]",
        "a.feats[f] == b.feats[f]; a.feats[f] == b.feats[f]",
    ),
    ("let f = {A, B}\na.feats[f]", "a.feats[A]; a.feats[B]", "a.feats[f]"),
    ("a.feats[{f, B}] for f in form", "a.feats[form]; a.feats[B]", "a.feats[f]; a.feats[B]"),
    ("a.feats[f[l]] for f in A for l in psor", "a.feats[A[psor]]", "a.feats[f[l]]"),
    ("x for f in A for x in a.feats[B[f]]", "a.feats[B[A]]", "a.feats[B[f]]"),
    ("count(upos[t]) for t in VERB", "count(upos[VERB])", "count(upos[t])"),
    ("let case = feats[Case]\na.feats[case]", "a.feats[case]", "a.feats[case]"),
    ("a.feats[\"f\"] for f in A", "a.feats[f]", "a.feats[\"f\"]"),
    ("a.feats[f] for f in A\nb.feats[f]", "a.feats[A]; b.feats[f]", "a.feats[f]; b.feats[f]"),
];

#[test]
fn defined_names_are_substituted_in_indices() {
    INDICES.iter().for_each(|(text, templates, _)| assert_eq!(expanded(text), *templates));
}

#[test]
fn the_indices_of_a_model_of_format_1_stay_literal() {
    for (text, _, templates) in INDICES {
        let mut text = text.to_owned();
        quote_indices([&mut text]);
        assert_eq!(expanded(&text), templates);
    }
}

#[test]
fn repeats_constants_and_dropped_groups_are_left_out() {
    assert_eq!(
        texts("a.form + b.form\nb.form + a.form + a.lemma\nb.lemma"),
        ["a.form + b.form", "bias"]
    );
    assert_eq!(texts("a.form\ngroup shapes\na.shape\ndrop shapes"), ["a.form"]);
}

#[test]
fn a_group_is_in_use_if_it_adds_a_template_or_a_mark() {
    let text = "group forms\nmove: a.form\nb.form\ngroup constant\na.lemma\n\
                group repeats\nmove: b.form + b.cluster\ngroup widens\nlabel: a.form + a.xpos";
    assert_eq!(compile(text, ["x", "y"]).unwrap().0.groups_in_use(), ["forms", "widens"]);
}

#[test]
fn marks_restrict_a_template() {
    let (plan, _) = compile("move: a.form\nb.form", ["x", "y"]).unwrap();
    assert!(plan.templates[0].serves(0) && !plan.templates[0].serves(1));
    assert!(plan.templates[1].serves(0) && plan.templates[1].serves(1));
}

#[test]
fn keys_follow_values_and_not_typography() {
    let text = "a.form + b.form\nbin(a.length, [2, 4])\na.form == b.form\na.feats[*] + b.form";
    assert_eq!(keys(text, ["l'", "été"]), keys(text, ["L’", "e\u{301}te\u{301}"]));
    let (first, second) = (keys(text, ["ab", "c"]), keys(text, ["abc", "c"]));
    assert_eq!(first.len(), 5);
    assert_ne!(first[0], second[0]);
    assert_eq!(first[1..], second[1..]);
    assert_ne!(keys("a.form + b.form", ["x", "y"]), keys("a.form + b.form", ["y", "x"]));
}

#[test]
fn the_slow_path_gives_the_same_keys() {
    let text = "a.feats[*] + bin(b.length, [1]) + a.form + b.form + a.shape + b.shape";
    let (plan, columns) = compile(text, ["x", "y"]).unwrap();
    let slow: Vec<_> = plan.features(0, &columns).iter().map(|feature| feature.key).collect();
    assert_eq!(slow, keys(text, ["x", "y"]));
}

#[test]
fn mistakes_are_shown_on_their_line() {
    let shown = mistake("a.form\nb.uppos");
    assert!(shown.contains("t.feat:2:3") && shown.contains("`upos`"), "{shown}");
    assert!(mistake("a.form b.form").contains("expected `+` or the end of the line"));
    assert!(mistake("bin(a.form, [1])").contains("needs a number"));
    assert!(mistake("{a, b.form").contains("expected `,` or `}`"));
    assert!(mistake("% nothing").contains("no template"));
}

#[test]
fn limits_are_refused_by_name() {
    assert!(mistake(&"{".repeat(10_000)).contains("nest more than"));
    assert!(mistake(&["a.suffix({1, 2, 3, 4})"; 12].join(" + ")).contains("4096 templates"));
    assert!(mistake(&format!("let p = a\n{}", "let p = p.p\n".repeat(60))).contains("limit"));
}
