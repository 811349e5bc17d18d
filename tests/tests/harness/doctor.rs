//! `concierge doctor` finds each thing that goes wrong in practice, and says how to mend it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use anyhow::{Result, ensure};
use concierge_testkit::{GitHubMock, Harness, eventually, process};
use serde_json::{Value, json};

use crate::support::*;

/// Each check as `level name: detail`.
async fn findings(doctor: &mut tokio::process::Command) -> Result<Vec<String>> {
    let output = doctor.arg("doctor").output().await?;
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let line =
        |check: &Value| Ok(format!("{} {}: {}", string(&check["level"])?, string(&check["name"])?, check["detail"]));
    let lines = report["checks"].as_array().into_iter().flatten().map(line).collect::<Result<Vec<_>>>()?;
    ensure!(output.status.success() != lines.iter().any(|line| line.starts_with("problem")), "{report}");
    Ok(lines)
}

/// Waits for a check that starts so, and wants the words in it.
pub async fn finds(harness: &Harness, start: &str, words: &[&str]) -> Result<()> {
    let found = eventually(&format!("doctor to say {start:?}"), async || {
        Ok(findings(&mut harness.cli().command()).await?.into_iter().find(|line| line.starts_with(start)))
    })
    .await?;
    assert_mentions(&found, words);
    Ok(())
}

#[tokio::test]
async fn each_fault_is_named_with_its_remedy() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness =
        Harness::scripted(&model).env("OPS_TOKEN", "the-ops-secret").config(json!({"concurrency": 0})).install()?;
    scenario(before_the_first_start(&harness)).await?;
    harness.start().await?;
    scenario(a_wrong_config(&harness)).await?;
    scenario(wrong_projects_and_a_preset_that_is_taken(&mut harness)).await?;
    scenario(secrets_of_sources(&harness)).await?;

    scenario(an_untried_harness(&harness)).await
}

async fn before_the_first_start(harness: &Harness) -> Result<()> {
    finds(harness, "warning harness", &["no Harness has started"]).await?;
    finds(harness, "problem database", &["Start the Harness"]).await?;
    Ok(())
}

async fn a_wrong_config(harness: &Harness) -> Result<()> {
    finds(harness, "ok harness", &["0.2.1"]).await?;
    finds(harness, "problem config", &["concurrency must be", "cordis.patch.yml"]).await?;
    assert!(harness.state_dir().join("concierge").exists(), "a wrong config leaves the launcher too");

    let other = harness.dsh_home().join("profiles/other");
    std::fs::create_dir(&other)?;
    std::fs::write(other.join("cordis.patch.yml"), "# Yours\r\n[]\r\n- id: concierge\r\n")?;
    finds(harness, "problem config", &["nothing after the line `[]`", "other"]).await?;
    std::fs::write(other.join("cordis.patch.yml"), "[]\n# - id: concierge\n")?;
    finds(harness, "problem config", &["concurrency must be"]).await?;
    Ok(())
}

async fn wrong_projects_and_a_preset_that_is_taken(harness: &mut Harness) -> Result<()> {
    let (site, nowhere) = (harness.workspace(), harness.workspace().join("nowhere"));
    let script = "git init -q -b main && git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Start \
        && git remote add origin .";
    process::run(Command::new("sh").args(["-c", script]).current_dir(&site))?;
    let projects = json!({
        "site": {"path": site},
        "gone": {"path": nowhere},
        "typo": {"path": site, "base": "mian"},
        "pulls": {"path": site, "github": "acme/site", "pullRequests": true},
    });
    harness.reload(json!({"routerPresetId": "standard", "inlineChar": 500, "projects": projects})).await?;
    finds(harness, "problem preset", &["already exists", "routerPresetId"]).await?;
    finds(harness, "warning config", &["did you mean inlineChars"]).await?;
    finds(harness, "ok sandbox", &[]).await?;
    finds(harness, "ok git", &["git version"]).await?;
    finds(harness, "ok project site", &["main"]).await?;
    finds(harness, "problem project gone", &["not the top of a git repository", "projects.gone"]).await?;
    finds(harness, "problem project typo", &["mian"]).await?;
    finds(harness, "problem project pulls", &["source add --kind github"]).await?;
    // With no certificates either, as in a bare container.
    let bare = ["PATH", "SSL_CERT_FILE", "SSL_CERT_DIR"].map(|name| (name, &nowhere));
    assert_mentions(
        &findings(harness.cli().command().envs(bare)).await?.concat(),
        &["problem git", "PATH", "ok database"],
    );
    Ok(())
}

