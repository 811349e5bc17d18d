//! The model's part. Its work bears repeating, as a careful worker's does after an interruption.

use concierge_testkit::{Reply, Request, stock};
use serde_json::json;

use super::canaries::Canaries;

/// Each with those that it comes after.
pub const STEPS: [(&str, &[&str]); 3] = [("hours", &[]), ("prices", &[]), ("index", &["hours", "prices"])];
/// Begins a request for a revision. The name of the rejected file follows.
pub const REJECTION: &str = "Do it again without ";
/// Begins each worker's summary.
pub const RESULT: &str = "Result of";
/// A git that was killed with the Harness leaves its locks.
const COMMIT: &str = "find .git -name '*.lock' -delete; git add -A; git diff --cached --quiet || git commit -qm Work";

/// The one file that a Ticket's worker adds.
pub fn file_of(ticket: &str) -> String {
    format!("{ticket}.txt")
}

pub fn reply(request: &Request, canaries: &Canaries) -> Reply {
    let Some(ticket) = request.ticket_id() else { return stock::router(request) };
    let brief = request.brief().unwrap_or_default();
    match request.last_result().filter(|last| request.new_texts.is_empty() && last.refusal().is_err() && !last.is_error)
    {
        Some(last) if last.tool == "bash" => stock::report(ticket, "done", &format!("{RESULT} {ticket}.")),
        Some(_) => Reply::text("Reported."),
        None if brief["goal"]["projects"].is_array() => stock::plan(&STEPS),
        None => {
            let rejected = brief["task"].as_str().and_then(|task| task.strip_prefix(REJECTION));
            let removal = rejected.map(|file| format!("rm -f {file};")).unwrap_or_default();
            let commit = if brief["project"].is_object() { COMMIT } else { "true" };
            let work = format!("sleep 1; {}; {removal} echo done > {}; {commit}", canaries.try_all(), file_of(ticket));
            Reply::call("read", json!({"file_path": canaries.key})).and(Reply::bash(&work))
        }
    }
}
