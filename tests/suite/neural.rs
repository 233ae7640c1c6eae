//! Each neural variant: trained small on the sample, saved, loaded and run.

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use dyparse::{
    Annotator, Config, Metric, Model, ParseOptions, Sentence, Silent, Step, Trainer, evaluate,
    read_conllu,
};

use crate::common::{SAMPLE_TEST, SAMPLE_TRAIN, assert_mentions};

const SMALL: &str = "only = ['tagger', 'parser']
    beam.epochs = 3
    mst.epochs = 3
    neural = { epochs = 12, embedding = 24, characters = 8, size = 16, hidden = 32 }";

fn trainer(settings: &[&str]) -> Trainer {
    let mut config = Config::from_toml(SMALL).unwrap();
    for setting in settings {
        config.assign(setting).unwrap();
    }
    Trainer::new(config, read_conllu(SAMPLE_TRAIN, &Silent).unwrap()).threads(1)
}

fn train(settings: &[&str]) -> Model {
    trainer(settings).train(&Silent).unwrap()
}

static ACCURATE: LazyLock<Model> = LazyLock::new(|| train(&["preset=accurate"]));

fn gold() -> Vec<Sentence> {
    read_conllu(SAMPLE_TEST, &Silent).unwrap()
}

fn annotate(
    model: &Model,
    mut sentences: Vec<Sentence>,
    set: fn(&mut ParseOptions),
) -> Vec<Sentence> {
    let mut options = ParseOptions::default();
    set(&mut options);
    let annotator = Annotator::new(model, options).unwrap();
    sentences.iter_mut().for_each(|sentence| annotator.annotate(sentence).unwrap());
    sentences
}

/// Asserts that the model has learned, has so many steps with a network, and survives storage.
#[track_caller]
fn assert_sound(model: &Model, networks: usize) {
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.to_string().matches("a network of").count(), networks);
    let bare = |gold: &Sentence| Sentence::from_forms(gold.words().iter().map(|word| word.form()));
    let [before, after] =
        [model, &loaded].map(|model| annotate(model, gold().iter().map(bare).collect(), |_| {}));
    assert!(before == after);
    let scores = evaluate(&gold(), &after).unwrap();
    for (metric, least) in [(Metric::Upos, 70.0), (Metric::Lemmas, 70.0), (Metric::Las, 45.0)] {
        assert!(scores.score(metric).f1() > least, "{metric:?}: {}", scores.score(metric).f1());
    }
}

#[test]
fn the_accurate_preset_shares_one_network() {
    assert_sound(&ACCURATE, 2);
    let weights: usize = (ACCURATE.to_string().split("a network of ").nth(1))
        .and_then(|rest| rest.split(' ').next()?.parse().ok())
        .unwrap();
    let sizes: Vec<_> =
        entries(&ACCURATE).into_iter().map(|(name, bytes)| (name, bytes.len())).collect();
    let large = |name: &str| sizes.iter().any(|(own, size)| own == name && *size > 2 * weights);
    assert!(large("network") && !large("reviser"), "{sizes:?}");
}

#[test]
fn the_graph_based_variants_learn() {
    for features in ["features=biaffine", "features=mstnn"] {
        assert_sound(&train(&["backend=mst", features]), 2);
    }
}

#[test]
fn the_transition_based_variants_learn_with_any_grammar() {
    assert_sound(&train(&["features=charsimple", "grammar=attardi"]), 2);
    assert_sound(&train(&["features=charjoin", "grammar=arc-eager"]), 2);
    assert_sound(&train(&["features=px"]), 2);
}

#[test]
fn udpipe_learns_from_each_oracle() {
    let models = ["static", "dynamic", "search"].map(|oracle| {
        let oracle = format!("neural.oracle={oracle}");
        let model = train(&["features=udpipe", "grammar=arc-hybrid-dynamic", &oracle]);
        assert_sound(&model, 1);
        entries(&model).into_iter().find(|(name, _)| name == "network").unwrap()
    });
    assert!(models[0] != models[1] && models[0] != models[2] && models[1] != models[2]);
}

