//! Adding and changing schedules.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::ScheduleAction::{Add, Disable, Enable, List, Remove, Run, Update};
use concierge_ports::inbound::tools::{ScheduleOrder, Tools};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::store::change::{Change, Write};
use concierge_tests::{ROUTER, World, new_schedule, schedule_order, session, unattended, worker};

use super::{hourly, next_run, only};
use crate::models::{self, FLASH, PRO};
use crate::{minutes, reason};

#[tokio::test]
async fn only_the_operator_changes_a_schedule() {
    let world = hourly().await;
    let run = next_run(&world).await;
    for action in [Add, Update, Enable, Disable, Run, Remove] {
        let order = ScheduleOrder { action, ..new_schedule("hourly", "* * * * *") };
        assert_eq!(reason(world.order(&unattended(ROUTER), order.clone()).await), Reason::OperatorNeeded);
        assert!(matches!(world.order(&worker(&run), order).await, Err(Error::Forbidden(..))));
    }
    let [line] = world
        .order(&unattended(ROUTER), ScheduleOrder::default())
        .await
        .unwrap()
        .schedules
        .unwrap()
        .try_into()
        .unwrap();
    assert_eq!((line.next.as_str(), line.last_run), ("Thu 2027-07-01T03:00+00:00", Some(format!("{run} running"))));
    let shown = world.order(&unattended(ROUTER), schedule_order(List, "hourly")).await.unwrap().schedule;
    assert_eq!(shown, Some(only(&world).await));
}

#[tokio::test]
async fn a_wrong_order_says_what_is_wrong_and_changes_nothing() {
    let world = hourly().await;
    let (before, good) = (only(&world).await, || new_schedule("new", "0 9 * * *"));
    let crons = [
        "every day",
        "0 9 * *",
        "0 0 9 * * *",
        "61 9 * * *",
        "*/0 * * * *",
        "0 9 * * 8",
        "@reboot",
        "九 点 * * *",
        "0 9 * * * UTC",
    ];
    let mut cases = Vec::from(crons.map(|cron| (new_schedule("new", cron), "five fields")));
    cases.extend([
        (new_schedule("new", "0 0 30 2 *"), "never"),
        (new_schedule("new", &"1,".repeat(200)), "cron is too long"),
        (new_schedule("two words", "0 9 * * *"), "id must be"),
        (new_schedule("hourly", "0 9 * * *"), "update it"),
        (ScheduleOrder { id: None, ..good() }, "id is required"),
        (ScheduleOrder { cron: None, ..good() }, "cron is required"),
        (ScheduleOrder { text: Some(" ".into()), ..good() }, "text is required"),
        (ScheduleOrder { text: Some("x".repeat(20_001)), ..good() }, "20000"),
        (ScheduleOrder { zone: Some("Beijing".into()), ..good() }, "Asia/Shanghai"),
        (ScheduleOrder { project: Some("site".into()), ..good() }, "no project"),
        (ScheduleOrder { cron: Some("0 25 * * *".into()), ..schedule_order(Update, "hourly") }, "five fields"),
        (schedule_order(Remove, "hourli"), "use one of hourly"),
    ]);
    for (order, words) in cases {
        let outcome = world.order(&session(ROUTER), order.clone()).await;
        assert!(
            matches!(&outcome, Err(Error::Invalid(why)) if why.english().contains(words)),
            "{order:?}: {outcome:?}"
        );
    }
    assert_eq!(only(&world).await, before);
}

#[tokio::test]
async fn the_same_schedule_is_added_once_and_there_is_a_limit() {
    let world = World::new().await;
    let first = world.add_schedule(&session(ROUTER), "daily", "0 9 * * *").await;
    for id in ["daily", "morning"] {
        let order = ScheduleOrder { id: Some(id.into()), ..new_schedule("daily", "0 9 * * *") };
        let again = world.order(&session(ROUTER), order).await.unwrap();
        assert_eq!((again.message.as_str(), &again.next), ("This is schedule daily already.", &first.next));
    }
    for number in 1..100 {
        world.core.schedule(&Caller::Operator, new_schedule(&format!("s{number}"), "0 9 * * *")).await.unwrap();
    }
    let refused = world.core.schedule(&Caller::Operator, new_schedule("more", "0 9 * * *")).await;
    assert!(matches!(refused, Err(Error::Invalid(why)) if why.english().contains("100 schedules")));
}

