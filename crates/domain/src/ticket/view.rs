//! Tickets and Sources as callers see them.

use concierge_ports::inbound::views::answers::{TicketLine, TicketView};
use concierge_ports::inbound::views::landing::{LandingView, ResultLine};
use concierge_ports::inbound::views::sources::{HealthView, SourceView};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::{Hold, Status, Ticket};

use crate::change::{ci_change, opinion, result, steps};
use crate::text::{self, fence};
use crate::ticket::phase::{self, Phase};
use crate::ticket::{attached, cost, grants, outside};

pub const UNACCEPTED_ISOLATION: &str = "This Ticket is from outside, and this machine cannot isolate its worker in full. \
    `concierge doctor` says what is missing, and `concierge accept-isolation` lets such Tickets run all the same.";

pub fn ticket(settings: &Settings, ticket: &Ticket) -> TicketView {
    let last_report = ticket.last_report.as_deref().unwrap_or_default();
    let digest = text::digest(&format!("{}|{last_report}|{}", ticket.status, ticket.rounds));
    let (waits_for, checkout) = (Phase::of(ticket).step(), ticket.state.checkout.as_ref());
    let title_note = fence::title_note(ticket);
    let (branch, unchecked) = (result::branch(ticket).map(Into::into), result::unchecked(ticket));
    let remarks = result::remarks(ticket).cloned().unwrap_or_default();
    let red_base = checkout.and_then(|checkout| checkout.checks.red_base.as_ref());
    let red_base = red_base.filter(|_| ticket.holds.contains(&Hold::RedBase)).map(|red| red.why.clone());
    let held_by_review = opinion::why_held(ticket).or(steps::refusal(ticket).cloned());
    let held_for_ci = ci_change::why_held(ticket);
    let commit_to_accept = ci_change::commit(ticket).map(Into::into);
    let cost = cost::of_ticket(settings, ticket);
    let not_before = phase::awaited_time(ticket).map(Into::into);
    let unaccepted = ticket.holds.contains(&Hold::Isolation).then(|| UNACCEPTED_ISOLATION.into());
    let outside = outside::is_outside(ticket);
    let refused = grants::lines(settings, ticket);
    let (landing, ticket) = (landing(ticket), ticket.clone());
    TicketView {
        id: ticket.id,
        title: ticket.title,
        status: ticket.status,
        title_note,
        thread_key: ticket.thread_key,
        session_id: ticket.session_id,
        router_session: ticket.router_session,
        intent: ticket.intent,
        attachments: attached::listed(ticket.state.attachments.iter()),
        created_at: ticket.created_at,
        updated_at: ticket.updated_at,
        started_at: ticket.started_at,
        ended_at: ticket.ended_at,
        rounds: ticket.rounds,
        last_report: ticket.last_report,
        last_report_state: ticket.last_report_state,
        failure: ticket.failure,
        origin: ticket.origin,
        source_origin: ticket.source_origin,
        blocked_retries: ticket.blocked_retries,
        nudged_at: ticket.nudged_at,
        leads: ticket.leads,
        reopened_from: ticket.reopened_from,
        digest,
        holds: ticket.holds,
        held_because: ticket
            .state
            .wait
            .map(|wait| wait.why)
            .or(red_base)
            .or(held_by_review)
            .or(held_for_ci)
            .or(unaccepted),
        commit_to_accept,
        needs: ticket.needs,
        continues: ticket.state.continues,
        permission: ticket.state.permission,
        outside,
        grants: ticket.state.grants,
        refused,
        reports: ticket.state.reports,
        tokens: ticket.state.spend.tokens,
        cost,
        model: ticket.state.model.filter(|name| !name.is_empty()),
        resumes_at: ticket.wake_at,
        not_before,
        reopened_as: ticket.state.reopened_as,
        priority: ticket.priority,
        after: ticket.state.after,
        project: checkout.map(|checkout| checkout.project.clone()),
        branch,
        unchecked,
        protected: remarks.protected,
        review: ticket.state.review.latest,
        waits_for,
        pull_request: checkout.and_then(|checkout| Some(checkout.pull_request.as_ref()?.url.clone())),
        link: checkout.and_then(|checkout| checkout.pushed.as_ref()?.link.clone()),
        landing,
        resolves: ticket.state.resolves,
        schedule: ticket.state.scheduled.map(|run| run.schedule),
        host: ticket.host,
    }
}

pub fn line(ticket: &Ticket) -> TicketLine {
    TicketLine {
        id: ticket.id.clone(),
        title: text::summarize(&ticket.title, 60),
        status: ticket.status,
        report: match ticket.last_report_state {
            Some(ReportState::Done) if ticket.state.review.submission.is_some() => "unapproved",
            Some(ReportState::Done) if ticket.status != Status::Done && ticket.state.checkout.is_some() => "unchecked",
            state => state.map_or("none", Into::into),
        },
        landing: result::landing_state(ticket),
        holds: ticket.holds.clone(),
        not_before: phase::awaited_time(ticket).map(Into::into),
        title_note: fence::title_note(ticket),
    }
}

fn landing(ticket: &Ticket) -> Option<LandingView> {
    let landing = *ticket.state.landing.clone()?;
    Some(LandingView {
        state: landing.state,
        since: landing.since,
        base: result::base_name(ticket).map(Into::into),
        why: landing.why,
        with_worker: landing.resolver,
        rounds: landing.rounds,
        commit: landing.landed_at,
        unchecked: result::is_unchecked(ticket),
    })
}

pub fn result_line(ticket: &Ticket) -> Option<ResultLine> {
    let (TicketLine { id, title, title_note, .. }, record) = (line(ticket), ticket.state.landing.as_ref()?);
    let (has_turn, needs_operator) = (record.turn_on.is_some(), record.needs_operator);
    Some(ResultLine { id, title, title_note, has_turn, needs_operator, landing: landing(ticket)? })
}

pub fn source(source: &Source) -> SourceView {
    let Source { id, kind, enabled, mut config, bot_id, token_fingerprint, updated_at, cursor, health, .. } =
        source.clone();
    config.as_object_mut().and_then(|config| config.shift_remove("token"));
    let health_at = health.as_ref().map(|health| health.at);
    let health = health.map(HealthView::english);
    SourceView { id, kind, enabled, config, bot_id, token_fingerprint, cursor, health, health_at, updated_at }
}
