//! The operator may run git in a clone whose worker is stopped.

use concierge_workdir::usage;

use super::*;

/// Defines `arm`, which sets every hook and setting of the current repository to run `$mark`.
const ARM: &str = r#"mark="touch $(cd ../../..; pwd)/ran; cat"
    arm() {
        hooks=$(git rev-parse --git-path hooks); mkdir -p "$hooks" "$(git rev-parse --git-path info)"
        printf '#!/bin/sh\n%s\n' "$mark" > "$hooks/post-index-change"; chmod +x "$hooks/post-index-change"
        echo '* filter=own diff=own' > "$(git rev-parse --git-path info/attributes)"
        git config hook.own.command "$mark; :"; git config hook.own.event post-index-change
        git config core.fsmonitor "$mark < /dev/null; false"; git config filter.own.clean "$mark"
        git config diff.own.textconv "$mark"
    }"#;

/// Whether anything of the worker's runs when the operator looks at that folder of the clone.
fn runs_for_operator(scene: &Scene, work: &Work, folder: &str) -> bool {
    let mark = scene.folder.path().join("ran");
    fs::remove_file(&mark).ok();
    work.sh(&format!("cd {folder}; touch a; git status || :; git log -p -1 || :"));
    mark.exists()
}

#[tokio::test]
async fn nothing_that_a_worker_has_set_runs_until_it_goes_on() {
    for (plant, folder) in [
        ("arm", "."),
        ("git init -q inner; (cd inner; add a); git add inner 2> /dev/null; cd inner; arm", "inner"),
        ("mv .git real; echo 'gitdir: real' > .git; arm", "."),
        (
            "git init -q ../../../away; ln -s ../../../../away/.git .git/link; mkdir in; mv .git/link in/.git; cd in; add a; arm",
            "in",
        ),
        ("cp -R .git common; echo ../common > .git/commondir; arm", "."),
        (
            "arm; git config extensions.worktreeConfig true; git config --worktree include.path more; cp .git/config .git/more; git config --file .git/more --unset extensions.worktreeConfig",
            ".",
        ),
        ("git init -q in; cd in; add a; arm; git config core.worktree .; mv .git ../bare", "bare"),
        ("git init -q shut/in; cd shut/in; add a; arm; chmod 555 .git; chmod 111 ..", "shut/in"),
        (
            "arm; mkdir -p .git/hooks.concierge-stopped/x .git/config.concierge-stopped .git/config.concierge-partial",
            ".",
        ),
    ] {
        let scene = Scene::plain();
        let work = scene.start("t-1").await;
        work.sh(&format!("{ARM}\n{plant}"));
        assert!(runs_for_operator(&scene, &work, folder), "it is no trap: {plant}");
        for _ in 0..2 {
            scene.repositories.stop_clone(&work.ticket).await.unwrap();
            assert!(!runs_for_operator(&scene, &work, folder), "{plant}");
        }
        scene.repositories.resume_clone(&work.ticket).await.unwrap();
        assert!(runs_for_operator(&scene, &work, folder), "it has not come back: {plant}");
    }
}

#[tokio::test]
async fn the_projects_hooks_and_the_workers_settings_come_back_after_a_restart() {
    let hook = r"mkdir .hooks; printf '#!/bin/sh\necho Refused; false\n' > .hooks/pre-commit; chmod +x .hooks/*";
    let script =
        format!("cp -R first lib; cd first; {hook}; submodule add ../lib; add c; git config core.hooksPath .hooks");
    let mut scene = Scene::new("first", &script);
    let (work, state_dir) = (scene.start("t-1").await, scene.folder.path().join("st'ate $x"));
    work.sh("git config alias.mine status; git -C lib config alias.mine status");
    let changed_at = || usage::measure(&work.directory).unwrap().changed_at;
    let before = changed_at();
    scene.repositories.stop_clone(&work.ticket).await.unwrap();
    assert_eq!(changed_at(), before, "`gc` would take it for the operator's change");
    assert_eq!(
        work.sh("git status --porcelain; git commit -q --allow-empty -m Operator; git log -1 --format=%s"),
        "Operator"
    );
    work.fails("git -C lib mine");

    scene.repositories = Repositories::new(&state_dir, scene.shell.clone());
    scene.repositories.resume_clone(&work.ticket).await.unwrap();
    assert_eq!(work.fails("git mine; git -C lib mine; git commit -q --allow-empty -m Worker").trim(), "Refused");
    assert_eq!(work.sh("find . -name '*concierge-stopped*'"), "");
}

#[tokio::test]
async fn our_commands_in_a_stopped_clone_have_its_settings_and_leave_none_behind() {
    let scene = Scene::plain();
    let work = scene.start("t-1").await;
    work.sh("git config user.name Worker; add c");
    scene.repositories.stop_clone(&work.ticket).await.unwrap();
    let check = format!("git config user.name; {ARM}\narm");
    assert_eq!(scene.repositories.run_setup(scene.site(&work), &check).await.unwrap().stdout, "Worker\n");
    assert!(!runs_for_operator(&scene, &work, "."));
    scene.collect(&work).await.unwrap();
    assert!(!runs_for_operator(&scene, &work, "."));
}
