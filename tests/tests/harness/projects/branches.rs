//! From a request to a checked branch.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use concierge_testkit::{Builder, until};
use serde_json::json;

use super::{Folder, Scene, contents};
use crate::support::*;

const SITE: &str = r#"echo 1 > count; echo Hello > page; echo built > .gitignore
    echo 'test -e built; test "$(cat count)" -lt 10 || { echo "count is $(cat count), too high" >&2; exit 3; }' > check"#;
const TOOL: &str = r#"printf 'target\nnode_modules\nCargo.lock\n' > .gitignore; echo '{}' > package.json; mkdir src
    printf '[package]\nname = "tool"\nedition = "2021"\n[dependencies]\nitoa = "1"\n[workspace]\n' > Cargo.toml
    echo 'fn main() { println!("{}", itoa::Buffer::new().format(42)) }' > src/main.rs"#;

/// The Harness has a home of its own, so it is told how this machine reaches its registries.
pub fn with_registries(builder: Builder) -> Result<Builder> {
    let home = env::home_dir().context("no home directory")?;
    let usual = [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"), ("npm_config_userconfig", ".npmrc")];
    let builder = usual.iter().fold(builder, |builder, (name, path)| builder.env(name, home.join(path)));
    let words = ["CARGO_HOME", "CARGO_HTTP", "RUSTUP", "NPM_CONFIG", "PROXY", "SSL_CERT", "CA_CERTS", "CA_BUNDLE"];
    let set = env::vars().filter(|(name, _)| words.iter().any(|word| name.to_uppercase().contains(word)));
    Ok(set.fold(builder, |builder, (name, value)| builder.env(name, value)))
}

#[tokio::test]
async fn tickets_leave_checked_branches_and_nothing_else() -> Result<()> {
    let folder = Folder::new()?;
    let check = r#"node -e 'process.exit(require("is-number")(process.argv[1]) ? 0 : 1)' "$(cargo run -q)""#;
    let setup = "cargo fetch\nnpm install --no-audit --no-fund --no-package-lock";
    let projects = json!({
        "site": {"path": folder.repository("site", SITE)?, "setup": "touch built", "check": "sh -e check"},
        "tool": {"path": folder.repository("tool", TOOL)?, "setup": setup, "check": check},
    });
    folder
        .sh("site", "echo x >> page; git stash -q; echo staged >> page; git add page; echo 99 > count; touch notes")?;
    let before = contents(&folder.at("site"))?;
    let (model, builder) = folder.harness(json!({ "projects": projects })).await?;
    let scene = Scene::start(folder, (model, with_registries(builder)?)).await?;

    scenario(three_run_at_once(&scene)).await?;
    scenario(a_dependency_is_downloaded(&scene)).await?;
    scenario(a_failed_check_goes_back_to_the_worker(&scene)).await?;
    scenario(one_comes_after_another(&scene)).await?;

    let is_ours = |path: &Path| {
        [".git/objects", ".git/refs/concierge", ".git/refs/heads/concierge", ".git/logs/refs/heads/concierge"]
            .iter()
            .any(|ours| path.starts_with(ours))
    };
    let mut after = contents(&scene.folder.at("site"))?;
    after.retain(|path, _| before.contains_key(path) || !is_ours(path));
    assert_eq!(after, before);
    Ok(())
}

async fn three_run_at_once(scene: &Scene) -> Result<()> {
    let mut workers = Vec::new();
    for name in ["red", "green", "blue"] {
        workers.push((name, scene.file(json!({"text": format!("Add {name}"), "project": "site"})).await?));
    }
    for (name, worker) in &workers {
        worker.commit(&format!("echo {name} > {name}")).await?;
    }
    assert_eq!(scene.harness.cli().ids("running").await?.len(), 3);
    futures_util::future::try_join_all(workers.iter().map(|(_, worker)| worker.claim())).await?;
    for (name, worker) in &workers {
        let (notice, branch) =
            (scene.router.hears(&worker.ticket, "done").await?.raw, format!("concierge/{}", worker.ticket));
        assert_eq!([&notice["branch"], &notice["check"]], [&branch, "passed"]);
        assert_mentions(&string(&notice["diffstat"])?, &[name, "1 file changed"]);
        assert_eq!(scene.folder.sh("site", &format!("git diff --name-only main {branch}"))?, *name);
    }
    let overview = scene.ask(json!({"text": "More", "ticket_id": "t-none"})).await?.json()?["overview"].take();
    assert_eq!(overview["projects"], json!(["site", "tool"]));
    Ok(())
}

async fn a_dependency_is_downloaded(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Tell numbers from words", "project": "tool"})).await?;
    worker.commit("npm install --no-audit --no-fund is-number@7.0.0; test $(cargo run -q) = 42").await?;
    let notice = scene.finish(&worker).await?;
    assert_mentions(&string(&notice["diffstat"])?, &["package.json", "2 files changed"]);
    for cache in ["cargo/registry", "npm/_cacache"] {
        assert!(scene.harness.worker_dir(&worker.ticket).join(".git/concierge").join(cache).is_dir(), "{cache}");
    }
    Ok(())
}

async fn a_failed_check_goes_back_to_the_worker(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Count higher", "project": "site"})).await?;
    worker.commit("echo 12 > count").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["try 1 of 3", "exited with 3", "count is 12, too high"]);
    worker.sh("echo 9 > count; touch forgotten").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["uncommitted-work", "count, forgotten"]);
    assert_eq!(scene.folder.sh("site", &format!("git branch --list '*{}'", worker.ticket))?, "");
    worker.commit("true").await?;
    assert_mentions(&string(&scene.finish(&worker).await?["diffstat"])?, &["count", "forgotten"]);

    let hopeless = scene.file(json!({"text": "Count far higher", "project": "site"})).await?;
    for count in 11..=13 {
        hopeless.commit(&format!("echo {count} > count")).await?;
        hopeless.claim().await?;
    }
    assert_mentions(&scene.router.hears(&hopeless.ticket, "failed").await?.summary, &["3 times", "count is 13"]);
    let mut heard = scene.router.notices().await?;
    heard.retain(|notice| [&worker.ticket, &hopeless.ticket].contains(&&notice.ticket_id));
    assert_eq!(heard.iter().map(|notice| &notice.state).collect::<Vec<_>>(), ["done", "failed"]);
    Ok(())
}

