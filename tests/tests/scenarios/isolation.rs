//! Which sandbox a Ticket gets, what the operator grants, and machines that cannot enforce all of it.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::signals::HarnessSignals;
use concierge_ports::inbound::tools::Ask;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Resume};
use concierge_ports::outbound::sandbox::{Canary, Reach, Sandbox, Subject};
use concierge_ports::records::grant::{Denial, Grant, GrantKind};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Hold, Need, Status};
use concierge_tests::{ROUTER, World, mention, session};

async fn world() -> World {
    let world = World::new().await;
    world.add_source("chat", "team", &["alice"]).await;
    world
}

async fn from_outside(world: &World, thread: &str) -> TicketId {
    world.request("team", mention(thread, thread, "alice", "Mend the door")).await
}

async fn sandbox(world: &World, ticket: &TicketId) -> Sandbox {
    world.core.sandbox(&Subject { ticket: ticket.clone(), command: None }).await.unwrap()
}

async fn try_canaries(world: &World, reached: &[Canary]) {
    world.canaries.let_through(reached);
    world.core.ask_for_canaries().await.unwrap();
    world.settle().await;
}

#[tokio::test]
async fn work_that_builds_on_an_outside_ticket_is_from_outside() {
    let world = world().await;
    let (own, first) = (world.file("Paint").await, from_outside(&world, "ops:a").await);
    world.report(&first, ReportState::Done, "Mended").await.unwrap();
    let ask = Ask { text: "Oil it".into(), continues: Some(first.clone()), ..Ask::default() };
    let second = world.open(&session(ROUTER), ask).await;
    world.control(&Caller::Operator, Cancel, Some(&second)).await.unwrap();
    let third = world.reopen(&Caller::Operator, &second).await.unwrap();

    let (wide, narrow) = (sandbox(&world, &own).await, sandbox(&world, &third).await);
    assert_eq!((wide.network.reach, narrow.network.reach), (Reach::Public, Reach::Listed));
    assert_eq!([&wide, &narrow].map(|it| it.tools.contains(&"mcp__*".into())), [true, false]);
    let names = |ticket: &TicketId| narrow.files.iter().any(|rule| rule.path.ends_with(ticket.as_str()));
    assert_eq!([&third, &second, &own].map(names), [true, true, false]);
    assert!(sandbox(&world, &"t-unknown".into()).await.is_outside);
}

#[tokio::test]
async fn a_refusal_shows_its_grant_until_the_operator_gives_that() {
    let mut world = world().await;
    let ticket = from_outside(&world, "ops:a").await;
    let (host, key) = (Grant::new(GrantKind::Hosts, "api.test"), Grant::new(GrantKind::Read, "/home/me/.ssh/key"));
    let denials = [(&host, true), (&key, false), (&Grant::new(GrantKind::Hosts, "a; rm -r ~"), true)]
        .map(|(wanted, is_grantable)| Denial { wanted: wanted.clone(), is_grantable });
    for _ in 0..2 {
        world.core.denied(&ticket, &denials).await.unwrap();
    }
    let refused = world.core.detail(&ticket).await.unwrap().ticket.refused;
    assert_eq!(refused, [format!("concierge ticket grant {ticket} --hosts api.test")]);

    assert!(world.core.grant_access(&ticket, &[host]).await.unwrap().refused.is_empty());
    assert!(world.core.grant_access(&ticket, &[Grant::new(GrantKind::Env, "A=stored")]).await.is_err());
    world.restart().await;
    assert_eq!(sandbox(&world, &ticket).await.network.hosts, ["api.test"]);
    world.control(&Caller::Operator, Cancel, Some(&ticket)).await.unwrap();
    let successor = world.reopen(&Caller::Operator, &ticket).await.unwrap();
    assert!(sandbox(&world, &successor).await.network.hosts.is_empty());
}

#[tokio::test]
async fn with_incomplete_isolation_outside_tickets_wait_until_those_gaps_are_accepted() {
    let mut world = world().await;
    try_canaries(&world, &[Canary::Port]).await;
    let (own, outside) = (world.file("Paint").await, from_outside(&world, "ops:a").await);
    world.restart().await;
    drop(world.control(&Caller::Operator, Resume, Some(&outside)).await);
    assert_eq!(world.ticket(&own).await.status(), Status::Running);
    assert_eq!(world.ticket(&outside).await.needs, Some(Need::Isolation));
    assert_eq!(world.kinds_heard("concierge-router").await, ["isolation_incomplete"]);
    assert!(sandbox(&world, &outside).await.needs_full_isolation);

    world.core.accept_isolation().await.unwrap();
    world.settle().await;
    assert_eq!(world.ticket(&outside).await.status(), Status::Running);
    assert!(!sandbox(&world, &outside).await.needs_full_isolation);

    try_canaries(&world, &[Canary::Port, Canary::File]).await;
    assert!(world.ticket(&outside).await.holds().contains(&Hold::Isolation));
    try_canaries(&world, &[]).await;
    assert_eq!(world.ticket(&outside).await.status(), Status::Running);
}
