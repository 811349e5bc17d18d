//! A Ticket's row, and its worker's.

use concierge_ports::inbound::panel_query::{List, PanelAction};
use concierge_ports::inbound::views::landing::LandingView;
use concierge_ports::inbound::views::panel::page::{AttentionItem, AttentionKind};
use concierge_ports::inbound::views::panel::tickets::{CheckState, Doing, ReportDetail, TicketRow, WorkerRow};
use concierge_ports::outbound::sessions::{Observation, Presence};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::{HostId, SessionId};
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::settings::Settings;
use concierge_ports::records::ticket::{Hold, Need, Status, Ticket};

use crate::change::result;
use crate::panel::lists;
use crate::text::redactor::Redactor;
use crate::ticket::phase::Phase;
use crate::ticket::{reports, view};

const SUMMARY_CHARS: usize = 1_000;

fn local_session(settings: &Settings, ticket: &Ticket) -> Option<SessionId> {
    ticket.session_id.clone().filter(|_| ticket.host.as_ref().is_none_or(|host| *host == settings.host))
}

fn actions(ticket: &Ticket) -> Vec<PanelAction> {
    let (is_open, is_paused) = (ticket.status.is_open(), ticket.holds.contains(&Hold::Paused));
    let is_resumable =
        [Hold::Paused, Hold::Budget, Hold::Stale, Hold::RedBase, Hold::Review, Hold::NotBefore, Hold::HourlyLimit]
            .iter()
            .any(|hold| ticket.holds.contains(hold));
    let is_unfinished = matches!(ticket.status, Status::Failed | Status::Cancelled);
    let landing = result::landing_state(ticket);
    let is_unlanded = matches!(landing, Some(LandingState::Waiting | LandingState::Landing));
    let is_stuck = ticket.needs == Some(Need::Landing);
    let offered = [
        (PanelAction::Land, is_stuck || matches!(landing, Some(LandingState::Waiting | LandingState::Discarded))),
        (PanelAction::Revise, ticket.status == Status::Done),
        (PanelAction::Discard, is_unlanded),
        (PanelAction::Accept, ticket.holds.contains(&Hold::Review) || ticket.holds.contains(&Hold::CiChange)),
        (PanelAction::Answer, is_open),
        (PanelAction::Resume, is_resumable || ticket.needs == Some(Need::Dependency)),
        (PanelAction::Pause, is_open && !is_paused),
        (PanelAction::Cancel, is_open),
        (PanelAction::Reopen, is_unfinished && ticket.state.reopened_as.is_none()),
        (PanelAction::Dismiss, ticket.needs == Some(Need::Failed)),
    ];
    offered.into_iter().filter_map(|(action, applies)| applies.then_some(action)).collect()
}

fn check(ticket: &Ticket) -> Option<CheckState> {
    let checkout = ticket.state.checkout.as_ref()?;
    let stage = checkout.claim.as_ref().filter(|_| ticket.status.is_open()).map(|claim| claim.stage);
    // Once its worker goes on, the last commit that passed is no longer what the Ticket stands for.
    let delivered = checkout.result.as_ref().filter(|_| checkout.is_all_collected || stage > Some(Stage::Check));
    Some(match delivered {
        Some(_) if checkout.remarks.is_no_change => CheckState::NotRun,
        Some(result) if result.checked => CheckState::Passed,
        Some(_) => CheckState::None,
        None if stage == Some(Stage::Check) && !ticket.holds.contains(&Hold::RedBase) => CheckState::Waiting,
        None if checkout.checks.failed.is_some() || ticket.holds.contains(&Hold::RedBase) => CheckState::Failed,
        None if ticket.status.is_open() => CheckState::Waiting,
        None => CheckState::NotRun,
    })
}

pub fn row(settings: &Settings, redactor: &Redactor, ticket: &Ticket) -> TicketRow {
    let (seen, report, lists) = (view::ticket(settings, ticket), reports::last(ticket), lists::naming(ticket));
    TicketRow {
        id: seen.id,
        title: redactor.line(&seen.title),
        status: seen.status,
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
        failure: seen.failure.map(|failure| redactor.clip(&failure, SUMMARY_CHARS)),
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
        held_because: redactor.maybe_line(seen.held_because.as_ref()),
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
        actions: if settings.panel_actions { actions(ticket) } else { Vec::new() },
        possible: actions(ticket),
        check: check(ticket),
        verdict: seen.review.map(|opinion| opinion.verdict),
        landing: seen
            .landing
            .map(|landing| LandingView { why: landing.why.map(|why| redactor.clip(&why, SUMMARY_CHARS)), ..landing }),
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
    let doing = match (Phase::of(ticket), &seen) {
        (Phase::Step(_) | Phase::Reviewing | Phase::Checking | Phase::Publishing(_), _) => Doing::Stage,
        (Phase::Queued | Phase::Held | Phase::Ended, _) => Doing::Stopping,
        (Phase::Working, None) => Doing::Unknown,
        (Phase::Working, Some(seen)) => doing(seen),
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
