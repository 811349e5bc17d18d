//! No secret leaves, whichever way it would go, and the operator hears of it.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, ControlAction, NewReport, NewVerdict, Tools};
use concierge_ports::outbound::sessions::REVIEWER_PREFIX;
use concierge_ports::outbound::workspace::Workspace as _;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::checkout::Project;
use concierge_ports::records::destination::{Destination, DestinationKind, Occasion};
use concierge_ports::records::source::SecretPlace;
use concierge_ports::why::Why;
use concierge_tests::{ROUTER, mention, new_source, session, unattended};

use super::*;
use crate::hosts::two_hosts;
use crate::minutes;

const PASSWORD: &str = "Tr0ub4dor-and-three";

/// It is put together here, so that no scanner takes this file for a leak.
fn token() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))
}

fn env_file<S>(world: &World<S>, place: &str, password: &str) {
    let content = format!("PORT=3000\nDATABASE_URL=postgres://app:{password}@localhost/app\n");
    world.outside.copied.lock().unwrap().insert((place.into(), ".env".into()), content);
}

/// Requests through `team` work on `site`, which copies `.env` and has pull requests. A bot hears of everything.
async fn site(project: Project) -> World {
    let (path, github, copy) = ("/site".into(), Some("acme/site".into()), vec![".env".into()]);
    let projects = [("site".into(), Project { path, github, copy, pull_requests: true, ..project })].into();
    let (kind, url) = (DestinationKind::Wecom, SecretPlace::File("bot".into()));
    let bot = Destination { kind, url, secret: None, occasions: Occasion::ALL.into() };
    let notify = vec![bot, Destination::of_notify_url("https://example.com/k")];
    let world = World::with(Settings { projects, notify, ..Settings::default() }).await;
    world.outside.secrets.lock().unwrap().insert("bot".into(), "https://bot".into());
    env_file(&world, "/site", PASSWORD);
    world.add_source("feed", "forge", &["alice"]).await;
    let mut source = new_source("chat", CHAT, &["alice"]);
    source.common.project = Some("site".into());
    world.core.add_source(&source).await.unwrap();
    world.chat.far().converses = true;
    world
}

/// Not even the beginning of a secret has gone anywhere.
#[track_caller]
fn assert_nothing_left<S>(world: &World<S>) {
    let (chat, feed, outside) = (world.chat.far(), world.feed.far(), &world.outside);
    let posted = format!("{:?}", (&chat.posted, &chat.statuses, &feed.pull_request_titles, &feed.pull_request_bodies));
    let all = format!("{posted} {:?}", outside.bulletins);
    assert!(!all.contains("ghp_a1B2") && !all.contains("Tr0ub4"), "{all}");
}

async fn alerts<S>(world: &World<S>) -> String {
    world.ports.store.alerts().await.unwrap().into_iter().map(|alert| alert.detail.english() + "\n").collect()
}

/// The secret begins a little before a cut after that many characters.
fn across(cut: usize, secret: &str) -> String {
    format!("{} {secret} and more", "x".repeat(cut - 14))
}

#[tokio::test]
async fn what_a_worker_or_a_reviewer_quotes_is_blanked_before_it_is_cut() {
    let world = site(Project { review: true, ..Project::default() }).await;
    let ticket = world.request(CHAT, mention("1", "ops:1", "alice", "Mend the login")).await;
    report(&world, &ticket, ReportState::Progress, &across(300, &token())).await;
    world.pass(minutes(1)).await;
    report(&world, &ticket, ReportState::Blocked, &format!("Is {PASSWORD} right for localhost:3000?")).await;
    world.pass(minutes(1)).await;
    world.request(CHAT, mention("2", "ops:1", "alice", "Yes")).await;
    world.repositories.commit(&ticket, "c1");
    report(&world, &ticket, ReportState::Done, &across(72, PASSWORD)).await;
    let verdict = NewVerdict { approves: true, summary: "Fine".into(), findings: vec![format!("Drop {}", token())] };
    world.core.give_verdict(&unattended(&format!("{REVIEWER_PREFIX}{ticket}-1")), verdict).await.unwrap();
    world.pass(minutes(1)).await;

    assert_nothing_left(&world);
    assert_eq!(world.chat.posted_texts()[0], "Is [secret] right for localhost:3000?");
    assert!(world.feed.far().pull_request_bodies[0].contains("- Drop [secret]"));
    let (told, notified) = (alerts(&world).await, format!("{:?}", world.outside.bulletins));
    assert_eq!(world.alerts().await, ["secret-blanked"; 2]);
    for what in ["quoted a token for GitHub", "quoted a value from the copy file .env"] {
        assert!(told.contains(what) && notified.contains(what), "{told}");
    }
    let stored = format!("{:?} {told}", world.core.detail(&ticket).await.unwrap());
    assert!(!stored.contains("ghp_") && !stored.contains(PASSWORD), "{stored}");
}

