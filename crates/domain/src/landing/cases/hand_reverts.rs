//! Noticing the landed results that somebody has taken off the base.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::landings::Undoing;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::LandAs;
use concierge_ports::records::life::Status;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::change::result;
use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};
use crate::landing::record;
use crate::projects::{project, revert};
use crate::ticket::goal;

/// How many of the latest landed results are watched.
const WATCHED: u32 = 200;
/// For how long after the latest landing they are watched.
const WATCHED_FOR: Duration = Duration::from_hours(30 * 24);
/// A revert is most likely soon after a landing, and a look at a remote base costs a fetch. So the wait between two
/// looks is a tenth of the time since the latest landing, within these bounds.
const SHORTEST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_mins(30);

/// A host's last look.
#[derive(Default, Serialize, Deserialize)]
struct Look {
    at: Timestamp,
    /// For each result, the tip of its base at which it was last seen to be there.
    seen: BTreeMap<TicketId, CommitId>,
}

impl Concierge {
    fn revert_look_key(&self) -> String {
        format!("reverts:{}", self.settings.host)
    }

    async fn last_look_for_reverts(&self) -> Result<Look, Error> {
        let stored = self.store().remembered(&self.revert_look_key()).await?;
        Ok(stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    pub(super) async fn due_look_for_reverts(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        let landed_at = self.store().remembered(revert::LATEST_LANDING).await?;
        let Some(landed_at) = landed_at.and_then(|at| at.parse().ok()).map(Timestamp) else { return Ok(agenda) };
        let now = self.ports.clock.now();
        let last = Some(self.last_look_for_reverts().await?.at).filter(|last| *last <= now).unwrap_or_default();
        let age = last.since(landed_at);
        let due = last.max(landed_at.min(now)) + (age / 10).clamp(SHORTEST_WAIT, LONGEST_WAIT);
        match age < WATCHED_FOR {
            true if due <= now => agenda.jobs.push(Job::new("reverts", last.0, Work::LookForReverts)),
            true => agenda.next = Some(due),
            false => {}
        }
        Ok(agenda)
    }

    pub(crate) async fn look_for_reverts(&self) -> Result<(), Error> {
        let mut by_base = BTreeMap::<_, Vec<_>>::new();
        for ticket in self.store().tickets(TicketQuery::LatestLanded, WATCHED).await? {
            let is_here = ticket.state.landing.as_ref().is_some_and(|landing| landing.offer.host == self.settings.host);
            // Doing reverted work again looks like a revert of the revert, but does not bring the old result back.
            if is_here && !goal::is_step(&ticket) && ticket.state.resolves.is_none() && ticket.state.reverts.is_none() {
                let base = format!("{}:{}", project::name(&ticket).unwrap_or_default(), record::base_name(&ticket));
                by_base.entry(base).or_default().push(ticket);
            }
        }
        let mut seen = self.last_look_for_reverts().await?.seen;
        let watched: BTreeSet<_> = by_base.values().flatten().map(|ticket| &ticket.id).collect();
        seen.retain(|id, _| watched.contains(id));
        for landed in by_base.values() {
            // A repository that cannot be read is looked at again.
            if let Err(RepositoryError::Store(why)) = self.look_at_landed(landed, &mut seen).await {
                return Err(Error::Unavailable(why));
            }
        }
        let mut draft = self.draft();
        draft.remember(self.revert_look_key(), json!(Look { at: draft.now, seen }).to_string());
        self.commit(draft).await
    }

    /// Looks at the results of one base.
    async fn look_at_landed(
        &self,
        landed: &[Ticket],
        seen: &mut BTreeMap<TicketId, CommitId>,
    ) -> Result<(), RepositoryError> {
        let Some(latest) = landed.first() else { return Ok(()) };
        let (git, site, base) = (&self.ports.landings, self.landing_site(latest)?, record::base_name(latest));
        let tip = git.tip(site, base).await?;
        for ticket in landed {
            if self.revert_of(ticket).await?.is_some_and(|revert| {
                revert.status() == Status::Done && result::is_own_revert(&revert) && revert.state.landing.is_none()
            }) {
                let why = why::revert_has_nothing_left(&ticket.id);
                retrying(|| self.notice_reverted(&ticket.id, &why)).await?;
            }
        }
        let mut by_last_sight = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for ticket in landed.iter().filter(|ticket| seen.get(&ticket.id) != Some(&tip)) {
            if self.last_holder(ticket).await?.id == ticket.id
                && let Some(change) = revert::landed_change(ticket, &self.author_of(ticket).await?)
            {
                // A result of several commits may be reverted one commit at a time, over several looks.
                let is_one_commit = site.project.land_as == LandAs::Squash
                    && !ticket.state.checkout.as_ref().is_some_and(|it| it.keeps_commits);
                by_last_sight
                    .entry(seen.get(&ticket.id).filter(|_| is_one_commit).cloned())
                    .or_default()
                    .extend([(ticket, change)]);
            }
        }
        for (since, (holders, changes)) in by_last_sight {
            for (holder, undoing) in holders.into_iter().zip(git.undone(site, since.as_ref(), &tip, &changes).await?) {
                let why = match undoing {
                    None => {
                        seen.insert(holder.id.clone(), tip.clone());
                        continue;
                    }
                    Some(Undoing::Dropped) => why::dropped_from_base(base),
                    Some(Undoing::Reverted { commit, subject }) => {
                        why::reverted_by_hand(format!("{commit:.12}"), subject)
                    }
                };
                // The commit may be that of our own revert, which is about to record the operator's reason.
                if !self.is_being_reverted(holder).await? {
                    self.known_secrets().await?;
                    retrying(|| self.notice_reverted(&holder.id, &why)).await?;
                }
            }
        }
        Ok(())
    }

    async fn revert_of(&self, holder: &Ticket) -> Result<Option<Ticket>, Error> {
        match holder.state.landing.as_ref().and_then(|landing| landing.revert.as_ref()) {
            Some(id) => self.latest_attempt(id).await.map(Some),
            None => Ok(None),
        }
    }

    async fn is_being_reverted(&self, holder: &Ticket) -> Result<bool, Error> {
        let Some(revert) = self.revert_of(&self.ticket(&holder.id).await?).await? else { return Ok(false) };
        Ok(record::entry(&revert).is_some_and(|entry| entry.is_moving || record::has_pull_request(&revert)))
    }
}
