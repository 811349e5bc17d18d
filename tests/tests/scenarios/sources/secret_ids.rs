//! A configured secret in an event's id, Thread, address or cursor goes back to its sender, and to nobody else.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::intake::Intake;
use concierge_ports::inbound::panel::{Panel, Reviewing};
use concierge_ports::inbound::panel_query::PanelQuery;
use concierge_ports::inbound::tools::{ReadRequest, SourcesQuery, Tools};
use concierge_ports::outbound::model::Completion;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::destination::Destination;
use concierge_ports::records::trigger::Event;
use concierge_ports::why::{Locale, Why};
use concierge_tests::{ROUTER, mention, new_source, remark, session};
use serde_json::json;

use super::*;
use crate::minutes;

const SECRET: &str = "that-of-another-source";

#[tokio::test]
async fn no_reader_shows_it() {
    let notify = vec![Destination::of_notify_url("https://example.com/k")];
    let world = world(Settings { notify, ..Settings::default() }).await;
    world.outside.secrets.lock().unwrap().insert("other".into(), SECRET.into());
    let mut other = new_source("chat", "other", &[]);
    other.common.token_file = Some("other".into());
    world.core.add_source(&other).await.unwrap();
    let text = json!({"verdict": "accept", "reason": "Work"}).to_string();
    *world.model.answer.lock().unwrap() = Completion { text, ..Completion::default() };

    let (thread, id) = (format!("ops:{SECRET}"), |number: u32| format!("{SECRET}-{number}"));
    let access = world.core.door("chat", "/chat/team").await.unwrap().unwrap();
    let receipt = world.core.receive(&access, remark(&id(0), &thread, "alice", ""), Some(id(0))).await.unwrap();
    assert!(receipt.trigger_id.as_str().contains(SECRET), "the sender learns nothing from its guess");
    world.settle().await;
    let ticket = tickets(&world).await.remove(0).id;
    for number in 1..8 {
        world.post(CHAT, Event { text: "More".into(), ..mention(&id(number), &thread, "robot", "") }).await;
    }
    world.chat.far().failures.insert(CHAT.into(), SendFailure::Gone(Why::quote("HTTP 410")));
    report(&world, &ticket, ReportState::Blocked, "Which one?").await;
    world.pass(minutes(1)).await;
    assert_eq!(world.alerts().await.len(), 2, "the Thread is muted, and the question is dropped");

    let (core, router) = (&world.core, &session(ROUTER));
    let survey = SourcesQuery { source: None, disposition: None, limit: 50 };
    let chain = ReadRequest { reference: format!("ticket:{ticket}"), follow: Some(2), ..ReadRequest::default() };
    let deliveries = core.deliveries(None, 50).await.unwrap();
    let question = deliveries.iter().find(|message| message.channel.as_str() == CHAT).unwrap();
    let readers = [
        ("the panel", json!(core.view(PanelQuery::default()).await.unwrap())),
        ("the timeline", json!(core.page(&ticket, Locale::English).await.unwrap().story)),
        ("superagent_sources", json!(core.survey(router, survey).await.unwrap())),
        ("superagent_read", json!(core.read(&Caller::Operator, chain).await.unwrap())),
        ("source list", json!(core.sources().await.unwrap())),
        ("source show", json!(core.source_detail(&CHAT.into()).await.unwrap())),
        ("ticket show", json!(core.detail(&ticket).await.unwrap())),
        ("status", json!(core.situation().await.unwrap())),
        ("delivery list", json!(deliveries)),
        ("delivery retry", json!(core.retry_delivery(&question.id).await.unwrap())),
        ("notifications", json!(world.outside.news())),
        ("the assessor", json!(format!("{:?}", world.model.calls))),
        ("the worker", json!(world.worker(&ticket, |session| format!("{:?}", (&session.log, &session.inbox))))),
    ];
    let shown_by: Vec<_> =
        readers.iter().filter(|(_, shown)| shown.to_string().contains(SECRET)).map(|it| it.0).collect();
    assert_eq!(shown_by, [""; 0]);
}
