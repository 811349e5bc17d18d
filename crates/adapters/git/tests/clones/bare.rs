//! Bare repositories: a project, and our mirror of a submodule. `new_git` runs this with a git that refuses to find them.

use crate::submodules::nested;

#[tokio::test]
async fn a_ticket_starts_on_a_bare_project_with_a_submodule_that_the_operator_lacks() {
    let mut scene = nested("git clone -q --bare ../first ../bare.git");
    scene.project.path = scene.folder.path().join("bare.git").display().to_string();
    let work = scene.start("t-1").await;
    assert_eq!(work.sh("cat third*/lib/lib.txt third*/lib/deep/deep.txt"), "lib.txt\ndeep.txt");
    work.sh("add new");
    scene.collect(&work).await.unwrap();
    assert_eq!(scene.operator("git --git-dir=. rev-parse concierge/t-1"), work.head().as_str());
}