#[tokio::test]
async fn a_worker_gets_a_secret_in_its_request_and_the_title_gives_none_away() {
    let world = site(Project::default()).await;
    for (number, text) in [across(60, &token()), across(60, PASSWORD), format!("Use {PASSWORD}")].iter().enumerate() {
        let ask = Ask { text: text.clone(), project: Some("site".into()), new: true, ..Ask::default() };
        let ticket = world.open(&session(ROUTER), ask).await;
        assert_eq!(world.brief(&ticket)["task"], *text);
        world.repositories.commit(&ticket, &format!("c{number}"));
        report(&world, &ticket, ReportState::Blocked, "Which one?").await;
        world.send(&ticket, "That one").await;
        report(&world, &ticket, ReportState::Done, "Used").await;
    }
    world.pass(minutes(1)).await;
    assert_nothing_left(&world);
    let titles = world.feed.far().pull_request_titles.clone();
    let titles: Vec<_> = titles.iter().map(|title| title.trim_start_matches('x')).collect();
    assert_eq!(titles, [" [secret]…", " [secret]…", "Use [secret]"]);
}

#[tokio::test]
async fn what_setup_prints_is_blanked_before_it_is_cut() {
    let world = site(Project { setup: Some("setup".into()), ..Project::default() }).await;
    world.repositories.failing.lock().unwrap().insert("setup".into(), format!("{PASSWORD} ").repeat(100));
    let ticket = world.request(CHAT, mention("1", "ops:1", "alice", "Mend the login")).await;
    world.pass(minutes(1)).await;
    let failure = world.ticket(&ticket).await.failure().unwrap();
    assert!(failure.contains("[secret]") && !failure.contains("three"), "{failure}");
    assert_nothing_left(&world);
}

#[tokio::test]
async fn a_reply_that_waited_is_screened_as_it_leaves_and_the_operator_is_told_once() {
    let mut world = site(Project::default()).await;
    world.outside.copied.lock().unwrap().clear();
    let ticket = world.request(CHAT, mention("1", "ops:1", "alice", "Mend the login")).await;
    world.chat.far().failures.insert(CHAT.into(), SendFailure::Later { why: Why::quote("down"), retry_after: None });
    report(&world, &ticket, ReportState::Blocked, &format!("Shall I set {PASSWORD}?")).await;
    env_file(&world, "/site", PASSWORD);
    world.restart().await;
    world.pass(minutes(1)).await;
    let alert = world.ports.store.alerts().await.unwrap().remove(0);
    assert_eq!(alert.why, "secret-blanked");

    world.control(&Caller::Operator, ControlAction::Dismiss, Some(&alert.id.into())).await.unwrap();
    world.chat.far().failures.clear();
    world.pass(minutes(5)).await;
    assert_eq!((world.chat.posted_texts(), world.alerts().await), (vec!["Shall I set [secret]?".into()], vec![]));
    assert_nothing_left(&world);
}

#[tokio::test]
async fn files_are_withheld_although_the_host_that_posts_has_never_seen_the_secret() {
    let (one, two) = two_hosts().await;
    one.add_source("chat", CHAT, &["alice"]).await;
    one.chat.far().converses = true;
    let ticket = two.request(CHAT, mention("1", "ops:1", "alice", "Write it up")).await;
    env_file(&two, &two.directories.directory(&ticket), PASSWORD);
    let named = format!("{}.txt", token());
    let wide: Vec<_> = token().encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [("notes.md", b"On port 3000".into()), ("log", PASSWORD.into()), ("dump", wide), (&named, Vec::new())];
    files.iter().for_each(|(name, content)| two.directories.put(&ticket, name, content.clone()));
    let (summary, evidence) = (format!("It was {PASSWORD}"), files.iter().map(|(name, _)| (*name).into()).collect());
    two.worker(&ticket, FakeSession::step);
    let done =
        NewReport { ticket_id: ticket.clone(), state: ReportState::Done, summary, evidence, ..NewReport::default() };
    two.submit(done).await.unwrap();

    two.outside.copied.lock().unwrap().clear();
    one.settle().await;
    let files = "Files withheld because they hold a secret: 3. The operator has them.\n\nThe result's files: notes.md";
    assert_eq!(one.chat.posted_texts(), ["It was [secret]", files]);
    let told = alerts(&one).await;
    assert!(told.contains("were not posted: log, dump, [secret].txt."), "{told}");
    assert_eq!(one.core.result_file(&ticket, "log").await.unwrap().content, PASSWORD.as_bytes());
}

#[tokio::test]
async fn a_ticket_whose_words_go_nowhere_raises_no_alert() {
    let world = World::new().await;
    let ticket = world.file("Look at the settings").await;
    report(&world, &ticket, ReportState::Done, &format!("They have {}", token())).await;
    let detail = world.core.detail(&ticket).await.unwrap();
    assert_eq!((detail.summary.unwrap(), world.alerts().await), ("They have [secret]".into(), vec![]));
    assert!(detail.log.iter().any(|entry| entry.kind == "secret/blanked"));
}
