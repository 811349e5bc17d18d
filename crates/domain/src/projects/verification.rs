//! From a worker's `done` to a Ticket that is done: the check, the branch and the pull request.

use concierge_ports::inbound::refusal::{Reason, Refusal};
use concierge_ports::outbound::checks::CheckPlace;
use concierge_ports::outbound::repositories::WorkTree;
use concierge_ports::records::checkout::{Checkout, Claim, Collected, FOR_OPERATOR, PullRequest, Pushed, branch_of};
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::life::FinalStep;
use concierge_ports::records::log::LogKind;
use concierge_ports::records::proof::{Proof, ProofFinding, ProvePolicy};
use concierge_ports::records::review::Submission;
use concierge_ports::records::ticket::{Origin, Ticket};
use concierge_ports::store::traits::Followers;
use concierge_ports::why::{self, Why};

use crate::change::draft::Draft;
use crate::change::proof;
use crate::projects::claim_outcome::ClaimOutcome;
use crate::projects::{offer, project, red_base};
use crate::text;
use crate::ticket::ending::{self, TicketEnding};
use crate::ticket::machine::Event;
use crate::ticket::{escalation, filing, machine, messages, reports, run_time};

/// The `done` that is sent back for the third time fails its Ticket.
const TRIES: u32 = 3;
/// The longest summary that any kind of Source can post.
pub const SUMMARY_CHARS: usize = 65_000;

/// Refuses a `done` while anything is outside the branch's last commit, since the result would lack it.
pub fn require_committed(ticket: &Ticket, tree: &WorkTree) -> Result<(), Refusal> {
    let own = branch_of(&ticket.id);
    let message = if tree.branch != own {
        why::on_wrong_branch(text::clip(&tree.branch, 100), own)
    } else if !tree.uncommitted.is_empty() {
        let names = text::clip(&tree.uncommitted.join(", "), 600);
        why::work_not_committed(names, FOR_OPERATOR)
    } else {
        return Ok(());
    };
    Err(Refusal::new(Reason::UncommittedWork, why::then_report_again(message)))
}

pub fn claim(draft: &mut Draft, ticket: &mut Ticket, commit: &CommitId, summary: &str) {
    // A `done` answers the watchdog's demand, even in the same words as the last one.
    run_time::mark_progress(&mut ticket.state.watch, draft.now);
    run_time::add_run_time(draft, ticket);
    let claim = Claim { commit: commit.clone(), summary: text::clip(summary, SUMMARY_CHARS), round: ticket.rounds };
    machine::apply(draft, ticket, Event::Claimed(claim));
}

pub fn is_last_try(checkout: &Checkout) -> bool {
    checkout.rejections + 1 >= TRIES
}

/// Where to check a commit. The last try and a repeat of a failed commit get an empty tree, so that no cache of an
/// earlier check decides them.
pub fn place(checkout: &Checkout, commit: &CommitId) -> CheckPlace {
    let is_again = checkout.checks.failed.as_ref() == Some(commit);
    if is_again || is_last_try(checkout) { CheckPlace::EmptiedTree } else { CheckPlace::Tree }
}

pub fn judged(draft: &mut Draft, ticket: &mut Ticket, claim_outcome: &ClaimOutcome) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    if let ClaimOutcome::Failed(_) | ClaimOutcome::RedBase { .. } = claim_outcome {
        checkout.checks.failed = ticket.life.claim().map(|claim| claim.commit.clone());
    }
    match claim_outcome {
        ClaimOutcome::Passed { result, remarks, pushes, output } => {
            checkout.remarks = remarks.clone();
            checkout.unchecked = None;
            passed(draft, ticket, result.clone(), *pushes, output);
        }
        ClaimOutcome::Changed => {
            let why = why::clone_changed();
            send_back(draft, ticket, &why, &why);
        }
        ClaimOutcome::Withheld(what) => {
            let why = why::withheld_advice(what);
            send_back(draft, ticket, &why, &why::commits_withheld(what));
        }
        ClaimOutcome::Rewrote(files) => {
            let what = why::check_rewrites(text::clip(&files.join(", "), 600));
            let why = why::rewritten_advice(&what);
            send_back(draft, ticket, &why, &what);
        }
        ClaimOutcome::Failed(failure) => {
            let has_waited = ticket.life.red_base().is_some();
            let advice = if has_waited { why::base_passes_now(failure.for_worker()) } else { failure.for_worker() };
            send_back(draft, ticket, &advice, &failure.short());
        }
        ClaimOutcome::RedBase { failure, commands, unchecked } => {
            checkout.unchecked = unchecked.clone().or(checkout.unchecked.take());
            red_base::found(draft, ticket, failure, commands);
        }
        ClaimOutcome::CaughtUp { base, commit } => red_base::caught_up(draft, ticket, base, commit),
        ClaimOutcome::Conflict(base) => red_base::conflict(draft, ticket, base),
        ClaimOutcome::Signed(commit) => machine::apply(draft, ticket, Event::Signed(commit.clone())),
    }
}

