//! Reading the files of `copy` for their secrets.

use concierge_git::copied_files::{in_project, in_working_copy};
use concierge_ports::outbound::secrets::CopiedFile;

use crate::Scene;

fn shown(files: std::io::Result<Vec<CopiedFile>>) -> Vec<String> {
    files.unwrap().into_iter().map(|file| format!("{} {}", file.path, String::from_utf8_lossy(&file.content))).collect()
}

#[tokio::test]
async fn they_are_read_in_the_project_and_in_a_clone_whatever_a_worker_has_put_there() {
    let mut scene = Scene::plain();
    scene.project.copy = vec!["*.env".into()];
    scene.operator("echo '*.env' > .gitignore; add c; head -c 300000 /dev/zero > large.env");
    scene.operator("printf 1 > a.env; printf 2 > b.env; printf 3 > c.env; printf 4 > d.env");
    let work = scene.start("t-1").await;
    scene.operator("printf 5 > a.env; rm d.env");
    work.sh(&format!("rm b.env c.env; mkfifo b.env; ln -s '{}/a' c.env", scene.project.path));

    assert_eq!(shown(in_project(&scene.project).await), ["a.env 5", "b.env 2", "c.env 3"]);
    assert_eq!(shown(in_working_copy(work.directory.clone()).await), ["a.env 1", "d.env 4"]);
    scene.operator("echo damaged > .git/index");
    assert_eq!(shown(in_project(&scene.project).await), ["a.env 5", "b.env 2", "c.env 3"], "the last list counts");
    work.remove();
    scene.project.path += "/gone";
    assert!(
        shown(in_working_copy(work.directory).await).is_empty() && shown(in_project(&scene.project).await).is_empty()
    );
}
