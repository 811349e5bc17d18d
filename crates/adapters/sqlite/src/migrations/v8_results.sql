CREATE TABLE result (ticket_id TEXT PRIMARY KEY, revision INTEGER NOT NULL, manifest TEXT NOT NULL);

CREATE TABLE result_part (
  ticket_id TEXT NOT NULL, name TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (ticket_id, name));
