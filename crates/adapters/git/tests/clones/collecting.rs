//! From a clone to a branch of the project's repository.

use std::os::unix::fs::PermissionsExt;

use concierge_ports::outbound::clones::Clones;
use concierge_ports::records::checkout::{Checkout, Lineage};
use concierge_workdir::remove;

use crate::{SECRET, Scene, from};

#[tokio::test]
async fn all_that_is_uncommitted_is_listed_whatever_its_name() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh("git config status.showUntrackedFiles no; echo x >> a; git stash -q; git mv a 'a 2'; echo x >> b");
    work.sh("touch -- '# branch.head x' '报告 1.md' \"$(printf 'two\\nlines')\" --force; mkdir .git/concierge/npm");
    let tree = scene.repositories.work_tree(scene.site(&work)).await.unwrap();
    assert_eq!((tree.branch.as_str(), &tree.commit), ("concierge/t-1", &work.head()));
    assert_eq!(
        tree.uncommitted,
        ["what is in `git stash`", "a 2\ta", "b", "# branch.head x", "--force", "\"two\\nlines\"", "报告 1.md"]
    );

    work.sh("git stash drop -q; git add -A; git commit -qm All; git checkout -q --detach");
    let tree = scene.repositories.work_tree(scene.site(&work)).await.unwrap();
    assert_eq!((tree.branch.as_str(), tree.uncommitted.len()), ("(detached)", 0));
    assert!(scene.collect(&work).await.unwrap().contains("报告 1.md"));
}

#[tokio::test]
async fn the_diffstat_is_short_and_holds_only_the_tickets_work() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    scene.operator("add later");
    assert_eq!(scene.collect(&work).await.unwrap(), "");
    work.sh("seq 500 | xargs touch; git add -A; git commit -qm Many");
    let diffstat = scene.collect(&work).await.unwrap();
    assert!(diffstat.lines().count() <= 12 && diffstat.contains("500 files changed"), "{diffstat}");

    work.sh("git checkout -q --orphan fresh; git rm -qrf .; add only; git branch -M concierge/t-1");
    assert!(scene.collect(&work).await.unwrap().contains("3 files changed"));
}

#[tokio::test]
async fn the_diffstat_leaves_out_the_results_that_the_work_builds_on() {
    let scene = Scene::plain();
    let one = scene.result("t-1", "add one").await.collected();
    let two = scene.result("t-2", "add two").await.collected();
    let gone = Lineage { ticket: "t-0".into(), commit: Some("1".repeat(40).into()) };
    let checkout = Checkout { beside: vec![two.clone()], builds_on: vec![gone, one.clone(), two], ..from(one) };
    let work = scene.try_start("t-3", checkout).await.unwrap();
    work.sh("git merge -q --no-edit concierge/t-2; add own");
    assert_eq!(scene.collect(&work).await.unwrap(), " own | 1 +\n 1 file changed, 1 insertion(+)");
    work.sh("git revert --no-edit HEAD");
    assert_eq!(scene.collect(&work).await.unwrap(), "");
    work.sh("git rm -q one two; git commit -qm 'Take both out'");
    assert!(scene.collect(&work).await.unwrap().contains("2 files changed, 2 deletions"));
}

#[tokio::test]
async fn a_branch_that_the_operator_has_taken_up_is_not_moved() {
    let scene = Scene::plain();
    let work = scene.round_trip("t-1").await;
    work.sh("git commit -q --amend -m Reworded");
    scene.collect(&work).await.unwrap();
    let collected = work.head();

    scene.operator("git checkout -q concierge/t-1");
    scene.collect(&work).await.expect("a repeat has nothing to move");
    work.sh("add more");
    scene.collect(&work).await.unwrap_err();
    assert_eq!(scene.operator("git rev-parse HEAD; git status --short"), collected.as_str());

    let theirs = scene.operator("add mine; git rev-parse HEAD; git checkout -q main");
    assert!(scene.collect(&work).await.unwrap_err().to_string().contains("has commits of yours"));
    assert_eq!(scene.operator("git rev-parse concierge/t-1"), theirs);
}

#[tokio::test]
async fn a_bundle_that_is_a_link_or_a_pipe_is_not_opened() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh("add new");
    for swap in [r#"mv "$f" .git/real; ln -s "$PWD/.git/real" "$f""#, r#"rm "$f"; mkfifo "$f""#] {
        *scene.shell.meddling.lock().unwrap() = format!("for f in .git/bundle*; do test -f \"$f\"; {swap}; done");
        assert_eq!(scene.collect(&work).await.unwrap_err().to_string(), "the bundle is not a file");
    }
    assert_eq!(scene.operator("git branch --list 'concierge/*'"), "");
    scene.shell.meddling.lock().unwrap().clear();
    scene.collect(&work).await.unwrap();
    assert_eq!(work.sh("ls -A .. | grep -vx .borrowed"), "t-1", "no attempt leaves anything behind");
}

#[tokio::test]
async fn a_clone_with_a_read_only_cache_is_removed_and_its_links_are_not_followed() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    scene.operator("chmod 755 .");
    work.sh("ln -s ../../../first out; cd .git/concierge; mkdir -p go/m; touch go/m/f; chmod -R a-w go");
    remove::with_annex(&work.directory).unwrap();
    assert!(!work.directory.exists());
    assert_eq!(std::fs::metadata(&scene.project.path).unwrap().permissions().mode() & 0o777, 0o755);
}

#[tokio::test]
async fn a_branch_that_moves_gets_no_commit_past_the_screening() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh("add clean");
    let clean = work.head();
    work.sh(&format!("echo {SECRET} > key; git add key; git commit -qm Key"));
    let leaky = work.head();
    let has_arrived = || scene.operator(&format!("git cat-file -e {leaky} || echo absent")) != "absent";

    let error = scene.screen(&work, Some(&clean)).await.unwrap_err();
    assert!(error.to_string().contains("the branch has moved"), "{error}");
    assert!(scene.repositories.collect(scene.site(&work), &leaky).await.is_err());
    assert!(!has_arrived());

    work.sh(&format!("git reset -q --hard {clean}"));
    assert!(scene.screen(&work, Some(&leaky)).await.is_err());
    assert!(!has_arrived());
}
