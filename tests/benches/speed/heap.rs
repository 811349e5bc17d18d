//! The Harness's heap after many Tickets, against as many Sessions that a bare Harness creates and unloads.
//! The Router's conversation stays loaded, so the bare Harness is given one with the same messages.

use std::sync::Arc;

use anyhow::{Context, Result};
use concierge_testkit::{Harness, Model, ROUTER, Reply, Request, stock, until};
use serde_json::json;

use crate::figures::plain;
use crate::rig;

const WARM_UP: usize = 100;
const TICKETS: usize = 1_000;
const AT_ONCE: usize = 50;

async fn heap(harness: &Harness) -> Result<f64> {
    Ok(rig::baseline(harness, "heap").await?.as_f64().context("no number")? / 1e6)
}

pub async fn measure() -> Result<()> {
    let script = async |request: Arc<Request>| match request.ticket_id() {
        Some(ticket) => stock::done(ticket, "Done.", &[]),
        None => Reply::text("Noted."),
    };
    let (model, folder, bare_folder) = (Model::start(script).await?, rig::folder()?, rig::folder()?);
    let harness = rig::harness(&model, folder.path(), json!({"routerBatchMs": 5_000})).await?;
    let bare = rig::harness(&model, bare_folder.path(), json!({})).await?;
    bare.set_enabled(false).await?;

    let (cli, twin) = (harness.cli(), bare.create_session("twin", "standard").await?);
    let mut repeated = 0;
    let mut heaps = Vec::new();
    for (stage, count) in [WARM_UP, TICKETS].into_iter().enumerate() {
        for batch in 0..count / AT_ONCE {
            for number in 0..AT_ONCE {
                cli.add(rig::REQUEST).await?;
                rig::baseline(&bare, &format!("life/bare-{stage}-{batch}-{number}")).await?;
            }
            until("the Tickets to end", async || {
                let status = cli.run(&["status"]).await?;
                Ok(status["slots"]["used"] == 0 && status["tickets"]["queued"] == 0)
            })
            .await?;
        }
        until("the Router to hear of them all", async || {
            Ok(harness.session(ROUTER).notices().await?.iter().filter(|each| each.state == "done").count()
                == WARM_UP + stage * TICKETS)
        })
        .await?;
        for request in model.requests_from(ROUTER).into_iter().skip(repeated) {
            twin.converse(&request.new_texts.concat()).await?;
            repeated += 1;
        }
        heaps.push([heap(&harness).await?, heap(&bare).await?]);
    }
    let [ours, baseline] = [0, 1].map(|which| heaps[1][which] - heaps[0][which]);
    // Either may shrink, so a ratio would say nothing.
    plain("Change in the Harness's heap over 1,000 Tickets", ours, "MB", None);
    plain("The same without the plugin", baseline, "MB", None);
    let sessions = harness.api().sessions().await?;
    let loaded = sessions.iter().filter(|session| session["agentAvailable"] == true && session["sessionId"] != ROUTER);
    plain("Workers still loaded after them", loaded.count() as f64, "", Some(0.0));
    Ok(())
}
