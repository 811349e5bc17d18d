//! `cargo xtask test`: every check, cheapest first.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::{PREBUILT_VARIABLE, Profile};
use concierge_testkit::process::{cargo, output, run};
use concierge_testkit::{chromium, paths, postgres, runtime};

use crate::system;

const CONTAINERS: &str = "--features=concierge-testkit/containers";

/// Tests that this machine cannot run.
struct Skip {
    suite: &'static str,
    /// How their names begin.
    prefix: &'static str,
    reason: &'static str,
}

pub fn test(profile: Profile) -> Result<()> {
    let has_server = std::env::var_os(postgres::SERVER_VARIABLE).is_some();
    let has_docker = !has_server && system::works(&["docker", "version"]);
    let skips = skips(has_server || has_docker)?;
    ensure!(
        skips.is_empty() || std::env::var_os("CI").is_none(),
        "CI may skip nothing, but it would skip {}",
        skips.iter().map(|skip| skip.reason).collect::<Vec<_>>().join("; ")
    );

    step("Rust formatting", || run(cargo().args(["fmt", "--all", "--check"])))?;
    step("JavaScript tools", || npm(&["ci", "--no-audit", "--no-fund"]))?;
    step("JavaScript lint", || npm(&["run", "lint"]))?;
    step("JavaScript types", || npm(&["run", "typecheck"]))?;
    step("JavaScript tests", || npm(&["test"]))?;
    step("Clippy", || {
        run(cargo().args(["clippy", "--locked", "--workspace", "--all-targets", CONTAINERS, "--", "-D", "warnings"]))
    })?;
    step("Harness", runtime::dsh)?;
    let packed = step("Package", || crate::pack(profile))?;
    step("Tests", || {
        run(cargo()
            .args(["test", "--locked", "--workspace", "--no-fail-fast"])
            .args(has_docker.then_some(CONTAINERS))
            .args(["--", "--exact"])
            .args(skipped_tests(&skips)?.iter().flat_map(|name| ["--skip", name]))
            .env(PREBUILT_VARIABLE, &packed.dir))
    })?;

    skips.chunk_by(|a, b| a.reason == b.reason).for_each(|same| println!("Skipped {}.", same[0].reason));
    println!("{}", if skips.is_empty() { "All checks passed." } else { "All other checks passed." });
    Ok(())
}

fn skips(has_database: bool) -> Result<Vec<Skip>> {
    let mut skips = Vec::new();
    if !system::provide(&[system::SANDBOX, system::PROCESS_TOOLS])?.is_empty() {
        skips.push(Skip {
            suite: "harness",
            prefix: "",
            reason: "the tests in the real Harness, for want of system packages",
        });
    }
    if chromium().is_none() {
        system::provide(&[system::BROWSER])?;
    }
    if chromium().is_none() {
        skips.push(Skip {
            suite: "harness",
            prefix: "panel::",
            reason: "the browser tests, for want of Chromium on PATH",
        });
    }
    if !system::works(&["unshare", "--map-root-user", "--mount", "true"]) {
        skips.push(Skip {
            suite: "harness",
            prefix: "full_disk::",
            reason: "the full-disk test, which needs a mount namespace",
        });
    }
    if !system::provide(&[system::POSTGRES])?.is_empty() || postgres::binaries().is_none() {
        let reason = "tests that need PostgreSQL's binaries";
        let always = [("harness", "hosts::"), ("postgres", "own_server::")];
        let others = [("contracts", "postgres::"), ("simulation", "postgres::"), ("postgres", "")];
        let all = always.into_iter().chain(others.into_iter().filter(|_| !has_database));
        skips.extend(all.map(|(suite, prefix)| Skip { suite, prefix, reason }));
    }
    Ok(skips)
}

fn skipped_tests(skips: &[Skip]) -> Result<Vec<String>> {
    let mut skipped = Vec::new();
    for skip in skips {
        let list = output(cargo().args(["test", "--workspace", "--test", skip.suite, "--", "--list"]))?;
        let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
        skipped.extend(names.filter(|name| name.starts_with(skip.prefix)).map(str::to_owned));
    }
    Ok(skipped)
}

fn step<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    println!("==> {name}");
    let start = Instant::now();
    let value = work().with_context(|| format!("step failed: {name}"))?;
    println!("    {name}: {:.1} s", start.elapsed().as_secs_f32());
    Ok(value)
}

fn npm(args: &[&str]) -> Result<()> {
    run(Command::new("npm").args(args).current_dir(paths::root()))
}
