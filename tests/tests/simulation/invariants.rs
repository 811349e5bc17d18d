//! The guarantees of docs/guarantees.md, checked against the store and the Sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use concierge_ports::inbound::intake::Receipt;
use concierge_ports::outbound::sessions::Presence;
use concierge_ports::records::ids::{HostId, TicketId};
use concierge_ports::records::landing::{Landing, LandingState};
use concierge_ports::records::report::ReportState;
use concierge_ports::records::router::RouterId;
use concierge_ports::records::ticket::{Hold, Origin, Status, Ticket};
use concierge_ports::records::time::Timestamp;
use concierge_ports::store::change::Write;
use concierge_ports::store::effect::Action;
use concierge_ports::store::traits::TicketQuery;
use concierge_tests::{unbatched, worker_session};
use serde_json::Value;

use crate::cast::{ROUTERS, session_of};
use crate::engine::{Task, now};
use crate::fairness::Weather;
use crate::goal_invariants::{self, Approvals};
use crate::hourly::Turns;
use crate::reviewers::{self, Reviews};
use crate::schedules::{self, ScheduleChecker};
use crate::source_invariants::SourceChecker;
use crate::{World, reverts};

/// What callers were told is stored.
#[derive(Default)]
pub struct Promises {
    pub texts: Vec<(TicketId, String)>,
    /// Those of the texts that came with a file.
    pub with_files: Vec<String>,
    pub reports: Vec<(TicketId, u32)>,
    pub receipts: Vec<Receipt>,
    pub reviews: Reviews,
}

#[derive(Default)]
pub struct Checker {
    /// As last read from the store.
    pub tickets: BTreeMap<TicketId, Ticket>,
    /// The requests made since the clock last jumped.
    pub requests: Vec<String>,
    promises_checked: (usize, usize),
    prompts_checked: usize,
    is_paused: bool,
    /// How many unattended reopens in a row led to each Ticket.
    line: BTreeMap<TicketId, u32>,
    pub sources: SourceChecker,
    schedules: ScheduleChecker,
    turns: Turns,
    pub approvals: Approvals,
    pub weather: Arc<Mutex<Weather>>,
    pub server_time: Timestamp,
    /// The host that the operator has given up.
    pub retired: Option<HostId>,
    /// When each host's lease ends, as it last wrote.
    leases: BTreeMap<HostId, Timestamp>,
    /// Such a host's workers go on without a slot, until it gets to the stops that wait for it.
    found_dead: BTreeSet<HostId>,
}

impl Checker {
    pub fn open(&self) -> impl Iterator<Item = &Ticket> {
        self.tickets.values().filter(|ticket| ticket.status().is_open())
    }

    /// The results that are in that state.
    pub fn results(&self, state: LandingState) -> impl Iterator<Item = (&TicketId, &Landing)> {
        let results = self.tickets.iter().filter_map(|(id, ticket)| Some((id, ticket.state.landing.as_deref()?)));
        results.filter(move |(_, landing)| landing.code() == state)
    }

    /// The results that are in a merge queue, or wait for a revision.
    pub fn unsettled_results(&self) -> impl Iterator<Item = (&TicketId, &Landing)> {
        self.results(LandingState::Landing).chain(self.results(LandingState::BeingRevised))
    }

    /// The results that read as reverted although the base has their change, or the other way round. What a host did
    /// just before it was given up may never be known.
    pub fn misread_results(&self) -> Vec<TicketId> {
        if self.retired.is_some() {
            return Vec::new();
        }
        self.weather.lock().unwrap().merges.misread(&self.tickets)
    }

    /// The goals that wait for their steps, and not for the operator.
    pub fn goals_in_steps(&self) -> impl Iterator<Item = &Ticket> {
        self.open().filter(|ticket| ticket.has(Hold::Steps) && ticket.needs.is_none())
    }

    /// Call it when no duty has anything to do.
    pub fn check_goals_advance(&self, worlds: &[&World]) {
        self.goals_in_steps().for_each(|goal| goal_invariants::check_advances(worlds, &self.tickets, goal));
    }

    pub fn forget_requests(&mut self) {
        self.requests.clear();
        self.turns = Turns::default();
    }

