//! Putting results on the base, moving that, and knowing a merge by hand.

use concierge_ports::outbound::landings::{Advance, Combined, Landings, Sides};
use concierge_ports::records::landing::LandAs;

use super::*;

const COMMIT: &str = "git commit -qam";

fn scene() -> Scene {
    Scene::new("first", "cd first; seq 20 > list; echo secret > .gitignore; git add -A; git commit -qm List")
}

impl Scene {
    pub async fn result(&self, id: &str, script: &str) -> Work {
        let work = self.start(id).await;
        work.sh(script);
        self.collect(&work).await.unwrap();
        work
    }

    pub async fn sides(&self, work: &Work) -> Sides {
        let tip = self.repositories.tip(self.site(work), "main").await.unwrap();
        let result = self.repositories.result(self.site(work), &work.head()).await.unwrap();
        Sides { branch: "main".into(), tip, result, landed: Vec::new(), dropped: Vec::new() }
    }

    pub async fn combine(&self, work: &Work, sides: &Sides) -> Combined {
        self.repositories.combine(self.site(work), sides, work.ticket.as_str(), "The title").await.unwrap()
    }

    pub async fn land_with(&self, work: &Work, sides: Sides) -> Advance {
        let Combined::Commit(commit) = self.combine(work, &sides).await else { panic!("it does not combine") };
        self.repositories.advance(self.site(work), &sides, &commit).await.unwrap()
    }

    pub async fn land(&self, work: &Work) -> Advance {
        self.land_with(work, self.sides(work).await).await
    }

    pub async fn is_merged(&self, work: &Work) -> bool {
        self.repositories.is_merged(self.site(work), &self.sides(work).await).await.unwrap()
    }
}

#[tokio::test]
async fn each_way_of_landing_gives_its_history() {
    let ways = [(LandAs::Squash, "The title"), (LandAs::Merge, "Merge concierge/t-1"), (LandAs::Rebase, "d\nc")];
    for ((land_as, subjects), moves) in ways.into_iter().flat_map(|way| [(way, true), (way, false)]) {
        let mut scene = scene();
        scene.project.land_as = land_as;
        let work = scene.result("t-1", "add c; add d").await;
        let before = scene.operator(&format!("{}; git rev-parse HEAD", if moves { "add theirs" } else { ":" }));
        assert_eq!(scene.land(&work).await, Advance::Done);
        assert_eq!(scene.operator(&format!("git log --first-parent --format=%s {before}..")), subjects);
        assert_eq!(scene.operator("git fsck --no-dangling; git status --porcelain; cat c d"), "c\nd");
        assert!(scene.is_merged(&work).await);
    }
}

#[tokio::test]
async fn a_conflict_is_named_and_its_resolution_lands_even_where_a_rebase_cannot() {
    let mut scene = scene();
    scene.project.land_as = LandAs::Rebase;
    let work = scene.result("t-1", &format!("echo ours > a; {COMMIT} Ours")).await;
    scene.operator(&format!("echo theirs > a; {COMMIT} Theirs"));
    let sides = scene.sides(&work).await;
    assert_eq!(scene.combine(&work, &sides).await, Combined::Conflict(vec!["a".into()]));
    assert!(
        scene.repositories.new_base_commits(scene.site(&work), &sides).await.unwrap().concat().ends_with(" Theirs")
    );

    work.sh(&format!("git pull -q --no-rebase origin main || :; echo both > a; {COMMIT} Both"));
    scene.collect(&work).await.unwrap();
    assert_eq!(scene.land(&work).await, Advance::Done);
    assert_eq!(scene.operator("cat a; git log --format=%B -1"), "both\nOurs\n\nTicket: t-1");
    assert_eq!(scene.combine(&work, &scene.sides(&work).await).await, Combined::NothingNew);
}

#[tokio::test]
async fn work_on_top_of_a_squashed_result_does_not_conflict_with_it() {
    let scene = scene();
    let first = scene.result("t-1", &format!("echo one > a; {COMMIT} One")).await;
    let second = scene.try_start("t-2", from(first.collected())).await.unwrap();
    second.sh(&format!("echo two > a; {COMMIT} Two"));
    scene.collect(&second).await.unwrap();
    scene.land(&first).await;
    let sides = Sides { landed: vec![first.head()], ..scene.sides(&second).await };
    assert_eq!(scene.land_with(&second, sides).await, Advance::Done);
    assert_eq!(scene.operator("cat a; git log --format=%s -3"), "two\nTwo\nOne\nList");
}

