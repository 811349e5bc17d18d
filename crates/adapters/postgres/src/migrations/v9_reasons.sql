-- A reason as its code and arguments, in JSON. The column beside it keeps the English text, which is all that an
-- earlier row or a plain quote has. The format also keeps out an engine that cannot read such a value inside JSON.
ALTER TABLE alert ADD COLUMN coded_detail text;
ALTER TABLE route_log ADD COLUMN coded_detail text;
ALTER TABLE channel_message ADD COLUMN coded_reason text;
ALTER TABLE semantic_decision ADD COLUMN coded_reason text;
