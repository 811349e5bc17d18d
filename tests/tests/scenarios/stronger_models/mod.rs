//! Lists of models, from cheap to strong.

mod lists;
mod moving_up;
mod staying;

use concierge_ports::inbound::tools::Ask;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandPolicy;
use concierge_ports::records::settings::Settings;
use concierge_tests::{ROUTER, World, session};

use crate::minutes;
use crate::models::{FLASH, PRO, with, world};
use crate::review::{claim, on};

const LIST: &str = "flash, pro";

/// `app` lands by itself, and `reviewed` wants reviews.
fn settings() -> Settings {
    let plain = Project { setup: Some("setup".into()), check: Some("check".into()), ..Project::default() };
    let app = Project { land: LandPolicy::Auto, ..plain.clone() };
    let projects = [("app".into(), app), ("reviewed".into(), Project { review: true, ..plain })].into();
    Settings { projects, concurrency: 9, ..Settings::default() }
}

async fn file_on(world: &World, project: &str) -> TicketId {
    world.open(&session(ROUTER), Ask { model: Some(LIST.into()), ..on(project, "Paint") }).await
}

/// The models that have given way, the one with which the latest worker was loaded in brackets, and those that are left.
async fn ladder(world: &World, ticket: &TicketId) -> String {
    let state = world.ticket(ticket).await.state;
    let loaded = format!("[{}]", world.worker(ticket, |session| session.model.clone()).unwrap());
    [state.earlier_models, vec![loaded], state.stronger_models].concat().join(" ").replace("acme/", "")
}

/// The worker repeats one call until the watchdog has given it up.
async fn go_in_circles(world: &World, ticket: &TicketId) {
    world.worker(ticket, |session| session.activity.repeats = 100);
    world.pass(minutes(30)).await;
}
