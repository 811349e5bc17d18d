//! Making commits in the project's repository, outside the sandbox.

pub mod committer;
mod signer;
