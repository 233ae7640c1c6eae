//! Converts the beam parser to and from its stored type.

use super::calibration::Calibration;
use super::compile::{Engine, LABELS, LabelGroups, MOVES};
use super::parser::Parser;
use super::score::BeamTemplates;
use super::settings::{MAX_WIDTH, SearchSettings};
use crate::error::{Error, Result};
use crate::linear::{WeightTable, Weights};
use crate::neural::MAX_NETWORK_WEIGHT;
use crate::stored::{self, Store, require};
use crate::template::Constants;
use crate::transition::Grammar;

impl Store for Parser {
    type Stored = stored::BeamParser;

    fn store(&self) -> Self::Stored {
        let SearchSettings {
            width,
            threshold,
            sibling_threshold,
            label_threshold,
            merge,
            network_weight: trust,
        } = self.search_settings;
        let Calibration { measures, labels } = self.calibration.clone();
        stored::BeamParser {
            grammar: self.grammar().store(),
            features: self.features().store(),
            labels: self.labels().store(),
            constants: self.engine.constants.store(),
            pruning: stored::Pruning { width, threshold, label_threshold, merge, trust },
            calibration: stored::Calibration { measures, labels },
            move_weights: self.weights[MOVES].store(),
            label_weights: self.weights[LABELS].store(),
            sibling_threshold,
            label_groups: self.engine.label_groups.groups.clone(),
            selections: self.templates.selections.store(),
        }
    }

    fn restore(stored: Self::Stored) -> Result<Self> {
        const MISFIT: &str = "the parser's weights do not fit its grammar";
        let mut engine = Engine::compile(
            Grammar::new(Store::restore(stored.grammar)?)?,
            Store::restore(stored.features)?,
            Store::restore(stored.labels)?,
            Constants::stored(Store::restore(stored.constants)?),
        )?;
        let groups = LabelGroups::new(stored.label_groups, &engine.machine.rules);
        engine.label_groups = groups.ok_or_else(|| Error::Model(MISFIT.to_owned()))?;
        let weights = [Store::restore(stored.move_weights)?, Store::restore(stored.label_weights)?];
        let stored::Pruning { width, threshold, label_threshold, merge, trust } = stored.pruning;
        let stored::Calibration { measures, labels } = stored.calibration;
        let is_valid = weights.each_ref().map(WeightTable::width) == engine.class_counts()
            && (0.0..=1.0).contains(&stored.sibling_threshold)
            && (1..=MAX_WIDTH).contains(&width)
            && threshold >= 0.0
            && (0.0..=MAX_NETWORK_WEIGHT).contains(&trust)
            && label_threshold >= 0.0;
        require(is_valid, MISFIT)?;
        let selections = Store::restore(stored.selections)?;
        engine.select(&selections);
        Ok(Self {
            templates: BeamTemplates::new(&engine, selections),
            engine,
            weights,
            search_settings: SearchSettings {
                width,
                threshold,
                label_threshold,
                sibling_threshold: stored.sibling_threshold,
                merge,
                network_weight: trust,
            },
            calibration: Calibration { measures, labels },
        })
    }
}
