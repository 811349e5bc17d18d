//! Paging, conditional requests, and rounds that go wrong.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use concierge_ports::outbound::source_kind::SourceKind;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn every_page_is_read_once_and_the_checkpoint_then_shrinks() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let keys = open_many(&github, 120);
    github.shift_clock(2);
    let round = instance.poll().await;
    assert_eq!((threads(&round.events), round.notifications), (HashSet::from_iter(keys.clone()), 120));
    assert_eq!(github.take_calls().iter().filter(|call| call.path == "/notifications").count(), 3);

    assert_eq!(instance.events().await, []);
    assert_eq!(requests(&github.take_calls()), ["304 /notifications"]);

    github.comment(&keys[7], "alice", "One more");
    assert_eq!(lines(&instance.events().await), ["alice: One more"]);
    assert_eq!(github.calls().iter().filter(|call| call.path != "/notifications").count(), 3);

    github.shift_clock(600);
    let checkpoint = instance.poll().await.checkpoint.to_string();
    assert!(checkpoint.len() < 300, "{checkpoint}");
    Ok(())
}

#[tokio::test]
async fn a_change_in_the_second_of_a_poll_or_one_that_is_announced_late_is_not_missed() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    instance.events().await;
    for each in 0..10 {
        github.comment(&key, "alice", &each.to_string());
        assert_eq!(lines(&instance.events().await), [format!("alice: {each}")]);
    }
    github.shift_clock(600);
    instance.events().await;
    github.shift_clock(-120);
    github.comment(&key, "alice", "Late");
    github.shift_clock(120);
    assert_eq!(lines(&instance.events().await), ["alice: Late"]);
    Ok(())
}

#[tokio::test]
async fn the_wait_is_the_longer_of_ours_and_githubs() -> Result<()> {
    let (github, mut instance) = start(&[("poll-seconds", "20")]).await?;
    github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    github.shift_clock(2);
    assert_eq!(instance.poll().await.wait, Duration::from_secs(20));
    github.set_poll_interval(90);
    assert_eq!(instance.poll().await.wait, Duration::from_secs(90), "a 304 has it too");
    github.fail("/notifications", 503);
    assert_eq!(instance.poll().await.wait, Duration::from_secs(90));
    Ok(())
}

#[tokio::test]
async fn a_round_that_was_not_stored_or_a_damaged_checkpoint_gives_the_same_events() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    open_many(&github, 3);
    let lost = instance.kind.poll(&instance.access, &[]).await;
    instance.access.source.polling.checkpoint = json!({ "pending": "junk" });
    assert_eq!((lost.events.len(), &lost.events), (3, &instance.events().await));
    Ok(())
}

#[tokio::test]
async fn a_failed_page_loses_nothing_and_the_pages_before_it_are_used() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    open_many(&github, 70);
    github.shift_clock(3600);
    github.fail("&page=2", 502);
    let round = instance.poll().await;
    assert_eq!(
        (round.events.len(), round.problem.map(|why| why.english())),
        (50, Some("notifications: GitHub answered 502: Bad Gateway".into()))
    );
    github.open_issue(REPO, "alice", "Fresh", "@concierge-bot");
    assert_eq!(instance.poll().await.events.len(), 1);
    github.heal();
    assert_eq!(instance.events().await.len(), 20);
    Ok(())
}

#[tokio::test]
async fn threads_that_always_fail_block_no_others_and_are_read_once_they_work() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let broken: Vec<_> =
        (0..8).map(|_| github.open_issue("acme/broken", "alice", "Broken", "@concierge-bot")).collect();
    github.fail("acme/broken", 500);
    github.shift_clock(2);
    let sound = open_many(&github, 3);
    github.shift_clock(2);
    let (first, second) = (instance.poll().await, instance.poll().await);
    assert_holds(&first.problem.unwrap().english(), "GitHub answered 500");
    assert_eq!(threads(&[first.events, second.events].concat()), HashSet::from_iter(sound));

    github.shift_clock(3 * 3600);
    instance.poll().await;
    github.heal();
    github.shift_clock(3 * 3600);
    assert_eq!(threads(&instance.events().await), HashSet::from_iter(broken));
    Ok(())
}

#[tokio::test]
async fn an_unreadable_thread_is_tried_ever_less_often_and_at_last_given_up_in_plain_sight() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let [hidden, deleted] =
        ["Hidden", "Deleted"].map(|title| github.open_issue(REPO, "alice", title, "@concierge-bot"));
    github.hide(&hidden);
    github.delete(&deleted);
    github.shift_clock(2);
    assert_eq!(lines(&instance.poll().await.events), ["nobody !unreadable: Deleted"]);
    for _ in 0..10 {
        instance.poll().await;
    }
    assert_eq!(github.calls().iter().filter(|call| call.status == 404).count(), 3);

    let mut events = Vec::new();
    for _ in 0..36 {
        github.shift_clock(3600);
        events.extend(instance.poll().await.events);
    }
    assert_eq!(lines(&events), ["nobody !unreadable: Hidden"]);
    assert_eq!(instance.poll().await.checkpoint["pending"], json!([]));
    Ok(())
}

#[tokio::test]
async fn a_backlog_longer_than_the_queue_is_read_over_several_rounds() -> Result<()> {
    let (github, mut instance) = start(&[("repo", REPO)]).await?;
    let oldest = github.open_issue(REPO, "alice", "Oldest", "@concierge-bot");
    (0..560).for_each(|each| github.announce(REPO, "CheckSuite", "ci_activity", &each.to_string()));
    github.shift_clock(2);
    assert_eq!(instance.events().await.len(), 500);
    // This pushes every entry one place down the list while the pass is half done.
    let newest = github.open_issue(REPO, "alice", "Newest", "@concierge-bot");
    github.shift_clock(3600);
    let rest = [instance.events().await, instance.events().await].concat();
    assert_eq!((rest.len(), threads(&rest)), (62, HashSet::from([oldest, newest])));
    Ok(())
}
