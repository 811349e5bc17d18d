//! A POST that carries a key takes effect once, however often it is sent.

use axum::extract::{Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use concierge_ports::inbound::panel_query::Receipt;
use concierge_ports::why::Locale;

use crate::engine::Look;
use crate::query::{KeyParams, Params};
use crate::wire::{Failure, Repeat};

fn repeat(Receipt { filed }: Receipt) -> Response {
    Json(Repeat { ok: true, repeat: true, id: filed }).into_response()
}

/// Answers a repeat from its receipt, and gives the handler of any other POST the core to act on.
pub async fn once_for_each_key(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<KeyParams>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    if request.method() != Method::POST {
        return Ok(next.run(request).await);
    }
    let core = look(locale).core.map_err(|(cause, why)| Failure::new(cause, why))?;
    let Some(key) = params?.0.key.filter(|key| !key.is_empty()) else {
        request.extensions_mut().insert(core);
        return Ok(next.run(request).await);
    };
    if let Some(receipt) = core.receipt(&key).await? {
        return Ok(repeat(receipt));
    }
    request.extensions_mut().insert(core.for_key(&key));
    let response = next.run(request).await;
    // Of two requests with one key at the same moment, the store fails the later.
    if response.status().is_server_error()
        && let Ok(Some(receipt)) = core.receipt(&key).await
    {
        return Ok(repeat(receipt));
    }
    Ok(response)
}
