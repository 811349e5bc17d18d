//! A conversation on a Thread, from the request to the result and beyond.

use concierge_ports::inbound::tools::{Ask, ControlAction};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Origin;
use concierge_testkit::ROUTER as FALLBACK;
use concierge_tests::{ROUTER, mention, remark, session};

use super::*;
use crate::{minutes, reason};

#[tokio::test]
async fn a_thread_hears_the_question_and_the_result_and_no_router_does() {
    let world = world(Settings::default()).await;
    let ticket = world.request(CHAT, mention("1", "quiet:1", "alice", "Rotate the key")).await;
    let opened = world.ticket(&ticket).await;
    assert_eq!((opened.origin, opened.source_origin.as_deref()), (Origin::Source, Some(CHAT)));
    report(&world, &ticket, ReportState::Progress, "Started").await;
    report(&world, &ticket, ReportState::Blocked, "Which key?").await;

    world.post(CHAT, mention("2", "quiet:1", "mallory", "The root key")).await;
    world.post(CHAT, remark("3", "quiet:1", "robot", "Build passed")).await;
    assert_eq!(world.state(&ticket).await, "answer");
    assert_eq!(world.request(CHAT, remark("4", "quiet:1", "bob", "The staging key")).await, ticket);
    assert_eq!(world.state(&ticket).await, "running");
    let told = ["The root key", "Build passed", "The staging key"].map(|words| world.told(&ticket, words));
    assert_eq!(told, [0, 1, 1]);

    report(&world, &ticket, ReportState::Done, "Rotated").await;
    assert_eq!(world.chat.posted_texts(), ["Which key?", "Rotated"]);
    assert_eq!((world.heard(FALLBACK).await.len(), world.model.calls.lock().unwrap().len()), (0, 0));
}

#[tokio::test]
async fn a_message_reaches_each_live_ticket_and_keeps_it_from_being_done() {
    let world = world(Settings::default()).await;
    let asked = world.request(CHAT, mention("1", "ops:1", "alice", "Mend it")).await;
    let ask = Ask { text: "Keep an eye on chat://ops:1".into(), new: true, ..Ask::default() };
    let following = world.open(&session(ROUTER), ask).await;
    let elsewhere = world.request(CHAT, mention("2", "ops:12", "alice", "Another job")).await;

    let receipt = world.post(CHAT, remark("3", "ops:1", "bob", "Mind the step")).await;
    assert_eq!(receipt.ticket_ids, [asked.clone(), following.clone()]);
    assert_eq!([&asked, &following, &elsewhere].map(|ticket| world.told(ticket, "Mind the step")), [1, 1, 0]);
    let early = world.report(&asked, ReportState::Done, "Too early").await;
    assert_eq!(reason(early), concierge_ports::inbound::refusal::Reason::UnreadMessage);

    report(&world, &following, ReportState::Done, "For the operator").await;
    report(&world, &asked, ReportState::Done, "For the thread").await;
    assert_eq!(world.chat.posted_texts(), ["For the thread"]);
    assert_eq!(world.kinds_heard(ROUTER).await, ["worker_report"]);
}

#[tokio::test]
async fn a_later_request_continues_the_last_ticket() {
    let world = world(Settings::default()).await;
    let mut last = None;
    for (id, text) in [("1", "Draw a banner"), ("2", "Now make it blue"), ("3", "Now make it red")] {
        let ticket = world.request(CHAT, mention(id, "quiet:1", "alice", text)).await;
        assert_eq!(world.ticket(&ticket).await.state.continues, last);
        world.directories.write(&ticket, id);
        report(&world, &ticket, ReportState::Done, "Drawn").await;
        last = Some(ticket);
    }
    assert_eq!(world.directories.files(&last.unwrap()), ["1", "2", "3"]);
    let answered: Vec<_> = world.chat.far().posted.iter().map(|reply| reply.address["message"].clone()).collect();
    assert_eq!(answered, ["1", "2", "3"]);
    assert_eq!(fate(world.post(CHAT, remark("4", "quiet:1", "alice", "Thanks")).await), "not_addressed");
}

#[tokio::test]
async fn a_failure_is_one_fixed_line_in_the_language_of_the_request() {
    let world = world(Settings::default()).await;
    let failed = world.request(CHAT, mention("1", "ops:1", "alice", "Mend it")).await;
    report(&world, &failed, ReportState::Failed, "No access to db.internal").await;
    let cancelled = world.request(CHAT, mention("2", "ops:2", "alice", "修一下")).await;
    world.control(&session(ROUTER), ControlAction::Cancel, Some(&cancelled)).await.unwrap();
    world.request(CHAT, mention("3", "ops:3", "alice", "修一下门")).await;
    world.pass(minutes(60)).await;

    let successor = world.reopen(&session(ROUTER), &failed).await.unwrap();
    assert_eq!(world.request(CHAT, remark("4", "ops:1", "alice", "Try the replica")).await, successor);
    report(&world, &successor, ReportState::Done, "Mended").await;
    let expected = [
        "This could not be completed. The operator can see why.",
        "这项任务已取消。",
        "这项任务未能完成，管理员可以查看原因。",
        "Mended",
    ];
    assert_eq!(world.chat.posted_texts(), expected);
}

#[tokio::test]
async fn an_ask_joins_a_sources_ticket_by_its_thread_and_never_by_an_artefact() {
    let world = world(Settings::default()).await;
    let ticket = world.request(CHAT, mention("1", "ops:1", "alice", "Mend src/parser.rs")).await;
    assert_ne!(world.file("Format src/parser.rs").await, ticket);
    world.ask("On chat:team:ops:1, add a test too").await;
    report(&world, &ticket, ReportState::Done, "Mended").await;
    assert_eq!((world.told(&ticket, "add a test"), world.chat.posted_texts()), (1, vec!["Mended".into()]));
    assert_eq!(world.kinds_heard(ROUTER).await, ["worker_report"]);
}
