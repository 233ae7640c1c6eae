//! Tells trials apart by what they would train, so that none is run twice.
//!
//! Different changes can come to the same training: a change may give a setting the value that it
//! has already, name the default grammar, or set something that the trial does not read.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use crate::config::{Config, Program};
use crate::parser::ParserSpec;
use crate::progress::{Observer, Silent};
use crate::syntax::Sources;
use crate::train::{Trainer, TrainingPlan};

pub(super) struct DistinctTrials<'t> {
    trainer: &'t Trainer,
    seen: HashSet<String>,
    /// Each changed key with the reason why no trial reads it, or `None` if some trial does.
    changed: BTreeMap<String, Option<&'static str>>,
}

impl<'t> DistinctTrials<'t> {
    pub(super) fn new(trainer: &'t Trainer) -> Self {
        Self { trainer, seen: HashSet::new(), changed: BTreeMap::new() }
    }

    /// Whether `config`, which has these `changes`, trains another model than all before it. A config
    /// that cannot be trained counts as new, so that its trial says why.
    pub(super) fn is_new(&mut self, config: &Config, changes: &[String]) -> bool {
        let (Trainer { treebanks, from, .. }, config) = (self.trainer, config.resolved());
        let from = from.as_ref().map(|model| &*model.0);
        let Ok(plan) = TrainingPlan::new(&config, treebanks, from, &Silent) else { return true };
        for (key, _) in changes.iter().filter_map(|change| change.split_once('=')) {
            let reason = why_unused(&plan, key);
            let known = self.changed.entry(key.to_owned()).or_insert(reason);
            *known = reason.and(*known);
        }
        effective_settings(&plan).is_none_or(|settings| self.seen.insert(settings))
    }

    /// Warns of each changed setting that no trial reads.
    pub(super) fn warn_of_unused_settings(&self, observer: &dyn Observer) {
        for (key, reason) in self.changed.iter().filter_map(|(key, reason)| Some((key, (*reason)?)))
        {
            observer.warn(format!("varying `{key}` has no effect: {reason}"));
        }
    }
}

fn why_unused(plan: &TrainingPlan, key: &str) -> Option<&'static str> {
    let table = key.split_once('.').map_or(key, |(table, _)| table);
    let mut unused = plan.unused_settings();
    unused.find(|(keys, _)| keys.contains(&key) || keys.contains(&table)).map(|(_, reason)| reason)
}

/// The settings that `plan` reads, as TOML, with the defaults filled in.
fn effective_settings(plan: &TrainingPlan) -> Option<String> {
    let named = |chosen: &mut Option<Program>, sources: &Sources| {
        if !matches!(chosen, Some(Program::Text { .. })) {
            *chosen = Some(Program::named(sources.name(0)));
        }
    };
    let mut config = plan.config.clone();
    (config.backend, config.epochs) = (Some(config.backend()), None);
    named(&mut config.tokenizer_features, &plan.tokenizer.templates);
    named(&mut config.tagger_features, &plan.tagger.templates);
    if let Some(ParserSpec::Beam(spec)) = &plan.parser {
        named(&mut config.grammar, spec.grammar.sources());
    }
    if let Some(spec) = &plan.parser {
        named(&mut config.features, spec.templates());
    }
    let mut settings = toml::Table::try_from(config).ok()?;
    settings.retain(|key, value| {
        if let Some(table) = value.as_table_mut() {
            table.retain(|name, _| why_unused(plan, &format!("{key}.{name}")).is_none());
        }
        why_unused(plan, key).is_none()
    });
    Some(settings.to_string())
}
