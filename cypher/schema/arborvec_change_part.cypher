// Finds what an entry changed.
CREATE INDEX arborvec_change_part IF NOT EXISTS FOR (n:ChangePart) ON (n.tree, n.number)
