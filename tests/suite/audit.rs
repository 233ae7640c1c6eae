//! `dyparse audit`

use dyparse::{OutputFormat, Sentence, Silent, Writer, read_conllu};
use serde_json::Value;

use crate::common::{SAMPLE_TRAIN, assert_mentions};
use crate::scratch::{Scratch, refusal, run};

/// The sample four times over, so that every value is well attested, after `change`.
fn treebank(scratch: &Scratch, change: impl FnOnce(&mut [Sentence])) -> String {
    let sample = read_conllu(SAMPLE_TRAIN, &Silent).unwrap();
    let mut sentences = [&sample[..]; 4].concat();
    for (number, sentence) in sentences.iter_mut().enumerate() {
        sentence.set_comment("sent_id", &format!("s{number}")).unwrap();
    }
    change(&mut sentences);
    let mut writer = Writer::new(Vec::new(), "treebank", OutputFormat::Conllu);
    sentences.iter().for_each(|sentence| writer.write(sentence).unwrap());
    scratch.write("treebank.conllu", writer.finish().unwrap())
}

/// The index of the first word with this label, in the first sentence from `start` on that has one.
fn find(sentences: &[Sentence], start: usize, label: &str) -> (usize, usize) {
    let index = |at: usize| sentences[at].words().iter().position(|word| word.deprel() == label);
    (start..).find_map(|at| Some((at, index(at)?))).unwrap()
}

#[test]
fn a_planted_error_in_each_column_is_among_the_first_findings() {
    let (scratch, mut planted) = (Scratch::new(), Vec::new());
    let path = treebank(&scratch, |sentences| {
        let errors = [
            ("UPOS", "det"),
            ("DEPREL", "nsubj"),
            ("FEATS", "obj"),
            ("HEAD", "det"),
            ("XPOS", "case"),
        ];
        for (index, (column, label)) in errors.into_iter().enumerate() {
            let (at, index) = find(sentences, 70 + 7 * index, label);
            let last = sentences[at].words().len();
            let word = &mut sentences[at].words_mut()[index];
            let right = match column {
                "UPOS" => word.upos().to_owned(),
                "DEPREL" => word.deprel().to_owned(),
                "FEATS" => word.feats().to_owned(),
                "HEAD" => word.head().unwrap().to_string(),
                _ => word.xpos().to_owned(),
            };
            match column {
                "UPOS" => word.set_upos("VERB"),
                "DEPREL" => word.set_deprel("case"),
                "FEATS" => word.set_feats("_"),
                "HEAD" => word.set_head(Some(last)),
                _ => word.set_xpos("NN"),
            }
            planted.push((format!("s{at}"), index + 1, column, right));
        }
    });
    let output = run(&["audit", &path, "--json"]);
    let findings: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(findings.is_sorted_by_key(|it| -it["probability"].as_f64().unwrap()));
    for (id, word, column, right) in planted {
        let is_it =
            |it: &&Value| it["sent_id"] == *id && it["id"] == word && it["column"] == column;
        let finding =
            findings.iter().take(10).find(is_it).unwrap_or_else(|| panic!("{column}: {output}"));
        assert_eq!(finding["suggested"], *right);
        assert!(finding["given"] != *right && finding["line"].as_u64().is_some());
    }
}

#[test]
fn a_lemma_that_differs_from_that_of_the_same_word_elsewhere_is_found() {
    let scratch = Scratch::new();
    let path = treebank(&scratch, |sentences| {
        let (at, index) = find(sentences, 100, "det");
        sentences[at].words_mut()[index].set_lemma("<script>");
    });
    assert_mentions(
        &run(&["audit", &path]),
        &["LEMMA of", "is <script>; suggested", "the same words have"],
    );
    let page = run(&["audit", &path, "--html", "-"]);
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
}

#[test]
fn both_sides_of_a_tie_are_reported_and_normal_forms_count_as_one() {
    let scratch = Scratch::new();
    let lemmas = |lemmas: [&str; 2]| {
        let text =
            lemmas.map(|it| format!("1\tcafé\t{it}\tNOUN\t_\t_\t0\troot\t_\t_\n\n")).concat();
        run(&["audit", &scratch.write("two.conllu", text)]).matches("LEMMA of").count()
    };
    assert_eq!([lemmas(["caef", "café"]), lemmas(["cafe\u{301}", "café"])], [2, 0]);
}

#[test]
fn what_cannot_be_audited_is_refused() {
    let scratch = Scratch::new();
    let bare = scratch.write("bare.conllu", "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n\n".repeat(3));
    assert_mentions(&refusal(&["audit", &bare]), &["two annotated sentences"]);
    assert_mentions(&refusal(&["audit", SAMPLE_TRAIN, "--html", &bare]), &[".html"]);
    let cycle = treebank(&scratch, |it| it[3].words_mut()[0].set_head(Some(1)));
    assert_mentions(&refusal(&["audit", &cycle]), &["treebank.conllu:", "s3"]);
}
