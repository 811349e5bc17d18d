//! Today's build on the databases of commit 427a0db, which have a Ticket or a result in each state that it knew.
//!
//! Each Ticket's title names its state. These tests use only the views and SQL, so that the records are free to change.

mod finishing;
mod reading;

use std::collections::BTreeMap;
use std::sync::Arc;

use concierge_ports::outbound::repositories::WorkTree;
use concierge_ports::records::checkout::{Project, branch_of};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandPolicy;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::Store;
use concierge_tests::World;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::fixture::Fixture;

type Host = World<Arc<dyn Store>>;

/// What that commit showed, and what was outside its database.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Surroundings {
    /// The oldest comes first.
    tickets: Vec<Value>,
    merge_queues: Value,
    schedules: Value,
    /// The commit that each clone is at.
    clones: BTreeMap<TicketId, String>,
    pushed: BTreeMap<String, String>,
    landed: Vec<String>,
    pull_requests: Vec<String>,
}

fn surroundings() -> Surroundings {
    serde_json::from_str(include_str!("../../../../fixtures/released/427a0db/surroundings.json")).unwrap()
}

fn text<'a>(view: &'a Value, field: &str) -> &'a str {
    view[field].as_str().unwrap_or_default()
}

fn id(title: &str) -> TicketId {
    let tickets = surroundings().tickets;
    text(tickets.iter().find(|ticket| ticket["title"] == title).unwrap(), "id").into()
}

/// Each Ticket as `concierge ticket list --json` shows it. The oldest comes first.
async fn views(host: &Host) -> Vec<Value> {
    host.core.list(None, 0, 999).await.unwrap().iter().rev().map(|view| json!(view)).collect()
}

fn settings() -> Settings {
    let plain = Project { setup: Some("setup".into()), check: Some("check".into()), ..Project::default() };
    let auto = Project { land: LandPolicy::Auto, ..plain.clone() };
    let mut projects = vec![
        ("site", Project { github: Some("acme/site".into()), pull_requests: true, ..plain.clone() }),
        ("reviewed", Project { review: true, ..auto.clone() }),
        ("guarded", Project { protect: vec!["Makefile".into()], ..auto }),
    ];
    let names = ["tool", "lib", "broken", "away", "busy", "moving", "dirty", "sick"];
    projects.extend(names.map(|name| (name, plain.clone())));
    let placed = |(name, project): (&str, _)| (name.into(), Project { path: format!("/projects/{name}"), ..project });
    Settings { concurrency: 9, projects: projects.into_iter().map(placed).collect(), ..Settings::default() }
}

/// The host that wrote the database, just before its engine starts again. The remotes and the models answer by now.
async fn host(fixture: &Fixture) -> Host {
    let host = fixture.bare_host(&[], settings()).await;
    let before = surroundings();
    let last_change = before.tickets.iter().filter_map(|ticket| ticket["updatedAt"].as_i64()).max();
    host.clock.set(Timestamp(last_change.unwrap()));
    host.model.offer(&["one/default", "two/other"]);
    for session in before.tickets.iter().filter_map(|ticket| ticket["sessionId"].as_str()) {
        host.sessions.with(&session.into(), |_| ());
    }
    for (ticket, commit) in before.clones {
        let tree = WorkTree { branch: branch_of(&ticket), commit: commit.into(), uncommitted: Vec::new() };
        host.repositories.trees.lock().unwrap().insert(ticket, tree);
    }
    *host.repositories.pushed.lock().unwrap() = before.pushed;
    host.repositories.base.lock().unwrap().line = before.landed;
    host.feed.far().pull_requests = before.pull_requests;
    host
}
