-- The panel finds the Tickets that a message has reached, and counts the verdicts of a range of time.
-- A reference can be too long for a B-tree.
CREATE INDEX ref_edge_to ON ref_edge USING hash (to_ref);
CREATE INDEX decision_time ON semantic_decision (created_at, verdict);
