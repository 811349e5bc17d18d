//! Storing the result of a Ticket that has ended. Unless it ended with a checked commit, its clone is asked first.

use crate::projects::cases::check::Withheld;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Why};

use crate::change::outbox;
use crate::concierge::{Concierge, retrying};
use crate::results::gathered::Gathered;
use crate::text;
use crate::ticket::ending;

/// What the clone of an unfinished Ticket holds.
#[derive(Default)]
struct CloneContents {
    /// Its last commit, which is now in the project's repository.
    head: Option<CommitId>,
    gaps: Vec<Why>,
}

impl Concierge {
    pub(crate) async fn store_result(&self, effect: &Effect, id: &TicketId) -> Result<(), Error> {
        let mut manifest = None;
        let mut retry_for = None;
        if !self.has_result(id).await? {
            let gathered = self.gather_with_clone(&self.ticket(id).await?).await?;
            retry_for = gathered.transient_failure.clone().filter(|_| effect.attempts < ending::RETRIES);
            if retry_for.is_none() {
                manifest = Some(self.store_parts(id, gathered).await?);
            }
        }
        retrying(|| async {
            let mut draft = self.draft();
            if !self.is_next(effect).await? {
                return Ok(());
            }
            match &retry_for {
                Some(why) => outbox::defer(&mut draft, effect, why),
                None => outbox::settle(&mut draft, effect),
            }
            if let Some(manifest) = &manifest {
                self.put_manifest(&mut draft, id, manifest).await?;
                self.offer_files(&mut draft, id, manifest).await?;
            }
            self.commit(draft).await
        })
        .await
    }

    async fn gather_with_clone(&self, ticket: &Ticket) -> Result<Gathered, Error> {
        let contents = self.clone_contents(ticket).await;
        let mut gathered =
            self.gather(ticket, contents.as_ref().ok().and_then(|contents| contents.head.as_ref())).await?;
        match contents {
            Ok(contents) => {
                for gap in contents.gaps {
                    gathered.add_gap(gap);
                }
            }
            Err(error) => gathered.add_transient_gap(why::clone_unreadable(error.why())),
        }
        Ok(gathered)
    }

    async fn clone_contents(&self, ticket: &Ticket) -> Result<CloneContents, RepositoryError> {
        let site = self.clone_site(ticket).ok().flatten();
        let Some(site) = site.filter(|site| site.checkout.is_set_up && !site.checkout.is_all_collected) else {
            return Ok(CloneContents::default());
        };
        let tree = self.ports.clones.work_tree(site).await?;
        let directory = self.directory_of(ticket);
        let mut contents = CloneContents::default();
        if !tree.uncommitted.is_empty() {
            let mut names = tree.uncommitted.join(", ");
            self.secret_finder(site.ticket).await?.scrub(&mut names);
            contents.gaps.push(why::only_in_directory(&directory, text::clip(&names, 600)));
        }
        if site.checkout.base.as_ref().is_some_and(|base| base.commit != tree.commit) {
            match self.screen_commits(site, Some(&tree.commit)).await? {
                Err(Withheld(why)) => contents.gaps.push(why::commits_stay_in(&directory, why)),
                Ok(()) => contents.head = Some(tree.commit),
            }
        }
        Ok(contents)
    }
}
