//! Runs jobs on several threads, and passes their results on in the order of the jobs.
//!
//! There is no separate thread for reading or writing. Each thread in turn takes the next job, does it,
//! and passes on all results whose turn has come. So `n` threads keep exactly `n` cores busy.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

const MAX_THREADS: usize = 1024;

/// The number of threads that was asked for, or else that of the cores.
pub(crate) fn thread_count(asked: Option<usize>) -> Result<usize> {
    match asked {
        None => Ok(std::thread::available_parallelism().map_or(1, usize::from)),
        Some(threads @ 1..=MAX_THREADS) => Ok(threads),
        Some(_) => Err(Error::option("threads", format!("must be from 1 to {MAX_THREADS}"))),
    }
}

pub(super) struct Schedule {
    pub(super) threads: usize,
    /// How many results may wait for an earlier one before the threads pause. It bounds the memory.
    pub(super) backlog: usize,
}

/// The results that have not been passed on yet.
struct Results<R, D> {
    waiting: BTreeMap<usize, R>,
    /// The index of the job whose result is passed on next.
    next: usize,
    deliver: D,
    failure: Option<Error>,
}

impl Schedule {
    /// Calls `work` on each job with its index, and `deliver` on the results in order, until `deliver`
    /// fails. Each thread gets its own `state`, which `work` can use for buffers.
    pub(super) fn run<J, S, R: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, J) -> R + Sync,
        deliver: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        let jobs = Mutex::new(jobs.enumerate());
        let results =
            Mutex::new(Results { waiting: BTreeMap::new(), next: 0, deliver, failure: None });
        let delivered = Condvar::new();
        let run_thread = || {
            // A caller's closure may panic, and the other threads must not wait for this one then.
            let _guard = OnPanic(|| {
                lock(&results).failure = Some(Error::Cancelled);
                delivered.notify_all();
            });
            let mut state = state();
            while let Some((index, job)) = { lock(&jobs).next() } {
                let result = work(&mut state, index, job);
                let mut results = lock(&results);
                results.add(index, result);
                delivered.notify_all();
                let is_full = |results: &mut Results<R, _>| {
                    results.failure.is_none() && results.waiting.len() > self.backlog
                };
                let results =
                    delivered.wait_while(results, is_full).unwrap_or_else(PoisonError::into_inner);
                if results.failure.is_some() {
                    return;
                }
            }
        };
        std::thread::scope(|scope| {
            // If the system refuses to start a thread, the others do its share.
            let start = |_: &_| std::thread::Builder::new().spawn_scoped(scope, run_thread).is_ok();
            (1..self.threads).take_while(start).for_each(drop);
            run_thread();
        });
        results.into_inner().unwrap_or_else(PoisonError::into_inner).failure.map_or(Ok(()), Err)
    }
}

impl<R, D: FnMut(R) -> Result<()>> Results<R, D> {
    fn add(&mut self, index: usize, result: R) {
        self.waiting.insert(index, result);
        while self.failure.is_none()
            && let Some(result) = self.waiting.remove(&self.next)
        {
            self.next += 1;
            self.failure = (self.deliver)(result).err();
        }
    }
}

/// Numbers the items of all jobs in order, where a job finds out only while it runs how many it has.
pub(super) struct Numbering {
    /// How many jobs have been counted, and how many items came before the next job.
    counted: Mutex<(usize, usize)>,
    turn: Condvar,
}

impl Numbering {
    /// The first item gets the number after `earlier_items`.
    pub(super) fn after(earlier_items: usize) -> Self {
        Self { counted: Mutex::new((0, earlier_items)), turn: Condvar::new() }
    }

    /// Calls `produce` for the items of the job at `index`, waits until all earlier jobs have theirs,
    /// and returns the items with the number of the first. It must be called once for every job.
    pub(super) fn number<T>(
        &self,
        index: usize,
        produce: impl FnOnce() -> Vec<T>,
    ) -> (usize, Vec<T>) {
        let guard = OnPanic(|| _ = self.count(index, 0));
        let items = produce();
        drop(guard);
        (self.count(index, items.len()) + 1, items)
    }

    fn count(&self, index: usize, items: usize) -> usize {
        let turn = self.turn.wait_while(lock(&self.counted), |(jobs, _)| *jobs < index);
        let mut counted = turn.unwrap_or_else(PoisonError::into_inner);
        let before = counted.1;
        *counted = (index + 1, before + items);
        self.turn.notify_all();
        before
    }
}

/// Calls its closure if it is dropped by a panic.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
