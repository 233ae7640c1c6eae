//! The network under every shipped grammar, and the mistakes in its inputs.

use super::{extended_grammar, tabulating_names, templates_of, treebank};
use crate::corpus::Sentence;
use crate::learn::TrainContext;
use crate::neural::{self, NetworkSpec};
use crate::parser::Request;
use crate::parser::beam::search::Bounds;
use crate::parser::beam::{BeamSpec, Settings, Worker};
use crate::progress::Silent;

#[test]
fn merging_stays_exact_with_a_network_and_its_predictions() {
    let text = "network: {l0, r0}.vector\nnetwork: r0.left(1).deprel\npaction + plabel + r0.upos";
    let (train, settings) =
        (vec![treebank("nsubj"); 4].concat(), Settings { epochs: 2, ..Settings::default() });
    let sizes = neural::Settings {
        epochs: Some(4),
        characters: 4,
        size: 4,
        hidden: 8,
        ..neural::Settings::default()
    };
    let context = TrainContext { dev: &train, ..TrainContext::of(&train) };
    let network = NetworkSpec { settings: &sizes, tags: None, from: None, transformer: None };
    let sentence = Sentence::from_forms(["c", "a", "b", "a"]);
    for name in tabulating_names() {
        let (grammar, templates) = (extended_grammar(name, ""), templates_of(text));
        let spec = BeamSpec { grammar, templates, settings: &settings, from: None };
        let (parser, network) = spec.train(&context, &network).unwrap();
        let output = network.unwrap().run_one(&sentence, context.clusters, &Silent).unwrap();
        let request = Request { network: Some(&output), ..Request::plain() };
        let [merged, apart] = [true, false].map(|merge| {
            let worker = &mut Worker::default();
            let bounds = Bounds { merge, ..Bounds::NONE };
            let best = parser.search(&sentence, &request, bounds, worker).unwrap();
            (worker.search.forest[best].score, worker.take_statistics().merges)
        });
        assert_eq!(merged.0, apart.0, "{name}");
        assert!(merged.0 != 0 && merged.1 > 0, "{name}: {merged:?}");
    }
}

#[test]
fn faulty_network_inputs_are_refused_at_their_line() {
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
        let (grammar, settings) = (extended_grammar("swap", ""), &Default::default());
        let spec = BeamSpec { grammar, templates: templates_of(text), settings, from: None };
        let error = spec.check(&treebank("nsubj"), &Default::default()).unwrap_err().to_string();
        assert!(error.contains(message) && error.contains("test.feat:2"), "{error}");
    }
}
