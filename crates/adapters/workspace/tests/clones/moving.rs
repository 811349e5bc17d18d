//! A working copy that is moved from commit to commit.

use crate::submodules::nested;
use crate::{Scene, sh};

#[tokio::test]
async fn a_moved_copy_is_the_commit_and_has_what_it_is_to_keep() {
    let mut scene = nested(
        "submodule update --init --recursive; printf 'out\\n.env\\nforced\\n' > .gitignore; echo 1 > .env; add c",
    );
    (scene.project.copy, scene.project.keep) = (vec![".env".into()], vec!["out".into()]);
    let [without, with] = ["HEAD~2", "HEAD"].map(|name| scene.operator(&format!("git rev-parse {name}")));
    let work = scene.start("t-1").await;
    work.sh("git rm -q c; touch forced; git add -f forced; echo changed > b; add d");
    scene.collect(&work).await.unwrap();
    let (site, tree) = (scene.site(&work), scene.folder.path().join("trees/tree"));

    scene.clones.make_copy(site, &tree, &work.head()).await.unwrap();
    assert_eq!(sh(&tree, "echo *; git rev-parse HEAD"), format!("a b d forced third party\n{}", work.head()));
    let times = "ls -i a third*/lib/deep/deep.txt; find a -newer b";
    let before = sh(&tree, &format!("touch -t 202001010000 a; {times}"));
    sh(&tree, "touch out stray .git/index.lock .git/concierge/cargo/crate; echo x > .env");
    sh(&tree, "cd third*/lib; echo x > lib.txt; touch stray; cd ../..; git config core.bare true");

    scene.operator("git gc -q");
    scene.clones.move_copy(site, &tree, &with).await.unwrap();
    assert_eq!(
        sh(&tree, "echo *; cat b .env third*/lib/lib.txt; git status --short"),
        "a b c out third party\nb\n1\nlib.txt"
    );
    assert_eq!(sh(&tree, &format!("test -e .git/concierge/cargo/crate; {times}")), before);

    scene.clones.move_copy(site, &tree, &without).await.unwrap();
    assert_eq!(sh(&tree, "rm out; echo *; git status --short; git fsck --no-dangling"), "a b");
    concierge_workspace::remove_copy(&tree).unwrap();
    assert_eq!(sh(scene.folder.path(), "find trees -type f"), "");
}

#[tokio::test]
async fn a_copy_that_has_lost_its_git_directory_is_mended() {
    let scene = Scene::new("first", "git init -q .");
    let work = scene.start("t-1").await;
    let head = work.head();
    work.sh("rm -rf .git a; echo x > b; mkdir .cloning-interrupted; touch .cloning-interrupted/x");
    scene.clones.move_copy(scene.site(&work), &work.directory, &head).await.unwrap();
    assert_eq!(work.sh("ls -A | xargs; cat b"), ".git a b\nb");
}
