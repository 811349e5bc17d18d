//! Sources, which every host serves and one host polls and answers.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Context, Result};
use concierge_testkit::{Gate, GitHubMock, eventually, stock, until, worker_session};
use futures_util::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{Cluster, Host, PLAYED};
use crate::support::*;

const ENDPOINT: &str = "/concierge/webhook/shared";
const TOKEN: &str = "hunter2-the-webhook-secret";
const REPO: &str = "acme/widgets";

/// Each event has a Thread, and so a Ticket, of its own.
async fn post(host: &Host, id: &str) -> Result<(u16, Value)> {
    let event = json!({"id": id, "conversation": "ops", "thread": id, "sender": "alice", "text": id, "mentions": true});
    let response = host.harness.api().anonymous(Method::POST, ENDPOINT)?.bearer_auth(TOKEN).json(&event).send().await?;
    Ok((response.status().as_u16(), response.json().await?))
}

async fn replies(receiver: &MockServer) -> Result<Vec<Value>> {
    receiver.received_requests().await.iter().flatten().map(|request| Ok(request.body_json()?)).collect()
}

async fn until_all_is_sent(cluster: &Cluster) -> Result<()> {
    cluster.until_idle().await?;
    until("every reply to be sent", async || {
        let messages = cluster.cli().run(&["delivery", "list"]).await?;
        Ok(messages.as_array().into_iter().flatten().all(|message| message["state"] == "sent"))
    })
    .await
}

/// Returns the receiver of the Source's replies.
pub async fn one_event_at_two_hosts_makes_one_ticket(cluster: &Cluster) -> Result<MockServer> {
    let receiver = MockServer::builder().start().await;
    Mock::given(method("POST")).respond_with(ResponseTemplate::new(200)).mount(&receiver).await;
    let (token, reply) = (cluster.saved("token", TOKEN)?, receiver.uri());
    let mut add = vec!["source", "add", "--id", "hook", "--endpoint", ENDPOINT, "--reply", &reply];
    add.extend(["--allow", "alice", "--listen", "ops=all", "--token-file", &token]);
    cluster.cli().run(&add).await?;
    for host in &cluster.hosts {
        until("the endpoint to open", async || {
            let answer = host.harness.api().anonymous(Method::GET, ENDPOINT)?.send().await?.text().await?;
            Ok(answer.contains("method-not-allowed"))
        })
        .await?;
    }

    let before = cluster.cli().tickets().await?.len();
    for id in ["one", "two", "three", "four", "five"] {
        let answers = try_join_all(cluster.hosts[1..].iter().map(|host| post(host, id))).await?;
        let outcomes: BTreeSet<_> = answers.iter().filter_map(|(_, body)| body["outcome"].as_str()).collect();
        assert_eq!(outcomes, ["duplicate", "stored"].into(), "{answers:?}");
    }
    until_all_is_sent(cluster).await?;
    assert_eq!((cluster.cli().tickets().await?.len() - before, replies(&receiver).await?.len()), (5, 5));
    Ok(receiver)
}

