//! The endpoint. One handler serves every webhook Source, and asks the core whose path it is.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use concierge_ports::inbound::intake::{Intake, IntakeOutcome, Receipt};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::source::Access;
use concierge_ports::records::trigger::{Event, UNMODELLED};
use concierge_ports::why::{self, Why};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use crate::config::Config;
use crate::rate::Windows;
use crate::{NAME, auth, body, event};

const CONCURRENT_THREADS: usize = 16;

/// The answer to any sender, so it does not name the file or the variable.
const UNUSABLE: &str = "this Source has no usable secret or config, so it refuses everyone. `concierge source show` \
    says why; `concierge source add` with --token-file mends it";

struct Endpoint {
    intake: Arc<dyn Intake>,
    windows: Windows,
}

pub fn router(intake: Arc<dyn Intake>) -> Router {
    let handler = async |State(endpoint): State<Arc<Endpoint>>, request: Request| {
        endpoint.take(request).await.unwrap_or_else(|refusal| *refusal)
    };
    Router::new().fallback(handler).with_state(Arc::new(Endpoint { intake, windows: Windows::default() }))
}

fn answer(status: StatusCode, body: &Value) -> Response {
    let headers = [(CONTENT_TYPE, "application/json; charset=utf-8"), (CACHE_CONTROL, "no-store")];
    (status, headers, body.to_string()).into_response()
}

fn refusal(status: StatusCode, error: &str, detail: impl ToString) -> Box<Response> {
    Box::new(answer(status, &json!({"error": error, "detail": detail.to_string()})))
}

fn not_stored(error: Error) -> Box<Response> {
    tracing::error!(%error, "a webhook's event could not be stored");
    let response =
        refusal(StatusCode::SERVICE_UNAVAILABLE, "intake-failed", "the event could not be stored; send it again");
    Box::new(([(RETRY_AFTER, 5)], *response).into_response())
}

impl Endpoint {
    async fn take(&self, request: Request) -> Result<Response, Box<Response>> {
        let (head, body) = request.into_parts();
        let access = match self.intake.door(NAME, head.uri.path()).await {
            Ok(access) => access.ok_or_else(|| answer(StatusCode::NOT_FOUND, &json!({"error": "not-found"})))?,
            Err(Error::Invalid(_)) => return Err(refusal(StatusCode::UNAUTHORIZED, "unauthorized", UNUSABLE)),
            Err(error) => return Err(not_stored(error)),
        };
        let counted = |why: Why, response: Box<Response>| {
            self.intake.refused(&access.source.id, why);
            response
        };
        if head.method != Method::POST {
            let response = answer(StatusCode::METHOD_NOT_ALLOWED, &json!({"error": "method-not-allowed"}));
            return Ok(([(ALLOW, "POST")], response).into_response());
        }
        let refuse_with_detail =
            |status, error, detail: Why| counted(detail.clone(), refusal(status, error, detail.english()));
        let limit = body::limit(&access.source);
        let too_large = |_| refuse_with_detail(StatusCode::PAYLOAD_TOO_LARGE, "bad-body", why::body_too_large(limit));
        let raw = axum::body::to_bytes(body, limit).await.map_err(too_large)?;
        let bad = |detail| refuse_with_detail(StatusCode::BAD_REQUEST, "bad-body", detail);
        let unusable = |_| refusal(StatusCode::UNAUTHORIZED, "unauthorized", UNUSABLE);
        let config = Config::of(&access.source).map_err(unusable)?;
        let map = config.map().map_err(unusable)?;
        let own_body = map.is_none().then(|| body::parse(None, &raw)).transpose().map_err(bad)?;
        let is_authorized = |secret| match map.as_ref().and_then(|map| map.signature.as_ref()) {
            Some(signature) => {
                signature.proves(secret, &head.headers, &raw) || auth::is_signed(secret, &head.headers, &raw)
            }
            None => auth::is_authorized(secret, &head.headers, &raw, own_body.as_ref().unwrap_or_default()),
        };
        if !access.secret.as_ref().is_none_or(is_authorized) {
            let response = answer(StatusCode::UNAUTHORIZED, &json!({"error": "unauthorized"}));
            return Err(counted(why::webhook_secret_wrong(), response.into()));
        }
        // Only requests with the secret are counted, so that a stranger cannot use up the limit.
        if let Err(wait) = self.windows.take(&access.source.id, config.rate(), Instant::now()) {
            let response = refuse_with_detail(
                StatusCode::TOO_MANY_REQUESTS,
                "rate-limited",
                why::webhook_rate_limited(config.rate()),
            );
            return Ok(([(RETRY_AFTER, wait.as_secs() + 1)], *response).into_response());
        }
        let body = match own_body.map_or_else(|| body::parse(map.as_ref(), &raw), Ok) {
            Ok(body) => body,
            Err(problem) => {
                let kept = event::unmodelled(None, &String::from_utf8_lossy(&raw).into(), &problem);
                self.intake.receive(&access, kept, None).await.map_err(not_stored)?;
                return Err(bad(problem));
            }
        };
        let mut events = body::events(&access.source.id, &config, map.as_ref(), &body, &head.headers).map_err(bad)?;
        let cursor = event::name(&body, if map.is_none() { &["seq"] } else { &[] }).map_err(bad)?;
        let seq = cursor.as_ref().map(|_| body["seq"].clone());
        // The body is freed early, because hundreds of requests may wait for one commit.
        drop((raw, body));
        match events.pop_if(|_| map.is_none()) {
            Some(event) => Ok(receipt(self.intake.receive(&access, event, cursor).await.map_err(not_stored)?, seq)),
            None => self.take_all(&access, events).await.map_err(not_stored),
        }
    }

