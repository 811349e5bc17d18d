//! Supervision of running Tickets: the ends of their turns, and the watchdog's probes.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::outbound::sessions::Observation;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::incident::{Certainty, Incident, Service};
use concierge_ports::records::life::Blocker;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::effect::Action;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, prompts};
use crate::concierge::Concierge;
use crate::outages::{incident, waiting};
use crate::supervision::turn_end::{self, AfterTurn};
use crate::supervision::watchdog::{self, Diagnosis, Probe};
use crate::supervision::wording::Wording;
use crate::supervision::{budget, lost_worker};
use crate::ticket::machine::Event;
use crate::ticket::{ending, holds, machine, run_time};

impl Concierge {
    /// Returns when to look again.
    pub(crate) async fn watch(&self, id: &TicketId) -> Result<Option<Timestamp>, Error> {
        let mut ticket = self.ticket(id).await?;
        if ticket.status() != Status::Running || self.is_elsewhere(&ticket) {
            return Ok(None);
        }
        // The lane is read before the Session is observed. If it was empty, an idle worker has finished a turn on every
        // prompt.
        let undelivered = self.store().lane_head(&self.settings.host, &prompts::lane(id)).await?;
        let is_setting_up = undelivered
            .as_ref()
            .is_some_and(|effect| matches!(effect.action, Action::Launch { .. } | Action::Step { .. }));
        if is_setting_up {
            return Ok(None);
        }
        let seen = self.ports.sessions.observe(&prompts::current_session(&ticket)).await?;
        let mut draft = self.draft();
        let mut next = None;
        if let Some(after_turn) = turn_end::after_turn(&self.settings, &ticket, &seen).filter(|_| undelivered.is_none())
        {
            self.follow_turn(&mut draft, &mut ticket, &seen, after_turn).await?;
        } else if let Some(incident) = self.outage_ahead(&ticket, &seen).await? {
            waiting::join(&mut draft, &mut ticket, &incident);
        } else if undelivered.as_ref().is_some_and(|prompt| watchdog::waits_for_our_prompt(&ticket, &seen, prompt)) {
            return Ok(None);
        } else if watchdog::due(&self.settings, ticket.state.watch.probed_at, draft.now) <= draft.now {
            self.probe(&mut draft, &mut ticket, &seen).await?;
        } else if undelivered.is_none() {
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
                draft.log(LogKind::WorkerNudged, &ticket.id, why::turn_ended_unreported());
                prompts::steer_must_read(draft, ticket, &(Wording::of(ticket).nudge)());
            }
            AfterTurn::Pause => {
                holds::put(draft, ticket, Blocker::Paused);
                // Whoever resumes all work meanwhile has read the Ticket without this hold, and so must decide again.
                draft.save_installation(&mut self.store().installation().await?);
            }
            AfterTurn::Refused(error) => {
                turn_end::reset_errors_after_work(ticket, seen);
                let mut installation = self.store().installation().await?;
                let words = self.scrubbed_why(&error.why()).await?;
                let model = Service::Model(self.model_of(ticket).await?);
                waiting::refused(draft, &mut installation, ticket, &model, &words, waiting::classify_failure(&error));
            }
            AfterTurn::Retry(error) => {
                turn_end::reset_errors_after_work(ticket, seen);
                if ending::survives_error(draft, ticket, &error) {
                    let background = self.background(ticket).await?;
                    run_time::add_run_time(draft, ticket);
                    machine::apply(draft, ticket, Event::Restarted(&background));
                }
            }
            AfterTurn::Fail(error) => ending::fail(draft, ticket, &error),
        }
        Ok(())
    }

    async fn probe(&self, draft: &mut Draft<'_>, ticket: &mut Ticket, seen: &Observation) -> Result<(), Error> {
        let awake = run_time::add_run_time(draft, ticket);
        let global = self.global_state().await?;
        budget::enforce(draft, ticket, &global);
        if let Some(awake) = awake.filter(|_| ticket.status() == Status::Running) {
            // The files are the worker's, so they are no sign of a reviewer's work.
            let files = match ticket.state.review.in_round {
                None => self.ports.workspace.fingerprint(&ticket.id).await.ok(),
                Some(_) => None,
            };
            let probe = Probe { activity: &seen.activity, files, wording: Wording::of(ticket) };
            let diagnosis = watchdog::judge(&self.settings, &mut ticket.state.watch, &probe, awake, draft.now);
            let undelivered = self.store().lane_head(&self.settings.host, &prompts::lane(&ticket.id)).await?;
            watchdog::act_on(draft, ticket, &diagnosis, undelivered.is_some());
            if let Diagnosis::Demand(_) = diagnosis {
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

    /// The outage of this worker's model, if there is one. A worker that is running a command may finish it first.
    async fn outage_ahead(&self, ticket: &Ticket, seen: &Observation) -> Result<Option<Incident>, Error> {
        let installation = self.store().installation().await?;
        if !turn_end::is_between_commands(seen) || !incident::is_model_down(&installation, &self.settings.host) {
            return Ok(None);
        }
        let model = Service::Model(self.model_of(ticket).await?);
        let ongoing = incident::ongoing(&installation, &self.settings.host, &model);
        Ok(ongoing.filter(|incident| incident.certainty == Certainty::Certain).cloned())
    }
}
