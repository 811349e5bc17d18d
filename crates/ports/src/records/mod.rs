//! The plain data that the core decides over and a store keeps.

pub mod address;
pub mod assessment;
pub mod attachment;
pub mod channel;
pub mod checkout;
pub mod ci;
pub mod content;
pub mod destination;
pub mod host;
pub mod ids;
pub mod incident;
pub mod installation;
pub mod landing;
pub mod money;
pub mod report;
pub mod result;
pub mod review;
pub mod router;
pub mod schedule;
pub mod settings;
pub mod source;
pub mod ticket;
pub mod time;
pub mod tokens;
pub mod trigger;
pub mod watch;
