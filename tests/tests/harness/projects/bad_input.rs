//! Projects, checks and titles that are not as they should be.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Folder, Scene, Worker};
use crate::support::*;

#[tokio::test]
async fn each_gives_a_clear_result_and_loses_nothing() -> Result<()> {
    let folder = Folder::new()?;
    folder.sh(".", "mkdir plain; git init -q empty")?;
    let path = folder.repository("site", "touch page")?;
    let config = json!({"projects": {
        "plain": {"path": folder.at("plain")},
        "empty": {"path": folder.at("empty")},
        "baseless": {"path": path, "base": "trunk"},
        "unready": {"path": path, "setup": "echo no compiler; exit 2"},
        "site": {"path": path, "check": "test ! -e check || sh check"},
    }});
    let harness = folder.harness(config.clone()).await?;
    let mut scene = Scene::start(folder, harness).await?;

    scenario(an_unknown_project_is_refused(&scene)).await?;
    scenario(an_unusable_project_fails_its_ticket(&scene)).await?;
    let marker = scene.folder.word("executed");
    let title = format!("--upload-pack=x; $(touch {marker}) `id` \"'\n@{{u}}..HEAD^ refs/x.lock");
    let worker = scene.file(json!({"text": title, "title": title, "project": "site"})).await?;
    assert_eq!(worker.brief().await?["task"], title);
    scenario(a_loud_check_is_cut_short(&scene, &worker)).await?;
    scenario(a_check_that_hangs_is_stopped(&mut scene, &worker, config)).await?;
    scenario(the_title_stays_text(&scene, &worker, &title)).await
}

async fn an_unknown_project_is_refused(scene: &Scene) -> Result<()> {
    let unknown = scene.ask(json!({"text": "Paint it", "project": "sight"})).await?;
    assert_mentions(unknown.refusal()?, &["no project \"sight\"", "plain, site"]);
    assert_mentions(&scene.harness.cli().failure(&["ticket", "add", "Paint", "--project", "sight"]).await?, &["site"]);
    assert!(scene.harness.cli().tickets().await?.is_empty());
    Ok(())
}

async fn an_unusable_project_fails_its_ticket(scene: &Scene) -> Result<()> {
    let mut failed = Vec::new();
    for (project, why) in [
        ("plain", "plain is not the top of a git repository"),
        ("empty", "has no commit yet"),
        ("baseless", "there is no base \"trunk\""),
        ("unready", "setup exited with 2. Its output ends:\nno compiler"),
    ] {
        let ticket = scene.file(json!({"text": "Paint it", "project": project})).await?.ticket;
        assert_mentions(&scene.router.hears(&ticket, "failed").await?.summary, &[why]);
        failed.push(ticket);
    }
    scene.folder.sh("site", "git branch trunk")?;
    let reopened = string(&scene.harness.cli().run(&["ticket", "reopen", &failed[2]]).await?["ticket_id"])?;
    let reopened = scene.worker(&reopened);
    assert_mentions(&string(&reopened.brief().await?["task"])?, &["Paint it"]);
    assert_eq!(scene.finish(&reopened).await?["diffstat"], "no change");
    Ok(())
}

async fn a_loud_check_is_cut_short(scene: &Scene, worker: &Worker) -> Result<()> {
    worker.commit("echo 'head -c 1000000000 /dev/zero | tr \"\\0\" y; echo; echo the end; exit 1' > check").await?;
    worker.claim().await?;
    let news = worker.news().await?;
    assert_mentions(&news, &["try 1 of 3", "yyy\nthe end"]);
    assert!(news.len() < 5000 && fs::metadata(scene.harness.database())?.len() < 5_000_000);
    Ok(())
}

async fn a_check_that_hangs_is_stopped(scene: &mut Scene, worker: &Worker, mut config: Value) -> Result<()> {
    // A shutdown and a reload each end a run of this check, and cost the worker no try.
    worker.commit("echo 'trap \"\" TERM; echo waiting; touch .git/hanging; sleep 600' > check").await?;
    worker.claim().await?;
    let hanging = scene.check_tree("site").join(".git/hanging");
    scene.appears(&hanging).await?;
    scene.harness.stop().await?;
    fs::remove_file(&hanging)?;
    scene.harness.start().await?;
    scene.appears(&hanging).await?;
    assert_eq!(scene.ticket(worker).await?["waitsFor"], "check");
    config["commandLimitMs"] = 3000.into();
    scene.harness.reload(config).await?;
    assert_mentions(&worker.news().await?, &["try 2 of 3", "was stopped at its time limit", "waiting"]);
    Ok(())
}

async fn the_title_stays_text(scene: &Scene, worker: &Worker, title: &str) -> Result<()> {
    worker.commit("rm check; echo painted > page").await?;
    let notice = scene.finish(worker).await?;
    assert_eq!([&notice["title"], &notice["branch"]], [title, format!("concierge/{}", worker.ticket).as_str()]);
    assert!(!scene.folder.at("executed").exists());
    Ok(())
}
