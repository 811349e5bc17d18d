//! The project's commands: `cargo xtask run | demo | test | pack | sim | bench`.

mod demo;
mod run;
mod stage;
mod system;
mod test;

use anyhow::Result;
use clap::{Parser, Subcommand};
use concierge_testkit::package::{self, Packed, Profile};
use concierge_testkit::{paths, process};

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
    Run,
    /// Send a few requests unattended, and print the conversation and the files made.
    Demo,
    /// Run lint, type checks and every suite.
    Test,
    /// Leave the installable package in target/pack, as a directory and as a tarball.
    Pack,
    /// Measure speed and memory against baselines taken in the same run, on release builds.
    Bench {
        /// Any of latency, intake, history, cycles, heap and hosts [default: all]
        parts: Vec<String>,
    },
    /// Run the simulation over many seeds. With one seed, it prints every step.
    Sim {
        #[arg(long, default_value_t = 1000)]
        seeds: u64,
        /// The first seed.
        #[arg(long, default_value_t = 0)]
        from: u64,
    },
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let profile = if arguments.debug { Profile::Debug } else { Profile::Release };
    match arguments.task {
        Task::Run => run::run(pack(profile)?).await,
        Task::Demo => demo::demo(pack(profile)?).await,
        Task::Test => test::test(profile),
        Task::Sim { seeds, from } => process::run(
            process::cargo()
                .args(["test", "--workspace", "--test", "simulation"])
                .args((!arguments.debug).then_some("--release"))
                .args(["--", "--nocapture", "the_invariants_hold"])
                .envs([("SIM_FROM", from.to_string()), ("SIM_SEEDS", seeds.to_string())]),
        ),
        Task::Bench { parts } => process::run(
            process::cargo()
                .args(["bench", "--workspace", "--bench", "speed", "--"])
                .args(parts)
                .env(package::PREBUILT_VARIABLE, pack(Profile::Release)?.dir),
        ),
        Task::Pack => {
            let Packed { dir, tarball, binary } = pack(profile)?;
            println!("Package: {}\nTarball: {}\nBinary:  {}", dir.display(), tarball.display(), binary.display());
            Ok(())
        }
    }
}

fn pack(profile: Profile) -> Result<Packed> {
    package::pack(profile, &paths::target().join("pack"))
}
