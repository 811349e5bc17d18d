//! From which commits a Ticket starts, and to which pull request its own go.

use concierge_ports::records::checkout::{Lineage, branch_of};
use concierge_ports::records::ids::{ThreadKey, TicketId};
use concierge_ports::records::landing::Revision;
use concierge_ports::records::ticket::{Hold, Origin, Ticket};
use concierge_ports::records::trigger::Thread;
use concierge_ports::store::traits::Followers;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::result;
use crate::projects::{base, project};
use crate::ticket::machine::Event;
use crate::ticket::{brief, goal, machine};

/// Whether the Ticket's commits go to that pull request. Following the Thread is not enough, since a Ticket that quoted
/// the URL does that too.
pub fn pushes_to(ticket: &Ticket, thread: &ThreadKey) -> bool {
    let opened = ticket.state.checkout.as_ref().and_then(|checkout| checkout.pull_request.as_ref());
    opened.is_some_and(|opened| opened.thread == *thread)
}

/// The Ticket that last pushed to a pull request of ours, if a new Ticket should continue that one rather than the
/// Thread's last follower.
pub fn last_pusher(Followers { thread, last, .. }: &Followers) -> Option<&TicketId> {
    let last_will_do = !thread.watched || last.as_ref().is_some_and(|last| pushes_to(last, &thread.key));
    thread.state.pushed_by.as_ref().filter(|_| !last_will_do)
}

/// Where a Ticket's commits are. One that never had a worker, or made no commit, passes on what it started from.
/// Once they have landed, the base has them.
pub fn of(ticket: &Ticket) -> Option<Lineage> {
    if let Some(landing) = &ticket.state.landing {
        let Revision { ticket, commit, .. } = landing.offer.clone();
        return (!landing.has_landed()).then_some(Lineage { ticket, commit: Some(commit) });
    }
    // A planner's clone has no work in it.
    let checkout = ticket.state.checkout.as_ref().filter(|it| it.gathers.is_none() && !goal::is_planning(ticket))?;
    let commit = checkout.result.as_ref().filter(|_| checkout.is_all_collected).map(|result| result.commit.clone());
    let is_no_change = checkout.is_all_collected && checkout.remarks.is_no_change;
    if checkout.base.is_some() && brief::has_been_briefed(ticket) && !is_no_change {
        Some(Lineage { ticket: ticket.id.clone(), commit })
    } else {
        checkout.from.clone()
    }
}

/// Makes a successor start from its predecessor's commits and continue its pull request. If the pull request has ended,
/// the successor starts from the base. On another base, it only gets those commits as a branch.
pub fn inherit(draft: &mut Draft, ticket: &mut Ticket, predecessor: &Ticket, pull_request_has_ended: bool) {
    // We know of our own merge before a poll shows it.
    let pull_request_has_ended = pull_request_has_ended || result::has_landed(predecessor);
    if let Some(earlier) = &predecessor.state.checkout {
        // Several projects may be in one repository, so a Thread alone does not say whose pull request it is.
        let follows_up = ticket.origin == Origin::Source && earlier.pull_request.is_some() && !pull_request_has_ended;
        if follows_up || project::name(ticket).is_none() {
            project::assign(draft, ticket, earlier.project.clone());
        }
    }
    let Some(checkout) = &mut ticket.state.checkout else { return };
    ticket.state.files_from = None;
    let earlier = predecessor.state.checkout.as_ref().filter(|earlier| earlier.project == checkout.project);
    // Another project may be on another host.
    ticket.host = ticket.host.take().filter(|_| earlier.is_some());
    let Some(earlier) = earlier else { return };
    checkout.theirs.clone_from(&earlier.theirs);
    if let Some(branch) =
        earlier.goal_branch.as_ref().or(earlier.gathers.as_ref()).filter(|_| ticket.state.part_of.is_some())
    {
        ticket.host = Some(branch.host.clone());
        checkout.goal_branch.clone_from(&earlier.goal_branch);
        checkout.gathers.clone_from(&earlier.gathers);
    }
    checkout.keeps_commits = earlier.keeps_commits && !pull_request_has_ended;
    if ticket.state.reverts.is_some() {
        checkout.accepted_tests.clone_from(&earlier.accepted_tests);
    }
    if ticket.state.resolves.is_some() {
        checkout.leaves_behind.clone_from(&earlier.leaves_behind);
    }
    if !base::follow(checkout, earlier) {
        checkout.beside.extend(of(predecessor).filter(|_| !pull_request_has_ended));
    } else if !pull_request_has_ended {
        checkout.from = of(predecessor);
        if checkout.from.is_some() {
            checkout.builds_on.clone_from(&earlier.builds_on);
        }
        if earlier.pull_request.is_some() {
            checkout.branch = earlier.branch.clone();
            checkout.pull_request = earlier.pull_request.clone();
        }
    }
}

