//! Submodules: filled from the operator's copies or their remotes, and no place for a worker's changes.

use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::why::Why;

use crate::{Scene, from, sh};

/// `mine` is a clone of `first`, which holds `lib`, which holds `deep`. Their URLs are relative.
pub fn nested(then: &str) -> Scene {
    let script = format!(
        "for each in lib deep; do git init -qb main $each; (cd $each; add $each.txt); done
        (cd lib; submodule add ../deep; git commit -qm Deep)
        (cd first; submodule add --name \"it's a lib\" ../lib 'third party/lib'; git commit -qm Lib)
        git clone -q first mine; cd mine; {then}"
    );
    Scene::new("mine", &script)
}

const FILES: &str = "cat third*/lib/lib.txt third*/lib/deep/deep.txt; git status --short";

#[tokio::test]
async fn nested_submodules_come_from_the_operators_copies_or_else_their_remotes() {
    for then in [
        "submodule update --init --recursive; rm -rf ../lib ../deep",
        "submodule update --init --recursive; submodule deinit --all; rm -rf ../lib",
        "submodule update --init",
        "true",
    ] {
        let scene = nested(then);
        let before = scene.operator("git submodule status --recursive");
        let work = scene.round_trip("t-1").await;
        assert_eq!(work.sh(FILES), "lib.txt\ndeep.txt", "{then}");
        work.sh("git submodule -q sync --recursive; git submodule update --init --recursive");
        assert_eq!(scene.uncommitted(&work).await, [""; 0]);
        assert_eq!(scene.operator("git submodule status --recursive"), before);
        sh(scene.folder.path(), "rm -rf lib deep");
        assert_eq!(scene.start("t-2").await.sh(FILES), "lib.txt\ndeep.txt", "each is fetched once");
    }
}

#[tokio::test]
async fn a_submodule_that_cannot_be_had_is_named_and_can_be_left_out() {
    let scene = nested("rm -rf ../lib");
    let RepositoryError::Unusable(why) = scene.refusal("t-1").await else { panic!("it may come back") };
    assert!(why.english().contains("the submodule third party/lib cannot be fetched"), "{why:?}");

    // Nothing listens there once the listener is dropped.
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    scene.operator(&format!("git config \"submodule.it's a lib.url\" http://me:hunter2@{closed}/lib"));
    let RepositoryError::Unreachable(why) = scene.refusal("t-1").await else { panic!("it is given up on") };
    assert!(!why.english().contains("hunter2"), "{why:?}");
    sh(scene.folder.path(), "if grep -r hunter2 st*; then false; fi");

    let trial = scene.repositories.probe(&scene.project).await;
    let names_it = |why: &Why| why.english().contains("the submodule third party/lib cannot be fetched");
    assert!(matches!(&trial, Err(RepositoryError::Unreachable(why)) if names_it(why)), "although origin answers");

    scene.operator("git config \"submodule.it's a lib.update\" none");
    scene.repositories.probe(&scene.project).await.unwrap();
    assert_eq!(scene.round_trip("t-1").await.sh("ls -A third*/lib"), "");
}

#[tokio::test]
async fn a_local_url_that_a_worker_wrote_is_not_followed() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh("git init -q .git/own; (cd .git/own; add x); submodule add \"$PWD/.git/own\" own; git commit -qm Own");
    let refusal = scene.try_start("t-2", from(work.uncollected())).await.map(|work| work.ticket).unwrap_err();
    assert!(refusal.to_string().contains("transport 'file' not allowed"), "{refusal}");
}

#[tokio::test]
async fn work_in_a_submodule_is_named_however_it_is_kept() {
    let scene = nested("submodule update --init --recursive");
    for (number, (script, expected)) in [
        ("echo x >> lib.txt", "the submodule third party/lib."),
        ("touch deep/new", "the submodule third party/lib/deep."),
        ("echo x >> lib.txt; git stash -q", "the submodule third party/lib."),
        ("add x; cd ../..; git commit -qam Moved", "the submodule third party/lib."),
        ("git checkout -qb fix; add x; git checkout -q HEAD~", "the submodule third party/lib."),
        ("submodule deinit deep; touch deep/unseen", "the submodule third party/lib/deep."),
        ("cd ../..; git init -q own; (cd own; add x); add y 2> /dev/null", "own is a git repository of its own"),
    ]
    .into_iter()
    .enumerate()
    {
        let work = scene.start(&format!("t-{number}")).await;
        work.sh(&format!("cd third*/lib; {script}"));
        let found = scene.undeliverable(&work).await;
        assert!(found.contains(expected) && !found.contains('\n'), "{script}: {found}");
    }
}

#[tokio::test]
async fn a_submodule_may_be_moved_to_a_commit_of_its_remote() {
    let scene = nested("submodule update --init --recursive; cd ../lib; add newer");
    let work = scene.start("t-1").await;
    work.sh("(cd third*/lib; git fetch -q; git checkout -q origin/main); git commit -qam Update");
    assert_eq!(scene.undeliverable(&work).await, "");
    scene.collect(&work).await.unwrap();
    assert_eq!(scene.try_start("t-2", from(work.collected())).await.unwrap().sh("cat third*/lib/newer"), "newer");
}
