//! Which model a Ticket works with, and that it keeps it.

use std::sync::Arc;

use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::{Ask, ControlAction, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::outbound::model::ModelError;
use concierge_ports::outbound::sessions::{REVIEWER_PREFIX, TurnEnding};
use concierge_ports::records::checkout::Project;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::money::{Money, Price, Prices};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::tokens::Tokens;
use concierge_tests::{FakeModel, ROUTER, World, mention, new_source, remark, session, worker};

use crate::hosts::{alone_for, two_hosts};
use crate::{minutes, seconds};

pub const PRO: &str = "acme/pro";
pub const FLASH: &str = "acme/flash";
pub const LOCAL: &str = "home/org/tiny";

/// A million tokens of `pro` cost 10 in, 1 cached and 30 out, and of `flash` a tenth of that.
pub fn prices() -> Prices {
    let times = |factor: f64| {
        let [input, cached_input, output] = [1.0, 0.1, 3.0].map(|price| Money::of(price * factor));
        Price { input, cached_input, output }
    };
    Prices([(PRO.into(), times(10.0)), ("flash".into(), times(1.0))].into())
}

pub async fn world(settings: Settings) -> World {
    let world = World::with(settings).await;
    world.model.offer(&[PRO, FLASH, LOCAL]);
    world.core.models_changed().await.unwrap();
    world
}

pub fn with(model: &str, text: &str) -> Ask {
    Ask { text: text.into(), model: Some(model.into()), ..Ask::default() }
}

fn loaded_with<S>(world: &World<S>, ticket: &TicketId) -> String {
    world.worker(ticket, |session| session.model.clone()).unwrap()
}

async fn refusal(world: &World, model: &str) -> String {
    world.core.ask(&session(ROUTER), with(model, "Paint")).await.unwrap_err().to_string()
}

async fn fails(world: &World, model: &str, ticket: &TicketId) {
    let error = ModelError::Provider { detail: "QUOTA".into(), retry_after: None };
    (*world.model.error.lock().unwrap(), *world.model.failing.lock().unwrap()) =
        (Some(error.clone()), Some(model.into()));
    world.worker(ticket, |session| session.end_turn(TurnEnding::Failed(error)));
    world.settle().await;
}

#[tokio::test]
async fn a_name_means_one_model_or_is_refused_with_the_choices() {
    let mut world = world(Settings { concurrency: 9, ..Settings::default() }).await;
    for (written, meant) in [(" ACME/Flash ", FLASH), ("flash", FLASH), ("org/tiny", LOCAL)] {
        let ticket = world.open(&session(ROUTER), Ask { new: true, ..with(written, "Paint") }).await;
        assert_eq!(loaded_with(&world, &ticket), meant);
    }
    assert_eq!(refusal(&world, "fla").await, r#"no model "fla"; use one of acme/pro, acme/flash, home/org/tiny"#);
    assert!(refusal(&world, &"x".repeat(1 << 20)).await.len() < 200);

    world.settings.prices = Prices([(PRO.into(), prices().get(PRO).unwrap())].into());
    world.restart().await;
    let doubt = refusal(&world, "cheapest").await;
    assert!(doubt.starts_with("too few models have a price") && doubt.contains("acme/pro (10 in, 30 out)"), "{doubt}");
    world.settings.prices = prices();
    world.restart().await;
    assert_eq!(loaded_with(&world, &world.open(&session(ROUTER), with("cheapest", "Mow")).await), FLASH);
    assert_eq!(world.core.list(None, 0, 9).await.unwrap().len(), 4);
}

#[tokio::test]
async fn an_ask_or_a_source_comes_before_a_project_and_that_before_the_general_key() {
    let projects = [("site".into(), Project { model: Some("org/tiny".into()), ..Project::default() })].into();
    let world =
        world(Settings { projects, worker_model: Some("flash".into()), concurrency: 9, ..Settings::default() }).await;
    let on_site = |model: Option<&str>| Ask {
        project: Some("site".into()),
        model: model.map(Into::into),
        new: true,
        ..with("", "Paint")
    };
    let mut tickets = vec![world.file("Mow").await];
    for model in [None, Some("pro")] {
        tickets.push(world.open(&session(ROUTER), on_site(model)).await);
    }
    world.add_source("chat", "team", &["alice"]).await;
    let mut source = new_source("chat", "team", &["alice"]);
    (source.common.project, source.common.model) = (Some("site".into()), Some("turbo".into()));
    assert!(world.core.add_source(&source).await.unwrap_err().to_string().contains("use one of acme/pro"));
    source.common.model = Some("pro".into());
    world.core.add_source(&source).await.unwrap();
    tickets.push(world.request("team", mention("1", "ops:1", "alice", "Rake")).await);
    assert_eq!(Vec::from_iter(tickets.iter().map(|ticket| loaded_with(&world, ticket))), [FLASH, LOCAL, PRO, PRO]);
}

#[tokio::test]
async fn a_ticket_keeps_its_model_when_the_default_changes() {
    let (mut world, operator) = (world(Settings::default()).await, session(ROUTER));
    let ticket = world.file("Paint").await;
    world.model.offer(&[FLASH, PRO]);
    world.restart().await;
    assert_eq!(loaded_with(&world, &ticket), PRO);
    for action in [ControlAction::Pause, ControlAction::Resume, ControlAction::Cancel] {
        world.control(&operator, action, Some(&ticket)).await.unwrap();
    }
    let reopened = world.reopen(&operator, &ticket).await.unwrap();
    assert_eq!([&ticket, &reopened].map(|id| loaded_with(&world, id)), [PRO; 2]);

    // A new request goes by today's default, unless the model of the work that it builds on was chosen.
    let chosen = world.open(&operator, with("pro", "Mow")).await;
    for (earlier, expected) in [(reopened, FLASH), (chosen, PRO)] {
        world.report(&earlier, ReportState::Done, "Done").await.unwrap();
        let next = world.open(&operator, Ask { text: "More".into(), continues: Some(earlier), ..Ask::default() }).await;
        assert_eq!(loaded_with(&world, &next), expected);
    }
}

#[tokio::test]
async fn only_an_ask_that_names_the_ticket_changes_its_model() {
    let (world, operator) = (world(Settings::default()).await, session(ROUTER));
    let ticket = world.open(&operator, with("pro", "Tidy src/main.rs")).await;
    assert!(matches!(world.route(&operator, with("pro", "Tidy src/main.rs")).await, Routed::Duplicate { .. }));
    let rival = world.open(&operator, with("flash", "Tidy src/main.rs")).await;
    assert_eq!([&ticket, &rival].map(|id| loaded_with(&world, id)), [PRO, FLASH]);

    world.route(&operator, Ask { ticket_id: Some(ticket.clone()), ..with("flash", "Go on more cheaply") }).await;
    assert_eq!((loaded_with(&world, &ticket), world.state(&ticket).await), (FLASH.into(), "running".into()));
    assert_eq!(world.told(&ticket, "Go on more cheaply"), 1);
    world.core.change_model(&ticket, "flash").await.unwrap();
    assert_eq!((world.state(&ticket).await, world.ticket(&ticket).await.rounds), ("running".into(), 2));
}

#[tokio::test]
async fn the_outage_of_a_chosen_model_holds_its_tickets_and_nothing_else() {
    let (world, operator) = (world(Settings::default()).await, session(ROUTER));
    world.add_source("chat", "team", &["alice"]).await;
    let first = world.open(&operator, with("flash", "Paint")).await;
    fails(&world, FLASH, &first).await;
    let (second, other) = (world.open(&operator, with("flash", "Mow")).await, world.file("Rake").await);
    world.pass(minutes(10)).await;
    for (ticket, state) in [(&first, "provider"), (&second, "provider"), (&other, "running")] {
        assert_eq!(world.state(ticket).await, state);
    }
    world.post("team", remark("1", "ops:1", "alice", "Is anyone there?")).await;
    assert!(world.model.calls.lock().unwrap().iter().any(|call| call.text.contains("Is anyone there?")));

    world.model.offer(&[PRO, LOCAL]);
    world.pass(minutes(5)).await;
    let alert = world.core.situation().await.unwrap().alerts.remove(0).detail.english();
    assert!(alert.contains("acme/flash: the Harness does not have it; use one of acme/pro, home/org/tiny"), "{alert}");
    world.core.change_model(&first, "pro").await.unwrap();
    *world.model.error.lock().unwrap() = None;
    world.settle().await;
    assert_eq!((loaded_with(&world, &first), world.state(&second).await), (PRO.into(), "provider".into()));
    world.pass(minutes(5)).await;
    assert_eq!(loaded_with(&world, &second), FLASH);
}

#[tokio::test]
async fn in_an_outage_only_a_ticket_that_its_model_never_answered_follows_a_new_default() {
    let world = world(Settings::default()).await;
    let (begun, fresh) = (world.file("Paint").await, world.file("Mow").await);
    world.core.spent(&worker(&begun), Tokens { output: 5, ..Tokens::default() }, None).await.unwrap();
    fails(&world, PRO, &begun).await;
    world.model.offer(&[FLASH, PRO]);
    world.pass(seconds(10)).await;
    assert_eq!((world.state(&begun).await, loaded_with(&world, &fresh)), ("provider".into(), FLASH.into()));
}

#[tokio::test]
async fn work_waits_for_a_wrong_name_in_the_config_to_be_mended() {
    let mut world = world(Settings { worker_model: Some("acme/falsh".into()), ..Settings::default() }).await;
    let alert = world.core.situation().await.unwrap().alerts.remove(0).detail.english();
    assert!(alert.starts_with(r#"Config key workerModel: no model "acme/falsh"; use one of acme/pro"#), "{alert}");
    let (ticket, chosen) = (world.file("Paint").await, world.open(&session(ROUTER), with("pro", "Mow")).await);
    assert_eq!(world.state(&chosen).await, "running");
    world.control(&session(ROUTER), ControlAction::Pause, Some(&chosen)).await.unwrap();
    world.pass(minutes(60)).await;
    assert_eq!((world.state(&ticket).await, world.ticket(&ticket).await.rounds), ("provider".into(), 0));
    assert_eq!(world.kinds_heard(ROUTER).await, ["provider_hold"]);

    world.settings.worker_model = Some("flash".into());
    world.restart().await;
    world.pass(minutes(5)).await;
    assert_eq!((loaded_with(&world, &ticket), world.alerts().await.len()), (FLASH.into(), 0));
}

#[tokio::test]
async fn a_reviewer_has_a_model_of_its_own() {
    for (review_model, expected) in [(None, PRO), (Some("org/tiny".into()), LOCAL)] {
        let mut world = world(Settings { review_model, ..Settings::default() }).await;
        let ticket = world.open(&session(ROUTER), Ask { review: true, ..with("flash", "Paint") }).await;
        world.report(&ticket, ReportState::Done, "Done").await.unwrap();
        world.model.offer(&[FLASH, PRO, LOCAL]);
        world.restart().await;
        let reviewer = world.sessions.get(&format!("{REVIEWER_PREFIX}{ticket}-1").into()).unwrap();
        assert_eq!(
            (reviewer.model.unwrap(), world.ticket(&ticket).await.state.model.unwrap()),
            (expected.into(), FLASH.into())
        );
    }
}

#[tokio::test]
async fn a_ticket_goes_to_the_host_that_has_its_model_and_takes_it_along() {
    let (one, mut two) = two_hosts().await;
    let own = Arc::new(FakeModel::default());
    two.ports.model = own.clone();
    two.restart().await;
    one.model.offer(&[PRO, FLASH]);
    own.offer(&[FLASH, PRO, LOCAL]);
    two.core.models_changed().await.unwrap();

    let mut foreign = Vec::new();
    for text in ["Paint", "Rake", "Sweep"] {
        foreign.push(one.open(&session(ROUTER), with("org/tiny", text)).await);
    }
    let plain = one.file("Mow").await;
    assert_eq!((one.state(&foreign[0]).await, one.state(&plain).await), ("queued".into(), "running".into()));
    two.settle().await;
    for ticket in &foreign {
        assert_eq!(loaded_with(&two, ticket), LOCAL);
        two.report(ticket, ReportState::Done, "Done").await.unwrap();
    }
    alone_for(&two, 60).await;
    assert_eq!(loaded_with(&two, &plain), PRO);
}
