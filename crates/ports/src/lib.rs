//! The traits between the core and the outside, and the plain records that cross them.

mod assessment;
mod board;
mod change;
mod channel;
mod content;
mod effect;
mod host;
mod ids;
mod inbound;
pub mod json;
mod kind;
mod model;
mod panel;
mod panel_views;
mod project;
mod refusal;
mod report;
mod router;
pub mod rows;
mod sessions;
mod settings;
mod shell;
mod source;
mod source_views;
mod standing;
mod store;
mod ticket;
mod time;
mod trigger;
mod views;
mod watch;
mod workspace;

pub use assessment::*;
pub use board::*;
pub use change::*;
pub use channel::*;
pub use content::*;
pub use effect::*;
pub use host::*;
pub use ids::*;
pub use inbound::*;
pub use kind::*;
pub use model::*;
pub use panel::*;
pub use panel_views::*;
pub use project::*;
pub use refusal::*;
pub use report::*;
pub use router::*;
pub use sessions::*;
pub use settings::*;
pub use shell::*;
pub use source::*;
pub use source_views::*;
pub use standing::*;
pub use store::*;
pub use ticket::*;
pub use time::*;
pub use trigger::*;
pub use views::*;
pub use watch::*;
pub use workspace::*;

/// Declares an enum whose variants are stored, parsed and shown as fixed English codes.
macro_rules! codes {
    ($case:literal, $(#[$meta:meta])* pub enum $name:ident { $($body:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
        #[serde(rename_all = $case)]
        #[strum(serialize_all = $case, ascii_case_insensitive)]
        $(#[$meta])*
        pub enum $name { $($body)* }
    };
}
pub(crate) use codes;
