use concierge_ports::inbound::tools::{Ask, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Origin, Status, Subscription};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::{Change, Write};
use concierge_ports::store::traits::Commits;
use concierge_ports::why;
use concierge_tests::{ROUTER, World, session};
use futures_util::future::join_all;

use crate::{minutes, seconds};

fn joined(routed: &Routed) -> Option<&TicketId> {
    match routed {
        Routed::Thread { ticket_id, .. } => Some(ticket_id),
        Routed::NewTicket { .. } => None,
        other => panic!("neither joined nor opened: {other:?}"),
    }
}

fn ask(text: &str) -> Ask {
    Ask { text: text.into(), ..Ask::default() }
}

/// Whether the second request joins the Ticket of the first.
async fn joins(first: &str, second: &str) -> bool {
    let world = World::new().await;
    let ticket = world.file(first).await;
    joined(&world.ask(second).await) == Some(&ticket)
}

#[tokio::test]
async fn the_same_artefact_joins() {
    for (first, second) in [
        (r"write D:\work\probe\cB.txt", "add a line to cB.txt"),
        ("write cB.txt", r"add a line to D:\work\probe\cB.txt"),
        ("write work/probe/cB.txt", r"add a line to probe\cb.TXT"),
        ("Create a.txt with a poem", "Add a title to a.txt."),
        ("写一份 报告.docx", "报告.docx 要加目录"),
        ("写一份报告.docx给我", "请在报告.docx里加上目录"),
        ("创建cB.txt并写入问候", "顺手把问候也加进cB.txt里"),
        ("create x.txt in D:/a", "edit D:/a/x.txt"),
        ("fix #123", "add a test too (#123)"),
        ("implement PROJ-42", "PROJ-42 also needs docs"),
        ("summarise https://example.com/post/1", "translate https://example.com/post/1."),
    ] {
        assert!(joins(first, second).await, "{second:?} should join {first:?}");
    }
}

#[tokio::test]
async fn anything_else_opens_a_ticket() {
    for (first, second) in [
        ("edit web/README.md", "edit api/README.md"),
        ("edit web/README.md", "fix a typo in README.md"),
        ("write README.md", "translate README.md"),
        ("bump the version in Cargo.toml", "add serde to Cargo.toml"),
        ("write a server in Node.js", "write a game in Node.js"),
        ("convert the logs to UTF-8", "convert the mails to UTF-8"),
        ("release v1.2", "announce v1.2"),
        ("list cats and/or dogs", "list birds and/or fish"),
        ("name a fruit, e.g. a pear", "name a tool, e.g. a saw"),
        ("write D:/work/probe/cA.txt", "write D:/work/probe/cB.txt"),
        ("in D:/work/probe write cA.txt", "in D:/work/probe write cB.txt"),
        ("run the tests in /srv/shop", "add dark mode in /srv/shop"),
        ("write a poem about the sea", "write a poem about the sea, please"),
        ("fix src/db.rs in /srv/shop", "fix src/db.rs in /srv/blog"),
        ("fix /srv/shop/db.rs", "fix /srv/blog/db.rs"),
        ("create x.txt in D:/a", "edit D:/b/x.txt"),
        ("write out.txt in build/web", "write out.txt in build/api"),
        ("fix #12", "fix #1"),
        ("write a.txt", "write a.txt and b.txt"),
        ("写年度报告.docx", "写季度报告.docx"),
        ("summarise https://example.com/post/1", "summarise https://example.com/post/12"),
    ] {
        assert!(!joins(first, second).await, "{second:?} should not join {first:?}");
    }
}

#[tokio::test]
async fn routing_sees_every_open_ticket() {
    let world = World::new().await;
    let mut tickets = Vec::new();
    for number in 0..30 {
        tickets.push(world.file(&format!("in D:/work/probe write c{number}.txt")).await);
    }
    assert_eq!(joined(&world.ask("c29.txt needs a title").await), Some(&tickets[29]));
    assert_eq!(joined(&world.ask("shorten D:/work/probe/c2.txt").await), Some(&tickets[2]));
}

#[tokio::test]
async fn an_artefact_of_two_tickets_opens_a_third_and_names_them() {
    let world = World::new().await;
    let both = [world.file("write web/notes.md").await, world.file("write api/notes.md").await];
    let Routed::NewTicket { near_matches, .. } = world.ask("shorten notes.md").await else { panic!("it joined") };
    assert_eq!(near_matches.into_iter().map(|line| line.id).collect::<Vec<_>>(), both);
}

#[tokio::test]
async fn a_quoted_thread_key_joins_before_an_artefact() {
    let world = World::new().await;
    world.file("write a.txt").await;
    let follower = world.file("watch the issue").await;
    let (ticket_id, thread_key) = (follower.clone(), "github:gh:o/r#1".into());
    let follow = Subscription { ticket_id, thread_key, origin: Origin::Source, created_at: Timestamp(0) };
    world.store.commit(Change { writes: vec![Write::Subscribe(follow)] }).await.unwrap();
    assert_eq!(joined(&world.ask("attach a.txt to github:gh:o/r#1.").await), Some(&follower));
    assert_eq!(joined(&world.ask("look at github:gh:o/r#12").await), None);
}

#[tokio::test]
async fn an_explicit_ticket_is_joined_or_explained() {
    let world = World::new().await;
    let ticket = world.file("write a poem").await;
    let to = |id: &str| Ask { ticket_id: Some(id.into()), ..ask("make it rhyme") };
    assert_eq!(joined(&world.route(&session(ROUTER), to(ticket.as_str())).await), Some(&ticket));
    let unknown = world.route(&session(ROUTER), to("t-none")).await;
    assert_eq!(unknown, Routed::UnknownTicket { message: why::no_such_ticket("t-none") });

    world.worker(&ticket, |session| session.step());
    world.report(&ticket, ReportState::Done, "done").await.unwrap();
    let closed = world.route(&session(ROUTER), to(ticket.as_str())).await;
    let Routed::ClosedTicket { status: Status::Done, message, .. } = closed else { panic!("{closed:?}") };
    assert!(message.english().contains("continues"));
}

#[tokio::test]
async fn a_repeated_ask_is_one_ticket_for_ten_minutes_unless_it_says_new() {
    let world = World::new().await;
    let first = world.file("write a poem").await;
    world.pass(minutes(9)).await;
    assert!(matches!(world.ask("write a poem").await, Routed::Duplicate { ticket_id, .. } if ticket_id == first));
    assert_ne!(world.open(&session("another"), ask("write a poem")).await, first);
    world.pass(minutes(1)).await;
    let second = world.file("write a poem").await;
    assert_ne!(world.open(&session(ROUTER), Ask { new: true, ..ask("write a poem") }).await, second);
}

#[tokio::test]
async fn simultaneous_asks_see_each_other_and_share_a_batch() {
    let world = World::new().await;
    let (caller, texts) = (session(ROUTER), ["write a.txt", "write a.txt", "shorten a.txt", "write b.txt"]);
    let asked = join_all(texts.map(|text| world.core.ask(&caller, ask(text)))).await;
    let batch_of = |routed| if let Routed::NewTicket { batch, .. } = routed { Some(batch) } else { None };
    assert_eq!(asked.into_iter().filter_map(|asked| batch_of(asked.unwrap().routed)).collect::<Vec<_>>(), [1, 1]);
    world.pass(seconds(1)).await;
    assert_eq!(batch_of(world.ask("write c.txt").await), Some(2));
}
