//! Which runs a result's proof needs, and what is known without any.

use concierge_ports::outbound::checks::Edit;
use concierge_ports::records::ids::CommitId;
use concierge_ports::records::proof::{OldTests, Proof, ProofFinding};
use concierge_ports::why;

use crate::projects::test_files::{self, FileKind};

/// How many files a proof names in each list.
const NAMED: usize = 100;

#[derive(Default)]
pub struct ProofPlan {
    /// A commit with the files that the change begins from.
    pub start: CommitId,
    /// Every test file that the result touches.
    pub tests: Vec<String>,
    has_code: bool,
    has_new_tests: bool,
    /// The test files whose change may have weakened the base's tests. Even an added line can turn a test off.
    old_tests: Vec<String>,
    /// The source files whose own tests have changed.
    inline: Vec<String>,
    /// Those of them whose tests have lost lines or may be turned off.
    weakened: Vec<String>,
}

impl ProofPlan {
    pub fn new(start: CommitId) -> Self {
        Self { start, ..Self::default() }
    }

    pub fn add_file(&mut self, path: &str, kind: FileKind, edit: Edit) {
        self.has_code |= kind == FileKind::Code;
        if kind == FileKind::Test {
            self.tests.push(path.into());
            self.has_new_tests |= edit != Edit::Deleted;
            if edit != Edit::Added || test_files::steers_other_tests(path) {
                self.old_tests.push(path.into());
            }
        }
    }

    /// Adds a source file that may have tests of its own, with its text before and after.
    pub fn add_source(&mut self, path: &str, before: &str, after: &str) {
        let (had_code, old_tests) = test_files::inline_tests(path, before);
        let (has_code, new_tests) = test_files::inline_tests(path, after);
        // Code may follow the first test, so a file that has any code counts as a change of code.
        self.has_code |= old_tests == new_tests || had_code || has_code;
        if old_tests != new_tests {
            self.inline.push(path.into());
        }
        if test_files::may_be_weakened(&old_tests, &new_tests) {
            self.weakened.push(path.into());
        }
    }

    /// The finding, as far as it needs no run. It is `Pending` if the base has to run with the result's tests.
    pub fn finding(&self) -> ProofFinding {
        match self {
            Self { has_code: false, .. } => ProofFinding::NotNeeded,
            Self { inline, .. } if !inline.is_empty() => ProofFinding::Unseen,
            Self { has_new_tests: false, .. } => ProofFinding::NoTests,
            _ => ProofFinding::Pending,
        }
    }

    /// Whether the result's code has to run with the base's tests.
    pub fn runs_old_tests(&self) -> bool {
        self.has_code && !self.old_tests.is_empty()
    }

    /// The proof before any run. Its finding is `Pending` if it needs one.
    pub fn first_proof(&self, commit: &CommitId) -> Proof {
        let finding = if self.runs_old_tests() { ProofFinding::Pending } else { self.finding() };
        let old_tests = (self.has_code && !self.weakened.is_empty()).then(|| OldTests {
            files: first(self.weakened.iter()),
            have_failed: false,
            output: why::old_tests_inline(),
        });
        Proof { commit: commit.clone(), finding, output: None, unseen: first(self.inline.iter()), old_tests }
    }

    /// Every file in which the old tests may have been weakened.
    pub fn suspects(&self) -> Vec<String> {
        first(self.old_tests.iter().chain(&self.weakened))
    }
}

fn first<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    paths.take(NAMED).cloned().collect()
}
