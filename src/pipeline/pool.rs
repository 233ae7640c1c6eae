//! The buffers that a thread annotates with, and the pool in which a model keeps them between calls.

use std::sync::Mutex;

use super::backend;
use crate::parser::{beam, mst};
use crate::tagger;

/// The most workers that a model keeps. Any further threads make their own for each call.
const SLOTS: usize = 64;

/// One thread's buffers and caches. Nothing in them depends on the options of annotation.
#[derive(Default)]
pub(super) struct Worker {
    pub(super) tagger: tagger::Worker,
    pub(super) splitter: mst::Worker,
    /// One for each model of a blend.
    pub(super) parsers: Vec<backend::Worker>,
}

impl Worker {
    /// The beam engine's counts since the last call.
    pub(super) fn take_statistics(&mut self) -> beam::Statistics {
        let mut all = beam::Statistics::default();
        self.parsers.iter_mut().for_each(|parser| all += parser.beam.take_statistics());
        all
    }

    /// Frees the buffers that a long sentence or a wide beam has made large.
    fn shrink(&mut self) {
        self.splitter.shrink();
        for parser in &mut self.parsers {
            parser.beam.shrink();
            parser.mst.shrink();
        }
    }
}

/// The workers of a model that no thread is using.
///
/// No thread ever waits for a slot. After a `fork`, a slot that another thread of the parent had
/// locked stays locked in the child, which simply uses the others.
pub(super) struct Pool([Mutex<Option<Box<Worker>>>; SLOTS]);

impl Pool {
    /// An idle worker, or else a new one.
    pub(super) fn take(&self) -> Box<Worker> {
        self.0.iter().find_map(|slot| slot.try_lock().ok()?.take()).unwrap_or_default()
    }

    /// Keeps `worker` for a later call, if there is room.
    pub(super) fn put_back(&self, mut worker: Box<Worker>) {
        worker.shrink();
        let mut slots = self.0.iter().filter_map(|slot| slot.try_lock().ok());
        if let Some(mut slot) = slots.find(|slot| slot.is_none()) {
            *slot = Some(worker);
        }
    }
}

impl Default for Pool {
    fn default() -> Self {
        Self([const { Mutex::new(None) }; SLOTS])
    }
}

/// The copy of a model starts with no workers.
impl Clone for Pool {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[cfg(test)]
mod tests {
    use crate::corpus::Sentence;
    use crate::pipeline::{Annotator, Model, ParseOptions};

    #[test]
    fn annotators_share_workers_that_stay_small_and_are_never_waited_for() {
        let model = Model::english().unwrap();
        let annotate = |beam, words| {
            let options = ParseOptions { beam: Some(beam), confidence: true, ..Default::default() };
            let forms = ["The", "cat", "sleeps", "and"].into_iter().cycle().take(words);
            let mut sentence = Sentence::from_forms(forms);
            Annotator::new(&model, options).unwrap().annotate(&mut sentence).unwrap();
        };
        let slots = &model.0.workers.0;
        let sizes = || -> Vec<usize> {
            let workers = slots.iter().filter_map(|slot| slot.try_lock().ok());
            workers.filter_map(|slot| Some(slot.as_ref()?.parsers[0].beam.bytes())).collect()
        };
        (8..=12).for_each(|beam| annotate(beam, 10));
        assert!(matches!(sizes()[..], [bytes] if bytes > 0), "{:?}", sizes());
        annotate(8, 600);
        assert_eq!(sizes(), [0]);

        // This is what the child of a fork sees if another thread was taking a worker.
        std::mem::forget(slots[0].lock());
        annotate(8, 10);
        assert!(matches!(sizes()[..], [bytes] if bytes > 0), "{:?}", sizes());
    }
}
