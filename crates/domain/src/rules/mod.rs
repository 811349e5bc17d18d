//! Plain functions over values. A rule that changes something adds its writes and effects to a `Draft`.

pub mod artefact;
pub mod attention;
pub mod brief;
pub mod budget;
pub mod control;
pub mod excerpt;
pub mod filing;
pub mod follow_up;
pub mod handover;
pub mod holds;
pub mod lifecycle;
pub mod mail;
pub mod notice;
pub mod outage;
pub mod report;
pub mod rescue;
pub mod retry;
pub mod routing;
pub mod turn;
pub mod watchdog;
pub mod worker;
