//! What the shim asks of the engine. Each request runs in a task of its own.

use concierge_ports::{Caller, Condition, SessionId, Tokens};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::peer::{self, Frame};
use crate::tools::Tool;
use crate::{Bridge, Core, http};

#[derive(Deserialize)]
struct WireCaller {
    id: SessionId,
    ancestors: Vec<SessionId>,
    operator_turn: bool,
}

impl From<WireCaller> for Caller {
    fn from(WireCaller { id, ancestors, operator_turn }: WireCaller) -> Self {
        Self::Session { id, ancestors, operator_turn }
    }
}

#[derive(Deserialize)]
struct ToolCall<'a> {
    name: Tool,
    caller: WireCaller,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct ConditionParams {
    condition: Condition,
    problem: Option<String>,
}

#[derive(Deserialize)]
struct Meter {
    caller: WireCaller,
    tokens: Tokens,
}

pub(crate) type Outcome = Result<Value, Box<dyn std::error::Error + Send + Sync>>;

impl Bridge {
    pub(crate) fn receive(&self, frame: Frame) {
        match frame.method.clone() {
            None => self.0.peer.settle(frame),
            Some(method) if method == "sessions_changed" => self.0.session_changes.send_replace(()),
            Some(method) => {
                let bridge = self.clone();
                tokio::spawn(async move {
                    let outcome = bridge.handle(&method, frame.params.as_deref()).await;
                    match (frame.id, outcome.map_err(|error| error.to_string())) {
                        (Some(id), outcome) => bridge.0.peer.answer(id, outcome),
                        (None, Err(error)) => tracing::warn!(method, error, "a signal from the Harness was not stored"),
                        (None, Ok(_)) => {}
                    }
                });
            }
        }
    }

    /// The core, or why there is none.
    pub fn core(&self) -> Result<Core, String> {
        self.0.core.borrow().clone()
    }

    async fn handle(&self, method: &str, params: Option<&RawValue>) -> Outcome {
        match method {
            "tool" => {
                let ToolCall { name, caller, arguments } = peer::parse(params)?;
                Ok(name.call(&*self.core()?.desk, &caller.into(), arguments).await?)
            }
            "endpoint" => http::answer(self.core()?.endpoints, peer::parse(params)?).await,
            "panel" => http::answer(self.0.panel.get().cloned().unwrap_or_default(), peer::parse(params)?).await,
            "admit" => {
                let ToolCall { name, caller, .. } = peer::parse(params)?;
                Ok(self.core()?.desk.admit(&caller.into(), name.audience()).await?.into())
            }
            "spent" => {
                let Meter { caller, tokens } = peer::parse(params)?;
                Ok(self.core()?.signals.spent(&caller.into(), tokens).await?.into())
            }
            "may_call_model" => {
                let Meter { caller, tokens } = peer::parse(params)?;
                Ok(self.core()?.signals.may_call_model(&caller.into(), tokens).await?.into())
            }
            "condition" => {
                let ConditionParams { condition, problem } = peer::parse(params)?;
                if condition == Condition::Preset {
                    self.0.preset_problem.send_replace(problem.clone());
                    self.panel_changed();
                }
                // This is said once, so it waits for an engine that could not start yet.
                self.0.core.subscribe().wait_for(Result::is_ok).await?;
                Ok(self.core()?.signals.condition(condition, problem).await?.into())
            }
            _ => Err(format!("the engine has no method {method}").into()),
        }
    }
}
