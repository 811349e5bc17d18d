//! Taking turns, and what a check can find.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::Ask;
use concierge_ports::inbound::tools::ControlAction::{Cancel, Pause, Resume};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::outbound::checks::{CheckPlace, Contraband, Withheld};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::ReportState;
use concierge_ports::store::traits::TicketStore;
use concierge_tests::{ROUTER, World, session};
use serde_json::{Value, json};

use super::{claim, file, head, on, slow_down, world};

/// The commits whose check has begun since this was last asked.
fn begun(world: &World) -> Vec<String> {
    let mut commits: Vec<_> = world.repositories.checks.lock().unwrap().drain(..).map(|(commit, _)| commit).collect();
    commits.sort();
    commits.dedup();
    commits
}

async fn states<const N: usize>(world: &World, tickets: &[TicketId; N]) -> Vec<String> {
    futures_util::future::join_all(tickets.iter().map(|ticket| world.state(ticket))).await
}

/// Three Tickets report the commits `a`, `b` and `c`, and no check ends.
async fn in_line(world: &World) -> [TicketId; 3] {
    slow_down(world, Some(Stage::Check));
    let mut tickets = Vec::new();
    for commit in ["a", "b", "c"] {
        let ticket = file(world, on("tool", &format!("Paint {commit}"))).await;
        claim(world, &ticket, commit).await;
        tickets.push(ticket);
    }
    tickets.try_into().unwrap()
}

async fn shown(world: &World, ticket: &TicketId) -> Value {
    json!(world.core.detail(ticket).await.unwrap().ticket)
}

#[tokio::test]
async fn checks_take_turns_and_waiting_holds_no_slot() {
    let mut world = world(3).await;
    let tickets = in_line(&world).await;
    assert_eq!(states(&world, &tickets).await, ["running", "check", "check"]);
    assert_eq!(world.store.slots(&world.settings.host).await.unwrap(), tickets[..1]);
    assert_eq!(begun(&world), ["a"]);

    // Neither a question nor another project waits for them.
    let (question, other) = (file(&world, on("tool", "Why?")).await, file(&world, on("site", "Paint")).await);
    claim(&world, &question, "base").await;
    claim(&world, &other, "other").await;
    assert_eq!((world.state(&question).await, begun(&world)), ("done".into(), vec!["a".into(), "other".into()]));

    world.restart().await;
    slow_down(&world, None);
    world.settle().await;
    assert_eq!(states(&world, &tickets).await, ["done"; 3]);
    assert_eq!(
        tickets.map(|ticket| world.worker(&ticket, |session| session.log.len())),
        [1; 3],
        "each is briefed once"
    );
    assert!(world.store.slots(&world.settings.host).await.unwrap().is_empty());
}

#[tokio::test]
async fn parallel_checks_sets_how_many_run() {
    let mut world = world(3).await;
    world.settings.projects.get_mut("tool").unwrap().parallel_checks = Some(2);
    world.restart().await;
    let tickets = in_line(&world).await;
    assert_eq!(states(&world, &tickets).await, ["running", "running", "check"]);
    assert_eq!(begun(&world), ["a", "b"]);
}

#[tokio::test]
async fn a_ticket_in_line_can_be_paused_cancelled_and_told_more() {
    let world = world(3).await;
    let [first, second, third] = in_line(&world).await;
    world.control(&Caller::Operator, Pause, Some(&second)).await.unwrap();
    world.control(&Caller::Operator, Cancel, Some(&first)).await.unwrap();
    assert_eq!(begun(&world), ["a", "c"]);

    world.send(&third, "In blue").await;
    assert_eq!((world.state(&third).await.as_str(), world.told(&third, "In blue")), ("running", 1));
    begun(&world);
    slow_down(&world, None);
    world.settle().await;
    assert_eq!(begun(&world), [""; 0]);

    world.repositories.red.lock().unwrap().push("b".into());
    world.control(&Caller::Operator, Resume, Some(&second)).await.unwrap();
    assert_eq!((world.state(&second).await.as_str(), world.told(&second, "b is red")), ("running", 1));
    claim(&world, &second, "mended").await;
    assert_eq!(world.state(&second).await, "done");
}

#[tokio::test]
async fn the_base_is_tried_once_and_a_repeated_or_last_try_has_no_build_outputs() {
    use CheckPlace::{EmptiedTree, Tree};
    let world = world(3).await;
    world.repositories.red.lock().unwrap().extend(["a", "b", "c", "d"].map(Into::into));
    let [first, second] = [file(&world, on("tool", "Paint")).await, file(&world, on("tool", "Mow")).await];
    for (ticket, commit) in [(&first, "a"), (&first, "a"), (&second, "b"), (&second, "c"), (&second, "d")] {
        claim(&world, ticket, commit).await;
    }
    let runs = [("a", Tree), ("base", EmptiedTree), ("a", EmptiedTree), ("b", Tree), ("c", Tree), ("d", EmptiedTree)];
    assert_eq!(*world.repositories.checks.lock().unwrap(), runs.map(|(commit, place)| (commit.into(), place)));

    let (failed, reference) = (shown(&world, &second).await, format!("concierge/unchecked/{second}"));
    assert_eq!(
        [&failed["status"], &failed["branch"], &failed["unchecked"]],
        [&json!("failed"), &Value::Null, &json!(reference)]
    );
    assert!(world.heard(ROUTER).await[0]["unchecked"].as_str().unwrap().ends_with(&reference));
}

