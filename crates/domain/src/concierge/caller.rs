//! Who is calling.

use concierge_ports::inbound::caller::{Audience, Caller};
use concierge_ports::inbound::refusal::{Error, Forbidden};
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::router::RouterId;
use concierge_ports::why;

use crate::change::prompts;
use crate::concierge::Concierge;
use crate::text;

pub enum Role {
    /// A person at the CLI or the panel.
    Operator,
    Router(RouterId),
    Worker(TicketId),
    /// A worker's subagent or fork.
    Helper(TicketId),
    /// A reviewer, with its number among the Ticket's reviewers. Its subagents and forks have this role too, but give
    /// no verdict.
    Reviewer {
        ticket: TicketId,
        number: u32,
        is_itself: bool,
    },
}

impl Concierge {
    pub(crate) async fn role(&self, caller: &Caller) -> Result<Role, Error> {
        let Caller::Session { id, ancestors, .. } = caller else { return Ok(Role::Operator) };
        for session in [id].into_iter().chain(ancestors) {
            if let Some((ticket, number)) = prompts::reviewer_of(session)
                && self.store().ticket(&ticket).await?.is_some()
            {
                return Ok(Role::Reviewer { ticket, number, is_itself: session == id });
            }
            let Some(ticket) = prompts::worker_of(session) else { continue };
            let Some(ticket) = self.store().ticket(&ticket).await? else { continue };
            let is_current = ticket.session_id.as_ref() == Some(session);
            // A worker that has given way to a stronger model may not report, and is no Router either.
            if is_current || !ticket.state.earlier_models.is_empty() {
                let is_worker = is_current && session == id && *session == prompts::session(&ticket);
                return Ok(if is_worker { Role::Worker(ticket.id) } else { Role::Helper(ticket.id) });
            }
        }
        Ok(Role::Router(RouterId { host: self.settings.host.clone(), session: id.clone() }))
    }

    /// The calling Router, or `None` for the operator.
    pub(crate) async fn as_router(&self, caller: &Caller) -> Result<Option<RouterId>, Error> {
        match self.role(caller).await? {
            Role::Operator => Ok(None),
            Role::Router(router) => Ok(Some(router)),
            Role::Worker(ticket) | Role::Helper(ticket) | Role::Reviewer { ticket, .. } => {
                Err(Error::Forbidden(Forbidden::RouterOnly, why::router_only(ticket)))
            }
        }
    }

    pub(crate) async fn as_worker(&self, caller: &Caller) -> Result<TicketId, Error> {
        let why = match self.role(caller).await? {
            Role::Worker(ticket) => return Ok(ticket),
            Role::Helper(_) => why::helper_may_not_report(),
            Role::Operator | Role::Router(_) | Role::Reviewer { .. } => why::worker_only(),
        };
        Err(Error::Forbidden(Forbidden::WorkerOnly, why))
    }

    pub(crate) async fn as_reviewer(&self, caller: &Caller) -> Result<(TicketId, u32), Error> {
        match self.role(caller).await? {
            Role::Reviewer { ticket, number, is_itself: true } => Ok((ticket, number)),
            _ => Err(Error::Forbidden(Forbidden::ReviewerOnly, why::reviewer_only())),
        }
    }

    /// Words an error for a worker or a reviewer in its Ticket's language. Any other caller gets it unchanged.
    pub(crate) async fn in_callers_language<T>(&self, caller: &Caller, outcome: Result<T, Error>) -> Result<T, Error> {
        let error = match outcome {
            Err(error) => error,
            answer => return answer,
        };
        let ticket = match self.role(caller).await {
            Ok(Role::Worker(id) | Role::Helper(id) | Role::Reviewer { ticket: id, .. }) => self.ticket(&id).await.ok(),
            Ok(Role::Operator | Role::Router(_)) | Err(_) => None,
        };
        Err(match ticket {
            Some(ticket) => error.worded(text::ticket_locale(&ticket)),
            None => error,
        })
    }

    pub(crate) async fn check_audience(&self, caller: &Caller, audience: Audience) -> Result<(), Error> {
        match audience {
            Audience::Routers => self.as_router(caller).await.map(drop),
            Audience::Workers => self.as_worker(caller).await.map(drop),
            Audience::Reviewers => self.as_reviewer(caller).await.map(drop),
            Audience::Everyone => Ok(()),
        }
    }
}
