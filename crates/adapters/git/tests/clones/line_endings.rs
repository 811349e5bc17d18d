//! Files that a fresh checkout already shows as changed, because their attributes came after their content.

use concierge_ports::outbound::clones::Clones;
use concierge_ports::outbound::landings::Advance;
use concierge_ports::records::landing::LandAs;

use crate::{Scene, Work};

const FILES: &str = "start.bat mixed.bat unix.sh id.c shout.txt";

fn scene() -> Scene {
    Scene::new(
        "first",
        r#"cd first; printf 'one\r\ntwo\r\n' | tee start.bat > unix.sh; printf 'one\r\ntwo\n' > mixed.bat
        echo '$Id: old $' > id.c; echo quiet > shout.txt; add c; git config filter.shout.clean 'tr a-z A-Z'
        printf '*.bat text eol=crlf\n*.sh eol=lf\n*.c ident\n*.txt filter=shout\n' > .gitattributes
        git add .gitattributes; git commit -qm Attributes; git checkout -q --detach"#,
    )
}

async fn start(scene: &mut Scene, id: &str) -> Work {
    scene.project.base = Some("main".into());
    let work = scene.start(id).await;
    scene.repositories.hide_setup_changes(scene.site(&work)).await.unwrap();
    work.sh(&format!("touch -t 202001010000 {FILES}"));
    work
}

fn committed(work: &Work, script: &str) -> String {
    work.sh(&format!("{script}; git add -A; git commit -qm Work; git show --format= --name-only | xargs"))
}

#[tokio::test]
async fn they_are_not_the_workers_change_until_it_changes_them() {
    for setup in [None, Some("true".into())] {
        let mut scene = scene();
        scene.project.setup = setup;
        let work = start(&mut scene, "t-1").await;
        assert_eq!(scene.uncommitted(&work).await, [""; 0]);
        assert_eq!(committed(&work, "touch new"), "new");
        assert_eq!(committed(&work, r"printf 'three\r\n' >> start.bat"), "start.bat");
        assert_eq!(work.sh("git show --format= --numstat"), "1\t0\tstart.bat");
        assert_eq!(committed(&work, "git adopt unix.sh"), "unix.sh");
        assert_eq!(work.sh("git show HEAD:unix.sh"), "one\ntwo");
        assert_eq!(scene.uncommitted(&work).await, [""; 0]);
    }
}

#[tokio::test]
async fn a_workers_edit_to_one_shows_and_outlasts_a_stash() {
    let mut scene = Scene::new(
        "first",
        r#"cd first; printf 'PNG\r\n\0' > logo.png; echo '$Id: old $' > id.c; echo quiet > shout.txt; add c
        git config filter.shout.clean 'tr a-z A-Z'
        printf '* text eol=lf\n*.c ident\n*.txt filter=shout\n' > .gitattributes
        git add .gitattributes; git commit -qm Attributes; git checkout -q --detach"#,
    );
    scene.project.base = Some("main".into());
    let work = scene.start("t-1").await;
    assert_eq!(work.sh("touch -t 202001010000 *; git status --short"), "");
    work.sh("echo mine | tee -a logo.png id.c shout.txt");
    assert_eq!(committed(&work, "git stash -q; git stash pop -q"), "id.c logo.png shout.txt");
    assert_eq!(work.sh("git show HEAD:shout.txt"), "QUIET\nMINE");
    assert_eq!(work.sh(r"git show HEAD:logo.png | tr '\r\0' RZ"), "PNGR\nZmine");
}

#[tokio::test]
async fn they_fail_no_check_and_stop_no_landing() {
    let mut scene = scene();
    scene.project.check = Some(format!("touch -t 202101010000 {FILES}; git diff --exit-code"));
    scene.project.land_as = LandAs::Rebase;
    let works = [start(&mut scene, "t-1").await, start(&mut scene, "t-2").await];
    for (work, script) in works.iter().zip(["touch new", r"printf 'three\r\n' >> start.bat"]) {
        committed(work, script);
        scene.collect(work).await.unwrap();
        let run = scene.check(work).await;
        assert!(run.output.succeeded() && run.rewritten.is_empty(), "{run:?}");
        assert_eq!(scene.land(work).await, Advance::Done);
    }
    assert_eq!(scene.operator("git diff --name-only HEAD main | xargs"), "new start.bat");
}

#[tokio::test]
async fn nor_are_those_whose_attributes_come_with_a_merge() {
    let scene = Scene::new("first", r"cd first; printf 'one\r\n' > start.bat; add c");
    let work = scene.start("t-1").await;
    scene.operator("echo '*.bat text eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm Attributes");
    work.sh("git pull -q origin main; touch -t 202001010000 start.bat");
    assert_eq!(scene.undeliverable(&work).await, "");
    assert_eq!(scene.uncommitted(&work).await, [""; 0]);
}
