//! What the panel shows, and what it offers to do.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel::{Panel, Reviewing, Start};
use concierge_ports::inbound::panel_query::{Act, List, PanelAction, PanelQuery, Range};
use concierge_ports::inbound::tools::{Ask, ControlAction};
use concierge_ports::inbound::views::panel::page::{AttentionKind, PanelView};
use concierge_ports::inbound::views::panel::tickets::Doing;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::trigger::{Place, Trigger};
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::traits::{Commits, SourceStore, TriggerQuery};
use concierge_ports::why::{self, Locale, Why};
use concierge_tests::{ROUTER, TOKEN, World, mention, session};
use serde_json::json;

use crate::minutes;

async fn view(world: &World) -> PanelView {
    world.core.view(PanelQuery::default()).await.unwrap()
}

#[tokio::test]
async fn the_json_has_every_field_of_the_javascript_plugin() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    world.chat.far().failures.insert("team".into(), SendFailure::Gone(Why::quote("HTTP 410")));
    let ticket = world.request("team", mention("1", "ops:1", "ann", "Look into it")).await;
    world.report(&ticket, ReportState::Blocked, "Into what?").await.unwrap();

    let json = json!(view(&world).await);
    let has = |pointer: &str, keys: &str| {
        for key in keys.split(' ') {
            assert!(json.pointer(&format!("{pointer}/{key}")).is_some(), "{pointer} lacks {key}");
        }
    };
    has("", "generatedAt range decisions policy/revision policy/origin intake/ownDropped assessment/deferred");
    has("/tickets/0", "id title status bucket report summary rounds blockedRetries failure leads reopenedFrom");
    has("/tickets/0", "nudgedAt createdAt updatedAt endedAt detail/state detail/next detail/workspace detail/at");
    has("/sources/0", "id kind enabled cursor health token");
    has("/sources/0/recent/0", "id disposition reason actor at");
    has("/channels/dropped/0", "id ticket reason");
    let kpi = json!({"needsAttention": 1, "running": 0, "slotLimit": 3, "queued": 1, "doneToday": 0, "failedToday": 0, "deliveryBacklog": 1});
    assert_eq!(json["kpi"], kpi);
    let row = &json["tickets"][0];
    assert_eq!(
        json!([row["needs"], row["attention"], row["test"], row["lists"]]),
        json!(["blocked", true, false, ["attention", "all"]])
    );
    let items = json["attention"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| json!([item["kind"], item["id"], item["why"], item["title"]]));
    let message = &json["channels"]["dropped"][0]["id"];
    assert_eq!(
        items.collect::<Vec<_>>(),
        [json!(["ticket", ticket, "blocked", "Look into it"]), json!(["channel", message, "dropped", "HTTP 410"])]
    );
    let keys = |chart: &str| {
        json["charts"][chart].as_array().unwrap().iter().map(|share| share["key"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(keys("status"), ["queued", "running", "completed", "failed"]);
    assert_eq!(keys("verdicts"), ["accept", "ignore", "need_context", "deferred"]);
}

#[tokio::test]
async fn no_secret_and_no_fence_is_shown() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    world.chat.far().failures.insert("team".into(), SendFailure::Gone(Why::quote("HTTP 410")));
    let long = format!("Begin {}", "x".repeat(3000));
    let ticket = world.request("team", mention("1", "ops:1", "ann", &long)).await;
    world.request("team", mention("2", "ops:1", "ann", "And this")).await;
    world.report(&ticket, ReportState::Failed, &format!("The token {TOKEN} is refused")).await.unwrap();

    let story = world.core.page(&ticket, Locale::English).await.unwrap().story;
    let shown = json!([view(&world).await, story]).to_string();
    assert!(!shown.contains(TOKEN) && !shown.contains("EXTERNAL"), "{shown}");
    let said = |kind: &str| story.timeline.iter().find(|each| each.kind == kind).unwrap().text.clone().unwrap();
    assert_eq!(
        ["request", "message/source", "report/failed"].map(said),
        [&long, "And this", "The token [secret] is refused"]
    );
}

#[tokio::test]
async fn a_test_ticket_shows_only_that_it_takes_a_slot_until_it_needs_the_operator() {
    let world = World::new().await;
    let (real, test) = (world.file("Write a poem").await, world.file("smoke: write a line").await);
    world.worker(&real, |session| session.activity.tool = Some("bash".into()));
    let workers = view(&world).await.workers.into_iter().map(|row| (row.title, row.doing, row.tool));
    let expected = [(Some("Write a poem".into()), Doing::Tool, Some("bash".into())), (None, Doing::Thinking, None)];
    assert_eq!(workers.collect::<Vec<_>>(), expected);

    world.report(&test, ReportState::Failed, "No").await.unwrap();
    let PanelView { kpi, counts, attention, .. } = view(&world).await;
    assert_eq!((kpi.needs_attention, kpi.failed_today, counts.test_attention, attention.len()), (1, 0, 1, 1));
}

#[tokio::test]
async fn a_second_question_is_new_and_an_old_one_is_not_hidden_by_the_range() {
    let world = World::with(Settings { panel_actions: true, ..Settings::default() }).await;
    let ticket = world.file("Write a poem").await;
    world.report(&ticket, ReportState::Blocked, "About what?").await.unwrap();
    let first = view(&world).await.attention.remove(0);
    let answer = Act {
        action: PanelAction::Answer,
        id: Some(ticket.to_string()),
        text: Some("Rain".into()),
        comments: None,
        revision: None,
        plan: None,
        number: None,
        model: None,
        drop: None,
    };
    world.core.act(answer).await.unwrap();
    world.settle().await;
    world.report(&ticket, ReportState::Blocked, "How long?").await.unwrap();
    let second = view(&world).await.attention.remove(0);
    assert!(second.kind == AttentionKind::Ticket && second.key != first.key);

    world.heard(ROUTER).await;
    world.pass(minutes(24 * 60)).await;
    let query = PanelQuery { range: Range::Today, list: Some(List::Attention), ..PanelQuery::default() };
    let today = world.core.view(query).await.unwrap();
    assert_eq!((today.page.total, today.counts.earlier_attention), (0, 1));
}

#[tokio::test]
async fn every_action_that_is_offered_is_accepted() {
    for index in 0.. {
        let world = World::with(Settings { panel_actions: true, concurrency: 4, ..Settings::default() }).await;
        let [failed, blocked, paused, _] =
            [world.file("a").await, world.file("b").await, world.file("c").await, world.file("d").await];
        world.open(&session(ROUTER), Ask { text: "e".into(), after: vec![failed.clone()], ..Ask::default() }).await;
        world.report(&failed, ReportState::Failed, "No").await.unwrap();
        world.report(&blocked, ReportState::Blocked, "Which?").await.unwrap();
        world.control(&Caller::Operator, ControlAction::Pause, Some(&paused)).await.unwrap();
        let rows = view(&world).await.tickets;
        let mut offered = rows.iter().flat_map(|row| row.actions.iter().map(|action| (row.id.to_string(), *action)));
        let Some((id, action)) = offered.nth(index) else { return assert_eq!(index, 15) };
        world
            .core
            .act(Act {
                action,
                id: Some(id),
                text: Some("Words".into()),
                comments: None,
                revision: None,
                plan: None,
                number: None,
                model: None,
                drop: None,
            })
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn hosts_show_only_when_there_are_several() {
    let world = World::new().await;
    world.core.keep_lease().await.unwrap();
    let ticket = world.file("Write a poem").await;
    assert_eq!(view(&world).await.hosts, []);

    let settings = Settings { host: "other".into(), concurrency: 2, ..Settings::default() };
    let other = concierge_domain::Concierge::new(world.ports.clone(), settings);
    other.keep_lease().await.unwrap();
    let from_there = other.view(PanelQuery::default()).await.unwrap();
    let hosts = json!([{"id": "local", "alive": true, "used": 1, "limit": 3}, {"id": "other", "alive": true, "used": 0, "limit": 2}]);
    assert_eq!((json!(from_there.hosts), from_there.kpi.running, from_there.kpi.slot_limit), (hosts, 1, 5));
    let row = &from_there.tickets[0];
    assert_eq!((&row.id, row.host.as_ref().unwrap().as_str(), &row.session_id), (&ticket, "local", &None));
}

#[tokio::test]
async fn stored_reasons_are_worded_in_the_language_of_the_query() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    let gone = SendFailure::Gone(why::destination_gone(format!("HTTP 410 {TOKEN}")));
    world.chat.far().failures.insert("team".into(), gone);
    let ticket = world.request("team", mention("1", "ops:1", "ann", "Look into it")).await;
    world.report(&ticket, ReportState::Blocked, "Into what?").await.unwrap();

    for (locale, reason, alert) in [
        (Locale::English, "destination permanently unreachable (HTTP 410 [secret])", "A message to team was dropped: "),
        (Locale::Chinese, "目的地已永久不可达（HTTP 410 [secret]）", "发往 team 的一条消息已被丢弃："),
    ] {
        let view = world.core.view(PanelQuery { locale, ..PanelQuery::default() }).await.unwrap();
        assert_eq!(view.channels.dropped[0].reason.as_deref(), Some(reason));
        let detail = view.attention[1].detail.clone().unwrap();
        assert!(detail.starts_with(&format!("{alert}{reason}")), "{detail}");
        let timeline = world.core.page(&ticket, locale).await.unwrap().story.timeline;
        let logged = timeline.iter().find(|entry| entry.kind == "channel/dropped").unwrap();
        assert_eq!(logged.text.as_deref(), Some(reason));
    }
}

#[tokio::test]
async fn a_reply_says_that_its_source_was_removed() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    world.chat.far().failures.insert("team".into(), SendFailure::Gone(Why::quote("HTTP 410")));
    let ticket = world.request("team", mention("1", "ops:1", "ann", "Look into it")).await;
    world.report(&ticket, ReportState::Blocked, "Into what?").await.unwrap();

    assert!(!view(&world).await.channels.dropped[0].is_source_removed);
    world.core.remove_source(&"team".into()).await.unwrap();
    assert!(view(&world).await.channels.dropped[0].is_source_removed);
}

#[tokio::test]
async fn a_search_of_many_messages_says_where_to_go_on() {
    let world = World::new().await;
    world.add_source("chat", "team", &["alice"]).await;
    world.post("team", mention("1", "ops:1", "mallory", "An aardvark")).await;
    let first = world.store.triggers(TriggerQuery::Of { source: None, disposition: None }, 1).await.unwrap().remove(0);
    let hay = |number| Trigger { id: format!("hay-{number}").into(), text: "Hay".into(), ..first.clone() };
    let writes = (0..20_000).map(|number| Write::InsertTrigger(Box::new(hay(number)))).collect();
    world.store.commit(Change { writes }).await.unwrap();

    let search =
        async |start| world.core.triggers("team".into(), "AARDVARK".into(), start, Locale::English).await.unwrap();
    let newest = search(Start::From(Place::NEWEST)).await;
    assert!(newest.triggers.is_empty() && newest.has_more);
    let older = search(Start::From(newest.next.unwrap())).await;
    assert_eq!((older.triggers.len(), older.has_more), (1, false));
    assert_eq!(search(Start::Page(1)).await, older);
}