/// Moves work whose pull request has ended to a new branch and pull request, since nobody would see more commits on the
/// old one. Its own change begins at the old head, which may have been squashed.
pub fn leave_pull_request(draft: &mut Draft, ticket: &mut Ticket, ended: &Thread, was_merged: bool) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    if checkout.pull_request.take_if(|opened| opened.thread == ended.key).is_some() {
        if let Some(head) = &ended.state.head {
            checkout.add_former_base(head.clone());
        }
    } else if let Some(theirs) = checkout.theirs.take_if(|it| was_merged && it.thread == ended.key && !it.is_review) {
        if let Some(base) = &mut checkout.base {
            base.name.clone_from(&theirs.base);
        }
        checkout.asked_base = Some(theirs.base);
        checkout.pushed = None;
    } else {
        return;
    }
    checkout.branch = branch_of(&ticket.id);
    checkout.from.take_if(|_| checkout.base.is_none());
    if ticket.has(Hold::Publish) && !ticket.has(Hold::CiChange) {
        machine::apply(draft, ticket, Event::BranchChanged);
    }
    name_branch(draft, ticket);
    draft.save(ticket);
}

/// Applies the project's `branchPrefix`, which only a host that has the project knows.
pub fn name_branch(draft: &Draft, ticket: &mut Ticket) {
    if let Some(checkout) = ticket.state.checkout.as_mut().filter(|checkout| checkout.branch == branch_of(&ticket.id))
        && let Some(config) = project::config(draft.settings, checkout)
    {
        checkout.branch = config.branch_of(&ticket.id);
    }
}

/// Makes a Ticket start without an earlier Ticket's commits, because they may not leave their clone.
pub fn start_without(ticket: &mut Ticket, earlier: &TicketId, directory: &str, why: &Why) {
    forget_commits(ticket, earlier);
    ticket.state.left_behind = Some(why::starts_without_commits(earlier, why, directory));
}

/// Keeps an earlier Ticket's commits out of the Ticket's clone.
pub fn forget_commits(ticket: &mut Ticket, earlier: &TicketId) {
    forget_lineage(ticket, earlier);
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.beside.retain(|each| each.ticket != *earlier);
    }
}

/// Stops the Ticket from starting at a lost Ticket's commits. Its successors would otherwise ask for them too, and
/// fail.
pub fn forget_lineage(ticket: &mut Ticket, lost: &TicketId) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.from.take_if(|from| from.ticket == *lost);
    }
}

/// Notes that the work lands only after the result of `earlier`, or after those that it passes on.
pub fn build_on(ticket: &mut Ticket, earlier: &Ticket) {
    let (Some(checkout), Some(theirs)) = (&mut ticket.state.checkout, &earlier.state.checkout) else { return };
    let results = match (&earlier.state.landing, of(earlier)) {
        (Some(_), Some(lineage)) => {
            let is_in_clone = checkout.from.as_ref() == Some(&lineage)
                || checkout.from.is_some() && checkout.beside.contains(&lineage);
            vec![Lineage { ticket: earlier.id.clone(), commit: lineage.commit.filter(|_| is_in_clone) }]
        }
        (Some(_), None) => Vec::new(),
        (None, _) => theirs.builds_on.clone(),
    };
    for result in results {
        if !checkout.builds_on.contains(&result) {
            checkout.builds_on.push(result);
        }
    }
}
