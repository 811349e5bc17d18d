//! Guarantees 1, 2, 4 and 6, for what comes through Sources and goes back.

use std::collections::{BTreeMap, BTreeSet};

use concierge_ports::inbound::intake::{IntakeOutcome, Receipt};
use concierge_ports::records::assessment::Verdict;
use concierge_ports::records::channel::{Outbound, OutboundState};
use concierge_ports::records::ids::{OutboundId, TicketId, TriggerId};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::ticket::{Status, Ticket};
use concierge_ports::records::trigger::{Disposition, Event, Nature};
use concierge_ports::store::change::Write;

use crate::World;
use crate::cast::FEED;
use crate::engine::now;

#[derive(Default)]
pub struct SourceChecker {
    /// The Tickets that each Trigger has opened or reached.
    reached: BTreeMap<TriggerId, Vec<TicketId>>,
    /// Messages that later ones on their Thread must wait for, in the order in which they were queued.
    ahead: Vec<Outbound>,
    receipts_checked: usize,
    feed_checked: usize,
}

impl SourceChecker {
    pub fn after_step(&mut self, world: &World, writes: &[Write], receipts: &[Receipt]) {
        let mut reached: BTreeMap<TriggerId, Vec<TicketId>> = BTreeMap::new();
        for write in writes {
            match write {
                Write::Link(edge) if ["triggered-by", "follow-up"].contains(&edge.kind.as_str()) => {
                    let trigger = edge.to.trim_start_matches("trigger:").into();
                    reached.entry(trigger).or_default().push(edge.from.trim_start_matches("ticket:").into());
                }
                Write::InsertMessage(message) if message.role == "operator" => {
                    let is_outside = message.text.as_ref().is_some_and(|text| text.contains("Outside"));
                    assert!(!is_outside, "invariant 6: {} passes for the operator's", message.id);
                }
                Write::MoveSource { polling: Some(polling), .. } => self.check_feed(world, polling.checkpoint.as_u64()),
                Write::QueueOutbound { message, unless_raised: None } => self.ahead.push((**message).clone()),
                Write::UpdateOutbound(message) => self.check_order(message),
                _ => {}
            }
        }
        for (trigger, tickets) in reached {
            check_admitted(world, &trigger, &tickets);
            assert!(self.reached.insert(trigger.clone(), tickets).is_none(), "invariant 2: {trigger} counted twice");
        }
        for receipt in &receipts[std::mem::replace(&mut self.receipts_checked, receipts.len())..] {
            let tickets = self.check_kept(world, &receipt.trigger_id);
            let is_true = receipt.ticket_ids.is_empty() || receipt.ticket_ids == tickets;
            assert!(is_true, "invariant 1: {receipt:?} reached {tickets:?}");
            let is_stored = |other: &&Receipt| other.outcome == IntakeOutcome::Stored;
            let times =
                receipts.iter().filter(is_stored).filter(|other| other.trigger_id == receipt.trigger_id).count();
            assert!(times <= 1, "invariant 2: {} was new twice", receipt.trigger_id);
        }
    }

    /// The Trigger is stored with its consequence. Returns its Tickets.
    fn check_kept(&self, world: &World, id: &TriggerId) -> Vec<TicketId> {
        let trigger = now(world.store.trigger(id)).unwrap().unwrap_or_else(|| panic!("invariant 1: {id} is lost"));
        let tickets = self.reached.get(id).cloned().unwrap_or_default();
        let is_ending = |event: &Event| {
            matches!(event.nature, Nature::Withdrawal { .. } | Nature::Resolution) && id.as_str().ends_with(&event.id)
        };
        if world.feed.far().events.iter().any(is_ending) {
            assert!(tickets.is_empty(), "invariant 6: the withdrawal or resolution {id} has started work");
        } else if trigger.disposition == Disposition::Stored && tickets.is_empty() {
            let decision = now(world.store.decision(id)).unwrap();
            assert!(
                decision.is_some_and(|it| it.verdict != Some(Verdict::Accept)),
                "invariant 1: nothing followed {id}"
            );
        }
        tickets
    }

    fn check_feed(&mut self, world: &World, checkpoint: Option<u64>) {
        let passed = self.feed_checked.max(checkpoint.unwrap_or(0) as usize);
        let events = world.feed.far().events[std::mem::replace(&mut self.feed_checked, passed)..passed].to_vec();
        events.iter().for_each(|event| drop(self.check_kept(world, &format!("feed:{FEED}:{}", event.id).into())));
    }

    fn check_order(&mut self, message: &Outbound) {
        let first = self
            .ahead
            .iter()
            .find(|other| (&other.channel, &other.thread) == (&message.channel, &message.thread))
            .map(|first| &first.id);
        let is_waiting = self.ahead.iter().any(|other| other.id == message.id);
        assert!(!is_waiting || first == Some(&message.id), "invariant 4: {} overtook {first:?}", message.id);
        if message.state != OutboundState::Pending || message.attempts >= 3 {
            self.ahead.retain(|other| other.id != message.id);
        }
    }

