//! Projects that are added, changed and removed while the engine runs.

use concierge_domain::Concierge;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::commands::InstallationCommands;
use concierge_ports::inbound::panel::Panel;
use concierge_ports::inbound::projects::ProjectAction::{self, Add, List, Remove, Set};
use concierge_ports::inbound::projects::{ProjectOrder, ProjectsView};
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder, Tools};
use concierge_ports::records::settings::{OwnPlaces, Settings};
use concierge_tests::{ROUTER, TOKEN, World, new_schedule, new_source, schedule_order, session, unattended, worker};

use super::{claim, file, on, world};

fn order(action: ProjectAction, name: &str, keys: &[&str]) -> ProjectOrder {
    let name = Some(name.to_owned()).filter(|name| !name.is_empty());
    ProjectOrder { action, name, keys: Some(keys.iter().copied().map(Into::into).collect()), dry_run: None }
}

/// A core that shares nothing with the engine's but the store.
fn command_line(world: &World) -> Concierge {
    Concierge::new(world.ports.clone(), world.settings.clone())
}

#[track_caller]
fn assert_refused(outcome: Result<ProjectsView, Error>, words: &str) {
    let refusal = outcome.unwrap_err().why().english();
    assert!(refusal.contains(words), "{refusal}");
}

#[tokio::test]
async fn an_added_project_is_used_at_once_and_stays_while_work_needs_it() {
    let mut world = World::new().await;
    world.core.keep_lease().await.unwrap();
    let earlier = world.file("Write a poem").await;
    let cli = command_line(&world);
    let added = cli.order_project(order(Add, "", &["path=~/code/my shop"])).await.unwrap();
    assert_eq!((added.projects[0].name.as_str(), added.projects[0].check.as_deref()), ("my-shop", Some("check")));
    assert_eq!(cli.hosts().await.unwrap()[0].projects, ["my-shop"]);

    cli.ask(&Caller::Operator, on("my-shop", "Round the tax")).await.unwrap();
    world.settle().await;
    let working = cli.hosts().await.unwrap().remove(0).tickets;
    assert_eq!((working.len(), world.alerts().await.len()), (2, 0));
    assert_eq!(world.state(&earlier).await, "running");
    let ticket = working.into_iter().find(|id| *id != earlier).unwrap();
    assert_refused(cli.order_project(order(Remove, "my-shop", &[])).await, ticket.as_str());

    claim(&world, &ticket, "c1").await;
    assert_eq!(world.state(&ticket).await, "done");
    assert_refused(cli.order_project(order(Remove, "my-shop", &[])).await, ticket.as_str());
    assert_refused(cli.order_project(order(Set, "my-shop", &["path=/other"])).await, ticket.as_str());

    cli.order_project(order(Set, "My-Shop", &["setup=true", "check="])).await.unwrap();
    world.restart().await;
    let project = &world.core.settings().projects["my-shop"];
    assert_eq!((project.setup.as_deref(), project.check.as_deref()), (Some("true"), None));
}

#[tokio::test]
async fn a_project_is_not_removed_while_a_schedule_or_a_source_files_work_on_it() {
    let world = world(1).await;
    world.core.order_project(order(Add, "", &["path=/code/shop"])).await.unwrap();
    let nightly = ScheduleOrder { project: Some("shop".into()), ..new_schedule("nightly", "0 3 * * *") };
    world.order(&Caller::Operator, nightly).await.unwrap();
    world.outside.secrets.lock().unwrap().insert("token".into(), TOKEN.into());
    let mut team = new_source("chat", "team", &["alice"]);
    team.common.project = Some("shop".into());
    world.core.add_source(&team).await.unwrap();
    let remove = async || world.core.order_project(order(Remove, "shop", &[])).await;
    assert_refused(remove().await, "shop: nightly, team.");

    world.core.enable_source(&team.id, false).await.unwrap();
    assert_refused(remove().await, "shop: nightly.");
    let disable = schedule_order(ScheduleAction::Disable, "nightly");
    world.order(&Caller::Operator, disable).await.unwrap();
    remove().await.unwrap();
}

