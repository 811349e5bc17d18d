-- The panel finds the Tickets that a message has reached, and counts the verdicts of a range of time.
CREATE INDEX ref_edge_to ON ref_edge (to_ref);
CREATE INDEX decision_time ON semantic_decision (created_at, verdict);

-- `spending` without the Tickets, so that a total costs as much as it has days. No project is the empty text.
CREATE TABLE spending_sum (
  day INTEGER NOT NULL, project TEXT NOT NULL, model TEXT NOT NULL,
  input INTEGER NOT NULL, output INTEGER NOT NULL, cache_read INTEGER NOT NULL,
  PRIMARY KEY (day, project, model)) WITHOUT ROWID;
INSERT INTO spending_sum
SELECT day, coalesce(project, ''), model, sum(input), sum(output), sum(cache_read) FROM spending GROUP BY 1, 2, 3;
CREATE TRIGGER spending_inserted AFTER INSERT ON spending BEGIN
  INSERT INTO spending_sum VALUES (new.day, coalesce(new.project, ''), new.model, new.input, new.output, new.cache_read)
  ON CONFLICT DO UPDATE
  SET input = input + new.input, output = output + new.output, cache_read = cache_read + new.cache_read;
END;
CREATE TRIGGER spending_updated AFTER UPDATE ON spending BEGIN
  UPDATE spending_sum SET input = input + new.input - old.input, output = output + new.output - old.output,
    cache_read = cache_read + new.cache_read - old.cache_read
  WHERE (day, project, model) = (new.day, coalesce(new.project, ''), new.model);
END;

-- A search looks into every segment of the index, so they are merged as early as FTS5 allows.
INSERT INTO search_gram (search_gram, rank) VALUES ('automerge', 2);
