//! What a clone starts from.

use concierge_ports::outbound::clones::Clones;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Checkout;

use crate::{Scene, from};

#[tokio::test]
async fn every_sort_of_repository_gives_a_clone_and_takes_its_branch() {
    for (path, script, base) in [
        ("bare.git", "git clone -q --bare first bare.git", "main"),
        ("shallow", r#"git clone -q --depth 1 "file://$PWD/first" shallow"#, "main"),
        ("first", "cd first; add c; git checkout -q --detach HEAD~", "HEAD"),
        ("linked", "git -C first worktree add -q ../linked -b side", "side"),
        ("link", "ln -s first link", "main"),
        ("-it's $(a) 项目: b/", "mv first './-it'\\''s $(a) 项目: b'", "main"),
        ("sha256", "git init -qb trunk --object-format=sha256 sha256; cd sha256; add a; add b", "trunk"),
    ] {
        let scene = Scene::new(path, script);
        let work = scene.round_trip("t-1").await;
        assert_eq!((work.files().as_str(), work.checkout.base.as_ref().unwrap().name.as_str()), ("a b new", base));
        assert_eq!(work.sh("git branch --show-current; git status --short"), "concierge/t-1", "{path}");
        assert_eq!(work.sh("find .git/objects -type f -links +1"), "", "no object is shared with the operator");

        work.sh("add unchecked");
        assert_eq!(scene.try_start("t-2", from(work.uncollected())).await.unwrap().files(), "a b new unchecked");
    }
}

#[tokio::test]
async fn a_project_that_cannot_be_used_says_why() {
    for (path, script, base, expected) in [
        ("nowhere", "", None, "is not the top of a git repository"),
        ("folder", "mkdir folder", None, "is not the top of a git repository"),
        ("first/src", "mkdir first/src", None, "is not the top of a git repository"),
        ("a:b/src", "mv first a:b; mkdir a:b/src", None, "it is a folder in one"),
        ("empty", "git init -q empty", None, "has no commit yet"),
        ("first", "", Some("trunk"), "there is no base \"trunk\""),
        ("first", "", Some("--output=x"), "there is no base \"--output=x\""),
        ("first", "git -C first branch concierge", None, "rename it"),
    ] {
        let mut scene = Scene::new(path, script);
        scene.project.base = base.map(Into::into);
        match scene.try_start("t-1", Checkout::default()).await.map(|work| work.ticket) {
            Err(RepositoryError::Unusable(why)) => assert!(why.english().contains(expected), "{why:?}"),
            other => panic!("{path}: {other:?}"),
        }
    }
}

#[tokio::test]
async fn a_clone_starts_at_its_base_and_is_then_left_alone() {
    let mut scene = Scene::new("first", "cd first; git tag -am One v1 HEAD~; echo mine > b; echo mine > untracked");
    scene.project.base = Some("v1".into());
    let work = scene.start("t-1").await;
    work.sh("touch draft");
    assert_eq!(scene.repositories.check_out(scene.site(&work)).await.ok(), work.checkout.base);
    assert_eq!(work.files(), "a draft");
    work.sh(r#"printf '{"name": "release", "commit": "--all"}' > .git/concierge/base.json"#);
    assert_eq!(
        scene.repositories.check_out(scene.site(&work)).await.ok(),
        work.checkout.base,
        "the worker chooses no base"
    );
    scene.project.base = None;
    assert_eq!(scene.start("t-2").await.sh("cat *"), "a\nb", "what the operator has not committed is not cloned");
}

#[tokio::test]
async fn a_successor_finds_commits_wherever_they_are_left() {
    let scene = Scene::plain();
    let done = scene.round_trip("t-done").await;
    let collected = done.collected();
    done.remove();
    let failed = scene.start("t-failed").await;
    failed.sh("add half; rm -r .git/concierge");

    let both = Checkout { beside: vec![failed.uncollected()], ..from(collected.clone()) };
    let work = scene.try_start("t-both", both).await.unwrap();
    work.sh("git merge -q --no-edit concierge/t-failed");
    assert_eq!(work.files(), "a b half new");
    assert_eq!(scene.operator("git branch --list 'concierge/*'"), "concierge/t-done", "unchecked work gets no branch");

    scene.operator("git branch -D concierge/t-done; git reflog expire --expire=all --all; git gc -q --prune=now");
    assert!(!scene.repositories.is_referenced(&scene.project, collected.commit.as_ref().unwrap()).await);
    for checkout in [from(collected.clone()), Checkout { beside: vec![collected], ..Checkout::default() }] {
        assert_eq!(scene.try_start("t-late", checkout).await.err(), Some(RepositoryError::Lost("t-done".into())));
    }
}

#[tokio::test]
async fn a_repository_around_the_state_directory_is_never_taken_for_a_clone() {
    let scene = Scene::new("first", "git init -q .; git commit -q --allow-empty -m Dotfiles");
    let work = scene.start("t-1").await;
    work.sh("rm -rf .git");
    assert!(scene.repositories.work_tree(scene.site(&work)).await.is_err());
    assert_eq!(scene.try_start("t-2", from(work.uncollected())).await.unwrap().files(), "a b");
}
