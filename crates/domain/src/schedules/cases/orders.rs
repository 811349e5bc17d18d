//! `superagent_schedule` and `concierge schedule`.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder};
use concierge_ports::inbound::views::schedules::Scheduled;
use concierge_ports::records::ids::{ScheduleId, TicketId};
use concierge_ports::records::router::RouterId;
use concierge_ports::records::schedule::{Plan, Schedule, ScheduleState};
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::projects::project;
use crate::schedules::times::Times;
use crate::schedules::{plan, runs, view};
use crate::ticket::{holds, repeats};
use crate::{limits, text};

impl Concierge {
    pub(crate) async fn take_schedule_order(
        &self,
        caller: &Caller,
        mut order: ScheduleOrder,
    ) -> Result<Scheduled, Error> {
        let by = self.as_router(caller).await?;
        if order.action == ScheduleAction::List {
            return self.list_schedules(order.id.as_ref()).await;
        }
        holds::require_operator(caller.is_attended(), &why::to_change_schedule(order.action))?;
        let nameless = || Error::Invalid(why::schedule_needs_id());
        let id = order.id.take().ok_or_else(nameless)?;
        plan::check_id(&id)?;
        order.text.iter().try_for_each(|text| limits::at_most("text", text, limits::SCHEDULE_CHARS))?;
        self.scrub(&mut order.text).await?;
        if let Some(name) = order.project.as_mut().filter(|name| !name.is_empty()) {
            *name = project::named(&self.projects().await?, name)?.0.clone();
        }
        if let Some(name) = order.model.as_mut().filter(|name| !name.is_empty()) {
            *name = self.choose_model(name).await?;
        }
        match order.action {
            ScheduleAction::Add => retrying(|| self.add_schedule(&id, &order, by.as_ref())).await,
            _ => retrying(|| self.change_schedule(&id, &order, by.as_ref())).await,
        }
    }

    async fn list_schedules(&self, id: Option<&ScheduleId>) -> Result<Scheduled, Error> {
        let Some(id) = id else {
            let lines: Vec<_> = self.schedules().await?.into_iter().map(view::line).collect();
            let message = format!("Schedules: {}. Give an id to see all of one.", lines.len());
            return Ok(Scheduled { message, schedules: Some(lines), ..Scheduled::default() });
        };
        let schedule = self.show_schedule(&self.known_schedule(id).await?).await?;
        let message = format!("Schedule {id} is {}.", if schedule.enabled { "enabled" } else { "disabled" });
        Ok(Scheduled { message, schedule: Some(schedule), ..Scheduled::default() })
    }

    async fn known_schedule(&self, id: &ScheduleId) -> Result<Schedule, Error> {
        if let Some(schedule) = self.store().schedule(id).await? {
            return Ok(schedule);
        }
        let ids: Vec<_> = self.store().schedules().await?.into_iter().map(|schedule| schedule.id.0).collect();
        let id = text::clip(id.as_str(), 80);
        Err(Error::Invalid(match ids.is_empty() {
            true => why::no_schedules(id),
            false => why::no_such_schedule(id, text::clip(&ids.join(", "), 600)),
        }))
    }

    fn times_of(&self, plan: &Plan) -> Result<Times, Error> {
        Times::of(&*self.ports.clock, plan).map_err(Error::Invalid)
    }

    async fn add_schedule(
        &self,
        id: &ScheduleId,
        order: &ScheduleOrder,
        by: Option<&RouterId>,
    ) -> Result<Scheduled, Error> {
        let plan = plan::amended(&*self.ports.clock, &Plan::default(), order)?;
        let (times, all) = (self.times_of(&plan)?, self.store().schedules().await?);
        // The same request under another name would be done twice.
        if let Some(same) = all.iter().find(|other| other.state.plan == plan) {
            let off = if same.next_at.is_none() { ", and is disabled. Enable it to have it run" } else { "" };
            return Ok(answer(format!("This is schedule {} already{off}.", same.id), same, &times));
        }
        if all.iter().any(|other| other.id == *id) {
            return Err(Error::Invalid(why::schedule_id_taken(id)));
        }
        if all.len() >= limits::SCHEDULES {
            return Err(Error::Invalid(why::too_many_schedules(limits::SCHEDULES)));
        }
        let mut draft = self.draft();
        let message = format!("Schedule {id} is added, in the zone {}.", plan.zone);
        let state = ScheduleState { plan, filer: by.cloned(), ..ScheduleState::default() };
        let mut schedule = Schedule { id: id.clone(), nonce: draft.hex(16), state, ..Schedule::default() };
        plan::set_next_time(&draft, &mut schedule, &times);
        plan::save(&mut draft, &mut schedule);
        self.commit(draft).await.map(|()| answer(message, &schedule, &times))
    }

