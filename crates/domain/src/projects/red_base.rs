//! A check that fails on the base too is not the worker's fault. The Ticket waits, with its claim.

use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::records::checkout::{Base, RedBase};
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::effect::Action;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, result, steps};
use crate::projects::claim_outcome::Failure;
use crate::text;
use crate::ticket::messages::{self, CONCIERGE};
use crate::ticket::{holds, reports};

const TOLD: &str = "Your \"done\" does not count yet. The check fails on the base as well, so this may not be your \
    doing, and it costs you no try. Mend what your work has broken, and the rest only if it is part of your task. Then \
    report \"done\" again, also if you change nothing: if it still fails, your work waits for the operator. \
    What you have installed does not count there: the project's `setup` must install it, so say in your summary what it lacks.";

pub fn found(draft: &mut Draft, ticket: &mut Ticket, failure: &Failure, commands: &str) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    if std::mem::replace(&mut checkout.checks.has_heard_of_red_base, true) {
        return wait(draft, ticket, failure, commands);
    }
    draft.log(LogKind::ProjectSentBack, &ticket.id, format!("the base fails too; {}", failure.short()));
    messages::tell(draft, ticket, CONCIERGE, &format!("{TOLD} On your commit, {}", failure.for_worker()));
}

fn wait(draft: &mut Draft, ticket: &mut Ticket, failure: &Failure, commands: &str) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let Some((claim, base)) = checkout.claim.as_ref().zip(checkout.base.as_ref()) else { return };
    let why = format!("The check fails on {} as well. On this Ticket's commit, {}", base.name, failure.short());
    let why = format!(
        "{why}\nIf it passes in your own checkout, `setup` must install what it needs: `concierge project try {}` proposes how.",
        checkout.project
    );
    let earlier = checkout.checks.red_base.take();
    // Each commit to a base that stays red would otherwise wake the Router.
    let is_news = earlier.as_ref().is_none_or(|earlier| earlier.is_doubted);
    let own_commit = earlier.map_or(claim.commit.clone(), |earlier| earlier.own_commit);
    checkout.checks.red_base =
        Some(RedBase { commands: commands.into(), own_commit, why: why.clone(), is_doubted: false });
    draft.log(LogKind::ProjectRedBase, &ticket.id, &why);
    ticket.holds.remove(&Hold::Check);
    holds::put(draft, ticket, Hold::RedBase, StopManner::AtOnce);
    steps::go_on_without_slot(draft, ticket, Action::WatchBase { ticket: ticket.id.clone() });
    if is_news {
        tell_routers(draft, ticket, &why, failure.run.log.as_deref());
    }
}

fn tell_routers(draft: &mut Draft, ticket: &Ticket, why: &str, log: Option<&str>) {
    let Some(checkout) = &ticket.state.checkout else { return };
    let Some(claim) = &checkout.claim else { return };
    let body = NoticeBody::RedBase {
        subject: ticket.into(),
        note: format!(
            "The work is finished but unchecked, and waits. Tell the operator. It is checked again when the base \
             moves, or when they have you resume it. {why}"
        ),
        summary: text::clip(&claim.summary, draft.settings.inline_chars),
        read: reports::last(ticket).and_then(|report| report.read),
        project: &checkout.project,
        commit: &claim.commit,
        unchecked: result::unchecked(ticket),
        log,
    };
    notice::post(draft, ticket, &format!("red-base:{}:{}", ticket.id, ticket.revision), &body);
}

pub fn check_again(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.holds.insert(Hold::Check);
    steps::stop_without_slot(draft, ticket);
    holds::lift(draft, ticket, Hold::RedBase);
}

/// The operator may have mended something outside the repository, such as a service that the tests need.
pub fn doubt(draft: &mut Draft, ticket: &mut Ticket) {
    if let Some(red) = ticket.state.checkout.as_mut().and_then(|checkout| checkout.checks.red_base.as_mut()) {
        red.is_doubted = true;
    }
    check_again(draft, ticket);
}

/// The merge is checked as if the worker had made it.
pub fn caught_up(draft: &mut Draft, ticket: &mut Ticket, base: &Base, commit: &str) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    checkout.move_base(Some(base.clone()));
    checkout.claim.iter_mut().for_each(|claim| claim.commit = commit.into());
    draft.log(LogKind::ProjectBaseMerged, &ticket.id, &base.commit);
    steps::take_next_step(draft, ticket);
}

pub fn conflict(draft: &mut Draft, ticket: &mut Ticket, base: &Base) {
    ticket.state.checkout.iter_mut().for_each(|checkout| checkout.move_base(Some(base.clone())));
    draft.log(LogKind::ProjectSentBack, &ticket.id, "the base has moved, and does not merge by itself");
    let text = format!(
        "The base {} has moved, and does not merge into your branch by itself. Merge it with \
         `git pull --no-rebase origin {}`, commit, and report \"done\" again.",
        base.name, base.commit
    );
    messages::tell(draft, ticket, CONCIERGE, &text);
}