pub async fn one_host_polls_and_replies(cluster: &Cluster) -> Result<()> {
    let (github, cli) = (GitHubMock::start().await, cluster.cli());
    let (token, api_base) = (cluster.saved("github", GitHubMock::TOKEN)?, github.api_base());
    let poll = async || {
        let mut add = vec!["source", "add", "--kind", "github", "--id", "gh", "--account", GitHubMock::ACCOUNT];
        add.extend(["--repo", REPO, "--allow", "alice", "--poll-seconds", "3600"]);
        add.extend(["--api-base", &api_base, "--token-file", &token]);
        let added_at = cli.run(&add).await?["source"]["updatedAt"].as_i64().context("no time of the change")?;
        until("a poll", async || Ok(cli.run(&["source", "list"]).await?[0]["healthAt"].as_i64() >= Some(added_at)))
            .await
    };
    poll().await?;
    // There are as many as there are slots, so that some run on a host that does not post.
    let request = format!("@concierge-bot {PLAYED}");
    let issues: Vec<_> = (0..6).map(|_| github.open_issue(REPO, "alice", "It squeaks", &request)).collect();
    poll().await?;
    until("a status on each", async || Ok(issues.iter().all(|issue| !github.statuses(issue).is_empty()))).await?;
    let shown = cli.run(&["source", "show", "gh"]).await?;
    for subscription in shown["subscriptions"].as_array().context("no subscriptions")? {
        let ticket = string(&subscription["ticketId"])?;
        let (at, worker) = cluster.worker_of(&ticket, None).await?;
        let summary = format!("See {}.", cluster.hosts[at].harness.worker_dir(&ticket).join("oil.txt").display());
        worker.answer(stock::report(&ticket, "done", &summary)).await?;
    }
    until_all_is_sent(cluster).await?;
    let is_shown = |issue: &String| github.statuses(issue).iter().any(|status| status.starts_with("Done."));
    until("each status to show the end", async || Ok(issues.iter().all(is_shown))).await?;

    for issue in issues {
        assert_eq!(github.statuses(&issue).len(), 1);
        let replies = github.replies(&issue);
        assert!(replies.len() == 1 && replies[0].contains("See oil.txt."), "{replies:?}");
    }
    let calls = github.calls();
    let posts = |end| calls.iter().filter(|call| call.method == "POST" && call.path.ends_with(end)).count();
    assert_eq!((posts("/comments"), posts("") - posts("/reactions")), (12, 12), "a status and a reply for each");
    // A host that loses its lease before it has posted the status asks for the reaction again, and GitHub keeps one.
    assert_eq!(github.reactions().len(), 6);
    assert_eq!(calls.iter().filter(|call| call.path.ends_with("/notifications")).count(), 2, "one for each round");
    cli.run(&["source", "remove", "gh"]).await.map(drop)
}

/// It stays away until every host has lost its lease.
pub async fn the_database_restarts_under_load(cluster: &Cluster, receiver: &MockServer) -> Result<()> {
    let (cli, earlier) = (cluster.cli(), replies(receiver).await?.len());
    let (long, worker) = cluster.hire_on(0, async |text| cli.add(text).await).await?;
    let session = cluster.hosts[0].harness.session(&worker_session(&long));
    let before = cli.tickets().await?.len();

    // Each tries its event until it is acknowledged, as a sender does. The last two are sure to meet the outage.
    let stopped = Gate::default();
    let send = async |host: &Host| {
        let (mut tickets, mut refusals) = (Vec::new(), 0);
        for number in 0..6 {
            let id = format!("{}-{number}", host.name);
            let answer = eventually("an event to be acknowledged", async || {
                let (status, body) = post(host, &id).await?;
                assert!([200, 202, 503].contains(&status), "{status} {body}");
                refusals += u32::from(status == 503);
                Ok((status != 503).then_some(body))
            });
            tickets.extend(answer.await?["ticket_ids"][0].as_str().map(str::to_owned));
            if number == 3 {
                stopped.pass().await;
            }
        }
        anyhow::ensure!(refusals > 0, "{} never answered 503", host.name);
        Ok(tickets)
    };
    let restart = async {
        let count = "SELECT count(*) FROM concierge.trigger_event WHERE id LIKE '%-1'";
        until("the load to begin", async || Ok(cluster.database.execute(count)? != ["0"])).await?;
        let stopped_at = Instant::now();
        cluster.database.server.stop()?;
        stopped.open();
        until("a host without its lease to stop its workers", async || Ok(!session.is_loaded().await?)).await?;
        eprintln!("the worker was stopped {:.1?} after the database", stopped_at.elapsed());
        cluster.database.server.start()
    };
    let (acknowledged, ()) = tokio::try_join!(try_join_all(cluster.hosts.iter().map(send)), restart)?;

    // No host takes another's Tickets for an outage that they all had.
    worker.answer(stock::report(&long, "done", "Finished after all.")).await?;
    until_all_is_sent(cluster).await?;
    for ticket in acknowledged.iter().flatten().chain([&long]) {
        assert_eq!(cli.show(ticket).await?["ticket"]["status"], "done");
    }
    let keys: BTreeSet<_> =
        replies(receiver).await?[earlier..].iter().map(|reply| reply["thread"].to_string()).collect();
    assert_eq!((cli.tickets().await?.len() - before, keys.len()), (18, 18));
    assert_eq!(cluster.status().await?["alerts"], json!([]));
    Ok(())
}
