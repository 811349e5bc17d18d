//! Answers the shim. Each request runs in a task of its own.

use std::panic::AssertUnwindSafe;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::signals::Condition;
use concierge_ports::outbound::sandbox::{Sandbox, Subject};
use concierge_ports::why::{self, Why};
use futures_util::FutureExt;
use serde_json::value::RawValue;

use crate::wire::to_engine::{
    self, Admission, ConditionReport, Denials, Handler, HttpRequest, HttpResponse, Meter, ToolCall, ToolOutcome,
    TypedMessage,
};
use crate::wire::{Frame, Outcome};
use crate::{Bridge, Core, http, tools};

const PANICKED: &str = "dsh-concierge: the call panicked, which is a bug. Check whether it took effect";

impl From<to_engine::Caller> for Caller {
    fn from(to_engine::Caller { id, ancestors, operator_turn }: to_engine::Caller) -> Self {
        Self::Session { id, ancestors, operator_turn }
    }
}

impl From<to_engine::Problem> for Why {
    fn from(problem: to_engine::Problem) -> Self {
        match problem {
            to_engine::Problem::Text(text) => Self::Quote(text),
            to_engine::Problem::PresetTaken { taken_preset } => {
                why::preset_not_installed(why::preset_id_taken(taken_preset))
            }
            to_engine::Problem::PresetRefused { preset_error } => why::preset_not_installed(preset_error),
        }
    }
}

impl Bridge {
    pub(crate) fn receive(&self, mut frame: Frame) {
        let Some(method) = frame.method.take() else { return self.0.peer.deliver_reply(frame) };
        let bridge = self.clone();
        tokio::spawn(async move {
            let outcome = AssertUnwindSafe(to_engine::dispatch(&bridge, &method, frame.params)).catch_unwind().await;
            let outcome = outcome.unwrap_or_else(|_| {
                tracing::error!(method, "a request from the Harness panicked");
                Err(PANICKED.into())
            });
            match (frame.id, outcome.map_err(|error| error.to_string())) {
                (Some(id), outcome) => bridge.0.peer.answer(id, outcome),
                (None, Err(error)) => tracing::warn!(method, error, "a signal from the Harness was not stored"),
                (None, Ok(_)) => {}
            }
        });
    }

    /// The core, or why there is none.
    pub fn core_or_why(&self) -> Result<Core, Why> {
        self.0.core.borrow().clone()
    }

    /// The error is for a model or the Harness's console.
    pub(crate) fn core(&self) -> Result<Core, String> {
        self.core_or_why().map_err(|why| format!("dsh-concierge: {}", why.english()))
    }
}

impl Handler for Bridge {
    async fn tool(&self, ToolCall { name, caller, call_id, arguments, files }: ToolCall) -> Outcome<ToolOutcome> {
        let (tool, tools) = (tools::named(&name)?, self.core()?.tools);
        // Some providers count their ids from zero in each turn, so the id alone does not make a repeat.
        let written = arguments.as_deref().map_or("", RawValue::get);
        let once = call_id.map(|id| tools.for_call(&format!("{} {id} {name} {written}{}", caller.id, files.key())));
        Ok(tool.call(once.as_deref().unwrap_or(&*tools), &caller.into(), arguments.as_deref(), &files).await?)
    }

    async fn admit(&self, Admission { name, caller }: Admission) -> Outcome<()> {
        let tool = tools::named(&name)?;
        Ok(self.core()?.tools.admit(&caller.into(), tool.audience).await?)
    }

    async fn endpoint(&self, request: HttpRequest) -> Outcome<HttpResponse> {
        http::answer(self.core()?.endpoints, request).await
    }

    async fn panel(&self, request: HttpRequest) -> Outcome<HttpResponse> {
        http::answer(self.0.panel.get().cloned().unwrap_or_default(), request).await
    }

    async fn spent(&self, Meter { caller, tokens, model, .. }: Meter) -> Outcome<()> {
        Ok(self.core()?.signals.spent(&caller.into(), tokens, model.as_deref()).await?)
    }

    async fn may_call_model(&self, Meter { caller, tokens, model, calls }: Meter) -> Outcome<bool> {
        Ok(self.core()?.signals.may_call_model(&caller.into(), tokens, model.as_deref(), calls).await?)
    }

    async fn why_refused(&self, caller: to_engine::Caller) -> Outcome<String> {
        Ok(self.core()?.signals.why_refused(&caller.into()).await?)
    }

    async fn models_changed(&self, (): ()) -> Outcome<()> {
        self.0.core.subscribe().wait_for(Result::is_ok).await?;
        Ok(self.core()?.signals.models_changed().await?)
    }

    async fn project_names(&self, (): ()) -> Outcome<Vec<String>> {
        Ok(self.core()?.signals.project_names().await?)
    }

    async fn operator_typed(&self, TypedMessage { caller, id, text }: TypedMessage) -> Outcome<()> {
        Ok(self.core()?.signals.operator_typed(&caller.into(), &id, &text).await?)
    }

    async fn condition(&self, ConditionReport { condition, problem }: ConditionReport) -> Outcome<()> {
        let problem = problem.map(Why::from);
        if condition == Condition::Preset {
            self.0.preset_problem.send_replace(problem.clone());
            self.panel_changed();
        }
        // The shim reports a condition only once, so this waits until the engine has started.
        self.0.core.subscribe().wait_for(Result::is_ok).await?;
        Ok(self.core()?.signals.condition(condition, problem).await?)
    }

    async fn sandbox(&self, subject: Subject) -> Outcome<Sandbox> {
        Ok(self.core()?.signals.sandbox(&subject).await?)
    }

    async fn denied(&self, Denials { ticket, denials }: Denials) -> Outcome<()> {
        Ok(self.core()?.signals.denied(&ticket, &denials).await?)
    }

    async fn sessions_changed(&self, (): ()) -> Outcome<()> {
        self.0.session_changes.send_replace(());
        Ok(())
    }
}