async fn one_comes_after_another(scene: &Scene) -> Result<()> {
    let cli = scene.harness.cli();
    let first = scene.file(json!({"text": "Lay the floor", "project": "site"})).await?;
    let second = scene.file(json!({"text": "Lay the carpet", "after": [first.ticket]})).await?;
    let is_asked_about = async |earlier: &str, status: &str| {
        let question = format!("It comes after {earlier}, which is {status}");
        until("the Router to be asked", async || {
            Ok(scene.model.requests_from(OPERATOR).iter().any(|request| request.new_texts.concat().contains(&question)))
        })
        .await
    };
    let reopen = async |ticket: &str| string(&cli.run(&["ticket", "reopen", ticket]).await?["ticket_id"]);

    first.commit("touch beams").await?;
    first.puppet.answer(concierge_testkit::stock::report(&first.ticket, "failed", "No boards")).await?;
    is_asked_about(&first.ticket, "failed").await?;
    let again = scene.worker(&reopen(&first.ticket).await?);
    again.commit("test -e beams; touch joists").await?;
    cli.run(&["ticket", "cancel", &again.ticket]).await?;
    is_asked_about(&again.ticket, "cancelled").await?;
    assert_eq!(scene.ticket(&second).await?["holds"], json!(["dependency"]));

    let last = scene.worker(&reopen(&again.ticket).await?);
    last.commit("touch boards").await?;
    let commit = scene.finish(&last).await?["commit"].take();
    let earlier = second.brief().await?["after"][0].take();
    assert_eq!(earlier["report"], format!("Result of {}.", last.ticket));
    assert_mentions(&second.puppet.read(&string(&earlier["read"])?).await?, &["Result of"]);
    assert_eq!(second.sh("ls beams joists boards > /dev/null; git rev-parse HEAD").await?, commit);
    second.commit("touch carpet").await?;
    assert_mentions(&string(&scene.finish(&second).await?["diffstat"])?, &["carpet", "1 file changed"]);
    Ok(())
}
