//! Git LFS. The remote is a bare repository, which git-lfs serves by itself.

use concierge_ports::outbound::checks::Contraband;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::outbound::repositories::RepositoryError;

use crate::{SECRET, Scene, from, sh};

/// `first` stands for a colleague's clone. The operator's has pointers only, and is set to leave them so.
pub fn scene() -> Scene {
    let script = r#"git init -q --bare -b main remote.git; cd first; git remote add origin "file://$PWD/../remote.git"
        git lfs install --local > /dev/null; git lfs track '*.bin' > /dev/null; add old.bin; git rm -q old.bin; add big.bin
        git push -q origin main; cd ..; git clone -q "file://$PWD/remote.git" mine
        cd mine; git lfs install --local --skip-smudge > /dev/null"#;
    Scene::new("mine", script)
}

#[tokio::test]
async fn content_goes_both_ways_and_is_pushed() {
    let mut scene = scene();
    scene.project.pull_requests = true;
    let work = scene.start("t-1").await;
    assert_eq!(work.sh("cat big.bin; find .git -type f -path '*lfs/objects*'; git status --short"), "big.bin");
    assert_eq!(work.sh("git cat-file --filters HEAD~:old.bin"), "old.bin", "old content comes from the remote");

    work.sh(
        "add \"it's new.bin\"; git show HEAD:big.bin | sed 's/oid sha256:..../oid sha256:0000/' > sample.txt; add c",
    );
    assert!(work.sh("git show \"HEAD:it's new.bin\"").starts_with("version https://git-lfs"));
    let next = scene.try_start("t-2", from(work.uncollected())).await.unwrap();
    work.remove();
    assert_eq!(next.sh("cat it*"), "it's new.bin");

    scene.collect(&next).await.unwrap();
    scene.repositories.push(scene.site(&next), &next.head()).await.unwrap();
    let colleague = sh(scene.folder.path(), "cd first; git fetch -q; git checkout -q concierge/t-2; cat it*");
    assert_eq!(colleague, "it's new.bin");
}

#[tokio::test]
async fn an_edit_to_a_file_from_before_lfs_shows_and_goes_into_lfs() {
    let scene = Scene::new(
        "first",
        "cd first; add early.bin; git lfs install --local > /dev/null; echo '*.bin filter=lfs -text' > .gitattributes
        git add .gitattributes; git commit -qm Attributes",
    );
    let work = scene.start("t-1").await;
    assert_eq!(work.sh("touch -t 202001010000 early.bin; git status --short"), "");
    assert_eq!(work.sh("echo mine >> early.bin; git stash -q; git stash pop -q; cat early.bin"), "early.bin\nmine");
    assert!(work.sh("git commit -qam Work; git show HEAD:early.bin").starts_with("version https://git-lfs"));
    work.sh("mv .git/lfs .git/away");
    assert!(scene.collect(&work).await.unwrap_err().to_string().contains("early.bin is an LFS pointer whose content"));
    work.sh("rm -rf .git/lfs; mv .git/away .git/lfs");
    scene.collect(&work).await.unwrap();
}

#[tokio::test]
async fn a_pointer_is_never_delivered_without_its_content() {
    let scene = scene();
    let work = scene.start("t-1").await;
    work.sh("add new.bin; for file in .git/lfs/objects/*/*/*; do rm $file; echo other > $file; done");
    assert!(scene.collect(&work).await.unwrap_err().to_string().contains("new.bin cannot be kept: it is not what"));
    work.sh("rm -r .git/lfs");
    assert!(scene.collect(&work).await.unwrap_err().to_string().contains("new.bin is an LFS pointer whose content"));
    assert_eq!(scene.operator("git branch --list 'concierge/*'"), "");
}

#[tokio::test]
async fn content_that_the_operator_has_needs_no_remote_and_other_content_is_named() {
    let mut scene = scene();
    sh(scene.folder.path(), "rm -r remote.git/lfs");
    let RepositoryError::Unusable(why) = scene.refusal("t-1").await else { panic!("it may come back") };
    assert!(why.english().contains("the LFS content of big.bin"), "{why:?}");
    sh(scene.folder.path(), "rm -rf remote.git");
    assert!(matches!(scene.refusal("t-1").await, RepositoryError::Unreachable(_)));

    scene.project.path = scene.folder.path().join("first").display().to_string();
    assert_eq!(
        scene.round_trip("t-1").await.sh("cat big.bin; git cat-file --filters HEAD~2:old.bin"),
        "big.bin\nold.bin"
    );
}

#[tokio::test]
async fn content_is_screened_like_any_other_file_and_whatever_its_size() {
    let mut scene = scene();
    scene.operator("echo .env > .git/info/exclude; echo private > .env");
    scene.project.copy = vec![".env".into()];
    let work = scene.start("t-1").await;
    work.sh(&format!(
        "echo {SECRET} > key.bin; cp .env env.bin; {{ head -c 17000000 /dev/zero; echo {SECRET}; }} > long; add plain.bin"
    ));
    let secret = Contraband::ConfiguredSecret;
    let expected = [("env.bin".into(), Contraband::CopiedFile), ("key.bin".into(), secret), ("long".into(), secret)];
    assert_eq!(scene.withheld(&work).await, expected);
    assert_eq!(scene.operator(&format!("grep -rl -e {SECRET} -e private .git/lfs || :")), "");
}