    /// Stores the events. Threads are stored concurrently, so that they share commits, and each Thread's events in
    /// order. After an error the sender posts everything again, and what was stored counts as a duplicate.
    async fn take_all(&self, access: &Access, events: Vec<Event>) -> Result<Response, Error> {
        let problem = events.iter().find_map(|event| event.meta.get("problem").cloned());
        let mut threads = BTreeMap::<_, Vec<_>>::new();
        events.into_iter().for_each(|event| threads.entry(event.thread.clone()).or_default().push(event));
        let take = |events: Vec<Event>| async move {
            let mut receipts = Vec::new();
            for event in events {
                receipts.push(self.intake.receive(access, event, None).await?);
            }
            Ok::<_, Error>(receipts)
        };
        let receipts: Vec<_> =
            stream::iter(threads.into_values()).map(take).buffered(CONCURRENT_THREADS).try_concat().await?;
        let mut counts = BTreeMap::<_, u32>::new();
        for Receipt { outcome, reason, .. } in &receipts {
            *counts.entry(reason.as_deref().unwrap_or(outcome.into())).or_default() += 1;
        }
        let tickets: Vec<_> = receipts.iter().flat_map(|receipt| &receipt.ticket_ids).collect();
        let status = if counts.contains_key("stored") { StatusCode::ACCEPTED } else { StatusCode::OK };
        Ok(answer(status, &json!({"events": counts, "ticket_ids": tickets, "detail": problem})))
    }
}

fn receipt(Receipt { outcome, trigger_id, ticket_ids, reason }: Receipt, seq: Option<Value>) -> Response {
    let mut body = json!({"outcome": outcome, "ticket_ids": ticket_ids, "cursor": seq});
    match reason.as_deref() {
        Some(UNMODELLED) => body["detail"] = "an event needs an id, a conversation and a sender".into(),
        _ => body["trigger_id"] = json!(trigger_id),
    }
    if let Some(reason) = reason {
        body["reason"] = reason.into();
    }
    answer(if outcome == IntakeOutcome::Stored { StatusCode::ACCEPTED } else { StatusCode::OK }, &body)
}
