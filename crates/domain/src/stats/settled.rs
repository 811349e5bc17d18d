//! A result that has ended: how, when, and after how long.

use std::time::Duration;

use concierge_ports::inbound::stats::{ResultOutcome, StatsBy};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;

use crate::stats::family::{Family, Member, Role};

pub struct Settled<'a> {
    pub family: Family<'a>,
    /// The Ticket that has the outcome.
    pub last: &'a Ticket,
    pub outcome: ResultOutcome,
    pub at: Timestamp,
}

/// The member whose state is that of the whole result.
fn deciding<'a, 'b>(family: &'b Family<'a>) -> Option<&'b Member<'a>> {
    let newest_revision = |role| {
        let offered = family.with_role(role).filter(|member| member.ticket.state.landing.is_some());
        offered.max_by_key(|member| member.retries)
    };
    newest_revision(Role::Attempt).or_else(|| {
        let latest = family.with_role(Role::Attempt).find(|member| member.ticket.state.reopened_as.is_none())?;
        // A goal may have changed nothing but its other projects.
        newest_revision(Role::Part).filter(|_| latest.ticket.status() == Status::Done).or(Some(latest))
    })
}

fn ending(&Member { ticket, retries, .. }: &Member) -> Option<(ResultOutcome, Timestamp)> {
    let Some(landing) = &ticket.state.landing else {
        let outcome = match ticket.status() {
            Status::Done => ResultOutcome::NothingToLand,
            Status::Failed => ResultOutcome::Failed,
            Status::Cancelled => ResultOutcome::Cancelled,
            Status::Queued | Status::Running => return None,
        };
        return Some((outcome, ticket.ended_at()?));
    };
    let outcome = match landing.code() {
        LandingState::Landed if retries == 0 => ResultOutcome::FirstTry,
        LandingState::Landed => ResultOutcome::Revised,
        LandingState::Reverted => ResultOutcome::Reverted,
        LandingState::Discarded => ResultOutcome::Discarded,
        LandingState::Waiting | LandingState::Landing | LandingState::BeingRevised | LandingState::Revised => {
            return None;
        }
    };
    Some((outcome, landing.since))
}

impl<'a> Settled<'a> {
    /// Unset while the result is being worked on, or may yet land.
    pub fn of(family: Family<'a>) -> Option<Self> {
        let member = deciding(&family)?;
        let last = member.ticket;
        let (outcome, at) = ending(member)?;
        Some(Self { family, last, outcome, at })
    }

    pub fn tickets(&self) -> impl Iterator<Item = &'a Ticket> {
        self.family.members.iter().map(|member| member.ticket)
    }

    pub fn project(&self) -> Option<&String> {
        self.last.state.checkout.as_ref().map(|checkout| &checkout.project)
    }

    pub fn group(&self, by: StatsBy) -> Option<String> {
        match by {
            StatsBy::Model => self.models(),
            StatsBy::Project => self.project().cloned(),
            StatsBy::Source => self.family.first.source_origin.clone(),
        }
    }

    /// The models that have attempted it, in their order. Under the last one alone, a strong model would be charged
    /// for the failures of a cheap one.
    fn models(&self) -> Option<String> {
        let mut attempts = Vec::from_iter(self.family.with_role(Role::Attempt));
        attempts.sort_by_key(|member| member.retries);
        let states = attempts.iter().map(|member| &member.ticket.state);
        let mut names: Vec<_> =
            states.flat_map(|state| state.earlier_models.iter().chain(&state.model)).cloned().collect();
        names.dedup();
        (!names.is_empty()).then(|| names.join(","))
    }

    pub fn time_to_land(&self) -> Option<Duration> {
        self.outcome.is_landed().then(|| self.at.since(self.family.first.created_at))
    }

    /// How long any of its Tickets needed the operator before it landed. Waits that overlap count once.
    pub fn time_waited(&self) -> Option<Duration> {
        if !self.outcome.is_landed() {
            return None;
        }
        let mut waits = Vec::new();
        for ticket in self.tickets() {
            waits.extend(ticket.state.operator_waits.as_ref()?.until(self.at));
        }
        waits.sort();
        let mut waited = Duration::ZERO;
        let mut counted_until = self.family.first.created_at;
        for (start, end) in waits {
            waited += end.since(start.max(counted_until));
            counted_until = counted_until.max(end);
        }
        Some(waited)
    }
}
