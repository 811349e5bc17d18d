//! What the engine asks of the shim, or tells it.

use concierge_ports::outbound::model::OfferedModel;
use concierge_ports::outbound::sandbox::Sandbox;
use concierge_ports::outbound::sessions::{Picture, Presence, StopManner};
use concierge_ports::outbound::shell::Environment;
use concierge_ports::records::grant::{Denial, Grant};
use concierge_ports::records::ids::{PromptId, SessionId};
use concierge_ports::records::ticket::Permission;
use concierge_ports::records::tokens::Tokens;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

super::messages_to_shim! {
    say(Say) -> ();
    panel_changed(PanelChanged) -> ();
    listen(Listen) -> ();
    lease_renewed(LeaseRenewed) -> ();
    prompt_worker(PromptWorker) -> ();
    stop_worker(StopWorker) -> ();
    stop_workers(StopWorkers) -> ();
    archive(Archive) -> ();
    notify(Notify) -> ();
    observe(Observe) -> Observation;
    complete(Complete) -> Completion;
    name_model(NameModel) -> String;
    list_models(ListModels) -> Vec<OfferedModel>;
    run_command(RunCommand) -> CommandResult;
    end_command(EndCommand) -> ();
    end_leftovers(EndLeftovers) -> ();
}

/// A line for the Harness's console.
#[derive(Serialize, TS)]
pub struct Say(pub String);

#[derive(Serialize, TS)]
pub struct PanelChanged;

#[derive(Serialize, TS)]
pub struct Listen {
    pub paths: Vec<String>,
    pub body_bytes: usize,
}

#[derive(Serialize, TS)]
pub struct LeaseRenewed {
    /// Unset while there is no other host.
    pub safe_for_ms: Option<u128>,
}

#[derive(Serialize, TS)]
pub struct PromptWorker {
    pub worker: Worker,
    pub prompt: Prompt,
    pub pictures: Vec<Picture>,
}

#[derive(Serialize, TS)]
pub struct Worker {
    pub session: SessionId,
    pub title: String,
    pub directory: String,
    pub preset: String,
    pub permission: Permission,
    pub environment: Environment,
    /// `provider/model`, or none for the default.
    pub model: Option<String>,
}

#[derive(Serialize, TS)]
pub struct Prompt {
    pub id: PromptId,
    pub text: String,
}

#[derive(Serialize, TS)]
pub struct StopWorker {
    pub session: SessionId,
    pub manner: StopManner,
}

#[derive(Serialize, TS)]
pub struct StopWorkers;

#[derive(Serialize, TS)]
pub struct Archive {
    pub session: SessionId,
}

/// Asks for the default model, as `provider/model`.
#[derive(Serialize, TS)]
pub struct NameModel;

#[derive(Serialize, TS)]
pub struct ListModels;

#[derive(Serialize, TS)]
pub struct Notify {
    pub session: SessionId,
    pub prompt: Prompt,
    /// Set if a missing Router is to be created.
    pub create: Option<NewRouter>,
    /// Whether the message is only shown in the chat, with no model call.
    pub is_quiet: bool,
}

#[derive(Serialize, TS)]
pub struct NewRouter {
    pub directory: String,
    pub title: &'static str,
}

#[derive(Serialize, TS)]
pub struct Observe {
    pub session: SessionId,
}

#[derive(Deserialize, TS)]
pub struct Observation {
    pub presence: Presence,
    pub last_read: Option<PromptId>,
    pub ended: Option<TurnEnd>,
    pub answered: bool,
    pub has_typed_message: bool,
    pub activity: Activity,
}

#[derive(Deserialize, TS)]
pub struct Activity {
    pub work: u64,
    pub output: u64,
    pub repeats: u32,
    pub call: Option<String>,
    pub tool: Option<String>,
    pub background: Option<String>,
}

/// The data of the Harness's `turn/end` event.
#[derive(Deserialize, TS)]
pub struct TurnEnd {
    pub reason: EndReason,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct EndReason {
    pub kind: String,
    /// Who aborted the turn.
    pub reason: Option<CancelCause>,
    pub error: Option<ModelFailure>,
}

#[derive(Deserialize, TS)]
pub struct CancelCause {
    pub kind: String,
}

/// A model's failure as the Harness reports it.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ModelFailure {
    pub message: String,
    pub code: String,
    pub status: Option<u16>,
    pub provider_retry_after_ms: Option<f64>,
}

#[derive(Serialize, TS)]
pub struct Complete {
    /// `provider/model`, or none for the default.
    pub model: Option<String>,
    pub system: String,
    pub text: String,
    /// With none, the request has the model's usual limit, and only the start of its answer is read.
    pub max_tokens: Option<u32>,
    pub timeout_ms: u128,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Completion {
    pub text: String,
    pub tokens: Tokens,
    pub failure: Option<ModelFailure>,
}

#[derive(Serialize, TS)]
pub struct RunCommand {
    /// The id by which `EndCommand` ends this command.
    pub id: u64,
    pub command: String,
    pub directory: String,
    pub permission: Permission,
    pub environment: Environment,
    pub limit_ms: u128,
    pub sandbox: Sandbox,
}

#[derive(Deserialize, TS)]
pub struct CommandResult {
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
    pub reached: Vec<Grant>,
    pub denied: Vec<Denial>,
}

#[derive(Serialize, TS)]
pub struct EndCommand {
    pub id: u64,
}

#[derive(Serialize, TS)]
pub struct EndLeftovers {
    pub directory: String,
}
