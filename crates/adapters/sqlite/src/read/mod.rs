//! The store's queries. Where a partial index keeps a query cheap, it is named, so that losing it is an error.

mod content;
mod outbox;
mod router;
mod standing;
mod ticket;
