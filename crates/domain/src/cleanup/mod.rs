//! Removing what ended Tickets leave behind: directories, branches and Sessions.

mod cases;
mod relations;
