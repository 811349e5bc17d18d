//! Landing by merging a pull request. The forge makes the commit, so the queue checks a merge with the same files.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::forge::{MergeAnswer, MergeRequest, Mergeability, PullRequestState};
use concierge_ports::outbound::landings::Sides;
use concierge_ports::outbound::repositories::RepositoryError;
use concierge_ports::records::channel::SendFailure;
use concierge_ports::records::checkout::PullRequest;
use concierge_ports::records::ids::{CommitId, TicketId};
use concierge_ports::records::landing::{Candidate, LandAs, LandingState};
use concierge_ports::records::log::LogKind;
use concierge_ports::why::{self, Why};

use crate::concierge::retrying;
use crate::landing::cases::attempt::{self, Attempt};
use crate::landing::cases::bisect;
use crate::landing::outcome::Outcome;
use crate::landing::{queue, record};
use crate::projects::lineage;

fn unanswered(failure: SendFailure) -> Outcome {
    match failure {
        SendFailure::Gone(why) => Outcome::GivenBack { why, is_stuck: true },
        SendFailure::Rejected(why) => Outcome::blocked(why::pull_request_unmergeable(why)),
        SendFailure::Later { why, .. } => Outcome::transient_failure(why::pull_request_unreachable(why)),
    }
}

impl Attempt<'_> {
    /// The result merged with the base, once that has passed the check. Or else what comes of the turn.
    async fn checked_candidate(&self, sides: &Sides) -> Result<Result<Candidate, Outcome>, RepositoryError> {
        let layer = match self.layer(sides.clone(), &self.core.contests(self.ticket).await?).await? {
            Ok(layer) => layer,
            Err(outcome) => return Ok(Err(outcome)),
        };
        let verified = bisect::verify(std::slice::from_ref(&layer)).await?;
        Ok(verified.obstacle.map_or(Ok(layer.candidate), Err))
    }

    fn time_in_queue(&self) -> Duration {
        self.core.ports.clock.now().since(self.landing.since)
    }

    pub async fn merge_pull_request(&self, opened: &PullRequest) -> Result<Outcome, RepositoryError> {
        let (kind, access) = self.core.forge(self.site).await?.map_err(RepositoryError::Failed)?;
        let unable = || RepositoryError::Unusable(why::source_cannot_merge());
        let kind = kind.forge().ok_or_else(unable)?;
        let Some(thread) = opened.thread.as_str().strip_prefix(&access.source.prefix()) else {
            return Err(RepositoryError::Unusable(why::pull_request_source_gone()));
        };
        let state = kind.pull_request_state(&access, thread).await;
        let (head, base, mergeability, can_rebase) = match state {
            Ok(PullRequestState::Open { mergeability: Mergeability::Queued, .. }) => {
                return Ok(Outcome::left_to_forge());
            }
            // Asking again would overrule whoever took it out, or run the queue's failing checks without end.
            Ok(PullRequestState::Open { dequeued_ago: Some(ago), .. }) if ago < self.time_in_queue() => {
                return Ok(Outcome::GivenBack { why: why::pull_request_dequeued(), is_stuck: true });
            }
            Ok(PullRequestState::Open { head, base, mergeability, can_rebase, .. }) => {
                (head, base, mergeability, can_rebase)
            }
            Ok(PullRequestState::Merged { commit, .. }) => {
                // An earlier turn may have merged it, and not lived to say so.
                return Ok(Outcome::found_landed(commit, (!self.entry.is_moving).then(why::pull_request_merged)));
            }
            Ok(PullRequestState::Closed) => return Ok(Outcome::Closed),
            // The forge's queue goes on while we cannot reach it, so a `discard` could still not be kept.
            Err(SendFailure::Later { .. }) if record::is_left_to_forge(self.ticket) => {
                return Ok(Outcome::left_to_forge());
            }
            Err(failure) => return Ok(unanswered(failure)),
        };
        if let Some(outcome) = self.other_work_on(opened, &head).await? {
            return Ok(outcome);
        }
        let own = record::base_name(self.ticket);
        if base != own {
            let why = why::pull_request_retargeted(&base, own);
            return Ok(Outcome::GivenBack { why, is_stuck: true });
        }
        // A token that may bypass the rules would not be refused.
        if let Mergeability::Forbidden(why) = &mergeability {
            return Ok(Outcome::pending(why.clone()));
        }
        let sides = self.sides(&base).await?;
        // The forge merges all of a branch, and we never push by force.
        if let Some(dropped) = sides.dropped.first() {
            let why = why::pull_request_has_dropped(dropped, &base);
            return Ok(Outcome::GivenBack { why, is_stuck: true });
        }
        let candidate = match self.checked_candidate(&sides).await? {
            Ok(candidate) => candidate,
            Err(outcome) => return Ok(outcome),
        };
        if self.git.tip(self.site, &base).await? != sides.tip || !attempt::may_move(&[(self, &candidate)]).await? {
            return Ok(Outcome::Again);
        }
        // The forge would merge an old revision that is in the branch. The candidate leaves that out, so it is pushed first.
        let mut needs_base = mergeability == Mergeability::NeedsBase;
        for landed in &self.history.superseding {
            needs_base |= !self.git.contains(self.site, &self.result, landed).await?;
        }
        if needs_base && candidate.commit != self.result {
            return self.push_base(opened, &sides, candidate).await;
        }
        // A check takes long enough for a review to have come, or for the rules to have changed their mind.
        if let Some(outcome) = self.other_work_on(opened, &head).await? {
            return Ok(outcome);
        }
        let state = kind.pull_request_state(&access, thread).await;
        match state {
            Ok(PullRequestState::Open { mergeability: Mergeability::Allowed, base: now, .. }) if now == base => {}
            Ok(_) => return Ok(Outcome::pending(why::pull_request_not_ready())),
            Err(failure) => return Ok(unanswered(failure)),
        }
        let method = self.site.project.land_as;
        let method = if method == LandAs::Rebase && !can_rebase { LandAs::Squash } else { method };
        Ok(match kind.merge_pull_request(&access, &MergeRequest { thread, head: &self.result, method }).await {
            Ok(MergeAnswer::Merged(commit)) => {
                Outcome::Landed { commit: Some(commit), from: Some(sides.tip), how: None }
            }
            Ok(MergeAnswer::Accepted) => Outcome::left_to_forge(),
            Ok(MergeAnswer::Refused(why)) => Outcome::pending(why::pull_request_forbidden(why)),
            Err(failure) => unanswered(failure),
        })
    }

    /// Only the commit that was checked is merged, and not while a worker is adding to it.
    async fn other_work_on(&self, opened: &PullRequest, head: &CommitId) -> Result<Option<Outcome>, RepositoryError> {
        let followers = self.core.store().followers(&opened.thread).await.map_err(Error::from)?;
        if let Some((open, _)) = followers.live.iter().find(|(open, _)| lineage::pushes_to(open, &opened.thread)) {
            return Ok(Some(Outcome::pending(why::pull_request_in_work(&open.id))));
        }
        if *head == self.result {
            return Ok(None);
        }
        if let Some(pushed) = self.landing.candidate.clone().filter(|candidate| candidate.commit == *head) {
            return self.adopt(opened, pushed).await.map(Some);
        }
        let is_known = |id: &TicketId| self.history.carried.iter().any(|known| known.id == *id);
        Ok(Some(match followers.thread.state.pushed_by.as_ref().filter(|id| !is_known(id)) {
            Some(later) => Outcome::GivenBack {
                why: why::pull_request_extended(later),
                is_stuck: !record::is_in(&self.core.ticket(later).await?, LandingState::Landing),
            },
            // It may also be that the forge has not seen our last push yet.
            None => Outcome::transient_failure(why::pull_request_at_other_commit(head)),
        }))
    }

    /// For a forge that merges only a branch which has the newest base.
    async fn push_base(
        &self,
        opened: &PullRequest,
        sides: &Sides,
        candidate: Candidate,
    ) -> Result<Outcome, RepositoryError> {
        let noted = self.core.change_ticket(&self.ticket.id, |draft, ticket| {
            if let Some(checkout) = &mut ticket.state.checkout {
                checkout.add_former_base(sides.tip.clone());
            }
            draft.save_quietly(ticket);
            Ok(())
        });
        noted.await?;
        self.core.ports.remotes.push(self.site, &candidate.commit).await?;
        let recipe = self.recipe(&Sides { result: candidate.commit.clone(), ..sides.clone() });
        self.adopt(opened, Candidate { recipe, ..candidate }).await
    }

    /// The pull request's new head is on offer from now on, and its check runs are followed.
    async fn adopt(&self, opened: &PullRequest, pushed: Candidate) -> Result<Outcome, RepositoryError> {
        let core = self.core;
        retrying(|| async {
            let (mut ticket, mut draft) = (core.ticket(&self.ticket.id).await?, core.draft());
            if queue::has_turn(&ticket, self.turn) {
                let mut thread = core.store().followers(&opened.thread).await?.thread;
                thread.state.head = Some(pushed.commit.clone());
                draft.save_thread(&mut thread);
                draft.log(LogKind::ProjectBaseMerged, &ticket.id, Why::quote(&pushed.commit));
                record::edit(&mut draft, &mut ticket, |landing| {
                    (landing.offer.commit, landing.candidate) = (pushed.commit.clone(), Some(pushed.clone()));
                });
                record::edit_entry(&mut draft, &mut ticket, |entry| entry.delay = None);
            }
            core.commit(draft).await
        })
        .await?;
        Ok(Outcome::pending(why::pull_request_updated()))
    }
}
