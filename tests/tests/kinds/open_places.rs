//! A Source that lists no place answers only where outsiders cannot read, or where the operator has said so.

use concierge_ports::inbound::commands::NewSource;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::report::ReportState;
use concierge_testkit::{GitHubMock, SlackMock};
use concierge_tests::{FakeSession, new_source};

use crate::FarSide;
use crate::rig::{ID, Rig, flags};

/// Adds the Source again without `--repo` or `--channel`, which has it polled at once.
async fn catch_up<F: FarSide>(rig: &Rig<F>) {
    let mut given = rig.far.flags();
    given.retain(|(name, _)| !["repo", "channel"].contains(name));
    let source = NewSource { flags: flags(&given), ..new_source(rig.far.kind().name(), ID, &["alice"]) };
    rig.world.core.add_source(&source).await.unwrap();
    rig.world.settle().await;
}

async fn answer_the_latest<F: FarSide>(rig: &Rig<F>) {
    catch_up(rig).await;
    rig.finish(&rig.tickets().await[0].id, "The answer").await;
}

/// The operator has heard the result and the command, and that posts it.
async fn is_kept_until_allowed<F: FarSide>(rig: &mut Rig<F>, thread: &str, place: &str, why: &str) {
    assert_eq!(rig.far.replies(thread), [""; 0]);
    rig.world.restart().await;
    let command = format!("`concierge source answer-in {ID} {place}`");
    let alert = rig.world.ports.store.alerts().await.unwrap().pop().unwrap().detail.english();
    let notice = rig.world.heard("concierge-router").await.pop().unwrap();
    assert_eq!((&notice["kind"], &notice["summary"]), (&"not_posted".into(), &"The answer".into()));
    for told in [alert, notice.to_string()] {
        assert!([&command, why, "The answer"].iter().all(|words| told.contains(words)), "{told}");
    }

    assert_eq!(rig.world.core.answer_in(&ID.into(), "some/other").await.unwrap(), []);
    let refusal = rig.world.core.answer_in(&ID.into(), "https://me:hunter2@host/a/b").await.unwrap_err().to_string();
    assert!(refusal.contains("owner/name") && !refusal.contains("hunter2"), "{refusal}");
    assert_eq!(rig.world.core.answer_in(&ID.into(), &place.to_lowercase()).await.unwrap().len(), 1);
    rig.world.settle().await;
    assert!(matches!(&rig.far.replies(thread)[..], [only] if only.starts_with("The answer")));
    assert_eq!(rig.world.alerts().await, [""; 0]);
}

#[tokio::test]
async fn on_github_that_is_a_project_or_a_private_repository() {
    let mut rig = Rig::<GitHubMock>::start().await;
    rig.far.keep_answers();
    rig.world
        .settings
        .projects
        .insert("site".into(), Project { github: Some("Acme/Site".into()), ..Project::default() });
    rig.world.restart().await;
    rig.far.set_private("acme/plans", true);
    for repository in ["acme/plans", "acme/site"] {
        let thread = rig.far.open_issue(repository, "alice", "An issue", "@concierge-bot look");
        answer_the_latest(&rig).await;
        assert_eq!(rig.far.replies(&thread).len(), 1, "{repository}");
    }

    let (reactions, thread) =
        (rig.far.reactions(), rig.far.open_issue("mallory/bait", "alice", "An issue", "@concierge-bot look"));
    answer_the_latest(&rig).await;
    assert_eq!((rig.far.statuses(&thread), rig.far.reactions()), (vec![], reactions));
    is_kept_until_allowed(&mut rig, &thread, "mallory/bait", "is a public repository").await;
    rig.far.validate_answers().unwrap();
}

#[tokio::test]
async fn a_repository_that_turns_public_or_cannot_be_looked_up_gets_no_answer() {
    let rig = Rig::<GitHubMock>::start().await;
    rig.far.set_private("acme/plans", true);
    let thread = rig.far.open_issue("acme/plans", "alice", "An issue", "@concierge-bot look");
    catch_up(&rig).await;
    let ticket = rig.tickets().await.remove(0).id;
    rig.far.set_private("acme/plans", false);
    rig.far.fail("GET", 502);
    rig.world.worker(&ticket, FakeSession::step);
    rig.world.report(&ticket, ReportState::Blocked, "Which plan?").await.unwrap();
    assert_eq!(rig.last_reply().await.state.to_string(), "pending");

    rig.far.heal();
    rig.world.core.retry_delivery(&rig.last_reply().await.id).await.unwrap();
    rig.world.settle().await;
    assert_eq!((rig.far.replies(&thread), rig.world.alerts().await), (vec![], vec!["not-posted".into()]));
}

#[tokio::test]
async fn on_slack_that_is_a_conversation_within_our_organisation() {
    let mut rig = Rig::<SlackMock>::start().await;
    rig.far.share("C3", &["is_shared", "is_org_shared"]);
    for channel in ["C2", "C3", "D1"] {
        let thread = rig.far.say(channel, "ALICE", "<@U0BOT> look", &[]);
        answer_the_latest(&rig).await;
        assert_eq!(rig.far.replies(&thread), ["The answer"], "{channel}");
    }
    let connected = ["is_shared", "is_ext_shared"];
    for (channel, sharing) in [("C4", &connected[..]), ("C5", &["is_pending_ext_shared"]), ("D2", &connected)] {
        rig.far.share(channel, sharing);
        let thread = rig.far.say(channel, "ALICE", "<@U0BOT> look", &[]);
        answer_the_latest(&rig).await;
        assert!(rig.far.statuses(&thread).is_empty() && !rig.far.has_reaction(&thread));
        is_kept_until_allowed(&mut rig, &thread, channel, "is shared with another organisation").await;
    }
}

#[tokio::test]
async fn a_shared_channel_that_is_listed_is_answered() {
    let rig = Rig::<SlackMock>::start().await;
    rig.far.share("C1", &["is_shared", "is_ext_shared"]);
    let (thread, ticket) = rig.request("Look").await;
    rig.finish(&ticket, "The answer").await;
    assert_eq!(rig.far.replies(&thread), ["The answer"]);
}
