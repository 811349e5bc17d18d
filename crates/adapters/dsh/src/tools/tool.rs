//! What a tool is, and what every call goes through.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::Tools;
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::shown::{self, Cuts};
use super::{advice, arguments, schema};
use crate::wire::handshake::{self, Role};
use crate::wire::to_engine::{ChatFiles, ToolOutcome};

/// The type's fields are the tool's parameters. Its doc comments become the descriptions, so a model reads them.
pub trait Tool: DeserializeOwned + JsonSchema + Send {
    const NAME: &str;
    const AUDIENCE: Audience;
    /// Whether the tool is a report. The watchdog does not count a report as a sign of work.
    const IS_REPORT: bool = false;

    fn call(self, tools: &dyn Tools, caller: &Caller) -> impl Future<Output = Result<ToolOutcome, Error>> + Send;

    /// For a tool that passes files on: chooses the files before the call.
    fn choose_files(&mut self, _chat: &ChatFiles) -> Result<(), Error> {
        Ok(())
    }

    /// The parts of this tool's answer that a model is not shown, beyond those cut from every answer.
    fn cuts(_answer: &Value) -> Cuts {
        &[]
    }
}

type Run = for<'a> fn(
    &'a dyn Tools,
    &'a Caller,
    Option<&'a RawValue>,
    &'a ChatFiles,
) -> BoxFuture<'a, Result<ToolOutcome, Error>>;

/// A [`Tool`] without its type, to be kept in a list.
pub struct Entry {
    pub name: &'static str,
    pub audience: Audience,
    pub is_report: bool,
    schema: fn() -> (Value, Value),
    run: Run,
    cuts: fn(&Value) -> Cuts,
}

impl Entry {
    pub const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            audience: T::AUDIENCE,
            is_report: T::IS_REPORT,
            schema: schema::of::<T>,
            run: |tools, caller, raw, chat| {
                Box::pin(async move {
                    let mut tool = arguments::read::<T>(raw)?;
                    tool.choose_files(chat)?;
                    tool.call(tools, caller).await
                })
            },
            cuts: T::cuts,
        }
    }

    pub fn describe(&self) -> handshake::Tool {
        let (description, parameters) = (self.schema)();
        let shown_to = match self.audience {
            Audience::Routers => vec![Role::Router],
            Audience::Workers => vec![Role::Worker],
            Audience::Reviewers => vec![Role::Reviewer],
            Audience::Everyone => vec![Role::Router, Role::Worker, Role::Helper, Role::Reviewer],
        };
        handshake::Tool { name: self.name, description, parameters, shown_to }
    }

    pub async fn call(
        &self,
        tools: &dyn Tools,
        caller: &Caller,
        arguments: Option<&RawValue>,
        chat: &ChatFiles,
    ) -> Result<ToolOutcome, Error> {
        tools.admit(caller, self.audience).await?;
        let mut outcome = (self.run)(tools, caller, arguments, chat).await;
        if outcome.is_err() && tools.admit(caller, Audience::Routers).await.is_ok() {
            outcome = outcome.map_err(advice::added_to_error);
        }
        let mut outcome = match outcome {
            Err(Error::Refused(refusal)) => ToolOutcome::plain(WithOk { ok: false, fields: refusal }),
            outcome => outcome?,
        };
        // The call has had its effect, so a failure to fetch the progress notices must not make it look failed.
        let progress = tools.take_progress(caller).await.unwrap_or_default();
        if !progress.is_empty() {
            outcome.value["progress"] = progress.into();
        }
        outcome.shown = shown::text(&outcome.value, (self.cuts)(&outcome.value));
        Ok(outcome)
    }
}

#[derive(Serialize)]
struct WithOk<T> {
    ok: bool,
    #[serde(flatten)]
    fields: T,
}

impl ToolOutcome {
    pub fn plain(fields: impl Serialize) -> Self {
        Self { value: json!(fields), shown: String::new(), concludes_turn: false, cards: Vec::new(), news: None }
    }

    /// The fields, after `"ok": true`.
    pub fn ok(fields: impl Serialize) -> Self {
        Self::plain(WithOk { ok: true, fields })
    }
}
