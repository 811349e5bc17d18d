//! A tool call that is made again, as after an answer that was lost.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, NewReport, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::report::ReportState;
use concierge_tests::{FakeSession, ROUTER, World, session, worker};

use crate::minutes;

fn call(world: &World, key: &str) -> Box<dyn Tools> {
    world.core.for_call(key)
}

#[tokio::test]
async fn a_follow_up_is_stored_once_for_each_call_even_across_a_restart() {
    let (mut world, router) = (World::new().await, session(ROUTER));
    let ticket = world.file("Paint").await;
    let send = async |world: &World, key| {
        call(world, key).send(&router, &ticket, "Blue", &[]).await.unwrap();
        world.core.detail(&ticket).await.unwrap().messages.len() - 1
    };
    assert_eq!([send(&world, "a").await, send(&world, "a").await, send(&world, "b").await], [1, 1, 2]);
    world.restart().await;
    world.report(&ticket, ReportState::Blocked, "The gate too?").await.unwrap();
    assert_eq!((send(&world, "a").await, world.state(&ticket).await), (2, "answer".into()));
    world.pass(minutes(10)).await;
    assert_eq!(send(&world, "a").await, 3);
}

#[tokio::test]
async fn an_ask_opens_or_joins_once_whatever_it_says() {
    let (world, router) = (World::new().await, session(ROUTER));
    let ticket = world.file("Paint").await;
    let ask = Ask { text: "Blue".into(), ..Ask::default() };
    for (key, ask) in [("a", Ask { new: true, ..ask.clone() }), ("b", Ask { ticket_id: Some(ticket.clone()), ..ask })] {
        let repeats = async || call(&world, key).ask(&router, ask.clone()).await.unwrap().routed;
        assert!(matches!(
            [repeats().await, repeats().await],
            [Routed::NewTicket { .. } | Routed::Thread { .. }, Routed::Duplicate { .. }]
        ));
    }
    assert_eq!(world.core.list(None, 0, 9).await.unwrap().len(), 2);
    assert_eq!(world.core.detail(&ticket).await.unwrap().messages.len(), 2);
}

#[tokio::test]
async fn reports_requests_and_controls_take_effect_once_but_a_refused_call_may_be_tried_again() {
    let (world, router) = (World::new().await, session(ROUTER));
    let ticket = world.file("Paint").await;
    let report = async |key, state| {
        let report = NewReport { ticket_id: ticket.clone(), state, summary: "Blue".into(), ..NewReport::default() };
        call(&world, key).report(&worker(&ticket), report).await.map(|reported| reported.ticket.reports).ok()
    };
    let pause = Control::new(ControlAction::Pause, Some(ticket.clone()));
    call(&world, "pause").control(&router, pause.clone()).await.unwrap();
    world.control(&Caller::Operator, ControlAction::Resume, Some(&ticket)).await.unwrap();
    call(&world, "pause").control(&router, pause).await.unwrap();
    assert_eq!(world.state(&ticket).await, "running");
    for _ in 0..2 {
        assert_eq!(report("progress", ReportState::Progress).await, Some(1));
        call(&world, "status").request_status(&router, &ticket).await.unwrap();
        world.settle().await;
    }
    assert_eq!(world.told(&ticket, "asks where you are"), 1);
    assert_eq!(report("done", ReportState::Done).await, None);
    world.worker(&ticket, FakeSession::step);
    assert_eq!([report("done", ReportState::Done).await, report("done", ReportState::Done).await], [Some(2); 2]);
}

#[tokio::test]
async fn the_same_report_counts_anew_after_a_brief_or_a_message() {
    let world = World::new().await;
    let ticket = world.file("Deploy").await;
    let (state, summary) = (ReportState::Blocked, "CI is red".into());
    let wait = NewReport { ticket_id: ticket.clone(), state, summary, retry_after_s: Some(60), ..NewReport::default() };
    let progress = NewReport { state: ReportState::Progress, ..wait.clone() };
    let twice = async |key, report: &NewReport| {
        world.worker(&ticket, FakeSession::step);
        call(&world, key).report(&worker(&ticket), report.clone()).await.unwrap();
        call(&world, key).report(&worker(&ticket), report.clone()).await.unwrap().ticket.reports
    };
    for reports in [1, 2] {
        assert_eq!(twice("wait", &wait).await, reports);
        world.pass(minutes(1)).await;
    }
    for reports in [3, 4] {
        assert_eq!(twice("progress", &progress).await, reports);
        world.send(&ticket, "And now?").await;
    }
}
