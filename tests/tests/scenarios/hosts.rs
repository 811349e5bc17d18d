//! Two hosts on one store.

use std::sync::Arc;

use concierge_domain::Duty;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::Ask;
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::TurnEnding;
use concierge_ports::records::host::owner_of;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_ports::store::traits::Store;
use concierge_tests::{ROUTER, World, session, worker};

use crate::{reason, seconds};

type Host = World<Arc<dyn Store>>;

pub async fn two_hosts() -> (Host, Host) {
    two_hosts_with(Settings::default()).await
}

pub async fn two_hosts_with(settings: Settings) -> (Host, Host) {
    let common = World::with(settings.clone()).await;
    let host = |id: &str| {
        let settings = Settings { host: id.into(), home: format!("{id}'s"), ..settings.clone() };
        common.beside(Arc::new(common.store.clone()), common.store.changes(), settings)
    };
    let hosts = (host("one"), host("two"));
    hosts.0.core.keep_lease().await.unwrap();
    hosts.1.core.keep_lease().await.unwrap();
    hosts
}

/// Lets time pass, with only this host renewing its lease.
pub async fn alone_for(host: &Host, time: u64) {
    renew_for(host, time).await;
    host.settle().await;
}

async fn renew_for(host: &Host, time: u64) {
    for _ in 0..time / 5 {
        host.clock.set(host.clock.now() + seconds(5));
        while host.core.keep_lease().await.unwrap().next_in.is_zero() {}
    }
}

/// Waits out the lease of host one, forgets it, and lets the other host take over its results.
pub async fn give_up_host_one(other: &Host) {
    alone_for(other, 60).await;
    other.core.forget_host(&"one".into()).await.unwrap();
    alone_for(other, 30).await;
}

#[tokio::test]
async fn a_ticket_moves_when_the_lease_ends_and_both_workers_are_paid_for() {
    let (one, two) = two_hosts().await;
    let ticket = one.file("Paint the fence").await;
    let (caller, total) = (worker(&ticket), |input| Tokens { input, ..Tokens::default() });
    one.core.spent(&caller, total(1000), None).await.unwrap();
    alone_for(&two, 55).await;
    assert_eq!(two.ticket(&ticket).await.host, Some("one".into()));
    alone_for(&two, 5).await;
    assert!(two.brief(&ticket).to_string().contains("Host one was lost"));

    assert_eq!(reason(one.report(&ticket, ReportState::Done, "Late").await), Reason::ReplacedWorker);
    assert!(!one.core.may_call_model(&caller, total(1100), None, 0).await.unwrap());
    assert!(two.core.may_call_model(&caller, total(30), None, 0).await.unwrap());
    assert_eq!(two.ticket(&ticket).await.state.spend.tokens, total(1130));
}

#[tokio::test]
async fn a_host_that_was_found_dead_takes_nothing_until_it_renews() {
    let (one, two) = two_hosts().await;
    alone_for(&two, 60).await;
    let ticket = one.file("Paint the fence").await;
    assert_eq!(one.state(&ticket).await, "queued");
    one.core.keep_lease().await.unwrap();
    one.settle().await;
    assert_eq!((one.state(&ticket).await, one.alerts().await), ("running".into(), vec![]));
}

#[tokio::test]
async fn a_host_that_comes_back_stops_its_old_session_before_it_takes_the_ticket_again() {
    let (one, two) = two_hosts().await;
    let ticket = one.file("Paint the fence").await;
    renew_for(&two, 60).await;
    one.core.keep_lease().await.unwrap();
    one.step(Duty::Queue).await.unwrap();
    assert_eq!(one.state(&ticket).await, "queued");
    one.settle().await;
    assert_eq!(one.state(&ticket).await, "running");
}

#[tokio::test]
async fn a_forgotten_host_leaves_nothing_waiting() {
    let (one, two) = two_hosts().await;
    let (done, open) = (one.file("Paint the fence").await, one.file("Mow the lawn").await);
    one.report(&done, ReportState::Done, "Painted").await.unwrap();
    assert!(
        matches!(two.core.forget_host(&"one".into()).await, Err(Error::Invalid(why)) if why.english().contains("lease"))
    );
    alone_for(&two, 60).await;
    assert_eq!(two.alerts().await, ["host-down"]);
    two.core.forget_host(&"one".into()).await.unwrap();
    assert_eq!((two.alerts().await.len(), two.core.hosts().await.unwrap().len()), (0, 1));

    // Both the notice and the successor come after it was forgotten.
    two.report(&open, ReportState::Done, "Mown").await.unwrap();
    let ask = Ask { text: "Now in blue".into(), continues: Some(done), ..Ask::default() };
    let successor = two.open(&session(ROUTER), ask).await;
    alone_for(&two, 15).await;
    assert_eq!(two.state(&successor).await, "running");
    assert!(two.heard("concierge-router").await.iter().any(|notice| notice["summary"] == "Mown"));
}

#[tokio::test]
async fn an_id_is_refused_while_another_machine_has_its_lease() {
    let (one, _) = two_hosts().await;
    let twin =
        one.beside(one.store.clone(), one.changes.clone(), Settings { home: "another".into(), ..one.settings.clone() });
    assert!(matches!(twin.core.keep_lease().await, Err(Error::HostIdTaken { home, .. }) if home.contains("one's")));
    alone_for(&one, 5).await;
    twin.clock.set(twin.clock.now() + seconds(60));
    twin.core.keep_lease().await.unwrap();
    assert!(matches!(one.core.keep_lease().await, Err(Error::HostIdTaken { .. })));
}

#[tokio::test]
async fn only_the_host_whose_key_failed_can_end_the_outage() {
    let (one, two) = two_hosts().await;
    let refusal = ModelError::Provider { detail: "AUTH: bad key".into(), retry_after: None };
    let ticket = two.file("Paint the fence").await;
    *two.model.error.lock().unwrap() = Some(refusal.clone());
    two.worker(&ticket, |session| session.end_turn(TurnEnding::Failed(refusal)));
    two.pass(seconds(10)).await;
    one.pass(seconds(30)).await;
    assert_eq!(one.state(&ticket).await, "provider");
    assert!(one.core.situation().await.unwrap().alerts[0].detail.english().contains("on host two"));

    *two.model.error.lock().unwrap() = None;
    two.settle().await;
    assert_eq!(two.state(&ticket).await, "running");
}

#[test]
fn a_source_that_shares_a_host_s_name_keeps_its_alert() {
    let owners = ["stuck:ci:worker:t-1", "sandbox:ci", "source:ci", "provider"].map(owner_of);
    assert_eq!(owners, [Some("ci"), Some("ci"), None, None]);
}

#[tokio::test]
async fn what_a_host_left_a_week_ago_is_held_as_stale() {
    let (one, two) = two_hosts().await;
    let ticket = one.file("Paint the fence").await;
    two.clock.set(two.clock.now() + seconds(7 * 24 * 3600));
    alone_for(&two, 60).await;
    assert_eq!((two.state(&ticket).await, two.ticket(&ticket).await.host), ("stale".into(), None));
}
