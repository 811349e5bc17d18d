//! Work on a repository: the clone, the check, the branch and the pull request.

pub mod base;
pub mod cases;
pub mod check_queue;
pub mod ci_files;
pub mod ci_hold;
pub mod claim_outcome;
pub mod contraband;
pub mod description;
pub mod keys;
pub mod lineage;
pub mod memory;
pub mod offer;
pub mod project;
pub mod proof_plan;
pub mod reach;
pub mod red_base;
pub mod refusal;
pub mod revert;
pub mod rewritten_base;
pub mod test_files;
pub mod trust;
pub mod verification;
pub mod whole_goal;
