//! The rows of Sources, Triggers, outbound messages and decisions.

use concierge_ports::records::assessment::{Decision, Policy};
use concierge_ports::records::channel::Outbound;
use concierge_ports::records::source::Source;
use concierge_ports::records::trigger::{Disposition, Thread, Trigger};
use concierge_ports::why::Why;

use crate::encoding::{Code, EmptyIfNone, Json, JsonOrNull, LenientJson, OptionalCode, OrDefault};
use crate::record::record;

record! {
    source: Source in "source";
    fields {
        Key id,
        Revision revision,
        Changing kind,
        Changing enabled,
        Changing config as LenientJson,
        Changing bot_id,
        Changing token_fingerprint,
        Changing since,
        Changing updated_at,
        Separate cursor,
        Separate health as LenientJson,
        Separate polling as Json,
    }
}

record! {
    trigger: Trigger in "trigger_event";
    fields {
        Key id,
        Fixed source,
        Fixed thread_key,
        Fixed actor,
        Fixed human,
        Fixed addressed as OptionalCode,
        Fixed text as OrDefault,
        Fixed meta as LenientJson,
        Fixed channel as JsonOrNull,
        Fixed url,
        Fixed reason,
        Fixed at,
        Fixed created_at,
    }
    computed {
        Fixed disposition: Option<Disposition> as OptionalCode = Some(trigger.disposition),
    }
    read_into {
        disposition = disposition.unwrap_or(Disposition::Filtered);
    }
}

record! {
    thread: Thread in "thread";
    fields {
        Key key,
        Revision revision,
        Changing watched,
        Changing state as Json,
    }
}

record! {
    message: Outbound in "channel_message";
    fields {
        Key id,
        Revision revision,
        Fixed ticket_id as EmptyIfNone,
        Fixed channel,
        Fixed thread,
        Fixed address as LenientJson,
        Fixed text,
        Changing state as Code,
        Changing attempts,
        Changing next_at,
        Fixed created_at,
        Changing updated_at,
        Changing dismissed,
    }
    computed {
        Changing reason: Option<String> = message.reason.as_ref().map(Why::english),
        Changing coded_reason: Option<String> = message.reason.as_ref().and_then(Why::to_coded),
    }
    read_into {
        reason = reason.map(|text| Why::from_columns(text, coded_reason.as_deref()));
    }
}

record! {
    decision: Decision in "semantic_decision";
    fields {
        Key id,
        Revision revision,
        Fixed trigger_id,
        Fixed source,
        Fixed thread_key,
        Changing state as Code,
        Changing verdict as OptionalCode,
        Changing policy_revision in "policy_rev",
        Changing context as LenientJson,
        Changing background as Json,
        Changing deferrals,
        Changing next_at,
        Fixed created_at,
        Changing updated_at,
    }
    computed {
        Changing reason: Option<String> = decision.reason.as_ref().map(Why::english),
        Changing coded_reason: Option<String> = decision.reason.as_ref().and_then(Why::to_coded),
    }
    read_into {
        reason = reason.map(|text| Why::from_columns(text, coded_reason.as_deref()));
    }
    write_only {
        Fixed gate_strength = String::from("inferred"),
    }
}

record! {
    policy: Policy in "policy_version";
    fields {
        Key revision,
        Fixed text,
        Fixed origin,
        Fixed created_at,
    }
}
