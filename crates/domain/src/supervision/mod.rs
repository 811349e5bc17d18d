//! Whether running work advances, what it spends, and whether the provider answers.

pub mod budget;
pub mod cases;
pub mod lost_worker;
pub mod turn_end;
pub mod watchdog;
pub mod wording;
