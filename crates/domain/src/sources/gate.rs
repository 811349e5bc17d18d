//! The gate: code, and only code, decides who may start work.

use concierge_ports::outbound::source_kind::Scope;
use concierge_ports::records::address::NO_REPLY;
use concierge_ports::records::source::{AllowList, Listed};
use concierge_ports::records::trigger::{Nature, Thread, Trigger};
use concierge_ports::store::traits::Followers;

use crate::projects::lineage;

/// After this many messages from bots alone, a Thread is muted until a person writes.
pub const BOT_EXCHANGES: u32 = 5;
/// How many Tickets the reviews and failed checks of one pull request may open.
const FOLLOW_UPS: u32 = 5;
pub const THREAD_MUTED: &str = "thread_muted";
pub const FOLLOW_UP_LIMIT: &str = "follow_up_limit";

/// A Trigger that has passed the gate. Nothing else makes one, and nothing from outside starts work without one.
pub struct Admitted<'a> {
    trigger: &'a Trigger,
    addresses_us: bool,
    /// Set if the Trigger reports a problem with our own commit. Such an event has no author.
    problem: Option<PullRequestProblem>,
    /// Whether it is a review or a check on a pull request of ours on which nobody is working.
    is_follow_up: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PullRequestProblem {
    FailedCheck,
    Conflict,
}

impl<'a> Admitted<'a> {
    pub fn trigger(&self) -> &'a Trigger {
        self.trigger
    }

    pub fn problem(&self) -> Option<PullRequestProblem> {
        self.problem
    }

    pub fn is_follow_up(&self) -> bool {
        self.is_follow_up
    }

    pub fn addresses_us(&self) -> bool {
        self.addresses_us
    }
}

pub fn is_listed(list: &[Listed], actor: Option<&str>) -> bool {
    let actor = actor.unwrap_or_default().trim().to_lowercase();
    !actor.is_empty() && list.iter().any(|listed| listed.id.trim().to_lowercase() == actor)
}

/// An error is the code of the reason.
pub fn admit<'a>(
    list: &AllowList,
    scope: Scope,
    trigger: &'a Trigger,
    followers: &Followers,
) -> Result<Admitted<'a>, &'static str> {
    let state = &followers.thread.state;
    let addresses_us = trigger.addressed.is_some() || !followers.live.is_empty() || state.has_open_question;
    let is_listed = is_listed(if trigger.human { &list.allowed } else { &list.bots }, trigger.actor.as_deref());
    match scope {
        Scope::Out(reason) => Err(reason),
        _ if !is_listed && !trigger.human => Err("bot_not_listed"),
        Scope::All if !is_listed => Err("sender_not_allowlisted"),
        Scope::Mentions if !is_listed => Err("sender_not_allowed"),
        Scope::Mentions if !addresses_us => Err("not_addressed"),
        Scope::All | Scope::Mentions => Ok(Admitted { trigger, addresses_us, problem: None, is_follow_up: false }),
    }
}

/// Whether a withdrawal counts. It makes no [`Admitted`], so it can end work and never start any.
pub fn may_withdraw(list: &AllowList, scope: Scope, trigger: &Trigger, by_author: bool) -> Result<(), &'static str> {
    match scope {
        Scope::Out(reason) => Err(reason),
        _ if by_author
            || is_listed(if trigger.human { &list.allowed } else { &list.bots }, trigger.actor.as_deref()) =>
        {
            Ok(())
        }
        _ => Err("sender_not_allowlisted"),
    }
}

/// The gate for an event that has just arrived. It also keeps two bots, or a bot and a check, from going on for ever.
pub fn admit_new<'a>(
    list: &AllowList,
    scope: Scope,
    trigger: &'a Trigger,
    nature: &Nature,
    followers: &mut Followers,
) -> Result<Admitted<'a>, &'static str> {
    let mut admitted = match (nature, scope) {
        (Nature::FailedCheck { .. } | Nature::Conflict { .. }, Scope::Out(reason)) => Err(reason),
        (Nature::FailedCheck { commit } | Nature::Conflict { commit }, _)
            if followers.thread.watched && followers.thread.state.head.as_ref() == Some(commit) =>
        {
            let problem = if matches!(nature, Nature::Conflict { .. }) {
                PullRequestProblem::Conflict
            } else {
                PullRequestProblem::FailedCheck
            };
            Ok(Admitted { trigger, addresses_us: true, problem: Some(problem), is_follow_up: false })
        }
        (Nature::FailedCheck { .. } | Nature::Conflict { .. }, _) => Err("not_our_commit"),
        (Nature::Withdrawal { .. } | Nature::Resolution, _) => Err("not_addressed"),
        (Nature::Message | Nature::Review, _) => admit(list, scope, trigger, followers),
    }?;
    let Followers { thread: Thread { key, watched, state, .. }, live, .. } = followers;
    // With no reply, there is no exchange that could go on for ever.
    let is_answered = trigger.channel.as_ref().is_none_or(|channel| channel.address[NO_REPLY] != true);
    if admitted.problem.is_none() && is_answered {
        if !trigger.human && state.bot_streak >= BOT_EXCHANGES {
            return Err(THREAD_MUTED);
        }
        state.bot_streak = if trigger.human { 0 } else { state.bot_streak + 1 };
    }
    if *watched && *nature != Nature::Message && !live.iter().any(|(ticket, _)| lineage::pushes_to(ticket, key)) {
        if state.follow_ups >= FOLLOW_UPS {
            return Err(FOLLOW_UP_LIMIT);
        }
        state.follow_ups += 1;
        (admitted.addresses_us, admitted.is_follow_up) = (true, true);
    }
    Ok(admitted)
}
