//! The project's commands. `cargo xtask --help` lists them.

mod artifacts;
mod cross;
mod demo;
mod eval;
mod git_install;
mod linted;
mod run;
mod sample;
mod skips;
mod soak;
mod stage;
mod suites;
mod system;
mod test;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};
use concierge_testkit::package::{self, Packed, Profile};
use concierge_testkit::{paths, process, registry};

/// Builds, runs and tests dsh-concierge. What it fetches and makes goes under target/.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    /// Use a debug build of the engine, which compiles faster.
    #[arg(long, global = true)]
    debug: bool,
}

#[derive(Subcommand)]
enum Task {
    /// Start the pinned Harness with the plugin installed, and print its URL.
    ///
    /// With DEEPSEEK_API_KEY it uses the real model, and without it a scripted one.
    Run {
        /// Use a scratch home with a made-up week in it, to see a full panel. The model is the scripted one.
        #[arg(long)]
        sample: bool,
    },
    /// Send a few requests unattended, and print the conversation and the files made.
    Demo,
    /// Run lint, type checks and every suite.
    Test {
        /// Also run the longest tests.
        #[arg(long)]
        all: bool,
        /// Also install the plugin from git, as `git-install` does.
        #[arg(long)]
        install: bool,
    },
    /// Install this checkout into a fresh Harness home as a git URL, and land a change there. It builds a release.
    GitInstall,
    /// Leave the installable package in target/pack, as a directory and as a tarball.
    Pack {
        /// Build no engine, and take those in DIR: linux-x64/concierge, win32-x64/concierge.exe and so on.
        ///
        #[arg(long, value_name = "DIR")]
        engines: Option<PathBuf>,
        /// Also leave packages for the npm registry in target/pack/npm, under this scope of yours, such as @acme.
        #[arg(long, requires = "engines")]
        scope: Option<String>,
    },
    /// Compile the engine for each platform, and run it where this machine can. It is left in target/cross/engines.
    Cross(cross::Options),
    /// Measure speed and memory against baselines taken in the same run, on release builds.
    Bench {
        /// Any of latency, tokens, intake, history, cycles, hosts, landing, to-main, goals, clones, disk, checks, loud, isolation and heap [default: all]
        parts: Vec<String>,
    },
    /// Run every kind of work in the real Harness under random kills, and then check the guarantees from outside.
    Soak {
        #[arg(long, default_value_t = 200)]
        kills: u32,
        /// Chooses the requests and the waits between kills.
        #[arg(long, default_value_t = 0)]
        seed: u64,
    },
    /// Score a model as the Router and as the assessor, on labelled cases in the real Harness.
    Eval(eval::Options),
    /// Run the simulation over many seeds. With one seed, it prints every step.
    Sim {
        #[arg(long, default_value_t = 1000)]
        seeds: u64,
        /// The first seed.
        #[arg(long, default_value_t = 0)]
        from: u64,
        /// With three hosts that freeze, die and come back.
        #[arg(long)]
        hosts: bool,
        /// On PostgreSQL, comparing each seed's outcome with SQLite's.
        #[arg(long)]
        postgres: bool,
    },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let profile = if arguments.debug { Profile::Debug } else { Profile::Release };
    match arguments.task {
        Task::Run { sample } => run::run(pack(profile)?, sample).await,
        Task::Demo => demo::demo(pack(profile)?).await,
        Task::Test { all, install: false } => test::test(profile, all),
        Task::Test { all, install: true } => {
            test::test(profile, all)?;
            git_install::check().await
        }
        Task::Eval(options) => {
            options.check()?;
            eval::eval(pack(profile)?, options).await
        }
        Task::Soak { kills, seed } => soak::soak(pack(profile)?, kills, seed).await,
        Task::Cross(options) => cross::cross(&options, profile),
        Task::GitInstall => git_install::check().await,
        Task::Sim { seeds, from, hosts, postgres } => process::run(
            process::cargo()
                .args(["test", "--workspace", "--test", "simulation"])
                .args((!arguments.debug).then_some("--release"))
                .args(["--", "--nocapture", "--exact"])
                .arg(format!(
                    "{}the_invariants_hold_on_{}",
                    if postgres { "postgres::" } else { "" },
                    if hosts { "three_hosts" } else { "one_host" }
                ))
                .envs([("SIM_FROM", from.to_string()), ("SIM_SEEDS", seeds.to_string())]),
        ),
        Task::Bench { parts } => process::run(
            process::cargo()
                .args(["bench", "--workspace", "--bench", "speed", "--"])
                .args(parts)
                .env(package::PREBUILT_VARIABLE, pack(Profile::Release)?.dir),
        ),
        Task::Pack { engines, scope } => {
            let Packed { dir, tarball, binary } = match engines {
                Some(engines) => {
                    let packed = package::pack_engines(&engines, &paths::target().join("pack"))?;
                    if let Some(scope) = scope {
                        registry::pack(&packed.dir, &engines, &scope, &paths::target().join("pack/npm"))?;
                    }
                    packed
                }
                None => pack(profile)?,
            };
            println!("Package: {}\nTarball: {}\nBinary:  {}", dir.display(), tarball.display(), binary.display());
            Ok(())
        }
    }
}

fn pack(profile: Profile) -> Result<Packed> {
    package::pack(profile, &paths::target().join("pack"))
}
