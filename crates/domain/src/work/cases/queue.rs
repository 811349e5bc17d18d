//! The queue: holds follow their causes, and ready Tickets take free slots.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::incident::{Certainty, Service};
use concierge_ports::records::ticket::Hold;
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::traits::TicketQuery;

use crate::concierge::agenda::Agenda;
use crate::concierge::{Concierge, peers, retrying};
use crate::outages::waiting;
use crate::supervision::budget;
use crate::ticket::{allowance, holds, lifecycle};

/// How many Tickets one step holds or releases. Its commit brings on the next step.
const AT_ONCE: u32 = 200;

impl Concierge {
    pub(crate) async fn run_queue(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        agenda.no_later_than(retrying(|| self.end_timed_waits()).await?);
        agenda.no_later_than(retrying(|| self.end_waits()).await?);
        agenda.no_later_than(retrying(|| self.follow_global_state()).await?);
        retrying(|| self.fill_slots()).await?;
        Ok(agenda)
    }

    async fn end_timed_waits(&self) -> Result<Option<Timestamp>, Error> {
        let earliest = self.store().tickets(TicketQuery::Waking, 1).await?.pop();
        let mut draft = self.draft();
        let Some(mut ticket) = earliest else { return Ok(None) };
        if ticket.wake_at > Some(draft.now) {
            return Ok(ticket.wake_at);
        }
        ticket.state.resumed_unanswered = true;
        holds::lift(&mut draft, &mut ticket, Hold::Answer);
        self.commit(draft).await.map(|()| None)
    }

    async fn follow_global_state(&self) -> Result<Option<Timestamp>, Error> {
        let (store, global) = (self.store(), self.global_state().await?);
        let state = &global.standing.state;
        let mut draft = self.draft();
        let is_day_spent = allowance::is_day_spent(&self.settings, &global);
        if !is_day_spent {
            for mut ticket in store.tickets(TicketQuery::Holding(Hold::Budget), u32::MAX).await? {
                if !allowance::is_own_spent(&self.settings, &ticket) {
                    holds::lift(&mut draft, &mut ticket, Hold::Budget);
                }
            }
        }
        if state.paused_at.is_some() {
            for mut ticket in store.tickets(TicketQuery::Running(self.settings.host.clone()), u32::MAX).await? {
                holds::put_general(&mut draft, &mut ticket, &global);
            }
        }
        self.commit_under(draft, &global).await?;
        Ok(is_day_spent.then_some(global.today.end))
    }

    async fn fill_slots(&self) -> Result<(), Error> {
        let (mut free, mut global, host) =
            (self.slots().await?.free(), self.global_state().await?, &self.settings.host);
        let incidents: Vec<_> =
            global.standing.state.ongoing_on(host).map(|incident| incident.service.clone()).collect();
        let wanted = if holds::is_general(&self.settings, &global) || !incidents.is_empty() { AT_ONCE } else { free };
        if wanted == 0 {
            return Ok(());
        }
        let hosts = self.store().hosts().await?;
        if hosts.iter().any(|each| each.id == *host && each.state.is_dead) {
            return Ok(());
        }
        let is_alone = peers::is_alone(&self.settings, &hosts);
        let is_for_others = |name: &String| {
            !self.settings.projects.contains_key(name)
                || !is_alone && incidents.contains(&Service::Remote(name.clone()))
        };
        let for_others = peers::all_projects(&self.settings, &hosts).into_keys().filter(is_for_others).collect();
        let is_model_in_question = incidents.iter().any(|service| matches!(service, Service::Model(_)));
        let model = Service::Model(if is_model_in_question { self.default_model().await? } else { String::new() });
        let mut draft = self.draft();
        for mut ticket in self.store().tickets(TicketQuery::Ready(host.clone(), for_others), wanted).await? {
            holds::put_general(&mut draft, &mut ticket, &global);
            budget::enforce(&mut draft, &mut ticket, &global);
            if waiting::if_project_is_missing(&mut draft, &mut global.standing, &mut ticket) {
                continue;
            }
            match waiting::in_the_way(&global.standing, host, &model, &ticket) {
                // A first trial is soon over, and another host may be able to take a Ticket that is bound to none.
                Some(incident) if incident.certainty == Certainty::Undecided || ticket.host.is_none() && !is_alone => {}
                Some(incident) => waiting::join(&mut draft, &mut ticket, incident),
                None if ticket.holds.is_empty() && free > 0 => {
                    free -= 1;
                    let background = self.background(&ticket).await?;
                    lifecycle::start(&mut draft, &mut ticket, &background);
                }
                None => {}
            }
        }
        self.commit_under(draft, &global).await
    }
}