    /// Something that is still under way.
    pub fn unsettled(&self, world: &World) -> Option<String> {
        let message = |state| now(world.store.outbounds(Some(state), 1)).unwrap().pop().map(|it| format!("{it:?}"));
        let unread = world.feed.far().events.get(self.feed_checked).map(|it| format!("{it:?}"));
        let undecided = now(world.store.pending_decisions(1)).unwrap().pop().map(|it| format!("{it:?}"));
        let is_stale = |id: &TicketId, text: &str| {
            now(world.store.ticket(id)).unwrap().unwrap().status() == Status::Done && !text.starts_with("Done.")
        };
        let shown = world.feed.far().statuses.clone();
        let stale = shown.iter().find(|(id, texts)| is_stale(id, &texts.last().unwrap().1)).map(|it| format!("{it:?}"));
        unread.or(stale).or(undecided).or(message(OutboundState::Pending)).or(message(OutboundState::Dropped))
    }

    pub fn at_the_end(&self, world: &World, tickets: &[Ticket]) {
        crate::leaks::check_nothing_left(world);
        let mut heard: BTreeMap<OutboundId, Outbound> = BTreeMap::new();
        for message in [&world.chat, &world.feed].iter().flat_map(|kind| kind.far().posted.clone()) {
            let first = heard.entry(message.id.clone()).or_insert(message.clone());
            assert!(first.text == message.text, "invariant 4: {} came with two texts", message.id);
        }
        for ticket in tickets {
            check_notified(world, ticket);
            check_answered(
                world,
                ticket,
                heard.values().filter(|message| message.ticket_id.as_ref() == Some(&ticket.id)).collect(),
            );
        }
    }
}

/// Run in the step of the commit, so the Source is as it was then.
fn check_admitted(world: &World, id: &TriggerId, tickets: &[TicketId]) {
    let trigger = now(world.store.trigger(id)).unwrap().unwrap();
    let source = now(world.store.sources()).unwrap().into_iter().find(|source| source.id == trigger.source).unwrap();
    let lists = source.common().policy;
    let list = if trigger.human { lists.allowed } else { lists.bots };
    let is_listed = list.iter().any(|listed| Some(&listed.id) == trigger.actor.as_ref());
    assert!(source.enabled && is_listed, "invariant 6: {:?} got to {tickets:?} with {id}", trigger.actor);
    let decision = now(world.store.decision(id)).unwrap();
    assert!(decision.is_none_or(|it| it.verdict == Some(Verdict::Accept)), "invariant 6: {id} was not accepted");

    let live = now(world.store.followers(&trigger.thread_key)).unwrap().live;
    let opened_here =
        live.iter().filter(|(ticket, _)| ticket.source_origin.is_some() && ticket.reopened_from.is_none());
    assert!(opened_here.count() <= 1, "invariant 2: {id} opened a second Ticket on its Thread");
}

/// A destination hears of each worker's `done`, under one key however often it is sent.
fn check_notified(world: &World, ticket: &Ticket) {
    let bulletins = world.outside.bulletins.lock().unwrap();
    let items = bulletins.iter().flat_map(|(_, bulletin)| &bulletin.items);
    let keys: BTreeSet<_> =
        items.filter(|it| it.id == ticket.id.as_str() && it.why == "done").map(|it| &it.key).collect();
    let is_workers = ticket.last_report.as_ref().is_some_and(|report| report.contains("Said "));
    let is_ordinary = !ticket.test
        && ticket.state.resolves.is_none()
        && ticket.state.part_of.is_none()
        && ticket.state.scheduled.is_none();
    let is_owed = ticket.status() == Status::Done && is_workers && is_ordinary && !world.settings.notify.is_empty();
    let allowed = usize::from(is_owed)..=usize::from(ticket.status() == Status::Done);
    assert!(allowed.contains(&keys.len()), "invariant 4: a destination heard {keys:?} of {}", ticket.id);
}

/// Each question and the ending came under one key each, and nothing else came.
fn check_answered(world: &World, ticket: &Ticket, heard: Vec<&Outbound>) {
    let (id, failure) = (&ticket.id, &*ticket.failure().unwrap_or_default());
    let Some(to) = &ticket.state.reply_to else { return assert!(heard.is_empty(), "invariant 4: {id} has no Thread") };
    let mut reports = now(world.store.reports(id, u32::MAX)).unwrap();
    if failure.starts_with("blocked ") {
        reports.pop();
    }
    // A worker's summary begins with `Said` and a number of its own. A link to a pull request may come first.
    let gist =
        |text: &str| text.split_once("Said ").map_or("ending", |(_, rest)| rest.split(' ').next().unwrap()).to_owned();
    let questions = reports.iter().filter(|it| it.state == ReportState::Blocked && it.retry_after_s.is_none());
    let mut expected: BTreeSet<_> = questions.map(|report| gist(&report.summary)).collect();
    match ticket.status() {
        Status::Done => expected.extend(reports.last().map(|report| gist(&report.summary))),
        _ => expected.extend((!failure.starts_with("reopened as")).then(|| gist(""))),
    }
    let (files, heard): (Vec<_>, Vec<&Outbound>) = heard.iter().partition(|it| it.address["withFiles"] == true);
    assert!(files.len() <= usize::from(ticket.status() == Status::Done), "invariant 4: {id} shared {files:?}");
    let mut said: Vec<_> = heard.iter().filter(|it| it.thread == to.thread).map(|it| gist(&it.text)).collect();
    said.sort();
    assert!(said.iter().eq(&expected), "invariant 4: {id} had {expected:?} to say, and its Thread heard {said:?}");
}
