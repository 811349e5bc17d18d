//! Goals, with the test playing the planner and the workers of the steps.

mod approval;
mod branches;
mod failures;
mod lost_hosts;
mod plans;
mod results;
mod steering;
mod threads;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, Tools};
use concierge_ports::inbound::views::goals::{GoalProgress, PlanView};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::goal::{Plan, PlanStep};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandPolicy;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Permission;
use concierge_ports::store::traits::TicketQuery;
use concierge_tests::{ROUTER, World, session, worker};

const REQUEST: &str = "Paint the house";

/// `app` and `library` land on the operator's word, and the other projects are named after how they differ.
fn settings() -> Settings {
    let app = Project { setup: Some("setup".into()), check: Some("check".into()), ..Project::default() };
    let auto = Project { land: LandPolicy::Auto, ..app.clone() };
    let projects = [
        ("auto", auto.clone()),
        ("auto-library", auto),
        ("forge", Project { github: Some("acme/site".into()), pull_requests: true, ..app.clone() }),
        ("reviewed", Project { review: true, ..app.clone() }),
        ("library", app.clone()),
        ("app", app),
    ];
    Settings { projects: projects.map(|(name, project)| (name.into(), project)).into(), ..Settings::default() }
}

async fn world() -> World {
    World::with(settings()).await
}

/// Each word is a step. `c@library:a,b` is the step `c` in that project, which comes after `a` and `b`.
fn plan(outline: &str) -> Plan {
    let step = |word: &str| {
        let (name, after) = word.split_once(':').unwrap_or((word, ""));
        let (id, project) = name.split_once('@').map_or((name, None), |(id, project)| (id, Some(project.into())));
        let after = after.split_terminator(',').map(Into::into).collect();
        PlanStep {
            id: id.into(),
            title: format!("Do {id}"),
            text: format!("All about {id}"),
            after,
            project,
            model: None,
        }
    };
    Plan { summary: "Wall by wall".into(), steps: outline.split_whitespace().map(step).collect() }
}

fn goal_on(project: &str) -> Ask {
    Ask { text: REQUEST.into(), project: Some(project.into()), plan: true, ..Ask::default() }
}

fn goal_without_project() -> Ask {
    Ask { text: REQUEST.into(), plan: true, ..Ask::default() }
}

pub async fn propose<S>(world: &World<S>, goal: &TicketId, outline: &str) -> Result<u32, Error> {
    world.worker(goal, |session| session.step());
    let revision = world.core.propose_plan(&worker(goal), plan(outline)).await;
    world.settle().await;
    revision
}

async fn approve_as<S>(
    world: &World<S>,
    caller: &Caller,
    goal: &TicketId,
    revision: Option<u32>,
    without: &[&str],
) -> Result<String, Error> {
    let (action, ticket_id) = (ControlAction::Approve, Some(goal.clone()));
    let drop = without.iter().map(ToString::to_string).collect();
    let control = Control { action, ticket_id, reason: None, commit: None, onto: None, revision, drop, number: None };
    let controlled = world.core.control(caller, control).await;
    world.settle().await;
    Ok(controlled?.message)
}

/// The planner proposes that, and the operator approves it.
async fn agree_on<S>(world: &World<S>, goal: &TicketId, outline: &str) {
    let revision = propose(world, goal, outline).await.unwrap();
    approve_as(world, &session(ROUTER), goal, Some(revision), &[]).await.unwrap();
}

/// A goal whose first plan waits for approval.
async fn planned<S>(world: &World<S>, ask: Ask, outline: &str) -> TicketId {
    let goal = world.open(&session(ROUTER), ask).await;
    propose(world, &goal, outline).await.unwrap();
    goal
}

/// A goal whose steps are under way.
async fn started<S>(world: &World<S>, ask: Ask, outline: &str) -> TicketId {
    let goal = world.open(&session(ROUTER), ask).await;
    agree_on(world, &goal, outline).await;
    goal
}

async fn shown<S>(world: &World<S>, goal: &TicketId) -> PlanView {
    world.core.detail(goal).await.unwrap().plan.unwrap()
}

async fn progress<S>(world: &World<S>, goal: &TicketId) -> GoalProgress {
    world.core.detail(goal).await.unwrap().ticket.goal.unwrap()
}

/// Each step with its state, as in `a:done b:working`.
async fn steps<S>(world: &World<S>, goal: &TicketId) -> String {
    Vec::from_iter(shown(world, goal).await.steps.iter().map(|step| format!("{}:{}", step.id, step.state))).join(" ")
}

async fn step<S>(world: &World<S>, goal: &TicketId, id: &str) -> TicketId {
    let plan = shown(world, goal).await;
    plan.steps.into_iter().chain(plan.dropped).find(|step| step.id == id).unwrap().ticket.unwrap()
}

async fn claim<S>(world: &World<S>, ticket: &TicketId, commit: &str) {
    world.worker(ticket, |session| session.step());
    world.repositories.commit(ticket, commit);
    world.report(ticket, ReportState::Done, &format!("Made {commit}")).await.unwrap();
}

/// Finishes those steps in turn, each with a commit that is named after it.
async fn finish<S>(world: &World<S>, goal: &TicketId, ids: &str) {
    for id in ids.split(' ') {
        claim(world, &step(world, goal, id).await, id).await;
    }
}

async fn order<S>(world: &World<S>, action: ControlAction, ticket: &TicketId) {
    world.control(&session(ROUTER), action, Some(ticket)).await.unwrap();
}

/// The result behind each commit that the base has gained.
fn on_base<S>(world: &World<S>) -> String {
    let base = world.repositories.base.lock().unwrap();
    Vec::from_iter(base.line.iter().map(|commit| commit.split('@').next().unwrap())).join(" ")
}

fn head<S>(world: &World<S>, ticket: &TicketId) -> String {
    world.repositories.trees.lock().unwrap()[ticket].commit.to_string()
}

fn is_read_only<S>(world: &World<S>, ticket: &TicketId) -> bool {
    world.worker(ticket, |session| session.permission.unwrap()) == Permission::ReadOnly
}

async fn result<S>(world: &World<S>, ticket: &TicketId) -> String {
    world.ticket(ticket).await.state.landing.map_or("none".into(), |landing| landing.code().to_string())
}

async fn ticket_count<S>(world: &World<S>) -> usize {
    world.ports.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX).await.unwrap().len()
}
