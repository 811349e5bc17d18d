//! The remote or the forge has refused finished work: by a rule that the worker can meet, or one for the operator.

use concierge_ports::records::log::LogKind;
use concierge_ports::records::ticket::Ticket;
use concierge_ports::store::effect::Effect;

use crate::change::draft::Draft;
use crate::change::notice_body::NoticeBody;
use crate::change::{notice, outbox, steps};
use crate::projects::{project, verification};
use crate::text::{self, fence};

const WORDS_CHARS: usize = 900;

/// Only a reader can tell what a hook's words mean, so the worker gets them first. If it reports the same commit again, it
/// has found nothing to mend, and the operator gets them.
pub fn declined(draft: &mut Draft, effect: &Effect, ticket: &mut Ticket, words: &str) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let commit = checkout.claim.as_ref().map(|claim| claim.commit.clone());
    let is_again = std::mem::replace(&mut checkout.checks.declined, commit.clone()) == commit;
    // The work has passed its check, and the rule may be one that no worker can meet, so it does not fail the Ticket.
    if is_again || verification::is_last_try(checkout) {
        return refused(draft, effect, ticket, words);
    }
    let words = text::clip(&draft.scrubbed(words), WORDS_CHARS);
    outbox::settle(draft, effect);
    let why = format!(
        "the remote refuses your commits. You may rewrite those that it does not have yet. If no commit could meet its \
         rule, report \"done\" again with the same commit, and the operator is asked.\n{}",
        fence::wrap("the remote", &words)
    );
    verification::send_back(draft, ticket, &why, &format!("the remote refuses the push: {words}"));
}

/// The work waits for the operator, and is tried again meanwhile.
pub fn refused(draft: &mut Draft, effect: &Effect, ticket: &mut Ticket, words: &str) {
    let words = text::clip(&draft.scrubbed(words), WORDS_CHARS);
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let is_news = checkout.refusal.replace(words.clone()).is_none();
    let id = ticket.id.clone();
    let note = format!(
        "The finished work of {id} is refused: {words}. Mend that and it goes on by itself, or write to its worker."
    );
    outbox::put_off(draft, effect, outbox::RETRIES.after(effect.attempts));
    if is_news {
        draft.log(LogKind::ProjectRefused, &id, &words);
        draft.raise(outbox::stuck_alert(&effect.host, &effect.lane), "publish-refused", note.clone());
        let body = NoticeBody::ProjectHold { project: project::name(ticket).unwrap_or_default(), note };
        notice::post_to(draft, &notice::audience(draft.settings, ticket), &format!("refused:{}", effect.id), &body);
    }
    // A message has come meanwhile, and would wait behind this for as long as the operator takes.
    if ticket.state.prompts.last_message > ticket.state.prompts.sent {
        steps::interrupt(draft, ticket);
    }
    draft.save_quietly(ticket);
}
