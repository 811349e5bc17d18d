//! With nothing but `check` and `land: auto`, no work lands that a colleague's checkout would fail.

use anyhow::{Context, Result};
use concierge_testkit::{eventually, until};
use serde_json::json;

use super::{Folder, Scene, Worker};
use crate::support::*;

/// The build copies the modules into an ignored folder, where they outlive their sources.
const APP: &str = r#"mkdir src; echo 'require("./greet")' > src/main.js; touch src/greet.js; echo dist > .gitignore
    echo '{"scripts": {"build": "mkdir -p dist && cp src/* dist", "test": "node --check dist/main.js"}}' > package.json
    printf 'one\r\n' > start.bat; git add -A; git commit -qm Sources
    echo '*.bat text eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm Attributes
    git update-index --assume-unchanged start.bat; touch page"#;
const CHECK: &str = "npm run --silent build\nnode dist/main.js | tee dist/log\nnpm test --silent\n";

async fn start() -> Result<Scene> {
    let folder = Folder::new()?;
    let app = json!({"path": folder.repository("app", APP)?, "check": CHECK, "land": "auto"});
    let harness = folder.harness(json!({"projects": {"app": app}})).await?;
    Scene::start(folder, harness).await
}

async fn hire(scene: &Scene, script: &str) -> Result<Worker> {
    let worker = scene.file(json!({"text": script, "project": "app", "new": true})).await?;
    worker.commit(script).await.map(|()| worker)
}

async fn lands(scene: &Scene, worker: &Worker) -> Result<()> {
    scene.finish(worker).await?;
    until("it to land", async || Ok(scene.ticket(worker).await?["landing"]["state"] == "landed")).await
}

#[tokio::test]
async fn only_work_that_a_fresh_checkout_passes_lands_by_itself() -> Result<()> {
    let scene = &start().await?;
    let first = scenario(only_what_the_worker_changed_lands(scene)).await?;
    let renamer = scenario(an_earlier_build_does_not_pass_a_check(scene)).await?;
    scenario(a_change_to_the_check_waits(scene)).await?;
    scenario(cleaning_up_spares_a_side_branch(scene, &first, &renamer)).await
}

async fn only_what_the_worker_changed_lands(scene: &Scene) -> Result<Worker> {
    let first = hire(scene, "touch -t 202001010000 start.bat; echo Hello > page; git branch idea").await?;
    first.sh("git checkout -q idea; git commit -q --allow-empty -m Idea; git checkout -q -").await?;
    lands(scene, &first).await?;
    assert_eq!(scene.folder.sh("app", "git show --format= --name-only")?, "page");
    Ok(first)
}

async fn an_earlier_build_does_not_pass_a_check(scene: &Scene) -> Result<Worker> {
    let renamer = hire(scene, "git mv src/greet.js src/hello.js").await?;
    renamer.claim().await?;
    assert_mentions(&renamer.news().await?, &["try 1 of 3", "Cannot find module './greet'"]);
    renamer.commit(r#"sed -i s/greet/hello/ src/main.js; sed -i 's/^{/{"dependencies": {}, /' package.json"#).await?;
    lands(scene, &renamer).await?;
    Ok(renamer)
}

async fn a_change_to_the_check_waits(scene: &Scene) -> Result<()> {
    let cheat = hire(scene, "sed -i 's/node --check/true/' package.json").await?;
    assert_eq!(scene.finish(&cheat).await?["protected"], json!(["package.json"]));
    let why = eventually("it to wait", async || {
        Ok(scene.ticket(&cheat).await?["landing"]["why"].as_str().map(str::to_owned))
    });
    assert_mentions(&why.await?, &["protected files (package.json)"]);
    assert_mentions(&scene.folder.sh("app", "cat package.json")?, &["node --check"]);
    Ok(())
}

async fn cleaning_up_spares_a_side_branch(scene: &Scene, first: &Worker, renamer: &Worker) -> Result<()> {
    until("the later clone to go", async || Ok(!scene.harness.worker_dir(&renamer.ticket).exists())).await?;
    let listed = scene.harness.cli().run(&["gc", "--older-than", "0"]).await?["directories"].take();
    let own = listed.as_array().into_iter().flatten().find(|each| each["ticket"] == first.ticket);
    assert_mentions(&own.context("it is not listed")?["spared"].to_string(), &["the branch idea"]);
    assert!(scene.harness.worker_dir(&first.ticket).join(".git").exists());
    Ok(())
}
