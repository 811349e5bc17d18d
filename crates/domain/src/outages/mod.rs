//! Failed calls to a service. A trial decides whether the service is down for all, or the failure is one Ticket's own.

mod cases;
pub mod incident;
pub mod waiting;
