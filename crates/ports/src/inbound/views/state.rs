//! How a Ticket stands. The domain derives this once, and the Router's list, the command line and the panel all show it.

use crate::codes;

codes! { "snake_case",
    pub enum State {
        /// It waits for a slot and for nothing else.
        Queued,
        Held,
        /// Its clone is being made or set up.
        Preparing,
        Working,
        /// A goal's planner is at work.
        Planning,
        /// A goal's plan waits for approval.
        PlanReady,
        /// A goal's steps are under way.
        InSteps,
        Checking,
        Reviewing,
        /// Its branch is being pushed, or its pull request opened.
        Publishing,
        /// Its result waits for `land` or `discard`.
        ReadyToLand,
        /// Its result was sent back, and another Ticket is making the next revision.
        BeingRevised,
        /// A later Ticket has the newest revision of its result.
        Revised,
        Landing,
        Landed,
        Reverted,
        Discarded,
        /// It is done, and has nothing to land.
        Done,
        Failed,
        Cancelled,
    }
}

codes! { "snake_case",
    pub enum CheckState {
        Passed,
        Failed,
        /// It has not run yet, or is running.
        Waiting,
        /// The project has none.
        None,
        /// The Ticket ended with nothing to check.
        NotRun,
    }
}
