//! The remote or the forge has refused finished work: by a rule that the worker can meet, or one for the operator.

use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, outbox};
use crate::projects::{project, verification};
use crate::text::{self, fence};
use crate::ticket::machine::Event;
use crate::ticket::{machine, messages};

const WORDS_CHARS: usize = 900;

/// Handles a push that a hook has declined. Only a reader can tell what the hook means, so the worker gets its words
/// first. If the worker reports the same commit again, the operator gets them.
pub fn declined(draft: &mut Draft, effect: &Effect, ticket: &mut Ticket, words: &Why) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let commit = ticket.life.claim().map(|claim| claim.commit.clone());
    let is_again = std::mem::replace(&mut checkout.checks.declined, commit.clone()) == commit;
    // The work has passed its check, and the rule may be one that no worker can meet, so it does not fail the Ticket.
    if is_again || verification::is_last_try(checkout) {
        return refused(draft, effect, ticket, words);
    }
    let words = draft.storable(words, WORDS_CHARS);
    outbox::settle(draft, effect);
    let fenced = fence::wrap("the remote", &words.words(text::ticket_locale(ticket)));
    let why = why::declined_advice(fenced);
    verification::send_back(draft, ticket, &why, &why::push_declined(words));
}

/// Handles a refusal that only the operator can mend. They get an alert, and the step is retried meanwhile.
pub fn refused(draft: &mut Draft, effect: &Effect, ticket: &mut Ticket, words: &Why) {
    let words = draft.storable(words, WORDS_CHARS);
    let is_news = ticket.life.refusal().is_none();
    let note = why::finished_work_refused(&ticket.id, &words);
    outbox::postpone(draft, effect, outbox::RETRIES.after(effect.attempts));
    // The first try after a pause raises the alert again, since the pause has cleared it.
    if is_news || effect.attempts == 0 {
        draft.raise(outbox::stuck_alert(&effect.host, &effect.lane), "publish-refused", &note);
    }
    if is_news {
        draft.log(LogKind::ProjectRefused, &ticket.id, &words);
        let body = NoticeBody::ProjectHold { project: project::name(ticket).unwrap_or_default(), note: note.english() };
        notice::post_to(draft, &notice::audience(draft.settings, ticket), &format!("refused:{}", effect.id), &body);
    }
    if ticket.life.refusal() != Some(&words) {
        machine::apply(draft, ticket, Event::Refused(words));
    }
    // A message that came during the push would otherwise wait for as long as the operator takes.
    if messages::has_unsent(ticket) {
        machine::apply(draft, ticket, Event::SentBack);
    }
}
