-- The database of the JavaScript plugin at schema 5, as if it had stopped with one Ticket in each status.
PRAGMA journal_mode = WAL;

CREATE TABLE ticket (
  id TEXT PRIMARY KEY, title TEXT NOT NULL, status TEXT NOT NULL, thread_key TEXT NOT NULL, session_id TEXT,
  router_session TEXT, intent TEXT NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
  started_at INTEGER, ended_at INTEGER, rounds INTEGER NOT NULL DEFAULT 0, last_report TEXT, last_report_state TEXT,
  failure TEXT, origin TEXT NOT NULL DEFAULT 'router', source_origin TEXT, blocked_retries INTEGER NOT NULL DEFAULT 0,
  nudged_at INTEGER, leads TEXT, reopened_from TEXT);
CREATE TABLE message (
  id TEXT PRIMARY KEY, ticket_id TEXT NOT NULL, role TEXT NOT NULL, text TEXT, blob_id TEXT, request_id TEXT,
  created_at INTEGER NOT NULL);
CREATE TABLE blob (
  id TEXT PRIMARY KEY, content TEXT NOT NULL, summary TEXT NOT NULL, bytes INTEGER NOT NULL, created_at INTEGER NOT NULL);
CREATE TABLE route_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, kind TEXT NOT NULL, ticket_id TEXT, detail TEXT);
CREATE TABLE kv (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE source (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, enabled INTEGER NOT NULL DEFAULT 1, config TEXT NOT NULL, bot_id TEXT,
  cursor TEXT, health TEXT, health_at INTEGER, updated_at INTEGER NOT NULL, token_fingerprint TEXT);
CREATE TABLE trigger_event (
  id TEXT PRIMARY KEY, source TEXT NOT NULL, thread_key TEXT NOT NULL, actor TEXT, human INTEGER NOT NULL DEFAULT 1,
  addressed TEXT, text TEXT, meta TEXT, channel TEXT, url TEXT, disposition TEXT NOT NULL, reason TEXT,
  at INTEGER NOT NULL, created_at INTEGER NOT NULL);
CREATE TABLE subscription (
  ticket_id TEXT NOT NULL, thread_key TEXT NOT NULL, origin TEXT NOT NULL DEFAULT 'source', created_at INTEGER NOT NULL,
  PRIMARY KEY (ticket_id, thread_key));
CREATE TABLE channel_message (
  id TEXT PRIMARY KEY, ticket_id TEXT NOT NULL, channel TEXT NOT NULL, thread TEXT NOT NULL, address TEXT NOT NULL,
  text TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'pending', attempts INTEGER NOT NULL DEFAULT 0,
  next_at INTEGER NOT NULL, reason TEXT, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL);
CREATE TABLE ref_edge (
  id INTEGER PRIMARY KEY AUTOINCREMENT, from_ref TEXT NOT NULL, to_ref TEXT NOT NULL, kind TEXT NOT NULL,
  created_at INTEGER NOT NULL);
CREATE TABLE semantic_decision (
  id TEXT PRIMARY KEY, trigger_id TEXT NOT NULL, source TEXT NOT NULL, thread_key TEXT NOT NULL, state TEXT NOT NULL,
  verdict TEXT, reason TEXT, policy_rev INTEGER, gate_strength TEXT NOT NULL, context TEXT, created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL, deferrals INTEGER NOT NULL DEFAULT 0, next_at INTEGER);
CREATE TABLE policy_version (
  revision INTEGER PRIMARY KEY, text TEXT NOT NULL, origin TEXT NOT NULL, created_at INTEGER NOT NULL);
CREATE TABLE thread_closure (
  thread_key TEXT PRIMARY KEY, outcome TEXT NOT NULL, at INTEGER NOT NULL, created_at INTEGER NOT NULL);

CREATE INDEX ticket_status ON ticket (status, created_at);
CREATE INDEX message_ticket ON message (ticket_id, created_at);
CREATE INDEX trigger_thread ON trigger_event (thread_key, created_at);
CREATE INDEX trigger_source ON trigger_event (source, created_at);
CREATE INDEX subscription_thread ON subscription (thread_key);
CREATE INDEX channel_pending ON channel_message (state, next_at);
CREATE INDEX ref_chain_from ON ref_edge (from_ref);
CREATE INDEX decision_pending ON semantic_decision (state, created_at);
CREATE UNIQUE INDEX decision_trigger ON semantic_decision (trigger_id);

-- Recent, so that the open Tickets are not too stale to resume.
CREATE TEMP TABLE clock AS SELECT (unixepoch() - 60) * 1000 AS at;

WITH rows (id, title, status, intent, state, summary, failure) AS (VALUES
  ('t-closed', 'Draw a banner', 'done', 'blob:blob-banner', 'done', 'Drew the banner', NULL),
  ('t-failed', 'Clean the gutter', 'failed', 'Clean the gutter', 'failed', 'No ladder', 'No ladder'),
  ('t-running', 'Paint the fence', 'running', 'Paint the fence', 'progress', 'Bought paint', NULL),
  ('t-queued', '修剪草坪', 'queued', '修剪草坪', NULL, NULL, NULL))
INSERT INTO ticket (
  id, title, status, thread_key, session_id, router_session, intent, created_at, updated_at, started_at, ended_at,
  rounds, last_report, last_report_state, failure)
SELECT id, title, status, 'thread-' || id, iif(status = 'queued', NULL, 'concierge-worker-' || id), 'session-long-gone',
  intent, at, at, iif(status = 'queued', NULL, at), iif(status IN ('done', 'failed'), at, NULL), status <> 'queued',
  iif(state IS NULL, NULL, json_object('state', state, 'summary', summary, 'at', at)), state, failure
FROM rows, clock;

INSERT INTO blob SELECT 'blob-banner', 'Draw a banner, at length', 'Draw a banner', 24, at FROM clock;
INSERT INTO message (id, ticket_id, role, text, blob_id, created_at)
SELECT id || '-m0', id, 'router', nullif(intent, 'blob:blob-banner'), iif(id = 't-closed', 'blob-banner', NULL), created_at
FROM ticket;
INSERT INTO subscription SELECT id, thread_key, 'router', created_at FROM ticket;
INSERT INTO route_log (at, kind, ticket_id, detail) SELECT created_at, 'ticket/created', id, title FROM ticket;
