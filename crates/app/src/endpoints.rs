//! Keeps the Harness's routes in step with the Sources, and hands each request to the kind whose path it is.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use concierge_domain::Concierge;
use concierge_dsh::Bridge;
use concierge_ports::inbound::signals::{Condition, HarnessSignals};
use concierge_ports::why;
use tokio::sync::watch::Receiver;
use tokio::time::sleep;
use tower::ServiceExt;

use crate::failures::AFTER_FAILURE;
use crate::kinds::Kind;

/// Under a flood of commits, the Sources are looked at no more often than this.
const THROTTLE: Duration = Duration::from_millis(100);

/// A kind answers 404 for a path that is not its own, and the next is asked.
pub fn router(core: &Arc<Concierge>, kinds: &[Kind]) -> Router {
    let routers: Arc<[Router]> = kinds.iter().filter_map(|kind| Some(kind.routes?(core.clone()))).collect();
    Router::new().fallback(async move |request: Request| {
        let (head, body) = request.into_parts();
        let Ok(body) = to_bytes(body, usize::MAX).await else { return StatusCode::BAD_REQUEST.into_response() };
        let mut response = StatusCode::NOT_FOUND.into_response();
        for router in routers.iter().cloned() {
            let Ok(answer) = router.oneshot(Request::from_parts(head.clone(), Body::from(body.clone()))).await;
            response = answer;
            if response.status() != StatusCode::NOT_FOUND {
                break;
            }
        }
        response
    })
}

pub async fn publish(core: Arc<Concierge>, bridge: Bridge, mut commits: Receiver<()>) {
    let mut published = None;
    loop {
        commits.mark_unchanged();
        let Ok(routes) = tokio::try_join!(core.endpoints(), core.body_limit()) else {
            sleep(AFTER_FAILURE).await;
            continue;
        };
        if published.as_ref() != Some(&routes) {
            let refused = bridge.listen(&routes.0, routes.1).await.err();
            let problem = refused.map(why::endpoint_taken);
            published = core.condition(Condition::Endpoint, problem).await.ok().map(|()| routes);
        }
        sleep(THROTTLE).await;
        if published.is_some() && commits.changed().await.is_err() {
            return;
        }
    }
}