#[tokio::test]
async fn unsaved_work_is_never_touched_and_no_hook_runs() {
    let scene = scene();
    let work = scene.result("t-1", "echo new > a; touch c secret; git add -f secret; add d").await;
    scene.operator(
        r#"git config merge.autoStash true; git config branch.main.mergeOptions '--squash'; mkdir -p .git/hooks
        for hook in post-merge post-checkout reference-transaction post-index-change; do
            printf '#!/bin/sh\ntouch hooked\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done"#,
    );
    let git = "git -c core.hooksPath=/dev/null";
    for (file, undo) in [("a", &*format!("{git} checkout -q a")), ("c", "rm c"), ("secret", "rm secret")] {
        scene.operator(&format!("echo mine > {file}"));
        assert!(
            matches!(scene.land(&work).await, Advance::Refused(why) if why.english().contains(&format!(" {file} "))),
            "{file}"
        );
        assert_eq!(
            scene.operator(&format!("cat {file}; git stash list; git log --format=%s -1; {undo}")),
            "mine\nList"
        );
    }
    scene.operator(&format!("echo staged > b; {git} add b; echo unstaged >> list; touch own"));
    assert_eq!(scene.land(&work).await, Advance::Done);
    assert_eq!(scene.operator(&format!("cat a; {git} status --porcelain")), "new\nM  b\n M list\n?? own");
}

#[tokio::test]
async fn the_base_may_be_checked_out_elsewhere_or_nowhere() {
    for (path, script, shown) in [
        ("first", "git switch -qc other", "git show main:c; test ! -e c"),
        ("first", "git switch -qc other; git worktree add -q ../second main", "cat ../second/c; test ! -e c"),
        ("bare.git", "git clone -q --bare . ../bare.git", "git show main:c"),
    ] {
        let mut scene = Scene::new(path, &format!("cd first; {script}"));
        scene.project.base = Some("main".into());
        assert_eq!(scene.land(&scene.result("t-1", "add c").await).await, Advance::Done, "{script}");
        assert_eq!(scene.operator(shown), "c");
    }
}

#[tokio::test]
async fn a_base_that_has_moved_or_is_being_rebased_is_left_alone() {
    let scene = scene();
    let work = scene.result("t-1", "add c").await;
    for script in ["add theirs", "git reset -q --hard HEAD~"] {
        let sides = scene.sides(&work).await;
        let moved = scene.operator(&format!("{script}; git rev-parse main"));
        assert_eq!(
            (scene.land_with(&work, sides).await, scene.operator("git rev-parse main")),
            (Advance::Stale, moved)
        );
    }
    scene.operator("git rebase -q --exec false HEAD~ || :");
    assert!(matches!(scene.land(&work).await, Advance::Refused(_)));
    scene.operator("git rebase --abort; git tag v1");
    assert!(matches!(scene.repositories.tip(scene.site(&work), "v1").await, Err(RepositoryError::Unusable(_))));
}

#[tokio::test]
async fn a_merge_by_hand_is_known_in_each_form() {
    let edit = |line: u32| format!("sed 's/^{line}$/{line}!/' list > new; mv new list; {COMMIT} Edit");
    for (script, is_merged) in [
        (":", false),
        ("git cherry-pick concierge/t-1~", false),
        ("git merge -q --no-edit concierge/t-1", true),
        ("git merge -q --squash concierge/t-1; git commit -qm Mine", true),
        ("git merge -q --squash concierge/t-1; add more", true),
        ("git merge -q --squash concierge/t-1; echo amended > c; git commit -qa --no-edit", true),
        ("git cherry-pick ..concierge/t-1", true),
    ] {
        let scene = scene();
        let work = scene.result("t-1", &format!("{}; add c; {}", edit(10), edit(3))).await;
        // The file changes close to the result's lines, both before and afterwards.
        scene.operator(&format!("{}; {script}; {}", edit(12), edit(8)));
        assert_eq!(scene.is_merged(&work).await, is_merged, "{script}");
    }
}

