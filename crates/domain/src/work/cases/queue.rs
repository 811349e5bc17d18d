//! The queue: holds follow their causes, and ready Tickets take free slots.

use std::collections::btree_map::{BTreeMap, Entry};

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::host::Host;
use concierge_ports::records::incident::{Certainty, Service};
use concierge_ports::records::life::Blocker;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::effect::Action;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::Why;

use crate::change::prompts;
use crate::concierge::agenda::Agenda;
use crate::concierge::{Concierge, peers, retrying};
use crate::models::catalogue::Catalogue;
use crate::outages::waiting;
use crate::supervision::budget;
use crate::ticket::machine::Event;
use crate::ticket::{allowance, holds, machine, model, not_before};

/// How many Tickets one step holds or releases. The step's commit triggers the next step.
const AT_ONCE: u32 = 200;

impl Concierge {
    pub(crate) async fn run_queue(&self) -> Result<Agenda, Error> {
        let mut agenda = Agenda::default();
        agenda.no_later_than(retrying(|| self.end_timed_waits()).await?);
        agenda.no_later_than(retrying(|| self.end_waits()).await?);
        agenda.no_later_than(retrying(|| self.end_disk_waits()).await?);
        agenda.no_later_than(retrying(|| self.follow_global_state()).await?);
        retrying(|| self.fill_slots()).await?;
        Ok(agenda)
    }

    async fn end_timed_waits(&self) -> Result<Option<Timestamp>, Error> {
        let earliest = self.store().tickets(TicketQuery::Waking, 1).await?.pop();
        let mut draft = self.draft();
        let Some(mut ticket) = earliest else { return Ok(None) };
        if ticket.wake_at() > Some(draft.now) {
            return Ok(ticket.wake_at());
        }
        if ticket.life.blockers().iter().any(|blocker| matches!(blocker, Blocker::NotBefore(at) if *at <= draft.now)) {
            not_before::end(&mut draft, &mut ticket);
        } else {
            ticket.state.resumed_unanswered = true;
            holds::lift(&mut draft, &mut ticket, Hold::Answer);
        }
        self.commit(draft).await.map(|()| None)
    }

    async fn follow_global_state(&self) -> Result<Option<Timestamp>, Error> {
        let store = self.store();
        let global = self.global_state().await?;
        let state = &global.installation.state;
        let mut draft = self.draft();
        let is_day_spent = allowance::is_day_spent(&self.settings, &global);
        if !is_day_spent {
            for mut ticket in store.tickets(TicketQuery::Holding(Hold::Budget), u32::MAX).await? {
                if !allowance::is_own_spent(&self.settings, &ticket) {
                    holds::lift(&mut draft, &mut ticket, Hold::Budget);
                }
            }
        }
        let isolation = self.isolation().await?;
        if state.paused_at.is_some() || isolation.holds_outside_work() {
            for mut ticket in store.tickets(TicketQuery::Running(self.settings.host.clone()), u32::MAX).await? {
                holds::put_general(&mut draft, &mut ticket, &global);
                // A Source may have steered it since it started.
                self.admit_to_sandbox(&mut draft, &mut ticket, &isolation).await?;
            }
        }
        self.commit_under(draft, &global).await?;
        Ok(is_day_spent.then_some(global.today.end))
    }

