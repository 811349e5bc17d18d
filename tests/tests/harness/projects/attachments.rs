//! "Fix this", with a screenshot.

use std::fs;

use anyhow::{Context, Result};
use concierge_testkit::{Request, eventually, until};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

/// A red and a blue PNG of one pixel, in base64.
const RED: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC";
const BLUE: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNgYPgPAAEDAQAIicLsAAAAAElFTkSuQmCC";

fn picture(data: &str, name: &str) -> Value {
    json!({"type": "image", "mediaType": "image/png", "data": data, "name": name})
}

fn pictures_in(request: &Request) -> usize {
    let messages = request.body["messages"].as_array().into_iter().flatten();
    let blocks = messages.flat_map(|message| message["content"].as_array().into_iter().flatten());
    blocks.filter(|block| block["type"] == "image").count()
}

/// Types the ask's arguments with these attached, and returns the answer.
async fn ask_with(scene: &Scene, ask: Value, attached: Vec<Value>) -> Result<Value> {
    scene.router.prompt_with(&ask.to_string(), attached).await?;
    eventually("the Router to ask", async || {
        let is_over = scene.router.turns().await?.iter().all(|turn| turn.end.is_some());
        let results = scene.model.requests_from(OPERATOR).pop().map(|last| last.results.clone()).unwrap_or_default();
        results.iter().find(|result| is_over && result.input == ask).map(|result| result.json()).transpose()
    })
    .await
}

#[tokio::test]
async fn attachments_reach_the_worker_and_no_commit() -> Result<()> {
    let folder = Folder::new()?;
    let site = json!({"path": folder.repository("site", "echo tracked > notes.md")?, "check": "true"});
    let harness = folder.harness(json!({"projects": {"site": site}})).await?;
    let mut scene = Scene::start(folder, harness).await?;
    let tools = scene.harness.workspace();
    fs::write(tools.join("notes.md"), "from the desk")?;
    fs::write(scene.folder.at("private"), "not the Router's")?;
    std::os::unix::fs::symlink(scene.folder.at("private"), tools.join("link"))?;

    let worker = scenario(files_from_the_chat_reach_the_worker(&scene)).await?;
    scenario(files_outside_the_workspace_are_refused(&scene)).await?;
    scenario(a_follow_ups_picture_arrives_across_a_kill(&mut scene, &worker)).await?;
    scenario(attachments_stay_out_of_commits(&scene, &worker)).await?;
    scenario(later_asks_get_only_what_they_name(&scene)).await?;
    scenario(a_file_from_the_command_line_outlives_a_reopening(&scene)).await
}

async fn files_from_the_chat_reach_the_worker(scene: &Scene) -> Result<Worker> {
    let dump: Vec<u8> = (0..=250).cycle().take(9_000_000).collect();
    let attached = vec![picture(RED, "屏幕 1.png"), scene.router.upload("notes.md", dump.clone()).await?];
    let asked =
        ask_with(scene, json!({"text": "Fix this", "project": "site", "files": ["./notes.md"]}), attached).await?;
    assert_eq!(asked["attached"], json!(["屏幕 1.png", "notes.md", "./notes.md"]));
    let worker = scene.worker(&string(&asked["ticket_id"])?);
    let paths = json!([".attached/屏幕 1.png", ".attached/notes.md", ".attached/notes-2.md"]);
    assert_eq!(worker.brief().await?["attachments"]["files"], paths);
    assert_eq!(pictures_in(&*worker.puppet.request().await?), 1);
    assert!(fs::read(scene.harness.worker_dir(&worker.ticket).join(".attached/notes.md"))? == dump);
    assert_eq!(worker.sh("cat notes.md .attached/notes-2.md; git status --porcelain").await?, "tracked\nfrom the desk");
    Ok(worker)
}

async fn files_outside_the_workspace_are_refused(scene: &Scene) -> Result<()> {
    for outside in ["link", "../console.log"] {
        assert_mentions(scene.ask(json!({"text": "Read it", "files": [outside]})).await?.refusal()?, &["outside"]);
    }
    Ok(())
}

async fn a_follow_ups_picture_arrives_across_a_kill(scene: &mut Scene, worker: &Worker) -> Result<()> {
    // The worker has put a link in the folder's place, and the Harness is killed once the next picture is taken.
    fs::create_dir(scene.folder.at("elsewhere"))?;
    worker.sh(&format!("rm -r .attached; ln -s {} .attached", scene.folder.word("elsewhere"))).await?;
    let more = json!({"text": "And this", "ticket_id": worker.ticket});
    assert_eq!(ask_with(scene, more, vec![picture(BLUE, "屏幕 1.png")]).await?["attached"], json!(["屏幕 1.png"]));
    scene.harness.kill().await?;
    scene.harness.start().await?;
    until("the worker to resume", async || {
        worker.sh("true").await?;
        Ok(worker.brief().await?["resumed"] == true)
    })
    .await?;
    let request = worker.puppet.request().await?;
    assert_mentions(&request.texts.concat(), &[".attached/屏幕 1-2.png"]);
    // A follow-up that was on disk in the worker's inbox arrives beside the new brief.
    assert!((2..=3).contains(&pictures_in(&request)), "{}", pictures_in(&request));
    assert_eq!(worker.sh("ls .attached | wc -l").await?, "4");
    assert_eq!(fs::read_dir(scene.folder.at("elsewhere"))?.count(), 0);
    Ok(())
}

async fn attachments_stay_out_of_commits(scene: &Scene, worker: &Worker) -> Result<()> {
    worker.commit("rm .attached.~1~; git add -f .attached/notes-2.md").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &[".attached/notes-2.md", "attachments", "rewrite"]);
    worker.commit("git reset -q HEAD~; cp '.attached/屏幕 1.png' logo.png").await?;
    let diffstat = string(&scene.finish(worker).await?["diffstat"])?;
    assert!(diffstat.contains("logo.png") && !diffstat.contains(".attached"), "{diffstat}");
    Ok(())
}

async fn later_asks_get_only_what_they_name(scene: &Scene) -> Result<()> {
    // Later asks get earlier attachments only by name, and the Router finds those after a restart too.
    let plain = scene.file(json!({"text": "Mow the lawn"})).await?;
    assert_eq!(plain.brief().await?["attachments"], Value::Null);
    let named = scene.file(json!({"text": "Describe it", "files": ["屏幕 1.png"]})).await?;
    assert_eq!(pictures_in(&*named.puppet.request().await?), 1);
    Ok(())
}

async fn a_file_from_the_command_line_outlives_a_reopening(scene: &Scene) -> Result<()> {
    let cli = scene.harness.cli();
    let private = scene.folder.at("private").display().to_string();
    assert_mentions(&cli.failure(&["ticket", "add", "Read it", "--file", "nowhere.md"]).await?, &["nowhere.md"]);
    let added = cli.run(&["ticket", "add", "Read it", "--file", &private]).await?;
    let added = added["ticket_id"].as_str().context("no Ticket")?;
    fs::remove_file(&private)?;
    cli.run(&["ticket", "cancel", added]).await?;
    let reopened = scene.worker(&string(&cli.run(&["ticket", "reopen", added]).await?["ticket_id"])?);
    assert_eq!(reopened.sh("cat .attached/private").await?, "not the Router's");
    assert_eq!(scene.ticket(&reopened).await?["attachments"], json!([".attached/private"]));
    assert_eq!(cli.run(&["gc", "--older-than", "0"]).await?["attachments"], 0);
    Ok(())
}
