//! Settings that were given are told from defaults, and all are checked before any training.

use std::sync::Mutex;

use dyparse::{
    Annotator, Config, Event, Model, Observer, ParseOptions, Result, Sentence, Silent, Trainer,
    read_conllu,
};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions, input};
use crate::scratch::{Scratch, parse, refusal, run};

/// Keeps the warnings, and cancels the training as soon as a step begins.
#[derive(Default)]
struct BeforeTraining(Mutex<String>);

impl Observer for BeforeTraining {
    fn event(&self, event: Event<'_>) {
        if let Event::Warning(text) = event {
            self.0.lock().unwrap().push_str(text);
        }
    }

    fn cancelled(&self) -> bool {
        true
    }
}

fn config(toml: &str, assignments: &[&str]) -> Config {
    let mut config = Config::from_toml(toml).unwrap();
    for assignment in assignments {
        config.assign(assignment).unwrap();
    }
    config
}

/// The warnings and the error of a training that gets no further than its checks.
fn checks(assignments: &[&str]) -> String {
    let (treebank, observer) =
        (read_conllu(SAMPLE_TEST, &Silent).unwrap(), BeforeTraining::default());
    let trainer = Trainer::new(config("", assignments), treebank.clone()).dev(treebank);
    let error = trainer.train(&observer).unwrap_err().to_string();
    observer.0.into_inner().unwrap() + &error
}

fn listed(config: &Config, table: &str, key: &str) -> Option<toml::Value> {
    let all: toml::Table = config.to_toml().unwrap().parse().unwrap();
    all.get(table)
        .and_then(|value| if key.is_empty() { Some(value) } else { value.get(key) })
        .cloned()
}

#[test]
fn a_setting_of_the_beam_chooses_the_beam_even_at_its_default() {
    let backend = |config: &Config| listed(config, "backend", "");
    let with_width = config("preset = 'accurate'", &["beam.width=8"]);
    assert_eq!(backend(&with_width), Some("beam".into()));
    assert_eq!(backend(&config(&with_width.to_toml().unwrap(), &[])), Some("beam".into()));
    // A listing of all settings has the beam's defaults, which nobody chose.
    let listing = config("preset = 'accurate'", &[]).to_toml().unwrap();
    assert_eq!(backend(&config(&listing, &[])), None);
}

#[test]
fn the_epochs_that_were_given_last_win() {
    let epochs =
        |config: &Config| ["beam", "tagger"].map(|step| listed(config, step, "epochs").unwrap());
    let later = config("epochs = 5", &["beam.epochs=3"]);
    assert_eq!(epochs(&later), [3.into(), 5.into()]);
    assert_eq!(epochs(&config(&later.to_toml().unwrap(), &[])), [3.into(), 5.into()]);
    assert_eq!(epochs(&config("beam.epochs = 3", &["epochs=5"])), [5.into(), 5.into()]);
}

#[test]
fn each_given_setting_that_nothing_reads_gets_a_warning() {
    for (setting, others) in [
        ("neural.size=64", &[][..]),
        ("mst.margin=5", &[]),
        ("mst.margin=30", &["only=['parser']"]),
        ("beam.width=8", &["backend=mst"]),
        ("tokenizer.gru_size=8", &[]),
        ("neural.hidden=8", &["preset=accurate"]),
        ("vectors.dimension=8", &[]),
        ("tagger.margin=1", &["only=['parser']"]),
    ] {
        let key = setting.split('=').next().unwrap();
        assert_mentions(
            &checks(&[others, &[setting]].concat()),
            &[&format!("`{key}` has no effect")],
        );
    }
    assert_eq!(checks(&["beam.width=4", "tagger.margin=9", "epochs=2"]), "cancelled");
    assert_eq!(checks(&["preset=accurate", "neural.size=8", "mst.trust=9"]), "cancelled");
}

#[test]
fn mistakes_are_refused_before_any_step_trains() {
    for (settings, cause) in [
        (&["backend=mst", "mst.epochs=0"][..], "`mst.epochs` must be at least 1"),
        (&["tokenizer.gru_size=100000"], "gru_size"),
        (&["tagger.dropout=2"], "dropout"),
        (&["tagger_features={ text = 'w(0).fomr' }"], "fomr"),
        (&["tokenizer_features=nothing"], "nothing"),
        (&["tokenizer.detokenize=missing.txt"], "missing.txt"),
        (&["features=px", "neural.oracle=dynamic"], "no dynamic oracle"),
        (&["language=French"], "ISO 639"),
    ] {
        assert_mentions(&checks(settings), &[cause]);
    }
}

