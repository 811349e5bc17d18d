//! Opening a Ticket.

use concierge_ports::records::content::Message;
use concierge_ports::records::ids::{HostId, MessageId, ThreadKey, TicketId};
use concierge_ports::records::life::Life;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Origin, Priority, SPILLED_INTENT, Status, Subscription, Ticket, TicketState};
use concierge_ports::records::waits::OperatorWaits;
use concierge_ports::store::change::Write;
use concierge_ports::why::Why;

use crate::change::draft::Draft;
use crate::reference::Reference;
use crate::ticket::{artefact, attached, goal, model, test_markers};
use crate::{limits, text};

#[derive(Default)]
pub struct Request<'a> {
    pub text: &'a str,
    /// The part of `text` that says what the work is about, if not all of it does.
    pub subject: Option<&'a str>,
    pub title: Option<&'a str>,
    pub origin: Origin,
    pub source_origin: Option<String>,
    /// The Ticket that this one replaces, and the leads for its worker.
    pub reopens: Option<(&'a TicketId, &'a [String])>,
    pub filer: Option<&'a RouterId>,
}

pub fn open(draft: &mut Draft, request: &Request) -> Ticket {
    let id = TicketId(format!("t-{}", draft.hex(8)));
    let title = match request.title.filter(|title| !title.trim().is_empty()) {
        Some(title) => text::clip(title, limits::TITLE_CHARS),
        None => text::summarize(request.text, 60),
    };
    // A request that begins like a spilled one is spilled, so that it is never taken for a reference.
    let spills = text::exceeds(request.text, draft.settings.inline_chars) || request.text.starts_with(SPILLED_INTENT);
    let blob_id = spills.then(|| draft.spill(&Reference::ticket(&id), request.text));
    let mut ticket = Ticket {
        revision: 1,
        title,
        thread_key: format!("thread-{id}").into(),
        router_session: request.filer.map(|filer| filer.session.clone()),
        intent: blob_id.as_ref().map_or_else(|| request.text.to_owned(), |blob| format!("{SPILLED_INTENT}{blob}")),
        origin: request.origin,
        source_origin: request.source_origin.clone(),
        leads: request.reopens.map(|(_, leads)| leads.to_vec()).unwrap_or_default(),
        reopened_from: request.reopens.map(|(old, _)| old.clone()),
        created_at: draft.now,
        life: Life::default(),
        session_id: None,
        updated_at: draft.now,
        started_at: None,
        rounds: 0,
        last_report: None,
        last_report_state: None,
        blocked_retries: 0,
        nudged_at: None,
        priority: Priority::Normal,
        host: None,
        needs: None,
        test: false,
        state: TicketState {
            filers: request.filer.into_iter().cloned().collect(),
            operator_waits: Some(OperatorWaits::default()),
            ..TicketState::default()
        },
        id,
    };
    draft.write(Write::InsertTicket(Box::new(ticket.clone())));
    draft.write(Write::InsertMessage(Message {
        id: request_id(&ticket.id),
        ticket_id: ticket.id.clone(),
        role: request.origin.to_string(),
        text: blob_id.is_none().then(|| request.text.to_owned()),
        blob_id,
        request_id: None,
        created_at: draft.now,
    }));
    subscribe(draft, &ticket.id, &ticket.thread_key, Origin::Router);
    classify(draft, &mut ticket, request.subject.unwrap_or(request.text));
    draft.log(LogKind::TicketCreated, &ticket.id, Why::quote(&ticket.title));
    draft.save(&mut ticket);
    ticket
}

/// Makes a new Ticket start from the files, the reports and the subscriptions of a closed one.
pub fn carry_on(
    draft: &mut Draft,
    ticket: &mut Ticket,
    predecessor: &Ticket,
    followed: &[Subscription],
    has_files: bool,
) {
    ticket.state.continues = Some(predecessor.id.clone());
    // A Ticket that never ran has no directory, but may itself have been meant to start from one.
    ticket.state.files_from =
        if has_files { Some(predecessor.id.clone()) } else { predecessor.state.files_from.clone() };
    attached::inherit(ticket, predecessor, false);
    succeed(draft, ticket, predecessor, followed, "continues");
}

