//! The limits on the work that the models are given.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::form::Form;
use super::job::Job;
use super::{Catalogue, Refusal};
use crate::progress::{Event, Observer};

const MAX_WARNINGS: usize = 20;

pub(crate) struct Limits {
    /// Bytes in the body of a request.
    pub(crate) body: usize,
    /// Requests that are annotated at once.
    pub(crate) threads: usize,
    /// Requests that are being read, waiting, annotated or answered.
    pub(crate) requests: usize,
    /// How long a client may take to send the head of a request, to send its body, and to read the
    /// answer.
    pub(crate) timeout: Duration,
}

pub(crate) struct Service {
    pub(super) catalogue: Catalogue,
    pub(super) limits: Limits,
    requests: Arc<Semaphore>,
    threads: Arc<Semaphore>,
}

/// The JSON object that `/process` answers with.
#[derive(Serialize)]
struct Answer<'a> {
    model: &'a str,
    acknowledgements: [&'a str; 1],
    result: &'a str,
    warnings: &'a [String],
}

/// The bytes of an answer. Its request counts against the limit until they are written or dropped.
struct Unsent {
    json: Vec<u8>,
    _request: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.json
    }
}

impl Service {
    pub(crate) fn new(catalogue: Catalogue, limits: Limits) -> Self {
        Self {
            catalogue,
            requests: Arc::new(Semaphore::new(limits.requests)),
            threads: Arc::new(Semaphore::new(limits.threads)),
            limits,
        }
    }

    /// The answer of `/process`.
    pub(super) async fn process(self: Arc<Self>, request: Request) -> Result<Bytes, Refusal> {
        let Limits { body, requests, timeout, .. } = self.limits;
        let admitted = self.requests.clone().try_acquire_owned().map_err(|_| {
            let reason = format!("the limit of {requests} requests at once is reached; try again");
            Refusal(StatusCode::TOO_MANY_REQUESTS, reason)
        })?;
        let form =
            tokio::time::timeout(timeout, Form::read(request, body)).await.map_err(|_| {
                let reason = format!("the body did not arrive in {} seconds", timeout.as_secs());
                Refusal(StatusCode::REQUEST_TIMEOUT, reason)
            })?;
        let mut job = Job::new(form?)?;
        if job.model.is_none() && !self.catalogue.is_chosen {
            job.check_language();
        }
        let thread = self.threads.clone().acquire_owned().await.expect("it is never closed");
        // This future is dropped when the client leaves, which stops the work.
        let waiting = Waiting::default();
        let client = waiting.0.clone();
        let work = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            self.answer(&job, &client)
        });
        let json = (work.await)
            .map_err(|bug| Refusal(StatusCode::INTERNAL_SERVER_ERROR, bug.to_string()))??;
        Ok(Bytes::from_owner(Unsent { json, _request: admitted }))
    }

    fn answer(&self, job: &Job, client: &Client) -> Result<Vec<u8>, Refusal> {
        let entry = self.catalogue.find(job.model.as_deref())?;
        let result = job.run(&entry.model, client)?;
        let answer = Answer {
            model: &entry.name,
            acknowledgements: [concat!("dyparse ", env!("CARGO_PKG_VERSION"))],
            result: &result,
            warnings: &client.warnings.lock().unwrap_or_else(PoisonError::into_inner),
        };
        Ok(serde_json::to_vec(&answer).expect("strings are always valid JSON"))
    }
}

/// The observer of one job.
#[derive(Default)]
struct Client {
    gone: AtomicBool,
    warnings: Mutex<Vec<String>>,
}

impl Observer for Client {
    fn event(&self, event: Event<'_>) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Event::Warning(text) = event
            && warnings.len() < MAX_WARNINGS
        {
            // The library calls an input without a name `<string>`.
            warnings.push(
                match text.strip_prefix("<string>:").and_then(|it| it.split_once(": ")) {
                    Some((line, message)) => format!("line {line} of `data`: {message}"),
                    None => text.to_owned(),
                },
            );
        }
    }

    fn cancelled(&self) -> bool {
        self.gone.load(Ordering::Relaxed)
    }
}

/// Marks its client as gone when it is dropped.
#[derive(Default)]
struct Waiting(Arc<Client>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.gone.store(true, Ordering::Relaxed);
    }
}
