//! The check judges the commit, in a tree that no worker writes.

use std::fs;

use anyhow::{Context, Result};
use concierge_testkit::until;
use serde_json::{Value, json};

use super::{Folder, Scene};
use crate::support::*;

/// `runs` counts the checks that one tree has had.
const APP: &str = r#"printf 'local.js\nout\n.env\n' > .gitignore; echo 'module.exports = 1' > index.js; echo 1 > lock
    cat > check <<'END'
    test -e out/installed; grep -q blue .env; echo run >> out/runs
    sed -i 's/var /let /' index.js
    node -e 'require("./index.js")'
    for test in out/*.test *.test; do if [ -e $test ]; then cp -n $test out/; sh $test; fi; done
END"#;
/// It holds one fixed port until the test opens the gate.
const SERVER: &str = r#"cat > check.js <<'END'
    const fs = require('fs'), [port, gate] = process.argv.slice(2)
    require('net').createServer().listen(Number(port), '127.0.0.1', () => {
        fs.writeFileSync('.git/listening', process.env.CONCIERGE_PORT)
        setInterval(() => fs.existsSync(gate) && process.exit(0), 20)
    })
END"#;
const BARE: &str = "echo vendor > .gitignore; echo 1 > count; echo {} > package.json";

#[tokio::test]
async fn a_commit_is_checked_as_a_colleague_would_get_it() -> Result<()> {
    let folder = Folder::new()?;
    let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    let config = json!({"concurrency": 3, "projects": {
        "app": {
            "path": folder.repository("app", &format!("{APP}\necho blue > .env"))?,
            "copy": [".env"],
            "setup": "mkdir -p out; touch out/installed; echo 2 > lock",
            "check": "sh -e check",
            "keep": ["{out,cache}"],
            "protect": ["{lock,locks/**}"],
        },
        "server": {"path": folder.repository("server", SERVER)?, "check": format!("node check.js {port} {}", folder.word("gate"))},
        "bare": {"path": folder.repository("bare", BARE)?, "check": "sh vendor/judge"},
        "once": {"path": folder.at("bare"), "setup": "mkdir vendor", "check": "test -d vendor", "keep": ["vendor"]},
        "unready": {"path": folder.at("bare"), "setup": "touch ../elsewhere", "check": "true"},
    }});
    let harness = folder.harness(config).await?;
    let mut scene = Scene::start(folder, harness).await?;

    scenario(ignored_files_and_fixes_do_not_count(&scene)).await?;
    scenario(the_whole_log_can_be_read(&scene)).await?;
    scenario(a_project_that_needs_the_workers_installs_waits_for_a_setup(&scene)).await?;
    scenario(a_project_can_be_tried(&scene)).await?;
    scenario(checks_take_turns_across_a_crash(&mut scene)).await
}

async fn ignored_files_and_fixes_do_not_count(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Split index.js", "project": "app"})).await?;
    let brief = worker.brief().await?["project"].take();
    assert_eq!(brief["check"]["command"], "sh -e check");
    assert_mentions(&brief["setup"].to_string(), &["touch out/installed", "has run"]);

    worker.commit(r#"echo 1 > local.js; echo 'require("./local.js")' > index.js; sh -e check"#).await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["try 1 of 3", "Cannot find module './local.js'", "ignored files"]);
    worker.commit("echo 'var tidy = 1' > index.js").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["try 2 of 3", "changes tracked files: index.js. "]);
    assert_eq!(scene.folder.sh("app", "git branch --list 'concierge/*'")?, "");
    worker.commit("sh -e check; echo true >> check").await?;
    let notice = scene.finish(&worker).await?;
    assert_eq!([&notice["check"], &notice["protected"]], [&json!("passed"), &json!(["check"])]);
    assert!(string(&notice["summary"])?.starts_with("Warning: this changes protected files"));

    let next = scene.file(json!({"text": "In a second branch, add to index.js", "project": "app"})).await?;
    next.commit("echo '// More' >> index.js").await?;
    assert_eq!(scene.finish(&next).await?["protected"], Value::Null);
    assert_eq!(fs::read_to_string(scene.check_tree("app").join("out/runs"))?, "run\nrun\n", "the second was warm");
    assert_panel_shows(&scene.harness, "protected", &["Changes protected files"]).await
}

async fn the_whole_log_can_be_read(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Test more", "project": "app"})).await?;
    let noise =
        "echo the cause >&2; seq 100000; echo 1 failed; for n in $(seq 99); do echo '................ [ 9%]'; done";
    worker.commit(&format!("cat > new.test <<'END'\n{noise}; false\nEND")).await?;
    worker.claim().await?;
    let news = worker.news().await?;
    assert_mentions(&news, &["try 1 of 3", "100000\n1 failed\nIt ran"]);
    let log = news.split("Its whole log is ").nth(1).context("no log is named")?.trim();
    assert_eq!(worker.sh(&format!("head -n 1 '{log}'; wc -l < '{log}'")).await?, "the cause\n100101");

    // The failing test has been copied among the tree's build outputs, where it outlives its source.
    worker.commit("git mv new.test new.txt").await?;
    worker.claim().await?;
    assert_mentions(&worker.news().await?, &["try 2 of 3", "report the same commit again"]);
    assert_eq!(scene.finish(&worker).await?["check"], "passed");
    Ok(())
}

async fn a_project_that_needs_the_workers_installs_waits_for_a_setup(scene: &Scene) -> Result<()> {
    let worker = scene.file(json!({"text": "Count higher", "project": "bare"})).await?;
    worker.commit("mkdir vendor; echo 'test $(cat count) -lt 10' > vendor/judge; echo 9 > count").await?;
    worker.claim().await?;
    until("the check to end", async || {
        let log = scene.harness.cli().show(&worker.ticket).await?["log"].to_string();
        anyhow::ensure!(!log.contains("project/collected"), "it has passed with what its worker installed");
        Ok(log.contains("sent-back"))
    })
    .await?;
    assert_mentions(&worker.news().await?, &["fails on the base as well", "`setup` must install"]);
    worker.claim().await?;
    until("it to wait", async || Ok(scene.ticket(&worker).await?["needs"] == "red_base")).await?;
    let why = string(&scene.ticket(&worker).await?["heldBecause"])?;
    assert_mentions(&why, &["`setup` must install", "concierge project try bare"]);
    scene.harness.cli().run(&["ticket", "cancel", &worker.ticket]).await.map(drop)
}

async fn a_project_can_be_tried(scene: &Scene) -> Result<()> {
    let (cli, tickets) = (scene.harness.cli(), scene.harness.cli().tickets().await?.len());
    let trial = cli.run(&["project", "try", "once"]).await?;
    let steps: Vec<_> =
        trial["steps"].as_array().into_iter().flatten().map(|step| [&step["step"], &step["ok"]]).collect();
    assert_eq!(json!(steps), json!([["clone", true], ["setup", true], ["check", true]]));
    for (project, words) in [
        ("bare", ["vendor/judge", "`setup` must install"]),
        ("bare", ["setup", "npm install --no-package-lock"]),
        ("unready", ["Read-only file system", "only in the working copy"]),
        ("sight", ["no project", "app, bare"]),
    ] {
        assert_mentions(&cli.failure(&["project", "try", project]).await?, &words);
    }
    let trial = cli.run(&["project", "try", "app"]).await?;
    assert_eq!([&trial["protected"], &trial["unmatched"]], [&json!(["check"]), &json!(["locks/**"])]);
    assert_mentions(&cli.run(&["doctor"]).await?.to_string(), &["protect has locks/**, which matches nothing"]);
    assert_eq!(cli.tickets().await?.len(), tickets);

    // Its `setup` fails in the tree that the trial has left.
    let worker = scene.file(json!({"text": "Count on", "project": "once"})).await?;
    worker.commit("echo 2 > count").await?;
    assert_eq!(scene.finish(&worker).await?["check"], "passed");
    Ok(())
}

async fn checks_take_turns_across_a_crash(scene: &mut Scene) -> Result<()> {
    let (cli, mut workers, mut ports) = (scene.harness.cli(), Vec::new(), Vec::new());
    for name in ["red", "green", "blue"] {
        // Each names the same file, and is a job of its own.
        let asked =
            scene.ask(json!({"text": format!("Add {name} beside lib/paint.js"), "project": "server"})).await?.json()?;
        assert_eq!(asked["near_matches"].as_array().map_or(0, Vec::len), workers.len());
        let worker = scene.worker(&string(&asked["ticket_id"])?);
        worker.commit(&format!("touch {name}")).await?;
        ports.push(worker.sh("test $CONCIERGE_LAST_PORT = $((CONCIERGE_PORT + 19)); echo $CONCIERGE_PORT").await?);
        workers.push(worker);
    }
    futures_util::future::try_join_all(workers.iter().map(|worker| worker.claim())).await?;
    let listening = scene.check_tree("server").join(".git/listening");
    until("two to wait with no slot", async || {
        let status = cli.run(&["status"]).await?;
        let is_listening = listening.metadata().is_ok_and(|file| file.len() > 0);
        Ok(is_listening && status["slots"]["used"] == 1 && status["tickets"]["held"] == 2)
    })
    .await?;
    ports.push(fs::read_to_string(&listening)?);
    assert_eq!(ports.iter().collect::<std::collections::BTreeSet<_>>().len(), 4, "{ports:?}");

    scene.harness.kill().await?;
    assert_mentions(&cli.failure(&["project", "try", "server"]).await?, &["Start the Harness"]);
    fs::remove_file(&listening)?;
    scene.harness.start().await?;
    scene.appears(&listening).await?;
    fs::write(scene.folder.at("gate"), "")?;
    for worker in &workers {
        cli.reaches(&worker.ticket, "done").await?;
        let shown = cli.show(&worker.ticket).await?["log"].to_string();
        assert!(shown.contains("project/collected") && !shown.contains("sent-back"), "{shown}");
    }
    Ok(())
}
