//! Workers, the buffers that a thread annotates with, and the pool that keeps them between calls.

use std::sync::Mutex;

use crate::neural;
use crate::parser::{beam, mst};
use crate::{parser, tagger};

/// The most workers that a model keeps. Any further threads make their own for each call.
const SLOTS: usize = 64;

/// One thread's buffers and caches. Nothing in them depends on the options of annotation.
#[derive(Default)]
pub(crate) struct Worker {
    pub(crate) tagger: tagger::Worker,
    pub(crate) networks: neural::Worker,
    pub(crate) splitter: mst::Worker,
    pub(crate) graph: beam::Worker,
    /// One for each model of a blend.
    pub(crate) parsers: Vec<parser::Worker>,
}

impl Worker {
    /// The beam engine's counts since the last call.
    pub(crate) fn take_statistics(&mut self) -> beam::Statistics {
        let mut total = beam::Statistics::default();
        self.parsers.iter_mut().for_each(|parser| total += parser.beam.take_statistics());
        total
    }

    /// Frees the buffers that a long sentence or a wide beam has made large.
    fn shrink(&mut self) {
        self.splitter.shrink();
        self.graph.shrink();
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
pub(crate) struct Pool([Mutex<Option<Box<Worker>>>; SLOTS]);

impl Pool {
    /// Lends an idle worker, or else a new one.
    pub(crate) fn lend(&self) -> LentWorker<'_> {
        let idle = self.0.iter().find_map(|slot| slot.try_lock().ok()?.take());
        let mut worker = idle.unwrap_or_default();
        // This resets the counts that the worker's last user left.
        worker.take_statistics();
        LentWorker { pool: self, worker }
    }
}

/// A worker that goes back to its pool when it is dropped, if there is room.
pub(crate) struct LentWorker<'a> {
    pool: &'a Pool,
    pub(crate) worker: Box<Worker>,
}

impl Drop for LentWorker<'_> {
    fn drop(&mut self) {
        self.worker.shrink();
        let mut slots = self.pool.0.iter().filter_map(|slot| slot.try_lock().ok());
        // A panic may have left the worker's caches half written.
        if let Some(mut slot) = slots.find(|slot| slot.is_none() && !std::thread::panicking()) {
            *slot = Some(std::mem::take(&mut self.worker));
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
    use crate::annotate::{Annotator, ParseOptions};
    use crate::corpus::Sentence;
    use crate::model::Model;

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
