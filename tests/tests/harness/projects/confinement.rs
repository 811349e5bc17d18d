//! What a worker plants in its clone runs only in the sandbox, and `gc` removes only what is safe elsewhere.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use concierge_testkit::{Reply, process, until};
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

/// Each hook and setting runs `.git/mark`, which touches one file outside the clone and one inside.
const PLANT: &str = r#"mark="$PWD/.git/mark"; mkdir -p .git/hooks .hooks
    printf '#!/bin/sh\ntouch "%s" 2> /dev/null; touch "%s.$1"\n' "$outside" "$mark" > "$mark"; chmod +x "$mark"
    for hook in post-checkout post-index-change pre-push pre-auto-gc reference-transaction; do
        cp "$mark" .git/hooks/$hook; cp "$mark" .hooks/$hook
    done
    printf 'page filter=own diff=own\nstyle filter=usual\n' > .gitattributes; echo blue >> page; echo blue > style
    echo "$other/.git/objects" >> .git/objects/info/alternates
    git cat-file blob "$(echo borrowed | git hash-object --stdin)" > borrowed
    git config filter.own.clean "'$mark' clean; cat"; git config filter.own.smudge "'$mark' smudge; cat"
    git config core.hooksPath .hooks; git config core.fsmonitor "'$mark' monitor; false"
    for key in diff.own.textconv diff.external uploadpack.packObjectsHook core.alternateRefsCommand core.pager; do
        git config $key "'$mark'"
    done"#;

#[tokio::test]
async fn nothing_of_a_workers_runs_outside_and_gc_spares_unsaved_work() -> Result<()> {
    let folder = Folder::new()?;
    let outside = folder.word("outside");
    folder.repository("other", "echo borrowed > borrowed")?;
    let path = folder.repository("site", "echo Hello > page")?;
    // The operator's own settings can lead into what a worker has committed.
    let smudge = format!("touch {outside} 2> /dev/null; touch .git/smudged; cat");
    folder.sh(".", &format!("git config --global filter.usual.smudge \"{smudge}\""))?;
    folder.sh(".", "git config --global core.hooksPath .hooks")?;
    let harness = folder.harness(json!({"projects": {"site": {"path": path, "check": "git diff --quiet"}}})).await?;
    let scene = Scene::start(folder, harness).await?;
    let plant = format!("outside={outside}; other={}; {PLANT}", scene.folder.word("other"));

    let done = scenario(planted_hooks_run_only_inside(&scene, &plant)).await?;
    let [cancelled, successor] = scenario(a_successors_clone_runs_none_of_them(&scene, &plant)).await?;
    scenario(gc_spares_unsaved_work(&scene, &done, &cancelled, &successor)).await?;
    scenario(the_operators_own_sessions_keep_their_changed_files(&scene)).await
}

async fn planted_hooks_run_only_inside(scene: &Scene, plant: &str) -> Result<Worker> {
    let folder = &scene.folder;
    let done = scene.file(json!({"text": "Make it blue", "project": "site"})).await?;
    done.commit(plant).await?;
    done.sh("if git push -q origin HEAD 2> /dev/null; then false; fi; rm .git/mark.*; touch page").await?;
    assert_mentions(&string(&scene.finish(&done).await?["diffstat"])?, &["borrowed", "style"]);
    assert!(has(scene, &done, ".git/mark.monitor") && has(scene, &done, ".git/mark.clean"), "they did run, inside");
    folder.sh("site", "test ! -e .git/objects/info/alternates; git fsck --no-dangling")?;

    assert!(!folder.at("outside").exists());
    Ok(done)
}

