//! Schedules and asks for later, and invariant 13: each due time opens one Ticket, and nothing starts before its time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use concierge_domain::Duty;
use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::tools::{Ask, ControlAction, ScheduleAction, ScheduleOrder, Tools};
use concierge_ports::outbound::clock::Clock;
use concierge_ports::records::ids::{ScheduleId, TicketId};
use concierge_ports::records::schedule::Schedule;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_tests::{new_schedule, schedule_order, session, unattended};

use crate::cast::ROUTERS;
use crate::engine::{Task, now};
use crate::projects::PROJECT;
use crate::run::Sim;

/// Its place in [`Duty::ALL`]. It is the last, and is woken from here.
pub const SCHEDULES_DUTY: usize = Duty::ALL.len() - 1;
const _: () = assert!(matches!(Duty::ALL[SCHEDULES_DUTY], Duty::Schedules));
const LONGEST_DELAY_S: u64 = 200;

impl Sim {
    /// Comes before each step of the storm.
    pub fn schedules_move(&mut self) {
        use ScheduleAction::*;
        let Some(rng) = &mut self.schedules_rng else { return };
        let (roll, id, router) = (rng.u16(..1000), rng.choice(["a", "b"]).unwrap(), rng.choice(ROUTERS).unwrap());
        let caller = rng.choice([Caller::Operator, session(router), session(router), unattended(router)]).unwrap();
        match roll {
            ..60 => self.wake(SCHEDULES_DUTY),
            60..75 if self.engine.is_up() => {
                let action = rng.choice([Add, Add, Add, Add, Update, Enable, Enable, Disable, Run, Remove]).unwrap();
                let cron = rng.choice(["* * * * *", "* * * * *", "*/2 * * * *"]).unwrap();
                let project = (id == "a" && !self.world.settings.projects.is_empty()).then(|| PROJECT.into());
                self.order(caller, ScheduleOrder { action, project, ..new_schedule(id, cron) });
            }
            75..79 if self.engine.is_up() => {
                let ticket_id = rng.choice(self.checker.tickets.keys()).filter(|_| roll == 75).cloned();
                let (text, not_before) =
                    (format!("Later {}", rng.u32(..)), Some(format!("{}s", rng.u64(1..LONGEST_DELAY_S))));
                let ask = Ask { text, not_before, ticket_id, ..Ask::default() };
                self.engine.call(caller.is_attended(), async move |core| drop(core.ask(&caller, ask).await));
            }
            _ => {}
        }
    }

    /// Disables the schedules, and starts what has hours to wait only because the clock was set back.
    pub fn operator_ends_schedules(&mut self) {
        let latest = Some(self.world.clock.now() + Duration::from_secs(LONGEST_DELAY_S));
        let far_off = self.checker.open().filter(|it| it.has(Hold::NotBefore) && it.wake_at() > latest);
        for id in Vec::from_iter(far_off.map(|ticket| ticket.id.clone())) {
            self.control(Caller::Operator, ControlAction::Resume, Some(id));
        }
        for schedule in now(self.world.store.schedules()).unwrap().iter().filter(|it| it.next_at.is_some()) {
            self.order(Caller::Operator, schedule_order(ScheduleAction::Disable, schedule.id.as_str()));
        }
    }

    fn order(&mut self, caller: Caller, order: ScheduleOrder) {
        self.trace((&caller, &order));
        self.engine.call(caller.is_attended(), async move |core| drop(core.schedule(&caller, order).await));
    }
}

#[derive(Default)]
pub struct ScheduleChecker {
    rows: BTreeMap<ScheduleId, Schedule>,
    /// The due times that have their Ticket. This and `last_runs` go by the schedule's nonce.
    opened: BTreeSet<(String, Timestamp)>,
    last_runs: BTreeMap<String, TicketId>,
}

impl ScheduleChecker {
    pub fn after_step(&mut self, task: &Task, writes: &[Write], tickets: &BTreeMap<TicketId, Ticket>) {
        let run = writes.iter().find_map(|write| match write {
            Write::InsertTicket(ticket) if ticket.reopened_from.is_none() => {
                Some(&ticket.id).zip(ticket.state.scheduled.as_deref())
            }
            _ => None,
        });
        let is_order = |write: &Write| matches!(write, Write::PutSchedule(_) | Write::RemoveSchedule(_));
        let is_alone = matches!(task, Task::Unattended(_));
        assert!(!is_alone || !writes.iter().any(is_order), "invariant 6: a model alone changed a schedule");
        let Some(row) =
            writes.iter().find_map(|write| if let Write::PutSchedule(row) = write { Some(row) } else { None })
        else {
            return assert!(run.is_none(), "invariant 13: {run:?} was opened behind its schedule's back");
        };

        let (id, due) = (&row.id, run.and_then(|(_, run)| Some(run.due.as_ref()?.at)));
        if let Some((ticket, _)) = run {
            let is_first = due.is_none_or(|due| self.opened.insert((row.nonce.clone(), due)));
            assert!(is_first, "invariant 13: {id} has opened two Tickets for {due:?}");
            assert!(due <= Some(tickets[ticket].created_at), "invariant 13: {ticket} is early");
            let last = self.last_runs.insert(row.nonce.clone(), ticket.clone());
            assert!(
                last.is_none_or(|last| !tickets[&last].status().is_open()),
                "invariant 13: two runs of {id} overlap"
            );
        }
        if let Some(before) = self.rows.insert(id.clone(), (**row).clone())
            && matches!(task, Task::Step(_))
            && row.next_at != before.next_at
        {
            let is_skipped = row.awaited.is_some() && row.state.skipped > before.state.skipped;
            let is_accounted_for = due == before.next_at || is_skipped || row.state.failures >= 3;
            assert!(is_accounted_for, "invariant 13: {id} has lost its time {:?}", before.next_at);
        }
    }
}

pub fn check_move(task: &Task, before: &Ticket, after: &Ticket) {
    let is_released = before.has(Hold::NotBefore) && !after.has(Hold::NotBefore);
    if is_released && after.status().is_open() && !matches!(task, Task::Attended(_)) {
        let time = before.state.not_before.as_ref().unwrap().at;
        assert!(time <= after.updated_at, "invariant 13: {} is let go before its time", after.id);
    }
}
