//! Removing the refs of landed work.

use concierge_ports::outbound::clones::{Clones, LandedWork};

use crate::Scene;

const OURS: &str = "git for-each-ref --format='%(refname)' refs/heads/concierge refs/concierge | xargs";

async fn spared(scene: &Scene, work: &LandedWork, remove: bool) -> Vec<String> {
    let refs = scene.repositories.left_refs(&scene.project, work, remove).await.unwrap();
    refs.into_iter().filter_map(|found| Some(found.spared?.english())).collect()
}

#[tokio::test]
async fn a_branch_goes_unless_the_operator_has_it_and_a_kept_commit_outlives_git_gc() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh("add c");
    scene.collect(&work).await.unwrap();
    let commit = work.head();
    let landed = LandedWork {
        ticket: "t-1".into(),
        goal_branch: None,
        commits: vec![commit.clone()],
        kept: Some(commit.clone()),
    };
    assert_eq!(spared(&scene, &landed, false).await, [""; 0]);
    assert_eq!(scene.operator(OURS), "refs/heads/concierge/t-1");

    scene.operator("git worktree add -q ../look concierge/t-1");
    assert_eq!(spared(&scene, &landed, true).await, ["it is checked out"]);
    scene.operator("(cd ../look; add mine); git worktree remove ../look");
    assert_eq!(spared(&scene, &landed, true).await, ["it has commits that have not landed"]);

    scene.operator(&format!(
        "git branch -f concierge/t-1 {commit}; git update-ref refs/concierge/unchecked/t-1 {commit}"
    ));
    assert_eq!(spared(&scene, &landed, true).await, [""; 0]);
    assert_eq!(scene.operator(OURS), "refs/concierge/landed/t-1");
    scene.operator(&format!("git reflog expire --expire=now --all; git gc -q --prune=now; git cat-file -e {commit}"));
}

#[tokio::test]
async fn a_goals_branch_and_its_base_go_together() {
    let scene = Scene::plain();
    scene.operator("git branch concierge/goal-g; git update-ref refs/concierge/goal-bases/concierge/goal-g main~");
    let goal = LandedWork { ticket: "g".into(), goal_branch: Some("concierge/goal-g".into()), ..LandedWork::default() };
    assert_eq!(spared(&scene, &goal, true).await, ["it has commits that have not landed"]);
    assert_eq!(scene.operator(OURS).split(' ').count(), 2);

    let commits = vec![scene.operator("git rev-parse main").into()];
    assert_eq!(spared(&scene, &LandedWork { commits, ..goal }, true).await, [""; 0]);
    assert_eq!(scene.operator(OURS), "");
}
