//! Git LFS from the remote to a pull request, and what `doctor` says of projects that cannot work here.

use std::fs;

use anyhow::Result;
use concierge_testkit::GitHubMock;
use serde_json::json;

use super::{Folder, Scene};
use crate::support::*;

/// The operator's clone has only pointers, and a release branch is only on the remote.
const ART: &str = r#"git init -q --bare -b main remote.git; url="file://$PWD/remote.git"; cd colleague
    git remote add origin "$url"; git push -q origin main main:release; git clone -q "$url" ../art"#;

#[tokio::test]
async fn content_reaches_the_worker_and_the_remote() -> Result<()> {
    let (folder, github) = (Folder::new()?, GitHubMock::start().await);
    folder.repository("colleague", "git lfs install --local; git lfs track '*.png'; echo old picture > old.png")?;
    folder.sh(".", ART)?;
    let odd = "echo '*.key filter=git-crypt' > .gitattributes; git config -f .gitmodules submodule.lib.path lib
        git config -f .gitmodules submodule.lib.url ../nowhere; mkdir lib
        git update-index --add --cacheinfo 160000,$(git -C ../art rev-parse HEAD),lib";
    fs::write(folder.at("token"), GitHubMock::TOKEN)?;
    let art =
        json!({"path": folder.at("art"), "check": "grep picture old.png", "github": "acme/art", "pullRequests": true});
    let projects = json!({"art": art, "odd": {"path": folder.repository("odd", odd)?, "copy": [".env"]}});
    let harness = folder.harness(json!({ "projects": projects })).await?;
    let scene = Scene::start(folder, harness).await?;
    let (cli, token, api_base) =
        (scene.harness.cli(), scene.folder.at("token").display().to_string(), github.api_base());
    github.open_issue("acme/art", "alice", "The logo is dull", "It lacks colour.");
    let mut add = vec!["source", "add", "--kind", "github", "--id", "gh", "--account", GitHubMock::ACCOUNT];
    add.extend(["--repo", "acme/art", "--allow", "alice", "--api-base", &api_base, "--token-file", &token]);
    cli.run(&add).await?;

    let worker = scene.file(json!({"text": "Draw a logo", "project": "art", "base": "release"})).await?;
    assert_eq!(worker.sh("cat old.png").await?, "old picture");
    worker.commit("echo new picture > new.png").await?;
    assert_eq!(scene.delivered(&worker, "art").await?, "new.png");
    assert_eq!(github.pull_requests()[0].base, "release");
    let look = format!("git fetch -q; git checkout -q concierge/{}; git lfs ls-files -n; cat new.png", worker.ticket);
    assert_eq!(scene.folder.sh("colleague", &look)?, "new.png\nold.png\nnew picture");

    doctor_names_what_is_lacking(&scene).await
}

async fn doctor_names_what_is_lacking(scene: &Scene) -> Result<()> {
    scene.folder.sh(".", "mkdir bin; for program in git sh; do ln -s $(command -v $program) bin; done")?;
    let mut doctor = scene.harness.cli().command();
    let printed = doctor.arg("doctor").env("PATH", scene.folder.at("bin")).output().await?;
    assert!(!printed.status.success());
    let lacks =
        ["git-lfs is not installed", "the submodule lib cannot be fetched", "the filter git-crypt", "copy has .env"];
    assert_mentions(&String::from_utf8_lossy(&printed.stdout), &lacks);
    Ok(())
}
