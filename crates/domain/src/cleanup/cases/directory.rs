//! Whether an ended Ticket's directory may hold the only copy of something. In doubt, it stays.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::clones::LandedWork;
use concierge_ports::outbound::workspace::Extent;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::{Need, Status, Ticket};
use concierge_ports::why::{self, Why};

use crate::change::result;
use crate::concierge::Concierge;
use crate::projects::project;
use crate::results::unstored;
use crate::ticket::brief;

impl Concierge {
    /// Says why the directory stays, if it does. With `remove`, it is otherwise removed.
    pub(super) async fn collect_directory(
        &self,
        ticket: &Ticket,
        extent: &Extent,
        landed: Option<&LandedWork>,
        remove: bool,
    ) -> Result<Option<Why>, Error> {
        if let Some(why) = self.unsaved(ticket, extent, landed).await? {
            return Ok(Some(why));
        }
        if remove && let Err(error) = self.ensure_result_is_stored(ticket).await {
            return Err(Error::Unavailable(why::spared_unstored(error.why())));
        }
        let spared = self.unstored_content(ticket).await?;
        if remove && spared.is_none() {
            self.remove_directory(ticket).await?;
        }
        Ok(spared)
    }

    pub(super) async fn remove_directory(&self, ticket: &Ticket) -> Result<(), Error> {
        self.ports.workspace.remove(&ticket.id).await.map_err(|error| Error::Unavailable(error.why()))
    }

    /// Says what the directory holds that neither the Ticket's result nor its project's repository does.
    async fn unstored_content(&self, ticket: &Ticket) -> Result<Option<Why>, Error> {
        let manifest = match self.store().result(&ticket.id).await?.filter(|stored| !stored.manifest.is_stand_in) {
            Some(stored) => stored.manifest,
            None => self.gather(ticket, None).await?.manifest,
        };
        if unstored::has_unlisted(&manifest) {
            return Ok(Some(why::spared_unlisted()));
        }
        let named = unstored::files(&manifest);
        let gone = self.ports.workspace.missing(&ticket.id, &named).await?;
        if let Some(file) = named.iter().find(|file| !gone.contains(file)) {
            return Ok(Some(why::spared_only_copy(file)));
        }
        let Some(site) = self.clone_site(ticket).ok().flatten() else { return Ok(None) };
        let work = self.ports.clones.unsaved_work(site).await;
        let work = work.map_err(|error| Error::Unavailable(error.why()))?;
        Ok(work.map(why::spared_branch_inside))
    }

    /// Says why the directory may hold unsaved work. Git may not run there outside the sandbox, so this relies on the
    /// last `done`, on the stored result and on file times.
    async fn unsaved(
        &self,
        ticket: &Ticket,
        extent: &Extent,
        landed: Option<&LandedWork>,
    ) -> Result<Option<Why>, Error> {
        if ticket.needs.is_some_and(|need| need != Need::Result) {
            return Ok(Some(why::spared_failure()));
        }
        // Its worker is stopped a moment after a Ticket fails or is cancelled.
        let grace = Duration::from_secs(if ticket.status() == Status::Done { 0 } else { 15 });
        if ticket.ended_at().is_none_or(|ended_at| extent.changed_at > ended_at + grace) {
            return Ok(Some(why::spared_changed()));
        }
        let Some(checkout) = ticket.state.checkout.as_ref().filter(|_| brief::has_been_briefed(ticket)) else {
            return Ok(None);
        };
        let Some(result) = checkout.result.as_ref().filter(|_| checkout.is_all_collected) else {
            return Ok((!self.has_only_landed_work(ticket, landed).await?).then(why::spared_uncollected));
        };
        // The operator may well delete a branch that was squashed onto the base, or that they do not want.
        let is_decided = matches!(
            result::landing_state(ticket),
            Some(LandingState::Landed | LandingState::Reverted | LandingState::Discarded)
        );
        if is_decided || landed.is_some() || checkout.pull_request.is_some() {
            return Ok(None);
        }
        let is_kept = match project::named(&self.settings.projects, &checkout.project) {
            Ok((_, project)) => self.ports.clones.is_referenced(project, &result.commit).await,
            Err(_) => false,
        };
        Ok((!is_kept).then(why::spared_unreferenced))
    }

    /// Whether the clone of an unfinished attempt has nothing but commits that a later attempt has landed. The clone was
    /// read when its result was stored, and anything uncommitted or withheld is a gap in that result.
    async fn has_only_landed_work(&self, ticket: &Ticket, landed: Option<&LandedWork>) -> Result<bool, Error> {
        let Some((landed, stored)) = landed.zip(self.store().result(&ticket.id).await?) else { return Ok(false) };
        if stored.manifest.is_stand_in || !stored.manifest.gaps.is_empty() {
            return Ok(false);
        }
        let Some(changes) = stored.manifest.changes else { return Ok(true) };
        let Some(site) = self.clone_site(ticket).ok().flatten() else { return Ok(false) };
        for commit in &landed.commits {
            let contains = self.ports.landings.contains(site, commit, &changes.commit).await;
            if contains.map_err(|error| Error::Unavailable(error.why()))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
