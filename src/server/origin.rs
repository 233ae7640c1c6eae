//! Keeps the pages of other sites from using the server through their visitors' browsers.
//!
//! A browser says where a request comes from in `Sec-Fetch-Site`, `Origin` or `Referer`. A client
//! that is no browser sends none of them, and is let in. A site can also point its own name at a
//! loopback address (DNS rebinding). The browser then takes the server for a part of that site, and
//! only the header `Host` reveals this.

use std::net::IpAddr;
use std::str::FromStr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};

use super::refusal::Refusal;

const ANY: &str = "*";
/// What a browser sends as the origin of a local file or a sandboxed frame.
const OPAQUE: &str = "null";

/// A site as a browser writes it in `Origin`, or `*` for every site.
#[derive(Clone, PartialEq)]
pub(crate) struct Origin(String);

impl FromStr for Origin {
    type Err = &'static str;

    /// Takes the origin of any address, so a path or a default port makes no difference.
    fn from_str(address: &str) -> Result<Self, Self::Err> {
        if address == ANY || address == OPAQUE {
            return Ok(Self(address.to_owned()));
        }
        let uri = address.to_ascii_lowercase().parse::<Uri>().unwrap_or_default();
        let (scheme, host) = (uri.scheme_str().zip(uri.host()))
            .ok_or("give a site with its scheme, such as https://example.org, or `*`")?;
        Ok(Self(match (scheme, uri.port_u16()) {
            (_, None) | ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{host}"),
            (_, Some(port)) => format!("{scheme}://{host}:{port}"),
        }))
    }
}

impl Origin {
    fn host(&self) -> Option<String> {
        Some(self.0.split_once("://")?.1.parse::<Authority>().ok()?.host().to_owned())
    }
}

/// Which sites may use the server.
pub(super) struct Access {
    /// The sites besides the server's own.
    pub(super) allowed: Vec<Origin>,
    /// The name or address that the server was told to listen on, if that is on loopback. On a
    /// network, the server cannot know all of its names.
    pub(super) loopback_name: Option<String>,
}

impl Access {
    /// Refuses a request that reached loopback under a name that is not the server's.
    pub(super) fn check_host(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let Some(ours) = &self.loopback_name else { return Ok(()) };
        let Some(host) = text(headers, "host") else { return Ok(()) };
        let is_known = |name: String| {
            let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
            address.is_ok_and(|address| address.is_loopback())
                || name.rsplit('.').next() == Some("localhost")
                || name.eq_ignore_ascii_case(ours)
                || self.allowed.iter().any(|origin| origin.host().as_ref() == Some(&name))
        };
        let name = host.parse::<Authority>().map(|host| host.host().to_ascii_lowercase());
        if self.allows_any() || name.is_ok_and(is_known) {
            return Ok(());
        }
        Err(forbidden(format!("`{host}` is not a name of this server")))
    }

    /// Refuses a request that a page of another site caused, unless that site is allowed.
    pub(super) fn check_site(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let source = text(headers, "origin").or(text(headers, "referer"));
        let origin = source.and_then(|source| source.parse::<Origin>().ok());
        let is_same_origin = match text(headers, "sec-fetch-site") {
            // `none` is an address that the user typed or bookmarked.
            Some(relation) => matches!(relation, "same-origin" | "none"),
            None if source.is_none() => true,
            None => {
                // A proxy may have ended TLS, so the server's own page can have either scheme.
                let host = text(headers, "host").unwrap_or_default();
                let ours =
                    ["http", "https"].map(|scheme| format!("{scheme}://{host}").parse().ok());
                origin.is_some() && ours.contains(&origin)
            }
        };
        let is_allowed = origin.is_some_and(|origin| self.allowed.contains(&origin));
        if is_same_origin || is_allowed || self.allows_any() {
            return Ok(());
        }
        Err(forbidden("the request comes from a page of another site".to_owned()))
    }

    /// The value of `Access-Control-Allow-Origin`, which lets an allowed site read the answer.
    pub(super) fn allow_origin_header(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        if self.allows_any() {
            return Some(HeaderValue::from_static(ANY));
        }
        let origin = headers.get(header::ORIGIN)?;
        self.allowed.iter().any(|allowed| origin == &allowed.0).then(|| origin.clone())
    }

    fn allows_any(&self) -> bool {
        self.allowed.iter().any(|origin| origin.0 == ANY)
    }
}

/// The value of a header. One that is not ASCII reads as empty, which matches no site.
fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn forbidden(reason: String) -> Refusal {
    Refusal(StatusCode::FORBIDDEN, reason + "; `dyparse serve --allow-origin SITE` lets a site in")
}
