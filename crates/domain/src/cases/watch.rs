//! Supervision of running Tickets: the ends of their turns, and the watchdog's probes.

use std::time::Duration;

use concierge_ports::{
    Action, Error, Hold, Observation, Producer, Status, StopManner, Ticket, TicketId, TicketQuery, Timestamp, Write,
};
use serde_json::{Value, json};

use super::{Agenda, Concierge, retrying};
use crate::draft::Draft;
use crate::rules::turn::{self, Sequel};
use crate::rules::watchdog::{self, Probe, Verdict};
use crate::rules::{budget, holds, lifecycle, notice, outage, rescue, worker};

/// How long to leave a worker that the Harness could not show us.
const UNOBSERVED: Duration = Duration::from_secs(2);

impl Concierge {
    pub(super) async fn supervise(&self) -> Result<Agenda, Error> {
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
        let on_its_way = self.store().lane_head(&self.settings.host, &worker::lane(id)).await?;
        let is_setting_up = on_its_way
            .as_ref()
            .is_some_and(|effect| matches!(effect.action, Action::Launch { .. } | Action::Step { .. }));
        if is_setting_up {
            return Ok(None);
        }
        let Ok(seen) = self.ports.sessions.observe(&worker::session(id)).await else {
            return Ok(Some(self.ports.clock.now() + UNOBSERVED));
        };
        let mut draft = self.draft();
        let mut next = None;
        if let Some(sequel) = turn::sequel(&self.settings, &ticket, &seen).filter(|_| on_its_way.is_none()) {
            self.follow_turn(&mut draft, &mut ticket, &seen, sequel).await?;
        } else if watchdog::due(&self.settings, ticket.state.watch.probed_at, draft.now) <= draft.now {
            self.probe(&mut draft, &mut ticket, &seen).await?;
        } else if on_its_way.is_none() {
            next = rescue::remind(&mut draft, &mut ticket, &seen);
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
        sequel: Sequel,
    ) -> Result<(), Error> {
        match sequel {
            Sequel::Nudge => {
                ticket.state.watch.nudged_at_work = Some(seen.activity.work);
                draft.log("worker/nudged", &ticket.id, "its turn ended without a closing report");
                worker::urge(draft, ticket, turn::NUDGE.into());
            }
            Sequel::Pause => drop(holds::put(draft, ticket, Hold::Paused, StopManner::AtOnce)),
            Sequel::Outage { detail, retry_after } => {
                let (mut standing, audience) =
                    (self.store().standing().await?, notice::audience(&self.settings, ticket));
                draft.write(Write::CheckStanding(standing.revision));
                outage::strike(draft, &mut standing, &detail, retry_after, &audience);
                holds::put(draft, ticket, Hold::Provider, StopManner::AtOnce);
            }
            Sequel::Retry(error) => {
                if std::mem::replace(&mut ticket.state.errors_at_work, seen.activity.work) != seen.activity.work {
                    ticket.state.errors = 0;
                }
                if lifecycle::survives_error(draft, ticket, &error) {
                    let background = self.background(ticket).await?;
                    lifecycle::clock_run(draft, ticket);
                    lifecycle::next_round(draft, ticket, &background);
                }
            }
            Sequel::Fail(error) => lifecycle::fail(draft, ticket, error),
        }
        Ok(())
    }

    async fn probe(&self, draft: &mut Draft<'_>, ticket: &mut Ticket, seen: &Observation) -> Result<(), Error> {
        let awake = lifecycle::clock_run(draft, ticket);
        let climate = self.climate().await?;
        budget::enforce(draft, ticket, &climate);
        if let Some(awake) = awake.filter(|_| ticket.status == Status::Running) {
            let probe =
                Probe { activity: &seen.activity, files: self.ports.workspace.fingerprint(&ticket.id).await.ok() };
            let verdict = watchdog::judge(&self.settings, &mut ticket.state.watch, &probe, awake, draft.now);
            watchdog::carry_out(draft, ticket, &verdict);
            if let Verdict::Demand(_) = verdict {
                let body = json!({
                    "kind": "watchdog",
                    "health": self.health().await,
                    "problems": [finding(ticket)],
                    "slots": self.slots().await?,
                    "note": format!("A report was demanded of {}. Do nothing: you will hear if it fails.", ticket.id),
                });
                let key = format!("watchdog:{}:{}", ticket.id, ticket.revision);
                notice::post_to(draft, &[notice::fallback(&self.settings)], Producer::Watchdog, &key, body);
            }
            budget::warn(draft, ticket, &climate);
        }
        draft.save_quietly(ticket);
        Ok(())
    }

    async fn health(&self) -> Value {
        match self.store().ping().await {
            Ok(pulse) => json!({"ok": true, "integrity": "ok", "tickets": pulse.tickets, "dbPath": pulse.location}),
            Err(error) => json!({"ok": false, "integrity": error.to_string()}),
        }
    }

    fn watchdog_key(&self) -> String {
        format!("watchdog:{}", self.settings.host)
    }

    pub(super) async fn last_watchdog(&self) -> Result<Option<Value>, Error> {
        Ok(self.store().remembered(&self.watchdog_key()).await?.and_then(|text| serde_json::from_str(&text).ok()))
    }

    /// The watchdog's look at the database. Returns when the next is due.
    async fn check_health(&self, running: &[Ticket]) -> Result<Timestamp, Error> {
        let last = self.last_watchdog().await?.and_then(|last| last["at"].as_i64()).unwrap_or_default();
        let mut draft = self.draft();
        let due = watchdog::due(&self.settings, Timestamp(last), draft.now);
        if draft.now < due {
            return Ok(due);
        }
        let (health, alert) = (self.health().await, format!("database:{}", self.settings.host));
        if health["ok"] == true {
            draft.write(Write::ClearAlert(alert));
        } else {
            draft.raise(
                alert,
                "unhealthy",
                format!("The database check failed: {}. Run `concierge doctor`.", health["integrity"]),
            );
        }
        self.check_sources(&mut draft).await?;
        let demanded = running.iter().filter(|ticket| ticket.state.watch.demand.is_some());
        let findings: Vec<_> = demanded.take(2).map(finding).collect();
        let value = json!({"at": draft.now, "health": health, "findings": findings, "slots": self.slots().await?});
        draft.write(Write::Remember { key: self.watchdog_key(), value: value.to_string() });
        let next = draft.now + self.settings.watchdog_interval;
        self.commit(draft).await.map(|()| next)
    }
}

fn finding(ticket: &Ticket) -> Value {
    let why = ticket.state.watch.demand.as_ref().map(|demand| &demand.why);
    json!({"ticket_id": ticket.id, "verdict": "nudged", "detail": why})
}
