//! The statements of `concierge gc`.

/// How many keys one transaction covers, so that the engine never waits long for its turn.
pub const BATCH: u64 = 5_000;

pub struct Sweep {
    pub table: &'static str,
    /// Which rows are old enough. `$1` is the time.
    pub condition: &'static str,
    /// The start of the statement that prunes them.
    pub action: &'static str,
}

/// Empties old filtered Triggers. The row and its id stay, so that a replay of the event is still recognised.
pub const FILTERED_TRIGGERS: Sweep = Sweep {
    table: "trigger_event",
    condition: "created_at <= $1 AND disposition = 'filtered' AND coalesce(reason, '') <> 'pruned'",
    action: "UPDATE trigger_event SET reason = 'pruned', thread_key = '', actor = NULL, text = NULL, meta = NULL,
        channel = NULL, url = NULL",
};

/// A Ticket keeps its whole log for as long as it is open, needs the operator, or has not been closed for that long.
pub const LOG_ROWS: Sweep = Sweep {
    table: "route_log",
    condition: "at <= $1 AND NOT EXISTS (SELECT 1 FROM ticket WHERE ticket.id = route_log.ticket_id
        AND (status IN ('queued', 'running') OR needs IS NOT NULL OR ended_at > $1))",
    action: "DELETE FROM route_log",
};
