//! Which Tickets are tests, and what of them still reaches the operator.

use concierge_ports::{Ask, Caller, List, Panel, PanelQuery, Project, ReportState, Settings};
use concierge_tests::{World, mention};

#[tokio::test]
async fn a_latin_marker_is_a_whole_word() {
    let world = World::new().await;
    for (text, is_test) in [
        ("Design a label for the smoked salmon", false),
        ("Sweep the gunsmoke away", false),
        ("Fix kprobe/attach", false),
        ("Smokeé", false),
        ("The smoked ham needs a SMOKE-test", true),
        ("跑一下smoke吧", true),
        ("probe/ping", true),
        ("做个冒烟检查", true),
    ] {
        assert_eq!(world.ticket(&world.file(text).await).await.test, is_test, "{text}");
    }
}

#[tokio::test]
async fn only_a_marker_of_the_operators_own_makes_a_test_on_a_project_or_from_a_source() {
    let mut settings = Settings { projects: [("site".into(), Project::default())].into(), ..Settings::default() };
    settings.test_markers.push("Dry-Run".into());
    let world = World::with(settings).await;
    world.add_source("chat", "team", &["ann"]).await;
    for (text, is_test) in [("给登录页补上单元测试", false), ("dry-run: 测试", true)] {
        let ask = Ask { text: text.into(), new: true, ..Ask::default() };
        let named = world.open(&Caller::Operator, Ask { project: Some("site".into()), ..ask.clone() }).await;
        world.control(&Caller::Operator, concierge_ports::ControlAction::Cancel, Some(&named)).await.unwrap();
        let continued = world.open(&Caller::Operator, Ask { continues: Some(named.clone()), ..ask }).await;
        let reopened = world.reopen(&Caller::Operator, &named).await.unwrap();
        let from_source = world.request("team", mention(text, &format!("ops:{is_test}"), "ann", text)).await;
        for ticket in [named, continued, reopened, from_source] {
            assert_eq!(world.ticket(&ticket).await.test, is_test, "{text}");
        }
    }
}

#[tokio::test]
async fn a_tests_question_needs_the_operator_and_a_search_finds_its_failure() {
    let world = World::with(Settings { notify_url: Some("https://example.com/k".into()), ..Settings::default() }).await;
    let (asking, failed) = (world.file("给登录页补上单元测试").await, world.file("smoke: write a line").await);
    world.report(&asking, ReportState::Blocked, "哪个登录页？").await.unwrap();
    world.report(&failed, ReportState::Failed, "No").await.unwrap();

    let view = async |list, search: &str| {
        world.core.view(PanelQuery { list: Some(list), search: search.into(), ..PanelQuery::default() }).await.unwrap()
    };
    let listed =
        async |list, search| view(list, search).await.tickets.into_iter().map(|row| row.id).collect::<Vec<_>>();
    let needed = view(List::Attention, "").await;
    assert_eq!((needed.kpi.needs_attention, needed.attention.len(), needed.counts.test), (1, 1, 2));
    assert_eq!(listed(List::Attention, "").await, std::slice::from_ref(&asking));
    assert_eq!(listed(List::All, " ").await, []);
    for list in [List::All, List::Attention, List::FailedToday, List::Test] {
        assert_eq!(listed(list, "write a").await, std::slice::from_ref(&failed), "{list}");
    }
    let notified = world.outside.notified.lock().unwrap();
    assert_eq!(notified.iter().map(|message| &message.ticket_id).collect::<Vec<_>>(), [&asking]);
}
