//! From a worker's `done` to a Ticket that is done: the check, the branch and the pull request.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::outbound::repositories::WorkTree;
use concierge_ports::outbound::sessions::StopManner;
use concierge_ports::outbound::shell::CommandOutput;
use concierge_ports::records::checkout::{Claim, Collected, PullRequest, Stage, branch_of};
use concierge_ports::records::ticket::{Hold, Origin, Status, Ticket};
use concierge_ports::store::traits::Followers;

use crate::change::draft::Draft;
use crate::change::steps;
use crate::text;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::messages::{self, CONCIERGE};
use crate::ticket::{filing, holds, reports, run_time};

/// The `done` that is sent back for the third time fails its Ticket.
const TRIES: u32 = 3;
const OUTPUT_CHARS: usize = 1_800;
/// The most that any Thread takes.
const SUMMARY_CHARS: usize = 65_000;

/// Whatever is not in the branch's last commit would be left out of the result.
pub fn require_committed(ticket: &Ticket, tree: &WorkTree) -> Result<(), Refusal> {
    let own = branch_of(&ticket.id);
    let message = if tree.branch != own {
        format!("you are on {}, but only {own} counts. Bring your work there", text::clip(&tree.branch, 100))
    } else if !tree.uncommitted.is_empty() {
        format!("not committed: {}. Commit, remove or ignore each", text::clip(&tree.uncommitted.join(", "), 600))
    } else {
        return Ok(());
    };
    Err(Refusal::new(Reason::UncommittedWork, format!("{message}, then report again")))
}

pub fn claim(draft: &mut Draft, ticket: &mut Ticket, commit: &str, summary: &str) {
    let claim = Claim {
        commit: commit.into(),
        summary: text::clip(summary, SUMMARY_CHARS),
        round: ticket.rounds,
        stage: Stage::Check,
    };
    ticket.state.checkout.iter_mut().for_each(|checkout| checkout.claim = Some(claim.clone()));
    // Even in the same words as the last one, it answers a demand.
    run_time::advanced(&mut ticket.state.watch, draft.now);
    // One that was held a moment ago is checked when it has a slot again.
    if ticket.status == Status::Running {
        run_time::clock_run(draft, ticket);
        steps::take_next_step(draft, ticket);
    }
    draft.save(ticket);
}

/// How a command ended, and the end of what it printed.
pub fn describe(ran: &CommandOutput, chars: usize) -> String {
    let ending = match ran.exit_code {
        _ if ran.timed_out => "was stopped at its time limit".into(),
        Some(code) => format!("exited with {code}"),
        None => "was killed".into(),
    };
    let streams: Vec<_> =
        [ran.stdout.trim(), ran.stderr.trim()].into_iter().filter(|stream| !stream.is_empty()).collect();
    let tails: Vec<_> = streams.iter().map(|stream| text::tail(stream, chars / streams.len())).collect();
    if tails.is_empty() {
        format!("{ending}, and printed nothing")
    } else {
        format!("{ending}. Its output ends:\n{}", tails.join("\n"))
    }
}

pub fn check_failed(draft: &mut Draft, ticket: &mut Ticket, ran: &CommandOutput) {
    let [long, short] = [OUTPUT_CHARS, 400].map(|chars| format!("the project's check {}", describe(ran, chars)));
    send_back(draft, ticket, &long, &short);
}

/// The worker is told `why`. At the last try, its filer is told `failure`.
pub fn send_back(draft: &mut Draft, ticket: &mut Ticket, why: &str, failure: &str) {
    steps::take_claim(ticket);
    let Some(checkout) = &mut ticket.state.checkout else { return };
    checkout.rejections += 1;
    let tries = checkout.rejections;
    draft.log("project/sent-back", &ticket.id, failure);
    if tries >= TRIES {
        return ending::fail(draft, ticket, &format!("done was refused {tries} times; last, {failure}"));
    }
    holds::lift(draft, ticket, Hold::Publish);
    let text = format!(
        "Your \"done\" does not count (try {tries} of {TRIES}). Mend this, commit, and report \"done\" again: {why}"
    );
    messages::tell(draft, ticket, CONCIERGE, &text);
}

pub fn passed(draft: &mut Draft, ticket: &mut Ticket, result: Collected, pull_requests: bool) {
    draft.log("project/collected", &ticket.id, &result.commit);
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let publishes = pull_requests && (checkout.pull_request.is_some() || !result.diffstat.is_empty());
    checkout.result = Some(result);
    if !publishes {
        return finish(draft, ticket);
    }
    holds::put(draft, ticket, Hold::Publish, StopManner::AtOnce);
    advance(draft, ticket, Stage::Push);
}

pub fn advance(draft: &mut Draft, ticket: &mut Ticket, stage: Stage) {
    ticket.state.checkout.iter_mut().flat_map(|checkout| &mut checkout.claim).for_each(|claim| claim.stage = stage);
    steps::take_next_step(draft, ticket);
    draft.save(ticket);
}

/// From now on the pull request's Thread is read, for its reviews, its checks and its end.
pub fn published(draft: &mut Draft, ticket: &mut Ticket, pull_request: PullRequest, followers: &mut Followers) {
    draft.log("project/pull-request", &ticket.id, &pull_request.url);
    filing::subscribe(draft, &ticket.id, &pull_request.thread, Origin::Source);
    let Some(checkout) = &mut ticket.state.checkout else { return };
    followers.thread.watched = true;
    followers.thread.state.head = checkout.result.as_ref().map(|result| result.commit.clone());
    followers.thread.state.pushed_by = Some(ticket.id.clone());
    draft.save_thread(&mut followers.thread);
    checkout.pull_request = Some(pull_request);
    finish(draft, ticket);
}

fn finish(draft: &mut Draft, ticket: &mut Ticket) {
    let Some((claim, done)) = steps::take_claim(ticket).zip(reports::last(ticket)) else { return };
    // A message came while the branch was on its way, so the worker has more to do.
    if ticket.state.prompts.last_message > ticket.state.prompts.sent {
        holds::lift(draft, ticket, Hold::Publish);
        return draft.save(ticket);
    }
    ticket.state.checkout.iter_mut().for_each(|checkout| checkout.is_all_collected = true);
    ending::end(draft, ticket, TicketEnding::Delivered { report: &done, summary: &claim.summary });
}
