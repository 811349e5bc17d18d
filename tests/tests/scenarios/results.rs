//! What a Ticket leaves behind: when it is stored, and who reads it how.

use std::time::Duration;

use concierge_domain::Duty;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Forbidden};
use concierge_ports::inbound::tools::ControlAction::Cancel;
use concierge_ports::inbound::tools::{Ask, NewReport, ReadRequest, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::outbound::workspace::Workspace;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::result::LeftOut;
use concierge_ports::records::settings::Settings;
use concierge_ports::store::effect::Action;
use concierge_ports::store::traits::ContentStore;
use concierge_tests::{ROUTER, World, new_source, session, worker};

use crate::hosts::{give_up_host_one, two_hosts};

fn report(ticket: &TicketId, state: ReportState, evidence: &[&str]) -> NewReport {
    let evidence = evidence.iter().map(ToString::to_string).collect();
    NewReport { ticket_id: ticket.clone(), state, summary: "See the files".into(), evidence, ..NewReport::default() }
}

/// A running Ticket whose worker has written those files.
async fn with_files<S>(world: &World<S>, text: &str, names: &[&str]) -> TicketId {
    let ticket = world.file(text).await;
    names.iter().for_each(|name| world.directories.write(&ticket, name));
    ticket
}

pub async fn paths<S>(world: &World<S>, ticket: &TicketId) -> Vec<String> {
    world.core.result(ticket).await.unwrap().files.into_iter().map(|file| file.file.path).collect()
}

pub async fn read<S>(world: &World<S>, reference: String) -> String {
    world.read(&session(ROUTER), &reference).await.unwrap_or_else(|error| format!("refused: {error}"))
}

#[tokio::test]
async fn evidence_is_read_in_pages_after_its_directory_is_gone() {
    let world = World::new().await;
    let ticket = with_files(&world, "Research", &["scratch", "notes.md", "charts/a.txt"]).await;
    let long = "研究 line\n".repeat(10_000);
    world.directories.put(&ticket, "report.md", &*long);
    world.directories.put(&ticket, "charts/b.bin", [0; 1_500]);
    world.submit(report(&ticket, ReportState::Progress, &["notes.md", "draft.md"])).await.unwrap();
    world.submit(report(&ticket, ReportState::Done, &["report.md", "charts/a.txt", "charts/b.bin"])).await.unwrap();
    assert_eq!(world.core.collect_garbage(Duration::ZERO, true).await.unwrap()[0].spared, None);

    let notice = world.heard(ROUTER).await.remove(0);
    assert_eq!(notice["files"], format!("/state/agent/{ticket}"));
    let listing = read(&world, notice["result"][0].as_str().unwrap().into()).await;
    let binary = format!("binary, application/octet-stream, 1.5 kB. Its place: /state/agent/{ticket}/charts/b.bin");
    let lines = [
        format!("file:{ticket}/report.md (text, 120 kB)"),
        format!("file:{ticket}/charts/a.txt (text, 12 bytes)"),
        format!("file:{ticket}/charts/b.bin ({binary})"),
        format!("file:{ticket}/notes.md (text, 8 bytes)"),
    ];
    assert_eq!(listing, lines.join("\n"));
    assert_eq!(read(&world, format!("file:{ticket}/charts/")).await, lines[1..3].join("\n"));
    assert!(read(&world, format!("file:{ticket}/charts/b.bin")).await.contains(&binary));
    assert_eq!(read(&world, format!("file:{ticket}//state/agent/{ticket}/./notes.md")).await, "notes.md");
    assert!(
        read(&world, format!("file:{ticket}/scratch"))
            .await
            .contains("no file \"scratch\" in its result, which has: report.md")
    );
    assert!(read(&world, format!("diff:{ticket}")).await.contains("It has no project"));
    assert_eq!(read(&world, "file:t-none/a".into()).await, "refused: no ticket \"t-none\"");

    let (mut page, mut whole) =
        (ReadRequest { reference: format!("file:{ticket}/report.md"), ..ReadRequest::default() }, String::new());
    loop {
        let excerpt = world.core.read(&session(ROUTER), page.clone()).await.unwrap();
        let cards: Vec<_> = excerpt.shown_to_operator.iter().map(|card| world.directories.shown(&card.path)).collect();
        assert!(
            cards == Vec::from_iter((page.offset == 0).then_some(long.as_bytes())),
            "one card, with the first page"
        );
        whole += &excerpt.content;
        let Some(next) = excerpt.page.unwrap().next_offset else { break };
        page.offset = next;
    }
    assert!(whole == long && page.offset > 0);
}

#[tokio::test]
async fn without_a_done_that_names_files_the_result_is_whatever_there_is() {
    let world = World::with(Settings { concurrency: 3, ..Settings::default() }).await;
    let mut tickets = Vec::new();
    for text in ["Forget", "Fail", "Cancel"] {
        tickets.push(with_files(&world, text, &["a", "b"]).await);
    }
    let never_started = world.file("Wait").await;
    world.control(&Caller::Operator, Cancel, Some(&never_started)).await.unwrap();
    world.submit(report(&tickets[0], ReportState::Done, &[])).await.unwrap();
    world.submit(report(&tickets[1], ReportState::Failed, &["b", "never-made"])).await.unwrap();
    world.control(&Caller::Operator, Cancel, Some(&tickets[2])).await.unwrap();

    for (ticket, expected) in tickets.iter().zip(["a b", "b never-made a", "a b"]) {
        world.directories.remove(ticket).await.unwrap();
        assert_eq!(paths(&world, ticket).await.join(" "), expected);
        assert_eq!(read(&world, format!("file:{ticket}/a")).await, "a");
    }
    assert!(read(&world, format!("file:{}/never-made", tickets[1])).await.contains("not stored: it was not there"));
    assert!(world.store.result(&never_started).await.unwrap().is_some());
    assert_eq!(read(&world, format!("file:{never_started}")).await, format!("Ticket {never_started} has no files."));
}

#[tokio::test]
async fn a_result_is_readable_before_it_is_stored_and_is_stored_after_a_crash() {
    let mut world = World::new().await;
    let ticket = with_files(&world, "Draft", &["draft.md"]).await;
    world.submit(report(&ticket, ReportState::Progress, &["draft.md"])).await.unwrap();
    assert_eq!(read(&world, format!("file:{ticket}/draft.md")).await, "draft.md");

    world.core.report(&worker(&ticket), report(&ticket, ReportState::Done, &["draft.md"])).await.unwrap();
    world.directories.put(&ticket, "draft.md", "as the stop found it");
    assert_eq!(world.store.result(&ticket).await, Ok(None));
    assert_eq!(read(&world, format!("file:{ticket}/draft.md")).await, "as the stop found it");
    world.restart().await;

    world.directories.put(&ticket, "draft.md", "changed later");
    assert_eq!(read(&world, format!("file:{ticket}/draft.md")).await, "as the stop found it");
}

#[tokio::test]
async fn gc_first_stores_the_result_of_a_ticket_that_ended_without_one() {
    let folder = tempfile::tempdir().unwrap();
    let file = rusqlite::Connection::open(folder.path().join("concierge.sqlite")).unwrap();
    let world = World::over(folder, Settings::default()).await;
    let [kept, gone] = [with_files(&world, "Old", &["a"]).await, with_files(&world, "Older", &["a"]).await];
    for ticket in [&kept, &gone] {
        world.submit(report(ticket, ReportState::Done, &["a"])).await.unwrap();
    }
    file.execute_batch("DELETE FROM result; DELETE FROM result_part").unwrap();
    world.directories.remove(&gone).await.unwrap();

    assert!(read(&world, format!("file:{gone}/a")).await.contains("it was not there"));
    assert_eq!(read(&world, format!("file:{kept}/a")).await, "a");
    world.core.collect_garbage(Duration::ZERO, false).await.unwrap();
    assert_eq!(world.store.result(&kept).await, Ok(None), "a dry run writes nothing");
    world.core.collect_garbage(Duration::ZERO, true).await.unwrap();
    assert_eq!(world.directories.files(&kept), [""; 0]);
    assert_eq!(read(&world, format!("file:{kept}/a")).await, "a");
}

#[tokio::test]
async fn a_ticket_shows_its_whole_question_and_its_whole_summary() {
    let world = World::new().await;
    let (ticket, long) = (world.file("Explain").await, "Because.\n".repeat(1_000));
    world.report(&ticket, ReportState::Blocked, &format!("{long}Which?")).await.unwrap();
    assert_eq!(world.core.detail(&ticket).await.unwrap().summary, Some(format!("{long}Which?")));

    world.send(&ticket, "The first").await;
    world.worker(&ticket, |session| session.step());
    let done =
        NewReport { summary: long.clone(), next: Some("Rest".into()), ..report(&ticket, ReportState::Done, &[]) };
    world.submit(done).await.unwrap();
    assert_eq!(world.core.detail(&ticket).await.unwrap().summary, Some(format!("{long}\n\nNext: Rest")));
}

#[tokio::test]
async fn a_worker_reads_only_the_results_that_it_was_given() {
    let world = World::with(Settings { concurrency: 9, ..Settings::default() }).await;
    let earlier = with_files(&world, "Earlier", &["a.md", "out/b.md"]).await;
    world.submit(report(&earlier, ReportState::Done, &[])).await.unwrap();
    let ask = |text: String| Ask { text, new: true, ..Ask::default() };
    let asks = [
        (ask("Unrelated".into()), ""),
        (ask(format!("Translate file:{earlier}/a.md.")), "a"),
        (ask(format!("Translate file:{earlier}/out")), "b"),
        (ask(format!("Translate file:{earlier}")), "a b list"),
        (ask(format!("Explain diff:{earlier}")), "diff"),
        (ask(format!("Look at ticket:{earlier}")), "a b list diff check"),
        (Ask { after: vec![earlier.clone()], ..ask("Then".into()) }, "a b list diff check"),
        (Ask { continues: Some(earlier.clone()), ..ask("More".into()) }, "a b list diff check"),
    ];
    let references =
        [("a", "file:@/a.md"), ("b", "file:@/out/b.md"), ("list", "file:@"), ("diff", "diff:@"), ("check", "check:@")];
    for (ask, expected) in asks {
        let (reader, mut allowed) = (worker(&world.open(&session(ROUTER), ask.clone()).await), Vec::new());
        for (name, reference) in references {
            let request = ReadRequest { reference: reference.replace('@', earlier.as_str()), ..ReadRequest::default() };
            let read = world.core.read(&reader, request).await;
            assert!(read.iter().all(|excerpt| excerpt.shown_to_operator.is_empty()), "nobody reads a worker's chat");
            allowed.extend((!matches!(read, Err(Error::Forbidden(Forbidden::ForeignReference, _)))).then_some(name));
        }
        assert_eq!(allowed.join(" "), expected, "{}", ask.text);
        assert!(world.read(&reader, &format!("file:{earlier}/out/../a.md")).await.is_err());
    }
}

#[tokio::test]
async fn a_configured_secret_is_in_no_stored_file_and_a_later_one_is_not_shown() {
    const SECRET: &str = "c0nfigured-s3cret";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_owned();
    let world = World::over(folder, Settings::default()).await;
    let configure = async |name: &str, secret: &str| {
        world.outside.secrets.lock().unwrap().insert(name.into(), secret.into());
        let mut source = new_source("chat", name, &[]);
        source.common.token_file = Some(name.into());
        world.core.add_source(&source).await.unwrap();
    };
    configure("first", SECRET).await;
    let ticket = with_files(&world, "Leak", &[&format!("named-{SECRET}")]).await;
    world.directories.put(&ticket, "text", format!("key={SECRET} and a-later-one"));
    world.directories.put(&ticket, "binary", format!("\0{SECRET}"));
    world.directories.put(&ticket, "wide", Vec::from_iter(SECRET.encode_utf16().flat_map(u16::to_le_bytes)));
    world.submit(report(&ticket, ReportState::Done, &[])).await.unwrap();

    let files = world.core.result(&ticket).await.unwrap().files;
    let files: Vec<_> = files.iter().map(|file| (file.file.path.as_str(), file.file.left_out)).collect();
    let secret = Some(LeftOut::Secret);
    assert_eq!(files, [("binary", secret), ("named-[secret]", None), ("text", None), ("wide", secret)]);
    for file in std::fs::read_dir(path).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).replace('\0', "").contains(SECRET));
    }
    configure("second", "a-later-one").await;
    assert_eq!(world.core.result_file(&ticket, "text").await.unwrap().content, b"key=[secret] and [secret]");
}

