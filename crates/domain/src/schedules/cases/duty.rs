//! The duty that opens a Ticket for each due time. Every host does it, so that none has to be there.

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::time::Timestamp;
use concierge_ports::why;

use crate::concierge::Concierge;
use crate::schedules::times::Times;
use crate::schedules::{plan, runs};

impl Concierge {
    /// Handles the one schedule that is next. Its commit wakes the duty again. With nothing to do, it returns the next
    /// due time.
    pub(crate) async fn run_due_schedule(&self) -> Result<Option<Timestamp>, Error> {
        let Some(before) = self.store().next_schedule().await? else { return Ok(None) };
        let (mut schedule, last) = (before.clone(), self.last_run(&before).await?);
        let mut draft = self.draft();
        last.iter().for_each(|last| runs::record_last_run(&mut draft, &mut schedule, last));
        if let Some(due) = schedule.next_at.filter(|due| *due <= draft.now) {
            match Times::of(&*self.ports.clock, &schedule.state.plan) {
                Ok(times) => runs::run_or_skip(&mut draft, &mut schedule, &times, due),
                Err(why) => runs::stop(&mut draft, &mut schedule, why::on_host(&self.settings.host, why)),
            }
        }
        if schedule == before {
            return Ok(schedule.next_at);
        }
        plan::save(&mut draft, &mut schedule);
        self.commit(draft).await.map(|()| None)
    }
}
