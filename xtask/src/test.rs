//! `cargo xtask test`: every check, cheapest first.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::{PREBUILT_VARIABLE, Profile};
use concierge_testkit::process::{cargo, output, run};
use concierge_testkit::{paths, runtime};

use crate::system;

/// Tests in the real Harness that this machine cannot run.
struct Skip {
    /// How their names begin.
    prefix: &'static str,
    reason: &'static str,
}

pub fn test(profile: Profile) -> Result<()> {
    let skips = skips()?;
    ensure!(
        skips.is_empty() || std::env::var_os("CI").is_none(),
        "CI may skip nothing, but it would skip {}",
        skips.iter().map(|skip| skip.reason).collect::<Vec<_>>().join("; ")
    );

    step("Rust formatting", || run(cargo().args(["fmt", "--all", "--check"])))?;
    step("JavaScript tools", || npm(&["ci", "--no-audit", "--no-fund"]))?;
    step("JavaScript lint", || npm(&["run", "lint"]))?;
    step("JavaScript types", || npm(&["run", "typecheck"]))?;
    step("Clippy", || {
        run(cargo().args(["clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"]))
    })?;
    step("Harness", runtime::dsh)?;
    let packed = step("Package", || crate::pack(profile))?;
    step("Tests", || {
        run(cargo()
            .args(["test", "--locked", "--workspace", "--no-fail-fast", "--", "--exact"])
            .args(skipped_tests(&skips)?.iter().flat_map(|name| ["--skip", name]))
            .env(PREBUILT_VARIABLE, &packed.dir))
    })?;

    skips.iter().for_each(|skip| println!("Skipped {}.", skip.reason));
    println!("{}", if skips.is_empty() { "All checks passed." } else { "All other checks passed." });
    Ok(())
}

fn skips() -> Result<Vec<Skip>> {
    let mut skips = Vec::new();
    if !system::provide(&[system::SANDBOX, system::PROCESS_TOOLS])?.is_empty() {
        skips.push(Skip { prefix: "", reason: "the tests in the real Harness, for want of system packages" });
    }
    if !system::works(&["unshare", "--map-root-user", "--mount", "true"]) {
        skips.push(Skip { prefix: "full_disk::", reason: "the full-disk test, which needs a mount namespace" });
    }
    Ok(skips)
}

fn skipped_tests(skips: &[Skip]) -> Result<Vec<String>> {
    if skips.is_empty() {
        return Ok(Vec::new());
    }
    let list = output(cargo().args(["test", "--workspace", "--test", "harness", "--", "--list"]))?;
    let names = list.lines().filter_map(|line| line.strip_suffix(": test"));
    Ok(names.filter(|name| skips.iter().any(|skip| name.starts_with(skip.prefix))).map(str::to_owned).collect())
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
