//! How long jobs report progress and warnings, and learn that they should stop.

use std::time::Instant;

use crate::error::{Error, Result};

/// Something that a long job has to tell.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A fact worth a line.
    Note(&'a str),
    /// Something that the user may want to fix.
    Warning(&'a str),
    /// A step has done part of its present pass.
    Advance {
        /// What is being trained.
        step: &'a str,
        /// Units of work done.
        done: usize,
        /// Units of work in the pass. It is 0 for a download of unknown length, whose units are bytes.
        total: usize,
    },
    /// A pass over the training data has ended.
    Epoch {
        /// What is being trained.
        step: &'a str,
        /// The pass, counted from 1.
        epoch: usize,
        /// The number of passes planned.
        epochs: usize,
        /// The name of the measure on dev.
        metric: &'a str,
        /// Its value, in percent.
        score: f64,
    },
}

/// Receives [`Event`]s, possibly from several threads.
pub trait Observer: Sync {
    /// Called for each event.
    fn event(&self, event: Event<'_>);

    /// Polled many times within each sentence, so it should be quick. Returning `true` ends the
    /// job with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

/// An [`Observer`] that ignores everything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {
    fn event(&self, _: Event<'_>) {}
}

impl dyn Observer + '_ {
    pub(crate) fn note(&self, message: impl AsRef<str>) {
        self.event(Event::Note(message.as_ref()));
    }

    pub(crate) fn warn(&self, message: impl AsRef<str>) {
        self.event(Event::Warning(message.as_ref()));
    }

    /// Reports progress, and fails if the job is cancelled.
    pub(crate) fn advance(&self, step: &str, done: usize, total: usize) -> Result<()> {
        self.event(Event::Advance { step, done, total });
        self.poll()
    }

    /// Fails if the job is cancelled.
    pub(crate) fn poll(&self) -> Result<()> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Passes some of the events on to another observer, and is cancelled when that one is.
pub(crate) struct Filter<'a> {
    observer: &'a dyn Observer,
    passes: fn(&Event) -> bool,
    deadline: Option<Instant>,
}

impl<'a> Filter<'a> {
    pub(crate) fn new(observer: &'a dyn Observer, passes: fn(&Event) -> bool) -> Self {
        Self { observer, passes, deadline: None }
    }

    /// Also cancels the job at `deadline`.
    pub(crate) fn until(self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self }
    }
}

impl Observer for Filter<'_> {
    fn event(&self, event: Event<'_>) {
        if (self.passes)(&event) {
            self.observer.event(event);
        }
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }
}
