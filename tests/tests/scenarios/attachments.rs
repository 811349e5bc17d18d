//! The operator's files, on their way to a worker.

use std::time::Duration;

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason};
use concierge_ports::inbound::tools::{Ask, ControlAction, Tools};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::attachment::FileSource;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_tests::{PNG, ROUTER, TOKEN, World, session, unattended};
use serde_json::json;

use crate::hosts::{alone_for, two_hosts};
use crate::reason;

const DAY: Duration = Duration::from_hours(24);

fn with(text: &str, files: &[FileSource]) -> Ask {
    Ask { text: text.into(), files: files.into(), ..Ask::default() }
}

async fn file<S>(world: &World<S>, files: &[FileSource]) -> TicketId {
    world.open(&session(ROUTER), with("Fix this", files)).await
}

async fn send<S>(world: &World<S>, ticket: &TicketId, files: &[FileSource]) {
    world.core.send(&session(ROUTER), ticket, "And this", files).await.unwrap();
    world.settle().await;
}

fn held<S>(world: &World<S>, ticket: &TicketId, name: &str) -> Vec<u8> {
    world.directories.content(ticket, &format!(".attached/{name}")).unwrap_or_else(|| panic!("no {name}"))
}

fn pictures<S>(world: &World<S>, ticket: &TicketId) -> Vec<String> {
    world.worker(ticket, |session| session.pictures.iter().map(|picture| picture.name.clone()).collect())
}

#[tokio::test]
async fn files_arrive_whole_and_a_picture_is_shown_once() {
    let mut world = World::new().await;
    let large: Vec<u8> = (0..=250).cycle().take(4_000_001).collect();
    let offer = |name, content: &[u8]| world.directories.offer(name, content);
    let ticket = file(&world, &[offer("shot.png", PNG), offer("dump", &large), offer("empty", b"")]).await;
    let paths = json!([".attached/shot.png", ".attached/dump", ".attached/empty"]);
    assert_eq!(world.brief(&ticket)["attachments"]["files"], paths);
    assert!(held(&world, &ticket, "dump") == large && held(&world, &ticket, "empty").is_empty());
    assert_eq!(world.directories.shown(&world.worker(&ticket, |session| session.pictures[0].path.clone())), PNG);

    // What the worker has changed stays so, and what it has removed comes back.
    world.directories.put(&ticket, ".attached/empty", "filled");
    world.directories.delete(&ticket, ".attached/shot.png");
    world.restart().await;
    assert_eq!(world.brief(&ticket)["resumed"], true);
    assert_eq!([held(&world, &ticket, "empty"), held(&world, &ticket, "shot.png")], [b"filled", PNG]);
    assert_eq!(pictures(&world, &ticket), ["shot.png"]);
}

#[tokio::test]
async fn a_follow_up_names_its_files_and_no_name_is_taken_twice() {
    let world = World::new().await;
    let offer = |name, content: &[u8]| world.directories.offer(name, content);
    let ticket = file(&world, &[offer("a.txt", b"1"), offer("A.txt", b"2"), offer("logs", b"3")]).await;
    send(&world, &ticket, &[offer("a.txt", b"1"), offer("a.txt", b"4"), offer("logs/b.png", PNG)]).await;
    send(&world, &ticket, &[offer("../.git/config", b"5")]).await;

    let named = r#"[".attached/a.txt",".attached/a-3.txt",".attached/logs-2/b.png"]"#;
    assert_eq!(world.told(&ticket, named), 1);
    let names = ["a.txt", "A-2.txt", "logs", "a-3.txt", "_.git/config"];
    assert_eq!(names.map(|name| held(&world, &ticket, name)).concat(), b"12345");
    assert_eq!(pictures(&world, &ticket), ["logs-2/b.png"]);
}

#[tokio::test]
async fn an_answer_and_a_request_that_joins_bring_their_files() {
    let world = World::new().await;
    let ticket = world.file("Mend report.docx").await;
    let joined = with("report.docx looks like this", &[world.directories.offer("one.png", PNG)]);
    assert!(matches!(world.route(&session(ROUTER), joined).await, Routed::Thread { .. }));
    world.worker(&ticket, |session| session.step());
    world.report(&ticket, ReportState::Blocked, "And the second page?").await.unwrap();
    send(&world, &ticket, &[world.directories.offer("two.png", PNG)]).await;

    assert_eq!(world.brief(&ticket)["attachments"]["files"], json!([".attached/one.png", ".attached/two.png"]));
    assert_eq!(pictures(&world, &ticket), ["one.png", "two.png"]);
}

#[tokio::test]
async fn the_same_words_with_another_file_are_no_repeat() {
    let world = World::new().await;
    let first = [world.directories.offer("image.png", b"one")];
    let ticket = file(&world, &first).await;
    assert!(matches!(world.route(&session(ROUTER), with("Fix this", &first)).await, Routed::Duplicate { .. }));
    assert_ne!(file(&world, &[world.directories.offer("image.png", b"two")]).await, ticket);
}

