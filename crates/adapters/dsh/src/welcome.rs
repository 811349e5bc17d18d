//! The policy that the shim applies for the engine, where it cannot wait for an answer each time.

use concierge_ports::outbound::sessions::{REVIEWER_PREFIX, SUCCESSOR_PREFIX, WORKER_PREFIX};

use crate::wire::handshake::{self, Ids, Reviewers, Role, RoleRule, Trim};
use crate::{Bridge, Welcome, preset, tools};

const DIALOG_TOOLS: [&str; 2] = ["ask_user_question", "exit_plan_mode"];
const NO_DIALOG_HINT: &str = "Refused: nobody is here to approve or answer. If you cannot go on without it, call \
    superagent_report with state \"blocked\" and say what you need.";
const READS_ONLY: &str = "Refused: a reviewer only reads. Put what should change into your findings.";

/// The Harness's tools that a worker is not given. Schedules and goals would start turns that belong to no round.
/// Workflows and presentations need a user who watches. The result is looked for only in the Ticket's directory.
const WITHHELD_TOOLS: [&str; 12] = [
    "schedule_create",
    "schedule_edit",
    "schedule_list",
    "schedule_update",
    "schedule_delete",
    "create_goal",
    "get_goal",
    "update_goal",
    "workflow",
    "present",
    "working_directory",
    "enter_worktree",
];
/// The parts of the system prompt that a worker is not given: those about the tools above, about showing results in the
/// last message, about the Harness's own page and source, about approvals, and about paths typed with `@` in a chat.
const WITHHELD_SECTIONS: [&str; 8] = [
    "tool:goal",
    "tool:workflow",
    "plan:policy",
    "ui:deliverable-file-references",
    "app:web-surface",
    "harness:source",
    "approval:policy",
    "context:file-reference",
];
/// A worker's brief names its directory, and its own prompt says the rest of these in two sentences.
const SAID_ELSEWHERE: [&str; 6] =
    ["working-directory:current", "tool:read", "tool:glob", "tool:grep", "tool:write", "tool:edit"];
/// These ask for an approval, which a worker never gets.
const ESCALATION: &[&str] = &["sandbox_permissions", "justification"];
/// The parameters of the Harness's tools that a worker is not shown. Its subagents work in its own directory.
const WITHHELD_PARAMETERS: [(&str, &[&str]); 6] = [
    ("bash", ESCALATION),
    ("pwsh", ESCALATION),
    ("edit", ESCALATION),
    ("write", ESCALATION),
    ("subagent", &["cwd"]),
    ("subagent_fork", &["cwd"]),
];

fn trim(role: Role, prompt: Option<&'static str>) -> Trim {
    let tools = [&WITHHELD_TOOLS[..], &DIALOG_TOOLS].concat();
    let parameters = WITHHELD_PARAMETERS.map(|(tool, names)| (tool, names.into())).into();
    let mut sections = Vec::from(WITHHELD_SECTIONS);
    if matches!(role, Role::Worker) {
        sections.extend(SAID_ELSEWHERE);
    }
    Trim { role, tools, parameters, sections, prompt }
}

/// These rules decide only which tools a Session is shown. The core checks each call itself.
const ROLES: [RoleRule; 4] = [
    RoleRule { role: Role::Reviewer, ids: Ids::Own, prefix: REVIEWER_PREFIX },
    RoleRule { role: Role::Worker, ids: Ids::Own, prefix: WORKER_PREFIX },
    RoleRule { role: Role::Helper, ids: Ids::Ancestors, prefix: WORKER_PREFIX },
    RoleRule { role: Role::Router, ids: Ids::Own, prefix: "" },
];

impl Bridge {
    /// Answers the hello. The Harness waits for this.
    pub fn welcome(&self, Welcome { router_preset_id, router_directory, workers_directory, messages }: Welcome) {
        self.0.router_directory.get_or_init(|| router_directory);
        let welcome = handshake::Welcome {
            tools: tools::described(),
            preset: preset::router(&router_preset_id),
            worker_prefix: WORKER_PREFIX,
            successor_prefix: SUCCESSOR_PREFIX,
            workers_directory: workers_directory.to_string_lossy().into(),
            no_dialog_hint: NO_DIALOG_HINT,
            messages,
            dialog_tools: DIALOG_TOOLS.into(),
            report_tools: tools::of_reports(),
            roles: ROLES.into(),
            reviewers: Reviewers {
                prefix: REVIEWER_PREFIX,
                preset: preset::reviewer(),
                tools: preset::tools_of_reviewers(),
                refusal: READS_ONLY,
            },
            trims: vec![
                trim(Role::Worker, Some(include_str!("worker_prompt.md").trim_end())),
                trim(Role::Helper, None),
                trim(Role::Reviewer, None),
            ],
            panel: self.0.panel_routes.get().cloned(),
        };
        self.0.peer.answer(self.0.hello_id, Ok(welcome));
    }
}
