//! The models, and the limits on the work that they are given.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use serde_json::{Map, Value, json};
use tokio::sync::Semaphore;

use super::Refusal;
use super::form::Form;
use super::job::{Choices, Job};
use crate::{Annotator, Error, Event, InputFormat, Model, Observer, Step, Summary, Writer};

/// The annotators that keep their buffers between requests.
const MAX_ANNOTATORS: usize = 16;
const MAX_RESULT_BYTES: usize = 256 << 20;
const MAX_WARNINGS: usize = 20;

pub(crate) struct Limits {
    /// Bytes in the body of a request.
    pub(crate) body: usize,
    /// Requests that are annotated at once.
    pub(crate) threads: usize,
    /// Requests that are being read, waiting or annotated.
    pub(crate) requests: usize,
    /// How long a client may take to send the head of a request, and again for its body.
    pub(crate) timeout: Duration,
}

pub(crate) struct Service {
    /// The first is the default.
    models: Vec<(String, Model)>,
    pub(super) limits: Limits,
    requests: Semaphore,
    threads: Arc<Semaphore>,
    annotators: Mutex<HashMap<(String, Choices), Arc<Annotator>>>,
}

impl Service {
    pub(crate) fn new(models: Vec<(String, Model)>, limits: Limits) -> anyhow::Result<Self> {
        anyhow::ensure!(!models.is_empty(), "there is no model to serve");
        for (index, (name, _)) in models.iter().enumerate() {
            let unique = models[..index].iter().all(|(earlier, _)| earlier != name);
            anyhow::ensure!(unique, "two models are called `{name}`; rename one of the files");
        }
        Ok(Self {
            models,
            requests: Semaphore::new(limits.requests),
            threads: Arc::new(Semaphore::new(limits.threads)),
            annotators: Mutex::default(),
            limits,
        })
    }

    /// The answer of `/models`.
    pub(super) fn catalogue(&self) -> Value {
        let steps: Map<_, _> =
            self.models.iter().map(|(name, model)| (name.clone(), json!(model.steps()))).collect();
        let confident: Vec<_> = (self.models.iter())
            .filter(|(_, model)| Annotator::new(model, Choices::confident().options()).is_ok())
            .map(|(name, _)| name)
            .collect();
        json!({ "models": steps, "default_model": self.models[0].0, "confidence": confident })
    }

    /// The answer of `/process`.
    pub(super) async fn process(self: Arc<Self>, request: Request) -> Result<String, Refusal> {
        let Limits { body, requests, timeout, .. } = self.limits;
        let _place = self.requests.try_acquire().map_err(|_| {
            let reason = format!("the limit of {requests} requests at once is reached; try again");
            Refusal(StatusCode::TOO_MANY_REQUESTS, reason)
        })?;
        let form =
            tokio::time::timeout(timeout, Form::read(request, body)).await.map_err(|_| {
                let reason = format!("the body did not arrive in {} seconds", timeout.as_secs());
                Refusal(StatusCode::REQUEST_TIMEOUT, reason)
            })?;
        let job = Job::new(form?)?;
        let thread = self.threads.clone().acquire_owned().await.expect("it is never closed");
        // This future is dropped when the client leaves, which stops the work.
        let waiting = Waiting::default();
        let (service, client) = (self.clone(), waiting.0.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _thread = thread;
            service.run(&job, &client)
        });
        work.await.map_err(|bug| Refusal(StatusCode::INTERNAL_SERVER_ERROR, bug.to_string()))?
    }

    fn run(&self, job: &Job, client: &Client) -> Result<String, Refusal> {
        let (name, model) = self.model(job.model.as_deref())?;
        if job.input.is_raw() && !model.steps().contains(&Step::Tokenizer) {
            return Err(Refusal::bad("the model has no tokenizer"));
        }
        let annotator = self.annotator(name, model, &job.choices)?;
        let (mut writer, mut size) = (Writer::new(Vec::new(), "result", job.output), 0);
        let render = |sentence| job.output.render(&sentence);
        let write = |rendered: crate::Rendered| {
            size += rendered.size();
            if size > MAX_RESULT_BYTES {
                return Err(Error::Invalid(format!(
                    "the result is larger than the limit of {MAX_RESULT_BYTES} bytes; send less"
                )));
            }
            writer.write_rendered(&rendered)
        };
        let (data, summary) = (job.data.as_bytes(), &mut Summary::default());
        annotator.stream(data, "", job.input, summary, client, render, write).map_err(|error| {
            let Error::Input { line, message, .. } = &error else { return error.into() };
            let hint = if job.input == InputFormat::Conllu && !job.data.contains('\t') {
                "; raw text needs the parameter `tokenizer`"
            } else {
                ""
            };
            Refusal::bad(format!("line {line} of `data`: {message}{hint}"))
        })?;
        let mut answer = json!({
            "model": name,
            "acknowledgements": [concat!("dyparse ", env!("CARGO_PKG_VERSION"))],
            "warnings": *client.warnings.lock().unwrap_or_else(PoisonError::into_inner),
        });
        answer["result"] = String::from_utf8(writer.finish()?).map_err(Refusal::bad)?.into();
        Ok(answer.to_string())
    }

    fn model(&self, wanted: Option<&str>) -> Result<&(String, Model), Refusal> {
        let Some(wanted) = wanted else { return Ok(&self.models[0]) };
        self.models.iter().find(|(name, _)| name == wanted).ok_or_else(|| {
            let names: Vec<_> = self.models.iter().map(|(name, _)| name.as_str()).collect();
            Refusal::bad(format!("unknown model `{wanted}`; choose from {}", names.join(", ")))
        })
    }

    fn annotator(
        &self,
        name: &str,
        model: &Model,
        choices: &Choices,
    ) -> crate::Result<Arc<Annotator>> {
        let mut kept = self.annotators.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (name.to_owned(), choices.clone());
        if let Some(annotator) = kept.get(&key) {
            return Ok(annotator.clone());
        }
        let annotator = Arc::new(Annotator::new(model, choices.options())?);
        if kept.len() == MAX_ANNOTATORS {
            kept.clear();
        }
        kept.insert(key, annotator.clone());
        Ok(annotator)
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
            warnings.push(text.to_owned());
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
