//! What the operator does from the panel.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::panel_query::{Act, PanelAction};
use concierge_ports::inbound::refusal::{Error, Reason, Refusal};
use concierge_ports::inbound::tools::{Ask, Control, ControlAction, PlanEdit, Reopen, ScheduleAction, ScheduleOrder};
use concierge_ports::inbound::views::answers::Routed;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Origin;
use concierge_ports::why::{self, Why};

use crate::concierge::Concierge;
use crate::landing::record;
use crate::sources::delivery;

impl Concierge {
    pub(super) fn require_actions(&self) -> Result<(), Refusal> {
        if self.settings.panel_actions {
            Ok(())
        } else {
            Err(Refusal::new(Reason::ReadOnly, why::panel_is_read_only()))
        }
    }

    pub(super) async fn take_action(
        &self,
        Act { action, id, text, comments, revision, plan, drop: dropped, number, model }: Act,
    ) -> Result<(), Error> {
        self.require_actions()?;
        let named = || id.clone().ok_or_else(|| Error::Invalid(why::action_needs_id(action)));
        let words = text.clone().unwrap_or_default();
        let dropped = dropped.unwrap_or_default();
        let control = async |action| {
            let commit = text.clone().filter(|_| action == ControlAction::Accept);
            let control = Control {
                action,
                ticket_id: id.clone().map(Into::into),
                reason: text.clone(),
                commit,
                onto: None,
                revision,
                drop: dropped.clone(),
                number,
            };
            self.take_control(&Caller::Operator, &control).await.map(drop)
        };
        let schedule = async |action| {
            let order = ScheduleOrder { action, id: Some(named()?.into()), ..ScheduleOrder::default() };
            self.take_schedule_order(&Caller::Operator, order).await.map(drop)
        };
        match action {
            PanelAction::Answer => {
                self.send_follow_up(&Caller::Operator, &named()?.into(), &words, &[]).await.map(drop)
            }
            PanelAction::Reopen => {
                let reopen =
                    Reopen { ticket_id: named()?.into(), leads: Vec::from_iter(text.clone()), task: None, model };
                self.reopen_ticket(&Caller::Operator, reopen).await.map(drop)
            }
            PanelAction::Revise => {
                let comments = comments.unwrap_or_default();
                let ask = Ask { text: words, continues: Some(named()?.into()), comments, model, ..Ask::default() };
                self.file_from_panel(ask).await.map(drop)
            }
            PanelAction::Pause => control(ControlAction::Pause).await,
            PanelAction::Resume => control(ControlAction::Resume).await,
            PanelAction::Cancel => control(ControlAction::Cancel).await,
            PanelAction::Dismiss => control(ControlAction::Dismiss).await,
            PanelAction::Land => control(ControlAction::Land).await,
            PanelAction::Discard => control(ControlAction::Discard).await,
            PanelAction::Revert => control(ControlAction::Revert).await,
            PanelAction::Preview => control(ControlAction::Preview).await,
            PanelAction::StopPreview => self.stop_preview(&named()?.into()).await.map(drop),
            PanelAction::Approve => control(ControlAction::Approve).await,
            PanelAction::Skip => control(ControlAction::Skip).await,
            PanelAction::EditPlan => {
                self.edit_plan(&named()?.into(), &PlanEdit { revision, plan, drop: dropped.clone() }).await.map(drop)
            }
            PanelAction::FollowUp => control(ControlAction::FollowUp).await,
            PanelAction::Accept => control(ControlAction::Accept).await,
            PanelAction::Retry => self.retry_delivery(&named()?.into()).await.map(drop),
            PanelAction::Drop => self.drop_delivery(&named()?.into()).await.map(drop),
            PanelAction::Restore => self.restore(&named()?).await,
            PanelAction::Run => schedule(ScheduleAction::Run).await,
            PanelAction::Enable => schedule(ScheduleAction::Enable).await,
            PanelAction::Disable => schedule(ScheduleAction::Disable).await,
        }
    }

    /// Files a Ticket from the panel. One that continues another keeps that one's title.
    pub(super) async fn file_from_panel(&self, mut ask: Ask) -> Result<TicketId, Error> {
        self.require_actions()?;
        if let Some(earlier) = &ask.continues {
            // A title from outside is not kept, since it would lose its marker.
            ask.title = Some(self.ticket(earlier).await?).filter(|it| it.origin != Origin::Source).map(|it| it.title);
        }
        match self.file_ask(&Caller::Operator, &Ask { new: true, ..ask }).await?.routed {
            Routed::NewTicket { ticket_id, .. }
            | Routed::Duplicate { ticket_id, .. }
            | Routed::Thread { ticket_id, .. } => Ok(ticket_id),
            Routed::UnknownTicket { message } | Routed::ClosedTicket { message, .. } => Err(Error::Invalid(message)),
        }
    }

    /// Puts an alert, a message or a Ticket back where the operator has taken it from.
    pub(super) async fn restore(&self, id: &str) -> Result<(), Error> {
        if self.restore_alert(id).await? {
            return Ok(());
        }
        if self.store().outbound(&id.into()).await?.is_some() {
            return self.change_outbound(&id.into(), delivery::restore).await.map(drop);
        }
        let id = id.into();
        let restored = self.change_ticket(&id, |draft, ticket| {
            if record::is_in(ticket, LandingState::Discarded) {
                record::give_back(draft, ticket, &Why::default(), false);
            } else if std::mem::take(&mut ticket.state.dismissed) {
                draft.log(LogKind::TicketRestored, &ticket.id, Why::default());
                draft.save_quietly(ticket);
            }
            Ok(())
        });
        restored.await.map(drop)
    }
}
