//! The proof of a result's tests, for notices, pull requests, reviewers and views.

use concierge_ports::inbound::views::evidence::{OldTestsView, ProofView};
use concierge_ports::records::checkout::Stage;
use concierge_ports::records::proof::{OldTests, Proof, ProofFinding};
use concierge_ports::records::ticket::Ticket;
use concierge_ports::why::{self, Why};

use crate::text;

const NAMES_CHARS: usize = 300;

/// The proof of the commit that the Ticket stands for. Once its worker goes on, there is none.
pub fn of(ticket: &Ticket) -> Option<&Proof> {
    let of_resolver = ticket.state.landing.as_ref().and_then(|landing| landing.proof.as_ref());
    let checkout = ticket.state.checkout.as_ref()?;
    let is_current = checkout.is_all_collected || ticket.life.stage() > Some(Stage::Check);
    of_resolver.or(checkout.remarks.proof.as_ref().filter(|_| is_current))
}

fn names(files: &[String]) -> String {
    text::summarize(&files.join(", "), NAMES_CHARS)
}

pub fn finding(proof: &Proof) -> Why {
    match proof.finding {
        ProofFinding::Pending => why::proof_pending(),
        ProofFinding::NotNeeded => why::proof_not_needed(),
        ProofFinding::NoTests => why::proof_no_tests(),
        ProofFinding::Proven => why::proof_proven(),
        ProofFinding::PassesWithout => why::proof_passes_without(),
        ProofFinding::Unseen => why::proof_unseen(names(&proof.unseen)),
        ProofFinding::Inconclusive => why::proof_inconclusive(),
    }
}

pub fn old_tests(OldTests { files, have_failed, .. }: &OldTests) -> Why {
    if *have_failed { why::old_tests_fail(names(files)) } else { why::old_tests_not_run(names(files)) }
}

/// The proof without any output. A change to the old tests goes first, so that shortening cannot remove it.
pub fn summary(proof: &Proof) -> Why {
    match &proof.old_tests {
        Some(old) => why::two_sentences(old_tests(old), finding(proof)),
        None => finding(proof),
    }
}

/// The proof with the output of each run that failed.
pub fn whole(proof: &Proof) -> Why {
    let of_old = proof.old_tests.iter().flat_map(|old| [old_tests(old), old.output.clone()]);
    let lines: Vec<_> = of_old.chain([finding(proof)]).chain(proof.output.clone()).collect();
    Why::join(&lines, why::two_lines).unwrap_or_default()
}

pub fn view(proof: &Proof, words: &dyn Fn(&Why) -> String) -> ProofView {
    ProofView {
        commit: proof.commit.clone(),
        finding: proof.finding,
        summary: words(&finding(proof)),
        output: proof.output.as_ref().map(words),
        old_tests: proof.old_tests.as_ref().map(|old| OldTestsView {
            summary: words(&old_tests(old)),
            files: old.files.iter().map(|file| words(&Why::quote(file))).collect(),
            have_failed: old.have_failed,
            output: words(&old.output),
        }),
    }
}
