//! A Ticket that adds a dependency to a real project, in the real Harness, and a warm check's time against a cold one.
//! The sources and packages come from the registries.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Harness, Model, Reply, eventually_within, stock, worker_session};
use serde_json::{Map, json};

use crate::figures::{Target, ratio};
use crate::rig::{self, sh};

const PATIENCE: Duration = Duration::from_mins(15);
/// Parts of the names of variables that tell package managers how to reach their registries.
const PASSED_ON: [&str; 6] = ["CERT", "CA_BUNDLE", "PROXY", "PIP_", "NPM_CONFIG", "RUSTUP"];

struct Sample {
    name: &'static str,
    /// Leaves the sources in a folder of that name.
    fetch: &'static str,
    setup: &'static str,
    check: &'static str,
    /// Adds a dependency, and a test that needs it.
    work: &'static str,
}

const SAMPLES: [Sample; 3] = [
    Sample {
        name: "schema",
        fetch: "pip download -q --no-deps --no-binary schema schema==0.7.7; tar xof schema-*.gz; mv schema-0.7.7 schema
            printf '.venv\\n__pycache__\\n' > schema/.gitignore",
        setup: "python3 -m venv .venv && .venv/bin/pip install -q pytest mock -r requirements.txt",
        check: ".venv/bin/python -m pytest -q",
        work: "printf '\\nsix\\n' >> requirements.txt; .venv/bin/pip install -q -r requirements.txt
            printf 'import six\\ndef test_six():\\n    assert six.PY3\\n' > test_six.py",
    },
    Sample {
        name: "minimist",
        fetch: "npm pack -s minimist@1.2.8; tar xof minimist-*.tgz; mv package minimist; cd minimist
            printf 'node_modules\\n.nyc_output\\ncoverage\\n' > .gitignore; npm install -s --package-lock-only --ignore-scripts",
        setup: "npm ci --ignore-scripts",
        // Its own script adds a coverage tool that writes to the home directory, which the sandbox refuses.
        check: "npx tape 'test/**/*.js'",
        work: r#"npm install -s --ignore-scripts is-number
            echo "require('tape')('number', (t) => { t.ok(require('is-number')(1)); t.end(); });" > test/number.js"#,
    },
    Sample {
        name: "semver",
        fetch: r#"mkdir -p fetcher/src; cd fetcher; touch src/lib.rs
            printf '[package]\nname = "fetcher"\n[dependencies]\nsemver = "=1.0.26"\n[workspace]\n' > Cargo.toml
            cargo vendor -q; mv vendor/semver ..; cd ../semver; printf '\n[workspace]\n' >> Cargo.toml; echo target > .gitignore"#,
        setup: "cargo fetch",
        check: "cargo test --locked --features serde",
        work: r#"cargo add -q itoa; cargo fetch -q
            echo '#[test] fn prints() { assert_eq!(itoa::Buffer::new().format(1), "1"); }' > tests/test_itoa.rs"#,
    },
];

pub async fn measure() -> Result<()> {
    let (folder, home, mut projects) = (rig::folder()?, rig::folder()?, Map::new());
    for Sample { name, fetch, setup, check, .. } in SAMPLES {
        let path = folder.path().join(name);
        sh(folder.path(), fetch)?;
        sh(&path, "git init -qb main; git config user.name Bench; git config user.email bench@localhost")?;
        sh(&path, "git add -A; git commit -qm Sources")?;
        projects.insert(name.into(), json!({"path": path, "setup": setup, "check": check}));
    }
    let model = Model::start(async |request| match request.ticket_id() {
        Some(_) => Reply::Hold,
        None => stock::router(&request),
    })
    .await?;
    let builder = Harness::scripted(&model).home(home.path().into()).config(json!({"projects": projects}));
    let is_passed_on = |name: &str| name == "HOME" || PASSED_ON.iter().any(|part| name.to_uppercase().contains(part));
    let variables = std::env::vars().filter(|(name, _)| is_passed_on(name));
    let harness = variables.fold(builder, |builder, (name, value)| builder.env(name, value)).start().await?;

    for sample in &SAMPLES {
        let (cold, warm) = (deliver(&harness, &model, sample, 0).await?, deliver(&harness, &model, sample, 1).await?);
        ratio(&format!("A warm check of {}", sample.name), warm.as_secs_f64(), cold.as_secs_f64(), "s", Target::None);
    }
    Ok(())
}

/// Returns the time from the worker's `done` to its checked branch.
async fn deliver(harness: &Harness, model: &Model, sample: &Sample, round: usize) -> Result<Duration> {
    let (cli, Sample { name, work, .. }) = (harness.cli(), sample);
    let added = cli.run(&["ticket", "add", &format!("Add dependency {round} to {name}"), "--project", name]).await?;
    let ticket = added["ticket_id"].as_str().context("no Ticket")?;
    let worker = model.puppet(&worker_session(ticket));
    let said =
        worker.bash(&format!("set -e; {work}\ngit add -A; git commit -qm 'Round {round}'; echo went well")).await?;
    ensure!(said.text.contains("went well"), "{name}: {}", said.text);

    let reported = SystemTime::now().duration_since(UNIX_EPOCH)?;
    worker.answer(stock::report(ticket, "done", "Added.")).await?;
    let collected = eventually_within(PATIENCE, "the check", async || {
        let log = cli.show(ticket).await?["log"].take();
        let entry = |kind: &str| log.as_array()?.iter().find(|entry| entry["kind"] == kind);
        ensure!(entry("project/sent-back").is_none(), "{name} did not pass: {log}");
        Ok(entry("project/collected").and_then(|entry| entry["at"].as_u64()))
    })
    .await?;
    let shown = cli.reaches(ticket, "done").await?;
    ensure!(!shown.to_string().contains("\"checkedInClone\":true"), "{name} was checked in the clone");
    Ok(Duration::from_millis(collected) - reported)
}
