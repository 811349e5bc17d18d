//! The Sessions port, over the shim.

use std::time::Duration;

use async_trait::async_trait;
use concierge_ports::outbound::sessions::{
    Activity, IfMissing, Observation, Picture, Prompt, SessionError, Sessions, StopManner, TurnEnding, Worker,
};
use concierge_ports::records::ids::SessionId;
use concierge_ports::why::{self, Why};

use crate::wire::to_shim::{
    self, Archive, EndReason, LeaseRenewed, NewRouter, Notify, Observe, PromptWorker, StopWorker, StopWorkers,
};
use crate::wire::{Fault, Message};
use crate::{Bridge, preset};

/// Longer than any wait in the shim. A call that times out is made again, which is harmless.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
const STANDARD_PRESET: &str = "standard";

impl From<&Prompt> for to_shim::Prompt {
    fn from(Prompt { id, text }: &Prompt) -> Self {
        Self { id: id.clone(), text: text.clone() }
    }
}

impl From<to_shim::Activity> for Activity {
    fn from(to_shim::Activity { work, output, repeats, call, tool, background }: to_shim::Activity) -> Self {
        Self { work, output, repeats, call, tool, background }
    }
}

impl From<EndReason> for TurnEnding {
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
    /// Stops every worker of this host, without reading the database.
    pub async fn stop_workers(&self) {
        if let Err(error) = self.about_session(StopWorkers).await {
            tracing::error!(%error, "the workers could not be stopped");
        }
    }

    /// Workers outlive an engine, so the shim must know when to stop them if no other engine renews the lease.
    pub fn lease_renewed(&self, safe_for: Option<Duration>) {
        self.0.peer.tell(LeaseRenewed { safe_for_ms: safe_for.map(|time| time.as_millis()) });
    }

    fn new_router(&self) -> Option<NewRouter> {
        let directory = self.0.router_directory.get()?;
        Some(NewRouter { directory: directory.to_string_lossy().into(), title: preset::NAME })
    }

    async fn about_session<M: Message>(&self, params: M) -> Result<M::Answer, SessionError> {
        match tokio::time::timeout(CALL_TIMEOUT, self.0.peer.call(params)).await {
            Err(_) => Err(SessionError::NotYet(why::harness_timed_out())),
            Ok(outcome) => outcome.map_err(|Fault { code, message }| match code {
                Fault::GONE => SessionError::Gone(Why::Quote(message)),
                Fault::NOT_YET => SessionError::NotYet(Why::Quote(message)),
                _ => SessionError::Failed(Why::Quote(message)),
            }),
        }
    }
}

#[async_trait]
impl Sessions for Bridge {
    async fn prompt_worker(&self, worker: &Worker, prompt: &Prompt, pictures: &[Picture]) -> Result<(), SessionError> {
        let Worker { session, title, directory, preset, permission, environment, model } = worker.clone();
        tracing::info!(%session, prompt = %prompt.id, "prompting a worker");
        let preset = preset.unwrap_or_else(|| STANDARD_PRESET.into());
        let model = model.filter(|name| !name.is_empty());
        let worker = to_shim::Worker { session, title, directory, preset, permission, environment, model };
        self.about_session(PromptWorker { worker, prompt: prompt.into(), pictures: pictures.into() }).await
    }

    async fn stop_worker(&self, session: &SessionId, manner: StopManner) -> Result<(), SessionError> {
        tracing::info!(%session, "stopping a worker");
        self.about_session(StopWorker { session: session.clone(), manner }).await
    }

    async fn archive(&self, session: &SessionId) -> Result<(), SessionError> {
        tracing::info!(%session, "archiving a Session");
        self.about_session(Archive { session: session.clone() }).await
    }

    async fn notify(&self, router: &SessionId, prompt: &Prompt, if_missing: IfMissing) -> Result<(), SessionError> {
        tracing::info!(%router, prompt = %prompt.id, "notifying a Router");
        let create = self.new_router().filter(|_| if_missing == IfMissing::Create);
        self.about_session(Notify { session: router.clone(), prompt: prompt.into(), create, is_quiet: false }).await
    }

    async fn post(&self, router: &SessionId, prompt: &Prompt) -> Result<(), SessionError> {
        tracing::info!(%router, prompt = %prompt.id, "posting in a Router's chat");
        let create = self.new_router();
        self.about_session(Notify { session: router.clone(), prompt: prompt.into(), create, is_quiet: true }).await
    }

    async fn observe(&self, session: &SessionId) -> Result<Observation, SessionError> {
        let to_shim::Observation { presence, last_read, ended, answered, has_typed_message, activity } =
            self.about_session(Observe { session: session.clone() }).await?;
        let ended = ended.map(|end| end.reason.into());
        Ok(Observation { presence, last_read, ended, answered, has_typed_message, activity: activity.into() })
    }
}
