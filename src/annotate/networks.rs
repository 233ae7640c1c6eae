//! Runs a network on all the sentences of a batch at once, which is much faster than on each in turn.

use std::sync::Arc;

use super::record::Record;
use crate::corpus::Sentence;
use crate::error::{Error, Result};
use crate::lexicon::Clusters;
use crate::neural::{Network, NetworkOutput, Worker};
use crate::progress::Observer;

/// Whose network is run.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Tagger,
    /// The parser whose input was added to the records last.
    Parser,
}

/// Where a network's output goes.
type Slot = Option<Arc<NetworkOutput>>;

impl Owner {
    /// What the network reads of `record` and where its output goes, if the record still needs that.
    fn job(self, record: &mut Record) -> Option<(&Sentence, &mut Slot)> {
        let (sentence, slot) = match self {
            Self::Tagger if !record.is_tagged => return None,
            Self::Tagger => (&record.sentence, &mut record.tagger_output),
            Self::Parser => {
                let input = record.parser_inputs.last_mut()?;
                (input.retagged.as_ref().unwrap_or(&record.sentence), &mut input.network_output)
            }
        };
        slot.is_none().then_some((sentence, slot))
    }
}

/// Gives the records the output of `network`. It can only fail by being cancelled, and then they all do.
pub(super) fn run_network(
    batch: &mut [Result<Record>],
    owner: Owner,
    (network, clusters): (&Network, &Clusters),
    worker: &mut Worker,
    observer: &dyn Observer,
) {
    let jobs = batch.iter_mut().flatten().filter_map(|record| owner.job(record));
    let (sentences, slots): (Vec<_>, Vec<_>) = jobs.unzip();
    match network.run(&sentences, clusters, worker, observer) {
        Ok(outputs) => {
            slots.into_iter().zip(outputs).for_each(|(slot, output)| *slot = Some(output.into()));
        }
        Err(_) => {
            let unfinished = batch.iter_mut().filter(|record| record.is_ok());
            unfinished.for_each(|record| *record = Err(Error::Cancelled));
        }
    }
}