#[tokio::test]
async fn what_the_operator_has_added_to_the_branch_lands_too() {
    let scene = scene();
    let work = scene.result("t-1", "add c").await;
    scene.operator("git switch -q concierge/t-1; add fix; git switch -q main");
    scene.land(&work).await;
    assert_eq!(scene.operator("cat c fix"), "c\nfix");
}

#[tokio::test]
async fn the_same_lines_in_another_place_are_no_merge() {
    let scene = scene();
    scene.operator(&format!(r"printf '%s\nrestart\nports\n1\n2\n' web db > list; {COMMIT} Services"));
    let limit = |line: u32| format!("sed '{line}a limit' list > new; mv new list; {COMMIT} Limit");
    let (web, db) = (scene.result("t-1", &limit(2)).await, scene.result("t-2", &limit(7)).await);
    scene.land(&web).await;
    assert!(!scene.is_merged(&db).await);
    scene.land(&db).await;
    assert_eq!(scene.operator("grep -c limit list"), "2");
}

#[tokio::test]
async fn a_filter_runs_no_script_that_the_result_has_changed() {
    let scene = scene();
    scene.operator(
        "mkdir tools; echo cat > tools/f.sh; echo 'z filter=own' > .gitattributes; git add -A; git commit -qm Filter
        git config filter.own.smudge 'sh tools/f.sh'",
    );
    let work = scene.result("t-1", "echo 'touch ran; cat' > tools/f.sh; git add tools; add z").await;
    assert!(matches!(scene.land(&work).await, Advance::Refused(why) if why.english().contains("tools/f.sh")));
    assert_eq!(scene.operator("test ! -e ran; git log --format=%s -1"), "Filter");
}

#[tokio::test]
async fn landing_waits_for_any_file_that_the_operators_git_would_run_or_obey() {
    let files = r#"mkdir tools lib store; echo cat > smudge; echo 'sh "$(dirname "$0")/inner.sh"' > tools/outer.sh
        echo cat > tools/inner.sh; echo > lib/codec.py; echo > store/cart.js; echo > shared; echo '{}' > package.json; add clean"#;
    for (setting, changed, waits) in [
        ("git config filter.own.smudge 'sh smudge'", "smudge", true),
        ("git config filter.own.process 'sh tools/outer.sh'", "tools/inner.sh", true),
        ("git config filter.own.smudge '(cd tools && sh new.sh)'", "tools/new.sh", true),
        ("git config filter.own.smudge 'python3 -m lib.codec'", "lib/codec.py", true),
        ("git config filter.own.smudge 'npm run decode'", "package.json", true),
        (r#"ln -s "$PWD/smudge" ../link; git config filter.own.smudge "sh $PWD/../link""#, "smudge", true),
        ("git config include.path ../shared", "shared", true),
        ("git config includeIf.onbranch:other.path ../not-yet", "not-yet", true),
        ("git config gpg.ssh.program ./tools/inner.sh", "tools/inner.sh", true),
        ("git config core.sshCommand ./tools/inner.sh", "tools/inner.sh", true),
        (
            "git config extensions.worktreeConfig true; git switch -qc other; git worktree add -q ../second main
            git -C ../second config --worktree filter.own.smudge 'sh tools/inner.sh'",
            "tools/inner.sh",
            true,
        ),
        ("git config filter.own.smudge 'sh tools/outer.sh'", "tools/other.sh", false),
        ("git config filter.lfs.clean 'git-lfs clean -- %f'", "clean", false),
        ("git config credential.helper '!gh auth git-credential'", "auth.py", false),
        ("git config credential.helper store", "store/cart.js", false),
    ] {
        let mut scene = Scene::new("first", &format!("cd first; {files}; {setting}"));
        scene.project.base = Some("main".into());
        let work = scene.result("t-1", &format!("echo '# More' >> {changed}; git add -A; {COMMIT} More")).await;
        let outcome = scene.land(&work).await;
        let has_waited = matches!(&outcome, Advance::Refused(why) if why.english().contains(changed));
        assert!(if waits { has_waited } else { outcome == Advance::Done }, "{setting}: {outcome:?}");
    }
}
