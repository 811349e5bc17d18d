//! The store's queries.

mod board;
mod channel;
mod content;
mod installation;
mod router;
mod search;
mod search_index;
mod source;
mod ticket;
