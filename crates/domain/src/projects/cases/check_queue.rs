//! Limiting how many of a project's checks run at once. They queue in the outbox, so their order survives a crash.

use std::collections::BTreeMap;
use std::time::Duration;

use concierge_ports::inbound::refusal::Error;
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::life::{Life, Step};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::effect::{Action, Effect};

use crate::change::outbox;
use crate::concierge::Concierge;
use crate::projects::check_queue;
use crate::ticket::machine;
use crate::ticket::machine::Event;

fn checked(effect: &Effect) -> Option<&TicketId> {
    match &effect.action {
        Action::Step { ticket, stage: Stage::Check | Stage::Prove, .. } | Action::Land { ticket, .. } => Some(ticket),
        _ => None,
    }
}

/// A proof lets the checks go first that come within this time. Later ones do not, or a steady stream would starve it.
const PROOF_PATIENCE: Duration = Duration::from_mins(10);

fn is_proof(effect: &Effect) -> bool {
    matches!(effect.action, Action::Step { stage: Stage::Prove, .. })
}

/// The time by which an effect takes its place. A proof that has begun keeps that, since stopping it would waste its runs.
fn rank(effect: &Effect) -> Option<Timestamp> {
    match is_proof(effect) {
        true if effect.attempts > 0 => None,
        true => Some(effect.created_at + PROOF_PATIENCE),
        false => Some(effect.created_at),
    }
}

impl Concierge {
    /// Leaves out the checks that have to wait, and frees their slots. An attempt to land counts as a check. `heads`
    /// are oldest first.
    pub(crate) async fn without_waiting_checks(&self, mut heads: Vec<Effect>) -> Result<Vec<Effect>, Error> {
        if heads.iter().filter_map(checked).count() < 2 && !heads.iter().any(is_proof) {
            return Ok(heads);
        }
        let (mut due, mut in_line, mut draft) = (Vec::new(), BTreeMap::<_, usize>::new(), self.draft());
        heads.sort_by_key(rank);
        for effect in heads {
            if let Some(id) = checked(&effect) {
                let mut ticket = self.ticket(id).await?;
                let site = self.clone_site(&ticket).ok().flatten();
                if let Some(site) = site.filter(|site| check_queue::needs_check(*site)) {
                    let place = in_line.entry(site.checkout.project.to_lowercase()).or_default();
                    *place += 1;
                    if *place > site.project.checks_at_once() {
                        if matches!(ticket.life, Life::Running(Step::Check(_))) {
                            machine::apply(&mut draft, &mut ticket, Event::CheckQueued);
                        }
                        continue;
                    }
                }
            }
            if is_proof(&effect) && effect.attempts == 0 {
                // Counting an attempt marks it as begun. The commit lists it again at once.
                outbox::postpone(&mut draft, &effect, Duration::ZERO);
                continue;
            }
            due.push(effect);
        }
        self.commit(draft).await.map(|()| due)
    }
}
