//! The Sessions port, over the shim.

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::{
    Ending, IfMissing, ModelError, Observation, Presence, Prompt, PromptId, SessionError, SessionId, Sessions,
    StopManner, TurnEnd, Worker,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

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
}

#[derive(Deserialize)]
struct WireTurnEnd {
    turn: u64,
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ModelFailure {
    message: String,
    code: String,
    status: Option<u16>,
    provider_retry_after_ms: Option<f64>,
}

impl From<ModelFailure> for ModelError {
    fn from(ModelFailure { message, code, status, provider_retry_after_ms }: ModelFailure) -> Self {
        const OF_THE_PROVIDER: [&str; 8] =
            ["AUTH", "MISSING_CREDENTIAL", "QUOTA", "RATE_LIMIT", "SERVER", "TIMEOUT", "TRANSPORT", "STREAM_CLOSED"];
        let detail = format!("{code}: {message}");
        if OF_THE_PROVIDER.contains(&code.as_str()) || matches!(status, Some(401 | 402 | 429 | 500..)) {
            let retry_after = provider_retry_after_ms.and_then(|wait| Duration::try_from_secs_f64(wait / 1000.0).ok());
            Self::Provider { detail, retry_after }
        } else {
            Self::Other(detail)
        }
    }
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
        let Worker { session, title, directory, preset, permission } = worker;
        tracing::info!(%session, prompt = %prompt.id, "prompting a worker");
        let preset = preset.as_deref().unwrap_or(STANDARD_PRESET);
        let worker = json!({
            "session": session, "title": title, "directory": directory, "preset": preset, "permission": permission,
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
        let WireObservation { presence, last_read, ended, answered } =
            self.about_session("observe", json!({"session": session})).await?;
        let ended = ended.map(|WireTurnEnd { turn, reason }| TurnEnd { turn, ending: reason.into() });
        Ok(Observation { presence, last_read, ended, answered })
    }
}
