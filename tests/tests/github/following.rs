//! Threads that we follow: their news, their end and their checks.

use anyhow::Result;
use concierge_ports::outbound::source_kind::{Scope, SourceKind};
use concierge_ports::records::trigger::{ClosureOutcome, Nature};

use crate::support::*;

const FIRST: &str = "1111111111111111111111111111111111111111";
const SECOND: &str = "2222222222222222222222222222222222222222";

#[tokio::test]
async fn a_followed_thread_is_read_unannounced_and_costs_no_quota_while_it_is_quiet() -> Result<()> {
    let (github, mut instance) = start(&[("reason", "assign")]).await?;
    let silent = github.open_pull_request(REPO, "bob", "oil", "Never announced", "");
    let unlisted = github.open_issue(REPO, "bob", "Announced as a mention", "@concierge-bot");
    instance.follow(&silent, Some(FIRST));
    instance.follow(&unlisted, None);
    github.shift_clock(2);
    assert_eq!(threads(&instance.events().await).len(), 2);

    github.take_calls();
    assert_eq!(instance.events().await, []);
    assert_eq!(github.take_calls().iter().map(|call| call.status).collect::<Vec<_>>(), [304; 8]);

    github.comment(&unlisted, "alice", "A comment");
    assert_eq!(lines(&instance.events().await), ["alice: A comment"]);
    // Two in one second leave the pull request's own time as it was.
    for body in ["One", "Two"] {
        github.review(&silent, "alice", "COMMENTED", body);
        assert_eq!(lines(&instance.events().await), [format!("alice: {body}")]);
    }
    Ok(())
}

#[tokio::test]
async fn a_followed_key_keeps_its_spelling_through_letter_case_and_a_rename() -> Result<()> {
    for listed in [&[("repo", REPO)][..], &[]] {
        let (github, mut instance) = start(listed).await?;
        let key = github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
        let followed = "ACME/Widgets#1";
        instance.follow(followed, None);
        let mut events = instance.events().await;
        github.rename(REPO, "acme/gadgets");
        github.comment(&key, "alice", "After the rename");
        events.extend(instance.events().await);
        assert_eq!(events.iter().map(|event| event.thread.as_str()).collect::<Vec<_>>(), [followed; 2]);
        assert_eq!(instance.kind.scope(&instance.access.source, &events[1].address), Scope::All);

        instance.send(followed, "reply-1", "Oiled").await.unwrap();
        assert_eq!(github.replies(&key).len(), 1);
    }
    Ok(())
}

#[tokio::test]
async fn only_a_closed_pull_request_is_a_closure() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let [merged, closed, hidden, open] =
        ["a", "b", "c", "d"].map(|name| github.open_pull_request(REPO, US, name, name, ""));
    let issue = github.open_issue(REPO, US, "An issue", "");
    [&merged, &closed, &hidden, &open, &issue].into_iter().for_each(|key| instance.follow(key, None));
    assert_eq!(instance.poll().await.closures, []);

    github.comment(&merged, "alice", "Thanks");
    github.merge(&merged, "alice");
    github.close(&closed, "alice");
    github.close(&issue, "alice");
    github.hide(&hidden);
    github.shift_clock(2);
    let round = instance.poll().await;
    let mut closures: Vec<_> = round.closures.into_iter().map(|closure| (closure.thread, closure.outcome)).collect();
    closures.sort();
    assert_eq!(closures, [(merged, ClosureOutcome::Merged), (closed, ClosureOutcome::Closed)]);
    assert_eq!(lines(&round.events), ["alice: Thanks", "alice direct: Closed this issue."]);
    assert_eq!(round.problem.map(|why| why.english()), Some(format!("{hidden}: GitHub answered 404: Not Found")));

    assert_eq!(instance.poll().await.closures.len(), 2, "for as long as they are followed");

    // A closure whose last request failed is not taken as known.
    instance.followed.retain(|followed| followed.thread == hidden);
    github.reveal(&hidden);
    github.merge(&hidden, "alice");
    github.fail("/pulls/3?", 502);
    assert_eq!(instance.poll().await.closures, []);
    github.heal();
    assert_eq!(instance.poll().await.closures[0].thread, hidden);
    Ok(())
}

#[tokio::test]
async fn news_outlives_a_following_that_ends_before_it_was_read() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "@concierge-bot");
    instance.follow(&key, None);
    instance.events().await;
    github.comment(&key, "alice", "@concierge-bot one more thing");
    github.shift_clock(2);
    github.fail("/issues/1", 500);
    assert_eq!(instance.poll().await.events, []);

    github.heal();
    instance.followed.clear();
    assert_eq!(lines(&instance.events().await), ["alice mention: @concierge-bot one more thing"]);
    Ok(())
}

#[tokio::test]
async fn a_failed_commit_is_one_event_that_names_each_failed_run() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_pull_request(REPO, US, "oil", "Oil", "");
    instance.follow(&key, Some(FIRST));
    instance.events().await;
    github.check_run(FIRST, "docs", Some("success"), "Fine");
    github.check_run(FIRST, "deploy", Some("cancelled"), "");
    assert_eq!(instance.events().await, []);
    github.check_run(FIRST, "lint", Some("failure"), &format!("Unused oil{}", "!".repeat(100_000)));
    github.check_run(FIRST, "tests", None, "");
    assert_eq!(instance.events().await, [], "it waits for the run that is left");

    github.check_run(FIRST, "tests", Some("timed_out"), "The door test hung");
    let [event] = instance.events().await.try_into().unwrap();
    assert_eq!(
        (event.id, event.thread, event.actor, event.human),
        (format!("check-{FIRST}"), key.clone(), None, false)
    );
    assert_eq!(event.nature, Nature::FailedCheck { commit: FIRST.into() });
    ["lint, tests\n", "Unused oil", "The door test hung"].iter().for_each(|part| assert_holds(&event.text, part));
    assert!(!event.text.contains("docs") && event.text.len() < 5000);
    github.take_calls();
    assert_eq!(instance.events().await, []);
    assert!(github.calls().iter().all(|call| !call.path.contains("check-runs")));

    instance.follow(&key, Some(SECOND));
    github.check_run(SECOND, "lint", Some("failure"), "");
    github.check_run(SECOND, "stuck", None, "");
    assert_eq!(instance.events().await, []);
    github.shift_clock(1800);
    assert_eq!(instance.events().await[0].nature, Nature::FailedCheck { commit: SECOND.into() });
    Ok(())
}

#[tokio::test]
async fn a_workflow_that_fails_to_start_is_a_failed_check() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_pull_request(REPO, US, "oil", "Oil", "");
    for (commit, conclusion) in [(FIRST, "startup_failure"), (SECOND, "failure")] {
        instance.follow(&key, Some(commit));
        instance.events().await;
        github.jobless_run(commit, 7, Some(conclusion));
        let [event] = instance.events().await.try_into().unwrap();
        assert_eq!(event.nature, Nature::FailedCheck { commit: commit.into() });
        assert_holds(&event.text, ".github/workflows/ci.yml has run no job");
    }
    Ok(())
}

#[tokio::test]
async fn checks_that_cannot_be_read_do_not_hold_back_comments() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_pull_request(REPO, "alice", "oil", "Oil", "");
    instance.follow(&key, Some(FIRST));
    github.fail("check-runs", 403);
    let round = instance.poll().await;
    assert_eq!(lines(&round.events), ["alice: Oil"]);
    assert_holds(&round.problem.unwrap().english(), "403");
    Ok(())
}
