//! Work from outside: the gate, the assessor, and the replies.

pub mod assessment;
pub mod audience;
pub mod bulletin;
pub mod cases;
pub mod delivery;
pub mod details;
pub mod gate;
pub mod instance;
pub mod muting;
pub mod pull_request_end;
pub mod replacement;
pub mod shown;
pub mod skipped;
pub mod status;
pub mod storm;
pub mod to_ticket;
pub mod withdrawal;
