//! A Ticket's row, and its worker's.

use concierge_ports::inbound::panel_query::{List, PanelAction};
use concierge_ports::inbound::views::landing::LandingView;
use concierge_ports::inbound::views::panel::page::{AttentionItem, AttentionKind};
use concierge_ports::inbound::views::panel::tickets::{Doing, ReportDetail, TicketRow, WorkerRow};
use concierge_ports::inbound::views::state::State;
use concierge_ports::outbound::sessions::{Observation, Presence};
use concierge_ports::records::ids::{HostId, SessionId};
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::Ticket;

use crate::change::{preview, proof};
use crate::panel::lists;
use crate::text::redactor::{LINE_CHARS, Redactor};
use crate::ticket::{plan_view, reports, state, view};

const SUMMARY_CHARS: usize = 1_000;

fn local_session(settings: &Settings, ticket: &Ticket) -> Option<SessionId> {
    ticket.session_id.clone().filter(|_| ticket.host.as_ref().is_none_or(|host| *host == settings.host))
}

pub fn row(settings: &Settings, redactor: &Redactor, ticket: &Ticket) -> TicketRow {
    let seen = view::ticket(settings, ticket);
    let report = reports::last(ticket);
    let lists = lists::containing(ticket);
    // Only the panel can put a dismissed failure back.
    let mut possible = seen.actions;
    possible.extend(state::can_be_restored(ticket).then_some(PanelAction::Restore));
    TicketRow {
        id: seen.id,
        title: redactor.line(&seen.title),
        status: seen.status,
        state: seen.state,
        held_by: state::held_by(ticket),
        bucket: lists::bucket(seen.status),
        report: seen.last_report_state,
        summary: report.as_ref().map(|report| redactor.clip(&report.summary, SUMMARY_CHARS)),
        detail: report.as_ref().map(|report| ReportDetail {
            state: report.state,
            next: report.next.as_ref().map(|next| redactor.clip(next, SUMMARY_CHARS)),
            workspace: redactor.maybe_line(report.workspace.as_ref()),
            at: report.at,
        }),
        evidence: report.iter().flat_map(|report| &report.evidence).map(|name| redactor.line(name)).collect(),
        rounds: seen.rounds,
        blocked_retries: seen.blocked_retries,
        failure: ticket.life.failure().map(|why| redactor.why(why, SUMMARY_CHARS)),
        leads: seen.leads.iter().map(|lead| redactor.line(lead)).collect(),
        reopened_from: seen.reopened_from,
        reopened_as: seen.reopened_as,
        continues: seen.continues,
        nudged_at: seen.nudged_at,
        needs: seen.needs,
        attention: lists.contains(&List::Attention),
        test: ticket.test,
        lists,
        created_at: seen.created_at,
        updated_at: seen.updated_at,
        ended_at: seen.ended_at,
        active_at: seen.started_at.map(|at| at.max(ticket.state.watch.active_at)).max(report.map(|report| report.at)),
        holds: seen.holds.into_iter().collect(),
        held_because: state::held_because(ticket).map(|why| redactor.why(&why, LINE_CHARS)),
        commit_to_accept: seen.commit_to_accept,
        waits_for: seen.waits_for,
        resumes_at: seen.resumes_at,
        after: seen.after,
        priority: seen.priority,
        project: seen.project,
        branch: seen.branch,
        unchecked: seen.unchecked,
        protected: seen.protected.iter().map(|name| redactor.line(name)).collect(),
        pull_request: seen.pull_request,
        link: seen.link,
        host: seen.host,
        source: seen.source_origin,
        session_id: local_session(settings, ticket),
        tokens: seen.tokens,
        cost: seen.cost,
        model: seen.model,
        earlier_models: seen.earlier_models,
        actions: if settings.panel_actions { possible.clone() } else { Vec::new() },
        possible,
        check: seen.check,
        proof: proof::of(ticket).map(|proof| proof::view(proof, &|why| redactor.why(why, usize::MAX))),
        preview: preview::view(ticket, &|why| redactor.why(why, usize::MAX)),
        reverts: seen.reverts,
        goal: plan_view::progress(ticket, &|why| redactor.why(why, LINE_CHARS)),
        part_of: seen.part_of,
        verdict: seen.review.map(|opinion| opinion.verdict),
        landing: seen.landing.zip(ticket.state.landing.as_ref()).map(|(view, landing)| LandingView {
            why: landing.why().map(|why| redactor.why(why, SUMMARY_CHARS)),
            flake: landing.flake.as_ref().map(|why| redactor.why(why, usize::MAX)),
            ..view
        }),
    }
}

pub fn attention(redactor: &Redactor, ticket: &Ticket) -> Option<AttentionItem> {
    let why = ticket.needs?;
    Some(AttentionItem {
        kind: AttentionKind::Ticket,
        id: ticket.id.to_string(),
        why: why.to_string(),
        title: redactor.line(&ticket.title),
        detail: None,
        alert: None,
        key: format!("{}:{why}:{}", ticket.id, ticket.rounds),
        since: ticket.updated_at,
    })
}

pub fn worker(
    settings: &Settings,
    redactor: &Redactor,
    host: &HostId,
    ticket: &Ticket,
    seen: Option<Observation>,
) -> WorkerRow {
    let row = row(settings, redactor, ticket);
    let doing = match (row.state, &seen) {
        (State::Working | State::Planning, None) => Doing::Unknown,
        (State::Working | State::Planning, Some(seen)) => doing(seen),
        _ if row.waits_for.is_some() => Doing::Stage,
        _ => Doing::Stopping,
    };
    WorkerRow {
        id: row.id,
        title: Some(row.title).filter(|_| !ticket.test),
        summary: row.summary.filter(|_| !ticket.test),
        host: host.clone(),
        session_id: row.session_id.filter(|_| seen.as_ref().is_some_and(|seen| seen.presence != Presence::Gone)),
        doing,
        tool: seen.and_then(|seen| redactor.maybe_line(seen.activity.tool.as_ref())),
        stage: row.waits_for,
        active_at: row.active_at.unwrap_or(ticket.updated_at),
        tokens: row.tokens,
        cost: row.cost,
    }
}

fn doing(seen: &Observation) -> Doing {
    match seen.presence {
        Presence::Gone | Presence::Unloaded => Doing::Starting,
        _ if seen.activity.tool.is_some() => Doing::Tool,
        Presence::Busy => Doing::Thinking,
        Presence::Idle if seen.activity.background.is_some() => Doing::Background,
        Presence::Idle => Doing::Idle,
    }
}
