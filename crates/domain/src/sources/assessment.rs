//! The assessor's rules. It only narrows: a verdict can do nothing but pass on, or drop, what the gate has admitted.

use std::time::Duration;

use concierge_ports::backoff::Backoff;
use concierge_ports::records::assessment::{Decision, DecisionState, Policy, Verdict};
use concierge_ports::records::installation::Tally;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::source::AllowList;
use concierge_ports::records::time::Timestamp;
use concierge_ports::records::trigger::{Remark, Thread};
use concierge_ports::store::change::Write;
use concierge_ports::store::traits::Followers;
use concierge_ports::why::{self, Why};
use serde_json::{Value, json};

use crate::change::draft::Draft;
use crate::change::reply;
use crate::reference::Reference;
use crate::sources::gate::Admitted;
use crate::sources::to_ticket;
use crate::text::{self, fence};
use crate::ticket::view;

const TEXT_CHARS: usize = 1_200;
pub const NEAREST: u32 = 6;
const NEAREST_CHARS: usize = 240;
const LONGEST_DEFERRAL: Duration = Duration::from_hours(24);
const BUILT_IN: &str = "Accept a concrete request that is aimed at this system. Ignore small talk, thanks, status \
    updates and talk aimed at others. Answer need_context when it is aimed at this system but what is wanted is unclear.";

pub fn built_in_policy() -> Policy {
    Policy { revision: 0, text: BUILT_IN.into(), origin: "builtin".into(), created_at: Timestamp(0) }
}

pub fn queue(draft: &mut Draft, admitted: &Admitted, background: Vec<Remark>) {
    let trigger = admitted.trigger();
    let mut context = json!({});
    if text::exceeds(&trigger.text, TEXT_CHARS) {
        let blob = draft.spill(&Reference::Trigger(trigger.id.clone()), &fence::trigger(trigger, &trigger.text));
        context["text_ref"] = Reference::Blob(blob).to_string().into();
    }
    let mut decision = Decision {
        id: format!("d-{}", draft.hex(16)),
        revision: 0,
        trigger_id: trigger.id.clone(),
        source: trigger.source.clone(),
        thread_key: trigger.thread_key.clone(),
        state: DecisionState::Pending,
        verdict: None,
        reason: None,
        policy_revision: None,
        context,
        background,
        deferrals: 0,
        next_at: Some(draft.now),
        created_at: draft.now,
        updated_at: draft.now,
    };
    for kind in [LogKind::TriggerQueuedForAssessment, LogKind::DecisionQueued] {
        draft.log_general(kind, Why::quote(&trigger.id));
    }
    save(draft, &mut decision);
}

/// When the decision is due. That is now if the clock was set back.
pub fn due(decision: &Decision, now: Timestamp) -> Timestamp {
    decision.next_at.filter(|_| decision.updated_at <= now).unwrap_or(now)
}

/// What the model is shown.
pub fn context(
    admitted: &Admitted,
    decision: &Decision,
    list: &AllowList,
    thread_remarks: &[Remark],
    followers: &Followers,
) -> Value {
    let trigger = admitted.trigger();
    let line = |remark: &Remark| {
        let text = to_ticket::fenced_remark(list, remark, &text::summarize(&remark.text, NEAREST_CHARS));
        json!({"listed": to_ticket::is_listed(list, remark.author.as_deref()), "at": remark.at.iso(), "text": text})
    };
    let mut context = json!({
        "trigger_id": trigger.id,
        "source": trigger.source,
        "kind": trigger.channel.as_ref().map(|channel| &channel.source),
        "thread": trigger.thread_key,
        "from": trigger.actor,
        "human": trigger.human,
        "addressed": trigger.addressed,
        "at": trigger.at.iso(),
        "text": fence::trigger(trigger, &text::clip(&trigger.text, TEXT_CHARS)),
        "truncated": text::exceeds(&trigger.text, TEXT_CHARS),
        "recent_thread": to_ticket::nearest(thread_remarks, NEAREST as usize - 1).map(line).collect::<Vec<_>>(),
        "live_tickets": followers.live.iter().take(5).map(|(ticket, _)| view::line(ticket)).collect::<Vec<_>>(),
        "last_ticket": followers.last.as_ref().map(view::line),
    });
    if let Some(whole) = decision.context.get("text_ref") {
        context["text_ref"] = whole.clone();
    }
    context
}

