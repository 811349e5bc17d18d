//! What the core asks of the outside. Each adapter implements some of these traits.

pub mod assessor;
pub mod checks;
pub mod clock;
pub mod clones;
pub mod conversation;
pub mod forge;
pub mod gathering;
pub mod landings;
pub mod links;
pub mod listener;
pub mod model;
pub mod notifier;
pub mod previews;
pub mod project_folders;
pub mod remotes;
pub mod repositories;
pub mod sandbox;
pub mod secrets;
pub mod sessions;
pub mod shell;
pub mod source_kind;
pub mod workspace;
