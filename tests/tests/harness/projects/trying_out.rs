//! Looking at work before deciding on it. This scenario shares the boot of `landing`.

use anyhow::Result;
use concierge_testkit::{stock, until};
use serde_json::json;

use super::Scene;
use super::results::text;
use crate::support::*;

pub async fn a_question_shows_its_diff_and_a_result_is_checked_out(scene: &Scene) -> Result<()> {
    let (cli, folder) = (scene.harness.cli(), &scene.folder);
    let worker = scene.file(json!({"text": "Add a sign", "project": "local", "new": true})).await?;
    let id = worker.ticket.as_str();
    worker.commit("echo Open > sign").await?;
    worker.sh("echo Welcome >> page; echo Red > colour").await?;
    worker.puppet.answer(stock::report(id, "blocked", "Is red right?")).await?;
    until("the diff so far", async || Ok(text(scene, &["diff", id]).await.is_ok_and(|diff| diff.contains("+Red"))))
        .await?;
    assert_mentions(&text(scene, &["diff", id]).await?, &["+Open", "+Welcome"]);
    let beside = format!("local-{id}");
    assert_eq!(text(scene, &["checkout", id]).await?.trim(), folder.at(&beside).display().to_string());
    assert_eq!(folder.sh(&beside, "cat colour")?, "Red");

    cli.run(&["ticket", "send", id, "Blue, please"]).await?;
    worker.commit("test \"$(git status --short | xargs)\" = 'M page ?? colour'; echo Blue > colour").await?;
    scene.finish(&worker).await?;
    text(scene, &["checkout", id]).await?;
    assert_eq!(folder.sh(&beside, "cat colour")?, "Blue");
    let named = folder.at("my own").display().to_string();
    assert_eq!(text(scene, &["checkout", id, &named]).await?.trim(), named);
    assert_eq!(
        folder.sh("my own", "git rev-parse HEAD")?,
        folder.sh("local", &format!("git rev-parse concierge/{id}"))?
    );
    let taken = folder.at("site").display().to_string();
    assert_mentions(&cli.failure(&["ticket", "checkout", id, &taken]).await?, &["is in use already"]);
    Ok(())
}
