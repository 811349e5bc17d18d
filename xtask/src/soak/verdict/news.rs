//! Whoever asked has heard once: in the Routers' chats, on the Threads and at the destination.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use concierge_testkit::ROUTER;
use serde_json::Value;

use super::tickets::Outcome;
use crate::soak::jobs::Kind;
use crate::soak::script::RESULT;
use crate::soak::world::{OPERATOR, World, id_of};

/// Counts the keys of the messages that name the Ticket. A receiver keeps one message for each key.
fn keys<'a>(messages: impl IntoIterator<Item = &'a Value>, field: &str, ticket: &str) -> usize {
    let named = messages.into_iter().filter(|message| message[field] == ticket);
    BTreeSet::from_iter(named.map(|message| message["key"].to_string())).len()
}

pub async fn check(world: &World, all: &[Value], outcomes: &[Outcome<'_>]) -> Result<String> {
    let posts = world.receiver.received_requests().await.unwrap_or_default();
    let posts = posts.iter().map(|post| post.body_json()).collect::<Result<Vec<Value>, _>>()?;
    let items = || posts.iter().filter_map(|post| post["items"].as_array()).flatten();
    for ticket in all {
        let endings = items().filter(|item| item["why"] == "done" || item["why"] == "ready_to_review");
        // A goal speaks for its steps.
        let due = usize::from(ticket["partOf"].is_null());
        let told = keys(endings, "id", id_of(ticket));
        ensure!(told == due, "the destination has heard {told} times of the end of {ticket}");
    }

    let mut notices = world.harness.session(OPERATOR).notices().await?;
    notices.extend(world.harness.session(ROUTER).notices().await?);
    let heard = |ids: &[&str], state| {
        notices.iter().filter(|notice| ids.contains(&notice.ticket_id.as_str()) && notice.state == state).count()
    };
    let (results, others): (Vec<_>, Vec<_>) = posts.iter().partition(|post| post.to_string().contains(RESULT));
    let mut landings = 0;
    for Outcome { job, id, later } in outcomes {
        let answers = match (&job.thread, job.kind) {
            (Some(thread), _) => world.slack.replies(thread).len(),
            (_, Kind::Webhook | Kind::Outside) => keys(results.iter().copied(), "ticket_id", id),
            _ => heard(&[id], "done"),
        };
        ensure!(answers == 1, "{id} of {job:?} was answered {answers} times");
        let due = match job.kind {
            Kind::Revert => 2,
            // Its Thread hears of it as well as the Router.
            Kind::Outside => 2,
            kind => usize::from(kind.project().is_some()),
        };
        let told = heard(&[id], "landed") + heard(later, "landed") + keys(others.iter().copied(), "ticket_id", id);
        ensure!(told == due, "{told} landings were told for {id} of {job:?}");
        landings += told;
    }
    Ok(format!("Told once: {} answers and {landings} landings.", outcomes.len()))
}
