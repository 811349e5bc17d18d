//! Tickets that add a dependency to a real project, from the operator and from a webhook, and a warm check's time
//! against a cold one. The sources and packages come from the registries.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Harness, Model, Reply, eventually_within, stock, worker_session};
use serde_json::{Map, json};

use crate::figures::{Target, ratio};
use crate::rig::{self, Traffic, sh};

const PATIENCE: Duration = Duration::from_mins(15);

struct Sample {
    name: &'static str,
    /// Leaves the sources in a folder of that name.
    fetch: &'static str,
    setup: &'static str,
    check: &'static str,
    keep: &'static [&'static str],
    /// Adds the dependency `$new`, and a test that needs it.
    work: &'static str,
    /// One for each Ticket, so that no cache has it.
    dependencies: [&'static str; 3],
}

const SAMPLES: [Sample; 3] = [
    Sample {
        name: "schema",
        fetch: "pip download -q --no-deps --no-binary schema schema==0.7.7; tar xof schema-*.gz; mv schema-0.7.7 schema
            printf '.venv\\n__pycache__\\n' > schema/.gitignore",
        setup: "python3 -m venv .venv && .venv/bin/pip install -q pytest mock -r requirements.txt",
        check: ".venv/bin/python -m pytest -q",
        keep: &[".venv"],
        work: r#"printf '\n%s\n' $new >> requirements.txt; .venv/bin/pip install -q -r requirements.txt
            printf 'def test_it():\n    import %s\n' $new > test_$new.py"#,
        dependencies: ["six", "idna", "toml"],
    },
    Sample {
        name: "minimist",
        fetch: "npm pack -s minimist@1.2.8; tar xof minimist-*.tgz; mv package minimist; cd minimist
            printf 'node_modules\\n.nyc_output\\ncoverage\\n' > .gitignore; npm install -s --package-lock-only --ignore-scripts",
        setup: "npm ci --ignore-scripts",
        check: "npm run tests-only",
        keep: &[],
        work: r#"npm install -s --ignore-scripts $new
            echo "require('tape')('$new', (t) => { t.ok(require('$new')); t.end(); });" > test/$new.js"#,
        dependencies: ["is-number", "left-pad", "is-odd"],
    },
    Sample {
        name: "semver",
        fetch: r#"mkdir -p fetcher/src; cd fetcher; touch src/lib.rs
            printf '[package]\nname = "fetcher"\n[dependencies]\nsemver = "=1.0.26"\n[workspace]\n' > Cargo.toml
            cargo vendor -q; mv vendor/semver ..; cd ../semver; printf '\n[workspace]\n' >> Cargo.toml; echo target > .gitignore"#,
        setup: "cargo fetch",
        check: "cargo test --locked --features serde",
        keep: &["target"],
        work: r#"cargo add -q $new; cargo fetch -q; echo "extern crate $new;" > tests/test_$new.rs"#,
        dependencies: ["itoa", "fnv", "either"],
    },
];

pub async fn measure() -> Result<()> {
    let (folder, home, mut projects) = (rig::folder()?, rig::folder()?, Map::new());
    for Sample { name, fetch, setup, check, keep, .. } in SAMPLES {
        let path = folder.path().join(name);
        sh(folder.path(), fetch)?;
        sh(&path, "git init -qb main; git config user.name Bench; git config user.email bench@localhost")?;
        sh(&path, "git add -A; git commit -qm Sources")?;
        projects
            .insert(name.into(), json!({"path": path, "setup": setup, "check": check, "keep": keep, "land": "auto"}));
    }
    let model = Model::start(async |request| match request.ticket_id() {
        Some(_) => Reply::Hold,
        None => stock::router(&request),
    })
    .await?;
    let harness = rig::in_own_home(&model, home.path()).config(json!({"projects": projects})).start().await?;

    for sample in &SAMPLES {
        let [first, second, third] = sample.dependencies;
        let file = async |new: &str| {
            let added = harness.cli().run(&["ticket", "add", &format!("Add {new}"), "--project", sample.name]).await?;
            added["ticket_id"].as_str().map(str::to_owned).context("no Ticket")
        };
        let cold = deliver(&harness, &model, sample, &file(first).await?, first).await?;
        let warm = deliver(&harness, &model, sample, &file(second).await?, second).await?;
        rig::add_source(&harness.dsh_home(), &["--project", sample.name]).await?;
        deliver(&harness, &model, sample, &rig::request(&harness, &Traffic::Requests.event()).await?, third).await?;
        ratio(&format!("A warm check of {}", sample.name), warm.as_secs_f64(), cold.as_secs_f64(), "s", Target::None);
    }
    Ok(())
}

/// Waits until it has landed. Returns the time from the worker's `done` to its checked branch.
async fn deliver(harness: &Harness, model: &Model, sample: &Sample, ticket: &str, new: &str) -> Result<Duration> {
    let (cli, Sample { name, work, .. }) = (harness.cli(), sample);
    let worker = model.puppet(&worker_session(ticket));
    let said = worker
        .bash(&format!("set -e; new={new}; {work}\ngit add -A; git commit -qm 'Add {new}'; echo went well"))
        .await?;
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
    cli.reaches(ticket, "done").await?;
    let has_landed = async || Ok((cli.show(ticket).await?["ticket"]["landing"]["state"] == "landed").then_some(()));
    eventually_within(PATIENCE, "the landing", has_landed).await?;
    Ok(Duration::from_millis(collected) - reported)
}
