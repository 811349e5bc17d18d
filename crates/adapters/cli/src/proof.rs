//! The proof of a result's tests, as the terminal shows it.

use std::collections::BTreeMap;

use concierge_ports::inbound::views::evidence::ProofView;
use concierge_ports::records::ids::TicketId;
use concierge_ports::records::proof::ProofFinding;

use super::output::section;

pub type Proofs = BTreeMap<TicketId, ProofView>;

/// The proof in a few words for a row, each after a comma.
pub fn marks(proof: Option<&ProofView>) -> String {
    let Some(proof) = proof else { return String::new() };
    let finding = match proof.finding {
        ProofFinding::Pending | ProofFinding::NotNeeded => "",
        ProofFinding::Proven => ", proven",
        ProofFinding::NoTests => ", no tests",
        ProofFinding::PassesWithout | ProofFinding::Unseen | ProofFinding::Inconclusive => ", not proven",
    };
    let old_tests = if proof.old_tests.is_some() { ", changes old tests" } else { "" };
    format!("{finding}{old_tests}")
}

pub fn describe(proof: &ProofView) -> String {
    match &proof.old_tests {
        Some(old) => format!("{}\n{}", old.summary, proof.summary),
        None => proof.summary.clone(),
    }
}

/// The output of each run that failed.
pub fn sections(proof: &ProofView) -> Vec<String> {
    let outputs = [
        ("The old tests on its code", proof.old_tests.as_ref().map(|old| old.output.as_str())),
        ("Its tests without the change", proof.output.as_deref()),
    ];
    outputs.into_iter().filter_map(|(title, output)| section(title.into(), output?.lines().map(Into::into))).collect()
}

#[cfg(test)]
mod tests {
    use concierge_ports::inbound::views::evidence::OldTestsView;

    use super::*;

    #[test]
    fn a_proven_result_still_shows_that_it_changes_the_old_tests() {
        let old_tests = OldTestsView {
            summary: "It changes tax.test.js.".into(),
            files: vec!["tax.test.js".into()],
            have_failed: true,
            output: "1 failed\nexpected 19".into(),
        };
        let proof = ProofView {
            commit: "ba4fad013b59".into(),
            finding: ProofFinding::Proven,
            summary: "Proven.".into(),
            output: Some("expected 20".into()),
            old_tests: Some(old_tests),
        };
        assert_eq!(marks(Some(&proof)), ", proven, changes old tests");
        assert_eq!(describe(&proof), "It changes tax.test.js.\nProven.");
        assert_eq!(
            sections(&proof),
            ["The old tests on its code\n  1 failed\n  expected 19", "Its tests without the change\n  expected 20"]
        );
    }
}
