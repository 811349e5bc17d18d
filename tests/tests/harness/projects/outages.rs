//! One worker's calls, a remote and a project's config each fail in turn, beside work that is healthy.

use std::fs;

use anyhow::Result;
use concierge_testkit::{GitHubMock, Reply, until};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

impl Scene {
    async fn held_because(&self, worker: &Worker) -> Result<String> {
        until("a hold", async || Ok(self.ticket(worker).await?["heldBecause"].is_string())).await?;
        string(&self.ticket(worker).await?["heldBecause"])
    }

    async fn alerts_are(&self, expected: &[&str]) -> Result<()> {
        until(&format!("the alerts {expected:?}"), async || {
            let status = self.harness.cli().run(&["status"]).await?;
            Ok(status["alerts"].as_array().into_iter().flatten().map(|alert| &alert["why"]).eq(expected))
        })
        .await
    }
}

#[tokio::test]
async fn one_fault_holds_only_the_work_that_it_touches() -> Result<()> {
    let (folder, github) = (Folder::new()?, GitHubMock::start().await);
    let path = folder.repository("site", "echo Hello > page")?;
    folder.sh("site", "git clone -q --bare . ../away.git; git remote add origin ../remote.git")?;
    fs::write(folder.at("token"), GitHubMock::TOKEN)?;
    let config = json!({"projects": {"site": {"path": path, "github": "acme/widgets", "pullRequests": true}}});
    let started = folder.harness(config.clone()).await?;
    let mut scene = Scene::start(folder, started).await?;
    let (cli, token) = (scene.harness.cli(), scene.folder.at("token").display().to_string());
    let api_base = github.api_base();
    github.open_issue("acme/widgets", "alice", "The page is dull", "It lacks colour.");
    let mut add = vec!["source", "add", "--kind", "github", "--id", "gh", "--account", GitHubMock::ACCOUNT];
    add.extend(["--repo", "acme/widgets", "--allow", "alice", "--api-base", &api_base, "--token-file", &token]);
    cli.run(&add).await?;

    let healthy = scenario(a_ticket_whose_own_calls_fail_fails_alone(&scene)).await?;
    let waiting = scenario(work_waits_for_a_remote(&scene, &healthy)).await?;
    scenario(work_waits_for_a_project_that_has_left_the_config(&mut scene, &waiting, config)).await
}

async fn a_ticket_whose_own_calls_fail_fails_alone(scene: &Scene) -> Result<Worker> {
    let cli = scene.harness.cli();
    // The trial call is answered, so a 403 is this Ticket's own.
    let healthy = scene.file(json!({"text": "Mow the lawn"})).await?;
    let faulty = scene.file(json!({"text": "Say what a gateway dislikes"})).await?;
    for tries in 1..=4 {
        faulty.puppet.answer(Reply::Error { status: 403, retry_after_s: None }).await?;
        if tries < 4 {
            assert_mentions(&scene.held_because(&faulty).await?, &["scripted 403"]);
            let is_blamed = |entry: &&Value| entry["kind"] == "worker/error";
            until("the trial's verdict", async || {
                Ok(cli.show(&faulty.ticket).await?["log"].as_array().into_iter().flatten().filter(is_blamed).count()
                    == tries)
            })
            .await?;
            cli.run(&["resume", &faulty.ticket]).await?;
        }
    }
    cli.reaches(&faulty.ticket, "failed").await?;
    assert_mentions(&string(&scene.ticket(&faulty).await?["failure"])?, &["scripted 403", "4 times"]);
    Ok(healthy)
}

async fn work_waits_for_a_remote(scene: &Scene, healthy: &Worker) -> Result<Vec<Worker>> {
    let cli = scene.harness.cli();
    let mut waiting = Vec::new();
    for number in 0..4 {
        waiting.push(scene.file(json!({"text": format!("Paint {number}"), "project": "site"})).await?);
    }
    for worker in &waiting {
        assert_mentions(&scene.held_because(worker).await?, &["project site", "remote.git"]);
    }
    scene.alerts_are(&["remote"]).await?;
    assert_eq!(scene.ticket(healthy).await?["rounds"], 1, "it was never interrupted");
    scene.finish(healthy).await?;

    scene.folder.sh(".", "mv away.git remote.git")?;
    cli.run(&["resume"]).await?;
    waiting[0].commit("echo blue >> page").await?;
    scene.alerts_are(&[]).await?;
    Ok(waiting)
}

async fn work_waits_for_a_project_that_has_left_the_config(
    scene: &mut Scene,
    waiting: &[Worker],
    config: Value,
) -> Result<()> {
    scene.harness.reload(json!({})).await?;
    assert_eq!(scene.held_because(&waiting[0]).await?, "project site is not in the config");
    scene.alerts_are(&["project-missing"]).await?;
    scene.harness.reload(config).await?;
    assert_mentions(&string(&scene.finish(&waiting[0]).await?["pull_request"])?, &["/pull/"]);
    scene.alerts_are(&[]).await
}
