//! What `setup` has changed is not the worker's change.

use concierge_ports::outbound::clones::Clones;
use concierge_ports::outbound::repositories::{CloneSite, Trust};

use crate::submodules::nested;
use crate::{Scene, Work, from};

async fn set_up(scene: &Scene, work: &Work, script: &str) -> Vec<String> {
    work.sh(script);
    let trust = if work.checkout.from.is_none() { Trust::Base } else { Trust::Operator };
    scene.repositories.hide_setup_changes(CloneSite { trust, ..scene.site(work) }).await.unwrap()
}

/// The files that `git add -A` commits after the script.
async fn committed(scene: &Scene, work: &Work, script: &str) -> String {
    work.sh(script);
    assert_eq!(scene.undeliverable(work).await, "");
    work.sh("git add -A; git commit -q --allow-empty -m Work");
    assert_eq!(scene.uncommitted(work).await, [""; 0]);
    work.sh("git show --format= --name-only | xargs")
}

#[tokio::test]
async fn it_stays_out_of_commits_until_the_worker_changes_it_too() {
    let mut scene = Scene::new("first", "cd first; add \"it's [a] lock\"; add gone; add run; add kept");
    scene.project.setup = Some("setup".into());
    let work = scene.start("t-1").await;
    let setup = "echo longer >> a; echo more | tee -a it*; echo setup > kept; git add kept; rm -f gone; chmod +x run
        mkdir -p few many; touch new* few/x; (cd many; touch $(seq 201))";
    let changed = set_up(&scene, &work, setup).await;
    assert_eq!(changed, ["a", "gone", "it's [a] lock", "kept", "run", "few/x", "many/", "new*"]);
    set_up(&scene, &work, setup).await;
    assert_eq!(work.sh("git status --short; git diff; cat kept"), "setup");

    assert_eq!(committed(&scene, &work, "touch a it* many/more few/mine newer").await, "few/mine newer");
    assert_eq!(committed(&scene, &work, "echo mine >> a; echo mine >> run").await, "a run");
    assert_eq!(work.sh("git show HEAD:a | xargs"), "a longer longer mine");
    assert_eq!(committed(&scene, &work, "cd few; git adopt x ../kept").await, "few/x kept");
    assert_eq!(committed(&scene, &work, "touch kept; git adopt gone").await, "gone");
}

#[tokio::test]
async fn so_it_is_in_submodules() {
    let mut scene = nested("submodule update --init --recursive");
    scene.project.setup = Some("setup".into());
    let work = scene.start("t-1").await;
    let changed = set_up(&scene, &work, "cd third*/lib; touch built; echo patched >> deep/deep.txt").await;
    assert_eq!(changed, ["third party/lib/built", "third party/lib/deep/deep.txt"]);
    assert_eq!(committed(&scene, &work, "touch mine").await, "mine");
    work.sh("cd third*; echo mine >> lib/deep/deep.txt");
    assert!(scene.undeliverable(&work).await.contains("the submodule third party/lib/deep."));
}

#[tokio::test]
async fn its_downloads_are_there_for_the_next_clone_and_a_workers_are_not() {
    let mut scene = Scene::plain();
    scene.project.setup = Some("setup".into());
    let download = |name: &str| format!("mkdir -p .git/concierge/npm; echo data > .git/concierge/npm/{name}");
    let first = scene.start("t-1").await;
    set_up(&scene, &first, &download("wanted")).await;
    first.sh(&format!("echo spoilt > .git/concierge/npm/wanted; {}; add c", download("planted")));
    let successor = scene.try_start("t-2", from(first.uncollected())).await.unwrap();
    set_up(&scene, &successor, &download("by-a-workers-script")).await;
    assert_eq!(scene.start("t-3").await.sh("cd .git/concierge/npm; echo *; cat *"), "wanted\ndata");
}

#[tokio::test]
async fn a_package_is_shared_from_outside_the_clone_and_outlives_its_seed() {
    const CONTENT: &str = ".git/concierge/npm/_cacache/content-v2";
    let mut scene = Scene::plain();
    scene.project.setup = Some("setup".into());
    let first = scene.start("t-1").await;
    set_up(&scene, &first, &format!("mkdir -p {CONTENT}; echo one > {CONTENT}/one")).await;
    let second = scene.start("t-2").await;
    set_up(&scene, &second, &format!("echo two > {CONTENT}/two")).await;
    second.sh(&format!("rm {CONTENT}/one; echo spoilt > {CONTENT}/one"));

    let third = scene.start("t-3").await;
    third.sh(&format!("test {CONTENT}/one -ef ../.borrowed/t-2/downloads/npm/_cacache/content-v2/one"));
    third.sh(&format!("test -L {CONTENT}/one; rm -r ../.borrowed/.caches ../.borrowed/t-2"));
    assert_eq!(third.sh(&format!("cat {CONTENT}/*")), "one\ntwo");
}
