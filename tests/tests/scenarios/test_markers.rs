//! Which Tickets are tests, and what of them still reaches the operator.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::{List, PanelQuery};
use concierge_ports::inbound::tools::Ask;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::destination::{Destination, DestinationKind, Occasion};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::SecretPlace;
use concierge_tests::{ROUTER, World, mention};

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
        world
            .control(&Caller::Operator, concierge_ports::inbound::tools::ControlAction::Cancel, Some(&named))
            .await
            .unwrap();
        let continued = world.open(&Caller::Operator, Ask { continues: Some(named.clone()), ..ask }).await;
        let reopened = world.reopen(&Caller::Operator, &named).await.unwrap();
        let from_source = world.request("team", mention(text, &format!("ops:{is_test}"), "ann", text)).await;
        for ticket in [named, continued, reopened, from_source] {
            assert_eq!(world.ticket(&ticket).await.test, is_test, "{text}");
        }
    }
}

#[tokio::test]
async fn a_tests_question_failure_and_result_reach_the_operator_as_any_others() {
    let (kind, url) = (DestinationKind::Webhook, SecretPlace::File("hook".into()));
    let notify = vec![Destination { kind, url, secret: None, occasions: Occasion::ALL.into() }];
    let world = World::with(Settings { notify, ..Settings::default() }).await;
    world.outside.secrets.lock().unwrap().insert("hook".into(), "https://hook.example/".into());
    let (asking, failed) = (world.file("给登录页补上单元测试").await, world.file("Compare smoke alarms").await);
    let done = world.file("smoke: write a line").await;
    world.report(&asking, ReportState::Blocked, "哪个登录页？").await.unwrap();
    world.report(&failed, ReportState::Failed, "No").await.unwrap();
    world.report(&done, ReportState::Done, "Written").await.unwrap();

    let view = async |list, search: &str| {
        world.core.view(PanelQuery { list: Some(list), search: search.into(), ..PanelQuery::default() }).await.unwrap()
    };
    let listed =
        async |list, search| view(list, search).await.tickets.into_iter().map(|row| row.id).collect::<Vec<_>>();
    let needed = view(List::Attention, "").await;
    assert_eq!((needed.kpi.needs_attention, needed.attention.len(), needed.counts.test), (2, 2, 3));
    assert_eq!(listed(List::Attention, "").await, [failed.clone(), asking.clone()]);
    assert_eq!(listed(List::All, " ").await, []);
    for list in [List::All, List::Attention, List::FailedToday, List::Test] {
        assert_eq!(listed(list, "alarms").await, std::slice::from_ref(&failed), "{list}");
    }
    assert_eq!(world.heard(ROUTER).await.len(), 3);
    world.pass(Duration::from_mins(1)).await;
    let told = format!("{:?}", world.outside.bulletins.lock().unwrap());
    for ticket in [asking, failed, done] {
        assert!(told.contains(ticket.as_str()), "{ticket} is missing from {told}");
    }
}