    async fn change_schedule(
        &self,
        id: &ScheduleId,
        order: &ScheduleOrder,
        by: Option<&RouterId>,
    ) -> Result<Scheduled, Error> {
        let mut schedule = self.known_schedule(id).await?;
        let (last, mut draft) = (self.last_run(&schedule).await?, self.draft());
        if order.action != ScheduleAction::Remove {
            last.iter().for_each(|last| runs::record_last_run(&mut draft, &mut schedule, last));
        }
        let going_on = last.filter(|last| last.is_open()).map(|last| format!(" Its run {} goes on.", last.id));
        let going_on = going_on.unwrap_or_default();
        let said = |message| Scheduled { message, ..Scheduled::default() };
        let answer = match order.action {
            ScheduleAction::Remove => {
                plan::remove(&mut draft, id);
                return self.commit(draft).await.map(|()| said(format!("Schedule {id} is removed.{going_on}")));
            }
            ScheduleAction::Disable => {
                plan::disable(&mut draft, &mut schedule);
                said(format!("Schedule {id} is disabled.{going_on}"))
            }
            ScheduleAction::Enable => {
                let times = self.times_of(&schedule.state.plan)?;
                plan::enable(&mut draft, &mut schedule, &times);
                answer(format!("Schedule {id} is enabled."), &schedule, &times)
            }
            ScheduleAction::Run => {
                let ticket = self.run_now(&mut draft, &mut schedule, by)?;
                Scheduled { ticket_id: Some(ticket.clone()), ..said(format!("Schedule {id} runs now, as {ticket}.")) }
            }
            ScheduleAction::Update => self.update_schedule(&draft, &mut schedule, order)?,
            ScheduleAction::Add | ScheduleAction::List => unreachable!("each has a use case of its own"),
        };
        plan::save(&mut draft, &mut schedule);
        self.commit(draft).await.map(|()| answer)
    }

    fn update_schedule(
        &self,
        draft: &Draft,
        schedule: &mut Schedule,
        order: &ScheduleOrder,
    ) -> Result<Scheduled, Error> {
        let plan = plan::amended(&*self.ports.clock, &schedule.state.plan, order)?;
        let (times, old) = (self.times_of(&plan)?, std::mem::replace(&mut schedule.state.plan, plan.clone()));
        if schedule.next_at.is_some() && (&old.cron, &old.zone) != (&plan.cron, &plan.zone) {
            plan::set_next_time(draft, schedule, &times);
        }
        let outcome = if old == plan { "unchanged" } else { "updated" };
        let off = if schedule.next_at.is_none() { ", and stays disabled" } else { "" };
        Ok(answer(format!("Schedule {} is {outcome}{off}.", schedule.id), schedule, &times))
    }

    fn run_now(&self, draft: &mut Draft, schedule: &mut Schedule, by: Option<&RouterId>) -> Result<TicketId, Refusal> {
        let is_repeat =
            |(call, at): &(String, _)| self.call.as_ref() == Some(call) && draft.now.since(*at) < repeats::WINDOW;
        if let Some(last) =
            schedule.state.last_run.as_ref().filter(|_| schedule.state.run_call.as_ref().is_some_and(is_repeat))
        {
            return Ok(last.clone());
        }
        if let Some(open) = &schedule.awaited {
            return Err(Refusal::new(Reason::RunOpen, why::schedule_run_open(&schedule.id, open)));
        }
        schedule.state.run_call = self.call.clone().map(|call| (call, draft.now));
        Ok(runs::open(draft, schedule, None, by))
    }
}

fn answer(message: String, schedule: &Schedule, times: &Times) -> Scheduled {
    Scheduled { message, next: view::next_times(schedule, times), ..Scheduled::default() }
}
