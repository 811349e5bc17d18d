//! Which of a Ticket's files and commits are its result.

use std::collections::BTreeSet;

use concierge_ports::records::checkout::{Checkout, FOR_OPERATOR};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::report::Report;
use concierge_ports::records::ticket::{Status, Ticket};

use crate::limits;

/// The name of the Ticket's whole directory.
const ALL: &str = ".";

pub struct Selection {
    /// The files and folders to read. Earlier ones are stored first when the result's size limit is near.
    pub names: Vec<String>,
    /// The names in the latest report's evidence. One of these is listed even if it is missing, and any other missing
    /// name is not.
    promised: BTreeSet<String>,
}

impl Selection {
    /// `reports` are oldest first.
    pub fn of(ticket: &Ticket, reports: &[Report], directory: &str) -> Self {
        let named = |report: &Report| report.evidence.iter().map(|name| relative(name, directory)).collect::<Vec<_>>();
        let mut seen = BTreeSet::new();
        let all = reports.iter().rev().flat_map(named).filter(|name| seen.insert(name.clone()));
        let mut names: Vec<_> = all.take(limits::RESULT_FILES).collect();
        let promised: BTreeSet<_> = reports.last().map(named).unwrap_or_default().into_iter().collect();
        if ticket.state.checkout.is_some() {
            names.push(FOR_OPERATOR.into());
        } else if promised.is_empty() || ticket.status() != Status::Done {
            // Nobody has said which files matter, and there is no diff to show them.
            names.push(ALL.into());
        }
        Self { names, promised }
    }

    pub fn is_promised(&self, path: &str) -> bool {
        self.promised.contains(path)
    }

    pub fn promised(&self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| self.is_promised(name))
    }
}

/// A path as a result lists it, however a worker or a reader has written it.
pub fn relative(name: &str, directory: &str) -> String {
    let inside = name.strip_prefix(directory).and_then(|rest| rest.strip_prefix(['/', '\\']));
    let (name, is_windows) = (inside.unwrap_or(name), directory.contains('\\'));
    let parts = name.split(|letter| letter == '/' || is_windows && letter == '\\');
    let parts: Vec<_> = parts.filter(|part| !["", ALL].contains(part)).collect();
    match (name.starts_with('/'), parts.join("/")) {
        (true, path) => format!("/{path}"),
        (false, path) if path.is_empty() => ALL.into(),
        (false, path) => path,
    }
}

/// Whether the path is that file, or lies in that folder.
pub fn is_within(path: &str, place: &str) -> bool {
    place == ALL || path.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The latest commit that is known to be in the project's repository.
pub fn last_commit(checkout: &Checkout) -> Option<&CommitId> {
    checkout.unchecked.as_ref().or(checkout.result.as_ref().map(|result| &result.commit))
}

/// The commits after which the Ticket's own change begins: those of the results that it builds on, and the base's.
pub fn bases(checkout: &Checkout) -> Vec<CommitId> {
    let Some(base) = &checkout.base else { return Vec::new() };
    let built_on = checkout.builds_on.iter().filter_map(|earlier| earlier.commit.as_ref());
    built_on.chain([&base.commit]).cloned().collect()
}

/// The commit of the revision before the one that the Ticket makes.
pub fn previous_revision(ticket: &Ticket) -> Option<&CommitId> {
    match (&ticket.state.revises, &ticket.state.resolves) {
        (Some(revises), _) => revises.revisions.last().map(|revision| &revision.commit),
        (None, Some(_)) => ticket.state.checkout.as_ref()?.from.as_ref()?.commit.as_ref(),
        (None, None) => None,
    }
}

/// The commits that the check may have run on, the latest first.
pub fn checked_commits<'a>(checkout: &'a Checkout, head: Option<&'a CommitId>) -> impl Iterator<Item = &'a CommitId> {
    let passed = checkout.result.as_ref().map(|result| &result.commit);
    let failed = checkout.checks.failed.as_ref().filter(|_| !checkout.is_all_collected);
    [head, failed, passed].into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_has_one_spelling() {
        for name in ["out/a.md", "./out//a.md", "/state/t-1/out/./a.md", "out/a.md/"] {
            assert_eq!(relative(name, "/state/t-1"), "out/a.md");
        }
        assert_eq!(relative("/state/t-12/a.md", "/state/t-1"), "/state/t-12/a.md");
        assert_eq!(relative(r"C:\state\t-1\out\a.md", r"C:\state\t-1"), "out/a.md");
        assert_eq!(relative("./", "/state/t-1"), ".");
    }
}