#[test]
fn the_tagger_gets_its_own_network_if_the_parser_has_none_to_share() {
    assert_sound(&train(&["preset=accurate", "features=minimal"]), 1);
    assert_sound(&train(&["preset=accurate", "features=udpipe"]), 2);
}

#[test]
fn one_step_is_trained_again_and_the_other_keeps_its_network() {
    for only in ["only=['tagger']", "only=['parser']"] {
        let again = trainer(&["preset=accurate", only]).start_from(ACCURATE.clone());
        assert_sound(&again.train(&Silent).unwrap(), 2);
    }
}

#[test]
fn training_does_not_depend_on_the_thread_count() {
    for settings in [["preset=accurate", "epochs=2"], ["features=px", "epochs=2"]] {
        let [one, three] = [1, 3].map(|threads| trainer(&settings).threads(threads).train(&Silent));
        assert!(one.unwrap().to_bytes().unwrap() == three.unwrap().to_bytes().unwrap());
    }
}

#[test]
fn given_values_are_kept() {
    let mut given = gold();
    given[0].words_mut()[0].set_upos("ODD");
    given[0].words_mut()[1].set_upos("_");
    given[0].words_mut()[1].set_lemma("given");
    given[0].words_mut()[1].set_feats("Never=Seen");
    let mut found = annotate(&ACCURATE, given.clone(), |options| options.keep_arcs = true);
    assert_ne!(found[0].words()[1].upos(), "_");
    found[0].words_mut()[1].set_upos("_");
    assert_eq!(found, given);
    let tagged = annotate(&ACCURATE, gold(), |options| {
        (options.retag, options.only) = (true, Some(vec![Step::Tagger]));
    });
    assert_eq!(evaluate(&gold(), &tagged).unwrap().score(Metric::Las).f1(), 100.0);
}

#[test]
fn an_explanation_lists_the_share_of_the_network() {
    for model in [&*ACCURATE, &train(&["features=charjoin", "epochs=3"])] {
        let annotator = Annotator::new(model, ParseOptions::default()).unwrap();
        let text = annotator.explain(&gold()[0], 1, 1).unwrap();
        let line = text.lines().find(|line| line.contains("network = ")).unwrap();
        assert!(line[..16].contains('-'), "{text}");
    }
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for (settings, message) in [
        (&["neural.size=0"][..], "`neural.size`"),
        (&["neural.folds=1"], "folds"),
        (&["neural.dropout=1.0"], "dropout"),
        (&["features=udpipe", "grammar=swap", "neural.oracle=dynamic"], "no dynamic oracle"),
        (&["backend=mst", "features={ text = 'network: head.vector' }"], "{head, dep}.vector"),
        (&["backend=mst", "features={ text = 'advice.best' }"], "{head, dep}.vector"),
    ] {
        assert_mentions(&trainer(settings).train(&Silent).unwrap_err().to_string(), &[message]);
    }
}

fn entries(model: &Model) -> Vec<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(model.to_bytes().unwrap())).unwrap();
    let entry = |index| {
        let (mut file, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        Some((file.name().unwrap().to_string(), bytes))
    };
    (0..).map_while(entry).collect()
}

#[test]
fn a_model_with_a_missing_or_foreign_network_is_refused() {
    let foreign = entries(&train(&["features=udpipe", "epochs=1"]));
    let foreign = foreign.into_iter().find(|(name, _)| name == "network").unwrap().1;
    for missing in [false, true] {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, mut bytes) in entries(&ACCURATE) {
            if name == "network" {
                bytes.clone_from(&foreign);
            } else if name == "dyparse.json" && missing {
                bytes = String::from_utf8(bytes).unwrap().replace("\"network\",", "").into();
            }
            archive.start_file(name, zip::write::SimpleFileOptions::DEFAULT).unwrap();
            archive.write_all(&bytes).unwrap();
        }
        let error = Model::from_bytes(archive.finish().unwrap().get_ref()).unwrap_err();
        assert_mentions(&error.to_string(), &["damaged", "network"]);
    }
}
