//! What stands between a pull request and its base: rules, a merge queue, a stack or a permission.

use std::time::Duration;

use anyhow::Result;
use concierge_ports::outbound::forge::{Forge, MergeAnswer, MergeRequest, Mergeability, PullRequestState};
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::landing::LandAs;
use concierge_testkit::{GitHubMock, Rules};
use tempfile::TempDir;

use crate::merging::sh;
use crate::support::*;

/// Our pull request from the branch `work`, which changes a workflow. The repository also has the branch `lower`.
struct Pull {
    github: GitHubMock,
    instance: Instance,
    folder: TempDir,
    thread: String,
    head: CommitId,
}

impl Pull {
    async fn open() -> Result<Self> {
        let (github, instance) = start(&[("repo", REPO)]).await?;
        let folder = tempfile::tempdir()?;
        let script = "git init -qb main; add a 1; git switch -qc lower; add b 1; git switch -qc work main
            mkdir -p .github/workflows; add .github/workflows/ci.yml 1; git rev-parse HEAD";
        let head = sh(folder.path(), script)?.into();
        github.back_with(REPO, &folder.path().join(".git"));
        let thread = github.open_pull_request(REPO, US, "work", "Work", "");
        Ok(Self { github, instance, folder, thread, head })
    }

    async fn state(&self) -> (Mergeability, Option<Duration>) {
        match self.instance.kind.pull_request_state(&self.instance.access, &self.thread).await {
            Ok(PullRequestState::Open { mergeability, dequeued_ago, .. }) => (mergeability, dequeued_ago),
            other => panic!("{other:?}"),
        }
    }

    async fn obstacle(&self) -> String {
        match self.state().await {
            (Mergeability::Forbidden(why), _) => why.english(),
            other => panic!("{other:?}"),
        }
    }

    async fn merge(&self) -> Result<MergeAnswer, SendFailure> {
        let request = MergeRequest { thread: &self.thread, head: &self.head, method: LandAs::Merge };
        self.instance.kind.merge_pull_request(&self.instance.access, &request).await
    }
}

#[tokio::test]
async fn the_rule_that_holds_a_pull_request_is_named() -> Result<()> {
    let pull = Pull::open().await?;
    pull.github.review_comment(&pull.thread, "alice", "a", "Why?");
    let none = Rules::default;
    for (rules, expected) in [
        (Rules { needs_approval: true, ..none() }, "0 of the 1 approvals"),
        (Rules { required_check: Some("ci".into()), ..none() }, "have not passed: ci"),
        (Rules { needs_signatures: true, ..none() }, "needs a verified signature"),
        (Rules { needs_resolved_threads: true, ..none() }, "request. Every review thread"),
        (Rules { restricts_updates: true, ..none() }, "request. Only those who may bypass"),
        (Rules { restricts_updates: true, needs_resolved_threads: true, ..none() }, "which of these"),
        (Rules { needs_signatures: true, is_classic: true, ..none() }, "only an admin can read"),
    ] {
        pull.github.protect(REPO, rules);
        assert_holds(&pull.obstacle().await, expected);
    }
    Ok(())
}

#[tokio::test]
async fn a_branch_with_a_merge_queue_is_landed_on_through_it() -> Result<()> {
    for is_classic in [false, true] {
        let pull = Pull::open().await?;
        pull.github.protect(REPO, Rules { has_merge_queue: true, is_classic, ..Rules::default() });
        assert_eq!(pull.state().await, (Mergeability::Allowed, None));
        assert_eq!(pull.merge().await, Ok(MergeAnswer::Accepted));
        assert_eq!(pull.state().await, (Mergeability::Queued, None));

        pull.github.dequeue(&pull.thread);
        assert_eq!(pull.state().await, (Mergeability::Queued, None), "it may just have been merged");
        pull.github.shift_clock(60);
        assert!(matches!(pull.state().await, (Mergeability::Allowed, Some(ago)) if ago.as_secs() >= 60));
    }
    Ok(())
}

#[tokio::test]
async fn a_stacked_pull_request_is_merged_only_when_nothing_below_it_is_open() -> Result<()> {
    let pull = Pull::open().await?;
    let lower = pull.github.open_pull_request(REPO, "bob", "lower", "Lower", "");
    pull.github.stack(&[&lower, &pull.thread]);
    assert_holds(&pull.obstacle().await, "would also merge #2");
    assert!(matches!(pull.merge().await, Ok(MergeAnswer::Refused(_))));
    assert!(pull.github.calls().iter().all(|call| call.method == "GET"));

    pull.github.merge(&lower, "bob");
    pull.github.keep_answers();
    assert_eq!(pull.state().await.0, Mergeability::Allowed);
    let merged = pull.merge().await;
    assert_eq!(merged, Ok(MergeAnswer::Merged(sh(pull.folder.path(), "git rev-parse main")?.into())));
    pull.github.validate_answers().map(drop)
}

#[tokio::test]
async fn a_refusal_to_merge_a_workflow_names_the_permission() -> Result<()> {
    let pull = Pull::open().await?;
    pull.github.fail("PUT ", 403);
    let Err(SendFailure::Rejected(why)) = pull.merge().await else { panic!("it was not refused") };
    assert_holds(&why.english(), "the scope `workflow`");
    Ok(())
}

#[tokio::test]
async fn a_dequeued_pull_request_counts_as_taken_out_unless_it_conflicts() -> Result<()> {
    let pull = Pull::open().await?;
    pull.github.protect(REPO, Rules { has_merge_queue: true, is_strict: true, ..Rules::default() });
    assert_eq!(pull.merge().await, Ok(MergeAnswer::Accepted));
    pull.github.dequeue(&pull.thread);
    pull.github.shift_clock(60);
    sh(pull.folder.path(), "git switch -q main; add c 1")?;
    assert!(matches!(pull.state().await, (Mergeability::NeedsBase, Some(_))));

    sh(pull.folder.path(), "mkdir -p .github/workflows; add .github/workflows/ci.yml 2")?;
    assert_eq!(pull.state().await, (Mergeability::NeedsBase, None));
    Ok(())
}
