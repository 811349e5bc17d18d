//! `cargo xtask test`: every check.

use std::process::Command;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use concierge_testkit::package::{self, Profile};
use concierge_testkit::process::{cargo, run};
use concierge_testkit::{paths, postgres, runtime};

use crate::linted::Build;
use crate::skips::{self, Skip};
use crate::suites::{Runner, all, join};
use crate::system;

pub fn test(profile: Profile, is_all: bool) -> Result<()> {
    let has_server = std::env::var_os(postgres::SERVER_VARIABLE).is_some();
    let has_docker = !has_server && system::works(&["docker", "version"]);

    step("Rust formatting", || run(cargo().args(["fmt", "--all", "--check"])))?;
    let (build, skips) = thread::scope(|scope| {
        let skips = scope.spawn(|| check_javascript().and_then(|()| provide(has_server || has_docker)));
        (step("Build with Clippy", || Build::new(has_docker)), join(skips))
    });
    let (build, skips) = (build?, skips?);
    let packed = step("Package", || match profile {
        Profile::Debug => package::pack_engine(&build.engine, &paths::target().join("pack")),
        Profile::Release => crate::pack(profile),
    })?;
    let runner = Runner { build: &build, package: &packed.dir, skips: &skips, is_all };
    all([step("Tests", || runner.run_without_harness()), step("Tests in the Harness", || runner.run_in_harness())])?;

    skips.chunk_by(|a, b| a.reason == b.reason).for_each(|same| println!("Skipped {}.", same[0].reason));
    if !is_all {
        println!("Skipped the longest tests, which `--all` runs.");
    }
    println!("{}", if is_all && skips.is_empty() { "All checks passed." } else { "All other checks passed." });
    Ok(())
}

fn check_javascript() -> Result<()> {
    step("JavaScript tools", || npm(&["ci", "--no-audit", "--no-fund"]))?;
    step("JavaScript lint", || npm(&["run", "lint"]))?;
    step("JavaScript types", || npm(&["run", "typecheck"]))?;
    step("JavaScript tests", || npm(&["test"]))?;
    Ok(())
}

fn provide(has_database: bool) -> Result<Vec<Skip>> {
    let skips = step("System packages", || skips::after_installing(has_database))?;
    ensure!(
        skips.is_empty() || std::env::var_os("CI").is_none(),
        "CI may skip nothing, but it would skip {}",
        skips.iter().map(|skip| skip.reason).collect::<Vec<_>>().join("; ")
    );
    step("Harness", runtime::dsh)?;
    Ok(skips)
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