    /// The first of the worlds is that of the host which took the step.
    pub fn after_step(&mut self, worlds: &[&World], task: &Task, writes: &[Write], promises: &Promises) {
        let world = worlds[0];
        for write in writes {
            if let Write::PutHost(host) = write {
                self.leases.insert(host.id.clone(), host.state.expires_at);
                self.found_dead.extend(host.state.is_dead.then(|| host.id.clone()));
            }
            if let Write::InsertTicket(written) | Write::UpdateTicket(written) = write {
                let ticket = now(world.ticket(&written.id));
                self.turns.check_move(world, task, self.tickets.get(&ticket.id), &ticket);
                self.weather.lock().unwrap().merges.steps.note(&ticket);
                match self.tickets.insert(ticket.id.clone(), ticket.clone()) {
                    Some(before) => {
                        crate::stronger_models::check_move(&before, &ticket);
                        check_move(worlds, task, &before, &ticket);
                        promises.reviews.check_move(world, &before, &ticket);
                        schedules::check_move(task, &before, &ticket);
                        crate::isolation::check_move(world, &self.tickets, &before, &ticket);
                        self.check_host(&before, &ticket);
                        self.weather.lock().unwrap().check_move(&before, &ticket);
                        self.weather.lock().unwrap().merges.orders.note_move(world, task, &before, &ticket);
                        self.weather.lock().unwrap().merges.reverts.note_move(&ticket);
                        self.approvals.check_move(world, task, &before, &ticket);
                    }
                    None => {
                        self.approvals.check_new(world, &ticket);
                        self.check_new(task, &ticket);
                    }
                }
            }
        }
        self.check_resumption(writes);
        self.check_promises(world, promises);
        crate::results::after_step(world, writes);
        self.schedules.after_step(task, writes, &self.tickets);
        self.sources.after_step(world, writes, &promises.receipts);
        if !writes.is_empty() || matches!(task, Task::Job(..)) {
            worlds.iter().for_each(|world| self.check_slots(world));
            worlds.iter().for_each(|world| crate::cleanup::check(world, &self.tickets));
        }
        let prompts =
            ROUTERS.iter().map(|router| world.sessions.with(&(*router).into(), |session| session.log.len())).sum();
        if std::mem::replace(&mut self.prompts_checked, prompts) != prompts {
            ROUTERS.iter().for_each(|router| drop(news(world, router, &self.tickets)));
        }
    }

    fn check_resumption(&mut self, writes: &[Write]) {
        for write in writes {
            let Write::PutInstallation(installation) = write else { continue };
            let was_paused = std::mem::replace(&mut self.is_paused, installation.state.paused_at.is_some());
            let left = self.open().find(|ticket| was_paused && !self.is_paused && ticket.has(Hold::Paused));
            assert!(left.is_none(), "invariant 5: all work was resumed, but not {left:?}");
        }
    }

    fn check_promises(&mut self, world: &World, Promises { texts, with_files, reports, .. }: &Promises) {
        let checked = std::mem::replace(&mut self.promises_checked, (texts.len(), reports.len()));
        for (ticket, text) in &texts[checked.0..] {
            let messages = now(world.store.messages(ticket, u32::MAX)).unwrap();
            let has_file = with_files.contains(text);
            let is_it = |said: &str| said == text || has_file && said.starts_with(&format!("{text}\n\nAttached"));
            assert!(
                messages.iter().any(|message| message.text.as_deref().is_some_and(is_it)),
                "invariant 1: {text} is lost"
            );
            if has_file {
                crate::attachments::check_promise(world, &now(world.ticket(ticket)), text);
            }
        }
        for (ticket, number) in &reports[checked.1..] {
            let is_kept = now(world.store.report(ticket, *number)).unwrap().is_some();
            assert!(
                is_kept && self.tickets[ticket].state.reports >= *number,
                "invariant 1: report {ticket}/{number} is lost"
            );
        }
    }

    fn check_new(&mut self, task: &Task, ticket: &Ticket) {
        self.weather.lock().unwrap().merges.orders.note_new(ticket);
        self.weather.lock().unwrap().merges.reverts.note_new(ticket);
        if self.requests.contains(&ticket.intent) {
            let twins = self.open().filter(|other| other.intent == ticket.intent);
            let recent = twins.filter(|other| ticket.created_at.since(other.created_at).as_secs() < 600).count();
            assert!(recent == 1, "invariant 2: one ask made two Tickets: {}", ticket.intent);
        }
        if let (Some(old), Task::Unattended(_)) = (&ticket.reopened_from, task) {
            let line = self.line.get(old).unwrap_or(&0) + 1;
            assert!(line <= 2, "invariant 6: a Router alone reopened {old} a third time");
            self.line.insert(ticket.id.clone(), line);
        }
        let successors = self.tickets.values().filter(|other| other.reopened_from == ticket.reopened_from).count();
        assert!(ticket.reopened_from.is_none() || successors == 1, "invariant 3: {} has a rival", ticket.id);
    }

