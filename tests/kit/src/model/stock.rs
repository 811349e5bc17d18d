//! A script that plays both parts well enough to show the whole loop with no API key.
//!
//! It understands nothing: the Router files whatever it is told, and the worker writes that down in a file.

use serde_json::{Value, json};

use super::request::parse_brief;
use super::{Reply, Request, ToolResult};
use crate::Notice;

/// The file to which a worker appends its task. A goal's step has a file of its own.
pub const RESULT_FILE: &str = "result.md";
/// Ends a request that is to be a goal.
pub const PLAN_FIRST: &str = "Show me the plan first.";

pub fn reply(request: &Request) -> Reply {
    match request.ticket_id() {
        _ if request.tools.iter().any(|tool| tool == "superagent_verdict") => reviewer(),
        Some(_) if request.brief().is_some_and(|brief| brief["goal"]["projects"].is_array()) => planner(request),
        Some(_) => worker(request),
        None => router(request),
    }
}

fn reviewer() -> Reply {
    let summary = "The scripted model approves everything, unread.";
    Reply::call("superagent_verdict", json!({ "verdict": "approve", "summary": summary }))
}

/// Proposes the same three steps, whatever the goal is.
fn planner(request: &Request) -> Reply {
    let refusal = request.last_result().and_then(|last| last.refusal().ok());
    match refusal {
        Some(why) => report(request.ticket_id().unwrap_or_default(), "failed", why),
        None => plan(&[("hours", &[]), ("prices", &[]), ("index", &["hours", "prices"])]),
    }
}

/// Each step is its id, with those that it comes after.
pub fn plan(steps: &[(&str, &[&str])]) -> Reply {
    let steps = steps.iter().map(|(id, after)| {
        json!({ "id": id, "title": format!("Write the {id} note"), "text": format!("Write {id}.md."), "after": after })
    });
    Reply::call("superagent_plan", json!({ "summary": "Each note is a step.", "steps": Vec::from_iter(steps) }))
}

/// Ends a task over which [`unhurried`] takes its time.
pub const LONG_TASK: &str = "Take your time.";

/// As [`reply`], but a long task keeps its worker in shell commands for some minutes, so that there is work to watch.
pub fn unhurried(request: &Request) -> Reply {
    let is_long =
        request.brief().is_some_and(|brief| brief["task"].as_str().is_some_and(|task| task.ends_with(LONG_TASK)));
    match (request.ticket_id(), request.results.len()) {
        (Some(_), step @ ..20) if is_long => Reply::bash(&format!("sleep 50; echo step {step}")),
        _ => reply(request),
    }
}

/// Files what the operator typed, and answers results and notices in a sentence each. A request that begins with
/// "now" continues the Ticket that finished last, and "Merge it" lands that. One that begins with "In <project>," is on
/// that project. "Approve it" approves the latest plan.
pub fn router(request: &Request) -> Reply {
    let typed: Vec<_> = request.new_texts.iter().filter(|text| Notice::all_in(text).is_none()).collect();
    if !typed.is_empty() {
        return Reply::calls(typed.into_iter().map(|text| call_for(request, text)));
    }
    let news = request
        .new_notices()
        .into_iter()
        .map(|Notice { ticket_id, state, summary, .. }| format!("Ticket {ticket_id} reports {state}: {summary}"));
    let sentences: Vec<_> = request.new_results.iter().map(acknowledge).chain(news).collect();
    Reply::text(if sentences.is_empty() { "Nothing is new.".to_owned() } else { sentences.join("\n") })
}