#[tokio::test]
async fn a_check_that_changes_tracked_files_does_not_count() {
    let world = world(1).await;
    let ticket = file(&world, on("tool", "Paint")).await;
    *world.repositories.rewritten.lock().unwrap() = vec!["a.js".into(), "b.js".into()];
    claim(&world, &ticket, "untidy").await;
    assert_eq!((world.state(&ticket).await.as_str(), world.told(&ticket, "tracked files: a.js, b.js")), ("running", 1));
}

#[tokio::test]
async fn a_question_has_no_check_and_no_branch() {
    let world = world(1).await;
    let painted = file(&world, on("tool", "Paint")).await;
    claim(&world, &painted, "blue").await;
    begun(&world);
    for (continues, commit) in [(None, "base"), (Some(painted), "blue")] {
        let question = file(&world, Ask { continues, ..on("tool", "Which colour is it?") }).await;
        claim(&world, &question, commit).await;
        let notice = world.heard(ROUTER).await.pop().unwrap();
        assert_eq!([&notice["summary"], &notice["check"]], ["Finished", "not run: there is no commit"]);
        assert_eq!(
            [&notice["branch"], &notice["commit"], &shown(&world, &question).await["branch"]],
            [&Value::Null; 3]
        );
        assert_eq!(begun(&world), [""; 0]);
    }
}

#[tokio::test]
async fn a_question_about_unchecked_commits_has_them_checked() {
    let world = world(1).await;
    let failed = file(&world, on("tool", "Paint")).await;
    world.repositories.commit(&failed, "half");
    world.report(&failed, ReportState::Failed, "No paint").await.unwrap();
    let again = world.reopen(&session(ROUTER), &failed).await.unwrap();
    claim(&world, &again, "half").await;
    assert_eq!((world.state(&again).await, begun(&world)), ("done".into(), vec!["half".into()]));
}

#[tokio::test]
async fn what_may_not_leave_a_clone_leaves_it_by_no_way() {
    let world = world(1).await;
    let key = Withheld { file: Some("id_rsa".into()), what: Contraband::PrivateKey };
    world.repositories.withheld.lock().unwrap().insert("leaky".into(), key);
    let ticket = file(&world, on("tool", "Paint")).await;
    for _ in 0..3 {
        claim(&world, &ticket, "leaky").await;
    }
    assert_eq!((world.told(&ticket, "id_rsa holds a private key"), begun(&world)), (2, vec![]));
    let failed = shown(&world, &ticket).await;
    assert_eq!([&failed["status"], &failed["unchecked"]], [&json!("failed"), &Value::Null]);

    let successor = world.reopen(&session(ROUTER), &ticket).await.unwrap();
    assert_eq!(head(&world, &successor), "base");
    assert!(world.brief(&successor)["left_behind"].as_str().unwrap().contains("id_rsa holds a private key"));
}

#[tokio::test]
async fn a_result_that_touches_a_protected_file_says_so_first() {
    let mut world = world(1).await;
    world.settings.projects.get_mut("tool").unwrap().protect = vec!["ci/check".into()];
    world.restart().await;
    let ticket = file(&world, on("tool", "Paint")).await;
    let brief = world.brief(&ticket)["project"].clone();
    assert_eq!(
        [&brief["setup"]["command"], &brief["check"]["command"], &brief["protected"]["files"][0]],
        ["setup", "check", "ci/check"]
    );
    claim(&world, &ticket, "lenient").await;
    let notice = world.heard(ROUTER).await.remove(0);
    assert_eq!(notice["summary"], "Warning: this changes protected files, which judge the work: ci/check.\n\nFinished");
    assert_eq!([&notice["protected"], &shown(&world, &ticket).await["protected"]], [&json!(["ci/check"]); 2]);
}

#[tokio::test]
async fn on_a_project_a_shared_file_is_a_near_match_and_a_shared_issue_a_join() {
    let world = world(3).await;
    let first = file(&world, on("tool", "For #12, rename the flag in src/cli.py")).await;
    match world.route(&session(ROUTER), on("tool", "In a second PR, add a flag to src/cli.py")).await {
        Routed::NewTicket { near_matches, .. } => assert_eq!(json!(near_matches)[0]["id"], json!(first)),
        other => panic!("it was joined: {other:?}"),
    }
    let joined = world.route(&session(ROUTER), on("tool", "#12 also needs a test of src/cli.py")).await;
    assert!(matches!(joined, Routed::Thread { ticket_id, .. } if ticket_id == first));
}