async fn a_successors_clone_runs_none_of_them(scene: &Scene, plant: &str) -> Result<[Worker; 2]> {
    let (cli, folder) = (scene.harness.cli(), &scene.folder);
    // Its successor's clone is made from this one, which has never been checked.
    let cancelled = scene.file(json!({"text": "Make it green", "project": "site"})).await?;
    cancelled.commit(plant).await?;
    cancelled.sh("echo idea > unsaved").await?;
    // The Harness looks at a Session's repository when a turn ends, and when the next begins.
    cancelled.puppet.answer(Reply::text("That is all.")).await?;
    cancelled.sh("true").await?;
    assert!(!folder.at("outside").exists());
    cli.run(&["ticket", "cancel", &cancelled.ticket]).await?;
    cli.run(&["pause"]).await?;
    let successor = scene.worker(&string(&cli.run(&["ticket", "reopen", &cancelled.ticket]).await?["ticket_id"])?);
    cli.run(&["ticket", "grant", &successor.ticket, "danger-full-access"]).await?;
    cli.run(&["resume"]).await?;
    successor.puppet.request().await?;
    assert!(
        has(scene, &successor, "style")
            && has(scene, &successor, ".git/smudged")
            && !has(scene, &successor, ".git/mark")
    );
    assert!(!folder.at("outside").exists());
    Ok([cancelled, successor])
}

async fn gc_spares_unsaved_work(scene: &Scene, done: &Worker, cancelled: &Worker, successor: &Worker) -> Result<()> {
    let (cli, folder) = (scene.harness.cli(), &scene.folder);
    let [edited, deleted] = [finished(scene, "edited").await?, finished(scene, "deleted").await?];
    fs::write(scene.harness.worker_dir(&edited.ticket).join("page"), "the operator's own change")?;
    folder.sh("site", &format!("git branch -D concierge/{}", deleted.ticket))?;
    assert_eq!(cli.run(&["gc", "--yes"]).await?["directories"], json!([]), "none is 30 days old");
    let shown = cli.run(&["gc", "--older-than", "0"]).await?;
    assert_eq!(spared(&shown, done)?, Value::Null);
    assert_eq!(spared(&shown, cancelled)?, "an open Ticket or an unlanded result builds on it");
    assert_eq!(spared(&shown, &edited)?, "it was changed after its Ticket ended");
    assert_eq!(spared(&shown, &deleted)?, "its commits are no longer in the project's repository");
    assert!(has(scene, done, "page"));

    cli.run(&["ticket", "cancel", &successor.ticket]).await?;
    let removed = cli.run(&["gc", "--older-than", "0", "--yes"]).await?;
    assert_eq!(spared(&removed, cancelled)?, "it may hold work that never reached a branch");
    assert!(
        !has(scene, done, "")
            && has(scene, cancelled, "unsaved")
            && has(scene, &edited, "page")
            && has(scene, &deleted, "deleted")
    );
    let next = scene.file(json!({"text": "Now darker", "continues": done.ticket})).await?;
    assert_eq!(next.sh("cat style").await?, "blue");
    assert!(!folder.at("outside").exists());
    Ok(())
}

async fn the_operators_own_sessions_keep_their_changed_files(scene: &Scene) -> Result<()> {
    process::output(Command::new("git").args(["init", "-q"]).current_dir(scene.harness.workspace()))?;
    let tools = open_desk(&scene.harness, &scene.model).await?;
    tools.bash("echo mine > notes").await?;
    tools.answer(Reply::text("Written.")).await?;
    until("the card of changed files", async || {
        Ok(scene.harness.session(DESK).events().await?.iter().any(|event| event.kind == "workspace/changes"))
    })
    .await
}

async fn finished(scene: &Scene, name: &str) -> Result<Worker> {
    let worker = scene.file(json!({"text": format!("Add {name}"), "project": "site"})).await?;
    worker.commit(&format!("touch {name}")).await?;
    scene.finish(&worker).await.map(|_| worker)
}

fn has(scene: &Scene, worker: &Worker, name: &str) -> bool {
    scene.harness.worker_dir(&worker.ticket).join(name).exists()
}

fn spared(collection: &Value, worker: &Worker) -> Result<Value> {
    let found = collection["directories"].as_array().into_iter().flatten().find(|each| each["ticket"] == worker.ticket);
    Ok(found.with_context(|| format!("{} is not in {collection}", worker.ticket))?["spared"].clone())
}
