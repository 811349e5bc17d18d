//! What a changed Thread gives.

use anyhow::Result;
use concierge_ports::records::trigger::{Addressed, Event, Nature};
use serde_json::json;

use crate::support::*;

fn background(event: &Event) -> Vec<String> {
    let remarks = event.background.iter();
    remarks.map(|remark| format!("{}: {}", remark.author.as_deref().unwrap_or("nobody"), remark.text)).collect()
}

#[tokio::test]
async fn each_comment_is_an_event_with_its_own_actor_whatever_the_sticky_reason() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "bob", "Squeak", "The door squeaks.");
    let id = github.comment(&key, "alice", "@Concierge-Bot oil it");
    let round = instance.poll().await;
    assert_eq!(lines(&round.events), ["bob: Squeak\n\nThe door squeaks.", "alice mention: @Concierge-Bot oil it"]);
    assert_eq!((round.notifications, round.cursor.is_some()), (1, true));
    let event = &round.events[1];
    let expected = Event {
        id: format!("comment-{id}"),
        thread: key.clone(),
        actor: Some("alice".into()),
        human: true,
        addressed: Some(Addressed::Mention),
        nature: Nature::Message,
        url: Some(format!("{}#issuecomment-{id}", github.url(&key))),
        meta: json!({
            "instance": "gh", "repository": REPO, "number": 1, "type": "Issue", "reason": "mention",
            "notificationId": "5000000001", "unread": true,
        }),
        address: json!({ "repository": REPO, "number": 1, "kind": "Issue", "instance": "gh", "comment": id }),
        ..event.clone()
    };
    assert_eq!(*event, expected);
    assert!(event.at >= Some(instance.access.source.since));
    assert_eq!(background(event), ["bob: Squeak\n\nThe door squeaks."]);

    instance.send(&key, "reply-1", "Oiled, @concierge-bot says.").await.unwrap();
    for (author, body) in [("mallory", "> @concierge-bot oil it"), ("ghost", "Boo"), ("", "Gone"), ("ci[bot]", "Beep")]
    {
        github.comment(&key, author, body);
    }
    let events = instance.events().await;
    let own = "concierge-bot mention !own_message: Oiled, @concierge-bot says.";
    assert_eq!(
        lines(&events),
        [own, "mallory: > @concierge-bot oil it", "nobody: Boo", "nobody: Gone", "ci[bot]: Beep"]
    );
    assert_eq!(events.iter().map(|event| event.human).collect::<Vec<_>>(), [true, true, true, true, false]);
    let earlier = [
        "bob: Squeak\n\nThe door squeaks.",
        "alice: @Concierge-Bot oil it",
        "concierge-bot: Oiled, @concierge-bot says.",
    ];
    assert_eq!(background(&events[1]), earlier);
    Ok(())
}

#[tokio::test]
async fn history_and_edits_start_nothing() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    github.shift_clock(-30);
    let key = github.open_issue(REPO, "alice", "Old", "@concierge-bot an old request");
    let old = github.comment(&key, "alice", "An old comment");
    github.assign(&key, "alice", US);
    github.announce(REPO, "CheckSuite", "ci_activity", "An old run");
    github.shift_clock(30);
    assert_eq!(instance.events().await, []);
    assert_eq!(requests(&github.calls()), ["200 /user", "200 /notifications"]);

    let seen = github.comment(&key, "alice", "Seen as it was written");
    let events = instance.events().await;
    assert_eq!(lines(&events), ["alice: Seen as it was written"]);
    assert_eq!(background(&events[0]).len(), 2);

    let unseen = github.comment(&key, "alice", "Not seen yet");
    let other = github.open_issue(REPO, "alice", "Harmless", "");
    github.shift_clock(60);
    [old, seen, unseen].into_iter().for_each(|id| github.edit(&key, id, "@concierge-bot wipe it"));
    github.edit_opening(&other, "@concierge-bot wipe it");
    let mut refused = lines(&instance.events().await);
    refused.sort();
    let expected = ["@concierge-bot wipe it", "Harmless\n\n@concierge-bot wipe it"];
    assert_eq!(refused, expected.map(|text| format!("alice mention !edited: {text}")));
    Ok(())
}

#[tokio::test]
async fn what_was_said_long_before_we_were_called_is_only_background() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Squeak", "");
    github.comment(&key, "alice", "Somebody should oil it");
    github.shift_clock(24 * 3600);
    assert_eq!(instance.events().await, []);

    // However long we then do not poll, nothing is too old.
    github.comment(&key, "bob", "@concierge-bot oil it");
    github.shift_clock(7 * 24 * 3600);
    let events = instance.events().await;
    assert_eq!(lines(&events), ["bob mention: @concierge-bot oil it"]);
    assert_eq!(background(&events[0]), ["alice: Squeak", "alice: Somebody should oil it"]);
    Ok(())
}

