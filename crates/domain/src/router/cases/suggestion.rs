//! Filing a follow-up that a worker has suggested.

use concierge_ports::inbound::caller::Caller;
use concierge_ports::inbound::refusal::Error;
use concierge_ports::inbound::views::answers::Controlled;
use concierge_ports::inbound::views::state::State;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::report::FollowUp;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Origin, Ticket};
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::concierge::{Concierge, retrying};
use crate::projects::{base, project};
use crate::reference::Reference;
use crate::ticket::filing::{self, Request};
use crate::ticket::{goal, outside, state, view};
use crate::work::after;

impl Concierge {
    /// Each suggestion is filed once. The answer has the new Ticket.
    pub(crate) async fn file_follow_up(
        &self,
        caller: &Caller,
        id: &TicketId,
        number: Option<usize>,
    ) -> Result<Controlled, Error> {
        let through = self.for_operator(caller, &why::to_file_follow_up()).await?;
        retrying(|| async {
            let mut ticket = self.ticket(id).await?;
            let count = ticket.state.follow_ups.len();
            let index = number
                .or((count == 1).then_some(1))
                .and_then(|number| number.checked_sub(1))
                .filter(|index| *index < count);
            let index = index.ok_or_else(|| Error::Invalid(why::no_such_follow_up(id, count)))?;
            let mut draft = self.draft();
            let filed = match ticket.state.follow_ups[index].clone() {
                FollowUp { filed_as: Some(filed), .. } => self.ticket(&filed).await?,
                FollowUp { text, .. } => {
                    let filed = open(&mut draft, &ticket, &text, through.as_ref())?;
                    ticket.state.follow_ups[index].filed_as = Some(filed.id.clone());
                    draft.save_quietly(&mut ticket);
                    filed
                }
            };
            self.commit(draft).await?;
            Ok(Controlled {
                message: format!("That follow-up is filed as {}.", filed.id),
                ticket: Some(view::ticket(&self.settings, &filed)),
            })
        })
        .await
    }
}

/// The words are a worker's, so they are as much from outside as that worker's Ticket is.
fn open(draft: &mut Draft, earlier: &Ticket, text: &str, filer: Option<&RouterId>) -> Result<Ticket, Error> {
    let origin = if earlier.origin == Origin::Source { Origin::Source } else { Origin::Router };
    let request = Request {
        text,
        subject: Some(""),
        origin,
        source_origin: earlier.source_origin.clone(),
        filer,
        ..Request::default()
    };
    let mut ticket = filing::open(draft, &request);
    if outside::is_outside(earlier) {
        outside::mark(&mut ticket);
    }
    if let Some(name) = project::name(earlier) {
        project::assign(draft, &mut ticket, name.into());
    }
    draft.link(&Reference::ticket(&ticket.id), &Reference::ticket(&earlier.id), "suggested-by");
    // What a step has noticed lies in its goal's work.
    let awaited = earlier.state.part_of.as_ref().map_or(&earlier.id, |part| &part.goal);
    if !goal::is_step(earlier) {
        base::choose(&mut ticket, base::asked(earlier))?;
    }
    if !matches!(state::name(earlier), State::Failed | State::Cancelled | State::Discarded | State::Reverted) {
        after::wait_for(draft, &mut ticket, vec![awaited.clone()]);
    }
    draft.save(&mut ticket);
    Ok(ticket)
}
