-- The tables and columns of the SQLite store. `seq` stands for its rowid, the order of insertion.

-- Ordered by its bytes, whatever the server's locale. See `sql::escape` for how it holds a NUL.
CREATE DOMAIN utf8 AS text COLLATE "C";

CREATE TABLE schema_version (version bigint NOT NULL);

CREATE TABLE ticket (
  seq bigint GENERATED ALWAYS AS IDENTITY, id utf8 PRIMARY KEY, revision bigint NOT NULL, title utf8 NOT NULL,
  thread_key utf8 NOT NULL, router_session utf8, intent utf8 NOT NULL, origin utf8 NOT NULL, source_origin utf8,
  leads utf8, reopened_from utf8, created_at bigint NOT NULL, status utf8 NOT NULL, session_id utf8,
  updated_at bigint NOT NULL, started_at bigint, ended_at bigint, rounds bigint NOT NULL, last_report utf8,
  last_report_state utf8, failure utf8, blocked_retries bigint NOT NULL, nudged_at bigint, holds utf8 NOT NULL,
  priority bigint NOT NULL, wake_at bigint, host utf8, needs utf8, test boolean NOT NULL, state utf8 NOT NULL,
  -- Copies from `state` and `last_report`, which the server cannot read as JSON if they hold a NUL.
  project utf8, summary utf8,
  needy boolean GENERATED ALWAYS AS (needs IS NOT NULL) STORED,
  touched_at bigint GENERATED ALWAYS AS (greatest(updated_at, ended_at)) STORED);
CREATE INDEX ticket_status ON ticket (status, created_at, seq);
CREATE INDEX ticket_created ON ticket (created_at, seq);
CREATE INDEX ticket_thread ON ticket (thread_key);
CREATE INDEX ticket_open ON ticket (created_at, seq) WHERE status IN ('queued', 'running');
CREATE INDEX ticket_closed ON ticket (ended_at NULLS FIRST, seq) WHERE status NOT IN ('queued', 'running');
CREATE INDEX ticket_ready ON ticket (priority, created_at, seq) WHERE status = 'queued' AND holds = '[]';
CREATE INDEX ticket_held ON ticket (created_at, seq) WHERE status = 'queued' AND holds <> '[]';
CREATE INDEX ticket_bound ON ticket (host, created_at, seq) WHERE status IN ('queued', 'running') AND host IS NOT NULL;
CREATE INDEX ticket_waking ON ticket (wake_at, seq) WHERE wake_at IS NOT NULL;
CREATE INDEX ticket_needy ON ticket (created_at, seq) WHERE needs IS NOT NULL;
CREATE INDEX ticket_unadopted ON ticket (revision) WHERE revision = 0;

-- A key can be a URL that is too long for a B-tree.
CREATE TABLE artefact (key utf8 NOT NULL, ticket_id utf8 NOT NULL);
CREATE INDEX artefact_key ON artefact USING hash (key);
CREATE INDEX artefact_ticket ON artefact (ticket_id);

CREATE TABLE subscription (
  seq bigint GENERATED ALWAYS AS IDENTITY, ticket_id utf8, thread_key utf8, origin utf8 NOT NULL,
  created_at bigint NOT NULL, PRIMARY KEY (ticket_id, thread_key));
CREATE INDEX subscription_thread ON subscription (thread_key, seq);

CREATE TABLE slot (
  seq bigint GENERATED ALWAYS AS IDENTITY, ticket_id utf8 PRIMARY KEY, host utf8 NOT NULL, round bigint NOT NULL);

CREATE TABLE message (
  seq bigint GENERATED ALWAYS AS IDENTITY, id utf8 PRIMARY KEY, ticket_id utf8 NOT NULL, role utf8 NOT NULL, text utf8,
  blob_id utf8, request_id utf8, created_at bigint NOT NULL);
CREATE INDEX message_ticket ON message (ticket_id, created_at, seq);

CREATE TABLE blob (
  id utf8 PRIMARY KEY, content utf8 NOT NULL, summary utf8 NOT NULL, bytes bigint NOT NULL, created_at bigint NOT NULL);

CREATE TABLE report (ticket_id utf8, number bigint, body utf8 NOT NULL, PRIMARY KEY (ticket_id, number));

CREATE TABLE ref_edge (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, from_ref utf8 NOT NULL, to_ref utf8 NOT NULL, kind utf8 NOT NULL,
  created_at bigint NOT NULL);
