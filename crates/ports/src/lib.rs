//! The traits between the core and the outside, and the plain records that cross them.

pub mod backoff;
pub mod inbound;
pub mod json;
pub mod limits;
pub mod outbound;
pub mod records;
pub mod store;
pub mod text;
pub mod why;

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
