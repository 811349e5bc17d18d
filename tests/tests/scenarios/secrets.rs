//! No configured secret is stored, whole or in part, whichever way it comes in.

use std::path::{Path, PathBuf};

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::panel_query::PanelQuery;
use concierge_ports::inbound::signals::{Condition, HarnessSignals};
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, Reopen, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{SessionError, TurnEnding};
use concierge_ports::records::destination::Destination;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::trigger::{Event, Remark};
use concierge_ports::why::{self, Why};
use concierge_tests::{POLL_INTERVAL, TOKEN, World, mention, new_source};
use serde_json::json;

use crate::minutes;

const SECRET: &str = "ghp_Zq8xW3kT9vB2nM5cR7yL1dF4hJ6sA0pE8uGi";

/// `SECRET` is that of a Source other than `team`.
async fn world() -> (World, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_owned();
    let notify = vec![Destination::of_notify_url("https://example.com/k")];
    let settings = Settings { concurrency: 9, notify, ..Settings::default() };
    let world = World::over(folder, settings).await;
    world.add_source("chat", "team", &["ann"]).await;
    world.outside.secrets.lock().unwrap().insert("other".into(), SECRET.into());
    let mut other = new_source("chat", "other", &[]);
    other.common.token_file = Some("other".into());
    world.core.add_source(&other).await.unwrap();
    (world, path)
}

/// The secret whole, and again where a cut after that many characters would leave most of it.
fn across(cut: usize) -> String {
    format!("{SECRET} {} {SECRET} and more", "x".repeat(cut - 72))
}

/// It reads the files, so it also finds what was stored and then overwritten.
#[track_caller]
fn assert_not_stored(folder: &Path, after: &str) {
    for file in std::fs::read_dir(folder).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("ghp_Zq8x"), "it is stored after {after}");
    }
}

async fn try_every_way_in(world: &World, folder: &Path) {
    let operator = &Caller::Operator;
    let ticket = world.file(&format!("Rotate the old one to {SECRET} today")).await;
    assert_eq!(world.ticket(&ticket).await.title, "Rotate the old one to [secret] today");
    world.open(operator, Ask { text: across(3000), title: Some(across(200)), ..Ask::default() }).await;
    world.route(operator, Ask { text: across(300), ticket_id: Some(ticket.clone()), ..Ask::default() }).await;
    assert_not_stored(folder, "an ask");
    world.send(&ticket, &across(300)).await;
    let own_session = concierge_tests::session(world.ticket(&ticket).await.session_id.unwrap().as_str());
    world.core.operator_typed(&own_session, "1", &across(300)).await.unwrap();
    world.report(&ticket, ReportState::Progress, &across(120)).await.unwrap();
    assert_not_stored(folder, "a follow-up");
    let cancel = Control {
        action: ControlAction::Cancel,
        ticket_id: Some(ticket.clone()),
        reason: Some(across(300)),
        commit: None,
        onto: None,
        revision: None,
        drop: Vec::new(),
        number: None,
    };
    world.core.control(operator, cancel).await.unwrap();
    world.directories.write(&ticket, SECRET);
    let reopen = Reopen { ticket_id: ticket, leads: vec![across(300)], task: Some(across(300)), model: None };
    let reopened = world.core.reopen(operator, reopen).await.unwrap().ticket_id;
    world.core.set_policy(&across(300), "cli").await.unwrap();
    assert_not_stored(folder, "a reason, a lead and a policy");

    let background = [Remark { author: Some(SECRET.into()), text: across(8000), at: world.clock.now() }].into();
    let (url, meta) = (Some(format!("https://example.com/?key={SECRET}")), json!({"said": [SECRET]}));
    world.request("team", Event { background, url, meta, ..mention("1", "ops:1", "ann", &across(100)) }).await;
    world.post("team", mention("2", "ops:1", SECRET, SECRET)).await;
    world.add_source("feed", "hub", &[]).await;
    world.feed.far().problem = Some(why::github_unreachable(across(300)));
    world.pass(4 * POLL_INTERVAL).await;
    assert_not_stored(folder, "an event");

    world.core.condition(Condition::Endpoint, Some(why::endpoint_taken(across(300)))).await.unwrap();
    world.worker(&reopened, |session| session.end_turn(TurnEnding::Failed(ModelError::Other(across(280)))));
    world.settle().await;
    *world.sessions.launch_error.lock().unwrap() = Some(SessionError::Failed(Why::Quote(across(570))));
    let unstarted = world.file("Paint").await;
    world.pass(minutes(1)).await;
    assert_eq!(world.state(&unstarted).await, "failed");
    assert_not_stored(folder, "an error");
}

#[tokio::test]
async fn a_secret_is_scrubbed_before_it_is_cut_or_stored() {
    let (world, folder) = world().await;
    try_every_way_in(&world, &folder).await;
}

#[tokio::test]
async fn so_it_is_by_an_engine_that_never_could_read_it() {
    let (mut world, folder) = world().await;
    world.outside.secrets.lock().unwrap().remove("other");
    world.restart().await;
    try_every_way_in(&world, &folder).await;
}

#[tokio::test]
async fn a_rotated_secret_is_remembered_while_its_file_cannot_be_read() {
    let (world, _) = world().await;
    world.outside.secrets.lock().unwrap().insert("token".into(), "rotated-since".into());
    world.pass(minutes(6)).await;
    world.outside.secrets.lock().unwrap().clear();
    let ticket = world.file(&format!("From {TOKEN} to rotated-since")).await;
    assert_eq!(world.ticket(&ticket).await.title, "From [secret] to [secret]");
}

#[tokio::test]
async fn what_was_stored_before_it_was_a_secret_is_not_shown() {
    let world = World::new().await;
    let whole = world.file(&format!("Use {TOKEN}")).await;
    world.file(&format!("{} {TOKEN} now", "x".repeat(40))).await;
    world.add_source("chat", "team", &["ann"]).await;
    world.outside.secrets.lock().unwrap().clear();
    let rows = world.core.view(PanelQuery::default()).await.unwrap().tickets;
    let titles: Vec<_> = rows.iter().map(|row| row.title.trim_start_matches('x')).collect();
    assert_eq!(titles, [" [secret]…", "Use [secret]"]);
    assert!(!world.read(&Caller::Operator, &format!("ticket:{whole}")).await.unwrap().contains(TOKEN));
}

#[tokio::test]
async fn a_title_ends_between_graphemes() {
    let world = World::new().await;
    let ticket = world.file(&format!("{}👨‍👩‍👧 and more", "x".repeat(57))).await;
    assert_eq!(world.ticket(&ticket).await.title, "x".repeat(57) + "…");
}