/// The only way from a verdict to work. It returns the admitted Trigger if the verdict accepts it, and can admit
/// nothing else.
pub fn narrow<'a>(
    draft: &mut Draft,
    admitted: Admitted<'a>,
    verdict: Verdict,
    Followers { thread, live, .. }: &mut Followers,
) -> Option<Admitted<'a>> {
    // Work that began meanwhile has answered the question.
    let may_ask = !thread.state.has_open_question && live.is_empty();
    match verdict {
        Verdict::Accept => return Some(admitted),
        Verdict::NeedContext if may_ask => ask(draft, &admitted, thread),
        Verdict::NeedContext | Verdict::Ignore => {}
    }
    None
}

/// Asks the Thread for context. The question is a fixed line, so that no outside text can make the model speak in our
/// name.
fn ask(draft: &mut Draft, admitted: &Admitted, thread: &mut Thread) {
    let Some(to) = to_ticket::reply_to(draft, admitted.trigger()) else { return };
    let question = why::thread_asks_for_context().words(to.locale());
    reply::post(draft, &to, None, admitted.trigger().id.as_str(), &question);
    thread.state.has_open_question = true;
    draft.save_thread(thread);
}

pub fn decide(draft: &mut Draft, decision: &mut Decision, verdict: Verdict, reason: Why) {
    (decision.state, decision.verdict, decision.reason) = (DecisionState::Decided, Some(verdict), Some(reason));
    (decision.next_at, decision.background) = (None, Vec::new());
    draft.count(match verdict {
        Verdict::Accept => Tally::Accepted,
        Verdict::Ignore => Tally::Ignored,
        Verdict::NeedContext => Tally::Deferred,
    });
    let kind = match verdict {
        Verdict::Accept => LogKind::DecisionAccept,
        Verdict::Ignore => LogKind::DecisionIgnore,
        Verdict::NeedContext => LogKind::DecisionNeedContext,
    };
    draft.log_general(kind, Why::quote(&decision.trigger_id));
    save(draft, decision);
}

pub fn short_reason(reason: &str) -> Why {
    Why::quote(text::summarize(reason, if text::has_chinese(reason) { 29 } else { 60 }))
}

pub fn defer(draft: &mut Draft, decision: &mut Decision, why: &Why) {
    let why = draft.storable_line(why, 120);
    let settings = draft.settings;
    decision.deferrals += 1;
    let is_retried = decision.deferrals < settings.max_deferrals;
    let kind = if is_retried { LogKind::DecisionDeferred } else { LogKind::DecisionEscalated };
    draft.log_general(kind, Why::quote(&decision.trigger_id));
    if is_retried {
        let wait = Backoff::new(settings.defer_base, LONGEST_DEFERRAL).after(decision.deferrals - 1);
        (decision.next_at, decision.reason) = (Some(draft.now + wait), Some(why));
        draft.count(Tally::Deferred);
        return save(draft, decision);
    }
    let times = decision.deferrals;
    let detail = why::message_unassessed(&decision.trigger_id, times);
    draft.raise(format!("decision:{}", decision.id), "unassessed", detail);
    decide(draft, decision, Verdict::Ignore, why::deferred_too_often(times, why));
}

fn save(draft: &mut Draft, decision: &mut Decision) {
    (decision.revision, decision.updated_at) = (decision.revision + 1, draft.now);
    draft.write(Write::PutDecision(Box::new(decision.clone())));
}