#[test]
fn a_treebank_without_forms_trains_only_a_delexicalised_parser() {
    let (scratch, file) = (Scratch::new(), input("no-forms.conllu"));
    let out = scratch.path("m.dyp");
    assert_mentions(&refusal(&["train", &file, "-o", &out]), &["no-forms.conllu", "no word forms"]);
    run(&["train", &file, "--features", "delexicalised", "-o", &out]);
    assert_eq!(Model::open(&out).unwrap().steps(), [dyparse::Step::Parser]);

    // Templates that read forms leave them out, so that real words do not disturb the parser.
    let model = scratch.parser("lexical.dyp", &[&file]);
    let with_forms =
        std::fs::read_to_string(&file).unwrap().replace("\t_\t_\tNOUN", "\tcat\t_\tNOUN");
    let with_forms = with_forms.lines().filter(|line| !line.starts_with("# text"));
    let with_forms = scratch.write("forms.conllu", Vec::from_iter(with_forms).join("\n") + "\n\n");
    let scores = |file: &str| {
        let trees = parse(&["-m", &model, "--k-best", "1", file]);
        Vec::from_iter(trees.iter().map(|tree| tree.comment("score").unwrap().to_owned()))
    };
    assert_eq!(scores(&with_forms), scores(&file));
}

fn trained(toml: &str, treebank: &[Sentence]) -> Result<Model> {
    Trainer::new(config(toml, &[]), treebank.to_vec()).train(&Silent)
}

#[test]
fn without_dev_the_model_learns_every_sentence() {
    // Each sentence has a word whose tag nothing else predicts.
    let sentence = |number: u8| {
        let name = String::from_iter([number / 26, number % 26].map(|it| char::from(b'a' + it)));
        let mut sentence = Sentence::from_forms([&name]);
        sentence.words_mut()[0].set_upos(&name.to_uppercase());
        sentence
    };
    let treebank = Vec::from_iter((0..120).map(sentence));
    let mut options = ParseOptions::default();
    options.retag = true;
    let annotator =
        Annotator::new(&trained("only = ['tagger']", &treebank).unwrap(), options).unwrap();
    let scores = annotator.evaluate(&treebank).unwrap().score(dyparse::Metric::Upos);
    assert_eq!(scores.correct, 120);
}

#[test]
fn confidence_is_fitted_on_sentences_that_the_parser_has_not_seen() {
    // Heads that follow no rule can be memorised, but not predicted.
    let mut treebank = read_conllu(SAMPLE_TRAIN, &Silent).unwrap();
    let mut state = 1u64;
    for sentence in &mut treebank {
        for (index, word) in sentence.words_mut().iter_mut().enumerate() {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            word.set_head(Some(if index == 0 { 0 } else { 1 + (state >> 33) as usize % index }));
            word.set_deprel(if index == 0 { "root" } else { "dep" });
        }
    }
    let (train, test) = treebank.split_at(30);
    let mut options = ParseOptions::default();
    options.confidence = true;
    let annotator = Annotator::new(&trained("only = ['parser']", train).unwrap(), options).unwrap();
    let (mut promised, mut right, mut all) = (0.0, 0.0, 0.0);
    for gold in test {
        for (word, gold) in annotator.trees(gold).unwrap()[0].words().iter().zip(gold.words()) {
            promised += word.confidence().unwrap();
            (right, all) = (right + f32::from(word.head() == gold.head()), all + 1.0);
        }
    }
    assert!((promised - right).abs() < 0.12 * all, "{promised} promised, {right} of {all} right");
}

#[test]
fn a_treebank_that_is_learned_at_once_keeps_its_features() {
    let trees =
        "1\tSee\t_\tVERB\t_\t_\t0\troot\t_\t_\n2\tit\t_\tPRON\t_\t_\t1\tobj\t_\t_\n\n".repeat(20);
    let treebank = dyparse::parse_conllu(&trees).unwrap();
    let model = trained("only = ['parser']", &treebank).unwrap();
    let scores =
        Annotator::new(&model, ParseOptions::default()).unwrap().evaluate(&treebank).unwrap();
    assert_eq!(scores.score(dyparse::Metric::Las).f1(), 100.0);
}
