//! An operator who changes their mind while work is under way: about the base, or about the work.

use anyhow::Result;
use concierge_testkit::{Reply, eventually, worker_session};
use serde_json::json;

use super::{Folder, Scene};
use crate::support::*;

const LEAK: &str = "echo hunter2 > leaked; git add -A; git commit -qm Leak";
const DROP: &str = "git reset -q --hard HEAD~";
const EVERYTHING: &str = "git log --format= --name-only main | sort -u | xargs";

/// The first command in backticks that the text gives for a rebase.
fn rebase_in(text: &str) -> &str {
    text.split('`').find(|part| part.contains("git rebase")).unwrap_or_else(|| panic!("no rebase in {text}"))
}

#[tokio::test]
async fn what_the_operator_has_dropped_from_the_base_stays_out() -> Result<()> {
    let folder = Folder::new()?;
    let local = folder.repository("local", "echo Hi > page")?;
    folder.sh(".", "git clone -q --bare local origin.git; git clone -q origin.git pushed")?;
    let project = |path| json!({"path": path, "check": "test -e page", "land": "auto", "landAs": "merge"});
    let mut projects = json!({"local": project(local), "pushed": project(folder.at("pushed"))});
    projects["pushed"]["push"] = true.into();
    let prepared = folder.harness(json!({"projects": projects})).await?;
    let scene = Scene::start(folder, prepared).await?;
    let sh = |place, script: &str| scene.folder.sh(place, script);

    sh("local", LEAK)?;
    let worker = scene.file(json!({"text": "Add a door", "project": "local"})).await?;
    worker.commit("echo Oak > door").await?;
    sh("local", DROP)?;
    worker.claim().await?;
    scene.lands(&worker).await?;
    assert_eq!(sh("local", EVERYTHING)?, "door page");

    // The amended commit conflicts with the work, so a second worker gets it.
    sh("local", &format!("echo Hello > page; {LEAK}"))?;
    let worker = scene.file(json!({"text": "Greet the world", "project": "local", "new": true})).await?;
    worker.commit("echo Hello world > page").await?;
    sh("local", "git rm -q leaked; echo Howdy > page; git commit -qa --amend -m Greet")?;
    worker.claim().await?;
    let second = eventually("a second worker", async || {
        Ok(scene.ticket(&worker).await?["landing"]["withWorker"].as_str().map(|id| scene.worker(id)))
    });
    let second = second.await?;
    let rebase = string(&second.brief().await?["project"]["merge_base_with"])?;
    let resolve = "echo Howdy world > page; git add page; GIT_EDITOR=true git rebase --continue";
    second.sh(&format!("{rebase} || :; {resolve}")).await?;
    second.claim().await?;
    scene.lands(&worker).await?;
    assert_eq!(sh("local", &format!("cat page; {EVERYTHING}"))?, "Howdy world\ndoor page");

    // Even the Ticket's branch would put it back on the remote.
    sh("pushed", &format!("{LEAK}; git push -q"))?;
    let worker = scene.file(json!({"text": "Add a gate", "project": "pushed", "new": true})).await?;
    worker.commit("echo Iron > gate").await?;
    sh("pushed", &format!("{DROP}; git push -qf"))?;
    worker.claim().await?;
    worker.sh(rebase_in(&worker.news().await?)).await?;
    worker.claim().await?;
    scene.lands(&worker).await?;
    assert_eq!(sh("origin.git", "git log --all --format= --name-only | sort -u | xargs")?, "gate page");
    Ok(())
}

#[tokio::test]
async fn words_typed_in_the_workers_session_come_before_its_result() -> Result<()> {
    let folder = Folder::new()?;
    let path = folder.repository("site", "touch a.txt b.txt")?;
    let check = "test -e a.txt || { touch checking; sleep 600; }";
    let prepared =
        folder.harness(json!({"projects": {"site": {"path": path, "check": check, "land": "auto"}}})).await?;
    let scene = Scene::start(folder, prepared).await?;
    let worker = scene.file(json!({"text": "Tidy up", "project": "site"})).await?;
    let session = scene.harness.session(&worker_session(&worker.ticket));
    worker.commit("rm a.txt").await?;

    // The Harness keeps this for the worker's next turn.
    session.prompt("Remove b.txt too").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["has typed a message"]);
    worker.puppet.answer(Reply::text("I will read it.")).await?;
    assert_mentions(&worker.news().await?, &["Remove b.txt too"]);
    worker.commit("rm b.txt").await?;
    worker.claim().await?;

    scene.appears(&scene.check_tree("site").join("checking")).await?;
    session.prompt("Stop, keep a.txt").await?;
    worker.commit("git checkout -q HEAD~2 a.txt").await?;
    worker.claim().await?;
    scene.lands(&worker).await?;
    assert_eq!(scene.folder.sh("site", "ls")?, "a.txt");
    Ok(())
}