-- Two references together can be too long for a B-tree.
CREATE UNIQUE INDEX ref_edge_pair ON ref_edge (from_ref, hashtextextended(to_ref, 0), kind);

CREATE TABLE route_log (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, at bigint NOT NULL, kind utf8 NOT NULL, ticket_id utf8,
  detail utf8);
CREATE INDEX route_log_ticket ON route_log (ticket_id, id) WHERE ticket_id IS NOT NULL;

CREATE TABLE router (
  host utf8, session utf8, revision bigint NOT NULL, owes_answer boolean NOT NULL, state utf8 NOT NULL,
  PRIMARY KEY (host, session));
CREATE INDEX router_owing ON router (host, session) WHERE owes_answer;

CREATE TABLE ask_memo (
  host utf8, session utf8, digest utf8, ticket_id utf8 NOT NULL, at bigint NOT NULL,
  PRIMARY KEY (host, session, digest));
CREATE INDEX ask_memo_age ON ask_memo (host, session, at);

-- A notice that was taken loses its body and keeps its key.
CREATE TABLE notice (
  seq bigint GENERATED ALWAYS AS IDENTITY, host utf8, session utf8, key utf8, producer utf8 NOT NULL, ticket_id utf8,
  body utf8, created_at bigint NOT NULL, PRIMARY KEY (host, session, key));
CREATE INDEX notice_waiting ON notice (host, session, seq) WHERE body IS NOT NULL AND producer <> 'progress';
CREATE INDEX notice_progress ON notice (host, session, seq) WHERE body IS NOT NULL AND producer = 'progress';
CREATE INDEX notice_ticket ON notice (ticket_id) WHERE body IS NOT NULL AND producer = 'progress';

CREATE TABLE effect (
  seq bigint GENERATED ALWAYS AS IDENTITY, id utf8 PRIMARY KEY, host utf8 NOT NULL, lane utf8 NOT NULL,
  action utf8 NOT NULL, attempts bigint NOT NULL, due_at bigint NOT NULL, last_error utf8, created_at bigint NOT NULL);
CREATE INDEX effect_lane ON effect (host, lane, seq);

CREATE TABLE host (id utf8 PRIMARY KEY, revision bigint NOT NULL, state utf8 NOT NULL);

CREATE TABLE standing (id bigint PRIMARY KEY CHECK (id = 1), revision bigint NOT NULL, state utf8 NOT NULL);
INSERT INTO standing VALUES (1, 0, '{}');

CREATE TABLE daily_spend (
  day bigint PRIMARY KEY, input bigint NOT NULL, output bigint NOT NULL, cache_read bigint NOT NULL);

CREATE TABLE alert (
  seq bigint GENERATED ALWAYS AS IDENTITY, id utf8 PRIMARY KEY, why utf8 NOT NULL, detail utf8 NOT NULL,
  raised_at bigint NOT NULL);
CREATE INDEX alert_raised ON alert (raised_at, seq);

CREATE TABLE tally (host utf8, name utf8, count bigint NOT NULL, PRIMARY KEY (host, name));

CREATE TABLE kv (key utf8 PRIMARY KEY, value utf8 NOT NULL);

CREATE TABLE source (
  id utf8 PRIMARY KEY, revision bigint NOT NULL, kind utf8 NOT NULL, enabled boolean NOT NULL, config utf8 NOT NULL,
  bot_id utf8, token_fingerprint utf8, since bigint NOT NULL, updated_at bigint NOT NULL, cursor utf8, health utf8,
  health_at bigint, polling utf8 NOT NULL DEFAULT '{}');

CREATE TABLE trigger_event (
  seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE, id utf8 PRIMARY KEY, source utf8 NOT NULL, thread_key utf8 NOT NULL,
  actor utf8, human boolean NOT NULL, addressed utf8, text utf8, meta utf8, channel utf8, url utf8,
  disposition utf8 NOT NULL, reason utf8, at bigint NOT NULL, created_at bigint NOT NULL);
CREATE INDEX trigger_thread ON trigger_event (thread_key, created_at, seq) WHERE disposition = 'stored';
CREATE INDEX trigger_source ON trigger_event (source, created_at, seq);
CREATE INDEX trigger_disposition ON trigger_event (disposition, source, created_at, seq);
CREATE INDEX trigger_latest ON trigger_event (disposition, seq);

