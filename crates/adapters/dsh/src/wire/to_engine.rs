//! What the shim asks of the engine, or tells it.

use concierge_ports::inbound::signals::Condition;
use concierge_ports::inbound::views::results::FileCard;
use concierge_ports::outbound::sandbox::{Sandbox, Subject};
use concierge_ports::records::grant::Denial;
use concierge_ports::records::ids::{SessionId, TicketId};
use concierge_ports::records::tokens::Tokens;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

super::messages_to_engine! {
    tool(ToolCall) -> ToolOutcome;
    /// Fails with the refusal that a call of the tool would get.
    admit(Admission) -> ();
    /// A request to a Source's endpoint.
    endpoint(HttpRequest) -> HttpResponse;
    panel(HttpRequest) -> HttpResponse;
    spent(Meter) -> ();
    may_call_model(Meter) -> bool;
    /// Why a model call was refused in a turn that the operator started, in words for the operator.
    why_refused(Caller) -> String;
    /// The operator has typed a message in a worker's own Session.
    operator_typed(TypedMessage) -> ();
    /// The Harness has booted, or its providers have changed.
    models_changed(()) -> ();
    project_names(()) -> Vec<String>;
    condition(ConditionReport) -> ();
    /// A Session has started or ended a turn, or was unloaded.
    sessions_changed(()) -> ();
    sandbox(Subject) -> Sandbox;
    /// The sandbox has refused a worker something.
    denied(Denials) -> ();
}

#[derive(Deserialize, TS)]
pub struct Caller {
    pub id: SessionId,
    pub ancestors: Vec<SessionId>,
    pub operator_turn: bool,
}

#[derive(Deserialize, TS)]
pub struct ToolCall {
    pub name: String,
    pub caller: Caller,
    /// The model's id for the call.
    pub call_id: Option<String>,
    #[ts(type = "unknown")]
    pub arguments: Option<Box<RawValue>>,
    #[serde(default)]
    pub files: ChatFiles,
}

/// The files that the caller may pass on.
#[derive(Default, Deserialize, TS)]
pub struct ChatFiles {
    /// The Session's own folder.
    pub folder: Option<String>,
    /// The files that the operator has attached in the Session's chat, oldest first.
    pub attached: Vec<ChatFile>,
}

#[derive(Deserialize, TS)]
pub struct ChatFile {
    pub id: String,
    pub name: Option<String>,
    /// Set for a picture.
    pub media_type: Option<String>,
    pub path: Option<String>,
    /// Whether it came with a message that this turn answers.
    pub is_current: bool,
}

#[derive(Serialize, TS)]
pub struct ToolOutcome {
    #[ts(type = "unknown")]
    pub value: Value,
    /// The part of the answer that the model reads.
    pub shown: String,
    pub concludes_turn: bool,
    /// File cards to show in the caller's chat.
    pub cards: Vec<FileCard>,
    /// What the caller's chat shows of this call, whatever the model says. The shim only passes it on to the page.
    #[ts(type = "unknown")]
    pub news: Option<News>,
}

/// What a call has done to a Ticket. It stays in the Session's log, so these names never change.
#[derive(Serialize)]
#[serde(tag = "kind", content = "ticket_id", rename_all = "snake_case")]
pub enum News {
    Filed(TicketId),
    Joined(TicketId),
    Cancelled(TicketId),
}

#[derive(Deserialize, TS)]
pub struct Admission {
    pub name: String,
    pub caller: Caller,
}

#[derive(Deserialize, TS)]
pub struct HttpRequest {
    pub method: String,
    /// The path and the query.
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// In base64, because a signature covers the exact bytes.
    pub body: String,
}

#[derive(Serialize, TS)]
pub struct HttpResponse {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// Set for a body that is no text.
    pub is_base64: bool,
}

#[derive(Deserialize, TS)]
pub struct Meter {
    pub caller: Caller,
    /// All that the Session has spent so far.
    pub tokens: Tokens,
    /// The model that gave the Session's latest answer, as `provider/model`.
    pub model: Option<String>,
    /// How many model calls the Session has made since its last message.
    #[serde(default)]
    pub calls: u32,
}

#[derive(Deserialize, TS)]
pub struct TypedMessage {
    pub caller: Caller,
    pub id: String,
    pub text: String,
}

#[derive(Deserialize, TS)]
pub struct ConditionReport {
    pub condition: Condition,
    pub problem: Option<Problem>,
}

/// What the shim has found wrong. Plain text is the Harness's own words, or a sentence of an older shim's.
#[derive(Deserialize, TS)]
#[serde(untagged)]
pub enum Problem {
    Text(String),
    PresetTaken { taken_preset: String },
    PresetRefused { preset_error: String },
}

#[derive(Deserialize, TS)]
pub struct Denials {
    pub ticket: TicketId,
    pub denials: Vec<Denial>,
}