async fn an_untried_harness(harness: &Harness) -> Result<()> {
    let note = harness.state_dir().join("last-start.json");
    fs::write(&note, fs::read_to_string(&note)?.replace("0.2.1-rc.2", "0.3.0"))?;
    finds(harness, "warning harness", &["0.3.0 is untried", "use DeepSeek Harness 0.2.1"]).await
}

async fn secrets_of_sources(harness: &Harness) -> Result<()> {
    let (github, file) = (GitHubMock::start().await, harness.workspace().join("token"));
    let (path, base) = (file.to_string_lossy(), github.api_base());
    fs::write(&file, "an-expired-secret")?;
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644))?;
    for (id, flags) in [
        ("file", &["--token-file", &path][..]),
        ("set", &["--token-env", "OPS_TOKEN"]),
        ("unset", &["--token-env", "MY_TOKEN"]),
        ("open", &["--no-auth"]),
    ] {
        let mut add = harness.cli().command();
        add.args(["source", "add", id, "--endpoint", &format!("/concierge/{id}"), "--reply", &base]).args(flags);
        ensure!(
            add.envs([("OPS_TOKEN", "the-ops-secret"), ("MY_TOKEN", "my-secret")]).output().await?.status.success()
        );
    }
    let add = ["source", "add", "gh", "--kind=github", "--account=bot", "--token-file", &path, "--api-base", &base];
    harness.cli().run(&add).await?;

    scenario(adding_again(harness, &add)).await?;

    finds(harness, "ok source set", &["OPS_TOKEN"]).await?;
    finds(harness, "problem source unset", &["MY_TOKEN is not set where the Harness runs"]).await?;
    finds(harness, "warning source open", &["anyone", "--token-file"]).await?;
    finds(harness, "warning source file", &["chmod 600"]).await?;
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600))?;
    finds(harness, "ok source file", &[]).await?;
    finds(harness, "warning source gh", &["401"]).await?;
    let shown = findings(&mut harness.cli().command()).await?.concat()
        + &fs::read_to_string(harness.state_dir().join("last-start.json"))?;
    assert!(!shown.contains("-secret"), "{shown}");
    fs::remove_file(&file)?;
    finds(harness, "problem source file", &["cannot read token file", "source add"]).await
}

/// `add` has added the Source `gh` with no `--repo`.
async fn adding_again(harness: &Harness, add: &[&str]) -> Result<()> {
    let (cli, with) = (harness.cli(), |more: &[&'static str]| [add, more].concat());
    cli.run(&with(&["--repo", "acme/site", "--allow", "ann"])).await?;
    assert_mentions(&cli.failure(&with(&["--allow", "ann"])).await?, &["repositories", "--replace"]);
    let wider = with(&["--repo", "acme/site", "--allow", "bob", "--allow", "ann"]);
    cli.run(&wider).await?;
    cli.run(&["source", "disable", "gh"]).await?;
    assert_mentions(&cli.failure(&wider).await?, &["disabled", "--replace"]);
    assert_eq!(cli.run(&with(&["--replace"])).await?["source"]["enabled"], true);
    Ok(())
}

#[tokio::test]
async fn without_bubblewrap_it_says_what_a_shell_command_would_meet() -> Result<()> {
    let model = stock_workers().await?;
    let harness = Harness::scripted(&model).env("PATH", "/nonexistent").start().await?;
    // On a kernel with Landlock the Harness has a sandbox all the same.
    match open_desk(&harness, &model).await?.bash("true").await?.text.contains("no sandbox backend") {
        true => finds(&harness, "problem sandbox", &["Install bubblewrap"]).await,
        false => finds(&harness, "ok sandbox", &[]).await,
    }
}
