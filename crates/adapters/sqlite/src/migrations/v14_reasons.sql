-- A reason as its code and arguments, in JSON. The column beside it keeps the English text, which is all that an
-- earlier row or a plain quote has. The format also keeps out an engine that cannot read such a value inside JSON.
ALTER TABLE alert ADD COLUMN coded_detail TEXT;
ALTER TABLE route_log ADD COLUMN coded_detail TEXT;
ALTER TABLE channel_message ADD COLUMN coded_reason TEXT;
ALTER TABLE semantic_decision ADD COLUMN coded_reason TEXT;

-- A result that waits for `land` or `discard` needs the operator. The trigger on `ticket` keeps the census right.
UPDATE ticket SET needs = 'result' WHERE landing = 'waiting' AND needs IS NULL;
