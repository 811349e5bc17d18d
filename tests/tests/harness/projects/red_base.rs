//! A base that fails its own check, and a question, which needs none.

use std::fs;

use anyhow::{Context, Result};
use concierge_testkit::{eventually, stock, until};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

#[tokio::test]
async fn it_costs_no_answer_and_no_work() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("red", "echo 12 > count; echo Hello > page")?;
    let check = "test $(cat count) -lt 10 || { echo count is too high; false; }";
    let harness = folder.harness(json!({"projects": {"red": {"path": path, "check": check}}})).await?;
    let scene = &mut Scene::start(folder, harness).await?;
    scenario(a_question_is_answered_with_no_check(scene)).await?;
    scenario(work_waits_until_the_base_is_mended(scene)).await
}

async fn a_question_is_answered_with_no_check(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "How high is the count? Change nothing", "project": "red"})).await?;
    assert_mentions(&string(&worker.brief().await?["project"]["for_operator"])?, &[".for-operator/"]);
    worker.puppet.call("write", json!({"file_path": ".for-operator/answer.md", "content": "Twelve"})).await?;
    worker.puppet.answer(stock::done(&worker.ticket, "It is twelve.", &[".for-operator/answer.md"])).await?;
    let notice = scene.router.hears(&worker.ticket, "done").await?.raw;
    assert_eq!([&notice["summary"], &notice["check"]], ["It is twelve.", "not run: there is no commit"]);
    assert_eq!(fs::read_to_string(format!("{}/answer.md", string(&notice["files"])?))?, "Twelve");
    assert_eq!([&notice["branch"], &scene.ticket(&worker).await?["branch"]], [&Value::Null; 2]);
    assert_eq!(scene.folder.sh("red", "git for-each-ref --format='%(refname)'")?, "refs/heads/main");
    assert!(!scene.check_tree("red").exists());
    Ok(())
}

async fn left_waiting(scene: &Scene, text: &str, script: &str) -> Result<Worker> {
    let worker = scene.file(json!({"text": text, "project": "red"})).await?;
    worker.commit(script).await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["fails on the base as well", "count is too high"]);
    worker.claim().await?;
    let notice = eventually("the Router to hear of the base", async || {
        let notices = scene.router.notices().await?;
        Ok(notices.into_iter().find(|notice| notice.ticket_id == worker.ticket && notice.raw["kind"] == "red_base"))
    });
    let notice = notice.await?.raw;
    assert_eq!(notice["summary"], format!("Result of {}.", worker.ticket));
    let unchecked = notice["unchecked"].as_str().context("no commits are named")?;
    assert_eq!(scene.folder.sh("red", &format!("git rev-parse {unchecked}"))?, notice["commit"]);
    Ok(worker)
}

async fn work_waits_until_the_base_is_mended(scene: &mut Scene) -> Result<()> {
    let cli = scene.harness.cli();
    let apart = left_waiting(scene, "Add a style", "touch style").await?;
    let clashing = left_waiting(scene, "Reword the page", "echo Howdy > page").await?;
    assert_eq!(scene.ticket(&apart).await?["needs"], "red_base");
    until("the slots to be free", async || Ok(cli.run(&["status"]).await?["slots"]["used"] == 0)).await?;
    assert_panel_shows(&scene.harness, "red-base", &["The base fails the check", "Unchecked commits"]).await?;

    // A base that moves and stays red leaves no merge behind.
    scene.folder.sh("red", "echo 11 > count; git commit -qam Lower")?;
    until("the check on the new base", async || {
        Ok(cli.show(&apart.ticket).await?["log"].to_string().matches("project/red-base").count() == 2)
    })
    .await?;
    scene.harness.kill().await?;
    scene.folder.sh("red", "echo 9 > count; echo Hi > page; git commit -qam Mend")?;
    scene.harness.start().await?;
    cli.reaches(&apart.ticket, "done").await?;
    let own = format!("git log --format=%s main..concierge/{0}; git diff --name-only main concierge/{0}", apart.ticket);
    assert_eq!(scene.folder.sh("red", &own)?, format!("Merge main into concierge/{}\nWork\nstyle", apart.ticket));

    let told = clashing.brief().await?["recent_messages"].to_string();
    let pull = told.split('`').find(|part| part.starts_with("git pull")).context("no advice")?;
    clashing.commit(&format!("{pull} || :; echo Howdy > page")).await?;
    assert_eq!(scene.finish(&clashing).await?["check"], "passed");
    assert_eq!(scene.folder.sh("red", "git for-each-ref refs/concierge/unchecked")?, "");
    Ok(())
}