CREATE TABLE thread (key utf8 PRIMARY KEY, revision bigint NOT NULL, watched boolean NOT NULL, state utf8 NOT NULL);
CREATE INDEX thread_watched ON thread (key) WHERE watched;

CREATE TABLE thread_closure (
  thread_key utf8 PRIMARY KEY, outcome utf8 NOT NULL, at bigint NOT NULL, created_at bigint NOT NULL);

CREATE TABLE semantic_decision (
  seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE, id utf8 PRIMARY KEY, revision bigint NOT NULL,
  trigger_id utf8 NOT NULL UNIQUE, source utf8 NOT NULL, thread_key utf8 NOT NULL, state utf8 NOT NULL, verdict utf8,
  reason utf8, policy_rev bigint, gate_strength utf8 NOT NULL DEFAULT 'inferred', context utf8,
  background utf8 NOT NULL, deferrals bigint NOT NULL, next_at bigint, created_at bigint NOT NULL,
  updated_at bigint NOT NULL);
CREATE INDEX decision_due ON semantic_decision (next_at NULLS FIRST, seq) WHERE state = 'pending' AND revision > 0;

CREATE TABLE policy_version (
  revision bigint PRIMARY KEY, text utf8 NOT NULL, origin utf8 NOT NULL, created_at bigint NOT NULL);

CREATE TABLE channel_message (
  seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE, id utf8 PRIMARY KEY, revision bigint NOT NULL DEFAULT 0,
  ticket_id utf8 NOT NULL, channel utf8 NOT NULL, thread utf8 NOT NULL, address utf8 NOT NULL, text utf8 NOT NULL,
  state utf8 NOT NULL DEFAULT 'pending', attempts bigint NOT NULL DEFAULT 0, next_at bigint NOT NULL, reason utf8,
  created_at bigint NOT NULL, updated_at bigint NOT NULL, dismissed boolean NOT NULL DEFAULT false);
CREATE INDEX channel_state ON channel_message (state, seq) WHERE NOT dismissed;
CREATE INDEX channel_due ON channel_message (channel, next_at, seq) WHERE state = 'pending';
CREATE INDEX channel_thread ON channel_message (channel, thread, seq) WHERE state = 'pending';

-- For the panel: each class of Ticket in the order of each moment.
CREATE INDEX ticket_by_created_at ON ticket (test, status, needy, created_at, seq);
CREATE INDEX ticket_by_touched_at ON ticket (test, status, needy, touched_at, seq);
CREATE INDEX ticket_by_ended_at ON ticket (test, status, needy, ended_at, seq) WHERE ended_at IS NOT NULL;

-- How many of each class there are, ever and by the quarter of an hour: the sum over the parts. A transaction writes to
-- the first part that no other is using, so none waits for another.
CREATE TABLE census (
  moment utf8, quarter bigint, test boolean, status utf8, needy boolean, part integer, count bigint NOT NULL,
  PRIMARY KEY (moment, quarter, test, status, needy, part));
CREATE INDEX census_emptied ON census (part) WHERE count = 0;

CREATE FUNCTION count_tickets() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  own integer := 0;
  earlier ticket[];
BEGIN
  WHILE NOT pg_try_advisory_xact_lock(hashtext('census'), own) LOOP own := own + 1; END LOOP;
  IF TG_OP = 'UPDATE' THEN earlier := ARRAY(SELECT ROW(old_rows.*)::ticket FROM old_rows); END IF;
  INSERT INTO census SELECT moment, at / 900000, test, status, needy, own, sum(step)
  FROM (SELECT 1 AS step, * FROM new_rows UNION ALL SELECT -1, * FROM unnest(earlier)) changed, LATERAL (
    VALUES ('ever', 0), ('created_at', created_at), ('touched_at', touched_at), ('ended_at', ended_at)) m (moment, at)
  WHERE at IS NOT NULL GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0
  ON CONFLICT ON CONSTRAINT census_pkey DO UPDATE SET count = census.count + excluded.count;
  IF FOUND THEN DELETE FROM census WHERE part = own AND count = 0; END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER inserted AFTER INSERT ON ticket REFERENCING NEW TABLE new_rows EXECUTE FUNCTION count_tickets();
CREATE TRIGGER updated AFTER UPDATE ON ticket REFERENCING OLD TABLE old_rows NEW TABLE new_rows
  EXECUTE FUNCTION count_tickets();