    fn check_host(&self, before: &Ticket, after: &Ticket) {
        // A goal goes to the host of its branch when its steps are in.
        if before.has(Hold::Steps) && goal_invariants::is_gathered(after) {
            return;
        }
        if let Some(host) = before.host.as_ref().filter(|host| after.host.as_ref() != Some(host)) {
            assert!(self.leases[host] <= self.server_time, "invariant 3: {} was taken from a living host", after.id);
        }
    }

    fn check_slots(&self, world: &World) {
        let host = &world.settings.host;
        let slots = now(world.store.slots(host)).unwrap();
        assert!(slots.len() <= world.settings.concurrency as usize, "invariant 3: too many slots: {slots:?}");
        let is_stopping = |id| now(world.store.lane_head(host, &format!("worker:{id}"))).unwrap().is_some();
        for ticket @ Ticket { id, session_id, host: own, .. } in self.tickets.values() {
            let status = ticket.status();
            let (has_slot, is_running) = (slots.contains(id), status == Status::Running && own.as_ref() == Some(host));
            let is_in_turn = |id: &_| world.sessions.with_known(id, |session| session.presence == Presence::Busy);
            let earlier = (0..ticket.state.earlier_models.len()).map(|count| worker_session(id, count));
            let workers = earlier.filter(|earlier| Some(earlier) != session_id.as_ref()).chain(session_id.clone());
            let busy = workers.chain(reviewers::sessions_of(ticket)).filter(is_in_turn).count();
            let (is_busy, is_excused) = (busy > 0, || self.found_dead.contains(host) && is_stopping(id));
            assert!(busy <= 1, "invariant 3: {id} has {busy} Sessions at work");
            assert!(has_slot || !is_running && (!is_busy || is_excused()), "invariant 3: {id} works without a slot");
            assert!(ticket.holds().is_empty() || status == Status::Queued, "invariant 5: {id} is {status} and held");
            if has_slot && !is_running {
                assert!(is_stopping(id), "invariant 5: nothing stops the worker of {id}");
            }
        }
    }

    pub fn has_settled(&self, worlds: &[&World]) -> bool {
        let is_done = |world: &&World| {
            let (host, is_retired) = (&world.settings.host, self.retired.as_ref() == Some(&world.settings.host));
            let effects = now(world.store.lane_heads(host)).unwrap();
            // These wait for a retired host in case it comes back, and the result has a stand-in meanwhile.
            let may_wait = |action: &Action| match action {
                Action::Stop { ticket, .. } | Action::KeepUnchecked { ticket } | Action::StoreResult { ticket } => {
                    now(world.store.result(ticket)).unwrap().is_some()
                }
                Action::RefreshResult { .. } | Action::KeepWorkSoFar { .. } | Action::Preview { .. } => true,
                Action::FindLeftovers { .. } | Action::CleanUp { .. } => true,
                _ => false,
            };
            effects.iter().all(|effect| is_retired && may_wait(&effect.action))
                && now(world.store.routers_with_mail(host)).unwrap().is_empty()
                && now(world.store.slots(host)).unwrap().is_empty()
        };
        self.open().next().is_none()
            && self.unsettled_results().next().is_none()
            && self.misread_results().is_empty()
            && now(worlds[0].store.next_schedule()).unwrap().is_none()
            && worlds.iter().all(is_done)
            && self.sources.unsettled(worlds[0]).is_none()
    }

    pub fn at_the_end(&self, worlds: &[&World], promises: &Promises) -> String {
        let world = worlds[0];
        let stored = now(world.store.tickets(TicketQuery::Newest { status: None, offset: 0 }, u32::MAX)).unwrap();
        assert!(
            stored.iter().all(|ticket| self.tickets[&ticket.id] == *ticket),
            "invariant 1: {}",
            "a row changed unseen"
        );
        Self { tickets: self.tickets.clone(), ..Self::default() }.check_promises(world, promises);
        self.sources.at_the_end(world, &stored);
        crate::previews::at_the_end(worlds, &stored, self.retired.as_ref());
        crate::results::at_the_end(worlds, &stored, self.retired.as_ref());
        self.weather.lock().unwrap().merges.at_the_end(worlds, &stored, self.retired.is_some());
        let alerts = now(world.store.alerts()).unwrap();
        assert!(alerts.iter().all(|alert| alert.why != "host-down"), "invariant 5: {alerts:?}");
        let fallbacks = worlds.iter().flat_map(|world| world.messages_to("concierge-router"));
        let forwarded: Vec<_> = fallbacks.flat_map(|message| unbatched(&message)).filter(is_ending).collect();
        for (world, router) in worlds.iter().flat_map(|world| ROUTERS.map(|router| (world, router))) {
            let (heard, host) = (news(world, router, &self.tickets), &world.settings.host);
            let id = RouterId { host: host.clone(), session: router.into() };
            for ticket in stored.iter().filter(|ticket| ticket.state.filers.contains(&id)) {
                let heard = heard.get(&ticket.id).map_or(&[][..], Vec::as_slice);
                if self.retired.as_ref() != Some(host) {
                    check_told(world, &id, ticket, heard);
                } else if !forwarded.iter().any(|notice| notice["ticket_id"] == ticket.id.as_str()) {
                    check_ending_heard(router, ticket, heard);
                }
            }
        }
        stored.iter().map(|ticket| format!("{} {} {:?}\n", ticket.id, ticket.status(), ticket.ended_at())).collect()
    }
}

