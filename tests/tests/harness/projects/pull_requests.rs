//! From a mention on an issue to a merged pull request, with a `kill -9` at every step.

use std::fs;

use anyhow::Result;
use concierge_testkit::{GitHubMock, until};
use serde_json::json;

use super::forge::{Forge, REPO};
use super::{Folder, Scene, Worker, contents};
use crate::support::*;

const GIT_CREDENTIAL: &str = "the-operators-git-credential";

/// A command that says that it has got there, and waits while the test holds that step.
fn gate(folder: &Folder, step: &str, arrived: &str) -> String {
    format!("touch {arrived}; while test -e {}; do sleep 0.05; done", folder.word(&format!("hold-{step}")))
}

#[tokio::test]
async fn a_mention_becomes_one_pull_request_whatever_is_killed() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "echo Hello > page")?;
    folder.sh(".", "git clone -q --bare site remote.git; mkdir -p remote.git/hooks")?;
    folder.sh("site", &format!("git remote add origin ../remote.git; git config http.extraHeader {GIT_CREDENTIAL}"))?;
    for (script, step, then) in
        [("upload", "clone", "git upload-pack \"$@\""), ("remote.git/hooks/post-receive", "push", "")]
    {
        fs::write(folder.at(script), format!("#!/bin/sh\n{}\n{then}", gate(&folder, step, &folder.word(step))))?;
        folder.sh(".", &format!("chmod +x {script}"))?;
    }
    folder.sh("site", "git config remote.origin.uploadpack ../upload")?;
    fs::write(folder.at("token"), GitHubMock::TOKEN)?;
    let [setup, check] = ["setup", "check"].map(|step| gate(&folder, step, &format!(".git/{step}; env >> .git/env")));
    let project = json!({"path": path, "setup": setup, "check": check, "github": REPO, "pullRequests": true});
    let config = json!({"projects": {"site": project}, "grant": {"read": [folder.at("")]}, "cleanUp": false});
    let (model, builder) = folder.harness(config).await?;
    let builder = builder.env("GIT_TRACE", folder.at("commands"));
    let mut forge = Forge { scene: Scene::start(folder, (model, builder)).await?, github: GitHubMock::start().await };

    let issue = forge.github.open_issue(REPO, "alice", "The page is dull", "It lacks colour.");
    forge.poll().await?;
    let (pull, first) = scenario(a_mention_opens_it(&mut forge, &issue)).await?;
    let branch = format!("concierge/{}", first.ticket);
    let third = scenario(a_comment_and_a_red_run_add_to_it(&forge, &pull, &branch, &first)).await?;
    scenario(work_after_the_merge_gets_a_new_pull_request(&forge, &pull, &branch, &third)).await?;
    assert_eq!(forge.github.replies(&issue).len(), 1);
    scenario(no_credential_is_written_anywhere(&forge.scene)).await
}

async fn a_comment_and_a_red_run_add_to_it(forge: &Forge, pull: &str, branch: &str, first: &Worker) -> Result<Worker> {
    let Forge { scene, github } = forge;
    let head = || scene.folder.sh("remote.git", &format!("git rev-parse {branch}"));
    github.review_comment(pull, "mallory", "page", "Make it pink");
    github.review_comment(pull, "alice", "page", "Make it darker");
    let second = forge.follow_up(first, "Make it darker").await?;
    second.commit("echo darker >> page").await?;
    second.claim().await?;
    scene.harness.cli().reaches(&second.ticket, "done").await?;

    github.check_run(&head()?, "lint", Some("failure"), "Line 3 has no full stop");
    let third = forge.follow_up(&second, "Line 3 has no full stop").await?;
    third.commit("echo . >> page").await?;
    third.claim().await?;
    scene.harness.cli().reaches(&third.ticket, "done").await?;
    assert_eq!(scene.folder.sh("remote.git", &format!("git show {branch}:page"))?, "Hello\nblue\ndarker\n.");
    assert_eq!(scene.folder.sh("site", &format!("git rev-parse {branch}"))?, head()?);
    Ok(third)
}

