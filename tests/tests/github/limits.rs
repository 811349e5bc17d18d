//! Both rate limits, and the gap between writes.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use concierge_ports::records::channel::SendFailure;
use concierge_testkit::until;

use crate::support::*;

fn wait_of(outcome: Result<(), SendFailure>) -> Option<u64> {
    match outcome {
        Err(SendFailure::Later { retry_after, .. }) => retry_after.map(|wait| wait.as_secs_f32().ceil() as u64),
        _ => None,
    }
}

#[tokio::test]
async fn a_small_quota_still_gets_through_everything() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let keys = open_many(&github, 120);
    let mut events = Vec::new();
    // The first two run out between pages, the others within a Thread.
    for quota in [2, 2, 102, 102, 102, 102] {
        github.shift_clock(1000);
        github.set_quota(quota, 900);
        instance.restart()?;
        let round = instance.poll().await;
        events.extend(round.events);
        if events.len() < keys.len() {
            assert_holds(&round.problem.unwrap().english(), "rate limit");
            assert!((800..=900).contains(&round.wait.as_secs()), "{:?}", round.wait);
        }
    }
    assert_eq!(threads(&events), HashSet::from_iter(keys));
    assert!(github.calls().iter().all(|call| call.status != 403), "it stops at the last call of its quota");
    Ok(())
}

#[tokio::test]
async fn a_limit_that_polling_meets_stops_sending_too() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    // The reset is on GitHub's clock, not ours.
    github.shift_clock(-7200);
    github.set_quota(0, 600);
    assert_holds(&instance.poll().await.problem.unwrap().english(), "rate limit");
    assert!(matches!(wait_of(instance.send(&key, "reply-1", "Oiled").await), Some(500..=600)));
    assert_holds(&instance.poll().await.problem.unwrap().english(), "rate limit");
    assert_eq!(requests(&github.calls()), ["403 /user"]);
    Ok(())
}

#[tokio::test]
async fn a_secondary_limit_that_sending_meets_stops_polling_until_it_ends() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    github.limit_secondary(Some(1));
    assert_eq!(wait_of(instance.send(&key, "reply-1", "Oiled").await), Some(1));
    until("the limit to end", async || Ok(instance.poll().await.events.len() == 1)).await?;
    assert!(github.calls().iter().all(|call| !call.ignored_limit));

    github.limit_secondary(None);
    assert_eq!(wait_of(instance.send(&key, "reply-1", "Oiled").await), Some(60));
    Ok(())
}

#[tokio::test]
async fn writes_are_a_second_apart() -> Result<()> {
    let (github, instance) = start(&[]).await?;
    let keys = open_many(&github, 3);
    let sent = futures_util::future::join_all(keys.iter().map(|key| instance.send(key, "reply", "Oiled"))).await;
    assert_eq!(sent, [Ok(()), Ok(()), Ok(())]);
    let writes: Vec<_> = github.calls().into_iter().filter(|call| call.method == "POST").collect();
    assert_eq!(writes.len(), 3);
    assert!(writes.windows(2).all(|pair| pair[1].at - pair[0].at >= Duration::from_secs(1)));
    Ok(())
}
