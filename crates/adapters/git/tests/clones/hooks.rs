//! No hook runs for our own git commands. With a git before 2.54, which has no hooks in its config, these tests cover
//! the hooks folder and the options that git is given. `new_git` runs them with a later one.

use concierge_ports::outbound::landings::Advance;
use concierge_ports::outbound::remotes::Remotes;
use concierge_ports::records::landing::LandAs;

use super::*;

/// `hook NAME COMMAND EVENT…` defines a hook in both ways. `$mark` notes that one has run.
const DEFINE: &str = r#"mark="touch $PWD/ran; :"
    hook() {
        name=$1 command=$2 folder=$(git rev-parse --git-path hooks); shift 2; mkdir -p "$folder"
        git config ${file:+--file "$file"} "hook.$name.command" "$command"
        for event; do
            git config ${file:+--file "$file"} --add "hook.$name.event" $event
            printf '#!/bin/sh\n%s\n' "$command" > "$folder/$event"; chmod +x "$folder/$event"
        done
    }
    usual='post-merge post-checkout post-index-change reference-transaction pre-push'"#;

fn define(scene: &Scene, script: &str) {
    sh(&scene.folder, &format!("{DEFINE}\n{script}; rm -f {}/ran", scene.folder.path().display()));
}

fn has_run(scene: &Scene) -> bool {
    scene.folder.path().join("ran").exists()
}

fn with_origin(clone: &str) -> Scene {
    let mut scene = Scene::new("mine", &format!("git clone -q {clone} first remote; git clone -q remote mine"));
    scene.project.push = true;
    scene
}

#[tokio::test]
async fn landing_runs_no_hook_wherever_it_is_defined() {
    let mut scene = Scene::new("first", "cd first; git switch -qc other; git worktree add -q ../second main");
    scene.project.base = Some("main".into());
    let work = scene.result("t-1", "echo 'z filter=spy' > .gitattributes; add z").await;
    define(
        &scene,
        r#"cd first; git config filter.spy.smudge 'git config "hook.on main.enabled"'
        hook 'a=b "c' "$mark" $usual
        git config includeIf.onbranch:main.path extra; file=.git/extra; hook 'on main' "$mark" $usual"#,
    );
    assert_eq!(scene.land(&work).await, Advance::Done);
    assert!(!has_run(&scene));
    assert_eq!(scene.operator("cat ../second/z"), "false", "the merge is told to switch it off");
}

#[tokio::test]
async fn a_hook_that_refuses_messages_binds_the_worker_and_not_our_merges() {
    for land_as in [LandAs::Merge, LandAs::Rebase] {
        let mut scene = Scene::plain();
        scene.project.land_as = land_as;
        let work = scene.result("t-1", "add c").await;
        scene.operator("add theirs");
        define(
            &scene,
            "cd first; hook lint 'echo Refused; false' commit-msg prepare-commit-msg pre-rebase post-checkout",
        );
        assert_eq!(scene.land(&work).await, Advance::Done);
        // A git that reads hooks from both the folder and the config runs this hook twice.
        let said = scene.start("t-2").await.fails("git commit -q --allow-empty -m Mine");
        assert_eq!(said.lines().next(), Some("Refused"));
    }
}

#[tokio::test]
async fn fetches_and_pushes_run_no_hook_but_the_remotes_own() {
    let scene = with_origin("--bare");
    let work = scene.result("t-1", "add c").await;
    sh(&scene.folder, "cd first; add newer; git push -q ../remote main");
    define(&scene, r#"(cd mine; hook own "$mark" $usual); cd remote; hook rule 'touch asked; :' pre-receive"#);
    // `new_git` gives us a config of the user's, which has a hook for this.
    scene.operator("touch ../remote/watched");
    scene.repositories.push(scene.site(&work), &work.head()).await.unwrap();
    assert_eq!(scene.land(&work).await, Advance::Done);
    assert!(!has_run(&scene));
    assert_eq!(sh(&scene.folder, "cd remote; test -e asked; test -e watched; git show main:c"), "c");
}

#[tokio::test]
async fn a_remote_that_checks_out_what_we_push_runs_none_of_it() {
    let scene = with_origin("");
    let (plain, script) = (scene.result("t-1", "add c").await, scene.result("t-2", "add filter.sh").await);
    define(
        &scene,
        r#"cd remote; git config receive.denyCurrentBranch updateInstead; git config filter.own.smudge 'sh filter.sh'
        hook deploy "$mark" post-receive post-update $usual"#,
    );
    assert_eq!(scene.land(&plain).await, Advance::Done);
    assert!(!has_run(&scene) && scene.folder.path().join("remote/c").exists());
    assert!(matches!(scene.land(&script).await, Advance::Refused(why) if why.english().contains("filter.sh")));
}

#[tokio::test]
async fn a_partial_clone_runs_no_hook_when_it_fetches_for_us() {
    let clone = r#"git -C first config uploadpack.allowFilter true
        git clone -q --no-checkout --filter=blob:none "file://$PWD/first" mine"#;
    let scene = Scene::new("mine", clone);
    define(&scene, r#"cd mine; hook own "$mark" reference-transaction"#);
    assert_eq!(scene.start("t-1").await.files(), "a b");
    assert!(!has_run(&scene));
}
