-- A row of the JavaScript plugin keeps revision 0 until the domain has adopted it.
ALTER TABLE ticket ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ticket ADD COLUMN holds TEXT NOT NULL DEFAULT '[]';
ALTER TABLE ticket ADD COLUMN priority INTEGER NOT NULL DEFAULT 1;
ALTER TABLE ticket ADD COLUMN wake_at INTEGER;
ALTER TABLE ticket ADD COLUMN host TEXT;
ALTER TABLE ticket ADD COLUMN needs TEXT;
ALTER TABLE ticket ADD COLUMN test INTEGER NOT NULL DEFAULT 0;
ALTER TABLE ticket ADD COLUMN state TEXT NOT NULL DEFAULT '{}';

CREATE INDEX ticket_created ON ticket (created_at);
CREATE INDEX ticket_thread ON ticket (thread_key);
CREATE INDEX ticket_open ON ticket (created_at) WHERE status IN ('queued', 'running');
CREATE INDEX ticket_closed ON ticket (ended_at) WHERE status NOT IN ('queued', 'running');
CREATE INDEX ticket_ready ON ticket (priority, created_at) WHERE status = 'queued' AND holds = '[]';
CREATE INDEX ticket_held ON ticket (created_at) WHERE status = 'queued' AND holds <> '[]';
CREATE INDEX ticket_waking ON ticket (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX ticket_needy ON ticket (created_at) WHERE needs IS NOT NULL;
CREATE INDEX ticket_unadopted ON ticket (revision) WHERE revision = 0;
CREATE INDEX route_log_ticket ON route_log (ticket_id) WHERE ticket_id IS NOT NULL;
CREATE INDEX ref_edge_pair ON ref_edge (from_ref, to_ref);

CREATE TABLE artefact (key TEXT NOT NULL, ticket_id TEXT NOT NULL, PRIMARY KEY (key, ticket_id)) WITHOUT ROWID;
CREATE INDEX artefact_ticket ON artefact (ticket_id);

CREATE TABLE slot (ticket_id TEXT PRIMARY KEY, host TEXT NOT NULL, round INTEGER NOT NULL);

CREATE TABLE report (
  ticket_id TEXT NOT NULL, number INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (ticket_id, number));

CREATE TABLE router (
  host TEXT NOT NULL, session TEXT NOT NULL, revision INTEGER NOT NULL, owes_answer INTEGER NOT NULL,
  state TEXT NOT NULL, PRIMARY KEY (host, session));
CREATE INDEX router_owing ON router (host, session) WHERE owes_answer;

CREATE TABLE ask_memo (
  host TEXT NOT NULL, session TEXT NOT NULL, digest TEXT NOT NULL, ticket_id TEXT NOT NULL, at INTEGER NOT NULL,
  PRIMARY KEY (host, session, digest)) WITHOUT ROWID;
CREATE INDEX ask_memo_age ON ask_memo (host, session, at);

-- A notice that was taken loses its body and keeps its key.
CREATE TABLE notice (
  seq INTEGER PRIMARY KEY, host TEXT NOT NULL, session TEXT NOT NULL, key TEXT NOT NULL, producer TEXT NOT NULL,
  ticket_id TEXT, body TEXT, created_at INTEGER NOT NULL, UNIQUE (host, session, key));
CREATE INDEX notice_waiting ON notice (host, session) WHERE body IS NOT NULL AND producer <> 'progress';
CREATE INDEX notice_progress ON notice (host, session) WHERE body IS NOT NULL AND producer = 'progress';
CREATE INDEX notice_ticket ON notice (ticket_id) WHERE body IS NOT NULL AND producer = 'progress';

CREATE TABLE effect (
  seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, host TEXT NOT NULL, lane TEXT NOT NULL, action TEXT NOT NULL,
  attempts INTEGER NOT NULL, due_at INTEGER NOT NULL, last_error TEXT, created_at INTEGER NOT NULL);
CREATE INDEX effect_lane ON effect (host, lane);

CREATE TABLE standing (id INTEGER PRIMARY KEY CHECK (id = 1), revision INTEGER NOT NULL, state TEXT NOT NULL);
INSERT INTO standing VALUES (1, 0, '{}');

CREATE TABLE daily_spend (
  day INTEGER PRIMARY KEY, input INTEGER NOT NULL, output INTEGER NOT NULL, cache_read INTEGER NOT NULL);

CREATE TABLE alert (id TEXT PRIMARY KEY, why TEXT NOT NULL, detail TEXT NOT NULL, raised_at INTEGER NOT NULL);
CREATE INDEX alert_raised ON alert (raised_at);

CREATE TABLE tally (host TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (host, name)) WITHOUT ROWID;

ALTER TABLE source ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE source ADD COLUMN since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE source ADD COLUMN polling TEXT NOT NULL DEFAULT '{}';

CREATE INDEX trigger_disposition ON trigger_event (disposition, source, created_at);

CREATE TABLE thread (
  key TEXT PRIMARY KEY, revision INTEGER NOT NULL, watched INTEGER NOT NULL, state TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX thread_watched ON thread (key) WHERE watched;

ALTER TABLE semantic_decision ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE semantic_decision ADD COLUMN background TEXT NOT NULL DEFAULT '[]';
CREATE INDEX decision_due ON semantic_decision (next_at) WHERE state = 'pending' AND revision > 0;

ALTER TABLE channel_message ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE channel_message ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX channel_state ON channel_message (state) WHERE NOT dismissed;
CREATE INDEX channel_due ON channel_message (channel, next_at) WHERE state = 'pending';
CREATE INDEX channel_thread ON channel_message (channel, thread) WHERE state = 'pending';

CREATE TABLE host (id TEXT PRIMARY KEY, revision INTEGER NOT NULL, state TEXT NOT NULL);
CREATE INDEX ticket_bound ON ticket (host, created_at) WHERE status IN ('queued', 'running') AND host IS NOT NULL;
-- For the panel: each class of Ticket in the order of each moment.
ALTER TABLE ticket ADD COLUMN needy INTEGER AS (needs IS NOT NULL);
ALTER TABLE ticket ADD COLUMN touched_at INTEGER AS (max(updated_at, coalesce(ended_at, updated_at)));
CREATE INDEX ticket_by_created_at ON ticket (test, status, needy, created_at);
CREATE INDEX ticket_by_touched_at ON ticket (test, status, needy, touched_at);
CREATE INDEX ticket_by_ended_at ON ticket (test, status, needy, ended_at) WHERE ended_at IS NOT NULL;

-- How many of each class there are, ever and by the quarter of an hour. Every time zone's midnight begins a quarter.
CREATE TABLE census (
  moment TEXT NOT NULL, quarter INTEGER NOT NULL, test INTEGER NOT NULL, status TEXT NOT NULL, needy INTEGER NOT NULL,
  count INTEGER NOT NULL, PRIMARY KEY (moment, quarter, test, status, needy)) WITHOUT ROWID;
CREATE TRIGGER census_emptied AFTER UPDATE ON census WHEN new.count = 0 BEGIN
  DELETE FROM census
  WHERE (moment, quarter, test, status, needy) = (new.moment, new.quarter, new.test, new.status, new.needy);
END;

-- SQLite has no procedures, so inserting into this view counts one Ticket in or out.
CREATE VIEW census_entry (step, test, status, needy, created_at, touched_at, ended_at) AS SELECT 0, 0, 0, 0, 0, 0, 0;
CREATE TRIGGER census_entered INSTEAD OF INSERT ON census_entry BEGIN
  INSERT INTO census SELECT column1, CAST(column2 AS INTEGER) / 900000, new.test, new.status, new.needy, new.step
  FROM (VALUES ('ever', 0), ('created_at', new.created_at), ('touched_at', new.touched_at), ('ended_at', new.ended_at))
  WHERE column2 IS NOT NULL ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
INSERT INTO census_entry SELECT 1, test, status, needy, created_at, touched_at, ended_at FROM ticket;
CREATE TRIGGER ticket_inserted AFTER INSERT ON ticket BEGIN
  INSERT INTO census_entry VALUES (1, new.test, new.status, new.needy, new.created_at, new.touched_at, new.ended_at);
END;
CREATE TRIGGER ticket_updated AFTER UPDATE ON ticket
WHEN (old.test, old.status, old.needy, old.created_at, old.touched_at / 900000, old.ended_at)
  IS NOT (new.test, new.status, new.needy, new.created_at, new.touched_at / 900000, new.ended_at) BEGIN
  INSERT INTO census_entry VALUES (1, new.test, new.status, new.needy, new.created_at, new.touched_at, new.ended_at);
  INSERT INTO census_entry VALUES (-1, old.test, old.status, old.needy, old.created_at, old.touched_at, old.ended_at);
END;