    async fn fill_slots(&self) -> Result<(), Error> {
        let mut free = self.slots().await?.free();
        let mut global = self.global_state().await?;
        let host = &self.settings.host;
        let incidents: Vec<_> =
            global.installation.state.ongoing_on(host).map(|incident| incident.service.clone()).collect();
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
        let mut ready = self.in_fair_order(TicketQuery::Ready(host.clone(), for_others), wanted, &hosts).await?;
        let needs_clone = |ticket: &Ticket| ticket.life.stage() == Some(Stage::Clone);
        let shortage = if ready.iter().any(needs_clone) { self.disk_shortage().await } else { None };
        if shortage.is_some() && !is_alone {
            // This host's disk is short, so projects that another host can clone are left to that host.
            let theirs = hosts.iter().filter(|each| each.id != *host && !each.state.is_dead);
            let theirs = theirs.flat_map(|each| each.state.projects.keys().cloned());
            let for_others =
                peers::all_projects(&self.settings, &hosts).into_keys().filter(is_for_others).chain(theirs);
            ready = self.in_fair_order(TicketQuery::Ready(host.clone(), for_others.collect()), wanted, &hosts).await?;
        }
        // A project may have been added since this step began, here or on another host.
        let lacked = |ticket: &Ticket| {
            let name = ticket.state.checkout.as_ref().map(|checkout| checkout.project.clone());
            name.filter(|name| !self.settings.projects.contains_key(name))
        };
        if ready.iter().any(|ticket| lacked(ticket).is_some()) {
            let known = self.projects().await?;
            ready
                .retain(|ticket| ticket.host.is_some() || lacked(ticket).is_none_or(|name| !known.contains_key(&name)));
        }
        let mut draft = self.draft();
        let mut looked_up = BTreeMap::new();
        let isolation = self.isolation().await?;
        for mut ticket in ready {
            holds::put_general(&mut draft, &mut ticket, &global);
            budget::enforce(&mut draft, &mut ticket, &global);
            if waiting::if_project_is_missing(&mut draft, &mut global.installation, &mut ticket) {
                continue;
            }
            if ticket.holds().is_empty() && free > 0 {
                self.admit_to_sandbox(&mut draft, &mut ticket, &isolation).await?;
            }
            if let Some(shortage) = shortage.filter(|_| ticket.holds().is_empty() && needs_clone(&ticket)) {
                shortage.hold(&mut draft, &mut ticket);
            }
            let may_start = ticket.holds().is_empty() && free > 0;
            let name = match model::current(&ticket) {
                Some(name) => Some(name.clone()),
                None if may_start || is_model_in_question => {
                    let written = model::configured(&self.settings, &ticket);
                    let found = match looked_up.entry(written) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(place) => place.insert(self.first_model(written).await?),
                    };
                    match found {
                        Ok(name) => name.clone(),
                        Err(why) => {
                            let written = written.map_or("", String::as_str);
                            waiting::for_unknown_model(&mut draft, &mut global.installation, &mut ticket, written, why);
                            continue;
                        }
                    }
                }
                None => None,
            };
            let service = Service::Model(model::first_for(&ticket, name.as_deref().unwrap_or_default()));
            match waiting::blocking_incident(&global.installation, host, &service, &ticket) {
                // A first trial is soon over, and another host may be able to take a Ticket that is bound to none.
                Some(incident) if incident.certainty == Certainty::Undecided || ticket.host.is_none() && !is_alone => {}
                Some(incident) => waiting::join(&mut draft, &mut ticket, incident),
                None if may_start && !self.is_still_stopping(&ticket).await? => {
                    model::set_current(&mut ticket, name);
                    // The model is known only now, and a cost budget needs its price.
                    budget::enforce(&mut draft, &mut ticket, &global);
                    if !ticket.holds().is_empty() {
                        continue;
                    }
                    free -= 1;
                    let background = self.background(&ticket).await?;
                    machine::apply(&mut draft, &mut ticket, Event::SlotTaken(&background));
                }
                None => {}
            }
        }
        self.commit_under(draft, &global).await
    }

    /// Whether this host has yet to stop the Ticket's Session from before it lost its lease. That stop holds no slot, and
    /// a new round would call it off.
    async fn is_still_stopping(&self, ticket: &Ticket) -> Result<bool, Error> {
        if ticket.host.is_some() || ticket.rounds == 0 {
            return Ok(false);
        }
        let next = self.store().lane_head(&self.settings.host, &prompts::lane(&ticket.id)).await?;
        Ok(next.is_some_and(|effect| matches!(effect.action, Action::Stop { .. })))
    }

    /// The model for a Ticket that has none yet, or why the configured one is unusable. It is unset if the Harness does
    /// not name its default.
    async fn first_model(&self, configured: Option<&String>) -> Result<Result<Option<String>, Why>, Error> {
        match configured {
            Some(written) => Ok(self.configured_model(written).await?.map(Some)),
            None => Ok(Ok(self.default_model().await.ok())),
        }
    }

    /// The ready Tickets in their order, except that a goal takes the host's last slot only if no other Ticket wants it.
    async fn in_fair_order(&self, query: TicketQuery, wanted: u32, hosts: &[Host]) -> Result<Vec<Ticket>, Error> {
        let ready = self.ready_here(query.clone(), wanted, hosts).await?;
        if ready.iter().all(|ticket| ticket.state.part_of.is_none()) {
            return Ok(ready);
        }
        let mut taken = BTreeMap::<_, u32>::new();
        let mut takes_last_slot = |ticket: &Ticket| {
            ticket.state.part_of.as_ref().is_some_and(|part| {
                let slots = taken.entry(part.goal.clone()).or_default();
                *slots += 1;
                *slots >= self.settings.concurrency
            })
        };
        for running in self.store().tickets(TicketQuery::Running(self.settings.host.clone()), u32::MAX).await? {
            takes_last_slot(&running);
        }
        let (last, first): (Vec<_>, Vec<_>) =
            self.ready_here(query, AT_ONCE.max(wanted), hosts).await?.into_iter().partition(takes_last_slot);
        Ok(first.into_iter().chain(last).take(wanted as usize).collect())
    }

    /// Leaves out the Tickets whose model only other living hosts have.
    async fn ready_here(&self, query: TicketQuery, wanted: u32, hosts: &[Host]) -> Result<Vec<Ticket>, Error> {
        let ready = self.store().tickets(query.clone(), wanted).await?;
        let bound_by_model =
            |ticket: &Ticket| ticket.state.model.clone().filter(|name| ticket.host.is_none() && !name.is_empty());
        if peers::is_alone(&self.settings, hosts) || ready.iter().all(|ticket| bound_by_model(ticket).is_none()) {
            return Ok(ready);
        }
        let own = self.catalogue_of(&self.settings.host).await?;
        let mut foreign = Vec::new();
        for host in hosts.iter().filter(|host| !host.state.is_dead) {
            foreign.extend(self.catalogue_of(&host.id).await?.0.into_iter().filter(|model| !own.has(&model.name)));
        }
        let foreign = Catalogue(foreign);
        let is_ours = |ticket: &Ticket| bound_by_model(ticket).is_none_or(|name| !foreign.has(&name));
        if ready.iter().all(is_ours) {
            return Ok(ready);
        }
        Ok(self.store().tickets(query, AT_ONCE.max(wanted)).await?.into_iter().filter(is_ours).collect())
    }
}
