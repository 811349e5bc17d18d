//! A host is lost while its results are on their way.

use concierge_ports::inbound::tools::ControlAction::{Land, Revert};
use concierge_ports::inbound::tools::{Control, Tools};

use super::*;
use crate::hosts::{alone_for, give_up_host_one, two_hosts_with};

#[tokio::test]
async fn a_ticket_that_has_moved_still_knows_the_landed_result_that_it_builds_on() {
    let (one, two) = two_hosts_with(settings()).await;
    let first = finished(&one, "manual", "a").await;
    let second = file(&one, after(&first)).await;
    order(&one, Land, &first).await;
    alone_for(&two, 60).await;
    claim(&two, &second, "b").await;
    order(&two, Land, &second).await;
    assert_eq!(base(&two).combined[0].landed, ["a"]);
}

#[tokio::test]
async fn the_stand_in_for_a_revert_has_the_diff_that_it_lists() {
    let (one, two) = two_hosts_with(settings()).await;
    let landed = finished(&one, "auto", "a").await;
    let controlled = one.core.control(&session(ROUTER), Control::new(Revert, Some(landed))).await.unwrap();
    let revert = controlled.ticket.unwrap().id;
    while one.ticket(&revert).await.is_open() {
        one.step(Duty::Queue).await.unwrap();
        one.core.perform(&one.step(Duty::Outbox).await.unwrap().jobs[0]).await.unwrap();
    }
    give_up_host_one(&two).await;
    assert!(two.store.result(&revert).await.unwrap().unwrap().manifest.is_stand_in);
    let diff = two.read(&session(ROUTER), &format!("diff:{revert}")).await.unwrap();
    assert!(diff.contains("revert"), "{diff}");
}
