//! Borrowed history, and projects that have only a part of theirs.

use std::fs;

use concierge_ports::outbound::clones::Clones;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Checkout;
use concierge_workdir::remove;

use crate::{Scene, sh};

#[tokio::test]
async fn a_clone_owns_no_history_and_outlives_the_operators_gc() {
    let scene = Scene::new("first", "cd first; git checkout -qb doomed; add packed; git gc -q; add loose");
    let work = scene.start("t-1").await;
    assert_eq!(work.sh("find .git/objects -type f"), ".git/objects/info/alternates");
    assert_eq!(work.sh("find ../.borrowed -type f -links 1"), "", "nothing is copied");

    scene.operator(
        "git checkout -q main; git branch -qD doomed; git reflog expire --expire=all --all; git gc -q --prune=now",
    );
    scene.operator(&format!("if git cat-file -e {}; then false; fi", work.head()));
    work.sh("git fsck --no-dangling; add new; git gc -q");
    scene.collect(&work).await.unwrap();
    assert_eq!(
        scene.operator("git fsck --no-dangling; git ls-tree --name-only concierge/t-1 | xargs"),
        "a b loose new packed"
    );

    let state = scene.folder.path().join("moved");
    fs::rename(scene.folder.path().join("st'ate $x"), &state).unwrap();
    sh(state.join("agent/t-1"), "git fsck --no-dangling");
    remove::with_annex(&state.join("agent/t-1")).unwrap();
    assert_eq!(sh(state, "find . -type f"), "");
}

#[tokio::test]
async fn what_a_deleted_clone_borrowed_is_given_back() {
    let scene = Scene::plain();
    let [kept, deleted] = [scene.start("t-kept").await, scene.start("t-deleted").await];
    deleted.remove();
    kept.sh("touch -t 202001010000 ../.borrowed/*");
    assert_eq!(scene.start("t-new").await.sh("ls ../.borrowed | xargs"), "t-kept t-new");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn history_on_another_file_system_is_copied_once() {
    let (far, mut scene) = (Scene::within("/dev/shm", "first", ""), Scene::plain());
    scene.project = far.project.clone();
    scene.start("t-1").await;
    assert_eq!(scene.start("t-2").await.sh("git fsck --no-dangling; find ../.borrowed -type f -links 1"), "");
}

#[tokio::test]
async fn a_project_that_borrows_itself_is_whole_in_a_clone() {
    let scene = Scene::new("shared", "git clone -q --shared first shared");
    let work = scene.round_trip("t-1").await;
    work.sh("rm -rf ../../../first; git fsck --no-dangling");
}

/// Makes a project that is a partial clone of `first`, where the file `a` has had two versions.
pub fn partial(flags: &str) -> Scene {
    let script = format!(
        r#"cd first; git config uploadpack.allowFilter true; echo second > a; mkdir in out; add in/x; add out/y; cd ..
        git clone -q {flags} "file://$PWD/first" mine"#
    );
    Scene::new("mine", &script)
}

#[tokio::test]
async fn a_partial_project_has_readable_history_and_follows_its_origin() {
    for flags in ["--filter=blob:none", "--filter=tree:0", "--filter=blob:none --depth 3"] {
        let mut scene = partial(flags);
        scene.project.pull_requests = true;
        sh(scene.folder.path(), "cd first; add in/newer");
        let work = scene.round_trip("t-1").await;
        assert_eq!(work.sh("cat in/newer; git show HEAD~4:a; git status --short"), "in/newer\na", "{flags}");

        scene.project.pull_requests = false;
        sh(scene.folder.path(), "cd first; add in/newest; git -C ../mine fetch -q; mv ../first ../away");
        assert_eq!(scene.start("t-offline").await.files(), "a b in out", "what is there needs no remote");
        scene.project.base = Some("origin/main".into());
        let refusal = scene.refusal("t-2").await;
        assert!(
            matches!(&refusal, RepositoryError::Unreachable(why) if why.english().contains("partial clone")),
            "{refusal:?}"
        );
    }
}

#[tokio::test]
async fn a_sparse_project_gives_a_sparse_clone_that_can_widen() {
    for patterns in ["--cone --sparse-index in", "--no-cone '/*' '!/out/'"] {
        let scene = partial("--filter=blob:none --sparse");
        scene.operator(&format!("git sparse-checkout set {patterns}"));
        let work = scene.round_trip("t-1").await;
        assert_eq!((work.files().as_str(), scene.uncommitted(&work).await.len()), ("a b in new", 0));
        let missing = scene.operator("git rev-list --objects --no-walk --missing=print HEAD | grep -c '^?'");
        assert_eq!(missing, "1", "what lies outside is not fetched");
        assert_eq!(work.sh("git sparse-checkout disable; cat out/y"), "out/y");
    }
}

#[tokio::test]
async fn the_check_of_a_sparse_project_sees_what_was_changed_beyond_it() {
    let mut scene = partial("--filter=blob:none --sparse");
    scene.operator("git sparse-checkout set in");
    scene.project.check = Some("test ! -d out".into());
    for (id, script, stays_sparse) in [
        ("t-1", "git sparse-checkout add out; add out/new", false),
        ("t-2", "add in/new", true),
        ("t-3", "git sparse-checkout add out; git mv out/y out/z; git commit -qm Move", false),
    ] {
        let mut work = scene.start(id).await;
        work.sh(script);
        work.claim = Some(work.head());
        scene.admit(&work).await;
        assert_eq!(scene.check(&work).await.output.succeeded(), stays_sparse, "{script}");
    }
}

#[tokio::test]
async fn a_partial_projects_base_that_has_moved_can_be_merged() {
    let mut scene = partial("--filter=blob:none");
    scene.project.pull_requests = true;
    let work = scene.round_trip("t-1").await;
    sh(scene.folder.path(), "cd first; add later; echo again > later; git commit -qam Again");
    let base = scene.repositories.current_base(scene.site(&work)).await.unwrap();
    assert!(scene.repositories.merge_base(scene.site(&work), &work.head(), &base).await.unwrap().is_some());
    assert_eq!(work.sh("cat later"), "again");
}

#[tokio::test]
async fn what_one_tickets_base_lacks_is_no_outage_of_the_project() {
    let scene = partial("--filter=blob:none");
    sh(
        scene.folder.path(),
        "cd first; git checkout -qb other; add other; git -C ../mine fetch -q; git checkout -q main",
    );
    sh(
        scene.folder.path(),
        "cd first; git branch -qD other; git reflog expire --expire=all --all; git gc -q --prune=now",
    );
    let asked = Checkout { asked_base: Some("origin/other".into()), ..Checkout::default() };
    assert!(matches!(scene.try_start("t-1", asked).await, Err(RepositoryError::Unreachable(_))));
    assert_eq!(scene.repositories.probe(&scene.project).await, Ok(()));
}
