//! Refused events whose senders wait for work to start, and would never learn that none did.

use concierge_ports::outbound::source_kind::Scope;
use concierge_ports::records::source::AllowList;
use concierge_ports::records::trigger::{EDITED, Trigger, UNREADABLE};
use concierge_ports::store::traits::Followers;
use concierge_ports::why;

use crate::change::draft::Draft;
use crate::sources::gate;

/// Call it once for each refused Trigger.
pub fn raise_alert(draft: &mut Draft, list: &AllowList, scope: Scope, trigger: &Trigger, followers: &Followers) {
    let is_request = || gate::admit(list, scope, trigger, followers).is_ok_and(|admitted| admitted.addresses_us());
    let key = &trigger.thread_key;
    let detail = match trigger.reason.as_deref() {
        Some(EDITED) if is_request() => why::message_was_edited(key),
        Some(UNREADABLE) => why::thread_unreadable(key),
        _ => return,
    };
    draft.raise(format!("skipped:{key}"), "request-skipped", detail);
}
