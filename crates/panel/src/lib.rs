//! The panel's routes. They are served behind the Harness's login. `web/` is the half that runs in the browser.

mod download;
mod engine;
mod once;
mod query;
#[cfg(test)]
mod typescript;
mod wire;

use std::sync::Arc;

use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Json, Router, middleware};
use concierge_ports::inbound::notes::{NoteOrder, NotesView};
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::{Act, Undo};
use concierge_ports::inbound::projects::{ProjectOrder, ProjectsView};
use concierge_ports::inbound::stats::{Stats, StatsQuery};
use concierge_ports::inbound::views::panel::outside::{DecisionPage, TriggerPage};
use concierge_ports::inbound::views::results::ResultView;
use concierge_ports::inbound::views::revisions::{Comparison, RevisionPair};
use concierge_ports::why::Locale;
pub use engine::Engine;
use engine::Look;
use query::{
    ComparisonParams, DecisionParams, LanguageParams, NewTicket, Params, PartParams, ScheduleChange, StoryParams,
    TriggerParams, ViewParams,
};
use wire::{Answer, Done, Failure, Filed, TicketAnswer};
pub use wire::{Cause, Preset, Setup};

/// The longest body that a route takes.
pub const BODY_BYTES: usize = 1_000_000;

fn table() -> [(Method, &'static str, MethodRouter<Look>); 16] {
    [
        (Method::GET, "/api/concierge/panel", get(view)),
        (Method::GET, "/api/concierge/panel/ticket", get(ticket)),
        (Method::GET, "/api/concierge/panel/result", get(result)),
        (Method::GET, "/api/concierge/panel/part", get(part)),
        (Method::GET, "/api/concierge/panel/comparison", get(comparison)),
        (Method::GET, "/api/concierge/panel/triggers", get(triggers)),
        (Method::GET, "/api/concierge/panel/decisions", get(decisions)),
        (Method::GET, "/api/concierge/panel/stats", get(stats)),
        (Method::POST, "/api/concierge/panel/ask", post(ask)),
        (Method::POST, "/api/concierge/panel/action", post(act)),
        (Method::POST, "/api/concierge/panel/notes", post(notes)),
        (Method::POST, "/api/concierge/panel/projects", post(projects)),
        (Method::POST, "/api/concierge/panel/schedule", post(schedule)),
        (Method::POST, "/api/concierge/panel/undo", post(undo)),
        (Method::POST, "/api/concierge/panel/undoable", post(undoable)),
        (Method::GET, "/api/concierge/panel/count", get(count)),
    ]
}

/// The method and the path of each route in [`router`].
pub fn routes() -> impl Iterator<Item = (Method, &'static str)> {
    table().into_iter().map(|(method, path, _)| (method, path))
}

pub fn router(look: impl Fn(Locale) -> Engine + Send + Sync + 'static) -> Router {
    let look: Look = Arc::new(look);
    table()
        .into_iter()
        .fold(Router::new(), |router, (_, path, handler)| router.route(path, handler))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(middleware::from_fn_with_state(look.clone(), once::once_for_each_key))
        .layer(middleware::from_fn(in_language))
        .layer(middleware::map_response(async |mut response: Response| {
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
            response
        }))
        .with_state(look)
}

/// Gives each handler the request's language, and words its failure in that.
async fn in_language(params: Params<LanguageParams>, mut request: Request, next: Next) -> Response {
    let locale = match params {
        Ok(params) => params.lang,
        Err(rejection) => return Failure::from(rejection).answer(Locale::English),
    };
    request.extensions_mut().insert(locale);
    let mut response = next.run(request).await;
    response.extensions_mut().remove::<Failure>().map_or(response, |failure| failure.answer(locale))
}

async fn view(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<ViewParams>,
) -> Result<Json<Answer>, Failure> {
    let engine = look(locale);
    let view = async { Ok::<_, Failure>(engine.core()?.view(params?.0.into_query(locale)).await?) }.await;
    match view {
        Ok(view) => Ok(Json(Answer { ok: true, view, preset: engine.preset, setup: engine.setup })),
        Err(failure) => Err(failure.with(engine.preset, engine.setup)),
    }
}

async fn ticket(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<StoryParams>,
) -> Result<Json<TicketAnswer>, Failure> {
    let (engine, id) = (look(locale), params?.0.id);
    let page = engine.core()?.page(&id, locale).await?;
    Ok(Json(TicketAnswer { page, setup: engine.setup }))
}

async fn result(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<StoryParams>,
) -> Result<Json<ResultView>, Failure> {
    Ok(Json(look(locale).core()?.contents(&params?.id, locale).await?))
}

async fn part(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<PartParams>,
) -> Result<Response, Failure> {
    let (id, part) = params?.0.split()?;
    let name = part.name();
    let (kind, content) = look(locale).core()?.part(&id, part).await?;
    Ok(download::response(&name, &kind, content))
}

async fn comparison(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<ComparisonParams>,
) -> Result<Json<Comparison>, Failure> {
    let ComparisonParams { id, from, to } = params?.0;
    Ok(Json(look(locale).core()?.comparison(&id, RevisionPair { from, to }).await?))
}

async fn triggers(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<TriggerParams>,
) -> Result<Json<TriggerPage>, Failure> {
    let params = params?.0;
    let (start, search) = (params.start(), params.q.unwrap_or_default());
    Ok(Json(look(locale).core()?.triggers(params.source, search, start, locale).await?))
}

async fn decisions(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<DecisionParams>,
) -> Result<Json<DecisionPage>, Failure> {
    let DecisionParams { q, page } = params?.0;
    Ok(Json(look(locale).core()?.decisions(q.unwrap_or_default(), page.unwrap_or(1), locale).await?))
}

async fn schedule(Extension(core): Core, change: Body<ScheduleChange>) -> Result<Json<Done>, Failure> {
    core.manage_schedule(change?.0.into()).await?;
    Ok(Json(Done { ok: true, undo: None }))
}

async fn stats(
    State(look): State<Look>,
    Extension(locale): Extension<Locale>,
    params: Params<StatsQuery>,
) -> Result<Json<Stats>, Failure> {
    Ok(Json(look(locale).core()?.figures(params?.0).await?))
}

async fn count(State(look): State<Look>, Extension(locale): Extension<Locale>) -> Result<Json<u64>, Failure> {
    Ok(Json(look(locale).core()?.waiting_count().await?))
}

/// The core that a POST acts on, which knows the request's key.
type Core = Extension<Arc<dyn Panel>>;
type Body<T> = Result<Json<T>, JsonRejection>;

async fn ask(Extension(core): Core, ask: Body<NewTicket>) -> Result<Json<Filed>, Failure> {
    Ok(Json(Filed { ok: true, id: core.file(ask?.0.into()).await? }))
}

async fn projects(Extension(core): Core, order: Body<ProjectOrder>) -> Result<Json<ProjectsView>, Failure> {
    Ok(Json(core.manage_projects(order?.0).await?))
}

async fn act(Extension(core): Core, act: Body<Act>) -> Result<Json<Done>, Failure> {
    Ok(Json(Done { ok: true, undo: core.act(act?.0).await? }))
}

async fn undo(Extension(core): Core, undo: Body<Undo>) -> Result<Json<Done>, Failure> {
    core.undo(undo?.0).await?;
    Ok(Json(Done { ok: true, undo: None }))
}

async fn undoable(Extension(core): Core, undo: Body<Undo>) -> Result<Json<bool>, Failure> {
    Ok(Json(core.can_undo(undo?.0).await?))
}

async fn notes(Extension(core): Core, order: Body<NoteOrder>) -> Result<Json<NotesView>, Failure> {
    Ok(Json(core.manage_notes(order?.0).await?))
}
