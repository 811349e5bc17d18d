CREATE TABLE result (ticket_id utf8 PRIMARY KEY, revision bigint NOT NULL, manifest utf8 NOT NULL);

CREATE TABLE result_part (ticket_id utf8, name utf8, content bytea NOT NULL, PRIMARY KEY (ticket_id, name));