#[tokio::test]
async fn it_can_be_run_at_once_updated_disabled_and_removed() {
    let world = hourly().await;
    let order = async |action| world.order(&session(ROUTER), schedule_order(action, "hourly")).await;
    let call = world.core.for_call("one call");
    let asker = session("second");
    let run = async || call.schedule(&asker, schedule_order(Run, "hourly")).await.unwrap().ticket_id.unwrap();
    let first = run().await;
    assert_eq!(reason(order(Run).await), Reason::RunOpen);
    world.sessions.with(&"second".into(), |_| ());
    world.report(&first, ReportState::Done, "Done").await.unwrap();
    assert_eq!((run().await, world.heard("second").await.len()), (first, 1));

    let update = ScheduleOrder { cron: Some("15 * * * *".into()), ..schedule_order(Update, "hourly") };
    assert_eq!(world.order(&session(ROUTER), update).await.unwrap().next[0], "Thu 2027-07-01T01:15+00:00");
    order(Disable).await.unwrap();
    world.pass(minutes(120)).await;
    assert_eq!(order(Enable).await.unwrap().next[0], "Thu 2027-07-01T03:15+00:00");
    let second = next_run(&world).await;
    assert!(world.brief(&second)["task"].as_str().unwrap().contains("logs/today.txt"));

    assert!(order(Remove).await.unwrap().message.ends_with(&format!("Its run {second} goes on.")));
    world.report(&second, ReportState::Done, "The last").await.unwrap();
    world.pass(minutes(120)).await;
    assert_eq!((world.runs().await.len(), &world.heard(ROUTER).await[0]["summary"]), (2, &"The last".into()));
}

#[tokio::test]
async fn its_runs_work_with_its_model() {
    let world = models::world(Settings { prices: models::prices(), ..Settings::default() }).await;
    let with = |model: &str, order| ScheduleOrder { model: Some(model.into()), ..order };
    let unknown = world.order(&session(ROUTER), with("gpt", new_schedule("daily", "@daily"))).await;
    assert!(matches!(unknown, Err(Error::Invalid(why)) if why.english().contains(FLASH)));
    let orders = [
        (with("cheapest", new_schedule("daily", "@daily")), FLASH),
        (ScheduleOrder { text: Some("Other words".into()), ..schedule_order(Update, "daily") }, FLASH),
        (with("", schedule_order(Update, "daily")), PRO),
    ];
    for (order, model) in orders {
        world.order(&session(ROUTER), order).await.unwrap();
        let run = next_run(&world).await;
        assert_eq!(world.worker(&run, |session| session.model.clone()).unwrap(), model);
        world.report(&run, ReportState::Done, "Done").await.unwrap();
    }
}

#[tokio::test]
async fn a_step_that_cron_would_not_keep_is_refused() {
    let world = hourly().await;
    for (cron, words) in [
        ("*/90 * * * *", "every 90 minutes"),
        ("0-59/45 * * * *", "every 45 minutes"),
        ("0/45 * * * *", "every 45 minutes"),
        ("45/30 * * * *", "every 30 minutes"),
        ("0 9-17/12 * * *", "every 12 hours"),
        ("0 */36 * * *", "every 36 hours"),
        ("0 */5 * * *", "every 5 hours"),
        ("0 9 */45 * *", "every 45 days"),
        ("0 9 1 */5 *", "every 5 months"),
        ("0 9 * * */14", "every 14 days"),
    ] {
        for (action, id) in [(Update, "hourly"), (Add, "new")] {
            let outcome = world.order(&session(ROUTER), ScheduleOrder { action, ..new_schedule(id, cron) }).await;
            assert!(
                matches!(&outcome, Err(Error::Invalid(why)) if why.english().contains(words)),
                "{cron}: {outcome:?}"
            );
        }
    }
    for cron in ["*/20 * * * *", "*/60 */24 * * *", "0,45 9-17/5 */2 */3 *"] {
        world.order(&session(ROUTER), ScheduleOrder { action: Update, ..new_schedule("hourly", cron) }).await.unwrap();
    }
}

#[tokio::test]
async fn a_stored_step_runs_on_if_it_is_only_uneven_and_else_stops_with_an_alert() {
    for (cron, runs, alerts) in [("*/7 * * * *", 1, &[][..]), ("*/90 * * * *", 0, &["schedule-stopped"])] {
        let mut world = hourly().await;
        let mut stored = world.ports.store.schedules().await.unwrap().remove(0);
        stored.state.plan.cron = cron.into();
        stored.revision += 1;
        world.ports.commits.commit(Change { writes: vec![Write::PutSchedule(Box::new(stored))] }).await.unwrap();
        world.restart().await;
        world.pass(minutes(60)).await;
        assert_eq!((world.runs().await.len(), only(&world).await.enabled), (runs, runs > 0), "{cron}");
        assert_eq!(world.alerts().await, alerts);
    }
}
