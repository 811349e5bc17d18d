//! Gathering a result from a Ticket's directory and its project's repository. It needs no sandbox, so the CLI can too.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::gathering::{DiffLimits, FileLimits};
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::{Checkout, Project};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::life::Hold;
use concierge_ports::records::result::{LeftOut, ResultFile};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::limits;
use crate::results::gathered::Gathered;
use crate::results::selection::{self, Selection};
use crate::results::view::Place;

/// How many of the latest reports have their evidence kept.
const REPORTS: u32 = 100;
const FILES: FileLimits = FileLimits {
    file_bytes: limits::RESULT_FILE_BYTES,
    total_bytes: limits::RESULT_BYTES,
    files: limits::RESULT_FILES,
};
pub(super) const DIFF: DiffLimits =
    DiffLimits { bytes: limits::RESULT_DIFF_BYTES, commits: limits::RESULT_COMMITS, files: limits::RESULT_FILES };

impl Concierge {
    pub(crate) fn place_of(&self, ticket: &Ticket) -> Place {
        let other_host = ticket.host.as_ref().filter(|_| self.is_elsewhere(ticket)).map(ToString::to_string);
        let there = ticket.state.directory.clone().filter(|_| other_host.is_some());
        let directory = there.unwrap_or_else(|| self.ports.workspace.directory(&ticket.id));
        Place { ticket: ticket.id.clone(), directory, other_host }
    }

    /// `head` is its clone's last commit, if that was brought into the repository without the Ticket's row knowing.
    pub(crate) async fn gather(&self, ticket: &Ticket, head: Option<&CommitId>) -> Result<Gathered, Error> {
        let (place, reports) = (self.place_of(ticket), self.store().reports(&ticket.id, REPORTS).await?);
        let selection = Selection::of(ticket, &reports, &place.directory);
        let mut gathered = Gathered::new(self.known_secrets().await?);
        if let Some(host) = place.other_host.filter(|_| ticket.rounds > 0) {
            for path in selection.promised().cloned() {
                let file = ResultFile { path, bytes: None, kind: None, left_out: Some(LeftOut::Elsewhere) };
                gathered.add_file(file, Vec::new());
            }
            gathered.add_gap(why::result_on_other_host(host, &place.directory));
            return Ok(gathered);
        }
        self.gather_files(&mut gathered, ticket, &selection, &place.directory).await;
        if let Some(checkout) = &ticket.state.checkout {
            let so_far = checkout.so_far.as_ref().filter(|_| ticket.has(Hold::Answer));
            let head = head.or(so_far).or(selection::last_commit(checkout));
            let bases = selection::bases(checkout);
            if let Some(head) = head.filter(|head| !bases.is_empty() && !bases.contains(head)) {
                self.gather_changes(&mut gathered, checkout, &bases, head).await;
            }
            if let Some((previous, head)) = selection::previous_revision(ticket).zip(head) {
                self.gather_since_previous(&mut gathered, checkout, previous, head).await;
            }
            self.gather_check(&mut gathered, ticket, checkout, head).await;
        }
        Ok(gathered)
    }

    async fn gather_files(&self, gathered: &mut Gathered, ticket: &Ticket, selection: &Selection, directory: &str) {
        let found = self.ports.workspace.read_files(&ticket.id, &selection.names, FILES).await;
        gathered.manifest.has_unlisted_files = !found.as_ref().is_ok_and(|found| !found.has_more);
        let found = match found {
            Ok(found) => found,
            Err(error) => return gathered.add_transient_gap(why::result_files_unreadable(error.why())),
        };
        for (file, content) in found.files {
            if file.left_out != Some(LeftOut::Missing) || selection.is_promised(&file.path) {
                gathered.add_file(file, content);
            }
        }
        if found.has_more {
            gathered.add_gap(why::result_lists_too_many(FILES.files, directory));
        }
    }

    /// The project whose repository has the commits of that work.
    pub(super) fn project_for_diff(&self, checkout: &Checkout) -> Result<&Project, Why> {
        let found = self.settings.projects.iter().find(|(name, _)| name.eq_ignore_ascii_case(&checkout.project));
        found.map(|(_, project)| project).ok_or_else(|| why::no_diff_without_project(&checkout.project))
    }

    pub(super) async fn gather_changes(
        &self,
        gathered: &mut Gathered,
        checkout: &Checkout,
        bases: &[CommitId],
        head: &CommitId,
    ) {
        let project = match self.project_for_diff(checkout) {
            Ok(project) => project,
            Err(gap) => return gathered.add_gap(gap),
        };
        match self.ports.clones.history(project, bases, head, DIFF).await {
            Ok((changes, diff)) => gathered.add_changes(changes, diff),
            Err(RepositoryError::Unusable(why)) => gathered.add_gap(why::no_diff(why)),
            Err(error) => gathered.add_transient_gap(why::no_diff(error.why())),
        }
    }

    async fn gather_since_previous(
        &self,
        gathered: &mut Gathered,
        checkout: &Checkout,
        previous: &CommitId,
        head: &CommitId,
    ) {
        let Some(project) = self.project_for_diff(checkout).ok().filter(|_| previous != head) else { return };
        match self.ports.clones.diff_between(project, previous, head, DIFF).await {
            Ok((changes, diff)) => gathered.add_since_previous(changes, diff),
            Err(RepositoryError::Unusable(why)) => gathered.add_gap(why::no_comparison(why)),
            Err(error) => gathered.add_transient_gap(why::no_comparison(error.why())),
        }
    }

    async fn gather_check(
        &self,
        gathered: &mut Gathered,
        ticket: &Ticket,
        checkout: &Checkout,
        head: Option<&CommitId>,
    ) {
        for commit in selection::checked_commits(checkout, head) {
            let passed = checkout.result.as_ref().is_some_and(|result| result.checked && result.commit == *commit);
            match self.ports.checks.check_log(&ticket.id, commit, limits::RESULT_LOG_BYTES).await {
                Ok(Some(log)) => return gathered.add_check(commit, passed, log),
                Ok(None) if passed => return gathered.add_gap(why::check_log_not_kept()),
                Ok(None) => {}
                Err(error) => return gathered.add_transient_gap(why::check_log_unreadable(error.why())),
            }
        }
    }
}
