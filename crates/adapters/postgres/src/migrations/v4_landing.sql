-- What has become of a closed Ticket's result. The rest of that is in `state`.
ALTER TABLE ticket ADD COLUMN landing text;
CREATE INDEX ticket_landing ON ticket (landing, ended_at, seq) WHERE landing IS NOT NULL;
