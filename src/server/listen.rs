//! Accepts connections until a signal arrives, and then finishes the requests under way.

use std::io;
use std::pin::pin;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::signal;
use tokio::sync::watch;

use super::origin::{Access, Origin};
use super::routes::router;
use super::service::Service;
use super::socket::Socket;
use crate::progress::{Event, Observer};

/// How long the requests under way may take after a signal to stop.
const GRACE: Duration = Duration::from_secs(60);

/// Serves until Ctrl-C or SIGTERM. `allowed` are the other sites whose pages may use the server.
pub(crate) fn serve(
    service: Service,
    (host, port): (&str, u16),
    allowed: Vec<Origin>,
    observer: &dyn Observer,
) -> anyhow::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(service.limits.threads);
    runtime.build()?.block_on(async {
        let mut stop = signals()?;
        let listener = TcpListener::bind((host, port)).await;
        let mut listener = listener.with_context(|| format!("cannot listen on {host}:{port}"))?;
        let address = listener.local_addr()?;
        observer.event(Event::Note(&format!("listening on http://{address}")));

        let loopback_name = address.ip().is_loopback().then(|| host.to_owned());
        let timeout = service.limits.timeout;
        let routes = router(service, Access { allowed, loopback_name });
        let stopping = watch::Sender::new(());
        loop {
            let (stream, _) = tokio::select! {
                accepted = Listener::accept(&mut listener) => accepted,
                () = stop() => break,
            };
            tokio::spawn(serve_connection(stream, routes.clone(), timeout, stopping.subscribe()));
        }

        drop(listener);
        stopping.send_replace(());
        observer.event(Event::Note("finishing the requests under way; Ctrl-C drops them"));
        tokio::select! {
            finished = tokio::time::timeout(GRACE, stopping.closed()) => {
                finished.context("stopped with requests unanswered")
            }
            () = stop() => anyhow::bail!("stopped with requests unanswered"),
        }
    })
}

/// Answers the requests of one connection. It holds `stopping` until the last answer is written.
async fn serve_connection(
    stream: TcpStream,
    routes: Router,
    timeout: Duration,
    mut stopping: watch::Receiver<()>,
) {
    let mut socket = Socket::new(stream, timeout);
    {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(timeout);
        let routes = TowerToHyperService::new(routes);
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut socket), routes));
        // A connection that fails concerns only its client.
        tokio::select! {
            _ = &mut connection => {}
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
    drop(stopping);
    socket.close().await;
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
