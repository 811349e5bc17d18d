//! What follows from a verdict, and from the operator's word.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Forbidden, Reason};
use concierge_ports::inbound::tools::ControlAction::{Accept, Cancel, Resume};
use concierge_ports::inbound::tools::{Ask, NewReport, NewVerdict, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::outbound::sessions::Presence;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Need, Permission};
use concierge_tests::{ROUTER, mention, session, unattended, worker};
use serde_json::{Value, json};

use super::*;
use crate::{minutes, reason};

#[tokio::test]
async fn nothing_is_pushed_until_a_fresh_reviewer_approves_the_last_commit() {
    let world = world().await;
    let ticket = submitted(&world, on("site", "Paint")).await;
    assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.waits_for, Some(Stage::Review));
    assert_eq!(world.worker(&ticket, |session| session.presence), Presence::Unloaded);
    assert_eq!(in_session(&world, &ticket, 1, |session| session.permission), Some(Permission::ReadOnly));
    assert_eq!(reason(world.report(&ticket, ReportState::Done, "Again").await), Reason::BeingChecked);

    judge(&world, &ticket, 1, &["The test script is `true`"]).await.unwrap();
    assert_eq!(world.told(&ticket, "The test script is `true`"), 1);
    assert_eq!(in_session(&world, &ticket, 1, |session| session.presence), Presence::Unloaded);
    claim(&world, &ticket, "c2").await;
    assert_eq!(reason(judge(&world, &ticket, 1, &[]).await), Reason::ReviewOver);
    assert!(world.repositories.pushed.lock().unwrap().is_empty() && world.heard(ROUTER).await.is_empty());
    assert!(is_held_by_review(&world, &ticket).await);

    judge(&world, &ticket, 2, &[]).await.unwrap();
    let notice = world.heard(ROUTER).await.remove(0);
    assert_eq!(notice["review"], json!({"verdict": "approved", "summary": "Opinion 2", "commit": "c2"}));
    assert_eq!([&notice["check"], &notice["pull_request"]], ["passed", "feed://ops:pull-1"]);
    assert!(!is_held_by_review(&world, &ticket).await);
    assert!(world.feed.far().pull_request_bodies[0].contains("reviewed and approved this: Opinion 2"));
}

#[tokio::test]
async fn a_commit_that_fails_the_check_is_not_reviewed() {
    let world = world().await;
    world.repositories.failing.lock().unwrap().insert("npm test".into(), "1 failing".into());
    let ticket = submitted(&world, on("tool", "Paint")).await;
    assert_eq!((world.told(&ticket, "1 failing"), world.ticket(&ticket).await.state.review.reviewers), (1, 0));
}

#[tokio::test]
async fn after_two_send_backs_only_the_operator_can_accept_it_and_the_result_says_so() {
    let mut world = world().await;
    let ticket = disputed(&world, "site").await;
    let notice = world.heard(ROUTER).await.remove(0);
    assert_eq!([&notice["kind"], &notice["summary"]], ["review_hold", REASONING]);
    assert_eq!(notice["review"]["findings"], json!(["It is still not blue"]));
    world.restart().await;
    let situation = world.core.situation().await.unwrap();
    assert_eq!((situation.slots.used, situation.attention[0].report), (0, "unapproved"));
    assert_eq!(world.ticket(&ticket).await.needs, Some(Need::Review));

    for action in [Accept, Resume] {
        assert_eq!(reason(world.control(&unattended(ROUTER), action, Some(&ticket)).await), Reason::OperatorNeeded);
    }
    assert_eq!(reason(world.core.send(&unattended(ROUTER), &ticket, "Go on", &[]).await), Reason::OperatorNeeded);
    world.control(&session(ROUTER), Accept, Some(&ticket)).await.unwrap();
    let notice = world.heard(ROUTER).await.remove(1);
    assert_eq!(
        [&notice["state"], &notice["commit"], &notice["review"]["verdict"]],
        ["done", "c3", "changes_requested"]
    );
    assert!(notice["review"]["overruled"] == true && is_held_by_review(&world, &ticket).await);
    let body = world.feed.far().pull_request_bodies[0].clone();
    assert!(
        body.starts_with("Warning: the review did not approve") && body.contains("- It is still not blue"),
        "{body}"
    );

    let next = world.open(&session(ROUTER), Ask { after: vec![ticket], ..on("site", "Varnish") }).await;
    assert!(world.ticket(&next).await.state.review.is_asked, "it would carry those commits along");
}