fn check_move(worlds: &[&World], task: &Task, before: &Ticket, after: &Ticket) {
    let (world, id) = (worlds[0], &after.id);
    let record = |ticket: &Ticket| (ticket.status(), ticket.last_report.clone(), ticket.failure(), ticket.ended_at());
    assert!(before.status().is_open() || record(before) == record(after), "invariant 5: closed {id} changed");
    assert!(before.state.reports <= after.state.reports, "invariant 1: {id} lost a report");
    assert!(before.state.prompts.sent <= after.state.prompts.sent, "invariant 1: {id} lost a prompt");
    if matches!(task, Task::Unattended(_)) && after.status().is_open() {
        let mut lifted = before.holds().into_iter().filter(|hold| !after.has(*hold));
        assert!(before.state.attachments == after.state.attachments, "invariant 6: a model alone attached to {id}");
        // A follow-up sends the work back to its worker, and so ends the wait for a check or a push of the old.
        let is_claimed = after.life.claim().is_some();
        let is_moot = |hold| matches!(hold, Hold::Check | Hold::RedBase | Hold::Publish) && !is_claimed;
        assert!(
            lifted.all(|hold| hold == Hold::Stale || is_moot(hold)),
            "invariant 6: a model alone lifted a hold of {id}"
        );
    }
    let state = |ticket: &Ticket| ticket.state.landing.as_ref().map(|landing| landing.code());
    if state(before).is_some() && state(before) != state(after) {
        let has_landed = |ticket: &Ticket| ticket.state.landing.as_ref().is_some_and(|landing| landing.has_landed());
        assert!(!has_landed(before) || has_landed(after), "invariant 12: {id} is no longer landed");
        // A Router alone may send back a result that is not queued, and a request from a Source may send back any.
        let is_requested = |reviser: Ticket| reviser.origin == Origin::Source && reviser.reopened_from.is_none();
        let may_send_back = |by| state(before) != Some(LandingState::Landing) || is_requested(now(world.ticket(by)));
        let reviser = after.state.landing.as_ref().and_then(|landing| landing.reviser());
        let is_allowed = !matches!(task, Task::Unattended(_)) || reviser.is_some_and(may_send_back);
        assert!(is_allowed, "invariant 6: a model alone decided on the result of {id}");
    }
    let was_merged = after.last_report.as_ref().is_some_and(|report| report.contains("Thread closed"));
    crate::projects::check_move(world, before, after, was_merged);
    let is_own = before.host.as_ref() == Some(&world.settings.host);
    // The operator may edit a plan from any host, and each revision is stored as a report.
    let is_edit = matches!(task, Task::Attended(_)) && before.has(Hold::Plan) && after.has(Hold::Plan);
    assert!(
        is_own || was_merged || is_edit || before.state.reports == after.state.reports,
        "invariant 3: {id} has two workers"
    );
    let has_finished = before.status().is_open() && after.status() == Status::Done && !was_merged;
    if has_finished && reverts::is_by_engine(after) {
        let messages = now(world.store.messages(id, u32::MAX)).unwrap();
        let said = messages.iter().filter(|message| message.role == "operator").count();
        assert!(said <= 1, "invariant 1: {id} is done without a worker, so nobody has read its follow-up");
    } else if has_finished {
        // The operator may overrule a review from any host, but the worker's Session is on the Ticket's.
        let home = worlds.iter().find(|world| before.host.as_ref() == Some(&world.settings.host)).unwrap_or(&world);
        // A goal's planner may have read its messages on another host.
        let homes = if after.state.goal.is_some() { worlds } else { std::slice::from_ref(home) };
        let sessions = homes.iter().filter_map(|home| home.sessions.get(&session_of(after)));
        let read: String = sessions.flat_map(|session| session.log).map(|prompt| prompt.text).collect();
        let messages = now(world.store.messages(id, u32::MAX)).unwrap();
        let mut follow_ups = messages.iter().filter(|message| message.role == "operator");
        // A brief has them as JSON, and of all but the latest six only the start, with where to read the rest.
        let was_given = |id, text: &str| {
            let is_referred = read.contains(&format!("\"read\": \"msg:{id}\""));
            read.contains(text) || read.contains(&Value::from(text).to_string()) || is_referred
        };
        let is_read = after.reopened_from.is_some()
            || follow_ups.all(|message| was_given(&message.id, message.text.as_deref().unwrap()));
        assert!(is_read, "invariant 1: {id} is done with a message unread");
    }
}

