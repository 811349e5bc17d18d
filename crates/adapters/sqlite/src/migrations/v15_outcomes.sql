-- The panel finds the Tickets that a message has reached, and counts the verdicts of a range of time.
CREATE INDEX ref_edge_to ON ref_edge (to_ref);
CREATE INDEX decision_time ON semantic_decision (created_at, verdict);
