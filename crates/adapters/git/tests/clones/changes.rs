//! The diff that a reviewer is given.

use concierge_ports::outbound::checks::Checks;
use concierge_ports::outbound::repositories::FileChange;

use crate::Scene;

async fn changes(script: &str) -> Vec<FileChange> {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    scene.operator("add later; git config diff.noprefix true; git config diff.external false");
    work.sh(&format!("{script}\ngit add -A; git commit -qm Work"));
    scene.collect(&work).await.unwrap();
    scene.repositories.changes(scene.site(&work), &work.head()).await.unwrap()
}

#[tokio::test]
async fn each_file_is_told_apart_whatever_it_holds_or_is_called() {
    let script =
        r"git mv a renamed; mkdir 'x b'; printf 'diff --git a/z b/z\n--\n\377\n' > 'x b/报告'; printf '\0' > image";
    let changes = changes(&format!("{script}; echo '* -diff' > .gitattributes")).await;
    let listed: Vec<_> = changes.iter().map(|it| (it.path.as_str(), it.added, it.removed, it.is_cut)).collect();
    assert_eq!(
        listed,
        [(".gitattributes", 1, 0, false), ("image", 0, 0, false), ("renamed", 0, 0, false), ("x b/报告", 3, 0, false)]
    );
    assert!(changes[1].patch.contains("Binary files") && changes[2].patch.contains("rename from a"));
}

#[tokio::test]
async fn large_files_are_cut_and_leave_room_for_a_small_one() {
    let many = "for n in $(seq 10 24); do seq $n 60000 > big$n; done; head -c 900000 /dev/zero | tr '\\0' + > line";
    let changes = changes(&format!("{many}; echo true > test.sh")).await;
    let (last, large) = changes.split_last().unwrap();
    assert!(large.iter().all(|change| change.is_cut) && last.patch.ends_with("+true\n") && !last.is_cut);
    assert_eq!((large.len(), large[0].added, large[15].added), (16, 59_991, 1));
    assert!(changes.iter().map(|change| change.patch.len()).sum::<usize>() < 2_300_000);
}
