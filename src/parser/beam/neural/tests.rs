//! The network under every shipped grammar, and the mistakes of its wiring.

use crate::corpus::{Sentence, parse_conllu};
use crate::learn::TrainContext;
use crate::neural::{self, NetworkSpec};
use crate::parser::Request;
use crate::parser::beam::bounds::Bounds;
use crate::parser::beam::{BeamSpec, Settings, Worker};
use crate::progress::Silent;
use crate::syntax::{Language, Sources};
use crate::transition::Grammar;

fn grammar(name: &str) -> Grammar {
    Grammar::new(Sources::open(Language::Rules, name).unwrap()).unwrap()
}

fn features(text: &str) -> Sources {
    Sources::from_text(Language::Features, "test.feat", text).unwrap()
}

fn treebank() -> Vec<Sentence> {
    let tree = "1\ta\t_\tN\t_\t_\t2\tnsubj\t_\t_\n2\tb\t_\tV\t_\t_\t0\troot\t_\t_\n3\tc\t_\tN\t_\t_\t2\tobj\t_\t_\n\n";
    parse_conllu(&tree.repeat(4)).unwrap()
}

#[test]
fn merging_stays_exact_with_a_network_and_its_predictions() {
    let text = "network: {l0, r0}.vector\nnetwork: r0.left(1).deprel\npaction + plabel + r0.upos";
    let (train, settings) = (treebank(), Settings { epochs: 2, ..Settings::default() });
    let sizes = neural::Settings {
        epochs: Some(4),
        characters: 4,
        size: 4,
        hidden: 8,
        ..neural::Settings::default()
    };
    let context = TrainContext { dev: &train, ..TrainContext::of(&train) };
    let network = NetworkSpec { settings: &sizes, tags: None, from: None };
    let sentence = Sentence::from_forms(["c", "a", "b", "a"]);
    for (name, _) in Language::Rules.shipped() {
        let spec = BeamSpec {
            grammar: grammar(name),
            templates: features(text),
            settings: &settings,
            from: None,
        };
        let (parser, network) = spec.train(&context, &network).unwrap();
        let output = network.unwrap().run(&sentence, context.clusters, &Silent).unwrap();
        let request = Request { network: Some(&output), ..Request::plain() };
        let [merged, apart] = [true, false].map(|merge| {
            let worker = &mut Worker::default();
            let bounds = Bounds { merge, ..Bounds::NONE };
            let best = parser.search(&sentence, &request, bounds, worker).unwrap();
            (worker.search.forest.nodes[best as usize].score, worker.take_statistics().merges)
        });
        assert!(
            merged.0 == apart.0 && merged.0 != 0 && merged.1 > 0,
            "{name}: {merged:?} {apart:?}"
        );
    }
}

#[test]
fn faulty_wiring_is_refused_at_its_line() {
    let many = "s0.upos\nnetwork: {s0, s1, s2, s3}.next({1, 2, 3, 4, 5, 6, 7, 8, 9}).vector";
    for (text, message) in [
        ("s0.upos\npaction", "reads no word"),
        ("s0.upos\nnetwork: s1.upos", "reads no word"),
        ("s0.upos\ns0.vector", "stands alone"),
        ("s0.upos\nnetwork: s0.vector + s1.upos", "stands alone"),
        ("network: s0.vector\nnetwork: s1.embedding", "not both"),
        ("network: s0.vector\nnetwork: plabel", "its own prediction"),
        (many, "at most 32 words"),
    ] {
        let (grammar, settings) = (grammar("swap"), &Default::default());
        let spec = BeamSpec { grammar, templates: features(text), settings, from: None };
        let error = spec.check(&treebank(), &Default::default()).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("test.feat:2"), "{error}");
    }
}
