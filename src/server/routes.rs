//! The paths, and the headers of their answers.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::origin::Access;
use super::refusal::Refusal;
use super::service::Service;

const JSON: &str = "application/json; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
                      connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";
const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/viewer.css", "text/css; charset=utf-8", include_str!("page/viewer.css")),
    ("/viewer.js", SCRIPT, include_str!("page/viewer.js")),
    ("/download.js", SCRIPT, include_str!("page/download.js")),
    ("/trees.js", SCRIPT, include_str!("page/trees.js")),
    ("/words.js", SCRIPT, include_str!("page/words.js")),
];

pub(super) fn router(service: Service, access: Access) -> Router {
    let catalogue = service.catalogue.describe().to_string();
    let models = move || std::future::ready(with_type(JSON, catalogue.clone()));
    let mut router = Router::new()
        .route("/models", get(models.clone()).post(models))
        .route("/process", get(process).post(process));
    for (path, media_type, text) in FILES {
        router = router.route(path, get(move || async move { with_type(media_type, text) }));
    }
    let refuse =
        |status, reason: &'static str| move || async move { Refusal(status, reason.into()) };
    router
        .fallback(refuse(StatusCode::NOT_FOUND, "the routes are /, /models and /process"))
        .method_not_allowed_fallback(refuse(StatusCode::METHOD_NOT_ALLOWED, "use GET or POST"))
        .layer(DefaultBodyLimit::max(service.limits.body))
        .layer(from_fn_with_state(Arc::new(access), guard))
        .with_state(Arc::new(service))
}

async fn process(State(service): State<Arc<Service>>, request: Request) -> impl IntoResponse {
    service.process(request).await.map(|json| with_type(JSON, json))
}

fn with_type(media_type: &'static str, body: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, media_type)], body).into_response()
}

/// Refuses other sites, and keeps a browser from taking a client's text for a page or a script.
async fn guard(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let allowed_origin = access.allow_origin_header(request.headers());
    let mut permission = access.check_host(request.headers());
    // Any site may link to the page, which does no work by being opened.
    if request.uri().path() != "/" {
        permission = permission.and_then(|()| access.check_site(request.headers()));
    }
    let mut response = match permission {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::VARY, HeaderValue::from_static("Origin"));
    headers.extend(allowed_origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    response
}
