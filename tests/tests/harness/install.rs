//! Installing, disabling and removing the bundle with the Harness's own commands.

use std::fs;
use std::process::Command;

use anyhow::Result;
use aws_lc_rs::digest::{SHA512, digest};
use base64::prelude::{BASE64_STANDARD, Engine};
use concierge_testkit::stock::RESULT_FILE;
use concierge_testkit::{Harness, Model, Reply, eventually, package, paths, process, registry, until, worker_session};
use reqwest::Method;
use serde_json::json;
use wiremock::matchers::{any, path, path_regex};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::*;

fn with_tarball(model: &Model) -> Result<Harness> {
    let harness = Harness::scripted(model).without_plugin()?;
    process::output(harness.manage_plugins()?.args(["add", "--offline"]).arg(package::tarball()?))?;
    Ok(harness)
}

/// What the JavaScript plugin left: its history, and a webhook Source with one Trigger.
fn leave_original_state(harness: &Harness, reply_url: &str) -> Result<()> {
    let token = harness.workspace().join("token");
    fs::write(&token, "the-old-secret\n")?;
    let config = json!({
        "endpoint": "/concierge/webhook/ops", "replyUrl": reply_url, "botId": "concierge", "tokenFile": token,
        "hasToken": true, "conversations": {"ops": "mentions"}, "policy": {"allowed": [{"id": "alice"}], "bots": []},
    });
    fs::create_dir_all(harness.state_dir())?;
    let db = rusqlite::Connection::open(harness.database())?;
    db.execute_batch(include_str!("original_v5.sql"))?;
    db.execute(
        "INSERT INTO source (id, kind, config, updated_at) VALUES ('ops', 'webhook', ?, 1)",
        [config.to_string()],
    )?;
    let open = json!({"endpoint": "/concierge/webhook/open", "replyUrl": reply_url, "policy": config["policy"]});
    db.execute(
        "INSERT INTO source (id, kind, config, updated_at) VALUES ('open', 'webhook', ?, 1)",
        [open.to_string()],
    )?;
    Ok(db.execute_batch(
        "INSERT INTO trigger_event (id, source, thread_key, actor, text, disposition, at, created_at)
         VALUES ('webhook:ops:old', 'ops', 'webhook:ops:ops:old', 'alice', 'Long ago', 'stored', 1, 1)",
    )?)
}