pub fn succeed(draft: &mut Draft, ticket: &mut Ticket, predecessor: &Ticket, followed: &[Subscription], how: &str) {
    ticket.host.clone_from(&predecessor.host);
    ticket.state.review.is_asked |= predecessor.state.review.is_asked;
    model::inherit_choice(ticket, predecessor);
    goal::inherit_membership(draft, ticket, predecessor);
    for subscription in followed.iter().filter(|subscription| subscription.thread_key != predecessor.thread_key) {
        subscribe(draft, &ticket.id, &subscription.thread_key, subscription.origin);
    }
    draft.link(&Reference::ticket(&ticket.id), &Reference::ticket(&predecessor.id), how);
    let kind = if ticket.reopened_from.is_some() { LogKind::TicketReopened } else { LogKind::TicketContinues };
    draft.log(kind, &ticket.id, Why::quote(&predecessor.id));
    draft.save(ticket);
}

pub fn subscribe(draft: &mut Draft, ticket: &TicketId, thread: &ThreadKey, origin: Origin) {
    let ticket_id = ticket.clone();
    let thread_key = thread.clone();
    draft.write(Write::Subscribe(Subscription { ticket_id, thread_key, origin, created_at: draft.now }));
}

/// Lets the worker read what the operator's text refers to.
pub fn grant_citations(draft: &mut Draft, ticket: &TicketId, text: &str) {
    for cited in Reference::cited_in(text) {
        draft.link(&Reference::ticket(ticket), &cited, "cited");
    }
}

/// The id of a Ticket's first message, which is its request.
pub fn request_id(ticket: &TicketId) -> MessageId {
    format!("{ticket}-m0").into()
}

/// Works out, for a row of the JavaScript plugin, what this version stores beside it. Its own columns stay as they are.
pub fn adopt(draft: &mut Draft, ticket: &mut Ticket, request: &str, messages: &[Message]) {
    let host: &HostId = &draft.settings.host;
    let filer = ticket.router_session.clone().map(|session| RouterId { host: host.clone(), session });
    ticket.state.filers.extend(filer);
    ticket.host = ticket.session_id.as_ref().map(|_| host.clone());
    // Failures from before the upgrade could never be acknowledged, so they would bury the new ones.
    ticket.state.dismissed = ticket.status() == Status::Failed;
    let failure = ticket.failure();
    let reopened_as = failure.as_deref().and_then(|failure| failure.strip_prefix("reopened as ")?.split(' ').next());
    ticket.state.reopened_as = reopened_as.map(Into::into);
    classify(draft, ticket, request);
    let spilled = messages.iter().filter_map(|message| message.blob_id.clone());
    for blob in ticket.spilled_intent().into_iter().chain(spilled) {
        draft.link(&Reference::ticket(&ticket.id), &Reference::Blob(blob), "body");
    }
    for message in messages.iter().filter(|_| ticket.is_open()) {
        grant_citations(draft, &ticket.id, message.text.as_deref().unwrap_or_default());
    }
    draft.save_quietly(ticket);
}

fn classify(draft: &mut Draft, ticket: &mut Ticket, request: &str) {
    test_markers::classify(draft.settings, ticket, request);
    if ticket.is_open() && ticket.origin != Origin::Source {
        // A shortened title may end in half a name, and `#12…` is not `#12`.
        let title = if ticket.title.ends_with('…') { "" } else { &ticket.title };
        ticket.state.artefacts = artefact::named_in(&format!("{title}\n{request}"));
        let keys = artefact::keys(&ticket.state.artefacts);
        draft.write(Write::SetArtefactKeys { ticket: ticket.id.clone(), keys });
        grant_citations(draft, &ticket.id, request);
    }
}

/// Keeps other requests from joining the Ticket.
pub fn forget_artefacts(draft: &mut Draft, ticket: &mut Ticket) {
    ticket.state.artefacts.clear();
    draft.write(Write::SetArtefactKeys { ticket: ticket.id.clone(), keys: Vec::new() });
}
