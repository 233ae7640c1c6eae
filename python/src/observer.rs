//! Runs the library without the GIL, passing on its events and stopping it on Ctrl-C.
//!
//! Only Python's main thread sees signals, so long work goes to another thread while the caller
//! waits for signals. A short text is not worth a thread, so the caller annotates it, and looks for
//! signals whenever the library asks whether it is cancelled.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use dyparse::{Event, Observer};
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(100);

enum Message {
    Note(String),
    Warning(String),
}

/// Sends the library's events to the calling thread, which logs them.
struct Forwarder<F> {
    messages: Sender<Message>,
    is_cancelled: F,
}

impl<F: Fn() -> bool + Sync> Observer for Forwarder<F> {
    fn event(&self, event: Event<'_>) {
        let message = match event {
            Event::Note(text) => Message::Note(text.to_owned()),
            Event::Warning(text) => Message::Warning(text.to_owned()),
            Event::Epoch { step, epoch, epochs, metric, score } => {
                Message::Note(format!("{step}: epoch {epoch}/{epochs}, {metric} {score:.2}"))
            }
            _ => return,
        };
        // Nobody listens once the work is cancelled.
        let _ = self.messages.send(message);
    }

    fn cancelled(&self) -> bool {
        (self.is_cancelled)()
    }
}

/// Writes the messages of one call to the logger `dyparse`.
///
/// Many texts can give the same warning, so its repetitions are counted and reported at the end.
#[derive(Default)]
struct Log {
    warnings: BTreeMap<String, usize>,
}

impl Log {
    fn report(&mut self, py: Python<'_>, message: Message) -> PyResult<()> {
        match message {
            Message::Note(text) => log(py, "info", &text),
            Message::Warning(text) => {
                let count = self.warnings.entry(text.clone()).or_default();
                *count += 1;
                if *count == 1 { log(py, "warning", &text) } else { Ok(()) }
            }
        }
    }

    fn finish(self, py: Python<'_>) -> PyResult<()> {
        let mut repeated = self.warnings.into_iter().filter(|&(_, count)| count > 1);
        repeated.try_for_each(|(text, count)| {
            log(py, "warning", &format!("{count} times in all: {text}"))
        })
    }
}

fn log(py: Python<'_>, level: &str, text: &str) -> PyResult<()> {
    let logger = py.import("logging")?.call_method1("getLogger", ("dyparse",))?;
    logger.call_method1(level, ("%s", text)).map(drop)
}

/// Like [`run_long`], for work that uses only the calling thread and usually ends at once.
pub fn run_short<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Observer) -> T + Send,
) -> PyResult<T> {
    let (messages, inbox) = mpsc::channel();
    let (caller, exception) = (thread::current().id(), OnceLock::new());
    let next_check = Mutex::new(Instant::now() + POLL);
    let is_cancelled = || {
        let mut next_check = next_check.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = Instant::now() >= *next_check && thread::current().id() == caller;
        if is_due && exception.get().is_none() {
            if let Err(raised) = Python::attach(|py| py.check_signals()) {
                exception.get_or_init(|| raised);
            }
            *next_check = Instant::now() + POLL;
        }
        exception.get().is_some()
    };
    let result = py.detach(|| work(&Forwarder { messages, is_cancelled }));
    if let Some(exception) = exception.into_inner() {
        return Err(exception);
    }
    let mut log = Log::default();
    inbox.try_iter().try_for_each(|message| log.report(py, message))?;
    log.finish(py)?;
    Ok(result)
}

/// Runs `work` on another thread, until it ends or a signal handler raises an exception.
pub fn run_long<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Observer) -> T + Send,
) -> PyResult<T> {
    let (stop, mut log) = (&AtomicBool::new(false), Log::default());
    let result: PyResult<T> = py.detach(|| {
        let (messages, inbox) = mpsc::channel();
        thread::scope(|scope| {
            let is_cancelled = || stop.load(Ordering::Relaxed);
            let worker = scope.spawn(move || work(&Forwarder { messages, is_cancelled }));
            loop {
                let message = match inbox.recv_timeout(POLL) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    received => received.ok(),
                };
                Python::attach(|py| {
                    message.map_or(Ok(()), |message| log.report(py, message))?;
                    py.check_signals()
                })
                .inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
            }
            Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    });
    result.and_then(|result| log.finish(py).map(|()| result))
}
