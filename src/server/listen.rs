//! Connections, from the first to a clean shutdown.

use std::io;
use std::time::Duration;

use anyhow::Context;
use axum::http::HeaderValue;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::signal;

use super::Service;
use super::routes::router;
use crate::{Event, Observer};

/// How long the requests under way may take after a signal to stop.
const GRACE: Duration = Duration::from_secs(60);

/// Serves until Ctrl-C or SIGTERM.
pub(crate) fn serve(
    service: Service,
    (host, port): (&str, u16),
    origin: Option<HeaderValue>,
    observer: &dyn Observer,
) -> anyhow::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(service.limits.threads);
    runtime.build()?.block_on(async {
        let mut stop = signals()?;
        let listener = TcpListener::bind((host, port)).await;
        let mut listener = listener.with_context(|| format!("cannot listen on {host}:{port}"))?;
        observer.event(Event::Note(&format!("listening on http://{}", listener.local_addr()?)));

        // `axum::serve` would wait for ever for the head of a request.
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(service.limits.timeout);
        let routes = TowerToHyperService::new(router(service, origin));
        let connections = GracefulShutdown::new();
        loop {
            let (stream, _) = tokio::select! {
                accepted = Listener::accept(&mut listener) => accepted,
                () = stop() => break,
            };
            // A connection that fails concerns only its client.
            let _ = stream.set_nodelay(true);
            let connection = http.serve_connection(TokioIo::new(stream), routes.clone());
            tokio::spawn(connections.watch(connection));
        }

        drop(listener);
        observer.event(Event::Note("finishing the requests under way; Ctrl-C drops them"));
        tokio::select! {
            finished = tokio::time::timeout(GRACE, connections.shutdown()) => {
                finished.context("stopped with requests unanswered")
            }
            () = stop() => anyhow::bail!("stopped with requests unanswered"),
        }
    })
}

/// A function that waits for the next signal to stop.
#[cfg(unix)]
fn signals() -> io::Result<impl AsyncFnMut()> {
    use signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signals() -> io::Result<impl AsyncFnMut()> {
    let mut interrupt = signal::windows::ctrl_c()?;
    Ok(async move || interrupt.recv().await.unwrap_or_default())
}
