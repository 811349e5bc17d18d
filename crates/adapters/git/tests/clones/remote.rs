//! Projects with pull requests, whose `origin` is a bare repository beside them.

use concierge_ports::outbound::landings::Advance;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Checkout;

use crate::{Scene, Work, from, sh};

/// `first` stands for a colleague's clone.
fn scene(clone_flags: &str) -> Scene {
    let script = format!(
        r#"git clone -q --bare first remote.git; git clone -q {clone_flags} "file://$PWD/remote.git" mine
        git -C first remote add origin ../remote.git"#
    );
    let mut scene = Scene::new("mine", &script);
    scene.project.pull_requests = true;
    scene
}

fn colleague(scene: &Scene, script: &str) -> String {
    sh(scene.folder.path().join("first"), script)
}

async fn publish(scene: &Scene, work: &Work) -> Result<(), RepositoryError> {
    scene.collect(work).await?;
    scene.repositories.push(scene.site(work), &work.head()).await.map(drop)
}

#[tokio::test]
async fn a_pull_request_never_carries_what_the_operator_has_not_pushed() {
    for flags in ["", "--depth 1"] {
        let scene = scene(flags);
        scene.operator("add unpushed; git tag -am Private private; git config push.followTags true");
        colleague(&scene, "add newer; git push -q origin main");
        let branches = "git for-each-ref refs/heads/main refs/remotes/origin/main";
        let before = scene.operator(branches);

        let work = scene.round_trip("t-1").await;
        work.sh("git merge -q main origin/main");
        assert_eq!(work.files(), "a b new newer");
        publish(&scene, &work).await.unwrap();
        assert_eq!(
            colleague(&scene, "git ls-remote --refs origin | cut -f2"),
            "refs/heads/concierge/t-1\nrefs/heads/main"
        );
        assert_eq!(scene.operator(branches), before);
    }
}

#[tokio::test]
async fn a_remote_that_has_moved_is_merged_and_never_overwritten() {
    let scene = scene("");
    let first = scene.round_trip("t-1").await;
    publish(&scene, &first).await.unwrap();
    colleague(&scene, "git fetch -q; git checkout -q concierge/t-1; add suggested; git push -q");
    publish(&scene, &first).await.expect("it was pushed, and has been built on since");

    let checkout = Checkout { branch: "concierge/t-1".into(), ..from(first.collected()) };
    let second = scene.try_start("t-2", checkout).await.unwrap();
    assert_eq!(second.files(), "a b new suggested");
    second.sh("add mended");
    colleague(&scene, "add crossed; git push -q");
    let Err(RepositoryError::Diverged(theirs)) = publish(&scene, &second).await else { panic!("it was pushed") };
    second.sh(&format!("git pull -q --no-rebase --no-edit origin {theirs}"));
    publish(&scene, &second).await.unwrap();
    assert_eq!(colleague(&scene, "git pull -q --ff-only; echo *"), "a b crossed mended new suggested");
    assert_eq!(scene.operator("git rev-parse concierge/t-1"), second.head().as_str());
}

#[tokio::test]
async fn a_successor_keeps_unpushed_commits_when_the_remote_has_moved() {
    let scene = scene("");
    let first = scene.round_trip("t-1").await;
    publish(&scene, &first).await.unwrap();
    first.sh("add unpushed");
    colleague(&scene, "git fetch -q; git checkout -q concierge/t-1; add suggested; git push -q");

    let checkout = Checkout { branch: "concierge/t-1".into(), ..from(first.uncollected()) };
    let second = scene.try_start("t-2", checkout).await.unwrap();
    assert_eq!(second.files(), "a b new unpushed");
    assert!(matches!(publish(&scene, &second).await, Err(RepositoryError::Diverged(_))));
}

#[tokio::test]
async fn a_pull_request_goes_on_while_the_operator_has_its_branch_checked_out() {
    let scene = scene("");
    let work = scene.round_trip("t-1").await;
    let theirs = scene.operator("git checkout -q concierge/t-1; git rev-parse HEAD");
    work.sh("add more");
    publish(&scene, &work).await.unwrap();
    let next = Checkout { branch: "concierge/t-1".into(), ..from(work.collected()) };
    let next = scene.try_start("t-2", next).await.unwrap();
    next.sh("add most");
    publish(&scene, &next).await.unwrap();
    assert_eq!(scene.operator("git rev-parse HEAD; git status --short"), theirs);
    assert_eq!(colleague(&scene, "git ls-remote origin concierge/t-1 | cut -f1"), next.head().as_str());
}

#[tokio::test]
async fn a_refusal_by_the_remote_is_told_without_its_credentials() {
    let scene = scene("");
    let work = scene.round_trip("t-1").await;
    let hook = "echo 'echo Declined: https://me:hunter2@git.invalid/r; exit 1' > pre-receive; chmod +x pre-receive";
    sh(scene.folder.path().join("remote.git"), &format!("mkdir -p hooks; cd hooks; {hook}"));
    let Err(RepositoryError::Declined(why)) = publish(&scene, &work).await else { panic!("it was not refused") };
    assert!(why.english().contains("Declined: [remote]") && !why.english().contains("hunter2"), "{why:?}");

    scene.operator("git remote remove origin");
    assert!(matches!(scene.try_start("t-2", Checkout::default()).await, Err(RepositoryError::Unusable(_))));
}

#[tokio::test]
async fn what_a_hook_prints_decides_nothing() {
    let scene = scene("");
    let work = scene.round_trip("t-1").await;
    for words in ["src/permissions.rs: lint failed", "tests/refs.rs: cannot lock ref"] {
        let hook = format!("echo 'echo {words}; exit 1' > pre-receive; chmod +x pre-receive");
        sh(scene.folder.path().join("remote.git"), &format!("mkdir -p hooks; cd hooks; {hook}"));
        let outcome = format!("{:?}", scene.repositories.push(scene.site(&work), &work.head()).await);
        assert!(outcome.starts_with("Err(Declined(") && outcome.contains(words), "{outcome}");
    }
}

#[tokio::test]
async fn a_remote_that_can_be_read_and_not_written_is_for_the_operator_in_any_language() {
    let scene = scene("");
    let work = scene.round_trip("t-1").await;
    scene.operator("git config remote.origin.receivepack 'echo 没有写入的权利 >&2; false'");
    let outcome = scene.repositories.push(scene.site(&work), &work.head()).await;
    assert!(matches!(&outcome, Err(RepositoryError::Refused(why)) if why.english().contains("权利")), "{outcome:?}");

    // A connection that breaks once is neither the worker's fault nor the operator's.
    let once = "test -e .git/broke || { touch .git/broke; echo permission >&2; exit 1; }; git receive-pack";
    scene.operator(&format!("git config remote.origin.receivepack '{once}'"));
    let outcome = scene.repositories.push(scene.site(&work), &work.head()).await;
    assert!(matches!(outcome, Err(RepositoryError::Failed(_))), "{outcome:?}");
    scene.repositories.push(scene.site(&work), &work.head()).await.unwrap();
}

#[tokio::test]
async fn unsaved_work_in_a_lockfile_is_not_taken_for_a_lock_of_gits() {
    let scene = Scene::new("first", "cd first; add Cargo.lock");
    let work = scene.result("t-1", "echo theirs > Cargo.lock; git commit -qam Update").await;
    scene.operator("echo mine > Cargo.lock");
    assert!(matches!(scene.land(&work).await, Advance::Refused(why) if why.english().contains("Cargo.lock")));
}
