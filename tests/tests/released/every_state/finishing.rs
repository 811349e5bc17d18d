//! The work that was under way is finished, and none of it is done twice.

use serde_json::json;
use std::collections::BTreeSet;
use std::time::Duration;

use concierge_ports::inbound::tools::ControlAction::{self, Accept, Land, Resume};
use concierge_ports::inbound::tools::{NewVerdict, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::sessions::REVIEWER_PREFIX;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_tests::{FakeSession, PNG, ROUTER, session, unattended};
use serde_json::Value;

use super::{Host, host, id, surroundings, text, views};
use crate::fixture::{Fixture, on_both};

on_both!(COMMIT_427A0DB: open_work_is_finished);

const PAUSED_OR_HELD: [&str; 6] =
    ["stale", "after a failure", "over budget", "paused", "paused in a push", "paused in a check"];
const WAITING_FOR_A_WORD: [&str; 3] = ["question", "dependency", "held by review"];
const WAITING_FOR_A_TIME: [&str; 3] = ["question with a timer", "not before", "question and not before"];
/// Their workers had reported `done`.
const CLAIMED: [&str; 11] = [
    "red base",
    "red base checked again",
    "held by review",
    "pushing",
    "paused in a push",
    "push refused",
    "opening a pull request",
    "paused in a check",
    "checking",
    "waiting for a check",
    "in review",
];

async fn open_work_is_finished(fixture: Fixture) {
    let mut host = host(&fixture).await;
    host.core.adopt().await.unwrap();
    assert_eq!(states_of_continued(&host).await, ["revised", "being_revised"]);
    host.core.keep_lease().await.unwrap();
    host.restart().await;
    // Unboxed, these futures fill the stack in a debug build.
    Box::pin(what_needs_nobody_goes_on(&host)).await;
    Box::pin(timers_end_and_the_operator_lifts_the_rest(&host)).await;
    Box::pin(waiting_results_land_on_the_operators_word(&host)).await;
    Box::pin(nothing_was_lost_or_done_twice(&host)).await;
    assert_eq!(json!(fixture.rows("slot")), json!([]));
    assert_eq!(json!(fixture.rows("effect")), json!([]));
    Box::pin(the_schedule_runs_at_its_time(&host)).await;
}

async fn what_needs_nobody_goes_on(host: &Host) {
    let reviewer = unattended(&format!("{REVIEWER_PREFIX}{}-1", id("in review")));
    let approval = NewVerdict { approves: true, summary: "It is good.".into(), findings: Vec::new() };
    host.core.give_verdict(&reviewer, approval).await.unwrap();
    work(host, Duration::from_mins(1)).await;

    assert_open(host, &[&PAUSED_OR_HELD[..], &WAITING_FOR_A_WORD, &WAITING_FOR_A_TIME].concat()).await;
    let queued = ["delayed", "next", "sick", "turn"];
    let finished_since = ["resolved", "submitted", "working"];
    assert_landed_since(host, &[&queued[..], &finished_since].concat());
}

async fn timers_end_and_the_operator_lifts_the_rest(host: &Host) {
    work(host, Duration::from_hours(1)).await;
    assert_open(host, &[&PAUSED_OR_HELD[..], &WAITING_FOR_A_WORD].concat()).await;

    order(host, Resume, &PAUSED_OR_HELD).await;
    order(host, Accept, &["held by review"]).await;
    host.send(&id("question"), "Green").await;
    work(host, Duration::ZERO).await;
    assert_open(host, &[]).await;
}

async fn waiting_results_land_on_the_operators_word(host: &Host) {
    assert_eq!(states_of_continued(host).await, ["revised"; 2]);
    let local = [
        "waiting",
        "waiting for a protected file",
        "waiting without approval",
        "done continuation",
        "open continuation",
    ];
    let earlier = host.repositories.base.lock().unwrap().line.len();
    order(host, Land, &local).await;
    order(host, Land, &["waiting with a pull request"]).await;
    assert_eq!(results_on_base(host)[earlier..], ["waiting", "protected", "accepted3", "second", "open continuation"]);
    assert_eq!(host.feed.far().merges, [("ops:pull-1".into(), "proposed".into())]);

    for (before, now) in surroundings().tickets.iter().zip(views(host).await) {
        if !before["landing"].is_null() {
            let expected = if before["title"] == "discarded" { "discarded" } else { "landed" };
            assert_eq!(now["landing"]["state"], expected, "{}", before["title"]);
        }
    }
}

async fn nothing_was_lost_or_done_twice(host: &Host) {
    let notices = host.heard(ROUTER).await;
    let (before, now) = (surroundings().tickets, views(host).await);
    assert_eq!(now.len(), before.len());
    for (before, now) in before.iter().zip(&now) {
        let title = text(before, "title");
        let was_open = before["endedAt"].is_null();
        assert_eq!(text(now, "status"), if was_open { "done" } else { text(before, "status") }, "{title}");
        let count = |state: &str| {
            notices.iter().filter(|notice| notice["ticket_id"] == now["id"] && notice["state"] == state).count()
        };
        let is_told_to_router = was_open && before["origin"] == "router" && before["resolves"].is_null();
        assert!(count("done") == 1 || count("done") == 0 && !is_told_to_router, "{title}: {}", count("done"));
        assert!(count("landed") <= 1, "{title}");
    }
    for title in CLAIMED {
        assert_eq!(host.told(&id(title), ""), 0, "the worker of {title:?} was needed again");
    }

    let mut pushed: Vec<_> = host.repositories.pushed.lock().unwrap().values().cloned().collect();
    pushed.sort();
    assert_eq!(pushed, ["opening", "paused", "proposed", "pushing", "refused"]);
    assert_eq!(host.feed.far().pull_requests.len(), pushed.len());
    assert_eq!(host.chat.posted_texts(), ["Finished"]);
    let attached = |name| host.directories.content(&id("queued"), &format!(".attached/{name}")).unwrap();
    assert_eq!([attached("shot.png"), attached("笔记.txt")], [PNG, "蓝色".as_bytes()]);
    assert_eq!(host.alerts().await, [""; 0]);
}

async fn the_schedule_runs_at_its_time(host: &Host) {
    host.clock.set(host.core.schedules().await.unwrap()[0].next_at.unwrap());
    work(host, Duration::ZERO).await;
    let opened = views(host).await.split_off(surroundings().tickets.len());
    let runs: Vec<_> = opened.iter().map(|run| [text(run, "schedule"), text(run, "status")]).collect();
    assert_eq!(runs, [["morning", "done"]]);
}

/// Skips that time, and has each worker that runs finish its Ticket, until none runs.
async fn work(host: &Host, skipped: Duration) {
    host.clock.set(host.clock.now() + skipped);
    host.settle().await;
    for _ in 0..10 {
        let mut running = views(host).await;
        running.retain(|ticket| ticket["status"] == "running");
        if running.is_empty() {
            return;
        }
        for ticket in &running {
            finish(host, ticket).await;
        }
    }
    panic!("the workers never come to an end");
}

/// On a project, the worker makes a commit that has the Ticket's title as its name.
async fn finish(host: &Host, view: &Value) {
    let ticket = TicketId::from(text(view, "id"));
    assert_ne!(host.told(&ticket, ""), 0, "the worker of {} has no brief", view["title"]);
    host.worker(&ticket, FakeSession::step);
    if view["project"].is_string() {
        let commit = if view["resolves"].is_string() { "resolved" } else { text(view, "title") };
        host.repositories.commit(&ticket, commit);
    }
    host.report(&ticket, ReportState::Done, "Finished").await.unwrap();
}

async fn order(host: &Host, action: ControlAction, titles: &[&str]) {
    for title in titles {
        host.control(&session(ROUTER), action, Some(&id(title))).await.unwrap();
    }
}

/// The states of the two waiting results that another Ticket continues.
async fn states_of_continued(host: &Host) -> [String; 2] {
    let all = views(host).await;
    ["continued by a done Ticket", "continued by an open Ticket"].map(|title| {
        let view = all.iter().find(|view| view["title"] == title).unwrap();
        text(&view["landing"], "state").to_owned()
    })
}

async fn assert_open(host: &Host, expected: &[&str]) {
    let all = views(host).await;
    let open = all.iter().filter(|ticket| ticket["endedAt"].is_null()).map(|ticket| text(ticket, "title"));
    assert_eq!(BTreeSet::from_iter(open), BTreeSet::from_iter(expected.iter().copied()));
}

/// The commit of each result that the queue has put on a base, in their order.
fn results_on_base(host: &Host) -> Vec<String> {
    let base = host.repositories.base.lock().unwrap();
    base.line.iter().map(|commit| commit.split('@').next().unwrap().into()).collect()
}

fn assert_landed_since(host: &Host, expected: &[&str]) {
    let mut landed = results_on_base(host).split_off(surroundings().landed.len());
    let mut expected = expected.to_vec();
    landed.sort();
    expected.sort_unstable();
    assert_eq!(landed, expected);
}