#[tokio::test]
async fn the_operator_can_have_it_mended_reviewed_again_or_cancelled() {
    let world = world().await;
    let ticket = disputed(&world, "tool").await;
    world.control(&Caller::Operator, Resume, Some(&ticket)).await.unwrap();
    assert!(brief(&world, &ticket, 4).contains("No commit has been made since"));
    assert_eq!(reason(world.control(&Caller::Operator, Accept, Some(&ticket)).await), Reason::NotHeldByReview);
    judge(&world, &ticket, 4, &[]).await.unwrap();
    assert!(world.state(&ticket).await == "done" && !is_held_by_review(&world, &ticket).await);

    let ticket = disputed(&world, "tool").await;
    world.send(&ticket, "Do as it says").await;
    assert!(world.brief(&ticket)["recent_messages"].to_string().contains("It is still not blue"));
    claim(&world, &ticket, "c4").await;
    judge(&world, &ticket, 4, &["Darker"]).await.unwrap();
    assert_eq!(world.state(&ticket).await, "running", "findings go back twice more");

    let ticket = disputed(&world, "tool").await;
    world.control(&Caller::Operator, Cancel, Some(&ticket)).await.unwrap();
    assert_eq!(world.core.detail(&ticket).await.unwrap().ticket.branch, Some(format!("concierge/{ticket}")));
}

#[tokio::test]
async fn an_ask_turns_it_on_for_its_ticket_and_for_those_that_go_on_from_it() {
    let world = world().await;
    let unasked = submitted(&world, on("plain", "Sweep")).await;
    assert!(world.heard(ROUTER).await[0]["review"].is_null() && !is_held_by_review(&world, &unasked).await);

    let first = submitted(&world, Ask { review: true, ..on("plain", "Paint") }).await;
    assert!(world.brief(&first)["review"].is_string() && world.brief(&unasked)["review"].is_null());
    judge(&world, &first, 1, &[]).await.unwrap();
    let second = submitted(&world, Ask { continues: Some(first), ..on("plain", "Resolve the conflict") }).await;
    world.control(&Caller::Operator, Cancel, Some(&second)).await.unwrap();
    let third = world.reopen(&Caller::Operator, &second).await.unwrap();
    claim(&world, &third, "c2").await;
    let brief = brief(&world, &third, 1);
    assert_eq!(
        ["\nResolve the conflict\n", "\nPaint\n", "Reopened Ticket"].map(|text| brief.matches(text).count()),
        [1, 1, 0]
    );

    // The same words again, and a request that joins.
    for text in ["Mow lawn.txt", "Rake lawn.txt too"] {
        let world = super::world().await;
        let ticket = world.file("Mow lawn.txt").await;
        let routed = world.route(&session(ROUTER), Ask { text: text.into(), review: true, ..Ask::default() }).await;
        assert!(!matches!(routed, Routed::NewTicket { .. }) && world.ticket(&ticket).await.state.review.is_asked);
    }
}

