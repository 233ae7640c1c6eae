//! Progress and warnings on standard error: bars on a terminal, plain lines elsewhere.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use dyparse::{Event, Observer};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// The observer of every command.
#[derive(Default)]
pub struct Progress {
    /// Draws nothing unless standard error is a terminal.
    display: MultiProgress,
    /// A bar for each step that is under way.
    bars: Mutex<HashMap<String, ProgressBar>>,
}

impl Progress {
    fn bars(&self) -> MutexGuard<'_, HashMap<String, ProgressBar>> {
        self.bars.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note(&self, text: impl Display) {
        // A closed standard error is no reason to stop the work.
        let _ = self.display.suspend(|| writeln!(io::stderr(), "{text}"));
    }

    pub fn warn(&self, text: impl Display) {
        self.note(format!("warning: {text}"));
    }

    pub fn warn_of_skipped(&self, count: usize, what: &str) {
        if count > 0 {
            self.warn(format!("{what} skipped: {count}"));
        }
    }

    fn advance(&self, step: &str, done: usize, total: usize) {
        let mut bars = self.bars();
        let is_open_ended = total == 0 && done > 0;
        if done >= total && !is_open_ended {
            bars.remove(step);
            return;
        }
        let bar = bars.entry(step.to_owned()).or_insert_with(|| {
            let style = ProgressStyle::with_template(match is_open_ended {
                true => "{prefix} {bytes}, {bytes_per_sec}",
                false => "{prefix} {wide_bar} {percent:>3}% {eta:>4}",
            });
            let bar = ProgressBar::hidden()
                .with_style(style.expect("the template is valid"))
                .with_prefix(step.to_owned())
                .with_finish(ProgressFinish::AndClear);
            self.display.add(bar)
        });
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}

impl Observer for Progress {
    fn event(&self, event: Event<'_>) {
        match event {
            Event::Note(text) => self.note(text),
            Event::Warning(text) => self.warn(text),
            Event::Advance { step, done, total } if !self.display.is_hidden() => {
                self.advance(step, done, total);
            }
            Event::Epoch { step, epoch, epochs, metric, score } => {
                self.bars().remove(step);
                self.note(format!("{step}: epoch {epoch}/{epochs}, {metric} {score:.2}"));
            }
            _ => {}
        }
    }
}
