//! Noticing that a landed change has been taken off the base by hand.

use concierge_ports::outbound::landings::{LandedChange, Landings, Undoing};
use concierge_ports::records::landing::LandAs;

use super::reverts::{edit, scene};
use super::*;

const REVERT: &str = "git revert --no-edit";
const DROPPED: Option<&str> = Some("dropped");

impl Scene {
    /// Returns, for each change, the subject of the commit that reverts it, or [`DROPPED`].
    async fn undone(&self, work: &Work, since: Option<&CommitId>, changes: &[LandedChange]) -> Vec<Option<String>> {
        let found = self.repositories.undone(self.site(work), since, &self.main(), changes).await.unwrap();
        let describe = |undoing: Undoing| match undoing {
            Undoing::Dropped => "dropped".to_owned(),
            Undoing::Reverted { commit, subject } => {
                assert_eq!(self.operator(&format!("git log -1 --format=%s {commit}")), subject);
                subject
            }
        };
        found.into_iter().map(|undoing| undoing.map(describe)).collect()
    }

    /// Runs each script on the base as the change has left it. In a script, `$to` and `$from` name the change's ends.
    async fn assert_undone(&self, work: &Work, change: LandedChange, cases: &[(String, Option<&str>)]) {
        let LandedChange { bases, to, .. } = &change;
        for (script, expected) in cases {
            self.operator(&format!("to={to} from={}; git reset -q --hard $to; {script}", bases[0]));
            for since in [None, Some(&bases[0]), Some(to)] {
                let found = self.undone(work, since, std::slice::from_ref(&change)).await;
                assert_eq!(found[0].as_deref(), *expected, "{script}, since {since:?}");
            }
        }
    }
}

#[tokio::test]
async fn each_way_of_taking_a_change_back_is_known_and_other_work_is_not() {
    let scene = scene(LandAs::Squash);
    let (work, change) = scene.landed("t-1", &format!("{}; add c", edit(10))).await;
    let (nearby, same) = (edit(13), edit(10));
    let resolved =
        format!("{same}; {REVERT} $to || :; seq 20 | sed '10s/$/?/' > list; git add -A; git commit -q --no-edit");
    let inverse = "git diff -U1 $to $from | git apply --index; git commit -qm Back";
    let by_git = Some("Revert \"The title\"");
    let cases = [
        ("add other".to_owned(), None),
        (format!("{same}; git rm -q c; git commit -qm Tidy"), None),
        (format!("add other; {REVERT} HEAD"), None),
        (format!("{nearby}; {REVERT} $to; add other"), by_git),
        (resolved.clone(), by_git),
        (format!("{nearby}; {inverse}"), Some("Back")),
        (format!("{REVERT} $to; {REVERT} HEAD; {nearby}"), None),
        (format!("{resolved}; {REVERT} HEAD"), None),
        ("git reset -q --hard $from".to_owned(), DROPPED),
        (format!("git reset -q --hard $from; {nearby}"), DROPPED),
        (format!("git reset -q --hard $from; add other; git cherry-pick $to; {same}"), None),
        ("echo amended > c; git commit -qa --amend --no-edit".to_owned(), None),
    ];
    scene.assert_undone(&work, change, &cases).await;
}

#[tokio::test]
async fn a_merge_is_reverted_as_a_whole_and_a_line_of_commits_one_by_one() {
    let script = format!("{}; add c", edit(10));
    let merged = scene(LandAs::Merge);
    let (work, change) = merged.landed("t-1", &script).await;
    let cases = [(format!("{REVERT} -m 1 $to"), Some("Revert \"Merge concierge/t-1\""))];
    merged.assert_undone(&work, change, &cases).await;

    let rebased = scene(LandAs::Rebase);
    let (work, change) = rebased.landed("t-1", &script).await;
    let cases = [(format!("{REVERT} $to"), None), (format!("{REVERT} $from..$to"), Some("Revert \"Edit 10\""))];
    rebased.assert_undone(&work, change, &cases).await;
}

#[tokio::test]
async fn a_revert_counts_only_for_what_had_landed_before_it() {
    let scene = scene(LandAs::Squash);
    let (work, first) = scene.landed("t-1", "add c").await;
    scene.land_revert(&first).await;
    // The work is done again as a part of something larger, which a later commit edits.
    scene.operator("touch d; add c; echo more >> c; git commit -qam More");
    let again = LandedChange { landed_at: Some(scene.operator("git rev-parse HEAD~").into()), ..first.clone() };
    let lost = LandedChange { to: "1".repeat(40).into(), landed_at: Some("2".repeat(40).into()), ..first.clone() };
    assert_eq!(scene.undone(&work, None, &[first, again, lost]).await, [Some("Revert: It".to_owned()), None, None]);
}

#[tokio::test]
async fn one_of_many_changes_is_found() {
    let scene = scene(LandAs::Squash);
    let work = scene.start("t-1").await;
    let commits =
        scene.operator("git rev-parse HEAD; for each in $(seq 20); do add file$each; git rev-parse HEAD; done");
    let commits: Vec<CommitId> = commits.lines().map(Into::into).collect();
    let change = |pair: &[CommitId]| LandedChange {
        bases: vec![pair[0].clone()],
        to: pair[1].clone(),
        landed_at: Some(pair[1].clone()),
    };
    let changes: Vec<_> = commits.windows(2).map(change).collect();
    let mut expected = vec![None; changes.len()];
    assert_eq!(scene.undone(&work, None, &changes).await, expected);
    scene.operator(&format!("{REVERT} {}", changes[6].to));
    expected[6] = Some("Revert \"file7\"".to_owned());
    assert_eq!(scene.undone(&work, commits.last(), &changes).await, expected);
}
