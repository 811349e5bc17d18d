//! What goes once a result has landed. The scenario shares the boot of `landing`.

use std::fs;

use anyhow::Result;
use concierge_testkit::eventually;

use super::Scene;
use super::landing::finished;
use super::results::text;
use super::reverts::PROJECT;
use crate::support::*;

pub async fn landed_work_goes_and_can_still_be_read_and_reverted(scene: &Scene) -> Result<()> {
    let (cli, folder) = (scene.harness.cli(), &scene.folder);
    let worker = finished(scene, PROJECT, "echo Slate > roof").await?;
    let id = worker.ticket.as_str();
    scene.lands(&worker).await?;
    let scratch = scene.harness.worker_dir(".cloning-left");
    fs::create_dir_all(scratch.join("half"))?;
    scene.harness.kill_engine().await?;

    let folders = [scratch, scene.harness.worker_dir(id), scene.harness.worker_dir(&format!(".borrowed/{id}"))];
    eventually("the clone, its branch and the scratch folder to go", async || {
        let branch = folder.sh(PROJECT, &format!("git branch --list concierge/{id}"))?;
        Ok((branch.is_empty() && folders.iter().all(|path| !path.exists())).then_some(()))
    })
    .await?;
    let listed = cli.run(&["gc", "--older-than", "0"]).await?;
    assert!(!listed["branches"].to_string().contains(id) && listed["bytes"].is_u64(), "{listed}");
    assert!(cli.run(&["status"]).await?["diskBytes"].as_u64() > Some(0));

    folder.sh(PROJECT, "git reflog expire --expire=now --all; git gc -q --prune=now")?;
    assert_mentions(&text(scene, &["diff", id]).await?, &["+Slate"]);
    assert_mentions(&text(scene, &["check-log", id]).await?, &["Checked"]);
    text(scene, &["revert", id, "--wait"]).await?;
    assert_eq!(folder.sh(PROJECT, "git ls-tree main roof")?, "");
    Ok(())
}
