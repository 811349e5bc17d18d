//! Noticing the results that somebody else has merged.

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::forge::PullRequestState;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::checkout::Base;
use concierge_ports::records::ids::{CommitId, ThreadKey, TicketId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::ClosureOutcome;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::concierge::agenda::{Agenda, Job, Work};
use crate::concierge::{Concierge, retrying};
use crate::landing::record;
use crate::projects::cases::history::History;
use crate::projects::project;

const INTERVAL: Duration = Duration::from_secs(30);

/// The commit of each base that has been looked up, by its project and its name.
type Tips = BTreeMap<(String, String), CommitId>;

/// A host's last look.
#[derive(Default, Serialize, Deserialize)]
struct Look {
    at: Timestamp,
    /// The base's commit that did not have each result.
    seen: BTreeMap<TicketId, CommitId>,
}

enum Finding {
    Nothing,
    NotIn(CommitId),
    Landed { commit: Option<CommitId>, how: Why, history: History },
    Closed,
}

impl Concierge {
    fn look_key(&self) -> String {
        format!("bases:{}", self.settings.host)
    }

    async fn last_look(&self) -> Result<Look, Error> {
        let stored = self.store().remembered(&self.look_key()).await?;
        Ok(stored.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    pub(crate) async fn due_look_at_bases(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        for state in record::UNLANDED {
            if !self.store().tickets(TicketQuery::Landing(state), 1).await?.is_empty() {
                let (last, now) = (self.last_look().await?.at, self.ports.clock.now());
                if (last..last + INTERVAL).contains(&now) {
                    agenda.next = Some(last + INTERVAL);
                } else {
                    agenda.jobs.push(Job::new("bases", last.0, Work::LookAtBases));
                }
                break;
            }
        }
        Ok(agenda)
    }

    /// Marks as landed what was merged by hand.
    pub(crate) async fn look_at_bases(&self) -> Result<(), Error> {
        let mut unlanded = Vec::new();
        for state in record::UNLANDED {
            unlanded.extend(self.store().tickets(TicketQuery::Landing(state), u32::MAX).await?);
        }
        if unlanded.is_empty() {
            return Ok(());
        }
        // The latest first, so that one notice names those that it has brought along.
        unlanded.sort_by_key(|ticket| ticket.ended_at());
        let (last, mut seen, mut tips) = (self.last_look().await?, BTreeMap::new(), Tips::new());
        for ticket in unlanded.iter().rev() {
            match self.look_for(ticket, last.seen.get(&ticket.id), &mut tips).await {
                Ok(Finding::NotIn(tip)) => drop(seen.insert(ticket.id.clone(), tip)),
                Err(RepositoryError::Store(why)) => return Err(Error::Unavailable(why)),
                // A repository that cannot be read is looked at again, and a `land` would say what is wrong.
                Ok(Finding::Nothing) | Err(_) => {}
                Ok(finding) => retrying(|| self.record_finding(ticket, &finding)).await?,
            }
        }
        let mut draft = self.draft();
        draft.remember(self.look_key(), json!(Look { at: draft.now, seen }).to_string());
        self.commit(draft).await
    }

    async fn look_for(
        &self,
        ticket: &Ticket,
        seen: Option<&CommitId>,
        tips: &mut Tips,
    ) -> Result<Finding, RepositoryError> {
        let Some(landing) = &ticket.state.landing else { return Ok(Finding::Nothing) };
        let is_waiting = landing.entry().is_none();
        if let Some(opened) = ticket.state.checkout.as_ref().and_then(|checkout| checkout.pull_request.as_ref()) {
            let end = self.store().remembered(&record::end_key(&opened.thread)).await.map_err(Error::from)?;
            return Ok(match end.and_then(|end| end.parse().ok()).filter(|_| is_waiting) {
                Some(ClosureOutcome::Merged) => {
                    let history = self.history_of(&self.author_of(ticket).await?, None).await?;
                    Finding::Landed {
                        commit: self.merge_commit(ticket, &opened.thread).await,
                        how: why::pull_request_merged(),
                        history,
                    }
                }
                Some(ClosureOutcome::Closed) => Finding::Closed,
                None => Finding::Nothing,
            });
        }
        // One in the queue finds out in its turn.
        if landing.offer.host != self.settings.host || !is_waiting && landing.resolver().is_none() {
            return Ok(Finding::Nothing);
        }
        let (git, branch) = (&*self.ports.landings, record::base_name(ticket));
        let base = (project::name(ticket).unwrap_or_default().to_owned(), branch.to_owned());
        let tip = match tips.get(&base) {
            Some(tip) => tip.clone(),
            None => git.tip(self.landing_site(ticket)?, branch).await?,
        };
        tips.insert(base, tip.clone());
        if seen == Some(&tip) {
            return Ok(Finding::NotIn(tip));
        }
        let author = self.author_of(ticket).await?;
        let site = self.landing_site(&author)?;
        let result = git.result(site, &landing.offer.commit).await?;
        let history = self.history_of(&author, Some(&result)).await?;
        let sides = history.sides(git, site, Base { name: branch.into(), commit: tip.clone() }, result).await?;
        Ok(if git.is_merged(site, &sides).await? {
            Finding::Landed { commit: Some(tip), how: why::merged_by_hand(), history }
        } else {
            Finding::NotIn(tip)
        })
    }

    /// With it, later work can tell whether the base has kept the merge. It has landed, whether or not this is known.
    async fn merge_commit(&self, ticket: &Ticket, thread: &ThreadKey) -> Option<CommitId> {
        match self.pull_request_state(self.landing_site(ticket).ok()?, thread).await.ok()?? {
            PullRequestState::Merged { commit, .. } => commit,
            _ => None,
        }
    }

    async fn record_finding(&self, found: &Ticket, finding: &Finding) -> Result<(), Error> {
        let (mut ticket, mut draft) = (self.ticket(&found.id).await?, self.draft());
        match finding {
            _ if ticket.state.landing != found.state.landing || !record::is_unlanded(&ticket) => {}
            Finding::Landed { commit, how, history } => {
                let carried: Vec<_> = history.carried.iter().map(|each| each.id.clone()).collect();
                self.record_landing(&mut draft, &mut ticket, &carried, commit.as_ref(), None, Some(how)).await?;
            }
            // Its reviser is cancelled by the same end, and the result is looked at again after that.
            Finding::Closed if record::is_in(&ticket, LandingState::BeingRevised) => {}
            Finding::Closed => record::discard(&mut draft, &mut ticket, &why::pull_request_closed()),
            Finding::Nothing | Finding::NotIn(_) => {}
        }
        self.commit(draft).await
    }
}
