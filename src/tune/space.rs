//! The settings that tuning tries, and which of them each trial has.

use crate::config::{BackendKind, Config, Preset, Step};
use crate::error::{Error, Result};
use crate::hash;
use crate::random::Random;
use crate::train::Trainer;

/// A setting with the values to try.
#[derive(Clone, Debug)]
pub(super) struct Dimension {
    key: String,
    values: Vec<String>,
}

impl Dimension {
    /// Reads `key=one,other`. Every value must suit `config`.
    pub(super) fn parse(text: &str, config: &Config) -> Result<Self> {
        let Some((key, values)) = text.split_once('=') else {
            return Err(Error::Invalid(format!("`{text}` is not of the form key=value,value")));
        };
        let values = values.split(',').map(|value| value.trim().to_owned()).collect();
        let dimension = Self { key: key.trim().to_owned(), values };
        dimension.assignments().try_for_each(|change| config.clone().assign(&change).map(drop))?;
        Ok(dimension)
    }

    pub(super) fn assignments(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|value| format!("{}={value}", self.key))
    }
}

/// The dimensions of the standard search, with the likeliest gains first. They leave out default
/// values, which trial 0 has, and the settings that the user has given.
pub(super) fn standard(trainer: &Trainer) -> Result<Vec<Dimension>> {
    let config = &trainer.config.resolved();
    let trains = |step| config.only.as_ref().is_none_or(|steps| steps.contains(&step));
    let (linear, fresh) = (config.preset != Preset::Accurate, trainer.from.is_none());
    let beam = linear && config.backend() == BackendKind::Beam;
    let mst = linear && config.backend() == BackendKind::Mst;
    let has_programs = config.grammar.is_some() || config.features.is_some();
    let has_lexicon = trains(Step::Tagger) && !config.lexicons.is_empty();
    let candidates = [
        (!trainer.treebanks.others.is_empty(), "ratio=0.25,0.5,2"),
        (beam && fresh, "grammar=swap-lazy,arc-eager,dyalog,attardi,arc-hybrid,link2,arc-standard"),
        (beam && fresh && !has_programs, "backend=mst"),
        (beam, "features=rich"),
        (beam, "beam.width=16,32,4"),
        (has_lexicon, "tagger_features=tagger-f,tagger-m,tagger-fm,tagger-full"),
        (trains(Step::Tokenizer) && fresh, "tokenizer.kind=gru"),
        (beam, "beam.dropout=0.1,0.3,0.4"),
        (beam, "beam.margin=30,120"),
        (beam, "beam.update=early"),
        (beam && config.epochs.is_none(), "beam.epochs=20"),
        (mst, "mst.dropout=0.1,0.3,0.4"),
        (mst && config.epochs.is_none(), "mst.epochs=20"),
        (!linear, "seed=2,3,4"),
    ];
    let texts = candidates.into_iter().filter_map(|(applies, text)| applies.then_some(text));
    let mut dimensions =
        texts.map(|text| Dimension::parse(text, config)).collect::<Result<Vec<_>>>()?;
    // A value that is neither given nor the default comes from the model that training starts from.
    let default = Config::default();
    dimensions.retain(|Dimension { key, .. }| {
        !config.is_given(key) && config.get(key) == default.get(key)
    });
    Ok(dimensions)
}

/// The changes of each trial, in order. Trial 0 has none. The next ones change one setting each,
/// and the rest are random mixtures. No list of changes repeats, and none depends on a result or a machine.
pub(super) fn trials(dimensions: &[Dimension]) -> impl Iterator<Item = Vec<String>> {
    let longest = dimensions.iter().map(|dimension| dimension.values.len()).max().unwrap_or(0);
    let singles = (0..longest).flat_map(move |rank| {
        dimensions
            .iter()
            .filter_map(move |dimension| Some(vec![dimension.assignments().nth(rank)?]))
    });
    let mixtures = (0..100_000).map(|draw| {
        let mut random = Random::new(hash::mix(draw));
        let pick = |dimension: &Dimension| {
            // Half of the draws are out of range, which leaves the setting unchanged.
            dimension.assignments().nth(random.below(2 * dimension.values.len().max(1)))
        };
        dimensions.iter().filter_map(pick).collect::<Vec<_>>()
    });
    let mut seen = hashbrown::HashSet::new();
    let trials = [Vec::new()].into_iter().chain(singles).chain(mixtures.map(drop_unread));
    trials.filter(move |changes| seen.insert(changes.clone()))
}

/// Removes the changes to the beam's settings from a trial with the MST back end.
fn drop_unread(mut changes: Vec<String>) -> Vec<String> {
    if changes.iter().any(|change| change == "backend=mst") {
        changes.retain(|change| {
            !["grammar=", "features=", "beam."].iter().any(|key| change.starts_with(key))
        });
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trials_are_fixed_distinct_and_exhaust_the_space() {
        let dimensions = ["beam.width=2,4", "seed=7"]
            .map(|text| Dimension::parse(text, &Config::default()).unwrap());
        let mut trials: Vec<_> = trials(&dimensions).map(|changes| changes.join(" ")).collect();
        assert_eq!(trials[..4], ["", "beam.width=2", "seed=7", "beam.width=4"]);
        trials[4..].sort();
        assert_eq!(trials[4..], ["beam.width=2 seed=7", "beam.width=4 seed=7"]);
    }

    #[test]
    fn no_standard_value_is_the_default() {
        for settings in ["lexicons = ['x']", "backend = 'mst'", "preset = 'accurate'"] {
            let config = Config::from_toml(settings).unwrap();
            let trainer = Trainer::new(config.clone(), Vec::new()).enrich(Vec::new());
            for dimension in standard(&trainer).unwrap() {
                for change in dimension.assignments() {
                    let value = config.clone().assign(&change).unwrap().get(&dimension.key);
                    assert_ne!(value, config.get(&dimension.key), "{change}");
                }
            }
        }
    }

    #[test]
    fn every_standard_trial_is_valid_and_leaves_chosen_settings_alone() {
        let mut config = Config::default();
        config.set("beam.width", 3).unwrap().set("lexicons", ["x"]).unwrap();
        let dimensions =
            standard(&Trainer::new(config.clone(), Vec::new()).enrich(Vec::new())).unwrap();
        for changes in trials(&dimensions).take(60) {
            let mut config = config.clone();
            assert!(changes.iter().all(|change| config.assign(change).is_ok()));
            assert_eq!(config.beam.width, 3);
            assert!(config.backend() == BackendKind::Beam || config.grammar.is_none());
            for program in config.features.iter().chain(&config.tagger_features) {
                program.open(crate::syntax::Language::Features).unwrap();
            }
        }
    }
}