async fn work_after_the_merge_gets_a_new_pull_request(
    forge: &Forge,
    pull: &str,
    branch: &str,
    third: &Worker,
) -> Result<()> {
    let Forge { scene, github } = forge;
    let head = || scene.folder.sh("remote.git", &format!("git rev-parse {branch}"));
    github.review(pull, "alice", "CHANGES_REQUESTED", "One more thing");
    let fourth = forge.follow_up(third, "One more thing").await?;
    scene.folder.sh(".", "touch hold-check")?;
    fourth.commit("echo more >> page").await?;
    fourth.claim().await?;
    assert_panel_shows(&scene.harness, "project", &["Running the check", branch, "Pull request"]).await?;
    scene.folder.sh("remote.git", &format!("git update-ref refs/heads/main {branch}"))?;
    github.merge(pull, "alice");
    forge.poll_and_kill().await?;
    scene.folder.sh(".", "rm hold-check")?;
    scene.harness.cli().reaches(&fourth.ticket, "done").await?;
    github.check_run(&head()?, "lint", Some("failure"), "Too late");
    forge.poll().await?;

    assert_eq!((scene.harness.cli().tickets().await?.len(), github.pull_requests().len()), (4, 2));
    let late = format!(
        "git diff main concierge/{} | grep '^[+-][^+-]'; git branch --list 'concierge/*' | wc -l",
        fourth.ticket
    );
    assert_eq!(scene.folder.sh("remote.git", &late)?, "+more\n2");
    Ok(())
}

async fn no_credential_is_written_anywhere(scene: &Scene) -> Result<()> {
    let mut written = contents(&scene.harness.state_dir().join("agent"))?;
    written.insert("commands".into(), fs::read(scene.folder.at("commands"))?);
    for (file, bytes) in written {
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains(GitHubMock::TOKEN) && !text.contains(GIT_CREDENTIAL), "{file:?}");
    }
    Ok(())
}

/// Returns the pull request's key, and the worker.
async fn a_mention_opens_it(forge: &mut Forge, issue: &str) -> Result<(String, Worker)> {
    forge.scene.folder.sh(".", "touch hold-clone hold-setup hold-check hold-push")?;
    forge.github.comment(issue, "alice", "@concierge-bot make it blue; $(touch x) --force");
    forge.poll_and_kill().await?;
    let worker = forge.open_ticket().await?;
    forge.kill_during(&worker, "clone").await?;
    forge.kill_during(&worker, "setup").await?;
    worker.commit("echo blue >> page").await?;
    worker.claim().await?;
    forge.kill_during(&worker, "check").await?;
    forge.github.stall_next_post();
    forge.kill_during(&worker, "push").await?;

    // GitHub has each of these, and the engine has not heard so.
    let Forge { scene, github } = forge;
    until("the pull request", async || Ok(!github.pull_requests().is_empty())).await?;
    assert_eq!(scene.ticket(&worker).await?["waitsFor"], "pull_request");
    scene.harness.kill().await?;
    github.stall_next_post();
    scene.harness.start().await?;
    until("the reply", async || Ok(!github.replies(issue).is_empty())).await?;
    scene.harness.kill_engine().await?;
    until("the reply to count as sent", async || {
        Ok(scene.harness.cli().run(&["delivery", "list"]).await?[0]["state"] == "sent")
    })
    .await?;

    let pull = github.pull_requests().remove(0);
    assert_eq!([pull.branch, pull.base], [format!("concierge/{}", worker.ticket), "main".into()]);
    assert_eq!(pull.title, format!("Result of {}", worker.ticket));
    assert_mentions(&github.replies(issue)[0], &[&github.url(&pull.key), &pull.title]);
    assert_eq!(scene.harness.cli().reaches(&worker.ticket, "done").await?["pullRequest"], github.url(&pull.key));
    Ok((pull.key, worker))
}

impl Forge {
    /// Kills the engine once a poll has begun, and lets the next engine poll too.
    async fn poll_and_kill(&self) -> Result<()> {
        self.github.take_calls();
        self.add_source().await?;
        until("a poll to begin", async || Ok(!self.github.calls().is_empty())).await?;
        self.scene.harness.kill_engine().await?;
        self.poll().await
    }

    async fn follow_up(&self, earlier: &Worker, words: &str) -> Result<Worker> {
        self.poll_and_kill().await?;
        let worker = self.open_ticket().await?;
        let brief = worker.brief().await?;
        assert_mentions(&string(&brief["task"])?, &[words]);
        assert_eq!(brief["continues"]["ticket_id"], earlier.ticket);
        Ok(worker)
    }

    async fn kill_during(&self, worker: &Worker, step: &str) -> Result<()> {
        let Scene { harness, folder, .. } = &self.scene;
        let arrived = match step {
            "setup" => harness.worker_dir(&worker.ticket).join(".git/setup"),
            "check" => self.scene.check_tree("site").with_added_extension("outside").join(".git/check"),
            _ => folder.at(step),
        };
        self.scene.appears(&arrived).await?;
        assert_eq!(self.scene.ticket(worker).await?["waitsFor"], step);
        harness.kill_engine().await?;
        Ok(fs::remove_file(folder.at(&format!("hold-{step}")))?)
    }
}
