//! Requests on the Harness's own port, which the shim hands to our routers.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tower::ServiceExt;

use crate::Bridge;
use crate::requests::Outcome;

#[derive(Deserialize)]
pub(crate) struct WireRequest {
    method: String,
    /// The path and the query.
    url: String,
    headers: Vec<(String, String)>,
    /// In base64, because a signature is over the very bytes.
    body: String,
}

pub(crate) async fn answer(router: Router, WireRequest { method, url, headers, body }: WireRequest) -> Outcome {
    // Node reads a header's bytes as Latin-1.
    let bytes = |value: &str| value.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let request = Request::builder().method(method.as_str()).uri(url);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(name, bytes(value)));
    let (head, body) = router.oneshot(request.body(Body::from(BASE64_STANDARD.decode(body)?))?).await?.into_parts();
    let headers = head.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    let body = to_bytes(body, usize::MAX).await?;
    Ok(json!({"status": head.status.as_u16(), "headers": headers.collect::<Vec<_>>(), "body": str::from_utf8(&body)?}))
}

impl Bridge {
    /// Serves the panel's routes, which are behind the Harness's login and answer with or without a core.
    pub fn set_panel(&self, router: Router) {
        self.0.panel.get_or_init(|| router);
    }

    /// Has every open panel ask again.
    pub fn panel_changed(&self) {
        self.0.peer.tell("panel_changed", json!(null));
    }

    /// Why the Router preset is not installed, if it is not.
    pub fn preset_problem(&self) -> Option<String> {
        self.0.preset_problem.borrow().clone()
    }

    /// Has the Harness hand us the requests under these paths, and no others. An error says which it would not.
    pub async fn listen(&self, paths: &[String], body_bytes: usize) -> Result<(), String> {
        self.0
            .peer
            .call("listen", json!({"paths": paths, "body_bytes": body_bytes}))
            .await
            .map_err(|fault| fault.message)
    }
}