#[tokio::test]
async fn with_no_project_or_no_commit_the_answer_is_reviewed() {
    let world = world().await;
    let ticket =
        world.open(&session(ROUTER), Ask { text: "Compare them".into(), review: true, ..Ask::default() }).await;
    world.directories.write(&ticket, "table.md");
    let done = |summary: &str| {
        let (ticket_id, summary, evidence) = (ticket.clone(), summary.into(), vec!["table.md".into()]);
        NewReport { ticket_id, state: ReportState::Done, summary, evidence, ..NewReport::default() }
    };
    world.submit(done("A is faster")).await.unwrap();
    assert!(["A is faster", "table.md"].iter().all(|text| brief(&world, &ticket, 1).contains(text)));
    judge(&world, &ticket, 1, &["The table says B"]).await.unwrap();
    world.submit(done("B is faster")).await.unwrap();
    judge(&world, &ticket, 2, &[]).await.unwrap();
    let heard = world.heard(ROUTER).await;
    assert_eq!((heard.len(), &heard[0]["summary"]), (1, &Value::from("B is faster")));
    assert_eq!(heard[0]["review"]["verdict"], "approved");

    let idle = world.open(&session(ROUTER), on("site", "Fix the bug")).await;
    claim(&world, &idle, "base").await;
    assert!([REASONING, "has changed nothing"].iter().all(|text| brief(&world, &idle, 1).contains(text)));
    judge(&world, &idle, 1, &[]).await.unwrap();
    assert!(world.state(&idle).await == "done" && world.feed.far().pull_requests.is_empty());
}

#[tokio::test]
async fn the_thread_that_asked_hears_the_verdict() {
    let world = world().await;
    let mut event = mention("m1", "ops:7", "alice", "Paint it");
    event.address["repository"] = "acme/site".into();
    world.feed.far().events.push(event);
    world.pass(minutes(2)).await;
    let ticket = world.core.list(None, 0, 1).await.unwrap().remove(0).id;
    claim(&world, &ticket, "c1").await;
    judge(&world, &ticket, 1, &[]).await.unwrap();
    world.pass(minutes(1)).await;
    let said = world.feed.far().posted.last().unwrap().text.clone();
    assert!(said.starts_with("feed://ops:pull-1") && said.ends_with("approved this: Opinion 1"), "{said}");
}

#[tokio::test]
async fn only_the_reviewer_gives_a_verdict_and_it_can_do_nothing_else() {
    let world = world().await;
    let ticket = submitted(&world, on("tool", "Paint")).await;
    let (core, own) = (&world.core, reviewer(&ticket, 1));
    let code = |error| if let Error::Forbidden(code, _) = error { code } else { panic!("{error}") };
    let approval = NewVerdict { approves: true, summary: "Fine".into(), findings: Vec::new() };
    let ancestors = vec![format!("{REVIEWER_PREFIX}{ticket}-1").into()];
    let fork = Caller::Session { id: "fork".into(), ancestors, operator_turn: false };
    for caller in [&worker(&ticket), &session(ROUTER), &Caller::Operator, &fork] {
        assert_eq!(code(core.give_verdict(caller, approval.clone()).await.unwrap_err()), Forbidden::ReviewerOnly);
    }
    for caller in [&own, &fork] {
        assert_eq!(code(core.ask(caller, on("tool", "More")).await.unwrap_err()), Forbidden::RouterOnly);
        assert_eq!(code(world.control(caller, Accept, Some(&ticket)).await.unwrap_err()), Forbidden::RouterOnly);
        let report = NewReport { ticket_id: ticket.clone(), summary: "Done".into(), ..NewReport::default() };
        assert_eq!(code(core.report(caller, report).await.unwrap_err()), Forbidden::WorkerOnly);
        for reference in ["ticket:{}", "report:{}", "report:{}/1", "thread:thread-{}", "msg:{}-m0"] {
            let read = world.read(caller, &reference.replace("{}", ticket.as_str())).await;
            assert_eq!(code(read.unwrap_err()), Forbidden::ForeignReference);
        }
    }
    for (wrong, named) in [
        (NewVerdict { approves: false, findings: vec![" ".into()], ..approval.clone() }, "findings is required"),
        (NewVerdict { summary: " ".into(), ..approval.clone() }, "summary is required"),
        (NewVerdict { findings: vec!["x".into(); 21], ..approval.clone() }, "at most 20"),
        (NewVerdict { findings: vec!["x".repeat(2_001)], ..approval.clone() }, "a finding is too long"),
    ] {
        assert!(core.give_verdict(&own, wrong).await.unwrap_err().to_string().contains(named));
    }
    for _ in 0..2 {
        core.for_call("one call").give_verdict(&own, approval.clone()).await.unwrap();
    }
    assert_eq!(world.kinds_heard(ROUTER).await, ["worker_report"]);
}