#[tokio::test]
async fn another_host_reads_a_result_and_says_where_a_lost_one_has_stayed() {
    let (one, two) = two_hosts().await;
    let [stored, lost] = [with_files(&one, "Paint", &["a"]).await, with_files(&one, "Mow", &["b"]).await];
    one.submit(report(&stored, ReportState::Done, &["a"])).await.unwrap();
    assert_eq!(read(&two, format!("file:{stored}/a")).await, "a");

    // Its worker is stopped, and then the host dies.
    one.core.report(&worker(&lost), report(&lost, ReportState::Done, &["b"])).await.unwrap();
    for job in one.step(Duty::Outbox).await.unwrap().jobs {
        one.core.perform(&job).await.unwrap();
    }
    let waiting = one.store.lane_head(&"one".into(), &format!("worker:{lost}")).await.unwrap().unwrap();
    assert_eq!(waiting.action, Action::StoreResult { ticket: lost.clone() });
    let elsewhere =
        format!("b: not stored: its host has not stored it. Its place: /state/agent/{lost}/b (on host one)");
    assert_eq!(read(&two, format!("file:{lost}/b")).await, elsewhere);
    give_up_host_one(&two).await;
    assert!(two.core.detail(&lost).await.unwrap().result.unwrap().gaps[0].starts_with("Host one has not stored"));

    one.core.keep_lease().await.unwrap();
    one.settle().await;
    assert_eq!(read(&two, format!("file:{lost}/b")).await, "b");
    assert_eq!(two.core.result(&lost).await.unwrap().stored_at, Some(two.clock.now()));
}
