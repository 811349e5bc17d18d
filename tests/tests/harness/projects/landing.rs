//! Results on their way to the base of a real repository.

use std::fs;

use anyhow::{Context, Result};
use concierge_testkit::{GitHubMock, Harness, Model, Reply, Rules, eventually, stock, until};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker, everyday, previews, reverts, trying_out};
use crate::support::*;

const REPO: &str = "acme/widgets";

#[tokio::test]
async fn the_operator_lands_discards_and_merges_by_hand() -> Result<()> {
    let folder = Folder::new()?;
    let local = folder.repository("local", "echo Hello > page; echo deps > .gitignore")?;
    let site = folder.repository("site", "echo Hello > page")?;
    folder.sh(".", "git clone -q --bare site remote.git; git -C site remote add origin ../remote.git")?;
    let projects = json!({
        "local": {"path": local, "setup": "touch deps", "check": "test -e deps"},
        "site": {"path": site, "check": "test -e page", "github": REPO, "pullRequests": true, "land": "auto"},
        "served": previews::project(&folder)?,
        (everyday::PROJECT): everyday::project(&folder)?,
        (reverts::PROJECT): reverts::project(&folder)?,
    });
    let model = Model::start(async |request| {
        let mut typed = request.new_texts.iter().filter_map(|text| serde_json::from_str::<Value>(text).ok());
        // It is eager: whenever a result is done, it tries to land it.
        let done = request.new_notices().into_iter().find(|notice| notice.state == "done");
        match (typed.find(|typed| typed.get("kind").is_none()), done) {
            _ if request.ticket_id().is_some() => Reply::Hold,
            (Some(control), _) if control["action"].is_string() => Reply::call("superagent_control", control),
            (Some(ask), _) => Reply::call("superagent_ask", ask),
            (None, Some(done)) => {
                Reply::call("superagent_control", json!({"action": "land", "ticket_id": done.ticket_id}))
            }
            (None, None) => stock::router(&request),
        }
    })
    .await?;
    let builder = Harness::scripted(&model).config(json!({"projects": projects, "grant": {"read": [folder.at("")]}}));
    let builder = builder.env("GIT_CONFIG_GLOBAL", folder.at("gitconfig"));
    let scene = &mut Scene::start(folder, (model, builder)).await?;
    scenario(on_a_local_base(scene)).await?;
    let result = finished(scene, "served", "echo Howdy > page").await?;
    let broken = finished(scene, "served", "git rm -q page").await?;
    scenario(previews::a_failing_command_shows_its_log(scene, &broken)).await?;
    scenario(previews::the_link_serves_the_result_until_it_is_stopped(scene, &result)).await?;
    scenario(previews::a_kill_leaves_nothing(scene, &result)).await?;
    scenario(previews::landing_stops_it(scene, &result)).await?;
    scenario(everyday::one_command_files_and_lands(scene)).await?;
    scenario(trying_out::a_question_shows_its_diff_and_a_result_is_checked_out(scene)).await?;
    scenario(reverts::a_revert_lands_across_a_kill_and_the_work_is_done_again(scene)).await?;
    scenario(reverts::a_revert_that_conflicts_goes_to_a_worker(scene)).await?;
    scenario(super::cleanup::landed_work_goes_and_can_still_be_read_and_reverted(scene)).await?;
    let (github, merged) = scenario(through_a_pull_request(scene)).await?;
    scenario(reverts::a_revert_is_a_pull_request_too(scene, &github, &merged)).await
}

pub async fn finished(scene: &Scene, project: &str, script: &str) -> Result<Worker> {
    let worker = scene.file(json!({"text": script, "project": project, "new": true})).await?;
    worker.commit(script).await?;
    scene.finish(&worker).await.map(|_| worker)
}

pub async fn landing(scene: &Scene, worker: &Worker, key: &str, words: &str) -> Result<Value> {
    eventually(&format!("{words:?} in the landing's {key}"), async || {
        let landing = scene.ticket(worker).await?["landing"].take();
        Ok(landing[key].as_str().is_some_and(|text| text.contains(words)).then_some(landing))
    })
    .await
}

