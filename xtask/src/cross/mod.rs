//! `cargo xtask cross`: the engine for each platform, taken as far as one Linux machine can take it.

mod glibc;
mod platform;
pub mod tools;
mod trials;

use std::fs;

use anyhow::{Result, ensure};
use concierge_testkit::package::Profile;
use platform::{Platform, folder};
use tools::Tools;

#[derive(clap::Args)]
pub struct Options {
    /// [default: all]
    platforms: Vec<Platform>,
    /// Run none of the engines, and no tests.
    #[arg(long)]
    no_run: bool,
}

/// One platform's failure does not hide the state of the others.
pub fn cross(options: &Options, profile: Profile) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this task needs Linux");
    let all = <Platform as clap::ValueEnum>::value_variants();
    let platforms = if options.platforms.is_empty() { all } else { &options.platforms };
    let tools = Tools::provide(platforms)?;
    let (mut summary, mut is_whole) = (String::new(), true);
    for &platform in platforms {
        println!("==> {}", platform.name());
        let mut done = Vec::new();
        if let Err(error) = take(&tools, platform, profile, !options.no_run, &mut done) {
            done.push(format!("FAILED: {error:#}"));
            is_whole = false;
        }
        summary += &format!("{:<13} {}\n", platform.name(), done.join("; "));
    }
    print!("\n{summary}");
    ensure!(is_whole, "not every platform passed");
    Ok(())
}

fn take(tools: &Tools, platform: Platform, profile: Profile, runs: bool, done: &mut Vec<String>) -> Result<()> {
    if matches!(platform, Platform::DarwinArm64 | Platform::DarwinX64) {
        tools.check(platform)?;
        done.push("type-checked; not linked, which takes Apple's SDK".into());
        return Ok(());
    }
    let (built, place) = (tools.engine(platform, profile)?, folder().join("engines").join(platform.name()));
    let engine = place.join(built.file_name().unwrap_or_default());
    fs::create_dir_all(&place)?;
    fs::copy(built, &engine)?;
    done.push("linked".into());
    if platform.is_linux() {
        done.push(format!("needs glibc {}", glibc::needed_by(&engine)?));
    }
    if runs { trials::run(tools, platform, &engine, done) } else { Ok(()) }
}
