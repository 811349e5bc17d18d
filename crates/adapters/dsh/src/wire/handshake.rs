//! The first exchange. The shim says hello, and the answer holds all that it must know of the engine's policy.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// The shim's first message.
#[derive(Debug, Deserialize, TS)]
pub struct Hello {
    #[ts(type = "unknown")]
    pub config: Value,
    /// The Harness's home. The engine does not start without it.
    #[ts(type = "string | undefined")]
    pub dsh_home: PathBuf,
    /// The profile's file that holds the config.
    pub patch_file: Option<PathBuf>,
    pub harness_version: Option<String>,
    /// What the shim relies on and this Harness lacks, such as `sessionQuery.readSession`.
    #[serde(default)]
    pub missing: Vec<String>,
    /// A random id for this load of the shim, the same for each engine that it starts. Version 1.0.0 sends none.
    pub run: Option<String>,
    /// Unset in a shim from before an upgrade, which would start workers with no sandbox of ours.
    #[serde(default)]
    pub isolates: bool,
}

/// The answer to the hello. After an upgrade the old shim reads it until the Harness restarts, so fields are only
/// added.
#[derive(Serialize, TS)]
pub struct Welcome {
    pub tools: Vec<Tool>,
    pub preset: Preset,
    pub worker_prefix: &'static str,
    pub successor_prefix: &'static str,
    pub workers_directory: String,
    /// What a worker gets instead of a person's answer.
    pub no_dialog_hint: &'static str,
    pub messages: Vec<String>,
    /// The Harness's tools that wait for a person, which a worker may not call.
    pub dialog_tools: Vec<&'static str>,
    /// The tools whose calls are no sign of work.
    pub report_tools: Vec<&'static str>,
    /// A Session has the role of the first rule that fits it.
    pub roles: Vec<RoleRule>,
    pub panel: Option<PanelRoutes>,
    pub reviewers: Reviewers,
    pub trims: Vec<Trim>,
}

/// What to leave out of a role's model calls. A name that the Harness does not have is ignored.
#[derive(Serialize, TS)]
pub struct Trim {
    pub role: Role,
    pub tools: Vec<&'static str>,
    /// Optional parameters, by the name of their tool.
    pub parameters: BTreeMap<&'static str, Vec<&'static str>>,
    /// Parts of the system prompt and of the runtime context, by their names.
    pub sections: Vec<&'static str>,
    /// Text that is added to the end of the role's system prompt.
    pub prompt: Option<&'static str>,
}

/// How reviewers differ from workers. In everything else, the shim treats them alike.
#[derive(Serialize, TS)]
pub struct Reviewers {
    pub prefix: &'static str,
    pub preset: Preset,
    /// The only tools that a reviewer may call, whichever plugin adds others.
    pub tools: Vec<&'static str>,
    /// What a reviewer is told when it calls another tool, or asks for approval.
    pub refusal: &'static str,
}

#[derive(Serialize, TS)]
pub struct Tool {
    pub name: &'static str,
    #[ts(type = "string")]
    pub description: Value,
    #[ts(type = "object")]
    pub parameters: Value,
    pub shown_to: Vec<Role>,
}

/// To the shim a role is only a name.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Router,
    Worker,
    /// A worker's subagent or fork.
    Helper,
    Reviewer,
}

#[derive(Serialize, TS)]
pub struct RoleRule {
    pub role: Role,
    /// The rule fits if one of these ids has the prefix.
    pub ids: Ids,
    pub prefix: &'static str,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Ids {
    Own,
    Ancestors,
}

/// A preset in the form in which the Harness registers it.
#[derive(Serialize, TS)]
pub struct Preset {
    pub id: String,
    pub name: &'static str,
    pub description: &'static str,
    pub order: u32,
    pub version: u32,
    #[ts(type = "object[]")]
    pub plugins: Value,
}

#[derive(Clone, Serialize, TS)]
pub struct PanelRoutes {
    pub routes: Vec<Route>,
    /// The shim refuses a longer body.
    pub body_bytes: usize,
}

#[derive(Clone, Serialize, TS)]
pub struct Route {
    pub method: String,
    pub path: String,
}
