//! From a worker's files and commits to the operator's chat and terminal.

use std::fs;

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Browser, Harness, Model, Reply, chromium, eventually, stock};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

const SECRET: &str = "c0nfigured-s3cret-0f-a-source";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\xff";

/// What the command writes into a pipe.
async fn printed(scene: &Scene, arguments: &[&str]) -> Result<Vec<u8>> {
    let output = scene.harness.cli().command().arg("ticket").args(arguments).output().await?;
    ensure!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

pub async fn text(scene: &Scene, arguments: &[&str]) -> Result<String> {
    Ok(String::from_utf8(printed(scene, arguments).await?)?)
}

async fn stored(scene: &Scene, worker: &Worker) -> Result<Value> {
    eventually("the result to be stored", async || {
        Ok(Some(scene.harness.cli().show(&worker.ticket).await?["result"].take()).filter(Value::is_object))
    })
    .await
}

/// The operator types a reference, and the Router reads it.
async fn read(scene: &Scene, reference: &str) -> Result<Value> {
    scene.ask(json!({"ref": reference})).await?.json()
}

#[tokio::test]
async fn a_result_outlives_a_crash_and_gc_and_reaches_the_chat_and_the_terminal() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "echo old > page; echo .env > .gitignore; echo KEY=1 > .env")?;
    // No worker can read the Source's own file.
    ["token", "copied"].iter().try_for_each(|name| fs::write(folder.at(name), SECRET))?;
    let check = format!("echo '3 tests ran'; cat {}; test ! -e broken", folder.word("copied"));
    let config = json!({"projects": {"site": {"path": path, "check": check, "copy": [".env"]}}});
    let model = Model::start(async |request| {
        let mut typed = request.new_texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
        match typed.find(|typed| typed.get("kind").is_none()) {
            _ if request.ticket_id().is_some() => Reply::Hold,
            Some(read) if read.get("ref").is_some() => Reply::call("superagent_read", read),
            Some(ask) => Reply::call("superagent_ask", ask),
            None if request.new_results.iter().any(|result| result.tool == "superagent_read") => {
                Reply::text("Here it is.")
            }
            None => stock::router(&request),
        }
    })
    .await?;
    let builder = Harness::scripted(&model).config(config).env("GIT_CONFIG_GLOBAL", folder.at("gitconfig"));
    let mut scene = Scene::start(folder, (model, builder)).await?;
    let (receiver, token) = (wiremock::MockServer::start().await, scene.folder.at("token").display().to_string());
    let add =
        format!("source add --id hook --endpoint /concierge/webhook/hook --allow alice --reply {}", receiver.uri());
    scene.harness.cli().run(&add.split(' ').chain(["--token-file", &token]).collect::<Vec<_>>()).await?;

    let research = scenario(files_of_a_worker_that_misbehaves(&scene)).await?;
    let change = scenario(a_change_that_ends_just_before_a_crash(&mut scene)).await?;
    scenario(cancelled_work(&scene)).await?;

    scenario(results_outlive_gc(&scene, &research, &change)).await?;
    scenario(the_chat_shows_a_card(&scene, &research)).await
}

async fn results_outlive_gc(scene: &Scene, research: &str, change: &str) -> Result<()> {
    scene.harness.cli().run(&["gc", "--older-than", "0", "--yes"]).await?;
    // Each holds a file that its result has only the name of.
    for (ticket, file) in [(research, "out/dump"), (change, ".for-operator/env")] {
        let shown = scene.harness.cli().run(&["gc", "--older-than", "0"]).await?.to_string();
        assert_mentions(&shown, &[&format!("the only copy of {file}")]);
        fs::remove_file(scene.harness.worker_dir(ticket).join(file))?;
    }
    scene.harness.cli().run(&["gc", "--older-than", "0", "--yes"]).await?;
    assert!(!scene.harness.worker_dir(change).exists() && !scene.harness.worker_dir(research).exists());
    scene.folder.sh("site", &format!("git branch -qD concierge/{change}; git gc -q --prune=now"))?;
    assert_eq!(printed(scene, &["cat", research, "out/chart.png"]).await?, PNG);
    assert_eq!(text(scene, &["cat", change, ".for-operator/why.md"]).await?, "Because\n");
    assert_eq!(text(scene, &["check-log", change]).await?, "3 tests ran\n[secret]");
    fs::write(scene.folder.at("patch"), printed(scene, &["diff", change]).await?)?;
    assert_eq!(scene.folder.sh("site", "git apply ../patch; cat page")?, "new");
    assert_mentions(&string(&read(scene, &format!("diff:{change}")).await?["content"])?, &[" Work\n", "-old\n+new"]);
    assert_mentions(&string(&read(scene, &format!("check:{change}")).await?["content"])?, &["passed", "3 tests ran"]);
    Ok(())
}

