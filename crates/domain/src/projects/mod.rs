//! Work on a repository: the clone, the check, the branch and the pull request.

pub mod base;
pub mod cases;
pub mod lineage;
pub mod project;
pub mod verification;
