//! Making commits in the project's repository, outside the sandbox.

pub mod committer;
pub mod listing;
mod signer;
pub mod signing;
pub mod stand_in;