/// Tells the worker `advice`. At the last try it fails the Ticket with `failure` instead.
pub fn send_back(draft: &mut Draft, ticket: &mut Ticket, advice: &Why, failure: &Why) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    checkout.rejections += 1;
    let tries = checkout.rejections;
    draft.log(LogKind::ProjectSentBack, &ticket.id, failure);
    if tries >= TRIES {
        if !escalation::escalate(draft, ticket, &why::done_refused_too_often(tries, advice)) {
            ending::fail(draft, ticket, &why::done_refused_too_often(tries, failure));
        }
        return;
    }
    machine::apply(draft, ticket, Event::SentBack);
    let text = why::done_sent_back(tries, TRIES, advice);
    messages::tell(draft, ticket, &text);
}

fn passed(draft: &mut Draft, ticket: &mut Ticket, result: Collected, pushes: bool, output: &str) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    if !checkout.remarks.is_no_change {
        draft.log(LogKind::ProjectCollected, &ticket.id, Why::quote(&result.commit));
    }
    let is_only_read = checkout.theirs.as_ref().is_some_and(|theirs| theirs.is_review);
    let publishes = pushes && !is_only_read && (checkout.pull_request.is_some() || !result.diffstat.is_empty());
    checkout.result = Some(result);
    checkout.approved = None;
    let summary = ticket.life.claim().map(|claim| claim.summary.clone()).unwrap_or_default();
    let work = Submission { summary, check_output: output.into(), publishes, ..Submission::default() };
    if checkout.remarks.proof.as_ref().is_some_and(|proof| proof.finding == ProofFinding::Pending) {
        return machine::apply(draft, ticket, Event::ProofDue(work));
    }
    hand_in(draft, ticket, work);
}

/// Records the outcome of the proof's runs.
pub fn proved(draft: &mut Draft, ticket: &mut Ticket, found: &Proof) {
    let Some(FinalStep::Prove(_, work)) = ticket.life.final_step().cloned() else { return };
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.remarks.proof = Some(found.clone());
    }
    draft.log(LogKind::ProjectProof, &ticket.id, proof::summary(found));
    hand_in(draft, ticket, *work);
}

/// Passes checked work on to a reviewer, or delivers it. Work that lacks a required proof first goes back, once.
fn hand_in(draft: &mut Draft, ticket: &mut Ticket, work: Submission) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let config = project::config(draft.settings, checkout);
    let config = config.as_ref();
    // A merge for the queue and a revert add no behaviour of their own that a test could prove.
    let is_own_work = ticket.state.resolves.is_none() && ticket.state.reverts.is_none();
    let is_required = is_own_work && config.is_some_and(|config| config.prove == ProvePolicy::Required);
    let lacking =
        checkout.remarks.proof.as_ref().filter(|it| it.is_unproven() && it.finding != ProofFinding::Inconclusive);
    if let Some(finding) = lacking.filter(|_| is_required).map(proof::finding)
        && !std::mem::replace(&mut checkout.checks.was_asked_for_proof, true)
    {
        draft.log(LogKind::ProjectSentBack, &ticket.id, &finding);
        return messages::tell(draft, ticket, &why::proof_advice(finding));
    }
    checkout.needs_approval = ticket.state.review.is_wanted(config);
    if checkout.needs_approval {
        return machine::apply(draft, ticket, Event::Submitted(work));
    }
    // The project has stopped wanting reviews, and an earlier one is not about this commit.
    ticket.state.review.latest = None;
    publish_or_finish(draft, ticket, work.publishes);
}

/// Ends the Ticket with its result, or sends that on its way to a pull request.
pub fn publish_or_finish(draft: &mut Draft, ticket: &mut Ticket, publishes: bool) {
    if !publishes {
        return finish(draft, ticket);
    }
    machine::apply(draft, ticket, Event::Publish);
}

pub fn pushed(draft: &mut Draft, ticket: &mut Ticket, pushed: &Pushed) {
    let Some(checkout) = &mut ticket.state.checkout else { return };
    let config = project::named(&draft.settings.projects, &checkout.project).ok();
    if checkout.theirs.is_none() && config.is_none_or(|(_, config)| config.pull_requests) {
        return machine::apply(draft, ticket, Event::Pushed);
    }
    checkout.pushed = Some(pushed.clone());
    draft.log(LogKind::ProjectPushed, &ticket.id, pushed.link.as_ref().map(Why::quote).unwrap_or_default());
    finish(draft, ticket);
}

/// Records the pull request, and follows its Thread for reviews, checks and its end.
pub fn published(draft: &mut Draft, ticket: &mut Ticket, pull_request: PullRequest, followers: &mut Followers) {
    draft.log(LogKind::ProjectPullRequest, &ticket.id, Why::quote(&pull_request.url));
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
    let Some((claim, done)) = ticket.life.claim().cloned().zip(reports::last(ticket)) else { return };
    // A message came while the branch was on its way, so the worker has more to do.
    if messages::has_unsent(ticket) {
        return machine::apply(draft, ticket, Event::SentBack);
    }
    if let Some(checkout) = &mut ticket.state.checkout {
        checkout.is_all_collected = true;
    }
    offer::make(draft, ticket);
    ending::end(draft, ticket, TicketEnding::Delivered { report: &done, summary: &claim.summary });
}
