//! Bringing a clone's files into the project's repository while its worker is in the middle of them.

use concierge_ports::outbound::checks::Withheld;

use super::*;

const AS_THE_WORKER_SEES_IT: &str = "git status --short --ignored; git log --all --format=%H%d; git reflog; git diff";

async fn so_far(scene: &Scene, work: &Work) -> Result<CommitId, Vec<Withheld>> {
    let secrets: SharedFinder = Arc::new(OneSecret);
    scene.repositories.screen_work_so_far(scene.site(work), &secrets).await.unwrap()
}

#[tokio::test]
async fn committed_staged_and_new_files_arrive_and_the_worker_sees_no_change() {
    let scene = Scene::new("first", "cd first; echo built > .gitignore; add c");
    let work = scene.start("t-1").await;
    assert_eq!(so_far(&scene, &work).await, Ok(work.head()));

    work.sh("add d; echo staged > a; git add a; echo later >> a; rm b; touch 'new file' built; git init -q nested");
    let before = work.sh(AS_THE_WORKER_SEES_IT);
    scene.repositories.stop_clone(&work.ticket).await.unwrap();
    let commit = so_far(&scene, &work).await.unwrap();
    scene.repositories.resume_clone(&work.ticket).await.unwrap();
    assert_eq!(work.sh(AS_THE_WORKER_SEES_IT), before);
    assert_eq!(scene.files_of(&commit), ".gitignore|a|c|d|new file|");
    assert_eq!(scene.operator(&format!("git show {commit}:a; git for-each-ref --contains {commit}")), "staged\nlater");
}

#[tokio::test]
async fn a_secret_in_a_file_that_is_not_committed_stays_in_the_clone() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    let object = work.sh(&format!("add c; echo {SECRET} > notes; git hash-object notes"));
    let expected = Withheld { file: Some("notes".into()), what: Contraband::ConfiguredSecret };
    assert_eq!(so_far(&scene, &work).await, Err(vec![expected]));
    assert_eq!(scene.operator(&format!("git cat-file -e {object} || echo absent")), "absent");
}
