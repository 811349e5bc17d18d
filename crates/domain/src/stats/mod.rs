//! What the work is worth: how results have ended, what they have cost, and how long they took.

mod cases;
mod family;
mod figures;
mod period;
mod recap;
mod settled;
