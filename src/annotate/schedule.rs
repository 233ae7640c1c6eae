//! Runs jobs on several threads, and passes their results on in the order of the jobs.
//!
//! There is no separate thread for reading or writing. Each thread in turn takes the next job, does it,
//! and passes on all results whose turn has come. So `n` threads keep exactly `n` cores busy.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, Result};

pub(super) struct Scheduler {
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

impl Scheduler {
    /// Calls `work` on each job with its index, and `deliver` on the results in order, until `deliver`
    /// fails. Each thread gets its own `state`, which `work` can use for buffers.
    pub(super) fn run<J, S, R: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, usize, J) -> R + Sync,
        deliver: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        let (jobs, has_failed) = (Mutex::new(jobs.enumerate()), AtomicBool::new(false));
        // Taking a job can wait for a slow pipe, so a thread that queued for one checks again.
        let take_job = || {
            let mut jobs = lock(&jobs);
            if has_failed.load(Ordering::Relaxed) { None } else { jobs.next() }
        };
        let results =
            Mutex::new(Results { waiting: BTreeMap::new(), next: 0, deliver, failure: None });
        let delivered = Condvar::new();
        let run_thread = || {
            // A caller's closure may panic, and the other threads must not wait for this one then.
            let _guard = OnPanic(|| {
                has_failed.store(true, Ordering::Relaxed);
                lock(&results).failure = Some(Error::Cancelled);
                delivered.notify_all();
            });
            let mut state = state();
            while let Some((index, job)) = take_job() {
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
                    has_failed.store(true, Ordering::Relaxed);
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
            // This value stays if `deliver` panics, so that no other thread calls it again.
            self.failure = Some(Error::Cancelled);
            self.failure = (self.deliver)(result).err();
        }
    }
}

/// Numbers the items (sentences) of all jobs in order, where a job learns its count only as it runs.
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
        // A job that panics counts as empty, so that later jobs do not wait for it forever.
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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::mpsc::{Sender, channel};
    use std::time::Duration;

    use super::*;

    const SCHEDULE: Scheduler = Scheduler { threads: 4, backlog: 1 };

    #[test]
    fn results_come_in_order_and_their_items_are_numbered_without_gaps() {
        let (numbering, mut numbers) = (Numbering::after(10), Vec::new());
        let work = |(): &mut (), index, job: u64| {
            let (first, items) = numbering.number(index, || vec![(); index % 3]);
            std::thread::sleep(Duration::from_millis(3 - job % 4));
            first..first + items.len()
        };
        let deliver = |range| {
            numbers.extend(range);
            Ok(())
        };
        SCHEDULE.run(0..30, || (), work, deliver).unwrap();
        assert_eq!(numbers, Vec::from_iter(11..=40));
    }

    #[test]
    fn a_panic_in_a_job_ends_an_endless_run() {
        let numbering = Numbering::after(0);
        let work = |(): &mut (), index, job| numbering.number(index, || vec![assert_ne!(job, 5)]);
        let run = || SCHEDULE.run(0_u64.., || (), work, |_| Ok(()));
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
    }

    #[test]
    fn nothing_is_delivered_after_a_delivery_has_panicked() {
        let deliver = |_| -> Result<()> { panic!("the sink is broken") };
        let mut results = Results { waiting: BTreeMap::new(), next: 0, deliver, failure: None };
        assert!(catch_unwind(AssertUnwindSafe(|| results.add(0, ()))).is_err());
        results.add(1, ());
    }

    #[test]
    fn after_a_failure_only_the_read_in_progress_is_awaited() {
        struct SignalsExit(Sender<()>);
        impl Drop for SignalsExit {
            fn drop(&mut self) {
                _ = self.0.send(());
            }
        }
        let (sender, exits) = channel();
        // The second job arrives only when the thread that failed has ended.
        let jobs = (0..).inspect(move |&job| match job {
            0 => {}
            1 => exits.recv().unwrap(),
            _ => panic!("a job was read after the failure"),
        });
        let work = |_: &mut _, _, _: u32| std::thread::sleep(Duration::from_millis(20));
        let fail = |()| Err(Error::Invalid("the sink is full".into()));
        let result = SCHEDULE.run(jobs, || SignalsExit(sender.clone()), work, fail);
        assert!(matches!(result, Err(Error::Invalid(_))));
    }
}
