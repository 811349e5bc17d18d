//! Schedules, as the panel shows and changes them.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder};
use concierge_ports::inbound::views::panel::review::{RunRow, ScheduleRow};
use concierge_ports::records::schedule::Plan;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why;

use crate::concierge::Concierge;
use crate::text::redactor::Redactor;
use crate::ticket::view;

impl Concierge {
    pub(super) async fn schedule_rows(&self, redactor: &Redactor) -> Result<Vec<ScheduleRow>, Error> {
        let mut rows = Vec::new();
        for schedule in self.store().schedules().await? {
            let last_run = self.last_run(&schedule).await?.map(|ticket| self.run_row(&ticket));
            let Plan { cron, zone, text, project, model } = schedule.state.plan;
            rows.push(ScheduleRow {
                id: schedule.id,
                cron,
                tz: zone,
                // The form that edits a schedule starts from this text, so it must be whole.
                text: redactor.clip(&text, usize::MAX),
                project,
                model,
                enabled: schedule.next_at.is_some(),
                stopped_because: schedule.state.stopped_because.map(|why| redactor.why(&why, usize::MAX)),
                next_at: schedule.next_at,
                last_run,
            });
        }
        Ok(rows)
    }

    fn run_row(&self, ticket: &Ticket) -> RunRow {
        let seen = view::ticket(&self.settings, ticket);
        RunRow { ticket: seen.id, status: seen.status, at: seen.created_at, tokens: seen.tokens, cost: seen.cost }
    }

    pub(super) async fn change_schedule_from_panel(&self, order: ScheduleOrder) -> Result<(), Error> {
        self.require_actions()?;
        let added = order.id.clone().filter(|_| order.action == ScheduleAction::Add);
        self.take_schedule_order(&Caller::Operator, order).await?;
        // An order to add what is there under another id succeeds, and adds nothing.
        if let Some(id) = added
            && self.store().schedule(&id).await?.is_none()
        {
            return Err(Error::Invalid(why::schedule_is_a_copy(id)));
        }
        Ok(())
    }
}
