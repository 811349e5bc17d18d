//! A base that an ask has chosen, and the project's own.

use concierge_ports::outbound::clones::Clones;
use concierge_ports::records::checkout::Checkout;

use crate::Scene;

/// `origin` has the branch `release` and the tags `v1` on `main` and `v2` on `release`. `draft` was never pushed.
fn scene(pull_requests: bool) -> Scene {
    let script = "cd first; git tag -am One v1; add c; git checkout -qb release; add r; git tag v2; git checkout -q main
        git clone -q . ../mine; git tag -am Late late HEAD~; cd ../mine; git checkout -qb draft; add d; git checkout -q main";
    let mut scene = Scene::new("mine", script);
    scene.project.pull_requests = pull_requests;
    scene
}

/// Starts a Ticket on that base. Returns the base's name and the clone's files, or why the Ticket cannot start.
async fn start(scene: &Scene, base: &str) -> String {
    let checkout = Checkout { asked_base: Some(base.into()), ..Checkout::default() };
    match scene.try_start(&format!("t-{}", base.replace(['/', '~'], "-")), checkout).await {
        Ok(work) => format!("{}: {}", work.checkout.base.as_ref().unwrap().name, work.files()),
        Err(error) => error.to_string(),
    }
}

#[tokio::test]
async fn it_is_any_branch_tag_or_commit() {
    let scene = scene(false);
    let commit = scene.operator("git rev-parse --short HEAD~2");
    for (base, files) in
        [("draft", "a b c d"), ("release", "a b c r"), ("origin/release", "a b c r"), ("v1", "a b"), (&commit, "a")]
    {
        assert_eq!(start(&scene, base).await, format!("{base}: {files}"));
    }
    assert!(start(&scene, "none").await.starts_with("there is no base \"none\""));
}

#[tokio::test]
async fn a_pull_request_brings_only_the_workers_commits() {
    let scene = scene(true);
    for (base, expected) in [
        ("release", "release: a b c r"),
        ("origin/release", "release: a b c r"),
        ("v1", "main: a b"),
        ("late", "main: a b"),
        ("main~2", "main: a"),
        ("v2", "the base \"v2\" is not part of origin's main"),
        ("draft", "there is no base \"draft\" in the origin of"),
    ] {
        let found = start(&scene, base).await;
        assert!(found == expected || expected.contains('"') && found.starts_with(expected), "{base}: {found}");
    }
}

#[tokio::test]
async fn during_a_rebase_or_a_bisection_it_is_the_branch_on_which_that_began() {
    for (script, expected) in [
        ("git rebase -q --exec false HEAD~2 || :", "main"),
        ("git switch -qc other HEAD~; echo x > d; add e; git switch -q main; git rebase -q --apply other || :", "main"),
        ("git bisect start HEAD HEAD~3", "main"),
        ("git switch -q --detach; git rebase -q --exec false HEAD~ || :", "HEAD"),
    ] {
        let scene = Scene::new("first", &format!("cd first; add c; add d; {script}"));
        assert_eq!(scene.operator("git branch --show-current"), "", "{script}");
        let base = scene.start("t-1").await.checkout.base.unwrap();
        let commit = scene.operator(&format!("git rev-parse {expected}"));
        assert_eq!([base.name.as_str(), base.commit.as_str()], [expected, commit.as_str()], "{script}");
    }
}

#[tokio::test]
async fn a_renamed_base_is_followed_unless_the_ask_has_chosen_it() {
    let scene = scene(false);
    let mut work = scene.start("t-1").await;
    scene.operator("git switch -q draft");
    assert_eq!(scene.repositories.current_base(scene.site(&work)).await.unwrap().name, "main");
    scene.operator("git switch -q main; git branch -m trunk");
    assert_eq!(scene.repositories.current_base(scene.site(&work)).await.unwrap().name, "trunk");
    work.checkout.asked_base = Some("main".into());
    assert_eq!(scene.repositories.current_base(scene.site(&work)).await.unwrap().name, "main");
}
