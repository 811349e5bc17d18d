//! Requests on the Harness's own port, which the shim hands to our routers.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Method, Request};
use base64::prelude::{BASE64_STANDARD, Engine};
use concierge_ports::why::Why;
use tower::ServiceExt;

use crate::Bridge;
use crate::wire::Outcome;
use crate::wire::handshake::{PanelRoutes, Route};
use crate::wire::to_engine::{HttpRequest, HttpResponse};
use crate::wire::to_shim::{Listen, PanelChanged};

pub(crate) async fn answer(
    router: Router,
    HttpRequest { method, url, headers, body }: HttpRequest,
) -> Outcome<HttpResponse> {
    // Node reads a header's bytes as Latin-1.
    let bytes = |value: &str| value.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let request = Request::builder().method(method.as_str()).uri(url);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(name, bytes(value)));
    let (head, body) = router.oneshot(request.body(Body::from(BASE64_STANDARD.decode(body)?))?).await?.into_parts();
    let headers = head.headers.iter().filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let body = to_bytes(body, usize::MAX).await?;
    let (body, is_base64) =
        str::from_utf8(&body).map_or_else(|_| (BASE64_STANDARD.encode(&body), true), |text| (text.into(), false));
    Ok(HttpResponse { status: head.status.as_u16(), headers: headers.collect(), body, is_base64 })
}

impl Bridge {
    /// Serves the panel's routes, which are behind the Harness's login and answer with or without a core.
    pub fn set_panel(&self, router: Router) {
        self.0.panel.get_or_init(|| router);
    }

    /// Names the routes that the Harness is to open for the panel. Call it before [`welcome`](Self::welcome).
    pub fn set_panel_routes<'a>(&self, routes: impl Iterator<Item = (Method, &'a str)>, body_bytes: usize) {
        let routes = routes.map(|(method, path)| Route { method: method.to_string(), path: path.into() }).collect();
        self.0.panel_routes.get_or_init(|| PanelRoutes { routes, body_bytes });
    }

    /// Tells every open panel to reload its data.
    pub fn panel_changed(&self) {
        self.0.peer.tell(PanelChanged);
    }

    /// Why the Router preset is not installed, if it is not.
    pub fn preset_problem(&self) -> Option<Why> {
        self.0.preset_problem.borrow().clone()
    }

    /// Has the Harness hand us the requests under these paths, and no others. An error names the paths that it refused.
    pub async fn listen(&self, paths: &[String], body_bytes: usize) -> Result<(), String> {
        self.0.peer.call(Listen { paths: paths.to_vec(), body_bytes }).await.map_err(|fault| fault.message)
    }
}