async fn files_of_a_worker_that_misbehaves(scene: &Scene) -> Result<String> {
    let (cli, token) = (scene.harness.cli(), scene.folder.word("copied"));
    let worker = scene.file(json!({"text": "Research it"})).await?;
    let script = format!(
        r"mkdir out; {{ echo '# Findings'; cat {token}; }} > report.md; cd out; printf '\211PNG\r\n\032\n\0\377' > chart.png
        head -c 20000001 /dev/zero > dump; mkfifo pipe; ln -s {} link",
        scene.folder.word("gitconfig")
    );
    worker.sh(&script).await?;
    let (ticket, summary) = (worker.ticket.clone(), "A long answer. ".repeat(300));
    worker.puppet.answer(stock::done(&ticket, &summary, &["./report.md", "out"])).await?;
    let (notice, directory) = (scene.router.hears(&ticket, "done").await?.raw, scene.harness.worker_dir(&ticket));
    assert_eq!((&notice["files"], &notice["result"]), (&json!(directory), &json!([format!("file:{ticket}")])));

    stored(scene, &worker).await?;
    assert_eq!(cli.show(&ticket).await?["summary"], summary);
    let files = cli.run(&["ticket", "files", &ticket]).await?["files"].take();
    let files: Vec<_> =
        files.as_array().into_iter().flatten().map(|file| json!([file["path"], file["leftOut"]])).collect();
    let expected = json!([
        ["report.md", null],
        ["out/chart.png", null],
        ["out/dump", "too_large"],
        ["out/link", "outside"],
        ["out/pipe", "not_a_file"]
    ]);
    assert_eq!(json!(files), expected);
    assert_eq!(text(scene, &["cat", &ticket, "report.md"]).await?, "# Findings\n[secret]");
    assert_eq!(cli.run(&["--json", "ticket", "cat", &ticket, "out/chart.png"]).await?["base64"], "iVBORw0KGgoA/w==");
    let place = directory.join("out/dump").display().to_string();
    assert_mentions(&cli.failure(&["ticket", "cat", &ticket, "out/dump"]).await?, &["larger than 20 MB", &place]);
    assert_mentions(&cli.failure(&["ticket", "diff", &ticket]).await?, &["no project"]);
    let binary = string(&read(scene, &format!("file:{ticket}/out/chart.png")).await?["content"])?;
    assert_mentions(&binary, &["image/png", "10 bytes", &directory.display().to_string()]);
    Ok(ticket)
}

async fn a_change_that_ends_just_before_a_crash(scene: &mut Scene) -> Result<String> {
    let worker = scene.file(json!({"text": "Renew the page", "project": "site"})).await?;
    worker
        .commit(
            "echo new > page; mkdir -p .for-operator; echo Because > .for-operator/why.md; cp .env .for-operator/env",
        )
        .await?;
    // The database refuses the result, so that the kill is sure to come between the ending and the storing.
    let database = rusqlite::Connection::open(scene.harness.database())?;
    database.execute_batch("CREATE TRIGGER hold BEFORE INSERT ON result BEGIN SELECT RAISE(ABORT, 'held'); END")?;
    let notice = scene.finish(&worker).await?;
    let ticket = worker.ticket.clone();
    assert_eq!(notice["result"], json!([format!("diff:{ticket}"), format!("check:{ticket}")]));
    scene.harness.kill().await?;
    assert_eq!(scene.harness.cli().show(&ticket).await?["result"], Value::Null);
    assert_mentions(&text(scene, &["diff", &ticket]).await?, &["+new"]);
    database.execute_batch("DROP TRIGGER hold")?;
    scene.harness.start().await?;

    let result = stored(scene, &worker).await?;
    assert_eq!((&result["changes"]["commit"], &result["check"]["passed"]), (&notice["commit"], &json!(true)));
    assert_eq!([&result["files"][0]["path"], &result["files"][0]["leftOut"]], [".for-operator/env", "secret"]);
    Ok(ticket)
}

async fn cancelled_work(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Break it", "project": "site"})).await?;
    worker.commit("echo half > broken").await?;
    worker.claim().await?;
    worker.sh("echo later > unfinished").await?;
    scene.harness.cli().run(&["ticket", "cancel", &worker.ticket]).await?;

    let result = stored(scene, &worker).await?;
    assert_eq!(result["check"]["passed"], false);
    assert_mentions(&result["gaps"].to_string(), &["Not committed", "unfinished"]);
    assert_mentions(&text(scene, &["diff", &worker.ticket]).await?, &["+half"]);
    Ok(())
}

async fn the_chat_shows_a_card(scene: &Scene, ticket: &str) -> Result<()> {
    let answer = read(scene, &format!("file:{ticket}/report.md")).await?;
    assert_eq!(answer["content"], "# Findings\n[secret]");
    let events = scene.router.events().await?;
    let card = events.iter().rfind(|event| event.kind == "deliverables/presented").context("no card")?;
    assert_eq!(card.data["files"], answer["shown_to_operator"]);
    assert_eq!(fs::read_to_string(string(&card.data["files"][0]["path"])?)?, answer["content"]);
    if chromium().is_some() {
        scene.router.rename("Morning chat").await?;
        let mut browser = Browser::start()?;
        browser.step("open", json!({"url": scene.harness.api().login_url()?.as_str(), "language": "en"})).await?;
        browser.step("opensCard", json!({"session": "Morning chat", "file": "report.md", "text": "Findings"})).await?;
    }
    Ok(())
}
