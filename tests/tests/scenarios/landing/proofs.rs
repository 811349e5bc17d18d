//! What the proof of a result's tests finds, and what that holds back. The commit `x~y` has the code of `x` and the tests
//! of `y`.

use concierge_ports::inbound::tools::ControlAction::Land;
use concierge_ports::records::proof::ProofFinding::{NoTests, NotNeeded, PassesWithout, Proven, Unseen};
use concierge_ports::records::proof::ProvePolicy;

use super::*;

const CODE: (&str, Edit) = ("page", Edit::Modified);
const NEW_TEST: (&str, Edit) = ("tests/new.py", Edit::Added);
const OLD_TEST: (&str, Edit) = ("tests/old.py", Edit::Modified);
const DELETED_TEST: (&str, Edit) = ("tests/old.py", Edit::Deleted);
const CHANGES_OLD_TESTS: &str = "It changes what the old tests expect: tests/old.py.";

async fn proving(policy: ProvePolicy) -> World {
    let mut settings = settings();
    settings.projects.values_mut().for_each(|project| project.prove = policy);
    World::with(settings).await
}

#[tokio::test]
async fn each_kind_of_result_gets_its_finding_from_the_fewest_runs() {
    // The files, the run that fails, the finding, and the runs after the check.
    for (files, red, finding, runs) in [
        (vec![CODE], "", NoTests, ""),
        (vec![NEW_TEST, OLD_TEST], "", NotNeeded, ""),
        (vec![("README.md", Edit::Modified)], "", NotNeeded, ""),
        (vec![CODE, NEW_TEST], "base~a", Proven, "base~a base"),
        (vec![CODE, NEW_TEST], "", PassesWithout, "base~a"),
        (vec![CODE, OLD_TEST], "base~a", Proven, "base~a base a~base"),
        (vec![CODE, OLD_TEST], "a~base", PassesWithout, "base~a a~base"),
        (vec![CODE, DELETED_TEST], "a~base", NoTests, "a~base"),
    ] {
        let world = world().await;
        world.repositories.edit("a", &files);
        make_red(&world, red);
        let ticket = finished(&world, "manual", "a").await;

        let found = proof(&world, &ticket).await;
        assert_eq!((found.commit.as_str(), found.finding), ("a", finding), "{files:?}");
        assert_eq!(checked(&world)[1..].join(" "), runs, "{files:?}");
        assert_eq!(found.output.is_some_and(|output| output.contains("base~a is red")), finding == Proven);
        assert_eq!(found.old_tests.is_some(), red == "a~base", "{files:?}");
        if let Some(old) = found.old_tests {
            assert_eq!(old.files, ["tests/old.py"]);
            assert!(old.have_failed && old.output.contains("a~base is red"), "{old:?}");
        }
    }
}

#[tokio::test]
async fn tests_inside_a_source_file_are_never_proof_and_hold_the_result_if_they_lose_a_line() {
    let source = |assertions: &str| format!("fn tax() {{}}\n#[test]\nfn works() {{\n{assertions}\n}}\n");
    for (assertions, expected) in [("assert!(one);\nassert!(two);", "landed"), ("assert!(two);", "waiting!")] {
        let world = world().await;
        world.repositories.edit("a", &[("src/tax.rs", Edit::Modified)]);
        for (commit, text) in [("base", source("assert!(one);")), ("a", source(assertions))] {
            world.repositories.texts.lock().unwrap().insert((commit.into(), "src/tax.rs".into()), text);
        }
        let ticket = finished(&world, "auto", "a").await;

        let found = proof(&world, &ticket).await;
        assert!(found.finding == Unseen && found.summary.contains("src/tax.rs"), "{found:?}");
        assert_eq!(state(&world, &ticket).await, expected);
    }
}

#[tokio::test]
async fn a_change_to_the_old_tests_waits_for_a_word_that_comes_after_it() {
    for project in ["auto", "manual"] {
        let world = world().await;
        world.repositories.weaken_test("a");
        let ticket = file(&world, on(project, "Mend the tax")).await;
        if project == "manual" {
            order(&world, Land, &ticket).await;
        }
        claim(&world, &ticket, "a").await;
        assert_eq!([state(&world, &ticket).await, why(&world, &ticket).await], ["waiting!", CHANGES_OLD_TESTS]);

        order(&world, Land, &ticket).await;
        assert_eq!(base(&world).line, ["a@0"]);
    }
}

#[tokio::test]
async fn a_land_covers_only_the_old_tests_that_had_changed_before_the_conflict() {
    for (was_weakened, expected) in [(false, "waiting!"), (true, "landed")] {
        let world = world().await;
        base(&world).conflicting.push("a".into());
        if was_weakened {
            world.repositories.weaken_test("a");
        }
        world.repositories.weaken_test("a2");
        let ticket = finished(&world, "manual", "a").await;
        order(&world, Land, &ticket).await;
        claim(&world, &resolver(&world, &ticket).await, "a2").await;

        let found = proof(&world, &ticket).await;
        assert!(found.commit == "a2" && found.old_tests.is_some(), "{found:?}");
        assert_eq!(state(&world, &ticket).await, expected);
        order(&world, Land, &ticket).await;
        assert_eq!(base(&world).line, ["a2@0"]);
    }
}

#[tokio::test]
async fn a_required_proof_is_asked_for_once_and_its_lack_holds_the_result() {
    for (is_mended, expected) in [(true, "landed"), (false, "waiting!")] {
        let world = proving(ProvePolicy::Required).await;
        let ticket = finished(&world, "auto", "a").await;
        assert_eq!(world.state(&ticket).await, "running");

        if is_mended {
            add_true_test(&world, "a2");
        } else {
            world.repositories.edit("a2", &[CODE, NEW_TEST]);
        }
        claim(&world, &ticket, "a2").await;
        assert_eq!(state(&world, &ticket).await, expected);
        assert_eq!(world.told(&ticket, "requires a test that proves"), 1);
    }
}

#[tokio::test]
async fn a_project_that_wants_no_proof_makes_no_run_and_holds_nothing() {
    let world = proving(ProvePolicy::Never).await;
    world.repositories.weaken_test("a");
    let ticket = finished(&world, "auto", "a").await;
    assert_eq!(state(&world, &ticket).await, "landed");
    assert_eq!(checked(&world), ["a", "a@0"]);
}

#[tokio::test]
async fn the_notice_and_the_pull_request_show_the_finding() {
    let world = world().await;
    world.add_source("feed", "forge", &["alice"]).await;
    world.repositories.weaken_test("a");
    finished(&world, "forge", "a").await;

    let finding = format!("{CHANGES_OLD_TESTS} Not proven: its tests pass without the change too.");
    assert_eq!(heard(&world, "worker_report").await[0]["proof"], finding);
    assert!(world.feed.far().pull_request_bodies[0].contains(&finding));
}