#[tokio::test]
async fn nothing_is_attached_without_the_operator_or_past_a_limit() {
    let world = World::new().await;
    let (ticket, files) = (world.file("Mow").await, [world.directories.offer("a", b"a")]);
    assert_eq!(reason(world.core.ask(&unattended(ROUTER), with("Fix", &files)).await), Reason::OperatorNeeded);
    assert_eq!(reason(world.core.send(&unattended(ROUTER), &ticket, "Hm", &files).await), Reason::OperatorNeeded);

    let missing = FileSource::Inside { folder: "/desk".into(), path: "nowhere.md".into() };
    for (files, words) in [(vec![files[0].clone(), missing], "nowhere.md"), (vec![files[0].clone(); 501], "500")] {
        let refused = world.core.ask(&Caller::Operator, with("Fix", &files)).await;
        assert!(matches!(&refused, Err(Error::Invalid(why)) if why.english().contains(words)), "{refused:?}");
    }
    assert_eq!(world.core.list(None, 0, 9).await.unwrap().len(), 1);
    assert_eq!(world.ports.store.attached_contents().await.unwrap(), []);

    let many: Vec<_> = (0..500).map(|number| world.directories.offer(&format!("{number}"), b"a")).collect();
    send(&world, &ticket, &many).await;
    assert_eq!((world.directories.files(&ticket).len(), world.told(&ticket, "and 470 more")), (500, 1));
    assert!(matches!(world.core.send(&Caller::Operator, &ticket, "Hm", &files).await, Err(Error::Invalid(_))));
}

#[tokio::test]
async fn a_configured_secret_is_blanked_or_keeps_its_file_out() {
    let world = World::new().await;
    world.add_source("chat", "team", &["ann"]).await;
    let ticket = file(&world, &[world.directories.offer("app.log", format!("token={TOKEN}").as_bytes())]).await;
    assert_eq!(held(&world, &ticket, "app.log"), b"token=[secret]");

    let core = world.directories.offer("core", format!("\0{TOKEN}").as_bytes());
    let refused = world.core.ask(&Caller::Operator, with("Why?", &[core])).await;
    assert!(matches!(&refused, Err(Error::Invalid(why)) if why.english().contains("secret")), "{refused:?}");
}

#[tokio::test]
async fn they_move_to_another_host_and_to_a_successor() {
    let (one, two) = two_hosts().await;
    let ticket = file(&one, &[one.directories.offer("shot.png", PNG)]).await;
    alone_for(&two, 60).await;
    two.control(&Caller::Operator, ControlAction::Cancel, Some(&ticket)).await.unwrap();
    let reopened = two.reopen(&Caller::Operator, &ticket).await.unwrap();
    for ticket in [&ticket, &reopened] {
        assert_eq!((held(&two, ticket, "shot.png"), pictures(&two, ticket)), (PNG.into(), vec!["shot.png".into()]));
    }

    two.directories.put(&reopened, ".attached/shot.png", "retouched");
    two.report(&reopened, ReportState::Done, "Retouched").await.unwrap();
    let next = two.open(&Caller::Operator, Ask { continues: Some(reopened), ..with("Now blue", &[]) }).await;
    assert_eq!(two.brief(&next)["attachments"]["files"], json!([".attached/shot.png"]));
    assert_eq!((held(&two, &next, "shot.png"), pictures(&two, &next)), (b"retouched".into(), vec![]));
}

#[tokio::test]
async fn a_reviewer_sees_them_and_undoes_no_work() {
    let world = World::new().await;
    let ask = Ask { review: true, ..with("Retouch this", &[world.directories.offer("shot.png", PNG)]) };
    let ticket = world.open(&session(ROUTER), ask).await;
    world.directories.put(&ticket, ".attached/shot.png", "retouched");
    world.report(&ticket, ReportState::Done, "Retouched").await.unwrap();

    let reviewer = world.sessions.get(&format!("concierge-worker-review-{ticket}-1").into()).unwrap();
    assert!(reviewer.log[0].text.contains(".attached/shot.png") && reviewer.pictures.len() == 1, "{reviewer:?}");
    assert_eq!(held(&world, &ticket, "shot.png"), b"retouched");
}

#[tokio::test]
async fn gc_removes_what_no_ticket_needs_and_a_later_worker_is_told() {
    let world = World::with(Settings { concurrency: 9, ..Settings::default() }).await;
    let operator = &Caller::Operator;
    let mut tickets = Vec::new();
    for name in ["waiting", "failed", "cancelled"] {
        tickets.push(file(&world, &[world.directories.offer(name, name.as_bytes())]).await);
    }
    world.report(&tickets[0], ReportState::Blocked, "Which?").await.unwrap();
    world.report(&tickets[1], ReportState::Failed, "No way").await.unwrap();
    let astray =
        Ask { ticket_id: Some("t-none".into()), ..with("Hm", &[world.directories.offer("astray", b"astray")]) };
    world.route(operator, astray).await;
    assert_eq!(world.core.collect_attachments(Duration::ZERO, true).await.unwrap(), 0, "an ask may be under way");

    let later = |days| world.clock.set(concierge_ports::outbound::clock::Clock::now(&*world.clock) + DAY * days);
    later(3);
    world.control(operator, ControlAction::Cancel, Some(&tickets[2])).await.unwrap();
    assert_eq!(world.core.collect_attachments(DAY, true).await.unwrap(), 1);
    later(2);
    for (remove, count) in [(false, 1), (true, 1), (true, 0)] {
        assert_eq!(world.core.collect_attachments(DAY, remove).await.unwrap(), count);
    }

    assert_eq!(held(&world, &world.reopen(operator, &tickets[1]).await.unwrap(), "failed"), b"failed");
    let told = world.brief(&world.reopen(operator, &tickets[2]).await.unwrap())["attachments"].take();
    assert_eq!([&told["files"], &told["removed"]["files"]], [&json!([]), &json!([".attached/cancelled"])]);
}
