//! Rows about outside events, as they may be shown.
//!
//! An event's id, Thread and address are stored with any secret but their own Source's, because they go back to the
//! sender. The JavaScript plugin also named a malformed event by its first characters, token and all.

use concierge_ports::records::assessment::Decision;
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::Trigger;

use crate::text::scrub;
use crate::text::secrets::KnownSecrets;

pub fn trigger(secrets: &KnownSecrets, mut trigger: Trigger) -> Trigger {
    let names = [&mut trigger.id.0, &mut trigger.thread_key.0, &mut trigger.text];
    names.into_iter().chain(&mut trigger.actor).chain(&mut trigger.url).for_each(|name| scrub::secrets(secrets, name));
    scrub::secrets_in_json(secrets, &mut trigger.meta);
    if let Some(channel) = &mut trigger.channel {
        scrub::secrets(secrets, &mut channel.thread.0);
        scrub::secrets_in_json(secrets, &mut channel.address);
    }
    trigger
}

pub fn decision(secrets: &KnownSecrets, mut decision: Decision) -> Decision {
    let names = [&mut decision.trigger_id.0, &mut decision.thread_key.0];
    names.into_iter().for_each(|name| scrub::secrets(secrets, name));
    decision.reason = decision.reason.map(|reason| scrub::reason_without_secrets(secrets, &reason));
    decision
}

pub fn outbound(secrets: &KnownSecrets, mut message: Outbound) -> Outbound {
    scrub::secrets(secrets, &mut message.thread.0);
    scrub::secrets(secrets, &mut message.text);
    scrub::secrets_in_json(secrets, &mut message.address);
    message
}

pub fn source(secrets: &KnownSecrets, mut source: Source) -> Source {
    if let Some(cursor) = &mut source.cursor {
        scrub::secrets(secrets, cursor);
    }
    source
}
