//! A check that fails on the base too is not the worker's fault. The Ticket waits, with its claim.

use concierge_ports::records::checkout::{Base, RedBase};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, result};
use crate::projects::claim_outcome::Failure;
use crate::text;
use crate::ticket::machine::Event;
use crate::ticket::messages;
use crate::ticket::{machine, reports};

pub fn found(draft: &mut Draft, ticket: &mut Ticket, failure: &Failure, commands: &str) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    if std::mem::replace(&mut checkout.checks.has_heard_of_red_base, true) {
        return wait(draft, ticket, failure, commands);
    }
    draft.log(LogKind::ProjectSentBack, &ticket.id, why::base_fails_too(failure.short()));
    messages::tell(draft, ticket, &why::on_your_commit(why::red_base_advice(), failure.for_worker()));
}

fn wait(draft: &mut Draft, ticket: &mut Ticket, failure: &Failure, commands: &str) {
    let Some(checkout) = &ticket.state.checkout else { return };
    let Some((claim, base)) = ticket.life.claim().zip(checkout.base.as_ref()) else { return };
    let why = why::waits_for_red_base(&base.name, failure.short(), &checkout.project);
    let earlier = ticket.life.red_base();
    // The Router is told only once, or each commit to a base that stays red would wake it.
    let is_news = earlier.is_none_or(|earlier| earlier.force_recheck);
    let own_commit = earlier.map_or(&claim.commit, |earlier| &earlier.own_commit).clone();
    draft.log(LogKind::ProjectRedBase, &ticket.id, &why);
    let red_base = RedBase { commands: commands.into(), own_commit, why: why.clone(), force_recheck: false };
    machine::apply(draft, ticket, Event::BaseFailed(red_base));
    if is_news {
        tell_routers(draft, ticket, &why.english(), failure.run.log.as_deref());
    }
}

fn tell_routers(draft: &mut Draft, ticket: &Ticket, why: &str, log: Option<&str>) {
    let Some(checkout) = &ticket.state.checkout else { return };
    let Some(claim) = ticket.life.claim() else { return };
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

/// Records that a newer base was merged into the claim. The merge is then checked as if the worker had made it.
pub fn caught_up(draft: &mut Draft, ticket: &mut Ticket, base: &Base, commit: &CommitId) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    checkout.move_base(Some(base.clone()));

    draft.log(LogKind::ProjectBaseMerged, &ticket.id, Why::quote(&base.commit));
    machine::apply(draft, ticket, Event::BaseMerged(commit.clone()));
}

pub fn conflict(draft: &mut Draft, ticket: &mut Ticket, base: &Base) {
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.move_base(Some(base.clone()));
    }
    draft.log(LogKind::ProjectSentBack, &ticket.id, why::base_does_not_merge());
    let text = why::merge_base_advice(&base.name, &base.commit);
    messages::tell(draft, ticket, &text);
}