/// Reports progress beside a shell command that appends the task to [`RESULT_FILE`], and then reports done with that as evidence.
pub fn worker(request: &Request) -> Reply {
    let ticket_id = request.ticket_id().unwrap_or_default();
    let is_briefed_anew = request.new_texts.iter().any(|text| parse_brief(text).is_some());
    let Some(last) = request.last_result().filter(|_| !is_briefed_anew) else {
        let task = append(request, request.brief().unwrap_or_default()["task"].as_str().unwrap_or_default());
        return report(ticket_id, "progress", "Started.").and(task);
    };
    if let Some(follow_up) = request.new_texts.last() {
        return append(request, follow_up);
    }
    match (last.tool.as_str(), last.input["state"].as_str()) {
        ("bash", _) if last.is_error => report(ticket_id, "failed", &last.text),
        ("bash", _) => {
            let file = result_file(request);
            done(ticket_id, &format!("Wrote {file}."), &[&file])
        }
        (_, Some("done")) if last.refusal().is_ok() => report(ticket_id, "failed", &last.text),
        _ => Reply::text("Reported."),
    }
}

pub fn report(ticket_id: &str, state: &str, summary: &str) -> Reply {
    Reply::call("superagent_report", json!({ "ticket_id": ticket_id, "state": state, "summary": summary }))
}

pub fn done(ticket_id: &str, summary: &str, evidence: &[&str]) -> Reply {
    let input = json!({ "ticket_id": ticket_id, "state": "done", "summary": summary, "evidence": evidence });
    Reply::call("superagent_report", input)
}

fn call_for(request: &Request, text: &str) -> (&'static str, Value) {
    let first_word = text.trim_start().split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default();
    let notices = request.texts.iter().filter_map(|text| Notice::all_in(text)).flatten();
    let named = text.strip_prefix("In ").and_then(|rest| Some(rest.split_once(',')?.0));
    let project = named.filter(|name| request.projects.iter().any(|each| each == name));
    let proposed = notices.clone().rev().find(|notice| notice.state == "plan");
    if let Some(Notice { ticket_id, raw, .. }) = proposed.filter(|_| text.starts_with("Approve it")) {
        let approval = json!({ "action": "approve", "ticket_id": ticket_id, "revision": raw["revision"] });
        return ("superagent_control", approval);
    }
    match (notices.rev().find(|notice| notice.state == "done"), project) {
        (Some(finished), _) if text.starts_with("Merge it") => {
            ("superagent_control", json!({ "action": "land", "ticket_id": finished.ticket_id }))
        }
        (Some(finished), _) if first_word.eq_ignore_ascii_case("now") => {
            ("superagent_ask", json!({ "text": text, "continues": finished.ticket_id }))
        }
        _ if text.ends_with(PLAN_FIRST) => {
            ("superagent_ask", json!({ "text": text, "project": project, "plan": true }))
        }
        (_, Some(project)) => ("superagent_ask", json!({ "text": text, "project": project })),
        _ => ("superagent_ask", json!({ "text": text })),
    }
}

fn acknowledge(result: &ToolResult) -> String {
    let answer = result.json().unwrap_or_default();
    match answer["ticket_id"].as_str() {
        None if answer["ticket"]["landing"]["state"] == "landing" => "That is in the merge queue.".into(),
        None if result.input["action"] == "approve" && answer["ok"] == true => "The steps are with workers.".into(),
        Some(ticket_id) => format!("That is with a worker, as Ticket {ticket_id}."),
        None => format!("I could not file that. {}", result.text),
    }
}

fn result_file(request: &Request) -> String {
    let brief = request.brief().unwrap_or_default();
    brief["goal"]["your_step"].as_str().map_or_else(|| RESULT_FILE.into(), |step| format!("{step}.md"))
}

/// On a project, it commits that.
fn append(request: &Request, line: &str) -> Reply {
    let file = result_file(request);
    let is_on_project = request.brief().is_some_and(|brief| brief["project"].is_object());
    let commit =
        if is_on_project { format!(" && git add {file} && git commit -qm 'Note the request'") } else { String::new() };
    let quoted = line.replace('\'', r"'\''");
    Reply::bash(&format!(r"printf '%s\n' '{quoted}' >> {file}{commit}"))
}
