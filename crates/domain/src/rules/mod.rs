//! Plain functions over values. A rule that changes something adds its writes and effects to a `Draft`.

pub mod artefact;
pub mod attention;
pub mod brief;
pub mod excerpt;
pub mod filing;
pub mod follow_up;
pub mod lifecycle;
pub mod mail;
pub mod notice;
pub mod report;
pub mod retry;
pub mod routing;
pub mod worker;
