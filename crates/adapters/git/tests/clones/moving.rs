//! A check tree that is moved from commit to commit.

use std::path::PathBuf;
use std::sync::Arc;

use concierge_ports::outbound::checks::{CheckPlace, Checks, SharedFinder};

use crate::submodules::nested;
use crate::{OneSecret, Scene, Work, sh};

/// Checks the commit, and returns the check tree in which that was done.
async fn tree_at(scene: &Scene, work: &Work, commit: &str) -> PathBuf {
    let secrets: SharedFinder = Arc::new(OneSecret);
    scene.repositories.check(scene.site(work), &commit.into(), CheckPlace::Tree, &secrets).await.unwrap();
    work.directory.with_file_name(work.sh("cd ..; echo check.*"))
}

#[tokio::test]
async fn a_moved_tree_is_the_commit_and_has_what_it_is_to_keep() {
    let mut scene = nested(
        "submodule update --init --recursive; printf 'out\\n.env\\nforced\\n' > .gitignore; echo 1 > .env; add c",
    );
    (scene.project.copy, scene.project.keep) = (vec![".env".into()], vec!["out".into()]);
    let [without, with] = ["HEAD~2", "HEAD"].map(|name| scene.operator(&format!("git rev-parse {name}")));
    let work = scene.start("t-1").await;
    work.sh("git rm -q c; touch forced; git add -f forced; echo changed > b; add d");
    scene.collect(&work).await.unwrap();

    let tree = tree_at(&scene, &work, &work.head()).await;
    assert_eq!(sh(&tree, "echo *; git rev-parse HEAD"), format!("a b d forced third party\n{}", work.head()));
    let times =
        || ["a", "third party/lib/deep/deep.txt"].map(|file| tree.join(file).metadata().unwrap().modified().unwrap());
    let before = times();
    sh(&tree, "touch out stray .git/index.lock .git/concierge/cargo/crate; echo x > .env");
    sh(&tree, "cd third*/lib; echo x > lib.txt; touch stray; cd ../..; git config core.bare true");

    scene.operator("git gc -q");
    tree_at(&scene, &work, &with).await;
    assert_eq!(
        sh(&tree, "echo *; cat b .env third*/lib/lib.txt; git status --short"),
        "a b c out third party\nb\n1\nlib.txt"
    );
    sh(&tree, "test -e .git/concierge/cargo/crate");
    assert_eq!(times(), before);

    tree_at(&scene, &work, &without).await;
    assert_eq!(sh(&tree, "rm out; echo *; git status --short; git fsck --no-dangling"), "a b");
    concierge_workdir::remove::with_annex(&tree).unwrap();
    assert_eq!(work.sh("cd ..; find . -path '*/check.*'"), "");
}

#[tokio::test]
async fn a_tree_that_has_lost_its_git_directory_is_mended() {
    let mut scene = Scene::new("first", "git init -q .");
    // A tree that was made anew would lose this file.
    scene.project.keep = vec!["out".into()];
    let work = scene.start("t-1").await;
    let tree = tree_at(&scene, &work, &work.head()).await;
    sh(&tree, "rm -rf .git a; echo x > b; mkdir .cloning-interrupted; touch .cloning-interrupted/x out");
    tree_at(&scene, &work, &work.head()).await;
    assert_eq!(sh(&tree, "LC_ALL=C ls -A | xargs; cat b"), ".git a b out\nb");
}
