-- The panel finds the Tickets that a message has reached, and counts the verdicts of a range of time.
-- A reference can be too long for a B-tree.
CREATE INDEX ref_edge_to ON ref_edge USING hash (to_ref);
CREATE INDEX decision_time ON semantic_decision (created_at, verdict);

-- `spending` without the Tickets, so that a total costs as much as it has days. No project is the empty text.
CREATE TABLE spending_sum (
  day bigint, project utf8, model utf8,
  input bigint NOT NULL, output bigint NOT NULL, cache_read bigint NOT NULL, PRIMARY KEY (day, project, model));
INSERT INTO spending_sum
SELECT day, coalesce(project, ''), model, sum(input), sum(output), sum(cache_read) FROM spending GROUP BY 1, 2, 3;
CREATE FUNCTION sum_spending() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO concierge.spending_sum AS total
  VALUES (NEW.day, coalesce(NEW.project, ''), NEW.model, NEW.input - coalesce(OLD.input, 0),
    NEW.output - coalesce(OLD.output, 0), NEW.cache_read - coalesce(OLD.cache_read, 0))
  ON CONFLICT (day, project, model) DO UPDATE SET input = total.input + excluded.input,
    output = total.output + excluded.output, cache_read = total.cache_read + excluded.cache_read;
  RETURN NULL;
END $$;
CREATE TRIGGER summed AFTER INSERT OR UPDATE ON spending FOR EACH ROW EXECUTE FUNCTION sum_spending();
