//! Landing on a base from which the operator has dropped commits.

use concierge_ports::outbound::landings::{Advance, Combined, Landings, Sides};
use concierge_ports::records::landing::LandAs;

use super::*;

const EVERYTHING: &str = "git log --format= --name-only main | sort -u | xargs";

impl Scene {
    async fn sides_now(&self, work: &Work) -> Sides {
        let (site, sides) = (self.site(work), self.sides(work).await);
        let former = [site.checkout.base.clone().unwrap().commit, "f".repeat(40).into()];
        Sides { dropped: self.repositories.dropped(site, &sides.tip, &sides.result, &former).await.unwrap(), ..sides }
    }
}

#[tokio::test]
async fn only_what_the_diff_showed_lands_however_the_base_was_rewritten() {
    let rewrites = [
        ("git reset -q --hard HEAD~2", "a b c d"),
        ("git rm -q leak; add other; git reset -q --soft HEAD~2; git commit -qm Amended", "a b c d kept other"),
        ("git reset -q --hard HEAD~2; add kept; add later", "a b c d kept later"),
        ("git switch -q --orphan new; add only; git branch -M main", "c d only"),
        ("add later", "a b c d kept later leak"),
    ];
    for ((rewrite, files), land_as) in
        rewrites.into_iter().flat_map(|it| [LandAs::Squash, LandAs::Merge, LandAs::Rebase].map(|way| (it, way)))
    {
        let mut scene = Scene::new("first", "cd first; add kept; add leak");
        scene.project.land_as = land_as;
        let work = scene.result("t-1", "add c; add d").await;
        scene.operator(rewrite);
        let sides = scene.sides_now(&work).await;
        assert!(!scene.repositories.is_merged(scene.site(&work), &sides).await.unwrap());
        assert_eq!(scene.land_with(&work, sides).await, Advance::Done);
        assert_eq!(scene.operator("git diff --name-only main@{1} main | xargs"), "c d", "{rewrite}, {land_as}");
        assert_eq!(scene.operator(EVERYTHING), files, "{rewrite}, {land_as}");
        assert!(scene.repositories.is_merged(scene.site(&work), &scene.sides_now(&work).await).await.unwrap());
    }
}

#[tokio::test]
async fn a_change_to_a_file_that_was_dropped_is_a_conflict() {
    let scene = Scene::new("first", "cd first; add leak");
    let work = scene.result("t-1", "echo more >> leak; git commit -qam More").await;
    scene.operator("git reset -q --hard HEAD~");
    assert_eq!(scene.combine(&work, &scene.sides_now(&work).await).await, Combined::Conflict(vec!["leak".into()]));
}

#[tokio::test]
async fn a_remote_that_is_wound_back_during_the_check_is_not_moved() {
    let mut scene = Scene::new(
        "second",
        "cd first; add leak; cd ..; git clone -q --bare first origin.git; git clone -q origin.git second",
    );
    scene.project.push = true;
    let work = scene.result("t-1", "add c").await;
    let sides = scene.sides_now(&work).await;
    scene.operator("git push -qf origin HEAD~:main");
    assert_eq!(scene.land_with(&work, sides).await, Advance::Stale);
    assert_eq!(scene.land_with(&work, scene.sides_now(&work).await).await, Advance::Done);
    assert_eq!(scene.operator(&format!("cd ../origin.git; {EVERYTHING}")), "a b c");
}

#[tokio::test]
async fn a_commit_that_the_worker_has_pulled_is_the_bases_even_after_it_was_dropped() {
    let scene = Scene::new("first", "cd first");
    let work = scene.start("t-1").await;
    let leak = scene.operator("add leak; git rev-parse HEAD");
    work.sh("add c; git pull -q --no-rebase --no-edit origin main");
    scene.operator("git reset -q --hard HEAD~");
    scene.collect(&work).await.unwrap();
    let pulled = async || scene.repositories.pulled_base(scene.site(&work), &work.head()).await.unwrap();
    assert_eq!(pulled().await, Some(leak.into()));

    scene.operator("git merge -q --ff-only concierge/t-1; git reset -q --hard ORIG_HEAD");
    assert_eq!(pulled().await, None, "a result that was only tried stays its Ticket's own change");
}
