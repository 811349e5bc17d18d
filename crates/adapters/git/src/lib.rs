//! Git: the Tickets' clones, the check trees, pushing to remotes, and landing results.

mod after_setup;
mod base;
mod borrowed;
mod caches;
mod changes;
mod checks;
mod chunks;
mod clones;
mod commands;
mod commits;
pub mod copied_files;
mod export;
mod forks;
mod git;
mod history;
mod landing;
mod lfs;
mod port_ranges;
mod preflight;
mod protection;
mod remotes;
mod repositories;
mod sandboxed;
mod scratch;
mod scratch_index;
mod screening;
mod source_repository;
mod stopped;
mod tree_merge;
mod undeliverable;
mod unsaved_work;
mod working_copy;
mod worktree;

pub use preflight::{Problem, base_of, git_version, problems};
pub use repositories::Repositories;
