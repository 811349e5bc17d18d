//! The answers, around what the core says.

use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use concierge_ports::inbound::panel_query::Undo;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::views::panel::page::PanelView;
use concierge_ports::inbound::views::panel::review::TicketPage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::settings::Language;
use concierge_ports::why::{Locale, Why};
use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct Answer {
    #[ts(type = "true")]
    pub ok: bool,
    #[serde(flatten)]
    pub view: PanelView,
    pub preset: Preset,
    pub setup: Setup,
}

#[derive(Serialize, TS)]
pub struct TicketAnswer {
    #[serde(flatten)]
    pub page: TicketPage,
    pub setup: Setup,
}

#[derive(Serialize)]
pub struct Filed {
    pub ok: bool,
    pub id: TicketId,
}

#[derive(Serialize)]
pub struct Done {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<Undo>,
}

/// The answer to a request whose key has taken effect before.
#[derive(Serialize)]
pub struct Repeat {
    pub ok: bool,
    pub repeat: bool,
    /// The Ticket that it filed then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<TicketId>,
}

#[derive(Clone, Serialize, TS)]
pub struct Preset {
    pub registered: bool,
    pub version: u32,
    /// Why it is not registered, and how to mend that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub conflict: Option<String>,
}

/// What is known from the config alone.
#[derive(Clone, Serialize, TS)]
pub struct Setup {
    pub language: Language,
    pub actions: bool,
    /// The command that runs the CLI, ready for a shell.
    pub launcher: Option<String>,
    pub logs: String,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The config has a wrong value.
    Config,
    /// The Harness lacks something that the plugin relies on.
    Harness,
    /// The engine cannot start for another reason, and keeps trying.
    Start,
    /// The engine's process is not there. Only the shim says this.
    Stopped,
    /// The database or the Harness failed.
    Failed,
    ReadOnly,
    /// The state of things does not allow it.
    Refused,
    BadRequest,
}

#[derive(Serialize, TS)]
pub struct Fault {
    code: &'static str,
    cause: Cause,
    message: String,
}

#[derive(Serialize, TS)]
#[ts(rename = "Failure")]
pub struct FailureAnswer {
    #[ts(type = "false")]
    ok: bool,
    error: Fault,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    preset: Option<Box<Preset>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    setup: Option<Box<Setup>>,
}

/// Why a request has failed, before it is put into the request's language.
#[derive(Clone)]
pub struct Failure {
    status: StatusCode,
    code: &'static str,
    cause: Cause,
    why: Why,
    preset: Option<Box<Preset>>,
    setup: Option<Box<Setup>>,
}

impl Failure {
    pub fn new(cause: Cause, why: Why) -> Self {
        let (status, code) = match cause {
            Cause::Config | Cause::Harness | Cause::Start | Cause::Stopped | Cause::Failed => {
                (StatusCode::INTERNAL_SERVER_ERROR, "concierge/panel-failed")
            }
            Cause::ReadOnly => (StatusCode::FORBIDDEN, "concierge/read-only"),
            Cause::Refused => (StatusCode::CONFLICT, "concierge/refused"),
            Cause::BadRequest => (StatusCode::BAD_REQUEST, "concierge/bad-request"),
        };
        Self { status, code, cause, why, preset: None, setup: None }
    }

    pub fn with(self, preset: Preset, setup: Setup) -> Self {
        Self { preset: Some(preset.into()), setup: Some(setup.into()), ..self }
    }

    pub fn answer(self, locale: Locale) -> Response {
        let Self { status, code, cause, why, preset, setup } = self;
        let error = Fault { code, cause, message: why.words(locale) };
        (status, Json(FailureAnswer { ok: false, error, preset, setup })).into_response()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let why = error.why();
        match error {
            Error::Refused(refusal) => match refusal.reason {
                Reason::ReadOnly => Self::new(Cause::ReadOnly, why),
                Reason::UnknownTicket => Self { status: StatusCode::NOT_FOUND, ..Self::new(Cause::Refused, why) },
                _ => Self::new(Cause::Refused, why),
            },
            Error::Forbidden(..) => Self::new(Cause::Refused, why),
            Error::Invalid(_) => Self::new(Cause::BadRequest, why),
            Error::Store(_) | Error::Unavailable(_) | Error::HostIdTaken { .. } => Self::new(Cause::Failed, why),
        }
    }
}

impl From<QueryRejection> for Failure {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(Cause::BadRequest, Why::quote(rejection.body_text()))
    }
}

impl From<JsonRejection> for Failure {
    fn from(rejection: JsonRejection) -> Self {
        Self::new(Cause::BadRequest, Why::quote(rejection.body_text()))
    }
}

/// The router's layer knows the language, so it takes the failure out again and gives the response its body.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Extension(self)).into_response()
    }
}
