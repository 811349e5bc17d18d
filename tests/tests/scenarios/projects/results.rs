//! The diff and the check's log in a result.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::ControlAction::Cancel;
use concierge_ports::outbound::checks::{Contraband, Withheld};
use concierge_ports::outbound::workspace::Workspace;
use concierge_ports::store::traits::ContentStore;
use serde_json::json;

use super::*;
use crate::minutes;
use crate::results::{paths, read};

#[tokio::test]
async fn a_checked_result_has_its_diff_its_log_and_what_was_meant_for_the_operator() {
    let world = world(3).await;
    let ticket = file(&world, on("tool", "Paint")).await;
    world.directories.write(&ticket, "src/main.rs");
    world.directories.write(&ticket, ".for-operator/why.md");
    assert!(read(&world, format!("diff:{ticket}")).await.contains("No commit of its has passed the check yet"));
    claim(&world, &ticket, "c1").await;
    world.directories.remove(&ticket).await.unwrap();
    world.repositories.checks.lock().unwrap().clear();
    world.repositories.unreadable.lock().unwrap().push(String::new());

    assert_eq!(world.heard(ROUTER).await[0]["result"], json!([format!("diff:{ticket}"), format!("check:{ticket}")]));
    assert_eq!(paths(&world, &ticket).await, [".for-operator/why.md"]);
    let diff = read(&world, format!("diff:{ticket}")).await;
    assert_eq!(diff, "1 commit, 0 files changed, base..c1\nc1 Make c1\n\n-base\n+c1\n");
    assert_eq!(read(&world, format!("check:{ticket}")).await, "The check passed on c1.\n\nTesting c1\n");
}

#[tokio::test]
async fn a_question_shows_the_work_so_far_until_it_is_answered() {
    let world = world(3).await;
    let ticket = file(&world, on("tool", "Paint")).await;
    world.repositories.commit(&ticket, "half");
    world.repositories.trees.lock().unwrap().get_mut(&ticket).unwrap().uncommitted.push("todo.rs".into());
    world.report(&ticket, ReportState::Blocked, "Red or blue?").await.unwrap();
    assert!(read(&world, format!("diff:{ticket}")).await.contains("+half-so-far\n"));

    world.send(&ticket, "Blue").await;
    assert!(!read(&world, format!("diff:{ticket}")).await.contains("half"));

    // The next question shows neither what may not leave the clone, nor the diff of the last one.
    world.worker(&ticket, |session| session.step());
    world.repositories.commit(&ticket, "leak");
    let key = Withheld { file: Some("deploy.pem".into()), what: Contraband::PrivateKey };
    world.repositories.withheld.lock().unwrap().insert("leak".into(), key);
    world.report(&ticket, ReportState::Blocked, "Which blue?").await.unwrap();
    assert_eq!(world.state(&ticket).await, "answer");
    assert!(!read(&world, format!("diff:{ticket}")).await.contains("-so-far"));
}

#[tokio::test]
async fn a_ticket_without_a_commit_says_so() {
    let world = world(3).await;
    let ticket = file(&world, on("tool", "Explain")).await;
    claim(&world, &ticket, "base").await;
    assert!(read(&world, format!("diff:{ticket}")).await.ends_with("has no diff. It made no commit."));
    assert!(read(&world, format!("check:{ticket}")).await.ends_with("No check ran on its commits."));
}

#[tokio::test]
async fn failed_and_cancelled_work_keeps_what_may_leave_its_clone() {
    let world = world(3).await;
    let [failed, cancelled, leaky] = [
        file(&world, on("tool", "Paint")).await,
        file(&world, on("tool", "Mow")).await,
        file(&world, on("tool", "Leak")).await,
    ];
    world.repositories.failing.lock().unwrap().insert("check".into(), "red".into());
    for commit in ["f1", "f2", "f3"] {
        claim(&world, &failed, commit).await;
    }
    world.repositories.commit(&cancelled, "half");
    world.repositories.trees.lock().unwrap().get_mut(&cancelled).unwrap().uncommitted.push("todo.rs".into());
    world.repositories.commit(&leaky, "key");
    let key = Withheld { file: Some("deploy.pem".into()), what: Contraband::PrivateKey };
    world.repositories.withheld.lock().unwrap().insert("key".into(), key);
    for ticket in [&cancelled, &leaky] {
        world.control(&Caller::Operator, Cancel, Some(ticket)).await.unwrap();
    }

    assert_eq!(world.heard(ROUTER).await[0]["result"], json!([format!("diff:{failed}"), format!("check:{failed}")]));
    assert!(read(&world, format!("diff:{failed}")).await.ends_with("+f3\n"));
    assert_eq!(read(&world, format!("check:{failed}")).await, "The check did not pass on f3.\n\nTesting f3\n");
    assert!(read(&world, format!("diff:{cancelled}")).await.ends_with("+half\n"));
    let gap = format!("Not committed, and so only in /state/agent/{cancelled}: todo.rs.");
    assert_eq!(world.core.result(&cancelled).await.unwrap().gaps, [gap]);
    let refusal = read(&world, format!("diff:{leaky}")).await;
    assert!(refusal.starts_with("refused") && refusal.ends_with("deploy.pem holds a private key."), "{refusal}");
}

#[tokio::test]
async fn a_diff_that_fails_is_tried_again_and_in_the_end_costs_only_itself() {
    let world = world(3).await;
    for (commit, mends) in [("c1", true), ("c2", false)] {
        let ticket = file(&world, on("tool", commit)).await;
        world.directories.write(&ticket, ".for-operator/why.md");
        *world.repositories.unreadable.lock().unwrap() = vec![String::new()];
        claim(&world, &ticket, commit).await;
        assert_eq!((world.state(&ticket).await, world.store.result(&ticket).await), ("done".into(), Ok(None)));
        world.repositories.unreadable.lock().unwrap().retain(|_| !mends);
        world.pass(minutes(1)).await;

        let result = world.core.detail(&ticket).await.unwrap().result.unwrap();
        assert_eq!((result.files.len(), result.check.is_some(), result.changes.is_some()), (1, true, mends));
        assert_eq!(result.gaps, Vec::from_iter((!mends).then_some("There is no diff: git says: bad object.")));
    }
}
