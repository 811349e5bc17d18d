//! Taking back exactly what an action did, for as long as what it left still stands.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel_query::{Act, PanelAction, Undo};
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::{ScheduleAction, ScheduleOrder};
use concierge_ports::records::channel::OutboundState;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::ticket::{Hold, Ticket};
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why;

use crate::concierge::{Concierge, retrying};
use crate::landing::record;
use crate::ticket::{holds, state};

fn too_late(undo: &Undo) -> Error {
    Refusal::new(Reason::TooLateToUndo, why::cannot_undo(undo.action)).into()
}

impl Concierge {
    /// Takes the action, and returns what would take it back. One that changes nothing has nothing to take back.
    pub(super) async fn take_undoable_action(&self, act: Act) -> Result<Option<Undo>, Error> {
        let undo = self.undo_before(&act).await?;
        self.take_action(act).await?;
        let Some(mut undo) = undo else { return Ok(None) };
        if undo.action == PanelAction::Pause {
            undo.paused_at = self.store().installation().await?.state.paused_at;
        }
        Ok(Some(undo))
    }

    async fn undo_before(&self, act: &Act) -> Result<Option<Undo>, Error> {
        let store = self.store();
        let mut undo = Undo {
            action: act.action,
            id: act.id.clone(),
            paused_at: None,
            stay_paused: Vec::new(),
            was_pending: false,
        };
        let is_undoable = match (act.action, act.id.as_deref()) {
            (PanelAction::Pause, None) => {
                let open = store.tickets(TicketQuery::Open, u32::MAX).await?;
                undo.stay_paused = open.into_iter().filter(|each| each.has(Hold::Paused)).map(|each| each.id).collect();
                store.installation().await?.state.paused_at.is_none()
            }
            (PanelAction::Pause, Some(id)) => self.ticket_is(id, |ticket| !ticket.has(Hold::Paused)).await?,
            (PanelAction::Dismiss, Some(id)) => !self.ticket_is(id, |ticket| ticket.state.dismissed).await?,
            // A result that leaves the merge queue cannot get its place back.
            (PanelAction::Discard, Some(id)) => {
                self.ticket_is(id, |ticket| record::is_in(ticket, LandingState::Waiting)).await?
            }
            (PanelAction::Drop, Some(id)) => {
                let message = store.outbound(&id.into()).await?.filter(|message| !message.dismissed);
                undo.was_pending = message.as_ref().is_some_and(|message| message.state == OutboundState::Pending);
                message.is_some()
            }
            (PanelAction::Disable, Some(id)) => {
                store.schedule(&id.into()).await?.is_some_and(|it| it.next_at.is_some())
            }
            _ => false,
        };
        Ok(is_undoable.then_some(undo))
    }

    /// Whether things are still as the action left them.
    pub(super) async fn still_stands(&self, undo: &Undo) -> Result<bool, Error> {
        let store = self.store();
        Ok(match (undo.action, undo.id.as_deref()) {
            (PanelAction::Pause, id) => {
                let is_same_pause = store.installation().await?.state.paused_at == undo.paused_at;
                match id {
                    Some(id) => is_same_pause && self.ticket_is(id, |ticket| ticket.has(Hold::Paused)).await?,
                    None => is_same_pause && undo.paused_at.is_some(),
                }
            }
            (PanelAction::Dismiss, Some(id)) if self.dismissed_alert(id).await?.is_some() => {
                store.alert(id).await?.is_none()
            }
            (PanelAction::Dismiss, Some(id)) => self.ticket_is(id, state::can_be_restored).await?,
            (PanelAction::Discard, Some(id)) => {
                let can_land = |ticket: &Ticket| state::actions(&self.settings, ticket).contains(&PanelAction::Land);
                self.ticket_is(id, |ticket| record::is_in(ticket, LandingState::Discarded) && can_land(ticket)).await?
            }
            (PanelAction::Drop, Some(id)) => store.outbound(&id.into()).await?.is_some_and(|it| it.dismissed),
            (PanelAction::Disable, Some(id)) => {
                store.schedule(&id.into()).await?.is_some_and(|it| it.next_at.is_none())
            }
            _ => false,
        })
    }

    pub(super) async fn take_back(&self, undo: &Undo) -> Result<(), Error> {
        self.require_actions()?;
        if !self.still_stands(undo).await? {
            return Err(too_late(undo));
        }
        match (undo.action, undo.id.as_deref()) {
            (_, None) => retrying(|| self.lift_general_pause(undo)).await,
            (PanelAction::Pause, Some(id)) => self.lift_pause(id, undo).await,
            (PanelAction::Drop, Some(id)) if undo.was_pending => self.retry_delivery(&id.into()).await.map(drop),
            (PanelAction::Disable, Some(id)) => {
                let order =
                    ScheduleOrder { action: ScheduleAction::Enable, id: Some(id.into()), ..ScheduleOrder::default() };
                self.take_schedule_order(&Caller::Operator, order).await.map(drop)
            }
            (_, Some(id)) => self.restore(id).await,
        }
    }

    /// Unlike `resume`, this grants no budget and starts nothing before its time.
    async fn lift_pause(&self, id: &str, undo: &Undo) -> Result<(), Error> {
        let id = id.into();
        let lifted = self.change_ticket(&id, |draft, ticket| {
            holds::lift(draft, ticket, Hold::Paused).then_some(()).ok_or_else(|| too_late(undo))
        });
        lifted.await.map(drop)
    }

    async fn lift_general_pause(&self, undo: &Undo) -> Result<(), Error> {
        let mut installation = self.store().installation().await?;
        if installation.state.paused_at.take() != undo.paused_at {
            return Err(too_late(undo));
        }
        let open = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
        let mut draft = self.draft();
        for mut ticket in open {
            // A Ticket that was resumed during the pause can only have been paused again by itself.
            let has_own_pause =
                undo.stay_paused.contains(&ticket.id) || ticket.state.excused_from_pause == undo.paused_at;
            if !has_own_pause {
                holds::lift(&mut draft, &mut ticket, Hold::Paused);
            }
        }
        draft.save_installation(&mut installation);
        self.commit(draft).await
    }

    async fn ticket_is(&self, id: &str, test: impl FnOnce(&Ticket) -> bool) -> Result<bool, Error> {
        Ok(self.store().ticket(&id.into()).await?.as_ref().is_some_and(test))
    }
}
