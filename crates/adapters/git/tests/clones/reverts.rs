//! Taking a landed change off the base with no clone, and landing the same work again.

use concierge_ports::outbound::landings::{Advance, Combined, LandedChange, Landings, Reversal, Sides};
use concierge_ports::records::checkout::Base;
use concierge_ports::records::landing::LandAs;

use super::*;

const MESSAGE: &str = "Revert: It\n\nReverts: t-1";

/// The project has a file of 20 lines.
pub fn scene(land_as: LandAs) -> Scene {
    let mut scene = Scene::new("first", "cd first; seq 20 > list; git add -A; git commit -qm List");
    scene.project.land_as = land_as;
    scene
}

/// A script that commits a change to one line of that file.
pub fn edit(line: u32) -> String {
    format!("sed '{line}s/$/!/' list > new; mv new list; git commit -qam 'Edit {line}'")
}

impl Scene {
    pub fn main(&self) -> CommitId {
        self.operator("git rev-parse main").into()
    }

    pub async fn landed(&self, id: &str, script: &str) -> (Work, LandedChange) {
        let work = self.result(id, script).await;
        let from = self.main();
        assert_eq!(self.land(&work).await, Advance::Done);
        (work, LandedChange { bases: vec![from], to: self.main(), landed_at: Some(self.main()) })
    }

    /// A Ticket on the newest base, with no clone.
    fn reverter(&self) -> Work {
        let ticket = TicketId::from("t-revert");
        let base = Some(Base { name: "main".into(), commit: self.main() });
        let checkout = Checkout { branch: branch_of(&ticket), base, ..Checkout::default() };
        Work { directory: self.folder.path().join("st'ate $x/agent/t-revert"), ticket, checkout, claim: None }
    }

    async fn revert(&self, change: &LandedChange) -> Result<Reversal, RepositoryError> {
        self.repositories.revert(self.site(&self.reverter()), change, MESSAGE).await
    }

    /// Takes a revert through all that the merge queue does with it.
    pub async fn land_revert(&self, change: &LandedChange) {
        let Ok(Reversal::Made { commit, .. }) = self.revert(change).await else { panic!("no revert was made") };
        let work = self.reverter();
        let site = self.site(&work);
        let result = self.repositories.result(site, &commit).await.unwrap();
        let sides = Sides { branch: "main".into(), tip: self.main(), result, landed: Vec::new(), dropped: Vec::new() };
        assert!(!self.repositories.is_merged(site, &sides).await.unwrap());
        let Combined::Commit(top) = self.combine(&work, &sides).await else { panic!("it does not combine") };
        let secrets: SharedFinder = Arc::new(OneSecret);
        assert!(self.repositories.check(site, &top, CheckPlace::Tree, &secrets).await.unwrap().output.succeeded());
        assert_eq!(self.repositories.advance(site, &sides, &top).await.unwrap(), Advance::Done);
        assert!(!work.directory.exists());
    }
}

#[tokio::test]
async fn a_revert_is_one_commit_that_keeps_later_work_however_the_change_has_landed() {
    for land_as in [LandAs::Squash, LandAs::Merge, LandAs::Rebase] {
        let mut scene = scene(land_as);
        scene.project.check = Some("test ! -e a/inner".into());
        let (_, change) = scene.landed("t-1", &format!("{}; rm a; mkdir a; add a/inner", edit(3))).await;
        // The first attempt is made on an earlier base, as one that is killed would be.
        assert!(matches!(scene.revert(&change).await, Ok(Reversal::Made { .. })));
        scene.operator(&edit(15));

        let Ok(Reversal::Made { diffstat, .. }) = scene.revert(&change).await else { panic!("{land_as:?}") };
        assert!(diffstat.contains("3 files changed"), "{diffstat}");
        assert_eq!(scene.operator("git log --format=%B main..concierge/t-revert"), MESSAGE);
        scene.land_revert(&change).await;
        assert_eq!(scene.operator("git fsck --no-dangling; git status --short; cat a; grep ! list"), "a\n15!");
        assert!(matches!(scene.revert(&change).await, Ok(Reversal::NothingLeft)));
        assert_eq!(scene.operator("git branch --list '*revert'"), "");
    }
}

#[tokio::test]
async fn a_conflict_names_every_path_of_the_change_and_a_lost_commit_is_named() {
    let scene = scene(LandAs::Squash);
    let (_, change) = scene.landed("t-1", &format!("{}; add c", edit(3))).await;
    scene.operator(&edit(3));
    assert!(matches!(scene.revert(&change).await, Ok(Reversal::Conflict(paths)) if paths == ["c", "list"]));
    let lost = LandedChange { to: "1".repeat(40).into(), ..change };
    assert!(matches!(scene.revert(&lost).await, Err(RepositoryError::Unusable(why)) if why.english().contains("1111")));
}

#[tokio::test]
async fn only_the_own_change_of_a_result_that_was_merged_elsewhere_is_reverted() {
    let scene = scene(LandAs::Squash);
    let first = scene.main();
    let work = scene.result("t-1", "add c").await;
    scene.operator("add theirs");
    let bases = vec!["1".repeat(40).into(), first, scene.main()];
    work.sh("git pull -q --no-rebase --no-edit origin main; add d");
    scene.collect(&work).await.unwrap();
    scene.operator("add later; git merge -q --squash concierge/t-1; git commit -qm Squashed");
    scene.land_revert(&LandedChange { bases, to: work.head(), landed_at: Some(scene.main()) }).await;
    assert_eq!(scene.operator("echo *"), "a b later list theirs");
}

#[tokio::test]
async fn a_large_file_gets_its_earlier_content_back() {
    let mut scene = large_files::scene();
    let (_, change) = scene.landed("t-1", "echo changed > big.bin; add c").await;
    scene.project.check = Some("grep -x big.bin big.bin".into());
    scene.operator("rm -r .git/lfs/objects");
    scene.land_revert(&change).await;
}

#[tokio::test]
async fn reverted_work_does_not_count_as_merged_and_lands_again() {
    for land_as in [LandAs::Squash, LandAs::Merge, LandAs::Rebase] {
        let scene = scene(land_as);
        let (work, change) = scene.landed("t-1", "add c").await;
        scene.land_revert(&change).await;
        assert!(!scene.is_merged(&work).await, "{land_as:?}");

        let again = scene.result("t-2", "add c").await;
        assert!(!scene.is_merged(&again).await, "{land_as:?}");
        assert_eq!(scene.land(&work).await, Advance::Done, "{land_as:?}");
        assert_eq!(scene.operator("cat c"), "c");
        assert!(scene.is_merged(&work).await && scene.is_merged(&again).await, "{land_as:?}");
    }
}
