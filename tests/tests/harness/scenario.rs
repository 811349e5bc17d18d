//! Scenarios that share one test, and so one boot, each under a name of its own.

use std::any::type_name;
use std::io::{Write, stderr};
use std::panic::AssertUnwindSafe;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use futures_util::FutureExt;

/// Runs the call of an `async fn`, and reports its outcome and its time under that function's name.
pub async fn scenario<T, F: Future<Output = Result<T>>>(call: F) -> Result<T> {
    let start = Instant::now();
    let outcome = named(call).await;
    let word = if outcome.is_ok() { "ok" } else { "FAILED" };
    let line = format!("scenario {} ... {word} ({:.1?})\n", name::<F>(), start.elapsed());
    // The test runner would hide what `eprint!` writes.
    stderr().write_all(line.as_bytes())?;
    outcome
}

async fn named<T, F: Future<Output = Result<T>>>(call: F) -> Result<T> {
    let caught = AssertUnwindSafe(Box::pin(call)).catch_unwind().await;
    let outcome = caught.unwrap_or_else(|_| Err(anyhow!("it panicked, as is shown above")));
    outcome.with_context(|| format!("the scenario {} failed", name::<F>()))
}

/// The type of an `async fn`'s future is named after that function.
fn name<F>() -> &'static str {
    type_name::<F>().trim_start_matches("harness::").trim_end_matches("::{{closure}}")
}

#[tokio::test]
async fn an_error_and_a_panic_both_name_their_scenario() {
    async fn breaks(panics: bool) -> Result<()> {
        assert!(!panics);
        bail!("no ladder")
    }
    let failed = "the scenario scenario::an_error_and_a_panic_both_name_their_scenario::{{closure}}::breaks failed";
    for (panics, cause) in [(false, "no ladder"), (true, "it panicked, as is shown above")] {
        assert_eq!(format!("{:#}", named(breaks(panics)).await.unwrap_err()), format!("{failed}: {cause}"));
    }
}
