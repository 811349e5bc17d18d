//! The Sessions port, over the shim.

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::{
    Activity, Ending, IfMissing, Observation, Presence, Prompt, PromptId, SessionError, SessionId, Sessions,
    StopManner, Worker,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::model::ModelFailure;
use crate::peer::Fault;
use crate::{Bridge, preset};

/// Longer than any wait in the shim. A call that is given up on is made again, which is harmless.
const PATIENCE: Duration = Duration::from_secs(60);
const STANDARD_PRESET: &str = "standard";

#[derive(Deserialize)]
struct WireObservation {
    presence: Presence,
    last_read: Option<PromptId>,
    ended: Option<WireTurnEnd>,
    answered: bool,
    activity: Activity,
}

#[derive(Deserialize)]
struct WireTurnEnd {
    reason: EndReason,
}

#[derive(Deserialize)]
struct EndReason {
    kind: String,
    /// Who aborted the turn.
    reason: Option<Box<CancelCause>>,
    error: Option<ModelFailure>,
}

#[derive(Deserialize)]
struct CancelCause {
    kind: String,
}

impl From<EndReason> for Ending {
    fn from(EndReason { kind, reason, error }: EndReason) -> Self {
        match (kind.as_str(), error) {
            ("completed" | "max-tokens", _) => Self::Completed,
            ("aborted", _) if reason.is_some_and(|cause| cause.kind == "user") => Self::StoppedByOperator,
            (_, Some(failure)) => Self::Failed(failure.into()),
            _ => Self::Interrupted,
        }
    }
}

impl Bridge {
    /// Stops every worker of this host, with no word from the database.
    pub async fn stop_workers(&self) {
        if let Err(error) = self.about_session::<()>("stop_workers", Value::Null).await {
            tracing::error!(%error, "the workers could not be stopped");
        }
    }

    /// Workers outlive an engine, so the shim must know when to stop them if no other engine renews the lease.
    pub fn lease_renewed(&self, safe_for: Option<Duration>) {
        self.0.peer.tell("lease_renewed", json!({"safe_for_ms": safe_for.map(|time| time.as_millis())}));
    }

    async fn about_session<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, SessionError> {
        match tokio::time::timeout(PATIENCE, self.0.peer.call(method, params)).await {
            Err(_) => Err(SessionError::NotYet("the Harness did not answer in time".into())),
            Ok(outcome) => outcome.map_err(|Fault { code, message }| match code {
                Fault::GONE => SessionError::Gone(message),
                Fault::NOT_YET => SessionError::NotYet(message),
                _ => SessionError::Failed(message),
            }),
        }
    }
}

#[async_trait]
impl Sessions for Bridge {
    async fn prompt_worker(&self, worker: &Worker, prompt: &Prompt) -> Result<(), SessionError> {
        let Worker { session, title, directory, preset, permission, environment } = worker;
        tracing::info!(%session, prompt = %prompt.id, "prompting a worker");
        let preset = preset.as_deref().unwrap_or(STANDARD_PRESET);
        let worker = json!({
            "session": session, "title": title, "directory": directory, "preset": preset, "permission": permission,
            "environment": environment,
        });
        self.about_session("prompt_worker", json!({"worker": worker, "prompt": prompt})).await
    }

    async fn stop_worker(&self, session: &SessionId, manner: StopManner) -> Result<(), SessionError> {
        tracing::info!(%session, "stopping a worker");
        self.about_session("stop_worker", json!({"session": session, "manner": manner})).await
    }

    async fn notify(&self, router: &SessionId, prompt: &Prompt, if_missing: IfMissing) -> Result<(), SessionError> {
        tracing::info!(%router, prompt = %prompt.id, "notifying a Router");
        let directory = self.0.router_directory.get().filter(|_| if_missing == IfMissing::Create);
        let create = directory.map(|path| json!({"directory": path.to_string_lossy(), "title": preset::NAME}));
        self.about_session("notify", json!({"session": router, "prompt": prompt, "create": create})).await
    }

    async fn observe(&self, session: &SessionId) -> Result<Observation, SessionError> {
        let WireObservation { presence, last_read, ended, answered, activity } =
            self.about_session("observe", json!({"session": session})).await?;
        let ended = ended.map(|end| end.reason.into());
        Ok(Observation { presence, last_read, ended, answered, activity })
    }
}