#[tokio::test]
async fn from_the_tarball_a_newcomer_gets_to_a_landed_change() -> Result<()> {
    let model = Model::stock().await?;
    let mut harness = with_tarball(&model)?;
    harness.start().await?;
    harness.follow_the_guide().await?;
    assert!(harness.plugin_dir().join("scripts/wheel-fix.cjs").exists());

    let cli = harness.cli();
    cli.run(&["project", "set", "my-shop", "land=auto", r#"keep=["dist"]"#]).await?;
    assert_eq!(cli.run(&["project", "show", "my-shop"]).await?["keep"], json!(["dist"]));
    assert_mentions(&cli.failure(&["project", "set", "my-shop", "land=soon"]).await?, &["one of manual, auto"]);
    assert_mentions(&cli.failure(&["project", "add", &harness.state_dir().to_string_lossy()]).await?, &["overlaps"]);
    cli.run(&["project", "remove", "my-shop"]).await?;
    assert_eq!(cli.run(&["project", "list"]).await?, json!([]));

    let launcher = |argument| process::output(Command::new(harness.state_dir().join("concierge")).arg(argument));
    let manifest: serde_json::Value = serde_json::from_slice(&fs::read(harness.plugin_dir().join("package.json"))?)?;
    assert_eq!(launcher("--version")?, format!("concierge {}\n", string(&manifest["version"])?));
    assert_mentions(&launcher("doctor")?, &[r#""ok": true"#]);
    Ok(())
}

const SCOPE: &str = "@acme";

/// A registry with the packages of a release. Each engine is a script that runs the one under test.
async fn registry_with(platforms: &[&str]) -> Result<MockServer> {
    let (server, folder) = (MockServer::start().await, tempfile::tempdir_in(paths::scratch()?)?);
    let (plugin, engines) = (package::under_test()?, folder.path().join("engines"));
    for platform in platforms {
        fs::create_dir_all(engines.join(platform))?;
        let script = format!("#!/bin/sh\nexec '{}' \"$@\"\n", package::engine_in(&plugin).display());
        fs::write(engines.join(platform).join("concierge"), script)?;
    }
    let releases = registry::pack(&plugin, &engines, SCOPE, &folder.path().join("npm"))?;
    for registry::Release { mut manifest, tarball } in releases {
        assert!(manifest["private"].is_null());
        let (name, version, bytes) = (string(&manifest["name"])?, string(&manifest["version"])?, fs::read(tarball)?);
        let integrity = format!("sha512-{}", BASE64_STANDARD.encode(digest(&SHA512, &bytes)));
        manifest["dist"] = json!({"tarball": format!("{}/{name}.tgz", server.uri()), "integrity": integrity});
        let listing = json!({
            "name": name, "dist-tags": {"latest": version}, "versions": {&version: manifest},
            "time": {&version: "2020-01-01T00:00:00Z"},
        });
        let ok = || ResponseTemplate::new(200);
        // A client escapes the slash after the scope.
        let listed_at = path_regex(format!("(?i)^/{}$", name.replace('/', "(/|%2f)")));
        Mock::given(listed_at).respond_with(ok().set_body_json(listing)).mount(&server).await;
        Mock::given(path(format!("/{name}.tgz"))).respond_with(ok().set_body_bytes(bytes)).mount(&server).await;
    }
    Ok(server)
}

#[tokio::test]
async fn from_a_registry_only_this_platforms_engine_is_fetched_and_a_missing_one_is_named() -> Result<()> {
    let (model, ours) = (stock_workers().await?, package::platform());
    let server = registry_with(&[&ours, "aix-ppc64"]).await?;
    let mut harness = Harness::scripted(&model).without_plugin()?;
    let name = format!("{SCOPE}/{}", package::NAME);
    process::output(harness.manage_plugins()?.args(["add", &name, &format!("--registry={}", server.uri())]))?;
    let asked = server.received_requests().await.unwrap_or_default();
    assert!(asked.iter().all(|request| !request.url.path().ends_with("aix-ppc64.tgz")));
    assert!(asked.iter().all(|request| !request.url.path().starts_with("/dsh-concierge")));
    let installed = harness.plugin_dir().with_file_name(&name).canonicalize()?;
    assert!(!installed.join("bin").exists());

    harness.start().await?;
    let router = harness.create_router(OPERATOR).await?;
    router.hears(&file(&model, &router, "Paint the fence").await?, "done").await?;
    harness.stop().await?;

    let engine = format!("{}-{ours}", package::NAME);
    fs::remove_dir_all(installed.with_file_name(&engine))?;
    harness.start().await?;
    assert_mentions(&harness.console(), &[&format!("the optional dependency {SCOPE}/{engine}, is not installed")]);
    Ok(())
}

#[tokio::test]
async fn installing_over_the_original_keeps_its_history_and_sources() -> Result<()> {
    let (model, replies) = (stock_workers().await?, MockServer::start().await);
    Mock::given(any()).respond_with(ResponseTemplate::new(200)).mount(&replies).await;
    let mut harness = Harness::scripted(&model).without_plugin()?;
    leave_original_state(&harness, &replies.uri())?;
    process::output(harness.manage_plugins()?.args(["add", "--offline"]).arg(package::tarball()?))?;
    harness.start().await?;

    let cli = harness.cli();
    assert_eq!(cli.show("t-failed").await?["ticket"]["failure"], "No ladder");
    cli.reaches("t-queued", "done").await?;
    assert_eq!(cli.run(&["source", "show", "ops"]).await?["triggers"][0]["text"], "Long ago");
    assert_eq!(cli.run(&["source", "show", "open"]).await?["source"]["enabled"], false);

    let post = async |id: &str, token: &str| {
        let event = json!({"id": id, "conversation": "ops", "sender": "alice", "text": "Oil it", "mentions": true});
        let request = harness.api().anonymous(Method::POST, "/concierge/webhook/ops")?.bearer_auth(token);
        anyhow::Ok(request.json(&event).send().await?.status().as_u16())
    };
    let secret = "the-old-secret";
    assert_eq!(
        [post("new", "a guess").await?, post("old", secret).await?, post("new", secret).await?],
        [401, 200, 202]
    );
    let reply =
        eventually("the reply", async || Ok(replies.received_requests().await.unwrap_or_default().pop())).await?;
    assert_mentions(str::from_utf8(&reply.body)?, &[RESULT_FILE, r#""reply_to":"new""#]);
    Ok(())
}

/// Waits for each kind of process that the plugin causes, and returns all that run under the Harness.
async fn busy(harness: &Harness) -> Result<Vec<(u32, String)>> {
    eventually("the engine, a worker's command, a setup and git to be running", async || {
        let running = harness.descendants()?;
        let has = |name: &&str| running.iter().any(|(_, program)| program.starts_with(name));
        Ok(["concierge", "sleep", "tail", "git-remote"].iter().all(has).then_some(running))
    })
    .await
}

async fn all_end(processes: &[(u32, String)]) -> Result<()> {
    for (pid, program) in processes {
        until(&format!("{program} to end"), async || Ok(!process::is_alive(*pid)?)).await?;
    }
    Ok(())
}

#[tokio::test]
async fn disabling_and_removing_leave_no_process_and_keep_the_state() -> Result<()> {
    let model = puppet_workers().await?;
    let mut harness = with_tarball(&model)?;
    // It takes connections and never answers.
    let stuck = std::net::TcpListener::bind("127.0.0.1:0")?;
    let (remote, path) = (format!("http://{}", stuck.local_addr()?), harness.workspace());
    let script = "git init -q && git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Start \
        && git remote add origin $0/site.git && echo a-token > token";
    process::run(Command::new("sh").args(["-c", script, &remote]).current_dir(&path))?;
    harness.configure(json!({"projects": {
        "slow": {"path": path, "setup": "tail -f /dev/null"},
        "far": {"path": path, "github": "acme/site", "pullRequests": true},
    }}))?;
    harness.start().await?;
    let (cli, token) = (harness.cli(), path.join("token").to_string_lossy().into_owned());
    cli.run(&["source", "add", "gh", "--kind=github", "--account=bot", "--token-file", &token, "--api-base", &remote])
        .await?;
    let ticket = cli.add("Wait").await?;
    for project in ["slow", "far"] {
        cli.run(&["ticket", "add", "Wait too", "--project", project]).await?;
    }
    let worker = model.puppet(&worker_session(&ticket));

    worker.answer(Reply::bash("sleep 600")).await?;
    let processes = busy(&harness).await?;
    harness.set_enabled(false).await?;
    all_end(&processes).await?;
    assert_eq!(harness.descendants()?, []);

    harness.set_enabled(true).await?;
    worker.answer(Reply::bash("sleep 600")).await?;
    let processes = busy(&harness).await?;
    process::output(harness.manage_plugins()?.args(["remove", package::NAME]))?;
    all_end(&processes).await?;
    assert_eq!(harness.descendants()?, []);
    assert!(harness.is_running()? && !harness.plugin_dir().exists());
    let count = "SELECT count(*) FROM ticket WHERE status = 'running'";
    assert_eq!(rusqlite::Connection::open(harness.database())?.query_row(count, [], |row| row.get::<_, u32>(0))?, 3);
    Ok(())
}

#[tokio::test]
async fn a_package_for_another_platform_says_so_and_the_harness_goes_on() -> Result<()> {
    let model = stock_workers().await?;
    let mut harness = Harness::scripted(&model).install()?;
    let bin = harness.plugin_dir().join("bin");
    let ours = fs::read_dir(&bin)?.next().unwrap()?;
    fs::rename(ours.path(), bin.join("aix-ppc64"))?;
    harness.start().await?;
    let missing = format!("no engine for {}, only for aix-ppc64", ours.file_name().display());
    assert_mentions(
        &harness.console(),
        &["dsh-concierge: the plugin is not running", &missing, "from its git repository"],
    );
    assert_mentions(&open_desk(&harness, &model).await?.bash("echo still $((1 + 1))").await?.text, &["still 2"]);
    Ok(())
}
