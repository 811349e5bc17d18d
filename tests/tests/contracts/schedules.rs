//! Schedules.

use std::sync::Arc;

use concierge_ports::records::schedule::{Plan, Schedule, ScheduleState};
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Store;
use concierge_ports::why;

use crate::records::*;

fn schedule(id: &str, next_at: Option<i64>) -> Schedule {
    Schedule {
        id: id.into(),
        nonce: "first".into(),
        revision: 1,
        next_at: next_at.map(Timestamp),
        ..Schedule::default()
    }
}

fn put(schedule: Schedule) -> Write {
    Write::PutSchedule(schedule.into())
}

pub async fn every_field_of_a_schedule_comes_back(store: Arc<dyn Store>) {
    let plan = Plan {
        cron: "0 9 * * *".into(),
        zone: "UTC".into(),
        text: ODD_TEXT.into(),
        project: Some("site".into()),
        model: Some("acme/pro".into()),
    };
    let state = ScheduleState {
        plan,
        filer: Some(router_id("host", "router")),
        last_due: Some(Timestamp(4)),
        last_run: Some("t".into()),
        last_done: Some("u".into()),
        skipped: 2,
        failures: 3,
        is_last_counted: true,
        stopped_because: Some(why::schedule_runs_failed(3, "t-1")),
        run_call: Some(("call".into(), Timestamp(3))),
    };
    let full = Schedule { awaited: Some("t".into()), state, ..schedule("早报", Some(5)) };
    commit(&store, [put(full.clone()), put(schedule("a", None)), put(schedule("B", None))]).await;
    assert_eq!(store.schedule(&"早报".into()).await, Ok(Some(full.clone())));
    assert_eq!(store.schedule(&"b".into()).await, Ok(None));
    assert_eq!(store.schedules().await, Ok(vec![schedule("B", None), schedule("a", None), full]));
}

pub async fn revisions_and_the_nonce_guard_a_schedule(store: Arc<dyn Store>) {
    let at = |revision, nonce: &str| put(Schedule { revision, nonce: nonce.into(), ..schedule("s", Some(1)) });
    assert_each_conflicts(&store, [at(2, "first")]).await;
    commit(&store, [at(1, "first")]).await;
    assert_each_conflicts(&store, [at(1, "second"), at(3, "first")]).await;
    let runs = (0..4).map(|host| vec![insert(ticket(&format!("t{host}"), 1)), at(2, "first")]);
    assert_one_winner(race(&store, runs).await);
    assert_eq!(store.open_counts().await.unwrap().queued, 1);

    commit(&store, [Write::RemoveSchedule("s".into()), Write::RemoveSchedule("unknown".into())]).await;
    assert_each_conflicts(&store, [at(3, "first")]).await;
    commit(&store, [at(1, "second")]).await;
    assert_each_conflicts(&store, [at(2, "first")]).await;
}

pub async fn the_next_has_an_ended_run_or_the_earliest_time(store: Arc<dyn Store>) {
    let next = async || store.next_schedule().await.unwrap().map(|schedule| schedule.id.0);
    let awaiting = |id: &str, next_at| put(Schedule { awaited: Some(id.into()), ..schedule(id, next_at) });
    let end = |id: &str| update(Ticket { life: life(Status::Failed, Timestamp(1)), ..ticket(id, 1) }, 2);
    commit(&store, [insert(ticket("off", 1)), awaiting("off", None), put(schedule("idle", None))]).await;
    assert_eq!(next().await, None);

    commit(&store, [insert(ticket("late", 1)), awaiting("late", Some(9)), put(schedule("soon", Some(5)))]).await;
    assert_eq!(next().await.unwrap(), "soon");
    for id in ["off", "late"] {
        commit(&store, [end(id)]).await;
        assert_eq!(next().await.unwrap(), id);
        commit(&store, [Write::RemoveSchedule(id.into())]).await;
    }
}
