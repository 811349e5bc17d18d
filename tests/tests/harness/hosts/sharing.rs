//! A Router on one host, and workers on all.

use std::collections::BTreeSet;

use anyhow::Result;
use concierge_testkit::{Reply, Request, stock, until, worker_session};
use serde_json::json;

use super::{Cluster, NAMES, SLOTS};
use crate::support::*;

const THIRTY: &str = "File thirty jobs";

pub fn router(request: &Request) -> Reply {
    if request.new_texts.iter().any(|text| text == THIRTY) {
        return Reply::calls((0..30).map(|number| ("superagent_ask", json!({"text": format!("Chore {number}")}))));
    }
    stock::router(request)
}

pub async fn thirty_tickets_run_on_all_three(cluster: &Cluster) -> Result<()> {
    let first = &cluster.hosts[0];
    let router = first.harness.session(OPERATOR);
    let earlier = router.notices().await?.len();
    router.converse(THIRTY).await?;
    until("each host to fill its slots", async || {
        let hosts = cluster.status().await?["hosts"].take();
        Ok(NAMES.iter().enumerate().all(|(at, name)| hosts[at]["id"] == *name && hosts[at]["slots"]["used"] == SLOTS))
    })
    .await?;
    assert_eq!(cluster.status().await?["tickets"]["queued"], 30 - NAMES.len() * SLOTS);
    cluster.gate.open();
    cluster.until_idle().await?;

    // Notices arrive in order, so any repeat is in by the time that one more Ticket has been announced.
    let last = file(&first.model, &router, "One last job").await?;
    router.hears(&last, "done").await?;
    let notices = router.notices().await?.split_off(earlier);
    let tickets: BTreeSet<_> = notices.iter().map(|notice| &notice.ticket_id).collect();
    assert_eq!((notices.len(), tickets.len()), (31, 31));
    assert!(notices.iter().all(|notice| notice.state == "done"));
    for ticket in tickets {
        let ran = cluster.hosts.iter().filter(|host| !host.model.requests_from(&worker_session(ticket)).is_empty());
        assert_eq!(ran.count(), 1, "{ticket}");
    }
    Ok(())
}

pub async fn a_follow_up_and_a_cancel_reach_another_host(cluster: &Cluster) -> Result<()> {
    let (first, other) = (&cluster.hosts[0], &cluster.hosts[1]);
    let tools = open_desk(&first.harness, &first.model).await?;
    let ask =
        async |text: &str| string(&tools.call("superagent_ask", json!({"text": text})).await?.json()?["ticket_id"]);
    let (ticket, worker) = cluster.hire_on(1, ask).await?;
    assert_eq!(cluster.cli().show(&ticket).await?["ticket"]["host"], other.name);

    tools.call("superagent_send", json!({"ticket_id": ticket, "text": "Make it blue"})).await?;
    until("the worker to read the follow-up", async || {
        worker.bash("true").await?;
        Ok(worker.request().await?.texts.concat().contains("Make it blue"))
    })
    .await?;
    tools.call("superagent_control", json!({"action": "cancel", "ticket_id": ticket})).await?;
    let session = other.harness.session(&worker_session(&ticket));
    until("the worker to be stopped", async || Ok(!session.is_loaded().await?)).await?;
    tools.answer(Reply::text("That is all.")).await?;
    cluster.until_idle().await
}
