//! From a checked branch to the base, with git in memory.

mod batches;
mod ci_changes;
mod clashes;
mod cleanup;
mod hand_reverts;
mod lost_hosts;
mod orders;
mod previews;
mod proof_runs;
mod proofs;
mod pull_requests;
mod queue;
mod reverts;
mod revisions;
mod second_thoughts;
mod shown;
mod stacks;
mod stats;

use std::sync::MutexGuard;

use concierge_domain::Duty;
use concierge_ports::inbound::tools::{Ask, ControlAction};
use concierge_ports::inbound::views::evidence::ProofView;
use concierge_ports::outbound::checks::Edit;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandPolicy;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Need;
use concierge_tests::{FakeBase, ROUTER, World, session};
use serde_json::Value;

/// Each project is named after how it lands.
fn settings() -> Settings {
    let manual = Project { check: Some("check".into()), ..Project::default() };
    let auto = Project { land: LandPolicy::Auto, ..manual.clone() };
    let guarded = Project { protect: vec!["Makefile".into()], ..auto.clone() };
    let forge = Project { github: Some("acme/site".into()), pull_requests: true, ..manual.clone() };
    let unchecked = Project { check: None, ..auto.clone() };
    let projects =
        [("manual", manual), ("auto", auto), ("guarded", guarded), ("forge", forge), ("unchecked", unchecked)];
    Settings { projects: projects.map(|(name, project)| (name.into(), project)).into(), ..Settings::default() }
}

async fn world() -> World {
    World::with(settings()).await
}

fn on(project: &str, text: &str) -> Ask {
    Ask { text: text.into(), project: Some(project.into()), new: true, ..Ask::default() }
}

fn after(earlier: &TicketId) -> Ask {
    Ask { text: "Then more".into(), after: vec![earlier.clone()], ..Ask::default() }
}

fn continues(earlier: &TicketId, text: &str) -> Ask {
    Ask { text: text.into(), continues: Some(earlier.clone()), ..Ask::default() }
}

async fn file<S>(world: &World<S>, ask: Ask) -> TicketId {
    world.open(&session(ROUTER), ask).await
}

async fn claim<S>(world: &World<S>, ticket: &TicketId, commit: &str) {
    world.worker(ticket, |session| session.step());
    world.repositories.commit(ticket, commit);
    world.report(ticket, ReportState::Done, "Finished").await.unwrap();
}

/// A Ticket that is done with that commit.
async fn finished<S>(world: &World<S>, project: &str, commit: &str) -> TicketId {
    let ticket = file(world, on(project, &format!("Make {commit}"))).await;
    claim(world, &ticket, commit).await;
    ticket
}

/// The waiting results `a` and `b`, of which the second comes after the first.
async fn stack(world: &World) -> (TicketId, TicketId) {
    let first = finished(world, "manual", "a").await;
    let second = file(world, after(&first)).await;
    claim(world, &second, "b").await;
    (first, second)
}

/// Takes a turn only as far as the move of the base. A second attempt would be the recovery.
async fn die_after_the_move(world: &World) {
    base(world).hangs_after_move = true;
    world.step(Duty::Queue).await.unwrap();
    let job = world.step(Duty::Outbox).await.unwrap().jobs.remove(0);
    let moved = async {
        while base(world).line.is_empty() {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! { _ = Box::pin(world.core.perform(&job)) => panic!("the move returned"), () = moved => {} }
}

async fn order<S>(world: &World<S>, action: ControlAction, ticket: &TicketId) -> String {
    world.control(&session(ROUTER), action, Some(ticket)).await.unwrap().message
}

/// The state of its result, with a `!` if that needs more of the operator than `land` or `discard`.
async fn state<S>(world: &World<S>, ticket: &TicketId) -> String {
    let ticket = world.ticket(ticket).await;
    let state = ticket.state.landing.map_or("none".into(), |landing| landing.code().to_string());
    state + if ticket.needs.is_some_and(|need| need != Need::Result) { "!" } else { "" }
}

async fn why<S>(world: &World<S>, ticket: &TicketId) -> String {
    world.ticket(ticket).await.state.landing.unwrap().why().unwrap().english()
}

async fn resolver<S>(world: &World<S>, ticket: &TicketId) -> TicketId {
    world.ticket(ticket).await.state.landing.unwrap().resolver().unwrap().clone()
}

async fn heard<S>(world: &World<S>, kind: &str) -> Vec<Value> {
    world.heard(ROUTER).await.into_iter().filter(|notice| notice["kind"] == kind).collect()
}

fn base<S>(world: &World<S>) -> MutexGuard<'_, FakeBase> {
    world.repositories.base.lock().unwrap()
}

fn move_base(world: &World, commit: &str) {
    *world.repositories.moved_base.lock().unwrap() = Some(commit.into());
}

fn make_red(world: &World, commit: &str) {
    world.repositories.red.lock().unwrap().push(commit.into());
}

/// Has the commit change code, and add a test that fails without that change.
fn add_true_test(world: &World, commit: &str) {
    world.repositories.edit(commit, &[("page", Edit::Modified), ("tests/new.py", Edit::Added)]);
    make_red(world, &format!("base~{commit}"));
}

async fn proof(world: &World, ticket: &TicketId) -> ProofView {
    world.core.detail(ticket).await.unwrap().ticket.proof.unwrap()
}

fn checked(world: &World) -> Vec<String> {
    world.repositories.checks.lock().unwrap().iter().map(|(commit, _)| commit.clone()).collect()
}

fn head(world: &World, ticket: &TicketId) -> String {
    world.repositories.trees.lock().unwrap()[ticket].commit.to_string()
}
