//! What never leaves a clone, and what does although its Ticket has failed.

use std::fs;

use anyhow::Result;
use concierge_testkit::{eventually, stock};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

const SECRET: &str = "c0nfigured-s3cret-0f-a-source";
/// Defines `key FILE`, which writes a new private key.
const KEY: &str = r#"key() { node -p 'crypto.generateKeyPairSync("ed25519").privateKey.export({type: "pkcs8", format: "pem"})' > $1; }"#;

#[tokio::test]
async fn secrets_and_large_files_stay_and_other_failed_work_can_be_reviewed() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", &format!("{KEY}; mkdir fixtures; key old.pem"))?;
    // No worker can read the Source's own file.
    ["token", "copied"].iter().try_for_each(|name| fs::write(folder.at(name), SECRET))?;
    let copied = folder.word("copied");
    let check = format!("test ! -e broken || {{ cat {copied}; false; }}");
    let site = json!({"path": path, "check": check, "maxFileBytes": 100_000, "allow": ["fixtures/**"]});
    let harness = folder.harness(json!({"projects": {"site": site}})).await?;
    let scene = Scene::start(folder, harness).await?;
    let (cli, token) = (scene.harness.cli(), scene.folder.at("token").display().to_string());
    let receiver = wiremock::MockServer::start().await;
    let add =
        format!("source add --id hook --endpoint /concierge/webhook/hook --allow alice --reply {}", receiver.uri());
    cli.run(&add.split(' ').chain(["--token-file", &token]).collect::<Vec<_>>()).await?;

    scenario(secrets_and_large_files_stay_in_the_clone(&scene)).await?;
    scenario(failed_work_can_be_reviewed(&scene)).await
}

async fn secrets_and_large_files_stay_in_the_clone(scene: &Scene) -> Result<()> {
    let (cli, copied) = (scene.harness.cli(), scene.folder.word("copied"));
    let worker = scene.file(json!({"text": "Deploy it", "project": "site"})).await?;
    let leak = format!(
        "{KEY}; key deploy.pem; mkdir -p fixtures; cp deploy.pem fixtures/; cp {copied} settings; head -c 100001 /dev/zero > dump
        printf 'TOKEN=gh%s_%s\n' p $(git rev-parse HEAD) > '部署 env'"
    );
    worker.commit(&leak).await?;
    worker
        .sh(&format!("git rm -q deploy.pem settings dump '部署 env'; git commit -qm \"Drop $(cat {copied})\""))
        .await?;
    worker.claim().await?;
    let news = worker.news().await?;
    let named = [
        "deploy.pem holds a private key",
        "settings holds a secret from the config",
        "a commit's message holds a secret",
        "部署 env holds a token for GitHub",
        "dump has 100001 bytes",
    ];
    assert_mentions(&news, &named);
    assert!(!news.contains(SECRET) && !news.contains("ghp_") && !news.contains("fixtures/"), "{news}");
    let objects = "git cat-file --batch-all-objects --batch-check | wc -l";
    assert_eq!(scene.folder.sh("site", objects)?, "3", "the repository has its own commit, tree and file");

    // Neither a failure nor a successor takes them out.
    worker.puppet.answer(stock::report(&worker.ticket, "failed", "It needs them")).await?;
    cli.reaches(&worker.ticket, "failed").await?;
    let again = scene.worker(&string(&cli.run(&["ticket", "reopen", &worker.ticket]).await?["ticket_id"])?);
    assert_mentions(&string(&again.brief().await?["left_behind"])?, &["deploy.pem holds a private key"]);
    logged(scene, &worker, "project/withheld").await?;
    assert_eq!(scene.folder.sh("site", objects)?, "3");

    // A fixture may hold anything, and a key that the base has is no news.
    again
        .commit(&format!("{KEY}; mkdir fixtures; key fixtures/a.pem; git mv old.pem moved.pem; echo >> moved.pem"))
        .await?;
    assert_mentions(&string(&scene.finish(&again).await?["diffstat"])?, &["fixtures/a.pem", "moved.pem"]);
    Ok(())
}

async fn logged(scene: &Scene, worker: &Worker, kind: &str) -> Result<Value> {
    eventually(kind, async || {
        let mut shown = scene.harness.cli().show(&worker.ticket).await?;
        Ok(shown["log"].to_string().contains(kind).then(|| shown["ticket"].take()))
    })
    .await
}

async fn failed_work_can_be_reviewed(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Break it", "project": "site"})).await?;
    worker.commit("touch broken").await?;
    worker.claim().await?;
    let news = worker.news().await?;
    let log = fs::read_to_string(news.rsplit("Its whole log is ").next().unwrap_or_default().trim())?;
    assert!(log == "[secret]" && !news.contains(SECRET), "{log}\n{news}");

    worker.commit("touch half").await?;
    worker.puppet.answer(stock::report(&worker.ticket, "failed", "No way")).await?;
    let unchecked = format!("concierge/unchecked/{}", worker.ticket);
    assert_mentions(&string(&scene.router.hears(&worker.ticket, "failed").await?.raw["unchecked"])?, &[&unchecked]);
    let ticket = logged(scene, &worker, "project/unchecked").await?;
    assert_eq!([&ticket["branch"], &ticket["unchecked"]], [&Value::Null, &json!(unchecked)]);
    assert_eq!(scene.folder.sh("site", &format!("git diff --name-only main...{unchecked}"))?, "broken\nhalf");
    Ok(())
}
