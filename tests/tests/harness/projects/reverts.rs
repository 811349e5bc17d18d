//! Taking landed results back. These scenarios share the boot of `landing`.

use std::fs;

use anyhow::Result;
use concierge_testkit::{GitHubMock, eventually, worker_session};
use serde_json::{Value, json};

use super::landing::{finished, landing};
use super::results::text;
use super::{Folder, Scene, Worker};
use crate::support::*;

pub const PROJECT: &str = "shop";

/// A project whose check waits while the test holds it.
pub fn project(folder: &Folder) -> Result<Value> {
    let hold = folder.word("hold");
    let check = format!("while test -e {hold}; do touch .git/held; sleep 0.05; done; echo Checked");
    Ok(json!({"path": folder.repository(PROJECT, "echo Hello > page")?, "check": check, "land": "auto"}))
}

async fn revert_of(scene: &Scene, landed: &Worker) -> Result<Worker> {
    eventually("the reverting Ticket", async || {
        Ok(scene.ticket(landed).await?["landing"]["revert"].as_str().map(|id| scene.worker(id)))
    })
    .await
}

fn assert_had_no_worker(scene: &Scene, revert: &Worker) {
    assert!(scene.model.requests_from(&worker_session(&revert.ticket)).is_empty());
    assert!(!scene.harness.worker_dir(&revert.ticket).join(".git").exists());
}

pub async fn a_revert_lands_across_a_kill_and_the_work_is_done_again(scene: &Scene) -> Result<()> {
    let (cli, folder) = (scene.harness.cli(), &scene.folder);
    let first = finished(scene, PROJECT, "echo Oak > door").await?;
    scene.lands(&first).await?;
    // With this commit, the revert has files that no check has passed yet.
    folder.sh(PROJECT, "touch theirs; git add theirs; git commit -qm Theirs; touch ../hold")?;
    let kill = async {
        scene.appears(&scene.check_tree(PROJECT).join(".git/held")).await?;
        scene.harness.kill_engine().await?;
        anyhow::Ok(fs::remove_file(folder.at("hold"))?)
    };
    let arguments = ["revert", first.ticket.as_str(), "--reason", "It squeaks", "--wait"];
    tokio::try_join!(text(scene, &arguments), kill)?;

    assert_eq!(folder.sh(PROJECT, "echo *; git rev-list --count main")?, "page theirs\n4");
    assert_mentions(&folder.sh(PROJECT, "git log -1 --format=%B")?, &["It squeaks", &first.ticket]);
    let reverted = scene.ticket(&first).await?["landing"].take();
    assert_eq!(reverted["state"], "reverted");
    assert_mentions(&string(&reverted["why"])?, &["It squeaks"]);
    let revert = revert_of(scene, &first).await?;
    assert_had_no_worker(scene, &revert);
    cli.run(&["gc", "--older-than", "0", "--yes"]).await?;
    assert_mentions(&text(scene, &["diff", &revert.ticket]).await?, &["-Oak"]);
    assert_mentions(&text(scene, &["check-log", &revert.ticket]).await?, &["Checked"]);

    let again = scene.worker(&string(&cli.run(&["ticket", "reopen", &first.ticket]).await?["ticket_id"])?);
    assert_mentions(&again.brief().await?.to_string(), &["It squeaks"]);
    again.commit("test ! -e door; echo Oak > door").await?;
    again.claim().await?;
    scene.lands(&again).await?;
    assert_eq!(folder.sh(PROJECT, "git show main:door")?, "Oak");
    Ok(())
}

pub async fn a_revert_that_conflicts_goes_to_a_worker(scene: &Scene) -> Result<()> {
    let first = finished(scene, PROJECT, "echo Hello world > page").await?;
    scene.lands(&first).await?;
    scene.folder.sh(PROJECT, "echo Howdy world > page; git commit -qam Howdy")?;
    text(scene, &["revert", &first.ticket]).await?;
    let revert = revert_of(scene, &first).await?;
    assert_mentions(&revert.news().await?, &[&format!("diff:{}", first.ticket)]);
    revert.commit("grep Howdy page; echo Howdy > page").await?;
    revert.claim().await?;
    landing(scene, &first, "state", "reverted").await?;
    assert_eq!(scene.folder.sh(PROJECT, "git show main:page")?, "Howdy");
    Ok(())
}

/// `merged` has added `style` by a pull request, into which the base's `theirs` was merged.
pub async fn a_revert_is_a_pull_request_too(scene: &Scene, github: &GitHubMock, merged: &Worker) -> Result<()> {
    text(scene, &["revert", &merged.ticket]).await?;
    let revert = revert_of(scene, merged).await?;
    landing(scene, &revert, "why", "rules forbid").await?;
    let branch = format!("concierge/{}", revert.ticket);
    assert!(github.pull_requests().iter().any(|pull| pull.branch == branch));
    github.check_run(&scene.folder.sh("remote.git", &format!("git rev-parse {branch}"))?, "ci", Some("success"), "");
    landing(scene, merged, "state", "reverted").await?;
    assert_eq!(scene.folder.sh("remote.git", "git ls-tree --name-only main")?, "page\ntheirs");
    assert_had_no_worker(scene, &revert);
    Ok(())
}
