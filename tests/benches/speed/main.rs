//! `cargo xtask bench`. Each figure is a ratio to a baseline from the same run. docs/performance.md has the method.
#![allow(clippy::unwrap_used, reason = "a benchmark is test code")]

mod checks;
mod clones;
mod cycles;
mod disk;
mod engine;
mod figures;
mod goals;
mod heap;
mod history;
mod hosts;
mod intake;
mod isolation;
mod landing;
mod latency;
mod load;
mod loud;
mod rig;
mod stats;
mod to_main;
mod tokens;

use anyhow::{Result, ensure};

const PARTS: [&str; 15] = [
    "latency",
    "tokens",
    "intake",
    "history",
    "cycles",
    "hosts",
    "landing",
    "to-main",
    "goals",
    "clones",
    "disk",
    "checks",
    "loud",
    "isolation",
    "heap",
];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    ensure!(asked.iter().all(|part| PARTS.contains(&part.as_str())), "the parts are {}", PARTS.join(", "));
    println!("| What | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|");
    for part in PARTS.into_iter().filter(|part| asked.is_empty() || asked.iter().any(|each| each == part)) {
        match part {
            "latency" => latency::measure().await,
            "tokens" => tokens::measure().await,
            "intake" => intake::measure().await,
            "history" => history::measure().await,
            "cycles" => cycles::measure().await,
            "hosts" => hosts::measure().await,
            "landing" => landing::measure().await,
            "to-main" => to_main::measure().await,
            "goals" => goals::measure().await,
            "clones" => clones::measure().await,
            "disk" => disk::measure().await,
            "checks" => checks::measure().await,
            "loud" => loud::measure().await,
            "isolation" => isolation::measure().await,
            _ => heap::measure().await,
        }?;
    }
    Ok(())
}
