//! The panel's routes. They are served behind the Harness's login. `web/` is the half that runs in the browser.

mod query;
#[cfg(test)]
mod typescript;
mod wire;

use std::sync::Arc;

use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use concierge_ports::{Act, Panel, Story};
use query::{StoryParams, ViewParams};
use wire::{Answer, Done, Failure};
pub use wire::{Cause, Preset, Setup};

/// As in the shim, which refuses a longer body before it gets here.
const BODY_BYTES: usize = 1_000_000;

/// The engine at this moment. The panel answers whether or not its core could start.
pub struct Engine {
    /// The core, or why there is none.
    pub core: Result<Arc<dyn Panel>, (Cause, String)>,
    pub preset: Preset,
    pub setup: Setup,
}

type Look = Arc<dyn Fn() -> Engine + Send + Sync>;

pub fn router(look: impl Fn() -> Engine + Send + Sync + 'static) -> Router {
    Router::new()
        .route("/api/concierge/panel", get(view))
        .route("/api/concierge/panel/ticket", get(story))
        .route("/api/concierge/panel/action", post(act))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::map_response(async |mut response: Response| {
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
            response
        }))
        .with_state(Arc::new(look))
}

impl Engine {
    fn core(&self) -> Result<&dyn Panel, Failure> {
        self.core.as_deref().map_err(|(cause, message)| Failure::new(*cause, message))
    }
}

async fn view(
    State(look): State<Look>,
    params: Result<Query<ViewParams>, QueryRejection>,
) -> Result<Json<Answer>, Failure> {
    let engine = look();
    let view = async { Ok::<_, Failure>(engine.core()?.view(params?.0.into()).await?) }.await;
    match view {
        Ok(view) => Ok(Json(Answer { ok: true, view, preset: engine.preset, setup: engine.setup })),
        Err(failure) => Err(failure.with(engine.preset, engine.setup)),
    }
}

async fn story(
    State(look): State<Look>,
    params: Result<Query<StoryParams>, QueryRejection>,
) -> Result<Json<Story>, Failure> {
    Ok(Json(look().core()?.story(&params?.id).await?))
}

async fn act(State(look): State<Look>, act: Result<Json<Act>, JsonRejection>) -> Result<Json<Done>, Failure> {
    look().core()?.act(act?.0).await?;
    Ok(Json(Done { ok: true }))
}
