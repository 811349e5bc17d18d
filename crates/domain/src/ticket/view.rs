//! Tickets and Sources as callers see them.

use concierge_ports::inbound::views::answers::{TicketLine, TicketView};
use concierge_ports::inbound::views::landing::{LandingView, ResultLine};
use concierge_ports::inbound::views::sources::{HealthView, SourceView};
use concierge_ports::inbound::views::state::CheckState;
use concierge_ports::records::report::ReportState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::source::Source;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::why::{Locale, Why};

use crate::change::{ci_change, preview, proof, result};
use crate::text::{self, fence};
use crate::ticket::{attached, cost, grants, outside, plan_view, state};

pub fn ticket(settings: &Settings, ticket: &Ticket) -> TicketView {
    let last_report = ticket.last_report.as_deref().unwrap_or_default();
    let digest = text::digest(&format!("{}|{last_report}|{}", ticket.status(), ticket.rounds));
    let waits_for = ticket.life.active_stage();
    let checkout = ticket.state.checkout.as_ref();
    let title_note = fence::title_note(ticket);
    let branch = result::branch(ticket).map(Into::into);
    let unchecked = result::unchecked(ticket);
    let remarks = result::remarks(ticket).cloned().unwrap_or_default();
    let commit_to_accept = ci_change::commit(ticket).cloned();
    let cost = cost::of_ticket(settings, ticket);
    let not_before = state::awaited_time(ticket).map(Into::into);

    let outside = outside::is_outside(ticket);
    let refused = grants::lines(settings, ticket);
    let own = ticket.clone();
    TicketView {
        id: own.id,
        title: own.title,
        status: ticket.status(),
        state: state::name(ticket),
        awaits: state::awaits(ticket),
        check: state::check(ticket),
        proof: proof::of(ticket).map(|proof| proof::view(proof, &Why::english)),
        preview: preview::view(ticket, &Why::english),
        actions: state::actions(settings, ticket),
        title_note,
        thread_key: own.thread_key,
        session_id: own.session_id,
        router_session: own.router_session,
        intent: own.intent,
        attachments: attached::listed(own.state.attachments.iter(), Locale::English),
        created_at: own.created_at,
        updated_at: own.updated_at,
        started_at: own.started_at,
        ended_at: ticket.ended_at(),
        rounds: own.rounds,
        last_report: own.last_report,
        last_report_state: own.last_report_state,
        failure: ticket.failure(),
        origin: own.origin,
        source_origin: own.source_origin,
        blocked_retries: own.blocked_retries,
        nudged_at: own.nudged_at,
        leads: own.leads,
        reopened_from: own.reopened_from,
        digest,
        holds: ticket.holds(),
        held_because: state::held_because(ticket).map(|why| why.english()),
        commit_to_accept,
        needs: own.needs,
        continues: own.state.continues,
        permission: own.state.permission,
        outside,
        grants: own.state.grants,
        refused,
        reports: own.state.reports,
        tokens: own.state.spend.tokens,
        cost,
        model: own.state.model.filter(|name| !name.is_empty()),
        earlier_models: own.state.earlier_models,
        stronger_models: own.state.stronger_models,
        follow_ups: own.state.follow_ups,
        resumes_at: ticket.wake_at(),
        not_before,
        reopened_as: own.state.reopened_as,
        priority: own.priority,
        after: own.state.after,
        project: checkout.map(|checkout| checkout.project.clone()),
        branch,
        unchecked,
        protected: remarks.protected,
        review: own.state.review.latest.map(|opinion| opinion.in_english()),
        waits_for,
        pull_request: checkout.and_then(|checkout| Some(checkout.pull_request.as_ref()?.url.clone())),
        link: checkout.and_then(|checkout| checkout.pushed.as_ref()?.link.clone()),
        landing: landing(ticket),
        resolves: own.state.resolves,
        reverts: own.state.reverts.map(|reverts| reverts.ticket),
        schedule: own.state.scheduled.map(|run| run.schedule),
        goal: plan_view::progress(ticket, &Why::english),
        part_of: own.state.part_of.map(|part| part.goal),
        host: own.host,
    }
}

pub fn line(ticket: &Ticket) -> TicketLine {
    TicketLine {
        id: ticket.id.clone(),
        title: text::summarize(&ticket.title, 60),
        status: ticket.status(),
        state: state::name(ticket),
        awaits: state::awaits(ticket),
        report: match ticket.last_report_state {
            Some(ReportState::Done) if ticket.life.submission().is_some() => "unapproved",
            Some(ReportState::Done) if ticket.status() != Status::Done && ticket.state.checkout.is_some() => {
                "unchecked"
            }
            state => state.map_or("none", Into::into),
        },
        landing: result::landing_state(ticket),
        holds: ticket.holds(),
        not_before: state::awaited_time(ticket).map(Into::into),
        title_note: fence::title_note(ticket),
    }
}

fn landing(ticket: &Ticket) -> Option<LandingView> {
    let landing = ticket.state.landing.as_ref()?;
    Some(LandingView {
        state: landing.code(),
        since: landing.since,
        base: result::base_name(ticket).map(Into::into),
        why: landing.why().map(Why::english),
        place: None,
        activity: None,
        flake: landing.flake.as_ref().map(Why::english),
        with_worker: landing.resolver().cloned(),
        rounds: landing.rounds,
        commit: landing.landed_at().cloned(),
        revert: landing.revert.clone(),
        unchecked: result::is_unchecked(ticket) && state::check(ticket) != Some(CheckState::Waiting),
    })
}

pub fn result_line(ticket: &Ticket) -> Option<ResultLine> {
    let TicketLine { id, title, title_note, .. } = line(ticket);
    let record = ticket.state.landing.as_ref()?;
    let has_turn = record.has_turn();
    let needs_operator = record.is_stuck();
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