async fn on_a_local_base(scene: &Scene) -> Result<()> {
    let cli = scene.harness.cli();
    let mut workers = Vec::new();
    for script in ["echo Howdy > page", "touch style", "touch script"] {
        workers.push(finished(scene, "local", script).await?);
    }
    let [landed, by_hand, discarded] = &workers[..] else { unreachable!() };
    let request = scene.model.requests_from(OPERATOR).pop().context("the Router was not called")?;
    assert_mentions(&request.system, &["`land`", "`landed` notice"]);
    let alone = request.results.iter().find(|result| result.tool == "superagent_control").context("it did not try")?;
    assert_mentions(alone.refusal()?, &["operator-needed"]);
    let waiting = cli.run(&["status"]).await?["mergeQueues"][0]["waiting"].take();
    assert_eq!(waiting.as_array().map(Vec::len), Some(3));

    let squash = format!("git merge -q --squash concierge/{}; git commit -qm Mine", by_hand.ticket);
    scene.folder.sh("local", &format!("{squash}; echo Unsaved >> page"))?;
    scene.ask(json!({"action": "land", "ticket_id": landed.ticket})).await?.json()?;
    landing(scene, landed, "why", "would be overwritten").await?;
    assert_eq!(scene.folder.sh("local", "cat page; git checkout -q page")?, "Hello\nUnsaved");
    assert_eq!(
        scene.router.hears(&landed.ticket, "landed").await?.raw["commit"],
        scene.folder.sh("local", "git rev-parse main")?
    );

    cli.run(&["ticket", "discard", &discarded.ticket, "--reason", "Not now"]).await?;
    assert_mentions(&cli.failure(&["ticket", "discard", &landed.ticket]).await?, &["has landed on main"]);
    assert_mentions(&scene.router.hears(&by_hand.ticket, "landed").await?.summary, &["by hand"]);
    assert_eq!(cli.run(&["status"]).await?["mergeQueues"], json!([]));
    cli.run(&["ticket", "land", &discarded.ticket]).await?;
    scene.router.hears(&discarded.ticket, "landed").await?;
    assert_eq!(scene.folder.sh("local", "echo *; cat page; git status --porcelain")?, "page script style\nHowdy");
    Ok(())
}

async fn through_a_pull_request(scene: &Scene) -> Result<(GitHubMock, Worker)> {
    let (github, folder) = (GitHubMock::start().await, &scene.folder);
    github.back_with(REPO, &folder.at("remote.git"));
    github.protect(REPO, Rules { required_check: Some("ci".into()), is_strict: true, ..Rules::default() });
    fs::write(folder.at("token"), GitHubMock::TOKEN)?;
    let (api_base, token) = (github.api_base(), folder.at("token").display().to_string());
    let mut args = vec!["source", "add", "--kind", "github", "--id", "gh", "--account", GitHubMock::ACCOUNT];
    args.extend(["--repo", REPO, "--allow", "alice", "--api-base", &api_base, "--token-file", &token]);
    scene.harness.cli().run(&args).await?;

    let worker = finished(scene, "site", "touch style").await?;
    landing(scene, &worker, "why", "rules forbid").await?;
    let head = || folder.sh("remote.git", &format!("git rev-parse concierge/{}", worker.ticket));
    let first = head()?;
    folder.sh("site", "touch theirs; git add theirs; git commit -qm Theirs; git push -q origin main")?;
    until("the base to be merged into the branch", async || Ok(head()? != first)).await?;

    // GitHub has merged it, and the engine has not heard so.
    github.stall_next_post();
    github.check_run(&head()?, "ci", Some("success"), "");
    until("the merge", async || Ok(folder.sh("remote.git", "git rev-list --count main")? == "3")).await?;
    scene.harness.kill_engine().await?;
    let notice = scene.router.hears(&worker.ticket, "landed").await?;
    assert_eq!(notice.raw["commit"], folder.sh("remote.git", "git rev-parse main")?);
    assert_eq!(notice.summary, "It has landed on main.");
    assert_eq!(
        folder.sh("remote.git", &format!("git diff main {}; git ls-tree --name-only main", head()?))?,
        "page\nstyle\ntheirs"
    );
    assert_eq!(github.calls().iter().filter(|call| call.method == "PUT").count(), 1);
    Ok((github, worker))
}