/// The questions (by their report's number) and the ending (as `None`) that a Router has been told of each Ticket.
fn news(world: &World, router: &str, tickets: &BTreeMap<TicketId, Ticket>) -> BTreeMap<TicketId, Vec<Option<u32>>> {
    let mut heard: BTreeMap<TicketId, Vec<_>> = BTreeMap::new();
    let mut not_posted = BTreeSet::new();
    for notice in world.messages_to(router).iter().flat_map(unbatched) {
        // This names the Ticket's state too, but its news is that a reply did not go out.
        if notice["kind"] == "not_posted" {
            let reply = [&notice["ticket_id"], &notice["summary"]].map(Value::to_string);
            assert!(not_posted.insert(reply), "invariant 4: {router} heard {notice} twice");
            continue;
        }
        let is = |word: &str| notice["state"] == word || notice["kind"] == word;
        let number = |reference: &Value| -> Option<u32> { reference.as_str()?.rsplit('/').next()?.parse().ok() };
        // A planner's `done` only leaves the plan as it is.
        let is_planners = |ticket: &Ticket| {
            let is_last = ticket.status() == Status::Done && number(&notice["ref"]) == Some(ticket.state.reports);
            ticket.state.goal.is_some() && !is_last
        };
        if is("done") && is_planners(&tickets[&TicketId::from(notice["ticket_id"].as_str().unwrap())]) {
            continue;
        }
        if is("blocked") || is_ending(&notice) {
            let of_ticket = heard.entry(notice["ticket_id"].as_str().unwrap().into()).or_default();
            let entry = number(&notice["ref"]).filter(|_| is("blocked"));
            let is_in_order =
                of_ticket.last().is_none_or(|last: &Option<u32>| last.is_some() && (entry.is_none() || *last < entry));
            assert!(is_in_order, "invariant 4: {router} heard {notice} after {of_ticket:?}");
            of_ticket.push(entry);
        }
    }
    heard
}

fn is_ending(notice: &Value) -> bool {
    ["done", "failed", "cancelled", "ticket_failed"]
        .iter()
        .any(|word| notice["state"] == *word || notice["kind"] == *word)
}

fn check_ending_heard(router: &str, ticket: &Ticket, heard: &[Option<u32>]) {
    let (id, failure) = (&ticket.id, &*ticket.failure().unwrap_or_default());
    let may_be_its_own_doing = ticket.status() == Status::Cancelled || failure.starts_with("reopened as");
    let is_finished_step = ticket.state.part_of.is_some() && ticket.status() == Status::Done;
    if is_finished_step {
        return assert!(!heard.contains(&None), "invariant 4: {router} heard of the step {id}");
    }
    assert!(may_be_its_own_doing || heard.last() == Some(&None), "invariant 4: {router} never heard that {id} ended");
}

fn check_told(world: &World, filer: &RouterId, ticket: &Ticket, heard: &[Option<u32>]) {
    let (id, failure, router) = (&ticket.id, &*ticket.failure().unwrap_or_default(), filer.session.as_str());
    check_ending_heard(router, ticket, heard);
    // A Router that joined later has missed the earlier questions.
    if ticket.router_session.as_ref() == Some(&filer.session)
        && ticket.state.filers.iter().find(|each| each.session == filer.session) == Some(filer)
    {
        let reports = now(world.store.reports(id, u32::MAX)).unwrap();
        let mut asked: BTreeSet<_> =
            reports.iter().filter(|report| report.state == ReportState::Blocked).map(|report| report.number).collect();
        if failure.starts_with("blocked ") {
            asked.pop_last();
        }
        assert!(heard.iter().flatten().eq(&asked), "invariant 4: {id} asked {asked:?}, and {router} heard {heard:?}");
    }
}
