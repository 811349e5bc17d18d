//! Merging a pull request.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use concierge_ports::outbound::forge::{Forge, MergeAnswer, MergeRequest, Mergeability, PullRequestState};
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::landing::LandAs;
use concierge_testkit::{GitHubMock, Rules, process};

use crate::support::*;

pub fn sh(folder: &Path, script: &str) -> Result<String> {
    let add = r#"add() { echo "$2" > "$1"; git add -A; git -c user.name=A -c user.email=a@b commit -qm "$1"; }"#;
    let mut command = Command::new("sh");
    command.args(["-ec", &format!("{add}; {script}")]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    process::output(&mut command).map(|printed| printed.trim().to_owned())
}

#[tokio::test]
async fn only_the_named_commit_is_merged_and_only_as_the_rules_allow() -> Result<()> {
    let (github, Instance { kind, access, .. }) = start(&[("repo", REPO)]).await?;
    let folder = tempfile::tempdir()?;
    let sh = |script: &str| sh(folder.path(), script);
    let head = sh("git init -qb main; add a 1; git switch -qc work; add b 1; git rev-parse HEAD")?;
    github.back_with(REPO, &folder.path().join(".git"));
    let rules = Rules { needs_approval: true, forbids_squash: true, is_strict: true, ..Rules::default() };
    github.protect(REPO, rules.clone());
    let thread = &github.open_pull_request(REPO, US, "work", "Work", "");
    let mergeability = async || match kind.pull_request_state(&access, thread).await {
        Ok(PullRequestState::Open { head: seen, mergeability, .. }) if seen == head.as_str() => mergeability,
        other => panic!("{other:?}"),
    };
    let merge = async |head: &str, method| {
        kind.merge_pull_request(&access, &MergeRequest { thread, head: &head.into(), method }).await
    };
    let refusal = async |head: &str, method| match merge(head, method).await {
        Ok(MergeAnswer::Refused(why)) => why,
        other => panic!("{other:?}"),
    };

    assert!(matches!(mergeability().await, Mergeability::Forbidden(_)));
    assert_holds(&refusal(&head, LandAs::Merge).await.english(), "405: At least 1 approving review");
    github.review(thread, "alice", "APPROVED", "");
    sh("git switch -q main; add c 1; git switch -q --detach")?;
    assert_eq!(mergeability().await, Mergeability::NeedsBase);
    github.protect(REPO, Rules { is_strict: false, ..rules });
    assert_eq!(mergeability().await, Mergeability::Allowed);
    assert_holds(&refusal(&"0".repeat(40), LandAs::Merge).await.english(), "409: Head branch was modified");
    assert_holds(&refusal(&head, LandAs::Squash).await.english(), "Squash merges are not allowed");

    let (merged, commit) = (merge(&head, LandAs::Merge).await, sh("git rev-parse main")?);
    assert_eq!((merged, sh("git rev-parse main^2")?), (Ok(MergeAnswer::Merged(commit.as_str().into())), head.clone()));
    assert_eq!(
        kind.pull_request_state(&access, thread).await,
        Ok(PullRequestState::Merged { head: head.into(), commit: Some(commit.into()) })
    );

    let closed = github.open_pull_request(REPO, US, "other", "Other", "");
    github.close(&closed, "alice");
    assert_eq!(kind.pull_request_state(&access, &closed).await, Ok(PullRequestState::Closed));
    assert!(matches!(kind.pull_request_state(&access, "acme/unwatched#1").await, Err(SendFailure::Rejected(_))));
    Ok(())
}

#[tokio::test]
async fn a_check_that_no_rule_requires_is_waited_for() -> Result<()> {
    let (github, Instance { kind, access, .. }) = start(&[("repo", REPO)]).await?;
    let folder = tempfile::tempdir()?;
    let head = &sh(folder.path(), "git init -qb main; add a 1; git switch -qc work; add b 1; git rev-parse HEAD")?;
    github.back_with(REPO, &folder.path().join(".git"));
    let thread = &github.open_pull_request(REPO, US, "work", "Work", "");
    let why = async || match kind.pull_request_state(&access, thread).await {
        Ok(PullRequestState::Open { mergeability: Mergeability::Forbidden(why), .. }) => why.english(),
        Ok(PullRequestState::Open { mergeability: Mergeability::Allowed, .. }) => "allowed".into(),
        other => panic!("{other:?}"),
    };
    assert_eq!(why().await, "allowed", "this repository has no CI");

    github.check_run(&sh(folder.path(), "git rev-parse main")?, "lint", Some("success"), "");
    assert_holds(&why().await, "have not begun");
    github.shift_clock(180);
    assert_eq!(why().await, "allowed", "no workflow may be for these files");

    type Step<'a> = &'a dyn Fn(&GitHubMock);
    let steps: [(Step, &str); 10] = [
        (&|github| github.check_run(head, "lint", None, ""), "still running: lint"),
        (&|github| github.check_run(head, "lint", Some("failure"), ""), "not passed: lint"),
        (&|github| github.check_run(head, "lint", Some("cancelled"), ""), "not passed: lint"),
        (&|github| github.check_run(head, "lint", Some("skipped"), ""), "allowed"),
        (&|github| github.commit_status(head, "deploy", "pending", ""), "still running: deploy"),
        (&|github| github.commit_status(head, "deploy", "error", ""), "not passed: deploy"),
        (&|github| github.commit_status(head, "deploy", "success", ""), "allowed"),
        (&|github| github.jobless_run(head, 7, None), "still running: CI"),
        (&|github| github.jobless_run(head, 7, Some("startup_failure")), "not passed: CI"),
        (&|github| github.jobless_run(head, 7, Some("success")), "allowed"),
    ];
    for (step, expected) in steps {
        step(&github);
        assert_holds(&why().await, expected);
    }
    Ok(())
}
