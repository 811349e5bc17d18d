//! The store's queries. Where a partial index keeps a query cheap, it is named, so that losing it is an error.

mod board;
mod census;
mod channel;
mod content;
mod decision;
mod installation;
mod outbox;
mod router;
mod search;
mod source;
mod ticket;
