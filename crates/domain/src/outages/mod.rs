//! A call has failed. A trial decides whether the service is away for all, or the failure is one Ticket's own.

mod cases;
pub mod incident;
pub mod waiting;
