//! An operator who rewrites the base: what a landing adds to the base is what its diff showed (invariant 16).

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::outbound::landings::Sides;
use concierge_ports::records::ids::CommitId;

/// For each commit, the commits of a base that are in its history. A diff shows none of those.
#[derive(Default)]
pub struct Ancestry(BTreeMap<CommitId, BTreeSet<CommitId>>);

impl Ancestry {
    pub fn of(&self, commit: &str) -> BTreeSet<CommitId> {
        self.0.get(&commit.into()).cloned().unwrap_or_else(|| [commit.into()].into())
    }

    fn of_all<'a>(&self, commits: impl IntoIterator<Item = &'a CommitId>) -> BTreeSet<CommitId> {
        commits.into_iter().flat_map(|commit| self.of(commit)).collect()
    }

    /// The base gets a commit after `tip`, or in its place.
    pub fn base_moved(&mut self, tip: &str, commit: &str, is_amended: bool) {
        let earlier = self.of(tip).into_iter().filter(|earlier| !is_amended || earlier != tip);
        self.0.insert(commit.into(), earlier.chain([commit.into()]).collect());
    }

    pub fn collected(&mut self, commit: &str, from_bases: BTreeSet<CommitId>) {
        self.0.entry(commit.into()).or_insert(from_bases);
    }

    pub fn dropped(&self, tip: &str, result: &str, former: &[CommitId]) -> Vec<CommitId> {
        (&(&self.of(result) & &self.of_all(former)) - &self.of(tip)).into_iter().collect()
    }

    /// A merge brings all of the result's history that neither the base has, nor a commit that it is said to have.
    pub fn check_landing(&self, sides: &Sides) {
        let unseen = &self.of(&sides.result) - &self.of_all(sides.left_out().chain([&sides.tip]));
        assert!(unseen.is_empty(), "invariant 16: {} has brought back {unseen:?}", sides.result);
    }
}
