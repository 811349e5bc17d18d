//! Results that are put on top of each other, so that they can be checked together and land in one move.

use concierge_ports::outbound::landings::{Advance, Combined, Landings, Sides};
use concierge_ports::records::landing::LandAs;

use super::*;

impl Scene {
    async fn candidate(&self, work: &Work, sides: &Sides) -> CommitId {
        let Combined::Commit(commit) = self.combine(work, sides).await else { panic!("it does not combine") };
        commit
    }

    /// Puts each result on the one before, and returns the top.
    async fn stack(&self, results: &[Work]) -> CommitId {
        let mut top = self.sides(&results[0]).await.tip;
        for work in results {
            let sides = Sides { tip: top, ..self.sides(work).await };
            top = self.candidate(work, &sides).await;
            let versions = self.repositories.new_versions(self.site(work), &sides, &top).await.unwrap();
            let changed = self.repositories.changed_files(self.site(work), &sides).await.unwrap();
            let mut paths: Vec<_> = versions.into_iter().map(|version| version.path).collect();
            paths.dedup();
            assert_eq!(paths, changed);
        }
        top
    }

    /// Checks the top of the stack, and moves the base to it.
    async fn check_and_land(&self, results: &mut [Work], top: &CommitId) {
        let secrets: SharedFinder = Arc::new(OneSecret);
        results[0].claim = Some(top.clone());
        let site = self.site(&results[0]);
        let run = self.repositories.check(site, top, CheckPlace::Tree, &secrets).await.unwrap();
        assert!(run.output.succeeded(), "{run:?}");
        let sides = self.sides(&results[0]).await;
        assert_eq!(self.repositories.advance(site, &sides, top).await, Ok(Advance::Done));
    }
}

fn has_check_tree(work: &Work) -> bool {
    work.sh("ls ..").contains("check.")
}

#[tokio::test]
async fn results_that_change_different_files_are_stacked_without_a_check_tree() {
    for (land_as, commits) in [(LandAs::Squash, "2"), (LandAs::Merge, "2"), (LandAs::Rebase, "3")] {
        let mut scene = Scene::new("first", "cd first; mkdir old; add old/x");
        scene.project.land_as = land_as;
        let first = scene.result("t-1", "git mv a old/a; mkdir new; add new/one").await;
        let second = scene.result("t-2", "chmod +x b; add old/y; mkdir new; add new/two").await;
        let site = scene.site(&first);
        let sides = scene.sides(&first).await;
        let alone = scene.candidate(&first, &sides).await;
        let tree = scene.operator("git rev-parse concierge/t-1^{tree}");
        assert_eq!(scene.repositories.tree(site, &alone).await.unwrap(), tree);
        assert_eq!(scene.repositories.changed_files(site, &sides).await.unwrap(), ["a", "new/one", "old/a"]);

        let results = [first, second];
        let top = scene.stack(&results).await;
        assert!(!has_check_tree(&results[0]));
        assert_eq!(scene.operator(&format!("git rev-list --count --first-parent main..{top}")), commits);
        let merge = "git switch -q --detach concierge/t-1; git merge -q --no-edit concierge/t-2";
        assert_eq!(scene.operator(&format!("{merge}; git fsck --no-dangling; git diff HEAD {top}")), "");
    }
}

#[tokio::test]
async fn what_only_looks_independent_is_left_to_git_merge() {
    for (ours, theirs) in [
        ("git mv old new; git commit -qm Move", "add old/y"),
        ("git mv a c; git commit -qm Move", "git mv a d; git commit -qm Move"),
        ("add c", "mkdir c; add c/x"),
    ] {
        let scene = Scene::new("first", "cd first; mkdir old; add old/x");
        let work = scene.result("t-1", theirs).await;
        scene.operator(ours);
        let combined = scene.combine(&work, &scene.sides(&work).await).await;
        assert!(matches!(combined, Combined::Conflict(_)), "{ours}: {combined:?}");
    }
}

#[tokio::test]
async fn a_result_that_is_left_out_stays_out_on_an_unmoved_base() {
    let scene = Scene::plain();
    let work = scene.result("t-1", "add undone; add own").await;
    let sides = Sides { landed: vec![work.sh("git rev-parse HEAD~").into()], ..scene.sides(&work).await };
    assert_eq!(scene.land_with(&work, sides).await, Advance::Done);
    assert_eq!(scene.operator("echo *"), "a b own");
}

#[tokio::test]
async fn a_stack_lands_in_a_partial_and_sparse_project() {
    let mut scene = history::partial("--filter=blob:none --sparse");
    scene.operator("git sparse-checkout set --cone in; seq 9 > list; add in/y");
    scene.project.check = Some("test -e out/new; test -e in/new; grep -x first list; grep -x last list".into());
    let mut results = [
        scene.result("t-1", "echo last >> list; add in/new").await,
        scene.result("t-2", "{ echo first; seq 9; } > list; git commit -qam First").await,
        scene.result("t-3", "add c").await,
    ];
    let top = scene.stack(&results).await;
    let missing = format!("git rev-list --objects --no-walk --missing=print {top} | grep -c '^?'");
    assert_eq!(scene.operator(&missing), "1", "what lies outside is not fetched");

    let beyond = scene.result("t-4", "git sparse-checkout add out; add out/new").await;
    let top = scene.candidate(&beyond, &Sides { tip: top, ..scene.sides(&beyond).await }).await;
    scene.check_and_land(&mut results, &top).await;
    assert_eq!(scene.operator("git status --short; echo * in/*"), "a b c in list in/new in/x in/y");
}

#[tokio::test]
async fn a_stack_with_large_files_is_pushed_with_their_content() {
    let mut scene = large_files::scene();
    scene.project.push = true;
    scene.project.check = Some("grep -x one.bin one.bin; grep -x two.bin two.bin".into());
    let mut results = [scene.result("t-1", "add one.bin").await, scene.result("t-2", "add two.bin").await];
    let top = scene.stack(&results).await;
    scene.check_and_land(&mut results, &top).await;
    let colleague = "cd first; git pull -q --ff-only origin main; cat one.bin two.bin";
    assert_eq!(sh(scene.folder.path(), colleague), "one.bin\ntwo.bin");
}
