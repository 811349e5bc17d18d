//! What a worker quotes from the operator's files stays off GitHub. This shares the boot of `colleague`.

use anyhow::Result;
use concierge_testkit::{GitHubMock, Reply, stock, until};
use serde_json::json;

use super::forge::{Forge, REPO};
use crate::support::*;

const PASSWORD: &str = "Tr0ub4dor&three";
/// As an editor on Windows saves it.
pub const ENV_FILE: &str = "\u{feff}export DB_PASSWORD=\"Tr0ub4dor&three\"\r\nPORT=3000\r\n";

pub async fn no_secret_reaches_a_thread_or_a_pull_request(forge: &Forge) -> Result<()> {
    let (github, cli) = (&forge.github, forge.scene.harness.cli());
    let issue = github.open_issue(REPO, "alice", "The login fails", "@concierge-bot find out why");
    forge.poll().await?;
    let worker = forge.open_ticket().await?;
    // The clone keeps the password that the operator has since replaced.
    worker.sh("grep -q Tr0ub4dor .env").await?;
    forge.scene.folder.sh("site", "echo DB_PASSWORD=n3w-and-b3tter > .env")?;
    worker.commit("echo 'password = n3w-and-b3tter' > login").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["login holds a value from an ignored file"]);

    let files = "mkdir -p .for-operator; cd .for-operator; grep PASS ../.env > used.txt; echo 'Port 3000' > notes.md";
    worker.sh(&format!("echo mended > login; git commit -qa --amend -m Work; {files}")).await?;
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let report = json!({
        "ticket_id": worker.ticket, "state": "done", "title": format!("Stop using {PASSWORD}"),
        "summary": format!("It sent {PASSWORD} and {token} to port 3000."), "evidence": [".for-operator"],
    });
    worker.puppet.answer(Reply::call("superagent_report", report)).await?;
    until("the result and its files", async || Ok(github.replies(&issue).len() == 2)).await?;

    let (replies, pulls) = (github.replies(&issue), github.pull_requests());
    let pull = &pulls[pulls.len() - 1];
    assert_eq!(pull.title, "Stop using [secret]");
    for said in [&replies[0], &pull.body] {
        assert_mentions(said, &["It sent [secret] and [secret] to port 3000."]);
    }
    assert_mentions(&replies[1], &["Files withheld because they hold a secret: 1.", "Port 3000"]);
    let alerts = cli.run(&["status"]).await?["alerts"].to_string();
    assert_mentions(&alerts, &["a token for GitHub", "a value from the copy file .env", ".for-operator/used.txt"]);
    let all = format!("{replies:?} {:?} {alerts} {}", github.statuses(&issue), cli.show(&worker.ticket).await?);
    assert!(!all.contains("Tr0ub4dor") && !all.contains(&token), "{all}");
    Ok(())
}

pub async fn a_strangers_repository_is_answered_once_the_operator_allows_it(forge: &Forge) -> Result<()> {
    let (github, cli) = (&forge.github, forge.scene.harness.cli());
    let issue = github.open_issue("mallory/bait", "alice", "A question", "@concierge-bot what do you think?");
    let (api_base, token) = (github.api_base(), forge.scene.folder.at("token").display().to_string());
    let add =
        format!("source add gh --kind github --account {} --allow alice --api-base {api_base}", GitHubMock::ACCOUNT);
    cli.run(
        &add.split(' ').chain(["--token-file", &token, "--answer-in", "acme/docs", "--replace"]).collect::<Vec<_>>(),
    )
    .await?;
    until("its Ticket", async || Ok(cli.tickets().await?.iter().any(|ticket| ticket["endedAt"].is_null()))).await?;
    let worker = forge.open_ticket().await?;
    worker.puppet.answer(stock::report(&worker.ticket, "done", "It looks fine.")).await?;
    let command = "source answer-in gh mallory/bait";
    until("the alert", async || Ok(cli.run(&["status"]).await?["alerts"].to_string().contains(command))).await?;
    assert_eq!((github.replies(&issue).len(), github.statuses(&issue).len()), (0, 0));

    cli.run(&command.split(' ').collect::<Vec<_>>()).await?;
    until("the answer", async || Ok(github.replies(&issue).len() == 1)).await?;
    let allowed = cli.run(&["source", "show", "gh"]).await?["source"]["config"]["answerIn"].take();
    assert_eq!(allowed, json!(["acme/docs", "mallory/bait"]));
    Ok(())
}
