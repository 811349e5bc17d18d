//! The real core and the real store, in a world whose clock, Sessions and directories are under a test's control.
#![allow(clippy::unwrap_used, clippy::expect_used, reason = "this crate is test code")]

mod canaries;
mod clock;
mod directories;
mod kind;
mod model;
mod outside;
mod postgres;
mod project_folders;
mod repositories;
pub mod sample;
mod schedules;
mod sessions;
mod sources;
mod world;

pub use canaries::FakeCanaries;
pub use clock::{SeededEntropy, VirtualClock};
pub use directories::{FakeDirectories, PNG};
pub use kind::{FakeKind, FarSide, POLL_INTERVAL, TEXT_LIMIT};
pub use model::FakeModel;
pub use outside::FakeOutside;
pub use postgres::open_postgres;
pub use repositories::FakeRepositories;
pub use repositories::landings::{FakeBase, is_candidate, is_revert};
pub use repositories::previews::FakePreviews;
pub use schedules::{new_schedule, schedule_order};
pub use sessions::{FakeSession, FakeSessions, worker_session};
pub use sources::{TOKEN, mention, new_source, remark};
pub use world::{ROUTER, World, session, unattended, unbatched, worker};
