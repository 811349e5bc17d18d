//! Telling the operator that a Thread takes no more messages from bots.

use concierge_ports::records::trigger::Thread;
use concierge_ports::store::change::Write;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::sources::gate::BOT_EXCHANGES;

/// An alert's id is shown, and a sender may have put a secret into the Thread's key.
fn alert_id(draft: &Draft, thread: &Thread) -> String {
    format!("muted:{}", draft.scrubbed(thread.key.as_str()))
}

pub fn has_alert(thread: &Thread) -> bool {
    thread.state.bot_streak > BOT_EXCHANGES
}

/// Raises the alert once for each muting, so that a bot that goes on cannot bring back an alert that was dismissed.
pub fn raise_alert(draft: &mut Draft, thread: &mut Thread) {
    if !has_alert(thread) {
        thread.state.bot_streak += 1;

        draft.raise(alert_id(draft, thread), "thread-muted", why::thread_muted(&thread.key));
        draft.save_thread(thread);
    }
}

pub fn clear_alert(draft: &mut Draft, thread: &Thread) {
    draft.write(Write::ClearAlert(alert_id(draft, thread)));
}
