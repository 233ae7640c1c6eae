//! Answers `/process` within the limits on requests, threads and time.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use serde::Serialize;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::catalogue::Catalogue;
use super::form::Form;
use super::process::ProcessRequest;
use super::refusal::Refusal;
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
    acknowledgements: Vec<String>,
    result: &'a str,
    warnings: &'a [String],
}

/// The bytes of an answer. Its request counts against the limit until they are written or dropped.
struct AnswerBytes {
    json: Vec<u8>,
    _request: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for AnswerBytes {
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
        let Ok(form) = tokio::time::timeout(timeout, Form::read(request, body)).await else {
            let reason = format!("the body did not arrive in {} seconds", timeout.as_secs());
            return Err(Refusal(StatusCode::REQUEST_TIMEOUT, reason));
        };
        let mut request = ProcessRequest::new(form?)?;
        request.options.check_language = request.model.is_none() && self.catalogue.is_built_in;
        let thread = self.threads.clone().acquire_owned().await.expect("it is never closed");
        // If the client leaves, this future is dropped together with `client`, which stops the work.
        let client = Arc::new(());
        let observer = RequestObserver { client: Arc::downgrade(&client), ..Default::default() };
        let work = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            self.answer(&request, &observer)
        });
        let json = (work.await)
            .map_err(|bug| Refusal(StatusCode::INTERNAL_SERVER_ERROR, bug.to_string()))??;
        Ok(Bytes::from_owner(AnswerBytes { json, _request: admitted }))
    }

    fn answer(
        &self,
        request: &ProcessRequest,
        observer: &RequestObserver,
    ) -> Result<Vec<u8>, Refusal> {
        let entry = self.catalogue.find(request.model.as_deref())?;
        let result = request.run(&entry.model, observer)?;
        let program = concat!("dyparse ", env!("CARGO_PKG_VERSION")).to_owned();
        let credits = entry.model.0.record.credits.iter().map(|credit| credit.acknowledgement());
        let answer = Answer {
            model: &entry.name,
            acknowledgements: [program].into_iter().chain(credits).collect(),
            result: &result,
            warnings: &observer.warnings.lock().unwrap_or_else(PoisonError::into_inner),
        };
        Ok(serde_json::to_vec(&answer).expect("strings are always valid JSON"))
    }
}

/// Collects the warnings of one request, and cancels its work when the client is gone.
#[derive(Default)]
struct RequestObserver {
    client: Weak<()>,
    warnings: Mutex<Vec<String>>,
}

impl Observer for RequestObserver {
    fn event(&self, event: Event<'_>) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Event::Warning(text) = event
            && warnings.len() < MAX_WARNINGS
        {
            // The library calls an input without a name `<string>`.
            let located = text.strip_prefix("<string>:").and_then(|rest| rest.split_once(": "));
            warnings.push(match located {
                Some((line, message)) => format!("line {line} of `data`: {message}"),
                None => text.to_owned(),
            });
        }
    }

    fn cancelled(&self) -> bool {
        self.client.strong_count() == 0
    }
}
