//! Supervision of running Tickets: the ends of their turns, and the watchdog's probes.

use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::sessions::{Observation, StopManner};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::ticket::{Hold, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::store::traits::TicketQuery;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, prompts};
use crate::concierge::agenda::Agenda;
use crate::concierge::{Concierge, retrying};
use crate::supervision::turn_end::{self, AfterTurn};
use crate::supervision::watchdog::{self, Probe, Verdict};
use crate::supervision::{budget, lost_worker, outage};
use crate::ticket::{ending, holds, lifecycle, run_time};

/// How long to leave a worker that the Harness could not show us.
const UNOBSERVED: Duration = Duration::from_secs(2);

impl Concierge {
    pub(crate) async fn supervise(&self) -> Result<Agenda, Error> {
        let mut agenda = self.due_trial().await?;
        let running = self.store().tickets(TicketQuery::Running(self.settings.host.clone()), u32::MAX).await?;
        for ticket in &running {
            agenda.no_later_than(retrying(|| self.watch(&ticket.id)).await?);
        }
        agenda.no_later_than(Some(self.check_health(&running).await?));
        Ok(agenda)
    }

    /// Returns when to look again.
    async fn watch(&self, id: &TicketId) -> Result<Option<Timestamp>, Error> {
        let mut ticket = self.ticket(id).await?;
        if ticket.status != Status::Running || self.is_elsewhere(&ticket) {
            return Ok(None);
        }
        // The lane is read first: once it is empty, an idle worker has had its turn on all that was sent.
        let on_its_way = self.store().lane_head(&self.settings.host, &prompts::lane(id)).await?;
        let is_setting_up = on_its_way
            .as_ref()
            .is_some_and(|effect| matches!(effect.action, Action::Launch { .. } | Action::Step { .. }));
        if is_setting_up {
            return Ok(None);
        }
        let Ok(seen) = self.ports.sessions.observe(&prompts::session(id)).await else {
            return Ok(Some(self.ports.clock.now() + UNOBSERVED));
        };
        let mut draft = self.draft();
        let mut next = None;
        if let Some(after_turn) = turn_end::after_turn(&self.settings, &ticket, &seen).filter(|_| on_its_way.is_none())
        {
            self.follow_turn(&mut draft, &mut ticket, &seen, after_turn).await?;
        } else if watchdog::due(&self.settings, ticket.state.watch.probed_at, draft.now) <= draft.now {
            self.probe(&mut draft, &mut ticket, &seen).await?;
        } else if on_its_way.is_none() {
            next = lost_worker::remind(&mut draft, &mut ticket, &seen);
        }
        let probe_at = watchdog::due(&self.settings, ticket.state.watch.probed_at, draft.now);
        self.commit(draft).await?;
        Ok(Some(next.map_or(probe_at, |next| next.min(probe_at))))
    }

    async fn follow_turn(
        &self,
        draft: &mut Draft<'_>,
        ticket: &mut Ticket,
        seen: &Observation,
        after_turn: AfterTurn,
    ) -> Result<(), Error> {
        match after_turn {
            AfterTurn::Nudge => {
                ticket.state.watch.nudged_at_work = Some(seen.activity.work);
                draft.log("worker/nudged", &ticket.id, "its turn ended without a closing report");
                prompts::urge(draft, ticket, turn_end::NUDGE.into());
            }
            AfterTurn::Pause => drop(holds::put(draft, ticket, Hold::Paused, StopManner::AtOnce)),
            AfterTurn::Outage { detail, retry_after } => {
                let (mut standing, audience) =
                    (self.store().standing().await?, notice::audience(&self.settings, ticket));
                draft.write(Write::CheckStanding(standing.revision));
                outage::strike(draft, &mut standing, &detail, retry_after, &audience);
                holds::put(draft, ticket, Hold::Provider, StopManner::AtOnce);
            }
            AfterTurn::Retry(error) => {
                if std::mem::replace(&mut ticket.state.errors_at_work, seen.activity.work) != seen.activity.work {
                    ticket.state.errors = 0;
                }
                if ending::survives_error(draft, ticket, &error) {
                    let background = self.background(ticket).await?;
                    run_time::clock_run(draft, ticket);
                    lifecycle::next_round(draft, ticket, &background);
                }
            }
            AfterTurn::Fail(error) => ending::fail(draft, ticket, error),
        }
        Ok(())
    }

    async fn probe(&self, draft: &mut Draft<'_>, ticket: &mut Ticket, seen: &Observation) -> Result<(), Error> {
        let awake = run_time::clock_run(draft, ticket);
        let global = self.global_state().await?;
        budget::enforce(draft, ticket, &global);
        if let Some(awake) = awake.filter(|_| ticket.status == Status::Running) {
            let probe =
                Probe { activity: &seen.activity, files: self.ports.workspace.fingerprint(&ticket.id).await.ok() };
            let verdict = watchdog::judge(&self.settings, &mut ticket.state.watch, &probe, awake, draft.now);
            watchdog::carry_out(draft, ticket, &verdict);
            if let Verdict::Demand(_) = verdict {
                let body = NoticeBody::Watchdog {
                    health: self.health().await,
                    problems: vec![watchdog::finding(ticket)],
                    slots: self.slots().await?,
                    note: format!("A report was demanded of {}. Do nothing: you will hear if it fails.", ticket.id),
                };
                let key = format!("watchdog:{}:{}", ticket.id, ticket.revision);
                notice::post_to(draft, &[notice::fallback(&self.settings)], &key, &body);
            }
            budget::warn(draft, ticket, &global);
        }
        draft.save_quietly(ticket);
        Ok(())
    }
}
