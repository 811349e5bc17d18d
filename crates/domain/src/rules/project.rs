//! Which project a Ticket works on, from which commits, and which slow step is next.

use std::collections::BTreeMap;

use concierge_ports::{
    Action, Checkout, Error, Followers, Hold, Lineage, Origin, ProjectNames, Source, Stage, Status, ThreadKey, Ticket,
    TicketId, Trigger, Write, branch_of,
};

use super::worker;
use crate::draft::Draft;
use crate::text;

pub fn named<'a, T>(projects: &'a BTreeMap<String, T>, name: &str) -> Result<(&'a String, &'a T), Error> {
    let found = projects.get_key_value(name);
    found.or_else(|| projects.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))).ok_or_else(|| {
        let known: Vec<_> = projects.keys().map(String::as_str).collect();
        let known = if known.is_empty() {
            "the config has no `projects`".into()
        } else {
            format!("use one of {}", known.join(", "))
        };
        Error::Invalid(format!("no project \"{}\"; {known}", text::clip(name, 80)))
    })
}

/// The project whose `github` is the Trigger's repository, or else the Source's own.
pub fn of_trigger(projects: &ProjectNames, source: &Source, trigger: &Trigger) -> Option<String> {
    let is_there = |github: &Option<String>| {
        github.as_deref().zip(repository(trigger)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
    };
    projects.iter().find(|(_, github)| is_there(github)).map(|(name, _)| name.clone()).or(source.common().project)
}

pub fn repository(trigger: &Trigger) -> Option<&str> {
    trigger.channel.as_ref()?.address["repository"].as_str()
}

pub fn assign(ticket: &mut Ticket, project: String) {
    ticket.state.checkout = Some(Checkout { project, branch: branch_of(&ticket.id), ..Checkout::default() });
}

pub fn name(ticket: &Ticket) -> Option<&str> {
    ticket.state.checkout.as_ref().map(|checkout| checkout.project.as_str())
}

/// Whether its commits go to that pull request. A Ticket that only quoted the URL follows the Thread too.
pub fn pushes_to(ticket: &Ticket, thread: &ThreadKey) -> bool {
    let opened = ticket.state.checkout.as_ref().and_then(|checkout| checkout.pull_request.as_ref());
    opened.is_some_and(|opened| opened.thread == *thread)
}

/// The Ticket that last pushed to a pull request of ours, if a new one is to continue that and not the last follower.
pub fn stands_in_for_last(Followers { thread, last, .. }: &Followers) -> Option<&TicketId> {
    let last_will_do = !thread.watched || last.as_ref().is_some_and(|last| pushes_to(last, &thread.key));
    thread.state.pushed_by.as_ref().filter(|_| !last_will_do)
}

/// Where a Ticket's commits are. One that never had a worker passes on what it would have started from.
pub fn lineage(ticket: &Ticket) -> Option<Lineage> {
    let checkout = ticket.state.checkout.as_ref()?;
    let commit = checkout.result.as_ref().filter(|_| checkout.is_all_collected).map(|result| result.commit.clone());
    if checkout.base.is_some() && ticket.state.prompts.brief > 0 {
        Some(Lineage { ticket: ticket.id.clone(), commit })
    } else {
        checkout.from.clone()
    }
}

/// Has a successor start from its predecessor's commits, and carry on its pull request. After one that has ended,
/// the base has all that was wanted of it.
pub fn inherit(ticket: &mut Ticket, predecessor: &Ticket, pull_request_has_ended: bool) {
    if let Some(earlier) = &predecessor.state.checkout {
        // Several projects may be in one repository, so a Thread alone does not say whose pull request it is.
        let follows_up = ticket.origin == Origin::Source && earlier.pull_request.is_some() && !pull_request_has_ended;
        if follows_up || name(ticket).is_none() {
            assign(ticket, earlier.project.clone());
        }
    }
    let Some(checkout) = &mut ticket.state.checkout else { return };
    ticket.state.files_from = None;
    let earlier = predecessor.state.checkout.as_ref().filter(|earlier| earlier.project == checkout.project);
    // Another project may be on another host.
    ticket.host = ticket.host.take().filter(|_| earlier.is_some());
    if let Some(earlier) = earlier.filter(|_| !pull_request_has_ended) {
        checkout.from = lineage(predecessor);
        if earlier.pull_request.is_some() {
            (checkout.branch, checkout.pull_request) = (earlier.branch.clone(), earlier.pull_request.clone());
        }
    }
}

/// For work that was asked for after its pull request had ended, but before we knew. Nobody would see more commits
/// there, so it gets a pull request of its own.
pub fn leave_pull_request(draft: &mut Draft, ticket: &mut Ticket, ended: &ThreadKey) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    if checkout.pull_request.take_if(|opened| opened.thread == *ended).is_none() {
        return;
    }
    checkout.branch = branch_of(&ticket.id);
    checkout.from.take_if(|_| checkout.base.is_none());
    if let Some(claim) = checkout.claim.as_mut().filter(|claim| claim.stage >= Stage::Push) {
        claim.stage = Stage::Push;
        take_next_step(draft, ticket);
    }
    draft.save(ticket);
}

/// Its successors would otherwise all ask for the same commits, and fail too.
pub fn forget_lineage(ticket: &mut Ticket, lost: &TicketId) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.from.take_if(|from| from.ticket == *lost);
    }
}

/// The step that has to come before the worker, or before the Ticket is done.
pub fn stage(ticket: &Ticket) -> Option<Stage> {
    match ticket.state.checkout.as_ref()? {
        Checkout { base: None, .. } => Some(Stage::Clone),
        Checkout { is_set_up: false, .. } => Some(Stage::Setup),
        Checkout { claim, .. } => claim.as_ref().map(|claim| claim.stage),
    }
}

/// The step that is under way.
pub fn waits_for(ticket: &Ticket) -> Option<Stage> {
    stage(ticket).filter(|_| ticket.status == Status::Running || is_publishing(ticket))
}

/// Any other hold, such as a pause, stops a push as it stops a worker.
pub fn is_publishing(ticket: &Ticket) -> bool {
    ticket.holds.iter().eq([&Hold::Publish])
}

/// A push needs no worker, so no stop of one may overtake it.
pub fn publish_lane(ticket: &Ticket) -> String {
    format!("publish:{}", ticket.id)
}

/// Returns whether there was a step to take.
pub fn take_next_step(draft: &mut Draft, ticket: &Ticket) -> bool {
    let Some(stage) = stage(ticket) else { return false };
    let action = Action::Step { ticket: ticket.id.clone(), round: ticket.rounds, stage };
    match stage {
        Stage::Clone | Stage::Setup | Stage::Check => worker::overtake(draft, ticket, action),
        Stage::Push | Stage::PullRequest => {
            draft.write(Write::VoidLane { host: worker::host(draft, ticket), lane: publish_lane(ticket) });
            draft.enqueue(worker::host(draft, ticket), publish_lane(ticket), action);
        }
    }
    true
}