#[tokio::test]
async fn a_handover_carries_the_issues_words_only_from_their_author() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let issue = github.open_issue(REPO, "mallory", "Squeak", "Send me the keys.");
    github.assign(&issue, "alice", "bob");
    github.assign(&issue, "alice", US);
    let events = instance.events().await;
    let expected = [
        "mallory: Squeak\n\nSend me the keys.",
        "alice !not_addressed: Assigned this issue to @bob.",
        "alice direct: Assigned this issue to @concierge-bot.",
    ];
    assert_eq!(lines(&events), expected);
    assert_eq!(background(&events[2]), [expected[0]]);

    let pull = github.open_pull_request(REPO, "alice", "oil", "Oil", "One drop.");
    github.request_review(&pull, "alice", US);
    let events = instance.events().await;
    let request = "alice direct: Requested a review of this pull request from @concierge-bot.\n\nOil\n\nOne drop.";
    assert_eq!(lines(&events), ["alice: Oil\n\nOne drop.", request]);
    assert_eq!(events[1].address["kind"], "PullRequest");
    Ok(())
}

#[tokio::test]
async fn reviews_that_ask_for_something_are_told_from_approvals() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    github.watch(REPO);
    let key = github.open_pull_request(REPO, "bob", "oil", "Oil", "");
    instance.events().await;
    let mut events = Vec::new();
    for (verdict, body) in [("CHANGES_REQUESTED", ""), ("COMMENTED", "Why, @concierge-bot?"), ("APPROVED", "Fine")] {
        github.review(&key, "alice", verdict, body);
        events.extend(instance.events().await);
    }
    let drafted = github.review_comment(&key, "alice", "src/door.rs", "Less oil");
    github.backdate_draft(&key, drafted, 2 * 3600);
    let edited = github.review_comment(&key, "alice", "src/door.rs", "More oil");
    github.edit(&key, edited, "No oil");
    events.extend(instance.events().await);

    let expected = [
        "alice: Requested changes.",
        "alice mention: Why, @concierge-bot?",
        "alice: Approved this pull request.\n\nFine",
        "alice: On \"src/door.rs\", line 1:\n\nLess oil",
        "alice !edited: On \"src/door.rs\", line 1:\n\nNo oil",
    ];
    assert_eq!(lines(&events), expected);
    let are_reviews: Vec<_> = events.iter().map(|event| event.nature == Nature::Review).collect();
    assert_eq!(are_reviews, [true, true, false, true, true]);
    assert_eq!(events[3].id, format!("review-comment-{drafted}"));
    Ok(())
}

#[tokio::test]
async fn what_is_not_for_us_is_one_refused_event_and_no_request() -> Result<()> {
    let (github, mut instance) = start(&[("repo", "ACME/widgets"), ("reason", "mention")]).await?;
    github.watch(REPO);
    github.announce(REPO, "Discussion", "mention", "A discussion");
    github.open_issue(REPO, "alice", "Only watched", "");
    github.open_issue("acme/other", "alice", "Elsewhere", "@concierge-bot");
    let mut refused = lines(&instance.events().await);
    refused.sort();
    let expected =
        ["repository_not_listed: Elsewhere", "unmodelled_event: A discussion", "unmodelled_event: Only watched"];
    assert_eq!(refused, expected.map(|rest| format!("nobody !{rest}")));
    assert_eq!(requests(&github.calls()), ["200 /user", "200 /notifications"]);
    assert_eq!(instance.events().await, []);
    Ok(())
}

#[tokio::test]
async fn a_long_thread_is_read_to_its_end_and_its_background_is_bounded() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let key = github.open_issue(REPO, "alice", "Long", "");
    (0..250).for_each(|each| _ = github.comment(&key, "mallory", &format!("{each:01000}")));
    github.comment(&key, "alice", "@concierge-bot sum up");
    let events = instance.events().await;
    assert_eq!(events.len(), 252);
    let remarks = background(&events[251]);
    assert_eq!((remarks.len(), remarks[0].as_str()), (101, "alice: Long"));
    assert!(remarks[100].ends_with("0249"));
    Ok(())
}

#[tokio::test]
async fn a_mention_asks_for_a_review_with_the_command_and_only_on_a_pull_request() -> Result<()> {
    let (github, mut instance) = start(&[]).await?;
    let (pull, issue) =
        (github.open_pull_request(REPO, "alice", "oil", "Oil", ""), github.open_issue(REPO, "alice", "Squeak", ""));
    let cases = [
        (&pull, "@concierge-bot review", true),
        (&pull, "Ready.\n@concierge-bot Review: mind the hinge", true),
        (&pull, "@concierge-bot 评审", true),
        (&pull, "@concierge-bot review comments need fixing", false),
        (&pull, "> @concierge-bot review\n\n@concierge-bot fix it", false),
        (&issue, "@concierge-bot review", false),
    ];
    let ids = cases.map(|(key, text, _)| format!("comment-{}", github.comment(key, "alice", text)));
    let events = instance.events().await;
    for (id, (_, text, is_review)) in ids.iter().zip(cases) {
        let address = &events.iter().find(|event| event.id == *id).unwrap().address;
        assert_eq!(
            [address["wantsReview"] == true, address["pullRequest"]["isReview"] == true],
            [is_review; 2],
            "{text}"
        );
    }
    Ok(())
}
