//! What our sandbox adds to the Harness's own. A worker is timed against an ordinary Session of the same Harness, from
//! the model's tool call to the request that brings its result.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use concierge_testkit::{Model, Reply, stock, worker_session};
use serde_json::{Value, json};

use crate::figures::{Samples, Target, plain, ratio};
use crate::rig::{self, Traffic};

const SESSIONS: usize = 10;
const CALLS: usize = 10;

pub async fn measure() -> Result<()> {
    let model = Model::start(async |request| match request.is_from(concierge_testkit::ROUTER) {
        true => stock::router(&request),
        false => Reply::Hold,
    })
    .await?;
    let folder = rig::folder()?;
    let harness = rig::in_own_home(&model, folder.path()).config(json!({"concurrency": 2 * SESSIONS})).start().await?;
    rig::add_source(&harness.dsh_home(), &[]).await?;
    let calls = [
        ("a command", "bash", json!({"command": "echo hello > file", "description": "Write"})),
        ("a search", "grep", json!({"pattern": "hello"})),
        ("a read", "read", json!({"file_path": "file"})),
        // No sandbox takes part in this one. It shows what else a worker's step costs, such as counting its tokens.
        ("a list of jobs", "job_list", json!({})),
    ];
    // For an ordinary Session, the operator's Ticket and one from outside: the first command, and then each call.
    let mut samples: [[Samples; 5]; 3] = Default::default();
    for round in 0..SESSIONS {
        let ordinary = format!("ordinary-{round}");
        harness.create_session(&ordinary, "standard").await?.prompt("Begin.").await?;
        let own = harness.cli().add(&format!("Job {round}")).await?;
        let outside = rig::request(&harness, &Traffic::Requests.event()).await?;
        let sessions = [ordinary, worker_session(&own), worker_session(&outside)];
        for session in &sessions {
            model.puppet(session).request().await?;
        }
        for (index, (_, tool, input)) in
            [&calls[0]].into_iter().chain(calls.iter().cycle().take(calls.len() * CALLS)).enumerate()
        {
            for (session, samples) in sessions.iter().zip(&mut samples) {
                let kind = if index == 0 { 0 } else { 1 + (index - 1) % calls.len() };
                samples[kind].0.push(time(&model, session, tool, input).await?);
            }
        }
    }
    let [baseline, own, outside] = samples.map(|kinds| kinds.map(|samples| samples.percentile(50)));
    for (whose, ours) in [("the operator's Ticket", own), ("an outside Ticket", outside)] {
        let named = ["the first command, which opens the sandbox"].into_iter().chain(calls.iter().map(|call| call.0));
        for (kind, what) in named.enumerate() {
            ratio(&format!("In {whose}, {what} (p50)"), ours[kind], baseline[kind], "ms", Target::None);
            let (added, most) =
                (ours[kind] - baseline[kind] - (ours[4] - baseline[4]), if kind == 0 { 50.0 } else { 15.0 });
            if kind < calls.len() {
                plain("Added by isolation", added, "ms", Some(most));
            }
        }
    }
    Ok(())
}

async fn time(model: &Model, session: &str, tool: &str, input: &Value) -> Result<Duration> {
    let result = model.puppet(session).call(tool, input.clone()).await?;
    ensure!(!result.is_error, "{tool}: {}", result.text);
    let mut latest = model.exchanges().into_iter().rev().filter(|each| each.request.is_from(session));
    let (with_result, with_call) = latest.next().zip(latest.next()).context("no call")?;
    Ok(with_result.asked_at - with_call.answer.context("no answer")?.0)
}
