//! Hashes all that decides a trial's result, so that the journal of saved trials gives no stale result.

use std::io::Read;

use super::measure::TrialData;
use crate::config::Config;
use crate::constraints::Constraints;
use crate::corpus::OutputFormat;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::syntax::Language;
use crate::train::{Trainer, Treebanks};
use crate::transition::Grammar;
use crate::{hash, template};

/// A lexicon or a file of vectors is identified by its length and by this many of its first bytes.
const SAMPLE_BYTES: u64 = 16 << 20;

fn with_bytes(state: u64, bytes: Vec<u8>) -> u64 {
    bytes.into_iter().map(u64::from).fold(state, hash::combine)
}

/// The hash of what all trials share, with dyparse's version.
pub(super) fn of_data(TrialData { trainer, test, folds }: &TrialData) -> Result<u64> {
    let Trainer { treebanks: Treebanks { train, dev, others }, from, .. } = trainer;
    let mut state = if dev.is_some() || test.is_some() { 0 } else { *folds as u64 };
    let kinds = [dev.is_some(), test.is_some()].map(u64::from);
    state =
        kinds.into_iter().chain([hash::text(env!("CARGO_PKG_VERSION"))]).fold(state, hash::combine);
    for treebank in [train].into_iter().chain(dev).chain(test).chain(others) {
        let text = |sentence| hash::text(OutputFormat::Conllu.render(sentence).as_str());
        state = treebank.iter().map(text).fold(hash::mix(state), hash::combine);
    }
    Ok(with_bytes(state, from.as_ref().map(Model::to_bytes).transpose()?.unwrap_or_default()))
}

/// The hash of `data` (from [`of_data`]), of `config` and of the files that `config` names.
pub(super) fn of_trial(data: u64, config: &Config) -> Result<String> {
    let mut state = hash::combine(data, hash::text(&config.to_toml()?));
    let mut config = config.clone();
    for (language, program) in config.programs() {
        let Some(program) = program else { continue };
        // Compiling finds the included files.
        let mut sources = program.open(language)?;
        match language {
            Language::Rules => sources = Grammar::new(sources)?.sources().clone(),
            Language::Constraints => sources = Constraints::new(sources)?.sources().clone(),
            Language::Features => drop(template::groups(&mut sources)?),
        }
        state = sources.files().map(|(_, text)| hash::text(text)).fold(state, hash::combine);
    }
    for path in config.data_files() {
        let (mut start, fault) = (Vec::new(), |cause| Error::io(path.display(), cause));
        let file = std::fs::File::open(&path).map_err(fault)?;
        let length = file.metadata().map_err(fault)?.len();
        file.take(SAMPLE_BYTES).read_to_end(&mut start).map_err(fault)?;
        state = with_bytes(hash::combine(state, length), start);
    }
    Ok(format!("{state:016x}"))
}
