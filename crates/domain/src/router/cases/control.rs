//! `superagent_control`, and the CLI's commands of the same names.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::tools::{Control, ControlAction};
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::landing::LandingState;
use concierge_ports::records::router::RouterId;
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::TicketQuery;
use concierge_ports::why::{self, Why};
use serde_json::json;

use crate::concierge::{Concierge, retrying};
use crate::landing::record;
use crate::router::control;
use crate::ticket::{holds, repeats, view};

/// Under this key is the alert that was last dismissed, so that this can be undone.
const DISMISSED: &str = "dismissed-alert";

impl Concierge {
    pub(crate) async fn take_control(&self, caller: &Caller, control: &Control) -> Result<Controlled, Error> {
        let by = self.as_router(caller).await?;
        let mut control = control.clone();
        self.scrub(&mut control.reason).await?;
        let control = &control;
        let message = match (&control.ticket_id, control.action) {
            (Some(id), ControlAction::Dismiss) if let Some(alert) = self.store().alert(id.as_str()).await? => {
                holds::require_operator(caller.is_attended(), &why::to_dismiss_alert())?;
                let mut draft = self.draft();
                draft.remember(DISMISSED.into(), json!([alert.id, alert.why, alert.detail]).to_string());
                draft.write(Write::ClearAlert(alert.id));
                self.commit(draft).await?;
                format!("{id} is off the attention list. It comes back if its cause does.")
            }
            (Some(id), ControlAction::Land) => return self.land(caller, id, control.onto.as_deref()).await,
            (Some(id), ControlAction::Approve) => return self.approve(caller, id, control).await,
            (Some(id), ControlAction::Skip) => return self.skip(caller, id).await,
            (Some(id), ControlAction::Discard)
                if let Some(kept) = self.keep_approved_plan(caller, id, control.revision).await? =>
            {
                return Ok(kept);
            }
            (Some(id), ControlAction::Discard) => return self.discard(caller, id, control.reason.as_deref()).await,
            (Some(id), ControlAction::FollowUp) => return self.file_follow_up(caller, id, control.number).await,
            (Some(id), ControlAction::Revert) => return self.revert(caller, id, control.reason.as_deref()).await,
            (Some(id), ControlAction::Preview) => return self.start_preview(caller, id).await,
            // Its Ticket is done, so all that is left to stop is its landing.
            (Some(id), ControlAction::Cancel) if record::is_in(&self.ticket(id).await?, LandingState::Landing) => {
                return self.discard(caller, id, control.reason.as_deref()).await;
            }
            (Some(id), _) => {
                return retrying(|| self.control_ticket(id, control, by.as_ref(), caller.is_attended())).await;
            }
            (None, ControlAction::Pause) => retrying(|| self.pause_all()).await?,
            (None, ControlAction::Resume) => retrying(|| self.resume_all(caller.is_attended())).await?,
            (None, action) => return Err(Error::Invalid(why::ticket_id_required(action))),
        };
        Ok(Controlled { message, ticket: None })
    }

    /// The alert's id, code and detail, if it is the one that was last dismissed.
    pub(crate) async fn dismissed_alert(&self, wanted: &str) -> Result<Option<(String, String, Why)>, Error> {
        let last = self.store().remembered(DISMISSED).await?;
        let last = last.and_then(|last| serde_json::from_str::<(String, String, Why)>(&last).ok());
        Ok(last.filter(|(id, ..)| id == wanted))
    }

    /// Raises the alert again if it is the one that was last dismissed. Returns whether it was.
    pub(crate) async fn restore_alert(&self, wanted: &str) -> Result<bool, Error> {
        let Some((id, why, detail)) = self.dismissed_alert(wanted).await? else { return Ok(false) };
        let mut draft = self.draft();
        draft.raise_quietly(id, &why, detail);
        self.commit(draft).await.map(|()| true)
    }

    async fn control_ticket(
        &self,
        id: &TicketId,
        Control { action, reason, commit, .. }: &Control,
        by: Option<&RouterId>,
        is_attended: bool,
    ) -> Result<Controlled, Error> {
        let mut ticket = self.ticket(id).await?;
        let mut global = self.global_state().await?;
        let mut draft = self.draft();
        let message = repeats::once(&mut draft, &mut ticket, self.call.as_deref(), |draft, ticket| match action {
            ControlAction::Cancel => control::cancel(draft, ticket, reason.as_deref(), by),
            ControlAction::Pause => control::pause(draft, ticket),
            ControlAction::Resume => control::resume(draft, ticket, &mut global, is_attended),
            ControlAction::Accept => control::accept(draft, ticket, commit.as_deref(), is_attended),
            ControlAction::Dismiss => control::dismiss(draft, ticket),
            ControlAction::Land
            | ControlAction::Discard
            | ControlAction::Revert
            | ControlAction::Preview
            | ControlAction::Approve
            | ControlAction::Skip
            | ControlAction::FollowUp => {
                unreachable!("each has a use case of its own")
            }
        })?;
        let message = message.unwrap_or_else(|| "This call was carried out already.".into());
        self.commit_under(draft, &global).await?;
        Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) })
    }

    /// `concierge ticket model`.
    pub async fn change_model(&self, id: &TicketId, written: &str) -> Result<Controlled, Error> {
        let name = self.choose_model(written).await?;
        let (ticket, message) =
            self.change_ticket(id, |draft, ticket| Ok(control::change_model(draft, ticket, &name)?)).await?;
        Ok(Controlled { message, ticket: Some(view::ticket(&self.settings, &ticket)) })
    }

    async fn pause_all(&self) -> Result<String, Error> {
        let mut installation = self.store().installation().await?;
        let mut open = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
        let mut draft = self.draft();
        let message = control::pause_all(&mut draft, &mut installation, &mut open);
        self.commit(draft).await.map(|()| message)
    }

    async fn resume_all(&self, is_attended: bool) -> Result<String, Error> {
        let mut installation = self.store().installation().await?;
        let mut open = self.store().tickets(TicketQuery::Open, u32::MAX).await?;
        let mut draft = self.draft();
        let message = control::resume_all(&mut draft, &mut installation, &mut open, is_attended)?;
        self.commit(draft).await.map(|()| message)
    }
}
