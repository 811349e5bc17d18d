//! What an admitted Trigger does: it reaches the Thread's workers, or opens a Ticket.

use concierge_ports::records::address::{NO_REPLY, PULL_REQUEST, WANTS_REVIEW};
use concierge_ports::records::attachment::Attachment;
use concierge_ports::records::channel::ReplyTo;
use concierge_ports::records::checkout::{Checkout, TheirPullRequest, branch_of};
use concierge_ports::records::host::ProjectNames;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::life::Hold;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::{AllowList, Source};
use concierge_ports::records::ticket::{Origin, Ticket};
use concierge_ports::records::trigger::{Remark, Trigger};
use concierge_ports::store::traits::Followers;
use concierge_ports::why::{self, Locale, Why};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::change::draft::Draft;
use crate::change::reply;
use crate::limits;
use crate::projects::{lineage, project};
use crate::reference::Reference;
use crate::sources::gate::{self, Admitted, PullRequestProblem};
use crate::text::fence::{self, MARKER};
use crate::text::secrets::KnownSecrets;
use crate::text::{self, scrub};
use crate::ticket::filing::{self, Request};
use crate::ticket::machine::{self, Event};
use crate::ticket::messages::{self, SOURCE};
use crate::ticket::{answers, attached, model, outside};

/// The key in a Trigger's `meta` under which the core keeps the files that it has fetched.
pub const ATTACHED: &str = "attached";
/// The key in a Trigger's `meta` that marks it as mere data, because its Source has a fixed task.
pub const IS_DATA: &str = "isData";
/// How many of a Thread's remarks are kept besides its opening text.
const REMARKS_KEPT: usize = 30;
const REMARK_CHARS: usize = 8_000;

/// The opening text and the latest of the rest.
pub fn nearest(background: &[Remark], later: usize) -> impl Iterator<Item = &Remark> {
    background.iter().take(1).chain(background.iter().skip(background.len().saturating_sub(later).max(1)))
}

pub fn bounded(secrets: &KnownSecrets, background: &[Remark]) -> Vec<Remark> {
    let clipped = |Remark { author, text, at }: &Remark| Remark {
        author: author.as_ref().map(|author| scrub::without_secrets(secrets, author)),
        text: text::clip(&scrub::without_secrets(secrets, text), REMARK_CHARS),
        at: *at,
    };
    nearest(background, REMARKS_KEPT).map(clipped).collect()
}

pub fn is_listed(list: &AllowList, author: Option<&str>) -> bool {
    gate::is_listed(&list.allowed, author) || gate::is_listed(&list.bots, author)
}

pub fn fenced_remark(list: &AllowList, remark: &Remark, text: &str) -> String {
    let standing = if is_listed(list, remark.author.as_deref()) { "listed" } else { "not listed" };
    let author = text::summarize(remark.author.as_deref().unwrap_or("unknown"), 60);
    fence::wrap(&format!("{author:?}, {standing}"), text)
}

pub fn reply_to(draft: &Draft, trigger: &Trigger) -> Option<ReplyTo> {
    Some(ReplyTo {
        source: trigger.source.clone(),
        thread: trigger.thread_key.clone(),
        address: trigger.channel.as_ref().filter(|channel| channel.address[NO_REPLY] != true)?.address.clone(),
        asked_at: trigger.at,
        chinese: text::wants_chinese(draft.settings.language, &trigger.text),
    })
}

fn address(trigger: &Trigger) -> &Value {
    trigger.channel.as_ref().map_or(&Value::Null, |channel| &channel.address)
}

/// The text, followed by the paths of the Trigger's files, as far as the Ticket has room for them.
fn with_files(ticket: &mut Ticket, trigger: &Trigger, text: &str) -> String {
    let mut files = Vec::<Attachment>::deserialize(&trigger.meta[ATTACHED]).unwrap_or_default();
    files.truncate(limits::ATTACHMENTS.saturating_sub(ticket.state.attachments.len()));
    attached::add_to_message(ticket, text, &files).unwrap_or_else(|_| text.into())
}

/// Attaches the Trigger's files. Call it once the new Ticket has inherited its predecessor's attachments.
pub fn attach(draft: &mut Draft, trigger: &Trigger, ticket: &mut Ticket) {
    with_files(ticket, trigger, "");
    draft.save(ticket);
}

