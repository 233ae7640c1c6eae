//! Finds the settings that a training does not read, so that a user who gave one is told.

use super::TrainingPlan;
use super::joint::Joint;
use crate::config::{BackendKind, Step};
use crate::parser::beam;
use crate::progress::Observer;
use crate::tokenizer::TokenizerKind;

impl TrainingPlan<'_> {
    /// Warns of each given setting that this training does not read.
    pub(super) fn warn_of_unused_settings(&self, observer: &dyn Observer) {
        let mut reported = Vec::new();
        for (keys, reason) in self.unused_settings() {
            let given = keys.iter().flat_map(|key| self.config.given_under(key));
            for key in given.filter(|key| !reported.contains(key)).collect::<Vec<_>>() {
                observer.warn(format!("the setting `{key}` has no effect: {reason}"));
                reported.push(key);
            }
        }
    }

    /// The keys and tables that are not read, each with the reason. A key may come several times,
    /// and its most general reason comes first.
    pub(crate) fn unused_settings(
        &self,
    ) -> impl Iterator<Item = (&'static [&'static str], &'static str)> {
        #[rustfmt::skip]
        const PERCEPTRON: &[&str] = &[
            "beam.epochs", "beam.update", "beam.margin", "beam.dropout", "beam.prune", "beam.slack",
            "beam.patience", "beam.trust", "mst.epochs", "mst.margin", "mst.dropout", "mst.prune",
        ];
        const TOKENIZER: &[&str] = &["tokenizer", "tokenizer_features"];
        const FOR_PARSER: &[&str] = &[
            "backend",
            "grammar",
            "features",
            "graph_grammar",
            "graph_features",
            "constraints",
            "without",
            "beam",
        ];
        const JACKKNIFE: &[&str] = &["tagger.jackknife_folds", "tagger.jackknife_epochs"];
        let (config, network) = (self.config, self.network);
        let [tokenizer, tagger, parser] =
            [Step::Tokenizer, Step::Tagger, Step::Parser].map(|step| self.trains(step));
        let is_beam = parser && config.backend() == BackendKind::Beam;
        let is_joint = matches!(self.joint, Joint::Forced(_));
        let may_be_joint = matches!(self.joint, Joint::IfBetter(_));
        let has_network = self.has_network();
        let has_gru = config.tokenizer.kind != TokenizerKind::Linear;
        let has_raw_text = !config.vectors.raw_text.is_empty();
        let has_vectors = has_raw_text || config.vectors.embeddings.is_some();
        let can_extend = has_vectors && !config.lexicons.is_empty();
        let is_alone = network.is_some_and(|network| network.is_alone);
        let rules: [(bool, &[&str], &str); _] = [
            (!tokenizer && !config.vectors.needs_tokenizer(), TOKENIZER, "no tokenizer is trained"),
            (!has_gru, &["tokenizer.gru_size"], "the tokenizer is linear"),
            (!tagger, &["tagger", "tagger_features", "lexicons"], "no tagger is trained"),
            (!tokenizer && !tagger, &["text"], "no tokenizer or tagger is trained"),
            (!self.jackknifes(), JACKKNIFE, "no parser or network is trained"),
            (!parser, FOR_PARSER, "no parser is trained"),
            (!parser && !is_joint, &["mst"], "no parser is trained"),
            (!is_beam && self.graph.is_none(), &["beam"], "the back end is mst"),
            (self.graph.is_none(), &["graph_features"], "no grammar says `graph.`"),
            (
                is_beam && may_be_joint,
                &["mst"],
                "the back end is beam; only joint segmentation, if dev calls for it, would read it",
            ),
            (is_beam && !is_joint, &["mst"], "the back end is beam"),
            (!is_joint && !may_be_joint, &["joint_features"], "joint segmentation is not trained"),
            (!has_network, &["neural"], "no network is trained"),
            (config.encoder.is_none(), &["neural.encoder_layers"], "no encoder is named"),
            (!tagger && !parser, &["model_labelled"], "no tagger or parser is trained"),
            (
                config.model_labelled.is_empty(),
                &["model_labelled_passes"],
                "no data is model-labelled",
            ),
            (
                network.is_none(),
                &["beam.trust", "mst.trust", "mst.settle"],
                "the parser has no network",
            ),
            (
                network.is_none() || !is_beam,
                &["neural.hidden", "neural.oracle"],
                "no network scores the transitions of a beam parser",
            ),
            (
                !network.is_some_and(|network| network.is_read_by_templates),
                &["neural.folds", "beam.trust"],
                "no template reads the predictions of a network",
            ),
            (is_alone && !is_joint, PERCEPTRON, "the network alone scores the parser"),
            (config.beam.update == beam::Update::Early, &["beam.patience"], "updates are early"),
            (!self.is_enriched, &["ratio"], "there is no other treebank to draw from"),
            (!has_raw_text, &["vectors.dimension"], "no vectors are learned from raw text"),
            (!has_vectors, &["vectors.max_words"], "there are no word vectors"),
            (!can_extend, &["vectors.extend_lexicon"], "it needs both a lexicon and word vectors"),
        ];
        rules.into_iter().filter_map(|(applies, keys, reason)| applies.then_some((keys, reason)))
    }
}
