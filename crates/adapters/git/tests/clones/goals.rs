//! A goal's branch, the steps that land on it, and the landing of the whole.

use concierge_ports::outbound::landings::{Advance, Combined, GoalTip, Landings, Sides};
use concierge_ports::records::landing::LandAs;

use super::*;

const GOAL: &str = "concierge/goal-g";

impl Scene {
    /// Makes the goal's branch at the base, and returns the planner's clone.
    async fn begin_goal(&self) -> Work {
        let planner = self.start("g").await;
        let start = GoalTip { commit: planner.head(), base: planner.head() };
        assert_eq!(self.repositories.goal_tip(self.site(&planner), GOAL).await, Ok(None));
        assert!(self.move_goal(&planner, None, &start).await);
        planner
    }

    async fn goal_tip(&self, work: &Work) -> GoalTip {
        self.repositories.goal_tip(self.site(work), GOAL).await.unwrap().unwrap()
    }

    async fn move_goal(&self, work: &Work, from: Option<&GoalTip>, to: &GoalTip) -> bool {
        self.repositories.move_goal_branch(self.site(work), GOAL, from, to).await.unwrap()
    }

    async fn start_step(&self, id: &str) -> Work {
        self.try_start(id, Checkout { asked_base: Some(GOAL.into()), ..Checkout::default() }).await.unwrap()
    }

    /// Lets the step add a file of its own name, and lands that on the goal's branch.
    async fn land_step(&self, step: &Work) {
        step.sh(&format!("add {}", step.ticket));
        self.collect(step).await.unwrap();
        let (site, result) = (self.site(step), step.head());
        let tip = self.repositories.tip(site, GOAL).await.unwrap();
        let former = Vec::from_iter(step.checkout.bases().cloned());
        let dropped = self.repositories.dropped(site, &tip, &result, &former).await.unwrap();
        let sides = Sides { branch: GOAL.into(), tip, result, landed: Vec::new(), dropped };
        assert_eq!(self.land_with(step, sides).await, Advance::Done);
    }
}

#[tokio::test]
async fn a_goals_branch_moves_only_from_where_it_was_seen_and_while_nobody_has_it_checked_out() {
    let scene = Scene::plain();
    let planner = scene.begin_goal().await;
    let start = scene.goal_tip(&planner).await;
    let earlier = CommitId::from(scene.operator("git rev-parse main~"));
    let earlier = GoalTip { commit: earlier.clone(), base: earlier };
    assert!(!scene.move_goal(&planner, None, &earlier).await);

    scene.land_step(&scene.start_step("one").await).await;
    let landed = scene.goal_tip(&planner).await;
    assert_eq!(
        landed,
        GoalTip { commit: scene.operator(&format!("git rev-parse {GOAL}")).into(), base: planner.head() }
    );
    assert!(!scene.move_goal(&planner, Some(&start), &earlier).await);
    scene.operator(&format!("git worktree add -q ../look {GOAL}"));
    assert!(!scene.move_goal(&planner, Some(&landed), &earlier).await);
    assert_eq!(scene.goal_tip(&planner).await, landed);

    scene.operator(&format!("git worktree remove ../look; git update-ref -d refs/concierge/goal-bases/{GOAL}"));
    assert_eq!(scene.goal_tip(&planner).await, landed);
    assert!(scene.move_goal(&planner, Some(&landed), &earlier).await);
    assert_eq!(scene.goal_tip(&planner).await, earlier);
}

#[tokio::test]
async fn a_step_lands_once_on_a_branch_that_was_rebased_under_it() {
    let scene = Scene::plain();
    let mut planner = scene.begin_goal().await;
    scene.land_step(&scene.start_step("one").await).await;
    let mut late = scene.start_step("late").await;
    scene.land_step(&scene.start_step("two").await).await;
    let before = scene.goal_tip(&planner).await;
    late.sh(&format!("git pull -q --ff-only origin {GOAL}"));
    let pulled = scene.repositories.pulled_base(scene.site(&late), &late.head()).await.unwrap();
    assert_eq!(pulled.as_ref(), Some(&before.commit));
    late.checkout.former_bases.extend(pulled);

    let base = CommitId::from(scene.operator("add moved; git rev-parse main"));
    planner.checkout.keeps_commits = true;
    let (tip, result) = (base.clone(), before.commit.clone());
    let sides = Sides { branch: "main".into(), tip, result, landed: Vec::new(), dropped: Vec::new() };
    let Combined::Commit(commit) = scene.combine(&planner, &sides).await else { panic!("it does not combine") };
    assert!(scene.move_goal(&planner, Some(&before), &GoalTip { commit, base }).await);

    scene.land_step(&late).await;
    let added = scene.operator(&format!("git log --reverse --format= --name-only {}..{GOAL}", before.base));
    assert_eq!(Vec::from_iter(added.split_whitespace()), ["moved", "one", "two", "late"]);
}

#[tokio::test]
async fn the_whole_is_cloned_in_the_planners_place_and_keeps_its_commits() {
    let resolve = "git pull -q --no-rebase origin main || :; echo both > two; git commit -qam Both";
    for (land_as, operator, worker, subjects) in [
        (LandAs::Squash, "add moved", ":", "two\none"),
        (LandAs::Merge, "add moved", ":", "Merge concierge/g"),
        (LandAs::Squash, "echo theirs > two; add moved", resolve, "Merge concierge/g"),
    ] {
        let mut scene = Scene::plain();
        let planner = scene.begin_goal().await;
        for step in ["one", "two"] {
            scene.land_step(&scene.start_step(step).await).await;
        }
        scene.project.land_as = land_as;
        let steps = Lineage { ticket: planner.ticket.clone(), commit: Some(scene.goal_tip(&planner).await.commit) };
        planner.remove();
        let whole = scene.try_start("g", Checkout { keeps_commits: true, ..from(steps) }).await.unwrap();
        let before = scene.operator(&format!("{operator}; git rev-parse main"));
        whole.sh(worker);
        scene.collect(&whole).await.unwrap();
        assert_eq!(scene.land(&whole).await, Advance::Done);
        assert_eq!(scene.operator(&format!("git log --first-parent --format=%s {before}..")), subjects);
        assert_eq!(scene.operator(&format!("git log --no-merges --format=%s {before}..")), "two\none");
    }
}

#[tokio::test]
async fn kept_commits_do_not_bring_back_what_the_base_has_dropped() {
    for land_as in [LandAs::Squash, LandAs::Merge] {
        let mut scene = Scene::new("first", "cd first; add leak");
        scene.project.land_as = land_as;
        let mut whole = scene.result("g", "add one; add two").await;
        whole.checkout.keeps_commits = true;
        let dropped = vec![scene.operator("git rev-parse main; git reset -q --hard main~").into()];
        let sides = Sides { dropped, ..scene.sides(&whole).await };
        assert_eq!(scene.land_with(&whole, sides).await, Advance::Done);
        assert_eq!(scene.operator("git log --format=%s; echo *"), "two\none\nb\na\na b one two");
    }
}
