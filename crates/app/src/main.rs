//! The `concierge` binary: the engine that the Harness starts, and the command line.

mod config;
mod database;
mod endpoints;
mod engine;
mod failures;
mod kinds;
mod last_start;
mod launcher;
mod lease;
mod leftovers;
mod listening;
mod logging;
mod own_places;
mod panel;
mod patch_files;
mod process;
#[cfg(test)]
mod reference_tests;
mod repository;
mod runner;
#[cfg(test)]
mod runner_tests;
mod secrets;
mod system;
mod whole_file;
mod wiring;

use std::process::ExitCode;

use process::ThisProcess;

fn main() -> ExitCode {
    if let Some(status) = concierge_sandbox::run_own_command() {
        return status;
    }
    let arguments = concierge_cli::parse(&kinds::flags());
    // Without optimisation, the deepest use cases need nearly all of the default 2 MB.
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let outcome = builder.worker_threads(2).thread_stack_size(3 << 20).enable_all().build().map(|runtime| {
        let outcome = runtime.block_on(concierge_cli::run(arguments, &ThisProcess));
        // Work that is still under way is in the outbox, so the runtime need not wait for its tasks.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| Err(error.into())).unwrap_or_else(|error| {
        eprintln!("concierge: {error:#}");
        ExitCode::FAILURE
    })
}
