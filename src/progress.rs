//! How long jobs report progress and warnings, and learn that they should stop.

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
        /// Units of work in the pass.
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

/// Passes on some of the events, and cancellation.
pub(crate) struct Filter<'a> {
    pub(crate) observer: &'a dyn Observer,
    pub(crate) passes: fn(&Event) -> bool,
}

impl Observer for Filter<'_> {
    fn event(&self, event: Event<'_>) {
        match event {
            _ if (self.passes)(&event) => self.observer.event(event),
            // The end of an epoch also ends its progress bar.
            Event::Epoch { step, .. } => {
                self.observer.event(Event::Advance { step, done: 1, total: 1 })
            }
            _ => {}
        }
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }
}