/// Says what a new Ticket on a project is to start from. Call it last, since it overrules what the Ticket inherits.
pub fn choose_start(
    draft: &mut Draft,
    admitted: &Admitted,
    source: &Source,
    projects: &ProjectNames,
    ticket: &mut Ticket,
) {
    let trigger = admitted.trigger();
    let is_ours = lineage::pushes_to(ticket, &trigger.thread_key);
    let Some(checkout) = &mut ticket.state.checkout else { return };
    checkout.merges_base = admitted.problem() == Some(PullRequestProblem::Conflict);
    // A Source's own project may be another repository, in which that number is another pull request.
    let github = projects.get(&checkout.project).and_then(Option::as_deref);
    let is_there = github.zip(project::repository(trigger)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    match TheirPullRequest::deserialize(&address(trigger)[PULL_REQUEST]).ok().filter(|_| is_there && !is_ours) {
        // `setup` would run a stranger's code, where it can read all that a worker can.
        Some(theirs) if theirs.fork.is_some() && !is_listed(&source.common().policy, theirs.author.as_deref()) => {
            ticket.state.checkout = None;
            machine::apply(draft, ticket, Event::ProjectDropped);
            let note = why::source_no_clone().words(text::ticket_locale(ticket));
            messages::store(draft, ticket, messages::CONCIERGE, &note);
        }
        Some(theirs) => {
            let theirs = TheirPullRequest { thread: trigger.thread_key.clone(), ..theirs };
            let (project, branch) = (checkout.project.clone(), branch_of(&ticket.id));
            *checkout = Checkout { project, branch, theirs: Some(theirs), ..Checkout::default() };
        }
        // That pull request has ended.
        None if checkout.theirs.take().is_some() => checkout.from = None,
        None => {}
    }
    draft.save(ticket);
}

fn authority_note(admitted: &Admitted) -> Why {
    match admitted.problem() {
        Some(PullRequestProblem::FailedCheck) => {
            return why::source_check_failed();
        }
        Some(PullRequestProblem::Conflict) => {
            return why::source_conflict();
        }
        None => {}
    }
    let trigger = admitted.trigger();
    let (actor, source) = (trigger.actor.as_deref().unwrap_or_default(), &trigger.source);
    why::source_author_listed(format!("{actor:?}"), source)
}

/// The Trigger as a message for a worker that has started already.
fn as_message(draft: &Draft, admitted: &Admitted, locale: Locale) -> String {
    let (trigger, mut meta) = (admitted.trigger(), admitted.trigger().meta.clone());
    // These are outside text, which belongs in the fence.
    if let Some(meta) = meta.as_object_mut() {
        meta.retain(|key, _| !["title", "files", ATTACHED].contains(&key.as_str()));
    }
    let standing = match trigger.meta[IS_DATA] == true {
        true => why::source_further_data(),
        false => why::source_adds_to_task(authority_note(admitted)),
    };
    let mut message = json!({
        "kind": "trigger",
        "standing": standing.words(locale),
        "text": fence::trigger(trigger, &trigger.text),
        "note": MARKER,
        "trigger_id": trigger.id,
        "thread": trigger.thread_key,
        "strength": if trigger.human && trigger.addressed.is_some() { "explicit" } else { "inferred" },
        "from": trigger.actor,
        "human": trigger.human,
        "at": trigger.at.iso(),
        "channel": trigger.channel,
        "meta": {"untrusted": true, "note": MARKER, "value": meta},
    });
    if let Some(url) = &trigger.url {
        message["url"] = json!(url);
    }
    scrub::secrets_in_json(&draft.secrets, &mut message);
    message.to_string()
}

fn is_past_planning(ticket: &Ticket) -> bool {
    ticket.has(Hold::Plan) || ticket.has(Hold::Steps)
}

/// Passes on an event that answers no question. It does not restart work that has been handed in.
pub fn mention_to(draft: &mut Draft, admitted: &Admitted, ticket: &mut Ticket) {
    let is_handed_in = ticket.life.submission().is_some() || ticket.life.claim().is_some() || is_past_planning(ticket);
    draft.log(LogKind::TriggerFannedOut, &ticket.id, Why::quote(&admitted.trigger().id));
    outside::mark(ticket);
    let message = as_message(draft, admitted, text::ticket_locale(ticket));
    if is_handed_in {
        messages::store(draft, ticket, SOURCE, &message);
        draft.save_quietly(ticket);
    } else {
        messages::tell_in_answer(draft, ticket, SOURCE, &message, None);
    }
}

/// Hands the message to each open Ticket that follows its Thread. Only a person's message answers a question.
pub fn fan_out(draft: &mut Draft, admitted: &Admitted, followers: &mut Followers) -> Vec<TicketId> {
    let trigger = admitted.trigger();
    for (ticket, origin) in &mut followers.live {
        // Only a person has a plan made again.
        if !trigger.human && is_past_planning(ticket) {
            draft.link(&Reference::ticket(&ticket.id), &Reference::Trigger(trigger.id.clone()), "mentioned-by");
            mention_to(draft, admitted, ticket);
            continue;
        }
        let question = if trigger.human { answers::take(draft, ticket) } else { None };
        let locale = text::ticket_locale(ticket);
        let mut message = as_message(draft, admitted, locale);
        if let Some(to) = ticket.state.reply_to.as_mut().filter(|to| to.thread == trigger.thread_key) {
            reply::also_at(to, address(trigger));
            reply::also_acknowledge(to, address(trigger));
            if address(trigger)[WANTS_REVIEW] == true {
                to.address[WANTS_REVIEW] = true.into();
                message = why::two_sentences(message, why::source_wants_review()).words(locale);
            }
        }
        // A Ticket that carries on a Source's work answers whoever writes to it there.
        if *origin == Origin::Source && ticket.state.reply_to.is_none() {
            ticket.state.reply_to = reply_to(draft, trigger);
        }
        draft.link(&Reference::ticket(&ticket.id), &Reference::Trigger(trigger.id.clone()), "follow-up");
        draft.log(LogKind::TriggerFannedOut, &ticket.id, Why::quote(&trigger.id));
        let message = with_files(ticket, trigger, &message);
        outside::mark(ticket);
        messages::tell_in_answer(draft, ticket, SOURCE, &message, question);
    }
    followers.live.iter().map(|(ticket, _)| ticket.id.clone()).collect()
}

pub fn open(
    draft: &mut Draft,
    admitted: &Admitted,
    source: &Source,
    background: &[Remark],
    projects: &ProjectNames,
    shares_files: bool,
) -> Ticket {
    let trigger = admitted.trigger();
    let notes = [
        (shares_files, why::source_files_shared()),
        (address(trigger)[WANTS_REVIEW] == true, why::source_wants_review()),
    ];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    let reply_to = reply_to(draft, trigger);
    let reader = match reply_to {
        Some(_) => why::source_reader_is_thread(),
        None => why::source_reader_is_operator(),
    };
    let task = match source.task() {
        Some(task) => why::source_fixed_task(&source.id, task),
        None => why::source_request(authority_note(admitted)),
    };
    let locale = text::request_locale(&[source.task().unwrap_or_default(), &trigger.text].concat());
    let preface = [reader].into_iter().chain(notes).fold(task, why::two_sentences).words(locale);
    let text = format!("{preface}\n{}", fence::trigger(trigger, &trigger.text));
    let title = fence::defuse(&text::summarize(trigger.meta["title"].as_str().unwrap_or(&trigger.text), 60));
    let title = if title.is_empty() { draft.scrubbed(trigger.id.as_str()) } else { title };
    let request = Request {
        text: &text,
        subject: Some(&trigger.text),
        title: Some(&title),
        origin: Origin::Source,
        source_origin: Some(source.id.to_string()),
        ..Request::default()
    };
    let mut ticket = filing::open(draft, &request);
    if let Some(name) = project::of_trigger(projects, source, trigger) {
        project::assign(draft, &mut ticket, name);
    }
    if let Some(name) = source.common().model {
        model::choose(&mut ticket, name);
    }
    ticket.state.reply_to = reply_to;
    filing::subscribe(draft, &ticket.id, &trigger.thread_key, Origin::Source);
    draft.link(&Reference::ticket(&ticket.id), &Reference::Trigger(trigger.id.clone()), "triggered-by");
    draft.log(LogKind::TriggerOpened, &ticket.id, Why::quote(&trigger.id));
    if !background.is_empty() {
        let list = source.common().policy;
        let remarks: Vec<_> = background.iter().map(|remark| fenced_remark(&list, remark, &remark.text)).collect();
        let whole = fence::defuse(trigger.url.as_deref().unwrap_or(&format!("thread:{}", trigger.thread_key)));
        let told = why::source_background(format!("{whole:?}"), remarks.join("\n")).words(locale);
        messages::store(draft, &ticket, SOURCE, &draft.scrubbed(&told));
    }
    draft.save(&mut ticket);
    ticket
}
