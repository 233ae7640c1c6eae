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

    fn assignments(&self) -> impl Iterator<Item = String> {
        self.values.iter().map(|value| format!("{}={value}", self.key))
    }
}

/// What suits the data, the likeliest gains first. Settings that the user has given stay fixed.
pub(super) fn standard(trainer: &Trainer) -> Result<Vec<Dimension>> {
    let config = &trainer.config;
    let trains = |step| config.only.as_ref().is_none_or(|steps| steps.contains(&step));
    let linear = config.preset == Preset::Fast;
    let fresh = trainer.from.is_none();
    let (beam, mst) = (
        config.backend() == BackendKind::Beam && linear,
        config.backend() == BackendKind::Mst && linear,
    );
    let own_programs = config.grammar.is_some() || config.features.is_some();
    let candidates = [
        (!trainer.treebanks.others.is_empty(), "ratio=0.25,0.5,1,2"),
        (beam && fresh, "grammar=swap-lazy,arc-eager,dyalog,attardi,arc-hybrid,link2,arc-standard"),
        (beam && fresh && !own_programs, "backend=mst"),
        (beam, "features=rich"),
        (beam, "beam.width=16,32,4"),
        (
            trains(Step::Tagger) && !config.lexicons.is_empty(),
            "tagger_features=tagger-f,tagger-m,tagger-fm,tagger-full",
        ),
        (trains(Step::Tokenizer) && fresh, "tokenizer.kind=gru,linear"),
        (beam, "beam.dropout=0.1,0.3,0.4"),
        (beam, "beam.margin=20,80"),
        (beam, "beam.update=early"),
        (beam && config.epochs.is_none(), "beam.epochs=20"),
        (mst, "mst.dropout=0.1,0.3,0.4"),
        (mst && config.epochs.is_none(), "mst.epochs=20"),
        (!linear, "seed=2,3,4"),
    ];
    let mut dimensions = Vec::new();
    for (_, text) in candidates.into_iter().filter(|(applies, _)| *applies) {
        let mut dimension = Dimension::parse(text, config)?;
        let key = &dimension.key;
        // A value that is neither given nor the default comes from the model that training starts from.
        if !config.is_given(key) && config.get(key) == Config::default().get(key) {
            let differs = |value: &String| {
                let changed = config
                    .clone()
                    .assign(&format!("{}={value}", dimension.key))
                    .map(|all| all.get(&dimension.key));
                changed.is_ok_and(|value| value != config.get(&dimension.key))
            };
            dimension.values =
                dimension.values.iter().filter(|value| differs(value)).cloned().collect();
            dimensions.push(dimension);
        }
    }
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
            dimension.assignments().nth(random.below(2 * dimension.values.len().max(1)))
        };
        dimensions.iter().filter_map(pick).collect::<Vec<_>>()
    });
    let mut seen = hashbrown::HashSet::new();
    let all = std::iter::once(Vec::new()).chain(singles).chain(mixtures.map(coherent));
    all.filter(move |changes| seen.insert(changes.clone()))
}

/// The MST back end has no use for the beam's settings.
fn coherent(mut changes: Vec<String>) -> Vec<String> {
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
        let mut all: Vec<_> = trials(&dimensions).map(|changes| changes.join(" ")).collect();
        assert_eq!(all[..4], ["", "beam.width=2", "seed=7", "beam.width=4"]);
        all[4..].sort();
        assert_eq!(all[4..], ["beam.width=2 seed=7", "beam.width=4 seed=7"]);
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