#[tokio::test]
async fn the_config_wins_and_a_dry_run_adds_nothing() {
    let world = world(1).await;
    let cli = command_line(&world);
    assert_refused(cli.order_project(order(Add, "", &["path=/code/Tool"])).await, "a project tool already");
    assert_refused(cli.order_project(order(Set, "tool", &["check=true"])).await, "is in the config");
    assert_refused(cli.order_project(order(Remove, "tool", &[])).await, "is in the config");
    assert_eq!(cli.order_project(order(List, "tool", &[])).await.unwrap().projects[0].check, None);

    let add = order(Add, "", &["path=/code/shop"]);
    cli.order_project(ProjectOrder { dry_run: Some(true), ..add.clone() }).await.unwrap();
    assert_refused(cli.order_project(order(List, "shop", &[])).await, "no project");
    cli.order_project(add).await.unwrap();
    cli.order_project(order(Remove, "shop", &[])).await.unwrap();
    assert_refused(world.core.project(&session(ROUTER), order(List, "shop", &[])).await, "no project");
}

#[tokio::test]
async fn only_the_operator_changes_projects_and_no_secret_is_stored() {
    let world = world(1).await;
    let (core, add) = (&world.core, order(Add, "", &["path=/code/shop"]));
    let ticket = file(&world, on("tool", "Fix it")).await;
    assert!(matches!(core.project(&worker(&ticket), add.clone()).await, Err(Error::Forbidden(..))));
    assert_refused(core.project(&unattended(ROUTER), add.clone()).await, "add, change or remove a project");
    assert_refused(core.manage_projects(add.clone()).await, "panelActions");
    core.project(&session(ROUTER), add).await.unwrap();

    let with_secret = format!("setup=login {TOKEN}");
    for (key, words) in
        [("grant={}", "only in the config"), (with_secret.as_str(), "holds a secret"), ("land", "key=value")]
    {
        assert_refused(core.order_project(order(Set, "shop", &[key])).await, words);
    }
    let copy = order(Set, "shop", &[r#"copy=[".env"]"#]);
    assert_refused(core.project(&session(ROUTER), copy.clone()).await, "concierge project set");
    core.order_project(copy).await.unwrap();
}

#[tokio::test]
async fn a_project_lays_open_none_of_our_places_and_a_router_no_hidden_one() {
    let own_places = OwnPlaces { harness_home: "/srv/dsh".into(), state_dir: "/state".into(), servers: Vec::new() };
    let world = World::with(Settings { own_places, ..Settings::default() }).await;
    let add = |path: &str| order(Add, "", &[format!("path={path}").as_str()]);
    for path in ["/state/agent/t-1", "/link/state", "/srv"] {
        assert_refused(world.core.order_project(add(path)).await, "no worker may read");
    }
    for path in ["~", "~/.password-store", "/link/home/me/.config/tool", "~/Library/notes", "/etc", "/tmp/planted"] {
        assert_refused(world.core.project(&session(ROUTER), add(path)).await, "hidden from workers");
    }
    assert_refused(world.core.order_project(add("code")).await, "absolute path");
    assert_refused(world.core.order_project(add("/code/plain")).await, "no repository");
    world.core.order_project(add("~/.config/editor")).await.unwrap();
    world.core.project(&session(ROUTER), add("~/code/shop")).await.unwrap();
}

#[tokio::test]
async fn only_the_command_line_moves_a_project_that_copies_files() {
    let world = World::new().await;
    world.core.order_project(order(Add, "", &["path=/code/shop", r#"copy=[".env"]"#])).await.unwrap();
    let moved = order(Set, "shop", &["path=/code/other"]);
    assert_refused(world.core.project(&session(ROUTER), moved.clone()).await, "concierge project set");
    world.core.project(&session(ROUTER), order(Set, "shop", &["path=/code/shop"])).await.unwrap();
    world.core.order_project(moved).await.unwrap();
}
