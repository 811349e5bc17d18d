//! Which contents of which files a push would bring to the remote.

use concierge_ports::outbound::landings::Landings;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::records::checkout::TheirPullRequest;

use super::*;

fn scene() -> Scene {
    let script = "git clone -q --bare first remote.git; git clone -q remote.git mine
        git -C first remote add origin ../remote.git";
    let mut scene = Scene::new("mine", script);
    scene.project.push = true;
    scene
}

async fn unpushed(scene: &Scene, work: &Work) -> String {
    scene.collect(work).await.unwrap();
    let versions = scene.repositories.unpushed_versions(scene.site(work), &work.head()).await.unwrap();
    Vec::from_iter(versions.into_iter().map(|version| version.path)).join(" ")
}

#[tokio::test]
async fn every_commit_counts_until_it_is_pushed() {
    let scene = scene();
    let work = scene.start("t-1").await;
    assert_eq!(unpushed(&scene, &work).await, "");
    work.sh("add brief; git rm -q brief; git mv a 名字; add c");
    assert_eq!(unpushed(&scene, &work).await, "a brief brief c 名字");
    scene.repositories.push(scene.site(&work), &work.head()).await.unwrap();
    let next = scene.try_start("t-2", from(work.collected())).await.unwrap();
    next.sh("add d");
    assert_eq!(unpushed(&scene, &next).await, "d");

    let sides = scene.sides(&next).await;
    let for_base = scene.repositories.new_versions(scene.site(&next), &sides, &next.head()).await.unwrap();
    assert_eq!(for_base.len(), 6, "the base has none of them: {for_base:?}");
}

#[tokio::test]
async fn a_merge_counts_for_what_it_changes_or_undoes_and_not_for_what_the_base_has() {
    for (merge, expected) in [
        ("git merge -q --no-edit FETCH_HEAD", "c"),
        ("git merge -q --no-commit FETCH_HEAD; add slipped", "c slipped"),
        ("git merge -q --no-edit -s ours FETCH_HEAD", "c theirs"),
    ] {
        let scene = scene();
        let work = scene.start("t-1").await;
        sh(&scene.folder, "cd first; add theirs; git push -q origin main");
        let base = scene.repositories.current_base(scene.site(&work)).await.unwrap();
        work.sh(&format!("add c; git fetch -q origin {}; {merge}", base.commit));
        assert_eq!(unpushed(&scene, &work).await, expected, "{merge}");
    }
}

#[tokio::test]
async fn the_commits_of_a_fork_are_new_to_our_remote() {
    let scene = scene();
    scene.start("t-0").await;
    sh(&scene.folder, "cd first; add forks; git push -q origin HEAD:refs/pull/1/head");
    let (head_ref, fork) = ("refs/pull/1/head".into(), Some("alice/site".into()));
    let theirs = TheirPullRequest { head_ref, fork, branch: "hers".into(), base: "main".into(), ..Default::default() };
    let work = scene.try_start("t-1", Checkout { theirs: Some(theirs), ..Checkout::default() }).await.unwrap();
    work.sh("add c");
    assert_eq!(unpushed(&scene, &work).await, "c forks");
}
