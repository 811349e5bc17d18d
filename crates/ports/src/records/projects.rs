//! A host's projects: those of its config, and those that the operator adds while the engine runs.

use std::collections::{BTreeMap, btree_map};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};
use std::{fmt, iter};

use crate::records::checkout::Project;

type ByName = BTreeMap<String, Project>;

/// Reads as a map of the latest version, which all its clones share. No version is ever changed or dropped, so a check
/// that has borrowed a project goes on with it while the operator changes that project.
#[derive(Clone, Default)]
pub struct Projects {
    configured: ByName,
    first: Arc<OnceLock<Version>>,
}

struct Version {
    revision: u64,
    all: ByName,
    for_steps: ByName,
    next: OnceLock<Box<Version>>,
}

impl Version {
    fn new(revision: u64, all: ByName) -> Self {
        let for_steps = all.iter().map(|(name, project)| (name.clone(), project.for_steps())).collect();
        Self { revision, all, for_steps, next: OnceLock::new() }
    }
}

impl Projects {
    fn latest(&self) -> &Version {
        let first = self.first.get_or_init(|| Version::new(0, self.configured.clone()));
        iter::successors(Some(first), |version| version.next.get().map(Box::as_ref)).last().unwrap_or(first)
    }

    /// Only the config's projects, in a value that shares nothing with this one.
    pub fn of_config(&self) -> Self {
        Self { configured: self.configured.clone(), first: Arc::default() }
    }

    /// Each project as a goal's steps see it.
    pub fn for_steps(&self) -> &ByName {
        &self.latest().for_steps
    }

    pub fn is_configured(&self, name: &str) -> bool {
        self.configured.keys().any(|known| known.eq_ignore_ascii_case(name))
    }

    /// The revision of the added projects that was taken last.
    pub fn revision(&self) -> u64 {
        self.latest().revision
    }

    /// Takes that revision of the added projects, unless a later one was taken. The config wins over them.
    pub fn take_added(&self, revision: u64, mut added: ByName) {
        added.retain(|name, _| !self.is_configured(name));
        added.extend(self.configured.clone());
        // Another thread may append first, so the end of the list is looked up again.
        loop {
            let latest = self.latest();
            if latest.revision >= revision {
                return;
            }
            latest.next.get_or_init(|| Box::new(Version::new(revision, added.clone())));
        }
    }
}

impl Deref for Projects {
    type Target = ByName;

    fn deref(&self) -> &ByName {
        &self.latest().all
    }
}

/// Changes the config's projects, and forgets the added ones.
impl DerefMut for Projects {
    fn deref_mut(&mut self) -> &mut ByName {
        self.first = Arc::default();
        &mut self.configured
    }
}

impl FromIterator<(String, Project)> for Projects {
    fn from_iter<I: IntoIterator<Item = (String, Project)>>(configured: I) -> Self {
        Self { configured: configured.into_iter().collect(), first: Arc::default() }
    }
}

impl<const N: usize> From<[(String, Project); N]> for Projects {
    fn from(configured: [(String, Project); N]) -> Self {
        configured.into_iter().collect()
    }
}

impl<'a> IntoIterator for &'a Projects {
    type Item = (&'a String, &'a Project);
    type IntoIter = btree_map::Iter<'a, String, Project>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Projects {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Projects {}

impl fmt::Debug for Projects {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(name: &str, path: &str) -> (String, Project) {
        (name.into(), Project { path: path.into(), ..Project::default() })
    }

    #[test]
    fn a_borrowed_project_outlives_a_change_and_an_older_revision_is_not_taken() {
        let projects = Projects::from([at("site", "/config")]);
        let shared = projects.clone();
        projects.take_added(1, [at("shop", "/first"), at("Site", "/added")].into());
        let borrowed = &shared["shop"];
        projects.take_added(3, [at("shop", "/third")].into());
        projects.take_added(2, [at("shop", "/second")].into());
        assert_eq!(borrowed.path, "/first");
        assert_eq!(shared, Projects::from([at("shop", "/third"), at("site", "/config")]));
        assert_eq!(shared.of_config().len(), 1);
    }
}
