//! The kinds of Source. A new one takes one line in `all`.

use std::sync::Arc;

use axum::Router;
use concierge_cli::ports::KindFlags;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::outbound::source_kind::SourceKind;

/// Makes the router for a kind's endpoints.
type Routes = fn(Arc<dyn Intake>) -> Router;

pub struct Kind {
    pub kind: Arc<dyn SourceKind>,
    pub routes: Option<Routes>,
}

pub fn all(client: &reqwest::Client) -> Vec<Kind> {
    vec![
        Kind {
            kind: Arc::new(concierge_webhook::Webhook::new(client.clone())),
            routes: Some(concierge_webhook::router),
        },
        Kind { kind: Arc::new(concierge_github::GitHub::new(client.clone())), routes: None },
        Kind { kind: Arc::new(concierge_slack::Slack::new(client.clone())), routes: None },
    ]
}

pub fn flags() -> KindFlags {
    // Flags are constants, so a client that trusts nobody will do, and it loads no certificates.
    let client = reqwest::Client::builder().tls_certs_only([]).build();
    let kinds = client.map(|client| all(&client)).unwrap_or_default();
    kinds.iter().flat_map(|each| each.kind.flags().iter().map(|flag| (each.kind.name(), *flag))).collect()
}

/// A redirect would turn a POST into a GET, or take a token elsewhere, so none is followed.
pub fn client() -> reqwest::Result<reqwest::Client> {
    let agent = concat!("dsh-concierge/", env!("CARGO_PKG_VERSION"));
    let builder = || reqwest::Client::builder().user_agent(agent).redirect(reqwest::redirect::Policy::none());
    // A bare container has no certificates. That should fail HTTPS calls, and nothing else.
    builder().build().or_else(|_| builder().tls_certs_only([]).build())
}
