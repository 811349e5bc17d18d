//! A git that fails has not said "no".

use concierge_ports::outbound::landings::Landings;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::CommitId;

use crate::Scene;

#[tokio::test]
async fn a_history_that_cannot_be_read_is_an_error_and_a_commit_that_is_gone_is_not() {
    let scene = Scene::new("first", "cd first; add c; add d");
    let work = scene.start("t-1").await;
    let (git, site) = (&scene.repositories, scene.site(&work));
    let [tip, root] = ["main", "main~3"].map(|name| CommitId::from(scene.operator(&format!("git rev-parse {name}"))));
    let gone = CommitId::from("1".repeat(40));
    assert!(git.contains(site, &tip, &root).await.unwrap());
    assert!(!git.contains(site, &root, &tip).await.unwrap());
    assert!(!git.contains(site, &tip, &gone).await.unwrap());
    assert!(matches!(git.tip(site, "absent").await, Err(RepositoryError::Unusable(_))));

    scene.operator("rm -f .git/objects/$(git rev-parse main~2 | sed 's|..|&/|')");
    assert!(matches!(git.contains(site, &tip, &root).await, Err(RepositoryError::Failed(_))));

    scene.operator("echo '[broken' >> .git/config");
    assert!(matches!(git.contains(site, &root, &tip).await, Err(RepositoryError::Failed(_))));
    assert!(matches!(git.tip(site, "main").await, Err(RepositoryError::Failed(_))));
    assert!(matches!(git.result(site, &tip).await, Err(RepositoryError::Failed(_))));
}
