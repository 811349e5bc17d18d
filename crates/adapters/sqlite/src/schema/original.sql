-- The JavaScript plugin's tables, as each first appeared. `schema/mod.rs` lists the columns that came later.
CREATE TABLE IF NOT EXISTS ticket (
  id TEXT PRIMARY KEY, title TEXT NOT NULL, status TEXT NOT NULL, thread_key TEXT NOT NULL, session_id TEXT,
  router_session TEXT, intent TEXT NOT NULL, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL,
  started_at INTEGER, ended_at INTEGER, rounds INTEGER NOT NULL DEFAULT 0, last_report TEXT, last_report_state TEXT,
  failure TEXT);
CREATE TABLE IF NOT EXISTS message (
  id TEXT PRIMARY KEY, ticket_id TEXT NOT NULL, role TEXT NOT NULL, text TEXT, blob_id TEXT, request_id TEXT,
  created_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS blob (
  id TEXT PRIMARY KEY, content TEXT NOT NULL, summary TEXT NOT NULL, bytes INTEGER NOT NULL,
  created_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS route_log (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, kind TEXT NOT NULL, ticket_id TEXT, detail TEXT);
CREATE TABLE IF NOT EXISTS kv (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS source (
  id TEXT PRIMARY KEY, kind TEXT NOT NULL, enabled INTEGER NOT NULL DEFAULT 1, config TEXT NOT NULL, bot_id TEXT,
  cursor TEXT, health TEXT, health_at INTEGER, updated_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS trigger_event (
  id TEXT PRIMARY KEY, source TEXT NOT NULL, thread_key TEXT NOT NULL, actor TEXT, human INTEGER NOT NULL DEFAULT 1,
  addressed TEXT, text TEXT, meta TEXT, channel TEXT, url TEXT, disposition TEXT NOT NULL, reason TEXT,
  at INTEGER NOT NULL, created_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS subscription (
  ticket_id TEXT NOT NULL, thread_key TEXT NOT NULL, origin TEXT NOT NULL DEFAULT 'source',
  created_at INTEGER NOT NULL, PRIMARY KEY (ticket_id, thread_key));
CREATE TABLE IF NOT EXISTS channel_message (
  id TEXT PRIMARY KEY, ticket_id TEXT NOT NULL, channel TEXT NOT NULL, thread TEXT NOT NULL, address TEXT NOT NULL,
  text TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'pending', attempts INTEGER NOT NULL DEFAULT 0,
  next_at INTEGER NOT NULL, reason TEXT, created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS ref_edge (
  id INTEGER PRIMARY KEY AUTOINCREMENT, from_ref TEXT NOT NULL, to_ref TEXT NOT NULL, kind TEXT NOT NULL,
  created_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS semantic_decision (
  id TEXT PRIMARY KEY, trigger_id TEXT NOT NULL, source TEXT NOT NULL, thread_key TEXT NOT NULL, state TEXT NOT NULL,
  verdict TEXT, reason TEXT, policy_rev INTEGER, gate_strength TEXT NOT NULL, context TEXT,
  created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS policy_version (
  revision INTEGER PRIMARY KEY, text TEXT NOT NULL, origin TEXT NOT NULL, created_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS thread_closure (
  thread_key TEXT PRIMARY KEY, outcome TEXT NOT NULL, at INTEGER NOT NULL, created_at INTEGER NOT NULL);

CREATE INDEX IF NOT EXISTS ticket_status ON ticket (status, created_at);
CREATE INDEX IF NOT EXISTS message_ticket ON message (ticket_id, created_at);
CREATE INDEX IF NOT EXISTS trigger_thread ON trigger_event (thread_key, created_at);
CREATE INDEX IF NOT EXISTS trigger_source ON trigger_event (source, created_at);
CREATE INDEX IF NOT EXISTS subscription_thread ON subscription (thread_key);
CREATE INDEX IF NOT EXISTS channel_pending ON channel_message (state, next_at);
CREATE INDEX IF NOT EXISTS ref_chain_from ON ref_edge (from_ref);
CREATE INDEX IF NOT EXISTS decision_pending ON semantic_decision (state, created_at);
CREATE UNIQUE INDEX IF NOT EXISTS decision_trigger ON semantic_decision (trigger_id);
