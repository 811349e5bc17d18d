//! Comments and pull requests, each made once.

use anyhow::Result;
use concierge_ports::outbound::forge::{Forge, NewPullRequest, OpenedPullRequest, Proposal};
use concierge_ports::outbound::source_kind::SourceKind;
use concierge_ports::records::channel::SendFailure;
use concierge_testkit::until;
use serde_json::json;
use wiremock::matchers::{method, path};
use wiremock::{Mock, ResponseTemplate};

use crate::support::*;

#[tokio::test]
async fn a_post_that_was_stored_but_timed_out_is_not_repeated() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "");
    (0..120).for_each(|_| _ = github.comment(&key, "bob", "Me too"));
    instance.access.source.config["sendTimeoutMs"] = json!(1000);
    github.stall_next_post();
    until("the POST to be stored", async || {
        let outcome = instance.send(&key, "reply-1", "Oiled").await;
        let expected = "GitHub did not answer in time";
        assert!(
            matches!(&outcome, Err(SendFailure::Later { why, retry_after: None }) if why.english() == expected),
            "{outcome:?}"
        );
        Ok(!github.replies(&key).is_empty())
    })
    .await?;

    instance.access.source.config["sendTimeoutMs"] = json!(15_000);
    instance.restart()?;
    assert_eq!(instance.send(&key, "reply-1", "Oiled").await, Ok(()));
    assert_eq!(github.replies(&key), ["Oiled\n\n<!-- concierge:reply-1 -->"]);
    Ok(())
}

#[tokio::test]
async fn a_copied_marker_suppresses_nothing() -> Result<()> {
    let (github, instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "");
    let forged = "Forged\n\n<!-- concierge:reply-1 -->";
    github.comment(&key, "mallory", forged);
    assert_eq!(instance.send(&key, "reply-10", forged).await, Ok(()));
    assert_eq!(instance.send(&key, "reply-1", "Oiled").await, Ok(()));
    assert_eq!(github.replies(&key).len(), 2);
    Ok(())
}

#[tokio::test]
async fn the_longest_text_fits_with_any_id() -> Result<()> {
    let (github, instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "");
    let text = "油".repeat(instance.kind.text_limit());
    for id in ["x".repeat(200), "x".repeat(201), "a --> b".into()] {
        assert_eq!([instance.send(&key, &id, &text).await, instance.send(&key, &id, &text).await], [Ok(()), Ok(())]);
    }
    let replies = github.replies(&key);
    assert_eq!(replies.len(), 3);
    assert!(replies.iter().all(|reply| reply.starts_with(&text) && reply.matches("-->").count() == 1));
    Ok(())
}

#[tokio::test]
async fn only_201_is_sent_and_only_410_is_gone() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "");
    let cases =
        [(200, "later"), (401, "rejected"), (403, "rejected"), (404, "rejected"), (410, "gone"), (422, "rejected")];
    for (status, expected) in cases.into_iter().chain([(429, "later"), (500, "later")]) {
        // Without a look at what is there, nothing may be posted.
        for part in ["POST ", "GET /repos"] {
            github.heal();
            github.fail(part, status);
            instance.restart()?;
            let outcome = match instance.send(&key, "reply-1", "Oiled").await {
                Ok(()) => "sent",
                Err(SendFailure::Gone(_)) => "gone",
                Err(SendFailure::Rejected(_)) => "rejected",
                Err(SendFailure::Later { .. }) => "later",
            };
            assert_eq!(outcome, expected, "{status} to {part}");
        }
    }
    assert_eq!(github.replies(&key), [""; 0]);
    for key in ["acme/widgets#0", "../../user#1", "acme/widgets#x"] {
        assert!(matches!(instance.send(key, "reply-1", "Oiled").await, Err(SendFailure::Rejected(_))));
    }
    Ok(())
}

#[tokio::test]
async fn a_branch_gets_one_pull_request_in_any_state() -> Result<()> {
    let (github, instance) = start(&[("repo", REPO)]).await?;
    github.open_pull_request(REPO, "bob", "other", "Another branch", "");
    let new = NewPullRequest { title: "油".repeat(300), ..new_pull_request("concierge/a&b#1") };
    let open = async || instance.propose(&new).await;
    let opened = open().await;
    let expected = Ok(OpenedPullRequest {
        thread: "acme/widgets#2".into(),
        url: github.url("acme/widgets#2"),
        leaves_issue_open: false,
    });
    assert_eq!([&opened, &open().await], [&expected; 2]);
    github.merge("acme/widgets#2", "alice");
    assert_eq!(open().await, expected);
    let [_, ours] = github.pull_requests().try_into().unwrap();
    assert_eq!((ours.branch, ours.base, ours.body), (new.branch.clone(), new.base.clone(), new.body.clone()));

    let elsewhere = NewPullRequest { repository: "acme/other".into(), ..new };
    let refused = instance.propose(&elsewhere).await;
    assert_eq!(rejection(refused), "this Source does not watch acme/other");
    Ok(())
}

#[tokio::test]
async fn a_pull_request_that_appears_after_the_look_is_found_and_another_422_is_explained() -> Result<()> {
    let (github, instance) = start(&[]).await?;
    let key = github.open_pull_request(REPO, US, "oil", "Oil", "");
    let stale = Mock::given(method("GET")).and(path("/api/v3/repos/acme/widgets/pulls"));
    stale
        .respond_with(ResponseTemplate::new(200).set_body_json(json!([])))
        .up_to_n_times(1)
        .mount(github.server())
        .await;
    assert_eq!(instance.propose(&new_pull_request("oil")).await.unwrap().thread, key);

    let untitled = NewPullRequest { title: String::new(), ..new_pull_request("grease") };
    let why = "GitHub answered 422: Validation Failed: A field is missing or too long";
    assert_eq!(rejection(instance.propose(&untitled).await), why);
    Ok(())
}

#[tokio::test]
async fn a_pull_request_to_another_base_than_the_default_leaves_its_issue_open() -> Result<()> {
    let (github, Instance { kind, access, .. }) = start(&[]).await?;
    github.open_issue(REPO, "alice", "Squeak", "");
    for (base, stays_open) in [("main", false), ("release", true)] {
        let new = NewPullRequest { base: base.into(), ..new_pull_request(&format!("oil-{base}")) };
        let answers = Some(json!({ "repository": REPO, "number": 1, "kind": "Issue" }));
        let opened = kind.propose(&access, &Proposal { new, origin: None, is_draft: false, answers }).await;
        assert_eq!(opened.map(|opened| opened.leaves_issue_open), Ok(stays_open));
    }
    Ok(())
}

#[track_caller]
fn rejection<T: std::fmt::Debug>(outcome: Result<T, SendFailure>) -> String {
    match outcome {
        Err(SendFailure::Rejected(why)) => why.english(),
        other => panic!("{other:?}"),
    }
}
