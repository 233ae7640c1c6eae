//! The paths, and the headers of their answers.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::{Refusal, Service};

const JSON: &str = "application/json; charset=utf-8";
/// The page reads the output format `html`, which holds a style element.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
                      connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";
const FILES: [(&str, &str, &str); 3] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/viewer.css", "text/css; charset=utf-8", include_str!("page/viewer.css")),
    ("/viewer.js", "text/javascript; charset=utf-8", include_str!("page/viewer.js")),
];

/// `origin` is the other site, if any, whose pages may read the answers.
pub(super) fn router(service: Service, origin: Option<HeaderValue>) -> Router {
    let catalogue = service.catalogue().to_string();
    let models = move || std::future::ready(typed(JSON, catalogue.clone()));
    let mut router = Router::new()
        .route("/models", get(models.clone()).post(models))
        .route("/process", get(process).post(process));
    for (path, kind, text) in FILES {
        router = router.route(path, get(move || async move { typed(kind, text) }));
    }
    let refuse =
        |status, reason: &'static str| move || async move { Refusal(status, reason.into()) };
    router
        .fallback(refuse(StatusCode::NOT_FOUND, "the routes are /, /models and /process"))
        .method_not_allowed_fallback(refuse(StatusCode::METHOD_NOT_ALLOWED, "use GET or POST"))
        .layer(DefaultBodyLimit::max(service.limits.body))
        .layer(map_response(move |response| std::future::ready(guard(response, origin.clone()))))
        .with_state(Arc::new(service))
}

async fn process(
    State(service): State<Arc<Service>>,
    request: Request,
) -> Result<Response, Refusal> {
    Ok(typed(JSON, service.process(request).await?))
}

fn typed(kind: &'static str, body: impl IntoResponse) -> Response {
    ([(header::CONTENT_TYPE, kind)], body).into_response()
}

/// Keeps a browser from taking a client's text for a page or a script.
fn guard(mut response: Response, origin: Option<HeaderValue>) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
    response
}
