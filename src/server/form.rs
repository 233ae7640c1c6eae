//! The parameters of a request, from its query and from a URL-encoded or multipart body.
//!
//! axum's own extractors silently replace invalid UTF-8, so they are used only to get the bytes.

use std::collections::HashMap;
use std::fmt::Display;

use axum::body::{Bytes, HttpBody};
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{Method, StatusCode, header};

use super::refusal::Refusal;

const URL_ENCODED: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
const MAX_PARAMETERS: usize = 100;

#[derive(Default)]
pub(super) struct Form(HashMap<String, String>);

impl Form {
    /// Reads a request whose body the router limits to `max_body` bytes.
    pub(super) async fn read(request: Request, max_body: usize) -> Result<Self, Refusal> {
        let mut form = Self::default();
        form.add_encoded(request.uri().query().unwrap_or_default().as_bytes())?;
        if request.method() != Method::POST {
            return Ok(form);
        }
        let too_large = || {
            let reason = format!("the body is larger than the limit of {max_body} bytes");
            Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason)
        };
        let refuse = |status, reason: String| match status {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => Refusal::bad(reason),
        };
        if request.body().size_hint().lower() > max_body as u64 {
            return Err(too_large());
        }
        match media_type(&request).as_str() {
            "" | URL_ENCODED => {
                let body = Bytes::from_request(request, &()).await;
                form.add_encoded(&body.map_err(|e| refuse(e.status(), e.body_text()))?)?;
            }
            MULTIPART => {
                let refuse = |error: MultipartError| refuse(error.status(), error.body_text());
                let parts = Multipart::from_request(request, &()).await;
                let mut parts = parts.map_err(Refusal::bad)?;
                while let Some(part) = parts.next_field().await.map_err(refuse)? {
                    let name = part.name().unwrap_or_default().to_owned();
                    form.add(name, part.bytes().await.map_err(refuse)?.into())?;
                }
            }
            other => {
                let reason = format!("the body is {other}; send {URL_ENCODED} or {MULTIPART}");
                return Err(Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, reason));
            }
        }
        Ok(form)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    fn add_encoded(&mut self, pairs: &[u8]) -> Result<(), Refusal> {
        for pair in pairs.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()) {
            let mut halves = pair.splitn(2, |&byte| byte == b'=').map(decode);
            let name = text(halves.next().unwrap_or_default(), "a parameter's name")?;
            self.add(name, halves.next().unwrap_or_default())?;
        }
        Ok(())
    }

    fn add(&mut self, name: String, value: Vec<u8>) -> Result<(), Refusal> {
        let value = text(value, format!("`{name}`"))?;
        if self.0.contains_key(&name) {
            return Err(Refusal::bad(format!("`{name}` is given twice")));
        } else if self.0.len() == MAX_PARAMETERS {
            return Err(Refusal::bad(format!("there are more than {MAX_PARAMETERS} parameters")));
        }
        self.0.insert(name, value);
        Ok(())
    }
}

fn media_type(request: &Request) -> String {
    let value = request.headers().get(header::CONTENT_TYPE).map_or(&[][..], |v| v.as_bytes());
    let value = String::from_utf8_lossy(value);
    value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn decode(encoded: &[u8]) -> Vec<u8> {
    let spaced: Vec<u8> = encoded.iter().map(|&b| if b == b'+' { b' ' } else { b }).collect();
    percent_encoding::percent_decode(&spaced).collect()
}

fn text(bytes: Vec<u8>, what: impl Display) -> Result<String, Refusal> {
    String::from_utf8(bytes).map_err(|fault| {
        let offset = fault.utf8_error().valid_up_to();
        Refusal::bad(format!("{what} has invalid UTF-8 at byte offset {offset}"))
    })
}
