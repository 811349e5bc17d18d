//! The project's commands: `cargo xtask run | demo | test | pack`.

mod demo;
mod run;
mod stage;
mod system;
mod test;

use anyhow::Result;
use clap::{Parser, Subcommand};
use concierge_testkit::package::{self, Packed, Profile};
use concierge_testkit::paths;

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
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let profile = if arguments.debug { Profile::Debug } else { Profile::Release };
    match arguments.task {
        Task::Run => run::run(pack(profile)?).await,
        Task::Demo => demo::demo(pack(profile)?).await,
        Task::Test => test::test(profile),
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
